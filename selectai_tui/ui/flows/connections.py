"""The welcome screen, and switching, adding, editing and removing connections."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING

from selectai_tui.connecting import Secrets, Target
from selectai_tui.connecting.forms import remove_connection
from selectai_tui.connecting.targets import local_target, saved_target, shown_connection
from selectai_tui.core.exchanges import State
from selectai_tui.core.threads import in_daemon_thread
from selectai_tui.settings.config import Connection, load_config
from selectai_tui.ui.flows.connecting import tell_of_keyring
from selectai_tui.ui.link import Link
from selectai_tui.ui.modals.connection import ConnectionForm
from selectai_tui.ui.modals.dialog import Confirm
from selectai_tui.ui.modals.local_model import LocalModelForm
from selectai_tui.ui.modals.picker import Option, Picker
from selectai_tui.ui.modals.welcome import Welcome

if TYPE_CHECKING:
    from selectai_tui.ui.main_screen import MainScreen


async def welcome(screen: MainScreen) -> None:
    if (await in_daemon_thread(load_config)).connections:
        return await connections(screen)
    while screen.link.target is None and (choice := await screen.app.push_screen_wait(Welcome())):
        await {"oracle": _edit, "local": _go_local, "model": _choose_model}[choice](screen)
    return None


async def connections(screen: MainScreen) -> None:
    saved = (await in_daemon_thread(load_config)).connections.values()
    in_use = screen.link.target and screen.link.target.name

    def option(
        work: Callable[..., Awaitable[None]], label: str, *arguments: object, about: str = ""
    ) -> Option:
        return Option(partial(work, screen, *arguments), label, about, "in use" if label == in_use else "")

    options = [
        *(
            option(_switch, c.name, saved_target(c), about="{0.user} · {0.dsn}".format(shown_connection(c)))
            for c in saved
        ),
        option(_go_local, "local", about="A model on this machine, with no database"),
        option(_edit, "Add a connection"),
        *(option(_edit, f"Edit {c.name}", c) for c in saved),
        option(_choose_model, "Choose local mode's model"),
        *(option(_remove, f"Remove {c.name}", c) for c in saved),
    ]
    if chosen := await screen.app.push_screen_wait(Picker("Connections", options)):
        await chosen()


async def _edit(screen: MainScreen, connection: Connection | None = None) -> None:
    before = screen.link.target
    if saved := await screen.app.push_screen_wait(ConnectionForm(connection)):
        tell_of_keyring(screen, saved.secrets, saved.problem)
        if connection is None or before is None or before.name == connection.name:
            await _switch(screen, saved.target, saved.secrets, told=True)


async def _go_local(screen: MainScreen) -> None:
    await _switch(screen, local_target((await in_daemon_thread(load_config)).local))


async def _choose_model(screen: MainScreen) -> None:
    settings = (await in_daemon_thread(load_config)).local
    if chosen := await screen.app.push_screen_wait(LocalModelForm(settings)):
        await _switch(screen, *chosen)


async def _remove(screen: MainScreen, connection: Connection) -> None:
    what = "Its saved passwords and our copy of its wallet go too. Nothing in the database is touched."
    if await screen.app.push_screen_wait(Confirm(f"Remove {connection.name}?", what, "Remove")):
        problem = await remove_connection(connection.name)
        screen.app.notify(
            str(problem or f"Removed {connection.name}."), severity="warning" if problem else "information"
        )
        if screen.link.target and screen.link.target.name == connection.name:
            await _switch(screen, None)


async def _switch(
    screen: MainScreen, target: Target | None, secrets: Secrets | None = None, told: bool = False
) -> None:
    old = screen.link
    chats = old.workspace.chats
    if any(chat.temporary and not chat.is_blank for chat in chats):
        loss = "A temporary chat ends with its connection, and cannot be brought back."
        if not await screen.app.push_screen_wait(Confirm("Leave this connection?", loss, "Leave")):
            return
    elif any(chat.state is State.WAITING for chat in chats):
        screen.app.notify("An answer was still on its way. It will be looked for when you come back.")
    link = Link(target)
    link.secrets, link.secrets_saved = secrets or Secrets(), told
    if old.target is None:  # What was typed before there was anywhere to send it.
        link.workspace.current.write(old.workspace.current.draft)
        link.drafts.note(link.workspace.current)
        old.workspace.discard(old.workspace.current)
    await old.close()
    link.open()
    screen.use(link)
