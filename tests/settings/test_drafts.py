import os
import subprocess
import sys
from datetime import UTC, datetime

import pytest

from selectai_tui.core.draft import tag
from selectai_tui.core.errors import FileProblem
from selectai_tui.core.records import Action, Attributes, Position, Turn
from selectai_tui.settings.drafts import Draft, Drafts, InFlight
from selectai_tui.settings.paths import drafts_dir

SENT = InFlight("total revenue", Action.RUNSQL, datetime(2026, 5, 1, 12, tzinfo=UTC))


def files():
    return [path for path in drafts_dir().rglob("*") if path.is_file()]


def test_text_and_a_prompt_in_flight_come_back_exactly():
    draft = Draft(" 上个月\r\n\x1b[0m \ud800 ", SENT)
    Drafts("a").save("../id", draft)
    assert Drafts("a").load_all() == {"../id": draft}
    assert Drafts("b").load_all() == {}
    assert os.name == "nt" or [path.stat().st_mode & 0o777 for path in files()] == [0o600]


def test_a_draft_of_the_first_format_opens():
    Drafts("a").save("id", Draft("any"))
    files()[0].write_text("""{"format": 1, "key": "id", "owner": "", "replaces": [], "text": "why",
        "action": "runsql", "text_action": "showsql", "text_action_reach": 3,
        "origin": 7, "attributes": {"title": "Mine"},
        "in_flight": {"text": "total revenue", "action": "runsql", "sent": "2026-05-01T12:00:00+00:00",
            "follows": ["2026-05-01T12:00:00+00:00", "T1"], "given_back": true,
            "made_conversation": true}}""")
    sent = SENT._replace(follows=Position(SENT.sent, "T1"), given_back=True, made_conversation=True)
    draft = Draft("why", sent, Action.RUNSQL, 7, Attributes("Mine"), Action.SHOWSQL, 3)
    assert Drafts("a").load_all() == {"id": draft}


def test_one_file_a_draft_and_none_once_it_is_empty():
    drafts = Drafts("a")
    for text in ("h", "he", "hello"):
        drafts.save("new", Draft(text))
    assert len(files()) == 1
    later = Drafts("a")
    later.load_all()
    later.discard("new")
    assert files() == []


def test_two_instances_keep_each_others_text():
    Drafts("a").save("id", Draft("start"))
    one, two = Drafts("a"), Drafts("a")
    assert one.load_all() == two.load_all()
    one.save("id", Draft("from one", SENT._replace(text="sent by one")))
    two.save("id", Draft("from two", SENT))
    assert Drafts("a").load_all() == {"id": Draft("sent by one\n\nfrom one\n\nfrom two", SENT)}
    two.discard("id")
    assert Drafts("a").load_all()["id"].text == "from one"


def test_a_save_cut_short_before_its_tidying_gives_only_the_newer_text():
    drafts = Drafts("a")
    drafts.save("id", Draft("older"))
    (old,) = files()
    content = old.read_bytes()
    drafts.save("id", Draft("newer"))
    old.write_bytes(content)
    assert Drafts("a").load_all() == {"id": Draft("newer")}
    assert not old.exists()


def test_a_killed_writer_leaves_one_whole_draft():
    script = (
        "from selectai_tui.settings.drafts import *; drafts = Drafts('a')\n"
        "for n in range(10**6): drafts.save('id', Draft(str(n % 10) * 50_000)); print(flush=True)"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as writer:
        for _ in range(20):
            writer.stdout.readline()
        writer.kill()
    text = Drafts("a").load_all()["id"].text
    assert text == text[0] * 50_000


def test_damaged_and_newer_files_are_left_alone():
    drafts = Drafts("a")
    drafts.save("id", Draft("mine"))
    folder = files()[0].parent
    for name, text in {"a.json": "{", "b.json": "[]", "c.json": '{"format": 2, "key": "id"}'}.items():
        (folder / name).write_text(text)
    assert drafts.load_all() == {"id": Draft("mine")}
    drafts.discard("id")
    assert len(files()) == 3


def test_deleted_text_leaves_the_drafts_but_the_words_around_it_stay():
    long, secret = (
        "what was the revenue of each region in the third quarter of last year",
        "Hunter2" + "Zebra9",
    )
    before = {
        "long": Draft(f"{long}, and why?"),
        "secret": Draft(f"is {secret} strong?"),
        "recalled": Draft("hi", origin=tag("hi")),
        "edited": Draft("hi, this is it", origin=tag("hi")),
        "chance": Draft("hi"),
        "sent": Draft(in_flight=SENT),
    }
    for key, draft in before.items():
        Drafts("a").save(key, draft)
    prompts = long, f"create user bob identified by {secret}", "hi", "", SENT.text
    Drafts("a").scrub([Turn("", "", "", "chat", None, prompt, "", SENT.sent) for prompt in prompts])
    assert {key: draft.text for key, draft in Drafts("a").load_all().items()} == {
        "long": "[deleted], and why?",
        "secret": "is [deleted] strong?",
        "edited": "[deleted], this is it",
        "chance": "hi",
    }


def test_a_running_instances_drafts_are_its_own():
    first = Drafts("a")
    first.take_over()
    first.save("id", Draft("mine", action=Action.SHOWSQL))
    assert Drafts("a").take_over() == {}
    first.close()
    assert Drafts("a").take_over() == {"id": Draft("mine", action=Action.SHOWSQL)}


def test_a_failed_save_is_explained_and_keeps_the_earlier_text(monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    drafts = Drafts("a")
    drafts.save("id", Draft("kept"))
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(FileProblem, match="No space left"):
        drafts.save("id", Draft("lost"))
    assert len(files()) == 1
    assert drafts.load_all() == {"id": Draft("kept")}


def test_what_is_saved_after_closing_is_not_held():
    drafts = Drafts("a")
    drafts.take_over()
    drafts.close()
    drafts.save("id", Draft("late"))
    assert Drafts("a").take_over() == {"id": Draft("late")}
