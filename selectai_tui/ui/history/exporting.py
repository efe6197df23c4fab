"""Asking where and how to export, and doing it."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Container, Iterable, Sequence
from pathlib import Path
from typing import Any

from textual.app import App
from textual.containers import Horizontal
from textual.widget import Widget
from textual.widgets import Label

from selectai_tui.core.backend import Backend
from selectai_tui.core.errors import InvalidInput
from selectai_tui.core.export import Exported, Format, export_conversations
from selectai_tui.core.files import typed_path
from selectai_tui.core.records import ConversationInfo, Turn
from selectai_tui.core.text import one_line, plural
from selectai_tui.core.workspace import Workspace
from selectai_tui.ui.history.choices import one_of
from selectai_tui.ui.modals.dialog import Paragraph
from selectai_tui.ui.modals.form import Field, Form, LineInput

DEFAULT_FOLDER = str(Path("~", "selectai-exports"))

Listing = Callable[[], Awaitable[Sequence[ConversationInfo]]]


class ExportForm(Form[bool]):
    DEFAULT_CSS = """
    ExportForm #format-row { height: 1; }
    ExportForm #format-row Label { width: 18; color: $text-muted; }
    """

    def __init__(self, what: str, backend: Backend, listing: Listing, only: Container[str] | None) -> None:
        super().__init__(f"Export {what}", "Export")
        self._backend, self._listing, self._only = backend, listing, only
        self._format = one_of({"Markdown": Format.MARKDOWN, "JSON": Format.JSON}, "format")

    def compose_body(self) -> Iterable[Widget]:
        yield Field("Folder", LineInput(DEFAULT_FOLDER, id="folder"))
        yield Paragraph("A new, private file for each conversation", classes="note")
        yield Horizontal(Label("Format"), self._format, id="format-row")
        yield Paragraph("Space changes it. Secrets are not masked.", classes="note")
        yield self.status

    def key_enter(self) -> None:
        """On the format too."""
        self.attempt(self.save())

    async def save(self) -> None:
        if not (typed := self.value("folder").strip("\"' ")):
            raise InvalidInput("There is no folder.", "Type its path.")
        app, folder, done = self.app, typed_path(typed), Exported()

        def show(progress: Exported) -> None:
            nonlocal done
            done = progress
            self.say(f"Exporting… {len(done.files):,} of {len(conversations):,}")

        self.say("Exporting…")
        conversations = await self._listing()
        try:
            await export_conversations(
                self._backend, conversations, folder, self._format.value, only=self._only, on_progress=show
            )
        except (asyncio.CancelledError, Exception):
            if done.files:
                app.notify(f"Stopped early. {done.summary}", severity="warning")
            raise
        app.notify(f"{done.summary}\n{one_line(str(done.files[0]) if len(done.files) == 1 else typed)}")
        self.close(True)


async def export_flow(app: App[Any], backend: Backend, conversations: Sequence[ConversationInfo]) -> bool:
    """From a worker. Whether everything was written."""

    async def listing() -> Sequence[ConversationInfo]:
        return conversations

    if not conversations:
        app.notify("There is nothing to export yet.")
        return False
    what = plural(len(conversations), "conversation")
    return bool(await app.push_screen_wait(ExportForm(what, backend, listing, None)))


async def export_turns_flow(app: App[Any], workspace: Workspace, turns: Sequence[Turn]) -> bool:
    """The turns are read again, since a list holds only the start of each reply."""

    async def listing() -> Sequence[ConversationInfo]:
        ids = {turn.conversation_id for turn in turns}
        return [info for info in await workspace.backend.list_conversations() if info.id in ids]

    form = ExportForm(plural(len(turns), "turn"), workspace.backend, listing, {turn.id for turn in turns})
    return bool(await app.push_screen_wait(form))
