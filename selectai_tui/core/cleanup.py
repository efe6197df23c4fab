"""Finding turns to delete, deleting them, and telling what that leaves behind."""

from __future__ import annotations

import asyncio
import hashlib
import re
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from sys import intern
from typing import NamedTuple

from selectai_tui.core.backend import DELETE_BATCH, Backend
from selectai_tui.core.conversation import iter_turns
from selectai_tui.core.errors import InvalidInput, SelectAIError, explain
from selectai_tui.core.records import DEFAULT_TITLE, ConversationInfo, Turn, TurnFilter
from selectai_tui.core.replies import is_refusal
from selectai_tui.core.search import check_search_text
from selectai_tui.core.secrets import Secret, find_secrets, find_together, masked
from selectai_tui.core.text import one_line, plural

NO_TAKING_BACK = "Deleting cannot take back what the provider has already received."
MAX_AGE_DAYS = 36_500
SCAN_PAGE = 250

_REPLY_KEPT = 200
_LINE = 120
_PHRASE_WORDS = 4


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


class Report(NamedTuple):
    """What a re-read showed after deleting."""

    deleted: list[Turn]
    remaining: list[Turn]
    unchecked: list[Turn]  # Sent for deletion, but the re-read failed.
    error: SelectAIError | None
    to_forget: list[Turn]  # The deleted, and those unchecked whose deletion the database confirmed.

    @property
    def complete(self) -> bool:
        return not (self.remaining or self.unchecked)

    @property
    def summary(self) -> str:
        parts = [f"Deleted {plural(len(self.deleted), 'turn')}."] if not self.unchecked else []
        if self.unchecked:
            parts.append(f"{plural(len(self.unchecked), 'turn')} may be gone, but could not be checked.")
        if self.remaining:
            parts.append(f"{plural(len(self.remaining), 'turn')} not deleted.")
        return " ".join(parts)


class Aftermath(NamedTuple):
    revealing: list[ConversationInfo]  # The title or the description still holds deleted text.
    empty: list[ConversationInfo]


async def scan(backend: Backend, filters: Filters) -> AsyncIterator[tuple[list[Found], int]]:
    """For each page of history, newest first: the turns that pass, and how many were looked at.

    The last page, and no other, is shorter than `SCAN_PAGE`.
    """
    sieve, page = _Sieve(filters), []
    async for turn in iter_turns(backend, filters.for_database(), newest_first=True):
        page.append(turn)
        if len(page) == SCAN_PAGE:
            yield await asyncio.to_thread(sieve.sift, page), len(page)
            page = []
    yield await asyncio.to_thread(sieve.sift, page), len(page)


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
        in_prompt, in_reply, in_title = find_together(turn.prompt, turn.response, turn.conversation_title)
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


async def delete_turns(
    backend: Backend,
    turns: Sequence[Turn],
    on_progress: Callable[[int], None] = lambda _: None,
    stop: asyncio.Event | None = None,
) -> Report:
    """Delete in batches until done, stopped or failed. `on_progress` gets the number done so far."""
    ids = [turn.id for turn in turns]
    sent = confirmed = 0
    error = None
    try:
        while sent < len(ids) and not (stop and stop.is_set()):
            sent = min(sent + DELETE_BATCH, len(ids))
            # With force, a turn that is gone already does not hold up the others.
            await backend.delete_prompts(ids[confirmed:sent], force=True)
            on_progress(confirmed := sent)
    except Exception as failure:
        error = explain(failure)
    tried, untried = list(turns[:sent]), list(turns[sent:])
    try:
        stored = await backend.existing_prompts(ids[:sent]) if sent else set()
    except Exception as failure:
        return Report([], untried, tried, error or explain(failure), tried[:confirmed])
    deleted = [turn for turn in tried if turn.id not in stored]
    return Report(deleted, [turn for turn in tried if turn.id in stored] + untried, [], error, deleted)


def deleted_texts(turns: Sequence[Turn]) -> set[str]:
    """What a draft made from these turns would hold: a prompt, or a secret."""
    return {text for turn in turns for text in (turn.prompt, *_secrets_of(turn))}


def _secrets_of(turn: Turn) -> list[str]:
    return [text[start:end] for text in (turn.prompt, turn.response) for start, end, _ in find_secrets(text)]


async def aftermath(backend: Backend, deleted: Sequence[Turn], text: str | None = None) -> Aftermath:
    """What needs the user's attention after deleting. `text` is what they looked for, if anything."""
    if not deleted:
        return Aftermath([], [])
    by_conversation: dict[str, list[Turn]] = {}
    for turn in deleted:
        by_conversation.setdefault(turn.conversation_id, []).append(turn)
    affected = [info for info in await backend.list_conversations() if info.id in by_conversation]
    revealing = await asyncio.to_thread(
        lambda: [info for info in affected if _reveals(info, by_conversation[info.id], text)]
    )
    return Aftermath(revealing, [info for info in affected if not info.turn_count])


def _reveals(info: ConversationInfo, deleted: list[Turn], text: str | None) -> bool:
    """The model words titles itself, so part of a secret, a code or a phrase counts as well as the whole."""
    labels = [label for label in (info.title, info.description) if label and label != DEFAULT_TITLE]
    shown = "\n".join(labels).casefold()
    if text and text.casefold() in shown:
        return True
    shown_words = _spaced(shown)
    telling = {phrase for label in labels for phrase in _telling_phrases(label)}
    for turn in deleted:
        prompt, reply = _spaced(turn.prompt), _spaced(turn.response)
        if (
            # A title may end in the middle of a secret.
            any(len(secret) > 3 and secret[:10].casefold() in shown for secret in _secrets_of(turn))
            or any(phrase in prompt or phrase in reply for phrase in telling)
            or (len(prompt) > 8 and prompt in shown_words)
        ):
            return True
    return False


def _telling_phrases(label: str) -> Iterator[str]:
    words = _spaced(label[:2000]).split()
    for start in range(max(1, len(words) - _PHRASE_WORDS + 1)):
        if len(phrase := " ".join(words[start : start + _PHRASE_WORDS])) >= 12:
            yield f" {phrase} "
    yield from (f" {word} " for word in words if len(word) >= 6 and re.search(r"\d", word))


def _spaced(text: str) -> str:
    """Words between single spaces. Each CJK character counts as a word."""
    words = re.findall(r"[\u2e80-\u9fff]|[^\W\u2e80-\u9fff]+", text.casefold())
    return f" {' '.join(words)} "
