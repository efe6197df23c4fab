"""Two things at once: keys, answers, failures and other instances that cross each other."""

import asyncio

from selectai_tui.connecting.targets import saved_target
from selectai_tui.core.exchanges import State
from selectai_tui.settings.config import Connection
from selectai_tui.settings.drafts import Drafts
from selectai_tui.ui.flows import connections
from tests.ui.driver import running

BUSY = 20429, "Too many requests"
TURNS = "from user_cloud_ai_conversation_prompts"


def saved(scope):
    return Drafts(scope).load_all()


def label(app):
    return str(app.main.prompt.border_title)


async def test_retry_leaves_another_draft_whole(oracle_env):
    oracle_env.add_conversation("Here", 1)
    oracle_env.reply("hi", error=BUSY)
    async with running() as app:
        await app.open("Here")
        await app.press(*"hi", "enter")
        await app.until(lambda: app.chat.state is State.FAILED)
        await app.quiet()
        oracle_env.reply("hi", "hello")
        await app.press("f7", "backspace", *"history of Rome", "shift+tab", "r")
        await app.see("hello")
        assert app.draft == "history of Rome"


async def test_deleting_a_turn_spares_a_draft_that_was_not_made_from_it(oracle_env):
    oracle_env.add_conversation("Here", [("first", "a"), ("continue", "b")])
    async with running() as app:
        await app.press(*"should we continue the campaign?")
        other = app.chat
        await app.open("Here")
        await app.press("shift+tab", "d")
        await app.agree("Choose")
        await app.told("Deleted")
        await app.quiet()
        assert other.draft == "should we continue the campaign?"


async def test_continue_does_not_split_what_is_being_typed(oracle_env):
    oracle_env.add_conversation("Last", 1)
    gate = oracle_env.hold_next("user_cloud_ai_conversations")
    async with running(ready=False, resume=True) as app:
        await app.see("You can start typing")
        await app.press(*"and what about ")
        gate.release()
        await app.see("answer 1")
        await app.press(*"Q2?")
        assert app.draft == "and what about Q2?"


async def test_a_draft_carried_to_a_first_connection_survives_its_failure(standin):
    target = saved_target(Connection(name="db", user="demo", dsn=standin.dsn))
    async with running(ready=False) as app:
        await app.reach("Welcome")
        await app.press("escape")
        await app.reach("MainScreen")
        await app.press(*"my question")
        await app.main.run_worker(connections._switch(app.main, target)).wait()
        await app.reach("PasswordForm")
        await app.press("escape")
        assert app.draft == "my question"
    assert [d.text for d in {**saved("unconnected"), **saved(target.drafts_scope)}.values()] == [
        "my question"
    ]


async def test_no_profile_is_shown_that_the_history_could_overrule(oracle_env):
    oracle_env.add_profile("CLOUD")
    oracle_env.add_conversation("Old", [("q", "a", "chat", "CLOUD")])
    oracle_env.add_conversation("Newest", 1)
    async with running() as app:
        await app.press("f3", *"genai", "enter")
        await app.quiet()
        oracle_env.latency = 0.3
        await app.press("ctrl+o", *"Old", "enter", "x")
        shown = label(app)
        await app.press("enter")
        await app.see("echo: x")
        assert oracle_env.turns()[-1].profile == "CLOUD" and "GENAI" not in shown


async def test_reading_far_back_does_not_change_the_profile(oracle_env):
    oracle_env.add_profile("CLOUD")
    turns = [(f"q{n}", "a", "chat", "CLOUD" if n < 90 else "GENAI") for n in range(100)]
    oracle_env.add_conversation("Long", turns)
    async with running() as app:
        await app.open("Long")
        assert "GENAI" in label(app)
        await app.press("shift+tab", "home")
        await app.see("q0")
        await app.press("escape")
        await app.ask("private")
        assert oracle_env.turns()[-1].profile == "GENAI"


async def test_an_answer_leaves_a_reader_far_back_where_they_are(oracle_env):
    oracle_env.add_conversation("Long", 100)
    gate = oracle_env.hold("slow")
    async with running() as app:
        await app.open("Long")
        await app.press(*"slow", "enter")
        await gate.arrived
        await app.press("shift+tab", "home")
        await app.until(lambda: app.chat.history.has_newer and "question 1 " in app.transcript)
        gate.release()
        await app.quiet()
        assert "question 1 " in app.transcript


async def test_a_cancelled_prompt_that_was_erased_stays_erased(oracle_env):
    oracle_env.add_conversation("Here", 1)
    gate = oracle_env.hold("oops secret")
    async with running(resume=True) as app:
        await app.see("answer 1")
        await app.press(*"oops secret", "enter")
        await gate.arrived
        await app.press("escape", "f7", "backspace", *"harmless")
    async with running(resume=True) as app:
        await app.see("answer 1")
        assert app.draft == "harmless"


