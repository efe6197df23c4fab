import json
from pathlib import Path

import pytest

from selectai_tui.cli import main
from selectai_tui.connecting.targets import require_target
from selectai_tui.settings.config import load_config
from selectai_tui.settings.drafts import Draft, Drafts
from tests.history.samples import password

SECRET = password()
LEAK = f"why does sqlplus admin/{SECRET}@prod fail?"


@pytest.fixture
def run(oracle_env, capsys):
    def command(*words):
        try:
            status = main(list(words))
        except SystemExit as exit:
            status = exit.code
        return status, *capsys.readouterr()

    return command


def test_search_lists_masked_matches(standin, run):
    id = standin.add_conversation("Prod login", [(LEAK, f"{SECRET} has expired"), ("other", "thing")])

    status, out, _ = run("search", "PROD")
    assert status == 0 and len(out.splitlines()) == 2 and SECRET not in out
    _, out, err = run("search", "prod", "--json")
    assert [(m["id"], m["conversation_id"]) for m in json.loads(out)] == [(standin.turns()[0].id, id)]
    assert SECRET not in out and "1 conversation" in err
    assert run("search", "absent", "--json")[:2] == (0, "[]\n")


@pytest.mark.parametrize(
    "words",
    [
        ["clean", "--secrets", "--yes"],
        ["clean", "--all", "--yes"],
        ["clean", "--all", "--matching", "", "--yes"],
        ["clean", "--all", "--profile", "", "--yes"],
        ["clean", "--all", "--older-than", "-1", "--yes"],
        ["export"],
        ["export", "Sales", "--all"],
        ["search", " "],
    ],
    ids=" ".join,
)
def test_wrong_usage_is_refused_before_logging_in(standin, run, words):
    assert run(*words)[:2] == (2, "") and standin.logins == 0


def test_clean_previews_then_deletes_with_the_drafts_made_from_it(standin, run):
    id = standin.add_conversation(f"Login as {SECRET}", [(LEAK, "No idea")])
    standin.add_conversation("Sales", 2)
    drafts = Drafts(require_target(load_config(), None, False).drafts_scope)
    drafts.save("new", Draft(f"and admin/{SECRET}@test?"))
    drafts.save("other", Draft("unrelated"))

    status, out, err = run("clean", "--all", "--secrets")
    assert status == 0 and "sqlplus" in out and "--yes" in err and SECRET not in out
    assert len(standin.turns()) == 3

    status, out, err = run("clean", "--all", "--secrets", "--yes")
    assert status == 0 and len(standin.turns()) == 2 and out.endswith("\tdeleted\n")
    assert f"edit {id}" in err and f"drop {id}" in err and SECRET not in err
    assert drafts.load_all() == {"new": Draft("and admin/[deleted]@test?"), "other": Draft("unrelated")}


def test_a_deleted_password_that_is_a_word_leaves_that_word_alone_elsewhere(standin, run):
    standin.add_conversation("Logins", [("why does sqlplus sales/sales@db fail?", "No idea.")])
    standin.add_conversation("Reports", [("total sales", "Many.")])
    drafts = Drafts(require_target(load_config(), None, False).drafts_scope)
    drafts.save("new", Draft("sales from sales_2026, after conn sales/sales@db"))
    status, _, err = run("clean", "--all", "--secrets", "--yes")
    assert status == 0 and "still in" not in err
    assert drafts.load_all() == {"new": Draft("sales from sales_2026, after conn sales/[deleted]@db")}


def test_clean_keeps_to_its_conversation_and_fails_truthfully(standin, run):
    standin.add_conversation("Sales", 150)
    standin.add_conversation("Other", 2)
    standin.hang_up_next("DELETE_CONVERSATION_PROMPT", skip=100)
    words = "clean", "--conversation", "Sales", "--profile", "genai", "--yes"

    status, out, err = run(*words)
    assert status == 1 and out.count("\tnot deleted") == 50 and "Deleted 100 turns." in err
    assert run(*words)[0] == 0 and len(standin.turns()) == 2


def test_export_prints_the_files(standin, run, home):
    standin.add_conversation("Sales", 2)
    standin.add_conversation("Other", 1)

    _, out, _ = run("export", "Sales", "--output", "~/out")
    assert Path(out.strip()).parent == home / "out" and "answer 2" in Path(out.strip()).read_text("utf-8")
    _, out, err = run("export", "--all", "--format", "json", "--output", "~/out")
    assert out.count(".json") == 2 and "3 turns" in err


@pytest.mark.parametrize("command", ["clean", "delete-prompt"])
def test_deleting_tells_what_is_left_and_shows_no_secret(standin, run, command):
    id = standin.add_conversation(
        f"User with {SECRET}", [(f"create user bob identified by {SECRET}", "Done")]
    )
    standin.add_conversation("Other", [(f"is {SECRET} strong enough?", "No")])
    copy, leak = sorted(standin.turns(), key=lambda turn: turn.prompt, reverse=True)

    status, out, err = run(command, *(["--all", "--secrets"] if command == "clean" else [leak.id]), "--yes")

    assert (status, out) == (0, f"{leak.id}\tdeleted\n") and SECRET not in err
    assert f"edit {id}" in err and f"drop {id}" in err
    assert f"still in 1 other turn. To delete: selectai-tui delete-prompt {copy.id}" in err
