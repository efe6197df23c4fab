"""Deleting turns, with a report that comes from reading them again."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence
from typing import NamedTuple

from selectai_tui.core.backend import DELETE_BATCH, Backend
from selectai_tui.core.errors import SelectAIError, explain
from selectai_tui.core.records import Turn
from selectai_tui.core.text import plural

NO_TAKING_BACK = "Deleting cannot take back what a model has already been sent."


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
