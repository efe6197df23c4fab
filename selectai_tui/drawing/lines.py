"""Styled text as rows of cells. None of it reads markup."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from rich.cells import cell_len, chop_cells, set_cell_size
from rich.segment import Segment
from rich.style import Style

from selectai_tui.core.text import printable

Line = list[Segment]

BOLD = Style(bold=True)

_WORD = re.compile(r" *[^ ]+| +")
_NEVER_FIRST = frozenset("、。，．：；！？）］｝〉》」』】〕”’…")


class Trim(Segment):
    """Padding, a bar or a label: drawn, but not part of the text, so never copied."""


class Flush(Segment):
    """Draws nothing. It begins a row that no list or quote may indent, since it is copied as it stands."""


class Seam(Segment):
    """Draws nothing. It begins a row that carries on the one above, after the `dropped` spaces."""

    dropped = ""

    @classmethod
    def after(cls, dropped: str) -> Seam:
        seam = cls("")
        seam.dropped = dropped
        return seam


def drawable(text: str) -> str:
    return printable(text).expandtabs(4)


def width_of(line: Iterable[Segment]) -> int:
    return sum(cell_len(segment.text) for segment in line)


def clip(text: str, width: int) -> str:
    """At most `width` cells, ending in an ellipsis if some were cut."""
    if cell_len(text) <= width:
        return text
    return set_cell_size(text, width - 1).rstrip() + "…" if width > 0 else ""


def fit(text: str, width: int) -> str:
    """Exactly `width` cells."""
    return set_cell_size(clip(text, width), width) if width > 0 else ""


def wrap(runs: Sequence[Segment], width: int) -> list[Line]:
    """Break at line feeds and where the width runs out. Only the spaces at a break are dropped."""
    text = "".join(run.text for run in runs)
    lines: list[Line] = []
    index = run_start = offset = 0
    for paragraph in text.split("\n"):
        broken_at = None
        for start, end in _rows(paragraph, max(width, 2)):
            line: Line = [] if broken_at is None else [Seam.after(paragraph[broken_at:start])]
            broken_at, start, end = end, start + offset, end + offset
            while start < end:
                run_text, style, _ = runs[index]
                if start >= run_start + len(run_text):
                    index, run_start = index + 1, run_start + len(run_text)
                    continue
                line.append(part := Segment(run_text[start - run_start : end - run_start], style))
                start += len(part.text)
            lines.append(line)
        offset += len(paragraph) + 1
    return lines


def hang(runs: Sequence[Segment], width: int) -> list[Line]:
    """Wrap what follows the first run in a column beside it, if there is room for one."""
    if len(runs) < 2 or (indent := runs[0].cell_length) > width - 12:
        return wrap(runs, width)
    first, *rest = wrap(runs[1:], width - indent)
    return [[runs[0], *first], *([Segment(" " * indent), *line] for line in rest)]


def _head(word: str, width: int) -> str:
    """As much as fits, less a letter if closing punctuation would otherwise start the next row."""
    if (start := word[: width + 1]).isascii():
        return start[:width]
    head = chop_cells(start, width)[0]
    if head == start:  # Some of it takes no room.
        head = chop_cells(word[: width * 16], width)[0]
    for end in range(len(head), max(len(head) - 3, 0), -1):
        if word[end : end + 1] not in _NEVER_FIRST:
            return word[:end] if word[end : end + 1].isalnum() else head
    return head


def _rows(text: str, width: int) -> list[tuple[int, int]]:
    if cell_len(text) <= width:
        return [(0, len(text))]
    rows = []
    start = end = used = 0
    for word in _WORD.findall(text):
        size = cell_len(word)
        if used and used + size > width:
            spaces = len(word) - len(word.lstrip(" "))
            if size - spaces <= width or width - used < spaces + 8:
                rows.append((start, end))
                start = end = end + spaces
                word, size, used = word[spaces:], size - spaces, 0
            else:  # It has to be cut anyway, as CJK sentences are, so it starts on this row.
                head = _head(word, width - used)
                rows.append((start, end + len(head)))
                start = end = end + len(head)
                word, size, used = word[len(head) :], size - cell_len(head), 0
        while size > width and (head := _head(word, width)) != word:
            rows.append((start, start + len(head)))
            start = end = start + len(head)
            word, size = word[len(head) :], size - cell_len(head)
        end, used = end + len(word), used + size
    return [*rows, (start, end)] if end > start or not rows else rows
