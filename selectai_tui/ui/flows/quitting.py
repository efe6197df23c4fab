"""Quitting, which asks only about text that is stored nowhere."""

from __future__ import annotations

from typing import TYPE_CHECKING

from selectai_tui.ui.modals.dialog import Confirm, Dialog

if TYPE_CHECKING:
    from selectai_tui.ui.main_screen import MainScreen


async def leave(screen: MainScreen) -> None:
    app = screen.app
    losses = [each.unsaved for each in app.screen_stack if isinstance(each, Dialog) and each.unsaved]
    if any(chat.temporary and chat.draft.strip() for chat in screen.workspace.chats):
        losses.append("A temporary chat's draft is not stored anywhere.")
    if not losses or await app.push_screen_wait(Confirm("Quit?", "\n\n".join(losses), "Quit")) is True:
        app.exit()
