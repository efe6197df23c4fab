"""Rows under a sticky header, with a cell cursor. Only what is in view is measured and drawn."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.geometry import Region, Size
from textual.message import Message
from textual.strip import Strip

from selectai_tui.core.records import Cell
from selectai_tui.core.tables import Row
from selectai_tui.drawing.lines import BOLD, Line
from selectai_tui.drawing.palette import Palette
from selectai_tui.ui.results.columns import GAP, Column, cell_style, lay_out
from selectai_tui.ui.strips import to_strip
from selectai_tui.ui.themes import palette_of
from selectai_tui.ui.widgets.lines import LineList

_HEADER = 2
_MARGINS = 4  # On each side, a space and the mark that there are more columns.
_NARROWEST_TEXT = 24
_SAMPLE_ROWS = 100
_CURSOR = Style(reverse=True, bold=True)


class Grid(LineList[int]):
    """Its items are row numbers. It scrolls sideways by whole columns, so that no edge cuts a number."""

    class Moved(Message):
        """The cursor is in another column."""

    class HeaderClicked(Message):
        """The cursor is in that column."""

    def __init__(self, names: Sequence[str], rows: Sequence[Row]) -> None:
        super().__init__(classes="pane")
        self.names = names
        self.rows = rows
        self.column = 0
        self._sample = rows[:_SAMPLE_ROWS]
        self._columns: dict[int, Column] = {}
        self._first = 0
        self._sized: list[tuple[Column, int]] = []
        self._marks: dict[int, str] = {}
        self._wanted: re.Pattern[str] | None = None

    @property
    def cell(self) -> Cell:
        return self.rows[self.cursor][self.column]

    def show(self, rows: Sequence[Row], marks: dict[int, str], wanted: str) -> None:
        """`marks` stand before the headings of those columns, and `wanted` is highlighted."""
        self.rows, self._marks = rows, marks
        self._wanted = re.compile(f"({re.escape(wanted)})", re.IGNORECASE) if wanted else None
        self.set_items(range(len(rows)), 0)
        self.virtual_size = Size(0, len(rows) + _HEADER)
        self.show_cursor()

    def move_column(self, column: int) -> None:
        self.column = max(0, min(column, len(self.names) - 1))
        self.refresh()
        self.post_message(self.Moved())

    def show_cursor(self) -> None:
        region = Region(0, self.cursor, 1, 1 + _HEADER)
        self.scroll_to_region(region, animate=False, force=True, immediate=True, x_axis=False)
        self.refresh()

    def render_lines(self, crop: Region) -> list[Strip]:
        width = max(self.scrollable_content_region.width - _MARGINS, 1)
        leftwards = self._measured(range(self.column, min(self._first, self.column) - 1, -1))
        self._first = self.column + 1 - len(lay_out(leftwards, width, _NARROWEST_TEXT, squeeze=False))
        sized = lay_out(self._measured(range(self._first, len(self.names))), width, _NARROWEST_TEXT)
        if sized != self._sized:
            self._sized = sized
            self.refresh()  # Lines outside `crop` were drawn to the old widths.
        return super().render_lines(crop)

    def _measured(self, indexes: Iterable[int]) -> Iterator[Column]:
        in_view = self.rows[self.scroll_offset.y : self.scroll_offset.y + self.size.height]
        for index in indexes:
            if index not in self._columns:
                self._columns[index] = Column(self.names[index], (row[index] for row in self._sample))
            column = self._columns[index]
            column.heading = self._marks.get(index, "") + column.name
            column.measure(row[index] for row in in_view)
            yield column

    def render_line(self, y: int) -> Strip:
        if y >= _HEADER:
            return super().render_line(y - _HEADER)
        palette, width = palette_of(self.app.current_theme), self.scrollable_content_region.width
        if y:
            return to_strip([Segment("─" * width, palette.faint)], width, self.rich_style)
        line = [Segment("‹" if self._first else " ", palette.primary)]
        for index, (column, size) in enumerate(self._sized, self._first):
            style = palette.primary if index == self.column else palette.muted
            line.append(Segment(f" {column.align(column.heading, size)} ", style + BOLD))
        if self._first + len(self._sized) < len(self.names):
            line.append(
                Segment("›".rjust(width - sum(cell_len(part.text) for part in line)), palette.primary)
            )
        return to_strip(line, width, self.rich_style)

    def render_item(self, item: int, row: int, width: int, palette: Palette) -> Line:
        line = []
        for index, (column, size) in enumerate(self._sized, self._first):
            cell = self.rows[item][index]
            text, style = f" {column.draw(cell, size)} ", cell_style(cell, palette)
            if (item, index) == (self.cursor, self.column) and self.has_focus:
                # Where the row is reversed already, the cell stands out by not being so.
                cursor = BOLD + Style(reverse=False) if palette.cursor_background.reverse else _CURSOR
                line.append(Segment(text, style + palette.primary + cursor))
                continue
            parts = self._wanted.split(text) if self._wanted else [text]
            hit = palette.text + palette.match
            line += [Segment(part, hit if place % 2 else style) for place, part in enumerate(parts)]
        return line

    def on_click(self, event: events.Click) -> None:
        event.prevent_default()
        if (offset := event.get_content_offset(self)) is None:
            return
        row, column = self.scroll_offset.y + offset.y - _HEADER, self._column_at(offset.x)
        again = (row, column) == (self.cursor, self.column)
        in_view = 0 <= column - self._first < len(self._sized)
        self.move_column(column)
        if offset.y == 0 and in_view:
            self.post_message(self.HeaderClicked())
        elif offset.y >= _HEADER and row < len(self.rows):
            self.move_cursor(row)
            if again:
                self.action_list_select()

    def _column_at(self, x: int) -> int:
        """Past either end, it is the next column out of view."""
        index, edge = self._first - 1, 1
        for _, size in self._sized:
            if x < edge:
                return index
            index, edge = index + 1, edge + size + len(GAP)
        return index + (x >= edge)

    def on_mouse_scroll_left(self) -> None:
        self.move_column(self.column - 1)

    def on_mouse_scroll_right(self) -> None:
        self.move_column(self.column + 1)

    def action_list_page_up(self) -> None:
        self._turn_page(-1)

    def action_list_page_down(self) -> None:
        self._turn_page(1)

    def _turn_page(self, direction: int) -> None:
        step = direction * max(self.size.height - _HEADER, 1)
        self.scroll_to(y=self.scroll_offset.y + step, animate=False, immediate=True)
        self.move_cursor(self.cursor + step)
