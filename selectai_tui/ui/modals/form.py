"""Dialogs made of one-row fields. A form opens on its first field, and Enter saves it."""

from __future__ import annotations

import os
from collections.abc import Coroutine, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from rich.cells import cell_len
from rich.segment import Segment
from textual import events
from textual.binding import Binding
from textual.containers import Horizontal
from textual.content import Content
from textual.message import Message
from textual.strip import Strip
from textual.suggester import Suggester, SuggestFromList
from textual.widgets import Input, Static
from textual.worker import Worker

from selectai_tui.core.errors import explain
from selectai_tui.core.files import expanded
from selectai_tui.core.text import printable
from selectai_tui.core.threads import in_daemon_thread
from selectai_tui.ui.keys import DIALOG, Key
from selectai_tui.ui.modals.dialog import ENTER, Dialog, Paragraph
from selectai_tui.ui.strips import to_strip
from selectai_tui.ui.themes import palette_of

Result = TypeVar("Result")

_COMPLETES = " tab completes"


def field_text(text: str) -> str:
    return printable(text).replace("\n", " ").replace("\t", " ")


class LineInput(Input):
    """A one-row input that takes a paste whole; Textual's keeps only its first line."""

    DEFAULT_CSS = """
    LineInput.-textual-compact {
        width: 1fr; padding: 0 1; background: transparent;
        &:focus { background: $foreground 12%; background-tint: 0%; }
        &:ansi { background: ansi_default; }
    }
    """
    BINDINGS = [Binding("tab", "complete")]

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

    @property
    def _can_complete(self) -> bool:
        return self.has_focus and self.cursor_at_end and len(self._suggestion) > len(self.value) > 0

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "complete" or self._can_complete

    def action_complete(self) -> None:
        self.value = self._suggestion
        self.cursor_position = len(self.value)

    def render_line(self, y: int) -> Strip:
        """The empty part is ruled, as on paper, which shows a field's extent without any colour."""
        strip, theme = super().render_line(y), self.app.current_theme
        used = max(cell_len(strip.text.rstrip()), cell_len(self.value))
        used += 1 if used or self.has_focus else 0  # For the cursor.
        if (room := self.size.width - used) <= 0:
            return strip
        palette = palette_of(theme)
        hint = _COMPLETES if self._can_complete and room >= len(_COMPLETES) else ""
        rule = " " if self.has_focus and not theme.ansi else "▁"
        rest = Segment(rule * (room - len(hint)), palette.faint), Segment(hint, palette.muted)
        return Strip.join([strip.crop(0, used), to_strip(rest, room, self.rich_style)])

    def on_paste(self, event: events.Paste) -> None:
        event.prevent_default()
        event.stop()
        self.replace(field_text(event.text.strip("\r\n")), *sorted(self.selection))
        self.post_message(self.Pasted(self))


class NameSuggester(SuggestFromList):
    """Completes one of some names. A whole one is left alone, so that Tab moves on."""

    def __init__(self, names: Sequence[str]) -> None:
        super().__init__(names, case_sensitive=False)
        self._whole = {name.casefold() for name in names}

    async def get_suggestion(self, value: str) -> str | None:
        return None if value in self._whole else await super().get_suggestion(value)


class PathSuggester(Suggester):
    """Completes a folder, or a file with this suffix. One that exists is left alone, so that Tab moves on."""

    def __init__(self, suffix: str = "") -> None:
        super().__init__(use_cache=False, case_sensitive=True)
        self._suffix = suffix

    async def get_suggestion(self, value: str) -> str | None:
        return await in_daemon_thread(self._complete, value)

    def _complete(self, value: str) -> str | None:
        folder, start = os.path.split(value)
        with suppress(OSError, ValueError):
            found = (path for path in expanded(folder).iterdir() if path.name.startswith(start))
            fitting = (path for path in found if path.name.lower().endswith(self._suffix) or path.is_dir())
            if start and (path := min(fitting, default=None)) and path.name != start:
                return value + path.name[len(start) :] + (os.sep if path.is_dir() else "")
        return None


class Field(Horizontal):
    """A label and its input."""

    DEFAULT_CSS = """
    Field {
        height: 1;
        & > Static { width: 17; color: $text-muted; }
        & > Static.current { color: $primary; text-style: bold; }
    }
    """

    def __init__(self, label: str, field: Input, *, id: str | None = None) -> None:
        self._label, self._field = Static(Content(label)), field
        super().__init__(self._label, field, id=id)

    def on_mount(self) -> None:
        # Textual does not restyle the label for a :focus-within rule.
        self.watch(self._field, "has_focus", self._mark)

    def _mark(self, focused: bool) -> None:
        self._label.set_class(focused, "current")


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
