"""The form for a conversation's attributes, checked as you type."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterable, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from textual.app import App
from textual.widget import Widget
from textual.widgets import Input

from selectai_tui.core.attributes import MAX_LENGTH, TITLE_BYTES, check_attributes
from selectai_tui.core.errors import InvalidInput
from selectai_tui.core.records import DEFAULT_LENGTH, Attributes, expiry
from selectai_tui.core.text import plural, utf8_size
from selectai_tui.core.workspace import Workspace
from selectai_tui.ui.modals.dialog import Confirm, Paragraph
from selectai_tui.ui.modals.form import Field, Form, LineInput, field_text
from selectai_tui.ui.when import long_date

_FIELDS = {
    "title": ("Title", "the model writes one"),
    "description": ("Description", "the model writes one"),
    "retention_days": ("Retention, days", "0 keeps it"),
    "conversation_length": ("Length, turns", f"the profile's, else {DEFAULT_LENGTH}"),
}


class AttributesForm(Form[bool]):
    """`created` has a time for each conversation that is edited; `store` gets only what was changed."""

    def __init__(
        self,
        title: str,
        before: Attributes,
        created: Sequence[datetime],
        store: Callable[[Attributes], Awaitable[object]],
        only: Sequence[str] = tuple(_FIELDS),
    ) -> None:
        super().__init__(title)
        self._before = {name: field_text(str(before.given().get(name, ""))) for name in only}
        self._created = created
        self._store = store

    def compose_body(self) -> Iterable[Widget]:
        for name, text in self._before.items():
            label, placeholder = _FIELDS[name]
            yield Field(label, LineInput(text, id=name, placeholder=placeholder))
            yield Paragraph(self._note(name, text), id=f"{name}-note", classes="note")
        yield self.status

    def on_input_changed(self, event: Input.Changed) -> None:
        name = event.input.id or ""
        note = self.query_one(f"#{name}-note", Paragraph)
        try:
            self._change(name)
        except InvalidInput as error:
            note.set_classes("note error").show(f"✗ {error}")
        else:
            note.set_classes("note").show(self._note(name, event.value))

    async def save(self) -> None:
        values = {name: value for name in self._before if (value := self._change(name)) is not None}
        changes = Attributes(**values)
        if due := self._due(changes.retention_days):
            which = "This conversation is" if len(self._created) == 1 else f"{due:,} of these are"
            question = (
                f"{which} older than {plural(changes.retention_days or 0, 'day')}. Retention counts "
                "from creation, so the database may remove it, with every turn, at any moment."
            )
            if not await self.app.push_screen_wait(Confirm("Let it expire?", question, "Let it expire")):
                return
        self.say("Saving…")
        await self._store(changes)
        self.close(True)

    def _change(self, name: str) -> Any:
        """The field's new value, checked, or None if it is as it was."""
        text = self.value(name).strip()
        if text == self._before[name].strip():
            return None
        if not text:
            raise InvalidInput("A value that is set cannot be cleared.", "Give a replacement.")
        is_number = name in ("retention_days", "conversation_length") and text.isdecimal() and len(text) < 10
        value: Any = int(text) if is_number else text
        check_attributes(Attributes(**{name: value}))
        return value

    def _due(self, days: int | None) -> int:
        now = datetime.now(UTC)
        return sum((expiry(created, days) or now + timedelta(1)) <= now for created in self._created)

    def _note(self, name: str, text: str) -> str:
        if name == "title":
            return f"{utf8_size(text)} of {TITLE_BYTES} bytes" if text else ""
        if name == "conversation_length":
            return f"Recent turns sent to the model, 1 to {MAX_LENGTH}"
        if name != "retention_days" or not text.strip():
            return ""
        days = int(text)
        if (first := expiry(min(self._created), days)) is None:
            return "Kept until you drop it"
        if self._due(days):
            return f"Due for removal since {long_date(first)}"
        return f"{'Expires' if len(self._created) == 1 else 'The first expires'} about {long_date(first)}"


async def edit_attributes(app: App[Any], workspace: Workspace, conversation_id: str) -> bool:
    """From a worker. Whether it was saved."""
    info = workspace.info(conversation_id) or await workspace.backend.get_conversation(conversation_id)
    form = AttributesForm(
        "Edit conversation",
        info.attributes,
        [info.created],
        lambda changes: workspace.set_attributes(conversation_id, changes),
    )
    return bool(await app.push_screen_wait(form))
