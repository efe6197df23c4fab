"""The keys of the history screens."""

from __future__ import annotations

from selectai_tui.ui.keys import APP, DIALOG, LIST, Key, KeyGroup

CLEANUP = KeyGroup(
    "Clean-up",
    (
        Key("select_turn", "space", "Select", "Select or unselect the turn"),
        Key("select_up", "shift+up,K", "Select up", "Select this turn and the one above"),
        Key("select_down", "shift+down,J", "Select down", "Select this turn and the one below"),
        Key("select_range", "v", "Range", "Select from the turn last selected to this one"),
        Key("select_all", "a", "All", "Select every turn that passes the filters, or none"),
        Key("delete_selected", "d,delete", "Delete", "Delete the selected turns, or else this one"),
        Key("export_selected", "e", "Export", "Export the selected turns, or else this one"),
        Key("reveal_secrets", "s", "Reveal", "Show or mask the secrets in the preview"),
        Key("edit_filters", "slash", "Filter", "Go to the filters"),
        Key("scan_again", "f5", "Refresh", "Read the turns again"),
    ),
    within=(APP, DIALOG, LIST),
)
FILTERS = KeyGroup(
    "Clean-up filters",
    (Key("leave_filters", "enter", "To the list", "Go from the filters to the turns"),),
    priority=True,
    within=(APP, DIALOG),
)
CHOICE = KeyGroup(
    "Options", (Key("next_option", "space", "Change", "Change the option"),), within=(APP, DIALOG)
)
EXPIRY = KeyGroup(
    "Expiry",
    (Key("keep_all", "a", "Keep all", "Keep every conversation that is listed"),),
    within=(APP, DIALOG, LIST),
)
GROUPS = (CLEANUP, FILTERS, CHOICE, EXPIRY)
