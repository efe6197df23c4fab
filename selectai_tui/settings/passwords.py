"""Passwords in the system's keyring. No call hangs, prompts on the terminal or falls back to a file.

An entry holds its secret together with a digest of whom it is for, and is handed out for no one else.
"""

from __future__ import annotations

import asyncio
import hashlib
import json
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import FrameType
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from selectai_tui.core.errors import FileProblem, SelectAIError
from selectai_tui.core.threads import in_daemon_thread
from selectai_tui.settings.files import write_private
from selectai_tui.settings.paths import data_dir

if TYPE_CHECKING:
    from keyring.backend import KeyringBackend

SERVICE = "selectai-tui"
FORMAT = 1
TIME_LIMIT = 10.0

T = TypeVar("T")
_USE_SYSTEM_KEYRING = "Use the system's keyring (on Linux, GNOME Keyring or KWallet) to have passwords saved."
_overdue: list[threading.Event] = []  # Each is set when a call that ran out of time does end.


class KeyringProblem(SelectAIError):
    """The keyring is missing, locked, silent or not to be trusted."""


class NoKeyring(KeyringProblem):
    """There is none that we would write to, so none holds anything of ours."""


class Entry(NamedTuple):
    name: str
    owner: str  # Whom the secret may be sent to.

    @property
    def digest(self) -> str:
        return _digest(self.owner)


async def get_password(entry: Entry) -> str | None:
    """None if there is none for this owner, or it has been rejected. Raises `KeyringProblem`."""

    def read(keyring: KeyringBackend) -> str | None:
        stored = keyring.get_password(SERVICE, entry.name)
        with suppress(ValueError, TypeError, KeyError):
            value = json.loads(stored or "")
            if value["for"] == entry.digest and not _rejection_mark(entry.name).exists():
                return str(value["secret"])
        return None

    return await _call(read)


async def save_password(entry: Entry, secret: str) -> None:
    """Returns only once the secret has been read back. Raises `KeyringProblem` with the reason."""
    value = json.dumps({"format": FORMAT, "for": entry.digest, "secret": secret})

    def write(keyring: KeyringBackend) -> None:
        keyring.set_password(SERVICE, entry.name, value)
        if keyring.get_password(SERVICE, entry.name) != value:
            raise KeyringProblem("The keyring did not keep what it was given.", _USE_SYSTEM_KEYRING)
        _rejection_mark(entry.name).unlink(missing_ok=True)

    await _call(write)


async def delete_password(name: str) -> None:
    """Raises `KeyringProblem` if the entry may still be there."""

    def delete(keyring: KeyringBackend) -> None:
        if keyring.get_password(SERVICE, name) is not None:
            keyring.delete_password(SERVICE, name)
        _rejection_mark(name).unlink(missing_ok=True)

    with suppress(NoKeyring):
        await _call(delete)


async def reject_password(name: str) -> None:
    """Never hand this one out again: repeated logins lock an account. A file says so, as keyrings hang."""
    try:
        await in_daemon_thread(write_private, _rejection_mark(name), "")
    except FileProblem:
        with suppress(KeyringProblem):
            await delete_password(name)


async def keyring_name() -> str:
    """The name of a keyring that answers. Raises `KeyringProblem`."""

    def probe(keyring: KeyringBackend) -> str:
        keyring.get_password(SERVICE, "probe")
        return str(keyring.name)

    return await _call(probe)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:32]


def _rejection_mark(name: str) -> Path:
    return data_dir() / "rejected" / _digest(name)


async def _call(work: Callable[[KeyringBackend], T]) -> T:
    silent = KeyringProblem("The keyring does not answer.", "Look for its unlock dialog, then try again.")
    if not all(ended.is_set() for ended in _overdue):
        raise silent
    ended = threading.Event()
    try:
        async with asyncio.timeout(TIME_LIMIT):
            return await in_daemon_thread(_run, work, ended)
    except TimeoutError:
        _overdue.append(ended)
        raise silent from None


def _run(work: Callable[[KeyringBackend], T], ended: threading.Event) -> T:
    from keyring.errors import InitError, KeyringLocked

    try:
        keyring = _secure_keyring()
        if not _is_the_systems(keyring):
            sys.setprofile(_refuse_to_prompt)  # For this thread alone.
        return work(keyring)
    except KeyringProblem:
        raise
    except (KeyringLocked, InitError):
        raise KeyringProblem("The keyring is locked.", "Unlock it, then try again.") from None
    except Exception as error:  # Any type can come, and its message may quote the secret.
        raise KeyringProblem(
            f"The keyring failed ({type(error).__name__}).", "Check it with: python -m keyring diagnose"
        ) from None
    finally:
        sys.setprofile(None)
        ended.set()


def _secure_keyring() -> KeyringBackend:
    import keyring

    try:
        active = keyring.get_keyring()
    except (RuntimeError, ImportError, AttributeError, ValueError):
        raise NoKeyring("The keyring that is configured cannot be loaded.", _USE_SYSTEM_KEYRING) from None
    # The chainer would fall through to whichever of its keyrings takes the password.
    candidates: list[KeyringBackend] = getattr(active, "backends", [active])
    for candidate in sorted(candidates, key=_is_the_systems, reverse=True):
        kind = f"{type(candidate).__module__}.{type(candidate).__name__}".lower()
        if candidate.priority >= 1 and not kind.startswith("keyrings.alt.") and "plaintext" not in kind:
            return candidate
    if any(candidate.priority > 0 for candidate in candidates):
        raise NoKeyring(f"The keyring ({candidates[0].name}) is not a secure one.", _USE_SYSTEM_KEYRING)
    raise NoKeyring("There is no keyring here.", _USE_SYSTEM_KEYRING)


def _is_the_systems(keyring: KeyringBackend) -> bool:
    return type(keyring).__module__.startswith("keyring.backends.")


def _refuse_to_prompt(frame: FrameType, event: str, called: object) -> None:
    """Stop a third-party keyring before it competes with the app for the terminal's keys."""
    asks = frame.f_globals.get("__name__") == "getpass" and frame.f_code.co_name.endswith("getpass")
    if asks or called is input:
        raise NoKeyring("The keyring wants its own password on the terminal.", _USE_SYSTEM_KEYRING)
