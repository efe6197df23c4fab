"""The user's own tables: a small sales schema."""

from datetime import date, timedelta
from functools import cache

from tests.standin.schema import CLOB, DATE, NUMBER, TEXT

REVENUE_BY_REGION = """\
SELECT c.region, SUM(o.amount) AS revenue
FROM orders o
JOIN customers c ON c.customer_id = o.customer_id
GROUP BY c.region
ORDER BY revenue DESC"""

_REGIONS = ("EMEA", "North America", "APAC", "EMEA", "North America", "LATAM", "APAC", "EMEA")
_SEGMENTS = ("Enterprise", "Mid-market", "Small business")
_CUSTOMERS = (
    "Alder Freight",
    "Birchway Foods",
    "Cobalt Robotics",
    "Düne Energie",
    "Elmstone Health",
    "Faro Logística",
    "銀杏商事",
    "Harbour & Finch",
    "Isola Tessuti",
    "Juniper Labs",
    "Kauri Marine",
    "Larch O'Neill",
)
_PRODUCTS = (("Analytics Suite", 1249.5), ("Data Gateway", 780), ("Support Plan", 199.99), ("Training", 450))

# Made as it is read, so that it costs nothing until a test wants many rows.
ORDER_LINES = {"LINE_ID": NUMBER, "ITEM": TEXT, "AMOUNT": NUMBER, "SHIPPED": DATE}
ORDER_LINES_SQL = """
    with recursive n(i) as (select 1 union all select i + 1 from n where i < 120000)
    select i line_id, 'Item ' || (i % 997) item, (i * 37 % 100000) / 100.0 amount,
           iif(i % 10, (20454 + i % 365) * 86400000000, null) shipped
    from n"""


@cache
def tables():
    """Name: (columns, rows)."""
    customers = [
        (
            n,
            name,
            _REGIONS[n % 8],
            _SEGMENTS[n % 3],
            date(2024, n, n + 3),
            None if n % 3 else f"{name} renews yearly.\nSend invoices to the head office.",
        )
        for n, name in enumerate(_CUSTOMERS, 1)
    ]
    orders = []
    for n in range(1, 241):
        product, quantity = n * n // 7 % 4, n * 13 % 41 + 1
        day = date(2026, 1, 1) + timedelta(days=n * 3 // 2)
        amount = round(quantity * _PRODUCTS[product][1], 2)
        orders.append((n, n * 5 % 12 + 1, product + 1, day, quantity, amount, None if n % 4 else 0.1))
    return {
        "CUSTOMERS": (
            {
                "CUSTOMER_ID": NUMBER,
                "NAME": TEXT,
                "REGION": TEXT,
                "SEGMENT": TEXT,
                "SIGNED_UP": DATE,
                "NOTES": CLOB,
            },
            customers,
        ),
        "PRODUCTS": (
            {"PRODUCT_ID": NUMBER, "NAME": TEXT, "PRICE": NUMBER},
            [(n, *product) for n, product in enumerate(_PRODUCTS, 1)],
        ),
        "ORDERS": (
            {
                "ORDER_ID": NUMBER,
                "CUSTOMER_ID": NUMBER,
                "PRODUCT_ID": NUMBER,
                "ORDER_DATE": DATE,
                "QUANTITY": NUMBER,
                "AMOUNT": NUMBER,
                "DISCOUNT": NUMBER,
            },
            orders,
        ),
    }
