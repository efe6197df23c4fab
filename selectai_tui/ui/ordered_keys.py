"""Keys take effect in the order they were typed.

Textual inserts a character at once, but runs a binding only after its key has bubbled back up to the app.
When keys come in a burst, as they do over SSH, later characters overtake Enter and Backspace, or land in
the screen that an earlier key is about to cover.
"""

from __future__ import annotations

import asyncio
import time
from contextlib import suppress

from textual import events
from textual.app import App
from textual.message_pump import MessagePump

_LONGEST_HOLD = 0.08
_PATIENCE = 0.5  # A widget that is being removed never answers.


class OrderedKeysApp(App[None]):
    _after_binding = False
    _hold: asyncio.Event | None = None
    last_key_time = 0.0

    def hold_keys(self) -> asyncio.Event:
        """Keep later keys back until the event is set, or for a moment: a dialog may be on its way."""
        self._hold = asyncio.Event()
        asyncio.get_running_loop().call_later(_LONGEST_HOLD, self._hold.set)
        return self._hold

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            self.last_key_time = time.monotonic()
            if self._after_binding:
                await self._catch_up()
            self._after_binding = False
            if isinstance(event, events.Key) and not self._is_typing(event):
                self.app_focus = self._after_binding = True
                await self._catch_up()
                if await self._check_bindings(event.key, True) or await self._check_bindings(event.key):
                    return
        await super().on_event(event)

    def _is_typing(self, event: events.Key) -> bool:
        return self.focused is not None and self.focused.check_consume_key(event.key, event.character)

    async def _catch_up(self) -> None:
        """Wait until the screen and the focused widget have dealt with all that came before."""
        screen = None
        while screen is not self.screen or self._hold:
            if hold := self._hold:
                await hold.wait()
                self._hold = None if self._hold is hold else self._hold
            screen = self.screen
            if self.focused:
                await _drained(self.focused)
            await _drained(screen)


async def _drained(pump: MessagePump) -> None:
    done = asyncio.Event()
    if pump.call_later(done.set):
        with suppress(TimeoutError):
            await asyncio.wait_for(done.wait(), _PATIENCE)
