"""Mouse selection. A line's number is made from its place, so a selection stays put while the view moves."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import takewhile

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from textual.selection import Selection
from textual.strip import Strip

from selectai_tui.drawing.lines import Seam, Trim
from selectai_tui.ui.transcript.viewport import Place, Row

_STRIDE = 1 << 16


def line_number(place: Place) -> int:
    return (place.turn * _STRIDE + place.block) * _STRIDE + place.line


def place_of(number: int) -> Place:
    return Place(number // _STRIDE**2, number // _STRIDE % _STRIDE, number % _STRIDE)


def highlight(strip: Strip, span: tuple[int, int], style: Style) -> Strip:
    start = cell_len(strip.text[: span[0]])
    end = strip.cell_length if span[1] == -1 else cell_len(strip.text[: span[1]])
    chosen = Strip(Segment.apply_style(strip.crop(start, end), post_style=style))
    return Strip.join([strip.crop(0, start), chosen, strip.crop(end)])


def selected_text(rows: Iterable[Row], selection: Selection, last: Place) -> str:
    """As it was written: wrapped rows are joined again."""
    parts: list[str] = []
    for place, line in takewhile(lambda row: row[0] <= last, rows):
        if not (span := selection.get_span(line_number(place))):
            continue
        start, end = span[0], _STRIDE if span[1] == -1 else span[1]
        joint, text = "\n", ""
        for run in line:
            if isinstance(run, Seam):
                joint, text = run.dropped, ""  # What stands before it is indentation.
            elif not isinstance(run, Trim):
                text += run.text[max(start, 0) : max(end, 0)]
            start, end = start - len(run.text), end - len(run.text)
        parts += joint, text
    return "".join(parts[1:])
