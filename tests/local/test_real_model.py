import asyncio
import json
import socket
import subprocess
import sys
from contextlib import suppress

import httpx
import pytest

from selectai_tui.backends.local.models import DEFAULT_MODEL, ModelChoice, model_file
from selectai_tui.core.errors import ProfileProblem
from selectai_tui.core.prompts import Prompt
from selectai_tui.core.records import Action
from tests.local.conftest import start_chat

pytestmark = pytest.mark.timeout(1200)


@pytest.fixture
async def backend(open_backend, real_models_folder):
    return await open_backend(ModelChoice(), models_folder=real_models_folder)


async def test_the_model_knows_only_the_turns_of_its_own_conversation(backend, capfd):
    first, second = await start_chat(backend), await start_chat(backend, title="Other", description="Other")
    await first.ask("My dog is called Biscuit.")
    assert "Biscuit" in await first.ask("What is my dog called?")
    await backend.settle()
    info = await first.info()
    assert "Biscuit" in f"{info.title} {info.description}"

    assert "biscuit" not in (await second.ask("What is my dog called?")).lower()

    await backend.delete_prompts([turn.id for turn in await first.list_prompts()])
    assert "biscuit" not in (await first.ask("What is my dog called?")).lower()
    assert capfd.readouterr() == ("", "")


async def test_it_asks_the_sample_database_even_after_a_chat(backend):
    chat = await start_chat(backend, title="Sales", description="Sales")
    await chat.ask("My dog is called Biscuit.")
    (row,) = json.loads(await chat.ask("How many customers do we have?", "runsql"))
    assert list(row.values()) == [45]
    with pytest.raises(ProfileProblem, match="prompt is too long"):
        await chat.ask("1 " * 5000)


async def test_a_model_that_dies_is_restarted_and_closing_ends_it(backend):
    chat, server = await start_chat(backend, title="Hi", description="Hi"), backend._model._embedded
    await backend.warm_up()
    first = server._child.process
    with pytest.raises(ProfileProblem, match="embedded model stopped"):
        await chat.send(Prompt(Action.CHAT, "Tell a long story."), "LOCAL", lambda piece: first.kill())
    await backend.warm_up()
    server._child.process.kill()
    await asyncio.to_thread(server._child.process.wait)
    assert await chat.ask("Hi")
    last = server._child.process
    await backend.close()
    assert await asyncio.to_thread(last.wait, 30)


def test_the_model_needs_its_key_and_does_not_outlive_a_killed_app(real_models_folder):
    script = """
import asyncio, pathlib, sys
from selectai_tui.backends.local.embedded import EmbeddedServer
server = EmbeddedServer(pathlib.Path(sys.argv[1]))
print(asyncio.run(server.address())[0], flush=True)
input()
"""
    command = [sys.executable, "-c", script, model_file(DEFAULT_MODEL, real_models_folder)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as app:
        url = httpx.URL(app.stdout.readline().strip() + "/chat/completions")
        assert httpx.post(url, json={}, trust_env=False).status_code == 401
        with socket.create_connection((url.host, url.port), timeout=4) as idle:
            app.kill()
            # A live server keeps an idle connection for longer than this waits.
            with suppress(ConnectionResetError):
                assert idle.recv(1) == b""


@pytest.mark.parametrize(("content", "cause"), [(None, "is missing"), (b"GGUF", "could not be loaded")])
async def test_a_bad_model_file_is_named_at_the_first_prompt(open_backend, home, content, cause):
    if content:
        (home / "mine.gguf").write_bytes(content)
    chat = await start_chat(await open_backend(ModelChoice(path=home / "mine.gguf")))
    with pytest.raises(ProfileProblem, match=f"mine.gguf {cause}"):
        await chat.ask("Hello")


async def test_a_missing_system_library_says_what_to_install(backend, home, monkeypatch):
    (home / "xllamacpp.py").write_text("raise ImportError('libgomp.so.1: cannot open shared object file')")
    monkeypatch.setenv("PYTHONPATH", str(home))
    await backend.warm_up()
    with pytest.raises(ProfileProblem, match=r"could not start\. It needs") as failure:
        await (await start_chat(backend)).ask("Hello")
    assert "libgomp.so.1" in failure.value.details
