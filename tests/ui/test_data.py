"""The five actions, running SQL again, reusing turns, and the temporary chat."""

import pytest

from selectai_tui.ui.themes import palette_of
from tests.standin.model import REFUSAL
from tests.ui.driver import running

SQL = "SELECT region, COUNT(*) AS customers FROM customers GROUP BY region"


@pytest.mark.parametrize(
    ("presses", "live", "reopened"),
    [
        (0, "echo: count", "echo: count"),
        (1, "4 rows", "only the SQL is stored"),
        (2, "GROUP BY region", "GROUP BY region"),
        (3, "GROUP BY region", "GROUP BY region"),
        (4, "APAC", "APAC"),
    ],
)
async def test_each_action_live_and_reopened(oracle_env, presses, live, reopened):
    oracle_env.reply("count", sql=SQL)
    async with running() as app:
        await app.press(*["ctrl+t"] * presses)
        await app.ask("count")
        await app.press("f5")
        await app.told("Up to date")
        assert live in app.transcript
    async with running(resume=True) as app:
        await app.see(reopened)
        assert not oracle_env.executed("from customers")


async def test_rows_open_in_the_grid(oracle_env):
    oracle_env.reply("count", sql=SQL)
    async with running() as app:
        await app.ask("select ai runsql count")
        assert "▆" in app.transcript
        await app.press("shift+tab", "enter")
        await app.reach("ResultScreen")
        await app.see("LATAM")
        await app.press("escape", "x")
        await app.reach("SqlEditor")  # Its SQL was not on screen, so it is shown before it can run.
        assert "GROUP BY region" in app.text and not oracle_env.executed("from customers")


async def test_a_refusal_is_a_failed_turn_and_never_data(oracle_env):
    oracle_env.reply("odd", REFUSAL.format("SELECT * FROM invented", "ORA-00942: table does not exist"))
    async with running() as app:
        await app.ask("select ai showsql odd")
        assert "✗ Refused: ORA-00942" in app.transcript and "invented" not in app.transcript
        await app.press("shift+tab", "x")
        await app.reach("SqlEditor")  # To mend; it is never run unseen.
        assert "invented" in app.text and not oracle_env.executed("invented")


async def test_sources_become_a_list_and_other_kinds_of_turn_stay_as_they_are(oracle_env):
    rag = "It is so.\n\nSources:\n  - guide.pdf (https://example.com/guide.pdf)"
    oracle_env.add_conversation("Mixed", [("q", rag, "narrate"), (None, "Thought: hm", "agent", None)])
    async with running(resume=True) as app:
        await app.see("• guide.pdf (https://example.com/guide.pdf)")
        assert "You · agent" in app.transcript and "Thought: hm" in app.transcript


async def test_stored_sql_runs_on_a_key_with_no_model_call(oracle_env):
    oracle_env.add_conversation("Stored", [("count", SQL, "runsql")])
    async with running(resume=True) as app:
        await app.see("only the SQL is stored")
        await app.press("shift+tab", "x")
        await app.see("4 rows")
        await app.press("f5")
        await app.told("Up to date")
        assert "EMEA" in app.transcript and oracle_env.generations == []


async def test_edited_sql_is_checked_run_and_cancellable(oracle_env):
    oracle_env.add_conversation("Stored", [("count", SQL, "showsql")])
    async with running(resume=True) as app:
        await app.see("GROUP BY")
        await app.press("shift+tab", "s")
        await app.reach("SqlEditor")
        await app.press("f7", *"DELETE FROM orders", "f5")
        await app.see("✗")
        gate = oracle_env.hold_next("from products")
        await app.press("f7", *"SELECT name", "enter", *"FROM products", "f5")
        await gate.arrived
        await app.press("escape")
        await app.see("Cancelled")
        await app.press("f5")
        await app.reach("ResultScreen")
        assert not oracle_env.executed("delete from")


async def test_the_query_is_coloured_as_it_is_edited(oracle_env):
    oracle_env.add_conversation("Stored", [("count", "SELECT 1\n\nFROM dual", "showsql")])

    def colour_of(word):
        strips = app.app.focused.render_lines(app.app.focused.size.region)
        return next(run.style.color for strip in strips for run in strip if word in run.text)

    async with running(resume=True) as app:
        await app.see("FROM dual")
        await app.press("shift+tab", "s")
        await app.reach("SqlEditor")
        palette = palette_of(app.app.current_theme)
        assert colour_of("FROM") == palette.keyword.color
        await app.press("down", *"/*", "down", "end", *" */")
        await app.see("dual */")
        assert colour_of("FROM") == palette.comment.color


