"""The clean-up screen's list of turns, and which of them are selected."""

from __future__ import annotations

from collections.abc import Container, Sequence

from rich.segment import Segment
from textual import events

from selectai_tui.core.cleanup import Found
from selectai_tui.core.records import Turn
from selectai_tui.core.text import one_line
from selectai_tui.drawing.lines import Line, clip, fit, width_of
from selectai_tui.drawing.palette import Palette
from selectai_tui.ui.history.marking import with_hits
from selectai_tui.ui.history.paging import PagedList
from selectai_tui.ui.when import age

_BOX_WIDTH = 5


class TurnList(PagedList[Found]):
    AHEAD = 400

    def __init__(self) -> None:
        super().__init__(classes="pane")
        self.selected: set[str] = set()
        self.wanted = ""
        self.with_titles = False
        self._anchor = 0

    def render_item(self, item: Found, row: int, width: int, palette: Palette) -> Line:
        turn = item.turn
        box = Segment("[x] ", palette.primary) if turn.id in self.selected else Segment("[ ] ", palette.muted)
        left = [box, Segment(f"{age(turn.created):>4} {fit(one_line(turn.action), 10)} ", palette.muted)]
        right = [Segment(f" {clip(', '.join(item.notes), width // 4)}", palette.warning)]
        if self.with_titles and width > 60:
            right.append(Segment(f"  {fit(item.title, width // 5)}", palette.muted))
        prompt = fit(item.line, width - width_of(left + right) - 1)
        return [*left, *with_hits(prompt, self.wanted, palette.text, palette), *right]

    def chosen(self) -> list[Turn]:
        """The selected turns, or else the one at the cursor."""
        if self.selected:
            return [found.turn for found in self.items if found.turn.id in self.selected]
        return [self.highlighted.turn] if self.highlighted else []

    def toggle(self) -> None:
        if found := self.highlighted:
            self.selected ^= {found.turn.id}
            self._anchor = self.cursor
            self._selection_changed()

    def extend(self, step: int) -> None:
        self._anchor = self.cursor
        self.move_cursor(self.cursor + step, step)
        self.select_range()

    def select_range(self) -> None:
        first, last = sorted((self._anchor, self.cursor))
        self.selected.update(found.turn.id for found in self.items[first : last + 1])
        self._selection_changed()

    def toggle_all(self) -> None:
        """Turns that have not been read yet are read now, and selected as they come."""
        self.wants_all = not (self.wants_all and len(self.selected) == len(self.items))
        self.selected = {found.turn.id for found in self.items} if self.wants_all else set()
        self.read_on()
        self._selection_changed()

    def unselect(self) -> None:
        self.selected, self._anchor = set(), 0

    def remove_turns(self, ids: Container[str]) -> None:
        self.selected = {id for id in self.selected if id not in ids}
        self._anchor = 0
        self.replace_rows([found for found in self.items if found.turn.id not in ids])
        self.show_cursor()

    def arrived(self, page: Sequence[Found]) -> None:
        super().arrived(page)
        if self.wants_all:
            self.selected.update(found.turn.id for found in page)

    def action_list_select(self) -> None:
        self.toggle()

    def on_click(self, event: events.Click) -> None:
        """A click beside the box only moves the cursor, to see the preview."""
        event.prevent_default()
        offset = event.get_content_offset(self)
        if offset is not None and (index := self.scroll_offset.y + offset.y) < len(self.items):
            self.move_cursor(index)
            if event.shift:
                self.select_range()
            elif offset.x < _BOX_WIDTH:
                self.toggle()

    def _selection_changed(self) -> None:
        self.refresh()
        self.post_message(self.Progressed())
