"""Text from outside, made safe for a terminal. Stored and exported text never passes through here."""

from __future__ import annotations

import re

from selectai_tui.core.errors import InvalidInput

# C0 and C1 controls but tab and line feed; the overrides that reorder text; lone surrogates.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_LINE_ENDS = re.compile("\r\n|[\r\x0b\x0c\x85\u2028\u2029]")


def printable(text: str) -> str:
    """Without its control characters, an escape sequence is ordinary text that nothing obeys."""
    return _UNSAFE.sub("", _LINE_ENDS.sub("\n", text))


def one_line(text: str, limit: int = 300) -> str:
    """The start of `text` on one printable line, at a cost that does not grow with its size."""
    head = text.lstrip()[: limit * 4]
    line = " ".join(printable(head).split())
    return line if len(line) <= limit and len(head) < limit * 4 else line[: limit - 1] + "…"


def caseless(text: str) -> str:
    """For matching in any case. `casefold` alone keeps the Turkish dotted and dotless I apart from i."""
    return text.casefold().replace("i\u0307", "i").replace("ı", "i")


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def utf8_size(text: str) -> int:
    try:
        return len(text.encode())
    except UnicodeEncodeError:
        raise InvalidInput("The text holds bytes that are not UTF-8.", "Save it as UTF-8.") from None