async def test_copying_is_exact(oracle_env):
    second = "SELECT '\t" + "x" * 200 + "'\n  FROM dual"
    reply = f"Use **this**:\n\n```sql\nSELECT 1\n```\n\nor\n\n```sql\n{second}\n```"
    id = oracle_env.add_conversation("Code", [("how  *so*?", reply)])
    async with running(resume=True) as app:
        await app.see("Use this")
        await app.press("shift+tab", "y")
        assert app.app.clipboard == reply
        await app.press("Y")
        assert app.app.clipboard == "how  *so*?"
        await app.press("c")
        await app.reach("Picker")
        await app.press("down", "enter")
        await app.until(lambda: app.app.clipboard == second)
        await app.command("SQLcl")
        await app.until(lambda: id in app.app.clipboard)
        assert app.app.clipboard.splitlines() == [
            "EXEC DBMS_CLOUD_AI.SET_PROFILE('GENAI');",
            f"EXEC DBMS_CLOUD_AI.SET_CONVERSATION_ID('{id}');",
        ]


@pytest.mark.parametrize(("answer", "context"), [(["enter"], 1), (["tab", "enter"], 0)])
async def test_resending_an_edited_prompt_offers_to_delete_the_old_turn(oracle_env, answer, context):
    oracle_env.add_conversation("Past", 1)
    async with running(resume=True) as app:
        await app.see("answer 1")
        await app.press("shift+tab", "e", *" again", "enter")
        await app.see("will still see the earlier turn")
        await app.press(*answer)
        await app.see("echo: question 1 again")
        assert len(oracle_env.generations[0].context) == context and app.draft == ""


async def test_the_preview_stays_out_of_the_transcript(oracle_env):
    id = oracle_env.add_conversation("Past", 1)
    async with running(resume=True) as app:
        await app.see("answer 1")
        await app.press(*"peek")
        await app.command("What will")
        await app.reach("Viewer")
        assert "peek" in app.app.screen.text and "answer 1" in app.app.screen.text
        await app.press("escape")
        assert app.draft == "peek" and len(oracle_env.turns(id)) == 1


async def test_a_temporary_chat_remembers_until_its_connection_goes_and_stores_nothing(oracle_env, home):
    oracle_env.set_profile_attributes("GENAI", conversation="true")
    async with running() as app:
        await app.command("temporary")
        await app.ask("My dog is called Biscuit. He's brown.")
        assert "Biscuit" in await app.ask("What is my dog called?")
        oracle_env.cut()
        await app.press(*"What is my dog called?", "enter")
        await app.see("memory with it")
        assert "Biscuit" not in await app.ask("")
        await app.see("older turns are not remembered")
        await app.press(*"a private draft")
    assert oracle_env.conversations() == oracle_env.turns() == []
    assert not [path for path in home.rglob("*") if path.is_file()]


async def test_a_temporary_chat_says_when_the_profile_has_no_memory(oracle_env):
    async with running() as app:
        await app.command("temporary")
        await app.see("GENAI has no short-term memory")


async def test_quitting_asks_before_it_loses_an_edited_query(oracle_env):
    oracle_env.add_conversation("Stored", [("count", SQL, "showsql")])
    async with running(resume=True) as app:
        await app.see("GROUP BY")
        await app.press("shift+tab", "s")
        await app.reach("SqlEditor")
        await app.press(*"-- mine ", "ctrl+q")
        await app.see("The edited query is not stored")
        await app.press("enter")
        await app.reach("SqlEditor")
        assert "-- mine" in app.text and app.app.return_code is None


@pytest.mark.parametrize(("keys", "answer"), [(["ctrl+q"], ["ctrl+q"]), (["ctrl+c"] * 2, ["tab", "enter"])])
async def test_quitting_asks_once_about_a_temporary_chats_draft(oracle_env, keys, answer):
    async with running() as app:
        await app.command("temporary")
        await app.until(lambda: app.chat.temporary)
        await app.press(*"unsent", *keys)
        await app.reach("Confirm")
        await app.pilot.press(*answer)
        await app.until(lambda: app.app.return_code == 0)
