"""The few shapes of driver call that the backend and the pinned session share."""

from __future__ import annotations

import asyncio
import json
from contextlib import suppress
from datetime import datetime
from typing import Any

import oracledb

from selectai_tui.backends.oracle import errors, statements
from selectai_tui.core.records import Attributes, Cell, Table

_QUERY_BATCH = 1000


def as_json(attributes: Attributes) -> str:
    return json.dumps(attributes.given(), ensure_ascii=False)


async def fetch(
    connection: oracledb.AsyncConnection, sql: str, binds: dict[str, Any], size: int
) -> list[Any]:
    """All rows, with up to `size` of them in the first fetch and LOBs as text."""
    with connection.cursor() as cursor:
        cursor.arraysize = cursor.prefetchrows = size + 1
        # A datetime is bound as a DATE unless told otherwise, and loses its fraction of a second.
        if times := [name for name, value in binds.items() if isinstance(value, datetime)]:
            cursor.setinputsizes(**dict.fromkeys(times, oracledb.DB_TYPE_TIMESTAMP))
        try:
            await cursor.execute(sql, binds, fetch_lobs=False)
            return list(await cursor.fetchall())
        except oracledb.Error:
            # An interrupt that crosses the first reply leaves the cached statement misreading its LOBs.
            with suppress(oracledb.Error):
                cursor.prepare(sql, cache_statement=False)
            raise


async def call_for_id(connection: oracledb.AsyncConnection, sql: str, **binds: str) -> str:
    """The block's `:p_result`, or "" for NULL."""
    with connection.cursor() as cursor:
        result = cursor.var(str, 128)
        await cursor.execute(sql, {"p_result": result, **binds})
        return result.getvalue() or ""


async def generate(
    connection: oracledb.AsyncConnection, prompt: str, action: str, profile: str, conversation_id: str | None
) -> str:
    binds = {"p_prompt": prompt, "p_profile": profile, "p_action": action}
    if conversation_id:
        binds["p_params"] = json.dumps({"conversation_id": conversation_id})
    with connection.cursor() as cursor:
        result = cursor.var(oracledb.DB_TYPE_CLOB)
        sql = statements.GENERATE if conversation_id else statements.GENERATE_ALONE
        try:
            await cursor.execute(sql, {"p_result": result, **binds})
        except oracledb.Error as error:
            return errors.refusal_or_raise(error)
        lob = result.getvalue()
        return str(await lob.read()) if lob is not None else ""


async def fetch_table(connection: oracledb.AsyncConnection, sql: str, limit: int) -> Table:
    """The rows of a statement that is not ours, in batches small enough not to stall the loop."""
    from selectai_tui.core.tables import to_cell

    rows: list[tuple[Cell, ...]] = []
    with connection.cursor() as cursor:
        cursor.arraysize = cursor.prefetchrows = min(_QUERY_BATCH, limit + 1)
        cursor.prepare(sql, cache_statement=False)
        await cursor.execute(None, fetch_lobs=False, fetch_decimals=True)
        columns = tuple(map(_heading, cursor.description or ()))
        while len(rows) <= limit and (batch := await cursor.fetchmany()):
            rows += [tuple(map(to_cell, row)) for row in batch]
            await asyncio.sleep(0)
    return Table(columns, rows[:limit], truncated=len(rows) > limit)


def _heading(column: oracledb.FetchInfo) -> str:
    # The thin driver drops the offset before any output type handler sees the value.
    return f"{column.name} (zone dropped)" if column.type is oracledb.DB_TYPE_TIMESTAMP_TZ else column.name


async def fetch_read_only(connection: oracledb.AsyncConnection, sql: str, limit: int) -> Table:
    connection.autocommit = False  # It would end the read-only transaction at once.
    try:
        await connection.rollback()
        await connection.execute(statements.READ_ONLY)
        return await fetch_table(connection, sql, limit)
    finally:
        if connection.is_healthy():
            await _end_transaction(connection)


async def _end_transaction(connection: oracledb.AsyncConnection) -> None:
    connection.autocommit = True
    try:
        await connection.rollback()
    except oracledb.Error:  # An interrupt that was meant for the query.
        await connection.rollback()
