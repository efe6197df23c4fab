"""Reads Oracle SQL into a syntax tree, refusing the syntax that sqlglot allows and Oracle does not."""

from seerdb.common.sqltext import sql_tokens
from sqlglot import exp
from sqlglot.dialects.oracle import Oracle
from sqlglot.errors import SqlglotError
from sqlglot.tokens import TokenType

from tests.standin.errors import ora, unsupported
from tests.standin.sqlfunctions import RESULT_TYPES

_RESERVED = """
    ACCESS ADD ALL ALTER AND ANY AS ASC AUDIT BETWEEN BY CHAR CHECK CLUSTER COLUMN COMMENT COMPRESS CONNECT
    CREATE CURRENT DATE DECIMAL DEFAULT DELETE DESC DISTINCT DROP ELSE EXCLUSIVE EXISTS FILE FLOAT FOR FROM
    GRANT GROUP HAVING IDENTIFIED IMMEDIATE IN INCREMENT INDEX INITIAL INSERT INTEGER INTERSECT INTO IS LEVEL
    LIKE LOCK LONG MAXEXTENTS MINUS MLSLABEL MODE MODIFY NOAUDIT NOCOMPRESS NOT NOWAIT NULL NUMBER OF OFFLINE
    ON ONLINE OPTION OR ORDER PCTFREE PRIOR PUBLIC RAW RENAME RESOURCE REVOKE ROW ROWID ROWNUM ROWS SELECT
    SESSION SET SHARE SIZE SMALLINT START SUCCESSFUL SYNONYM SYSDATE TABLE THEN TO TRIGGER UID UNION UNIQUE
    UPDATE USER VALIDATE VALUES VARCHAR VARCHAR2 VIEW WHENEVER WHERE WITH"""
_TRANSLATED = """
    ABS ALL ANY AVG CASE CAST CEIL COALESCE COUNT DECODE DENSE_RANK EXISTS EXTRACT FIRST_VALUE FLOOR LAG
    LAST_VALUE LEAD MAX MIN NTILE NULLIF NVL NVL2 RANK ROW_NUMBER SUM TRIM"""
RESERVED_WORDS = frozenset(_RESERVED.split())
_LEFT_TO_SQLGLOT = frozenset(_TRANSLATED.split())


def not_properly_ended():
    return ora(933, "SQL command not properly ended")


def invalid_identifier(name):
    return ora(904, f'"{name}": invalid identifier')


def number_binds(sql, *, by_name):
    """Rename binds to :B0, :B1... Values come one for each occurrence in SQL, for each name in PL/SQL."""
    pieces, end, names = [], 0, []
    for token in sql_tokens(sql):
        if token.kind == "bind":
            name = sql[token.start + 1 : token.end].upper()
            if name in RESERVED_WORDS and not by_name:
                raise ora(1745, "invalid host/bind variable name")
            if not (by_name and name in names):
                names.append(name)
            pieces += [sql[end : token.start], f":B{names.index(name) if by_name else len(names) - 1}"]
            end = token.end
    return "".join(pieces) + sql[end:]


class _Parser(Oracle.parser_class):
    def _parse_table_alias(self, *args, **kwargs):
        if self._curr and self._curr.token_type == TokenType.ALIAS:
            raise not_properly_ended()
        return super()._parse_table_alias(*args, **kwargs)

    def _parse_function_call(self, functions=None, anonymous=False, *args, **kwargs):
        """Leave calls as they were written, so that `sqlfunctions` decides what they mean."""
        is_call = self._next and self._next.token_type == TokenType.L_PAREN
        anonymous = anonymous or bool(is_call and self._curr.text.upper() not in _LEFT_TO_SQLGLOT)
        return super()._parse_function_call(functions, anonymous, *args, **kwargs)


def parse(sql):
    if any(t.kind == "string" and sql[t.start] in "qQ" for t in sql_tokens(sql)):
        raise unsupported("q'...' literals")
    dialect, sql = Oracle(), number_binds(sql, by_name=False)
    try:
        tokens = dialect.tokenize(sql)
        if any(token.token_type in (TokenType.SEMICOLON, TokenType.DCOLON) for token in tokens):
            raise not_properly_ended()
        [tree] = _Parser(dialect=dialect).parse(tokens, sql)
    except SqlglotError as error:
        raise ora(936, f"missing expression ({str(error).splitlines()[0]})") from None
    if tree is None:
        raise ora(900, "invalid SQL statement")
    for node in reversed(list(tree.find_all(exp.Dot, exp.Column))):
        _join_package_name(node)
    for call in tree.find_all(exp.Anonymous):
        call.set("this", call.name.upper())
        if call.name not in RESULT_TYPES:
            raise invalid_identifier(call.name)
    return tree


def _join_package_name(node):
    """Make PACKAGE.FUNCTION one name. A function without arguments may come without brackets."""
    if isinstance(node, exp.Column):
        if node.table.upper() == "DBMS_CLOUD_AI":
            node.replace(exp.Anonymous(this=f"DBMS_CLOUD_AI.{node.name}"))
    elif isinstance(call := node.expression, exp.Anonymous):
        node.replace(exp.Anonymous(this=f"{node.this.name}.{call.name}", expressions=call.expressions))