async def test_a_deleted_turn_takes_its_cancelled_twin_along(oracle_env):
    oracle_env.add_conversation("Here", 1)
    gate = oracle_env.hold("key is hunter2")
    async with running(resume=True) as app:
        await app.see("answer 1")
        await app.press(*"key is hunter2", "enter")
        await gate.arrived
        await app.press("escape")
        await gate.finished
        oracle_env.gates.clear()
        await app.press("enter")
        await app.agree()
        await app.until(lambda: app.chat.exchanges[-1].turn_id)
        await app.press("shift+tab", "d")
        await app.agree("Choose")
        await app.told("Deleted")
        assert len(oracle_env.turns()) == 1
    async with running(resume=True) as app:
        await app.see("answer 1")
        assert "hunter2" not in app.draft


async def test_dropping_during_the_first_answer_drops_the_conversation(oracle_env):
    oracle_env.deaf = True
    gate = oracle_env.hold("secret")
    async with running() as app:
        await app.press(*"secret", "enter")
        await gate.arrived
        await app.command("Drop this conv")
        await app.reach("Confirm")
        await app.agree()
        await app.quiet()
        gate.release()
        await gate.finished
        assert oracle_env.conversations() == oracle_env.turns() == []


async def test_a_title_given_during_a_first_prompt_outlives_its_failure(oracle_env):
    oracle_env.reply("q", error=BUSY)
    gate = oracle_env.hold("q")
    async with running() as app:
        await app.press("q", "enter")
        await gate.arrived
        await app.press("f2")
        await app.reach("AttributesForm")
        await app.press(*"Mine", "enter")
        await app.until(lambda: app.workspace.title(app.chat).endswith("Mine"))
        gate.release()
        await app.until(lambda: app.chat.state is State.FAILED)
        await app.quiet()
        assert app.workspace.title(app.chat).endswith("Mine")


async def test_a_late_answer_does_not_leave_runsql_on_the_next_prompt(oracle_env):
    oracle_env.deaf = True
    oracle_env.add_conversation("Here", 1)
    gate = oracle_env.hold("totals")
    async with running() as app:
        await app.open("Here")
        await app.press(*"select ai runsql totals", "enter")
        await gate.arrived
        await app.press(*"just chatting")
        assert app.chat.action == "chat"
        await app.press("escape")
        gate.release()
        await app.until(lambda: app.draft == "just chatting")
        assert app.chat.action == "chat"


async def test_a_failed_profile_query_does_not_strand_start_up(oracle_env):
    for number in range(60):
        oracle_env.add_conversation(f"C{number}", 1)
    gate = oracle_env.hold_next("user_cloud_ai_conversations")
    oracle_env.fail_next("cloud_ai_profile", 4031, "unable to allocate shared memory")
    async with running(ready=False) as app:
        await app.see("Connecting")
        await app.press(*"early", "enter")
        gate.release()
        await app.until(lambda: app.toasts)
        await app.quiet()
        assert (app.chat.queued, len(app.workspace.conversations)) == (False, 60)


async def test_enter_works_in_one_chat_while_another_is_loading(oracle_env):
    oracle_env.add_conversation("Old", 1)
    oracle_env.add_conversation("Newest", 1)
    async with running() as app:
        await app.quiet()
        gate = oracle_env.hold_next(TURNS.replace(" ", r"\s+"))
        await app.press("ctrl+o", *"Old", "enter", "x", "enter", "escape")
        await gate.arrived
        await app.press("ctrl+n", "y", "enter")
        gate.release()
        await app.quiet()
        assert [each.prompt for each in oracle_env.generations] == ["y"]


async def test_a_temporary_chat_that_is_left_closes_its_connection(oracle_env):
    oracle_env.reply("q", error=BUSY)
    async with running() as app:
        await app.command("New temporary")
        await app.until(lambda: app.chat.temporary)
        chat = app.chat
        await app.press("q", "enter")
        await app.until(lambda: chat.state is State.FAILED)
        await app.press("backspace", "ctrl+n")
        await app.quiet()
        assert chat in app.workspace.chats or chat._session is None


async def test_the_switcher_finds_a_chat_whose_id_has_changed(oracle_env):
    oracle_env.reply("q", error=BUSY)
    gate = oracle_env.hold("q")
    async with running() as app:
        await app.press("q", "enter")
        await gate.arrived
        first = app.chat
        await app.press("ctrl+n", "ctrl+o")
        await app.reach("Picker")
        gate.release()
        await oracle_env.until(lambda: not oracle_env.conversations())
        await app.press("enter")
        await app.quiet()
        assert app.chat is first, app.toasts


async def test_a_second_instance_does_not_take_the_first_ones_draft(oracle_env):
    async with running() as one:
        await one.press(*"long draft")
        await one.main.link.drafts.write()
        scope = one.main.link.target.drafts_scope

        async def second():
            async with running() as two:
                await two.quiet()
                assert two.draft == ""

        await asyncio.create_task(second())
        assert one.draft == "long draft"
    assert [draft.text for draft in saved(scope).values()] == ["long draft"]


