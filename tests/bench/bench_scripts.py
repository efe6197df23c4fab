"""The subcommands as whole processes, and the Python API on an open connection, in milliseconds."""

import os
import statistics
import subprocess
import sys
import time
from contextlib import AsyncExitStack
from pathlib import Path

import selectai_tui
from selectai_tui.backends.oracle.statements import CONVERSATIONS
from tests.terminal import COMMAND

BARE_LIST = f"""
import oracledb, sys
with oracledb.connect(user=sys.argv[1], password=sys.argv[2], dsn=sys.argv[3]) as db, db.cursor() as cursor:
    cursor.arraysize = cursor.prefetchrows = 20000
    print(cursor.execute({CONVERSATIONS!r}, p_limit=10**6, fetch_lobs=False).fetchall())
"""


def run(command, stdin=b"", env=None):
    started = time.perf_counter()
    subprocess.run(command, input=stdin, env=env, check=True, capture_output=True)
    return (time.perf_counter() - started) * 1000


def test_beside_other_clients(setup):
    """With Oracle's variables, which all three can use. Medians of five runs, taken in turn."""
    if setup.login:
        names = "SELECT_AI_USER", "SELECT_AI_PASSWORD", "SELECT_AI_DB_CONNECT_STRING"
        env = os.environ | dict(zip(names, setup.login.values(), strict=True))
        theirs = str(Path(sys.executable).with_name("select-ai"))
        commands = {
            "`list --json`, by variables": [*COMMAND, "list", "--json"],
            "A bare script with that query": [sys.executable, "-c", BARE_LIST, *setup.login.values()],
            "`ask`, by variables": [*COMMAND, "ask", "usual"],
            "`select-ai chat`, one prompt": [theirs, "chat", "--profile", "GENAI", "--keep-conversation"],
        }
        times = [[run(command, b"usual\n/exit\n", env) for command in commands.values()] for _ in range(5)]
        for name, column in zip(commands, zip(*times, strict=True), strict=True):
            setup.record(name, f"{statistics.median(column):,.0f}")


def test_subcommands(setup, tmp_path):
    for name, *arguments in (
        ("`list --json`", "list", "--json"),
        ("`show`, the longest", "show", "Longest"),
        ("`ask`", "ask", "usual"),
        ("`ask`, the big reply", "ask", "big"),
        ("`ask`, the rows as CSV", "ask", "rows", "--action", "runsql", "--format", "csv"),
        ("`new`", "new", "--title", "Made"),
        ("`edit`", "edit", "Made", "--length", "5"),
        ("`drop`", "drop", "Made", "--yes"),
        ("`search`", "search", "a needle"),
        ("`export`, the longest", "export", "Longest", "--output", tmp_path),
        ("`clean --all --secrets`", "clean", "--all", "--secrets"),
        (
            "`clean`, deleting the longest's turns",
            "clean",
            "--conversation",
            "Longest",
            "--action",
            "chat",
            "--yes",
        ),
    ):
        setup.record(name, f"{run([*COMMAND, *arguments]):,.0f}")


async def test_api(setup):
    async def timed(name, call):
        started = time.perf_counter()
        result = await call
        setup.record(f"API: {name}", f"{(time.perf_counter() - started) * 1000:,.0f}")
        return result

    profile = "GENAI" if setup.login else "LOCAL"
    db = await timed("connect", selectai_tui.connect())
    async with AsyncExitStack() as stack:
        stack.push_async_callback(db.close)
        await timed("list", db.list_conversations())
        longest = await timed("open by title", db.open_conversation("Longest"))
        await timed("all turns of the longest", longest.list_prompts())
        await timed("generate in it", longest.generate("usual", profile=profile))
        await timed("set attributes", longest.set_attributes(selectai_tui.Attributes(title="Renamed")))
