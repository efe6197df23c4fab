"""Finding what the user named: an id, the start of one, or a conversation's exact title."""

from __future__ import annotations

import re
from collections.abc import Sequence

from selectai_tui.core.backend import Backend
from selectai_tui.core.errors import ConversationGone, InvalidInput
from selectai_tui.core.records import ConversationInfo, Turn, TurnFilter
from selectai_tui.core.text import one_line

SHORTEST_PREFIX = 4  # A mistyped title such as "A" must not pass for an id.
_LISTED = 10


class NoMatch(InvalidInput):
    """Nothing goes by that name."""


def is_whole_id(name: str) -> bool:
    return bool(re.fullmatch(r"[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}", name))


async def find_conversation(backend: Backend, name: str) -> ConversationInfo:
    if is_whole_id(name):
        try:
            return await backend.get_conversation(name.upper())
        except ConversationGone:
            pass  # It may be a title.
    return match_conversation(await backend.list_conversations(), name)


async def find_conversations(
    backend: Backend, names: Sequence[str], *, missing_ok: bool = False
) -> list[ConversationInfo]:
    """Each one once, in the order named, from a single listing."""
    conversations = await backend.list_conversations()
    found = {}
    for name in names:
        try:
            info = match_conversation(conversations, name)
        except NoMatch:
            if not missing_ok:
                raise
        else:
            found[info.id] = info
    return list(found.values())


def match_conversation(conversations: Sequence[ConversationInfo], name: str) -> ConversationInfo:
    prefix = name.upper()
    matches = [info for info in conversations if info.id == prefix] or [
        info
        for info in conversations
        if info.title == name or (len(prefix) >= SHORTEST_PREFIX and info.id.startswith(prefix))
    ]
    if not matches:
        raise NoMatch(
            f'No conversation has the id or title "{one_line(name, 80)}".',
            "It may have expired or been dropped. See: selectai-tui list",
        )
    if len(matches) > 1:
        raise _ambiguous(name, "conversation", [(info.id, info.title) for info in matches[: _LISTED + 1]])
    return matches[0]


async def find_turn(backend: Backend, name: str) -> Turn:
    matches = []
    if len(name) >= SHORTEST_PREFIX:
        matches = await backend.list_turns(TurnFilter(id_prefix=name.upper()), limit=_LISTED + 1)
    if not matches:
        raise NoMatch(f'No prompt has the id "{one_line(name, 80)}".', "See the ids with: selectai-tui show")
    if len(matches) > 1:
        from selectai_tui.core.secrets import masked_turn

        raise _ambiguous(name, "prompt", [(turn.id, masked_turn(turn)[0]) for turn in matches])
    return matches[0]


def _ambiguous(name: str, noun: str, matches: list[tuple[str, str]]) -> InvalidInput:
    from selectai_tui.core.secrets import masked

    lines = [f"{id}  {one_line(masked(text), 60)}" for id, text in matches[:_LISTED]]
    more = ["…and more"] if len(matches) > _LISTED else []
    return InvalidInput(
        f'"{one_line(name, 80)}" matches more than one {noun}.',
        "Give one of these ids.",
        "\n".join(lines + more),
    )
