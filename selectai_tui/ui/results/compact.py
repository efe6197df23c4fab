"""The first rows of a result, as lines for the transcript."""

from __future__ import annotations

from decimal import Decimal

from rich.text import Text

from selectai_tui.core.records import Table
from selectai_tui.core.tables import Row
from selectai_tui.core.text import plural
from selectai_tui.drawing.lines import BOLD, clip
from selectai_tui.drawing.palette import Palette
from selectai_tui.ui.results.bars import bar, bar_style
from selectai_tui.ui.results.columns import GAP, Column, cell_style, lay_out

SHOWN_ROWS = 10

_ALL_ROWS_UP_TO = 12  # Two more rows are not worth opening the grid for.
_NARROWEST_TEXT = 14
_NARROWEST_BAR, _WIDEST_BAR = 8, 32


def shown_rows(table: Table) -> list[Row]:
    return table.rows if len(table.rows) <= _ALL_ROWS_UP_TO else table.rows[:SHOWN_ROWS]


def compact_table(table: Table, width: int, palette: Palette) -> list[Text]:
    """A header, a rule, the first rows, and the columns left out. No line is wider than `width`."""
    width = max(width, 1)
    rows = shown_rows(table)
    measured = (Column(name, (row[index] for row in rows)) for index, name in enumerate(table.columns))
    sized = lay_out(measured, width, _NARROWEST_TEXT)
    columns = [column for column, _ in sized]
    gap = Text(GAP)
    header = gap.join(Text(column.align(column.name, size), palette.muted + BOLD) for column, size in sized)
    rule = Text(GAP.join("─" * size for _, size in sized), palette.faint)
    body = [
        gap.join(
            Text(column.draw(cell, size), cell_style(cell, palette))
            for (column, size), cell in zip(sized, row, strict=False)
        )
        for row in rows
    ]
    if len(table.columns) == len(columns) == 2:
        _add_bars(body, rows, columns, min(width - rule.cell_len - len(GAP), _WIDEST_BAR), palette)
    missing = len(table.columns) - len(columns)
    notes = [Text(clip(f"+ {plural(missing, 'more column')}", width), palette.muted)] if missing else []
    return [header, rule, *body, *notes]


def _add_bars(lines: list[Text], rows: list[Row], columns: list[Column], room: int, palette: Palette) -> None:
    measures = [index for index, column in enumerate(columns) if column.numeric and not column.is_identifier]
    if len(measures) != 1 or len(rows) < 2 or room < _NARROWEST_BAR:
        return
    values = [row[measures[0]] for row in rows]
    numbers = [value for value in values if isinstance(value, Decimal)]
    for line, value in zip(lines, values, strict=True):
        line.append(GAP + bar(value, min(numbers), max(numbers), room), bar_style(value, palette))
