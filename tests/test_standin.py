"""The stand-in, as python-oracledb and Oracle's select-ai package see it."""

import asyncio
import json
import ssl
import subprocess
import sys
import zipfile
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import oracledb
import pytest

from tests.standin import StandIn
from tests.standin.sample import sample

PROMPTS = "user_cloud_ai_conversation_prompts"
GENERATE = "BEGIN :answer := DBMS_CLOUD_AI.GENERATE(:prompt, 'genai', 'chat', params => :params); END;"
MISSING_ID = "30C9DB6E-EA4D-AFBA-E063-9C6D46644B92"


class Client:
    def __init__(self, connection):
        self.connection, self.cursor = connection, connection.cursor()

    def rows(self, sql, **binds):
        return self.cursor.execute(sql, binds, fetch_lobs=False, fetch_decimals=True).fetchall()

    def procedure(self, name, /, **arguments):
        self.cursor.callproc(f"DBMS_CLOUD_AI.{name}", keyword_parameters=arguments)

    def function(self, name, /, **arguments):
        lob = self.cursor.callfunc(f"DBMS_CLOUD_AI.{name}", oracledb.DB_TYPE_CLOB, [], arguments)
        return lob and lob.read()

    def create(self, **attributes):
        return self.function("CREATE_CONVERSATION", attributes=json.dumps(attributes))

    def update(self, id, **attributes):
        self.procedure("UPDATE_CONVERSATION", conversation_id=id, attributes=json.dumps(attributes))

    def ask(self, prompt, id=None, action="chat", profile="genai", **more):
        params = json.dumps({"conversation_id": id})
        return self.function(
            "GENERATE", prompt=prompt, profile_name=profile, action=action, params=params, **more
        )


@pytest.fixture
def client(standin):
    connection = oracledb.connect(**standin.login)
    yield Client(connection)
    if connection.is_healthy():
        connection.close()


@contextmanager
def fails(pattern):
    with pytest.raises(oracledb.Error, match=f"(?s){pattern}"):
        yield


async def start_asking(standin, prompt, id):
    connection = await oracledb.connect_async(**standin.login)
    binds = [connection.cursor().var(oracledb.DB_TYPE_CLOB), prompt, json.dumps({"conversation_id": id})]
    return connection, asyncio.create_task(connection.execute(GENERATE, binds))


# Conversations


def test_the_model_writes_title_and_description_unless_they_are_given(standin, client):
    plain, named = client.create(), client.create(title="Mine", description="Also mine")
    assert standin.conversation(plain)[1:5] == ("New Conversation", None, 7, None)
    descriptions = []
    for n in range(6):
        for id in (plain, named):
            client.ask(f"question {n}", id)
        descriptions.append(standin.conversation(plain).description)
    assert standin.conversation(plain).title == "Question 0"
    assert descriptions[0] == descriptions[3] != descriptions[4] == descriptions[5]
    assert standin.conversation(named)[1:3] == ("Mine", "Also mine")


def test_context_length_comes_from_the_call_the_conversation_the_profile_or_is_ten(standin, client):
    id = standin.add_conversation("Long", 12)
    client.ask("a", id)
    standin.set_profile_attributes("GENAI", conversation_length=4)
    client.ask("b", id)
    client.update(id, conversation_length=3)
    client.ask("c", id)
    client.ask("d", id, attributes='{"conversation_length": 1}')
    assert [len(sent.context) for sent in standin.generations] == [10, 4, 3, 1]
    assert standin.generations[-1].context == [("c", "echo: c")]


def test_the_model_knows_only_what_its_context_says(standin, client):
    id = client.create()
    client.ask("My dog is called Biscuit.", id)
    assert "Biscuit" in client.ask("What is my dog called?", id)
    assert "Biscuit" not in client.ask("What is my dog called?", client.create())
    client.procedure("DELETE_CONVERSATION_PROMPT", conversation_prompt_id=standin.turns(id)[0].id)
    assert "Biscuit" not in client.ask("What is my dog called?", id)


def test_retention_counts_from_creation(standin, client):
    week, kept = client.create(), client.create(retention_days=0)
    standin.advance(days=6)
    client.ask("still here", week)
    standin.advance(days=1)
    assert client.rows("SELECT conversation_id FROM user_cloud_ai_conversations") == [(kept,)]
    assert standin.turns() == []
    with fails(f"ORA-20050: Conversation id={week} does not exist.*ORA-06512"):
        client.ask("hello", week)


