"""Opening search, clean-up, expiry and export."""

from __future__ import annotations

from typing import TYPE_CHECKING

from selectai_tui.core.errors import InvalidInput
from selectai_tui.ui.flows.conversations import marked_conversations
from selectai_tui.ui.history.cleanup import CleanupScreen
from selectai_tui.ui.history.expiry import ExpiryScreen
from selectai_tui.ui.history.exporting import export_flow
from selectai_tui.ui.history.search import SearchScreen
from selectai_tui.ui.modals.waiting import wait_for

if TYPE_CHECKING:
    from selectai_tui.ui.main_screen import MainScreen


async def search(screen: MainScreen) -> None:
    workspace = screen.workspace
    if not (match := await screen.app.push_screen_wait(SearchScreen(workspace.backend))):
        return
    chat = workspace.chat_for(match.conversation_id)
    if match.turn_id and all(turn.id != match.turn_id for turn in chat.history.turns):
        await chat.history.load_around(match.position)
        chat.match_turns()
    screen.open_chat(chat)
    if match.turn_id and screen.transcript.go_to(match.turn_id):
        screen.set_focus(screen.transcript)
    elif match.turn_id:
        screen.app.notify("That turn has been deleted since.", severity="warning")


async def clean_up(screen: MainScreen) -> None:
    screen.workspace.backend  # noqa: B018  # Raises unless connected.
    await screen.app.push_screen_wait(CleanupScreen(screen.workspace, screen.workspace.current.id))


async def expiring(screen: MainScreen) -> None:
    await screen.app.push_screen_wait(ExpiryScreen(screen.workspace))


async def export_conversation(screen: MainScreen) -> None:
    workspace = screen.workspace
    if (info := workspace.info(workspace.current.id)) is None:
        raise InvalidInput("This chat is not in the database.", "Open a conversation to export it.")
    await export_flow(screen.app, workspace.backend, [info])


async def export_marked(screen: MainScreen) -> None:
    if chosen := marked_conversations(screen):
        await export_flow(screen.app, screen.workspace.backend, chosen)


async def export_all(screen: MainScreen) -> None:
    workspace = screen.workspace
    await wait_for(screen.app, "Listing the conversations", workspace.refresh_list())
    await export_flow(screen.app, workspace.backend, workspace.conversations)
