import pytest

from selectai_tui.core.draft import Drafting
from selectai_tui.core.records import Action


@pytest.mark.parametrize(
    ("before", "came_back", "expected"),
    [("notes", "", "edited"), ("", "", "edited"), ("notes", "q", "q\n\nedited"), ("", "q", "q\n\nedited")],
)
def test_an_outside_edit_keeps_a_prompt_that_came_back_meanwhile(before, came_back, expected):
    chat = Drafting()
    chat.write(before)
    chat.give_back(came_back, chat.action)
    chat.replace_in_draft(before, "edited")
    assert chat.draft == expected


@pytest.mark.parametrize(
    ("edits", "action"),
    [
        (["sales\n\nsome note!", "sales by day\n\nsome note!", "sales by day"], "narrate"),
        (["sales"], "narrate"),
        (["s\n\nsome note", "staff\n\nsome note"], "narrate"),
        (["some note"], "chat"),
        (["note"], "chat"),
        (["sales\n\nsome notes", "\n\nsome notes", "sales\n\nsome notes"], "chat"),
    ],
)
def test_a_returned_prompts_action_lasts_while_some_of_its_text_does(edits, action):
    chat = Drafting()
    chat.write("some note")
    chat.give_back("sales", Action.NARRATE)
    for text in edits:
        chat.write(text)
    assert chat.action == action


def test_undo_brings_the_action_back_with_its_text():
    chat = Drafting()
    chat.write("note")
    chat.give_back("sales", Action.NARRATE)
    chat.write("note")
    chat.write("sales\n\nnote", undone=True)
    assert chat.action == "narrate"


@pytest.mark.parametrize(
    ("meanwhile", "expected"),
    [("is [deleted] ok", "is [deleted] ok, or not"), ("other", "other\n\nis K3y ok, or not")],
)
def test_an_outside_edit_of_a_draft_that_changed_meanwhile_is_not_garbled(meanwhile, expected):
    chat = Drafting()
    chat.write(meanwhile)
    chat.replace_in_draft("is K3y ok", "is K3y ok, or not")
    assert chat.draft == expected
