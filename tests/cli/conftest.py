import getpass
import io
import json
import re
import subprocess
import sys
from contextlib import ExitStack
from typing import NamedTuple

import pytest

from selectai_tui.cli import main
from selectai_tui.settings.config import LocalSettings
from selectai_tui.settings.config_edits import save_local
from tests.local.model_server import model_server  # noqa: F401


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def plain(self):
        return re.sub(r"\x1b\[[\d;]*m", "", self.out)


class Stream(io.TextIOWrapper):
    def __init__(self, terminal, data=b""):
        super().__init__(io.BytesIO(data), encoding="utf-8", newline="\n", write_through=True)
        self.isatty = lambda: terminal

    @property
    def text(self):
        return self.buffer.getvalue().decode()


@pytest.fixture
def cli(monkeypatch):
    """Run the command in this process. With `typed`, its streams are a terminal on which that is typed."""

    def run(*argv, stdin=b"", typed=None):
        terminal = typed is not None
        keys, out, err = (
            Stream(terminal, typed.encode() if terminal else stdin),
            Stream(terminal),
            Stream(terminal),
        )
        with monkeypatch.context() as patch:
            for name, stream in {"stdin": keys, "stdout": out, "stderr": err}.items():
                patch.setattr(sys, name, stream)
            patch.setattr(getpass, "getpass", lambda _: keys.readline().rstrip("\n"))
            try:
                status = main([str(word) for word in argv])
            except SystemExit as exit:
                status = exit.code
        return Ran(status, out.text, err.text)

    return run


@pytest.fixture
def spawn():
    """Start the command as a process of its own."""
    with ExitStack() as stack:

        def start(*argv, python=(), **options):
            pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
            command = [sys.executable, *python, "-m", "selectai_tui", *argv]
            process = stack.enter_context(subprocess.Popen(command, text=True, **pipes | options))
            stack.callback(process.kill)
            return process

        yield start


@pytest.fixture
def local_model(model_server):  # noqa: F811
    save_local(LocalSettings("test-model", model_server.url))
    return model_server
