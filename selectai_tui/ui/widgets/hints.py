"""The footer: the keys that matter now, as many as fit."""

from __future__ import annotations

from collections.abc import Sequence

from rich.cells import cell_len
from rich.segment import Segment
from textual import events
from textual.strip import Strip
from textual.widget import Widget

from selectai_tui.drawing.lines import BOLD
from selectai_tui.ui.keymap import keymap_of
from selectai_tui.ui.keys import Key
from selectai_tui.ui.strips import to_strip
from selectai_tui.ui.themes import palette_of


class Hints(Widget):
    """Give the most useful key first. When they do not fit, the last one stays and those before it go."""

    DEFAULT_CSS = "Hints { height: 1; width: 1fr; padding: 0 1; }"
    ALLOW_SELECT = False

    def __init__(self, keys: Sequence[Key] = ()) -> None:
        super().__init__()
        self._keys = list(keys)
        self._ends: list[tuple[int, Key]] = []

    def show(self, keys: Sequence[Key]) -> None:
        if list(keys) != self._keys:
            self._keys = list(keys)
            self.refresh()

    def render_line(self, y: int) -> Strip:
        keymap, palette, width = keymap_of(self.app), palette_of(self.app.current_theme), self.size.width
        hints = [(key, name) for key in self._keys if (name := key.shown(keymap))]
        while hints and sum(cell_len(name + key.label) + 3 for key, name in hints) - 2 > width:
            del hints[-2 if len(hints) > 1 else -1]
        line, end, self._ends = [], 0, []
        for key, name in hints:
            line += [Segment(name, palette.primary + BOLD), Segment(f" {key.label}  ", palette.muted)]
            end += cell_len(name + key.label) + 3
            self._ends.append((end, key))
        return to_strip(line, width, self.rich_style)

    def on_click(self, event: events.Click) -> None:
        x = event.x - self.gutter.left
        if key := next((key for end, key in self._ends if x < end), None):
            self.app.simulate_key(key.chosen(keymap_of(self.app))[0])
