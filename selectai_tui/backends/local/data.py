"""The database that prompts ask about: the sample, or the user's SQLite file, which is only ever read."""

from __future__ import annotations

import asyncio
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from selectai_tui.backends.local.database import Result, interruptible
from selectai_tui.backends.local.sample import open_sample
from selectai_tui.core.errors import FileProblem, SelectAIError
from selectai_tui.core.records import Table
from selectai_tui.core.tables import to_cell

QUERY_SECONDS = 30
RESULT_BYTES = 100_000_000


class QueryFailed(SelectAIError):
    """The fault is in the SQL, not in the file."""


class Data:
    def __init__(self, path: Path | None) -> None:
        self._path = path

    @property
    def is_sample(self) -> bool:
        return self._path is None

    async def tables(self) -> dict[str, list[str]]:
        """The columns of each table and view, by name. No row is read."""
        return await self._run(_tables)

    async def query(self, sql: str, limit: int) -> Table:
        return await self._run(lambda db: _fetch(db, sql, limit))

    async def check(self, sql: str) -> None:
        """Compile a query without running it."""
        await self._run(lambda db: db.execute(f"EXPLAIN {sql}").close())

    async def _run(self, work: Callable[[sqlite3.Connection], Result]) -> Result:
        try:
            async with asyncio.timeout(QUERY_SECONDS):
                return await interruptible(self._connect, work)
        except TimeoutError:
            raise QueryFailed(f"The query was stopped after {QUERY_SECONDS} seconds.", "Narrow it.") from None
        except (sqlite3.Error, ValueError) as error:
            raise QueryFailed(f"SQLite refused the query: {error}.", "Correct the SQL.") from None

    def _connect(self) -> sqlite3.Connection:
        if self._path is None:
            return open_sample()
        try:
            db = sqlite3.connect(f"{self._path.resolve().as_uri()}?mode=ro", uri=True)
            db.execute("SELECT count(*) FROM sqlite_master").close()
        except sqlite3.Error as error:
            raise FileProblem(
                f"{self._path} cannot be read as a SQLite database.",
                "Check the path, and that no other program keeps the file locked.",
                str(error),
            ) from None
        db.text_factory = lambda raw: raw.decode(errors="replace")
        return db


def _tables(db: sqlite3.Connection) -> dict[str, list[str]]:
    tables = {}
    names = "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'"
    for (name,) in db.execute(names).fetchall():
        with suppress(sqlite3.OperationalError):  # A view of a table that is gone, or a missing extension.
            tables[name] = [row[0] for row in db.execute("SELECT name FROM pragma_table_xinfo(?)", [name])]
    return tables


def _fetch(db: sqlite3.Connection, sql: str, limit: int) -> Table:
    db.execute("PRAGMA query_only = ON")
    db.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)  # ATTACH and VACUUM INTO could write other files.
    db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, RESULT_BYTES)
    cursor = db.execute(sql)
    table, size = Table(tuple(column[0] for column in cursor.description or ()), []), 0
    for row in cursor:
        if len(table.rows) == limit or size > RESULT_BYTES:
            return table._replace(truncated=True)
        size += sum(len(value) for value in row if isinstance(value, str | bytes))
        table.rows.append(tuple(map(to_cell, row)))
    return table
