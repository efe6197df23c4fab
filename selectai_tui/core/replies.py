"""The one reader of replies. It goes by content as well as action; what it does not recognise is prose."""

from __future__ import annotations

import json
import re
from decimal import Decimal
from enum import StrEnum
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from selectai_tui.core.records import Action, Table
from selectai_tui.core.tables import to_cell, unique_names
from selectai_tui.core.text import one_line

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

SQL_REFUSAL = "Sorry, unfortunately a valid SELECT statement could not be generated"
RAG_REFUSAL = (
    "Sorry, unfortunately the response for your natural language prompt was not generated"
    " using the sources of your data"
)
NO_ROWS = "No data found for the prompt."

_DATA_ACTIONS = (Action.RUNSQL, Action.SHOWSQL, Action.EXPLAINSQL, Action.NARRATE)
_MORE = "Here is some more information to help you further:"
_EXCEPTION = "Exception encountered:"

# These are compiled at first use, by the cache of `re`: most replies need none of them.
_QUERY = (
    r"(?is)(?:[\s(]|--[^\n]*+|/\*.*?\*/)*+"
    r"(?:select\b|with\s++(?:recursive\s++)?(?:\"[^\"]*+\"|[\w$#]++)\s*+(?:\([^()]*+\)\s*+)?as\s*+\()"
)
_FENCE = r"(?m)^ {0,3}(`{3,}(?!.*`)|~{3,})(.*)$"
_SENTENCE_END = r"[.!?:。][*_)”]*\Z"
_SQL_LANGUAGES = ("sql", "plsql", "pl/sql", "oracle", "oraclesql", "oracle-sql", "sqlite", "")
_SOURCE = r"\s*- (.+?) \(((?:\w+://|/).*?)(?:, offsets? \[.*\])?\)\s*"


class ReplyKind(StrEnum):
    PROSE = "prose"
    SQL = "sql"
    ROWS = "rows"
    NO_ROWS = "no_rows"
    REFUSAL = "refusal"


class Source(NamedTuple):
    """A document behind a RAG answer. The URL may be a pre-authenticated link, which is a secret."""

    name: str
    url: str


class CodeBlock(NamedTuple):
    language: str  # Lower case; empty if none is named.
    code: str


class Reply(NamedTuple):
    kind: ReplyKind
    text: str  # Prose without its sources; what follows a refusal's sentence; else the reply as it came.
    table: Table | None = None
    sql: str | None = None  # The query that it holds. A refusal holds none.
    sources: tuple[Source, ...] = ()
    reason: str | None = None  # Of a refusal, on one line.
    sql_only: bool = False  # A stored runsql turn: Oracle keeps the SQL and not the rows.


def read_reply(text: str | None, action: str, *, stored: bool = False) -> Reply:
    """`stored` says that the text comes from the prompts view, and not straight from GENERATE."""
    text, action = text or "", action.lower()
    if action not in _DATA_ACTIONS:
        return Reply(ReplyKind.PROSE, text, sql=_fenced_query(text) if action == Action.CHAT else None)
    if is_refusal(text, action):
        return _refusal(text)
    body = text.strip()
    if body == NO_ROWS or (not body and action == Action.RUNSQL):
        return Reply(ReplyKind.NO_ROWS, NO_ROWS)
    if action == Action.RUNSQL and (table := _table(body)):
        if not table.rows:
            return Reply(ReplyKind.NO_ROWS, NO_ROWS)
        return Reply(ReplyKind.ROWS, text, table, sources=_matched_sources(table))
    if (stored or action != Action.NARRATE) and _is_bare_query(body, action):
        return Reply(ReplyKind.SQL, text, sql=body, sql_only=stored and action == Action.RUNSQL)
    prose, sources = _split_sources(text) if action == Action.NARRATE else (text, ())
    sql = _fenced_query(prose)
    if sql and action in (Action.RUNSQL, Action.SHOWSQL) and _is_one_fence(body):
        return Reply(ReplyKind.SQL, text, sql=sql, sql_only=stored and action == Action.RUNSQL)
    return Reply(ReplyKind.PROSE, prose, sql=sql, sources=sources)


def is_refusal(text: str | None, action: str) -> bool:
    """Oracle returns a refusal as an ordinary result. In a chat, the same words are only the model's."""
    start = (text or "")[:500].lstrip()
    return action.lower() in _DATA_ACTIONS and start.startswith((SQL_REFUSAL, RAG_REFUSAL))


def queries_in(text: str | None, action: str) -> list[str]:
    """Every query that a reply holds, each once: bare, in a code block, or inside a refusal."""
    body, action = (text or "").strip(), action.lower()
    if refused := is_refusal(body, action):
        details = _refusal(body).text
        body = (details.rpartition(_EXCEPTION)[0] if _EXCEPTION in details else details).strip()
    if action in _DATA_ACTIONS and _is_bare_query(body, action):
        return [body]
    queries = _block_queries(body)
    if refused and not queries:  # Between the model's remarks.
        queries = [
            part for part in map(str.strip, re.split(r"\n\s*\n", body)) if _is_bare_query(part, action)
        ]
    return list(dict.fromkeys(queries))


