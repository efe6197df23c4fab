"""A small sales database to ask about, the same on every machine."""

from __future__ import annotations

import sqlite3
from datetime import date, timedelta
from functools import cache
from random import Random

# Shaped for a small model: one name for one thing, no joins, and text that matches in any case.
_SCHEMA = """
CREATE TABLE customers (customer TEXT PRIMARY KEY, city TEXT, country TEXT);
CREATE TABLE products (product TEXT PRIMARY KEY, category TEXT, price INTEGER, stock INTEGER);
CREATE TABLE orders (
    id INTEGER PRIMARY KEY, order_date TEXT, year INTEGER, month TEXT, customer TEXT REFERENCES customers,
    city TEXT, country TEXT, region TEXT, product TEXT REFERENCES products, category TEXT,
    quantity INTEGER, revenue INTEGER, status TEXT);
""".replace("TEXT", "TEXT COLLATE NOCASE")
_PLACES = (
    ("London", "United Kingdom", "Europe"),
    ("Berlin", "Germany", "Europe"),
    ("Munich", "Germany", "Europe"),
    ("Paris", "France", "Europe"),
    ("New York", "United States", "North America"),
    ("Seattle", "United States", "North America"),
    ("Toronto", "Canada", "North America"),
    ("São Paulo", "Brazil", "South America"),
    ("Tokyo", "Japan", "Asia"),
    ("Mumbai", "India", "Asia"),
)
_NAMES = ("Alder", "Bluewater", "Cobalt", "Dunmore", "Evergreen", "Foxglove", "Granite", "Harbor", "Juniper")
_TRADES = ("Analytics", "Foods", "Health", "Logistics", "Media")
_PRODUCTS = (
    ("Laptop", "Computers", 1290),
    ("Workstation", "Computers", 2450),
    ("Tablet", "Computers", 540),
    ("Monitor", "Accessories", 320),
    ("Keyboard", "Accessories", 85),
    ("Mouse", "Accessories", 35),
    ("Headset", "Accessories", 120),
    ("Router", "Networking", 210),
    ("Firewall", "Networking", 890),
    ("Desk", "Furniture", 610),
    ("Chair", "Furniture", 380),
    ("Lamp", "Furniture", 60),
)
_ORDERS = 1200


def open_sample() -> sqlite3.Connection:
    db = sqlite3.connect(":memory:")
    db.deserialize(_image())
    return db


@cache
def _image() -> bytes:
    random = Random(26).random  # The one method whose sequence Python keeps from release to release.

    def below(count: int, skew: float = 1) -> int:
        return int(random() ** skew * count)

    customers = [(f"{name} {trade}", *_PLACES[below(len(_PLACES))]) for trade in _TRADES for name in _NAMES]
    orders = []
    for day in sorted(date(2025, 1, 1) + timedelta(below(730, skew=0.85)) for _ in range(_ORDERS)):
        customer = customers[below(len(customers), skew=1.5)]
        product, category, price = _PRODUCTS[below(len(_PRODUCTS), skew=1.2)]
        quantity = 1 + below(20, skew=2)
        status = "pending" if day > date(2026, 12, 10) else "shipped" if below(20) else "cancelled"
        when = day.isoformat(), day.year, f"{day:%Y-%m}"
        orders.append((*when, *customer, product, category, quantity, quantity * price, status))
    db = sqlite3.connect(":memory:", isolation_level=None)
    db.executescript(_SCHEMA)
    db.executemany("INSERT INTO customers VALUES (?, ?, ?)", [customer[:3] for customer in customers])
    db.executemany("INSERT INTO products VALUES (?, ?, ?, ?)", [(*p, 5 + below(200)) for p in _PRODUCTS])
    db.executemany(f"INSERT INTO orders VALUES (NULL{', ?' * 12})", orders)
    image = db.serialize()
    db.close()
    return image
