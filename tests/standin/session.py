"""One database session: the backend to which seerdb hands a connection's logins and statements."""

import re
from contextlib import ExitStack
from functools import cached_property
from typing import NamedTuple

from seerdb.common import tns_consts as tns
from seerdb.common.sqltext import is_plsql, statement_head
from seerdb.server import BindVar, Capability, Result, credential_lookup
from seerdb.server.backend import SessionInfo

from tests.standin.engine import Engine, Rows
from tests.standin.errors import ora, package_error
from tests.standin.package import SELECT_AI, Package
from tests.standin.plsql import run_block
from tests.standin.schema import CLOB, describe

FAILED_LOGINS_ALLOWED = 10
_READ_ONLY = re.compile(r"\s*set\s+transaction\s+read\s+(only|write)\s*", re.I)
_TIME_ZONE = re.compile(r"time_zone\s*=\s*'(?:([+-])(\d+):(\d+)|UTC)'", re.I)
_NOT_GRANTED = ("CREATE", "DROP", "ALTER", "TRUNCATE", "GRANT", "REVOKE")


class Statement(NamedTuple):
    """A statement as it arrived. COMMIT and ROLLBACK calls are in `Session.transaction_ends`."""

    sql: str
    binds: list
    sid: int
    autocommit: bool
    read_only: bool


class Fault:
    """What happens to a coming statement, once `skip` others have matched."""

    def __init__(self, pattern, skip, *, error=None, gate=None, hang_up=None):
        self.pattern, self.skip = re.compile(pattern, re.I | re.S), skip
        self.error, self.gate, self.hang_up = error, gate, hang_up


class Session:
    capabilities = frozenset({Capability.TRANSACTIONS})

    def __init__(self, standin, line, sid):
        self.standin, self.line, self.sid = standin, line, sid
        self.package = Package(self)
        self.tags = {}  # What the client says about itself: program, module, client_identifier...
        self.logged_in = self.autocommit = self.read_only = False
        self.transaction_ends = []
        self.zone_offset = 0
        self.after_call = ExitStack()

    @cached_property
    def engine(self):
        return Engine(self)

    def authenticate(self, user):
        with self.standin.lock:
            self.standin.logins += 1
        return credential_lookup({self.standin.user: self.standin.password}, user)

    def wrong_password(self):
        standin = self.standin
        with standin.lock:
            standin.failed_logins += 1
            standin.failures_in_a_row += 1
            standin.locked |= standin.failures_in_a_row >= FAILED_LOGINS_ALLOWED

    def open_session(self, _attributes):
        standin = self.standin
        refusal = standin.login_error or (
            (standin.locked and (28000, "The account is locked."))
            or (standin.expired and (28001, "the password has expired"))
        )
        with standin.lock:
            if refusal:
                standin.failed_logins += 1
                raise ora(*refusal)
            standin.failures_in_a_row = 0
        self.logged_in = True
        standin.watch.notify()

    def session_info(self):
        return SessionInfo(session_id=self.sid, serial_num=1, db_name="STANDIN")

    def set_client_identity(self, tags):
        self.tags |= tags

    set_end_to_end = set_client_identity

    def alter_session(self, sql):
        if zone := _TIME_ZONE.search(sql):
            minutes = int(zone[2] or 0) * 60 + int(zone[3] or 0)
            self.zone_offset = (-minutes if zone[1] == "-" else minutes) * 60_000_000

    def note_autocommit(self, autocommit):
        self.autocommit = bool(autocommit)

    def commit(self):
        self._end_transaction("commit")

    def rollback(self):
        self._end_transaction("rollback")

    def _end_transaction(self, word):
        self.transaction_ends.append(word)
        self.read_only = False
        if "engine" in vars(self):
            self.engine.end_transaction(word)

    def close(self):
        if engine := vars(self).pop("engine", None):
            engine.close()

    def execute(self, sql, binds=()):
        standin = self.standin
        values = [bind.value if isinstance(bind, BindVar) else bind for bind in binds]
        standin.statements.append(Statement(sql, values, self.sid, self.autocommit, self.read_only))
        standin.watch.notify()
        with self.after_call:
            self.after_call.callback(standin.watch.notify)
            fault = self._take_fault(sql)
            if fault and fault.gate:
                fault.gate.enter(self)
            if fault and fault.error:
                raise (package_error if 20000 <= fault.error[0] <= 20999 else ora)(*fault.error)
            if fault and fault.hang_up == "before":
                self.line.hang_up()
            standin.store.purge()
            result = self._run_block(sql, binds, values) if is_plsql(sql) else self._run_sql(sql, values)
            if fault and fault.hang_up:
                self.line.hang_up()
            return result

    def describe(self, sql):
        """Parse a query without running it."""
        return [describe(*column) for column in self.engine.columns(sql)]

    def _take_fault(self, sql):
        with self.standin.lock:
            for fault in self.standin.faults:
                if fault.pattern.search(sql):
                    fault.skip -= 1
                    if fault.skip < 0:
                        self.standin.faults.remove(fault)
                        return fault
        return None

    def _run_block(self, sql, binds, values):
        assigned = run_block(self, sql, values)
        for position, value in assigned.items():
            bind = binds[position]
            is_varchar = isinstance(bind, BindVar) and bind.tns_type == tns.TNS_TYPE_VARCHAR
            if is_varchar and len(str(value or "").encode()) > min(bind.max_size, 32767):
                raise ora(6502, "PL/SQL: numeric or value error: character string buffer too small")
        positions = range(len(values))
        return Result(
            out_binds=[assigned.get(n) for n in positions] if assigned else [],
            bind_directions=tuple(
                tns.TNS_BIND_DIR_OUTPUT if n in assigned else tns.TNS_BIND_DIR_INPUT for n in positions
            ),
        )

    def _run_sql(self, sql, values):
        words = statement_head(sql).upper().split()
        result = Rows([], [])
        if SELECT_AI.match(sql):
            answer = self.package.select_ai(sql)
            result = answer.rows or Rows([("RESPONSE", CLOB)], [(answer.text or None,)])
        elif mode := _READ_ONLY.fullmatch(sql):
            if self.read_only or self.engine.has_changes:
                raise ora(1453, "SET TRANSACTION must be first statement of transaction")
            self.read_only = mode[1].lower() == "only"
        elif words in (["COMMIT"], ["ROLLBACK"]):
            self._end_transaction(words[0].lower())
        elif words[:2] == ["ALTER", "SESSION"]:
            self.alter_session(sql)
        elif words and words[0] in _NOT_GRANTED:
            raise ora(1031, "insufficient privileges")
        else:
            result = self.engine.run(sql, values)
        columns = [describe(*column) for column in result.columns]
        return Result(columns=columns, rows=result.rows, rowcount=result.changed)
