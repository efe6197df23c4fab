"""Turns an Oracle statement into one for SQLite."""

import re
from functools import lru_cache
from typing import NamedTuple

import sqlglot
from sqlglot import exp
from sqlglot.errors import ErrorLevel, OptimizeError, UnsupportedError
from sqlglot.optimizer.qualify import qualify

from tests.standin.errors import ora, unsupported
from tests.standin.schema import (
    DATE,
    DAY,
    DICTIONARY,
    INSTANTS,
    INTERVAL,
    NUMBER,
    TEXT,
    TIMESTAMP,
    VIEWS,
    ZONED,
)
from tests.standin.sqlfunctions import sqlite_name
from tests.standin.sqlparse import invalid_identifier, parse
from tests.standin.sqlrules import COMPARISONS, check_meaning, check_syntax, is_aggregate
from tests.standin.sqltypes import Types
from tests.standin.store import OWNER

_LEVELS = "LEVELS_"
_COUNTING = "with recursive n(level_) as (select 1 union all select level_ + 1 from n where level_ < {})"
_NEVER_NULL = ("CREATED", "CONVERSATION_ID", "CONVERSATION_PROMPT_ID")


class Translation(NamedTuple):
    sql: str
    columns: list[tuple[str, str | None]]  # Name and type; none for INSERT, UPDATE and DELETE.
    writes: bool


@lru_cache(1024)
def translate(sql, bind_types, tables, version):
    """`tables` is ((name, ((column, type), ...)), ...), so that it can be part of the cache key."""
    tables = {name: dict(columns) for name, columns in tables}
    tree = parse(sql)
    check_syntax(tree, version)
    _resolve_tables(tree, tables)
    if isinstance(tree, (exp.Insert, exp.Update, exp.Delete)):
        if tree.find(exp.Table).name.upper() in VIEWS:
            raise ora(1031, "insufficient privileges")
        return Translation(_to_sqlite(tree, lambda _: None), [], writes=True)
    if not isinstance(tree, exp.Query):
        raise ora(900, "invalid SQL statement")
    locks = bool(tree.args.pop("locks", None))
    tree = tree.unnest()
    for select in list(tree.find_all(exp.Select)):
        _name_columns(select)
        _replace_pseudocolumns(select)
    tables[_LEVELS] = {"LEVEL_": NUMBER}
    schema = {f'"{name}"': {f'"{column}"': "TEXT" for column in columns} for name, columns in tables.items()}
    try:
        tree = qualify(tree, dialect="oracle", schema=schema, expand_alias_refs=False)
    except OptimizeError as error:
        name = re.search(r"'([^']+)'|column: (\S+)", str(error))
        raise invalid_identifier((name[1] or name[2]).strip('"') if name else error) from None
    types = Types(tree, tables, bind_types)
    check_meaning(tree, types)
    columns = list(zip(tree.named_selects, types.of_query(tree), strict=True))
    return Translation(_to_sqlite(tree, types.of), columns, locks)


def _resolve_tables(tree, tables):
    named_queries = {cte.alias.upper() for cte in tree.find_all(exp.CTE)}
    for table in tree.find_all(exp.Table):
        name, owner = table.name.upper(), table.db.upper()
        owners = ("", "SYS") if name in DICTIONARY else ("", "C##CLOUD$SERVICE" if name in VIEWS else OWNER)
        if (name not in tables and name not in named_queries) or owner not in owners:
            raise ora(942, f'table or view "{owner or OWNER}"."{name}" does not exist')
        table.set("db", None)


def _name_columns(select):
    """Oracle names an expression after its text."""
    for column in select.selects:
        if not isinstance(column, (exp.Alias, exp.Column, exp.Star)) or _is_pseudocolumn(column):
            name = column.sql("oracle").upper().replace(" ", "")
            column.replace(exp.alias_(column.copy(), name, quoted=True))


def _is_pseudocolumn(node):
    return isinstance(node, exp.Column) and node.name.upper() in ("LEVEL", "ROWNUM")


def _upper_bound(condition):
    if isinstance(condition, (exp.LTE, exp.LT, exp.EQ)) and _is_pseudocolumn(condition.left):
        return condition.right - 1 if isinstance(condition, exp.LT) else condition.right
    raise unsupported("this use of ROWNUM or CONNECT BY")


def _own_nodes(select):
    return select.walk(prune=lambda node: isinstance(node, exp.Subquery))


def _replace_pseudocolumns(select):
    """Two idioms only: FROM dual CONNECT BY LEVEL <= n, and WHERE ROWNUM <= n."""
    if connect := select.args.pop("connect", None):
        table = select.args["from_"].this
        table.set("this", exp.to_identifier(_LEVELS))
        table.meta["last"] = _upper_bound(connect.args["connect"]).sql("sqlite")
    for column in list(select.find_all(exp.Column)):
        if not _is_pseudocolumn(column) or column.parent_select is not select:
            continue
        if connect:
            column.replace(exp.column("LEVEL_"))
        elif select.args.get("order") or any(map(is_aggregate, _own_nodes(select))):
            raise unsupported("ROWNUM beside ORDER BY or an aggregate")
        else:
            select.limit(_upper_bound(column.parent), copy=False)
            column.parent.replace(exp.true())


