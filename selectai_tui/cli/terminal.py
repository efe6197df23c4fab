"""Everything that a subcommand prints or asks. Results go to standard output, the rest to standard error.

A terminal never gets a control character; a pipe or a file gets the exact text, as UTF-8.
"""

from __future__ import annotations

import io
import json
import re
import signal
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime

from selectai_tui.core.errors import SelectAIError, explain
from selectai_tui.core.text import one_line, printable

# What the json module leaves unescaped and `printable` would remove.
_RAW_IN_JSON = "[\x7f-\x9f\u2028-\u202e\u2066-\u2069]"


class UsageError(SelectAIError):
    """The command line is wrong: exit status 2."""


def prepare_streams() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        if not sys.stdout.isatty():
            sys.stdout.reconfigure(encoding="utf-8", newline="\n")
        sys.stdout.reconfigure(errors="backslashreplace")


def out(text: str, end: str = "\n") -> None:
    print(printable(text) if sys.stdout.isatty() else text, end=end, flush=True)


def out_json(value: object) -> None:
    out_json_text(json.dumps(value, ensure_ascii=False, indent=2 if sys.stdout.isatty() else None))


def out_json_text(text: str, end: str = "\n") -> None:
    """JSON, or a piece of it, that stays exact on a terminal too."""
    out(text if text.isascii() and "\x7f" not in text else re.sub(_RAW_IN_JSON, _escape, text), end)


def out_rows(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """One line a row: in columns under a header on a terminal, separated by tabs in a pipe."""
    lines = [[one_line("" if cell is None else str(cell)) for cell in row] for row in rows]
    if lines and sys.stdout.isatty():
        lines.insert(0, list(header))
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        out("\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines))
    elif lines:
        out("\n".join(map("\t".join, lines)))


def say(text: str, end: str = "\n") -> None:
    print(printable(text), end=end, file=sys.stderr, flush=True)


def report(error: Exception) -> int:
    """Print a failure, with no traceback, and return its exit status."""
    say(explain(error).report)
    return 2 if isinstance(error, UsageError) else 1


def local_time(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M}"


def local_date(moment: datetime) -> str:
    try:
        return str(moment.astimezone().date())
    except (OverflowError, OSError):  # An expiry beyond the system's calendar.
        return str(moment.date())


def can_ask() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()


def ask_line(question: str) -> str:
    say(question, end=" ")
    with interruptible():
        return sys.stdin.readline().strip()


def ask_secret(question: str) -> str:
    from getpass import getpass

    with interruptible():
        try:
            return getpass(f"{one_line(question)} ")
        except EOFError:
            return ""


def agrees(question: str) -> bool:
    return ask_line(f"{question} [y/N]").lower() in ("y", "yes")


def confirm(question: str, yes: bool) -> None:
    """Return only if --yes was given or the user agrees."""
    if yes:
        return
    if not can_ask():
        raise UsageError("Nothing was changed, as there is no terminal to ask on.", "Add --yes to go ahead.")
    if not agrees(question):
        raise SelectAIError("Nothing was changed.")


def read_stdin(limit: int) -> str:
    """Standard input as a Windows editor may have saved it, without its last line break."""
    if sys.stdin is None:
        return ""
    with interruptible():
        data = sys.stdin.buffer.read(2 * limit + 8)  # CRLF at most doubles it.
    data = data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n").removesuffix(b"\n")
    if len(data) > limit:
        raise SelectAIError(f"Standard input is larger than the limit of {limit:,} bytes.", "Shorten it.")
    try:
        return data.decode()
    except UnicodeDecodeError:
        raise SelectAIError("Standard input is not UTF-8.", "Save it as UTF-8.") from None


@contextmanager
def interruptible() -> Iterator[None]:
    """Under asyncio, Ctrl+C only cancels the task, which a blocking read would not notice."""
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    except KeyboardInterrupt:
        say("")
        raise
    finally:
        signal.signal(signal.SIGINT, handler)


def _escape(character: re.Match[str]) -> str:
    return f"\\u{ord(character[0]):04x}"
