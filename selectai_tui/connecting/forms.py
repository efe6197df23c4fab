"""Adding, testing, editing and removing a connection, from the fields of a form as they were typed."""

from __future__ import annotations

import os
import shutil
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from selectai_tui.connecting.logins import absolute, destination, needs_wallet_password
from selectai_tui.connecting.opening import open_target
from selectai_tui.connecting.secrets import (
    Secret,
    Secrets,
    delete_secrets,
    entry_for,
    entry_name,
    save_secrets,
)
from selectai_tui.connecting.targets import Target, saved_target
from selectai_tui.core.errors import FileProblem, InvalidInput, SelectAIError
from selectai_tui.core.files import make_private_folder
from selectai_tui.core.records import Profile
from selectai_tui.core.threads import in_daemon_thread
from selectai_tui.settings.config import Connection, load_config
from selectai_tui.settings.config_edits import check_name, delete_connection, save_connection
from selectai_tui.settings.drafts import move_drafts
from selectai_tui.settings.files import file_errors
from selectai_tui.settings.passwords import KeyringProblem, get_password
from selectai_tui.settings.paths import wallets_dir

_SECRETS = (Secret.PASSWORD, Secret.WALLET_PASSWORD)


@dataclass(frozen=True, slots=True)
class Form:
    """When editing, a blank password keeps the saved one, unless the user or the address has changed."""

    name: str = ""
    user: str = ""
    dsn: str = field(default="", repr=False)  # It may hold a pasted password.
    password: str = field(default="", repr=False)
    wallet: str = ""
    wallet_password: str = field(default="", repr=False)
    config_dir: str = ""
    proxy: str = ""
    profile: str = ""
    retention_days: str = "0"

    @classmethod
    def of(cls, connection: Connection) -> Form:
        return cls(**{name: str(value) for name, value in connection._asdict().items() if value is not None})

    @property
    def secrets(self) -> Secrets:
        typed = zip(_SECRETS, (self.password, self.wallet_password), strict=True)
        return Secrets({secret: value for secret, value in typed if value})


class Saved(NamedTuple):
    """`open_target(target, secrets)` connects to it, whether or not the keyring took the passwords."""

    target: Target
    secrets: Secrets
    problem: KeyringProblem | None


async def tidy_form(form: Form) -> Form:
    """Move whatever else was pasted with the connect string into the fields that are still blank."""
    return await in_daemon_thread(_tidy, form)


async def list_aliases(wallet: str = "") -> list[str]:
    """Those of a wallet zip or folder, else of TNS_ADMIN, with `_low` first."""

    def read() -> list[str]:
        from selectai_tui.backends.oracle.wallet import wallet_aliases

        place = absolute(wallet) or absolute(os.environ.get("TNS_ADMIN"))
        return wallet_aliases(place) if place else []

    return await in_daemon_thread(read)


async def try_form(form: Form, replacing: str | None = None) -> list[Profile]:
    """Log in once and list the AI profiles, saving nothing. Raises `PasswordNeeded` too."""
    connection, secrets = await _read(form)
    # The keyring knows the connection by its old name, and nothing yet by a new one.
    target = saved_target(connection)._replace(connection=connection._replace(name=replacing or ""))
    backend = await open_target(target, secrets)
    try:
        return await backend.list_profiles()
    finally:
        await backend.close()


async def save_form(form: Form, replacing: str | None = None) -> Saved:
    """Add a connection, or change the one called `replacing`. If this raises, nothing has changed."""
    connection, secrets = await _read(form)
    before = await in_daemon_thread(_replaced, connection.name, replacing)
    old = saved_target(before) if before else None
    # Looked at before the old wallet goes.
    outdated = await _outdated(old, saved_target(connection)) if old else []
    target = saved_target(await in_daemon_thread(_store, connection, before))
    problem = (
        await _carry_over(old, target, secrets, outdated) if old else await save_secrets(target, secrets)
    )
    return Saved(target, secrets, problem)


async def remove_connection(name: str) -> KeyringProblem | None:
    """Also removes its keyring entries and the wallet that we unpacked. Says so if entries may be left."""
    connection = await in_daemon_thread(delete_connection, name)
    await in_daemon_thread(_release_wallet, connection.wallet)
    return await delete_secrets(saved_target(connection), *_SECRETS)


