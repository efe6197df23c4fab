"""What it takes to log in to a database."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Login:
    user: str
    password: str = field(repr=False)
    dsn: str = field(repr=False)  # Anything that `read_address` takes, so it may hold a password.
    wallet: str | Path | None = None  # A folder or a zip.
    wallet_password: str | None = field(default=None, repr=False)
    config_dir: str | Path | None = None  # Where tnsnames.ora is, if not in the wallet or TNS_ADMIN.
    proxy: str | None = field(default=None, repr=False)  # host:port or a URL, which may hold one too.