def _to_sqlite(tree, type_of):
    nodes = list(tree.walk())
    for node in nodes:
        node.meta["type"] = type_of(node) if _needs_type(node) else None
        if isinstance(node, exp.Ordered) and _is_never_null(node):
            node.set("nulls_first", not node.args.get("desc"))  # SQLite's own order, which an index can give.
    for node in reversed(nodes):  # Leaves first.
        kind = node.meta["type"]
        if (new := _rewrite(node)) is not node:
            new.meta["type"] = kind
            node.replace(new)
    try:
        return tree.sql("sqlite", unsupported_level=ErrorLevel.RAISE)
    except UnsupportedError as error:
        raise unsupported(error) from None


def _needs_type(node):
    return isinstance(node.parent, (exp.Anonymous, exp.Add, exp.Sub, exp.Extract, exp.Cast, *COMPARISONS))


def _is_never_null(ordered):
    select = ordered.parent.parent
    if not isinstance(select, exp.Select) or select.args.get("joins") or select.args.get("group"):
        return False
    key = ordered.this
    if isinstance(key, exp.Column) and not key.table:
        key = next((column.unalias() for column in select.selects if column.alias == key.name), key)
    if isinstance(key, exp.Anonymous) and key.name == "SYS_EXTRACT_UTC":
        key = key.expressions[0]
    source = select.args.get("from_")
    return isinstance(key, exp.Column) and key.name in _NEVER_NULL and source.this.name in VIEWS


def _call(name, *arguments):
    return exp.Anonymous(this=sqlite_name(name), expressions=[exp.convert(value) for value in arguments])


def _type(node):
    return node.meta.get("type")


def _in_session_zone(node, sign):
    """Oracle reads a time without a zone in the session's zone."""
    return exp.paren(exp.Add(this=node, expression=exp.Placeholder(this="ZONE") * sign), copy=False)


def _rewrite(node):
    match node:
        case exp.Anonymous():
            return _rewrite_call(node)
        case exp.Literal() if node.is_string and not node.name:
            return exp.Null()
        case exp.Literal() if isinstance(node.parent, exp.Alias) and node.is_number and len(node.name) > 15:
            return exp.Literal.string(node.name)  # Too long for a float.
        case exp.DPipe():
            return _call("CONCATENATE_", node.left, node.right)
        case exp.Div():
            return _call("DIVIDE_", node.left, node.right)
        case exp.Systimestamp() | exp.CurrentTimestamp():
            return exp.Placeholder(this="NOW")
        case exp.CurrentUser():
            return exp.Literal.string(OWNER)
        case exp.DateStrToDate() | exp.StrToTime():
            return _call("TO_DATE", node.this)
        case exp.Interval():
            return _call("NUMTODSINTERVAL", node.this, node.unit.name)
        case exp.AtTimeZone():
            return _call("FROM_TZ", node.this, node.args["zone"])
        case exp.Extract() if _type(node.expression) == INTERVAL:
            return _call("DAYS_", node.expression)
        case exp.Extract():
            return _call("EXTRACT_", node.name, node.expression)
        case exp.Cast():
            return _rewrite_cast(node)
        case exp.Add() | exp.Sub() if _type(node.left) in INSTANTS:
            if _type(node.right) == NUMBER:
                node.set("expression", exp.paren(node.right) * DAY)
            elif _type(node.left) == _type(node.right) == DATE:
                return _call("DIVIDE_", node.copy(), DAY)
        case _ if isinstance(node, COMPARISONS) and ZONED in (_type(node.left), _type(node.right)):
            for side in ("this", "expression"):
                if _type(node.args[side]) in (DATE, TIMESTAMP):
                    node.set(side, _in_session_zone(node.args[side], -1))
        case exp.Table() if node.name == _LEVELS:
            counting = f"{_COUNTING.format(node.meta['last'])} select level_ from n"
            return sqlglot.parse_one(counting, read="sqlite").subquery(node.alias)
        case exp.Subquery() if isinstance(node.parent, exp.SetOperation):
            return exp.select("*").from_(node.copy())  # SQLite allows no brackets around a branch.
    return node


def _rewrite_call(call):
    name, arguments = call.name, call.expressions
    first = _type(arguments[0]) if arguments else None
    if name.startswith("DBMS_CLOUD_AI."):
        pairs = [(a.this.name, a.expression) if isinstance(a, exp.Kwarg) else (None, a) for a in arguments]
        return _call("PACKAGE_", name, *(part for pair in pairs for part in pair))
    if name == "SYS_EXTRACT_UTC":
        return _in_session_zone(arguments[0], -1) if first == TIMESTAMP else exp.paren(arguments[0])
    if (name, first) == ("TO_CHAR", ZONED):
        name = "ZONED_TO_CHAR_"
    elif first in INSTANTS:
        name = {"TO_CHAR": "DATE_TO_CHAR_", "TRUNC": "TRUNC_DATE_"}.get(name, name)
    return _call(name, *arguments)


def _rewrite_cast(cast):
    if cast.to.is_type(*exp.DataType.TEXT_TYPES):
        return _call("DATE_TO_CHAR_" if _type(cast.this) in INSTANTS else "TO_CHAR", cast.this)
    if cast.to.is_type(*exp.DataType.NUMERIC_TYPES) and _type(cast.this) == TEXT:
        return _call("TO_NUMBER", cast.this)
    if cast.to.is_type("timestamptz") and _type(cast.this) in (DATE, TIMESTAMP):
        return _in_session_zone(cast.this, -1)
    return exp.paren(cast.this)
