"""How often the real model's SQL gives the right rows: python -m tests.local.measure_sql [tuning]

The prompts were tuned on TUNING only. Questions and reference queries are model-written.
"""

import asyncio
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from selectai_tui.backends.local.backend import open_local
from selectai_tui.backends.local.models import DEFAULT_MODEL, ModelChoice, download
from selectai_tui.core.records import Action
from selectai_tui.core.replies import is_refusal
from tests.local.real_model import CACHE

TUNING = """
How many customers do we have? | count(*) FROM customers
What is the most expensive product? | product FROM products ORDER BY price DESC LIMIT 1
total revenue by region | region, sum(revenue) FROM orders GROUP BY 1
List the customers in Germany | customer FROM customers WHERE country = 'Germany'
What is the average price of a product? | avg(price) FROM products
How many orders were cancelled? | count(*) FROM orders WHERE status = 'cancelled'
Who are our top 5 customers by revenue? | customer FROM orders GROUP BY 1 ORDER BY sum(revenue) DESC LIMIT 5
What was the total revenue in 2026? | sum(revenue) FROM orders WHERE year = 2026
Which products cost more than 500? | product FROM products WHERE price > 500
number of customers per country | country, count(*) FROM customers GROUP BY 1
Show monthly revenue | month, sum(revenue) FROM orders GROUP BY 1
How many laptops did we sell? | sum(quantity) FROM orders WHERE product = 'Laptop'
Which region has the most orders? | region FROM orders GROUP BY 1 ORDER BY count(*) DESC LIMIT 1
What is the price of a monitor? | price FROM products WHERE product = 'Monitor'
Show all products | product FROM products
What are the total sales in Asia? | sum(revenue) FROM orders WHERE region = 'Asia'
How many orders are there? | count(*) FROM orders
What is our total revenue? | sum(revenue) FROM orders
Which customers are based in Canada? | customer FROM customers WHERE country = 'Canada'
Count the orders in each region | region, count(*) FROM orders GROUP BY 1
What does a desk cost? | price FROM products WHERE product = 'Desk'
List the furniture products | product FROM products WHERE category = 'Furniture'
revenue per product | product, sum(revenue) FROM orders GROUP BY 1
How many orders were placed in 2025? | count(*) FROM orders WHERE year = 2025
Which product has the most stock? | product FROM products ORDER BY stock DESC LIMIT 1
What is the average revenue of an order? | avg(revenue) FROM orders
Show the three cheapest products | product FROM products ORDER BY price LIMIT 3
How many customers are in Paris? | count(*) FROM customers WHERE city = 'Paris'
Which customer placed the most orders? | customer FROM orders GROUP BY 1 ORDER BY count(*) DESC LIMIT 1
Products with a price under 100 | product FROM products WHERE price < 100
Average price by category | category, avg(price) FROM products GROUP BY 1
How much revenue came from Europe? | sum(revenue) FROM orders WHERE region = 'Europe'
orders by status | status, count(*) FROM orders GROUP BY 1
When was the latest order? | max(order_date) FROM orders
Revenue by region in 2025 | region, sum(revenue) FROM orders WHERE year = 2025 GROUP BY 1
Which month had the highest revenue? | month FROM orders GROUP BY 1 ORDER BY sum(revenue) DESC LIMIT 1
Revenue by country | country, sum(revenue) FROM orders GROUP BY 1
Revenue by category | category, sum(revenue) FROM orders GROUP BY 1
Count the orders from Berlin | count(*) FROM orders WHERE city = 'Berlin'
How many different products do we sell? | count(*) FROM products
Total revenue per year | year, sum(revenue) FROM orders GROUP BY 1
Which customers are from France? | customer FROM customers WHERE country = 'France'
How many orders have been shipped? | count(*) FROM orders WHERE status = 'shipped'
How much is a keyboard? | price FROM products WHERE product = 'Keyboard'
Which products are in the Networking category? | product FROM products WHERE category = 'Networking'
Number of orders per month | month, count(*) FROM orders GROUP BY 1
How much revenue did tablets bring in? | sum(revenue) FROM orders WHERE product = 'Tablet'
Which product has the lowest stock? | product FROM products ORDER BY stock LIMIT 1
What is the average quantity per order? | avg(quantity) FROM orders
List the 5 most expensive products | product FROM products ORDER BY price DESC LIMIT 5
How many customers are located in India? | count(*) FROM customers WHERE country = 'India'
Which country brings the most revenue? | country FROM orders GROUP BY 1 ORDER BY sum(revenue) DESC LIMIT 1
Show products with more than 100 in stock | product FROM products WHERE stock > 100
How many products are in each category? | category, count(*) FROM products GROUP BY 1
Sales in Europe in 2026 | sum(revenue) FROM orders WHERE region = 'Europe' AND year = 2026
sales by city | city, sum(revenue) FROM orders GROUP BY 1
What is the date of the first order? | min(order_date) FROM orders
Top 10 customers by total revenue | customer FROM orders GROUP BY 1 ORDER BY sum(revenue) DESC LIMIT 10
Total quantity sold for each product | product, sum(quantity) FROM orders GROUP BY 1
"""
HELD_OUT = """
Count our customers | count(*) FROM customers
What is the total quantity ordered? | sum(quantity) FROM orders
Who are the customers in Seattle? | customer FROM customers WHERE city = 'Seattle'
How many orders are pending? | count(*) FROM orders WHERE status = 'pending'
What is the price of the router? | price FROM products WHERE product = 'Router'
Show the products in the Computers category | product FROM products WHERE category = 'Computers'
How many orders does each country have? | country, count(*) FROM orders GROUP BY 1
Revenue from Germany | sum(revenue) FROM orders WHERE country = 'Germany'
What is the highest price? | max(price) FROM products
Average revenue per order by region | region, avg(revenue) FROM orders GROUP BY 1
Top 3 cities by revenue | city FROM orders GROUP BY 1 ORDER BY sum(revenue) DESC LIMIT 3
How many products cost less than 200? | count(*) FROM products WHERE price < 200
Which category earns the most revenue? | category FROM orders GROUP BY 1 ORDER BY sum(revenue) DESC LIMIT 1
Which products have a stock below 50? | product FROM products WHERE stock < 50
Total stock by category | category, sum(stock) FROM products GROUP BY 1
How many orders did we get in 2026? | count(*) FROM orders WHERE year = 2026
Break down revenue by status | status, sum(revenue) FROM orders GROUP BY 1
How many headsets are in stock? | stock FROM products WHERE product = 'Headset'
What is our best-selling product? | product FROM orders GROUP BY 1 ORDER BY sum(quantity) DESC LIMIT 1
Revenue by product in 2026 | product, sum(revenue) FROM orders WHERE year = 2026 GROUP BY 1
"""


def columns(table):
    return [sorted(map(str, column)) for column in zip(*table.rows, strict=True)]


async def measure(backend, questions):
    lines, right, refused, started = questions.strip().splitlines(), 0, 0, time.monotonic()
    for question, reference in (line.split(" | ") for line in lines):
        sql = await backend.generate(question, action=Action.SHOWSQL, profile="LOCAL", conversation_id=None)
        refused += (failed := is_refusal(sql, Action.SHOWSQL))
        found = [] if failed else columns(await backend.run_query(sql))
        # Further columns do no harm.
        if all(column in found for column in columns(await backend.run_query(f"SELECT {reference}"))):
            right += 1
        else:
            print(f"  {question} -> {' '.join(sql.split())[-220:]}")
    seconds = (time.monotonic() - started) / len(lines)
    print(f"{right} of {len(lines)} right, {refused} refused, {seconds:.1f} s each")


async def main(folder):
    await download(DEFAULT_MODEL, CACHE, lambda progress: None)
    backend = await open_local(ModelChoice(), folder / "local.db", models_folder=CACHE)
    await measure(backend, TUNING if sys.argv[1:] else HELD_OUT)
    await backend.close()


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        asyncio.run(main(Path(folder)))
