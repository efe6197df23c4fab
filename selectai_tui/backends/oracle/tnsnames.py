"""Reading tnsnames.ora. The driver's own reader trips over a BOM and skips mistakes in silence."""

from __future__ import annotations

import re
from collections.abc import Iterator

from selectai_tui.core.errors import FileProblem

_COMMENT = re.compile(r'("[^"\n]*")|(?<![\w$])#.*')
_NAMES = re.compile(r"([\w$#.-]+(?:\s*,\s*[\w$#.-]+)*)\s*=\s*")
_BRACKET = re.compile(r'"[^"\n]*"|[()]')
_LINE = re.compile(r"[^\n]+")
_SPACE = re.compile(r"\s*")


def read_entries(content: bytes, source: str) -> Iterator[tuple[str, str]]:
    """Each alias, in lower case, with its connect string. `source` names the file in errors."""
    text = without_comments(content.decode("utf-8-sig", "replace"))
    at = 0
    while (at := _skip_space(text, at)) < len(text):
        names = _NAMES.match(text, at)
        end = _value_end(text, names.end()) if names else None
        if names is None or end is None:
            line = text.count("\n", 0, at) + 1
            raise FileProblem(
                f"{source} has a mistake in the entry at line {line}.",
                "Each entry must read name = (description=...), with every bracket closed.",
            )
        for name in names[1].split(","):
            yield name.strip().lower(), text[names.end() : end].strip()
        at = end


def without_comments(text: str) -> str:
    return _COMMENT.sub(lambda found: found[1] or "", text)


def _skip_space(text: str, at: int) -> int:
    space = _SPACE.match(text, at)
    return space.end() if space else at


def _value_end(text: str, start: int) -> int | None:
    if not text.startswith("(", start):
        line = _LINE.match(text, start)
        return line.end() if line else None
    depth = 0
    for mark in _BRACKET.finditer(text, start):
        depth += (mark[0] == "(") - (mark[0] == ")")
        if depth == 0:
            return mark.end()
    return None
