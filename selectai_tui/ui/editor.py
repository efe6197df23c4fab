"""Editing a text in the user's own editor."""

from __future__ import annotations

import os
import shlex
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

from textual.app import App

from selectai_tui.core.errors import SelectAIError
from selectai_tui.core.threads import in_daemon_thread

_KEPT = "Your draft is as it was."


class Editing:
    """`take` is given the edited text. Its file is in a private folder, which goes with any swap files."""

    def __init__(self, text: str, take: Callable[[str], None]) -> None:
        self._text = text
        self._take = take
        self._folder = tempfile.TemporaryDirectory(prefix="selectai-tui-", ignore_cleanup_errors=True)
        self._path = Path(self._folder.name, "prompt.md")

    async def run(self, app: App[Any]) -> None:
        editor = os.environ.get("VISUAL") or os.environ.get("EDITOR")
        editor = editor or ("notepad" if sys.platform == "win32" else "vi")
        before = signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C is for the editor.
        # No frame may be written while the editor has the terminal.
        with app.batch_update(), nullcontext() if app.is_headless else app.suspend():
            outcome = await in_daemon_thread(self._edit, editor)
        signal.signal(signal.SIGINT, before)
        app.screen.refresh(layout=True)
        await in_daemon_thread(self._folder.cleanup)
        if isinstance(outcome, SelectAIError):
            raise outcome
        if outcome == self._text:
            app.notify("Nothing was changed. An editor with its own window needs its --wait option.")
        self._take(outcome)

    def salvage(self) -> None:
        """When the app has to end first: keep what the editor has saved. Blocks."""
        with suppress(OSError, ValueError), self._folder:
            self._take(self._read())

    def _edit(self, editor: str) -> str | SelectAIError:
        """Returns its error, since `suspend` would not give the terminal back after an exception."""
        try:
            self._path.write_text(self._text, encoding="utf-8")
            words = [word.strip('"') for word in shlex.split(editor, posix=sys.platform != "win32")]
            status = subprocess.run([*words, self._path], check=False).returncode
            return SelectAIError(f"{editor} ended with status {status}.", _KEPT) if status else self._read()
        except (OSError, ValueError) as error:
            return SelectAIError(f"{editor} failed: {error}.", f"{_KEPT} Check $VISUAL and $EDITOR.")

    def _read(self) -> str:
        edited = self._path.read_text(encoding="utf-8-sig", errors="replace")
        return edited if self._text.endswith("\n") else edited.removesuffix("\n")
