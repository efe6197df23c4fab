"""Agreeing to a model's download, and watching it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from textual.containers import Horizontal
from textual.widget import Widget
from textual.widgets import Button

from selectai_tui.connecting import download_model
from selectai_tui.ui.modals.dialog import Paragraph, button
from selectai_tui.ui.modals.form import Form

if TYPE_CHECKING:
    from selectai_tui.backends.local.models import EmbeddedModel, Progress

_BAR = 36


class DownloadDialog(Form[bool]):
    DEFAULT_CSS = "DownloadDialog .status { margin-top: 1; }"
    AUTO_FOCUS = "#download"

    def __init__(self, model: EmbeddedModel) -> None:
        super().__init__("Download the local model?", "Choose")
        self._model = model

    def compose_body(self) -> Iterable[Widget]:
        model = self._model
        yield Paragraph(
            f"{model.name} · {model.download_size} · {model.licence}\n{model.description}", classes="quote"
        )
        yield Paragraph(
            "It comes from huggingface.co, once, and then runs on this machine. "
            "If you stop, the download carries on from there next time."
        )
        yield self.status
        yield Horizontal(button("Not now", id="cancel"), button("Download", id="download"), classes="buttons")

    def on_button_pressed(self, event: Button.Pressed) -> None:
        self.attempt(self.save()) if event.button.id == "download" else self.close()

    async def save(self) -> None:
        self.say("Starting…")
        await download_model(self._model, self._show_progress)
        self.close(True)

    def _show_progress(self, progress: Progress) -> None:
        text = f"{progress.stage.capitalize()}…"
        if progress.total:
            filled = _BAR * progress.done // progress.total
            text = f"{text:<13}{'█' * filled}{'░' * (_BAR - filled)} {progress.done / progress.total:4.0%}"
        self.say(text, "progress")
