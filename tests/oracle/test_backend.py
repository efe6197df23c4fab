"""What is particular to Oracle: round trips, odd rows, queries, and either answer to each unknown."""

import asyncio
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest

from selectai_tui.backends.oracle import line, rows
from selectai_tui.core.conversation import Conversation
from selectai_tui.core.errors import ConversationGone, InvalidInput, SelectAIError
from selectai_tui.core.records import Action, Attributes, Profile, TurnFilter
from tests.oracle.conftest import ask, failure, settled


@pytest.mark.parametrize("version", [19, 23])
async def test_round_trips(standin, connect, version):
    standin.version = version
    standin.load({"conversations": [{"title": f"Chat {n}", "description": "Sales"} for n in range(1200)]})
    chat = standin.add_conversation("Long", 400)
    ids = [turn.id for turn in standin.turns(chat)]
    backend = await connect()
    await backend.warm_up()

    async def cost(call):
        before = standin.round_trips
        await call
        return standin.round_trips - before

    async def send():
        await ask(backend, "hi", await backend.create_conversation(Attributes()))

    for _ in range(2):  # With a cold and with a warm statement cache.
        assert await cost(backend.list_conversations()) <= 2
        assert await cost(backend.list_turns(TurnFilter(chat), limit=200)) <= 2
        assert await cost(backend.search("answer", limit=50)) <= 2
        assert await cost(send()) <= 3
        assert await cost(backend.existing_prompts(ids)) == 1
    # The driver runs a block once alone, the first time that a connection sees it.
    assert await cost(backend.delete_prompts(ids[:100])) <= 2
    assert await cost(backend.delete_prompts(ids[100:200])) == 1
    assert await backend.existing_prompts(ids * 3) == set(ids[200:])


async def test_users_text_is_never_in_a_statement_and_statements_are_few(standin, backend):
    for text in "Zebra'); --", "zebra :1":
        chat = await backend.create_conversation(Attributes(text, text))
        await ask(backend, text, chat)
        await backend.search(text, limit=5)
        for where in (
            TurnFilter(chat, text=text),
            TurnFilter(chat, action=text),
            TurnFilter(chat, profile=text),
        ):
            await backend.list_turns(where, limit=len(text))
    texts = {statement.sql for statement in standin.statements}
    assert len(texts) == 4 and "zebra" not in str(texts).lower()


async def test_a_new_conversation_is_sent_only_what_was_chosen(standin, backend):
    await backend.create_conversation(Attributes(retention_days=0))
    assert '{"retention_days": 0}' in standin.statements[-1].binds


@pytest.mark.parametrize("replaces", [False, True])
async def test_an_edit_keeps_the_rest_whether_update_merges_or_replaces(standin, backend, replaces):
    standin.update_replaces = replaces
    chat = Conversation(backend, Attributes(None, "Mine", 30, 3))
    await chat.create()
    await chat.set_attributes(Attributes(conversation_length=4))
    await chat.generate("name this chat", profile="GENAI")
    assert await chat.attributes() == Attributes("Name this chat", "Mine", 30, 4)


@pytest.mark.parametrize("overrides", [False, True])
async def test_a_leading_action_word_never_changes_the_action(standin, backend, overrides):
    standin.bare_action_overrides = overrides
    chat = Conversation(backend, id=standin.add_conversation())
    await chat.generate("runsql how many orders", profile="GENAI")
    for action in Action:
        await backend.show_prompt(f"{action} it", action=action, profile="GENAI", conversation_id=chat.id)
    assert [generation.action for generation in standin.generations] == ["chat"] + ["showprompt"] * 5


@pytest.mark.parametrize("stores", [False, True])
@pytest.mark.parametrize("turns", [0, 2])
async def test_show_prompt_leaves_no_trace_whether_or_not_oracle_stores_it(standin, backend, stores, turns):
    standin.showprompt_stores, chat = stores, standin.add_conversation(turns=turns)
    before = standin.conversations(), standin.turns()
    shown = await backend.show_prompt("my draft", action=Action.RUNSQL, profile="GENAI", conversation_id=chat)
    assert shown.startswith("[") and "my draft" in shown and ("answer 2" in shown) == bool(turns)
    assert (standin.conversations(), standin.turns()) == before


