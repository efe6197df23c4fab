"""pytest fixtures for the stand-in."""

import pytest

from tests.standin import StandIn


@pytest.fixture
def standin():
    with StandIn() as database:
        yield database


@pytest.fixture
def oracle_env(standin, home, monkeypatch):
    """The stand-in, named by Oracle's variables. It asks for `home`, which clears them, to come after it."""
    for name, value in standin.environment.items():
        monkeypatch.setenv(name, value)
    return standin
