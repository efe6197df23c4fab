"""Unsent text, kept until it is sent. Every call blocks, and any thread may make it.

A save writes a new file and then removes those that this instance has read or written for that key, so
it cannot remove another instance's text. An instance holds a lock while it runs, and others leave its
drafts alone until that is free.
"""

from __future__ import annotations

import hashlib
import json
import os
import threading
import time
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, suppress
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from selectai_tui.core.draft import tag
from selectai_tui.core.files import make_private_folder
from selectai_tui.core.records import Action, Attributes, Position, Turn
from selectai_tui.core.traces import Traces
from selectai_tui.settings.files import UNFINISHED, file_errors, write_private
from selectai_tui.settings.paths import drafts_dir

FORMAT = 1
NEW = "new"  # How the key of a chat that has no conversation yet begins.

_ABANDONED_SECONDS = 60


class InFlight(NamedTuple):
    """A prompt that was sent, and whose outcome is not known yet."""

    text: str
    action: Action
    sent: datetime
    follows: Position | None = None  # The newest turn before it, which tells it from an earlier twin.
    given_back: bool = False
    made_conversation: bool = False


class Draft(NamedTuple):
    text: str = ""
    in_flight: InFlight | None = None
    action: Action = Action.CHAT
    origin: int | None = None  # The `tag` of the earlier prompt that it was made from.
    attributes: Attributes | None = None  # Chosen for a conversation that has no turn yet.
    text_action: Action | None = None  # One that goes with the start of this text alone.
    text_action_reach: int = 0  # How many characters that is.

    @property
    def is_empty(self) -> bool:
        return not (self.text or self.in_flight or self.attributes)


class _Stored(NamedTuple):
    key: str
    draft: Draft
    owner: str


class Drafts:
    def __init__(self, scope: str) -> None:
        self._folder = _folder(scope)
        self._known: dict[str, list[Path]] = {}
        self._written: dict[str, tuple[object, str]] = {}  # By key: its file's stamp, and its text.
        self._lock = threading.Lock()
        self._owner = ""
        self._ownership = ExitStack()

    def load_all(self) -> dict[str, Draft]:
        """By key. Different texts that two instances left for one key come back joined."""
        with self._lock:
            return self._load(self._read())

    def take_over(self) -> dict[str, Draft]:
        """Like `load_all`, for those that no running instance holds. From now on they are this one's."""
        with self._lock:
            found = self._read()
            running = {owner for owner in {each.owner for each in found.values()} if self._is_running(owner)}
            self._owner = self._owner or os.urandom(8).hex()
            drafts = self._load({path: each for path, each in found.items() if each.owner not in running})
            for key, draft in drafts.items():
                self._save(key, draft)
            return {key: draft for key, draft in drafts.items() if not draft.is_empty}

    def save(self, key: str, draft: Draft) -> None:
        """An empty draft leaves no file. Raises `FileProblem`."""
        with self._lock:
            self._save(key, draft)

    def discard(self, key: str) -> None:
        self.save(key, Draft())

    def scrub(self, turns: Sequence[Turn], secrets_only: bool = False) -> None:
        """Take deleted turns' text out of other instances' drafts."""
        with self._lock:
            traces = Traces(turns if self._of_others() else (), secrets_only=secrets_only)
            for path, (key, draft, owner) in self._of_others().items():  # That took a while: read again.
                clean = draft._replace(text=traces.removed_from(draft.text, draft.origin))
                if sent := draft.in_flight:
                    rest = traces.removed_from(sent.text, tag(sent.text))
                    clean = clean._replace(in_flight=sent._replace(text=rest) if rest else None)
                if clean.is_empty and not self._is_running(owner):  # One that runs has to see the change.
                    _remove([path])
                elif clean != draft and path.exists():
                    write_private(path, _encode(_Stored(key, clean, owner), []))

    def scrubbed_elsewhere(self) -> dict[str, tuple[str, str]]:
        """By key, the text that this instance saved and what another's `scrub` has left of it."""
        changed = {}
        with self._lock:
            for key, (stamp, text) in self._written.items():
                with suppress(OSError, ValueError, KeyError, TypeError):
                    [path] = self._known[key]
                    if (new_stamp := _stamp(path)) != stamp:
                        changed[key] = text, _decode(json.loads(path.read_bytes())).draft.text
                        self._written[key] = new_stamp, changed[key][1]
        return changed

    def close(self) -> None:
        with self._lock:
            self._owner = ""  # Whatever is saved after this is free for the taking.
            self._ownership.close()

    def _of_others(self) -> dict[Path, _Stored]:
        return {path: each for path, each in self._read().items() if each.owner != (self._owner or None)}

    def _load(self, found: dict[Path, _Stored]) -> dict[str, Draft]:
        versions: dict[str, list[Draft]] = {}
        for path, (key, draft, _) in found.items():
            versions.setdefault(key, []).append(draft)
            self._known.setdefault(key, []).append(path)
        return {key: _join(drafts) for key, drafts in versions.items()}

    def _save(self, key: str, draft: Draft) -> None:
        replaced, written = self._known.get(key, []), []
        if not draft.is_empty:
            self._hold_lock()
            written = [self._folder / f"{time.time_ns()}-{os.urandom(4).hex()}.json"]
            write_private(written[0], _encode(_Stored(key, draft, self._owner), replaced))
            with file_errors("read", written[0]):
                self._written[key] = _stamp(written[0]), draft.text
        else:
            self._written.pop(key, None)
        self._known[key] = written
        _remove(replaced)

    def _hold_lock(self) -> None:
        if self._owner and not (path := self._folder / f"{self._owner}.lock").exists():
            from filelock import FileLock

            with file_errors("write", path):
                make_private_folder(self._folder)
                self._ownership.callback(_remove, [path])
                self._ownership.enter_context(FileLock(path, mode=0o600, thread_local=False))

    def _is_running(self, owner: str) -> bool:
        if not (owner.isalnum() and (path := self._folder / f"{owner}.lock").exists()):
            return False
        from filelock import FileLock, Timeout

        with file_errors("read", path):
            try:
                with FileLock(path, mode=0o600, blocking=False):
                    pass
            except Timeout:
                return True
        _remove([path])
        return False

    def _read(self) -> dict[Path, _Stored]:
        found, leftovers = {}, set()
        for path in sorted(self._folder.glob("*")):
            # A file that is gone by now, damaged or from a newer release is left as it is.
            with suppress(OSError, ValueError, KeyError, TypeError):
                if path.suffix == UNFINISHED:
                    if time.time() - path.stat().st_mtime > _ABANDONED_SECONDS:
                        path.unlink()
                elif path.suffix == ".json" and (stored := json.loads(path.read_bytes()))["format"] <= FORMAT:
                    found[path] = _decode(stored)
                    leftovers.update(stored["replaces"])
        _remove(path for path in found if path.name in leftovers)
        return {path: entry for path, entry in found.items() if path.name not in leftovers}


