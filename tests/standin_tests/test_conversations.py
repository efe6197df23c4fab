import json
from datetime import timedelta

import pytest

from tests.standin_tests.conftest import MISSING_ID, PROMPTS, fails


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
