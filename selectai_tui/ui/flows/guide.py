"""Help, the command palette and the theme picker."""

from __future__ import annotations

from typing import TYPE_CHECKING

from selectai_tui.core.threads import in_daemon_thread
from selectai_tui.settings.config_edits import save_theme
from selectai_tui.ui.keymap import keymap_of
from selectai_tui.ui.keys import APP, MAIN, PROMPT, SIDEBAR, TRANSCRIPT
from selectai_tui.ui.modals.help import Help
from selectai_tui.ui.modals.picker import Option, Picker
from selectai_tui.ui.themes import load_themes

if TYPE_CHECKING:
    from selectai_tui.ui.main_screen import MainScreen

_NOT_COMMANDS = ("palette", "interrupt", "earlier_prompt", "later_prompt")
_ALSO = {
    "edit_attributes": "rename attributes settings expiry",
    "choose_theme": "dark light colours colors appearance",
    "choose_profile": "model provider",
    "clean_up": "secrets passwords purge duplicates",
    "search": "find",
    "switch": "open resume",
    "connections": "login database wallet local",
    "refresh_all": "reload",
    "drop_conversation": "delete remove",
    "export_conversation": "save markdown json",
    "temporary_chat": "private incognito",
    "rewind": "rewind undo",
    "retry": "retry regenerate",
    "quit": "exit",
}


async def help(screen: MainScreen) -> None:
    await screen.app.push_screen_wait(Help())


async def palette(screen: MainScreen) -> None:
    app, keymap = screen.app, keymap_of(screen.app)
    owners = [
        (MAIN, screen),
        (TRANSCRIPT, screen.transcript),
        (SIDEBAR, screen.sidebar),
        (PROMPT, screen.prompt),
        (APP, app),
    ]
    commands = [(key, owner) for group, owner in owners for key in group.keys if key.id not in _NOT_COMMANDS]
    commands.sort(key=lambda command: not command[0].flow)  # Moving about comes last.
    options = [
        Option((key, owner), key.help, "", key.shown(keymap), _ALSO.get(key.id, ""))
        for key, owner in commands
    ]
    if chosen := await app.push_screen_wait(Picker("Commands", options)):
        key, owner = chosen
        screen.action_flow(key.id) if key.flow else await owner.run_action(key.id)


async def choose_theme(screen: MainScreen) -> None:
    app, before = screen.app, screen.app.theme
    themes, problems = await in_daemon_thread(load_themes)
    for problem in problems:
        app.notify(f"A theme was skipped. {problem}", severity="warning", timeout=10)
    for theme in themes:
        app.register_theme(theme)

    def preview() -> None:
        if picker.is_active and (option := picker.rows.highlighted):
            app.theme = option.value

    def point_at(_: str) -> None:
        picker.call_after_refresh(preview)  # Restyling is slow, so the cursor moves first.

    options = [
        Option(t.name, t.name, "", "your terminal's" if t.ansi else "dark" if t.dark else "light")
        for t in themes
    ]
    start = next((index for index, theme in enumerate(themes) if theme.name == before), 0)
    picker = Picker("Theme", options, start=start, on_highlight=point_at)
    picker.add_class("see-through")
    chosen = await app.push_screen_wait(picker)
    app.theme = chosen or before
    if chosen:
        await in_daemon_thread(save_theme, chosen)
