"""What a turn looks like, as blocks that are drawn only when they come into view."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple

from rich.segment import Segment

from selectai_tui.core.exchanges import Entry, State
from selectai_tui.core.records import Table
from selectai_tui.core.replies import Reply, ReplyKind
from selectai_tui.core.text import one_line, plural
from selectai_tui.drawing.lines import BOLD, Line, Trim, drawable, hang, width_of, wrap
from selectai_tui.drawing.palette import Palette
from selectai_tui.drawing.pieces import Piece, markdown_pieces, plain_pieces
from selectai_tui.ui.when import clock, waiting_since

KeyName = Callable[[str], str]  # From a key's id to how it is written; empty if it is not needed now.

_READING_WIDTH = 110


class Block(NamedTuple):
    """`draw(*arguments, width, palette)` gives its lines. Equal blocks share one rendering."""

    draw: Callable[..., list[Line]]
    arguments: tuple[Hashable, ...] = ()

    def lines(self, width: int, palette: Palette) -> list[Line]:
        """Only a result's rows take the whole of a wide pane: longer lines of words are hard to follow."""
        return self.draw(
            *self.arguments, width if self.draw is _rows else min(width, _READING_WIDTH), palette
        )


class Notice(NamedTuple):
    """What an empty pane says."""

    title: str
    text: str = ""
    code: str = ""
    keys: tuple[tuple[str, str], ...] = ()
    failed: bool = False


class _Rows:
    """A table is too big to compare, so its block goes by identity."""

    def __init__(self, table: Table) -> None:
        self.table = table


def turn_blocks(entry: Entry, key: KeyName) -> list[Block]:
    about = (entry.action, entry.profile, clock(entry.created))
    blocks = [Block(_heading, (" · ".join(one_line(part, 60) for part in about if part),))]
    blocks += [Block(_prompt, (p,)) for p in plain_pieces(drawable(entry.prompt).strip("\n")) if p.text]
    if entry.state is State.WAITING:
        blocks += _prose(entry.response)
    elif entry.error:
        blocks += _prose(entry.response)
        blocks += _failure(entry, key)
    else:
        blocks += _reply(entry, entry.read(), key)
    return blocks


def waiting_block(entry: Entry, key: KeyName) -> Block:
    frame, elapsed = waiting_since(entry.created)
    doing = "writing" if entry.response else "waiting"
    return Block(_status, (frame, f"{doing} {elapsed} · {key('cancel')} to cancel"))


def gap(width: int, palette: Palette) -> list[Line]:
    return [[]]


