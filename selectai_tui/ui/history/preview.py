"""A turn's text beside the list, opened at its first secret or hit."""

from __future__ import annotations

import asyncio
from contextlib import suppress

from rich.segment import Segment
from rich.style import Style
from textual.content import Content

from selectai_tui.core.cleanup import Found
from selectai_tui.core.errors import SelectAIError
from selectai_tui.core.records import Turn, TurnFilter
from selectai_tui.core.secrets import MASK, Secret, find_in_turn
from selectai_tui.core.text import one_line
from selectai_tui.core.workspace import Workspace
from selectai_tui.drawing.lines import BOLD, Line, drawable, wrap
from selectai_tui.drawing.palette import Palette
from selectai_tui.ui.history.marking import with_hits
from selectai_tui.ui.history.paging import TYPING_PAUSE
from selectai_tui.ui.themes import palette_of
from selectai_tui.ui.when import clock
from selectai_tui.ui.widgets.pager import Pager

_SHOWN_CHARACTERS = 50_000
_UNDERLINE = Style(underline=True)


class Preview(Pager):
    DEFAULT_CSS = "Preview { padding-left: 1; }"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__([])
        self.add_class("pane")
        self.border_title = "Preview"
        self._workspace = workspace
        self._found: Found | None = None
        self._whole: Turn | None = None
        self._wanted = ""
        self._laid_out_for = 0
        self._revealed = False

    def show(self, found: Found | None, wanted: str) -> None:
        if found is not self._found:
            self._found, self._wanted, self._revealed = found, wanted, False
            self._whole = found.turn if found and found.whole else None
            self.border_title = Content(found.title if found else "Preview")
            self._load()

    def toggle_secrets(self) -> None:
        self._revealed = not self._revealed
        self._load()

    def on_resize(self) -> None:
        if self._laid_out_for != self.size.width:
            self._laid_out_for = self.size.width
            self._load()

    def _load(self) -> None:
        self.border_subtitle = "secrets shown" if self._revealed else ""
        self.run_worker(self._draw_whole, exclusive=True, description="preview")  # type: ignore[arg-type]

    async def _draw_whole(self) -> None:
        found = self._found
        await self._draw(self._whole or (found.turn if found else None))
        if found and not self._whole:
            await asyncio.sleep(TYPING_PAUSE)  # No query for the rows that the cursor only passes.
            where = TurnFilter(found.turn.conversation_id, id_prefix=found.turn.id)
            with suppress(SelectAIError):  # The start of the reply stays, with its ellipsis.
                reading = self._workspace.start(self._workspace.backend.list_turns(where, limit=1))
                for turn in await asyncio.shield(reading):
                    self._whole = turn
                    await self._draw(turn)

    async def _draw(self, turn: Turn | None) -> None:
        palette, width = palette_of(self.app.current_theme), self.size.width - self.MARGIN
        lines, first = await asyncio.to_thread(self._lay_out, turn, width, palette) if turn else ([], 0)
        self.set_paragraphs(lines, 0 if first < self.size.height else first - 1)

    def _lay_out(self, turn: Turn, width: int, palette: Palette) -> tuple[list[Line], int]:
        facts = " · ".join(
            one_line(part) for part in (turn.action, turn.profile, clock(turn.created)) if part
        )
        in_prompt, in_reply, _ = find_in_turn(turn)
        runs = [
            Segment("You", palette.primary + BOLD),
            Segment(f" · {facts}\n", palette.muted),
            *self._runs(turn.prompt, in_prompt, palette),
            Segment("\n\nReply\n", palette.secondary + BOLD),
            *self._runs(turn.response, in_reply, palette),
        ]
        lines = wrap(runs, width)
        marked = (n for n, line in enumerate(lines) if any(run.style and run.style.underline for run in line))
        return lines, next(marked, 0)

    def _runs(self, text: str, secrets: list[Secret], palette: Palette) -> Line:
        runs, end = [], 0
        for secret in (s for s in secrets if s.start < _SHOWN_CHARACTERS):
            shown = drawable(text[secret.start : secret.end]) if self._revealed else MASK
            runs += with_hits(drawable(text[end : secret.start]), self._wanted, palette.text, palette)
            runs.append(Segment(shown, palette.warning + _UNDERLINE))
            end = secret.end
        runs += with_hits(drawable(text[end:_SHOWN_CHARACTERS]), self._wanted, palette.text, palette)
        if (rest := len(text) - max(end, _SHOWN_CHARACTERS)) > 0:
            runs.append(Segment(f"\n…and {rest:,} more characters.", palette.muted))
        return runs
