"""Searching all history as you type."""

from __future__ import annotations

from collections.abc import Iterable

from rich.segment import Segment
from textual.widget import Widget

from selectai_tui.core.backend import Backend
from selectai_tui.core.records import Match
from selectai_tui.core.search import PAGE, TOO_SHORT, Hit, long_enough, search
from selectai_tui.drawing.lines import BOLD, Line, clip, fit
from selectai_tui.drawing.palette import Palette
from selectai_tui.ui.history.marking import with_hits
from selectai_tui.ui.history.paging import TYPING_PAUSE, PagedList
from selectai_tui.ui.keys import PICKER
from selectai_tui.ui.modals.form import LineInput
from selectai_tui.ui.modals.picker import ListDialog
from selectai_tui.ui.when import clock


class Hits(PagedList[Hit], can_focus=False):
    ITEM_HEIGHT = 2
    wanted = ""

    def render_item(self, item: Hit, row: int, width: int, palette: Palette) -> Line:
        if row:
            return with_hits(clip(item.snippet, width - 1), self.wanted, palette.muted, palette)
        where = f"  {item.field} · {clock(item.match.created)} "
        return [Segment(fit(item.title, width - len(where)), BOLD), Segment(where, palette.muted)]


class SearchScreen(ListDialog[Match]):
    DEFAULT_CSS = """
    SearchScreen #dialog { width: 100; height: 90%; padding: 1 1 0 1; border-subtitle-color: $text-muted; }
    SearchScreen Hits { height: 1fr; margin-top: 1; background: $surface; }
    """
    rows: Hits

    def __init__(self, backend: Backend) -> None:
        super().__init__(
            "Search all history",
            [PICKER.pick("pick")[0]._replace(label="Go there"), *PICKER.pick("pick_next")],
        )
        self._backend = backend
        self._query = LineInput(placeholder="Text in a title, description, prompt or reply")
        self.rows = Hits()

    def compose_body(self) -> Iterable[Widget]:
        yield self._query
        yield self.rows

    def on_mount(self) -> None:
        self.rows.start(None, TOO_SHORT)

    def on_input_changed(self) -> None:
        if (text := self._query.value.strip()) == self.rows.wanted and not self.rows.error:
            return
        self.rows.wanted = text
        if long_enough(text):
            pages = ((hits, len(hits) == PAGE) async for hits in search(self._backend, text))
            self.rows.start(pages, "Nothing matches. Try fewer words.", TYPING_PAUSE)
        else:
            self.rows.start(None, TOO_SHORT)

    def action_pick(self) -> None:
        if self.rows.error and not self.rows.items:
            self.on_input_changed()
        self.rows.action_list_select()

    def on_paged_list_progressed(self) -> None:
        count, more = len(self.rows.items), self.rows.unfinished or self.rows.error
        self.query_one("#dialog").border_subtitle = f"{count:,}{'+' if more else ''} found" if count else ""

    def on_line_list_selected(self, event: Hits.Selected) -> None:
        self.close(event.item.match)
