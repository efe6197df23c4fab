"""One-row options that Space or a click changes."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Generic, TypeVar

from textual.content import Content
from textual.message import Message
from textual.widgets import Static

from selectai_tui.ui.history.keys import CHOICE

Value = TypeVar("Value")


class Choice(Static, Generic[Value], can_focus=True):
    """Goes round `options`, which maps what is shown to what it means."""

    DEFAULT_CSS = """
    Choice { width: auto; height: 1; color: $foreground; }
    Choice:focus { color: $primary; text-style: bold reverse; }
    """
    BINDINGS = CHOICE.bindings()
    ALLOW_SELECT = False

    class Changed(Message):
        pass

    def __init__(self, options: Mapping[str, Value], *, id: str | None = None) -> None:
        self._options = list(options.items())
        super().__init__(Content(self._options[0][0]), id=id)

    @property
    def value(self) -> Value:
        return self._options[0][1]

    def action_next_option(self) -> None:
        self._options.append(self._options.pop(0))
        self.update(Content(self._options[0][0]))
        self.post_message(self.Changed())

    def on_click(self) -> None:
        self.action_next_option()


def one_of(options: Mapping[str, Value], id: str) -> Choice[Value]:
    width = max(map(len, options))
    return Choice({f"‹ {label} ›".ljust(width + 4): value for label, value in options.items()}, id=id)


def checkbox(label: str) -> Choice[bool]:
    return Choice({f"[ ] {label}": False, f"[x] {label}": True}, id=label.lower())
