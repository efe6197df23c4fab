import json
from datetime import timedelta

from selectai_tui.core.records import TurnFilter
from selectai_tui.ui.history.cleanup import CleanupScreen
from selectai_tui.ui.history.deleting import delete_turns_flow
from selectai_tui.ui.history.expiry import ExpiryScreen
from selectai_tui.ui.history.exporting import export_flow
from selectai_tui.ui.history.search import SearchScreen
from tests.history.samples import password

DELETE = "DELETE_CONVERSATION_PROMPT"
READ = "CONVERSATION_PROMPTS"
AWKWARD = "range [b + [/ <i> 上个月"


def prompts(standin):
    return [turn.prompt for turn in standin.turns()]


async def deleting_all(workspace):
    turns = await workspace.backend.list_turns(TurnFilter(), limit=500)
    return lambda app: delete_turns_flow(app, workspace, turns)


async def test_search_keeps_one_query_in_flight_and_pages_on_scrolling(standin, backend, running):
    standin.add_conversation(AWKWARD, 70)
    gate = standin.hold_next(READ)
    async with running(screen := SearchScreen(backend)) as ui:
        await ui.see("Type three")
        await ui.press(*"an")
        assert not screen.rows.unfinished
        await ui.press("s")
        await gate.arrived
        await ui.press(*"wer")
        assert len(standin.executed(READ)) == 1
        gate.release()
        await ui.see("50+ found")
        assert AWKWARD in ui.text and len(standin.executed(READ)) == 2
        await ui.press(*["pagedown"] * 7)
        await ui.see("70 found")
        await ui.press(*["pagedown"] * 4, "up", "enter")
        assert (await ui.result()).turn_id == standin.turns()[1].id


async def test_a_failed_search_is_explained_and_enter_tries_again(standin, backend, running):
    standin.add_conversation("Sales", 1)
    async with running(SearchScreen(backend)) as ui:
        await ui.see("Type three")
        standin.fail_next(READ, 1555, "[/broken")
        await ui.press(*"ans")
        await ui.see("✗")
        await ui.press("enter")
        await ui.see("1 found")


async def test_a_secret_is_masked_until_asked_for_wherever_it_is(standin, workspace, running):
    secret = password()
    reply = "Filler.\n" * 200 + f"ALTER USER app IDENTIFIED BY {secret};" + "\nThe end." * 5
    standin.add_conversation(AWKWARD, [("plain", "text"), ("help", reply), (AWKWARD, AWKWARD)])
    async with running(screen := CleanupScreen(workspace, None)) as ui:
        await ui.see("3 turns")
        await ui.until(lambda: ui.text.count(AWKWARD) >= 4)
        await ui.press("down")
        await ui.until(lambda: len(screen.preview.paragraphs) > 200 and "IDENTIFIED BY ••••••••;" in ui.text)
        await ui.press("s")
        await ui.see(secret)
        await ui.press("down", "up")
        await ui.see("IDENTIFIED BY ••••••••;")
        await ui.pilot.click("#secrets")
        await ui.see("─ 1 turn ─")


async def test_a_secret_that_only_the_title_gives_away_is_masked_everywhere(standin, workspace, running):
    secret = password()
    standin.add_conversation(f"Login with {secret}", [(f"is {secret} strong?", "Yes."), ("thanks", "ok")])
    async with running(CleanupScreen(workspace, None)) as ui:
        await ui.see("2 turns")
        await ui.press("down")
        await ui.see("Yes.")
        assert secret not in ui.text
        await ui.press("a", "d")
        await ui.see("They are in “Login with ••••••••”. The oldest is:")
        assert "is •••••••• strong?" in ui.text and secret not in ui.text


async def test_selecting_one_a_range_and_by_mouse(standin, workspace, running):
    id = standin.add_conversation("Sales", 9)
    standin.add_conversation("Other", [("other", "turn")])
    async with running(screen := CleanupScreen(workspace, id)) as ui:
        await ui.see("9 turns")
        await ui.press("space", "down", "down", "v", "down", "down", "shift+down")
        await ui.pilot.click(screen.turns, offset=(30, 8))
        await ui.pilot.click(screen.turns, offset=(3, 9))
        await ui.see("6 selected")
        await ui.press("d", "d")
        await ui.see("Delete 6 turns?")
        await ui.press("right", "enter")
        await ui.see("─ 3 turns ─")
        assert prompts(standin) == ["question 2", "question 3", "question 6", "other"]
        await ui.until(lambda: ui.app.toasts == ["Deleted 6 turns."] and ui.app.screen is screen)


async def test_all_means_every_page_and_changing_a_filter_unselects(standin, workspace, running):
    standin.add_conversation("Sales", 620)
    async with running(CleanupScreen(workspace, None)) as ui:
        await ui.see("500+ turns")
        assert len(standin.executed(READ)) == 1
        await ui.press("a")
        await ui.see("620 turns · 620 selected")
        await ui.press("/", *"on")
        await ui.see("Type three")
        await ui.press(*" 61", "enter")
        await ui.see("─ 11 turns ─")
        await ui.press("/", "end", " ")
        await ui.see("No turn passes")
        await ui.press("tab", "tab", "x")
        await ui.see("whole number of days")


async def test_no_typed_word_deletes(standin, workspace, running):
    standin.add_conversation("Sales", [(AWKWARD, "the reply")])
    async with running(await deleting_all(workspace)) as ui:
        await ui.see("cannot take back")
        assert AWKWARD in ui.text and "the reply" in ui.text
        await ui.press(*"yes delete", "enter")
        assert await ui.result() is None and len(standin.turns()) == 1


