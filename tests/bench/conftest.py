"""Run by `make bench`. Nothing here passes or fails on time: figures are printed at the end."""

import asyncio
import json
import sqlite3
import subprocess
import sys
import time
import uuid
from contextlib import closing
from typing import NamedTuple

import pytest

from selectai_tui.backends.local.database import Database
from selectai_tui.settings.config import LocalSettings
from selectai_tui.settings.config_edits import save_last_used, save_local
from selectai_tui.settings.paths import local_store
from tests.bench.workload import LARGE, USUAL, Size, workload
from tests.local.model_server import ModelServer, Reply
from tests.terminal import COMMAND

PLACES = {"Oracle": 0, "Oracle 80 ms": 80, "local": None}  # The latency of a round trip.
FIGURES = {}


class Setup(NamedTuple):
    name: str
    size: Size
    login: dict | None  # None in local mode.

    def record(self, measure, figure):
        FIGURES.setdefault(measure, {})[self.name] = figure


@pytest.fixture(
    params=[(place, size) for place in PLACES for size in (USUAL, LARGE)],
    ids=lambda p: f"{p[0]}, {p[1].name}",
)
def setup(request, tmp_path, gnome_keyring):
    """A saved connection with its password in a real keyring, or local mode with an instant model."""
    place, size = request.param
    name = f"{place}, {size.name}"
    if PLACES[place] is None:
        with _InstantModel(workload(size)["replies"]) as server:
            _fill_local_store(size)
            save_local(LocalSettings("instant", server.url))
            save_last_used("local")
            yield Setup(name, size, None)
        return
    (data := tmp_path / "load.json").write_text(json.dumps(workload(size)))
    command = [sys.executable, "-m", "tests.standin", "--load", data, "--latency", str(PLACES[place])]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            login = {"user": "demo", "password": "demo-Passw0rd", "dsn": server.stdout.readline().strip()}
            adding = "connection", "add", "bench", "--user", "demo", "--dsn", login["dsn"], "--password-stdin"
            subprocess.run(
                [*COMMAND, *adding], input=login["password"].encode(), check=True, capture_output=True
            )
            yield Setup(name, size, login)
        finally:
            server.kill()


class _InstantModel(ModelServer):
    def __init__(self, replies):
        super().__init__()
        self._texts = {prompt: reply["text"] for prompt, reply in replies.items()}
        self._count = len(json.loads(self._texts["rows"]))

    def reply_to(self, request):
        prompt = request.prompts[-1]
        if prompt.rstrip().endswith("rows"):
            return Reply(f"SELECT a.id, a.customer, b.revenue FROM orders a, orders b LIMIT {self._count}")
        return Reply(self._texts.get(prompt, f"echo: {prompt[-100:]}"))


def _fill_local_store(size):
    asyncio.run(Database(local_store()).migrate())
    with closing(sqlite3.connect(local_store())) as db, db:
        for age, each in enumerate(workload(size)["conversations"], 1):
            id, created = str(uuid.uuid4()).upper(), int(time.time() - age * 3600) * 10**6
            db.execute(
                "INSERT INTO conversations (id, retention_days, created, last_used, title_given,"
                " description_given, title, description) VALUES (?1, 0, ?2, ?2, 1, 1, ?3, ?4)",
                (id, created, each["title"], each["description"]),
            )
            db.executemany(
                "INSERT INTO turns (id, conversation_id, created, action, profile, prompt, response)"
                " VALUES (?, ?, ?, 'chat', 'LOCAL', ?, ?)",
                [(str(uuid.uuid4()).upper(), id, created + n, *turn) for n, turn in enumerate(each["turns"])],
            )


def pytest_terminal_summary(terminalreporter):
    setups = list(dict.fromkeys(name for row in FIGURES.values() for name in row))
    rows = [[measure, *(str(row.get(name, "")) for name in setups)] for measure, row in FIGURES.items()]
    for cells in (["Measure", *setups], ["---"] * (len(setups) + 1), *rows) if rows else ():
        terminalreporter.write_line(f"| {' | '.join(cells)} |")
