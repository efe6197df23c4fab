"""Runs the functions of `ui.flows` for the main screen. Each module is imported at its first use."""

from __future__ import annotations

import asyncio
import importlib
from collections.abc import Hashable
from typing import TYPE_CHECKING

from selectai_tui.ui.keys import MAIN, PROMPT, SIDEBAR, TRANSCRIPT

if TYPE_CHECKING:
    from selectai_tui.ui.main_screen import MainScreen

_MODULES = {key.id: key.flow for group in (MAIN, PROMPT, TRANSCRIPT, SIDEBAR) for key in group.keys}


class FlowRunner:
    def __init__(self, screen: MainScreen) -> None:
        self._screen = screen
        self._running: dict[tuple[str, Hashable], asyncio.Event] = {}

    @property
    def running(self) -> set[str]:
        return {name for name, _ in self._running}

    def start_for_key(self, id: str) -> None:
        """The next key waits until the flow has ended or opened its dialog."""
        if (id, chat := self._screen.workspace.current) not in self._running:
            self.start(_MODULES[id], id, once_for=chat)
            self._running[id, chat] = self._screen.app.hold_keys()

    def release_keys(self) -> None:
        for hold in self._running.values():
            hold.set()

    def start(self, module: str, name: str, *arguments: object, once_for: Hashable = None) -> None:
        """Does nothing while the same flow is still running with the same `once_for`."""

        async def run() -> None:
            try:
                flow = getattr(importlib.import_module(f"selectai_tui.ui.flows.{module}"), name)
                await flow(self._screen, *arguments)
            except Exception as error:
                self._screen.report(error)
            finally:
                self._running.pop((name, once_for)).set()

        if (name, once_for) not in self._running:
            self._running[name, once_for] = asyncio.Event()
            self._screen.run_worker(run, name, description=name)  # type: ignore[arg-type]
