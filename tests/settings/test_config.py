import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from selectai_tui.core.errors import FileProblem, InvalidInput
from selectai_tui.settings import config_edits as edits
from selectai_tui.settings.config import Config, Connection, LocalSettings, load_config
from selectai_tui.settings.paths import config_file

PROD = Connection("prod", "sales", "db.example:1521/sales", profile="GENAI")
COMMENTED = """\
# My settings
format = 1
theme = "paper"  # easy on the eyes
last_used = "prod"
later = true

# The real one
[connections.prod]
user = "sales"  # not ADMIN
dsn = "db.example:1521/sales"
profile = "GENAI"
colour = "red"

[keys]
send = ["ctrl+s", "enter"]
chat.new = "f5"
"""


def write(data):
    config_file().parent.mkdir(parents=True, exist_ok=True)
    config_file().write_bytes(data if isinstance(data, bytes) else data.encode())


def test_no_file_gives_defaults_and_creates_nothing(home):
    assert load_config() == Config()
    assert not list(home.iterdir())


@pytest.mark.parametrize("text", [COMMENTED, "\ufeff" + COMMENTED.replace("\n", "\r\n")])
def test_reads_a_file_as_any_editor_saves_it(text):
    write(text)
    keys = {"send": "ctrl+s,enter", "chat.new": "f5"}
    assert load_config() == Config({"prod": PROD}, "prod", "paper", keys)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('theme = "a"\n[connections.prod]\nuser = "sal', "line 3"),
        ('\nwallet = "C:\\Users\\me"\n', "line 2"),
        ("theme = 3", "theme must be text"),
        ("[connections.a]\nretention_days = -1", "connections.a.retention_days must be a whole number"),
        ("[connections.a]\nretention_days = true", "must be a whole number"),
        ("connections = 1", "connections must be a table"),
        ("[keys]\nsend = [1]", "keys.send must be text"),
        ("[connections.local]", "called local"),
        ("format = 2", "newer"),
        (b'\ntheme = "\xe9"', "not UTF-8 (at line 2)"),
        pytest.param("#" * 1_100_000, "larger than 1 MB", id="huge"),
    ],
)
def test_a_broken_file_is_explained_and_never_overwritten(text, said):
    write(text)
    before = config_file().read_bytes()
    for use in (load_config, lambda: edits.save_theme("x"), lambda: edits.save_connection(PROD)):
        with pytest.raises(FileProblem) as raised:
            use()
        assert said in raised.value.title
        assert str(config_file()) in raised.value.title
    assert config_file().read_bytes() == before


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_saving_keeps_comments_unknown_keys_and_line_ends(line_end):
    write(COMMENTED.replace("\n", line_end))
    edits.save_theme("ember")
    assert config_file().read_bytes().decode() == COMMENTED.replace("paper", "ember").replace("\n", line_end)
    edits.save_connection(PROD._replace(name="live", profile=None), replacing="prod")
    edits.save_local(LocalSettings("m", "http://localhost:1/v1"))
    text = config_file().read_text()
    for kept in ("# My settings", "# The real one", "# not ADMIN", "later = true", 'colour = "red"'):
        assert kept in text
    config = load_config()
    assert config.connections == {"live": PROD._replace(name="live", profile=None)}
    assert (config.last_used, config.local.model) == ("live", "m")


@pytest.mark.parametrize(
    "text",
    [
        "",
        COMMENTED,
        "connections = {}",
        'connections = { old = { user = "a", dsn = "b" } }\nlocal = { model = "x.gguf" }',
        'connections.old.user = "a"\nlocal.model = "x.gguf"',
        '[connections.a]\nuser = "a"\n[keys]\nx = "y"\n[connections.b]\nuser = "b"',
    ],
)
def test_every_edit_works_however_the_tables_are_written(text):
    write(text)
    others = load_config().connections
    edits.save_connection(PROD._replace(name="new"))
    edits.save_last_used("new")
    edits.save_default_profile("new", "OTHER")
    edits.save_local(LocalSettings(data="d.db"))
    edits.save_theme("t")
    for name, connection in others.items():
        edits.save_connection(connection._replace(name=f"{name}2"), replacing=name)
    config = load_config()
    assert config.connections == {
        "new": PROD._replace(name="new", profile="OTHER"),
        **{f"{name}2": other._replace(name=f"{name}2") for name, other in others.items()},
    }
    assert (config.last_used, config.theme, config.local) == ("new", "t", LocalSettings(data="d.db"))
    for name in config.connections:
        edits.delete_connection(name)
    assert (load_config().connections, load_config().last_used) == ({}, None)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=30)
@given(st.text(min_size=1, max_size=20).filter(str.isprintable), st.text(min_size=1))
def test_any_text_round_trips(name, value):
    config_file().unlink(missing_ok=True)
    connection = Connection(name, value, value, wallet=value)
    edits.save_connection(connection)
    assert load_config().connections == {name: connection}


@pytest.mark.parametrize("name", ["", "local", "prod", "a\x1b", "x" * 65])
def test_refuses_a_bad_or_taken_name(name):
    edits.save_connection(PROD)
    with pytest.raises(InvalidInput):
        edits.save_connection(PROD._replace(name=name, user="other"))
    assert load_config().connections == {"prod": PROD}


@pytest.mark.skipif(os.name == "nt", reason="POSIX modes and links")
def test_the_file_is_private_and_a_link_to_it_stays_a_link(home):
    edits.save_theme("a")
    assert config_file().stat().st_mode & 0o777 == 0o600
    config_file().symlink_to(config_file().rename(home / "dotfiles.toml"))
    edits.save_theme("b")
    assert config_file().is_symlink()
    assert 'theme = "b"' in (home / "dotfiles.toml").read_text()


def test_two_instances_lose_no_change():
    script = (
        "import sys; from selectai_tui.settings.config_edits import *\n"
        "for n in range(12): save_connection(Connection(f'{sys.argv[1]}{n}', 'u', 'd'))"
    )
    writers = [subprocess.Popen([sys.executable, "-c", script, prefix]) for prefix in "ab"]
    assert [writer.wait() for writer in writers] == [0, 0]
    assert len(load_config().connections) == 24


def test_the_documented_file_reads_and_every_key_is_documented():
    page = (Path(__file__).parents[2] / "docs" / "configuration.md").read_text(encoding="utf-8")
    write(page.split("```")[1].removeprefix("toml"))
    assert (load_config().connection("prod").profile, load_config().local.model) == ("GENAI", "llama3.2")
    assert all(f"`{key}`" in page for key in (*Connection._fields[1:], *LocalSettings._fields))
