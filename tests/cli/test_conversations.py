import os
from datetime import timedelta

import pytest

from selectai_tui.connecting import choose_target
from selectai_tui.core.draft import tag
from selectai_tui.settings.config import Config
from selectai_tui.settings.drafts import Draft, Drafts

pytestmark = pytest.mark.usefixtures("oracle_env")
NASTY = "[/ \x1b[31m'上海' 🙂\tx"


def titles(standin):
    return [conversation.title for conversation in standin.conversations()]


def test_list(cli, standin):
    assert cli("list", "--json").json == []
    assert cli("list").out == ""
    old, new = standin.add_conversation("Old", 2, retention_days=7), standin.add_conversation(NASTY, 0)
    assert [(row["id"], row["title"]) for row in cli("list", "--json").json] == [(new, NASTY), (old, "Old")]
    piped = [line.split("\t") for line in cli("list").out.splitlines()]
    assert [(row[0], row[2], len(row)) for row in piped] == [(new, "0", 5), (old, "2", 5)]
    shown = cli("list", typed="").out
    assert shown.startswith("ID") and "[/ [31m'上海' 🙂 x" in shown


def test_show(cli, standin):
    id = standin.add_conversation("Sales", [(NASTY, "**bold**"), ("rows", "SELECT 1 FROM dual", "runsql")])
    shown = cli("show", "Sales", "--json").json
    assert (shown["id"], [turn["prompt"] for turn in shown["turns"]]) == (id, [NASTY, "rows"])
    assert NASTY in cli("show", id).out
    on_terminal = cli("show", id, typed="").out
    assert "[31m'上海'" in on_terminal and "\x1b[31m'" not in on_terminal and "**" not in on_terminal


def test_profiles(cli, standin):
    standin.add_profile("OFF", enabled=False, provider=None)
    assert [(row["name"], row["enabled"]) for row in cli("profiles", "--json").json] == [
        ("GENAI", True),
        ("OFF", False),
    ]
    assert "OFF\tdisabled" in cli("profiles").out


def test_new_and_edit(cli, standin):
    standin.update_replaces = True
    id = cli("new", "--title", "Sales", "--description", "Q3", "--length", 4).out.strip()
    assert standin.conversation(id)[1:5] == ("Sales", "Q3", 0, 4)
    assert cli("edit", "Sales", "--retention-days", 30)[:2] == (0, "")
    assert standin.conversation(id)[1:5] == ("Sales", "Q3", 30, 4)


@pytest.mark.parametrize(
    "argv",
    [["new", "--length", "0"], ["new", "--title", "é" * 65], ["new", "--retention-days", "x"], ["edit", "a"]],
)
def test_bad_attributes_are_wrong_usage(cli, standin, argv):
    assert (cli(*argv).status, standin.logins) == (2, 0)


def test_a_retention_that_has_passed_is_asked_about(cli, standin):
    id = standin.add_conversation("Old", created=standin.now() - timedelta(days=9))
    assert cli("edit", id, "--retention-days", 7).status == 2
    assert cli("edit", id, "--retention-days", 7, typed="\n").status == 1
    assert standin.conversation(id).retention_days == 0


def test_an_ambiguous_name_is_refused_with_the_matches(cli, standin):
    ids = [standin.add_conversation("Sales") for _ in range(2)]
    for name in ("Sales", ids[0][:8].lower()):
        ran = cli("drop", name, "--yes", "--force")
        assert ran.status == 1 and all(id in ran.err for id in ids)
    assert cli("drop", ids[0][:13].lower(), "--yes").status == 0
    for name in ("", ids[1][0], "sales", "%"):
        assert "No conversation" in cli("drop", name, "--yes").err
    assert [conversation.id for conversation in standin.conversations()] == ids[1:]


def test_drop_asks_first(cli, standin):
    id = standin.add_conversation("Sales", 3)
    standin.add_conversation("Other")
    drafts = Drafts(choose_target(Config()).drafts_scope)
    drafts.save(id, Draft("unsent"))
    assert cli("drop", "Sales", stdin=b"y\n").status == 2
    assert '"Sales" (3 turns)' in cli("drop", "Sales", typed="\n").err
    assert cli("drop", "Sales", "Missing", "--yes").status == 1
    assert titles(standin) == ["Sales", "Other"]
    assert cli("drop", "Sales", id, "Missing", "--force", typed="y\n").status == 0
    assert (titles(standin), drafts.load_all()) == (["Other"], {})


def test_delete_prompt(cli, standin):
    standin.add_conversation("Sales", 3)
    first, second, third = (turn.id for turn in standin.turns())
    drafts = Drafts(choose_target(Config()).drafts_scope)
    drafts.save("new", Draft("question 2, again", origin=tag("question 2")))
    assert "more than one prompt" in cli("delete-prompt", first[:8], "--yes").err
    assert cli("delete-prompt", second).status == 2
    assert cli("delete-prompt", second.lower(), typed="yes\n").status == 0
    assert cli("delete-prompt", second, third, "--yes").status == 1
    assert [turn.id for turn in standin.turns()] == [first, third]
    assert cli("delete-prompt", second, third[:13], "--yes", "--force").status == 0
    assert ([turn.id for turn in standin.turns()], drafts.load_all()) == (
        [first],
        {"new": Draft("[deleted], again", origin=tag("question 2"))},
    )


def test_what_is_listed_before_deleting_is_masked(cli, standin):
    standin.add_conversation("Sales", [("create user bob identified by Hunter2Zebra9", "ok")] * 2)
    id = standin.turns()[0].id
    for name in id, id[:8]:
        err = cli("delete-prompt", name, typed="n\n").err
        assert "create user bob" in err and "Hunter2" not in err


def test_drop_takes_secrets_out_of_other_drafts(cli, standin):
    turns = [("create user bob identified by Hunter2Zebra9", "ok"), ("revenue by region", "ok")]
    first, second = standin.add_conversation("Users", turns), standin.add_conversation("Other")
    drafts = Drafts(choose_target(Config()).drafts_scope)
    drafts.save("new", Draft("revenue by region as bob/Hunter2Zebra9"))
    drafts.save(second, Draft("try Hunter2Zebra9 here"))
    assert cli("drop", first, second, "--yes").status == 0
    assert drafts.load_all() == {"new": Draft("revenue by region as bob/[deleted]")}


def test_expiry_dates_are_local(spawn, standin):
    created = (standin.now() - timedelta(days=1)).replace(hour=23)
    id = standin.add_conversation("Sales", created=created, retention_days=7)
    east, due = os.environ | {"TZ": "JST-9"}, str((created + timedelta(days=8)).date())
    assert spawn("list", env=east).communicate()[0].split("\t")[3] == due
    assert f"expires about {due}" in spawn("edit", id, "--title", "T", env=east).communicate()[1]
