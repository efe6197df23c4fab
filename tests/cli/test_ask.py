import asyncio
import os
import re
import signal

import pytest

from selectai_tui.core.prompts import PROMPT_BYTES
from selectai_tui.core.replies import SQL_REFUSAL

pytestmark = pytest.mark.usefixtures("oracle_env")
ROWS = '[{"NAME": "=1+1", "TOTAL": 12345678901234567890.10}, {"NAME": "上海", "TOTAL": null}]'


def test_the_answer_goes_to_stdout_and_the_id_to_stderr(cli, standin):
    first = cli("ask", "My dog is called Biscuit.")
    (conversation,) = standin.conversations()
    assert first == (0, "echo: My dog is called Biscuit.\n", f"{conversation.id}\n")
    assert conversation.retention_days == 0
    for where in (
        ["--continue"],
        ["--conversation", conversation.id.lower()],
        ["--conversation", conversation.title],
    ):
        assert cli("ask", *where, "What is my dog called?").out == "Your dog is called Biscuit.\n"
    assert "Biscuit" in cli("--continue", "ask", "What", "is", "my", "dog", "called?").out
    assert "Biscuit" not in cli("ask", "What is my dog called?").out


@pytest.mark.parametrize("dash", [["-"], []])
def test_standard_input_as_windows_saves_it(cli, standin, dash):
    assert cli("ask", *dash, stdin="\ufeffSELECT AI showsql one\r\ntwö;\r\n".encode()).status == 0
    assert standin.generations[0][:2] == ("one\ntwö", "showsql")


@pytest.mark.parametrize(
    ("argv", "stdin", "status", "said"),
    [
        (["-"], b"", 1, "empty"),
        (["-"], "hi".encode("utf-16"), 1, "not UTF-8"),
        pytest.param(["-"], b"x" * (PROMPT_BYTES + 1), 1, "limit", id="huge"),
        (["Select AI supports what?"], b"", 2, "--action runsql"),
        (["select ai runsql x", "--action", "showsql"], b"", 1, "asks for runsql"),
        (["x", "--format", "csv"], b"", 2, "--action runsql"),
        (["x", "--continue", "--conversation", "y"], b"", 2, "Remove one"),
        (["x", "--action", "drop"], b"", 2, "invalid choice"),
    ],
)
def test_a_bad_request_is_refused_before_connecting(cli, standin, argv, stdin, status, said):
    ran = cli("ask", *argv, stdin=stdin)
    assert (ran.status, ran.out, standin.logins) == (status, "", 0)
    assert said in ran.err


def test_rows_in_each_format(cli, standin):
    standin.reply("rows", ROWS)
    standin.reply("none", "")

    def ask(prompt, *options, **how):
        return cli("ask", prompt, "--action", "RUNSQL", *options, **how).out

    assert ask("rows") == ROWS + "\n"
    assert ask("rows", "--format", "csv") == "NAME,TOTAL\n'=1+1,12345678901234567890.10\n上海,\n"
    assert '"TOTAL": 12345678901234567890.10' in ask("rows", "--format", "json")
    assert ask("rows", typed="").endswith("=1+1  12345678901234567890.10\n上海                     NULL\n")
    assert [ask("none", "--format", format) for format in ("json", "csv")] == ["[]\n", ""]


def test_prose_and_sql_as_json(cli):
    assert cli("ask", "hi", "--format", "json").json["text"] == "echo: hi"
    assert (
        cli("ask", "select ai showsql how many orders", "--format", "json").json["sql"].startswith("SELECT")
    )


def test_a_terminal_gets_no_control_characters_and_a_pipe_gets_everything(cli, standin):
    text = "**List<T>** [/ \x1b]0;owned\x07 \x9b2J &#x202e; [a](b&#x202e;) <http://a/%1b%5b9J>\r\nend"
    standin.reply("x", text)
    assert cli("ask", "x").out == text + "\n"
    shown = cli("ask", "x", typed="").out
    assert "List<T>" in shown and "**" not in shown and "]0;owned" in shown
    assert not any(bad in shown for bad in ("\x1b]", "\x07", "\x9b", "\u202e", "\x1b[9J"))
    standin.reply("y", "\x9b\x7f\u2028")
    assert '"text": "\\u009b\\u007f\\u2028"' in cli("ask", "y", "--format", "json", typed="").out


