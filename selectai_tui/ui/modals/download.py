"""Agreeing to a model's download, and watching it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from textual.containers import Horizontal
from textual.widget import Widget
from textual.widgets import Button, ProgressBar

from selectai_tui.connecting import download_model
from selectai_tui.ui.keys import DIALOG
from selectai_tui.ui.modals.dialog import Paragraph, button
from selectai_tui.ui.modals.form import Form
from selectai_tui.ui.widgets.hints import Hints

if TYPE_CHECKING:
    from selectai_tui.backends.local.models import EmbeddedModel, Progress


class DownloadDialog(Form[bool]):
    DEFAULT_CSS = """
    DownloadDialog {
        .quote { margin: 0 0 1 0; }
        .status { margin-top: 1; }
        ProgressBar, &.busy .buttons { display: none; }
        &.busy ProgressBar { display: block; }
    }
    """
    AUTO_FOCUS = "#download"

    def __init__(self, model: EmbeddedModel) -> None:
        super().__init__("Download the local model?", "Choose")
        self._model = model
        self._bar = ProgressBar(show_eta=False, show_percentage=False)

    def compose_body(self) -> Iterable[Widget]:
        model = self._model
        yield Paragraph(
            f"{model.name} · {model.download_size} · {model.licence}\n{model.description}", classes="quote"
        )
        yield Paragraph(
            "It comes from huggingface.co, once, and then runs on this machine. "
            "If you stop, the download carries on from there next time."
        )
        yield from (self.status, self._bar)
        yield Horizontal(button("Not now", id="cancel"), button("Download", id="download"), classes="buttons")

    def on_button_pressed(self, event: Button.Pressed) -> None:
        self.attempt(self.save()) if event.button.id == "download" else self.close()

    async def save(self) -> None:
        self.say("Starting…")
        self.add_class("busy")
        hints = self.query_one(Hints)
        hints.show([DIALOG.pick("close")[0]._replace(label="Stop")])
        try:
            await download_model(self._model, self._show_progress)
        except Exception:
            self.remove_class("busy")
            self.set_focus(self.query_one("#download"))
            hints.show(self._hints)
            raise
        self.close(True)

    def _show_progress(self, progress: Progress) -> None:
        share = f" {progress.done / progress.total:.0%}" if progress.total else ""
        self.say(f"{progress.stage.capitalize()}…{share}", "progress")
        self._bar.update(total=progress.total or None, progress=progress.done)
