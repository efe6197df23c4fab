"""The prompt that is being written in a chat."""

from __future__ import annotations

import zlib

from selectai_tui.core.gaps import with_same_gaps
from selectai_tui.core.records import Action, Turn


def tag(prompt: str) -> int:
    """Enough to tell a few prompts apart, and too little to give one away from a saved draft."""
    return zlib.crc32(prompt.strip().encode(errors="replace")) % 1024


class Drafting:
    def __init__(self) -> None:
        self.draft = ""
        self.chosen_action = Action.CHAT
        self._returned = ""  # What is left, at the draft's start, of text that was put back.
        self._returned_action: Action | None = None
        self.recalled = False  # The draft is an earlier prompt, unedited, and so is not for the disk.
        self.origin: int | None = None  # The `tag` of the earlier prompt that it was made from.
        self.revising: Turn | None = None  # The turn that it is meant to replace.
        self.queued = False  # Enter came before it could be sent.

    @property
    def action(self) -> Action:
        return self.draft_action or self.chosen_action

    @property
    def draft_action(self) -> Action | None:
        """Came with text that was put back, and goes with it."""
        is_there = self._returned.strip() and self.draft.startswith(self._returned)
        return self._returned_action if is_there else None

    @property
    def draft_action_reach(self) -> int:
        """How many of the draft's first characters it goes with."""
        return len(self._returned) if self.draft_action else 0

    def choose_action(self, action: Action) -> None:
        self.chosen_action, self._returned_action = action, None

    def write(self, text: str, *, recalled: bool = False, undone: bool = False) -> None:
        if not (self.draft_action or undone):
            self._returned_action = None
        self._returned = self._returned_part(text) if self._returned_action else ""
        self.draft, self.recalled = text, recalled
        self.origin = (tag(text) if recalled else self.origin) if text else None

    def _returned_part(self, edited: str) -> str:
        if self._returned.strip() and edited.startswith(self._returned):
            return self._returned
        added = self.draft.removeprefix(self._returned).lstrip()
        return "" if added.endswith(edited) else edited.removesuffix(added)

    def give_back(self, text: str, action: Action | None, reach: int | None = None) -> None:
        """Put `text` in the draft, ahead of anything typed since. `action` goes with `text[:reach]`."""
        if text and not self.holds_block(text):
            self.write(f"{text}\n\n{self.draft}" if self.draft.strip() else text)
        if text:
            self._returned, self._returned_action = text[:reach], action
        self.recalled = False

    def holds_block(self, text: str) -> bool:
        """Whether `text` stands in the draft as `give_back` leaves it."""
        return self.draft == text or self.draft.startswith(f"{text}\n\n")

    def replace_in_draft(self, before: str, after: str) -> None:
        """For an edit made elsewhere, during which a prompt may have come back or a secret been cut."""
        if before not in self.draft:
            merged = with_same_gaps(after, before, self.draft)
            self.write("\n\n".join(filter(None, (self.draft, after))) if merged is None else merged)
            return
        head, _, tail = self.draft.rpartition(before) if before else (self.draft, "", "")
        self.write(head + after + tail if before or not head else f"{head}\n\n{after}")

    def take_from_draft(self, text: str) -> None:
        """Remove what the draft was a moment ago, leaving anything that was typed after it."""
        self.write(self.draft[len(text) + 2 :] if self.holds_block(text) else self.draft.removeprefix(text))
        self.revising = self._returned_action = None
