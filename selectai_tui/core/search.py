"""Searching all history, a page at a time, with snippets that hold no secret."""

from __future__ import annotations

import re
from collections.abc import AsyncIterator
from typing import NamedTuple

from selectai_tui.core.backend import Backend
from selectai_tui.core.errors import InvalidInput
from selectai_tui.core.records import Match
from selectai_tui.core.secrets import MASK, masked_together
from selectai_tui.core.text import one_line, printable, utf8_size
from selectai_tui.core.threads import in_daemon_thread

PAGE = 50
TEXT_BYTES = 1000
TOO_SHORT = "Type three letters or more."

_BEFORE, _AFTER = 24, 200


class Hit(NamedTuple):
    """A match with its secrets masked, and the lines that show it."""

    match: Match
    title: str
    field: str  # "prompt", "reply", "title" or "description".
    snippet: str


def check_search_text(text: str) -> None:
    if not text.strip():
        raise InvalidInput("There is no text to look for.", "Give a word or a phrase.")
    if (size := utf8_size(text)) > TEXT_BYTES:
        raise InvalidInput(
            f"The text takes {size:,} bytes; the limit is {TEXT_BYTES:,}.", "Look for part of it."
        )


def long_enough(text: str) -> bool:
    """Whether to search for it while it is being typed. Counted in bytes: one CJK character is a word."""
    return len(text.encode(errors="replace")) >= 3


async def search(backend: Backend, text: str, page_size: int = PAGE) -> AsyncIterator[list[Hit]]:
    """Newest first. Each page costs one query, made only when the page is asked for."""
    check_search_text(text)
    past = None
    while True:
        matches = await backend.search(text, limit=page_size, past=past)
        yield await in_daemon_thread(_hits, matches, text)
        if len(matches) < page_size:
            return
        past = matches[-1].position


def occurrences(text: str) -> re.Pattern[str]:
    """Finds `text` whatever its case and its white space, which a snippet does not keep."""
    return re.compile(r"\s+".join(map(re.escape, text.split())) or "(?!)", re.IGNORECASE)


def _hits(matches: list[Match], text: str) -> list[Hit]:
    return [_hit(match, text) for match in matches]


def _hit(match: Match, text: str) -> Hit:
    pattern = occurrences(text)
    texts = match.conversation_title, match.prompt, match.response
    # Masked before it is cut: half of a secret is no longer recognised.
    shown = title, prompt, response = masked_together(*texts)
    fields = {1: "prompt", 2: "reply"} if match.turn_id else {0: "title", 2: "description"}
    index = next((index for index in fields if pattern.search(texts[index])), min(fields))
    safe = match._replace(conversation_title=title, prompt=prompt, response=response)
    return Hit(safe, one_line(title), fields[index], _snippet(shown[index], pattern))


def _snippet(text: str, pattern: re.Pattern[str]) -> str:
    found = pattern.search(text) or re.search(MASK, text)
    at, end = found.span() if found else (0, 0)
    start = max(0, at - _BEFORE)
    if start and (space := text.find(" ", start, at)) >= 0:
        start = space + 1
    line = " ".join(printable(text[start : end + _AFTER]).split())
    return "…" * (start > 0) + line + "…" * (end + _AFTER < len(text))
