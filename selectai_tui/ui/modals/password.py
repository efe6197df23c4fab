"""Asking for a password that the keyring could not give."""

from __future__ import annotations

from collections.abc import Iterable

from textual.widget import Widget

from selectai_tui.connecting import PasswordNeeded
from selectai_tui.ui.modals.dialog import Paragraph
from selectai_tui.ui.modals.form import Field, Form, LineInput


class PasswordForm(Form[str]):
    DEFAULT_CSS = "PasswordForm Field { margin: 1 0; }"

    def __init__(self, needed: PasswordNeeded) -> None:
        super().__init__("Log in", "Connect")
        self._needed = needed

    def compose_body(self) -> Iterable[Widget]:
        needed = self._needed
        yield Paragraph(f"✗ {needed}", classes="error") if needed.rejected else Paragraph(needed.title)
        yield Field(needed.secret.capitalize(), LineInput(id="secret", password=True))
        if "keyring" not in needed.title:  # Otherwise it has just said why the keyring cannot be used.
            yield Paragraph("Once it works, it is saved in your keyring if that is secure.", classes="muted")

    async def save(self) -> None:
        if self.value("secret"):
            self.close(self.value("secret"))
