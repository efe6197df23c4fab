"""The check before SQL is run with no model call: one query, which neither locks nor declares code."""

from __future__ import annotations

import re
from itertools import islice, pairwise

from selectai_tui.core.errors import InvalidInput
from selectai_tui.core.text import utf8_size

QUERY_BYTES = 1_048_576

_TOKEN = re.compile(
    r"""
      (?P<comment> --[^\n]* | /\*.*?\*/ )
    | n?q'(?: \[.*?\] | \{.*?\} | \(.*?\) | <.*?> | (?P<quote>[^\s\[{(<]).*?(?P=quote) )'
    | '[^']*' | "[^"]*" | `[^`]*` | \[[\w\ ]+\]  # The last two are SQLite's names.
    | (?P<unclosed> n?q' | ['"] | /\* )
    | \d+(?:\.\d*)?(?:e[+-]?\d+)?(?:f(?!or\b)|d(?!elete\b))?  # A word may follow a number with no space.
    | [\w$\#]+ | \S
    """,
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_AFTER_A_NAME = re.compile(r"\s*(?:[.,+*/|-]|(?:from|as)\b)", re.IGNORECASE)
_WRITES = ("INSERT", "UPDATE", "DELETE", "INTO")  # INTO also stands for MERGE and SQLite's REPLACE.
_STATEMENTS = ("SELECT", "WITH", "CREATE", "ALTER", "DROP", "GRANT", "REVOKE", "BEGIN", "DECLARE")


def check_query(sql: str) -> str:
    """The query without a closing semicolon or slash, or InvalidInput if it is anything more."""
    if (size := utf8_size(sql)) > QUERY_BYTES:
        raise InvalidInput(f"The query takes {size:,} bytes; the limit is 1 MB.", "Shorten it.")
    sql = sql.removeprefix("\ufeff")
    tokens = _tokens(sql)
    end = len(sql)
    while tokens and tokens[-1][0] in (";", "/"):
        end = tokens.pop().start()
    _check_words([token[0].upper() for token in tokens])
    return sql[:end].strip()


def unlike_a_prompt(query: str) -> str:
    """With a first column called AI in quotes: a logon trigger may have given the session an AI profile."""
    start = list(islice((token for token in _TOKEN.finditer(query) if not token["comment"]), 2))
    return f'{query[: start[1].start()]}"AI"{query[start[1].end() :]}' if _is_select_ai(start) else query


def _is_select_ai(tokens: list[re.Match[str]]) -> bool:
    return [token[0].upper() for token in tokens] == ["SELECT", "AI"]


def _tokens(sql: str) -> list[re.Match[str]]:
    tokens = []
    for token in _TOKEN.finditer(sql):
        if token["unclosed"]:
            line = sql.count("\n", 0, token.start()) + 1
            raise InvalidInput(f"The {token[0]} on line {line} is never closed.", "Close it.")
        if not token["comment"]:
            tokens.append(token)
        # Before reading on, since an apostrophe in a prompt opens no string.
        if len(tokens) == 2 and _is_select_ai(tokens) and not _AFTER_A_NAME.match(sql, tokens[1].end()):
            raise InvalidInput("SELECT AI is a prompt, not a query.", "Send it from the prompt instead.")
    return tokens


def _check_words(words: list[str]) -> None:
    if not words:
        raise InvalidInput("There is no query to run.", "Write a SELECT statement.")
    if next((word for word in words if word != "("), "") not in ("SELECT", "WITH"):
        raise InvalidInput("Only a query can be run here.", "Start it with SELECT or WITH.")
    for before, word in pairwise(words):
        if before == "WITH" and word in ("FUNCTION", "PROCEDURE"):
            raise InvalidInput(f"WITH {word} declares code, which could change data.", "Use plain SQL.")
        if (before, word) == ("FOR", "UPDATE"):
            raise InvalidInput("FOR UPDATE would lock rows.", "Remove it.")
        if word == ";" or (before == "/" and word in _STATEMENTS):
            raise InvalidInput("There is more than one statement.", "Run one query at a time.")
        # JSON_TRANSFORM has an INSERT, and MODEL an UPDATE, that change nothing stored.
        if word in _WRITES and (before, word) not in ((",", "INSERT"), ("RULES", "UPDATE")):
            raise InvalidInput(f"A statement with {word} is not a plain query.", "Run only a SELECT here.")
