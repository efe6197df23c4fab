"""How cells look, in the transcript and in the grid alike."""

from __future__ import annotations

import re
from collections.abc import Iterable
from decimal import Decimal

from rich.cells import cell_len
from rich.style import Style

from selectai_tui.core.records import Cell
from selectai_tui.core.tables import brief_moment, cell_text
from selectai_tui.core.text import one_line
from selectai_tui.drawing.lines import fit
from selectai_tui.drawing.palette import Palette

GAP = "  "

_ITALIC = Style(italic=True)
_TEXT_CHARACTERS = 200
_NARROWEST_SQUEEZED = 8
_MOST_PADDED_PLACES = 4
_GROUPED_FROM = 10_000  # So that a year has no separator.
_IDENTIFIER = re.compile(
    r"(?i:(?:^|[\W_])(?:id|no|code|key|zip|phone|sku|year|month|date|number))$|[a-z]Id$|#$"
)


class Column:
    """A column's format and width, which grow to suit the cells that it is shown."""

    def __init__(self, name: str, cells: Iterable[Cell] = ()) -> None:
        self.name = self.heading = one_line(name, _TEXT_CHARACTERS)
        self.is_identifier = bool(_IDENTIFIER.search(self.name))
        self._has_text = False
        self._text_width = 0
        self._widest: list[Decimal] = []  # The numbers that set the width.
        self._grouped = False
        self._places = 0
        self.number_width = 0
        self.measure(cells)

    @property
    def numeric(self) -> bool:
        return bool(self._widest) and not self._has_text

    @property
    def width(self) -> int:
        return max(self._text_width, self.number_width, cell_len(self.heading), 1)

    def measure(self, cells: Iterable[Cell]) -> None:
        numbers = list(self._widest)
        for cell in cells:
            if isinstance(cell, Decimal):
                numbers.append(cell)
                self._places = max(self._places, len(cell_text(cell).partition(".")[2]))
            else:
                self._has_text |= cell is not None
                self._text_width = max(self._text_width, cell_len(self.text(cell)))
        if numbers:
            low, high = min(numbers), max(numbers)
            self._grouped |= not self.is_identifier and (high >= _GROUPED_FROM or low <= -_GROUPED_FROM)
            self._widest = [low, high, max(numbers, key=lambda number: len(self.text(number)))]
            self.number_width = len(self.text(self._widest[-1]))

    def text(self, cell: Cell) -> str:
        if not isinstance(cell, Decimal):
            return one_line(brief_moment(cell_text(cell)), _TEXT_CHARACTERS)
        digits = cell_text(cell, grouped=self._grouped)
        if not 0 < self._places <= _MOST_PADDED_PLACES or "E" in digits:
            return digits
        whole, _, fraction = digits.partition(".")
        return f"{whole}.{fraction:0<{self._places}}"  # Zeros line up the points and change no value.

    def draw(self, cell: Cell, width: int) -> str:
        text = self.text(cell)
        if isinstance(cell, Decimal) and len(text) > width:
            text = "…"  # A part of a number would read as another number.
        return self.align(text, width)

    def align(self, text: str, width: int) -> str:
        return fit(" " * (width - cell_len(text)) + text if self.numeric else text, width)


def lay_out(
    columns: Iterable[Column], width: int, narrowest: int, *, squeeze: bool = True
) -> list[tuple[Column, int]]:
    """As many columns as fit with their text cut to `narrowest`; the room that remains goes back to it.

    With `squeeze`, the last one's text may be cut further.
    """
    placed: list[Column] = []
    sizes: list[int] = []
    spare = width + len(GAP)
    for column in columns:
        least = min(max(column.number_width, min(column.width, narrowest)), width)
        if squeeze and spare - len(GAP) >= max(column.number_width, _NARROWEST_SQUEEZED):
            least = min(least, spare - len(GAP))
        if least + len(GAP) > spare:
            break
        placed.append(column)
        sizes.append(least)
        spare -= least + len(GAP)
    while spare and (short := [index for index, size in enumerate(sizes) if size < placed[index].width]):
        sizes[min(short, key=sizes.__getitem__)] += 1
        spare -= 1
    return list(zip(placed, sizes, strict=True))


def cell_style(cell: Cell, palette: Palette) -> Style:
    if cell is None:
        return palette.muted + _ITALIC
    return palette.text if isinstance(cell, str) else palette.number
