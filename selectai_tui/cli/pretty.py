"""Answers and progress as they look on a terminal. Imported only when there is one."""

from __future__ import annotations

import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich.cells import cell_len
from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.segment import Segment, SegmentLines
from rich.spinner import Spinner
from rich.style import Style
from rich.text import Text

from selectai_tui.cli.terminal import out, say
from selectai_tui.connecting import download_model
from selectai_tui.core.export import facts_markdown, turn_markdown
from selectai_tui.core.records import Cell, ConversationInfo, Table, Turn
from selectai_tui.core.replies import Reply, ReplyKind
from selectai_tui.core.tables import brief_moment, cell_text, is_numeric
from selectai_tui.core.text import one_line, plural, printable
from selectai_tui.drawing.code import whole_code_lines
from selectai_tui.drawing.lines import BOLD, Line
from selectai_tui.drawing.markdown import markdown_lines
from selectai_tui.drawing.palette import Palette
from selectai_tui.drawing.pieces import Piece

if TYPE_CHECKING:
    from selectai_tui.backends.local.models import EmbeddedModel, Progress

# The terminal's own colours, on its own background.
_COLOURS = {
    **dict.fromkeys(("muted", "faint", "comment"), "dim"),
    **dict.fromkeys(("primary", "keyword", "function"), "cyan"),
    **dict.fromkeys(("secondary", "type"), "magenta"),
    "string": "green",
    "number": "yellow",
}
_PALETTE = Palette._make(Style.parse(_COLOURS.get(name, "none")) for name in Palette._fields)


def print_reply(reply: Reply) -> None:
    console = Console()
    if reply.table:
        _print_table(reply.table)
    elif reply.kind is ReplyKind.SQL and reply.sql:
        _print_lines(console, whole_code_lines(printable(reply.sql), "sql", _PALETTE))
    else:
        _print_markdown(console, reply.text)
    if reply.sources and not reply.table:
        out("\nSources:" + "".join(f"\n- {name} ({url})" for name, url in reply.sources))


async def print_conversation(info: ConversationInfo, turns: AsyncIterator[Turn]) -> None:
    console = Console()
    _print_lines(console, [[Segment(one_line(info.title), _PALETTE.primary + BOLD)], []])
    if info.description:
        out(f"{info.description}\n")
    _print_markdown(console, facts_markdown(info))
    async for turn in turns:
        out("")
        _print_markdown(console, turn_markdown(turn))


def _print_markdown(console: Console, text: str) -> None:
    _print_lines(console, markdown_lines(Piece(printable(text)), console.width, _PALETTE, wrap_code=False))


def _print_lines(console: Console, lines: list[Line]) -> None:
    console.print(SegmentLines(lines, new_lines=True), end="", crop=False)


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
