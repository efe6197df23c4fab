"""Answers and progress as they look on a terminal. Imported only when there is one."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from markdown_it import MarkdownIt
from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.live import Live
from rich.markdown import Markdown, TableElement
from rich.segment import Segment, Segments
from rich.spinner import Spinner
from rich.syntax import Syntax
from rich.text import Text

from selectai_tui.cli.terminal import out, say
from selectai_tui.connecting import download_model
from selectai_tui.core.records import Cell, Table
from selectai_tui.core.replies import Reply, ReplyKind
from selectai_tui.core.tables import brief_moment, cell_text, is_numeric
from selectai_tui.core.text import plural, printable

if TYPE_CHECKING:
    from selectai_tui.backends.local.models import EmbeddedModel, Progress

_CODE_THEME = "ansi_dark"  # The terminal's own colours, on its own background.


class _FoldingTable(TableElement):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for table in super().__rich_console__(console, options):
            for column in getattr(table, "columns", ()):
                column.overflow = "fold"  # Rich would cut a long word short.
            yield table


class _Markdown(Markdown):
    elements = {**Markdown.elements, "table_open": _FoldingTable}


# Rich's own parser takes <anything> for HTML and drops it, and is built anew for each Markdown.
_PARSER = MarkdownIt("js-default")
_MARKDOWN = _Markdown("", code_theme=_CODE_THEME, hyperlinks=False)


def print_reply(reply: Reply) -> None:
    if reply.table:
        _print_table(reply.table)
    elif reply.kind is ReplyKind.SQL and reply.sql:
        # Not wrapped or padded, so that it can be copied.
        sql = Syntax("", "sql", theme=_CODE_THEME).highlight(printable(reply.sql))
        sql.rstrip()
        Console().print(sql, soft_wrap=True)
    else:
        print_markdown(reply.text)
    if reply.sources and not reply.table:
        out("\nSources:" + "".join(f"\n- {name} ({url})" for name, url in reply.sources))


def print_markdown(text: str, then_blank: bool = False) -> None:
    _MARKDOWN.parsed = _PARSER.parse(printable(text))
    console = Console()
    # Parsing can decode an escaped control character.
    console.print(Segments(Segment(printable(part.text), part.style) for part in console.render(_MARKDOWN)))
    if then_blank:
        console.line()


def _print_table(table: Table) -> None:
    """One too wide is printed row by row. Rich's tables take seconds over a few thousand rows."""
    head, *body = rows = [list(map(_cell, row)) for row in (table.columns, *table.rows)]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    if len(head) > 1 and sum(widths) + 2 * (len(head) - 1) > Console().width:
        names = [name + " " * (max(map(cell_len, head)) - cell_len(name)) for name in head]
        out("\n\n".join("\n".join(map("{}  {}".format, names, row)) for row in body))
    else:
        columns = []
        for index, width in enumerate(min(width, Console().width) for width in widths):
            cells = [head[index], "─" * width, *(row[index] for row in body)]
            pads = [" " * (width - cell_len(cell)) for cell in cells]
            sides = (pads, cells) if is_numeric(table.rows, index) else (cells, pads)
            columns.append(map(str.__add__, *sides))
        out("\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True)))
    say(plural(len(table.rows), "row"))


def _cell(cell: Cell) -> str:
    return printable(brief_moment(cell_text(cell))).replace("\n", "↵").replace("\t", " ")


@contextmanager
def waiting() -> Iterator[Callable[[str], None]]:
    """A spinner under the end of the answer so far. It is wiped when the whole answer can be laid out."""
    console, spinner, started = Console(), Spinner("dots"), time.monotonic()
    pieces: list[str] = []

    def frame() -> RenderableType:
        spinner.update(text=Text(f"{time.monotonic() - started:.0f} s · Ctrl+C stops waiting", "dim"))
        lines = Text(printable("".join(pieces)[-4000:])).wrap(console, console.width)
        return Group(*list(lines)[-max(console.height - 3, 1) :], spinner) if pieces else spinner

    with Live(console=console, get_renderable=frame, transient=True, refresh_per_second=12):
        yield pieces.append


async def download_with_progress(model: EmbeddedModel) -> None:
    from rich import progress

    with progress.Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Starting", total=None)

        def show(now: Progress) -> None:
            bar.update(task, description=now.stage.capitalize(), completed=now.done, total=now.total)

        await download_model(model, show)
