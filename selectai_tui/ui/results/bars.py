"""Placing exact numbers on a scale, and drawing them as bars."""

from __future__ import annotations

from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from functools import cache
from math import ceil

from rich.bar import Bar
from rich.console import Console
from rich.style import Style

from selectai_tui.core.records import Cell
from selectai_tui.ui.themes import Palette

_ZERO = Decimal(0)
ANY_SIZE = Context(prec=60, Emax=MAX_EMAX, Emin=MIN_EMIN, traps=[])
_THINNEST = 0.13  # A value that is not zero shows, however small.


def share(value: Decimal, low: Decimal, high: Decimal) -> float:
    """Where `value` lies, from 0 at `low` to 1 at `high`. Floats would lose large numbers that are close."""
    if low == high:
        return 0.5
    return float(ANY_SIZE.divide(ANY_SIZE.subtract(value, low), ANY_SIZE.subtract(high, low)))


def bar(value: Cell, low: Decimal, high: Decimal, width: int) -> str:
    """Bars start at zero, and go left from it when negative. `low` and `high` bound all the values."""
    if not isinstance(value, Decimal) or not value or width < 2:
        return ""
    low, high = min(low, _ZERO), max(high, _ZERO)
    room = width - (low < 0 < high)  # Zero moves to the next edge of a cell.
    exact_zero = share(_ZERO, low, high) * room
    zero = ceil(exact_zero)
    length = max(abs(share(value, low, high) * room - exact_zero), _THINNEST)
    begin, end = (zero, zero + length) if value > 0 else (zero - length, zero)
    segments = _console().render(Bar(width, begin, end, width=width))
    return "".join(segment.text for segment in segments).rstrip()


def bar_style(value: Cell, palette: Palette) -> Style:
    return palette.secondary if isinstance(value, Decimal) and value < 0 else palette.chart[0]


@cache
def _console() -> Console:
    return Console(width=10_000, legacy_windows=False)
