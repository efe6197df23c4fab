"""Whatever goes wrong, the text is kept, nothing is sent twice, and the app stays usable."""

import pytest

from selectai_tui.core import chat as chat_module
from selectai_tui.core.exchanges import State
from selectai_tui.core.records import Attributes
from selectai_tui.settings.paths import drafts_dir
from tests.ui.driver import running

NOT_FOUND = 20404, "Object not found - https://inference.generativeai.example\nORA-06512: at line 1"


async def test_a_failed_send_explains_itself_and_leaves_no_empty_conversation(oracle_env):
    oracle_env.add_profile("SPARE")
    oracle_env.reply("hi", error=NOT_FOUND)
    async with running(profile="GENAI") as app:
        await app.press(*"hi", "enter")
        await app.see("region")
        await oracle_env.until(lambda: not oracle_env.conversations())
        assert app.draft == "hi" and "ORA-06512" not in app.text

        await app.press("shift+tab", "enter")
        await app.see("ORA-06512")
        await app.press("y", "escape")
        assert "ORA-20404" in app.app.clipboard

        oracle_env.reply("hi", "hello")
        await app.press("a", "enter")
        await app.see("AI profile")
        await app.press(*"spare", "enter")
        await app.see("hello")
        assert app.draft == "" and "region" not in app.transcript
        assert [turn.profile for turn in oracle_env.turns()] == ["SPARE"]


@pytest.mark.parametrize("deaf", [False, True])
async def test_escape_frees_the_prompt_whatever_the_server_does(oracle_env, deaf):
    oracle_env.deaf = deaf
    oracle_env.add_conversation("Here", 1)
    gate = oracle_env.hold("slow")
    async with running() as app:
        await app.open("Here")
        await app.press(*"slow", "enter")
        await gate.arrived
        await app.press(*"typed since", "escape")
        assert (app.draft, app.chat.state) == ("slow\n\ntyped since", State.UNKNOWN)
        await app.press("f7", "backspace")
        assert await app.ask("other") == "echo: other"
        gate.release()
        await gate.finished
        if deaf:
            await app.see("echo: slow")
        assert [entry.prompt for entry in app.chat.entries()].count("slow") == 1
        assert [each.prompt for each in oracle_env.generations] == ["slow", "other"]


async def test_a_late_answer_lands_in_its_own_conversation_and_takes_back_the_draft(oracle_env):
    oracle_env.deaf = True
    gate = oracle_env.hold("slow")
    async with running() as app:
        await app.press(*"slow", "enter")
        await gate.arrived
        first = app.chat
        await app.press("escape", "enter")
        await app.see("may still be running")
        await app.press("escape", "ctrl+n")
        gate.release()
        await app.until(lambda: first.unread)
        assert first.draft == "" and "slow" not in app.transcript
        assert [entry.response for entry in first.entries()] == ["echo: slow"]


async def test_after_a_cut_line_a_stored_turn_is_shown(oracle_env):
    oracle_env.reply("q", "stored anyway", hang_up="after")
    async with running() as app:
        await app.press("q", "enter")
        await app.see("stored anyway")
        assert app.draft == "" and len(oracle_env.generations) == 1


async def test_after_a_cut_line_an_unstored_prompt_comes_back(oracle_env, monkeypatch):
    monkeypatch.setattr(chat_module, "WATCH_MINUTES", 0)
    oracle_env.reply("q", hang_up="before")
    async with running() as app:
        await app.press("q", "enter")
        await app.see("No answer was stored")
        await oracle_env.until(lambda: not oracle_env.conversations())
        assert app.draft == "q" and len(oracle_env.generations) == 1


async def test_with_the_database_down_everything_explains_itself_and_recovers(oracle_env):
    oracle_env.add_conversation("Here", 1)
    async with running() as app:
        await app.open("Here")
        await app.command("Drop this conv")
        await app.reach("Confirm")
        oracle_env.refuse()
        oracle_env.cut()
        await app.agree()
        await app.told("Dropped 0 of 1")
        await app.press("f2", *"New name", "enter")
        await app.see("✗")
        await app.press("escape")
        await app.press(*"hi", "enter")
        await app.until(lambda: app.chat.state is State.FAILED)
        assert app.draft == "hi"
        oracle_env.accept()
        assert await app.ask("") == "echo: hi"


