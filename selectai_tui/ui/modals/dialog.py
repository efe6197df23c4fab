"""The frame that every dialog shares, and the two plain questions.

From a worker: `if await app.push_screen_wait(Confirm(...))`.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.geometry import Size
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Button, Static

from selectai_tui.core.text import one_line, printable
from selectai_tui.ui.keys import DIALOG, Key
from selectai_tui.ui.widgets.hints import Hints

Result = TypeVar("Result")

_BUTTONS_IN_A_ROW = 64  # Columns.

ENTER = Key("enter", "enter", "Choose", "")  # Only a hint: fields and buttons take Enter themselves.


class Paragraph(Static):
    """Text that is never read as markup. Classes: muted, warning, error, quote."""

    def __init__(self, text: str = "", *, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(Content(printable(text)), id=id, classes=classes)

    def show(self, text: str) -> None:
        self.update(Content(printable(text)))


class Dialog(ModalScreen[Result | None]):
    """A titled box with a footer. Subclasses write `compose_body` and end with `close(result)`."""

    DEFAULT_CSS = """
    Dialog {
        align: center middle;
        background: $background 60%;
        &:ansi, &.see-through { background: transparent; }
        #dialog {
            width: 72; max-width: 95%; height: auto; max-height: 100%; padding: 1 2 0 2;
            overflow-y: auto; scrollbar-size-vertical: 1;
            background: $surface; border: round $border; border-title-style: bold;
        }
        #dialog > Hints { margin-top: 1; padding: 0; }
        ProgressBar, Bar { width: 1fr; }
        Bar > .bar--bar, Bar > .bar--complete { color: $primary; background: $border-blurred; }
        .muted { color: $text-muted; }
        .warning { color: $warning; }
        .success { color: $success; }
        .progress { color: $primary; }
        .error { color: $error; }
        .quote { margin: 1 0; padding-left: 1; border-left: outer $border-blurred; }
        .buttons { height: 1; margin-top: 1; align-horizontal: right; }
        .buttons.stacked { layout: vertical; height: auto; }
        .buttons.stacked Button { width: 100%; margin-left: 0; }
        .buttons Button {
            min-width: 10; margin-left: 2; background: $foreground 12%; color: $foreground; text-style: none;
            &.danger { color: $error; }
            &:focus { background: $surface; color: $primary; text-style: bold reverse; background-tint: 0%; }
            &.danger:focus { color: $error; }
            &:ansi { background: ansi_default; }
        }
    }
    """
    BINDINGS = DIALOG.bindings()

    def __init__(self, title: str, hints: Sequence[Key] = ()) -> None:
        super().__init__()
        self._heading = title
        self._hints = [*hints, *DIALOG.pick("close")] if all(k.id != "close" for k in hints) else hints

    @property
    def unsaved(self) -> str:
        """What closing it would lose, as a sentence."""
        return ""

    def compose_body(self) -> Iterable[Widget]:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        with Vertical(id="dialog") as box:
            box.border_title = Content(one_line(self._heading))
            for widget in self.compose_body():
                if widget.has_class("buttons") and self.app.size.width < _BUTTONS_IN_A_ROW:
                    widget.add_class("stacked")
                yield widget
            yield Hints(self._hints)

    def close(self, result: Result | None = None) -> None:
        """Safe to repeat: a key that is held down must not close the screen beneath."""
        if self.is_active:
            self.dismiss(result)

    def action_close(self) -> None:
        self.close()

    def action_next_field(self) -> None:
        self.focus_next()

    def action_previous_field(self) -> None:
        self.focus_previous()


class _Button(Button):
    def render(self) -> Content:
        """Where there is no shade to give it a shape, it has brackets."""
        return Content(f"[ {self.label} ]" if self.app.current_theme.ansi else str(self.label))

    def get_content_width(self, container: Size, viewport: Size) -> int:
        return self.render().cell_length + 2


def button(label: str, *, id: str | None = None, danger: bool = False) -> Button:
    """A one-row button. It belongs in a `Horizontal(classes="buttons")`."""
    made = _Button(Content(one_line(label)), id=id, classes="danger" if danger else "", compact=True)
    made.active_effect_duration = 0
    return made


class Choose(Dialog[Result]):
    """A question with a button for each answer. It opens on the first, which should be harmless.

    `body` is a sentence or some widgets; `danger` names the label that destroys something.
    """

    AUTO_FOCUS = "Button"

    def __init__(
        self, title: str, body: str | Sequence[Widget], answers: Mapping[str, Result], *, danger: str = ""
    ) -> None:
        super().__init__(title, [*DIALOG.pick("next_field"), ENTER])
        self._body = [Paragraph(body)] if isinstance(body, str) else body
        self._answers = {button(label, danger=label == danger): value for label, value in answers.items()}

    def compose_body(self) -> Iterable[Widget]:
        yield from self._body
        yield Horizontal(*self._answers, classes="buttons")

    def on_button_pressed(self, event: Button.Pressed) -> None:
        self.close(self._answers[event.button])


class Confirm(Choose[bool]):
    """Opens on Cancel. Only moving to the other button agrees, so no typed word can."""

    def __init__(self, title: str, body: str | Sequence[Widget], agree: str = "Delete") -> None:
        super().__init__(title, body, {"Cancel": False, agree: True}, danger=agree)
