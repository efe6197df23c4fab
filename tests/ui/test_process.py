"""The app as a process in a terminal: quitting, being killed, crashing."""

import asyncio
import signal
import sys

import pytest

from selectai_tui.connecting import choose_target
from selectai_tui.settings.config import Config, Connection
from selectai_tui.settings.config_edits import save_connection
from selectai_tui.settings.drafts import Drafts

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
    return list(Drafts(choose_target(Config()).drafts_scope).load_all().values())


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
    (draft,) = saved()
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
        while how == signal.SIGKILL and [draft.text for draft in saved()] != ["typed since"]:
            await asyncio.to_thread(list, terminal.read_frames(1))
        terminal.process.send_signal(how)
        terminal.finish()
    with Terminal("--continue") as terminal:
        terminal.see("The app ended before the answer came")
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
