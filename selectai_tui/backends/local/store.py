"""Conversations and their turns, kept as Oracle keeps them."""

from __future__ import annotations

import json
import uuid
from collections.abc import Sequence
from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from sqlite3 import Connection
from typing import Any, NamedTuple

from selectai_tui.backends.local.database import Database
from selectai_tui.core.errors import ConversationGone, SelectAIError
from selectai_tui.core.records import (
    DEFAULT_RETENTION_DAYS,
    DEFAULT_TITLE,
    Attributes,
    ConversationInfo,
    Match,
    Position,
    Turn,
    TurnFilter,
)
from selectai_tui.core.text import caseless

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_TICK = timedelta(microseconds=1)
_SECOND_DESCRIPTION_AT = 5

_CONVERSATIONS = """SELECT id, title, description, retention_days, conversation_length, created, last_used,
    turn_count FROM conversations"""
_TURNS = "turns t CROSS JOIN conversations c ON c.id = t.conversation_id"  # CROSS fixes the order.
_EXPIRED = "FROM conversations WHERE retention_days > 0 AND created + retention_days * 86400000000 <= ?"
_THESE_TURNS = "FROM turns WHERE id IN (SELECT value FROM json_each(?))"
_FILTERS = {
    "conversation_id": "t.conversation_id = :conversation_id",
    "text": "holds(:text, t.prompt, t.response)",
    "action": "t.action = lower(:action)",
    "profile": "t.profile = upper(:profile)",
    "created_before": "t.created < :created_before",
    "id_prefix": "t.id BETWEEN upper(:id_prefix) AND upper(:id_prefix) || '~'",
}


class LabelsDue(NamedTuple):
    """What the model has yet to write for a conversation that has been asked `asked` prompts."""

    title: bool
    description: bool
    asked: int


