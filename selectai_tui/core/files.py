"""Paths as people give them, and folders that only their owner can open."""

from __future__ import annotations

import os
import re
from pathlib import Path


def expanded(path: str | Path) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111  # Path's own raises for ~nobody.


def typed_path(text: str) -> Path:
    """A path as it is typed, or pasted in quotes, or dropped on the terminal, made absolute."""
    text = text.strip()
    if os.sep == "/":  # Terminals quote a dropped path for the shell, in one of these two ways.
        text = text.replace("'\\''", "'") if text.startswith("'") else re.sub(r"\\(\W)", r"\1", text)
    return expanded(text.strip("'\"")).absolute()


def make_private_folder(folder: Path) -> None:
    """Missing parents are private too, which `mkdir(parents=True)` does not make them."""
    for missing in [parent for parent in reversed(folder.parents) if not parent.exists()]:
        missing.mkdir(mode=0o700, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)
