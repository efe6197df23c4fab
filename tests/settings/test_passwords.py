import subprocess
import sys

import pytest
from keyring.backends import fail, null

from selectai_tui.settings import passwords
from selectai_tui.settings.passwords import (
    Entry,
    KeyringProblem,
    delete_password,
    get_password,
    reject_password,
    save_password,
)
from tests import keyrings

ENTRY = Entry("prod: password", "sales at db")
SECRET = 'CANARY-123 "é'


async def test_a_password_is_only_for_its_owner(memory_keyring):
    await save_password(ENTRY, SECRET)
    assert await get_password(ENTRY) == SECRET
    assert await get_password(ENTRY._replace(owner="sales at elsewhere")) is None


async def test_an_entry_of_the_first_format_opens(memory_keyring):
    memory_keyring.entries["x"] = '{"format": 1, "for": "e3b0c44298fc1c149afbf4c8996fb924", "secret": "s"}'
    assert await get_password(Entry("x", "")) == "s"


async def test_a_rejected_password_stays_unused_until_one_is_saved(memory_keyring):
    await save_password(ENTRY, SECRET)
    await reject_password(ENTRY.name)
    assert await get_password(ENTRY) is None
    await save_password(ENTRY, SECRET)
    assert await get_password(ENTRY) == SECRET


@pytest.mark.parametrize(
    ("kind", "reason"),
    [
        (fail.Keyring, "no keyring"),
        (null.Keyring, "no keyring"),
        (keyrings.PlaintextKeyring, "not a secure one"),
        (keyrings.LockedKeyring, "locked"),
        (keyrings.PromptingKeyring, "on the terminal"),
        (keyrings.ForgetfulKeyring, "did not keep"),
        (keyrings.OverflowingKeyring, "OSError"),
    ],
)
@pytest.mark.parametrize("chained", [False, True])
async def test_a_bad_keyring_never_claims_to_have_saved(use_keyring, capfd, kind, reason, chained):
    bad, fallback = kind(), keyrings.PlaintextKeyring()
    use_keyring(keyrings.chain(bad, fallback) if chained else bad)
    with pytest.raises(KeyringProblem) as raised:
        await save_password(ENTRY, SECRET)
    assert chained or reason in raised.value.title
    assert "CANARY" not in raised.value.report
    assert not getattr(bad, "entries", None) and not fallback.entries
    assert capfd.readouterr() == ("", "")


async def test_the_secure_keyring_of_a_chain_is_used(use_keyring):
    plain, secure = keyrings.PlaintextKeyring(), keyrings.MemoryKeyring()
    use_keyring(keyrings.chain(plain, secure))
    await save_password(ENTRY, SECRET)
    assert (plain.secrets, secure.secrets) == ({}, {ENTRY.name: SECRET})


async def test_a_silent_keyring_is_waited_for_once(use_keyring, monkeypatch):
    silent = use_keyring(keyrings.SilentKeyring())
    monkeypatch.setattr(passwords, "TIME_LIMIT", 0.01)
    with pytest.raises(KeyringProblem, match="does not answer"):
        await get_password(ENTRY)
    monkeypatch.setattr(passwords, "TIME_LIMIT", None)
    with pytest.raises(KeyringProblem, match="does not answer"):
        await save_password(ENTRY, SECRET)
    silent.answer.set()
    passwords._overdue[0].wait()
    await save_password(ENTRY, SECRET)
    assert silent.secrets == {ENTRY.name: SECRET}


def test_a_silent_keyring_does_not_hold_up_quitting():
    script = """
import asyncio, keyring
from selectai_tui.settings.passwords import keyring_name
from tests.keyrings import SilentKeyring
keyring.set_keyring(silent := SilentKeyring())
async def main():
    asking = asyncio.create_task(keyring_name())
    await asyncio.to_thread(silent.asked.wait)
asyncio.run(main())
"""
    assert subprocess.run([sys.executable, "-c", script], timeout=60).returncode == 0


async def test_a_real_gnome_keyring(gnome_keyring, home):
    assert await get_password(ENTRY) is None
    await save_password(ENTRY, SECRET)
    assert await get_password(ENTRY) == SECRET
    assert not any(b"CANARY" in path.read_bytes() for path in home.rglob("*") if path.is_file())
    for _ in range(2):
        await delete_password(ENTRY.name)
    assert await get_password(ENTRY) is None

    await save_password(ENTRY, SECRET)
    gnome_keyring.lock()
    for call in (get_password(ENTRY), save_password(ENTRY, "other"), delete_password(ENTRY.name)):
        with pytest.raises(KeyringProblem, match="locked"):
            await call
