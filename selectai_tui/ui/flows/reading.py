"""Fetching the turns that are about to be looked at."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from selectai_tui.core.chat import Chat
from selectai_tui.core.errors import SelectAIError
from selectai_tui.core.records import ConversationInfo
from selectai_tui.ui.transcript.widget import Direction

if TYPE_CHECKING:
    from selectai_tui.ui.main_screen import MainScreen


async def load_chat(screen: MainScreen, chat: Chat) -> None:
    workspace = screen.workspace
    await chat.load()
    if not chat.history.turns:  # The view cannot tell an empty conversation from one that is gone.
        await workspace.reread(chat)


async def load_page(screen: MainScreen, chat: Chat, direction: Direction) -> None:
    history = chat.history
    await {
        "older": history.load_older,
        "newer": history.load_newer,
        "earliest": history.load_earliest,
        "latest": history.load_latest,
    }[direction]()
    chat.match_turns()
    if direction in ("earliest", "latest") and chat is screen.workspace.current:
        screen.transcript.jump(to_end=direction == "latest")


async def prefetch(screen: MainScreen, pointed_at: Callable[[], object]) -> None:
    """Read what the cursor is on. One query at a time, however fast it moves."""
    done = None
    while isinstance(info := pointed_at(), ConversationInfo) and info is not done:
        done = info
        with suppress(SelectAIError):  # Opening it will say.
            await screen.workspace.chat_for(info.id).load()
