"""Placing exact numbers on a scale, and drawing them as bars."""

from __future__ import annotations

from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from math import ceil

from rich.style import Style

from selectai_tui.core.records import Cell
from selectai_tui.drawing.palette import Palette

_ZERO = Decimal(0)
ANY_SIZE = Context(prec=60, Emax=MAX_EMAX, Emin=MIN_EMIN, traps=[])
BLOCK = "▆"  # Lower than its row, so that bars stand apart.


def share(value: Decimal, low: Decimal, high: Decimal) -> float:
    """Where `value` lies, from 0 at `low` to 1 at `high`. Floats would lose large numbers that are close."""
    if low == high:
        return 0.5
    return float(ANY_SIZE.divide(ANY_SIZE.subtract(value, low), ANY_SIZE.subtract(high, low)))


def bar(value: Cell, low: Decimal, high: Decimal, width: int, block: str = BLOCK) -> str:
    """Bars start at zero, and go left from it when negative. `low` and `high` bound all the values."""
    if not isinstance(value, Decimal) or not value or width < 2:
        return ""
    low, high = min(low, _ZERO), max(high, _ZERO)
    room = width - (low < 0 < high)  # Zero moves to the next edge of a cell.
    exact_zero = share(_ZERO, low, high) * room
    zero = ceil(exact_zero)
    length = round(abs(share(value, low, high) * room - exact_zero))
    # A value that is not zero shows, however small.
    if value > 0:
        return " " * zero + (block * min(length, width - zero) or "▏")
    return (block * min(length, zero) or "▕").rjust(zero)


def bar_style(value: Cell, palette: Palette) -> Style:
    return palette.secondary if isinstance(value, Decimal) and value < 0 else palette.chart[0]
