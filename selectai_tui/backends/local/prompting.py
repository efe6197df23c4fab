"""What the model is told for each action."""

from __future__ import annotations

import re
from collections.abc import Sequence

from selectai_tui.backends.local.client import Exchange, Request
from selectai_tui.core.records import Table
from selectai_tui.core.tables import to_json

NARRATED_ROWS = 20
_NARRATED_CHARACTERS = 4000

# A small model learns more from worked examples than from instructions.
_SAMPLE_EXAMPLES = (
    ("How many products are there?", "SELECT COUNT(*) AS products FROM products"),
    ("Which customers are in Tokyo?", "SELECT name FROM customers WHERE city = 'Tokyo'"),
    ("Revenue by year", "SELECT year, SUM(revenue) AS revenue FROM orders GROUP BY year"),
    ("What is the cheapest product?", "SELECT name, price FROM products ORDER BY price ASC LIMIT 1"),
    ("How many orders are pending?", "SELECT COUNT(*) AS orders FROM orders WHERE status = 'pending'"),
    (
        "Top 3 products by revenue",
        "SELECT product, SUM(revenue) AS revenue FROM orders GROUP BY product ORDER BY 2 DESC LIMIT 3",
    ),
)


def for_chat(history: Sequence[Exchange], prompt: str) -> Request:
    return Request("You are a helpful assistant.", history, prompt)


def for_sql(
    history: Sequence[Exchange], prompt: str, tables: dict[str, list[str]], *, sample: bool
) -> Request:
    schema = "\n".join(
        f"{_name(table)}({', '.join(map(_name, columns))})" for table, columns in tables.items()
    )
    instructions = f"Answer with one SQLite SELECT statement and nothing else. The tables are:\n{schema}"
    return Request(instructions, history, prompt, _SAMPLE_EXAMPLES if sample else _examples(tables))


def for_explanation(sql: str) -> Request:
    return Request("You explain SQL in plain words.", (), f"Explain briefly what this query does:\n{sql}")


def for_narration(prompt: str, table: Table) -> Request:
    rows = to_json(table)[:_NARRATED_CHARACTERS]
    return Request(
        "Answer the question in plain sentences, using only the query's result.",
        (),
        f"Question: {prompt}\nResult{' (only its first rows)' if table.truncated else ''}: {rows}",
        (('Question: How many shops are open?\nResult: [\n  {"shops": 14}\n]', "There are 14 open shops."),),
    )


def _examples(tables: dict[str, list[str]]) -> list[Exchange]:
    examples = []
    for table, columns in list(tables.items())[:1]:
        name, column = _name(table), _name(columns[-1])
        examples += [
            (f"How many {table} are there?", f"SELECT COUNT(*) AS total FROM {name}"),
            (
                f"Count {table} by {columns[-1]}",
                f"SELECT {column}, COUNT(*) AS total FROM {name} GROUP BY {column}",
            ),
        ]
    return examples


def _name(name: str) -> str:
    # In backticks, since SQLite takes a misspelt name in double quotes for a string, and raises nothing.
    return name if re.fullmatch(r"[^\W\d]\w*", name) else f"`{name.replace('`', '``')}`"
