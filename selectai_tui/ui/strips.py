"""A drawn line as Textual wants it."""

from __future__ import annotations

from collections.abc import Iterable

from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip


def to_strip(line: Iterable[Segment], width: int, base: Style) -> Strip:
    segments = [Segment(text, base + style) for text, style, _ in line if text]
    return Strip(segments).adjust_cell_length(width, base)
