"""Which connection serves a call, and what a lost one means for it.

The connection that proved the password is kept for quick reads. Everything else goes to the pool, but
until the pool is warmed up a lone call borrows that first connection, to save a login.
"""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager
from typing import Any, NamedTuple

import oracledb

from selectai_tui.backends.oracle import errors
from selectai_tui.backends.oracle.line import (
    CALL_SECONDS,
    MODEL_SECONDS,
    Call,
    Line,
    LineLost,
    Result,
    TimedOut,
    Work,
    spawn,
)
from selectai_tui.backends.oracle.logins import POOL_SIZE, Logins
from selectai_tui.core.errors import ConnectFailed, OutcomeUnknown, SelectAIError


class Kind(NamedTuple):
    rules: errors.Rules
    seconds: float
    repeatable: bool = False
    quick: bool = False


READ = Kind(errors.VIEWS, CALL_SECONDS, repeatable=True, quick=True)
SCAN = Kind(errors.VIEWS, MODEL_SECONDS, repeatable=True)
QUERY = Kind(errors.QUERY, MODEL_SECONDS, repeatable=True)
WRITE = Kind(errors.PACKAGE, CALL_SECONDS)
MODEL = Kind(errors.PACKAGE, MODEL_SECONDS)

# An abandoned quick read usually ends by itself, sooner than an interrupt would end it.
_READ_PATIENCE = 0.5
_PASSES_TO_SEE_A_CLOSE = 8


class Connections:
    def __init__(self, logins: Logins) -> None:
        self._logins = logins
        self._reader: Line | None = None
        self._reader_turn = asyncio.Lock()
        self._reader_lent = False
        self._warm = False
        self._warming = asyncio.Lock()
        self._places = asyncio.Semaphore(POOL_SIZE)
        # One pooled line is held back between calls: from 23ai on, releasing it costs a round trip.
        self._spare: Line | None = None
        self._tasks: set[asyncio.Task[Any]] = set()
        self._closed = False

    async def open(self) -> None:
        try:
            await self.run(_nothing, READ)
        except BaseException:
            await self.close()
            raise

    async def warm_up(self) -> None:
        async def fill_spare() -> None:
            async with self._warming, self._pooled(call):
                self._warm = True

        call = Call()
        await self.supervise(call, fill_spare(), READ)

    async def standalone(self) -> Line:
        async def connect() -> Line:
            line = await self._logins.connect(call)
            if call.abandoned:
                line.cut()
            return line

        call = Call()
        return await self.supervise(call, connect(), READ)

    async def run(self, work: Work[Result], kind: Kind) -> Result:
        call = Call(_READ_PATIENCE if kind.quick else 0)
        return await self.supervise(call, self._attempts(call, work, kind), kind)

    async def supervise(self, call: Call, steps: Coroutine[Any, Any, Result], kind: Kind) -> Result:
        """Run `steps` on a task of their own, and raise only our errors, with nothing chained."""
        task = self._spawn(steps)
        await call.finish(task)
        if task.cancelled():
            raise _lost(kind, LineLost()) if call.sent and not kind.repeatable else _closed()
        if (error := task.exception()) is None:
            return task.result()
        if isinstance(error, LineLost | TimedOut):
            raise _lost(kind, error)
        raise errors.translate(error, kind.rules, self._logins.user)

    async def close(self) -> None:
        self._closed = True
        self._logins.close()
        for task in self._tasks:
            task.cancel()
        await asyncio.sleep(0)  # The loop closes sockets on its next pass.

    def _spawn(self, steps: Coroutine[Any, Any, Result]) -> asyncio.Task[Result]:
        task = spawn(steps)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        if self._closed:
            task.cancel()
        return task

    async def _attempts(self, call: Call, work: Work[Result], kind: Kind) -> Result:
        if not kind.repeatable:
            # If the loop was held up (by an editor, or a script's input()), let it see closed sockets first.
            for _ in range(_PASSES_TO_SEE_A_CLOSE):
                await asyncio.sleep(0)
        try:
            return await self._attempt(call, work, kind)
        except LineLost:
            if not kind.repeatable:
                raise
        return await self._attempt(call, work, kind)

    async def _attempt(self, call: Call, work: Work[Result], kind: Kind) -> Result:
        if kind.quick:
            on_reader = not self._reader_lent
        else:
            on_reader = not (self._warm or self._reader_lent or self._reader_turn.locked())
        if not on_reader:
            async with self._warming:  # That login's line is sooner than another's would be.
                pass
        async with self._reading(call, lend=not kind.quick) if on_reader else self._pooled(call) as line:
            return await call.send(line, work, kind.seconds)

    @asynccontextmanager
    async def _reading(self, call: Call, *, lend: bool) -> AsyncIterator[Line]:
        self._reader_lent |= lend
        try:
            async with self._reader_turn:
                if self._reader is None or not await self._reader.answers():
                    self._reader = await self._logins.connect(call)
                yield self._reader
        finally:
            if lend:
                self._reader_lent = False

    @asynccontextmanager
    async def _pooled(self, call: Call) -> AsyncIterator[Line]:
        async with self._places:
            spare, self._spare = self._spare, None
            line = spare or await self._logins.acquire(call)
            while not await line.answers():
                await self._logins.release(line)
                line = await self._logins.acquire(call)
            try:
                yield line
            finally:
                if line.is_open and self._spare is None:
                    self._spare = line
                else:
                    await self._logins.release(line)


async def _nothing(connection: oracledb.AsyncConnection) -> None:
    """Getting a connection is all the work."""


def _lost(kind: Kind, error: LineLost | TimedOut) -> SelectAIError:
    late, details = isinstance(error, TimedOut), str(error)
    title = (
        f"The database did not answer within {kind.seconds:.0f} seconds."
        if late
        else "The connection to the database was lost."
    )
    if not kind.repeatable:
        remedy = "The call may have taken effect all the same: look at the history before you repeat it."
        return OutcomeUnknown(title, remedy, details)
    return (SelectAIError if late else ConnectFailed)(title, "Check your network, and try again.", details)


def _closed() -> SelectAIError:
    return ConnectFailed("This connection has been closed.", "Connect again.")
