"""Starting, switching, editing, refreshing and dropping conversations."""

from __future__ import annotations

import time
from contextlib import suppress
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from selectai_tui.core.chat import Chat
from selectai_tui.core.errors import InvalidInput, SelectAIError
from selectai_tui.core.records import Attributes, ConversationInfo
from selectai_tui.core.sqlcl import sqlcl_lines
from selectai_tui.core.text import one_line, plural
from selectai_tui.ui import presenting
from selectai_tui.ui.clipboard import copy
from selectai_tui.ui.modals import attributes
from selectai_tui.ui.modals.dialog import Confirm, Paragraph
from selectai_tui.ui.modals.picker import Option, Picker
from selectai_tui.ui.modals.waiting import wait_for
from selectai_tui.ui.widgets.sidebar import Unlisted

if TYPE_CHECKING:
    from selectai_tui.ui.main_screen import MainScreen

_FRESH_SECONDS = 2
_NAMED = 5


async def new_conversation(screen: MainScreen) -> None:
    screen.open_chat(screen.workspace.new_chat())


async def temporary_chat(screen: MainScreen) -> None:
    screen.open_chat(screen.workspace.temporary_chat())


async def new_with_attributes(screen: MainScreen) -> None:
    await new_conversation(screen)
    await _configure(screen, screen.workspace.current)


async def switch(screen: MainScreen) -> None:
    workspace = screen.workspace
    pointed_at: object = None

    def read_ahead(row: object) -> None:
        nonlocal pointed_at
        pointed_at = row
        screen.flows.start("reading", "prefetch", lambda: pointed_at)

    def options() -> list[Option]:
        listed = workspace.conversations
        return [
            *(Option(row, row.title, row.description) for row in presenting.unlisted(workspace)),
            *(Option(info, info.title, info.description or "", info.last_used) for info in listed),
        ]

    async def add_the_rest() -> None:
        await workspace.wholly_listed.wait()
        picker.set_options(options())

    in_use = {chat.key: chat for chat in workspace.chats}  # A chat's id can change while this is open.
    picker = Picker("Switch to", options(), on_highlight=read_ahead)
    adding = None if workspace.wholly_listed.is_set() else workspace.start(add_the_rest())
    row = await screen.app.push_screen_wait(picker)
    if adding:
        adding.cancel()
    if row:
        chat = in_use.get(row.id)
        screen.open_chat(chat if chat and chat in workspace.chats else workspace.chat_for(row.id))


async def edit_attributes(screen: MainScreen) -> None:
    chat = _pointed_chat(screen)
    if chat.temporary:
        raise InvalidInput("A temporary chat has no attributes.", "Start a new conversation to keep one.")
    if chat.id:
        await attributes.edit_attributes(screen.app, screen.workspace, chat.id)
    else:
        await _configure(screen, chat)


async def _configure(screen: MainScreen, chat: Chat) -> None:
    async def store(changes: Attributes) -> None:
        await screen.workspace.configure(chat, changes)

    form = attributes.AttributesForm("New conversation", chat.attributes, [datetime.now(UTC)], store)
    await screen.app.push_screen_wait(form)


async def set_retention(screen: MainScreen) -> None:
    async def store(changes: Attributes) -> None:
        for info in chosen:
            await screen.workspace.set_attributes(info.id, changes)

    if chosen := marked_conversations(screen):
        title = f"Retention of {plural(len(chosen), 'conversation')}"
        created = [info.created for info in chosen]
        form = attributes.AttributesForm(title, Attributes(), created, store, ["retention_days"])
        if await screen.app.push_screen_wait(form):
            screen.clear_marks()


async def drop_conversation(screen: MainScreen) -> None:
    chat = screen.workspace.current
    info = screen.workspace.info(chat.id)
    await (_drop(screen, [info]) if info else _discard(screen, chat))