def test_a_wide_table_loses_no_character(cli, standin):
    standin.reply("x", f"| a | b |\n|---|---|\n| {'q' * 300} | {'z' * 300} |")
    shown = cli("ask", "x", typed="").out
    assert (shown.count("q"), shown.count("z")) == (300, 300)


def test_a_refusal_is_a_failure_and_never_data(cli, standin):
    standin.reply("x", f"{SQL_REFUSAL}.\nException encountered: ORA-00942: no such table")
    ran = cli("ask", "x", "--action", "runsql", "--format", "json")
    assert (ran.status, ran.out) == (1, "")
    assert "ORA-00942" in ran.err and standin.conversations()[0].id in ran.err


def test_a_plain_failure_leaves_no_new_conversation_and_drops_no_old_one(cli, standin):
    empty = standin.add_conversation("Empty")
    standin.reply("x", error=(20404, "Object not found"))
    for where in ([], ["--conversation", empty]):
        ran = cli("ask", "x", *where)
        assert (ran.status, ran.out) == (1, "")
        assert "did not find the model" in ran.err
    assert [conversation.id for conversation in standin.conversations()] == [empty]


def test_after_a_cut_line_a_stored_answer_is_shown(cli, standin):
    standin.reply("x", "It was stored.", hang_up="after")
    assert cli("ask", "x")[:2] == (0, "It was stored.\n")
    standin.reply("rows", sql="SELECT 1 AS n FROM dual", hang_up="after")
    ran = cli("ask", "rows", "--action", "runsql")
    assert (ran.status, ran.out, len(standin.generations)) == (1, "", 2)
    assert "SELECT 1 AS n" in ran.err


def test_an_unknown_outcome_is_explained_and_not_resent(cli, standin):
    id = standin.add_conversation("Old", [("x", "an earlier answer to the same prompt")])
    standin.reply("x", "lost", hang_up="before")
    ran = cli("ask", "x", "--continue")
    assert (ran.status, ran.out, len(standin.generations)) == (1, "", 1)
    assert f"selectai-tui show {id}" in ran.err


def test_which_profile_answers(cli, standin):
    standin.add_profile("OTHER")
    refused = cli("ask", "x")
    assert (refused.status, standin.conversations()) == (1, [])
    assert "GENAI, OTHER" in refused.err
    cli("ask", "x", typed="other\n")
    cli("ask", "x", "--continue")
    cli("--profile", "GENAI", "ask", "x", "--continue")
    assert [sent.profile for sent in standin.generations] == ["OTHER", "OTHER", "GENAI"]
    for name in ("GENAI", "OTHER"):
        standin.drop_profile(name)
    assert "CREATE_PROFILE" in cli("ask", "x").err


@pytest.mark.skipif(os.name == "nt", reason="POSIX signals")
async def test_ctrl_c_does_not_wait_for_the_server(spawn, standin):
    standin.deaf = True
    gate = standin.hold()
    process = spawn("ask", "slow")
    await gate.arrived
    process.send_signal(signal.SIGINT)
    out, err = await asyncio.to_thread(process.communicate)
    assert (process.returncode, out) == (130, "")
    assert standin.conversations()[0].id in err and "Traceback" not in err


def test_local_mode_streams_and_stores_the_title_before_it_ends(spawn, cli, local_model):
    reply = local_model.script("First second", hold=1)
    process = spawn("ask", "--local", "dogs")
    assert process.stdout.read(5) == "First"
    reply.release()
    assert (process.stdout.read(), process.wait()) == (" second\n", 0)
    assert cli("--local", "list", "--json").json[0]["title"] == "On dogs"


def test_a_reader_that_leaves_mid_stream_ends_it_quietly(spawn, cli, local_model):
    process = spawn("ask", "--local", "dogs")
    process.stdout.close()
    ended = process.stderr.read().strip(), process.wait()
    assert ended == (cli("--local", "list", "--json").json[0]["id"], 141)


def test_a_failed_local_prompt_leaves_nothing(cli, local_model):
    local_model.script(status=500)
    assert cli("ask", "--local", "x").status == 1
    assert cli("list", "--local", "--json").json == []


