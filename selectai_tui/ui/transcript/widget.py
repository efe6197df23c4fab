"""The transcript: one widget however long the history, with a turn cursor."""

from __future__ import annotations

from typing import Literal

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.geometry import Region
from textual.message import Message
from textual.selection import Selection
from textual.strip import Strip
from textual.widget import Widget

from selectai_tui.core.exchanges import Entry
from selectai_tui.core.records import Turn
from selectai_tui.drawing.lines import Line, width_of
from selectai_tui.ui.keymap import shown
from selectai_tui.ui.keys import PROMPT, TRANSCRIPT
from selectai_tui.ui.strips import to_strip
from selectai_tui.ui.themes import palette_of
from selectai_tui.ui.transcript.layout import notice_lines
from selectai_tui.ui.transcript.selecting import highlight, line_number, place_of, selected_text
from selectai_tui.ui.transcript.sheet import Page, Sheet
from selectai_tui.ui.transcript.viewport import Place, Viewport

Direction = Literal["older", "newer", "earliest", "latest"]
_Row = tuple[str, Place | None, Line, str]  # The cursor's column, the line and its place, the scroll bar.

_LEFT, _RIGHT = 1, 2  # Columns for the cursor, and for the scroll bar.
_READ_AHEAD = 8  # Turns.
_NOTICE_WIDTH = 84


