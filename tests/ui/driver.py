"""Uses the whole app as a person would, and waits on its messages and frames rather than on the clock."""

import asyncio
from contextlib import asynccontextmanager
from pathlib import Path

from textual import events
from textual.keys import _character_to_key, key_to_character
from textual.screen import Screen

from selectai_tui import ui
from selectai_tui.connecting import choose_target
from selectai_tui.core.exchanges import State
from selectai_tui.settings.config import load_config
from selectai_tui.ui.app import SelectAIApp
from selectai_tui.ui.link import Link
from selectai_tui.ui.ordered_keys import OrderedKeysApp
from selectai_tui.ui.themes import DEFAULT_THEME, load_theme

PATIENCE = 20


class Driver:
    def __init__(self, app):
        self.app = app
        self.pilot = None
        self.stirred = asyncio.Event()
        app.post_display_hook = self.stirred.set

    @property
    def main(self):
        return self.app.main

    @property
    def workspace(self):
        return self.main.workspace

    @property
    def chat(self):
        return self.workspace.current

    @property
    def draft(self):
        return self.main.prompt.whole_text

    @property
    def toasts(self):
        return " | ".join(toast.message for toast in self.app._notifications)

    @property
    def lines(self):
        """What the top screen shows."""
        return [strip.text for strip in self.app.screen._compositor.render_strips()]

    @property
    def text(self):
        return "\n".join(self.lines)

    def pane(self, widget):
        return "\n".join(strip.text for strip in widget.render_lines(widget.outer_size.region))

    @property
    def transcript(self):
        return self.pane(self.main.transcript)

    @property
    def sidebar(self):
        return self.pane(self.main.sidebar)

    def on(self, screen_name):
        return type(self.app.screen).__name__ == screen_name and self.app.screen.is_mounted

    async def press(self, *keys):
        """All in one burst, as over SSH."""
        for key in keys:
            name = _character_to_key(key) if len(key) == 1 else key
            self.app.post_message(events.Key(name, key if len(key) == 1 else key_to_character(key)))
        await self.handled()

    async def paste(self, text):
        self.app.post_message(events.Paste(text))
        await self.handled()

    async def handled(self):
        done = asyncio.Event()
        if self.app.call_later(done.set):
            await asyncio.wait_for(done.wait(), PATIENCE)
            await self.app._catch_up()

    async def until(self, condition, what="", patience=PATIENCE):
        try:
            async with asyncio.timeout(patience):
                while not condition():
                    self.stirred.clear()
                    await self.stirred.wait()
        except TimeoutError:
            raise AssertionError(f"Never happened: {what}\n{self.text}\nToasts: {self.toasts}") from None

    async def see(self, text):
        await self.until(lambda: text in self.text, text)

    async def told(self, text):
        await self.until(lambda: text in self.toasts, text)

    async def reach(self, screen_name):
        await self.until(lambda: self.on(screen_name), screen_name)
        await self.handled()

    async def result(self):
        """What a `Host`'s screen or flow ended with."""
        await self.until(lambda: self.app.flow.is_finished, "the end")
        return self.app.flow.result

    async def ready(self):
        await self.until(
            lambda: self.workspace.profiles is not None and self.workspace.wholly_listed.is_set()
        )

    async def quiet(self):
        """Wait until no call is under way."""
        while work := [*self.workspace._tasks, *(w._task for w in self.app.workers if not w.is_finished)]:
            await asyncio.wait(work, timeout=PATIENCE)
            await self.handled()

    async def ask(self, prompt, patience=PATIENCE):
        """Send, and wait until the answer's turn has been read back."""
        count = len(self.chat.exchanges)
        await self.press(*prompt, "enter")
        await self.until(lambda: self._answered(count), prompt, patience)
        return self.chat.exchanges[-1].answer

    def _answered(self, count):
        last = self.chat.exchanges[-1] if len(self.chat.exchanges) >= max(count, 1) else None
        stored = last and (self.chat.temporary or (last.turn_id and self.workspace.info(self.chat.id)))
        return stored and last.state is State.IDLE and not self.draft

    async def open(self, title):
        await self.press("ctrl+o", *title, "enter")
        await self.until(
            lambda: self.workspace.title(self.chat).startswith(title) and self.chat.history.loaded
        )

    async def command(self, text):
        await self.press("ctrl+p", *text, "enter")

    async def agree(self, screen_name="Confirm"):
        await self.reach(screen_name)
        await self.press("tab", "enter")


class Host(OrderedKeysApp):
    """Holds one screen, or one flow (a function of the app), with the real app's styles."""

    CSS_PATH = Path(ui.__file__).with_name("app.tcss")

    def __init__(self, start, theme=DEFAULT_THEME):
        super().__init__()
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
        super().notify(message, **{**options, "markup": False})


@asynccontextmanager
async def driving(driver, size=(80, 24), **options):
    async with driver.app.run_test(
        size=size, message_hook=lambda _: driver.stirred.set(), **options
    ) as pilot:
        driver.pilot = pilot
        yield driver


@asynccontextmanager
async def running(size=(120, 40), *, ready=True, local=False, connection=None, toasts=False, **link_options):
    config = load_config()
    link = Link(choose_target(config, connection, local), **link_options)
    link.open()
    driver = Driver(SelectAIApp(config, link))
    changed = driver.main.chat_changed  # Not every change makes a frame.
    driver.main.chat_changed = lambda chat: (changed(chat), driver.stirred.set())
    async with driving(driver, size, notifications=toasts):
        if ready:
            await driver.ready()
        yield driver
