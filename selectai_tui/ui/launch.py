"""Starting the app. Textual is imported while the connection is being made, since both take a while."""

from __future__ import annotations

import asyncio
import gc
import importlib
import os
import signal
import sys

from selectai_tui.connecting import choose_target
from selectai_tui.core.errors import InvalidInput
from selectai_tui.core.threads import in_daemon_thread
from selectai_tui.settings.config import Config, load_config
from selectai_tui.ui.link import Link


def run_app(
    connection: str | None = None, local: bool = False, profile: str | None = None, resume: bool = False
) -> int:
    gc.disable()  # Start-up makes many objects and no garbage. The app turns it on again when idle.
    gc.set_threshold(10_000)  # At Python's own, a full collection holds up every few frames.
    os.environ.setdefault("TEXTUAL_FPS", "240")  # At 60, an answer can wait 30 ms for its frame.
    sys.setswitchinterval(0.001)  # A frame takes the lock many times, each behind any working thread.
    config = load_config()
    target = choose_target(config, connection, local)
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise InvalidInput("The app needs a terminal.", "In a script, use a subcommand such as ask.")
    return asyncio.run(_run(config, Link(target, profile=profile, resume=resume)))


async def _run(config: Config, link: Link) -> int:
    link.open()
    await in_daemon_thread(importlib.import_module, "selectai_tui.ui.app")
    from selectai_tui.ui.app import SelectAIApp

    app = SelectAIApp(config, link)

    def hang_up() -> None:
        app.save_drafts()
        os._exit(128 + signal.SIGHUP)  # There is no terminal left to restore.

    if sys.platform != "win32":
        asyncio.get_running_loop().add_signal_handler(signal.SIGHUP, hang_up)
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, app.exit)
    await app.run_async()
    return app.return_code or 0
