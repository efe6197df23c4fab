"""The clean-up screen's filters."""

from __future__ import annotations

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widgets import Label

from selectai_tui.core.cleanup import Filters
from selectai_tui.core.errors import InvalidInput
from selectai_tui.core.records import Action
from selectai_tui.core.search import TOO_SHORT, long_enough
from selectai_tui.ui.history.choices import checkbox, one_of
from selectai_tui.ui.modals.form import LineInput, NameSuggester, field_text


class FilterBar(Vertical):
    DEFAULT_CSS = """
    FilterBar {
        height: auto; padding: 0 1;
        border: round $border-blurred; border-title-color: $text-muted;
        &:focus-within { border: round $border; border-title-color: $primary; border-title-style: bold; }
        Horizontal { height: auto; }
        .rest { width: auto; }
        &.narrow > Horizontal { layout: vertical; }
        &.narrow Label.second, &.narrow #refused { margin-left: 0; }
        .lead { width: auto; }
        #what { width: 1fr; }
        Label { color: $text-muted; margin: 0 1 0 2; }
        Label.first { width: 4; margin: 0 1 0 0; }
        #scope { margin-left: 1; }
        LineInput#profile { width: 14; }
        LineInput#days { width: 8; }
        #action, #secrets, #refused, #repeated { margin-left: 2; }
    }
    """

    def __init__(self, conversation_id: str | None, profiles: Sequence[str]) -> None:
        super().__init__()
        self.border_title = "Clean up"
        scopes: dict[str, str | None] = {"this chat": conversation_id} if conversation_id else {}
        actions: dict[str, str | None] = {
            "any action": None,
            **{action.value: action.value for action in Action},
        }
        names = NameSuggester([field_text(name) for name in profiles])
        self.text = LineInput(id="text", placeholder="in a prompt or reply")
        self._profile = LineInput(id="profile", placeholder="any", suggester=names)
        self._days = LineInput(id="days", placeholder="days")
        self._scope = one_of(scopes | {"all chats": None}, "scope")
        self._scope.disabled = not conversation_id
        self._action = one_of(actions, "action")
        self._flags = [checkbox(label) for label in ("Refused", "Repeated", "Secrets")]

    def compose(self) -> ComposeResult:
        with Horizontal():
            yield Horizontal(Label("Text", classes="first"), self.text, id="what")
            yield Horizontal(
                Label("Profile", classes="second"),
                self._profile,
                Label("Older than"),
                self._days,
                classes="rest",
            )
        with Horizontal():
            yield Horizontal(Label("In", classes="first"), self._scope, self._action, classes="lead")
            yield Horizontal(*self._flags, classes="rest")

    def read(self) -> Filters:
        """Raises `InvalidInput` while a field is unfinished."""
        text = self.text.value  # Its spaces count: "order 7 " must not select order 70.
        profile, days = self._profile.value.strip(), self._days.value.strip()
        if text and not long_enough(text.strip()):
            raise InvalidInput(TOO_SHORT)
        if days and not (days.isdecimal() and len(days) < 10):
            raise InvalidInput("The age must be a whole number of days.")
        refused, repeated, secrets = (flag.value for flag in self._flags)
        age = int(days) if days else None
        return Filters(
            self._scope.value,
            text or None,
            self._action.value,
            profile or None,
            age,
            refused,
            repeated,
            secrets,
        )
