"""Runs simple anonymous blocks: declarations, assignments and calls. Nothing else of PL/SQL."""

import re
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from tests.standin.errors import compile_error, unsupported
from tests.standin.sqlfunctions import concatenate
from tests.standin.sqlparse import number_binds

_TOKEN = re.compile(r"--.*|/\*[\s\S]*?\*/|('(?:[^']|'')*'|:=|=>|\|\||:?[\w$#.]+|\S)")
_CONSTANTS = {"TRUE": True, "FALSE": False, "NULL": None}
_CONTROL = ("IF", "FOR", "FORALL", "WHILE", "LOOP", "BEGIN", "EXCEPTION", "SELECT", "EXECUTE", "OPEN", "CASE")


class Name(NamedTuple):
    """A bind or a variable."""

    name: str


class Call(NamedTuple):
    name: str
    arguments: list  # (name or None, expression)


class _Parser:
    def __init__(self, sql):
        tokens = filter(None, _TOKEN.findall(number_binds(sql, by_name=True)))
        self._tokens = [token if token[0] == "'" else token.upper() for token in tokens][::-1]
        self._variables = set()

    def block(self):
        """A list of (target or None, expression)."""
        statements = []
        if self._accept("DECLARE"):
            while self._peek() != "BEGIN":
                statements.append(self._declaration())
        self._expect("BEGIN")
        statements.append(self._statement())
        while not self._accept("END"):
            statements.append(self._statement())
        self._expect(";")
        if self._tokens:
            raise self._unexpected()
        return statements

    def _declaration(self):
        name = self._take()
        self._variables.add(name)
        while self._peek() not in (":=", ";"):
            self._take()
        value = self._expression() if self._accept(":=") else None
        self._expect(";")
        return name, value

    def _statement(self):
        if self._peek() in _CONTROL:
            raise unsupported(f"{self._peek()} in PL/SQL")
        target = None
        if self._peek(1) == ":=":
            target = self._take()
            if target[0] != ":" and target not in self._variables:
                raise compile_error(201, f"identifier '{target}' must be declared")
            self._take()
        statement = target, self._expression()
        self._expect(";")
        return statement

    def _expression(self):
        value = self._operand()
        while self._accept("||"):
            value = Call("||", [(None, value), (None, self._operand())])
        return value

    def _operand(self):
        token = self._peek()
        if token == "END" or not re.match(r"[\w':]", token):
            raise self._unexpected()
        self._take()
        if token[0] == "'":
            return token[1:-1].replace("''", "'") or None
        if token[0].isdigit():
            return Decimal(token)
        if token in _CONSTANTS:
            return _CONSTANTS[token]
        if token[0] == ":" or token in self._variables:
            return Name(token)
        arguments = []
        if self._accept("("):
            while not self._accept(")"):
                if arguments:
                    self._expect(",")
                name = self._take() if self._peek(1) == "=>" else None
                self._accept("=>")
                arguments.append((name, self._expression()))
        return Call(token, arguments)

    def _peek(self, ahead=0):
        return self._tokens[-1 - ahead] if len(self._tokens) > ahead else "<end-of-file>"

    def _take(self):
        if not self._tokens:
            raise self._unexpected()
        return self._tokens.pop()

    def _accept(self, token):
        return self._peek() == token and self._take()

    def _expect(self, token):
        if not self._accept(token):
            raise self._unexpected()

    def _unexpected(self):
        return compile_error(103, f'Encountered the symbol "{self._peek()}"')


@lru_cache(256)
def _parse(sql):
    return _Parser(sql).block()


def run_block(session, sql, values):
    """Return {position: value} for the binds that the block assigned."""
    names = {f":B{n}": value for n, value in enumerate(values)}
    builtins = {
        "||": lambda *parts: concatenate(*parts) or None,
        "TO_CLOB": lambda value: value,
        "COMMIT": session.commit,
        "ROLLBACK": session.rollback,
        "DBMS_SESSION.SLEEP": lambda seconds: session.line.wait(float(seconds)),
    }

    def compiled(expression, is_function=True):
        if isinstance(expression, Name):
            return lambda: names.get(expression.name)
        if not isinstance(expression, Call):
            return lambda: expression
        arguments = [(name, compiled(value)) for name, value in expression.arguments]
        if builtin := builtins.get(expression.name):
            return lambda: builtin(*(value() for _, value in arguments))
        known = [(name, None if isinstance(e, Call) else compiled(e)()) for name, e in expression.arguments]
        call = session.package.resolve(expression.name, known, is_function=is_function)
        return lambda: call([(name, value()) for name, value in arguments])

    # As in Oracle, a block with one bad call does nothing at all.
    steps = [(target, compiled(value, is_function=bool(target))) for target, value in _parse(sql)]
    for target, step in steps:
        names[target] = step()
    return {int(target[2:]): names[target] for target, _ in steps if target and target[0] == ":"}
