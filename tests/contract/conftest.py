"""One suite for every backend. It touches only conversations that it made, and expects no set wording.

To run it against a real database too, set SELECTAI_TUI_TEST_DSN, _USER, _PASSWORD and _PROFILE, and
for a wallet _WALLET and _WALLET_PASSWORD. That costs a few dozen model calls.
"""

import os
import secrets

import pytest

from selectai_tui.backends.local.backend import open_local
from selectai_tui.backends.oracle.backend import open_oracle
from selectai_tui.backends.oracle.login import Login
from selectai_tui.core.conversation import Conversation
from selectai_tui.core.records import Attributes
from tests.local.model_server import model_server  # noqa: F401

REAL = {
    name: os.environ.get(f"SELECTAI_TUI_TEST_{name.upper()}")
    for name in ("user", "password", "dsn", "wallet", "wallet_password", "profile")
}
HAS_REAL = all(REAL[name] for name in ("user", "password", "dsn", "profile"))
if REAL["wallet"]:  # Before the tests move the home folder.
    REAL["wallet"] = os.path.expanduser(REAL["wallet"])  # noqa: PTH111


@pytest.fixture(params=["standin", "local", *["real"] * HAS_REAL])
def kind(request):
    return request.param


@pytest.fixture
def profile(kind):
    return {"standin": "GENAI", "local": "LOCAL", "real": REAL["profile"]}[kind].upper()


@pytest.fixture
async def backend(kind, request, home):
    if kind == "local":
        backend = await open_local(request.getfixturevalue("model_server").choice, home / "local.db")
    elif kind == "standin":
        backend = await open_oracle(Login(**request.getfixturevalue("standin").login))
    else:
        backend = await open_oracle(Login(**{name: REAL[name] for name in REAL if name != "profile"}))
    yield backend
    await backend.close()


@pytest.fixture
def mark():
    """A word that no other conversation holds."""
    return f"m{secrets.token_hex(6)}"


@pytest.fixture
async def made(backend):
    """Ids to drop afterwards."""
    ids = []
    yield ids
    for conversation_id in ids:
        await backend.drop_conversation(conversation_id, force=True)


@pytest.fixture
def start(backend, profile, made):
    async def start(*prompts, **attributes):
        chat = Conversation(backend, Attributes(**attributes))
        made.append(await chat.create())
        for prompt in prompts:
            await chat.generate(prompt, profile=profile)
        await backend.settle()
        return chat

    return start
