"""Every key of the app. The footer, the help, the palette, the config and the docs all read these tables.

A screen declares a `KeyGroup`, sets `BINDINGS = GROUP.bindings()`, has an `action_<id>` method for
each key, and lists the group in `all_groups`. Ids are what users write in the config, so they stay.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from textual.binding import Binding, BindingType
from textual.keys import format_key

_UNBOUND = "unbound_"  # Textual can only remap a binding that has some key.


class Key(NamedTuple):
    id: str
    keys: str  # Comma-separated, in Textual's names; empty for one that is only in the palette.
    label: str  # A word or two, for the footer.
    help: str
    flow: str = ""  # The module of `ui.flows` that has a function named `id`, in place of an action.

    def chosen(self, keymap: Mapping[str, str]) -> list[str]:
        return [key.strip() for key in keymap.get(self.id, self.keys).split(",") if key.strip()]

    def shown(self, keymap: Mapping[str, str]) -> str:
        """Its first key, as the footer writes it."""
        return next(map(key_name, self.chosen(keymap)), "")


class KeyGroup(NamedTuple):
    title: str
    keys: tuple[Key, ...]
    priority: bool = False  # Whether they come before the focused widget's own keys.
    within: tuple[KeyGroup, ...] = ()  # The groups that are active at the same time.

    def bindings(self) -> list[BindingType]:
        return [
            Binding(
                key.keys or _UNBOUND + key.id,
                f"screen.flow({key.id!r})" if key.flow else key.id,
                key.label,
                priority=self.priority,
                id=key.id,
            )
            for key in self.keys
        ]

    def pick(self, *ids: str) -> list[Key]:
        by_id = {key.id: key for group in (*self.within, self) for key in group.keys}
        return [by_id[id] for id in ids]


def key_name(key: str) -> str:
    *modifiers, name = key.split("+")
    name = {"enter": "enter", "escape": "esc"}.get(name) or format_key(name)
    return "".join("^" if modifier == "ctrl" else f"{modifier}+" for modifier in modifiers) + name


APP = KeyGroup(
    "Everywhere",
    (
        Key("quit", "ctrl+q", "Quit", "Quit"),
        Key("interrupt", "ctrl+c", "Quit", "Copy the selection; with none, press twice to quit"),
    ),
    priority=True,
)
MAIN = KeyGroup(
    "Main screen",
    (
        Key("new_conversation", "ctrl+n", "New", "New conversation", "conversations"),
        Key("switch", "ctrl+o", "Switch", "Switch conversation", "conversations"),
        Key("search", "ctrl+r", "Search", "Search all history", "history"),
        Key("next_action", "ctrl+t", "Action", "Next action", "prompting"),
        Key("cancel", "escape", "Cancel", "Cancel the wait, or go back to the prompt", "prompting"),
        Key("external_editor", "ctrl+g", "Editor", "Write the prompt in $EDITOR", "prompting"),
        Key("help", "f1", "Help", "Help and keys", "guide"),
        Key("edit_attributes", "f2", "Edit", "Edit title, description, retention, length", "conversations"),
        Key("choose_profile", "f3", "Profile", "Choose the AI profile", "prompting"),
        Key("toggle_sidebar", "f4,ctrl+b", "Sidebar", "Show or hide the sidebar"),
        Key("refresh_all", "f5", "Refresh", "Refresh from the database", "conversations"),
        Key("clean_up", "f8", "Clean up", "Clean up history", "history"),
        Key("connections", "f9", "Connections", "Switch, add, edit or remove connections", "connections"),
        Key("palette", "ctrl+p", "Commands", "Command palette", "guide"),
        Key("page_up", "pageup", "Page up", "Scroll up a page"),
        Key("page_down", "pagedown", "Page down", "Scroll down a page"),
        Key("next_pane", "tab", "Next pane", "Next pane"),
        Key("previous_pane", "shift+tab", "Turns", "Previous pane; from the prompt, the turns"),
        Key("choose_action", "", "Action", "Choose the action", "prompting"),
        Key("show_prompt", "", "Preview", "What will the model see?", "prompting"),
        Key("new_with_attributes", "", "New", "New conversation with attributes", "conversations"),
        Key("temporary_chat", "", "Temporary", "New temporary chat", "conversations"),
        Key("drop_conversation", "", "Drop", "Drop this conversation", "conversations"),
        Key("continue_in_sqlcl", "", "SQLcl", "Continue in SQLcl", "conversations"),
        Key("export_conversation", "", "Export", "Export this conversation", "history"),
        Key("export_all", "", "Export", "Export all conversations", "history"),
        Key("expiring", "", "Expiring", "Conversations about to expire", "history"),
        Key("choose_theme", "", "Theme", "Choose the theme", "guide"),
    ),
    priority=True,
    within=(APP,),
)
PROMPT = KeyGroup(
    "Prompt",
    (
        Key("send", "enter", "Send", "Send the prompt", "prompting"),
        Key("new_line", "ctrl+j,shift+enter", "New line", "Start a new line"),
        Key("earlier_prompt", "up", "Recall", "On the first line, recall an earlier prompt"),
        Key("later_prompt", "down", "Later", "On the last line, recall a later prompt"),
    ),
    within=(APP, MAIN),
)
TRANSCRIPT = KeyGroup(
    "Transcript",
    (
        Key("previous_turn", "up,k", "Previous", "Previous turn"),
        Key("next_turn", "down,j", "Next", "Next turn"),
        Key("line_up", "shift+up,K", "Up", "Scroll up"),
        Key("line_down", "shift+down,J", "Down", "Scroll down"),
        Key("first_turn", "home,g", "First", "First turn"),
        Key("last_turn", "end,G", "Last", "Last turn"),
        Key("explore", "enter", "Open", "Explore the rows, or read an error's details", "turns"),
        Key("copy_reply", "y", "Copy", "Copy the reply", "turns"),
        Key("copy_prompt", "Y", "Copy prompt", "Copy the prompt", "turns"),
        Key("copy_code", "c", "Copy code", "Copy a code block", "turns"),
        Key("edit_prompt", "e", "Edit", "Edit and resend the prompt", "turns"),
        Key("retry", "r", "Retry", "Ask again", "turns"),
        Key("ask_differently", "a", "Ask differently", "Ask again with another action or profile", "turns"),
        Key("edit_sql", "s", "Edit SQL", "Open the turn's SQL in an editor", "sql"),
        Key("run_sql", "x", "Run SQL", "Run the turn's SQL, read-only", "sql"),
        Key("mark_turn", "space", "Mark", "Mark or unmark the turn"),
        Key("delete_turns", "d,delete", "Delete", "Delete the turn, or the marked turns", "turns"),
        Key("rewind", "D", "Rewind", "Delete from this turn to the end", "turns"),
    ),
    within=(APP, MAIN),
)
LIST = KeyGroup(
    "Lists",
    (
        Key("list_up", "up,k", "Up", "Previous row"),
        Key("list_down", "down,j", "Down", "Next row"),
        Key("list_page_up", "pageup", "Page up", "Up a page"),
        Key("list_page_down", "pagedown", "Page down", "Down a page"),
        Key("list_first", "home", "First", "First row"),
        Key("list_last", "end", "Last", "Last row"),
        Key("list_select", "enter", "Open", "Open the row"),
    ),
    within=(APP,),
)
SIDEBAR = KeyGroup(
    "Sidebar",
    (
        Key("mark_conversation", "space", "Mark", "Mark or unmark the conversation"),
        Key("drop_marked", "d,delete", "Drop", "Drop the conversation, or the marked ones", "conversations"),
        Key("export_marked", "e", "Export", "Export the conversation, or the marked ones", "history"),
        Key("set_retention", "t", "Retention", "Set the retention of these conversations", "conversations"),
        Key("copy_id", "y", "Copy id", "Copy the conversation's id", "conversations"),
    ),
    within=(APP, MAIN, LIST),
)
DIALOG = KeyGroup(
    "Dialogs",
    (
        Key("close", "escape", "Cancel", "Close"),
        Key("next_field", "tab,down,right", "Next", "Next field or button"),
        Key("previous_field", "shift+tab,up,left", "Previous", "Previous field or button"),
    ),
    within=(APP,),
)
PICKER = KeyGroup(
    "Switcher, palette and other pickers",
    (
        Key("pick", "enter", "Choose", "Choose the row"),
        Key("pick_previous", "up,ctrl+p", "Previous", "Previous row"),
        Key("pick_next", "down,ctrl+n,ctrl+o", "Next", "Next row"),
        Key("pick_page_up", "pageup", "Page up", "Up a page"),
        Key("pick_page_down", "pagedown", "Page down", "Down a page"),
    ),
    priority=True,
    within=(APP,),
)
VIEWER = KeyGroup("Text viewer", (Key("copy_all", "y", "Copy", "Copy the text"),), within=(APP, DIALOG))
SQL_EDITOR = KeyGroup(
    "SQL editor", (Key("run_edited", "f5", "Run", "Run the query, read-only"),), priority=True, within=(APP,)
)


def all_groups() -> list[KeyGroup]:
    from selectai_tui.ui.history.keys import GROUPS as HISTORY
    from selectai_tui.ui.results.keys import RESULTS

    main = APP, MAIN, PROMPT, TRANSCRIPT, SIDEBAR
    return [*main, RESULTS, *HISTORY, PICKER, SQL_EDITOR, VIEWER, LIST, DIALOG]
