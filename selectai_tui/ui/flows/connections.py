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
            option(_go_to, c.name, saved_target(c), about="{0.user} · {0.dsn}".format(shown_connection(c)))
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
    leaves = connection is None or screen.link.target is None or _is_in_use(screen, connection)
    # Asked first, since saving may move the drafts to a new name.
    if leaves and not await _may_leave(screen):
        return
    if saved := await screen.app.push_screen_wait(ConnectionForm(connection)):
        tell_of_keyring(screen, saved.secrets, saved.problem)
        if leaves:
            await _switch(screen, saved.target, saved.secrets, told=True)


async def _go_to(screen: MainScreen, target: Target) -> None:
    if (target != screen.link.target or screen.link.error) and await _may_leave(screen):
        await _switch(screen, target)


async def _go_local(screen: MainScreen) -> None:
    await _go_to(screen, local_target((await in_daemon_thread(load_config)).local))


async def _choose_model(screen: MainScreen) -> None:
    settings = (await in_daemon_thread(load_config)).local
    if await _may_leave(screen) and (chosen := await screen.app.push_screen_wait(LocalModelForm(settings))):
        await _switch(screen, *chosen)


async def _remove(screen: MainScreen, connection: Connection) -> None:
    leaves = _is_in_use(screen, connection)
    what = "Its saved passwords and our copy of its wallet go too. Nothing in the database is touched."
    if leaves and not await _may_leave(screen):
        return
    if await screen.app.push_screen_wait(Confirm(f"Remove {connection.name}?", what, "Remove")):
        problem = await remove_connection(connection.name)
        screen.app.notify(
            str(problem or f"Removed {connection.name}."), severity="warning" if problem else "information"
        )
        if leaves:
            await _switch(screen, None)


def _is_in_use(screen: MainScreen, connection: Connection) -> bool:
    return screen.link.target is not None and screen.link.target.name == connection.name


async def _may_leave(screen: MainScreen) -> bool:
    """Asks only if leaving the connection would lose something."""
    link, chats = screen.link, screen.workspace.chats
    losses = []
    if any(chat.temporary and not chat.is_blank for chat in chats):
        losses.append("A temporary chat ends with its connection, and cannot be brought back.")
    if any(chat.state is State.WAITING for chat in chats):
        losses.append("An answer is on its way, and may be cut off. Its prompt is kept.")
    if not await link.drafts.write() and link.target:
        losses.append("Your drafts could not be saved, and will be lost.")
    question = Confirm("Leave this connection?", "\n\n".join(losses), "Leave")
    return not losses or bool(await screen.app.push_screen_wait(question))


async def _switch(
    screen: MainScreen, target: Target | None, secrets: Secrets | None = None, told: bool = False
) -> None:
    old, link = screen.link, Link(target)
    link.secrets, link.secrets_saved = secrets or Secrets(), told
    if old.target is None:  # What was typed before there was anywhere to send it.
        link.workspace.current.write(old.workspace.current.draft)
        link.drafts.note(link.workspace.current)
        old.workspace.discard(old.workspace.current)
    await old.close()
    link.open()
    screen.use(link)
