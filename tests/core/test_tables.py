import csv
import io
import random
from array import array
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from selectai_tui.core.records import Table
from selectai_tui.core.replies import read_reply
from selectai_tui.core.tables import (
    cell_text,
    filter_rows,
    sort_rows,
    to_cell,
    to_csv,
    to_json,
    to_markdown,
    unique_names,
)

texts = st.text(st.sampled_from("ab_2 é销=-@\"',;|\\*`<>&[]~\n\r\t"), max_size=8)
cells = st.none() | st.booleans() | texts | st.decimals(allow_nan=False, allow_infinity=False)
tables = st.lists(texts, min_size=1, max_size=4).flatmap(
    lambda names: st.builds(
        Table, st.just(tuple(names)), st.lists(st.tuples(*[cells] * len(names)), min_size=1)
    )
)


@pytest.mark.parametrize(
    ("value", "cell"),
    [
        (0.1, Decimal("0.1")),
        (10**40, Decimal(10**40)),
        (True, True),
        (None, None),
        (float("-inf"), "-Infinity"),
        (b"\x00\xff", "00FF"),
        (date(2026, 1, 2), "2026-01-02"),
        (datetime(2026, 1, 2, 3, 4, tzinfo=UTC), "2026-01-02 03:04:00+00:00"),
        (array("d", [0.5, 2]), "[0.5, 2.0]"),
        ({"price": Decimal("1.10"), "on": date(2026, 1, 2)}, '{"price": 1.10, "on": "2026-01-02"}'),
    ],
)
def test_to_cell(value, cell):
    assert repr(to_cell(value)) == repr(cell)


def test_numbers_are_written_in_full_unless_absurdly_long():
    numbers = [Decimal(text) for text in ("1E+3", "1E-7", "1234.50", "1E+999999")]
    assert [cell_text(number) for number in numbers] == ["1000", "0.0000001", "1234.50", "1E+999999"]
    assert cell_text(Decimal("-1234567.50"), grouped=True) == "-1,234,567.50"


@given(tables)
def test_json_reads_back(table):
    assert read_reply(to_json(table), "runsql").table == Table(tuple(unique_names(table.columns)), table.rows)


def test_csv_tells_null_from_empty_and_makes_formulas_inert():
    table = Table(("=A1", "B"), [(None, ""), (Decimal(-5), "-5+1"), (" @x", 'a;"b"')])
    assert to_csv(table) == '\'=A1,B\n,""\n-5,\'-5+1\n\' @x,"a;""b"""\n'


@given(tables)
def test_csv_reads_back_with_no_formula(table):
    lines = csv.reader(io.StringIO(to_csv(table), newline=""))
    for row, fields in zip([table.columns, *table.rows], lines, strict=True):
        for cell, field in zip(row, fields or [""], strict=True):
            assert field in (cell_text(cell, null=""), f"'{cell}")
            assert isinstance(cell, Decimal) or not field.lstrip().startswith(("=", "+", "-", "@"))


def test_markdown():
    table = Table(("FULL_NAME", "N"), [("a|b\nc", Decimal("1.50")), ("*NULL*", None)])
    assert to_markdown(table).splitlines() == [
        "| FULL_NAME | N |",
        "| --- | ---: |",
        r"| a\|b<br>c | 1.50 |",
        r"| \*NULL\* | *NULL* |",
    ]


@given(texts.filter(lambda text: not {"\r", "\n"} & set(text)))
def test_text_stays_text_in_markdown(text):
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(to_markdown(Table(("A",), [(text,)])))
    _, cell = (token.children for token in tokens if token.type == "inline")
    assert {piece.type for piece in cell} <= {"text"}
    assert "".join(piece.content for piece in cell) == text.strip()


def test_times_in_different_zones_sort_by_their_instant():
    times = ["0001-01-01 00:00:00+09:00", "2026-05-02 01:00:00+09:00", "2026-05-01T17:00:00Z"]
    times += ["2026-05-01 17:00:00.5+00:00", "2026-05-01 14:00:00-03:30", "2026-13-45 00:00:00Z"]
    assert sort_rows([(time,) for time in reversed(times)], 0) == [(time,) for time in times]


def test_sorting_puts_null_last_both_ways():
    rows = [(cell,) for cell in (None, "b", Decimal(10), "A", Decimal(9))]
    assert [row[0] for row in sort_rows(rows, 0)] == [9, 10, "A", "b", None]
    assert [row[0] for row in sort_rows(rows, 0, descending=True)] == ["b", "A", 10, 9, None]


@pytest.mark.parametrize("descending", [False, True])
def test_a_long_sort_is_stable(descending):
    chance = random.Random(1)
    rows = [(Decimal(chance.randrange(50)), str(place)) for place in range(10_000)]
    assert sort_rows(rows, 0, descending=descending) == sorted(
        rows, key=lambda row: row[0], reverse=descending
    )


def test_the_filter_is_literal_and_ignores_case():
    rows = [("ÉCOLE", Decimal(1234)), ("a.c", None), ("abc", Decimal(1))]
    assert filter_rows(rows, "éco") == filter_rows(rows, "1,234") == filter_rows(rows, "234") == rows[:1]
    assert filter_rows(rows, "a.c") == filter_rows(rows, "null") == rows[1:2]


def test_accents_and_the_turkish_i_do_not_upset_order_or_filter():
    cities = [(city,) for city in ("Aachen", "Århus", "berlin", "İstanbul", "Łódź", "Lyon", "Zürich")]
    assert sort_rows(cities[::-1], 0) == cities
    assert filter_rows(cities, "istanbul") == [("İstanbul",)]
