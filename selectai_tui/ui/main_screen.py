"""The main screen: it shows the workspace in three panes, and hands keys on to the flows."""

from __future__ import annotations

import asyncio
import importlib
from collections.abc import Sequence
from typing import Any

from rich.cells import cell_len
from textual import getters
from textual.app import ComposeResult
from textual.content import Content
from textual.screen import Screen
from textual.timer import Timer
from textual.widget import Widget

from selectai_tui.core.chat import Chat
from selectai_tui.core.errors import explain
from selectai_tui.core.exchanges import Exchange, State
from selectai_tui.core.records import Action, ConversationInfo, Turn
from selectai_tui.core.text import one_line
from selectai_tui.core.workspace import Workspace
from selectai_tui.ui import presenting
from selectai_tui.ui.keymap import shown
from selectai_tui.ui.keys import MAIN, PROMPT, SIDEBAR, TRANSCRIPT
from selectai_tui.ui.link import Link
from selectai_tui.ui.ordered_keys import OrderedKeysApp
from selectai_tui.ui.strips import clip
from selectai_tui.ui.transcript.widget import Transcript
from selectai_tui.ui.when import waiting_since
from selectai_tui.ui.widgets.hints import Hints
from selectai_tui.ui.widgets.prompt import PromptBox
from selectai_tui.ui.widgets.sidebar import Sidebar

