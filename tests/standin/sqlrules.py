"""Refuses queries that SQLite would run and Oracle would not."""

from sqlglot import exp

from tests.standin.errors import ora, unsupported
from tests.standin.schema import CLOB
from tests.standin.sqlfunctions import VARCHAR_BYTES
from tests.standin.sqlparse import RESERVED_WORDS, invalid_identifier, not_properly_ended
from tests.standin.sqltypes import inconsistent

COMPARISONS = (exp.EQ, exp.NEQ, exp.LT, exp.LTE, exp.GT, exp.GTE)


def check_syntax(tree, version):
    for node in tree.walk():
        match node:
            case exp.Limit() | exp.ILike():
                raise not_properly_ended()
            case exp.In() if len(node.expressions) > 1000:
                raise ora(1795, "maximum number of expressions in a list is 1000")
            case exp.In() if not node.expressions and not node.args.get("query"):
                raise ora(936, "missing expression")
            case exp.LT() | exp.LTE() | exp.GT() | exp.GTE() if isinstance(node.left, exp.Tuple):
                raise ora(1796, "this operator cannot be used with lists")
            case exp.Literal() if len(node.name.encode()) > VARCHAR_BYTES:
                raise ora(1704, "string literal too long")
            case exp.Alias() if node.alias.upper() in RESERVED_WORDS and not node.args["alias"].quoted:
                raise ora(923, "FROM keyword not found where expected")
            case exp.Select() if version < 23 and _needs_23(node):
                raise ora(923, "FROM keyword not found where expected")
            case exp.Boolean() if version < 23:
                raise invalid_identifier(node.sql().upper())
            case exp.Window() if node.args.get("over") == "KEEP":
                raise unsupported("KEEP")


def _needs_23(select):
    has_condition = any(isinstance(column.unalias(), exp.Predicate) for column in select.selects)
    return has_condition or not select.args.get("from_")


def check_meaning(tree, types):
    for node in tree.walk():
        if CLOB in _compared_types(node, types):
            raise inconsistent("-", CLOB)
        if isinstance(node, (exp.Case, exp.Coalesce, exp.Cast)):
            types.of(node)
        if isinstance(node, exp.Select):
            _check_grouping(node)


def _compared_types(node, types):
    """The types of the values that `node` compares, sorts or groups."""
    match node:
        case exp.Select() | exp.SetOperation() if node.args.get("distinct"):
            return types.of_query(node)
        case exp.SetOperation():
            types.of_query(node)
        case _ if isinstance(node, COMPARISONS):
            return [types.of(node.left), types.of(node.right)]
        case exp.In() | exp.Between() | exp.Ordered() | exp.Max() | exp.Min() | exp.Count():
            return [types.of(node.this)]
        case exp.Group() | exp.Distinct():
            return [types.of(key) for key in node.expressions]
        case exp.Window():
            return [types.of(key) for key in node.args.get("partition_by") or []]
    return []


def is_aggregate(node):
    return isinstance(node, exp.AggFunc) and not isinstance(node.parent, exp.Window)


def _check_grouping(select):
    group = select.args.get("group")
    keys = group.expressions if group else []

    def settled(node):
        return is_aggregate(node) or isinstance(node, exp.Subquery) or node in keys

    clauses = [*select.selects, select.args.get("having"), select.args.get("order")]
    nodes = [node for clause in clauses if clause for node in clause.walk(prune=settled)]
    if not group and not any(map(is_aggregate, nodes)):
        return
    own = {source.alias_or_name for source in select.find_all(exp.Table, exp.Subquery)}
    if any(isinstance(node, exp.Column) and node.table in own and node not in keys for node in nodes):
        raise (
            ora(979, "not a GROUP BY expression") if group else ora(937, "not a single-group group function")
        )
