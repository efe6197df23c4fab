"""One connection, and calls on it that a caller can walk away from.

Cancelling a task that is inside the driver makes it wait for the server, without a limit. So each call
runs on a task of its own, which is interrupted, given a moment to end, and then has its line cut.
"""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from typing import Any, TypeVar

import oracledb

from selectai_tui.backends.oracle.params import PROGRAM

Result = TypeVar("Result")
Work = Callable[[oracledb.AsyncConnection], Awaitable[Result]]

CALL_SECONDS = 60.0
MODEL_SECONDS = 600.0
GRACE_SECONDS = 2.0
PING_AFTER_SECONDS = 60
PING_SECONDS = 2.0

_running: set[asyncio.Task[Any]] = set()


def spawn(coroutine: Coroutine[Any, Any, Result]) -> asyncio.Task[Result]:
    """A task that is kept alive until it ends, and whose failure nobody has to collect."""

    def forget(task: asyncio.Task[Result]) -> None:
        _running.discard(task)
        if not task.cancelled():
            task.exception()

    task = asyncio.create_task(coroutine)
    _running.add(task)
    task.add_done_callback(forget)
    return task


class Line:
    def __init__(self, connection: oracledb.AsyncConnection) -> None:
        connection.autocommit = True
        connection.module = PROGRAM
        self.connection = connection
        # The public `terminate` forgets the connection, after which its pool could never drop it.
        self._socket: Any = connection._impl
        self._used = time.time()  # Unlike the monotonic clock, this counts a laptop's sleep.

    @property
    def is_open(self) -> bool:
        """False as soon as either side has closed the socket. Costs no round trip."""
        return bool(self._socket.get_is_healthy())

    async def answers(self) -> bool:
        """Whether the line is still good. A firewall drops an idle one without telling either side."""
        if self.is_open and time.time() - self._used > PING_AFTER_SECONDS:
            with suppress(oracledb.Error, OSError):
                await self.run(lambda connection: connection.ping(), PING_SECONDS)
                return True
        elif self.is_open:
            return True
        self.cut()
        return False

    async def run(self, work: Work[Result], seconds: float) -> Result:
        self.connection.call_timeout = int(seconds * 1000)
        try:
            return await work(self.connection)
        finally:
            self._used = time.time()

    def interrupt(self) -> None:
        if self.is_open:
            with suppress(oracledb.Error):
                self.connection.cancel()

    def cut(self) -> None:
        """Close the socket, without a logoff that would wait for the server."""
        self._socket.terminate()

    def same_socket(self, other: Line) -> bool:
        return self._socket is other._socket


class Call:
    """Work on its own task. `patience` is how long it may go on undisturbed once abandoned."""

    def __init__(self, patience: float = 0) -> None:
        self.abandoned = False
        self.sent = False
        self._patience = patience
        self._line: Line | None = None

    async def finish(self, task: asyncio.Task[Any]) -> None:
        """Wait for the task to end, however it does. Cancelling this returns at once."""
        try:
            await asyncio.wait([task])
        except asyncio.CancelledError:
            self.abandoned = True
            if self._line:
                spawn(self._stop(task, self._line))
            raise

    def check_wanted(self) -> None:
        if self.abandoned:
            raise asyncio.CancelledError

    async def send(self, line: Line, work: Work[Result], seconds: float) -> Result:
        self.check_wanted()
        self._line, self.sent = line, True
        try:
            return await line.run(work, seconds)
        finally:
            self._line = None

    async def _stop(self, task: asyncio.Task[Any], line: Line) -> None:
        if self._patience:
            await asyncio.wait([task], timeout=self._patience)
        if self._line is line:
            line.interrupt()
            await asyncio.wait([task], timeout=GRACE_SECONDS)
        if self._line is line:
            line.cut()
            task.cancel()
