"""Plays the language model: scripted replies first, then a few fixed rules."""

import json
import re
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import NamedTuple

from seerdb.server import BackendError

from tests.standin.engine import Rows
from tests.standin.sales import REVENUE_BY_REGION

NO_DATA = "No data found for the prompt."
REFUSAL = (
    "Sorry, unfortunately a valid SELECT statement could not be generated for your natural language prompt. "
    "Here is some more information to help you further:\n\n{}\n\nException encountered: {}"
)


@dataclass(frozen=True)
class Reply:
    text: str | None = None  # Returned whatever the action. "" is NULL.
    stored: str | None = None  # What the view holds, where that differs.
    sql: str | None = None  # What the model writes for the four SQL actions. It is really run.
    delay: float = 0
    error: tuple[int, str] | None = None
    hang_up: bool | str = False  # "before" or "after" the turn is stored; True is "after".


class Answer(NamedTuple):
    text: str
    stored: str
    rows: Rows | None = None


def answer(reply, action, prompt, context, run_sql):
    """`context` is the (prompt, response) pairs that the model is sent."""
    if action == "showprompt":
        request = _request(prompt, context)
        return Answer(request, request)
    if reply.text is not None:
        return Answer(reply.text, reply.sql if reply.sql and action == "runsql" else reply.text)
    if action == "chat":
        text = _chat(prompt, context)
        return Answer(text, text)
    sql = reply.sql or _write_sql(prompt)
    try:
        result = run_sql(sql)
    except BackendError as error:
        if error.ora_code in (1013, 3113):
            raise
        text = REFUSAL.format(sql, error.ora_message)
        return Answer(text, text)
    if action == "runsql":
        return Answer(_as_json(result), sql, result)
    text = {"showsql": sql, "explainsql": _explain(sql, result), "narrate": _narrate(result)}[action]
    return Answer(text, text)


def title(prompt):
    words = " ".join(prompt.split()[:6]).rstrip(".?!")
    return (words[:1].upper() + words[1:]).encode()[:128].decode(errors="ignore") or "Untitled"


def description(prompts):
    return "About: " + "; ".join(title(prompt or "") for prompt in prompts)


def _chat(prompt, context):
    if "what is my dog called" in prompt.lower():
        for earlier, _ in reversed(context):
            if said := re.search(r"my dog is called (\w+)", earlier or "", re.I):
                return f"Your dog is called {said[1]}."
        return "I do not know what your dog is called."
    return f"echo: {prompt}"


def _write_sql(prompt):
    if counted := re.search(r"how many (customers|orders|products)", prompt, re.I):
        return f'SELECT COUNT(*) AS "Total {counted[1].title()}" FROM {counted[1].lower()}'
    return REVENUE_BY_REGION


def _request(prompt, context):
    messages = [("SYSTEM", "You are an Oracle SQL expert. Tables: CUSTOMERS, ORDERS, PRODUCTS.")]
    for asked, answered in context:
        messages += [("USER", asked), ("ASSISTANT", answered)]
    messages.append(("USER", prompt))
    request = [{"role": role, "content": [{"type": "TEXT", "text": text}]} for role, text in messages]
    return json.dumps(request, indent=2, ensure_ascii=False)


def _json_value(value):
    if isinstance(value, Decimal):
        return f"{value:f}"
    return json.dumps(value.isoformat() if isinstance(value, datetime) else value, ensure_ascii=False)


def _as_json(result):
    keys = [_json_value(name) for name, _ in result.columns]
    objects = [
        ",\n".join(f"    {key} : {_json_value(value)}" for key, value in zip(keys, row, strict=True))
        for row in result.rows
    ]
    return "[\n" + ",\n".join(f"  {{\n{fields}\n  }}" for fields in objects) + "\n]" if objects else NO_DATA


def _explain(sql, result):
    names = ", ".join(f"`{name}`" for name, _ in result.columns)
    return f"```sql\n{sql}\n```\n\n**Explanation**\n\nThe query returns {names}."


def _narrate(result):
    if not result.rows:
        return NO_DATA
    first = ", ".join(
        f"{name} {value}" for (name, _), value in zip(result.columns, result.rows[0], strict=True)
    )
    return f"The query found {len(result.rows)} row(s). The first has {first}."
