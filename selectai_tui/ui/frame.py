"""What surrounds the main screen's panes: the header, the prompt's border and the footer."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rich.cells import cell_len
from textual.content import Content
from textual.widget import Widget

from selectai_tui.core.exchanges import Entry, State
from selectai_tui.core.prompts import typed_action
from selectai_tui.core.records import Action
from selectai_tui.core.text import one_line
from selectai_tui.drawing.lines import clip
from selectai_tui.ui.keymap import keymap_of
from selectai_tui.ui.keys import PROMPT, SIDEBAR, TRANSCRIPT
from selectai_tui.ui.presenting import ACTION_HELP
from selectai_tui.ui.when import expires_in, waiting_since

if TYPE_CHECKING:
    from selectai_tui.ui.main_screen import MainScreen

_PROMPT_HINTS = (
    *("new_conversation", "switch", "next_action", "search"),
    *("palette", "edit_attributes", "quit", "clean_up"),
)
_SIDEBAR_HINTS = ("list_select", "drop_marked", "mark_conversation", "export_marked", "set_retention")
_QUIET = "not bold $text-muted"


class Frame:
    def __init__(self, screen: MainScreen) -> None:
        self._screen = screen
        self._titles: dict[tuple[Widget, str], Content] = {}

    def show(self) -> None:
        self.show_header()
        self.show_prompt_border()
        self.show_hints()

    def show_header(self) -> None:
        screen = self._screen
        room = screen.transcript.outer_size.width - 6
        place, state = self._whereabouts()
        right, most = " · ".join(filter(None, (place, state))), max(room // 2, room - 24)
        right = right if cell_len(right) <= most else clip(place, most)
        title = clip(one_line(screen.workspace.title(screen.workspace.current)), room - cell_len(right) - 3)
        rule = "─" * (room - cell_len(title) - cell_len(right) - 2)
        colour = "$border" if screen.focused is screen.transcript else "$border-blurred"
        rest = [(f" {rule} ", colour), (right, _QUIET)] if right else []
        self._set(screen.transcript, "border_title", Content.assemble((title, "bold $text"), *rest))

    def show_prompt_border(self) -> None:
        prompt, chat = self._screen.prompt, self._screen.workspace.current
        action, label = typed_action(chat.draft) or chat.action, self._profile_label()
        colour = "$warning" if action in (Action.RUNSQL, Action.NARRATE) else "$primary"
        title = Content.assemble((action, f"bold {colour}"), (label and f" · {label}", _QUIET))
        self._set(prompt, "border_title", title)
        self._set(prompt, "border_subtitle", Content(self._prompt_note()))
        prompt.placeholder = ACTION_HELP[action]

    def show_hints(self) -> None:
        screen, transcript = self._screen, self._screen.transcript
        waiting = ["cancel"] if screen.workspace.current.state is State.WAITING else []
        if screen.focused is transcript:
            ids = ["delete_turns", "mark_turn"] if transcript.marked else _turn_hints(transcript.cursor_entry)
            screen.hints.show(TRANSCRIPT.pick(*waiting, *ids, "help"))
        elif screen.focused is screen.sidebar:
            screen.hints.show(SIDEBAR.pick(*_SIDEBAR_HINTS, "edit_attributes", "help"))
        else:
            turns = ["previous_pane"] if transcript.page.entries else []
            send = ["send"] if "send" in keymap_of(screen.app) else []  # Enter goes without saying.
            screen.hints.show(PROMPT.pick(*waiting, *send, "new_line", *turns, *_PROMPT_HINTS, "help"))

    def _whereabouts(self) -> tuple[str, str]:
        link, workspace = self._screen.link, self._screen.workspace
        if link.target is None:
            return "", ""
        info = workspace.info(workspace.current.id)
        if link.error or not workspace.listed:
            state = "not connected" if link.error else "connecting"
        elif workspace.current.temporary:
            state = "not stored"
        else:
            state = "" if info is None else expires_in(info.expires) if info.expires else "no expiry"
        return one_line(link.target.label, 32), state

    def _profile_label(self) -> str:
        workspace = self._screen.workspace
        if profile := workspace.profile_for(workspace.current):
            return one_line(" · ".join(filter(None, (profile.name, profile.model))), 70)
        if workspace.profiles is None or not workspace.current.history.loaded:
            return ""
        return f"{self._screen.key_name('choose_profile')} chooses a profile"

    def _prompt_note(self) -> str:
        screen, chat = self._screen, self._screen.workspace.current
        if chat.state is State.WAITING:
            return f"waiting {waiting_since(chat.exchanges[-1].sent)[1]}"
        if chat.queued:
            return f"will be sent once {'loaded' if screen.workspace.listed else 'connected'}"
        if folded := screen.prompt.folded_size:
            return f"▣ is {folded + 1:,} characters, sent whole"
        return f"revising an earlier turn · {screen.key_name('cancel')} stops" if chat.revising else ""

    def _set(self, pane: Widget, which: str, title: Content) -> None:
        """Setting a title repaints the pane, even if it is the same."""
        if (pane, which) not in self._titles or not self._titles[pane, which].is_same(title):
            self._titles[pane, which] = title
            setattr(pane, which, title or None)


def _turn_hints(entry: Entry | None) -> list[str]:
    if entry is None:
        return ["next_pane"]
    if entry.error:
        return ["retry", "ask_differently", "explore", "delete_turns"]
    holds_sql = "```sql" in entry.response or (entry.action != Action.CHAT and (entry.turn or not entry.rows))
    return [
        *(["explore"] if entry.rows else []),
        *(["run_sql", "edit_sql"] if holds_sql else []),
        "copy_reply",
        *(["copy_code"] if "```" in entry.response else []),
        *("delete_turns", "edit_prompt", "mark_turn", "ask_differently"),
    ]
