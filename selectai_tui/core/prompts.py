"""Reading what the user typed, so that a prompt never runs another action than the one shown.

Oracle lets a leading `SELECT AI <action>` override GENERATE's action argument.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from selectai_tui.core.errors import InvalidInput
from selectai_tui.core.records import Action
from selectai_tui.core.text import utf8_size

PROMPT_BYTES = 1_048_576

_OTHER_ACTIONS = ("showprompt", "summarize", "translate", "embedding", "feedback", "agent")
_GAP = r"[\s\ufeff\u200b]"
_ACTION = rf"(?P<action>{'|'.join((*Action, *_OTHER_ACTIONS))})(?![^\s;])"
_PREFIX = re.compile(rf"{_GAP}*select{_GAP}+ai\b{_GAP}*(?:{_ACTION})?", re.IGNORECASE)
_BARE_ACTION = re.compile(rf"{_GAP}*{_ACTION}", re.IGNORECASE)


class Prompt(NamedTuple):
    """An action, and the exact text that is sent with it."""

    action: Action
    text: str


class AmbiguousPrefix(InvalidInput):
    """`SELECT AI` with no action word: Oracle would take it for runsql, but it may be a plain question."""


def typed_action(text: str) -> Action | None:
    """The action that a `SELECT AI <action>` prefix names, if it is one that conversations have."""
    prefix = _PREFIX.match(text)
    return Action.__members__.get((prefix["action"] or "").upper()) if prefix else None


def read_prompt(text: str, action: Action | None = None) -> Prompt:
    """Take off a typed prefix. `action` is one that the user chose, and the prefix must agree with it."""
    prefix = _PREFIX.match(text)
    if not prefix:
        return plain_prompt(text, action or Action.CHAT)
    body = text[prefix.end() :].strip().removesuffix(";").rstrip()
    if _PREFIX.match(body):
        raise InvalidInput("The prompt starts with SELECT AI twice.", "Remove one of them.")
    if not prefix["action"]:
        if action is None:
            raise AmbiguousPrefix(
                "The prompt starts with SELECT AI but names no action.",
                "Choose runsql to run it as Oracle would, or chat to send it as plain text.",
            )
        return plain_prompt(body if action is Action.RUNSQL else text, action)
    typed = typed_action(text)
    if typed is None:
        raise InvalidInput(
            f"Conversations have no {prefix['action'].lower()} action.",
            f"Use one of {', '.join(Action)}, or put the prompt in quotes to send it as plain text.",
        )
    if action not in (None, typed):
        raise InvalidInput(f"The prompt asks for {typed}, but the action is {action}.", "Remove one of them.")
    return plain_prompt(body, typed)


def plain_prompt(text: str, action: Action) -> Prompt:
    """Check `text`, and put it in quotes if Oracle might read its first words as another action."""
    if not text.strip():
        raise InvalidInput("The prompt is empty.", "Type a question.")
    if (size := utf8_size(text)) > PROMPT_BYTES:
        raise InvalidInput(f"The prompt takes {size:,} bytes; the limit is 1 MB.", "Shorten it.")
    bare = _BARE_ACTION.match(text)
    if _PREFIX.match(text) or (bare and bare["action"].lower() != action):
        text = f'"{text}"'
    return Prompt(action, text)
