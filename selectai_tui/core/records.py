"""The values that pass between the backends and everything above them. Times are aware, in UTC."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from decimal import Decimal
from enum import StrEnum
from typing import NamedTuple

DEFAULT_TITLE = "New Conversation"
DEFAULT_RETENTION_DAYS = 7
DEFAULT_LENGTH = 10


class Action(StrEnum):
    CHAT = "chat"
    RUNSQL = "runsql"
    SHOWSQL = "showsql"
    EXPLAINSQL = "explainsql"
    NARRATE = "narrate"


@dataclass(frozen=True, slots=True)
class Attributes:
    """A conversation's settings. None means "not given"."""

    title: str | None = None
    description: str | None = None
    retention_days: int | None = None
    conversation_length: int | None = None

    def given(self) -> dict[str, str | int]:
        """The values that are set, under Oracle's JSON keys."""
        return {name: value for name in self.__slots__ if (value := getattr(self, name)) is not None}

    def updated(self, changes: Attributes) -> Attributes:
        """With whatever `changes` gives."""
        return replace(self, **changes.given())  # type: ignore[arg-type]


class ConversationInfo(NamedTuple):
    """A row of the conversations view. `last_used` is its newest turn's time, else its creation."""

    id: str
    title: str
    description: str | None
    retention_days: int | None
    conversation_length: int | None
    created: datetime
    last_used: datetime
    turn_count: int

    @property
    def attributes(self) -> Attributes:
        return Attributes(self.title, self.description, self.retention_days, self.conversation_length)

    @property
    def expires(self) -> datetime | None:
        return expiry(self.created, self.retention_days)


def expiry(created: datetime, retention_days: int | None) -> datetime | None:
    """When a conversation becomes due for removal. Oracle counts from creation, not from last use."""
    try:
        return created + timedelta(days=retention_days) if retention_days else None
    except OverflowError:  # Past the year 9999.
        return None


class Position(NamedTuple):
    """A place in history. Oracle has no sequence number, so the id breaks ties."""

    created: datetime
    id: str


class Turn(NamedTuple):
    """A stored prompt and its response. `action` is lower case, and may be one we do not offer."""

    id: str
    conversation_id: str
    conversation_title: str
    action: str
    profile: str | None
    prompt: str
    response: str
    created: datetime

    @property
    def position(self) -> Position:
        return Position(self.created, self.id)


class TurnFilter(NamedTuple):
    """Conditions that the database applies, all together. Texts are literal and ignore case."""

    conversation_id: str | None = None
    text: str | None = None  # In the prompt or the response.
    action: str | None = None
    profile: str | None = None
    created_before: datetime | None = None
    id_prefix: str | None = None  # Of the turn's own id.


class Match(NamedTuple):
    """What a search found: a turn, or with `turn_id` None a conversation's title or description."""

    conversation_id: str
    conversation_title: str
    turn_id: str | None
    prompt: str  # Empty for a conversation.
    response: str  # The description, for a conversation.
    created: datetime

    @property
    def position(self) -> Position:
        return Position(self.created, self.turn_id or self.conversation_id)


class Profile(NamedTuple):
    """An AI profile. `name` is what GENERATE takes."""

    name: str
    enabled: bool = True
    description: str | None = None
    provider: str | None = None
    model: str | None = None
    conversation_length: int | None = None
    remembers: bool = False  # Its `conversation` attribute: short-term memory on one database session.


Cell = str | Decimal | bool | None


class Table(NamedTuple):
    """Query results. Every number is an exact Decimal; dates and nested values are text."""

    columns: tuple[str, ...]
    rows: list[tuple[Cell, ...]]
    truncated: bool = False
