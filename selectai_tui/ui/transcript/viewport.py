"""Which lines are in view.

The position is a line of a block of a turn, never a distance from the top. So nothing outside the view is
measured, and turns can come and go around it without moving it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from selectai_tui.drawing.lines import Line


class Place(NamedTuple):
    turn: int
    block: int = 0
    line: int = 0


Row = tuple[Place, Line]


class Viewport:
    def __init__(self, block_count: Callable[[int], int], lines: Callable[[int, int], list[Line]]) -> None:
        self._block_count = block_count
        self._lines = lines
        self.turn_count = 0
        self.height = 0
        self.top: Place | None = None  # None: at the bottom, following whatever is added.

    def rows(self) -> list[Row]:
        if self.top is not None:
            rows = list(islice(self.from_(self.top), self.height + 1))
            if len(rows) > self.height:
                return rows[:-1]
            self.top = None
        return list(islice(self._before(Place(self.turn_count)), self.height))[::-1]

    def scroll(self, lines: int) -> None:
        if rows := self.rows():
            top = rows[0][0]
            walk = islice(self._before(top), -lines) if lines < 0 else islice(self.from_(top), lines + 1)
            if passed := list(walk):
                self.top = passed[-1][0]

    def reveal(self, turn: int) -> None:
        """Scroll no more than it takes to show the turn whole, or from its start if it is too long."""
        rows = self.rows()
        if not rows or Place(turn) <= rows[0][0]:
            self.top = Place(turn)
        elif turn >= rows[-1][0].turn:
            ending = list(islice(self._before(Place(turn + 1)), self.height))
            self.top = min(max(ending[-1][0], rows[0][0]), Place(turn))

    def from_(self, start: Place) -> Iterator[Row]:
        for turn in range(start.turn, self.turn_count):
            for block in range(start.block if turn == start.turn else 0, self._block_count(turn)):
                lines = self._lines(turn, block)
                for line in range(start.line if (turn, block) == start[:2] else 0, len(lines)):
                    yield Place(turn, block, line), lines[line]

    def _before(self, end: Place) -> Iterator[Row]:
        for turn in range(min(end.turn, self.turn_count - 1), -1, -1):
            blocks = end.block + bool(end.line) if turn == end.turn else self._block_count(turn)
            for block in reversed(range(blocks)):
                lines = self._lines(turn, block)
                for line in reversed(range(end.line if (turn, block) == end[:2] else len(lines))):
                    yield Place(turn, block, line), lines[line]
