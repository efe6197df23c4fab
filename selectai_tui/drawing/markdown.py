"""Markdown as styled lines.

Replies are full of SQL, paths and angle brackets, so HTML, entities and link definitions stay text, and
a mark is hidden only where it is surely formatting.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from markdown_it import MarkdownIt
from markdown_it.token import Token
from rich.segment import Segment
from rich.style import Style

from selectai_tui.core.text import printable
from selectai_tui.drawing.code import code_lines, ruled_code_lines
from selectai_tui.drawing.lines import BOLD, Flush, Line, Trim, wrap
from selectai_tui.drawing.palette import Palette
from selectai_tui.drawing.pieces import Piece
from selectai_tui.drawing.tables import table_lines

_PARSER = (
    MarkdownIt("commonmark", {"html": False, "maxNesting": 40})
    .enable(["table", "strikethrough"])
    .disable(["entity", "reference", "text_join", "autolink", "image"])
)
_PARSER.normalizeLink = lambda url: url  # type: ignore[method-assign]  # Links are shown, never opened.
_BLOCKS_ONLY = MarkdownIt("commonmark", _PARSER.options).enable("table").disable(["reference", "inline"])
_INLINE_MARK = re.compile(r"[*_`\[\\~]")
_CELL_BREAK = re.compile(r"(?<!\\)\|")
# A backslash that is no Markdown escape: the text holds a path, a pattern or SQL, and keeps them all.
_PLAIN_BACKSLASH = re.compile(r"\\(?![*_`|#])|[:.]\\_|\w:\\\*(?!\\\*)|\\\*\.\S")
_PLAIN = Style()
_EMPHASIS = {"strong": BOLD, "em": Style(italic=True), "s": Style(strike=True)}
_DEEPEST = 30


def markdown_lines(piece: Piece, width: int, palette: Palette, *, wrap_code: bool = True) -> list[Line]:
    renderer = _Renderer(piece, palette, wrap_code)
    if piece.inline:
        return piece.joined(wrap(renderer.inline(piece.text), width))
    tokens = _BLOCKS_ONLY.parse(piece.text)
    if any(token.level > _DEEPEST for token in tokens):  # The parser would drop what lies deeper.
        return wrap([Segment(piece.text)], width)
    return piece.joined(renderer.blocks(tokens, width))


def plain_words(markdown: str, palette: Palette) -> str:
    """Without its marks, rules and labels, for quoting."""
    lines = markdown_lines(Piece(markdown), max(len(markdown), 80), palette)
    return "\n".join(
        "".join(run.text for run in line if not isinstance(run, Trim) and run.text.strip("─"))
        for line in lines
    )


def _siblings(tokens: Sequence[Token]) -> Iterator[tuple[Token, Sequence[Token]]]:
    """Each outermost token, with the tokens inside it."""
    start = depth = 0
    for index, token in enumerate(tokens):
        depth += token.nesting
        if depth == 0:
            yield tokens[start], tokens[start + 1 : index]
            start = index + 1


def _indent(lines: list[Line], first: Segment, rest: Segment) -> list[Line]:
    head, *tail = lines or [[]]
    return [[first, *head], *(_continued(line, rest) for line in tail)]


def _continued(line: Line, indent: Segment) -> Line:
    """Code is copied without the indentation of the list that it stands in."""
    start = type(line[0]) if line else None
    return line if start is Flush else [Trim(*indent) if start is Trim else indent, *line]


class _Renderer:
    def __init__(self, piece: Piece, palette: Palette, wrap_code: bool) -> None:
        self._piece = piece
        self._palette = palette
        self._wrap_code = wrap_code
        self._carried_on = piece.reopens  # Until the first block is drawn.
        self._escapes = ""  # The characters that a backslash escapes, in the text being drawn.

    def blocks(self, tokens: Sequence[Token], width: int, *, tight: bool = False) -> list[Line]:
        lines: list[Line] = []
        for token, inside in _siblings(tokens):
            if lines and not tight:
                lines.append([])
            lines += self._block(token, inside, width)
            self._carried_on = False
        return lines

    def _block(self, token: Token, inside: Sequence[Token], width: int) -> list[Line]:
        palette = self._palette
        if width < 8 and token.map:  # Nested past the edge of the pane.
            return wrap([Segment("\n".join(self._piece.text.split("\n")[slice(*token.map)]))], width)
        match token.type:
            case "heading_open":
                colour = palette.primary if token.tag in ("h1", "h2") else palette.secondary
                return wrap(self.inline(inside[0].content, colour + BOLD), width)
            case "fence" | "code_block":
                code = token.content.removesuffix("\n")
                if not self._wrap_code:
                    return ruled_code_lines(code, token.info.strip(), width, palette)
                return code_lines(code, token.info.strip(), width, palette, label=not self._carried_on)
            case "bullet_list_open" | "ordered_list_open":
                return self._list(inside, width)
            case "blockquote_open":
                bar = Trim("▎ ", palette.muted)
                return _indent(self.blocks(inside, width - 2), bar, bar)
            case "table_open":
                return self._table(inside, width)
            case "hr":
                return [[Segment("─" * width, palette.faint)]]
        return wrap(self.inline(inside[0].content), width)

    def _list(self, tokens: Sequence[Token], width: int) -> list[Line]:
        items = list(_siblings(tokens))
        tight = all(t.hidden for _, inside in items for t, _ in _siblings(inside) if t.tag == "p")
        markers = [f"{item.info}{item.markup} " if item.info else "• " for item, _ in items]
        size = max(map(len, markers))
        lines: list[Line] = []
        for marker, (_, inside) in zip(markers, items, strict=True):
            if lines and not tight:
                lines.append([])
            first = Segment(marker.rjust(size), self._palette.primary)
            lines += _indent(self.blocks(inside, width - size, tight=tight), first, Segment(" " * size))
        return lines

    def _table(self, tokens: Sequence[Token], width: int) -> list[Line]:
        source = self._piece.text.split("\n")
        aligns = [str(t.attrGet("style") or "").partition(":")[2] for t in tokens if t.type == "th_open"]
        rows: list[list[Line]] = []
        for _, section in _siblings(tokens):
            for row, inside in _siblings(section):
                cells = [token.content for token in inside if token.type == "inline"]
                # The parser drops cells beyond the last column, such as the rest of `a || b`.
                line = source[row.map[0] if row.map else 0].strip(" >").removeprefix("|").removesuffix("|")
                if rows and len(written := _CELL_BREAK.split(line)) > len(cells):
                    cells[-1] = "|".join(written[len(cells) - 1 :]).strip()
                style = _PLAIN if rows else self._palette.secondary + BOLD
                rows.append([self.inline(re.sub("<br ?/?>", "\n", cell), style) for cell in cells])
        natural = self._piece.column_widths
        return table_lines(rows, aligns, width, self._palette, natural=natural, heading=not self._carried_on)

    def inline(self, text: str, style: Style = _PLAIN) -> Line:
        if not _INLINE_MARK.search(text):
            return [Segment(text, style)]
        self._escapes = "" if _PLAIN_BACKSLASH.search(text) else "*_`|#"
        return self._spans(_PARSER.parseInline(text)[0].children or [], style)

    def _spans(self, tokens: Sequence[Token], style: Style) -> Line:
        palette = self._palette
        runs: Line = []
        for token, inside in _siblings(tokens):
            if token.type == "code_inline":
                runs.append(Segment(token.content, style + palette.secondary + palette.code_background))
            elif token.type == "link_open":
                label = self._spans(inside, style + Style(underline=True))
                # The parser decodes entities here, and one may stand for a control character.
                url = printable(" ".join(str(value) for value in token.attrs.values()))
                shown = "".join(run.text for run in label) == url
                if runs and runs[-1].text.endswith("!"):  # An image, which can only be shown as written.
                    runs += [Segment("[", style), *label, Segment(f"]({url})", style)]
                else:
                    runs += label if shown else [*label, Segment(f" ({url})", style + palette.muted)]
            elif token.nesting and _is_ordinary_text(token, inside, runs):
                mark = Segment(token.markup, style)
                runs += [mark, *self._spans(inside, style), mark]
            elif token.nesting:
                runs += self._spans(inside, style + _EMPHASIS[token.tag])
            elif token.type == "text_special":
                runs.append(Segment(token.content if token.content in self._escapes else token.markup, style))
            elif token.content or token.type != "text":
                runs.append(Segment(token.content or "\n", style))
        return runs


def _is_ordinary_text(mark: Token, inside: Sequence[Token], before: Line) -> bool:
    """The stars of `2*3*4`, `COUNT(*) and SUM(*)` or `*.sql, a*`, and the underscores of `__init__`."""
    if mark.markup == "__":
        return True
    previous = before[-1].text[-1:] if before else " "
    follows_operand = previous.isascii() and (previous.isalnum() or previous in ")./")
    starts_oddly = bool(inside) and inside[0].content[:1] in tuple(").,/")
    return mark.markup in ("*", "**") and (follows_operand or starts_oddly)
