"""One connection, and calls on it that a caller can walk away from.

Cancelling a task that is inside the driver makes it wait for the server, without a limit. So each call
runs on a task of its own, which is interrupted, given a moment to end, and then has its line cut.
"""

from __future__ import annotations

import asyncio
import logging
import time
import types
from collections.abc import Awaitable, Callable, Coroutine, Generator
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


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """The driver trips over data that arrives just as a login is cancelled. That socket is closed anyway."""
    stale = isinstance(record.exc_info, tuple) and isinstance(record.exc_info[1], asyncio.InvalidStateError)
    return not (stale and "oracledb" in record.getMessage())


logging.getLogger("asyncio").addFilter(_is_worth_logging)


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


class LineLost(Exception):
    """The line closed during a call. Holds the driver's message, if it gave one."""


class TimedOut(Exception):
    """A call outlasted its limit, and was interrupted."""


class Line:
    def __init__(self, connection: oracledb.AsyncConnection) -> None:
        connection.autocommit = True
        connection.module = PROGRAM
        self.connection = connection
        # The public `terminate` forgets the connection, after which its pool could never drop it.
        self._socket: Any = connection._impl
        self._used = time.time()  # Unlike the monotonic clock, this counts a laptop's sleep.
        self._timer: asyncio.TimerHandle | None = None
        self._stopped = False
        self._awaited: asyncio.Future[Any] | None = None

    @property
    def is_open(self) -> bool:
        """False as soon as either side has closed the socket. Costs no round trip."""
        return bool(self._socket.get_is_healthy())

    @property
    def is_busy(self) -> bool:
        return self._timer is not None

    def carries(self, connection: oracledb.AsyncConnection) -> bool:
        """A pool wraps the same socket in a new connection object each time."""
        return self._socket is connection._impl

    async def answers(self) -> bool:
        """Whether the line is still good. A firewall drops an idle one without telling either side."""
        if self.is_open and time.time() - self._used > PING_AFTER_SECONDS:
            with suppress(LineLost, TimedOut, oracledb.Error):
                await self.run(lambda connection: connection.ping(), PING_SECONDS)
                return True
        elif self.is_open:
            return True
        self.cut()
        return False

    async def run(self, work: Work[Result], seconds: float) -> Result:
        self._stopped = False
        self._after(seconds, self._stop)
        try:
            result = await self._while_open(work)
            if self._stopped:  # The interrupt came too late for this call, and might hit the next.
                self.cut()
            return result
        except Exception as error:
            dead = not self.is_open or (isinstance(error, oracledb.Error) and error.args[0].is_session_dead)
            if dead:
                self.cut()
            if dead or self._stopped:
                raise (TimedOut if self._stopped else LineLost)(str(error)) from None
            raise
        finally:
            self._clear_timer()
            self._used = time.time()

    def stop_after(self, seconds: float) -> None:
        """Interrupt the call in flight then, and cut the line if that does not end it."""
        if not self._stopped:
            self._after(seconds, self._stop)

    def cut(self) -> None:
        """Close the socket, without a logoff that would wait for the server."""
        self._socket.terminate()
        # Closing TLS waits for the server too, and the driver would not wake before that.
        if self._awaited and not self._awaited.done():
            self._awaited.set_exception(ConnectionError())

    def _stop(self) -> None:
        self._stopped = True
        self._after(GRACE_SECONDS, self.cut)
        if self.is_open:
            self.connection.cancel()

    def _after(self, seconds: float, action: Callable[[], None]) -> None:
        self._clear_timer()
        self._timer = asyncio.get_running_loop().call_later(seconds, action)

    def _clear_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = None

    @types.coroutine
    def _while_open(self, work: Work[Result]) -> Generator[Any, None, Result]:
        """Await the work, but never let it carry on once the socket has closed.

        The driver does not check between two steps of a call, and crashes the process (a segmentation
        fault). That is also why its `call_timeout` is not used: on Python 3.11 it moves the steps to
        another task, out of our sight.
        """
        if not self.is_open:
            raise ConnectionError
        steps = work(self.connection).__await__()
        failure: BaseException | None = None
        while True:
            try:
                self._awaited = steps.throw(failure) if failure else steps.send(None)
            except StopIteration as end:
                result: Result = end.value
                return result
            try:
                yield self._awaited
                failure = None if self.is_open else ConnectionError()
            except BaseException as error:
                failure = error
            self._awaited = None
            if not self.is_open:
                self.cut()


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
                self._line.stop_after(self._patience)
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