def move_drafts(old_scope: str, new_scope: str) -> None:
    old, new = _folder(old_scope), _folder(new_scope)
    with file_errors("move", old):
        for path in old.glob("*.json"):
            new.mkdir(mode=0o700, exist_ok=True)
            path.replace(new / path.name)


def _stamp(path: Path) -> object:
    status = path.stat()
    return status.st_ino, status.st_mtime_ns


def _folder(scope: str) -> Path:
    return drafts_dir() / hashlib.sha256(scope.encode(errors="surrogatepass")).hexdigest()[:16]


def _encode(stored: _Stored, replaced: list[Path]) -> str:
    sent = stored.draft.in_flight
    return json.dumps(
        {
            "format": FORMAT,
            "key": stored.key,
            "owner": stored.owner,
            **stored.draft._asdict(),
            "in_flight": sent and sent._asdict(),
            "attributes": stored.draft.attributes and stored.draft.attributes.given(),
            "replaces": [path.name for path in replaced],  # In case we are killed before they are removed.
        },
        default=datetime.isoformat,
    )


def _decode(stored: dict[str, Any]) -> _Stored:
    in_flight = None
    if sent := stored["in_flight"]:
        follows = sent["follows"] and Position(datetime.fromisoformat(sent["follows"][0]), sent["follows"][1])
        time_sent = datetime.fromisoformat(sent["sent"])
        in_flight = InFlight(
            **sent | {"action": Action(sent["action"]), "sent": time_sent, "follows": follows}
        )
    attributes = Attributes(**stored["attributes"]) if stored["attributes"] else None
    action, text_action = Action(stored["action"]), stored["text_action"] and Action(stored["text_action"])
    reach = stored["text_action_reach"]
    draft = Draft(stored["text"], in_flight, action, stored["origin"], attributes, text_action, reach)
    return _Stored(stored["key"], draft, stored["owner"])


def _join(drafts: list[Draft]) -> Draft:
    sent = list(dict.fromkeys(draft.in_flight for draft in drafts if draft.in_flight))
    latest = sent.pop() if sent else None
    unreturned = (each.text for each in sent if not each.given_back)
    texts = dict.fromkeys([*unreturned, *(draft.text for draft in drafts)])
    whole = [text for text in texts if not any(other != text and other.startswith(text) for other in texts)]
    return drafts[-1]._replace(text="\n\n".join(whole), in_flight=latest)


def _remove(paths: Iterable[Path]) -> None:
    for path in paths:
        with file_errors("remove", path):
            path.unlink(missing_ok=True)
