import oracledb

from tests.standin_tests.conftest import Client, fails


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