async def test_the_draft_of_a_conversation_that_is_gone_moves_to_a_new_one(oracle_env):
    id = oracle_env.add_conversation("Doomed", 1, retention_days=1)
    async with running() as app:
        await app.open("Doomed")
        oracle_env.advance(days=2)
        await app.press(*"still here", "enter")
        await app.told("“Doomed” has expired or was dropped elsewhere. Your draft has moved")
        assert app.draft == "still here" and "Doomed" not in app.text
        await app.ask("")
        assert app.chat.id != id


async def test_a_saved_draft_outlives_its_conversation(oracle_env):
    id = oracle_env.add_conversation("Doomed", 1)
    async with running() as app:
        await app.open("Doomed")
        await app.press(*"unsent")
    oracle_env.drop_conversation(id)
    async with running() as app:
        await app.told("Your draft has moved")
        await app.open("New chat")
        assert app.draft == "unsent"


@pytest.mark.parametrize("stored", [True, False])
async def test_a_prompt_in_flight_survives_quitting(oracle_env, stored):
    oracle_env.deaf = stored
    oracle_env.add_conversation("Here", [("again", "the first time")])
    gate = oracle_env.hold("again")
    async with running(resume=True) as app:
        await app.see("the first time")
        await app.press(*"again", "enter")
        await gate.arrived
    gate.release() if stored else None
    await gate.finished
    async with running(resume=True) as app:
        await app.see("the first time")
        await app.see("echo: again" if stored else "was closed before the answer came")
        assert app.draft == ("" if stored else "again")


async def test_typing_and_enter_before_the_connection_is_up_are_not_lost(oracle_env):
    gate = oracle_env.hold_next("user_cloud_ai_conversations")
    async with running(ready=False) as app:
        await app.see("Connecting to demo@demo")
        await app.press(*"early", "enter", "f2", "escape", "ctrl+o", "escape")
        await app.see("will be sent once connected")
        gate.release()
        await app.see("echo: early")


async def test_a_silent_host_can_be_cancelled_and_tried_again(oracle_env):
    oracle_env.silent = True
    async with running(ready=False) as app:
        await app.see("Connecting")
        await app.press(*"kept", "enter", "escape")
        await app.see("Connecting was cancelled")
        oracle_env.silent = False
        await app.press("f5")
        await app.ready()
        assert app.draft == "kept" and oracle_env.generations == []


@pytest.mark.parametrize("error", [OSError("odd"), KeyError("odd")])
@pytest.mark.parametrize("call", ["generate", "create_conversation", "list_turns", "list_conversations"])
async def test_an_unexpected_exception_ends_nothing(oracle_env, monkeypatch, call, error):
    async def broken(*arguments, **options):
        raise error

    oracle_env.add_conversation("Unread", 1)
    oracle_env.add_conversation("Newest", 1)
    async with running() as app:
        monkeypatch.setattr(app.workspace.backend, call, broken)
        keys = {"list_turns": ["ctrl+o", *"Unread", "enter"], "list_conversations": ["f5"]}
        await app.press(*keys.get(call, ["q", "enter"]))
        await app.until(lambda: type(error).__name__ in app.toasts + app.text)
        assert app.chat.state is not State.WAITING


async def test_any_terminal_size_does_no_harm(oracle_env):
    oracle_env.add_conversation("Sized 上", [("q 上", "| a | b |\n|-|-|\n| 上 | 2 |\n\n> - 1. ```\n> x")])
    async with running(resume=True) as app:
        for size in ((1, 1), (6, 3), (20, 8), (79, 24), (300, 5)):
            await app.pilot.resize_terminal(*size)
            for key in ("f1", "f2", "ctrl+o"):
                await app.press(key)
                assert app.text is not None
                await app.press("escape")
            await app.press("x", "pageup", "pagedown")
        await app.pilot.resize_terminal(120, 40)
        await app.see("q 上")
        assert app.draft == "xxxxx"


async def test_a_returned_action_covers_only_its_own_text_after_a_restart(oracle_env):
    oracle_env.add_conversation("Here", 1)
    oracle_env.reply("why", error=NOT_FOUND)
    gate = oracle_env.hold("why")
    async with running(resume=True) as app:
        await app.see("answer 1")
        await app.press(*"select ai runsql why", "enter")
        await gate.arrived
        await app.press(*"hello")
        gate.release()
        await app.see("region")
    async with running(resume=True) as app:
        await app.until(lambda: app.draft == "why\n\nhello")
        assert app.chat.action == "runsql"
        await app.press("up", "up", "ctrl+e", "ctrl+u")
        assert (app.draft, app.chat.action) == ("\n\nhello", "chat")


