"""The main screen: it shows the workspace in three panes, and hands keys on to the flows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from textual import getters
from textual.app import ComposeResult
from textual.screen import Screen
from textual.timer import Timer

from selectai_tui.core.chat import Chat
from selectai_tui.core.errors import explain
from selectai_tui.core.exchanges import Exchange, State
from selectai_tui.core.records import ConversationInfo, Turn
from selectai_tui.core.text import one_line, plural
from selectai_tui.core.workspace import Workspace
from selectai_tui.ui import presenting
from selectai_tui.ui.flow_runner import FlowRunner
from selectai_tui.ui.frame import Frame
from selectai_tui.ui.keymap import shown
from selectai_tui.ui.keys import MAIN, PROMPT
from selectai_tui.ui.link import Link
from selectai_tui.ui.ordered_keys import OrderedKeysApp
from selectai_tui.ui.transcript.widget import Transcript
from selectai_tui.ui.widgets.hints import Hints
from selectai_tui.ui.widgets.prompt import PromptBox
from selectai_tui.ui.widgets.sidebar import Sidebar

if TYPE_CHECKING:
    from selectai_tui.ui.editor import Editing

_SIDEBAR_FROM = 80  # Columns.
_LONG_WAIT = 5  # Seconds.


class MainScreen(Screen[None], inherit_bindings=False):
    BINDINGS = MAIN.bindings()
    AUTO_FOCUS = "PromptBox"

    app = getters.app(OrderedKeysApp)

    def __init__(self, link: Link) -> None:
        super().__init__()
        self.link = link
        self.sidebar = Sidebar()
        self.transcript = Transcript()
        self.prompt = PromptBox(self._draft_edited, lambda: presenting.earlier_prompts(self.workspace))
        self.hints = Hints()
        self._sidebar_wanted: bool | None = None
        self._prompt_owner: Chat | None = None
        self.flows = FlowRunner(self)
        self.editing: Editing | None = None
        self._frame = Frame(self)
        self._spinner: Timer | None = None

    @property
    def workspace(self) -> Workspace:
        return self.link.workspace

    def compose(self) -> ComposeResult:
        yield from (self.hints, self.sidebar, self.transcript, self.prompt)

    def on_mount(self) -> None:
        self._spinner = self.set_interval(1 / 8, self._tick, pause=True)
        self.set_interval(60, self.sidebar.refresh)  # The ages.
        self.set_interval(1, lambda: self.link.drafts.follow_other_deletions())
        self.use(self.link)

    def use(self, link: Link) -> None:
        self.link, link.workspace.listener = link, self
        link.drafts.on_problem, link.drafts.on_scrubbed = self.report, self._say_scrubbed
        self.sidebar.marked.clear()
        self.show_all()
        self.set_focus(self.prompt)
        self.flows.start("connecting", "establish", link, once_for=link)

    def action_flow(self, id: str) -> None:
        self.flows.start_for_key(id)

    def on_screen_suspend(self) -> None:
        self.flows.release_keys()
        self.query("ToastHolder").remove()  # The screen on top shows them until this one is back.

    def report(self, error: Exception) -> None:
        self.app.notify(str(explain(error)), severity="error", timeout=10)

    def clear_errors(self) -> None:
        for toast in [toast for toast in self.app._notifications if toast.severity == "error"]:
            self.app._unnotify(toast)

    def key_name(self, id: str) -> str:
        return shown(self.app, PROMPT.pick(id)[0])

    # The workspace's listener.

    def chat_changed(self, chat: Chat) -> None:
        self.link.drafts.note(chat)
        self.show_all() if chat is self.workspace.current else self._show_list()

    def list_changed(self) -> None:
        self.show_all()

    def chat_answered(self, chat: Chat, exchange: Exchange) -> None:
        if not self.app.app_focus and (exchange.seconds is None or exchange.seconds >= _LONG_WAIT):
            self.app.bell()

    def chat_lost(self, title: str, chat: Chat) -> None:
        moved = " Your draft has moved to a new chat." if chat.draft else ""
        message = f"“{one_line(title, 60)}” has expired or was dropped elsewhere.{moved}"
        self.app.notify(message, severity="warning", timeout=15)

    def _say_scrubbed(self, drafts: int) -> None:
        if drafts:
            self.app.notify(f"The deleted text was also taken out of {plural(drafts, 'draft')}.")

    def turns_deleted(self, turns: Sequence[Turn], dropped: bool = False) -> None:
        if turns:  # A prompt that was carried over from a dropped conversation is meant to stay.
            self.workspace.start(self.link.drafts.scrub(turns, secrets_only=dropped))
        self.prompt.history.clear()
        self.transcript.marked.clear()
        self.transcript.forget_drawn()

    # Showing.

    def show_all(self) -> None:
        chat = self.workspace.current
        if chat is not self._prompt_owner or chat.draft != self.prompt.whole_text:
            self._prompt_owner = chat
            self.prompt.show(chat.draft)
        self.transcript.show(presenting.page(self.link, self.key_name))
        self._show_list()
        self._frame.show()

    def _show_list(self) -> None:
        workspace = self.workspace
        activity = presenting.activity(workspace)
        self.sidebar.empty = "None yet.\nYour first prompt\nstarts one." if workspace.listed else ""
        self.sidebar.show(
            workspace.conversations, presenting.unlisted(workspace), activity, workspace.current.key
        )
        if self._spinner:
            waiting = any(each.waiting_since for each in activity.values())
            self._spinner.resume() if waiting else self._spinner.pause()

    def _tick(self) -> None:
        self.sidebar.tick()
        if self.workspace.current.state is State.WAITING:
            self.transcript.redraw()
            self._frame.show_prompt_border()

    def _draft_edited(self, text: str, recalled: bool, undone: bool) -> None:
        chat = self.workspace.current
        if text and not chat.draft and self.workspace.listed:
            self.workspace.start(self.workspace.backend.warm_up())  # The line may have died while idle.
        chat.write(text, recalled=recalled, undone=undone)
        self.link.drafts.note(chat)
        self._frame.show_prompt_border()

    # Events.

    def _refresh_layout(self, *args: Any, **options: Any) -> None:
        width = self.app.size.width
        self.sidebar.display = (
            width >= _SIDEBAR_FROM if self._sidebar_wanted is None else self._sidebar_wanted
        )
        super()._refresh_layout(*args, **options)
        self._frame.show_header()

    def on_descendant_focus(self) -> None:
        self._frame.show()

    def on_transcript_cursor_moved(self) -> None:
        self._frame.show_hints()

    def on_transcript_wanted(self, message: Transcript.Wanted) -> None:
        which = self.workspace.current, message.direction
        self.flows.start("reading", "load_page", *which, once_for=which)

    def on_line_list_highlighted(self, message: Sidebar.Highlighted) -> None:
        self._frame.show_hints()
        if isinstance(message.item, ConversationInfo):
            self.flows.start("reading", "prefetch", lambda: self.sidebar.highlighted)

    def on_line_list_selected(self, message: Sidebar.Selected) -> None:
        self.open_chat(self.workspace.chat_for(message.item.id))

    def open_chat(self, chat: Chat) -> None:
        self.workspace.visit(chat)
        self.set_focus(self.prompt)
        if not chat.history.loaded:
            self.flows.start("reading", "load_chat", chat, once_for=chat)

    def clear_marks(self) -> None:
        self.sidebar.marked.clear()
        self.transcript.marked.clear()
        self.sidebar.refresh()
        self.show_all()

    def action_toggle_sidebar(self) -> None:
        self._sidebar_wanted = self.sidebar.display = not self.sidebar.display
        if self.focused is self.sidebar:
            self.set_focus(self.prompt)

    def action_page_up(self) -> None:
        self._page(-1)

    def action_page_down(self) -> None:
        self._page(1)

    def _page(self, step: int) -> None:
        if self.focused is self.sidebar:
            self.sidebar.action_list_page_up() if step < 0 else self.sidebar.action_list_page_down()
        else:
            self.transcript.scroll_lines(step * max(self.transcript.size.height - 2, 1))

    def action_next_pane(self) -> None:
        self._step_pane(1)

    def action_previous_pane(self) -> None:
        self._step_pane(-1)

    def _step_pane(self, step: int) -> None:
        panes = [pane for pane in (self.sidebar, self.transcript, self.prompt) if pane.display]
        at = panes.index(self.focused) if self.focused in panes else -1
        self.set_focus(panes[(at + step) % len(panes)])
