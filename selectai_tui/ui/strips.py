"""Styled text as rows of cells, for the widgets that draw line by line. None of it reads markup."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from rich.cells import cell_len, chop_cells, set_cell_size
from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

Line = list[Segment]

_WORD = re.compile(r" *[^ ]+| +")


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


def to_strip(line: Iterable[Segment], width: int, base: Style) -> Strip:
    segments = [Segment(text, base + style) for text, style, _ in line if text]
    return Strip(segments).adjust_cell_length(width, base)


def wrap(runs: Sequence[Segment], width: int) -> list[Line]:
    """Break at line feeds and where the width runs out. Only the spaces at a break are dropped."""
    text = "".join(run.text for run in runs)
    lines: list[Line] = []
    index = run_start = offset = 0
    for paragraph in text.split("\n"):
        for start, end in _rows(paragraph, max(width, 2)):
            start, end, line = start + offset, end + offset, []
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
                head = chop_cells(word, width - used)[0]
                rows.append((start, end + len(head)))
                start = end = end + len(head)
                word, size, used = word[len(head) :], size - cell_len(head), 0
        if size > width:
            *full, word = chop_cells(word, width)
            for part in full:
                rows.append((start, start + len(part)))
                start = end = start + len(part)
            size = cell_len(word)
        end, used = end + len(word), used + size
    return [*rows, (start, end)] if end > start or not rows else rows
