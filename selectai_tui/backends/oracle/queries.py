"""Statements that are not ours: their rows as a table, and the read-only transaction around them."""

from __future__ import annotations

import asyncio

import oracledb

from selectai_tui.backends.oracle import calls, statements
from selectai_tui.core.records import Cell, Table
from selectai_tui.core.tables import to_cell

_BATCH = 1000
_INTERRUPTED = 1013


async def fetch_table(connection: oracledb.AsyncConnection, sql: str, limit: int) -> Table:
    """In batches small enough not to stall the loop."""
    rows: list[tuple[Cell, ...]] = []
    with connection.cursor() as cursor:
        cursor.arraysize = cursor.prefetchrows = min(_BATCH, limit + 1)
        cursor.prepare(sql, cache_statement=False)
        await cursor.execute(None, fetch_lobs=False, fetch_decimals=True)
        columns = tuple(map(_heading, cursor.description or ()))
        while len(rows) <= limit and (batch := await cursor.fetchmany()):
            rows += [tuple(map(to_cell, row)) for row in batch]
            await asyncio.sleep(0)
    return Table(columns, rows[:limit], truncated=len(rows) > limit)


def _heading(column: oracledb.FetchInfo) -> str:
    return f"{column.name} (zone dropped)" if _has_zone(column) else column.name


def _has_zone(column: oracledb.FetchInfo) -> bool:
    return column.type is oracledb.DB_TYPE_TIMESTAMP_TZ


async def fetch_read_only(connection: oracledb.AsyncConnection, query: str, limit: int) -> Table:
    connection.autocommit = False  # It would end the read-only transaction at once.
    try:
        await connection.rollback()
        await connection.execute(statements.READ_ONLY)
        return await fetch_table(connection, await _keeping_zones(connection, query, limit), limit)
    finally:
        if connection.is_healthy():
            await _end_transaction(connection)


async def _keeping_zones(connection: oracledb.AsyncConnection, query: str, limit: int) -> str:
    """The thin driver drops a time's offset and fails on a named zone, so have such times sent as text."""
    columns = [(column.name, _has_zone(column)) for column in await _describe(connection, query)]
    # An expression is named after its text, and no name can be written with a quote in it.
    if not any(zoned for _, zoned in columns) or any('"' in name for name, _ in columns):
        return query
    outer = statements.with_zones_as_text(query, columns, limit + 1)
    try:
        await _describe(connection, outer)
    except oracledb.DatabaseError as error:
        if error.args[0].code == _INTERRUPTED:
            raise
        return query  # Not every query can stand inside another: two columns may share a name.
    return outer


async def _describe(connection: oracledb.AsyncConnection, query: str) -> list[oracledb.FetchInfo]:
    with connection.cursor() as cursor:
        try:
            await cursor.parse(query)
            return list(cursor.description or ())
        finally:
            # Left in the cache, it would be run with the driver's defaults: floats, and LOB locators.
            calls.uncache(cursor, query)


async def _end_transaction(connection: oracledb.AsyncConnection) -> None:
    connection.autocommit = True
    try:
        await connection.rollback()
    except oracledb.Error:  # An interrupt that was meant for the query.
        await connection.rollback()
