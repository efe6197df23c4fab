"""The few shapes of driver call that the backend and the pinned session share."""

from __future__ import annotations

import json
from contextlib import suppress
from datetime import datetime
from typing import Any

import oracledb

from selectai_tui.backends.oracle import errors, statements
from selectai_tui.core.records import Attributes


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
            uncache(cursor, sql)
            raise


def uncache(cursor: oracledb.AsyncCursor, sql: str) -> None:
    """Take a statement out of the driver's cache."""
    with suppress(oracledb.Error):
        cursor.prepare(sql, cache_statement=False)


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