def divider(text: str, width: int, palette: Palette) -> list[Line]:
    rule = "┄" * max((width - len(text) - 2) // 2, 0)
    line = [Segment(rule, palette.faint), Segment(f" {text} ", palette.muted), Segment(rule, palette.faint)]
    return [*wrap(line, width), []]


def notice_lines(notice: Notice, width: int, palette: Palette) -> list[Line]:
    title = f"✗ {notice.title}" if notice.failed else notice.title
    lines = wrap(
        [Segment(drawable(title), (palette.error if notice.failed else palette.accent) + BOLD)], width
    )
    if notice.text:
        lines += [[], *wrap([Segment(drawable(notice.text), palette.muted)], width)]
    if notice.code:
        lines += [[], *_code(Piece(notice.code), width, palette)]
    size = max((len(name) for name, _ in notice.keys), default=0) + 2
    lines += [[]] if notice.keys else []
    for name, text in notice.keys:
        lines += hang([Segment(name.ljust(size), palette.primary + BOLD), Segment(text)], width)
    return lines


def _prose(text: str) -> Iterator[Block]:
    for piece in markdown_pieces(drawable(text)):
        yield Block(_markdown, (piece,))


def _reply(entry: Entry, reply: Reply, key: KeyName) -> Iterator[Block]:
    notes = []
    table = entry.table or reply.table
    if reply.kind is ReplyKind.REFUSAL:
        yield from (Block(gap), Block(_words, (f"✗ Refused: {reply.reason}", "error")))
        notes += [f"{_reach(key)}{key('explore')} details", f"{key('retry')} retry"]
    elif reply.kind is ReplyKind.NO_ROWS:
        notes.append("no rows")
    elif reply.kind is ReplyKind.SQL:
        yield Block(gap)
        yield from (Block(_code, (piece,)) for piece in plain_pieces(drawable(reply.sql or "")))
        if reply.sql_only and not table:
            notes.append("only the SQL is stored, not its rows")
    elif reply.kind is ReplyKind.PROSE:
        yield from _prose(reply.text)
        if not reply.text.strip():
            notes.append("no answer")
    if table and table.rows:
        yield from (Block(gap), Block(_rows, (_Rows(table),)))
        notes.append(_count(table))
    elif table:
        notes.append("no rows")
    if reply.sources:
        yield from (Block(gap), Block(_words, ("Sources", "secondary")))
        for source in reply.sources:
            yield Block(_words, (f"• {source.name} ({source.url})", "muted"))
    if entry.seconds is not None and entry.seconds >= (0.1 if notes else 1):
        notes.append(f"{entry.seconds:.1f} s")
    if table and table.rows:
        notes.append(f"{key('explore')} to explore")
    elif reply.kind is ReplyKind.SQL:
        notes += [f"{_reach(key)}{key('run_sql')} run", f"{key('edit_sql')} edit"]
    if notes:
        yield Block(_notes, (tuple(notes),))


def _reach(key: KeyName) -> str:
    """What to press before a turn's own keys."""
    return key("previous_pane") and f"{key('previous_pane')} then "


def _count(table: Table) -> str:
    from selectai_tui.ui.results.compact import shown_rows

    shown, count = len(shown_rows(table)), plural(len(table.rows), "row")
    count = f"the first {count}" if table.truncated else count
    return f"{shown} of {count}" if shown < len(table.rows) else count


def _failure(entry: Entry, key: KeyName) -> Iterator[Block]:
    assert entry.error
    mark, colour = ("?", "warning") if entry.state is State.UNKNOWN else ("✗", "error")
    yield from (Block(gap), Block(_words, (f"{mark} {entry.error.title}", colour)))
    if entry.error.remedy:
        yield Block(_words, (entry.error.remedy, "text"))
    retry = f"{_reach(key)}{key('retry')}" if entry.overtaken else key("send") or key("retry")
    keys = [f"{retry} retry", f"{key('choose_profile')} another profile"]
    if entry.error.details:
        keys.append(f"{_reach(key)}{key('explore')} details")
    yield Block(_notes, (tuple(keys),))


def _band(runs: Line, width: int, palette: Palette) -> list[Line]:
    band = palette.code_background
    lines = wrap([Segment(text, band + style) for text, style, _ in runs], width - 2)
    bar = Trim("▎", palette.accent + band)
    return [[bar, *line, Trim(" " * (width - 1 - width_of(line)), band)] for line in lines]


def _heading(about: str, width: int, palette: Palette) -> list[Line]:
    runs = [Segment("You", palette.primary + BOLD), Segment(f" · {about}", palette.muted)]
    return _band(runs, width, palette)


def _prompt(piece: Piece, width: int, palette: Palette) -> list[Line]:
    return piece.joined(_band([Segment(piece.text)], width, palette))


def _words(text: str, colour: str, width: int, palette: Palette) -> list[Line]:
    return wrap([Segment(drawable(text), getattr(palette, colour))], width)


def _notes(notes: tuple[str, ...], width: int, palette: Palette) -> list[Line]:
    """A line breaks between notes if it can."""
    rows = [notes[0]]
    for note in notes[1:]:
        rows[-1:] = [f"{rows[-1]} · {note}"] if len(rows[-1]) + len(note) + 3 <= width else [rows[-1], note]
    return _words("\n".join(rows), "muted", width, palette)


def _status(frame: str, text: str, width: int, palette: Palette) -> list[Line]:
    return [[], *wrap([Segment(frame, palette.accent), Segment(f" {text}", palette.muted)], width)]


# The parser and the highlighter are imported late: the first frame needs neither.


def _markdown(piece: Piece, width: int, palette: Palette) -> list[Line]:
    from selectai_tui.drawing.markdown import markdown_lines

    lines = markdown_lines(piece, width, palette)
    return lines if piece.continues else [[], *lines]


def _code(sql: Piece, width: int, palette: Palette) -> list[Line]:
    from selectai_tui.drawing.code import code_lines

    return sql.joined(code_lines(sql.text, "sql", width, palette, label=False))


def _rows(rows: _Rows, width: int, palette: Palette) -> list[Line]:
    from rich.console import Console

    from selectai_tui.ui.results.compact import compact_table

    console = Console()
    return [list(line.render(console)) for line in compact_table(rows.table, width, palette)]


def warm_up(palette: Palette) -> None:
    """Pay for imports and compiled patterns before the first reply needs them."""
    _markdown(Piece("# a\n\n- **b** `c`\n\n```sql\nSELECT 1\n```\n\n|a|\n|-|\n|b|"), 40, palette)
