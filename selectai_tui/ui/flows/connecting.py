"""Seeing a link through to a working connection, asking for what is missing on the way."""

from __future__ import annotations

import asyncio
import gc
import importlib
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from selectai_tui.connecting import ModelNeeded, PasswordNeeded, Secrets, remember
from selectai_tui.core.errors import SelectAIError
from selectai_tui.core.profiles import find_profile
from selectai_tui.core.threads import in_daemon_thread
from selectai_tui.ui.link import Link
from selectai_tui.ui.themes import palette_of
from selectai_tui.ui.transcript.layout import warm_up

if TYPE_CHECKING:
    from selectai_tui.ui.main_screen import MainScreen

_TYPING_PAUSE = 1.0
_NEEDED_SOON = ("prompting", "conversations", "reading", "turns", "sql", "guide")


async def establish(screen: MainScreen, link: Link) -> None:
    try:
        await link.drafts.restore(into_current=not link.resume)
    except SelectAIError as error:
        screen.report(error)
    try:
        if link.target is None:
            screen.flows.start("connections", "welcome")
        else:
            await connect(screen, link)
    finally:
        gc.enable()


async def connect(screen: MainScreen, link: Link) -> None:
    """See the attempt that is under way to its end, and make more as the user supplies what is missing."""
    while link.attempt:
        screen.show_all()
        await asyncio.wait([link.attempt])
        if link is not screen.link:
            return
        if link.error is None:
            break
        link.asking = isinstance(link.error, PasswordNeeded | ModelNeeded)
        screen.show_all()
        gc.enable()
        supplied, link.asking = await _supply(screen, link), False
        if not supplied:
            screen.show_all()
            return
        link.open()
    await _settle_in(screen, link)


async def _supply(screen: MainScreen, link: Link) -> bool:
    """Whether the user gave what the last attempt lacked."""
    if not isinstance(error := link.error, PasswordNeeded | ModelNeeded):
        return False
    from selectai_tui.ui.modals.download import DownloadDialog
    from selectai_tui.ui.modals.password import PasswordForm

    # A prompt that is being typed must not run on into a password field, and be tried as one.
    app = screen.app
    while screen.prompt.whole_text and (quiet := time.monotonic() - app.last_key_time) < _TYPING_PAUSE:
        await asyncio.sleep(_TYPING_PAUSE - quiet)
    if link is not screen.link:
        return False
    if isinstance(error, ModelNeeded):
        return bool(await app.push_screen_wait(DownloadDialog(error.model)))
    if typed := await app.push_screen_wait(PasswordForm(error)):
        link.secrets[error.secret], link.secrets_saved = typed, False
    return bool(typed)


async def _settle_in(screen: MainScreen, link: Link) -> None:
    """All that can wait until the list is on screen."""
    workspace = link.workspace
    if workspace.current.id:
        screen.open_chat(workspace.current)
    await _painted(screen)
    screen.flows.start("connecting", "save_passwords", link, once_for=link)
    screen.flows.start("connecting", "list_profiles", link, once_for=link)
    workspace.start(workspace.backend.warm_up())  # If that fails, the first prompt will say why.
    await in_daemon_thread(_load_ahead, screen)
    gc.freeze()  # What start-up made lives for good, so collections need not walk it.
    gc.enable()
    if workspace.conversations:
        screen.flows.start("reading", "prefetch", lambda: next(iter(workspace.conversations), None))
    # Restored drafts may belong to conversations that are gone.
    if not workspace.wholly_listed.is_set() or any(chat.id and chat.draft for chat in workspace.chats):
        await workspace.refresh_list()


async def list_profiles(screen: MainScreen, link: Link) -> None:
    workspace = link.workspace
    await workspace.refresh_profiles()
    named = find_profile(workspace.profiles or (), workspace.named_profile)
    if workspace.named_profile and not (named and named.enabled):
        choose = f"{screen.key_name('choose_profile')} chooses another."
        screen.app.notify(
            f"The AI profile {workspace.named_profile} is gone or disabled. {choose}", severity="warning"
        )


async def save_passwords(screen: MainScreen, link: Link) -> None:
    assert link.target
    unsaved, link.secrets = Secrets() if link.secrets_saved else link.secrets, Secrets()
    tell_of_keyring(screen, unsaved, await remember(link.target, unsaved))


def tell_of_keyring(screen: MainScreen, secrets: Secrets, problem: SelectAIError | None) -> None:
    if problem:
        screen.app.notify(str(problem), severity="warning", timeout=8)
    elif secrets:
        screen.app.notify(f"The {' and '.join(secrets)} went into the keyring.")


async def _painted(screen: MainScreen) -> None:
    done = asyncio.Event()
    screen.call_after_refresh(done.set)
    with suppress(TimeoutError):  # It may be behind a full screen.
        await asyncio.wait_for(done.wait(), 0.5)


def _load_ahead(screen: MainScreen) -> None:
    warm_up(palette_of(screen.app.current_theme))
    for module in _NEEDED_SOON:
        importlib.import_module(f"{__package__}.{module}")
