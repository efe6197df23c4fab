"""The `Backend` for an Oracle database. Importing this imports the driver, which takes about 100 ms."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from selectai_tui.backends.oracle import calls, errors, rows, statements
from selectai_tui.backends.oracle.connections import MODEL, QUERY, READ, SCAN, WRITE, Connections, Kind
from selectai_tui.backends.oracle.line import spawn
from selectai_tui.backends.oracle.login import Login
from selectai_tui.backends.oracle.logins import Logins
from selectai_tui.backends.oracle.params import build_params
from selectai_tui.backends.oracle.session import OracleSession
from selectai_tui.core.backend import DELETE_BATCH, QUERY_ROW_LIMIT, DatabaseSession
from selectai_tui.core.errors import InvalidInput
from selectai_tui.core.prompts import plain_prompt
from selectai_tui.core.records import (
    Action,
    Attributes,
    ConversationInfo,
    Match,
    Position,
    Profile,
    Table,
    Turn,
    TurnFilter,
)
from selectai_tui.core.text import utf8_size
from selectai_tui.core.threads import in_daemon_thread

SEARCH_BYTES = 4000  # The longest VARCHAR2 that every database takes in a query.

_NO_LIMIT = 2**31 - 1
_FETCH_SIZE = 20_000
_IN_LIST = 1000  # Oracle's limit.
# First pages start beyond these, so that they share their statement with later pages.
_START = Position(datetime(1, 1, 1, tzinfo=UTC), "0")
_END = Position(datetime(9999, 1, 1, tzinfo=UTC), "0")
# Oracle's showprompt is an action itself, and always builds the request that writes SQL.
_SHOW_PROMPT_NOTES = {
    Action.CHAT: "With chat, the instructions about SQL and the table definitions are left out.",
    Action.EXPLAINSQL: "With explainsql, the model is also asked to explain the SQL.",
    Action.NARRATE: "With narrate, the rows that the SQL returns are sent to the model as well.",
}


async def open_oracle(login: Login) -> OracleBackend:
    """Log in once. The pool starts later, when it is needed."""
    try:
        params = await in_daemon_thread(build_params, login)
    except Exception as error:
        failure = errors.translate(error, errors.LOGIN)
    else:
        connections = Connections(Logins(params))
        await connections.open()
        return OracleBackend(connections)
    failure.__context__ = None
    raise failure


class OracleBackend:
    def __init__(self, connections: Connections) -> None:
        self._connections = connections
        self._profiles_sql = statements.ALL_PROFILES

    async def warm_up(self) -> None:
        """Open a pooled connection now, so that the first send pays for no login."""
        await self._connections.warm_up()

    async def list_conversations(self, limit: int | None = None) -> list[ConversationInfo]:
        found = await self._fetch(statements.CONVERSATIONS, p_limit=_NO_LIMIT if limit is None else limit)
        return [rows.to_conversation(row) for row in found]

    async def get_conversation(self, conversation_id: str) -> ConversationInfo:
        found = await self._fetch(statements.CONVERSATION, p_id=conversation_id)
        if not found:
            raise errors.gone()
        return rows.to_conversation(found[0])

    async def create_conversation(self, attributes: Attributes) -> str:
        text = calls.as_json(attributes)
        return await self._connections.run(
            lambda db: calls.call_for_id(db, statements.CREATE, p_attributes=text), WRITE
        )

    async def update_conversation(self, conversation_id: str, attributes: Attributes) -> None:
        binds = {"p_id": conversation_id, "p_attributes": calls.as_json(attributes)}
        await self._connections.run(lambda db: db.execute(statements.UPDATE, binds), WRITE)

    async def drop_conversation(self, conversation_id: str, *, force: bool = False) -> None:
        await self._connections.run(lambda db: db.execute(statements.drop(force), [conversation_id]), WRITE)

    async def delete_prompts(self, prompt_ids: Sequence[str], *, force: bool = False) -> None:
        if len(prompt_ids) > DELETE_BATCH:
            raise InvalidInput(f"At most {DELETE_BATCH} prompts go at once.", "Delete them in batches.")
        if binds := [(id,) for id in prompt_ids]:
            await self._connections.run(
                lambda db: db.executemany(statements.delete_prompt(force), binds), WRITE
            )

    async def existing_prompts(self, prompt_ids: Sequence[str]) -> set[str]:
        existing: set[str] = set()
        for start in range(0, len(prompt_ids), _IN_LIST):
            ids = prompt_ids[start : start + _IN_LIST]
            # Padded to one of two sizes, so that the database parses two statements and not a thousand.
            size = DELETE_BATCH if len(ids) <= DELETE_BATCH else _IN_LIST
            binds = {f"p_{n}": ids[n % len(ids)] for n in range(size)}
            existing.update(
                id for (id,) in await self._fetch(statements.existing_prompts(size), SCAN, **binds)
            )
        return existing

    async def list_turns(
        self, where: TurnFilter, *, limit: int, newest_first: bool = True, past: Position | None = None
    ) -> list[Turn]:
        binds = _page(limit, past or (_END if newest_first else _START))
        in_conversation, filtered = where.conversation_id is not None, any(where[1:])
        if in_conversation:
            binds["p_id"] = where.conversation_id
        if filtered:
            binds |= {
                "p_text": _search_text(where.text or ""),
                "p_action": where.action,
                "p_profile": where.profile,
                "p_prefix": where.id_prefix,
                "p_before": rows.to_bind(where.created_before or _END.created),
            }
        sql = statements.turns(in_conversation=in_conversation, filtered=filtered, newest_first=newest_first)
        found = await self._fetch(sql, READ if in_conversation and not filtered else SCAN, **binds)
        return [rows.to_turn(row) for row in found]

    async def search(self, text: str, *, limit: int, past: Position | None = None) -> list[Match]:
        binds = _page(limit, past or _END)
        found = await self._fetch(statements.SEARCH, SCAN, p_text=_search_text(text), **binds)
        return [rows.to_match(row) for row in found]

    async def list_profiles(self) -> list[Profile]:
        # Only recent releases have the views that include other users' shared profiles.
        if self._profiles_sql == statements.ALL_PROFILES:
            with suppress(errors.NotInstalled):
                return rows.to_profiles(await self._fetch(statements.ALL_PROFILES))
            self._profiles_sql = statements.OWN_PROFILES
        return rows.to_profiles(await self._fetch(statements.OWN_PROFILES))

    async def generate(
        self,
        prompt: str,
        *,
        action: Action,
        profile: str,
        conversation_id: str | None,
        on_text: Callable[[str], None] | None = None,
    ) -> str:
        return await self.call_generate(prompt, action.value, profile, conversation_id)

    async def call_generate(self, prompt: str, action: str, profile: str, conversation_id: str | None) -> str:
        """With any action that Oracle has, and nothing done before or after."""
        return await self._connections.run(
            lambda db: calls.generate(db, prompt, action, profile, conversation_id), MODEL
        )

    async def settle(self) -> None:
        """Oracle writes titles and descriptions before GENERATE returns."""

    async def show_prompt(
        self, prompt: str, *, action: Action, profile: str, conversation_id: str | None
    ) -> str:
        # Checked against two actions, so that any leading action word is quoted and cannot take over.
        prompt = plain_prompt(plain_prompt(prompt, Action.CHAT).text, Action.RUNSQL).text
        # Shielded: a turn that it stores must be deleted even if the caller has moved on.
        request = await asyncio.shield(spawn(self._show_prompt(prompt, profile, conversation_id)))
        if note := _SHOW_PROMPT_NOTES.get(action):
            return f"Oracle shows only the request that writes SQL. {note}\n\n{request}"
        return request

    async def run_query(self, sql: str, *, limit: int = QUERY_ROW_LIMIT) -> Table:
        from selectai_tui.backends.oracle.queries import fetch_read_only
        from selectai_tui.core.queries import check_query, unlike_a_prompt

        query = unlike_a_prompt(await in_daemon_thread(check_query, sql))
        return await self._connections.run(lambda db: fetch_read_only(db, query, limit), QUERY)

    async def open_session(self) -> DatabaseSession:
        return OracleSession(self._connections, await self._connections.standalone())

    async def close(self) -> None:
        await self._connections.close()

    async def _fetch(self, sql: str, kind: Kind = READ, /, **binds: Any) -> list[Any]:
        size = min(binds.get("p_limit", _IN_LIST), _FETCH_SIZE)
        return await self._connections.run(lambda db: calls.fetch(db, sql, binds, size), kind)

    async def _show_prompt(self, prompt: str, profile: str, conversation_id: str | None) -> str:
        """Whether showprompt stores a turn is not documented, so look for one and delete it."""
        where = TurnFilter(conversation_id)
        newest = await self.list_turns(where, limit=1) if conversation_id else []
        if not newest:  # No history to show, and a first turn would give the conversation its title.
            return await self.call_generate(prompt, "showprompt", profile, None)
        request = None
        try:
            request = await self.call_generate(prompt, "showprompt", profile, conversation_id)
            return request
        finally:
            added = await self.list_turns(
                where, limit=DELETE_BATCH, newest_first=False, past=newest[0].position
            )
            ours = [
                t.id
                for t in added
                if t.prompt == prompt and (t.action == "showprompt" or t.response == request)
            ]
            await self.delete_prompts(ours, force=True)


def _page(limit: int, past: Position) -> dict[str, Any]:
    return {"p_limit": limit, "p_time": rows.to_bind(past.created), "p_past_id": past.id}


def _search_text(text: str) -> str:
    if utf8_size(text) > SEARCH_BYTES:
        raise InvalidInput(f"The text to look for is over {SEARCH_BYTES:,} bytes.", "Use a part of it.")
    return text
