"""Works out the Oracle type of each expression. None is the type of a bare NULL."""

from sqlglot import exp
from sqlglot.optimizer.scope import Scope, traverse_scope

from tests.standin.errors import ora, unsupported
from tests.standin.schema import CLOB, DATE, INSTANTS, INTERVAL, NUMBER, RAW, TEXT, TIMESTAMP, ZONED
from tests.standin.sqlfunctions import LIKE_FIRST, RESULT_TYPES

_FIXED = {
    exp.Null: None,
    exp.Systimestamp: ZONED,
    exp.AtTimeZone: ZONED,
    exp.DateStrToDate: DATE,
    exp.StrToTime: TIMESTAMP,
    exp.Interval: INTERVAL,
    exp.CurrentUser: TEXT,
}
_LIKE_OPERAND = (
    *(exp.Alias, exp.Paren, exp.Window, exp.Ordered, exp.Max, exp.Min, exp.Nullif, exp.Trim),
    *(exp.Lag, exp.Lead, exp.FirstValue, exp.LastValue),
)


def inconsistent(expected, got):
    return ora(932, f"inconsistent datatypes: expected {expected} got {got}")


def _family(kind):
    return DATE if kind in INSTANTS else kind


def _common(kinds, mismatch=inconsistent):
    first, *others = [kind for kind in kinds if kind] or [None]
    for kind in others:
        if _family(kind) != _family(first):
            raise mismatch(first, kind)
    return first


def _branch_mismatch(*_):
    return ora(1790, "expression must have same datatype as corresponding expression")


class Types:
    def __init__(self, tree, tables, bind_types):
        self._tables, self._bind_types = tables, bind_types
        self._scopes = {id(scope.expression): scope for scope in traverse_scope(tree)}

    def of_query(self, query):
        query = query.unnest()
        if not isinstance(query, exp.SetOperation):
            return [self.of(column) for column in query.selects]
        left, right = self.of_query(query.left), self.of_query(query.right)
        if len(left) != len(right):
            raise ora(1789, "query block has incorrect number of result columns")
        return [_common(pair, _branch_mismatch) for pair in zip(left, right, strict=True)]

    def of(self, node):
        match node:
            case _ if type(node) in _FIXED:
                return _FIXED[type(node)]
            case _ if isinstance(node, _LIKE_OPERAND):
                return self.of(node.this)
            case exp.Column():
                return self._of_column(node)
            case exp.Placeholder():
                return self._bind_types[int(node.name[1:])]
            case exp.Literal():
                return TEXT if node.is_string else NUMBER
            case exp.Subquery():
                return self.of_query(node)[0]
            case exp.CurrentTimestamp():
                return DATE if node.args.get("sysdate") else ZONED
            case exp.Anonymous():
                kind = RESULT_TYPES[node.name]
                return self.of(node.expressions[0]) if kind == LIKE_FIRST else kind
            case exp.Cast():
                return self._of_cast(node)
            case exp.DPipe():
                return CLOB if CLOB in (self.of(node.left), self.of(node.right)) else TEXT
            case exp.Add() | exp.Sub():
                return self._of_sum(self.of(node.left), self.of(node.right))
            case exp.Coalesce():
                kinds = [self.of(value) for value in (node.this, *node.expressions)]
                return (kinds[0] or kinds[1]) if node.args.get("is_nvl") else _common(kinds)
            case exp.Case():
                values = [branch.args["true"] for branch in node.args["ifs"]] + [node.args.get("default")]
                return _common([self.of(value) for value in values if value])
            case exp.DecodeCase():
                return self.of(node.expressions[2])
            case exp.Nvl2():
                return self.of(node.args["true"])
        return NUMBER

    def _of_column(self, column):
        query = column.find_ancestor(exp.Select, exp.SetOperation)
        if not column.table:  # ORDER BY names a result column.
            return self._of_result(query, column.name)
        scope = self._scopes.get(id(query))
        while scope and column.table not in scope.sources:
            scope = scope.parent
        if scope is None:
            raise ora(904, f'"{column.table}"."{column.name}": invalid identifier')
        source = scope.sources[column.table]
        if isinstance(source, Scope):
            return self._of_result(source.expression, column.name, is_source=True)
        return self._tables[source.name][column.name]

    def _of_result(self, query, name, is_source=False):
        if name not in query.named_selects:
            raise ora(904, f'"{name}": invalid identifier')
        if is_source and query.named_selects.count(name) > 1:
            raise ora(918, f"{name}: column ambiguously specified")
        return self.of_query(query)[query.named_selects.index(name)]

    def _of_cast(self, cast):
        target = cast.to
        if target.is_type("text", "blob"):
            raise inconsistent("-", CLOB)
        named = {"date": DATE, "timestamp": TIMESTAMP, "timestamptz": ZONED, "varbinary": RAW}
        for name, kind in named.items():
            if target.is_type(name):
                return kind
        if target.is_type(*exp.DataType.NUMERIC_TYPES):
            return NUMBER
        if not target.is_type(*exp.DataType.TEXT_TYPES):
            raise unsupported(f"a cast to {target.sql('oracle')}")
        if not target.expressions and not target.is_type("char"):
            raise ora(906, "missing left parenthesis")
        return TEXT

    @staticmethod
    def _of_sum(left, right):
        if left in INSTANTS and right in INSTANTS:
            return NUMBER if left == right == DATE else INTERVAL
        if left in INSTANTS:
            return left if right == INTERVAL else DATE
        return INTERVAL if left == INTERVAL else NUMBER
