"""A query to read, change and run."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterable

from textual.widget import Widget

from selectai_tui.core.backend import QUERY_ROW_LIMIT
from selectai_tui.core.records import Table
from selectai_tui.core.text import plural
from selectai_tui.ui.keys import DIALOG, SQL_EDITOR
from selectai_tui.ui.modals.dialog import Confirm, Paragraph
from selectai_tui.ui.modals.form import Form
from selectai_tui.ui.widgets.prompt import Editor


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
        self._editor = Editor(sql, compact=True, show_line_numbers=True, highlight_cursor_line=False)
        self._editor.cursor_blink = False
        self.status = Paragraph(f"One query, read-only, at most {QUERY_ROW_LIMIT:,} rows.", classes="muted")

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
        elif self._editor.text == self._sql:
            self.close()
        else:
            self.attempt(self._discard())

    async def _discard(self) -> None:
        question = Confirm("Discard your changes?", "The edited query is not stored anywhere.", "Discard")
        if await self.app.push_screen_wait(question):
            self.close()
