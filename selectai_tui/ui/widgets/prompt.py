"""Where the prompt is written."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from rich.text import Text
from textual import events
from textual.document._document import EditResult
from textual.document._edit import Edit
from textual.widgets import TextArea

from selectai_tui.core.text import printable
from selectai_tui.ui.keys import PROMPT

# Wrapping more than this would hold up every key. Such a text is held aside, and one private-use
# character stands for it, which no edit can cut in two.
_FOLD_OVER = 20_000
_FIRST_TOKEN = 0x10F000
_TOKEN = re.compile("[\U0010f000-\U0010fffd]")


class Editor(TextArea):
    """Keeps its text exact, but never hands a control character to the terminal."""

    def get_line(self, line_index: int) -> Text:
        line = self.document.get_line(line_index)
        if not line.isprintable():
            line = "".join("▣" if _TOKEN.match(c) else c if printable(c) == c else "�" for c in line)
        return Text(line, end="", no_wrap=True)

    def find_matching_bracket(self, bracket: str, search_from: tuple[int, int]) -> None:
        """Not worth a scan of the whole text at each key."""


class PromptBox(Editor):
    BINDINGS = PROMPT.bindings()

    def __init__(
        self, on_edit: Callable[[str, bool, bool], None], earlier_prompts: Callable[[], Sequence[str]]
    ) -> None:
        """`on_edit(text, recalled, undone)` is a call, not a message, so that the draft is never stale."""
        super().__init__(classes="pane", highlight_cursor_line=False)
        self.cursor_blink = False
        self._on_edit = on_edit
        self._earlier_prompts = earlier_prompts
        self._folded: list[str] = []
        self._recalled: int | None = None
        self.whole_text = ""

    @property
    def folded_size(self) -> int:
        """How many characters are held aside."""
        return len(self.whole_text) - len(self.text)

    def show(self, text: str) -> None:
        """Replace the text, and forget what undo would bring back."""
        self._folded, self._recalled, self.whole_text = [], None, text
        self.load_text(self._fold(text))
        self.move_cursor(self.document.end)

    def edit(self, edit: Edit) -> EditResult:
        if (edit.top, edit.bottom) == ((0, 0), self.document.end) and edit.text and self.whole_text:
            self._on_edit("", False, False)  # What is typed over everything is a new draft.
        result = super().edit(edit)
        self._edited()
        return result

    def undo(self) -> None:
        super().undo()
        self._edited(undone=True)

    def redo(self) -> None:
        super().redo()
        self._edited()

    def on_paste(self, event: events.Paste) -> None:
        event.prevent_default()
        event.stop()
        text = event.text.replace("\r\n", "\n").replace("\r", "\n")
        self.replace(self._fold(text, len(self.text)), *self.selection, maintain_selection_offset=False)
        self.call_after_refresh(self.scroll_cursor_visible)

    def action_new_line(self) -> None:
        self.replace("\n", *self.selection, maintain_selection_offset=False)

    def action_earlier_prompt(self) -> None:
        # A draft is never replaced: recalling starts only from an empty prompt.
        may_recall = self._recalled is not None or not self.whole_text
        if may_recall and self.navigator.is_first_wrapped_line(self.cursor_location):
            self._recall(0 if self._recalled is None else self._recalled + 1)
        else:
            self.action_cursor_up()

    def action_later_prompt(self) -> None:
        if self._recalled is not None and self.navigator.is_last_wrapped_line(self.cursor_location):
            self._recall(self._recalled - 1)
        else:
            self.action_cursor_down()

    def _recall(self, index: int) -> None:
        prompts = self._earlier_prompts()
        if index < len(prompts):
            self.show(prompts[index] if index >= 0 else "")
            self._recalled = index if index >= 0 else None
            self._on_edit(self.whole_text, index >= 0, False)

    def _fold(self, text: str, present: int = 0) -> str:
        if len(text) + present <= _FOLD_OVER or len(text) < _FOLD_OVER // 20:
            return _TOKEN.sub(lambda token: self._hold(token[0]), text)
        return self._hold(text)

    def _hold(self, text: str) -> str:
        self._folded.append(text)
        return chr(_FIRST_TOKEN + len(self._folded) - 1)

    def _unfold(self, token: re.Match[str]) -> str:
        index = ord(token[0]) - _FIRST_TOKEN
        return self._folded[index] if index < len(self._folded) else token[0]

    def _edited(self, *, undone: bool = False) -> None:
        self._recalled, self.whole_text = None, _TOKEN.sub(self._unfold, self.text)
        self._on_edit(self.whole_text, False, undone)
