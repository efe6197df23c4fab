from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from selectai_tui.core.errors import InvalidInput
from selectai_tui.core.queries import QUERY_BYTES, check_query

PIECES = ["select", "with", " ", ";", "/", "*", "--", "\n", "'", '"', "q'[", "]", "for update", "(", "1"]
noise = st.lists(st.sampled_from(PIECES)).map("".join)


@pytest.mark.parametrize("ending", ["", ";", " ;\r\n", "\n/\n", ";\n/", "; -- done"])
@pytest.mark.parametrize(
    "sql",
    [
        "select 4 / 2 from dual",
        "-- it's fine; really\n(SELECT /*+ FULL(t) */ a FROM t) UNION (SELECT b FROM u)",
        "WITH t AS (SELECT 1 n FROM dual) SELECT n, last_update FROM t",
        """SELECT 'it''s; for update', "FOR UPDATE;", q'[it's; ]', Nq'!';!' FROM t""",
        "SELECT ai.name FROM accounts ai",
        "SELECT ai FROM t",
        "select ai, b from t",
        "SELECT `it's`, `update`, [last update] FROM t",
        "SELECT aisle, seq'a' FROM t START WITH id = 1 CONNECT BY PRIOR id = parent",
        "SELECT JSON_TRANSFORM(doc, INSERT '$.a' = 1) FROM t",
    ],
)
def test_a_query_passes_without_its_terminator(sql, ending):
    assert check_query(f"\ufeff {sql}{ending}") == sql


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        (" -- nothing\n;", "no query"),
        ("DELETE FROM t", "Only a query"),
        ("/* select */ BEGIN NULL; END;", "Only a query"),
        ("select * from t for /* x */ update nowait", "lock rows"),
        ("select * from t where n=1for update", "lock rows"),
        ("WITH FUNCTION f RETURN NUMBER IS BEGIN RETURN 1; END; SELECT f FROM dual", "declares code"),
        ("select * from (with\nprocedure p is begin null; end; select 1 from dual)", "declares code"),
        ("select /**/ ai how many customers", "a prompt"),
        ("select ai what's up", "a prompt"),
        ("select 1 from dual; drop table t", "more than one"),
        ("select 1 from dual\n/\nselect 2 from dual", "more than one"),
        ("select q'[']' from t; drop table t --'", "more than one"),
        ("with t as (select 1) delete from u", "DELETE"),
        ("with t as (select 1) update u set a = 1", "UPDATE"),
        ("with t as (select 1) merge into u using t on (1 = 1)", "INTO"),
        ("select 1,\n'open from t", "line 2 is never closed"),
        ("select 1 /* open", "never closed"),
        pytest.param("select " + "1" * QUERY_BYTES, "limit is 1 MB", id="too long"),
    ],
)
def test_anything_more_is_refused(sql, cause):
    with pytest.raises(InvalidInput, match=cause):
        check_query(sql)


@given(noise)
def test_quoted_text_is_never_read_as_sql(text):
    sql = f"""select '{text.replace("'", "''")}', q'{{{text}}}' from t"""
    assert check_query(sql + ";") == sql
    with pytest.raises(InvalidInput, match="more than one"):
        check_query(sql + "; select 1")


@given(noise)
def test_what_passes_is_the_start_of_what_was_given_and_passes_again(text):
    checked = "select"
    with suppress(InvalidInput):
        checked = check_query(f"select {text}")
    assert f"select {text}".startswith(checked)
    assert check_query(checked) == checked
