"""Code blocks, highlighted in the theme's colours."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby

from pygments.lexer import Lexer
from pygments.lexers import get_all_lexers, get_lexer_by_name
from rich.segment import Segment

from selectai_tui.drawing.lines import Flush, Line, Seam, Trim, width_of, wrap
from selectai_tui.drawing.palette import Palette

_ALIASES = {"plsql": "sql", "pl/sql": "sql", "oracle": "sql", "oraclesql": "sql"}
_COLOURS = {
    "Comment": "comment",
    "Keyword.Type": "type",
    "Keyword": "keyword",
    "Operator.Word": "keyword",
    "Operator": "operator",
    "Literal.String": "string",
    "Literal": "number",
    "Name.Builtin": "type",
    "Name.Class": "type",
    "Name.Function": "function",
    "Name.Decorator": "function",
    "Name.Tag": "function",
    "Name.Variable": "function",
    "Generic.Inserted": "success",
    "Generic.Deleted": "error",
}


def code_lines(code: str, language: str, width: int, palette: Palette, *, label: bool = True) -> list[Line]:
    """Long lines are wrapped and never cut. `language` is whatever follows the fence."""
    band = palette.code_background
    runs = [Segment(text, band + style) for text, style, _ in highlighted(code, language, palette)]
    lines: list[Line] = [
        [Trim("↳" if line and isinstance(line[0], Seam) else " ", palette.muted + band), *line]
        for line in wrap(runs, width - 2)
    ]
    name = Trim(f"{language} ", palette.muted + band)
    if label and language and width_of(lines[0]) + name.cell_length + 2 <= width:
        lines[0] += [Trim(" " * (width - width_of(lines[0]) - name.cell_length), band), name]
    elif label and language:
        above = wrap([name._replace(text=f"{language} ".rjust(width))], width)
        lines[0].insert(1, Seam(""))  # So that a copy gains no empty line.
        lines[:0] = [[run if isinstance(run, Seam) else Trim(*run) for run in line] for line in above]
    return [[*line, Trim(" " * (width - width_of(line)), band)] for line in lines]


def ruled_code_lines(code: str, language: str, width: int, palette: Palette) -> list[Line]:
    """Between two rules, and neither wrapped nor indented: for where the terminal does the copying."""
    top = f"── {language} " if language else ""
    above, below = ([Segment(start.ljust(width, "─"), palette.faint)] for start in (top, ""))
    return [above, *([Flush(""), *line] for line in whole_code_lines(code, language, palette)), below]


def whole_code_lines(code: str, language: str, palette: Palette) -> list[Line]:
    return list(Segment.split_lines([*highlighted(code, language, palette), Segment.line()]))


def highlighted(code: str, language: str, palette: Palette) -> list[Segment]:
    return [Segment(text, getattr(palette, colour)) for colour, text in _runs(code, language)]


def _runs(code: str, language: str) -> Iterator[tuple[str, str]]:
    lexer = _lexer("".join(language.lower().split()[:1]))
    tokens = [(kind, text) for _, kind, text in lexer.get_tokens_unprocessed(f"{code}\n")] if lexer else []
    if "".join(text for _, text in tokens) != f"{code}\n":  # A few lexers skip what they cannot read.
        yield "text", code
        return
    left = len(code)
    for colour, group in groupby(tokens, key=_token_colour):
        text = "".join(text for _, text in group)[:left]
        left -= len(text)
        yield colour, text


@lru_cache(64)
def _lexer(language: str) -> Lexer | None:
    name = _ALIASES.get(language, language)
    # Asking for an unknown name would make Pygments search every installed package.
    known = name and any(name in aliases for _, aliases, _, _ in get_all_lexers(plugins=False))
    return get_lexer_by_name(name) if known else None


def _token_colour(token: tuple[tuple[str, ...], str]) -> str:
    colour = _colour(token[0])
    return "text" if colour == "keyword" and len(token[1]) == 1 else colour  # The alias in `c.region`.


@lru_cache(512)
def _colour(kind: tuple[str, ...]) -> str:
    name = ".".join(kind)
    return next((colour for prefix, colour in _COLOURS.items() if name.startswith(prefix)), "text")
