"""The clean-up screen: filters, the turns that pass them, and a preview."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence

from textual import events
from textual.actions import SkipAction
from textual.app import ComposeResult
from textual.containers import Container
from textual.widgets import Input

from selectai_tui.core.cleanup import SCAN_PAGE, Filters, Found, scan
from selectai_tui.core.errors import InvalidInput
from selectai_tui.core.records import Turn
from selectai_tui.core.text import plural
from selectai_tui.core.workspace import Workspace
from selectai_tui.ui.history.choices import Choice
from selectai_tui.ui.history.deleting import delete_turns_flow
from selectai_tui.ui.history.exporting import export_turns_flow
from selectai_tui.ui.history.filters import FilterBar
from selectai_tui.ui.history.keys import CHOICE, CLEANUP, FILTERS
from selectai_tui.ui.history.paging import TYPING_PAUSE, Pages
from selectai_tui.ui.history.preview import Preview
from selectai_tui.ui.history.turns import TurnList
from selectai_tui.ui.keymap import shown
from selectai_tui.ui.modals.dialog import Dialog
from selectai_tui.ui.widgets.hints import Hints

_FILTERS_IN_TWO_ROWS, _SIDE_BY_SIDE = 80, 140  # Columns.


class CleanupScreen(Dialog[None]):
    DEFAULT_CSS = """
    CleanupScreen {
        align: left top;
        background: $background;
        &:ansi { background: $background; }
        #panes { height: 1fr; }
        TurnList { height: 3fr; }
        Preview { height: 2fr; }
        &.wide #panes { layout: horizontal; }
        &.wide TurnList { width: 3fr; height: 1fr; }
        &.wide Preview { width: 2fr; height: 1fr; }
    }
    """
    BINDINGS = CLEANUP.bindings() + FILTERS.bindings()
    AUTO_FOCUS = "TurnList"

    def __init__(self, workspace: Workspace, conversation_id: str | None) -> None:
        super().__init__("Clean up")
        self._workspace = workspace
        self._filters: Filters | None = None
        self._looked_at = 0
        self._busy = False
        self.bar = FilterBar(conversation_id, [profile.name for profile in workspace.profiles or ()])
        self.turns = TurnList()
        self.preview = Preview(workspace)
        self._footer = Hints()

    def compose(self) -> ComposeResult:
        yield self.bar
        yield Container(self.turns, self.preview, id="panes")
        yield self._footer

    def on_mount(self) -> None:
        self._apply_filters()

    def on_resize(self, event: events.Resize) -> None:
        self.set_class(event.size.width >= _SIDE_BY_SIDE, "wide")
        self.bar.set_class(event.size.width < _FILTERS_IN_TWO_ROWS, "narrow")

    def on_descendant_focus(self) -> None:
        self._show_hints()

    def on_input_changed(self) -> None:
        self._apply_filters(TYPING_PAUSE)

    def on_choice_changed(self) -> None:
        self._apply_filters(TYPING_PAUSE)

    def on_line_list_highlighted(self) -> None:
        self.preview.show(self.turns.highlighted, self.turns.wanted)
        self._show_hints()

    def on_paged_list_progressed(self) -> None:
        turns = self.turns
        count = len(turns.items)
        title = f"{count:,}+ turns" if count and (turns.unfinished or turns.error) else plural(count, "turn")
        turns.border_title = f"{title} · {len(turns.selected):,} selected" if turns.selected else title
        turns.border_subtitle = f"looked at {self._looked_at:,}…" if turns.reading and self._looked_at else ""
        self.on_line_list_highlighted()

    def action_select_turn(self) -> None:
        self.turns.toggle()

    def action_select_up(self) -> None:
        self.turns.extend(-1)

    def action_select_down(self) -> None:
        self.turns.extend(1)

    def action_select_range(self) -> None:
        self.turns.select_range()

    def action_select_all(self) -> None:
        self.turns.toggle_all()

    def action_reveal_secrets(self) -> None:
        self.preview.toggle_secrets()

    def action_edit_filters(self) -> None:
        self.set_focus(self.bar.text)

    def action_leave_filters(self) -> None:
        if self.focused in (self.turns, self.preview):
            raise SkipAction
        self._apply_filters()
        self.set_focus(self.turns)

    def action_scan_again(self) -> None:
        self._filters = None
        self._apply_filters()

    def action_delete_selected(self) -> None:
        self._act_on_chosen(self._delete)

    def action_export_selected(self) -> None:
        self._act_on_chosen(lambda turns: export_turns_flow(self.app, self._workspace, turns))

    def _apply_filters(self, pause: float = 0) -> None:
        """The list and the selection are emptied at once, so that no key acts on what other filters found."""
        try:
            filters, problem = self.bar.read(), ""
        except InvalidInput as error:
            filters, problem = None, str(error)
        if filters and filters == self._filters:
            return
        self._filters, self._looked_at = filters, 0
        self.turns.unselect()
        if filters is None:
            self.turns.start(None, problem)
            return
        self.turns.wanted, self.turns.with_titles = filters.text or "", not filters.conversation_id
        change, close = (shown(self.app, key) for key in CLEANUP.pick("edit_filters", "close"))
        if_none = "No turn passes these filters." if filters.any_given else "There are no turns here."
        self.turns.start(
            self._pages(filters), f"{if_none}\nPress {change} for the filters, or {close} to close.", pause
        )

    async def _pages(self, filters: Filters) -> Pages[Found]:
        async for page, looked_at in scan(self._workspace.backend, filters):
            if filters is self._filters:
                self._looked_at += looked_at
            yield page, looked_at == SCAN_PAGE

    def _act_on_chosen(self, flow: Callable[[list[Turn]], Awaitable[object]]) -> None:
        async def run(turns: list[Turn]) -> None:
            try:
                await flow(turns)
            finally:
                self._busy = False

        if self.turns.wants_all and self.turns.unfinished:
            self.notify("Still selecting. Try again when the count is final.", severity="warning")
        elif not self._busy and (turns := self.turns.chosen()):
            self._busy = True
            # The app's worker, so that the report comes even if this screen is closed meanwhile.
            self.app.run_worker(run(turns), description="clean-up")

    async def _delete(self, turns: list[Turn]) -> None:
        def remove(gone: Sequence[Turn]) -> None:
            if self.is_attached:
                self.turns.remove_turns({turn.id for turn in gone})

        await delete_turns_flow(self.app, self._workspace, turns, matching=self.turns.wanted, on_gone=remove)

    def _show_hints(self) -> None:
        close = CLEANUP.pick("close")[0]._replace(label="Close")
        if isinstance(self.focused, Input | Choice):
            keys = CHOICE.pick("next_option") if isinstance(self.focused, Choice) else []
            keys += FILTERS.pick("leave_filters", "next_field")
        else:
            reveal = ["reveal_secrets"] if (found := self.turns.highlighted) and found.has_secret else []
            ids = "select_turn", "select_all", "delete_selected", "edit_filters", *reveal
            keys = CLEANUP.pick(*ids, "select_range", "export_selected")
        self._footer.show([*keys, close])
