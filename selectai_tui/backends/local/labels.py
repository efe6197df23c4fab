"""Titles and descriptions, written by the model while no answer is waiting for it."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from selectai_tui.backends.local.client import ModelClient, Request
from selectai_tui.backends.local.store import Store
from selectai_tui.core.attributes import TITLE_BYTES
from selectai_tui.core.errors import SelectAIError
from selectai_tui.core.records import Attributes, TurnFilter
from selectai_tui.core.text import one_line

TITLE = Request(
    "Write a title of two to five words for the user's message. Do not answer it.",
    (),
    "",
    (
        ("Message: How do I get red wine out of a carpet?", "Title: Removing wine stains"),
        ("Message: I moved to Oslo last week.", "Title: Moving to Oslo"),
        ("Message: how many tickets were closed in May", "Title: Tickets closed in May"),
    ),
)
DESCRIPTION = Request(
    "Say in one short sentence what the user's messages are about. Do not answer them.",
    (),
    "",
    (
        (
            "Message: How do I get red wine out of a carpet?",
            "About: How to clean a wine stain from a carpet.",
        ),
        ("Message: I moved to Oslo. / Is it cold there?", "About: The user's move to Oslo, and its weather."),
    ),
)
_EXAMPLES_TOPICS = ("oslo", "wine", "carpet", "tickets")
_SOURCE_TURNS = 5
_SOURCE_CHARACTERS = 200


class Labeller:
    def __init__(self, store: Store, model: ModelClient) -> None:
        self._store = store
        self._model = model
        self._waiting: list[str] = []
        self._task: asyncio.Task[None] | None = None
        self._settled = asyncio.Event()
        self._settled.set()

    @contextmanager
    def giving_way(self) -> Iterator[None]:
        """Stop writing while a prompt is answered: a small server does one thing at a time."""
        self._pause()
        try:
            yield
        finally:
            if self._waiting and not self._task:
                self._task = asyncio.create_task(self._work())

    async def consider(self, conversation_id: str) -> None:
        """Call after storing a turn, within `giving_way`."""
        if await self._store.labels_due(conversation_id):
            self._waiting.append(conversation_id)
            self._settled.clear()

    async def settle(self) -> None:
        await self._settled.wait()

    def close(self) -> None:
        self._pause()
        self._waiting.clear()
        self._settled.set()

    def _pause(self) -> None:
        if self._task:
            self._task.cancel()
        self._task = None

    async def _work(self) -> None:
        while self._waiting:
            with suppress(SelectAIError):  # They stay due, and are tried again after the next prompt.
                await self._label(self._waiting[0])
            del self._waiting[0]
        self._task = None
        self._settled.set()

    async def _label(self, conversation_id: str) -> None:
        while due := await self._store.labels_due(conversation_id):
            turns = await self._store.list_turns(TurnFilter(conversation_id), limit=_SOURCE_TURNS)
            if not turns:
                return
            prompts = [one_line(turn.prompt, _SOURCE_CHARACTERS) for turn in reversed(turns)]
            title = description = None
            if due.title:
                title = (await self._write(TITLE, prompts[0], 60)).rstrip(".")
                title = title.encode()[:TITLE_BYTES].decode(errors="ignore")
            if due.description:
                description = await self._write(DESCRIPTION, " / ".join(prompts), 160)
            await self._store.save_labels(Attributes(title or None, description or None), turns, due.asked)

    async def _write(self, task: Request, message: str, limit: int) -> str:
        reply = await self._model.complete(task._replace(prompt=f"Message: {message}"), limit=limit + 20)
        line = reply.text.strip().partition("\n")[0]
        if any(word in line.lower() and word not in message.lower() for word in _EXAMPLES_TOPICS):
            line = message  # A small model may borrow from its examples.
        return one_line(re.sub(r"(?i)^\W*(title|about):", "", line).strip(' "“”*#'), limit)
