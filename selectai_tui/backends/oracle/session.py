"""A pinned database session: a standalone connection, so that its state never reaches the pool."""

from __future__ import annotations

import asyncio
import re

import oracledb

from selectai_tui.backends.oracle import calls, errors, statements
from selectai_tui.backends.oracle.connections import MODEL, WRITE, Connections, Kind
from selectai_tui.backends.oracle.line import Call, Line, LineLost, Result, Work
from selectai_tui.core.backend import QUERY_ROW_LIMIT
from selectai_tui.core.errors import SessionLost
from selectai_tui.core.records import Action, Attributes, Table
from selectai_tui.core.threads import in_daemon_thread

# Outside quotes these start a bind, a name, a comment or a q'...' literal, or end the statement.
_SQL_SYNTAX = re.compile(r"""[:";]|--|/\*|q'""", re.I)


def select_ai_statement(action: Action, prompt: str) -> str:
    """The one place where a user's text enters SQL: `SELECT AI` takes no binds."""
    text = prompt.replace("'", "''")
    return f"SELECT AI {action} '{text}'" if _SQL_SYNTAX.search(prompt) else f"SELECT AI {action} {text}"


class OracleSession:
    def __init__(self, connections: Connections, line: Line) -> None:
        self._connections = connections
        self._line = line
        self._turn = asyncio.Lock()

    async def set_profile(self, name: str) -> None:
        await self._execute(statements.SET_PROFILE, p_profile=name)

    async def create_conversation(self, attributes: Attributes) -> str:
        text = calls.as_json(attributes)
        return await self._run(lambda db: calls.call_for_id(db, statements.CREATE_AND_SET, p_attributes=text))

    async def set_conversation_id(self, conversation_id: str) -> None:
        await self._execute(statements.SET_ID, p_id=conversation_id)

    async def get_conversation_id(self) -> str | None:
        return await self._run(lambda db: calls.call_for_id(db, statements.GET_ID)) or None

    async def clear_conversation_id(self) -> None:
        await self._execute(statements.CLEAR_ID)

    async def select_ai(self, action: Action, prompt: str) -> str:
        from selectai_tui.backends.oracle.queries import fetch_table
        from selectai_tui.core.replies import NO_ROWS, is_refusal
        from selectai_tui.core.tables import to_json

        async def ask(db: oracledb.AsyncConnection) -> Table | str:
            try:
                return await fetch_table(db, select_ai_statement(action, prompt), QUERY_ROW_LIMIT)
            except oracledb.Error as error:
                return errors.refusal_or_raise(error)

        answer = await self._run(ask, MODEL)
        if isinstance(answer, str):
            return answer
        if answer.columns == ("RESPONSE",):
            text = "\n".join(str(cell) for (cell,) in answer.rows if cell is not None)
            # A query may have such a column too, so with runsql only Oracle's own sentences are text.
            is_notice = len(answer.rows) == 1 and (is_refusal(text, action) or text.strip() == NO_ROWS)
            if action != Action.RUNSQL or is_notice:
                return text
        return await in_daemon_thread(to_json, answer)

    async def close(self) -> None:
        self._line.cut()
        await asyncio.sleep(0)  # The loop closes the socket on its next pass.

    async def _execute(self, sql: str, **binds: str) -> None:
        await self._run(lambda db: db.execute(sql, binds))

    async def _run(self, work: Work[Result], kind: Kind = WRITE) -> Result:
        async def steps() -> Result:
            details = ""
            async with self._turn:
                try:
                    if await self._line.answers():
                        return await call.send(self._line, work, kind.seconds)
                except LineLost as error:
                    details = str(error)
            raise SessionLost(
                "The database session has ended, and its short-term memory with it.",
                "Start a new one. It will not know the earlier prompts.",
                details,
            )

        call = Call()
        return await self._connections.supervise(call, steps(), kind)