def test_force_tolerates_only_a_missing_id(client):
    for call, name in (
        ("DROP_CONVERSATION", "conversation_id"),
        ("DELETE_CONVERSATION_PROMPT", "conversation_prompt_id"),
    ):
        client.procedure(call, **{name: MISSING_ID}, force=True)
        with fails("ORA-20050.*does not exist"):
            client.procedure(call, **{name: MISSING_ID})
        with fails("ORA-20050: Invalid value"):
            client.procedure(call, **{name: "nonsense"}, force=True)


def test_attribute_limits(client):
    client.create(title="x" * 128, description="é" * 40_000, conversation_length=999)
    for name, value in [
        ("title", "é" * 65),
        ("title", None),
        ("conversation_length", 1000),
        ("retention_days", -1),
        ("retention_days", "7"),
        ("colour", "red"),
    ]:
        with fails(f"ORA-20050.* - {name}"):
            client.create(**{name: value})


@pytest.mark.parametrize(("replaces", "kept"), [(False, ("Why", 30)), (True, (None, 7))])
def test_update_merges_or_replaces(standin, client, replaces, kept):
    standin.update_replaces = replaces
    id = client.create(title="Old", description="Why", retention_days=30)
    client.update(id, title="New")
    assert standin.conversation(id)[1:4] == ("New", *kept)


def test_what_each_action_returns_and_stores(standin, client):
    id, prompt, sql = (
        client.create(),
        "how many customers",
        'SELECT COUNT(*) AS "Total Customers" FROM customers',
    )
    assert client.ask(prompt, id, "runsql") == '[\n  {\n    "Total Customers" : 12\n  }\n]'
    assert client.ask(prompt, id, "SHOWSQL") == sql
    assert client.ask(prompt, id, "explainsql").startswith(f"```sql\n{sql}\n```")
    assert "12" in client.ask(prompt, id, "narrate")
    assert json.loads(client.ask("next", id, "showprompt"))[1]["content"][0]["text"] == prompt
    assert [turn.action for turn in standin.turns(id)] == ["RUNSQL", "SHOWSQL", "EXPLAINSQL", "NARRATE"]
    assert standin.turns(id)[0].response == sql
    with fails("ORA-20000: Invalid action - DANCE"):
        client.ask(prompt, id, "dance")


def test_scripted_replies(standin, client):
    standin.reply("bad", sql="SELECT 1 FROM nowhere")
    standin.reply("none", sql="SELECT 1 FROM dual WHERE 1 = 0")
    standin.reply("null", "")
    standin.reply("large", "🙂" * 100_000)
    standin.reply("fails", error=(20404, "Object not found"))
    assert "Exception encountered: ORA-00942" in client.ask("bad", action="runsql")
    assert client.ask("none", action="runsql") == "No data found for the prompt."
    assert client.ask("null") is None
    assert client.ask("large") == "🙂" * 100_000
    with fails("ORA-20404: Object not found(\nORA-06512[^\n]*){3}"):
        client.ask("fails")


def test_a_prefix_overrides_the_action(standin, client):
    client.ask("SELECT AI showsql sales")
    client.ask("narrate sales")
    standin.bare_action_overrides = True
    client.ask("narrate sales")
    assert [sent.action for sent in standin.generations] == ["showsql", "chat", "narrate"]


def test_profiles_are_checked(standin, client):
    standin.add_profile("off", enabled=False)
    standin.add_profile("bare", provider=None)
    standin.add_profile("shared", owner="admin")
    for profile, code in (("gone", 20046), ("off", 20046), ("shared", 20046), (None, 20046), ("bare", 20047)):
        with fails(f"ORA-{code}"):
            client.ask("hello", profile=profile)
    assert client.ask("hello", profile="admin.shared") == "echo: hello"
    assert client.rows("SELECT profile_name FROM all_cloud_ai_profiles WHERE owner = 'ADMIN'") == [
        ("SHARED",)
    ]