async def drop_marked(screen: MainScreen) -> None:
    if chosen := marked_conversations(screen):
        await _drop(screen, chosen)
    elif isinstance(screen.sidebar.highlighted, Unlisted):
        await _discard(screen, _pointed_chat(screen))


async def _drop(screen: MainScreen, listed: list[ConversationInfo]) -> None:
    workspace = screen.workspace
    # The question counts turns, and some may have come since the list was read.
    chosen = await wait_for(screen.app, "Counting", workspace.read_afresh([info.id for info in listed]))
    if not chosen:
        return
    lines = [f"{one_line(info.title, 128)} · {plural(info.turn_count, 'turn')}" for info in chosen[:_NAMED]]
    if len(chosen) > _NAMED:
        lines.append(f"and {len(chosen) - _NAMED:,} more")
    ids = [info.id for info in chosen]
    draft = " An unsent draft goes too." if any(c.draft for c in workspace.chats if c.id in ids) else ""
    turns = plural(sum(info.turn_count for info in chosen), "turn")
    body = [
        Paragraph(f"This deletes {turns} from the database, for good.{draft}"),
        Paragraph("\n".join(lines), classes="quote"),
    ]
    what = "this conversation" if len(chosen) == 1 else plural(len(chosen), "conversation")
    if await screen.app.push_screen_wait(Confirm(f"Drop {what}?", body, "Drop")):
        try:
            await wait_for(screen.app, "Dropping", workspace.drop(ids))
        finally:
            gone = {id for id in ids if workspace.info(id) is None}
            screen.sidebar.marked -= gone
            part = f"{len(gone):,} of " if len(gone) < len(ids) else ""
            screen.app.notify(f"Dropped {part}{plural(len(ids), 'conversation')}.")


async def _discard(screen: MainScreen, chat: Chat) -> None:
    question = Confirm("Discard this chat?", "It is not stored, so its text will be gone.", "Discard")
    if not chat.is_blank and await screen.app.push_screen_wait(question) is True:
        screen.workspace.discard(chat)


async def copy_id(screen: MainScreen) -> None:
    if isinstance(info := screen.sidebar.highlighted, ConversationInfo):
        copy(screen.app, info.id, "the conversation's id")


async def continue_in_sqlcl(screen: MainScreen) -> None:
    chat, target = screen.workspace.current, screen.link.target
    profile = screen.workspace.profile_for(chat)
    if target and target.is_local:
        raise InvalidInput("SQLcl cannot reach a local conversation.", "Connect to Oracle first.")
    if not (chat.id and profile):
        raise InvalidInput("This chat is not in the database.", "Choose a profile and send a prompt first.")
    copy(screen.app, sqlcl_lines(profile.name, chat.id), "the lines for SQLcl")


async def refresh_all(screen: MainScreen) -> None:
    link = screen.link
    if link.error:
        link.open()
        screen.flows.start("connecting", "connect", link, once_for=link)
    elif link.workspace.listed:
        await link.workspace.refresh()
        screen.app.notify("Up to date.", timeout=1.5)


async def refresh_quietly(screen: MainScreen) -> None:
    """When the terminal gets the focus back."""
    workspace = screen.workspace
    if workspace.listed and time.monotonic() - workspace.listed_at > _FRESH_SECONDS:
        with suppress(SelectAIError):
            await workspace.refresh()


def marked_conversations(screen: MainScreen) -> list[ConversationInfo]:
    """The marked ones, or else the one under the cursor."""
    sidebar = screen.sidebar
    marked = [info for info in screen.workspace.conversations if info.id in sidebar.marked]
    return marked or [row for row in [sidebar.highlighted] if isinstance(row, ConversationInfo)]


def _pointed_chat(screen: MainScreen) -> Chat:
    row = screen.sidebar.highlighted if screen.focused is screen.sidebar else None
    return screen.workspace.chat_for(row.id) if row and not isinstance(row, str) else screen.workspace.current