async def test_a_cancelled_show_prompt_removes_its_own_turn_and_no_other(standin, backend):
    standin.showprompt_stores, chat = True, standin.add_conversation(turns=1)
    gate = standin.hold_next("GENERATE")
    showing = backend.show_prompt("draft", action=Action.CHAT, profile="GENAI", conversation_id=chat)
    task = asyncio.create_task(showing)
    await gate.arrived
    task.cancel()
    await ask(backend, "draft", chat)
    gate.release()
    await settled()
    assert [turn.response for turn in standin.turns()] == ["answer 1", "echo: draft"]


async def test_show_prompt_says_how_another_action_differs(backend):
    shown = await backend.show_prompt("hi", action=Action.NARRATE, profile="GENAI", conversation_id=None)
    assert "rows that the SQL returns are sent" in shown.partition("\n")[0]


@pytest.mark.parametrize("shared_views", [False, True])
async def test_profiles_of_every_shape(standin, backend, shared_views):
    standin.all_profile_views = shared_views
    standin.add_profile("BARE", provider=None, enabled=False)
    standin.add_profile("AGENT$SALES")
    standin.add_profile("FULL", model="m", conversation=True, conversation_length=4, novelty="x")
    standin.add_profile("GENAI", owner="TEAM", provider="oci")
    shared = [Profile("TEAM.GENAI", provider="oci")] if shared_views else []
    for _ in range(2):
        assert await backend.list_profiles() == [
            Profile("BARE", enabled=False),
            Profile("FULL", True, None, "openai", "m", 4, remembers=True),
            Profile("GENAI", description="demo", provider="openai"),
            *shared,
        ]
    assert len(standin.executed("all_cloud")) == 1 + shared_views


async def test_an_agents_odd_rows_are_read(standin, backend):
    chat = standin.add_conversation(
        turns=[("", "", "AGENT", None), ("hi", "there", None)], retention_days=None
    )
    turns = await backend.list_turns(TurnFilter(chat), limit=5, newest_first=False)
    assert [turn[3:7] for turn in turns] == [("agent", None, "", ""), ("", "GENAI", "hi", "there")]
    assert (await backend.get_conversation(chat)).attributes == Attributes("New Conversation")


@pytest.mark.parametrize("days", [7, 7.0, timedelta(days=7)])
def test_retention_of_any_declared_type(days):
    assert rows.to_conversation(("id", None, None, days, None, None, None, None)).retention_days == 7