def test_the_model_is_downloaded_only_after_a_yes(cli, local_model, monkeypatch):
    from selectai_tui.backends.local import models
    from selectai_tui.settings.config import LocalSettings
    from selectai_tui.settings.config_edits import save_local

    async def download(model, folder, on_progress):
        on_progress(models.Progress(models.Stage.DOWNLOADING, 1, 2))
        asked.append(model)

    asked = []
    monkeypatch.setattr(models, "download", download)
    save_local(LocalSettings())
    assert "has not been downloaded" in cli("ask", "--local", "x").err
    assert "[y/N]" in cli("ask", "--local", "x", typed="\n").err
    assert cli("list", "--local").status == 0
    assert asked == []
    cli("ask", "--local", "x", typed="y\n")
    assert asked == [models.DEFAULT_MODEL]


def test_without_the_extra_it_says_how_to_add_it(cli, monkeypatch):
    monkeypatch.setattr("selectai_tui.backends.local.models.find_spec", lambda name: None)
    ran = cli("--local", "list")
    assert ran.status == 1 and "[local]" in ran.err


def test_a_stored_answer_is_recognised_without_the_prompts_outer_spaces(cli, standin, monkeypatch):
    from selectai_tui.backends.oracle import rows

    to_turn = rows.to_turn
    monkeypatch.setattr(rows, "to_turn", lambda row: to_turn(row)._replace(prompt="x"))
    for prompt in " x ", "x":
        standin.reply(prompt, "It was stored.", hang_up="after")
    assert cli("ask", " x ")[:2] == (0, "It was stored.\n")


def test_standard_input_follows_the_words_only_when_asked_for(cli, standin):
    cli("ask", "Explain this", "-", stdin=b"SELECT 1\n")
    cli("ask", "Explain this", "--action", "chat", "-", stdin=b"SELECT 1\n")
    cli("ask", "5", "-", "3", stdin=b"a loop's next line\n")
    assert [sent.prompt for sent in standin.generations] == [*["Explain this\n\nSELECT 1"] * 2, "5 - 3"]


def test_words_are_not_sent_without_the_input_that_was_meant_to_follow(cli, standin):
    empty, misplaced = cli("ask", "Explain this", "-", stdin=b"\n"), cli("ask", "-", "Explain", stdin=b"x")
    assert empty.status == 1 and "Standard input is empty" in empty.err
    assert misplaced.status == 2 and "Put the - last" in misplaced.err
    assert standin.generations == []


@pytest.mark.parametrize(
    "text",
    [
        r"Set it to 8*1024*1024. See D:\oradata\*.dbf or \\nas\backup\_old",
        "COUNT(*) or t.*, u.* and __db_cache_size__ <b> &amp;",
    ],
)
def test_a_terminal_shows_numbers_and_paths_as_they_were_written(cli, standin, text):
    id = standin.add_conversation("a[1] <b> *c*", description=r"\\d_e_ & #f")
    standin.reply("x", text)
    asked, shown = cli("ask", "x", "--conversation", id, typed=""), cli("show", id, typed="")
    plain = [asked.plain, shown.plain]
    assert all(out.endswith(f"{text}\n") for out in plain)
    assert plain[1].startswith("a[1] <b> *c*\n\n\\\\d_e_ & #f\n")


@pytest.mark.parametrize(("first", "rest"), [("", ""), ("1. ", "   "), ("> - ", ">   ")])
def test_code_on_a_terminal_stands_between_rules_and_copies_exactly(cli, standin, first, rest):
    code = "DELETE FROM orders\t-- " + "only those that were archived, " * 5 + "no others\n\n  /"
    standin.reply("x", first + f"```sql\n{code}\n```".replace("\n", f"\n{rest}"))
    shown = cli("ask", "x", typed="").plain
    assert re.search(f"── sql ─+\n{re.escape(code)}\n[▎ ]*─+\n$", shown)


def test_rows_too_wide_for_the_terminal_are_printed_one_by_one(cli, standin, monkeypatch):
    monkeypatch.setenv("COLUMNS", "30")
    standin.reply(
        "x", '[{"DAY": "2024-02-05T00:00:00", "NOTES": "a note that is rather long"}, {"DAY": null}]'
    )
    shown = cli("ask", "x", "--action", "runsql", typed="").out
    assert shown.endswith(
        "DAY    2024-02-05\nNOTES  a note that is rather long\n\nDAY    NULL\nNOTES  NULL\n"
    )
