"""Choosing which model answers in local mode, and which data it is asked about."""

from __future__ import annotations

from collections.abc import Iterable

from textual.widget import Widget

from selectai_tui.backends.local.models import DEFAULT_MODEL, EMBEDDED_MODELS
from selectai_tui.connecting import Secret, Secrets, Target, save_local_model
from selectai_tui.connecting.targets import local_target
from selectai_tui.settings.config import LocalSettings
from selectai_tui.ui.modals.dialog import Paragraph
from selectai_tui.ui.modals.form import Field, Form, LineInput, NameSuggester, PathSuggester


class LocalModelForm(Form[tuple[Target, Secrets]]):
    DEFAULT_CSS = "LocalModelForm #dialog { width: 84; } LocalModelForm .note { margin: 0 0 1 18; }"

    def __init__(self, settings: LocalSettings) -> None:
        super().__init__("Local mode's model", "Use it")
        self._settings = settings

    def compose_body(self) -> Iterable[Widget]:
        model, url, data = (value or "" for value in self._settings)
        names = NameSuggester([each.name for each in EMBEDDED_MODELS])
        choices = [f"{each.name}, {each.download_size}. {each.description}" for each in EMBEDDED_MODELS]
        yield Field("Model", LineInput(model, id="model", placeholder=DEFAULT_MODEL.name, suggester=names))
        yield Paragraph(
            "\n".join([*choices, "Or a .gguf file, or a model of the server below."]), classes="note"
        )
        yield Field("Server URL", LineInput(url, id="url", placeholder="optional: http://localhost:11434/v1"))
        yield Field(
            "API key", LineInput(id="key", placeholder="optional; goes in the keyring", password=True)
        )
        yield Paragraph("Any OpenAI-compatible server. Your prompts go to it.", classes="note")
        sample = "optional; else a sample sales database"
        yield Field("SQLite file", LineInput(data, id="data", placeholder=sample, suggester=PathSuggester()))
        yield self.status

    async def save(self) -> None:
        settings = LocalSettings(*(self.value(id).strip() or None for id in LocalSettings._fields))
        key = self.value("key").strip()
        await save_local_model(settings)
        self.close((local_target(settings), Secrets({Secret.API_KEY: key} if key and settings.url else {})))
