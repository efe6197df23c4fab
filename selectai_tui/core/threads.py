"""Blocking work that may never end, kept off the event loop and out of the way of quitting."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar, TypeVarTuple

Args = TypeVarTuple("Args")
Result = TypeVar("Result")


async def in_daemon_thread(function: Callable[[*Args], Result], *args: *Args) -> Result:
    """Like `asyncio.to_thread`, whose threads the interpreter waits for at exit."""
    outcome: Future[Result] = Future()
    outcome.set_running_or_notify_cancel()  # It runs even if the caller gives up before the thread starts.

    def run() -> None:
        try:
            outcome.set_result(function(*args))
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(outcome)
