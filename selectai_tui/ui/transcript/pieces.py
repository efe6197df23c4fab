"""Cuts long text into pieces that can be rendered alone, so that only what is in view costs anything."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from rich.cells import cell_len

_ENOUGH = 700  # Cut at the next gap between blocks.
_TOO_MUCH = 4000  # Cut inside the block.
_FENCE = re.compile(r"( *)(?:[-*+] +|\d+[.)] +)?(`{3,}(?=[^`]*$)|~{3,})(.*)")
_TABLE_RULE = re.compile(r" {0,3}\|? *:?-+:? *(?:\| *:?-+:? *)*\|? *")


class Piece(NamedTuple):
    markdown: str
    continues: bool = False  # It carries on the block that the piece before it began.
    column_widths: tuple[int, ...] = ()  # Of the whole table, so that its pieces line up.


def plain_pieces(text: str) -> Iterator[str]:
    """Cut at a line feed where there is one, else at a space."""
    start = 0
    while len(text) - start > _TOO_MUCH:
        end = start + _TOO_MUCH
        gap = next((at for mark in "\n " if (at := text.rfind(mark, start, end)) > start), None)
        yield text[start : gap or end]
        start = gap + 1 if gap else end
    yield text[start:]


def markdown_pieces(text: str) -> list[Piece]:
    lines = [part for line in text.split("\n") for part in plain_pieces(line)]
    pieces: list[Piece] = []
    held: list[str] = []
    size, continues = 0, False
    fence: re.Match[str] | None = None

    def cut(*, inside: bool) -> None:
        nonlocal held, size, continues
        if any(map(str.strip, held)):
            pieces.append(Piece("\n".join(held), continues))
            continues = inside
        held, size = [], 0

    index = 0
    while index < len(lines):
        line = lines[index]
        if fence is None and (end := _end_of_long_table(lines, index)):
            cut(inside=False)
            pieces += _table_pieces(lines[index:end])
            index, continues = end, False
            continue
        if fence is None and size > _ENOUGH and line[:1].strip() and not held[-1].strip():
            cut(inside=False)
        elif size > _TOO_MUCH and not (fence and _closes(fence, line)):
            cut(inside=True)
            if fence:
                held = [f"{fence[1][:3]}{fence[2]}{fence[3]}"]
        if fence is None:
            fence = _FENCE.match(line)
        elif _closes(fence, line):
            fence = None
        held.append(line)
        size += len(line) + 10  # Short lines cost more to draw than their length says.
        index += 1
    cut(inside=False)
    return pieces


def _closes(fence: re.Match[str], line: str) -> bool:
    mark = line.strip()
    return mark.startswith(fence[2]) and not mark.strip(fence[2][0])


def _end_of_long_table(lines: list[str], start: int) -> int | None:
    rule = lines[start + 1] if start + 1 < len(lines) else ""
    if "|" not in lines[start] or "|" not in rule or not _TABLE_RULE.fullmatch(rule):
        return None
    end = next((index for index in range(start + 2, len(lines)) if "|" not in lines[index]), len(lines))
    return end if sum(map(len, lines[start:end])) > _TOO_MUCH else None


def _table_pieces(lines: list[str]) -> Iterator[Piece]:
    head, rule, *rows = lines
    widths = [0] * len(_cells(head))
    for row in (head, *rows):
        for column, cell in enumerate(_cells(row)[: len(widths)]):
            widths[column] = max(widths[column], len(cell) if cell.isascii() else cell_len(cell))
    step = max(1, min(25, len(rows) * _TOO_MUCH // sum(map(len, lines))))
    for start in range(0, len(rows) or 1, step):
        yield Piece("\n".join([head, rule, *rows[start : start + step]]), start > 0, tuple(widths))


def _cells(row: str) -> list[str]:
    return [cell.strip() for cell in row.strip().removeprefix("|").removesuffix("|").split("|")]
