"""Seeded history and replies, at a usual size and at ten times that or more."""

import json
import random
from functools import cache
from typing import NamedTuple

WORDS = "ledger margin region invoice forecast partner 销售 stock the of by and for each über".split()  # noqa: SIM905


class Size(NamedTuple):
    name: str
    conversations: int
    long_turns: int
    table_rows: int  # In the big reply, which takes 150 bytes a row.
    paste_bytes: int
    result_rows: int


USUAL = Size("usual", 1000, 1000, 200, 100_000, 10_000)
LARGE = Size("large", 10_000, 10_000, 2000, 1_000_000, 100_000)


def words(dice, count):
    return " ".join(dice.choices(WORDS, k=count))


def reply(dice, end):
    """About 1 kB of everyday Markdown."""
    points = "\n".join(f"- **{words(dice, 1)}**: {words(dice, 9)}" for _ in range(4))
    sql = (
        "```sql\nSELECT region, SUM(amount) AS total\nFROM orders JOIN customers USING (id)\nGROUP BY 1\n```"
    )
    return "\n\n".join(
        [f"## {words(dice, 3)}", f"{words(dice, 50)}.", points, sql, f"{words(dice, 40)} {end}"]
    )


@cache
def workload(size):
    """In the stand-in's load format. Marker words in capitals show when something has reached the screen."""
    dice = random.Random(size.name)
    stock = [reply(dice, "") for _ in range(50)]

    def conversation(title, turns):
        texts = [(f"{words(dice, 8)} {n}?", dice.choice(stock)) for n in range(turns)]
        return {"title": title, "description": words(dice, 9), "turns": texts}

    long = conversation("Longest", size.long_turns)
    long["turns"][0] = "FIRSTTURN", reply(dice, "")
    long["turns"][size.long_turns // 2] = "a needle in the middle", "FOUNDIT"
    long["turns"][-1] = "and last?", reply(dice, "LASTTURN")
    others = [conversation(f"Topic {n} {words(dice, 2)}", 9) for n in range(size.conversations - 1)]
    table = "\n".join(f"| {n} | {words(dice, 4)} | {words(dice, 20)} |" for n in range(size.table_rows))
    rows = [
        {"ID": n, "NAME": words(dice, 2), "AMOUNT": dice.randrange(10**7) / 100}
        for n in range(size.result_rows)
    ]
    replies = {
        "usual": {"text": "\n\n".join([*stock[:3], reply(dice, "USUALEND")])},
        "big": {"text": f"BIGSTART\n\n| n | a | b |\n|-:|-|-|\n{table}\n\nBIGEND"},
        "rows": {"text": json.dumps(rows, indent=2), "stored": query(size)},
    }
    return {"conversations": [others[0], long, *others[1:]], "replies": replies}


def query(size):
    return f"SELECT * FROM order_lines FETCH FIRST {size.result_rows} ROWS ONLY"
