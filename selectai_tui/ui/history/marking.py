"""Search hits, marked in text that is drawn line by line."""

from __future__ import annotations

from rich.segment import Segment
from rich.style import Style

from selectai_tui.core.search import occurrences
from selectai_tui.drawing.lines import Line
from selectai_tui.drawing.palette import Palette


def with_hits(text: str, wanted: str, style: Style, palette: Palette) -> Line:
    line: Line = []
    end = 0
    for hit in occurrences(wanted).finditer(text):
        line += Segment(text[end : hit.start()], style), Segment(hit[0], palette.text + palette.match)
        end = hit.end()
    return [*line, Segment(text[end:], style)]
