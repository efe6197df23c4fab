from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from selectai_tui.core import replies
from selectai_tui.core.records import Action, Table
from selectai_tui.core.replies import (
    NO_ROWS,
    RAG_REFUSAL,
    SQL_REFUSAL,
    CodeBlock,
    ReplyKind,
    Source,
    code_blocks,
    is_refusal,
    read_reply,
)

QUERY = 'SELECT COUNT(*) AS "Total Customers"\nFROM sh.customers'
REFUSAL = (
    f"{SQL_REFUSAL} for your natural language prompt. Here is some more information to help you further:\n\n"
    "```sql\nSELECT * FROM nowhere\n```\nException encountered: ORA-00942: table or view does not exist"
)
PIECES = [
    "[",
    "]",
    "{",
    "}",
    '"a"',
    ":",
    ",",
    "1e9",
    "select ",
    "with ",
    "(",
    "```",
    "\n",
    "\nSources:",
    "- ",
]
noise = st.lists(st.sampled_from([*PIECES, SQL_REFUSAL, NO_ROWS]) | st.text(max_size=3)).map("".join)


def test_rows_keep_every_digit():
    reply = read_reply(
        '[\n  {\n "Total Sales" : 12345678901234567890123456789012.10, "N" : 0.1 }\n]', "RUNSQL"
    )
    assert reply.kind is ReplyKind.ROWS
    assert reply.table.columns == ("Total Sales", "N")
    assert [str(cell) for cell in reply.table.rows[0]] == ["12345678901234567890123456789012.10", "0.1"]


def test_columns_are_the_union_of_keys_and_duplicates_lose_no_value():
    table = read_reply('[{"ID": 1, "ID": 2, "ID_2": 3}, {"NOTE": "", "ID": null}]', "runsql").table
    assert table == Table(("ID", "ID_3", "ID_2", "NOTE"), [(1, 2, 3, None), (None, None, None, "")])


def test_nested_values_and_non_numbers_become_text():
    table = read_reply('[{"J": {"a": [1.10, null, "é"]}, "F": NaN, "B": true}]', "runsql").table
    assert table.rows == [('{"a": [1.10, null, "é"]}', "NaN", True)]


@pytest.mark.parametrize("stored", [False, True])
@pytest.mark.parametrize("text", [None, "", "[]", "[ ]\n", NO_ROWS])
def test_no_rows(text, stored):
    assert read_reply(text, "runsql", stored=stored).kind is ReplyKind.NO_ROWS


@pytest.mark.parametrize(
    "text",
    ['[{"A": 1}, {"A"', "[1, 2]", "[{}]", "Keine Daten.", '[{"A": 1e99999999999999999999}]', "[" * 5000],
    ids=lambda text: text[:20],
)
def test_what_runsql_returns_unrecognised_is_kept_as_prose(text):
    assert read_reply(text, "runsql")[:3] == (ReplyKind.PROSE, text, None)


@pytest.mark.parametrize(
    "sql", [QUERY, f"-- How many?\n({QUERY})", "with t (n) as (select 1) select n from t"]
)
@pytest.mark.parametrize("action", ["runsql", "showsql", "explainsql", "narrate"])
def test_stored_sql(action, sql):
    reply = read_reply(sql + "\n", action, stored=True)
    assert (reply.kind, reply.sql, reply.sql_only) == (ReplyKind.SQL, sql, action == "runsql")


def test_showsql_in_a_fence_is_sql():
    reply = read_reply(f"```sql\n{QUERY}\n```", "showsql")
    assert (reply.kind, reply.sql) == (ReplyKind.SQL, QUERY)


@pytest.mark.parametrize("stored", [False, True])
@pytest.mark.parametrize(
    "text", ["Select customers from Spain spend most.", "With 5 orders from Spain, Ana leads", "Selected 3"]
)
def test_narration_that_starts_like_sql_is_prose(text, stored):
    assert read_reply(text, "narrate", stored=stored)[:2] == (ReplyKind.PROSE, text)


@pytest.mark.parametrize("action", ["explainsql", "chat"])
def test_prose_holds_its_first_fenced_query(action):
    text = f"```python\nselect()\n```\n```sql\nDROP TABLE t\n```\n```SQL\n{QUERY}\n```\nIt counts them."
    reply = read_reply(text, action)
    assert (reply.kind, reply.text, reply.sql) == (ReplyKind.PROSE, text, QUERY)


