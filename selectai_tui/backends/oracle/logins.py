"""Where connections come from: standalone or out of the driver's pool, one login at a time."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from copy import copy
from typing import Any

import oracledb

from selectai_tui.backends.oracle import errors
from selectai_tui.backends.oracle.hosts import Answers, known_hosts, look_up_hosts
from selectai_tui.backends.oracle.line import PING_SECONDS, Call, Line, LineLost, TimedOut
from selectai_tui.core.errors import ConnectFailed, LoginRejected

LOGIN_SECONDS = 20.0
POOL_SIZE = 12
_POOL_IDLE = 2


class Logins:
    def __init__(self, params: oracledb.PoolParams) -> None:
        # With any increment the pool logs in twice for one request, and so tries a wrong password twice.
        params.set(min=0, max=POOL_SIZE, increment=0)
        params.set(ping_interval=-1)  # A `Line` pings for itself.
        self.user = str(params.user)
        self._params = params
        self._hosts: Answers = {}
        self._turn = asyncio.Lock()
        self._rejection: LoginRejected | None = None
        self._pool: oracledb.AsyncConnectionPool | None = None
        self._pool_tasks: set[asyncio.Task[Any]] = set()
        self._lines: list[Line] = []
        self._lent: set[Line] = set()  # Out of the current pool.

    async def connect(self, call: Call) -> Line:
        return await self._log_in(call, self._connect)

    async def acquire(self, call: Call) -> Line:
        """A pooled line. Ask for no more than `POOL_SIZE` at once, and give each one back."""
        line = await self._log_in(call, self._acquire)
        self._lent.add(line)
        return line

    async def release(self, line: Line) -> None:
        if self._pool is None or line not in self._lent:
            line.cut()
            return
        self._lent.remove(line)
        if line.is_open and self._pool.opened - len(self._lent) <= _POOL_IDLE:
            with suppress(LineLost, TimedOut, oracledb.Error):
                await line.run(self._pool.release, PING_SECONDS)
        else:
            line.cut()
            await self._pool.drop(line.connection)  # type: ignore[arg-type]

    def close(self) -> None:
        self._lent.clear()
        self._retire_pool()
        for line in self._lines:
            line.cut()

    async def _log_in(self, call: Call, get: Callable[[], Awaitable[Any]]) -> Line:
        async with self._turn:
            call.check_wanted()
            if self._rejection:
                raise copy(self._rejection)
            known_hosts.set(self._hosts)
            try:
                async with asyncio.timeout(LOGIN_SECONDS) as limit:
                    connection = await get()
            except (oracledb.Error, OSError) as error:
                failure = errors.translate(error, errors.LOGIN, self.user)
            else:
                return self._line_for(connection)
            if limit.expired():
                self._retire_pool()  # Its one background task may be stuck in that login for good.
                failure = ConnectFailed(
                    f"The database did not answer within {LOGIN_SECONDS:.0f} seconds.",
                    "Check the host and port, your network or VPN, and whether you need a proxy.",
                )
            if isinstance(failure, LoginRejected):
                self._rejection = copy(failure)
            raise failure

    def _line_for(self, connection: oracledb.AsyncConnection) -> Line:
        self._lines = [line for line in self._lines if line.is_open or line.is_busy]
        for line in self._lines:
            if line.carries(connection):
                line.connection = connection
                return line
        self._lines.append(Line(connection))
        return self._lines[-1]

    async def _connect(self) -> Any:
        self._hosts |= await look_up_hosts(self._params)
        return await oracledb.connect_async(params=self._params)

    async def _acquire(self) -> Any:
        if self._pool is None:
            before = asyncio.all_tasks()
            self._pool = oracledb.create_pool_async(params=self._params)
            self._pool_tasks = asyncio.all_tasks() - before
        if self._pool.opened == self._pool.busy:
            self._hosts |= await look_up_hosts(self._params)
        return await self._pool.acquire()

    def _retire_pool(self) -> None:
        """End the pool at once, which its own `close` cannot. Calls in flight carry on."""
        for line in self._lines:
            if line.connection._impl is None:  # Idle in the pool.
                line.cut()
        for task in self._pool_tasks:
            task.cancel()
        self._pool = None
        self._lent.clear()
