"""Reading the config file. It holds no secrets; `config_edits` changes it."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from selectai_tui.core.errors import FileProblem, InvalidInput
from selectai_tui.settings.files import file_errors, parse_toml, read_text
from selectai_tui.settings.paths import config_file

FORMAT = 1
LOCAL = "local"  # Stands for local mode wherever a connection is named.

T = TypeVar("T")
_KINDS = {str: "text in quotes", int: "a whole number, 0 or more", dict: "a table"}


class Connection(NamedTuple):
    name: str
    user: str
    dsn: str
    wallet: str | None = None  # A folder.
    config_dir: str | None = None
    proxy: str | None = None
    profile: str | None = None
    retention_days: int = 0


class LocalSettings(NamedTuple):
    """With a `url`, `model` is that server's name for it; otherwise an embedded model or a GGUF file."""

    model: str | None = None
    url: str | None = None
    data: str | None = None  # A SQLite file to ask about, instead of the sample.


class Config(NamedTuple):
    connections: Mapping[str, Connection] = {}
    last_used: str | None = None  # A connection's name, or LOCAL.
    theme: str | None = None
    keys: Mapping[str, str] = {}  # Binding id to keys, separated by commas.
    local: LocalSettings = LocalSettings()

    def connection(self, name: str) -> Connection:
        if name not in self.connections:
            saved = ", ".join(self.connections)
            raise InvalidInput(
                f"There is no saved connection called {name}.",
                f"Use one of: {saved}." if saved else "Add it with: selectai-tui connection add",
            )
        return self.connections[name]


def load_config() -> Config:
    """Raises `FileProblem`, naming the file and the place, if it cannot be used as it is."""
    return parse_config(config_text())


def config_text() -> str:
    with file_errors("read", config_file()):
        return read_text(config_file()) if config_file().exists() else ""


def parse_config(text: str) -> Config:
    top = _Table(config_file(), "", parse_toml(text, config_file()))
    if (top.get("format", int) or FORMAT) > FORMAT:
        raise FileProblem(f"{top.path} was written by a newer selectai-tui.", "Upgrade selectai-tui.")
    saved, local = top.table("connections"), top.table("local")
    if LOCAL in saved.values:
        raise FileProblem(f"{top.path} has a connection called {LOCAL}.", "Rename it: that means local mode.")
    return Config(
        connections={name: _connection(name, saved.table(name)) for name in saved.values},
        last_used=top.get("last_used", str),
        theme=top.get("theme", str),
        keys=_keys(top.table("keys")),
        local=LocalSettings(*(local.get(field, str) or None for field in LocalSettings._fields)),
    )


def config_warnings() -> list[str]:
    """What loading passes over, and is most likely a mistake. No value is quoted: one may be a password."""
    top = _Table(config_file(), "", parse_toml(config_text(), config_file()))
    saved = [top.table("connections").table(name) for name in top.table("connections").values]
    warnings = [*top.unknown("format", *Config._fields), *top.table("local").unknown(*LocalSettings._fields)]
    for table in saved:
        warnings += table.unknown(*Connection._fields[1:])
        if not (table.get("dsn", str) or "").strip():
            warnings.append(f"{table.prefix}dsn is missing. Add the database's address.")
    return [f"In {top.path}, {warning}" for warning in warnings]


class _Table(NamedTuple):
    path: Path
    prefix: str
    values: dict[str, Any]

    def get(self, key: str, kind: type[T]) -> T | None:
        value = self.values.get(key)
        is_negative = isinstance(value, int) and value < 0
        if value is None or (type(value) is kind and not is_negative):
            return value
        raise FileProblem(f"In {self.path}, {self.prefix}{key} must be {_KINDS[kind]}.", "Correct it.")

    def table(self, key: str) -> _Table:
        return _Table(self.path, f"{self.prefix}{key}.", self.get(key, dict) or {})

    def unknown(self, *known: str) -> list[str]:
        strays = [key for key in self.values if key not in known]
        return [
            f"{self.prefix}{key} is not a setting, and is ignored. {_advice(key, known)}" for key in strays
        ]


def _advice(key: str, known: tuple[str, ...]) -> str:
    from difflib import get_close_matches

    if any(word in key.lower() for word in ("passw", "pwd", "api_key")):
        return "Remove it: secrets are kept in the keyring."
    close = get_close_matches(key.lower(), known, 1)
    return f"Did you mean {close[0]}?" if close else "Correct it or remove it."


def _connection(name: str, table: _Table) -> Connection:
    return Connection(
        name,
        user=table.get("user", str) or "",
        dsn=table.get("dsn", str) or "",
        wallet=table.get("wallet", str) or None,
        config_dir=table.get("config_dir", str) or None,
        proxy=table.get("proxy", str) or None,
        profile=table.get("profile", str) or None,
        retention_days=table.get("retention_days", int) or 0,
    )


def _keys(table: _Table, prefix: str = "") -> dict[str, str]:
    keys = {}
    for name, value in table.values.items():
        if isinstance(value, dict):  # TOML reads an id with a dot in it as nested tables.
            keys.update(_keys(table.table(name), f"{prefix}{name}."))
        elif isinstance(value, list) and all(isinstance(key, str) for key in value):
            keys[prefix + name] = ",".join(value)
        else:
            keys[prefix + name] = table.get(name, str) or ""
    return keys
