"""Prompts sent from here, and how they line up with the turns that the database has stored."""

from __future__ import annotations

import itertools
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from enum import Enum
from typing import NamedTuple

from selectai_tui.core.errors import SelectAIError
from selectai_tui.core.prompts import Prompt
from selectai_tui.core.records import Action, Position, Table, Turn
from selectai_tui.core.replies import Reply, ReplyKind, read_reply

_numbers = itertools.count()


class State(Enum):
    IDLE = "idle"
    WAITING = "waiting"
    FAILED = "failed"
    UNKNOWN = "unknown"  # Cancelled, timed out or cut off: it may yet be stored.


class Exchange:
    """A prompt on its way, and what came of it. GENERATE returns no id, so its turn is found later."""

    def __init__(self, prompt: Prompt, profile: str | None, sent: datetime | None = None) -> None:
        self.key = f"exchange-{next(_numbers)}"
        self.prompt = prompt
        self.profile = profile
        self.sent = sent or datetime.now(UTC)
        self.state = State.WAITING
        self.follows: Position | None = None  # The newest turn that was known when it was sent.
        self.left = False  # Whether it may have reached the database.
        self.answer = ""
        self.reply: Reply | None = None
        self.seconds: float | None = None
        self.error: SelectAIError | None = None
        self.turn_id: str | None = None
        self.given_back = False
        self.made_conversation = False  # It was a new chat's first prompt.

    def could_be(self, turn: Turn) -> bool:
        return (
            self.left
            and (self.follows is None or turn.position > self.follows)
            and turn.action == self.prompt.action
            and turn.prompt.strip() == self.prompt.text.strip()
        )


class Entry(NamedTuple):
    """One turn as the transcript shows it. `turn` is None while the database is not known to hold it."""

    key: str
    action: str
    profile: str | None
    prompt: str
    response: str
    created: datetime
    turn: Turn | None
    state: State = State.IDLE
    error: SelectAIError | None = None
    seconds: float | None = None  # Set if `response` is what GENERATE returned, not what was stored.
    table: Table | None = None  # From running its SQL again.
    reply: Reply | None = None
    overtaken: bool = False  # It was not stored, and another prompt has been sent since.

    @property
    def rows(self) -> Table | None:
        """Those that are in memory, from the answer or from running its SQL."""
        return self.table or (self.reply.table if self.reply else None)

    def read(self) -> Reply:
        """For showing: a chat reply is not searched for SQL, which takes time if it is long."""
        if self.action == Action.CHAT:
            return Reply(ReplyKind.PROSE, self.response)
        return self.reply or read_reply(self.response, self.action, stored=True)


def find_turns(exchanges: Sequence[Exchange], turns: Sequence[Turn]) -> list[Exchange]:
    """Give each exchange the stored turn that it became, and return those that got one."""
    taken = {exchange.turn_id for exchange in exchanges}
    found = []
    # The same text may have been sent twice; one that was answered is surely stored.
    unmatched = [e for e in exchanges if e.turn_id is None and not has_waiting_twin(e, exchanges)]
    for exchange in sorted(unmatched, key=lambda e: (e.state is not State.IDLE, e.state is State.FAILED)):
        candidates = [turn for turn in turns if turn.id not in taken and exchange.could_be(turn)]
        if candidates:
            exchange.turn_id = min(candidates, key=lambda turn: turn.response != exchange.answer).id
            taken.add(exchange.turn_id)
            found.append(exchange)
    return found


def has_waiting_twin(exchange: Exchange, exchanges: Sequence[Exchange]) -> bool:
    """Whether the same prompt is open twice, so that only the awaited answer can say whose a turn is."""
    states = [e.state for e in exchanges if e.turn_id is None and e.prompt == exchange.prompt]
    return exchange.state is not State.IDLE and State.WAITING in states and State.UNKNOWN in states


def weave(
    turns: Sequence[Turn], exchanges: Sequence[Exchange], tables: Mapping[str, Table], *, at_latest: bool
) -> list[Entry]:
    """The stored turns, each with its live answer if we have it, and the unstored ones in their places."""
    live = {exchange.turn_id: exchange for exchange in exchanges}
    entries = [_entry(turn, live.get(turn.id), tables) for turn in turns]
    for exchange in reversed(exchanges if at_latest else ()):
        if exchange.turn_id is None:
            if exchange.state is State.WAITING or not exchange.left:
                place = len(turns)
            else:
                follows = exchange.follows
                place = bisect_right(turns, follows, key=lambda turn: turn.position) if follows else 0
            entry = _live_entry(exchange, None, tables)
            entries.insert(place, entry._replace(overtaken=exchange is not exchanges[-1]))
    return entries


def _entry(turn: Turn, exchange: Exchange | None, tables: Mapping[str, Table]) -> Entry:
    if exchange and (exchange.seconds is not None or exchange.state is not State.IDLE):
        return _live_entry(exchange, turn, tables)
    key = exchange.key if exchange else turn.id
    return Entry(
        key, turn.action, turn.profile, turn.prompt, turn.response, turn.created, turn, table=tables.get(key)
    )


def _live_entry(exchange: Exchange, turn: Turn | None, tables: Mapping[str, Table]) -> Entry:
    return Entry(
        exchange.key,
        exchange.prompt.action,
        exchange.profile,
        exchange.prompt.text,
        exchange.answer,
        exchange.sent,
        turn,
        exchange.state,
        exchange.error,
        exchange.seconds,
        tables.get(exchange.key),
        exchange.reply,
    )
