from decimal import Decimal

import pytest

from selectai_tui.core.conversation import Conversation
from selectai_tui.core.errors import ConversationGone, InvalidInput, SelectAIError
from selectai_tui.core.records import Action, Attributes


@pytest.fixture
def dual(kind):
    return "" if kind == "local" else " FROM dual"


@pytest.fixture
async def session(backend, profile):
    session = await backend.open_session()
    await session.set_profile(profile)
    yield session
    await session.close()


async def test_a_query_gives_exact_cells(backend, dual):
    table = await backend.run_query(
        f"SELECT 0.1 AS \"A b\", 9007199254740993 AS N, 'é' AS T, NULL AS X{dual};"
    )
    assert table == (("A b", "N", "T", "X"), [(Decimal("0.1"), Decimal(9007199254740993), "é", None)], False)


@pytest.mark.parametrize("limit", [2, 3])
async def test_a_capped_query_says_so(backend, dual, limit):
    table = await backend.run_query(" UNION ALL ".join([f"SELECT 1 AS N{dual}"] * 3), limit=limit)
    assert (len(table.rows), table.truncated) == (limit, limit < 3)


async def test_only_a_good_single_query_runs(backend, dual, mark):
    for sql in f"DELETE FROM {mark}", f"SELECT 1{dual}; SELECT 2{dual}", f"SELECT * FROM {mark} FOR UPDATE":
        with pytest.raises(InvalidInput):
            await backend.run_query(sql)
    with pytest.raises(SelectAIError):
        await backend.run_query(f"SELECT * FROM {mark}")
    assert (await backend.run_query(f"SELECT 1 AS N{dual}")).rows == [(1,)]


async def test_a_session_creates_and_activates_in_one_step(backend, session, made):
    assert await session.get_conversation_id() is None
    made.append(created := await session.create_conversation(Attributes("Pinned")))
    assert await session.get_conversation_id() == created
    reply = await session.select_ai(Action.CHAT, "What's the weather in Seattle?")
    [turn] = await Conversation(backend, id=created).list_prompts()
    assert (turn.prompt, turn.response) == ("What's the weather in Seattle?", reply)


async def test_a_session_stores_turns_only_while_an_id_is_set(backend, session, start, profile):
    chat = await start()
    await session.set_conversation_id(chat.id)
    await session.select_ai(Action.CHAT, "kept")
    assert await backend.generate("elsewhere", action=Action.CHAT, profile=profile, conversation_id=None)
    for _ in range(2):
        await session.clear_conversation_id()
    assert await session.get_conversation_id() is None
    assert await session.select_ai(Action.CHAT, "not kept")
    assert [turn.prompt for turn in await chat.list_prompts()] == ["kept"]


async def test_dropping_a_conversation_clears_it_from_the_session(session, start):
    chat = await start()
    await session.set_conversation_id(chat.id)
    await chat.drop()
    assert await session.get_conversation_id() is None
    with pytest.raises(ConversationGone):
        await session.set_conversation_id(chat.id)
