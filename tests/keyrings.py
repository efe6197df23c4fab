"""Keyrings for tests: well and badly behaved fakes, and a real gnome-keyring on a private bus.

`memory_keyring` is one that works; `use_keyring(SilentKeyring())` makes any other the active one.
"""

import getpass
import json
import os
import shutil
import subprocess
import tempfile
import threading
from contextlib import ExitStack, closing
from pathlib import Path

import keyring.core
import pytest
from keyring.backend import KeyringBackend
from keyring.backends.chainer import ChainerBackend
from keyring.errors import KeyringLocked, PasswordDeleteError

from selectai_tui.settings import passwords


class MemoryKeyring(KeyringBackend):
    priority = 5
    viable = False  # Never found by keyring's own search.

    def __init__(self):
        self.entries = {}

    @property
    def secrets(self):
        """By entry name, such as "prod: password"."""
        return {name: json.loads(value)["secret"] for name, value in self.entries.items()}

    def get_password(self, service, username):
        return self.entries.get(username)

    def set_password(self, service, username, password):
        self.entries[username] = password

    def delete_password(self, service, username):
        if self.entries.pop(username, None) is None:
            raise PasswordDeleteError(username)


class PlaintextKeyring(MemoryKeyring):
    priority = 0.5  # As in keyrings.alt.


class ForgetfulKeyring(MemoryKeyring):
    def set_password(self, service, username, password):
        pass


class OverflowingKeyring(MemoryKeyring):
    def set_password(self, service, username, password):
        raise OSError(1783, f"The stub received bad data: {password}")


class _Gated(MemoryKeyring):
    def get_password(self, *entry):
        self.unlock()
        return super().get_password(*entry)

    def set_password(self, *entry):
        self.unlock()
        super().set_password(*entry)


class LockedKeyring(_Gated):
    def unlock(self):
        raise KeyringLocked("Failed to unlock the collection!")


class PromptingKeyring(_Gated):
    def unlock(self):
        getpass.getpass("Please enter password for encrypted keyring: ")


class SilentKeyring(_Gated):
    """Waits at its unlock dialog until `answer` is set."""

    def __init__(self):
        super().__init__()
        self.asked, self.answer = threading.Event(), threading.Event()

    def unlock(self):
        self.asked.set()
        self.answer.wait()


def chain(*keyrings):
    return type("Chain", (ChainerBackend,), {"backends": keyrings, "priority": 10, "viable": False})()


@pytest.fixture
def use_keyring(monkeypatch):
    monkeypatch.setattr(passwords, "_overdue", [])
    with ExitStack() as stack:

        def use(backend):
            monkeypatch.setattr(keyring.core, "_keyring_backend", backend)
            if isinstance(backend, SilentKeyring):
                stack.callback(backend.answer.set)
            return backend

        yield use


@pytest.fixture
def memory_keyring(use_keyring):
    return use_keyring(MemoryKeyring())


_BUS = """<busconfig><type>session</type><listen>unix:path={}/bus</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
</busconfig>"""


class GnomeKeyring:
    def lock(self):
        import secretstorage

        with closing(secretstorage.dbus_init()) as bus:
            secretstorage.get_default_collection(bus).lock()


@pytest.fixture
def gnome_keyring(home, use_keyring, monkeypatch):
    """Unlocked, and found by keyring's own search, in this process and in its children."""
    if not (shutil.which("gnome-keyring-daemon") and shutil.which("dbus-daemon")):
        pytest.skip("needs gnome-keyring-daemon and dbus-daemon")
    from jeepney import MatchRule, message_bus
    from jeepney.io.blocking import open_dbus_connection

    with ExitStack() as stack:

        def start(*command, **pipes):
            process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL, **pipes))
            stack.callback(process.kill)
            return process

        folder = stack.enter_context(tempfile.TemporaryDirectory())  # A socket's path must be short.
        Path(folder, "bus.conf").write_text(_BUS.format(folder))
        options = "--nofork", "--print-address", f"--config-file={folder}/bus.conf"
        address = start("dbus-daemon", *options, stdout=subprocess.PIPE).stdout.readline().decode().strip()
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", address)
        monkeypatch.setenv("XDG_RUNTIME_DIR", folder)
        for name in {"PYTHON_KEYRING_BACKEND", "GNOME_KEYRING_CONTROL", "DISPLAY"} & set(os.environ):
            monkeypatch.delenv(name)

        appeared = MatchRule(member="NameOwnerChanged")
        appeared.add_arg_condition(0, "org.freedesktop.secrets")
        with open_dbus_connection(address) as bus, bus.filter(appeared) as signals:
            bus.send_and_get_reply(message_bus.AddMatch(appeared))
            options = "--foreground", "--unlock", "--components=secrets"
            daemon = start("gnome-keyring-daemon", *options, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)
            with daemon.stdin:
                daemon.stdin.write(b"test")
            bus.recv_until_filtered(signals, timeout=30)
        use_keyring(keyring.core.load_keyring("keyring.backends.SecretService.Keyring"))
        yield GnomeKeyring()