async def test_sending_again_after_a_cancel_shows_one_turn(oracle_env, monkeypatch):
    oracle_env.add_conversation("Here", 1)
    gate = oracle_env.hold("q")
    async with running() as app:
        await app.open("Here")
        await app.press("q", "enter")
        await gate.arrived
        await app.press("escape")
        await gate.finished
        oracle_env.gates.clear()
        backend, generate = app.workspace.backend, app.workspace.backend.generate

        async def slow_to_arrive(*arguments, **options):
            answer = await generate(*arguments, **options)
            await app.chat.load_latest()  # The watch's poll falls between the commit and the reply.
            return answer

        monkeypatch.setattr(backend, "generate", slow_to_arrive)
        await app.press("enter")
        await app.agree()
        await app.until(lambda: app.chat.exchanges[-1].seconds)
        await app.workspace.refresh()
        assert [entry.response for entry in app.chat.entries()].count("echo: q") == 1


async def test_a_title_typed_after_f2_never_reaches_the_prompt(oracle_env):
    gate = oracle_env.hold("q")
    async with running() as app:
        await app.quiet()
        await app.press("q", "enter")
        await gate.arrived
        oracle_env.latency = 0.3
        await app.press("f2", *"Mine")
        assert app.draft == ""


async def test_deleting_cuts_a_prompt_out_of_drafts_made_from_it_and_its_secret_out_of_all(oracle_env):
    secret = "Yak8" + "Secret42"
    oracle_env.add_conversation("Here", [("first", "a"), (f"alter user hr identified by {secret}", "b")])
    async with running() as app:
        await app.press(*f"is {secret} strong? first of all")
        other = app.chat
        await app.open("Here")
        await app.press("up", "up", *" again", "shift+tab", "space", "k", "space", "d")
        await app.agree("Choose")
        await app.told("also taken out of 2 drafts")
        assert (app.draft, other.draft) == ("[deleted] again", "is [deleted] strong? first of all")


async def test_a_prompt_resent_after_deleting_its_turn_survives_a_failure(oracle_env):
    prompt = "a long prompt, " * 6
    oracle_env.add_conversation("Here", [(prompt, "a")])
    oracle_env.reply(prompt, error=BUSY)
    async with running(resume=True) as app:
        await app.see("a long prompt")
        await app.press("shift+tab", "r")
        await app.agree("Choose")
        await app.until(lambda: app.chat.state is State.FAILED)
        scope = app.main.link.target.drafts_scope
    assert [draft.text for draft in saved(scope).values()] == [prompt]


async def test_deleting_to_resend_offers_to_edit_a_title_that_holds_the_secret(oracle_env):
    async with running() as app:
        await app.ask("why does scott/Puma3" + "W00ds77@prod fail")
        await app.press("shift+tab", "e", "ctrl+u", *"why does it fail", "enter")
        await app.reach("Choose")
        assert "W00ds77" not in app.text
        await app.press("tab", "enter")
        await app.see("Deleted text is still on show")


async def test_the_switcher_gains_the_conversations_that_are_listed_after_it_opened(oracle_env):
    for number in range(60):
        oracle_env.add_conversation(f"Topic {number}.", 1)
    gate = oracle_env.hold_next("user_cloud_ai_conversations", skip=1)
    async with running(ready=False) as app:
        await gate.arrived
        await app.press("ctrl+o", *"Topic 0.")
        gate.release()
        await app.until(lambda: "Topic 0." in [row.label for row in app.app.screen.rows.items])
        await app.press("enter")
        assert app.workspace.title(app.chat) == "Topic 0."


async def test_continue_leaves_a_temporary_chat_alone(oracle_env):
    oracle_env.add_conversation("Last", 1)
    gate = oracle_env.hold_next("user_cloud_ai_conversations")
    async with running(ready=False, resume=True) as app:
        await app.see("You can start typing")
        await app.command("New temporary chat")
        await app.until(lambda: app.chat.temporary)
        await app.press(*"private words", "enter")
        gate.release()
        await app.see("echo: private words")
        assert app.chat.temporary and len(oracle_env.turns()) == 1


async def test_continue_sends_an_early_prompt_to_the_last_conversation(oracle_env):
    id = oracle_env.add_conversation("Last", 1)
    gate = oracle_env.hold_next("user_cloud_ai_conversations")
    async with running(ready=False, resume=True) as app:
        await app.press(*"early", "enter")
        gate.release()
        await app.see("echo: early")
        assert len(oracle_env.turns(id)) == 2


async def test_deleting_a_short_turn_spares_a_draft_made_from_another(oracle_env):
    oracle_env.add_conversation("Here", [("should we continue the campaign", "a"), ("continue", "b")])
    async with running() as app:
        await app.open("Here")
        await app.press("shift+tab", "up", "e", *" in Q4?", "shift+tab", "end", "d")
        await app.agree("Choose")
        await app.told("Deleted")
        await app.quiet()
        assert app.draft == "should we continue the campaign in Q4?"