async def test_enter_is_offered_as_a_retry_only_for_the_latest_prompt(oracle_env):
    oracle_env.add_conversation("Here", 1)
    gate = oracle_env.hold("slow")
    async with running(resume=True) as app:
        await app.see("answer 1")
        await app.press(*"slow", "enter")
        await gate.arrived
        await app.press("escape")
        await app.see("enter retry")
        await app.press("ctrl+u")
        await app.ask("next")
        await app.see("then r retry")
        assert "enter retry" not in app.text


@pytest.mark.parametrize("then", ["ctrl+u", "f7", "enter"])
async def test_an_action_that_came_back_with_a_prompt_goes_with_it(oracle_env, then):
    oracle_env.add_conversation("Here", 1)
    oracle_env.reply("why", error=NOT_FOUND)
    async with running(resume=True) as app:
        await app.see("answer 1")
        await app.press(*"select ai narrate why", "enter")
        await app.see("region")
        assert (app.draft, app.chat.action) == ("why", "narrate")
        oracle_env.reply("why", "because")
        await app.press(then)
        await app.quiet()
        assert await app.ask("hello") == "echo: hello"
    actions = [sent.action for sent in oracle_env.generations]
    assert actions == ["narrate"] * (1 + (then == "enter")) + ["chat"]


async def test_hints_name_the_keys_that_work_where_the_focus_is(oracle_env):
    oracle_env.reply("hi", error=NOT_FOUND)
    async with running() as app:
        await app.press(*"hi", "enter")
        await app.see("enter retry · f3 another profile · shift+tab then enter details")
        await app.press("shift+tab")
        await app.see("r retry · f3 another profile · enter details")


async def test_removing_a_cancelled_first_prompt_leaves_no_empty_conversation(oracle_env):
    gate = oracle_env.hold()
    async with running() as app:
        await app.press(*"slow", "enter")
        await gate.arrived
        await app.press("escape", "shift+tab", "d")
        await app.see("created for it goes too")
        await app.agree()
        await oracle_env.until(lambda: not oracle_env.conversations())
        assert app.draft == "slow"


async def test_a_first_prompt_cut_off_by_quitting_leaves_no_empty_conversation(oracle_env, monkeypatch):
    gate = oracle_env.hold()
    async with running() as app:
        await app.press("f2", *"Mine", "enter")
        await app.reach("MainScreen")
        await app.press(*"slow", "enter")
        await gate.arrived
    await gate.finished
    monkeypatch.setattr(chat_module, "WATCH_MINUTES", 0)
    async with running() as app:
        await oracle_env.until(lambda: not oracle_env.conversations())
        (chat,) = (chat for chat in app.workspace.chats if chat.draft)
        assert (chat.id, chat.draft, chat.attributes.title) == (None, "slow", "Mine")


async def test_a_new_chats_attributes_outlast_a_restart_until_it_is_discarded(oracle_env):
    async with running() as app:
        await app.press("f2", *"Mine", "tab", *"About it", "tab", "backspace", "3", "enter")
        await app.reach("MainScreen")
    async with running() as app:
        await app.see("Mine")
        assert app.chat.own_attributes is None
        await app.open("Mine")
        assert app.chat.attributes == Attributes("Mine", "About it", 3)
        await app.command("Drop this conversation")
        await app.agree()
        await app.until(lambda: "Mine" not in app.text)
    assert list(drafts_dir().rglob("*.json")) == []


async def test_attributes_end_with_a_conversation_that_is_dropped_elsewhere(oracle_env):
    async with running() as app:
        await app.press("f2", *"Mine", "enter")
        await app.reach("MainScreen")
        await app.ask("hi")
        await app.quiet()
        oracle_env.drop_conversation(app.chat.id)
        await app.press("f5")
        await app.told("dropped elsewhere")
    assert list(drafts_dir().rglob("*.json")) == []


async def test_undo_and_a_restart_keep_both_the_chosen_action_and_a_returned_prompts(oracle_env):
    oracle_env.add_conversation("Here", 1)
    oracle_env.reply("why", error=NOT_FOUND)
    async with running(resume=True) as app:
        await app.see("answer 1")
        await app.press("ctrl+t", *"select ai showsql why", "enter")
        await app.see("region")
        await app.press("ctrl+u")
        assert app.chat.action == "runsql"
        await app.press("ctrl+z")
        assert (app.draft, app.chat.action) == ("why", "showsql")
    async with running(resume=True) as app:
        await app.until(lambda: (app.draft, app.chat.action) == ("why", "showsql"))
        await app.press("ctrl+u", "x")
        assert app.chat.action == "runsql"
