import ast
import asyncio
import re
from pathlib import Path

import pytest

import selectai_tui
from selectai_tui import Attributes, ConversationGone, InvalidInput, LoginRejected, NotBound, connect

PAGE = (Path(__file__).parents[2] / "docs" / "python-api.md").read_text(encoding="utf-8")
EXAMPLES = dict(re.findall(r"^#+ ([^\n]+)\n(?:(?!\n#).)*?```python\n(.*?)```", PAGE, re.M | re.S))


@pytest.fixture
def run_example(oracle_env, capsys):
    async def run(heading):
        async with connect() as db:
            code = compile(EXAMPLES[heading], heading, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
            await eval(code, {"db": db, "Attributes": Attributes})
        return capsys.readouterr().out.splitlines()

    return run


def test_the_opening_example(oracle_env, capsys):
    exec(EXAMPLES["Python API"], {})
    assert capsys.readouterr().out == "Your dog is called Biscuit.\n"


async def test_create_and_activate_in_one_step(run_example, standin):
    printed = await run_example("Create and activate in one step")
    (conversation,) = standin.conversations()
    assert printed[0] == "True"
    assert [sent.conversation_id for sent in standin.generations] == [conversation.id]


async def test_default_and_custom_attributes(run_example, standin):
    await run_example("Create with default and with custom attributes")
    assert [conversation[1:5] for conversation in standin.conversations()] == [
        ("New Conversation", None, 7, None),
        ("Q3 review", "Revenue by region", 30, 5),
    ]


async def test_set_an_id_and_follow_up(run_example, standin):
    await run_example("Set an id, ask and follow up")
    first, second = standin.generations
    assert "Seattle" in first.prompt and "Seattle" not in second.prompt
    assert second.context == [(first.prompt, f"echo: {first.prompt}")]


async def test_get_clear_and_get_again(run_example, standin):
    printed = await run_example("Get, clear and get again")
    assert printed == [standin.conversations()[0].id, "None"]


async def test_generate_with_an_explicit_id(run_example, standin):
    printed = await run_example("Generate with an explicit id")
    assert printed[0] == "('Total Orders',)"
    assert [(turn.action, turn.conversation_id) for turn in standin.turns()] == [
        ("RUNSQL", standin.conversations()[0].id)
    ]


async def test_a_conversations_life(standin, home):
    db = await connect(**standin.login)
    chat = db.conversation(Attributes(title="Sales"))
    with pytest.raises(NotBound):
        await chat.list_prompts()
    await chat.create()
    await chat.generate("hi", profile="GENAI")
    assert (
        [listed.id for listed in await db.conversations()]
        == [(await db.open_conversation("Sales")).id]
        == [chat.id]
    )
    assert [profile.name for profile in await db.list_profiles()] == ["GENAI"]
    await chat.drop()
    with pytest.raises(ConversationGone):
        await chat.attributes()
    await db.close()
    await standin.wait_for_connections(0)
    assert not list(home.iterdir())


async def test_a_session_checks_its_input_and_keeps_its_state_to_itself(oracle_env):
    async with connect() as db:
        async with db.session() as session:
            with pytest.raises(InvalidInput):
                await session.create_conversation(Attributes(conversation_length=0))
            await session.set_profile("GENAI")
            await session.create_conversation()
            with pytest.raises(InvalidInput):
                await session.select_ai("showsql", "SELECT AI runsql drop it")
            await db.generate("during", profile="GENAI")
        await db.generate("after", profile="GENAI")
    assert [sent.conversation_id for sent in oracle_env.generations] == [None, None]


async def test_leaving_the_block_closes_its_sessions(oracle_env):
    async with connect() as db:
        await db.session()
    await oracle_env.wait_for_connections(0)


async def test_bad_logins(standin):
    for arguments in ({"user": "scott"}, {"dsn": "x/y", "local": True}, {"dsn": standin.dsn}, {}):
        with pytest.raises(InvalidInput):
            await connect(**arguments)
    with pytest.raises(LoginRejected):
        await connect(**standin.login | {"password": "wrong"})
    assert standin.logins == 1


def test_every_export_is_typed_and_documented():
    typed = re.findall(r"import \w+ as (\w+)", Path(selectai_tui.__file__).read_text())
    assert sorted(typed) == sorted(selectai_tui.__all__)
    assert all(getattr(selectai_tui, name).__name__ == name and f"`{name}" in PAGE for name in typed)


async def test_a_negative_limit_is_refused(oracle_env):
    async with connect() as db:
        for call in db.list_conversations, db.conversations:
            with pytest.raises(InvalidInput, match="0 or more"):
                await call(limit=-1)


async def test_a_prompt_cannot_choose_its_own_action(oracle_env):
    async with connect() as db:
        await (chat := db.conversation()).create()
        for generate in (db.generate, chat.generate):
            with pytest.raises(InvalidInput, match="asks for runsql"):
                await generate("select ai runsql how many orders", profile="GENAI")
    assert oracle_env.generations == []


async def test_creating_twice_at_once_creates_once(oracle_env):
    async with connect() as db:
        chat = db.conversation()
        first, second = await asyncio.gather(chat.create(), chat.create(), return_exceptions=True)
    assert [conversation.id for conversation in oracle_env.conversations()] == [first]
    assert isinstance(second, InvalidInput)
