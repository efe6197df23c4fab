"""Query results as exact text: cells, CSV, JSON and Markdown, and their order."""

from __future__ import annotations

import json
import re
from array import array
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime
from decimal import Decimal
from heapq import merge
from operator import itemgetter
from unicodedata import normalize

from selectai_tui.core.records import Cell, Table
from selectai_tui.core.text import caseless

Row = tuple[Cell, ...]

_PLAIN_DIGITS = 130  # Oracle's NUMBER reaches this far; beyond it, an exponent is kept.
_SORT_BATCH = 4096
_FORMULA = re.compile(r"[\t\r\n]|[\s\x00-\x1f\ufeff]*[=+\-@＝＋－＠]")
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]|^\s|\s$|^$')
_MARKDOWN = re.compile(r"[\\`*\[\]<>|~&]|(?<![^\W_])_|_(?![^\W_])")
_LINE_END = re.compile(r"\r\n?|\n")
_MOMENT = re.compile(r"(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d(?:\.\d+)?)")
_ZONED_MOMENT = re.compile(_MOMENT.pattern + r"(?:Z|[+-]\d\d:\d\d)")
_ACCENTS = re.compile("[\u0300-\u036f]")
_PLAIN_LETTERS = str.maketrans({"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h"})
_encode = json.JSONEncoder(ensure_ascii=False).encode


def to_cell(value: object) -> Cell:
    """A value from a driver or from JSON. What is not a finite number, a truth value or NULL becomes text."""
    if value is None or isinstance(value, str | bool):
        return value
    if isinstance(value, Decimal | int | float):
        number = Decimal(repr(value) if isinstance(value, float) else value)
        return number if number.is_finite() else str(number)
    if isinstance(value, datetime):
        return value.isoformat(" ")
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, bytes | bytearray | memoryview):
        return value.hex().upper()
    return _json(value) if isinstance(value, dict | list | array) else str(value)


def cell_text(cell: Cell, *, null: str = "NULL", grouped: bool = False) -> str:
    """Every digit of a number, with thousands separators if `grouped`. Not yet safe for a terminal."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, Decimal):
        return format(cell, ",f" if grouped else "f") if abs(cell.adjusted()) <= _PLAIN_DIGITS else str(cell)
    return null if cell is None else "true" if cell else "false"


def brief_moment(text: str) -> str:
    """For showing. Oracle's DATE always has a time, and midnight is how it says that there is none."""
    if moment := _MOMENT.fullmatch(text):
        return f"{moment[1]} {moment[2]}" if moment[2].strip("0:.") else moment[1]
    return text


def is_numeric(rows: Iterable[Row], column: int) -> bool:
    """Whether the column holds numbers and nothing else but NULL."""
    return {type(row[column]) for row in rows} - {type(None)} == {Decimal}


def unique_names(names: Sequence[str]) -> list[str]:
    """Number the repeats, so that no value is lost where names are keys: ID, ID_2."""
    given = set(names)
    unique: dict[str, None] = {}
    repeats: dict[str, int] = {}
    for name in names:
        free = name
        while free in unique or (free != name and free in given):
            repeats[name] = repeats.get(name, 1) + 1
            free = f"{name}_{repeats[name]}"
        unique[free] = None
    return list(unique)


def to_json(table: Table) -> str:
    """An array with one object a row, as runsql returns it. Ends without a line break."""
    keys = [f"{_encode(name)}: " for name in unique_names(table.columns)]
    objects = (", ".join(map(str.__add__, keys, map(_json, row))) for row in table.rows)
    return "[\n" + ",\n".join(f"  {{{members}}}" for members in objects) + "\n]" if table.rows else "[]"


def _json(value: object) -> str:
    # The json module cannot write a Decimal as a number.
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_encode(str(key))}: {_json(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | array):
        return "[" + ", ".join(map(_json, value)) + "]"
    cell = to_cell(value)
    return _encode(cell) if isinstance(cell, str) else cell_text(cell, null="null")


def to_csv(table: Table) -> str:
    """NULL is an empty field and empty text is `""`. Every line ends with a line feed."""
    # The csv module cannot tell those two apart before Python 3.12.
    return "".join(",".join(map(_csv_field, row)) + "\n" for row in (table.columns, *table.rows))


def _csv_field(cell: Cell) -> str:
    if not isinstance(cell, str):
        return cell_text(cell, null="")
    text = f"'{cell}" if _FORMULA.match(cell) else cell
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def to_markdown(table: Table) -> str:
    """A table in which text stays text, and NULL is in italics. Ends without a line break."""
    rule = ["---:" if is_numeric(table.rows, column) else "---" for column in range(len(table.columns))]
    header, *body = (map(_markdown_field, row) for row in (table.columns, *table.rows))
    return "\n".join(f"| {' | '.join(fields)} |" for fields in (header, rule, *body))


def _markdown_field(cell: Cell) -> str:
    if not isinstance(cell, str):
        return cell_text(cell, null="*NULL*")
    return _LINE_END.sub("<br>", _MARKDOWN.sub(r"\\\g<0>", cell))


def filter_rows(rows: Iterable[Row], text: str) -> list[Row]:
    """The rows in which some cell holds `text`, literally and in any case."""
    wanted = caseless(text)
    # A number is also found as it is shown, with its separators.
    forms = (False, True) if "," in text else (False,)
    return [
        row
        for row in rows
        if any(wanted in caseless(cell_text(cell, grouped=grouped)) for cell in row for grouped in forms)
    ]


def sort_rows(rows: Sequence[Row], column: int, *, descending: bool = False) -> list[Row]:
    """A stable sort: numbers by value, times by instant, other cells alphabetically. NULL is always last."""
    numbers = [row for row in rows if isinstance(row[column], Decimal)]
    texts = [row for row in rows if isinstance(row[column], str | bool)]
    numbers = _sorted(numbers, itemgetter(column), descending)
    texts = _sorted(texts, lambda row: _alphabetical(cell_text(row[column])), descending)
    nulls = [row for row in rows if row[column] is None]
    return (texts + numbers if descending else numbers + texts) + nulls


def _alphabetical(text: str) -> str:
    if _ZONED_MOMENT.fullmatch(text):
        with suppress(ValueError, OverflowError):
            return datetime.fromisoformat(text).astimezone(UTC).isoformat(" ", "microseconds")
    if text.isascii():
        return text.lower()
    # Accents only break ties.
    plain = _ACCENTS.sub("", normalize("NFKD", caseless(text))).translate(_PLAIN_LETTERS)
    return f"{plain}\0{text.casefold()}"


def _sorted(rows: list[Row], key: Callable[[Row], Decimal | str], descending: bool) -> list[Row]:
    # One long sort would hold the interpreter's lock, and with it the screen, even from a thread.
    starts = range(0, len(rows), _SORT_BATCH)
    runs = [sorted(rows[start : start + _SORT_BATCH], key=key, reverse=descending) for start in starts]
    return list(merge(*runs, key=key, reverse=descending))
