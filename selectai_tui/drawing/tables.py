"""Markdown tables. Cells wrap; a table too wide even for that becomes a list of records."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import zip_longest

from rich.segment import Segment

from selectai_tui.drawing.lines import Line, width_of, wrap
from selectai_tui.drawing.palette import Palette

_GAP = 2
_NARROWEST = 8


def table_lines(
    rows: Sequence[Sequence[Line]],
    aligns: Sequence[str],
    width: int,
    palette: Palette,
    *,
    natural: Sequence[int] = (),
    heading: bool = True,
) -> list[Line]:
    """`rows` starts with the heading row. `natural` has the widths of a table that this is part of."""
    head, *body = rows
    if len(natural) != len(head):
        natural = [max(width_of(row[column]) for row in rows) for column in range(len(head))]
    widths = _share([max(size, 2) for size in natural], width - _GAP * (len(head) - 1))
    if widths is None:
        return _records(head, body, width)
    lines = []
    if heading:
        lines += _row(head, widths, aligns)
        lines.append([Segment((" " * _GAP).join("─" * size for size in widths), palette.faint)])
    for row in body:
        lines += _row(row, widths, aligns)
    return lines


def _share(natural: list[int], room: int) -> list[int] | None:
    """Narrow the widest columns until all fit."""
    for cap in range(max(min(max(natural), room), _NARROWEST), _NARROWEST - 1, -1):
        if sum(widths := [min(size, cap) for size in natural]) <= room:
            return widths
    return None


def _row(cells: Sequence[Line], widths: list[int], aligns: Sequence[str]) -> list[Line]:
    lines = []
    for parts in zip_longest(*map(wrap, cells, widths), fillvalue=list[Segment]()):
        line: Line = []
        for part, size, align in zip(parts, widths, aligns, strict=True):
            spare = size - width_of(part)
            before = {"right": spare, "center": spare // 2}.get(align, 0)
            text = (run for run in part if run.text)  # A seam would join the whole row to the one above.
            line += [Segment(" " * before), *text, Segment(" " * (spare - before + _GAP))]
        lines.append(line[:-1])
    return lines


def _records(head: Sequence[Line], body: Sequence[Sequence[Line]], width: int) -> list[Line]:
    lines: list[Line] = []
    for row in body or [[[] for _ in head]]:
        for name, cell in zip(head, row, strict=True):
            lines += wrap([*name, Segment(": "), *cell], width)
        lines.append([])
    return lines
