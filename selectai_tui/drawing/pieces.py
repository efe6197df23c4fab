"""Cuts long text into pieces that can be rendered alone, so that only what is in view costs anything."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from rich.cells import cell_len

from selectai_tui.drawing.lines import Line, Seam

_ENOUGH = 700  # Cut at the next gap between blocks.
_TOO_MUCH = 4000  # Cut inside the block.
_FENCE = re.compile(r"( *)(?:[-*+] +|\d+[.)] +)?(`{3,}(?=[^`]*$)|~{3,})(.*)")
_TABLE_RULE = re.compile(r" {0,3}\|? *:?-+:? *(?:\| *:?-+:? *)*\|? *")


class Piece(NamedTuple):
    text: str
    continues: bool = False  # It carries on the block that the piece before it began.
    reopens: bool = False  # It starts with a copy of that block's fence or heading row.
    column_widths: tuple[int, ...] = ()  # Of the whole table, so that its pieces line up.
    joint: str = "\n"  # What the cut before it took out: less, in the middle of a line.
    inline: bool = False  # The rest of a line of prose, where a dash or a hash starts no block.

    def joined(self, lines: list[Line]) -> list[Line]:
        """Its lines, marked so that a copy gains no break where it was cut."""
        return lines if self.joint == "\n" else [[Seam.after(self.joint), *lines[0]], *lines[1:]]


def plain_pieces(text: str) -> Iterator[Piece]:
    """Cut at a line feed where there is one, else at a space."""
    start, joint = 0, "\n"
    while len(text) - start > _TOO_MUCH:
        end = start + _TOO_MUCH
        gap = next((at for mark in "\n " if (at := text.rfind(mark, start, end)) > start), None)
        yield Piece(text[start : gap or end], joint=joint)
        start, joint = (gap + 1, text[gap]) if gap else (end, "")
    yield Piece(text[start:], joint=joint)


def markdown_pieces(text: str) -> list[Piece]:
    lines = text.split("\n")
    pieces: list[Piece] = []
    held: list[str] = []
    size, continues, reopens, joint = 0, False, False, "\n"
    fence: re.Match[str] | None = None

    def cut(*, inside: bool) -> None:
        nonlocal held, size, continues, reopens, joint
        if any(map(str.strip, held)):
            pieces.append(Piece("\n".join(held), continues and bool(held[0].strip()), reopens, joint=joint))
            continues = inside
        reopens = fence is not None
        held, size, joint = [f"{fence[1][:3]}{fence[2]}{fence[3]}"] if fence else [], 0, "\n"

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
        first, *rest = plain_pieces(line)
        if fence is None:
            fence = None if rest else _FENCE.match(line)
        elif _closes(fence, line):
            fence = None
        held.append(first.text)
        size += len(first.text) + 10  # Short lines cost more to draw than their length says.
        for part in rest:
            cut(inside=True)
            if fence:
                held.append(part.text)
                size, joint = len(part.text), part.joint
            else:
                pieces.append(part._replace(continues=True, inline=True))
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
        yield Piece("\n".join([head, rule, *rows[start : start + step]]), start > 0, start > 0, tuple(widths))


def _cells(row: str) -> list[str]:
    return [cell.strip() for cell in row.strip().removeprefix("|").removesuffix("|").split("|")]
