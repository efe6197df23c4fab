"""The main job, through the real driver."""

from datetime import timedelta

import pytest

from selectai_tui.core.exchanges import State
from tests.ui.driver import running

AWKWARD = "[/ range [b + <b>x</b> 'a' \"b\" 上个月 é 🙂"


async def test_the_model_remembers_only_what_its_conversation_still_holds(oracle_env):
    async with running() as app:
        await app.ask("My dog is called Biscuit.")
        assert "Biscuit" in await app.ask("What is my dog called?")
        first = app.chat.id

        await app.press("ctrl+n")
        assert "Biscuit" not in await app.ask("What is my dog called?")

        await app.press("f2", *"Second", "enter")
        await app.see("─ Second ─")
        await app.open("My dog")
        await app.press("shift+tab", "space", "k", "space", "d")
        await app.agree("Choose")
        await app.reach("Confirm")  # It is empty now.
        await app.press("escape")
        await app.see("Deleted text is still on show")
        await app.press("escape")
        await app.reach("MainScreen")
        assert oracle_env.turns(first) == []
        await app.press("escape")
        assert "Biscuit" not in await app.ask("What is my dog called?")

        await app.command("Drop this conv")
        await app.see("1 turn")
        await app.agree()
        await app.told("Dropped 1 conversation")
        assert [each.title for each in oracle_env.conversations()] == ["Second"]
        assert "My dog" not in app.text


async def test_a_new_chat_is_created_at_its_first_prompt_and_kept(oracle_env):
    async with running() as app:
        await app.press("ctrl+n", "f2", *"Plans", "tab", "tab", "tab", "3", "enter")
        await app.reach("MainScreen")
        assert oracle_env.conversations() == []
        await app.ask("hello")
        (made,) = oracle_env.conversations()
        assert (made.title, made.retention_days, made.conversation_length) == ("Plans", 0, 3)
        assert "no expiry" in app.lines[0]


async def test_the_sidebar_shows_what_the_model_wrote_at_the_first_and_fifth_prompts(oracle_env):
    async with running((200, 40)) as app:
        descriptions = []
        for number in range(5):
            await app.ask(f"topic{number}")
            stored = oracle_env.conversation(app.chat.id)
            await app.until(lambda stored=stored: stored.description[:30] in app.sidebar)
            descriptions.append(stored.description)
        assert stored.title in app.sidebar
        assert descriptions[0] == descriptions[3] != descriptions[4]


async def test_the_sidebar_groups_by_day_and_warns_of_expiry(oracle_env):
    now = oracle_env.now()
    oracle_env.add_conversation("Old", 1, created=now - timedelta(days=28), retention_days=30)
    oracle_env.add_conversation("Fresh", 1)
    async with running() as app:
        await app.see("Fresh")
        order = [
            app.sidebar.index(word) for word in ("Today", "Fresh", "Earlier", "Old", "expires in 2 days")
        ]
        assert order == sorted(order)


async def test_one_can_chat_elsewhere_while_a_conversation_waits(oracle_env):
    oracle_env.add_conversation("Slow", 1)
    oracle_env.add_conversation("Quick", 1)
    gate = oracle_env.hold("ponder")
    async with running() as app:
        await app.open("Slow")
        slow = app.chat
        await app.press(*"ponder", "enter", *"next")
        await gate.arrived
        await app.see("waiting 0s")
        await app.open("Quick")
        assert await app.ask("hello") == "echo: hello"
        gate.release()
        await app.until(lambda: "●" in app.sidebar)
        assert "ponder" not in app.transcript
        await app.open("Slow")
        await app.see("echo: ponder")
        assert (app.draft, slow.state, "●" in app.sidebar) == ("next", State.IDLE, False)


async def test_a_second_prompt_is_kept_until_the_first_is_answered(oracle_env):
    gate = oracle_env.hold("first")
    async with running() as app:
        await app.press(*"first", "enter")
        await gate.arrived
        await app.press(*"second", "enter")
        await app.told("is waiting for an answer")
        gate.release()
        await app.see("echo: first")
        assert (app.draft, len(oracle_env.generations)) == ("second", 1)
        await app.press("enter")
        await app.see("echo: second")


@pytest.mark.parametrize(("marks", "total"), [([], "2 turns"), (["space", "space"], "3 turns")])
async def test_the_question_before_a_drop_counts_the_turns_afresh(oracle_env, marks, total):
    oracle_env.add_conversation("Older", 1)
    id = oracle_env.add_conversation("Shared", 1)
    async with running() as app:
        await app.quiet()
        oracle_env.add_turn(id, "from another client", "noted")
        await app.press("tab", *marks, "d")
        await app.see(f"This deletes {total}")


async def test_other_clients_changes_show_on_refresh_and_on_focus(oracle_env):
    from textual import events

    id = oracle_env.add_conversation("Shared", 2)
    async with running() as app:
        await app.open("Shared")
        oracle_env.delete_turn(oracle_env.turns(id)[0].id)
        oracle_env.add_turn(id, "from SQLcl", "hi")
        await app.press("f5")
        await app.told("Up to date")
        assert "from SQLcl" in app.transcript and "question 1" not in app.transcript

        oracle_env.update_conversation(id, title="Renamed")
        app.workspace.listed_at = 0
        app.app.post_message(events.AppFocus())
        await app.see("Renamed")


