"""Finding and masking likely secrets. Nothing is ever checked online."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from itertools import islice
from typing import NamedTuple

from selectai_tui.core.records import Turn
from selectai_tui.core.secret_rules import PLUGINS, RULES, is_real

MASK = "••••••••"

# Patterns see a window at a time, so that no text makes one of them slow.
_WINDOW, _OVERLAP = 4000, 600
_ECHOES = 100  # How many different secrets of one turn are looked for in the rest of it.
_LONGER_THAN_A_WORD = 16
_CUES = {cue for cues in (*PLUGINS.values(), *(rule.cues for rule in RULES)) for cue in cues}
_REST_OF_KEY = re.compile(r"[\w-]*")


class Secret(NamedTuple):
    start: int
    end: int
    kind: str


def find_secrets(text: str) -> list[Secret]:
    """In order, and without overlaps. Slow the first time and on long texts: call it in a thread."""
    return _merged([secret for start in range(0, len(text), _WINDOW) for secret in _in_window(text, start)])


def find_together(*texts: str) -> list[list[Secret]]:
    """The secrets of each text. One that is recognised anywhere counts everywhere: models echo them."""
    found = [find_secrets(text) for text in texts]
    known = {
        text[start:end]: kind for text, own in zip(texts, found, strict=True) for start, end, kind in own
    }
    for value, kind in islice(known.items(), _ECHOES):
        if len(value) > 3:
            for text, own in zip(texts, found, strict=True):
                own += (Secret(*echo.span(), kind) for echo in re.finditer(re.escape(value), text))
    return list(map(_merged, found))


def find_in_turn(turn: Turn) -> list[list[Secret]]:
    """Those of its prompt, its reply and its conversation's title."""
    return find_together(turn.prompt, turn.response, turn.conversation_title)


def values_in(turn: Turn) -> list[str]:
    """The secrets that its prompt and reply hold, each once."""
    found = zip((turn.prompt, turn.response), find_in_turn(turn), strict=False)
    return list({text[start:end]: None for text, own in found for start, end, _ in own})


def uses_of(value: str, text: str) -> list[Secret]:
    """Where a known secret stands. One that is a mere word, such as sales, must be used as a secret there."""
    if value not in text:
        return []
    pattern = re.escape(value)
    if len(value) < _LONGER_THAN_A_WORD:
        if _is_ordinary(value):
            return [secret for secret in find_secrets(text) if text[secret.start : secret.end] == value]
        pattern = f"(?<![A-Za-z0-9]){pattern}(?![A-Za-z0-9])"
    return [Secret(*use.span(), "secret") for use in re.finditer(pattern, text)]


def masked(text: str, secrets: list[Secret] | None = None, mask: str = MASK) -> str:
    """`secrets` saves looking for them again."""
    parts: list[str] = []
    shown_from = 0
    for secret in find_together(text)[0] if secrets is None else secrets:
        parts += text[shown_from : secret.start], mask
        shown_from = secret.end
    return "".join(parts) + text[shown_from:]


def masked_together(*texts: str) -> list[str]:
    return list(map(masked, texts, find_together(*texts)))


def masked_turn(turn: Turn) -> list[str]:
    """Its prompt, its reply and its conversation's title."""
    return masked_together(turn.prompt, turn.response, turn.conversation_title)


def _is_ordinary(value: str) -> bool:
    is_word = value.replace("_", "").isalpha() and value in (value.lower(), value.upper(), value.capitalize())
    return is_word or len(value) < 5


def _merged(found: list[Secret]) -> list[Secret]:
    merged: list[Secret] = []
    for secret in sorted(found, key=lambda secret: secret.start):
        if merged and secret.start <= merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(secret.end, merged[-1].end))
        else:
            merged.append(secret)
    return merged


def _in_window(text: str, start: int) -> Iterator[Secret]:
    window = text[start : start + _WINDOW + _OVERLAP].lower()
    cues = {cue for cue in _CUES if cue in window}
    for rule in RULES:
        if not cues.isdisjoint(rule.cues):
            for match in _matches(re.compile(rule.pattern, re.IGNORECASE), text, start):
                group = match.lastgroup or 0
                value = match[group].rstrip(".,);") if group == "bare" else match[group]
                if rule.accepts(value):
                    yield Secret(match.start(group), match.start(group) + len(value), rule.kind)
    for plugin, plugin_cues in PLUGINS.items():
        if not cues.isdisjoint(plugin_cues):
            for pattern in _plugin_patterns(plugin):
                for match in _matches(pattern, text, start):
                    # Some patterns match only the start of a key.
                    rest = _REST_OF_KEY.match(text, match.end())
                    if rest and is_real(text[match.start() : rest.end()]):
                        yield Secret(match.start(), rest.end(), "API key")


def _matches(pattern: re.Pattern[str], text: str, start: int) -> Iterator[re.Match[str]]:
    """The matches that begin in this window, each at its full length."""
    for match in pattern.finditer(text, start, start + _WINDOW + _OVERLAP):
        if match.start() < start + _WINDOW and (whole := pattern.match(text, match.start())):
            yield whole


@cache
def _plugin_patterns(plugin: str) -> tuple[re.Pattern[str], ...]:
    module, name = plugin.split(".")
    return tuple(getattr(import_module(f"detect_secrets.plugins.{module}"), name).denylist)