class Store:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def remove_expired(self) -> None:
        now = [_now()]
        if await self._rows(f"SELECT 1 {_EXPIRED} LIMIT 1", now):
            await self._database.write(lambda db: db.execute(f"DELETE {_EXPIRED}", now).rowcount)

    async def list_conversations(self, limit: int | None = None) -> list[ConversationInfo]:
        # Only here and on opening: like Oracle's, a conversation that is due can still be read and kept.
        await self.remove_expired()
        sql, values = (
            f"{_CONVERSATIONS} ORDER BY last_used DESC, id DESC LIMIT ?",
            [-1 if limit is None else limit],
        )
        return await self._database.read(lambda db: list(map(_conversation, db.execute(sql, values))))

    async def get_conversation(self, conversation_id: str) -> ConversationInfo:
        return await self._database.read(lambda db: _find(db, conversation_id))

    async def create_conversation(self, attributes: Attributes) -> str:
        values = _values(conversation_id := _new_id(), attributes)
        values |= {"now": _now(), "default_title": DEFAULT_TITLE, "default_days": DEFAULT_RETENTION_DAYS}
        sql = """INSERT INTO conversations (id, title, description, retention_days, conversation_length,
                created, last_used, title_given, description_given)
            VALUES (:id, coalesce(:title, :default_title), :description,
                coalesce(:retention_days, :default_days), :conversation_length,
                :now, :now, :title NOT NULL, :description NOT NULL)"""
        await self._database.write(lambda db: db.execute(sql, values).rowcount)
        return conversation_id

    async def update_conversation(self, conversation_id: str, attributes: Attributes) -> None:
        # An edit sends back what it did not change, and that is not the user giving it.
        sql = """UPDATE conversations SET
                title_given = title_given OR coalesce(:title, title) IS NOT title,
                description_given = description_given
                    OR coalesce(:description, description) IS NOT description,
                title = coalesce(:title, title), description = coalesce(:description, description),
                retention_days = coalesce(:retention_days, retention_days),
                conversation_length = coalesce(:conversation_length, conversation_length)
            WHERE id = :id"""
        values = _values(conversation_id, attributes)
        if not await self._database.write(lambda db: db.execute(sql, values).rowcount):
            raise _gone(conversation_id)

    async def drop_conversation(self, conversation_id: str, *, force: bool = False) -> None:
        sql = "DELETE FROM conversations WHERE id = ?"
        if (
            not await self._database.write(lambda db: db.execute(sql, [conversation_id]).rowcount)
            and not force
        ):
            raise _gone(conversation_id)

    async def delete_prompts(self, prompt_ids: Sequence[str], *, force: bool = False) -> None:
        def delete(db: Connection) -> None:
            if (
                db.execute(f"DELETE {_THESE_TURNS}", _list(prompt_ids)).rowcount < len(set(prompt_ids))
                and not force
            ):
                raise SelectAIError(
                    "The prompt does not exist.", "It may be deleted already. Refresh to see."
                )

        await self._database.write(delete)

    async def existing_prompts(self, prompt_ids: Sequence[str]) -> set[str]:
        return {row[0] for row in await self._rows(f"SELECT id {_THESE_TURNS}", _list(prompt_ids))}

    async def list_turns(
        self, where: TurnFilter, *, limit: int, newest_first: bool = True, past: Position | None = None
    ) -> list[Turn]:
        values = {name: value for name, value in where._asdict().items() if value is not None}
        conditions = [_FILTERS[name] for name in values]
        if where.text:
            values["text"] = caseless(where.text)
        if where.created_before:
            values["created_before"] = _ticks(where.created_before)
        order = "DESC" if newest_first else "ASC"
        rows = await self._rows(
            f"""SELECT t.id, c.id, c.title, t.action, t.profile, t.prompt, t.response, t.created FROM {_TURNS}
            WHERE {" AND ".join([*conditions, _beyond("t", past, newest_first)])}
            ORDER BY t.created {order}, t.id {order} LIMIT :limit""",
            values | _page(limit, past),
        )
        return [Turn._make((*row, _time(created))) for *row, created in rows]

    async def search(self, text: str, *, limit: int, past: Position | None = None) -> list[Match]:
        rows = await self._rows(
            f"""SELECT c.id, c.title, t.id, t.prompt, t.response, t.created, t.id FROM {_TURNS}
                WHERE {_beyond("t", past)} AND {_FILTERS["text"]}
            UNION ALL SELECT id, title, NULL, '', coalesce(description, ''), created, id FROM conversations c
                WHERE {_beyond("c", past)} AND holds(:text, title, description)
            ORDER BY 6 DESC, 7 DESC LIMIT :limit""",
            {"text": caseless(text)} | _page(limit, past),
        )
        return [Match._make((*row, _time(created))) for *row, created, _ in rows]

    async def add_turn(
        self, conversation_id: str, action: str, profile: str, prompt: str, response: str
    ) -> None:
        def add(db: Connection) -> None:
            # Later than the turn before, even if the clock is coarse or has been set back.
            created = max(_now(), _ticks(_find(db, conversation_id).last_used) + 1)
            db.execute(
                """INSERT INTO turns (id, conversation_id, created, action, profile, prompt, response)
                VALUES (?, ?, ?, ?, ?, ?, ?)""",
                (_new_id(), conversation_id, created, action, profile, prompt, response),
            )

        await self._database.write(add)

    async def labels_due(self, conversation_id: str) -> LabelsDue | None:
        rows = await self._rows(
            """SELECT NOT title_given AND labelled_at = 0, NOT description_given, asked FROM conversations
            WHERE id = :id AND turn_count > 0
                AND (labelled_at = 0 OR labelled_at < :again AND asked >= :again)""",
            {"id": conversation_id, "again": _SECOND_DESCRIPTION_AT},
        )
        return LabelsDue(*rows[0]) if rows and any(rows[0][:2]) else None

    async def save_labels(self, labels: Attributes, sources: Sequence[Turn], asked: int) -> None:
        """Unless the user has given them meanwhile, or has deleted a turn that they were written from."""
        values = _values(sources[0].conversation_id, labels) | {"asked": asked}
        sql = """UPDATE conversations SET labelled_at = :asked,
                title = CASE WHEN title_given THEN title ELSE coalesce(:title, title) END,
                description = CASE WHEN description_given THEN description
                    ELSE coalesce(:description, description) END
            WHERE id = :id"""

        def save(db: Connection) -> None:
            kept = db.execute(f"SELECT id {_THESE_TURNS}", _list([turn.id for turn in sources])).fetchall()
            if len(kept) == len(sources):
                db.execute(sql, values)

        await self._database.write(save)

    async def _rows(self, sql: str, values: Sequence[object] | dict[str, Any]) -> list[Any]:
        return await self._database.read(lambda db: db.execute(sql, values).fetchall())


def _find(db: Connection, conversation_id: str) -> ConversationInfo:
    if row := db.execute(f"{_CONVERSATIONS} WHERE id = ?", [conversation_id]).fetchone():
        return _conversation(row)
    raise _gone(conversation_id)


def _conversation(row: Any) -> ConversationInfo:
    *attributes, created, last_used, turn_count = row
    return ConversationInfo._make((*attributes, _time(created), _time(last_used), turn_count))


def _gone(conversation_id: str) -> ConversationGone:
    return ConversationGone(
        "The conversation no longer exists.",
        "It was dropped or has expired. Start a new one.",
        conversation_id,
    )


def _values(conversation_id: str, attributes: Attributes) -> dict[str, object]:
    return {"id": conversation_id} | asdict(attributes)


def _beyond(table: str, past: Position | None, newest_first: bool = True) -> str:
    return f"({table}.created, {table}.id) {'<' if newest_first else '>'} (:created, :id)" if past else "1"


def _page(limit: int, past: Position | None) -> dict[str, object]:
    return {"limit": limit, **({"created": _ticks(past.created), "id": past.id} if past else {})}


def _list(ids: Sequence[str]) -> list[str]:
    return [json.dumps(list(ids))]


def _new_id() -> str:
    return str(uuid.uuid4()).upper()


def _now() -> int:
    return _ticks(datetime.now(UTC))


def _ticks(time: datetime) -> int:
    return (time - _EPOCH) // _TICK


def _time(ticks: int) -> datetime:
    return _EPOCH + ticks * _TICK
