"""What the model is told for each action."""

from __future__ import annotations

import re
from collections.abc import Sequence

from selectai_tui.backends.local.client import Exchange, Request
from selectai_tui.core.records import Table
from selectai_tui.core.tables import cell_text
from selectai_tui.core.text import one_line

NARRATED_ROWS = 20
_NARRATED_CELL_CHARACTERS = 200

# A small model learns more from worked examples than from instructions.
_SAMPLE_EXAMPLES = (
    (
        "Top 3 products by revenue",
        "SELECT product, SUM(revenue) AS revenue FROM orders GROUP BY product ORDER BY revenue DESC LIMIT 3",
    ),
    (
        "What is the most expensive product?",
        "SELECT product, price FROM products ORDER BY price DESC LIMIT 1",
    ),
    ("Show the two cheapest products", "SELECT product, price FROM products ORDER BY price ASC LIMIT 2"),
    ("Show monthly revenue", "SELECT month, SUM(revenue) AS revenue FROM orders GROUP BY month"),
    (
        "And only in 2025?",
        "SELECT month, SUM(revenue) AS revenue FROM orders WHERE year = 2025 GROUP BY month",
    ),
    ("Which customers are in Japan?", "SELECT customer FROM customers WHERE country = 'Japan'"),
    ("How many chairs did we sell?", "SELECT SUM(quantity) AS sold FROM orders WHERE product = 'Chair'"),
    (
        "Which city has the most orders?",
        "SELECT city, COUNT(*) AS orders FROM orders GROUP BY city ORDER BY orders DESC LIMIT 1",
    ),
    ("What does a lamp cost?", "SELECT price FROM products WHERE product = 'Lamp'"),
    ("Number of customers per city", "SELECT city, COUNT(*) AS customers FROM customers GROUP BY city"),
    ("List the accessories", "SELECT product FROM products WHERE category = 'Accessories'"),
    ("Sales in South America", "SELECT SUM(revenue) AS revenue FROM orders WHERE region = 'South America'"),
    (
        "Which year had the highest revenue?",
        "SELECT year, SUM(revenue) AS revenue FROM orders GROUP BY year ORDER BY revenue DESC LIMIT 1",
    ),
    ("Revenue per customer", "SELECT customer, SUM(revenue) AS revenue FROM orders GROUP BY customer"),
    ("Show all customers", "SELECT * FROM customers"),
    ("When was the last order?", "SELECT MAX(order_date) AS last_order FROM orders"),
    ("Orders by status", "SELECT status, COUNT(*) AS orders FROM orders GROUP BY status"),
    ("What is the average stock of a product?", "SELECT AVG(stock) AS average_stock FROM products"),
    ("What is the total revenue?", "SELECT SUM(revenue) AS revenue FROM orders"),
    ("How many orders were cancelled?", "SELECT COUNT(*) AS orders FROM orders WHERE status = 'cancelled'"),
    ("How many products are there?", "SELECT COUNT(*) AS products FROM products"),
)
_NARRATION_EXAMPLES = (
    ("Question: How many shops are open?\nResult:\nshops: 14", "There are 14 open shops."),
    (
        "Question: visits by shop\nResult:\nshop: Bath, visits: 310\nshop: York, visits: 95",
        "Bath had 310 visits, and York had 95.",
    ),
)
# Without these two, after a few turns of chat a small model makes up an answer in prose.
_SQL_CUE = "Write the SQL query for: "
_QUERY_GRAMMAR = r"""root ::= ("SELECT" | "WITH") [ \n] [^\n;]* ("\n" [^\n;]+)* (";" | "\n\n")?"""
_RANKING = (
    r"(?i)\b(\d{1,3}|\w+est|most|least|worst|first|last|top|bottom|limit|one|two|three|four|five|ten)\b"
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
    examples = _SAMPLE_EXAMPLES if sample else _examples(tables)
    return Request(instructions, _cued(history), _SQL_CUE + prompt, _cued(examples), _QUERY_GRAMMAR)


def without_unasked_limit(sql: str, prompt: str) -> str:
    """A small model copies LIMIT 1 from its examples, and "revenue by region" would show one region."""
    if re.search(_RANKING, prompt) or "GROUP BY" not in sql:
        return sql
    return re.sub(r"\sLIMIT \d+;?\Z", "", sql)


def for_explanation(sql: str) -> Request:
    return Request("You explain SQL in plain words.", (), f"Explain briefly what this query does:\n{sql}")


def for_narration(prompt: str, table: Table) -> Request:
    rows = "\n".join(
        ", ".join(
            f"{column}: {one_line(cell_text(cell), _NARRATED_CELL_CHARACTERS)}"
            for column, cell in zip(table.columns, row, strict=True)
        )
        for row in table.rows
    )
    return Request(
        "Answer the question in plain sentences, using only the query's result.",
        (),
        f"Question: {prompt}\nResult{' (only its first rows)' if table.truncated else ''}:\n{rows}",
        _NARRATION_EXAMPLES,
    )


def _cued(exchanges: Sequence[Exchange]) -> list[Exchange]:
    return [
        (_SQL_CUE + prompt if reply.startswith("SELECT") else prompt, reply) for prompt, reply in exchanges
    ]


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
