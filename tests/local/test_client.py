import asyncio
import json

import pytest

from selectai_tui.backends.local import models
from selectai_tui.backends.local.actions import CUT_OFF
from selectai_tui.backends.local.models import ModelChoice
from selectai_tui.core.errors import InvalidInput, ProfileProblem, SelectAIError
from selectai_tui.core.prompts import Prompt
from selectai_tui.core.records import Action
from tests.local.conftest import start_chat
from tests.local.model_server import ModelServer

KEY = "sk-CANARY-123"


async def test_a_reply_streams_and_is_stored_exactly(chat, model_server):
    text = "[/ a\u2028b \x1b[31m 上个月 🙂\n"
    reply, pieces = model_server.script(text, hold=1), asyncio.Queue()
    sending = asyncio.create_task(chat.send(Prompt(Action.CHAT, text), "local", pieces.put_nowait))
    assert await pieces.get() == "[/"
    reply.release()
    assert await sending == text
    assert [(turn.prompt, turn.response) for turn in await chat.list_prompts()] == [(text, text)]


async def test_the_model_is_sent_the_latest_turns_and_no_label(backend, model_server):
    chat = await start_chat(backend, title="Label", description="Label", conversation_length=2)
    for prompt in "abc":
        await chat.ask(prompt)
    shown = await backend.show_prompt("d", action=Action.CHAT, profile="LOCAL", conversation_id=chat.id)
    await chat.ask("d")
    assert model_server.requests[-1].prompts == ["b", "c", "d"]
    assert model_server.requests[-1].messages == json.loads(shown)
    assert "Label" not in shown


async def test_cancelling_stops_the_model_and_stores_nothing(chat, model_server):
    reply = model_server.script("Half a reply", hold=1)
    sending = asyncio.create_task(chat.ask("Slow"))
    await reply.reached()
    assert await chat.ask("Quick") == "You said: Quick"
    sending.cancel()
    await reply.abandoned()
    assert [turn.prompt for turn in await chat.list_prompts()] == ["Quick"]


async def test_long_history_is_trimmed_from_the_oldest_turn(chat, model_server):
    for letter in "abcde":
        await chat.ask(letter * 100)
    model_server.context_characters = 700
    await chat.ask("f")
    assert model_server.requests[-1].prompts == ["c" * 100, "d" * 100, "e" * 100, "f"]
    with pytest.raises(ProfileProblem, match="prompt is too long"):
        await chat.ask("g" * 700)


async def test_a_reply_cut_off_in_code_says_so_outside_it(chat, model_server):
    model_server.script("```python\nprint(", finish="length")
    assert await chat.ask("Code") == f"```python\nprint(\n```\n\n*{CUT_OFF}*"


async def test_a_server_that_does_not_stream_works(chat, model_server):
    model_server.script(body=json.dumps({"choices": [{"message": {"content": "Whole"}}]}))
    assert await chat.ask("Hello") == "Whole"


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ({"status": 401, "body": f"Incorrect key {KEY[:9]}***"}, "refused the API key"),
        ({"status": 404, "body": KEY}, "no model named test-model"),
        ({"status": 429, "body": f"Slow down, {KEY}"}, "HTTP 429"),
        ({"body": f"<html>{KEY}</html>"}, "OpenAI-compatible"),
        ({"body": "[1]"}, "OpenAI-compatible"),
        ({"body": '{"choices": [{"message": {"content": 1}}]}'}, "OpenAI-compatible"),
        ({"body": '{"error": "Out of memory"}'}, "answered with an error"),
        ({"text": "Half", "finish": None}, "broke off"),
        ({"text": " "}, "empty reply"),
    ],
)
async def test_failures_are_explained_without_the_key(open_backend, model_server, reply, cause):
    chat = await start_chat(await open_backend(api_key=f"{KEY}\n"))
    model_server.script(**reply)
    with pytest.raises(ProfileProblem, match=cause) as failure:
        await chat.ask("Hello")
    assert model_server.requests[0].authorization == f"Bearer {KEY}"
    assert "CANARY" not in failure.value.report
    assert await chat.list_prompts() == []


async def test_a_server_that_is_down_is_named(open_backend):
    with ModelServer() as server:
        chat = await start_chat(await open_backend(server.choice))
    with pytest.raises(ProfileProblem, match=f"{server.url} cannot be reached"):
        await chat.ask("Hello")


@pytest.mark.parametrize("path", ["", "/v1/", "/v1/chat/completions"])
async def test_loopback_goes_through_no_proxy_however_its_url_ends(
    open_backend, model_server, monkeypatch, path
):
    with ModelServer() as proxy:
        monkeypatch.setenv("http_proxy", proxy.origin)
        monkeypatch.setenv("no_proxy", "")
        chat = await start_chat(await open_backend(ModelChoice("m", url=model_server.origin + path)))
        assert await chat.ask("Hello") == "You said: Hello"


@pytest.mark.parametrize(
    "choice",
    [
        {"name": "GPT"},
        {"url": "http://localhost"},
        {"name": "m", "url": "localhost:11434"},
        {"name": "m", "url": "http://localhost:port"},
        {"name": "m", "url": "http://me:CANARY@localhost"},
        {"name": "m", "url": "http://localhost/?key=CANARY"},
    ],
)
def test_a_bad_choice_is_refused(choice):
    with pytest.raises(InvalidInput) as failure:
        ModelChoice(**choice)
    assert "CANARY" not in failure.value.report


async def test_without_the_extra_it_says_how_to_add_it(open_backend, monkeypatch):
    monkeypatch.setattr(models, "find_spec", lambda name: None)
    with pytest.raises(SelectAIError) as failure:
        await open_backend()
    assert "[local]" in failure.value.remedy
