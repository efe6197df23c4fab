from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from selectai_tui import ui
from selectai_tui.backends.oracle.backend import open_oracle
from selectai_tui.backends.oracle.login import Login
from selectai_tui.core.workspace import Workspace
from tests.history.driving import Driver, Host


@pytest.fixture
async def backend(standin):
    backend = await open_oracle(Login(**standin.login))
    yield backend
    await backend.close()


@pytest.fixture
async def workspace(backend):
    workspace = Workspace(backend)
    yield workspace
    await workspace.close()


@pytest.fixture
def running(monkeypatch):
    """`async with running(screen) as ui`: one screen or flow in an app that has the real one's styles."""
    for module in "search", "cleanup", "preview":
        monkeypatch.setattr(f"selectai_tui.ui.history.{module}.TYPING_PAUSE", 0.01)

    @asynccontextmanager
    async def run(start, size=(80, 24)):
        app = Host(start, Path(ui.__file__).with_name("app.tcss"))
        async with app.run_test(size=size) as pilot:
            yield Driver(pilot)

    return run
