import pytest

from selectai_tui.core.draft import Drafting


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