@pytest.mark.parametrize(("own", "profile", "first_sent"), [(2, 5, 11), (None, 5, 8), (None, None, 3)])
async def test_a_line_marks_the_turns_that_the_model_is_sent(oracle_env, own, profile, first_sent):
    oracle_env.set_profile_attributes("GENAI", conversation_length=profile)
    oracle_env.add_conversation("Long", 12, conversation_length=own)
    async with running((120, 90)) as app:
        await app.open("Long")
        await app.see("older turns are not sent")
        below = app.transcript.partition("older turns are not sent")[2]
        assert below.split("question ")[1].split()[0] == str(first_sent)
        await app.ask("go on")
        assert oracle_env.generations[-1].context[0][0] == f"question {first_sent}"


async def test_text_from_outside_stays_text_everywhere(oracle_env):
    oracle_env.add_profile("[/", model="[b +")
    oracle_env.drop_profile("GENAI")
    oracle_env.add_conversation(AWKWARD, [(AWKWARD, f"{AWKWARD}\x1b[31m\x07")], description="[/")
    oracle_env.reply("fail", error=(20000, "range [b + \x1b]0;x\x07"))
    async with running((220, 40), resume=True) as app:
        await app.until(lambda: app.transcript.count(AWKWARD) == 3)
        await app.press(*"fail", "enter")
        await app.see("range [b + ]0;x")
        for keys in (
            ("ctrl+o",),
            ("f2",),
            ("f3",),
            ("ctrl+p", *"Drop this conv", "enter"),
            ("shift+tab", "k", "d"),
        ):
            await app.press(*keys)
            await app.until(lambda: app.app.screen is not app.main and "[/" in app.text, keys)
            assert "\x1b" not in app.text
            await app.press("escape")
        assert not {"\x1b", "\x07"} & set(app.text)


async def test_an_edit_is_checked_as_typed_and_keeps_the_rest(oracle_env):
    oracle_env.update_replaces = True
    created = oracle_env.now() - timedelta(days=10)
    id = oracle_env.add_conversation("Sales", 1, created=created, description="a\nb", conversation_length=4)
    async with running() as app:
        await app.open("Sales")
        await app.press("f2", *"é" * 65)
        await app.see("130 bytes")
        await app.press("enter", "ctrl+u", "enter")
        await app.see("cannot be cleared")
        await app.press(*"Q3", "tab", "tab", "3")
        await app.see("Due for removal since")
        await app.press("enter")
        await app.reach("Confirm")
        await app.press("enter")  # It opens on Cancel.
        await app.reach("AttributesForm")
        await app.press("0")
        await app.see(f"Expires about {created + timedelta(days=30):%A}")
        await app.press("enter")
        await app.see("expires in 20 days")
        assert oracle_env.conversation(id)[1:5] == ("Q3", "a\nb", 30, 4)


async def test_no_typed_word_or_repeated_key_deletes(oracle_env):
    id = oracle_env.add_conversation("Keep", 2)
    async with running() as app:
        await app.open("Keep")
        for pane in ("shift+tab", "shift+tab"):
            await app.press(pane, "d")
            await app.until(lambda: app.app.screen is not app.main)
            await app.press(*"ddd yes delete", "enter")
            await app.reach("MainScreen")
        await app.press("escape", "f2", "f2", "ctrl+o", "escape", "escape", "escape")
        assert app.on("MainScreen") and len(oracle_env.turns(id)) == 2


async def test_marked_conversations_get_a_retention_and_are_dropped_together(oracle_env):
    for title in "ABC":
        oracle_env.add_conversation(title, 2)
    async with running() as app:
        await app.press("tab", "space", "space", "t", *"90", "enter")
        await app.until(lambda: app.on("MainScreen") and not app.main.sidebar.marked)
        assert [each.retention_days for each in oracle_env.conversations()] == [0, 90, 90]
        await app.press("home", "space", "space", "d")
        await app.see("This deletes 4 turns")
        await app.agree()
        await app.told("Dropped 2")
        assert [each.title for each in oracle_env.conversations()] == ["A"]


async def test_with_no_profile_it_shows_how_to_create_one(oracle_env):
    oracle_env.drop_profile("GENAI")
    async with running() as app:
        await app.see("DBMS_CLOUD_AI.CREATE_PROFILE")
        await app.press(*"hi", "enter")
        await app.reach("Viewer")
        await app.press("escape")
        assert app.draft == "hi"
        oracle_env.add_profile("NEW")
        await app.press("enter")
        await app.see("echo: hi")


async def test_the_profile_is_the_conversations_last_else_asked_for(oracle_env):
    oracle_env.add_profile("OTHER")
    oracle_env.add_conversation("Theirs", [("q", "a", "chat", "OTHER")])
    async with running() as app:
        await app.press(*"hi", "enter")
        await app.reach("Picker")
        await app.press(*"gen", "enter")
        await app.see("echo: hi")
        await app.open("Theirs")
        await app.ask("again")
        assert [each.profile for each in oracle_env.generations] == ["GENAI", "OTHER"]


async def test_a_named_profile_that_is_gone_is_never_swapped_silently(oracle_env):
    async with running(profile="RETIRED") as app:
        await app.told("RETIRED is gone")
        await app.press(*"hi", "enter")
        await app.reach("Picker")
        assert oracle_env.generations == []
