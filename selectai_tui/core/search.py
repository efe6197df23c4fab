"""Searching all history, a page at a time, with snippets that hold no secret."""

from __future__ import annotations

import asyncio
import re
from typing import NamedTuple

from selectai_tui.core.backend import Backend
from selectai_tui.core.errors import InvalidInput
from selectai_tui.core.records import Match, Position
from selectai_tui.core.secrets import MASK, masked
from selectai_tui.core.text import one_line, printable, utf8_size

PAGE = 50
TEXT_BYTES = 1000

_BEFORE, _AFTER = 24, 200


class Hit(NamedTuple):
    """A match, with its texts masked and printable."""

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


async def search_page(
    backend: Backend, text: str, past: Position | None = None, limit: int = PAGE
) -> list[Hit]:
    """Newest first. A full page means that there may be more, past the last one's position."""
    check_search_text(text)
    matches = await backend.search(text, limit=limit, past=past)
    return await asyncio.to_thread(lambda: [_hit(match, text) for match in matches])


def occurrences(text: str) -> re.Pattern[str]:
    """Finds `text` whatever its case and its white space, which a snippet does not keep."""
    return re.compile(r"\s+".join(map(re.escape, text.split())) or "(?!)", re.IGNORECASE)


def _hit(match: Match, text: str) -> Hit:
    pattern = occurrences(text)
    if match.turn_id:
        fields = {"prompt": match.prompt, "reply": match.response}
    else:
        fields = {"title": match.conversation_title, "description": match.response}
    field = next((name for name, value in fields.items() if pattern.search(value)), next(iter(fields)))
    return Hit(match, one_line(masked(match.conversation_title)), field, _snippet(fields[field], pattern))


def _snippet(text: str, pattern: re.Pattern[str]) -> str:
    # Masked before it is cut: half of a secret is no longer recognised.
    text = masked(text)
    found = pattern.search(text) or re.search(MASK, text)
    at, end = found.span() if found else (0, 0)
    start = max(0, at - _BEFORE)
    if start and (space := text.find(" ", start, at)) >= 0:
        start = space + 1
    line = " ".join(printable(text[start : end + _AFTER]).split())
    return "…" * (start > 0) + line + "…" * (end + _AFTER < len(text))
