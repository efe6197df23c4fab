"""An app that holds one screen or flow, and a way to use it as a person would."""

import asyncio

from textual import events
from textual.keys import _character_to_key, key_to_character
from textual.screen import Screen

from selectai_tui.ui.ordered_keys import OrderedKeysApp
from selectai_tui.ui.themes import DEFAULT_THEME, load_theme


class Host(OrderedKeysApp):
    def __init__(self, start, css_path, theme=DEFAULT_THEME):
        super().__init__(css_path=css_path)
        self.animation_level = "none"
        self.register_theme(load_theme(theme))
        self.theme = theme
        self.toasts = []
        self._start = start

    def on_mount(self):
        is_screen = isinstance(self._start, Screen)
        self.flow = self.run_worker(self._open() if is_screen else self._start(self))

    async def _open(self):
        return await self.push_screen_wait(self._start)

    def notify(self, message, **options):
        self.toasts.append(message)
        super().notify(message, **options)


class Driver:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def text(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    async def press(self, *keys):
        """In one burst, as over a slow link."""
        for key in keys:
            name = key if len(key) > 1 or key.isalnum() else _character_to_key(key)
            self.app.post_message(events.Key(name, key if len(key) == 1 else key_to_character(key)))
        done = asyncio.Event()
        self.app.call_later(done.set)
        await done.wait()
        await self.pilot.pause()

    async def until(self, condition):
        try:
            async with asyncio.timeout(10):
                while not condition():
                    await self.pilot.pause()
        except TimeoutError:
            raise AssertionError(f"{self.app.toasts}\n{self.text}") from None

    async def sees(self, text):
        await self.until(lambda: text in self.text)

    async def result(self):
        await self.until(lambda: self.app.flow.is_finished)
        return self.app.flow.result
