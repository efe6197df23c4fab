"""Waiting for one call, with a way out."""

from __future__ import annotations

import asyncio
from collections.abc import Coroutine, Iterable
from datetime import UTC, datetime
from typing import Any, TypeVar

from textual.app import App
from textual.widget import Widget

from selectai_tui.ui.modals.dialog import Dialog, Paragraph
from selectai_tui.ui.when import waiting_since

Result = TypeVar("Result")

_QUICK = 0.05  # Seconds. A call that is done by then needs no dialog.


class Waiting(Dialog[None]):
    DEFAULT_CSS = "Waiting #dialog { width: 44; }"

    def __init__(self, title: str, task: asyncio.Task[Any]) -> None:
        super().__init__(title)
        self._work = task
        self._since = datetime.now(UTC)
        self._progress = Paragraph(" ".join(waiting_since(self._since)))

    def compose_body(self) -> Iterable[Widget]:
        yield self._progress

    def on_mount(self) -> None:
        self.set_interval(1 / 8, self._tick)
        self._work.add_done_callback(lambda _: self.call_later(self._tick))

    def _tick(self) -> None:
        self.close() if self._work.done() else self._progress.show(" ".join(waiting_since(self._since)))


async def wait_for(app: App[Any], title: str, work: Coroutine[Any, Any, Result]) -> Result | None:
    """From a worker. None if the user cancelled it."""
    task = asyncio.create_task(work)
    try:
        await asyncio.wait([task], timeout=_QUICK)
        if not task.done():
            await app.push_screen_wait(Waiting(title, task))
        return task.result() if task.done() else None
    finally:
        task.cancel()
