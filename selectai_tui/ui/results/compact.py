"""The first rows of a result, as lines for the transcript."""

from __future__ import annotations

from decimal import Decimal

from rich.cells import cell_len
from rich.text import Text

from selectai_tui.core.records import Table
from selectai_tui.core.tables import Row
from selectai_tui.core.text import plural
from selectai_tui.ui.results.bars import bar
from selectai_tui.ui.results.columns import BOLD, GAP, Column, cell_style, fitted
from selectai_tui.ui.themes import Palette

SHOWN_ROWS = 10

_ALL_ROWS_UP_TO = 12  # A line about two more rows is worth less than the rows.
_NARROWEST_TEXT = 14
_NARROWEST_BAR, _WIDEST_BAR = 8, 32


def compact_table(table: Table, width: int, palette: Palette) -> list[Text]:
    """A header, a rule, the first rows, and what is left out. No line is wider than `width`."""
    width = max(width, 1)
    rows = table.rows if len(table.rows) <= _ALL_ROWS_UP_TO else table.rows[:SHOWN_ROWS]
    columns, widths = _layout(table.columns, rows, width)
    sized = list(zip(columns, widths, strict=True))
    gap = Text(GAP)
    header = gap.join(Text(column.align(column.name, size), palette.muted + BOLD) for column, size in sized)
    rule = Text(GAP.join("─" * size for size in widths), palette.faint)
    body = [
        gap.join(
            Text(column.draw(cell, size), cell_style(cell, palette))
            for (column, size), cell in zip(sized, row, strict=False)
        )
        for row in rows
    ]
    if len(table.columns) == len(columns) == 2:
        _add_bars(body, rows, columns, min(width - rule.cell_len - len(GAP), _WIDEST_BAR), palette)
    missing = {"more row": len(table.rows) - len(rows), "more column": len(table.columns) - len(columns)}
    note = " and ".join(plural(count, noun) for noun, count in missing.items() if count)
    notes = [Text(fitted(f"+ {note}", width).rstrip(), palette.muted)] if note else []
    return [header, rule, *body, *notes]


def _layout(names: tuple[str, ...], rows: list[Row], width: int) -> tuple[list[Column], list[int]]:
    """As many columns as fit with their text shortened; what room remains goes back to that text."""
    columns: list[Column] = []
    widths: list[int] = []
    spare = width + len(GAP)
    for index, name in enumerate(names):
        column = Column(name, (row[index] for row in rows))
        least = min(max(column.number_width, min(_wanted(column), _NARROWEST_TEXT)), width)
        if least + len(GAP) > spare:
            break
        columns.append(column)
        widths.append(least)
        spare -= least + len(GAP)
    wanted = [_wanted(column) for column in columns]
    while spare and (short := [index for index, size in enumerate(widths) if size < wanted[index]]):
        widths[min(short, key=widths.__getitem__)] += 1
        spare -= 1
    return columns, widths


def _wanted(column: Column) -> int:
    return max(column.width, cell_len(column.name))


def _add_bars(lines: list[Text], rows: list[Row], columns: list[Column], room: int, palette: Palette) -> None:
    measures = [index for index, column in enumerate(columns) if column.numeric and not column.is_identifier]
    if len(measures) != 1 or len(rows) < 2 or room < _NARROWEST_BAR:
        return
    values = [row[measures[0]] for row in rows]
    numbers = [value for value in values if isinstance(value, Decimal)]
    for line, value in zip(lines, values, strict=True):
        line.append(GAP + bar(value, min(numbers), max(numbers), room), palette.chart[0])
