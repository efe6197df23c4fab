"""From a `Login` to the driver's connection parameters. This reads files, so it runs on a thread."""

from __future__ import annotations

import os
import ssl
from pathlib import Path
from typing import Any

import oracledb

from selectai_tui.backends.oracle.address import Address, read_address, read_proxy
from selectai_tui.backends.oracle.login import Login
from selectai_tui.backends.oracle.wallet import PEM, load_wallet, wallet_aliases, wallet_entries, wallet_has
from selectai_tui.core.errors import ConnectFailed, InvalidInput
from selectai_tui.core.text import utf8_size

PROGRAM = "selectai-tui"
_KEEPALIVE_MINUTES = 2


def build_params(login: Login) -> oracledb.PoolParams:
    """Parameters that need no file any more, for both standalone and pooled connections."""
    address = read_address(login.dsn)
    user, password = login.user or address.user, login.password or address.password
    if not user or not password:
        raise InvalidInput("The user name or the password is missing.", "Give both.")
    utf8_size(password)  # The driver's own complaint about stray bytes would quote the password.
    wallet_password = login.wallet_password or address.wallet_password
    wallet = login.wallet or address.wallet_location
    if address.is_alias:
        folder = login.config_dir or address.config_dir or wallet or os.environ.get("TNS_ADMIN")
        address = _look_up(address.dsn, folder)
        wallet = wallet or (folder if folder and wallet_has(folder, PEM) else address.wallet_location)

    params: oracledb.PoolParams = oracledb.PoolParams(expire_time=_KEEPALIVE_MINUTES, stmtcachesize=40)
    params.parse_connect_string(address.dsn)
    # Only settings made after parsing win over a descriptor's, whose retries hide a refusal for a minute.
    params.set(user=user, password=password, program=PROGRAM, retry_count=0)
    if login.proxy:
        host, port = read_proxy(login.proxy)
        params.set(https_proxy=host, https_proxy_port=port)
    if "tcps" in each(params.protocol):
        context = ssl.create_default_context()
        if wallet and str(wallet).upper() != "SYSTEM":
            load_wallet(context, wallet, wallet_password)
        params.set(ssl_context=context)
    return params


def each(value: Any) -> list[Any]:
    """The driver gives a list for a descriptor with several addresses, and a bare value for one."""
    return value if isinstance(value, list) else [value]


def _look_up(alias: str, folder: str | Path | None) -> Address:
    if not folder:
        raise ConnectFailed(
            "The address is a bare name, and there is no tnsnames.ora to look it up in.",
            "Give the wallet or set TNS_ADMIN; for a host, write host:port/service.",
        )
    entry = wallet_entries(folder).get(alias.lower())
    if entry is None or (address := read_address(entry)).is_alias:
        aliases = ", ".join(wallet_aliases(folder)[:30])
        raise ConnectFailed(
            f"The tnsnames.ora in {folder} has no such alias.",
            f"Use one of {aliases}." if aliases else "It is empty: give a connect string instead.",
        )
    return address
