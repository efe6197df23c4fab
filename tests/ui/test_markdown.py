"""Replies as lines: formatted, within the width, and with no character of ordinary text dropped."""

import re
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.segment import Segment
from textual.selection import Selection

from selectai_tui.core.exchanges import Entry
from selectai_tui.drawing.lines import hang, width_of, wrap
from selectai_tui.drawing.markdown import markdown_lines, plain_words
from selectai_tui.drawing.pieces import markdown_pieces
from selectai_tui.ui.themes import DEFAULT_THEME, load_theme, palette_of
from selectai_tui.ui.transcript.layout import turn_blocks
from selectai_tui.ui.transcript.selecting import selected_text
from selectai_tui.ui.transcript.viewport import Place

PALETTE = palette_of(load_theme(DEFAULT_THEME, shipped=True))
PARTS = [*"ab上 \n\n|*_`>#[]()<-\\~:", "```", "```sql\n", "\n- ", "\n|-|-|\n", "    ", "&lt;", "](u)", "🙂"]


def drawn(markdown, width=60):
    return [line for piece in markdown_pieces(markdown) for line in markdown_lines(piece, width, PALETTE)]


def shown(markdown, width=60):
    return "\n".join("".join(run.text for run in line).rstrip() for line in drawn(markdown, width))


@pytest.mark.parametrize(
    "text",
    [
        "use <schema>.<table> or <div>x</div> <!-- c -->",
        "2*3*4 and SELECT * FROM a, COUNT(*) or SUM(*)",
        "rm *.sql, *.log",
        r"C:\new\[x] \\server\share \(a\)",
        r"C:\Users\_me\*.txt",
        r"D:\_old or logs\*.txt",
        r"LIKE 'a\_b' ESCAPE '\'",
        "![img](https://a.example/i.png)",
        "__init__ and snake_case_name &amp; &#35;",
        "[x]: https://example.com",
        "[bold]a[/] [/ :smile: <https://example.com>",
    ],
)
def test_ordinary_text_is_shown_as_it_is(text):
    assert shown(text) == text


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("# Title\n**bold** *it* `code` \\*", "Title\n\nbold it code *"),
        ("[a](b&#x202e;c)", "a (bc)"),
        ("[docs](https://a.example/é)", "docs (https://a.example/é)"),
        ("9. a\n10. b\n    - c", " 9. a\n10. b\n    • c"),
        (
            "| a | n |\n|-|-:|\n| x || y | 1 |\n| 上 | 20 |",
            "a          n\n──  ────────\nx    | y | 1\n上        20",
        ),
    ],
)
def test_formatting(markdown, expected):
    assert re.sub(" +", " ", re.sub("─+", "─", shown(markdown))) == re.sub(
        " +", " ", re.sub("─+", "─", expected)
    )


def test_code_is_highlighted_in_the_themes_colours():
    (line,) = drawn("```sql\nSELECT 'a'\n```")
    colours = {run.text: run.style.color for run in line}
    assert (colours["SELECT"], colours["'a'"]) == (PALETTE.keyword.color, PALETTE.string.color)


def test_a_wrapped_line_of_code_is_told_from_a_new_one():
    assert shown("```\none two three\nfour\n```", 12) == " one two\n↳three\n four"


def test_a_table_too_wide_for_the_pane_keeps_every_cell():
    cells = [f"value{n}" for n in range(20)]
    text = shown(f"|{'h|' * 20}\n|{'-|' * 20}\n|{'|'.join(cells)}|", 40)
    assert all(cell in text for cell in cells)


@pytest.mark.parametrize("frame", ["{}", "```\n{}\n```", "| a |\n|-|\n{}", "- x\n  ```\n{}"])
def test_a_long_block_is_cut_into_small_pieces_without_loss(frame):
    markdown = frame.format("\n".join(f"  | row{n} *a* |" for n in range(1500))) + "\n\nend"
    assert max(len(piece.text) for piece in markdown_pieces(markdown)) < 4200
    assert re.findall(r"row\d+|end", shown(markdown)) == [*(f"row{n}" for n in range(1500)), "end"]


