import asyncio
import json
import sqlite3
from contextlib import closing

import pytest

from selectai_tui.backends.local import actions, data, prompting
from selectai_tui.core.errors import FileProblem, ProfileProblem, SelectAIError, SessionLost
from selectai_tui.core.records import Action, Attributes, Table
from selectai_tui.core.replies import NO_ROWS, ReplyKind, read_reply
from tests.local.conftest import start_chat

COUNT = "SELECT COUNT(*) AS n FROM customers"
ENDLESS = "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT"


@pytest.fixture
def own_file(home):
    with closing(sqlite3.connect(path := home / "my #1 100%.db")) as db:
        db.executescript("""CREATE TABLE "pet names" (name, photo); CREATE VIEW broken AS SELECT * FROM gone;
            INSERT INTO "pet names" VALUES ('Biscuit', x'00ff'), (CAST(x'e9' AS TEXT), NULL)""")
    return path


@pytest.mark.parametrize(
    ("action", "reply", "stored"),
    [
        ("runsql", '[\n  {"n": 45}\n]', COUNT),
        ("showsql", COUNT, None),
        ("explainsql", f"```sql\n{COUNT}\n```\n\nIn words.", None),
        ("narrate", "In words.", None),
    ],
)
async def test_each_action_replies_and_stores_as_oracle_does(chat, model_server, action, reply, stored):
    model_server.script(f"Here it is:\n```sql\n{COUNT};\n```")
    model_server.script("In words.")
    assert await chat.ask("How many customers?", action) == reply
    assert [(turn.action, turn.response) for turn in await chat.list_prompts()] == [(action, stored or reply)]
    assert ("n: 45" in model_server.requests[-1].text) == (action == "narrate")


@pytest.mark.parametrize("action", ["runsql", "narrate"])
async def test_no_rows(chat, model_server, action):
    model_server.script("SELECT * FROM customers WHERE 0")
    assert await chat.ask("Nobody", action) == NO_ROWS


async def test_a_narration_of_some_rows_says_so(chat, model_server):
    model_server.script("SELECT * FROM orders")
    assert (await chat.ask("Everything", "narrate")).endswith("*The model saw only the first 20 rows.*")


@pytest.mark.parametrize(
    ("action", "sql", "finish", "reason"),
    [
        ("runsql", "SELECT nope FROM orders", "stop", "no such column: nope"),
        ("showsql", "SELECT * FROM nope", "stop", "no such table: nope"),
        ("narrate", "DROP TABLE orders", "stop", "Only a query"),
        ("explainsql", "SELECT * FROM orders", "length", "cut off"),
        ("runsql", f"{ENDLESS} n FROM r", "stop", "past 50 rows"),
    ],
)
async def test_sql_that_fails_is_a_refusal(chat, model_server, monkeypatch, action, sql, finish, reason):
    monkeypatch.setattr(actions, "QUERY_ROW_LIMIT", 50)
    model_server.script(sql, finish=finish)
    reply = read_reply(await chat.ask("Anything", action), action)
    assert reply.kind is ReplyKind.REFUSAL
    assert reason in reply.reason
    assert sql in reply.text


@pytest.mark.parametrize(
    ("prompt", "kept"),
    [
        ("Revenue by region in 2025", False),
        ("Top region", True),
        ("Biggest region", True),
        ("3 regions", True),
    ],
)
def test_a_limit_on_groups_is_kept_only_if_asked_for(prompt, kept):
    sql = "SELECT region, SUM(revenue) FROM orders GROUP BY region ORDER BY 2 DESC"
    assert prompting.without_unasked_limit(f"{sql} LIMIT 1;", prompt) == (f"{sql} LIMIT 1;" if kept else sql)


async def test_the_sample_is_the_same_everywhere(backend):
    table = await backend.run_query("SELECT count(*), sum(revenue) FROM orders")
    assert table.rows == [(1200, 5_607_820)]


async def test_a_query_has_a_row_cap_and_a_time_limit(backend, monkeypatch):
    assert await backend.run_query(f"{ENDLESS} n FROM r", limit=2) == Table(("n",), [(1,), (2,)], True)
    monkeypatch.setattr(data, "QUERY_SECONDS", 0.05)
    with pytest.raises(SelectAIError, match="stopped after"):
        await backend.run_query(f"{ENDLESS} max(n) FROM r")


async def test_cancelling_a_query_frees_its_thread():
    loop, started, ended = asyncio.get_running_loop(), asyncio.Event(), asyncio.Event()

    def work(db):
        loop.call_soon_threadsafe(started.set)
        try:
            db.execute(f"{ENDLESS} max(n) FROM r")
        finally:
            loop.call_soon_threadsafe(ended.set)

    query = asyncio.create_task(data.interruptible(data.open_sample, work))
    await started.wait()
    query.cancel()
    await ended.wait()
    assert query.cancelled()


async def test_the_users_file_is_described_without_its_rows(open_backend, own_file, model_server):
    chat = await start_chat(await open_backend(data_path=own_file))
    model_server.script("SELECT * FROM `pet names`")
    rows = json.loads(await chat.ask("My pets", "runsql"))
    assert rows == [{"name": "Biscuit", "photo": "00FF"}, {"name": "\ufffd", "photo": None}]
    assert "`pet names`(name, photo)" in model_server.requests[0].text
    assert "Biscuit" not in model_server.requests[0].text


@pytest.mark.parametrize("sql", ["DELETE FROM `pet names`", "VACUUM INTO '{}'", "ATTACH '{}' AS other"])
async def test_even_unchecked_sql_writes_nothing(own_file, home, sql):
    before = own_file.read_bytes()
    with pytest.raises(data.QueryFailed):
        await data.Data(own_file).query(sql.format(home / "copy.db"), 1)
    assert (own_file.read_bytes(), list(home.iterdir())) == (before, [own_file])


async def test_a_file_that_is_no_database_is_named(open_backend, home):
    (home / "sales.csv").write_text("region,revenue\n")
    for name in "sales.csv", "missing.db":
        with pytest.raises(FileProblem, match=name):
            await open_backend(data_path=home / name)
    assert not (home / "missing.db").exists()


async def test_a_session_remembers_ten_prompts_and_stores_only_with_an_id(backend, model_server):
    session = await backend.open_session()
    with pytest.raises(ProfileProblem):
        await session.select_ai(Action.CHAT, "Too early")
    await session.set_profile("local")
    for prompt in "abcdefghijkl":
        await session.select_ai(Action.CHAT, prompt)
    assert model_server.requests[-1].prompts == list("bcdefghijkl")
    assert await backend.list_conversations() == []

    conversation_id = await session.create_conversation(Attributes())
    await session.select_ai(Action.CHAT, "Stored")
    assert model_server.requests[-1].prompts == ["Stored"]
    assert (await backend.get_conversation(conversation_id)).turn_count == 1
    await backend.drop_conversation(conversation_id)
    assert await session.get_conversation_id() is None
    await session.close()
    with pytest.raises(SessionLost):
        await session.get_conversation_id()
