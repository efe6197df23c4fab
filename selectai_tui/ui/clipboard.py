"""Copying by every route there is, since none of them works everywhere."""

from __future__ import annotations

import os
import subprocess
from contextlib import suppress
from typing import Any

from textual.app import App

from selectai_tui.core.threads import in_daemon_thread


def copy(app: App[Any], text: str, what: str) -> None:
    """`what` names the text in the toast: "the reply"."""
    app.copy_to_clipboard(text)  # OSC 52, which crosses SSH but is never acknowledged.

    async def confirm() -> None:
        if await in_daemon_thread(_copy_with_programs, text):
            app.notify(f"Copied {what}.")
        else:
            app.notify(f"Sent {what} to the terminal's clipboard. Some terminals ignore that.")

    app.run_worker(confirm(), description="copy")


def _copy_with_programs(text: str) -> bool:
    """Whether the clipboard in front of the user is known to hold the text."""
    import pyperclip

    if "TMUX" in os.environ:  # By default tmux passes on its own buffer, but not a program's OSC 52.
        with suppress(OSError, subprocess.SubprocessError):
            command = ["tmux", "load-buffer", "-w", "-"]
            subprocess.run(command, input=text.encode(), capture_output=True, timeout=5, check=False)
    with suppress(pyperclip.PyperclipException, OSError):
        copy_text, paste_text = pyperclip.determine_clipboard()
        copy_text(text)
        return bool(paste_text() == text) and "SSH_CONNECTION" not in os.environ
    return False
