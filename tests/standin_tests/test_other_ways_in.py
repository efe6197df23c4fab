import json
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import oracledb

from tests.standin.sample import sample
from tests.standin_tests.conftest import PROMPTS, Client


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
