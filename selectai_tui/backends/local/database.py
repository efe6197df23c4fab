"""The store's SQLite file: its schema, and transactions off the event loop."""

from __future__ import annotations

import sqlite3
import threading
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TypeVar

from selectai_tui.core.errors import FileProblem, InvalidInput
from selectai_tui.core.files import make_private_folder
from selectai_tui.core.text import caseless
from selectai_tui.core.threads import in_daemon_thread

Result = TypeVar("Result")

# secure_delete wipes a deleted row, but not the stale copies left when SQLite moved it between pages.
# A page of padding before the text pushes all of it into overflow pages, which never move and are wiped.
_PRAGMAS = """PRAGMA page_size = 1024; PRAGMA secure_delete = ON;
    PRAGMA temp_store = MEMORY; PRAGMA foreign_keys = ON"""

# Append only: a file's user_version counts the steps that it has had. Times are microseconds since 1970.
MIGRATIONS: tuple[tuple[str, ...], ...] = (
    (
        """CREATE TABLE conversations (
            id TEXT PRIMARY KEY, retention_days INTEGER NOT NULL, conversation_length INTEGER,
            created INTEGER NOT NULL, last_used INTEGER NOT NULL, turn_count INTEGER NOT NULL DEFAULT 0,
            title_given INTEGER NOT NULL, description_given INTEGER NOT NULL,
            asked INTEGER NOT NULL DEFAULT 0, labelled_at INTEGER NOT NULL DEFAULT 0,
            padding BLOB DEFAULT (zeroblob(1024)), title TEXT NOT NULL, description TEXT)""",
        "CREATE INDEX conversations_by_use ON conversations (last_used, id)",
        "CREATE INDEX conversations_by_time ON conversations (created, id)",
        """CREATE INDEX conversations_by_expiry ON conversations (created + retention_days * 86400000000)
            WHERE retention_days > 0""",
        """CREATE TABLE turns (
            id TEXT PRIMARY KEY, conversation_id TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
            created INTEGER NOT NULL, action TEXT NOT NULL, profile TEXT NOT NULL,
            padding BLOB DEFAULT (zeroblob(1024)), prompt TEXT NOT NULL, response TEXT NOT NULL)""",
        "CREATE INDEX turns_by_conversation ON turns (conversation_id, created, id)",
        "CREATE INDEX turns_by_time ON turns (created, id)",
        """CREATE TRIGGER turn_added AFTER INSERT ON turns BEGIN
            UPDATE conversations SET turn_count = turn_count + 1, asked = asked + 1, last_used = new.created
            WHERE id = new.conversation_id; END""",
        """CREATE TRIGGER turn_deleted AFTER DELETE ON turns BEGIN
            UPDATE conversations SET turn_count = turn_count - 1, last_used = coalesce(
                (SELECT max(created) FROM turns WHERE conversation_id = old.conversation_id), created)
            WHERE id = old.conversation_id; END""",
    ),
)
_BUSY_SECONDS = 15
_STEPS_BETWEEN_CHECKS = 10_000


async def interruptible(
    connect: Callable[[], sqlite3.Connection], work: Callable[[sqlite3.Connection], Result]
) -> Result:
    """Do `work` in a thread, on a connection of its own, and stop it when the caller is cancelled."""
    abandoned = threading.Event()

    def run() -> Result:
        with closing(connect()) as db:
            db.set_progress_handler(abandoned.is_set, _STEPS_BETWEEN_CHECKS)
            return work(db)

    try:
        return await in_daemon_thread(run)
    finally:
        abandoned.set()


class Database:
    def __init__(self, path: Path) -> None:
        self._path = path

    async def read(self, work: Callable[[sqlite3.Connection], Result]) -> Result:
        try:
            return await interruptible(self._connect, work)
        except OverflowError:
            raise InvalidInput("The number is too large to store.", "Give a smaller one.") from None
        except UnicodeEncodeError:
            raise InvalidInput("The text holds bytes that are not UTF-8.", "Type it again.") from None
        except (sqlite3.Error, OSError) as error:
            remedy = {
                "SQLITE_FULL": "The disk is full. Free some space and try again.",
                "SQLITE_BUSY": "Another program keeps it locked. Close that program and try again.",
                "SQLITE_NOTADB": "It is not a SQLite file. Move it away to start afresh.",
                "SQLITE_CORRUPT": "It is damaged. Restore a copy, or move it away to start afresh.",
            }.get(getattr(error, "sqlite_errorname", ""), "Check its permissions and the free space.")
            raise FileProblem(f"The local history {self._path} cannot be used.", remedy, str(error)) from None

    async def write(self, work: Callable[[sqlite3.Connection], Result]) -> Result:
        def transaction(db: sqlite3.Connection) -> Result:
            with db:
                db.execute("BEGIN IMMEDIATE")
                return work(db)

        return await self.read(transaction)

    async def migrate(self) -> None:
        if await self.read(self._version) < len(MIGRATIONS):
            await self.write(self._apply)

    def _apply(self, db: sqlite3.Connection) -> None:
        for step in MIGRATIONS[self._version(db) :]:  # Read again: another instance may have been first.
            for statement in step:
                db.execute(statement)
        db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")

    def _version(self, db: sqlite3.Connection) -> int:
        version: int = db.execute("PRAGMA user_version").fetchone()[0]
        if version > len(MIGRATIONS):
            raise FileProblem(f"{self._path} is from a newer selectai-tui.", "Upgrade to open it.")
        return version

    def _connect(self) -> sqlite3.Connection:
        if not self._path.exists():
            make_private_folder(self._path.parent)
            self._path.touch(mode=0o600)
        db = sqlite3.connect(self._path, timeout=_BUSY_SECONDS, isolation_level=None)
        # The default journal is removed at each commit, where a write-ahead log would keep deleted text.
        db.executescript(_PRAGMAS)
        db.create_function("holds", 3, _holds, deterministic=True)
        return db


def _holds(folded: str, first: str, second: str | None) -> bool:
    """SQLite's own LIKE ignores the case of ASCII letters only."""
    return folded in caseless(first) or folded in caseless(second or "")