def test_a_block_with_a_bad_call_does_nothing(standin, client):
    id = client.create()
    for call, code in [
        ("DROP_CONVERSATION(id => :id)", 306),
        ("DROP_CONVERSATION(:id, force => 1)", 306),
        ("SET_PROFILE(TRUE)", 306),
        ("UPDATE_CONVERSATION(:id)", 306),
        ("GET_PROFILE", 221),
        ("FORGET(:id)", 302),
    ]:
        with fails(f"ORA-06550.*PLS-00{code}"):
            client.cursor.execute(
                f"BEGIN DBMS_CLOUD_AI.DROP_CONVERSATION(:id); DBMS_CLOUD_AI.{call}; END;", id=id
            )
    assert standin.conversation(id)


def test_missing_features(standin, client):
    standin.old_package = True
    with fails("PLS-00306"):
        client.ask("hello")
    standin.package_granted = standin.all_profile_views = standin.conversation_views = False
    with fails("PLS-00201: identifier 'DBMS_CLOUD_AI' must be declared"):
        client.create()
    for view in ("all_cloud_ai_profiles", PROMPTS):
        with fails("ORA-00942"):
            client.rows(f"SELECT 1 FROM {view}")
    assert client.rows("SELECT profile_name FROM user_cloud_ai_profiles") == [("GENAI",)]


def test_switches_for_what_is_not_documented(standin, client):
    standin.retention_as_interval = standin.showprompt_stores = True
    client.ask("hello", client.create(), "showprompt")
    assert [turn.action for turn in standin.turns()] == ["SHOWPROMPT"]
    assert client.rows("SELECT retention_days FROM user_cloud_ai_conversations") == [(timedelta(7),)]


def test_a_hundred_deletes_take_one_round_trip(standin, client):
    id = standin.add_conversation("Many", 300)
    ids = [turn.id for turn in standin.turns(id)]
    call = "DBMS_CLOUD_AI.DELETE_CONVERSATION_PROMPT(:{}, force => TRUE);"
    before = standin.round_trips
    client.cursor.execute(f"BEGIN {''.join(map(call.format, range(100)))} END;", ids[:100])
    assert standin.round_trips == before + 1
    for batch in (ids[100:200], ids[200:]):
        client.cursor.executemany(f"BEGIN {call.format(1)} END;", [(id,) for id in batch])
    assert standin.turns(id) == []


# Session state


def test_the_current_conversation_belongs_to_one_connection(standin, client):
    client.procedure("SET_PROFILE", profile_name="genai")
    client.procedure("CREATE_CONVERSATION")
    id = client.function("GET_CONVERSATION_ID")
    assert client.rows("SELECT AI chat it''s here") == [("echo: it's here",)]
    assert [turn.prompt for turn in standin.turns(id)] == ["it's here"]
    with oracledb.connect(**standin.login) as other:
        state = "SELECT DBMS_CLOUD_AI.GET_PROFILE, DBMS_CLOUD_AI.GET_CONVERSATION_ID() FROM dual"
        assert (client.rows(state), Client(other).rows(state)) == ([("GENAI", id)], [(None, None)])
    client.procedure("CLEAR_CONVERSATION_ID")
    assert client.function("GET_CONVERSATION_ID") is None
    client.procedure("SET_CONVERSATION_ID", conversation_id=id)
    standin.drop_conversation(id)
    assert client.function("GET_CONVERSATION_ID") is None


def test_the_select_ai_statement_and_short_term_memory(standin, client):
    standin.add_profile("memory", conversation=True)
    for profile, remembered in (("genai", 0), ("memory", 10)):
        client.procedure("SET_PROFILE", profile_name=profile)
        for n in range(12):
            client.rows(f"select ai chat number {n}")
        assert len(standin.generations[-1].context) == remembered
    assert client.cursor.description[0].name == "RESPONSE"
    assert client.rows("SELECT AI how many orders") == [(240,)]
    assert standin.conversations() == []
    with fails("ORA-01756"):
        client.rows("SELECT AI chat it's Bob's")
    client.procedure("CLEAR_PROFILE")
    with fails("ORA-00923"):
        client.rows("SELECT AI chat hello")


def test_read_only_lasts_until_the_transaction_ends(standin, client):
    client.cursor.execute("SET TRANSACTION READ ONLY")
    for sql in ("DELETE FROM orders", "SELECT name FROM customers FOR UPDATE"):
        with fails("ORA-01456"):
            client.cursor.execute(sql)
    client.connection.rollback()
    client.cursor.execute("DELETE FROM orders")
    client.connection.rollback()
    assert client.rows("SELECT COUNT(*) FROM orders") == [(240,)]
    client.connection.autocommit = True
    client.cursor.execute("SET TRANSACTION READ ONLY")
    client.cursor.execute("DELETE FROM orders")
    assert client.rows("SELECT COUNT(*) FROM orders") == [(0,)]
    flags = [(sent.read_only, sent.autocommit) for sent in standin.executed("DELETE")]
    assert flags == [(True, False), (False, False), (False, True)]