async def test_pages_keep_microseconds_and_break_ties_by_id(standin, backend):
    noon = datetime(2026, 6, 1, 12, 0, 0, 500_001, UTC)
    times = [noon + timedelta(microseconds=n // 2) for n in range(6)]
    chat = standin.add_conversation(turns=[("p", "a", "chat", "GENAI", time) for time in times])
    for newest_first in False, True:
        seen, past = [], None
        while page := await backend.list_turns(
            TurnFilter(chat), limit=1, newest_first=newest_first, past=past
        ):
            seen.append(past := page[0].position)
        assert seen == sorted(((turn.created, turn.id) for turn in standin.turns()), reverse=newest_first)


async def test_an_expired_conversation_is_gone(standin, backend):
    chat = standin.add_conversation(retention_days=7)
    standin.advance(days=8)
    await failure(ConversationGone, backend.get_conversation(chat))
    await failure(ConversationGone, ask(backend, "hi", chat))


async def test_large_and_empty_texts_arrive_whole(standin, backend):
    chat, prompt = standin.add_conversation(), "é🙂 x" * 60_000
    assert await ask(backend, prompt, chat) == f"echo: {prompt}"
    [turn] = await backend.list_turns(TurnFilter(chat), limit=1)
    assert (turn.prompt, turn.response) == (prompt, f"echo: {prompt}")
    standin.reply("nothing", "")
    assert await ask(backend, "nothing", chat, Action.RUNSQL) == ""


async def test_input_past_a_limit_is_refused_before_it_is_sent(standin, backend):
    await failure(InvalidInput, backend.search("é" * 2001, limit=1))
    await failure(InvalidInput, backend.delete_prompts(["id"] * 101))
    assert standin.statements == []


async def test_a_query_runs_read_only_and_hands_the_line_back_as_it_was(standin, backend):
    standin.add_table("t", {"n": "NUMBER", "text": "CLOB"}, [(0.1, "é" * 50_000), (2**62 + 1, None)])
    table = await backend.run_query("SELECT n, text FROM t;")
    assert table == (("N", "TEXT"), [(Decimal("0.1"), "é" * 50_000), (Decimal(2**62 + 1), None)], False)
    await failure(SelectAIError, backend.run_query("SELECT n / 0 FROM t"))
    await failure(SelectAIError, backend.run_query("SELECT nothing FROM t"))  # Refused before it runs.
    await backend.create_conversation(Attributes())
    assert [(s.read_only, s.autocommit) for s in standin.executed("FROM t|CREATE")] == [
        (True, False),
        (True, False),
        (False, True),
    ]
    assert standin.sessions[0].transaction_ends.count("rollback") == 6


async def test_a_cancelled_query_is_interrupted_and_its_transaction_ended(standin, backend):
    gate = standin.hold_next("FROM orders")
    task = asyncio.create_task(backend.run_query("SELECT * FROM orders"))
    await gate.arrived
    task.cancel()
    await gate.finished
    await asyncio.wait([task, *line._running])
    assert not standin.sessions[0].read_only
    assert await ask(backend, "hi") == "echo: hi" and standin.logins == 1


async def test_many_rows_come_in_batches_up_to_the_cap(standin, backend):
    table = await backend.run_query("SELECT line_id FROM order_lines")
    assert (len(table.rows), table.rows[-1], table.truncated) == (100_000, (Decimal(100_000),), True)
    assert standin.round_trips > 100


ZONED_TIMES = ["2026-05-01 10:00:00+09:00", "2026-05-01 10:00:00.250000+00:00", "2026-05-01 10:00:00-03:30"]


@pytest.fixture
def calls_table(standin):
    columns = {"made": "TIMESTAMP WITH TIME ZONE", "cost": "NUMBER", "note": "CLOB"}
    times = [None, *map(datetime.fromisoformat, reversed(ZONED_TIMES))]
    standin.add_table("calls", columns, [(time, 0.1, "é") for time in times])


@pytest.mark.parametrize(
    "query",
    [
        "SELECT * FROM calls ORDER BY made",
        "WITH c AS (SELECT * FROM calls) SELECT made, cost, note FROM c ORDER BY 1 -- Oldest first.",
    ],
)
async def test_times_keep_their_zones_and_the_query_runs_once(standin, backend, calls_table, query):
    table = await backend.run_query(query)
    assert table.columns == ("MADE", "COST", "NOTE")
    assert table.rows == [(time, Decimal("0.1"), "é") for time in [*ZONED_TIMES, None]]
    assert [statement.read_only for statement in standin.executed("FROM calls")] == [True]
    capped = await backend.run_query(query, limit=3)
    assert (capped.rows, capped.truncated) == (table.rows[:3], True)


@pytest.mark.parametrize("name", ['"{0} it\'s :x"', '"made"', ""])
async def test_a_time_keeps_its_zone_under_any_name(backend, calls_table, name):
    assert (await backend.run_query(f"SELECT MIN(made) {name} FROM calls")).rows == [(ZONED_TIMES[0],)]


@pytest.mark.parametrize("other", ["cost AS made", "'\"'"])
async def test_a_query_that_cannot_be_enclosed_runs_as_typed_and_says_what_is_lost(
    standin, backend, calls_table, other
):
    query = f"SELECT made, {other} FROM calls WHERE made IS NOT NULL"
    table = await backend.run_query(query)
    assert (table.columns[0], table.rows[0][0]) == ("MADE (zone dropped)", "2026-05-01 10:00:00")
    assert [statement.sql for statement in standin.executed("FROM calls")] == [query]


async def test_a_query_without_zones_is_sent_as_typed(standin, backend, calls_table):
    for _ in range(2):
        assert (await backend.run_query("select cost, note from calls")).rows[0] == (Decimal("0.1"), "é")
    assert {statement.sql for statement in standin.executed("from calls")} == {"select cost, note from calls"}


async def test_a_first_column_called_ai_is_no_prompt(backend):
    assert (await backend.run_query("select ai from (select 7 ai from dual)")).rows == [(7,)]


async def test_the_stand_ins_upper_keeps_the_length_of_a_text(backend):
    assert (await backend.run_query("SELECT UPPER('straße é') FROM dual")).rows == [("STRAßE É",)]
