"""The app class, which only wires: theme, keys, the main screen, quitting and crashing."""

from __future__ import annotations

import os
import time
import traceback
from contextlib import suppress
from typing import Any

from rich.text import Text
from textual.screen import Screen
from textual.widgets import TextArea

from selectai_tui.core.errors import FileProblem
from selectai_tui.core.text import plural, printable
from selectai_tui.settings.config import Config
from selectai_tui.ui.keymap import check_keymap, shown
from selectai_tui.ui.keys import APP
from selectai_tui.ui.link import Link
from selectai_tui.ui.main_screen import MainScreen
from selectai_tui.ui.ordered_keys import OrderedKeysApp
from selectai_tui.ui.pasting import take_pastes_whole
from selectai_tui.ui.themes import DEFAULT_THEME, load_theme

_PALETTE_THEME = "terminal"
_SECOND_PRESS_SECONDS = 2.0


class SelectAIApp(OrderedKeysApp, inherit_bindings=False):
    TITLE = "selectai-tui"
    CSS_PATH = "app.tcss"
    BINDINGS = APP.bindings()
    ENABLE_COMMAND_PALETTE = False  # Ours lists the key tables.

    def __init__(self, config: Config, link: Link) -> None:
        take_pastes_whole()
        colourless = "NO_COLOR" in os.environ
        super().__init__(ansi_color=colourless or None)
        self.animation_level = "none"
        self.main = MainScreen(link)
        self._interrupted = 0.0
        self._keymap, problems = check_keymap(config.keys)
        ignored = f"Ignored {plural(len(problems), 'key')} in the config."
        self._problems = ["\n".join([ignored, *problems])] if problems else []
        # Designed colours turn to mud when they are rounded to sixteen.
        default = _PALETTE_THEME if self.console.color_system == "standard" else DEFAULT_THEME
        try:
            theme = load_theme(_PALETTE_THEME if colourless else config.theme or default)
        except FileProblem as problem:
            self._problems.append(str(problem))
            theme = load_theme(DEFAULT_THEME, shipped=True)
        self.register_theme(theme)
        self.theme = theme.name

    def get_default_screen(self) -> Screen[None]:
        return self.main

    def on_mount(self) -> None:
        for problem in self._problems:
            self.notify(problem, severity="warning", timeout=15)

    def on_app_focus(self) -> None:
        self.main.flows.start("conversations", "refresh_quietly")

    async def on_unmount(self) -> None:
        self.save_drafts()
        await self.main.link.close()

    def save_drafts(self) -> None:
        """Blocks: it is for when the app ends."""
        if self.main.editing:
            self.main.editing.salvage()
        with suppress(FileProblem):
            self.main.link.drafts.flush()

    def notify(self, message: str, **options: Any) -> None:
        """Toasts quote titles and errors, so none is markup."""
        super().notify(printable(message)[:1000], **{**options, "markup": False})

    async def action_quit(self) -> None:
        if "leave" in self.main.flows.running:  # The key again answers its own question.
            self.exit()
        else:
            self.main.flows.start("quitting", "leave")

    async def action_interrupt(self) -> None:
        focused = self.focused
        selected = focused.selected_text if isinstance(focused, TextArea) else None
        if selected := selected or self.screen.get_selected_text():
            from selectai_tui.ui.clipboard import copy

            copy(self, selected, "the selection")
            self.screen.clear_selection()
            if isinstance(focused, TextArea):
                focused.move_cursor(focused.cursor_location)
        elif time.monotonic() - self._interrupted < _SECOND_PRESS_SECONDS:
            await self.action_quit()
        else:
            self._interrupted = time.monotonic()
            again = shown(self, APP.pick("interrupt")[0])
            self.notify(f"Press {again} again to quit.", timeout=_SECOND_PRESS_SECONDS)

    def _fatal_error(self) -> None:
        """Textual's report shows local variables, and an exception's own text may quote one."""
        error = getattr(self._exception, "error", self._exception)  # A worker wraps the cause.
        frames = "".join(traceback.format_tb(error.__traceback__)) if error else ""
        report = f"{frames}selectai-tui crashed with {type(error).__name__}. Your drafts are saved."
        self._exit_renderables.append(Text(report))
        self._close_messages_no_wait()