_FLOWS = {key.id: key.flow for group in (MAIN, PROMPT, TRANSCRIPT, SIDEBAR) for key in group.keys}
_SIDEBAR_FROM = 80  # Columns.
_LONG_WAIT = 5  # Seconds.
_PROMPT_HINTS = ("new_conversation", "switch", "next_action", "search", "palette", "edit_attributes", "quit")
_SIDEBAR_HINTS = ("list_select", "drop_marked", "mark_conversation", "export_marked", "set_retention")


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
        self._titles: dict[tuple[Widget, str], Content] = {}
        self._running_flows: set[str] = set()
        self._held_for = "", asyncio.Event()
        self._spinner: Timer | None = None

    @property
    def workspace(self) -> Workspace:
        return self.link.workspace

    def compose(self) -> ComposeResult:
        yield from (self.hints, self.sidebar, self.transcript, self.prompt)

    def on_mount(self) -> None:
        self._spinner = self.set_interval(1 / 8, self._tick, pause=True)
        self.set_interval(60, self.sidebar.refresh)  # The ages.
        self.use(self.link)

    def use(self, link: Link) -> None:
        self.link, link.workspace.listener = link, self
        link.drafts.on_problem = self.report
        self.sidebar.marked.clear()
        self.show_all()
        self.start_flow("connecting", "establish", link, again=True)

    # Flows.

    def action_flow(self, id: str) -> None:
        """The next key waits until the flow has ended or opened its dialog."""
        if id not in self._running_flows:
            self._held_for = id, self.app.hold_keys()
            self.start_flow(_FLOWS[id], id)

    def on_screen_suspend(self) -> None:
        self._held_for[1].set()

    def start_flow(self, module: str, name: str, *arguments: Any, again: bool = False) -> None:
        """Unless `again`, a flow that is still running is not started a second time."""

        async def run() -> None:
            try:
                flow = getattr(importlib.import_module(f"selectai_tui.ui.flows.{module}"), name)
                await flow(self, *arguments)
            except Exception as error:
                self.report(error)
            finally:
                self._running_flows.discard(name)
                if self._held_for[0] == name:
                    self._held_for[1].set()

        if again or name not in self._running_flows:
            self._running_flows.add(name)
            self.run_worker(run, name, description=name)  # type: ignore[arg-type]

    def report(self, error: Exception) -> None:
        self.app.notify(str(explain(error)), severity="error", timeout=10)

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

    def turns_deleted(self, turns: Sequence[Turn]) -> None:
        if turns:
            self.workspace.start(self.link.drafts.scrub(turns))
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
        self._show_frame()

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

    def _show_frame(self) -> None:
        self._show_header()
        self._show_prompt_border()
        self._show_hints()

    def _show_header(self) -> None:
        room = self.transcript.outer_size.width - 6
        right, most = presenting.whereabouts(self.link), max(room // 2, room - 24)
        right = right if cell_len(right) <= most else clip(right.partition(" · ")[0], most)
        title = clip(one_line(self.workspace.title(self.workspace.current)), room - cell_len(right) - 3)
        rule = "─" * (room - cell_len(title) - cell_len(right) - 2)
        colour = "$border" if self.focused is self.transcript else "$border-blurred"
        header = Content.assemble(
            (title, "bold $text"), (f" {rule} ", colour), (right, "not bold $text-muted")
        )
        self._set_title(self.transcript, "border_title", header if right else Content(title))

    def _show_prompt_border(self) -> None:
        chat, label = self.workspace.current, presenting.prompt_label(self.workspace, self.key_name)
        action = presenting.shown_action(chat)
        colour = "$warning" if action in (Action.RUNSQL, Action.NARRATE) else "$primary"
        title = Content.assemble(
            (action, f"bold {colour}"), (label and f" · {label}", "not bold $text-muted")
        )
        self._set_title(self.prompt, "border_title", title)
        note = ""
        if chat.state is State.WAITING:
            note = f"waiting {waiting_since(chat.exchanges[-1].sent)[1]}"
        elif self.link.queued is not None and self.link.queued == chat.draft:
            note = "will be sent once connected"
        elif folded := self.prompt.folded_size:
            note = f"▣ is {folded + 1:,} characters, sent whole"
        self._set_title(self.prompt, "border_subtitle", Content(note))
        self.prompt.placeholder = presenting.ACTION_HELP[action]

    def _set_title(self, pane: Widget, which: str, title: Content) -> None:
        """Setting one repaints the pane, even if it is the same."""
        if (pane, which) not in self._titles or not self._titles[pane, which].is_same(title):
            self._titles[pane, which] = title
            setattr(pane, which, title or None)

    def _show_hints(self) -> None:
        waiting = ["cancel"] if self.workspace.current.state is State.WAITING else []
        if self.focused is self.transcript:
            ids = presenting.transcript_hints(self.transcript.cursor_entry, bool(self.transcript.marked))
            self.hints.show(TRANSCRIPT.pick(*waiting, *ids, "help"))
        elif self.focused is self.sidebar:
            self.hints.show(SIDEBAR.pick(*_SIDEBAR_HINTS, "edit_attributes", "help"))
        else:
            turns = ["previous_pane"] if self.transcript.page.entries else []
            self.hints.show(PROMPT.pick(*waiting, "new_line", *turns, *_PROMPT_HINTS, "help"))

    def _tick(self) -> None:
        self.sidebar.tick()
        if self.workspace.current.state is State.WAITING:
            self.transcript.redraw()
            self._show_prompt_border()

    def _draft_edited(self, text: str, recalled: bool) -> None:
        chat = self.workspace.current
        chat.draft, chat.recalled = text, recalled
        if not text:
            chat.revising = None
        self.link.drafts.note(chat)
        self._show_prompt_border()

    # Events.

    def _refresh_layout(self, *args: Any, **options: Any) -> None:
        width = self.app.size.width
        self.sidebar.display = (
            width >= _SIDEBAR_FROM if self._sidebar_wanted is None else self._sidebar_wanted
        )
        super()._refresh_layout(*args, **options)
        self._show_header()

    def on_descendant_focus(self) -> None:
        self._show_frame()

    def on_transcript_cursor_moved(self) -> None:
        self._show_hints()

    def on_transcript_wanted(self, message: Transcript.Wanted) -> None:
        jump = message.direction in ("earliest", "latest")
        self.start_flow("reading", "load_page", message.direction, again=jump)

    def on_line_list_highlighted(self, message: Sidebar.Highlighted) -> None:
        self._show_hints()
        if isinstance(message.item, ConversationInfo):
            self.start_flow("reading", "prefetch", lambda: self.sidebar.highlighted)

    def on_line_list_selected(self, message: Sidebar.Selected) -> None:
        self.open_chat(self.workspace.chat_for(message.item.id))

    def open_chat(self, chat: Chat) -> None:
        self.workspace.visit(chat)
        self.set_focus(self.prompt)
        if not chat.history.loaded:
            self.start_flow("reading", "load_chat", chat, again=True)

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
