"""Searching all history as you type."""

from __future__ import annotations

from collections.abc import Iterable

from rich.segment import Segment
from rich.style import Style
from textual.widget import Widget
from textual.widgets import Input

from selectai_tui.core.backend import Backend
from selectai_tui.core.records import Match
from selectai_tui.core.search import PAGE, TOO_SHORT, Hit, long_enough, search
from selectai_tui.ui.history.keys import SEARCH
from selectai_tui.ui.history.marking import with_hits
from selectai_tui.ui.history.paging import TYPING_PAUSE, PagedList
from selectai_tui.ui.modals.dialog import ENTER, Dialog
from selectai_tui.ui.modals.form import LineInput
from selectai_tui.ui.strips import Line, clip, fit
from selectai_tui.ui.themes import Palette
from selectai_tui.ui.when import clock

_BOLD = Style(bold=True)


class Hits(PagedList[Hit], can_focus=False):
    ITEM_HEIGHT = 2
    wanted = ""

    def render_item(self, item: Hit, row: int, width: int, palette: Palette) -> Line:
        if row:
            return with_hits(clip(item.snippet, width - 1), self.wanted, palette.muted, palette)
        where = f"  {item.field} · {clock(item.match.created)} "
        return [Segment(fit(item.title, width - len(where)), _BOLD), Segment(where, palette.muted)]


class SearchScreen(Dialog[Match]):
    DEFAULT_CSS = """
    SearchScreen #dialog { width: 100; height: 90%; padding: 1 1 0 1; border-subtitle-color: $text-muted; }
    SearchScreen Hits { height: 1fr; margin-top: 1; background: $surface; }
    """
    BINDINGS = SEARCH.bindings()
    AUTO_FOCUS = "Input"

    def __init__(self, backend: Backend) -> None:
        super().__init__(
            "Search all history", [ENTER._replace(label="Go there"), *SEARCH.pick("next_result")]
        )
        self._backend = backend
        self.hits = Hits()

    def compose_body(self) -> Iterable[Widget]:
        yield LineInput(placeholder="Text in a title, description, prompt or reply")
        yield self.hits

    def on_mount(self) -> None:
        self.hits.start(None, TOO_SHORT)

    def on_input_changed(self, event: Input.Changed) -> None:
        if (text := event.value.strip()) == self.hits.wanted and not self.hits.error:
            return
        self.hits.wanted = text
        if long_enough(text):
            pages = ((hits, len(hits) == PAGE) async for hits in search(self._backend, text))
            self.hits.start(pages, "Nothing matches. Try fewer words.", TYPING_PAUSE)
        else:
            self.hits.start(None, TOO_SHORT)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if self.hits.error and not self.hits.items:
            self.on_input_changed(Input.Changed(event.input, event.value))
        self.hits.action_list_select()

    def on_paged_list_progressed(self) -> None:
        count, more = len(self.hits.items), self.hits.unfinished or self.hits.error
        self.query_one("#dialog").border_subtitle = f"{count:,}{'+' if more else ''} found" if count else ""

    def on_line_list_selected(self, event: Hits.Selected) -> None:
        self.close(event.item.match)

    def action_previous_result(self) -> None:
        self.hits.action_list_up()

    def action_next_result(self) -> None:
        self.hits.action_list_down()

    def action_results_page_up(self) -> None:
        self.hits.action_list_page_up()

    def action_results_page_down(self) -> None:
        self.hits.action_list_page_down()