# SQL


@pytest.fixture(scope="module")
def reader():
    with StandIn() as standin, oracledb.connect(**standin.login) as connection:
        standin.add_conversation("Été", [("Où?", "Là")], created=datetime(2026, 5, 1, 12, tzinfo=UTC))
        yield Client(connection)


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        (
            "SELECT 0.1 + 0.2, 1 / 4, '', NULL || 'a' FROM dual",
            [(Decimal("0.3"), Decimal("0.25"), None, "a")],
        ),
        ("SELECT 12345678901234567890.12 FROM dual", [(Decimal("12345678901234567890.12"),)]),
        ("SELECT LEVEL FROM dual CONNECT BY LEVEL <= 2", [(1,), (2,)]),
        ("SELECT COUNT(*) FROM order_lines", [(120_000,)]),
        ("SELECT name FROM (SELECT name FROM products ORDER BY price) WHERE ROWNUM < 2", [("Support Plan",)]),
        ("SELECT discount FROM orders ORDER BY discount DESC FETCH FIRST 1 ROWS ONLY", [(None,)]),
        ("SELECT TO_CHAR(MAX(signed_up) + 1, 'YYYY-MM-DD') FROM customers", [("2024-12-16",)]),
        ("SELECT 1 FROM customers WHERE name LIKE 'alder%'", []),
        (f"SELECT DBMS_LOB.INSTR(UPPER(prompt), 'Ù') FROM {PROMPTS}", [(2,)]),
        (f"SELECT TO_CHAR(SYS_EXTRACT_UTC(created), 'HH24:MI') FROM {PROMPTS}", [("12:00",)]),
        (
            f"SELECT prompt, CAST(NULL AS VARCHAR2(9)) FROM {PROMPTS} "
            "UNION ALL SELECT TO_CLOB('a'), 'b' FROM dual",
            [("Où?", None), ("a", "b")],
        ),
        (
            "WITH t AS (SELECT region, COUNT(*) n FROM customers GROUP BY region)"
            " SELECT region, RANK() OVER (ORDER BY n) FROM t WHERE n = (SELECT MIN(n) FROM t)",
            [("LATAM", 1)],
        ),
    ],
)
def test_queries_run(reader, sql, expected):
    assert reader.rows(sql) == expected


@pytest.mark.parametrize(
    ("sql", "code"),
    [
        ("SELECT nothing FROM dual", 904),
        ("SELECT name AS n FROM customers WHERE n = 'a'", 904),
        ("SELECT IFNULL(1, 2) FROM dual", 904),
        ("SELECT 1 FROM nowhere", 942),
        ("SELECT 1 FROM dual AS d", 933),
        ("SELECT 1 FROM dual LIMIT 1", 933),
        ("SELECT 1 FROM dual;", 933),
        ("SELECT region, COUNT(*) FROM customers", 937),
        ("SELECT name, COUNT(*) FROM customers GROUP BY region", 979),
        ("SELECT DISTINCT notes FROM customers", 932),
        ("SELECT 1 FROM customers GROUP BY notes", 932),
        ("SELECT notes FROM customers ORDER BY 1", 932),
        ("SELECT MAX(notes) FROM customers", 932),
        ("SELECT 1 FROM customers WHERE LOWER(notes) = 'a'", 932),
        ("SELECT notes FROM customers UNION SELECT notes FROM customers", 932),
        ("SELECT notes FROM customers UNION ALL SELECT name FROM customers", 1790),
        ("SELECT 1 / 0 FROM dual", 1476),
        ("SELECT DBMS_LOB.SUBSTR(RPAD(TO_CLOB('a'), 5000)) FROM dual", 6502),
        ("SELECT DBMS_LOB.INSTR(notes, RPAD('a', 16384)) FROM customers", 6502),
        ("SELECT 1 FROM dual WHERE REGEXP_LIKE('a', RPAD('a', 513))", 12733),
        ("DROP TABLE orders", 1031),
    ],
)
def test_queries_that_oracle_refuses(reader, sql, code):
    with fails(f"ORA-{code:05}"):
        reader.rows(sql)


