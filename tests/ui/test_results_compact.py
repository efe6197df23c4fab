import re
from decimal import Decimal as D

from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from selectai_tui.core.records import Table
from selectai_tui.ui.results.bars import bar
from selectai_tui.ui.results.compact import compact_table
from selectai_tui.ui.results.series import draw_line_chart, series_of
from selectai_tui.ui.themes import load_theme, palette_of

numbers = st.decimals(allow_nan=False, allow_infinity=False) | st.sampled_from([D("1E+999999"), D("-1E-999")])
texts = st.text(st.sampled_from("ab [/]销🙂\n\t\x1b"), max_size=30)
cells = st.none() | st.booleans() | texts | numbers
tables = st.lists(texts, min_size=1, max_size=4).flatmap(
    lambda names: st.builds(Table, st.just(tuple(names)), st.lists(st.tuples(*[cells] * len(names))))
)


def drawn(table, width=60):
    return [line.plain.rstrip() for line in compact_table(table, width, palette_of(load_theme("redwood")))]


def test_one_label_and_one_number_get_bars():
    table = Table(("REGION", "REVENUE"), [("EMEA", D("1204330.5")), ("亚太", D("602165.25")), ("", None)])
    assert drawn(table, 32) == [
        "REGION       REVENUE",
        "──────  ────────────",
        "EMEA    1,204,330.50  ▆▆▆▆▆▆▆▆▆▆",
        "亚太      602,165.25  ▆▆▆▆▆",
        "                NULL",
    ]


def test_negative_bars_go_left_of_zero():
    assert [bar(D(n), D(-4), D(6), 11) for n in (-4, -2, 0, 6)] == ["▆▆▆▆", "  ▆▆", "", "    ▆▆▆▆▆▆"]
    assert bar(D("0.001"), D(0), D(1000), 10) == "▏"


def test_ids_and_years_get_no_separators_and_no_bars():
    table = Table(("NAME", "CUST_ID"), [("a", D(123456)), ("b", D(7))])
    assert drawn(table)[2:] == ["a      123456", "b           7"]
    assert drawn(Table(("Y",), [(D(2026),)]))[2] == "2026"


def test_what_is_left_out_is_said():
    table = Table(tuple(f"COLUMN_{n}" for n in range(9)), [("x",) * 9] * 100_000)
    lines = drawn(table, 40)
    assert len(lines) == 13
    assert lines[-1] == "+ 5 more columns"


def test_null_looks_unlike_the_word():
    lines = compact_table(Table(("A",), [(None,), ("NULL",)]), 20, palette_of(load_theme("terminal")))
    assert [bool(line.spans[0].style.italic) for line in lines[2:]] == [True, False]


@given(tables, st.integers(1, 90))
def test_lines_fit_and_hold_no_control_characters(table, width):
    assert all(cell_len(line) <= width and line.isprintable() for line in drawn(table, width))


@given(st.lists(numbers, min_size=1, max_size=5), st.integers(1, 40))
def test_a_number_is_whole_or_not_shown(values, width):
    lines = drawn(Table(("N",), [(value,) for value in values]), width)[2:]
    for value, line in zip(values, lines, strict=True):
        assert line.strip() == "…" or D(line.replace(",", "")) == value


@given(st.lists(st.tuples(cells, st.none() | numbers)), st.integers(0, 60), st.integers(0, 20))
def test_any_line_chart_fits(rows, width, height):
    series = series_of(Table(("L", "N"), [*rows, ("end", D(1))]), 1)
    lines = draw_line_chart(series, width, height)
    assert len(lines) <= height
    assert all(cell_len("".join(line)) <= width for line in lines)


def test_thinning_a_long_line_hides_no_peak():
    rows = [(D(100 if n == 12_345 else 0),) for n in range(20_000)]
    label, _, plot = draw_line_chart(series_of(Table(("N",), rows), 0), 60, 15)[0]
    assert label.strip() == "100"
    assert re.fullmatch("\u2800{30,36}[⠁-⣿]\u2800+", plot)


def test_a_chart_takes_words_for_labels_and_passes_over_ids():
    table = Table(("ID", "NAME", "UNITS", "PRICE"), [(D(1), "a", D(2), D(3))])
    assert series_of(table, 0).label.name == "NAME"
    assert [series_of(table, 0, step).value.name for step in (0, 1, 2)] == ["UNITS", "PRICE", "UNITS"]
