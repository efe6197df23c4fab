from datetime import UTC, datetime
from decimal import Decimal

import oracledb
import pytest

from tests.standin import StandIn
from tests.standin_tests.conftest import MISSING_ID, PROMPTS, Client, fails


@pytest.fixture(scope="module")
def reader():
    with StandIn() as standin, oracledb.connect(**standin.login) as connection:
        standin.add_conversation("Été", [("Où?", "Là")], created=datetime(2026, 5, 1, 12, tzinfo=UTC))
        yield Client(connection)


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        (
            "SELECT 0.1 + 0.2, 1 / 4, '', NULL || 'a' FROM dual",
            [(Decimal("0.3"), Decimal("0.25"), None, "a")],
        ),
        ("SELECT 12345678901234567890.12 FROM dual", [(Decimal("12345678901234567890.12"),)]),
        ("SELECT LEVEL FROM dual CONNECT BY LEVEL <= 2", [(1,), (2,)]),
        ("SELECT COUNT(*) FROM order_lines", [(120_000,)]),
        ("SELECT name FROM (SELECT name FROM products ORDER BY price) WHERE ROWNUM < 2", [("Support Plan",)]),
        ("SELECT discount FROM orders ORDER BY discount DESC FETCH FIRST 1 ROWS ONLY", [(None,)]),
        ("SELECT TO_CHAR(MAX(signed_up) + 1, 'YYYY-MM-DD') FROM customers", [("2024-12-16",)]),
        ("SELECT 1 FROM customers WHERE name LIKE 'alder%'", []),
        (f"SELECT DBMS_LOB.INSTR(UPPER(prompt), 'Ù') FROM {PROMPTS}", [(2,)]),
        (f"SELECT TO_CHAR(SYS_EXTRACT_UTC(created), 'HH24:MI') FROM {PROMPTS}", [("12:00",)]),
        (
            f"SELECT prompt, CAST(NULL AS VARCHAR2(9)) FROM {PROMPTS} "
            "UNION ALL SELECT TO_CLOB('a'), 'b' FROM dual",
            [("Où?", None), ("a", "b")],
        ),
        (
            "WITH t AS (SELECT region, COUNT(*) n FROM customers GROUP BY region)"
            " SELECT region, RANK() OVER (ORDER BY n) FROM t WHERE n = (SELECT MIN(n) FROM t)",
            [("LATAM", 1)],
        ),
    ],
)
def test_queries_run(reader, sql, expected):
    assert reader.rows(sql) == expected


@pytest.mark.parametrize(
    ("sql", "code"),
    [
        ("SELECT nothing FROM dual", 904),
        ("SELECT name AS n FROM customers WHERE n = 'a'", 904),
        ("SELECT IFNULL(1, 2) FROM dual", 904),
        ("SELECT 1 FROM nowhere", 942),
        ("SELECT 1 FROM dual AS d", 933),
        ("SELECT 1 FROM dual LIMIT 1", 933),
        ("SELECT 1 FROM dual;", 933),
        ("SELECT region, COUNT(*) FROM customers", 937),
        ("SELECT name, COUNT(*) FROM customers GROUP BY region", 979),
        ("SELECT DISTINCT notes FROM customers", 932),
        ("SELECT 1 FROM customers GROUP BY notes", 932),
        ("SELECT notes FROM customers ORDER BY 1", 932),
        ("SELECT MAX(notes) FROM customers", 932),
        ("SELECT 1 FROM customers WHERE LOWER(notes) = 'a'", 932),
        ("SELECT notes FROM customers UNION SELECT notes FROM customers", 932),
        ("SELECT notes FROM customers UNION ALL SELECT name FROM customers", 1790),
        ("SELECT 1 / 0 FROM dual", 1476),
        ("SELECT DBMS_LOB.SUBSTR(RPAD(TO_CLOB('a'), 5000)) FROM dual", 6502),
        ("SELECT DBMS_LOB.INSTR(notes, RPAD('a', 16384)) FROM customers", 6502),
        ("SELECT 1 FROM dual WHERE REGEXP_LIKE('a', RPAD('a', 513))", 12733),
        ("DROP TABLE orders", 1031),
    ],
)
def test_queries_that_oracle_refuses(reader, sql, code):
    with fails(f"ORA-{code:05}"):
        reader.rows(sql)


def test_limits_on_binds(reader):
    def among(count):
        binds = {f"b{n}": n for n in range(count)}
        return reader.rows(f"SELECT 1 FROM dual WHERE 999 IN (:{', :'.join(binds)})", **binds)

    assert among(1000) == [(1,)]
    with fails("ORA-01795"):
        among(1001)
    with fails("ORA-01745"):
        reader.rows("SELECT :size FROM dual", size=1)


def test_a_time_without_a_zone_is_read_in_the_sessions_zone(standin, client):
    standin.add_conversation("Noon", 1, created="2026-05-01T12:00:00Z")
    client.cursor.execute("ALTER SESSION SET TIME_ZONE = '+02:00'")
    later = f"SELECT COUNT(*) FROM {PROMPTS} WHERE {{}} > TIMESTAMP '2026-05-01 13:00:00'"
    assert client.rows(later.format("created")) == [(1,)]
    assert client.rows(later.format("SYS_EXTRACT_UTC(created)")) == [(0,)]


@pytest.mark.parametrize("version", [19, 23])
def test_a_clob_query_can_be_repeated_whether_it_was_empty_or_left_unread(version):
    sql = f"SELECT prompt FROM {PROMPTS} WHERE conversation_id = :id ORDER BY created"
    with StandIn(version=version) as standin, oracledb.connect(**standin.login) as connection:
        client = Client(connection)
        long, short = (
            standin.add_conversation("Long", 300),
            standin.add_conversation("Short", [("only", "a")]),
        )
        assert client.rows(sql, id=MISSING_ID) == []
        assert client.cursor.execute(sql, id=long, fetch_lobs=False).fetchone() == ("question 1",)
        assert client.rows(sql, id=short) == [("only",)]
        if version == 19:
            with fails("ORA-00923"):
                client.rows("SELECT 1")


def test_parsing_describes_a_query_and_does_not_run_it(standin, client):
    client.cursor.parse(f"SELECT prompt, created FROM {PROMPTS} WHERE conversation_id = :id")
    types = [column.type for column in client.cursor.description]
    assert types == [oracledb.DB_TYPE_CLOB, oracledb.DB_TYPE_TIMESTAMP_TZ]
    assert standin.statements == []
    with fails("ORA-00918"):
        client.cursor.parse("SELECT a FROM (SELECT 1 a, 2 a FROM dual)")


def test_the_driver_drops_an_offset_that_to_char_keeps(standin, client):
    time = datetime.fromisoformat("2026-05-01 10:00:00-03:30")
    standin.add_table("t", {"made": "TIMESTAMP WITH TIME ZONE"}, [(time,)])
    assert client.rows("SELECT made, TO_CHAR(made, 'HH24:MI TZH:TZM'), SYS_EXTRACT_UTC(made) FROM t") == [
        (time.replace(tzinfo=None), "10:00 -03:30", datetime.fromisoformat("2026-05-01 13:30"))
    ]