async def test_one_turn_takes_one_question_and_is_forgotten(standin, workspace, running):
    id = standin.add_conversation("Sales", 2)
    turn, _ = await workspace.backend.list_turns(TurnFilter(), limit=2)
    workspace.visit(chat := workspace.chat_for(id))
    await chat.load_latest()
    async with running(lambda app: delete_turns_flow(app, workspace, [turn])) as ui:
        await ui.see("Delete this turn?")
        await ui.press("tab", "enter")
        assert (await ui.result()).deleted == [turn]
        assert ui.app.toasts == ["Deleted 1 turn."]
        assert prompts(standin) == [kept.prompt for kept in chat.history.turns] == ["question 1"]


async def test_deleting_shows_progress_and_stops(standin, workspace, running):
    standin.add_conversation("Sales", 250)
    gate = standin.hold_next(DELETE, skip=100)
    async with running(await deleting_all(workspace)) as ui:
        await ui.see("Delete 250 turns?")
        await ui.press("tab", "enter")
        await ui.see("100 of 250")
        await ui.press("escape")
        gate.release()
        await ui.see("Deleted 200 turns. 50 turns not deleted.")


async def test_a_cut_line_leaves_the_rest_selected_for_another_try(standin, workspace, running):
    standin.add_conversation("Sales", 150)
    standin.hang_up_next(DELETE, skip=100)
    async with running(CleanupScreen(workspace, None)) as ui:
        await ui.see("150 turns")
        await ui.press("a", "d")
        await ui.see("Delete 150 turns?")
        await ui.press("tab", "enter")
        await ui.see("Deleted 100 turns. 50 turns not deleted.")
        await ui.press("enter")
        await ui.see("50 turns · 50 selected")


async def test_export_first_then_the_offers_to_drop_and_to_edit(standin, workspace, running, home):
    secret = password()
    emptied = standin.add_conversation("Emptied", [("hello", "x" * 900)])
    drafted = standin.add_conversation(f"About {secret}", [(f"my password is {secret}", "Oh")])
    workspace.chat_for(drafted).draft = "not sent yet"
    async with running(await deleting_all(workspace)) as ui:
        await ui.see("Export, then delete")
        await ui.press("left", "enter")
        await ui.see("Folder")
        await ui.press("tab", "space", "enter")
        await ui.see("Drop 1 empty conversation?")
        await ui.press("tab", "enter")
        await ui.see("still on show")
        await ui.press("tab", "enter")
        await ui.see("Edit conversation")
        await ui.press(*"Login", "enter")
        await ui.result()
    assert standin.conversation(emptied) is None and standin.conversation(drafted).title == "Login"
    files = [json.loads(file.read_bytes()) for file in (home / "selectai-exports").iterdir()]
    assert {turn["response"] for file in files for turn in file["turns"]} == {"x" * 900, "Oh"}


async def test_nothing_is_deleted_if_the_export_fails(standin, workspace, running, home):
    standin.add_conversation("Sales", 2)
    (home / "selectai-exports").write_text("a file")
    async with running(await deleting_all(workspace)) as ui:
        await ui.see("Export, then delete")
        await ui.press("left", "enter")
        await ui.see("Folder")
        await ui.press("enter")
        await ui.see("could not be written")
        await ui.press("escape")
        assert await ui.result() is None and len(standin.turns()) == 2


async def test_exporting_conversations_to_a_typed_folder(standin, backend, running, home):
    standin.add_conversation("Sales", 2)
    listed = await backend.list_conversations()
    async with running(lambda app: export_flow(app, backend, listed)) as ui:
        await ui.see("Export 1 conversation")
        await ui.press(*"~/a b", "enter", "enter")
        assert await ui.result() is True
        (file,) = (home / "a b").glob("*.md")
        assert str(file) in ui.app.toasts[0]


async def test_keeping_one_then_all_that_expire_within_three_days(standin, workspace, running):
    created = standin.now() - timedelta(days=5, hours=1)
    ids = [
        standin.add_conversation(f"{AWKWARD} {n}", created=created, retention_days=n) for n in (6, 7, 8, 9)
    ]
    async with running(ExpiryScreen(workspace)) as ui:
        await ui.see(f"{AWKWARD} 8")
        await ui.press("enter")
        await ui.see("✓ kept")
        assert [standin.conversation(id).retention_days for id in ids] == [0, 7, 8, 9]
        standin.drop_conversation(ids[1])
        await ui.press("a")
        await ui.until(lambda: ui.text.count("✓ kept") == 2 and "gone already" in ui.text)
        assert [conversation.retention_days for conversation in standin.conversations()] == [0, 0, 9]


async def test_a_deleted_secret_that_another_turn_holds_is_pointed_out(standin, workspace, running):
    leak, copy = "create user bob identified by Hunter2Zebra9", "is Hunter2Zebra9 strong enough?"
    standin.add_conversation("Sales", [(leak, "Done"), (copy, "No")])
    turns = await workspace.backend.list_turns(TurnFilter(text="create user"), limit=1)
    async with running(lambda app: delete_turns_flow(app, workspace, turns)) as ui:
        await ui.see("Delete this turn?")
        await ui.press("right", "enter")
        await ui.result()
        assert "still in 1 other turn" in ui.app.toasts[-1]
