"""Which database to talk to."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from selectai_tui.core.errors import InvalidInput
from selectai_tui.settings.config import LOCAL, Config, Connection, LocalSettings

USER = "SELECT_AI_USER"
PASSWORD = "SELECT_AI_PASSWORD"
CONNECT_STRING = "SELECT_AI_DB_CONNECT_STRING"
WALLET = "SELECT_AI_WALLET_LOCATION"
WALLET_PASSWORD = "SELECT_AI_WALLET_PASSWORD"


class Target(NamedTuple):
    """A saved connection, local mode, or with neither Oracle's variables. It holds no password."""

    label: str
    drafts_scope: str
    connection: Connection | None = None
    local: LocalSettings | None = None

    @property
    def is_local(self) -> bool:
        return self.local is not None

    @property
    def name(self) -> str | None:
        """What `--connection` would take. None for Oracle's variables."""
        return LOCAL if self.is_local else self.connection.name if self.connection else None

    @property
    def profile(self) -> str | None:
        return self.connection.profile if self.connection else None

    @property
    def retention_days(self) -> int:
        """For conversations that we create."""
        return self.connection.retention_days if self.connection else 0


def choose_target(config: Config, connection: str | None = None, local: bool = False) -> Target | None:
    """What was asked for, else Oracle's variables, else what was used last, else the only connection."""
    if local and connection not in (None, LOCAL):
        raise InvalidInput("Both a connection and local mode were asked for.", "Choose one of them.")
    if local or connection == LOCAL:
        return local_target(config.local)
    if connection is not None:
        return saved_target(config.connection(connection))
    # One is enough: with the other misspelt, falling back would reach a database that was not meant.
    if os.environ.get(USER) or os.environ.get(CONNECT_STRING):
        return _environment_target()
    if config.last_used == LOCAL:
        return local_target(config.local)
    if config.last_used and config.last_used in config.connections:
        return saved_target(config.connections[config.last_used])
    return saved_target(*config.connections.values()) if len(config.connections) == 1 else None


def require_target(config: Config, connection: str | None = None, local: bool = False) -> Target:
    """For callers that have no welcome screen."""
    if target := choose_target(config, connection, local):
        return target
    if config.connections:
        raise InvalidInput("No connection is chosen.", f"Name one of: {', '.join(config.connections)}.")
    raise InvalidInput(
        "No connection is set up.",
        f"Run selectai-tui connection add, or set {USER}, {PASSWORD} and {CONNECT_STRING}, or use --local.",
    )


def local_target(settings: LocalSettings) -> Target:
    return Target(LOCAL, LOCAL, local=settings)


def saved_target(connection: Connection) -> Target:
    user = connection.user.partition("/")[0]
    return Target(f"{user}@{connection.name}", f"connection:{connection.name}", connection)


def shown_connection(connection: Connection) -> Connection:
    """For showing only: without any password that was written into the config file by hand."""
    from selectai_tui.core.secrets import MASK

    user, slash, _ = connection.user.partition("/")
    proxy = connection.proxy and re.sub(r"(?s).*@", f"{MASK}@", connection.proxy)
    dsn = connection.dsn
    if re.search(r"(?i)@|passw|pwd", dsn):
        from selectai_tui.backends.oracle.address import read_address

        try:
            address = read_address(dsn)
        except InvalidInput:  # Any part of it may be the password.
            dsn = MASK
        else:
            login = (address.user or "") + (f"/{MASK}" if address.password else "")
            dsn = f"{login}@{address.dsn}" if login else address.dsn
    return connection._replace(user=f"{user}/{MASK}" if slash else user, dsn=dsn, proxy=proxy)


def _environment_target() -> Target:
    from selectai_tui.backends.oracle.address import Address, read_address

    try:
        address = read_address(os.environ.get(CONNECT_STRING, ""))
    except InvalidInput:
        address = Address("")  # Opening it says what is wrong.
    user = (os.environ.get(USER) or address.user or "").partition("/")[0]
    service = re.search(r"(?i)\((?:service_name|sid)=([^()]+)", address.dsn)
    place = service[1] if service else address.dsn.partition("?")[0].rstrip("/").rpartition("/")[2]
    label = "@".join(filter(None, (user, place.partition(".")[0][-32:])))
    return Target(label or "Oracle", f"environment:{user.upper()}@{address.dsn}")