class Transcript(Widget, can_focus=True):
    BINDINGS = TRANSCRIPT.bindings()

    class Wanted(Message):
        """The view is near turns that are not loaded."""

        def __init__(self, direction: Direction) -> None:
            super().__init__()
            self.direction = direction

    class CursorMoved(Message):
        pass

    def __init__(self) -> None:
        super().__init__(classes="pane")
        self.auto_links = False
        self._sheet = Sheet(self._key_name)
        self._view = Viewport(self._sheet.block_count, self._sheet.lines)
        self._left_at: dict[str, tuple[str, Place]] = {}
        self._rows: list[_Row] = []
        self._painting = False
        self._base = Style()
        self._cursor: int | None = None
        self.marked: dict[str, Turn] = {}  # By entry. They may scroll out of what is loaded.

    @property
    def page(self) -> Page:
        return self._sheet.page

    @property
    def cursor_entry(self) -> Entry | None:
        """The newest, until the user has moved the cursor."""
        entries = self.page.entries
        return entries[-1 if self._cursor is None else self._cursor] if entries else None

    @property
    def following(self) -> bool:
        return self._view.top is None

    def show(self, page: Page) -> None:
        before, top = self.page, self._view.top
        if top is None and before.newer and self._rows:
            top = self._rows[0][1]
        self._left_at.pop(before.owner, None)
        if top and top.turn < len(before.entries):
            self._left_at[before.owner] = before.entries[top.turn].key, top
        index = {entry.key: number for number, entry in enumerate(page.entries)}
        if page.owner != before.owner:
            self._cursor, self.marked = None, {}
        elif self._cursor is not None:
            self._cursor = _nearest(before, self._cursor, index)
        self._view.top = None
        if left_at := self._left_at.get(page.owner):
            key, place = left_at
            if key in index:
                self._view.top = place._replace(turn=index[key])
            elif page.owner == before.owner and (near := _nearest(before, place.turn, index)) is not None:
                self._view.top = Place(near)
        if any(index.get(entry.key) != number for number, entry in enumerate(before.entries)):
            self.screen.clear_selection()
        self._sheet.page, self._view.turn_count = page, len(page.entries)
        self.redraw()

    def forget_drawn(self) -> None:
        self._sheet.clear()
        self.redraw()

    def go_to(self, turn_id: str) -> bool:
        for number, entry in enumerate(self.page.entries):
            if entry.turn and entry.turn.id == turn_id:
                self._cursor, self._view.top = number, Place(number)
                self._moved()
                return True
        return False

    def jump(self, *, to_end: bool) -> None:
        self._cursor, self._view.top = (None, None) if to_end or not self.page.entries else (0, Place(0))
        self._moved()

    def scroll_lines(self, lines: int) -> None:
        self._view.scroll(lines)
        if rows := self._view.rows():
            cursor = len(self.page.entries) - 1 if self._cursor is None else self._cursor
            first = rows[0][0].turn
            last = max((place.turn for place, _ in rows if place.block), default=first)
            self._cursor = None if self.following and lines > 0 else max(first, min(cursor, last))
        self._moved()

    def redraw(self) -> None:
        """Work out the rows in view, and repaint those that differ."""
        width, height = self.size
        if width <= 0 or height <= 0:
            return
        self._fit()
        rows = self._turn_rows(height) if self.page.entries else self._notice_rows(height)
        rows += [(" ", None, [], " ")] * (height - len(rows))
        if changed := [y for y, row in enumerate(rows) if self._rows[y : y + 1] != [row]]:
            self.refresh(Region(0, changed[0], width, changed[-1] - changed[0] + 1))
        self._rows = rows

    def _turn_rows(self, height: int) -> list[_Row]:
        page, rows = self.page, self._view.rows()
        if page.older and rows[0][0].turn < _READ_AHEAD:
            self.post_message(self.Wanted("older"))
        elif page.newer and rows[-1][0].turn >= len(page.entries) - _READ_AHEAD:
            self.post_message(self.Wanted("newer"))
        cursor = self.cursor_entry if self.has_focus else None
        thumb = self._thumb(rows[0][0], rows[-1][0], height)
        drawn: list[_Row] = []
        for y, (place, line) in enumerate(rows):
            entry = page.entries[place.turn]
            mark = "▌" if entry is cursor else " "
            if entry.key in self.marked and (place[1:] == (1, 0) or entry is not cursor):
                mark = "✓"
            drawn.append((mark if place.block else " ", place, line, "▐" if y in thumb else " "))
        return drawn

    def _notice_rows(self, height: int) -> list[_Row]:
        notice, (room, palette) = self.page.notice, self._sheet.look
        lines = notice_lines(notice, min(room, _NOTICE_WIDTH), palette) if notice else []
        margin = Segment(" " * ((room - max(map(width_of, lines), default=0)) // 2))
        lines = [*[[]] * ((height - len(lines)) * 2 // 5), *lines][:height]
        return [(" ", Place(0, 0, y), [margin, *line], " ") for y, line in enumerate(lines)]

    def _thumb(self, first: Place, last: Place, height: int) -> range:
        """Lines out of view are never measured, so the bar goes by turns and blocks."""
        page = self.page
        total = page.older + len(page.entries) + page.newer
        at_top, at_end = first == Place(0) and not page.older, self.following and not page.newer
        if at_top and at_end:
            return range(0)
        start, end = (
            (page.older + place.turn + place.block / self._sheet.block_count(place.turn)) / total
            for place in (first, last)
        )
        size = max(1, min(round((end - start) * height), height - 2))
        top = height - size if at_end else min(max(int(start * height), not at_top), height - size - 1)
        return range(top, top + size)

    def render_lines(self, crop: Region) -> list[Strip]:
        if self._fit():
            self.redraw()
        self._painting, self._base = True, self.rich_style
        try:
            return super().render_lines(crop)
        finally:
            self._painting = False

    def _fit(self) -> bool:
        """Take on the present size and theme, and say whether either is new."""
        resized, self._view.height = self._view.height != self.size.height, self.size.height
        room = max(self.size.width - _LEFT - _RIGHT, 2)
        return self._sheet.set_look(room, palette_of(self.app.current_theme)) or resized

    def render_line(self, y: int) -> Strip:
        base = self._base
        if y >= len(self._rows):
            return Strip.blank(self.size.width, base)
        room, palette = self._sheet.look
        mark, place, line, bar = self._rows[y]
        text = to_strip(line, room, base)
        left = to_strip([Segment(mark, palette.warning if mark == "✓" else palette.secondary)], _LEFT, base)
        right = to_strip([Segment(f" {bar}", palette.faint)], _RIGHT, base)
        if place is not None:
            number = line_number(place)
            if (selection := self.text_selection) and (span := selection.get_span(number)):
                text = highlight(text, span, self._selection_style())
            if not self._painting:  # Offsets are slow to make, and only the mouse reads them.
                left, text = left.apply_offsets(-_LEFT, number), text.apply_offsets(0, number)
        return Strip([*left, *text, *right])

    def _selection_style(self) -> Style:
        if self.app.no_color or self.app.current_theme.ansi:
            return Style(reverse=True)
        return self.screen.get_component_rich_style("screen--selection").background_style

    def get_selection(self, selection: Selection) -> tuple[str, str] | None:
        in_view = [(place, line) for _, place, line, _ in self._rows if place is not None]
        if not in_view:
            return None
        start, end = selection
        selection = Selection(start and start._replace(x=max(start.x, 0)), end)
        first = place_of(start.y) if start else in_view[0][0]
        last = place_of(end.y) if end else in_view[-1][0]
        rows = self._view.from_(first) if self.page.entries else in_view
        return selected_text(rows, selection, last), "\n"

    def selection_updated(self, selection: Selection | None) -> None:
        self.refresh()

    def watch_has_focus(self, has_focus: bool) -> None:
        super().watch_has_focus(has_focus)
        self._sheet.forget_layouts()  # Their hints name the keys that work now.
        self.redraw()

    def on_mouse_scroll_up(self) -> None:
        self.scroll_lines(-3)

    def on_mouse_scroll_down(self) -> None:
        self.scroll_lines(3)

    def on_click(self, event: events.Click) -> None:
        event.prevent_default()  # A double click would select, and so draw, the whole history.
        offset = event.get_content_offset(self)
        if offset is None or not self.page.entries:
            return
        if offset.x == self.size.width - 1:
            self._jump_to_share(offset.y / max(self.size.height - 1, 1))
        elif (place := self._rows[offset.y][1]) is not None:
            self._cursor = place.turn
            self._moved()
            if event.chain == 2:
                self.call_later(self.run_action, "screen.flow('explore')")

    def _jump_to_share(self, share: float) -> None:
        page = self.page
        position = share * (page.older + len(page.entries) + page.newer) - page.older
        if share in (0, 1):
            self.action_last_turn() if share else self.action_first_turn()
        else:
            turn = max(0, min(int(position), len(page.entries) - 1))
            self._view.top = Place(turn, int(max(position - turn, 0) % 1 * self._sheet.block_count(turn)))
            self.scroll_lines(0)

    def action_previous_turn(self) -> None:
        self._step(-1)

    def action_next_turn(self) -> None:
        self._step(1)

    def action_line_up(self) -> None:
        self.scroll_lines(-2)

    def action_line_down(self) -> None:
        self.scroll_lines(2)

    def action_first_turn(self) -> None:
        self.post_message(self.Wanted("earliest")) if self.page.older else self.jump(to_end=False)

    def action_last_turn(self) -> None:
        self.post_message(self.Wanted("latest")) if self.page.newer else self.jump(to_end=True)

    def action_mark_turn(self) -> None:
        if (entry := self.cursor_entry) and entry.turn:
            if not self.marked.pop(entry.key, None):
                self.marked[entry.key] = entry.turn
            self._moved()

    def _step(self, step: int) -> None:
        count = len(self.page.entries)
        wanted = (count - 1 if self._cursor is None else self._cursor) + step
        if wanted >= count and not self.page.newer:
            self.jump(to_end=True)
        elif count:
            self._cursor = max(0, min(wanted, count - 1))
            self._view.reveal(self._cursor)
            self._moved()

    def _moved(self) -> None:
        self.redraw()
        self.post_message(self.CursorMoved())

    def _key_name(self, id: str) -> str:
        if self.screen.focused is self and id in ("send", "previous_pane"):
            return ""
        return shown(self.app, (PROMPT if id == "send" else TRANSCRIPT).pick(id)[0])


def _nearest(before: Page, turn: int, index: dict[str, int]) -> int | None:
    """Where a turn of the last page is now, or else the closest one that is still there."""
    order = (*before.entries[turn:], *reversed(before.entries[:turn]))
    return next((index[entry.key] for entry in order if entry.key in index), None)
