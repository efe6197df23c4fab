import asyncio
from contextlib import AsyncExitStack

import pytest

from selectai_tui.backends.oracle import line
from selectai_tui.backends.oracle.backend import open_oracle
from selectai_tui.backends.oracle.login import Login
from selectai_tui.core.records import Action


@pytest.fixture
async def connect(standin):
    """Opens a backend on the stand-in, with any part of the login replaced."""
    async with AsyncExitStack() as stack:

        async def connect(**changes):
            backend = await open_oracle(Login(**standin.login | changes))
            stack.push_async_callback(backend.close)
            return backend

        yield connect


@pytest.fixture
async def backend(connect):
    return await connect()


@pytest.fixture
async def warm(backend):
    """As the app has it, with the pool started."""
    await backend.warm_up()
    return backend


@pytest.fixture
def wallet(standin, tmp_path):
    return standin.use_tls(tmp_path / "my wallets")


@pytest.fixture
def short_grace(monkeypatch):
    monkeypatch.setattr(line, "GRACE_SECONDS", 0.05)


def ask(backend, prompt, conversation_id=None, action=Action.CHAT, profile="GENAI"):
    return backend.generate(prompt, action=action, profile=profile, conversation_id=conversation_id)


async def settled():
    """Wait for abandoned calls to end, if they have not already."""
    await asyncio.gather(*line._running, return_exceptions=True)


async def failure(kind, call):
    """The error that `call` raises: exactly of that class, with a remedy, and with nothing chained."""
    with pytest.raises(kind) as caught:
        await call
    error = caught.value
    assert type(error) is kind
    assert error.__cause__ is None and error.__context__ is None
    assert error.title.endswith(".") and "\n" not in error.title and error.remedy.endswith(".")
    return error
