"""A few weeks of an invented sales analyst's conversations, in the load file's format."""

from datetime import timedelta

from tests.standin.model import REFUSAL

Q3_BY_REGION = """\
SELECT c.region, SUM(o.amount) AS revenue
FROM orders o
JOIN customers c ON c.customer_id = o.customer_id
WHERE o.order_date >= DATE '2026-07-01'
  AND o.order_date < DATE '2026-10-01'
GROUP BY c.region
ORDER BY revenue DESC"""
Q2_AND_Q3 = """\
SELECT c.region,
       SUM(CASE WHEN o.order_date < DATE '2026-07-01' THEN o.amount END) AS q2,
       SUM(CASE WHEN o.order_date >= DATE '2026-07-01' THEN o.amount END) AS q3
FROM orders o
JOIN customers c ON c.customer_id = o.customer_id
WHERE o.order_date BETWEEN DATE '2026-04-01' AND DATE '2026-09-30'
GROUP BY c.region
ORDER BY q3 DESC"""
BY_MONTH = """\
SELECT TO_CHAR(order_date, 'YYYY-MM') AS month, SUM(amount) AS revenue
FROM orders
GROUP BY TO_CHAR(order_date, 'YYYY-MM')
ORDER BY month"""
TOP_CUSTOMERS = """\
SELECT c.name, c.segment, COUNT(*) AS orders, SUM(o.amount) AS revenue
FROM orders o
JOIN customers c ON c.customer_id = o.customer_id
GROUP BY c.name, c.segment
ORDER BY revenue DESC
FETCH FIRST 10 ROWS ONLY"""
DISCOUNTS = """\
SELECT p.name, COUNT(o.discount) AS discounted, COUNT(*) AS orders
FROM orders o
JOIN products p ON p.product_id = o.product_id
GROUP BY p.name
ORDER BY discounted DESC"""
EVERY_ORDER = """\
SELECT o.order_id, o.order_date, c.name AS customer, p.name AS product, o.quantity, o.amount, o.discount
FROM orders o
JOIN customers c ON c.customer_id = o.customer_id
JOIN products p ON p.product_id = o.product_id
ORDER BY o.order_date"""

RUNNING_TOTAL = """\
Use `SUM` as a **window function**, so that each order keeps its own row:

```sql
SELECT order_date, amount,
       SUM(amount) OVER (ORDER BY order_date, order_id) AS running_total
FROM orders
```

Add `PARTITION BY customer_id` to start again for each customer."""
RANKS = """\
They differ only when rows tie:

| Revenue | `ROW_NUMBER` | `RANK` | `DENSE_RANK` |
|--------:|-------------:|-------:|-------------:|
| 900 | 1 | 1 | 1 |
| 900 | 2 | 1 | 1 |
| 750 | 3 | 3 | 2 |

For a "top three" that keeps ties, use `DENSE_RANK`."""
SLOW_REPORT = """\
`TRUNC(order_date)` hides the column from its index, so every row is read. Compare with a range instead:

```sql
SELECT order_id, amount
FROM orders
WHERE order_date >= DATE '2026-09-30'
  AND order_date < DATE '2026-10-01'
```

Then check the plan:

```sql
SELECT * FROM TABLE(DBMS_XPLAN.DISPLAY_CURSOR(format => 'ALLSTATS LAST'))
```

You should see an **INDEX RANGE SCAN** where the full scan was."""
CHURN = """\
## Early signs of churn

| Signal | Look at | Worry when |
|---|---|---|
| Fewer orders | Orders per quarter | Down two quarters running |
| Smaller orders | Median amount | Down by a third |
| No support plan | Last renewal | Over 13 months ago |

Start with **enterprise** accounts: they are few, and each loss is large."""
BOARD_NOTE = """\
> We close the quarter with a broader customer base and steady renewals. Next quarter we will:
>
> 1. Review discounts above 10%.
> 2. Call every enterprise account before its renewal."""
SNAPSHOT_TOO_OLD = """\
`ORA-01555` means that the undo your query needed was overwritten while it ran.

- Raise `UNDO_RETENTION` above the export's duration.
- Do not commit inside the loop that fetches.
- Run the export outside the nightly load."""
READ_ONLY_ROLE = """\
```sql
CREATE ROLE sales_reader;
GRANT READ ON orders TO sales_reader;
GRANT READ ON customers TO sales_reader;
```

`READ` is safer than `SELECT`: it does not allow `SELECT ... FOR UPDATE`."""

