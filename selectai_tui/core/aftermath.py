"""What deleting turns leaves behind: telling titles, empty conversations and copies of secrets."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from selectai_tui.core.backend import Backend
from selectai_tui.core.records import DEFAULT_TITLE, ConversationInfo, Turn, TurnFilter
from selectai_tui.core.secrets import uses_of, values_in
from selectai_tui.core.text import caseless, plural
from selectai_tui.core.threads import in_daemon_thread

_PHRASE_WORDS = 4
_SHORTEST_SECRET = 4
_SECRETS_SOUGHT = 20  # One query each.
_TURNS_READ = 200  # For each of them.


class Aftermath(NamedTuple):
    revealing: list[ConversationInfo]  # The title or the description still holds deleted text.
    empty: list[ConversationInfo]
    holders: tuple[str, ...] = ()  # The ids of other turns that hold the value of a deleted secret.
    sought_all: bool = True  # If not, there may be more holders.

    @property
    def still_held(self) -> int:
        return len(self.holders)

    @property
    def secrets_notice(self) -> str | None:
        if self.holders:
            count = f"{'' if self.sought_all else 'at least '}{plural(self.still_held, 'other turn')}"
            return f"A deleted secret is still in {count}."
        return (
            None if self.sought_all else "Other turns may still hold a deleted secret: not all were checked."
        )


async def aftermath(backend: Backend, deleted: Sequence[Turn], text: str | None = None) -> Aftermath:
    """What needs the user's attention after deleting. `text` is what they looked for, if anything."""
    if not deleted:
        return Aftermath([], [])
    secrets = await in_daemon_thread(lambda: {turn.id: _secrets_of(turn) for turn in deleted})
    by_conversation: dict[str, list[Turn]] = {}
    for turn in deleted:
        by_conversation.setdefault(turn.conversation_id, []).append(turn)
    affected = [info for info in await backend.list_conversations() if info.id in by_conversation]
    revealing = await in_daemon_thread(
        lambda: [info for info in affected if _reveals(info, by_conversation[info.id], secrets, text)]
    )
    values = list({value: None for own in secrets.values() for value in own})
    empty = [info for info in affected if not info.turn_count]
    return Aftermath(revealing, empty, *await _holders(backend, values))


def _secrets_of(turn: Turn) -> list[str]:
    return [value for value in values_in(turn) if len(value) >= _SHORTEST_SECRET]


def _holding(value: str, turns: list[Turn]) -> list[str]:
    return [turn.id for turn in turns if uses_of(value, turn.prompt) or uses_of(value, turn.response)]


async def _holders(backend: Backend, values: list[str]) -> tuple[tuple[str, ...], bool]:
    holders: dict[str, None] = {}
    sought_all = len(values) <= _SECRETS_SOUGHT
    for value in values[:_SECRETS_SOUGHT]:
        # A database may capture or audit binds, so it gets only a piece, and the whole is compared here.
        piece = value[-min(max(len(value) // 2, _SHORTEST_SECRET), 8) :]
        turns = await backend.list_turns(TurnFilter(text=piece), limit=_TURNS_READ)
        sought_all &= len(turns) < _TURNS_READ
        holders |= dict.fromkeys(await in_daemon_thread(_holding, value, turns))
    return tuple(holders), sought_all


def _reveals(
    info: ConversationInfo, deleted: list[Turn], secrets: dict[str, list[str]], text: str | None
) -> bool:
    """The model words titles itself, so part of a secret, a code or a phrase counts as well as the whole."""
    labels = [label for label in (info.title, info.description) if label and label != DEFAULT_TITLE]
    shown = caseless("\n".join(labels))
    if text and caseless(text) in shown:
        return True
    shown_words = _spaced(shown)
    telling = {phrase for label in labels for phrase in _telling_phrases(label)}
    for turn in deleted:
        prompt, reply = _spaced(turn.prompt), _spaced(turn.response)
        if (
            # A title may end in the middle of a secret.
            any(caseless(secret[:10]) in shown for secret in secrets[turn.id])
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
    words = re.findall(r"[\u2e80-\u9fff]|[^\W\u2e80-\u9fff]+", caseless(text))
    return f" {' '.join(words)} "