def test_limits_on_binds(reader):
    def among(count):
        binds = {f"b{n}": n for n in range(count)}
        return reader.rows(f"SELECT 1 FROM dual WHERE 999 IN (:{', :'.join(binds)})", **binds)

    assert among(1000) == [(1,)]
    with fails("ORA-01795"):
        among(1001)
    with fails("ORA-01745"):
        reader.rows("SELECT :size FROM dual", size=1)


def test_a_time_without_a_zone_is_read_in_the_sessions_zone(standin, client):
    standin.add_conversation("Noon", 1, created="2026-05-01T12:00:00Z")
    client.cursor.execute("ALTER SESSION SET TIME_ZONE = '+02:00'")
    later = f"SELECT COUNT(*) FROM {PROMPTS} WHERE {{}} > TIMESTAMP '2026-05-01 13:00:00'"
    assert client.rows(later.format("created")) == [(1,)]
    assert client.rows(later.format("SYS_EXTRACT_UTC(created)")) == [(0,)]


@pytest.mark.parametrize("version", [19, 23])
def test_a_clob_query_can_be_repeated_whether_it_was_empty_or_left_unread(version):
    sql = f"SELECT prompt FROM {PROMPTS} WHERE conversation_id = :id ORDER BY created"
    with StandIn(version=version) as standin, oracledb.connect(**standin.login) as connection:
        client = Client(connection)
        long, short = (
            standin.add_conversation("Long", 300),
            standin.add_conversation("Short", [("only", "a")]),
        )
        assert client.rows(sql, id=MISSING_ID) == []
        assert client.cursor.execute(sql, id=long, fetch_lobs=False).fetchone() == ("question 1",)
        assert client.rows(sql, id=short) == [("only",)]
        if version == 19:
            with fails("ORA-00923"):
                client.rows("SELECT 1")


# Faults


async def test_a_held_call_blocks_nobody_and_goes_on_when_released(standin, client):
    id, gate = client.create(), standin.hold("slow")
    connection, call = await start_asking(standin, "slow", id)
    await gate.arrived
    client.ask("quick", id)
    gate.release()
    await call
    assert [turn.prompt for turn in standin.turns(id)] == ["quick", "slow"]
    await connection.close()
    await standin.wait_for_connections(1)


@pytest.mark.parametrize(
    "sql", ["SELECT slow(60) FROM dual", "SELECT SUM(a.amount * b.amount) FROM order_lines a, order_lines b"]
)
async def test_a_slow_query_can_be_interrupted(standin, sql):
    async with oracledb.connect_async(**standin.login) as connection:
        call = asyncio.create_task(connection.fetchall(sql))
        await standin.until(lambda: standin.statements)
        connection.cancel()
        with fails("ORA-01013"):
            await call
        assert await connection.fetchall("SELECT 1 FROM dual") == [(1,)]


@pytest.mark.parametrize("deaf", [False, True])
async def test_only_a_deaf_server_stores_the_turn_of_a_client_that_has_gone(standin, deaf):
    standin.deaf = deaf
    id, gate = standin.add_conversation(), standin.hold()
    _, call = await start_asking(standin, "slow", id)
    await gate.arrived
    standin.cut()
    with fails("DPY-4011"):
        await call
    gate.release()
    await gate.finished
    assert len(standin.turns(id)) == deaf
    await standin.wait_for_connections(0)


@pytest.mark.parametrize(("when", "stored"), [("before", 0), ("after", 1)])
def test_hanging_up_before_or_after_storing(standin, client, when, stored):
    standin.reply("bye", hang_up=when)
    with fails("DPY-4011"):
        client.ask("bye", client.create())
    assert len(standin.turns()) == stored


def test_statement_faults_strike_once(standin, client):
    standin.fail_next("create_conv", 4031, "unable to allocate", skip=1)
    client.create()
    with fails("ORA-04031: unable to allocate"):
        client.create()
    standin.hang_up_next("create_conv", "after")
    with fails("DPY-4011"):
        client.create()
    assert len(standin.conversations()) == 2


def test_logins_are_counted_and_ten_failures_lock_the_account(standin):
    standin.expired = True
    with fails("ORA-28001"):
        oracledb.connect(**standin.login)
    for _ in range(10):
        with fails("ORA-01017"):
            oracledb.connect(**standin.login | {"password": "wrong"})
    with fails("ORA-28000"):
        oracledb.connect(**standin.login)
    standin.locked = standin.expired = False
    oracledb.connect(**standin.login).close()
    assert (standin.logins, standin.failed_logins) == (13, 12)