# Hours since it began, title, description, and turns as (prompt, answer, action).
_CONVERSATIONS = (
    (
        0.2,
        "Q3 revenue by region",
        "Regional totals, and growth since Q2",
        ("total revenue by region for Q3", Q3_BY_REGION, "runsql"),
        ("and compared with Q2?", Q2_AND_Q3, "runsql"),
        ("How do I add a running total?", RUNNING_TOTAL, "chat"),
    ),
    (
        1.5,
        "Churn follow-up",
        "Why enterprise accounts leave, and how to see it coming",
        ("What are the early signs that an account will churn?", CHURN, "chat"),
        ("top 10 customers by revenue", TOP_CUSTOMERS, "showsql"),
    ),
    (
        4,
        "Slow daily orders report",
        "A full scan caused by TRUNC on an indexed date",
        ("Why is WHERE TRUNC(order_date) = DATE '2026-09-30' so slow?", SLOW_REPORT, "chat"),
    ),
    (
        25,
        "Window functions",
        "Ranking with ties, and running totals",
        ("RANK, DENSE_RANK or ROW_NUMBER?", RANKS, "chat"),
        ("How do I add a running total?", RUNNING_TOTAL, "chat"),
    ),
    (29, "Monthly revenue trend", "Revenue month by month in 2026", ("revenue by month", BY_MONTH, "runsql")),
    (
        70,
        "上个月的销售额",
        "按月份汇总销售额",
        ("每个月的销售额是多少？", BY_MONTH, "runsql"),
        ("“环比”是什么意思？", "**环比**是与上一个周期相比的变化，例如本月与上月相比。", "chat"),
    ),
    (
        119,
        "Discount audit",
        "Which products are discounted most often",
        ("how often is each product discounted?", DISCOUNTS, "runsql"),
        (
            "and who approved them?",
            REFUSAL.format("SELECT approver FROM approvals", "ORA-00942: table or view does not exist"),
            "runsql",
        ),
    ),
    (
        190,
        "ORA-01555 in the nightly export",
        "Snapshot too old: causes and fixes",
        ("The nightly export fails with ORA-01555. Why?", SNAPSHOT_TOO_OLD, "chat"),
    ),
    (
        260,
        "Top customers",
        "The ten largest accounts by revenue",
        ("top 10 customers by revenue", TOP_CUSTOMERS, "runsql"),
        ("how many customers do we have?", "You have **12 customers**, in four regions.", "narrate"),
    ),
    (
        380,
        "Board update",
        "Wording for the quarterly summary",
        ("Draft a short closing note for the board.", BOARD_NOTE, "chat"),
    ),
    (
        500,
        "Read-only role for analysts",
        "Grants for the reporting team",
        ("How do I give analysts read-only access to the sales tables?", READ_ONLY_ROLE, "chat"),
    ),
    (
        690,
        "Order export for finance",
        "Every order with its customer and product",
        ("list every order", EVERY_ORDER, "showsql"),
    ),
)
_EXPIRING = "Discount audit"  # Five days old, with Oracle's default retention.
_PROFILES = [
    {
        "name": "GENAI",
        "description": "Sales schema",
        "provider": "oci",
        "model": "meta.llama-3.3-70b-instruct",
    },
    {"name": "GPT", "description": "General questions", "model": "gpt-4.1", "conversation": True},
    {"name": "LEGACY", "description": "Retired model", "provider": "cohere", "enabled": False},
]


def sample(now):
    """Each stored prompt is also scripted, so asking it again gives its answer, or its rows."""
    conversations, replies = [], {}
    for hours, title, description, *turns in _CONVERSATIONS:
        created = now - timedelta(hours=hours)
        conversations.append(
            {
                "title": title,
                "description": description,
                "created": created,
                "retention_days": 7 if title == _EXPIRING else 0,
                "turns": [
                    (*turn, "GENAI", created + timedelta(minutes=3 * n)) for n, turn in enumerate(turns, 1)
                ],
            }
        )
        for prompt, answer, _ in turns:
            replies[prompt] = {"sql" if answer.startswith("SELECT") else "text": answer}
    return {"profiles": _PROFILES, "conversations": conversations, "replies": replies}
