"""What a chart shows, and the line chart's drawing. Both read every row, so they run in a thread."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal, localcontext
from itertools import groupby
from math import ceil
from typing import NamedTuple

from rich.cells import cell_len

from selectai_tui.core.records import Cell, Table
from selectai_tui.core.tables import Row, cell_text
from selectai_tui.ui.results.bars import ANY_SIZE, share
from selectai_tui.ui.results.columns import Column

_SAMPLE_ROWS = 200
_WIDEST_LABEL = 20


class Series(NamedTuple):
    """One column's numbers, in the order of the rows."""

    column: int
    labels: list[Cell]
    values: list[Decimal | None]
    label: Column
    value: Column
    low: Decimal
    high: Decimal


def number_columns(table: Table) -> list[int]:
    """The columns that can be charted, going by their first value. Ids and years count only if alone."""
    firsts = (_first_value(table.rows, index) for index in range(len(table.columns)))
    numbers = [index for index, first in enumerate(firsts) if isinstance(first, Decimal)]
    return [index for index in numbers if not Column(table.columns[index]).is_identifier] or numbers


def _first_value(rows: Sequence[Row], index: int) -> Cell:
    return next((row[index] for row in rows if row[index] is not None), None)


def series_of(table: Table, column: int, step: int = 0) -> Series | None:
    """The number column at or after `column`, or `step` such columns on. None if there is no number."""
    if not (numbers := number_columns(table)):
        return None
    place = next((place for place, index in enumerate(numbers) if index >= column), 0)
    index = numbers[(place + step) % len(numbers)]
    values = [cell if isinstance(cell := row[index], Decimal) else None for row in table.rows]
    present = [value for value in values if value is not None]
    others = [other for other in range(len(table.columns)) if other != index]
    # Words make the best labels, then ids and years, then whatever comes first.
    others.sort(key=lambda other: (other in numbers, isinstance(table.rows[0][other], Decimal)))
    if others:
        name, labels = table.columns[others[0]], [row[others[0]] for row in table.rows]
    else:
        name, labels = "row", [Decimal(number + 1) for number in range(len(values))]
    low, high = min(present), max(present)
    label = Column(name, [*labels[:_SAMPLE_ROWS], labels[-1]])
    value = Column(table.columns[index], [*values[:_SAMPLE_ROWS], low, high])
    return Series(index, labels, values, label, value, low, high)


def draw_line_chart(series: Series, width: int, height: int) -> list[tuple[str, str, str]]:
    """Lines of axis text, axis and plot. Nothing, if there is no room."""
    from plotille import Canvas  # type: ignore[import-untyped]

    ticks = _ticks(series.low, series.high, max(height // 5, 2))
    texts = [cell_text(tick, grouped=series.high >= 10_000 or series.low <= -10_000) for tick in ticks]
    margin = max(map(len, texts)) + 1
    spacing, columns = (height - 3) // (len(ticks) - 1), width - margin - 2
    if spacing < 1 or columns < 4:
        return []
    rows = spacing * (len(ticks) - 1) + 1
    canvas = Canvas(columns, rows, xmax=columns * 2, ymax=rows * 4)  # In dots.
    before = None
    for x, values in _dot_columns(series.values, columns * 2):
        # A tick stands for the middle of its line.
        ys = [1.5 + share(value, ticks[0], ticks[-1]) * (rows - 1) * 4 for value in values]
        if ys:
            first, low, high, last = ys
            canvas.line(*(before or (x, first)), x, first)
            canvas.line(x, low, x, high)
        before = (x, last) if ys else None
    labels = {rows - 1 - place * spacing: text for place, text in enumerate(texts)}
    plot = canvas.plot("\n").split("\n")
    lines = [
        (labels.get(y, "").rjust(margin), " ┤" if y in labels else " │", dots) for y, dots in enumerate(plot)
    ]
    rule, names = _x_axis(series, columns)
    return [*lines, (" " * margin, f" └{rule}", ""), (" " * (margin + 2) + names, "", "")]


def _position(row: int, count: int, size: int) -> int:
    return row * (size - 1) // max(count - 1, 1)


def _dot_columns(values: list[Decimal | None], dots: int) -> Iterator[tuple[int, list[Decimal]]]:
    """The first, lowest, highest and last value at each place, so that thinning hides no peak."""
    for x, rows in groupby(range(len(values)), lambda row: _position(row, len(values), dots)):
        here = [value for row in rows if (value := values[row]) is not None]
        yield x, [here[0], min(here), max(here), here[-1]] if here else []


def _ticks(low: Decimal, high: Decimal, intervals: int) -> list[Decimal]:
    """Round numbers, from at most `low` to at least `high`."""
    with localcontext(ANY_SIZE):
        rough = (high - low or abs(high) or Decimal(intervals)) / intervals
        unit = Decimal(1).scaleb(rough.adjusted())
        step = next(step for times in (1, 2, 5, 10) if (step := unit * times) >= rough).normalize()
        first = (low / step).to_integral_value(ROUND_FLOOR)
        count = max(int((high / step).to_integral_value(ROUND_CEILING) - first), 1)
        return [(first + place) * step for place in range(count + 1)]


def _x_axis(series: Series, width: int) -> tuple[str, str]:
    count = len(series.labels)
    size = min(series.label.width, max(_WIDEST_LABEL, series.label.number_width), width)
    stride = ceil(count * (size * 1.5 + 2) / width)
    rule, names = ["─"] * width, ""
    for row in range(0, count, stride):
        name = series.label.draw(series.labels[row], size).strip()
        x = _position(row, count, width * 2) // 2
        start = max(0, min(x - cell_len(name) // 2, width - cell_len(name)))
        if not names or start > cell_len(names):
            rule[x] = "┬"
            names += " " * (start - cell_len(names)) + name
    return "".join(rule), names
