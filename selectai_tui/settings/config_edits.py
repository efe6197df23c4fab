"""Small blocking changes to the config file. They keep comments, and two instances can make them at once."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, MutableMapping
from contextlib import contextmanager
from typing import Any

from selectai_tui.core.errors import FileProblem, InvalidInput
from selectai_tui.core.files import make_private_folder
from selectai_tui.settings.config import (
    FORMAT,
    LOCAL,
    Config,
    Connection,
    LocalSettings,
    config_text,
    load_config,
    parse_config,
)
from selectai_tui.settings.files import file_errors, write_private
from selectai_tui.settings.paths import config_file

LOCK_SECONDS = 10


def save_theme(name: str) -> None:
    with _editing() as (document, _):
        document["theme"] = name


def save_last_used(name: str) -> None:
    """`name` is a connection's, or `LOCAL`."""
    if load_config().last_used != name:  # Mostly it is, and then nothing need be imported or locked.
        with _editing() as (document, _):
            document["last_used"] = name


def save_local(settings: LocalSettings) -> None:
    with _editing() as (document, _):
        _update(document.setdefault("local", {}), settings._asdict())


def save_default_profile(connection: str, profile: str) -> None:
    with _editing() as (document, config):
        document["connections"][config.connection(connection).name]["profile"] = profile


def save_connection(connection: Connection, replacing: str | None = None) -> None:
    """Add a connection, or change the one called `replacing`, which may rename it."""
    import tomlkit

    values = connection._asdict()
    name = values.pop("name")
    with _editing() as (document, config):
        check_name(config, name, replacing)
        saved = document.setdefault("connections", tomlkit.table(is_super_table=True))
        if replacing is None:
            saved[name] = {key: value for key, value in values.items() if value is not None}
            return
        _update(saved[config.connection(replacing).name], values)
        if name != replacing:
            table = saved[replacing]
            del saved[replacing]
            saved[name] = table
            if config.last_used == replacing:
                document["last_used"] = name


def delete_connection(name: str) -> Connection:
    with _editing() as (document, config):
        connection = config.connection(name)
        del document["connections"][name]
        if config.last_used == name:
            del document["last_used"]
    return connection


def check_name(config: Config, name: str, replacing: str | None = None) -> None:
    if not name or len(name) > 64 or not name.isprintable():
        raise InvalidInput("The connection needs a name of 1 to 64 characters.", "Give one, such as prod.")
    if name == LOCAL:
        raise InvalidInput(f"The name {LOCAL} stands for local mode.", "Choose another name.")
    if name != replacing and name in config.connections:
        raise InvalidInput(f"A connection called {name} exists already.", "Choose another name, or edit it.")


def _update(table: MutableMapping[str, Any], values: Mapping[str, object]) -> None:
    for key, value in values.items():
        if value is None:
            table.pop(key, None)
        elif table.get(key) != value:
            table[key] = value


@contextmanager
def _editing() -> Iterator[tuple[MutableMapping[str, Any], Config]]:
    import filelock
    import tomlkit

    path = config_file()
    with file_errors("write", path):
        make_private_folder(path.parent)
        try:
            lock = filelock.FileLock(path.with_name(".config.lock"), mode=0o600).acquire(LOCK_SECONDS)
        except filelock.Timeout:
            raise FileProblem(f"Another selectai-tui is writing {path}.", "Try again.") from None
    with lock:
        before = config_text()
        config = parse_config(before)  # A broken file stops here, untouched.
        document = tomlkit.parse(before.replace("\r\n", "\n"))
        document.setdefault("format", FORMAT)
        yield document, config
        after = tomlkit.dumps(document)
        parse_config(after)
        write_private(path, after.replace("\n", "\r\n") if "\r\n" in before else after)