def code_blocks(markdown: str) -> list[CodeBlock]:
    """Fenced and indented code, in order, without the fences and the last line break."""
    if not any(mark in markdown for mark in ("```", "~~~", "    ", "\t")):
        return []
    return [
        CodeBlock("".join(token.info.lower().split()[:1]), token.content.removesuffix("\n"))
        for token in _block_parser().parse(markdown)
        if token.type in ("fence", "code_block")
    ]


def fenced(text: str, language: str) -> str:
    """A code block that nothing in `text` can end."""
    fence = "`" * (max(map(len, re.findall("``+", text)), default=2) + 1)
    return f"{fence}{language}\n{text}\n{fence}"


def closing_fence(markdown: str) -> str:
    """What must follow a reply that was cut short inside a code block; else nothing."""
    opened = ""
    for fence, rest in re.findall(_FENCE, markdown):
        if not opened:
            opened = fence
        elif fence.startswith(opened) and not rest.strip():
            opened = ""
    return f"\n{opened}" if opened else ""


@cache
def _block_parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": False}).disable("inline")


def _fenced_query(markdown: str) -> str | None:
    if ("```" not in markdown and "~~~" not in markdown) or "select" not in markdown.lower():
        return None
    return next(iter(_block_queries(markdown)), None)


def _block_queries(markdown: str) -> list[str]:
    blocks = code_blocks(markdown)
    return [
        code.strip() for language, code in blocks if language in _SQL_LANGUAGES and re.match(_QUERY, code)
    ]


def _is_one_fence(body: str) -> bool:
    return body.startswith("```") and body.endswith("```") and body.count("```") == 2


def _is_bare_query(body: str, action: str) -> bool:
    if not re.match(_QUERY, body) or "```" in body:
        return False
    # Prose can start with "Select" too, but it ends as a sentence does.
    last_line = body.rpartition("\n")[2]
    if "--" not in last_line and re.search(_SENTENCE_END, last_line[-20:]):
        return False
    if action in (Action.RUNSQL, Action.SHOWSQL):
        return True
    return "\nSources:" not in body and bool(re.search(r"(?i)\bfrom\b", body))


def _refusal(text: str) -> Reply:
    body = text.strip()
    for_sql = body.startswith(SQL_REFUSAL)
    # The sentence's ending varies.
    ending, *rest = re.split(r"[.:](?:\s|\Z)|\n", body.removeprefix(SQL_REFUSAL), maxsplit=1)
    details = "".join(rest).strip().removeprefix(_MORE).strip()
    _, raised, error = body.rpartition(_EXCEPTION)
    if raised and error.strip():
        reason = error.strip().partition("\n")[0]
    elif not for_sql:
        reason = "The answer was not drawn from your documents."
    elif "object list" in ending.lower().replace("_", " "):
        reason = "The query needs tables outside the profile's object list."
    else:
        reason = "The model did not write a valid query for this prompt."
    return Reply(ReplyKind.REFUSAL, details, reason=one_line(reason))


def _table(body: str) -> Table | None:
    if not body.startswith("["):
        return None
    try:
        objects = json.loads(
            body,
            object_pairs_hook=_members,
            parse_int=Decimal,
            parse_float=Decimal,
            parse_constant=str,
            strict=False,
        )
        if not all(isinstance(row, dict) for row in objects):
            return None
        # A row may leave out its NULLs, so the columns are those of all rows.
        columns = tuple({name: None for row in objects for name in row})
        rows = [tuple(map(to_cell, map(row.get, columns))) for row in objects]
    except (ValueError, ArithmeticError, RecursionError):
        return None
    return Table(columns, rows) if columns or not rows else None


def _members(pairs: list[tuple[str, object]]) -> dict[str, object]:
    members = dict(pairs)
    if len(members) == len(pairs):
        return members
    names, values = zip(*pairs, strict=True)
    return dict(zip(unique_names(names), values, strict=True))


def _matched_sources(table: Table) -> tuple[Source, ...]:
    """With a RAG profile, runsql returns the matching passages."""
    if not {"data", "source", "url", "score"} <= set(table.columns):
        return ()
    name, url = table.columns.index("source"), table.columns.index("url")
    return tuple({Source(str(row[name]), str(row[url] or "")): None for row in table.rows if row[name]})


def _split_sources(text: str) -> tuple[str, tuple[Source, ...]]:
    prose, heading, listing = text.rpartition("\nSources:")
    if not heading:
        return text, ()
    lines = [re.fullmatch(_SOURCE, line[:4000]) for line in listing.splitlines() if line.strip()]
    if not lines or not all(lines):
        return text, ()
    return prose.rstrip(), tuple({Source(*line.groups()): None for line in lines if line})
