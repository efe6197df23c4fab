"""Running a subcommand: its event loop, and its backend with whatever must be asked to open it."""

from __future__ import annotations

import asyncio
import atexit
import gc
from argparse import Namespace
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import TypeVar

from selectai_tui.cli.terminal import agrees, ask_line, ask_secret, can_ask, prepare_streams, say
from selectai_tui.connecting import ModelNeeded, PasswordNeeded, Secrets, Target, open_target, remember
from selectai_tui.connecting.targets import require_target
from selectai_tui.core.backend import Backend
from selectai_tui.core.errors import SelectAIError
from selectai_tui.core.profiles import check_profiles, default_profile
from selectai_tui.settings.config import load_config

T = TypeVar("T")
_TRIES = 3  # Oracle locks an account after ten, by default.


def run(args: Namespace) -> int:
    prepare_streams()
    atexit.register(gc.freeze)  # Collecting at exit would add a tenth to a quick command.
    status: int | None = asyncio.run(args.run(args))
    return status or 0


def target_of(args: Namespace) -> Target:
    return require_target(load_config(), args.connection, args.local)


@asynccontextmanager
async def open_backend(where: Namespace | Target, *, needs_model: bool = False) -> AsyncIterator[Backend]:
    """`async with open_backend(args) as backend`. On a terminal, it asks for what is missing."""
    target = target_of(where) if isinstance(where, Namespace) else where
    secrets = Secrets()
    try:
        backend = await with_passwords(lambda: open_target(target, secrets, needs_model=needs_model), secrets)
    except ModelNeeded as needed:
        model = needed.model
        question = f"Download {model.name} ({model.download_size}, {model.licence}) from huggingface.co?"
        if not (can_ask() and agrees(question)):
            raise
        from selectai_tui.cli.pretty import download_with_progress

        await download_with_progress(model)
        backend = await open_target(target)
    try:
        if problem := await remember(target, secrets):
            say(str(problem))
        elif secrets:
            say(f"Saved the {' and the '.join(secrets)} in the keyring.")
        yield backend
    finally:
        await backend.close()


async def with_passwords(attempt: Callable[[], Awaitable[T]], secrets: Secrets) -> T:
    """Repeat `attempt`, adding to `secrets` each one that it says it needs."""
    wrong = 0
    while True:
        try:
            return await attempt()
        except PasswordNeeded as needed:
            wrong += needed.rejected
            if not can_ask() or wrong == _TRIES:
                raise
            say(str(needed) if needed.rejected else needed.title)
            if not (typed := ask_secret(f"{needed.secret.capitalize()}:")):
                raise SelectAIError(f"No {needed.secret} was given.", "Run the command again.") from None
            secrets[needed.secret] = typed


async def choose_profile(backend: Backend, given: str | None, *preferred: str | None) -> str:
    """--profile, else the first preferred one that is enabled, else the only enabled one, else ask."""
    if given:
        return given
    profiles = await backend.list_profiles()
    check_profiles(profiles)
    names = ", ".join(profile.name for profile in profiles if profile.enabled)
    chosen = default_profile(profiles, *preferred)
    if chosen is None and can_ask():
        chosen = default_profile(profiles, named=ask_line(f"Which AI profile ({names})?"))
    if chosen is None:
        raise SelectAIError("There is more than one AI profile.", f"Add --profile with one of: {names}.")
    return chosen.name
