"""A list that reads its rows from the database as they are needed, with one query in flight at most."""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncIterator, Sequence
from typing import ClassVar

from textual.message import Message

from selectai_tui.core.errors import SelectAIError, explain
from selectai_tui.core.text import one_line
from selectai_tui.ui.widgets.lines import Item, LineList

TYPING_PAUSE = 0.25

Pages = AsyncIterator[tuple[Sequence[Item], bool]]  # Some rows, and whether more may follow.


class PagedList(LineList[Item]):
    AHEAD: ClassVar[int] = 10  # Rows that are read beyond those in view.

    class Progressed(Message):
        """Rows came or went, or the reading ended."""

    def __init__(self, *, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self.error: SelectAIError | None = None
        self.wants_all = False
        self._rows: list[Item] = []
        self._pages: Pages[Item] | None = None
        self._if_none = ""
        self._not_before = 0.0
        self._wake = asyncio.Event()

    @property
    def unfinished(self) -> bool:
        return self._pages is not None

    @property
    def reading(self) -> bool:
        last_in_view = max(self.cursor, int(self.scroll_y + self.size.height) // self.ITEM_HEIGHT)
        return self.unfinished and (self.wants_all or len(self._rows) < last_in_view + self.AHEAD)

    def start(self, pages: Pages[Item] | None, if_none: str, pause: float = 0) -> None:
        """Forget the rows, and read `pages` once the pause and any query in flight are over."""
        self._pages, self._if_none, self._not_before = pages, if_none, time.monotonic() + pause
        self.error, self.wants_all = None, False
        self.scroll_to(y=0, animate=False, immediate=True)
        self.replace_rows([], 0)

    def replace_rows(self, rows: list[Item], cursor: int | None = None) -> None:
        self._rows = rows
        if self.error:
            self.empty = f"✗ {one_line(self.error.title)}\n{one_line(self.error.remedy)}"
        else:
            self.empty = "Looking…" if self.unfinished else self._if_none
        self.set_items(rows, cursor)
        self.post_message(self.Progressed())
        self.read_on()

    def read_on(self) -> None:
        self._wake.set()

    def on_mount(self) -> None:
        self.watch(self, "scroll_y", self.read_on)
        self.run_worker(self._read(), description="paging")

    def on_resize(self) -> None:
        self.read_on()

    def arrived(self, page: Sequence[Item]) -> None:
        self._rows += page

    async def _read(self) -> None:
        # A query that is no longer wanted is waited for: the database may ignore an interrupt.
        while True:
            self._wake.clear()
            if not (self.reading and (pages := self._pages)):
                await self._wake.wait()
            elif (pause := self._not_before - time.monotonic()) > 0:
                await asyncio.sleep(pause)
            else:
                await self._read_page(pages)

    async def _read_page(self, pages: Pages[Item]) -> None:
        page: Sequence[Item] = ()
        more, error = False, None
        try:
            page, more = await anext(pages)
        except Exception as failure:
            error = explain(failure)
        if pages is not self._pages:
            return
        self.arrived(page)
        if not more:
            self._pages, self.error = None, error
        if error and self._rows:
            self.notify(one_line(str(error)), title="The list is incomplete", severity="error")
        self.replace_rows(self._rows)
