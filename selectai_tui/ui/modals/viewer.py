"""Reading and copying a long text: an error's details, or what the model will be sent."""

from __future__ import annotations

from collections.abc import Iterable

from textual.widget import Widget

from selectai_tui.ui.clipboard import copy
from selectai_tui.ui.keys import DIALOG, VIEWER
from selectai_tui.ui.modals.dialog import Dialog
from selectai_tui.ui.widgets.pager import Pager


class Viewer(Dialog[None]):
    DEFAULT_CSS = "Viewer #dialog { width: 100; }"
    BINDINGS = VIEWER.bindings()

    def __init__(self, title: str, text: str) -> None:
        super().__init__(title, [*VIEWER.pick("copy_all"), DIALOG.pick("close")[0]._replace(label="Close")])
        self.text = text

    def compose_body(self) -> Iterable[Widget]:
        yield Pager.of_text(self.text)

    def action_copy_all(self) -> None:
        copy(self.app, self.text, "the text")
