"""Rows of the views as records. Declared types differ by release, and anything but an id may be NULL."""

from __future__ import annotations

from datetime import UTC, datetime, timedelta
from typing import Any

from selectai_tui.core.records import DEFAULT_TITLE, ConversationInfo, Match, Profile, Turn

# Stands for a missing time. Far enough from year 1 to be shown in any time zone, on any system.
NO_TIME = datetime(1980, 1, 1, tzinfo=UTC)


def to_conversation(row: Any) -> ConversationInfo:
    id, title, description, retention, length, created, used, turns = row
    return ConversationInfo(
        id,
        title or DEFAULT_TITLE,
        description or None,
        _whole(retention),
        _whole(length),
        _time(created),
        _time(used),
        int(turns or 0),
    )


def to_turn(row: Any) -> Turn:
    id, conversation_id, title, action, profile, prompt, response, created = row
    return Turn(
        id,
        conversation_id,
        title or DEFAULT_TITLE,
        (action or "").lower(),
        profile,
        prompt or "",
        response or "",
        _time(created),
    )


def to_match(row: Any) -> Match:
    conversation_id, title, turn_id, prompt, response, created = row
    return Match(
        conversation_id, title or DEFAULT_TITLE, turn_id, prompt or "", response or "", _time(created)
    )


def to_profiles(rows: list[Any]) -> list[Profile]:
    """From one row for each attribute, or one in all for a profile that has none."""
    found: dict[str, tuple[str | None, str | None, dict[str, str]]] = {}
    for name, status, description, attribute, value in rows:
        attributes = found.setdefault(name, (status, description, {}))[2]
        if attribute and value:
            attributes[attribute.lower()] = value.strip()
    return [
        Profile(
            name,
            enabled=(status or "").upper() == "ENABLED",
            description=description or None,
            provider=attributes.get("provider"),
            model=attributes.get("model"),
            conversation_length=_whole(attributes.get("conversation_length")),
            remembers=attributes.get("conversation", "").lower() == "true",
        )
        for name, (status, description, attributes) in sorted(found.items())
        if not name.rpartition(".")[2].startswith("AGENT$")
    ]


def to_bind(time: datetime) -> datetime:
    return time.astimezone(UTC).replace(tzinfo=None)


def _time(value: datetime | None) -> datetime:
    return value.replace(tzinfo=UTC) if value else NO_TIME


def _whole(value: float | str | timedelta | None) -> int | None:
    if isinstance(value, timedelta):
        return value.days
    if isinstance(value, str):
        return int(value) if value.isdecimal() else None
    return None if value is None else int(value)
