"""Dialogs made of one-row fields. A form opens on its first field, and Enter saves it."""

from __future__ import annotations

import os
from collections.abc import Coroutine, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from textual import events
from textual.containers import Horizontal
from textual.content import Content
from textual.message import Message
from textual.suggester import Suggester
from textual.widgets import Input, Static
from textual.worker import Worker

from selectai_tui.core.errors import explain
from selectai_tui.core.text import printable
from selectai_tui.core.threads import in_daemon_thread
from selectai_tui.ui.keys import DIALOG, Key
from selectai_tui.ui.modals.dialog import ENTER, Dialog, Paragraph

Result = TypeVar("Result")


def field_text(text: str) -> str:
    return printable(text).replace("\n", " ").replace("\t", " ")


class LineInput(Input):
    """A one-row input that takes a paste whole; Textual's keeps only its first line."""

    DEFAULT_CSS = """
    LineInput.-textual-compact {
        width: 1fr; padding: 0 1; background: $foreground 7%;
        &:focus { background: $foreground 14%; background-tint: 0%; }
        &:ansi { background: ansi_default; text-style: underline; }
    }
    """

    class Pasted(Message):
        def __init__(self, input: LineInput) -> None:
            super().__init__()
            self.input = input

    def __init__(
        self,
        value: str = "",
        *,
        id: str | None = None,
        placeholder: str = "",
        password: bool = False,
        suggester: Suggester | None = None,
    ) -> None:
        super().__init__(
            field_text(value), placeholder, password=password, suggester=suggester, id=id, compact=True
        )
        self.cursor_blink = False

    def on_paste(self, event: events.Paste) -> None:
        event.prevent_default()
        event.stop()
        self.replace(field_text(event.text.strip("\r\n")), *sorted(self.selection))
        self.post_message(self.Pasted(self))


class PathSuggester(Suggester):
    """Completes a path; the right arrow accepts."""

    def __init__(self) -> None:
        super().__init__(use_cache=False, case_sensitive=True)

    async def get_suggestion(self, value: str) -> str | None:
        return await in_daemon_thread(self._complete, value)

    @staticmethod
    def _complete(value: str) -> str | None:
        folder, start = os.path.split(value)
        with suppress(OSError, ValueError, RuntimeError):
            found = (path for path in Path(folder).expanduser().iterdir() if path.name.startswith(start))
            if path := min((path for path in found if start or path.name[0] != "."), default=None):
                return value + path.name[len(start) :] + (os.sep if path.is_dir() else "")
        return None


class Field(Horizontal):
    """A label and its input."""

    DEFAULT_CSS = """
    Field {
        height: 1;
        & > Static { width: 17; color: $text-muted; }
        &:focus-within > Static { color: $primary; text-style: bold; }
    }
    """

    def __init__(self, label: str, field: Input) -> None:
        super().__init__(Static(Content(label)), field)


class Form(Dialog[Result]):
    """Subclasses yield `self.status` among their fields, and write `save`."""

    DEFAULT_CSS = """
    Form .note { margin-left: 18; min-height: 1; color: $text-muted; }
    Form .note.error { color: $error; }
    Form .note.warning { color: $warning; }
    """
    AUTO_FOCUS = "Input"

    def __init__(self, title: str, save_label: str = "Save", *, hints: Sequence[Key] = ()) -> None:
        super().__init__(title, hints or [ENTER._replace(label=save_label), *DIALOG.pick("next_field")])
        self.status = Paragraph(classes="status")
        self._attempt: Worker[None] | None = None

    async def save(self) -> None:
        """Check, act and close. An error is shown in the form, which keeps what was typed."""
        raise NotImplementedError

    def value(self, id: str) -> str:
        return self.query_one(f"#{id}", Input).value

    def say(self, text: str, kind: str = "muted") -> None:
        self.status.set_classes(f"status {kind}")
        self.status.show(text)
        self.status.scroll_visible(animate=False)

    def attempt(self, work: Coroutine[Any, Any, None]) -> None:
        """One at a time, so that a key pressed repeatedly acts once. Closing the form cancels it."""

        async def guarded() -> None:
            try:
                await work
            except Exception as error:
                self.say(f"✗ {explain(error)}", "error")

        if self._attempt and not self._attempt.is_finished:
            work.close()
        else:
            self._attempt = self.run_worker(guarded(), description="form")

    def stop_attempt(self) -> bool:
        """Whether there was one to stop."""
        if self._attempt is None or self._attempt.is_finished:
            return False
        self._attempt.cancel()
        return True

    def on_input_submitted(self) -> None:
        self.attempt(self.save())
