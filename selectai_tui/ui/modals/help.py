"""F1: the keys that are really in force."""

from __future__ import annotations

from collections.abc import Iterable

from rich.segment import Segment
from textual.widget import Widget

from selectai_tui.drawing.lines import BOLD, Line, hang
from selectai_tui.ui.keymap import keymap_of
from selectai_tui.ui.keys import DIALOG, LIST, all_groups, key_name
from selectai_tui.ui.modals.dialog import Dialog
from selectai_tui.ui.presenting import ACTION_HELP
from selectai_tui.ui.themes import palette_of
from selectai_tui.ui.widgets.pager import Pager

_KEY_COLUMN = 18


class Help(Dialog[None]):
    DEFAULT_CSS = "Help #dialog { width: 84; }"

    def __init__(self) -> None:
        scroll = LIST.pick("list_down", "list_page_down")
        super().__init__("Help", [*scroll, DIALOG.pick("close")[0]._replace(label="Close")])

    def compose_body(self) -> Iterable[Widget]:
        palette, keymap = palette_of(self.app.current_theme), keymap_of(self.app)
        sections = [
            (
                group.title,
                [(" ".join(map(key_name, key.chosen(keymap))) or "palette", key.help) for key in group.keys],
            )
            for group in all_groups()
        ]
        sections.insert(3, ("Actions", list(ACTION_HELP.items())))
        lines: list[Line] = []
        for title, rows in sections:
            lines += [[], [Segment(title, palette.secondary + BOLD)]]
            for keys, text in rows:
                style = palette.muted if keys == "palette" else palette.primary
                lines.append([Segment(f"{keys} ".ljust(_KEY_COLUMN), style), Segment(text)])
        yield Pager(lines[1:], hang)