@pytest.mark.parametrize("action", ["runsql", "showsql", "explainsql", "NARRATE"])
def test_a_refusal_gives_its_reason_and_never_its_sql(action):
    reply = read_reply(REFUSAL, action)
    assert (reply.kind, reply.sql) == (ReplyKind.REFUSAL, None)
    assert reply.reason == "ORA-00942: table or view does not exist"
    assert reply.text.startswith("```sql\nSELECT * FROM nowhere")


@pytest.mark.parametrize(
    ("text", "reason", "rest"),
    [
        (SQL_REFUSAL, "valid query", ""),
        (
            f"{SQL_REFUSAL} while enforcing the object list.\nAsk about sales.",
            "object list",
            "Ask about sales.",
        ),
        (f"{RAG_REFUSAL}. Paris is in France.", "your documents", "Paris is in France."),
    ],
)
def test_refusals_without_an_exception(text, reason, rest):
    reply = read_reply(text, "narrate")
    assert reason in reply.reason
    assert reply.text == rest


@pytest.mark.parametrize("action", ["chat", "agent", ""])
@pytest.mark.parametrize(
    "text", [REFUSAL, NO_ROWS, '[{"A": 1}]', QUERY, "A\n\nSources:\n  - a (https://x/a)"]
)
def test_chat_and_unknown_actions_are_prose_as_they_are(text, action):
    assert read_reply(text, action, stored=True)[:2] == (ReplyKind.PROSE, text)
    assert not is_refusal(text, action)


def test_sources_become_a_list():
    listing = "  - a (1).pdf (https://x/a%20(1).pdf)\n  - b.txt (https://x/b, offsets [1:450])\n"
    reply = read_reply(
        f"It is so.\n\nSources:\n{listing}  - b.txt (https://x/b, offsets [451:900])", "narrate"
    )
    assert reply.text == "It is so."
    assert reply.sources == (Source("a (1).pdf", "https://x/a%20(1).pdf"), Source("b.txt", "https://x/b"))


def test_a_list_that_is_not_oracles_stays_in_the_prose():
    text = "Leads.\n\nSources:\n- Web (40%)\n- Partners (60%)"
    assert read_reply(text, "narrate").text == text


def test_rag_matches_are_rows_with_sources():
    reply = read_reply('[{"data": "x", "source": "a.pdf", "url": "https://x/a", "score": 0.8}]', "runsql")
    assert reply.table.rows[0][3] == Decimal("0.8")
    assert reply.sources == (Source("a.pdf", "https://x/a"),)


def test_code_blocks_are_exact():
    text = "<b>\n````MD title\n```\n\tx  \n\n````\n1. Then:\n   ~~~\n   a\n     b\n   ~~~\n\nAnd\n```sql\ncut"
    assert code_blocks(text) == [CodeBlock("md", "```\n\tx  \n"), ("", "a\n  b"), ("sql", "cut")]
    assert code_blocks("Only `inline` code.") == []


@given(noise, st.sampled_from([*Action, "agent"]), st.booleans())
def test_any_text_is_read_consistently(text, action, stored):
    reply = read_reply(text, action, stored=stored)
    assert (reply.kind is ReplyKind.REFUSAL) == is_refusal(text, action) == bool(reply.reason)
    assert (reply.kind is ReplyKind.ROWS) == (reply.table is not None)
    assert reply.kind is not ReplyKind.SQL or reply.sql
    assert reply.kind is not ReplyKind.PROSE or reply.sources or reply.text == text


FAILED = f"{replies.SQL_REFUSAL} for your prompt. Here is some more information to help you further:\n\n"
RAISED = "\n\nException encountered: ORA-00942: table or view does not exist"


@pytest.mark.parametrize(
    ("text", "action", "queries"),
    [
        ("SELECT a\n\nFROM t\n", "showsql", ["SELECT a\n\nFROM t"]),
        ("```sql\nSELECT 1\n```\n```py\nselect()\n```\n~~~\nSELECT 2\n~~~", "chat", ["SELECT 1", "SELECT 2"]),
        (f"{FAILED}SELECT a FROM nope{RAISED}", "runsql", ["SELECT a FROM nope"]),
        (f"{FAILED}```sql\nSELECT a FROM nope\n```{RAISED}", "narrate", ["SELECT a FROM nope"]),
        (f"{FAILED}I tried this:\n\nSELECT a FROM nope\n\nIt may help.", "runsql", ["SELECT a FROM nope"]),
        (f"{FAILED}Select a table first.", "runsql", []),
        ("Select one from the menu", "chat", []),
        ('[{"A": 1}]', "runsql", []),
        (None, "chat", []),
    ],
)
def test_every_query_in_a_reply_is_found(text, action, queries):
    assert replies.queries_in(text, action) == queries