def _tidy(form: Form) -> Form:
    from selectai_tui.backends.oracle.address import read_address

    address = read_address(form.dsn)
    user = form.user.strip() or address.user or ""
    is_theirs = (address.user or user).upper() == user.upper()
    pasted_wallet = None if (address.wallet_location or "").upper() == "SYSTEM" else address.wallet_location
    return replace(
        form,
        user=user,
        dsn=address.dsn,
        password=form.password or (is_theirs and address.password) or "",
        wallet=absolute(form.wallet) or absolute(pasted_wallet) or "",
        wallet_password=form.wallet_password or address.wallet_password or "",
        config_dir=absolute(form.config_dir) or absolute(address.config_dir) or "",
    )


async def _read(form: Form) -> tuple[Connection, Secrets]:
    form = await tidy_form(form)
    days = form.retention_days.strip() or "0"
    if not (days.isdecimal() and len(days) < 10):
        raise InvalidInput("Retention must be a whole number of days.", "Use 0 to keep conversations.")
    if not form.user:
        raise InvalidInput("The user is missing.", "Give the database user's name.")
    if "/" in form.user and not form.user.startswith('"'):  # user/password would be saved in the open.
        raise InvalidInput("The user name holds a slash.", "Give the password separately.")
    optional = (value.strip() or None for value in (form.wallet, form.config_dir, form.proxy, form.profile))
    connection = Connection(form.name.strip(), form.user, form.dsn, *optional)  # type: ignore[arg-type]
    await in_daemon_thread(_check, connection)
    return connection._replace(retention_days=int(days)), form.secrets


def _check(connection: Connection) -> None:
    from selectai_tui.backends.oracle.address import read_proxy

    if connection.proxy:
        read_proxy(connection.proxy)
    needs_wallet_password(connection)  # Each of these raises if a file that it reads is unusable.
    destination(connection)


def _replaced(name: str, replacing: str | None) -> Connection | None:
    config = load_config()
    check_name(config, name, replacing)
    return None if replacing is None else config.connection(replacing)


def _store(connection: Connection, before: Connection | None) -> Connection:
    from selectai_tui.backends.oracle.wallet import unpack_wallet

    try:
        if (archive := connection.wallet) and Path(archive).is_file():
            with file_errors("write", wallets_dir()):
                make_private_folder(wallets_dir())
                connection = connection._replace(wallet=tempfile.mkdtemp(prefix="", dir=wallets_dir()))
            unpack_wallet(archive, str(connection.wallet))
        save_connection(connection, before.name if before else None)
    except BaseException:
        _release_wallet(connection.wallet)
        raise
    if before:
        _release_wallet(before.wallet)
        if before.name != connection.name:
            move_drafts(saved_target(before).drafts_scope, saved_target(connection).drafts_scope)
    return connection


def _release_wallet(wallet: str | None) -> None:
    """Remove a folder that we unpacked, once no connection uses it."""
    if wallet and (folder := Path(wallet).resolve()).parent == wallets_dir().resolve():
        with suppress(FileProblem):
            saved = load_config().connections.values()
            if not any(
                folder == Path(path).resolve() for c in saved for path in (c.wallet, c.config_dir) if path
            ):
                shutil.rmtree(folder, ignore_errors=True)


async def _outdated(old: Target, new: Target) -> list[Secret]:
    """The secrets whose entries do not fit the edited connection."""
    try:
        return [secret for secret in _SECRETS if await entry_for(old, secret) != await entry_for(new, secret)]
    except SelectAIError:  # The old address is unusable, which may be why it is edited.
        return list(_SECRETS)


async def _carry_over(
    old: Target, new: Target, typed: Secrets, outdated: list[Secret]
) -> KeyringProblem | None:
    """Save what was typed, move what still applies to the new name, and delete the rest."""
    keep = Secrets(typed)
    with suppress(KeyringProblem):  # Deleting meets the same problem, and reports it.
        for secret in outdated:
            under_old_name = (await entry_for(new, secret))._replace(name=entry_name(old, secret))
            if secret not in keep and (stored := await get_password(under_old_name)):
                keep[secret] = stored
    stale = [secret for secret in outdated if old.name != new.name or secret not in keep]
    return await save_secrets(new, keep) or await delete_secrets(old, *stale)
