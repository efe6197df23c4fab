"""Unsent text, kept until it is sent. Every call blocks, and any thread may make it.

A file is never changed. A save writes a new one and then removes those that this instance has read or
written for that key, so it needs no lock and cannot remove text that another instance wrote meanwhile.
"""

from __future__ import annotations

import hashlib
import json
import os
import re
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from selectai_tui.core.records import Action, Position
from selectai_tui.settings.files import UNFINISHED, file_errors, write_private
from selectai_tui.settings.paths import drafts_dir

FORMAT = 1
NEW = "new"  # The key of a chat that has no conversation yet.

_DISTINCTIVE = 8  # A shorter text, such as "yes", turns up in drafts that were not made from it.
_SURELY = 100  # A longer one is no chance match, even inside a word.
_GAP = "[deleted]"
_ABANDONED_SECONDS = 60


class InFlight(NamedTuple):
    """A prompt that was sent, and whose outcome is not known yet."""

    text: str
    action: Action
    sent: datetime
    follows: Position | None = None  # The newest turn before it, which tells it from an earlier twin.


class Draft(NamedTuple):
    text: str = ""
    in_flight: InFlight | None = None


class Drafts:
    def __init__(self, scope: str) -> None:
        self._folder = _folder(scope)
        self._known: dict[str, list[Path]] = {}
        self._lock = threading.Lock()

    def load_all(self) -> dict[str, Draft]:
        """By key. Different texts that two instances left for one key come back joined."""
        with self._lock:
            versions: dict[str, list[Draft]] = {}
            self._known = {}
            for path, (key, draft) in self._read().items():
                versions.setdefault(key, []).append(draft)
                self._known.setdefault(key, []).append(path)
            return {key: _join(drafts) for key, drafts in versions.items()}

    def save(self, key: str, draft: Draft) -> None:
        """An empty draft leaves no file. Raises `FileProblem`."""
        with self._lock:
            self._known[key] = self._write(key, draft, self._known.get(key, []))

    def discard(self, key: str) -> None:
        self.save(key, Draft())

    def scrub(self, deleted: Iterable[str]) -> None:
        """Take these texts out of every instance's drafts."""
        texts = set(deleted)
        with self._lock:
            for path, (key, draft) in self._read().items():
                sent = draft.in_flight
                clean = Draft(scrubbed(draft.text, texts), sent)
                if sent and (rest := scrubbed(sent.text, texts)) != sent.text:
                    clean = _join([Draft(rest), Draft(clean.text)])
                if clean != draft:
                    self._write(key, clean, [path])

    def _write(self, key: str, draft: Draft, replaced: list[Path]) -> list[Path]:
        written = []
        if draft.text or draft.in_flight:
            written = [self._folder / f"{time.time_ns()}-{os.urandom(4).hex()}.json"]
            write_private(written[0], _encode(key, draft, replaced))
        _remove(replaced)
        return written

    def _read(self) -> dict[Path, tuple[str, Draft]]:
        found, leftovers = {}, set()
        for path in sorted(self._folder.glob("*")):
            # A file that is gone by now, damaged or from a newer release is left as it is.
            with suppress(OSError, ValueError, KeyError, TypeError):
                if path.suffix == UNFINISHED:
                    if time.time() - path.stat().st_mtime > _ABANDONED_SECONDS:
                        path.unlink()
                elif (stored := json.loads(path.read_bytes()))["format"] <= FORMAT:
                    found[path] = stored["key"], Draft(stored["text"], _in_flight(stored["in_flight"]))
                    leftovers.update(stored["replaces"])
        _remove(path for path in found if path.name in leftovers)
        return {path: entry for path, entry in found.items() if path.name not in leftovers}


def scrubbed(draft: str, deleted: Iterable[str]) -> str:
    """Nothing if the draft is one of these texts; else the rest of what the user wrote around them."""
    for text in sorted(filter(None, map(str.strip, deleted)), key=len, reverse=True):
        if text == draft.strip():
            return ""
        if len(text) > _SURELY and text in draft:
            draft = draft.replace(text, _GAP)
        elif len(text) >= _DISTINCTIVE and text in draft:
            draft = re.sub(rf"(?<![A-Za-z]){re.escape(text)}(?![A-Za-z])", _GAP, draft)
    return draft


def move_drafts(old_scope: str, new_scope: str) -> None:
    old, new = _folder(old_scope), _folder(new_scope)
    with file_errors("move", old):
        for path in old.glob("*.json"):
            new.mkdir(mode=0o700, exist_ok=True)
            path.replace(new / path.name)


def _folder(scope: str) -> Path:
    return drafts_dir() / hashlib.sha256(scope.encode(errors="surrogatepass")).hexdigest()[:16]


def _encode(key: str, draft: Draft, replaced: list[Path]) -> str:
    return json.dumps(
        {
            "format": FORMAT,
            "key": key,
            "text": draft.text,
            "in_flight": draft.in_flight and draft.in_flight._asdict(),
            "replaces": [path.name for path in replaced],  # In case we are killed before they are removed.
        },
        default=datetime.isoformat,
    )


def _in_flight(stored: dict[str, Any] | None) -> InFlight | None:
    if stored is None:
        return None
    follows = stored["follows"] and Position(
        datetime.fromisoformat(stored["follows"][0]), stored["follows"][1]
    )
    return InFlight(stored["text"], Action(stored["action"]), datetime.fromisoformat(stored["sent"]), follows)


def _join(drafts: list[Draft]) -> Draft:
    sent = list(dict.fromkeys(draft.in_flight for draft in drafts if draft.in_flight))
    texts = dict.fromkeys([*(earlier.text for earlier in sent[:-1]), *(draft.text for draft in drafts)])
    whole = [text for text in texts if not any(other != text and other.startswith(text) for other in texts)]
    return Draft("\n\n".join(whole), sent[-1] if sent else None)


def _remove(paths: Iterable[Path]) -> None:
    for path in paths:
        with file_errors("remove", path):
            path.unlink(missing_ok=True)
