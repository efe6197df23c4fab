"""A query to read, change and run."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterable

from rich.segment import Segment
from rich.text import Text
from textual.widget import Widget

from selectai_tui.core.backend import QUERY_ROW_LIMIT
from selectai_tui.core.records import Table
from selectai_tui.core.text import plural
from selectai_tui.drawing.code import whole_code_lines
from selectai_tui.ui.keys import DIALOG, SQL_EDITOR
from selectai_tui.ui.modals.dialog import Confirm, Paragraph
from selectai_tui.ui.modals.form import Form
from selectai_tui.ui.themes import palette_of
from selectai_tui.ui.widgets.prompt import Editor

_COLOURED_UP_TO = 10_000  # Characters. Each key colours the whole query again.


class _QueryArea(Editor):
    _coloured: tuple[str, list[list[Segment]]] = "", [[]]

    def get_line(self, line_index: int) -> Text:
        line, text = super().get_line(line_index), "\n".join(self.document.lines)
        if len(text) <= _COLOURED_UP_TO:
            if text != self._coloured[0]:
                self._coloured = text, whole_code_lines(text, "sql", palette_of(self.app.current_theme))
            parts = ((run.text, run.style or "") for run in self._coloured[1][line_index])
            line.spans = Text.assemble(*parts).spans
        return line


class SqlEditor(Form[None]):
    DEFAULT_CSS = """
    SqlEditor #dialog { width: 100; }
    SqlEditor #dialog Editor {
        height: auto; min-height: 6; max-height: 55vh; margin-bottom: 1; background: $background;
    }
    """
    BINDINGS = SQL_EDITOR.bindings()
    AUTO_FOCUS = "Editor"

    def __init__(self, sql: str, run: Callable[[str], Awaitable[Table]]) -> None:
        super().__init__("Review the query", hints=[*SQL_EDITOR.keys, *DIALOG.pick("close")])
        self._sql = sql
        self._run = run
        self._editor = _QueryArea(sql, compact=True, show_line_numbers=True, highlight_cursor_line=False)
        self._editor.cursor_blink = False
        self.status = Paragraph(f"One query, read-only, at most {QUERY_ROW_LIMIT:,} rows.", classes="muted")

    @property
    def unsaved(self) -> str:
        return "" if self._editor.text == self._sql else "The edited query is not stored anywhere."

    def compose_body(self) -> Iterable[Widget]:
        yield from (self._editor, self.status)

    def action_run_edited(self) -> None:
        self.attempt(self.save())

    async def save(self) -> None:
        self.say("Running…")
        self.say(f"{plural(len((await self._run(self._editor.text)).rows), 'row')}.")

    def action_close(self) -> None:
        if self.stop_attempt():
            self.say("Cancelled.")
        elif self.unsaved:
            self.attempt(self._discard())
        else:
            self.close()

    async def _discard(self) -> None:
        if await self.app.push_screen_wait(Confirm("Discard your changes?", self.unsaved, "Discard")):
            self.close()
