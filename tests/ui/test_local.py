"""Local mode in the app, with the real model and with a server of the user's."""

import pytest

from selectai_tui.settings.config import LocalSettings
from selectai_tui.settings.config_edits import save_local
from selectai_tui.settings.paths import models_dir
from tests.local.model_server import model_server  # noqa: F401
from tests.local.real_model import real_models_folder  # noqa: F401
from tests.ui.driver import running


@pytest.fixture
def server(model_server):  # noqa: F811
    return model_server


@pytest.mark.timeout(900)
async def test_the_real_model_knows_the_name_only_while_the_conversation_holds_it(real_models_folder):  # noqa: F811
    models_dir().parent.mkdir(parents=True)
    models_dir().symlink_to(real_models_folder)
    async with running(ready=False) as app:
        await app.see("Try it locally")
        await app.press("down", "enter")
        await app.ready()
        await app.ask("My dog is called Biscuit.", 120)
        assert "Biscuit" in await app.ask("What is my dog called?", 120)
        first = app.chat
        assert " local · no expiry " in app.lines[0]

        await app.press("ctrl+n")
        assert "Biscuit" not in await app.ask("What is my dog called?", 120)

        app.main.open_chat(first)
        await app.press("shift+tab", "home", "D")
        await app.agree("Choose")
        await app.reach("Confirm")
        await app.press("escape")
        await app.until(lambda: not app.main.flows.running or app.on("Choose"))
        await app.press("escape", "escape")
        assert first.entries() == []
        assert "Biscuit" not in await app.ask("What is my dog called?", 120)


async def test_nothing_is_downloaded_before_the_user_agrees():
    async with running(ready=False, local=True) as app:
        await app.reach("DownloadDialog")
        assert "726 MB" in app.text and "huggingface.co" in app.text
        await app.press("escape")
        await app.see("Try again")
    assert not models_dir().exists()


async def test_a_server_of_ones_own_streams_and_its_key_goes_to_the_keyring(server, memory_keyring):
    reply, title = server.script("one two three", hold=2), server.script_label("A title", hold=0)
    async with running(ready=False) as app:
        await app.reach("Welcome")
        await app.press("end", "enter")
        await app.reach("LocalModelForm")
        await app.press(*"mine", "tab", *server.url, "tab", *"sk-test", "enter")
        await app.ready()
        await app.press("q", "enter")
        await app.see("one two")
        assert "three" not in app.transcript
        reply.release()
        await app.see("one two three")
        title.release()
        await app.until(lambda: "A title" in app.sidebar)
        await app.told("went into the keyring")
    assert server.requests[0].authorization == "Bearer sk-test"
    assert list(memory_keyring.secrets.values()) == ["sk-test"]


@pytest.mark.parametrize(
    ("action", "live", "reopened"),
    [
        ("chat", "AS total", "AS total"),
        ("runsql", "1 row", "only the SQL is stored"),
        ("showsql", "AS total", "AS total"),
        ("explainsql", "In words.", "In words."),
        ("narrate", "In words.", "In words."),
    ],
)
async def test_each_action_live_and_reopened(server, action, live, reopened):
    save_local(LocalSettings("mine", server.url))
    server.script("SELECT COUNT(*) AS total FROM customers")
    server.script("In words.")
    async with running(local=True) as app:
        await app.ask(f"select ai {action} how many customers?")
        assert live in app.transcript
    async with running(local=True, resume=True) as app:
        await app.see(reopened)


async def test_a_cancelled_prompt_can_be_sent_again_at_once_and_leaves_nothing(server):
    save_local(LocalSettings("mine", server.url))
    server.script("one two three", hold=2)
    async with running(local=True) as app:
        await app.press("q", "enter")
        await app.see("one two")
        await app.press("escape")
        await app.see("No answer was stored")
        await app.quiet()
        assert await app.workspace.backend.list_conversations() == []
        await app.press("enter")
        await app.see("You said: q")
