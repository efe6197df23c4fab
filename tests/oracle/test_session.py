import asyncio
import json

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from selectai_tui.core.errors import ProfileProblem, SessionLost
from selectai_tui.core.records import Action, Attributes
from selectai_tui.core.replies import RAG_REFUSAL, SQL_REFUSAL
from tests.oracle.conftest import ask, failure, settled

SYNTAX = st.lists(st.sampled_from([*"'\":;qQx[é\n", " ", "--", "/*", ":b"]), max_size=8).map("".join)


@pytest.fixture
async def session(standin, backend):
    standin.set_profile_attributes("GENAI", conversation=True)
    session = await backend.open_session()
    await session.set_profile("GENAI")
    return session


@given(SYNTAX)
@example("Iraq's 'oil' at 10:30")
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
async def test_any_text_reaches_the_model_as_it_was_typed(session, text):
    assert await session.select_ai(Action.CHAT, f"a{text}z") == f"echo: a{text}z"


async def test_rows_come_back_as_json_and_refusals_as_text(standin, session):
    assert json.loads(await session.select_ai(Action.RUNSQL, "how many orders")) == [{"Total Orders": 240}]
    standin.reply("broken", sql="SELECT * FROM nowhere")
    assert (await session.select_ai(Action.RUNSQL, "broken")).startswith(SQL_REFUSAL)
    standin.reply("rag", error=(20000, RAG_REFUSAL))
    assert await session.select_ai(Action.NARRATE, "rag") == RAG_REFUSAL


async def test_select_ai_needs_a_profile(backend):
    await failure(ProfileProblem, (await backend.open_session()).select_ai(Action.CHAT, "hi"))


async def test_its_state_reaches_no_other_connection(standin, backend, session):
    await session.create_conversation(Attributes())
    await session.close()
    await standin.wait_for_connections(1)
    await backend.warm_up()
    await ask(backend, "hi")
    assert standin.turns() == []


async def cancel_a_slow_prompt(standin, session):
    gate = standin.hold("slow")
    task = asyncio.create_task(session.select_ai(Action.CHAT, "slow"))
    await gate.arrived
    task.cancel()
    await asyncio.sleep(0)
    assert task.cancelled()
    return gate


async def test_a_cancelled_prompt_leaves_the_memory(standin, session):
    await session.select_ai(Action.CHAT, "My dog is called Biscuit.")
    await cancel_a_slow_prompt(standin, session)
    assert "Biscuit" in await session.select_ai(Action.CHAT, "What is my dog called?")


async def test_a_deaf_server_ends_the_session_rather_than_wedging_it(standin, session, short_grace):
    standin.deaf = True
    gate = await cancel_a_slow_prompt(standin, session)
    await failure(SessionLost, session.select_ai(Action.CHAT, "next"))
    await settled()
    gate.release()


@pytest.mark.parametrize("when", ["idle", "in a call", "closed in a call"])
async def test_a_cut_session_is_lost_for_good(standin, session, when):
    if when == "idle":
        standin.cut()
    elif when == "in a call":
        standin.reply("hi", hang_up="before")
    else:
        gate = standin.hold()
        task = asyncio.create_task(failure(SessionLost, session.select_ai(Action.CHAT, "slow")))
        await gate.arrived
        await session.close()
        await task
    await failure(SessionLost, session.select_ai(Action.CHAT, "hi"))
    await failure(SessionLost, session.get_conversation_id())
    assert standin.logins == 2


async def test_a_column_called_response_is_still_rows(standin, session):
    standin.reply("survey", sql="SELECT 'yes' AS response FROM dual")
    assert json.loads(await session.select_ai(Action.RUNSQL, "survey")) == [{"RESPONSE": "yes"}]
