"""Opening a target's backend, with each password from the user, the keyring or the environment."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import TYPE_CHECKING

from selectai_tui.connecting import targets
from selectai_tui.connecting.local import open_local_mode
from selectai_tui.connecting.logins import log_in, needs_wallet_password
from selectai_tui.connecting.secrets import (
    PasswordNeeded,
    Secret,
    Secrets,
    entry_for,
    entry_name,
    save_secrets,
)
from selectai_tui.connecting.targets import Target
from selectai_tui.core.errors import (
    ConnectFailed,
    FileProblem,
    LoginRejected,
    SelectAIError,
    WalletPasswordProblem,
)
from selectai_tui.core.threads import in_daemon_thread
from selectai_tui.settings.config import Connection
from selectai_tui.settings.config_edits import save_last_used
from selectai_tui.settings.passwords import KeyringProblem, get_password, reject_password

if TYPE_CHECKING:
    from selectai_tui.core.backend import Backend


async def open_target(target: Target, secrets: Secrets | None = None, *, needs_model: bool = True) -> Backend:
    """Raises `PasswordNeeded` or `ModelNeeded` when the caller should ask and call again.

    A typed secret that turns out to be wrong is taken out of `secrets`, so that no retry repeats it.
    """
    secrets = Secrets() if secrets is None else secrets
    if target.local is not None:
        api_key = secrets.get(Secret.API_KEY)
        if target.local.url and needs_model and not api_key:
            api_key = await _stored(target, Secret.API_KEY)  # A server that misses its key will say so.
        return await open_local_mode(target.local, api_key, needs_model)
    if target.connection is None:
        return await _open_environment()
    return await _open_saved(target, target.connection, secrets)


async def remember(target: Target, secrets: Secrets | None = None) -> KeyringProblem | None:
    """After connecting: note the target as the last used, and save what was typed. Says why if it was not."""
    if target.name is None:
        return None
    with suppress(FileProblem):  # A read-only config is no reason to stop.
        await in_daemon_thread(save_last_used, target.name)
    return await save_secrets(target, secrets or Secrets())


def environment_connection() -> Connection:
    if not os.environ.get(targets.CONNECT_STRING):
        raise _not_set(targets.CONNECT_STRING)
    user, dsn = os.environ.get(targets.USER, ""), os.environ[targets.CONNECT_STRING]
    return Connection("", user, dsn, os.environ.get(targets.WALLET) or None)


async def _open_environment() -> Backend:
    connection, password = environment_connection(), os.environ.get(targets.PASSWORD, "")
    if not (connection.user and password) and "@" not in connection.dsn:
        raise _not_set(targets.PASSWORD if connection.user else targets.USER)
    try:
        return await log_in(connection, password, os.environ.get(targets.WALLET_PASSWORD) or None)
    except (LoginRejected, WalletPasswordProblem) as error:
        variable = targets.PASSWORD if isinstance(error, LoginRejected) else targets.WALLET_PASSWORD
        raise type(error)(
            error.title, f"{error.remedy} The password is read from {variable}.", error.details
        ) from None


def _not_set(variable: str) -> SelectAIError:
    return ConnectFailed(
        f"{variable} is not set, although other SELECT_AI_ variables are.",
        "Set it, or unset the others, or name a saved connection with --connection.",
    )


async def _open_saved(target: Target, connection: Connection, secrets: Secrets) -> Backend:
    if not connection.user:
        raise ConnectFailed(f"The connection {connection.name} has no user.", "Edit it and give one.")
    is_locked = await in_daemon_thread(needs_wallet_password, connection)
    password = await _find(target, Secret.PASSWORD, secrets)
    try:
        if not is_locked:
            # TNS_ADMIN or a tnsnames.ora may yet bring in a wallet, which shows before anything is sent.
            with suppress(WalletPasswordProblem):
                return await log_in(connection, password, None)
        return await log_in(connection, password, await _find(target, Secret.WALLET_PASSWORD, secrets))
    except (LoginRejected, WalletPasswordProblem) as error:
        wrong = Secret.PASSWORD if isinstance(error, LoginRejected) else Secret.WALLET_PASSWORD
        typed = secrets.pop(wrong, None)
        if not typed or typed == await _stored(target, wrong):
            await reject_password(entry_name(target, wrong))
        raise PasswordNeeded(error.title, error.remedy, error.details, secret=wrong, rejected=True) from None


async def _stored(target: Target, secret: Secret) -> str | None:
    with suppress(KeyringProblem):
        return await get_password(await entry_for(target, secret)) if target.name else None
    return None


async def _find(target: Target, secret: Secret, secrets: Secrets) -> str:
    why = "None is saved."
    try:
        if found := secrets.get(secret) or (
            target.name and await get_password(await entry_for(target, secret))
        ):
            return found
    except KeyringProblem as problem:
        why = problem.title
    raise PasswordNeeded(
        f"The {secret} for {target.label} is needed. {why}",
        "Enter it on a terminal. Where there is no keyring, scripts can use the SELECT_AI_ variables.",
        secret=secret,
        rejected=False,
    )
