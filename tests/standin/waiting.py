"""Lets a test wait for something that a server thread does."""

import asyncio
import threading
from concurrent.futures import Future

PATIENCE = 30


class Watch:
    def __init__(self):
        self._lock = threading.Lock()
        self._waiters = {}

    def notify(self):
        with self._lock:
            for future, condition in list(self._waiters.items()):
                if condition():
                    del self._waiters[future]
                    if future.set_running_or_notify_cancel():
                        future.set_result(None)

    async def until(self, condition):
        future = Future()
        with self._lock:
            self._waiters[future] = condition
        self.notify()
        await asyncio.wait_for(asyncio.wrap_future(future), PATIENCE)


class Gate:
    """Stops calls until it is released: `await gate.arrived`, `gate.release()`, `await gate.finished`."""

    def __init__(self, watch):
        self._watch = watch
        self._open = threading.Event()
        self._entered, self._left = [], []

    @property
    def arrived(self):
        return self._watch.until(lambda: self._entered)

    @property
    def finished(self):
        """Every call that arrived has ended: stored, failed or interrupted."""
        return self._watch.until(lambda: len(self._left) == len(self._entered) > 0)

    def release(self):
        self._open.set()

    def enter(self, session):
        self._entered.append(session.sid)
        session.after_call.callback(self._leave, session)
        self._watch.notify()
        session.line.wait(event=self._open)

    def _leave(self, session):
        self._left.append(session.sid)
        self._watch.notify()
