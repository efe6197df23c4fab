"""The app as a process in a terminal: quitting, being killed, crashing."""

import asyncio
import io
import signal
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from selectai_tui.connecting import choose_target
from selectai_tui.settings.config import Config, Connection
from selectai_tui.settings.config_edits import save_connection
from selectai_tui.settings.drafts import Drafts
from selectai_tui.ui.pasting import WholePasteParser

pytest.importorskip("termios")
from tests.terminal import Terminal

RESTORED = "\x1b[?1049l"
CRASHING = """
import sys
from selectai_tui.cli import main
from selectai_tui.ui.main_screen import MainScreen

def crash(screen):
    password = screen.workspace.backend._connections._logins._params and "CANARY" + "-123"
    raise ValueError(password)

MainScreen.action_toggle_sidebar = crash
sys.exit(main([]))
"""


def saved():
    return Drafts(choose_target(Config()).drafts_scope).load_all()


@pytest.mark.parametrize(
    "keys", ["\x11", "\x03\x03", "\x1bOP\x03\x03"], ids=["ctrl+q", "ctrl+c", "in a dialog"]
)
async def test_quitting_waits_for_no_server_and_restores_the_terminal(oracle_env, keys):
    oracle_env.deaf = True
    gate = oracle_env.hold()
    with Terminal() as terminal:
        terminal.see("GENAI")
        terminal.send("in flight\rtyped since")
        await gate.arrived
        terminal.send(keys)
        assert terminal.finish() == 0
        assert terminal.output.rpartition(RESTORED)[1] and "Traceback" not in terminal.output
    (draft,) = saved().values()
    assert (draft.text, draft.in_flight.text) == ("typed since", "in flight")


@pytest.mark.parametrize("how", [signal.SIGHUP, signal.SIGTERM, signal.SIGKILL])
async def test_drafts_survive_a_signal(oracle_env, how):
    gate = oracle_env.hold()
    with Terminal() as terminal:
        terminal.see("GENAI")
        terminal.send("in flight\rtyped since")
        await gate.arrived
        terminal.see("typed since")
        # A killed process cannot save, so its last tenth of a second has to pass first.
        wanted = {oracle_env.conversations()[0].id: "typed since"}
        while how == signal.SIGKILL and {key: draft.text for key, draft in saved().items()} != wanted:
            await asyncio.to_thread(list, terminal.read_frames(1))
        terminal.process.send_signal(how)
        terminal.finish()
    with Terminal("--continue") as terminal:
        terminal.see("was closed before the answer came")
        terminal.see("typed since")
    assert len(oracle_env.generations) == 1


def test_a_password_reaches_no_output_or_file_even_in_a_crash(standin, home):
    standin.password = "CANARY-123"
    save_connection(Connection("prod", standin.user, standin.dsn))
    with Terminal("-c", CRASHING, command=[sys.executable]) as terminal:
        terminal.see("Log in")
        terminal.send("CANARY-123\r")
        terminal.see("not saved")
        terminal.send("my draft\x02")
        assert terminal.finish() == 1
    assert "crashed with ValueError" in terminal.output and "CANARY-123" not in terminal.output
    stored = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert b"my draft" in stored and b"CANARY" not in stored


@pytest.mark.parametrize("variables", [{"NO_COLOR": "1"}, {"TEXTUAL_COLOR_SYSTEM": "standard"}])
def test_it_works_with_few_colours_or_none(oracle_env, monkeypatch, variables):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    oracle_env.add_conversation("Plain", [("q", "```sql\nSELECT 1\n```")])
    with Terminal("--continue") as terminal:
        terminal.see("SELECT 1")
    assert "▌Plain" in terminal.text and "38;2;" not in terminal.output


async def test_a_paste_with_escape_sequences_is_text_and_presses_no_key(oracle_env):
    text = "Why?\n\x1b[31mERROR\x1b[0m \x1b]0;title\x07\nat line 3"
    with Terminal() as terminal:
        terminal.see("GENAI")
        terminal.send(f"\x1b[200~{text}\x1b[201~ end\r".replace("\n", "\r"))
        await oracle_env.until(lambda: oracle_env.generations)
    assert oracle_env.generations[0].prompt == f"{text} end"


@given(st.lists(st.integers(1, 9), min_size=40, max_size=40))
def test_a_paste_is_whole_however_its_bytes_arrive(sizes):
    stream, parser = io.StringIO("a\x1b[200~x\x1b[A\ry\x1b[201~b\x1b[200~z\x1b[201~"), WholePasteParser()
    messages = [message for size in sizes if (part := stream.read(size)) for message in parser.feed(part)]
    assert [getattr(message, "key", None) or [message.text] for message in messages] == [
        "a",
        ["x\x1b[A\ry"],
        "b",
        ["z"],
    ]


def test_a_hang_up_keeps_what_the_editor_has_saved_and_removes_its_file(oracle_env, monkeypatch, tmp_path):
    monkeypatch.setenv("EDITOR", """sh -c 'echo " more" >> "$0"; echo EDITING; read line'""")
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with Terminal() as terminal:
        terminal.see("GENAI")
        terminal.send("text\x07")
        terminal.see("EDITING")
        terminal.process.send_signal(signal.SIGINT)  # Meant for the editor, and so ignored.
        terminal.process.send_signal(signal.SIGHUP)
        assert terminal.process.wait(30) == 128 + signal.SIGHUP
    assert [draft.text for draft in saved().values()] == ["text more"]
    assert list(tmp_path.glob("selectai-tui-*")) == []
