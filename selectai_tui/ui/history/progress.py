"""A bar for work that can be stopped between its steps."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from typing import Any

from textual.app import App
from textual.widget import Widget
from textual.widgets import ProgressBar

from selectai_tui.ui.keys import DIALOG
from selectai_tui.ui.modals.dialog import Dialog, Paragraph
from selectai_tui.ui.widgets.hints import Hints


class Progress(Dialog[None]):
    def __init__(self, title: str, total: int) -> None:
        super().__init__(title, [DIALOG.pick("close")[0]._replace(label="Stop")])
        self.stop = asyncio.Event()
        self._total = total
        self._finished = False
        self._count = Paragraph(f"0 of {total:,}")
        self._bar = ProgressBar(total, show_eta=False, show_percentage=False)

    def compose_body(self) -> Iterable[Widget]:
        yield self._count
        yield self._bar

    def advance_to(self, done: int) -> None:
        if not self.stop.is_set():
            self._count.show(f"{done:,} of {self._total:,}")
            self._bar.update(progress=done)

    def action_close(self) -> None:
        """The second time, stop waiting for a database that does not answer. The outcome still follows."""
        if self.stop.is_set():
            self.close()
        else:
            self.stop.set()
            self._count.show("Stopping once the database has answered…")
            self.query_one(Hints).show([DIALOG.pick("close")[0]._replace(label="Hide")])

    def on_screen_resume(self) -> None:
        if self._finished:
            self.close()

    @asynccontextmanager
    async def shown_by(self, app: App[Any]) -> AsyncIterator[None]:
        await app.push_screen(self)
        try:
            yield
        finally:
            self._finished = True
            if app.is_running and self in app.screen_stack:
                self.close()
