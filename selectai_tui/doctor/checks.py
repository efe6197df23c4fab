"""The checks, in the order in which things must work."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from enum import StrEnum
from typing import NamedTuple

from selectai_tui.connecting import PasswordNeeded, Secret, Target
from selectai_tui.connecting.logins import needs_wallet_password
from selectai_tui.connecting.opening import environment_connection
from selectai_tui.core.backend import Backend
from selectai_tui.core.errors import SelectAIError, WalletPasswordProblem
from selectai_tui.core.profiles import check_profiles
from selectai_tui.core.records import TurnFilter
from selectai_tui.core.text import plural
from selectai_tui.core.threads import in_daemon_thread
from selectai_tui.settings.passwords import KeyringProblem, keyring_name

_NO_SUCH_ID = "00000000-0000-0000-0000-000000000000"


class Status(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAILED = "FAILED"


class Finding(NamedTuple):
    check: str
    status: Status
    text: str


async def check_all(
    target: Target,
    opening: AbstractAsyncContextManager[Backend],
    profile: str | None,
    show: Callable[[Finding], None],
    stack: AsyncExitStack,
) -> Backend | None:
    """Stop at the first failure. Otherwise return the backend, which stays open on `stack`."""
    show(await _keyring(target))
    check = "wallet"
    try:
        wallet = None if target.is_local else await _wallet(target)
        try:
            check = "model" if target.is_local else "login"
            backend = await stack.enter_async_context(opening)
        except SelectAIError as error:
            # Only logging in tries the wallet's password.
            if _is_about_the_wallet(error):
                check = "wallet"
            elif wallet:
                show(Finding("wallet", Status.OK, wallet))
            raise
        if wallet:
            show(Finding("wallet", Status.OK, wallet))
        show(
            Finding(
                check, Status.OK, "The database accepted it." if wallet else "It is set up; --live tries it."
            )
        )
        steps: dict[str, Callable[[], Awaitable[str]]] = {
            "package": lambda: _package(backend),
            "views": lambda: _views(backend),
            "profiles": lambda: _profiles(backend, profile or target.profile),
        }
        for check, step in steps.items():
            if check == "profiles" or not target.is_local:
                show(Finding(check, Status.OK, await step()))
    except SelectAIError as error:
        show(Finding(check, Status.FAILED, error.report))
        return None
    return backend


async def _keyring(target: Target) -> Finding:
    if target.connection is None and not (target.local and target.local.url):
        return Finding(
            "keyring",
            Status.OK,
            f"Not needed for {'this model' if target.local else 'SELECT_AI_ variables'}.",
        )
    try:
        return Finding("keyring", Status.OK, f"{await keyring_name()} answers.")
    except KeyringProblem as problem:
        return Finding(
            "keyring", Status.WARNING, f"{problem.title} Passwords are asked for each time.\n{problem.remedy}"
        )


async def _wallet(target: Target) -> str:
    from selectai_tui.backends.oracle.wallet import PEM, wallet_has

    connection = target.connection or environment_connection()
    if not connection.wallet:
        return "None is named."
    if not await in_daemon_thread(wallet_has, connection.wallet, PEM):
        raise SelectAIError(f"There is no {PEM} in {connection.wallet}.", "Download the wallet again.")
    locked = await in_daemon_thread(needs_wallet_password, connection)
    return f"It is readable, and has {'a' if locked else 'no'} password."


def _is_about_the_wallet(error: SelectAIError) -> bool:
    needed = isinstance(error, PasswordNeeded) and error.secret is Secret.WALLET_PASSWORD
    return needed or isinstance(error, WalletPasswordProblem)


async def _package(backend: Backend) -> str:
    session = await backend.open_session()
    try:
        await session.get_conversation_id()
    finally:
        await session.close()
    return "DBMS_CLOUD_AI is granted, and has conversations."


async def _views(backend: Backend) -> str:
    await backend.list_conversations(limit=1)
    await backend.list_turns(TurnFilter(_NO_SUCH_ID), limit=1)
    return "Both conversation views can be read."


async def _profiles(backend: Backend, wanted: str | None) -> str:
    profiles = await backend.list_profiles()
    check_profiles(profiles, wanted)
    return f"{plural(sum(profile.enabled for profile in profiles), 'enabled profile')}."
