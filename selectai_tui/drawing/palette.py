"""The styles that lines are drawn in."""

from __future__ import annotations

from typing import NamedTuple

from rich.style import Style


class Palette(NamedTuple):
    """Styles set the foreground only, but for the three backgrounds."""

    text: Style
    muted: Style
    faint: Style  # Rules and borders: too weak for words.
    primary: Style
    secondary: Style
    accent: Style
    success: Style
    warning: Style
    error: Style
    code_background: Style
    cursor_background: Style  # A selected row.
    match: Style  # The background of a search hit; underlined too, for screens without colour.
    keyword: Style
    string: Style
    number: Style
    comment: Style
    function: Style
    type: Style
    operator: Style
    chart: tuple[Style, ...]  # One for each series.
