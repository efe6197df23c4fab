"""Taking deleted turns' text out of drafts."""

from __future__ import annotations

import re
from collections.abc import Sequence

from selectai_tui.core.draft import tag
from selectai_tui.core.gaps import GAP
from selectai_tui.core.records import Turn

_DISTINCTIVE = 60  # A shorter prompt, such as "continue", turns up in drafts that were not made from it.


class Traces:
    """What deleted turns may have left in drafts. Slow to make, since it looks for their secrets."""

    def __init__(self, turns: Sequence[Turn], *, secrets_only: bool = False) -> None:
        from selectai_tui.core.secrets import values_in

        prompts = {turn.prompt.strip() for turn in turns} - {""}
        self._secrets = {value for turn in turns for value in values_in(turn)}
        self._prompts = [] if secrets_only else sorted(prompts, key=len, reverse=True)

    def removed_from(self, text: str, origin: int | None) -> str:
        """What the user wrote around them stays."""
        from selectai_tui.core.secrets import masked, uses_of

        for prompt in self._prompts:
            if prompt in text and (tag(prompt) == origin or len(prompt) >= _DISTINCTIVE):
                text = "" if prompt == text.strip() else _cut(prompt, text)
        for secret in self._secrets:
            text = masked(text, uses_of(secret, text), GAP)
        return text


def _cut(part: str, text: str) -> str:
    if len(part) >= _DISTINCTIVE:
        return text.replace(part, GAP)
    return re.sub(rf"(?<![A-Za-z0-9]){re.escape(part)}(?![A-Za-z0-9])", GAP, text)
