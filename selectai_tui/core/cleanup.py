"""Finding the turns that pass the clean-up filters."""

from __future__ import annotations

import hashlib
from collections.abc import AsyncIterator, Iterator
from datetime import UTC, datetime, timedelta
from sys import intern
from typing import NamedTuple

from selectai_tui.core.backend import Backend
from selectai_tui.core.conversation import iter_turns
from selectai_tui.core.errors import InvalidInput
from selectai_tui.core.records import Turn, TurnFilter
from selectai_tui.core.replies import is_refusal
from selectai_tui.core.search import check_search_text
from selectai_tui.core.secrets import Secret, find_in_turn, masked
from selectai_tui.core.text import one_line
from selectai_tui.core.threads import in_daemon_thread

MAX_AGE_DAYS = 36_500
SCAN_PAGE = 250

_REPLY_KEPT = 200
_LINE = 120


class Filters(NamedTuple):
    """A turn must pass all that are given."""

    conversation_id: str | None = None
    text: str | None = None
    action: str | None = None
    profile: str | None = None
    older_than_days: int | None = None
    refused: bool = False
    repeated: bool = False
    secrets: bool = False

    @property
    def any_given(self) -> bool:
        """Beyond the scope."""
        return self != Filters(self.conversation_id)

    def for_database(self) -> TurnFilter:
        if self.text is not None:
            check_search_text(self.text)
        if "" in (self.action, self.profile):  # An unset shell variable must not widen the filter.
            raise InvalidInput("The action or the profile is blank.", "Give a name, or leave it out.")
        days = self.older_than_days
        if days is not None and not 0 <= days <= MAX_AGE_DAYS:
            raise InvalidInput(f"The age must be 0 to {MAX_AGE_DAYS:,} days.", "Give a number in that range.")
        before = None if days is None else datetime.now(UTC) - timedelta(days=days)
        return TurnFilter(self.conversation_id, self.text, self.action, self.profile, before)


class Found(NamedTuple):
    """A turn that passed. Unless `whole`, its reply is cut down to its start and its secrets."""

    turn: Turn
    whole: bool
    has_secret: bool
    title: str  # Of its conversation, masked.
    line: str  # The start of the prompt, masked.
    notes: tuple[str, ...]  # Such as "refused", "repeated" or "API key".


async def scan(backend: Backend, filters: Filters) -> AsyncIterator[tuple[list[Found], int]]:
    """For each page of history, newest first: the turns that pass, and how many were looked at.

    The last page, and no other, is shorter than `SCAN_PAGE`.
    """
    sieve, page = _Sieve(filters), []
    async for turn in iter_turns(backend, filters.for_database(), newest_first=True):
        page.append(turn)
        if len(page) == SCAN_PAGE:
            yield await in_daemon_thread(sieve.sift, page), len(page)
            page = []
    yield await in_daemon_thread(sieve.sift, page), len(page)


class _Sieve:
    """The filters that the database cannot apply."""

    def __init__(self, filters: Filters) -> None:
        self._filters = filters
        # By the digest of each prompt seen: the refusal that is spared until an answered copy turns up.
        self._spared: dict[bytes, Turn | None] = {}

    def sift(self, page: list[Turn]) -> list[Found]:
        turns = self._repeats(page) if self._filters.repeated else page
        return [found for turn in turns if (found := self._judge(turn))]

    def _repeats(self, page: list[Turn]) -> Iterator[Turn]:
        """All but one of each prompt in a conversation: the newest that was answered, else the newest."""
        for turn in page:
            if not (words := turn.prompt.casefold().split()):
                continue
            key = hashlib.sha256(repr((turn.conversation_id, turn.action, words)).encode()).digest()
            refused = is_refusal(turn.response, turn.action)
            if key not in self._spared:
                self._spared[key] = turn if refused else None
            elif (spared := self._spared[key]) and not refused:
                self._spared[key] = None
                yield spared
            else:
                yield turn

    def _judge(self, turn: Turn) -> Found | None:
        refused = is_refusal(turn.response, turn.action)
        if self._filters.refused and not refused:
            return None
        in_prompt, in_reply, in_title = find_in_turn(turn)
        if self._filters.secrets and not (in_prompt or in_reply):
            return None
        notes = [secret.kind for secret in in_prompt + in_reply]
        notes += ["refused"] * refused + ["repeated"] * self._filters.repeated
        line = one_line(masked(turn.prompt, in_prompt), _LINE)
        title = intern(one_line(masked(turn.conversation_title, in_title)))
        kept = turn._replace(
            # A selection may hold all of history, so its turns share what they can.
            conversation_id=intern(turn.conversation_id),
            conversation_title=intern(turn.conversation_title),
            action=intern(turn.action),
            profile=turn.profile and intern(turn.profile),
            response=_abridged(turn.response, in_reply),
        )
        whole = kept.response == turn.response
        return Found(kept, whole, bool(in_prompt or in_reply), title, line, tuple(dict.fromkeys(notes)))


def _abridged(reply: str, secrets: list[Secret]) -> str:
    """Secrets are kept whole, with the words before them by which they are recognised."""
    parts, end = [reply[:_REPLY_KEPT]], _REPLY_KEPT
    for secret in secrets:
        if secret.end > end:
            start = max(end, secret.start - _REPLY_KEPT)
            parts += " ... " if start > end else "", reply[start : secret.end + 10]
            end = secret.end + 10
    return "".join(parts) + (" ..." if end < len(reply) else "")
