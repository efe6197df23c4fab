import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from selectai_tui.core.attributes import check_attributes
from selectai_tui.core.errors import InvalidInput
from selectai_tui.core.prompts import AmbiguousPrefix, plain_prompt, read_prompt, typed_action
from selectai_tui.core.records import Action, Attributes
from selectai_tui.core.text import one_line, printable

WORDS = st.sampled_from(
    ["select", "SELECT", "ai", "AI", *Action, "agent", "x", ";", " ", " ", "\n", "\ufeff", '"']
)


@pytest.mark.parametrize(
    ("text", "chosen", "expected"),
    [
        ("hello;", None, ("chat", "hello;")),
        ("  indented\n", Action.NARRATE, ("narrate", "  indented\n")),
        ("Select\n ai RUNSQL how many? ;", None, ("runsql", "how many?")),
        ("select ai how many;", Action.RUNSQL, ("runsql", "how many")),
        ("Select AI chats well?", Action.CHAT, ("chat", '"Select AI chats well?"')),
        ("select airports in Peru", None, ("chat", "select airports in Peru")),
        ("narrate a story", None, ("chat", '"narrate a story"')),
        ("chat with me", None, ("chat", "chat with me")),
        ("select ai showsql runsql it", None, ("showsql", '"runsql it"')),
    ],
)
def test_what_is_sent(text, chosen, expected):
    assert read_prompt(text, chosen) == expected


@pytest.mark.parametrize(
    ("text", "chosen", "said"),
    [
        (" \n", None, "empty"),
        ("select ai chat ;", None, "empty"),
        ("select ai chat select ai runsql x", None, "twice"),
        ("select ai runsql x", Action.SHOWSQL, "asks for runsql"),
        ("select ai agent x", None, "no agent action"),
        ("\ud800", None, "not UTF-8"),
        pytest.param("é" * 600_000, None, "limit is 1 MB", id="long"),
    ],
)
def test_what_is_refused(text, chosen, said):
    with pytest.raises(InvalidInput, match=said):
        read_prompt(text, chosen)


def test_a_prefix_with_no_action_needs_a_decision():
    with pytest.raises(AmbiguousPrefix):
        read_prompt("Select AI supports which providers?")


@given(st.lists(WORDS, max_size=9).map("".join), st.none() | st.sampled_from(Action))
def test_nothing_sent_can_be_read_as_another_action(text, chosen):
    try:
        prompt = read_prompt(text, chosen)
    except InvalidInput:
        return
    assert prompt.action == (typed_action(text) or chosen or Action.CHAT)
    assert not re.match(r"(?i)\s*select\s+ai\b", prompt.text)
    assert prompt.text.lower().split()[0] not in set(Action) - {prompt.action}
    assert plain_prompt(prompt.text, prompt.action) == prompt


@pytest.mark.parametrize(
    "values",
    [
        {"title": "é" * 65},
        {"title": " "},
        {"retention_days": -1},
        {"retention_days": True},
        {"conversation_length": 0},
        {"conversation_length": 1000},
    ],
)
def test_attributes_past_oracles_limits_are_refused(values):
    check_attributes(Attributes("é" * 64, "d", 0, 999))
    with pytest.raises(InvalidInput):
        check_attributes(Attributes(**values))


@given(st.text())
def test_text_for_a_terminal_loses_only_control_characters(text):
    assert not re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f]", printable(text) + one_line(text))
    assert [c for c in printable(text) if c.isprintable()] == [c for c in text if c.isprintable()]
