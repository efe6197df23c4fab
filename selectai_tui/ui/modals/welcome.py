"""The first screen of a new installation."""

from __future__ import annotations

from collections.abc import Iterable

from rich.segment import Segment
from textual.widget import Widget

from selectai_tui.drawing.lines import BOLD, Line, clip
from selectai_tui.drawing.palette import Palette
from selectai_tui.ui.keys import APP, DIALOG, LIST
from selectai_tui.ui.modals.dialog import ENTER, Dialog, Paragraph
from selectai_tui.ui.widgets.lines import LineList

_WORDMARK = """\
┌─┐┌─┐┬  ┌─┐┌─┐┌┬┐  ┌─┐┬
└─┐├┤ │  ├┤ │   │   ├─┤│
└─┘└─┘┴─┘└─┘└─┘ ┴   ┴ ┴┴"""
_CHOICES = {
    "oracle": ("Connect to Oracle", "With a wallet, a connect string or a tnsnames.ora alias"),
    "local": ("Try it locally", "No database: a small model runs on this machine"),
    "model": ("Use a model of your own", "No database: a GGUF file, Ollama or another server"),
}


class _Choices(LineList[str]):
    ITEM_HEIGHT = 2

    def render_item(self, item: str, row: int, width: int, palette: Palette) -> Line:
        return [Segment(clip(f" {_CHOICES[item][row]}", width), palette.muted if row else BOLD)]


class Welcome(Dialog[str]):
    DEFAULT_CSS = """
    Welcome { background: $background; }
    Welcome #dialog { width: 66; }
    Welcome #wordmark { color: $accent; text-align: center; }
    Welcome #tagline { text-align: center; margin: 1 0; }
    Welcome _Choices { height: 6; }
    """

    def __init__(self) -> None:
        close = DIALOG.pick("close")[0]._replace(label="Later")
        super().__init__("Welcome", [ENTER, *LIST.pick("list_down"), *APP.pick("quit"), close])

    def compose_body(self) -> Iterable[Widget]:
        yield Paragraph(_WORDMARK, id="wordmark")
        yield Paragraph(
            "Your Oracle Select AI conversations, in the terminal.", id="tagline", classes="muted"
        )
        choices = _Choices()
        choices.set_items(list(_CHOICES))
        yield choices

    def on_line_list_selected(self, message: LineList.Selected) -> None:
        self.close(message.item)
