"""Moving through history, which is loaded and drawn only near the view."""

from selectai_tui.core import history
from tests.ui.driver import running


async def test_the_view_follows_an_answer_only_from_the_bottom(oracle_env):
    oracle_env.add_conversation("Long", 40)
    gate = oracle_env.hold("slow")
    async with running() as app:
        await app.open("Long")
        await app.ask("quick")
        assert "echo: quick" in app.transcript
        await app.press(*"slow", "enter")
        await gate.arrived
        await app.press("pageup", "pageup")
        reading = [line[:60] for line in app.transcript.splitlines()[1:]]
        gate.release()
        await app.until(lambda: app.chat.exchanges[-1].turn_id)
        assert [line[:60] for line in app.transcript.splitlines()[1:]] == reading


async def test_each_conversation_keeps_its_reading_position(oracle_env):
    oracle_env.add_conversation("Long", 20)
    async with running() as app:
        await app.open("Long")
        await app.press("pageup")
        reading = app.transcript
        await app.press("ctrl+n")
        await app.open("Long")
        assert app.transcript == reading


async def test_every_turn_can_be_reached_in_order_with_few_in_memory(oracle_env, monkeypatch):
    monkeypatch.setattr(history, "MOST_KEPT", 60)
    oracle_env.add_conversation("Long", 130)
    async with running() as app:
        await app.open("Long")
        assert len(app.chat.history.turns) == history.PAGE
        await app.press("shift+tab")
        transcript = app.main.transcript
        for key, numbers in (("k", range(129, 0, -1)), ("j", range(2, 131))):
            for number in numbers:
                await app.until(
                    lambda n=number: any(e.prompt == f"question {n}" for e in transcript.page.entries)
                )
                await app.press(key)
                assert transcript.cursor_entry.prompt == f"question {number}"
                assert f"answer {number} " in app.transcript
                assert len(app.chat.history.turns) <= 60


async def test_home_end_and_search_jump_without_loading_what_lies_between(oracle_env):
    oracle_env.add_conversation("Long", 3000)
    async with running() as app:
        await app.open("Long")
        await app.press("shift+tab", "home")
        await app.see("question 1 ")
        await app.press("end")
        await app.see("answer 3000")
        await app.press("ctrl+r", *"answer 1500")
        await app.see("1 found")
        await app.press("enter")
        await app.until(lambda: app.on("MainScreen") and "question 1500" in app.transcript)
        assert app.main.transcript.cursor_entry.prompt == "question 1500"
        assert len(app.chat.history.turns) <= 3 * history.PAGE
        await app.press("escape")
        await app.ask("from the middle")
        assert "answer 3000" in app.transcript and "echo: from the middle" in app.transcript


async def test_rewinding_deletes_to_the_end(oracle_env):
    id = oracle_env.add_conversation("Long", 5)
    async with running() as app:
        await app.open("Long")
        await app.press("shift+tab", "k", "k", "D")
        await app.see("Delete 3 turns?")
        await app.agree("Choose")
        await app.until(lambda: app.on("MainScreen") and "question 3" not in app.transcript)
        assert [turn.prompt for turn in oracle_env.turns(id)] == ["question 1", "question 2"]
        await app.press("escape", "up")
        assert app.draft == "question 2"


async def test_a_huge_reply_is_all_there_but_drawn_only_in_view(oracle_env):
    rows = "\n".join(f"| row{n} | {n * 7} | {'word ' * 25}|" for n in range(2000))
    oracle_env.add_conversation("Huge", [("q", f"Start\n\n| a | b | c |\n|-|-:|-|\n{rows}\n\nFinish")])
    async with running() as app:
        await app.open("Huge")
        await app.see("Finish")
        assert "row1999" in app.transcript and len(app.main.transcript._sheet._drawn) < 10
        await app.press("shift+tab", "home")
        assert "Start" in app.transcript and "row0 " in app.transcript


async def test_the_mouse_selects_and_moves_the_cursor(oracle_env):
    oracle_env.add_conversation("Short", [("first", "alpha 上海 beta\n\ngamma delta"), ("second", "end")])
    async with running() as app:
        await app.open("Short")
        await app.see("gamma")
        transcript, lines = app.main.transcript, app.transcript.splitlines()
        y = next(y for y, line in enumerate(lines) if "alpha" in line)
        x = lines[y].index("alpha")
        await app.pilot.mouse_down(transcript, (x + 6, y))
        await app.pilot.hover(transcript, (x + 4, y + 2))
        await app.pilot.mouse_up(transcript, (x + 4, y + 2))
        await app.press("ctrl+c")
        assert app.app.clipboard == "上海 beta\n\ngamma"
        await app.pilot.click(transcript, (x, y))
        assert transcript.cursor_entry.prompt == "first"


async def test_round_trips_on_a_warm_connection(oracle_env):
    for title in ("One", "Two", "Three"):
        oracle_env.add_conversation(title, 200)
    async with running() as app:
        await app.open("Three")
        await app.ask("warm")
        await app.quiet()
        before = oracle_env.round_trips
        app.main.open_chat(app.workspace.chat_for(oracle_env.conversations()[0].id))
        await app.see("answer 200")
        assert oracle_env.round_trips - before <= 2

        oracle_env.silent = True
        await app.open("Three")
        await app.see("echo: warm")
        oracle_env.silent = False


async def test_an_answer_shows_before_anything_is_read_back(oracle_env):
    oracle_env.add_conversation("One", 200)
    async with running(resume=True) as app:
        await app.see("answer 200")
        await app.ask("warm")
        await app.quiet()
        gate, before = oracle_env.hold_next("select"), oracle_env.round_trips
        await app.press(*"count", "enter")
        await app.see("echo: count")
        await gate.arrived
        assert oracle_env.round_trips - before - 1 <= 3
