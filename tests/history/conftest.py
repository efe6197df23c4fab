import pytest

from selectai_tui.backends.oracle.backend import open_oracle
from selectai_tui.backends.oracle.login import Login
from selectai_tui.core.workspace import Workspace
from tests.ui.driver import Driver, Host, driving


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

    return lambda start: driving(Driver(Host(start)))