def test_an_old_password_verifier(standin):
    standin.old_verifier = True
    with fails("DPY-3015"):
        oracledb.connect(**standin.login)


def test_refusing_and_accepting_again(standin):
    standin.refuse()
    with fails("DPY-6005"):
        oracledb.connect(**standin.login)
    standin.accept()
    for standin.listener_error, code in ((12514, "DPY-6001"), (12506, "DPY-6000")):
        with fails(code):
            oracledb.connect(**standin.login)
    standin.listener_error = None
    oracledb.connect(**standin.login).close()


async def test_a_silent_server_answers_nothing(standin):
    standin.silent = True
    connecting = asyncio.ensure_future(oracledb.connect_async(**standin.login))
    await standin.wait_for_connections(1)
    assert (standin.round_trips, connecting.done()) == (0, False)
    standin.silent = False
    await (await connecting).close()


async def test_mutual_tls_needs_the_wallet(standin, tmp_path):
    wallet = standin.use_tls(tmp_path)
    assert {"ewallet.pem", "tnsnames.ora"} <= set(zipfile.ZipFile(wallet.zip).namelist())
    folder, login = str(wallet.folder), standin.login | {"dsn": wallet.alias}
    async with oracledb.connect_async(
        **login, config_dir=folder, wallet_location=folder, wallet_password=wallet.password
    ) as connection:
        assert await connection.fetchall("SELECT 1 FROM dual") == [(1,)]
    one_way = standin.login | {"dsn": f"tcps://{standin.dsn}"}
    with fails("DPY-6005|DPY-4011"):
        oracledb.connect(**one_way, ssl_context=ssl.create_default_context(cafile=wallet.ca_file))
    standin.use_tls(tmp_path, mutual=False)
    oracledb.connect(**one_way, ssl_context=ssl.create_default_context(cafile=wallet.ca_file)).close()


# Other ways in


def test_oracles_own_package_works(standin):
    import select_ai

    select_ai.connect(**standin.login)
    try:
        conversation = select_ai.Conversation(attributes=select_ai.ConversationAttributes(title="Theirs"))
        profile = select_ai.Profile(profile_name="GENAI")
        with profile.chat_session(conversation=conversation) as session:
            session.chat(prompt="My dog is called Biscuit.")
            assert "Biscuit" in session.chat(prompt="What is my dog called?")
        assert [found.attributes.title for found in select_ai.Conversation.list()] == ["Theirs"]
        first, _ = conversation.list_prompts()
        conversation.delete_prompt(first.conversation_prompt_id)
        assert [turn.prompt for turn in standin.turns()] == ["What is my dog called?"]
        assert profile.run_sql(prompt="how many orders").to_dict("records") == [{"Total Orders": 240}]
        conversation.delete()
        assert standin.conversations() == []
    finally:
        select_ai.disconnect()


def test_the_samples_sql_runs_and_one_conversation_is_about_to_expire(standin, client):
    data = sample(standin.now())
    standin.load(data)
    for prompt in (prompt for prompt, reply in data["replies"].items() if "sql" in reply):
        assert json.loads(client.ask(prompt, action="runsql"))
    [expiring] = [found for found in standin.conversations() if found.retention_days]
    assert (expiring.created + timedelta(expiring.retention_days) - standin.now()).days == 2


def test_the_command_prints_its_connect_string_and_loads_a_file(tmp_path):
    file = tmp_path / "data.json"
    turns = [{"prompt": "a", "answer": "b"}]
    file.write_text(
        json.dumps(
            {"conversations": [{"title": "T", "turns": turns, "note": 1}], "replies": {"x": {"text": "y"}}}
        )
    )
    command = [sys.executable, "-m", "tests.standin", "--load", file]
    with subprocess.Popen(
        command, cwd=Path(__file__).parents[1], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            dsn = server.stdout.readline().strip()
            with oracledb.connect(user="demo", password="demo-Passw0rd", dsn=dsn) as connection:
                client = Client(connection)
                assert client.rows(f"SELECT conversation_title, prompt_response FROM {PROMPTS}") == [
                    ("T", "b")
                ]
                assert client.ask("x") == "y"
        finally:
            server.terminate()
