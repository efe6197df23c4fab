"""From a connection to an Oracle login. The plain functions block."""

from __future__ import annotations

import os
from importlib import import_module
from typing import TYPE_CHECKING

from selectai_tui.core.files import typed_path
from selectai_tui.core.threads import in_daemon_thread
from selectai_tui.settings.config import Connection

if TYPE_CHECKING:
    from selectai_tui.core.backend import Backend


def absolute(path: str | None) -> str | None:
    """None for a path that was left blank."""
    return str(typed_path(path)) if path and path.strip(" \t\r\n'\"") else None


def destination(connection: Connection) -> str:
    """The connect string, with an alias looked up: the same alias can lead elsewhere tomorrow."""
    from selectai_tui.backends.oracle.address import read_address
    from selectai_tui.backends.oracle.wallet import wallet_entries

    address = read_address(connection.dsn)
    folders = connection.config_dir, address.config_dir, connection.wallet, address.wallet_location
    folder = next(filter(None, folders), os.environ.get("TNS_ADMIN"))
    if address.is_alias and folder and (entry := wallet_entries(folder).get(address.dsn.lower())):
        return read_address(entry).dsn
    return address.dsn


def needs_wallet_password(connection: Connection) -> bool:
    from selectai_tui.backends.oracle.wallet import wallet_needs_password

    return bool(connection.wallet and wallet_needs_password(connection.wallet))


async def log_in(connection: Connection, password: str, wallet_password: str | None) -> Backend:
    await in_daemon_thread(import_module, "selectai_tui.backends.oracle.backend")
    from selectai_tui.backends.oracle.backend import open_oracle
    from selectai_tui.backends.oracle.login import Login

    return await open_oracle(
        Login(
            user=connection.user,
            password=password,
            dsn=connection.dsn,
            wallet=connection.wallet,
            wallet_password=wallet_password,
            config_dir=connection.config_dir,
            proxy=connection.proxy,
        )
    )
