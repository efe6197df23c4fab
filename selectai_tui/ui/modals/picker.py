"""Choosing one of many by typing part of it: the switcher, the palette, profiles, themes."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from rich.cells import cell_len
from rich.segment import Segment
from textual.widget import Widget
from textual.widgets import Input

from selectai_tui.core.text import one_line
from selectai_tui.drawing.lines import Line, clip, fit
from selectai_tui.drawing.palette import Palette
from selectai_tui.ui.keys import DIALOG, PICKER
from selectai_tui.ui.modals.dialog import Dialog, Result
from selectai_tui.ui.modals.form import LineInput
from selectai_tui.ui.when import age
from selectai_tui.ui.widgets.lines import LineList

_MOST_ROWS = 14
_MEASURED = 50


class Option(NamedTuple):
    value: Any
    label: str
    detail: str = ""  # After the label; searched too.
    aside: str | datetime = ""  # At the right. A time is shown as an age.
    also: str = ""  # Other words that find it, in lower case. Not shown.


def rank(options: Sequence[Option], labels: Sequence[str], query: str) -> list[Option]:
    """Labels that hold the text, then all its words or `also`, then its letters in order; then details."""
    text = query.casefold().strip()
    if not text:
        return list(options)
    words = text.split()
    letters = re.compile("".join(f"[^{re.escape(c)}]*+{re.escape(c)}" for c in "".join(words)))
    tiers: list[list[Option]] = [[], [], [], [], []]
    for option, label in zip(options, labels, strict=True):
        if text in label:
            tiers[0 if label.startswith(text) else 1].append(option)
        elif (len(words) > 1 or option.also) and all(word in f"{label} {option.also}" for word in words):
            tiers[2].append(option)
        elif letters.match(label):
            tiers[3].append(option)
        elif text in option.detail[:300].casefold():
            tiers[4].append(option)
    tiers[0].sort(key=lambda option: len(option.label) != len(text))
    return [option for tier in tiers for option in tier]


class OptionRows(LineList[Option], can_focus=False):
    query_text = ""
    label_width = 0  # The details line up after it.

    def render_item(self, item: Option, row: int, width: int, palette: Palette) -> Line:
        aside = clip(
            age(item.aside) if isinstance(item.aside, datetime) else one_line(item.aside), width // 3
        )
        aside = aside.rjust(4)
        room = width - cell_len(aside) - 2
        label = clip(one_line(item.label), room)
        gap = " " * (min(self.label_width, width // 2) - cell_len(label))
        detail = fit(f"{gap}  {one_line(item.detail)}".rstrip(), room - cell_len(label))
        parts = (
            re.split(f"(?i)({re.escape(self.query_text)})", label, maxsplit=1) if self.query_text else [label]
        )
        line = [Segment(part, palette.match if index == 1 else None) for index, part in enumerate(parts)]
        return [*line, Segment(f"{detail} {aside}", palette.muted)]


class ListDialog(Dialog[Result]):
    """An input that keeps the focus, above `rows`, which the arrows move through."""

    BINDINGS = PICKER.bindings()
    AUTO_FOCUS = "Input"
    rows: LineList[Any]

    def action_pick_previous(self) -> None:
        self.rows.action_list_up()

    def action_pick_next(self) -> None:
        self.rows.action_list_down()

    def action_pick_page_up(self) -> None:
        self.rows.action_list_page_up()

    def action_pick_page_down(self) -> None:
        self.rows.action_list_page_down()


class Picker(ListDialog[Any]):
    """Ends with the chosen option's value. `on_highlight` is for previews and reading ahead."""

    DEFAULT_CSS = """
    Picker { align: center top; }
    Picker #dialog { width: 90; margin-top: 2; padding: 0 1; }
    Picker OptionRows { margin-top: 1; }
    """
    rows: OptionRows

    def __init__(
        self,
        title: str,
        options: Sequence[Option],
        *,
        start: int = 0,
        on_highlight: Callable[[Any], None] = lambda value: None,
    ) -> None:
        super().__init__(title, [*PICKER.pick("pick", "pick_next"), *DIALOG.pick("close")])
        self._start = start
        self._on_highlight = on_highlight
        self._query = LineInput(placeholder="Type to filter")
        self.rows = OptionRows(empty="Nothing matches.")
        self.set_options(options)
        self.rows.cursor = start

    def set_options(self, options: Sequence[Option]) -> None:
        self._options = options
        self._labels = [option.label.casefold() for option in options]
        measured = (cell_len(option.label[:80]) for option in options[:_MEASURED] if option.detail)
        self.rows.label_width = max(measured, default=0)
        self.rows.styles.height = max(min(len(options), _MOST_ROWS, self.app.size.height - 11), 2)
        self.rows.set_items(rank(options, self._labels, self.rows.query_text))

    def compose_body(self) -> Iterable[Widget]:
        yield from (self._query, self.rows)

    def on_mount(self) -> None:
        self.call_after_refresh(self.rows.move_cursor, self._start) if self._start else self._filter(True)

    def on_input_changed(self, event: Input.Changed) -> None:
        self._filter()

    def _filter(self, always: bool = False) -> None:
        if always or self._query.value.strip() != self.rows.query_text:
            self.rows.query_text = self._query.value.strip()
            self.rows.set_items(rank(self._options, self._labels, self._query.value))
            self.rows.move_cursor(0)

    def on_line_list_highlighted(self, message: LineList.Highlighted) -> None:
        if self.is_active:
            self._on_highlight(message.item.value)

    def on_line_list_selected(self, message: LineList.Selected) -> None:
        self.close(message.item.value)

    def action_pick(self) -> None:
        self._filter()
        if option := self.rows.highlighted:
            self.close(option.value)
