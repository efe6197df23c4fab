"""Editing a text in the user's own editor."""

from __future__ import annotations

import asyncio
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from textual.app import App

from selectai_tui.core.errors import SelectAIError
from selectai_tui.core.threads import in_daemon_thread

_KEPT = "Your draft is as it was."


async def edit_outside(app: App[Any], text: str) -> str:
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR")
    editor = editor or ("notepad" if sys.platform == "win32" else "vi")
    # No frame may be written while the editor has the terminal, and `suspend` must not see an exception.
    with app.batch_update(), app.suspend() if not app.is_headless else app.batch_update():
        (outcome,) = await asyncio.gather(in_daemon_thread(_edit, editor, text), return_exceptions=True)
    app.screen.refresh(layout=True)
    if isinstance(outcome, subprocess.CalledProcessError):
        raise SelectAIError(f"{editor} ended with status {outcome.returncode}.", _KEPT)
    if isinstance(outcome, BaseException):
        raise SelectAIError(f"{editor} failed: {outcome}.", f"{_KEPT} Check $VISUAL and $EDITOR.")
    return outcome


def _edit(editor: str, text: str) -> str:
    # A private folder, so that the editor's swap and backup files go when it does.
    with tempfile.TemporaryDirectory(prefix="selectai-tui-") as folder:
        path = Path(folder, "prompt.md")
        path.write_text(text, encoding="utf-8")
        words = [word.strip('"') for word in shlex.split(editor, posix=sys.platform != "win32")]
        subprocess.run([*words, path], check=True)
        edited = path.read_text(encoding="utf-8-sig")
    return edited if text.endswith("\n") else edited.removesuffix("\n")