@given(st.lists(st.sampled_from(PARTS), max_size=40).map("".join), st.integers(12, 50))
def test_any_reply_fits_and_keeps_its_letters(markdown, width):
    text = shown(markdown, width)
    assert all(width_of(line) <= width for line in drawn(markdown, width))
    assert all(text.count(letter) >= markdown.count(letter) for letter in "ab上🙂")


@given(st.lists(st.text("ab 上🙂\n\u0301", max_size=30), max_size=5), st.integers(2, 20))
def test_wrapping_drops_only_spaces(texts, width):
    lines = wrap([Segment(text) for text in texts], width)
    assert all(width_of(line) <= width for line in lines)
    assert "".join("".join(run.text for line in lines for run in line).split()) == "".join(
        "".join(texts).split()
    )


def copied(lines):
    rows = [(Place(0, 0, number), line) for number, line in enumerate(lines)]
    return selected_text(rows, Selection(None, None), Place(1))


@given(st.text("ab'上。 \n", max_size=80).map("x{}x".format), st.integers(12, 40))
def test_a_selection_of_code_is_the_code(code, width):
    assert copied(drawn(f"```sql\n{code}\n```", width)) == code


LONG_LINES = {"words": "word " * 2500 + "end", "marks": "x" + " # - 1. >" * 1500, "unbroken": "ab" * 6000}


@pytest.mark.parametrize("line", LONG_LINES.values(), ids=LONG_LINES)
@pytest.mark.parametrize(
    ("action", "reply", "expected"),
    [
        ("chat", "{}\n\nnext", "{}\n\nnext"),
        ("chat", "```\nfirst\n{}\nlast\n```", "first\n{}\nlast"),
        ("showsql", "SELECT {}", "SELECT {}\n"),
    ],
)
def test_a_line_longer_than_a_piece_is_copied_as_one(line, action, reply, expected):
    entry = Entry("key", action, None, line, reply.format(line), datetime.now(UTC), None)
    _, *blocks = turn_blocks(entry, str)
    turn = copied([row for block in blocks for row in block.lines(60, PALETTE)])
    assert turn.startswith(f"{line}\n\n{expected.format(line)}")


def test_a_table_or_code_just_after_a_long_line_keeps_its_heading():
    assert "Region" in shown(f"{LONG_LINES['words']}\n|Region|\n|-|\n|EU|")
    assert "python" in shown(f"{LONG_LINES['words']}\n```python\nx\n```")


def test_a_long_cell_leaves_its_table_whole():
    text = shown(f"|a|b|\n|-|-|\n|1|{LONG_LINES['words']}|\n|2|last|")
    assert "|" not in text and text.count("word") == 2500 and text.splitlines()[-1].split() == ["2", "last"]


def test_a_selection_joins_wrapped_prose_but_not_the_rows_of_a_table():
    assert copied(drawn("- one two  three four five\n- six", 12)) == "• one two  three four five\n• six"
    assert len(copied(drawn("|a|b|\n|-|-|\n|one two three four|x|", 14)).splitlines()) == 4


@pytest.mark.parametrize("width", range(6, 24))
def test_closing_punctuation_starts_no_line(width):
    assert not re.search("(?m)^[，。”]", shown("环比是与上一个周期相比，例如“本月”。与上月相比。", width))


def test_a_hanging_indent_keeps_the_first_column_clear():
    lines = hang([Segment("f1  "), Segment("Open an earlier conversation")], 20)
    assert ["".join(run.text for run in line) for line in lines] == [
        "f1  Open an earlier",
        "    conversation",
    ]


def test_a_quotation_has_no_marks():
    assert plain_words("## Use **it**\n```sql\nSELECT *\n```", PALETTE).split() == [
        "Use",
        "it",
        "SELECT",
        "*",
    ]
