"""Rows leave the app here: to a private file, or to the clipboard."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from textual.app import App
from textual.widget import Widget

from selectai_tui.core.errors import InvalidInput
from selectai_tui.core.files import typed_path
from selectai_tui.core.records import Table
from selectai_tui.core.tables import to_csv, to_json, to_markdown
from selectai_tui.core.text import one_line, plural
from selectai_tui.core.threads import in_daemon_thread
from selectai_tui.settings.files import file_errors, write_private
from selectai_tui.ui.clipboard import copy
from selectai_tui.ui.modals.dialog import Choose, Confirm, Paragraph
from selectai_tui.ui.modals.form import Field, Form, LineInput

COPY_CHARACTERS = 2_000_000  # It all goes through the terminal, perhaps over a slow line.


class Format(NamedTuple):
    name: str
    write: Callable[[Table], str]

    def text(self, table: Table) -> str:
        # JSON can spell half of a character, which UTF-8 cannot hold.
        return self.write(table).encode(errors="backslashreplace").decode().removesuffix("\n") + "\n"


_FORMATS = {
    ".csv": Format("CSV", to_csv),
    ".json": Format("JSON", to_json),
    ".md": Format("Markdown", to_markdown),
}


async def copy_rows(app: App[Any], table: Table, summary: str) -> None:
    answers = {format.name: format for format in _FORMATS.values()}
    if not (format := await app.push_screen_wait(Choose("Copy the rows", summary, answers))):
        return
    text = await in_daemon_thread(format.text, table)
    if len(text) > COPY_CHARACTERS:
        app.notify("That is more than 2 million characters. Save the rows instead.", severity="warning")
    else:
        copy(app, text, f"{plural(len(table.rows), 'row')} as {format.name}")


class SaveRows(Form[Path]):
    """The file's ending chooses the format."""

    def __init__(self, table: Table, title: str, summary: str) -> None:
        super().__init__("Save the rows")
        self._table, self._summary = table, summary
        # The first word keeps the name from being hidden, an option, or one that Windows reserves.
        self._suggested = "-".join(["rows", *re.findall(r"\w+", title[:40].lower())]) + ".csv"

    def compose_body(self) -> Iterable[Widget]:
        yield Paragraph(self._summary + "\n")
        yield Field("File", LineInput(self._suggested, id="file"))
        yield Paragraph("End it in .csv, .json or .md.", classes="note")
        yield self.status

    async def save(self) -> None:
        path = await in_daemon_thread(typed_path, self.value("file"))
        if not (format := _FORMATS.get(path.suffix.lower())):
            raise InvalidInput("The file's ending names no format.", "End it in .csv, .json or .md.")
        self.say("Saving…")
        text = await in_daemon_thread(format.text, self._table)
        if not await in_daemon_thread(_write_new, path, text):
            self.say("")
            if not await self.app.push_screen_wait(
                Confirm("Replace the file?", f"{path} exists.", "Replace")
            ):
                return
            await in_daemon_thread(write_private, path, text)
        self.app.notify(one_line(f"Saved {plural(len(self._table.rows), 'row')} to {path}"))
        self.close(path)


def _write_new(path: Path, text: str) -> bool:
    """False if the name is taken."""
    with file_errors("write", path):
        try:
            path.touch(0o600, exist_ok=False)
        except FileExistsError:
            return False
    try:
        write_private(path, text)
    except BaseException:
        path.unlink()
        raise
    return True
