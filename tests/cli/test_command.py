import os
import re
import subprocess
import sys
import types
from argparse import _SubParsersAction
from pathlib import Path

import pytest

from selectai_tui import __version__
from selectai_tui.cli.parser import build_parser
from selectai_tui.settings.config import Connection
from selectai_tui.settings.config_edits import save_connection

DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture
def launches(monkeypatch):
    calls = []
    launch = types.SimpleNamespace(run_app=lambda **options: calls.append(options) or 0)
    monkeypatch.setitem(sys.modules, "selectai_tui.ui.launch", launch)
    return calls


def test_with_no_command_the_app_starts(cli, launches):
    assert cli().status == cli("--connection", "list", "--profile=P", "--continue").status == 0
    assert launches == [
        {"connection": None, "local": False, "profile": None, "resume": False},
        {"connection": "list", "local": False, "profile": "P", "resume": True},
    ]


@pytest.mark.parametrize(
    "argv",
    ["nonsense", "--loc", "--local list --connection a", "--continue list", "connection", "show", "list x"],
)
def test_wrong_usage(cli, launches, argv):
    ran = cli(*argv.split())
    assert (ran.status, ran.out, launches) == (2, "", [])
    assert ran.err.startswith("usage:")


def test_version_and_help(cli):
    assert cli("--version") == (0, f"selectai-tui {__version__}\n", "")
    assert "delete-prompt" in cli("--help").out


def test_a_crash_prints_no_traceback_or_local_variable(cli, oracle_env, monkeypatch):
    async def crash(connection, password, wallet_password):
        raise KeyError("oops")

    monkeypatch.setattr("selectai_tui.connecting.opening.log_in", crash)
    ran = cli("list")
    assert ran.status == 1 and "KeyError" in ran.err
    assert "Traceback" not in ran.err and oracle_env.password not in ran.err


def test_a_broken_pipe_is_quiet(spawn, oracle_env):
    oracle_env.add_conversation("Long", [("x" * 1000, "y")] * 300)
    process = spawn("show", "Long")
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == ("", 141)


def imported(script):
    script += "\nimport sys; print(*sys.modules, file=sys.stderr)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    return set(done.stderr.split())


def test_starting_imports_next_to_nothing():
    added = imported("import selectai_tui.cli") - imported("")
    assert added <= {"selectai_tui", "selectai_tui.cli", "__future__"}
    heavy = {"oracledb", "keyring", "tomlkit", "filelock", "httpx", "rich", "textual", "argparse"}
    assert not heavy & imported("import selectai_tui.connecting.forms; from selectai_tui import *")


def test_subcommands_import_only_what_they_use(oracle_env):
    script = "from selectai_tui.cli import main; assert main(['list', '--json']) == main(['ask', 'hi']) == 0"
    assert not {"textual", "rich", "keyring", "tomlkit", "sqlglot", "httpx", "argcomplete"} & imported(script)
    assert "textual" not in imported(
        "import selectai_tui.cli.pretty, selectai_tui.cli.parser as p; p.build_parser()"
    )


@pytest.mark.parametrize(
    ("line", "offered"),
    [("del", "delete-prompt"), ("ask --action sh", "showsql"), ("--connection p", "prod")],
)
def test_completion(spawn, cli, tmp_path, line, offered):
    save_connection(Connection("prod", "u", "d"))
    line, answer = f"selectai-tui {line}", tmp_path / "answer"
    asked = {"COMP_LINE": line, "COMP_POINT": str(len(line)), "_ARGCOMPLETE_STDOUT_FILENAME": str(answer)}
    assert spawn(env=os.environ | asked | {"_ARGCOMPLETE": "1"}).wait() == 0
    assert answer.read_text().strip() == offered
    assert "selectai-tui" in cli("completion", "bash").out


def commands(parser, words=""):
    """Each command's words, with the options that are its own."""
    nested = [action for action in parser._actions if isinstance(action, _SubParsersAction)]
    options = {option for action in parser._actions for option in action.option_strings} - {"-h", "--help"}
    if not (nested and words):
        yield words.strip(), options - ({"--connection", "--local", "--profile"} if words else set())
    for action in nested:
        for name, subparser in action.choices.items():
            yield from commands(subparser, f"{words} {name}")


def test_the_page_of_commands_agrees_with_the_parser():
    synopsis = (DOCS / "commands.md").read_text(encoding="utf-8").split("```")[1]
    documented = {}
    for entry in synopsis.split("\nselectai-tui")[1:]:
        words = re.match(r"(?: [a-z][a-z-]*)*", entry)[0].strip()
        documented[words] = set(re.findall(r"--[a-z-]+", entry)) - ({"--profile"} if words else set())
    assert documented == dict(commands(build_parser()))
