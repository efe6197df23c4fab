"""A bracketed paste is taken whole, before Textual's parser sees it.

That parser reads a paste a character at a time, and turns any escape sequence in it into key presses, so
a pasted log could press Enter.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from textual import _xterm_parser, events
from textual.message import Message

_START, _END = "\x1b[200~", "\x1b[201~"


class WholePasteParser(_xterm_parser.XTermParser):
    _pasted: list[str] | None = None
    _tail = ""  # A mark may be split between two reads.

    def feed(self, data: str) -> Iterable[Message]:
        return self._split(data) if data else super().feed(data)

    def _split(self, data: str) -> Iterator[Message]:
        while data:
            mark = _START if self._pasted is None else _END
            found = (self._tail + data).find(mark)
            cut = len(data) if found < 0 else found + len(mark) - len(self._tail)
            part, data = data[:cut], data[cut:]
            self._tail = (self._tail + part)[1 - len(mark) :] if found < 0 else ""
            if self._pasted is None:
                # Textual may have seen half of the mark already, so it is shown an empty paste.
                parsed = super().feed(part if found < 0 else part + _END)
                yield from (message for message in parsed if not isinstance(message, events.Paste))
                self._pasted = None if found < 0 else []
            else:
                self._pasted.append(part)
                if found >= 0:
                    yield events.Paste("".join(self._pasted).removesuffix(_END))
                    self._pasted = None


def take_pastes_whole() -> None:
    """Call before an app is made: its driver imports the parser then."""
    _xterm_parser.XTermParser = WholePasteParser  # type: ignore[misc]
