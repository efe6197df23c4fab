"""The part of a conversation's stored turns that is in memory: one unbroken run, read a page at a time."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Collection

from selectai_tui.core.backend import Backend
from selectai_tui.core.records import Position, Turn, TurnFilter

PAGE = 25
# More than the longest context, so that the turns which the model is sent always fit.
MOST_KEPT = 1200


class History:
    def __init__(self, backend: Callable[[], Backend], conversation_id: str | None) -> None:
        self._backend = backend
        self._where = TurnFilter(conversation_id)
        self._reading = asyncio.Lock()
        self._deleted: set[str] = set()  # A read that was under way must not bring these back.
        self.turns: list[Turn] = []
        self.loaded = conversation_id is None
        self.last_profile: str | None = None  # The newest turn's, wherever the user is reading.
        self.has_older = False
        self.has_newer = False

    @property
    def at_latest(self) -> bool:
        return self.loaded and not self.has_newer

    async def load(self) -> None:
        """Read the newest page, unless something is loaded or on its way."""
        async with self._reading:
            if not self.loaded:
                await self._load_latest()

    async def load_latest(self) -> None:
        async with self._reading:
            await self._load_latest()

    async def _load_latest(self) -> None:
        """Older turns stay if they join on to the newest page."""
        page, more = await self._read(newest_first=True)
        self.last_profile = next((turn.profile for turn in reversed(page) if turn.profile), None)
        if more and any(turn.id == page[0].id for turn in self.turns):
            older = [turn for turn in self.turns if turn.position < page[0].position]
            page, more = older + page, self.has_older or not older
        self._keep(page, has_older=more, has_newer=False)

    async def load_earliest(self) -> None:
        async with self._reading:
            page, more = await self._read(newest_first=False)
            self._keep(page, has_older=False, has_newer=more)

    async def load_around(self, position: Position) -> None:
        await self.load()
        async with self._reading:
            older, has_older = await self._read(newest_first=True, past=position)
            past = older[-1].position if older else None
            newer, has_newer = await self._read(newest_first=False, past=past)
            self._keep(older + newer, has_older=has_older, has_newer=has_newer)

    async def load_older(self) -> None:
        async with self._reading:
            if self.has_older:
                past = self.turns[0].position if self.turns else None
                page, more = await self._read(newest_first=True, past=past)
                turns = page + self.turns
                cut = len(turns) > MOST_KEPT
                self._keep(turns[:MOST_KEPT], has_older=more, has_newer=self.has_newer or cut)

    async def load_newer(self) -> None:
        async with self._reading:
            if self.has_newer:
                past = self.turns[-1].position if self.turns else None
                page, more = await self._read(newest_first=False, past=past)
                self._keep(self.turns + page, has_older=self.has_older, has_newer=more)

    def forget(self, turn_ids: Collection[str]) -> None:
        self._deleted.update(turn_ids)
        self.turns = [turn for turn in self.turns if turn.id not in self._deleted]

    async def _read(self, *, newest_first: bool, past: Position | None = None) -> tuple[list[Turn], bool]:
        """One page, oldest first, and whether more lies beyond it."""
        if self._where.conversation_id is None:
            return [], False
        found = await self._backend().list_turns(
            self._where, limit=PAGE + 1, newest_first=newest_first, past=past
        )
        page = found[:PAGE]
        return page[::-1] if newest_first else page, len(found) > PAGE

    def _keep(self, turns: list[Turn], *, has_older: bool, has_newer: bool) -> None:
        self.turns = [turn for turn in turns[-MOST_KEPT:] if turn.id not in self._deleted]
        self.has_older = has_older or len(turns) > MOST_KEPT
        self.has_newer = has_newer
        self.loaded = True
