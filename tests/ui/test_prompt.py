"""Writing a prompt, and which action it is sent with."""

import asyncio
import sys

import pytest

from selectai_tui.core.records import Turn
from selectai_tui.settings.drafts import Drafts
from selectai_tui.settings.paths import drafts_dir
from tests.ui.driver import running


async def test_keys_in_a_burst_keep_their_order(oracle_env):
    oracle_env.add_conversation("Target", 1)
    async with running() as app:
        await app.press(
            "ctrl+o", *"targ", "enter", *"abx", "backspace", "c", "ctrl+j", *"two", "enter", *"next"
        )
        await app.until(lambda: app.chat.exchanges and app.chat.exchanges[0].turn_id)
        assert [turn.prompt for turn in oracle_env.turns()] == ["question 1", "abc\ntwo"]
        assert app.draft == "next"


@pytest.mark.parametrize(
    "text", ["a\n\tb [x] \x1b[31m 上🙂\n", "line of text 上\n" * 55_000, "x" * 1_000_000], ids=len
)
async def test_a_paste_is_sent_whole(oracle_env, text):
    oracle_env.reply(None, "fine")
    async with running() as app:
        await app.press(*"see: ")
        await app.paste(text.replace("\n", "\r"))
        assert "\x1b" not in app.text
        await app.ask("!")
        assert oracle_env.turns()[0].prompt == f"see: {text}!"


async def test_a_prompt_past_the_limit_is_refused_and_kept(oracle_env):
    async with running() as app:
        await app.paste("x" * 1_100_000)
        await app.press("enter")
        await app.told("the limit is 1 MB")
        assert len(app.draft) == 1_100_000 and oracle_env.conversations() == []


async def test_the_prompt_grows(oracle_env):
    async with running() as app:
        await app.press("a", "ctrl+j", "b", "shift+enter", "c")
        await app.until(lambda: app.main.prompt.size.height == 3)


async def test_up_recalls_but_never_replaces_a_draft_or_writes_history_to_disk(oracle_env):
    oracle_env.add_conversation("Past", 3)
    async with running() as app:
        await app.open("Past")
        await app.press("up", "up", "up", "up", "down")
        assert app.draft == "question 2"
        await app.main.link.drafts.write()
        assert list(drafts_dir().rglob("*.json")) == []
        await app.press("!", "up")
        assert app.draft == "question 2!"
        await app.main.link.drafts.write()
        assert len(list(drafts_dir().rglob("*.json"))) == 1


async def test_each_conversation_keeps_its_draft_across_restarts(oracle_env):
    oracle_env.add_conversation("One", 1)
    async with running() as app:
        await app.press(*"first new", "ctrl+n", *"second new")
        await app.open("One")
        await app.press(*"for one", "ctrl+t", "ctrl+t")
    async with running() as app:
        await app.until(lambda: len([chat for chat in app.workspace.chats if chat.draft]) == 3)
        assert {chat.draft for chat in app.workspace.chats} == {"first new", "second new", "for one"}
        assert app.draft.endswith("new") and app.sidebar.count("✎") == 2
        await app.open("One")
        await app.ask("")
        assert oracle_env.generations[0][:2] == ("for one", "showsql")
    assert len(list(drafts_dir().rglob("*.json"))) == 2


async def test_a_typed_prefix_changes_the_label_before_it_is_sent(oracle_env):
    async with running() as app:
        await app.press("ctrl+t")
        await app.see("─ runsql · GENAI")
        await app.press(*"select AI ShowSQL top customers;", "ctrl+t")
        await app.see("─ showsql · GENAI")
        await app.ask("")
        assert oracle_env.generations[0][:2] == ("top customers", "showsql")


@pytest.mark.parametrize(
    ("answer", "sent"),
    [(["enter"], ('"Select AI supports what?"', "chat")), (["tab", "enter"], ("supports what?", "runsql"))],
)
async def test_a_prefix_with_no_action_is_asked_about(oracle_env, answer, sent):
    async with running() as app:
        await app.press(*"Select AI supports what?", "enter")
        await app.reach("Choose")
        await app.press(*answer)
        await oracle_env.until(lambda: oracle_env.generations)
        assert oracle_env.generations[0][:2] == sent


async def test_a_leading_action_word_cannot_run_sql(oracle_env):
    oracle_env.bare_action_overrides = True
    async with running() as app:
        await app.ask("runsql is what?")
        assert oracle_env.generations[0].action == "chat"


async def test_a_stray_byte_from_the_editor_costs_no_other_text(oracle_env, monkeypatch, tmp_path):
    (script := tmp_path / "editor.py").write_text(
        "import sys; open(sys.argv[1], 'wb').write(b'caf\\xe9 noir')"
    )
    monkeypatch.setenv("EDITOR", f'"{sys.executable}" "{script}"')
    async with running() as app:
        await app.press("ctrl+g")
        await app.until(lambda: app.draft == "caf\ufffd noir")
        monkeypatch.setenv("EDITOR", f'"{sys.executable}" -c pass')
        await app.quiet()
        await app.press("ctrl+g")
        await app.told("--wait")


async def test_the_editor_changes_the_draft_and_a_failing_one_does_not(oracle_env, monkeypatch, tmp_path):
    script = tmp_path / "an editor.py"
    script.write_text(
        "import sys; open(sys.argv[1], 'a').write(' more\\n')\n"
        "print(sys.argv[1], file=open(sys.argv[0] + '.log', 'w'), end='')"
    )
    async with running() as app:
        monkeypatch.setenv("EDITOR", f'"{sys.executable}" "{script}"')
        await app.press(*"text", "ctrl+g")
        await app.until(lambda: app.draft == "text more")
        assert not type(script)(script.with_suffix(".py.log").read_text()).parent.exists()
        for failing, said in ((f'"{sys.executable}" -c "exit(3)"', "status 3"), ("no-such-editor", "failed")):
            monkeypatch.setenv("VISUAL", failing)
            await app.press("ctrl+g")
            await app.told(said)
            assert app.draft == "text more"


GRANT = "grant create session to reporting_application identified by Zebra_42pw"


async def test_a_key_that_comes_just_after_a_deletion_elsewhere_does_not_undo_it(oracle_env):
    async with running() as app:
        await app.paste("note Zebra_42pw here")
        await app.quiet()
        deleted = Turn("", "", "", "chat", None, GRANT, "", oracle_env.now())
        Drafts(app.main.link.target.drafts_scope).scrub([deleted])
        await app.press("home", "!")
        await app.told("taken out of 1 draft")
        assert "Zebra" not in app.draft and app.draft.replace("!", "", 1) == "note [deleted] here"
    assert ["Zebra" in path.read_text() for path in drafts_dir().rglob("*.json")] == [False]


@pytest.mark.parametrize(("draft", "left"), [("note Zebra_42pw here", "note [deleted] here"), (GRANT, "")])
async def test_a_secret_that_a_subcommand_deletes_does_not_come_back_from_an_open_app(
    oracle_env, draft, left
):
    oracle_env.add_conversation("Grants", [(GRANT, "Done.")])
    async with running() as app:
        await app.paste(draft)
        await app.quiet()
        command = "-m", "selectai_tui", "clean", "--all", "--secrets", "--yes"
        assert await (await asyncio.create_subprocess_exec(sys.executable, *command)).wait() == 0
        await app.told("taken out of 1 draft")
        await app.press("!")
        assert app.draft == f"{left}!"
    assert ["Zebra" in path.read_text() for path in drafts_dir().rglob("*.json")] == [False]
