"""Runs one session's SQL."""

import sqlite3
from datetime import UTC, timedelta
from typing import NamedTuple

from seerdb.common.sqltext import placeholder_count
from seerdb.server import BackendError

from tests.standin.errors import ora, unsupported
from tests.standin.schema import (
    ALL_PROFILE_VIEWS,
    CONVERSATION_VIEWS,
    INTERVAL,
    NUMBER,
    TEXT,
    ZONED,
    from_sqlite,
    instant,
    to_sqlite,
    type_of_value,
)
from tests.standin.sqlfunctions import FUNCTIONS, concatenate, moment_to_char, sqlite_name
from tests.standin.store import OWNER
from tests.standin.translate import translate

MOST_ROWS = 1_000_000


class Rows(NamedTuple):
    columns: list[tuple[str, str | None]]
    rows: list[tuple]
    changed: int = 0


class Engine:
    def __init__(self, session):
        self._session, self._standin = session, session.standin
        self._failure = None
        self._db = self._standin.store.connect()
        self._db.set_progress_handler(self._interrupted, 200_000)
        for name, (_, function) in FUNCTIONS.items():
            self._define(name, function, deterministic=True)
        self._define("SYS_CONTEXT", self._context)
        self._define("SLOW", lambda seconds: session.line.wait(seconds) or seconds)
        self._define("ZONED_TO_CHAR_", lambda value, *mask: moment_to_char(self._zoned(value), *mask))
        self._define("CONCATENATE_", concatenate, takes_null=True)
        self._define("PACKAGE_", self._call_package, takes_null=True)

    @property
    def has_changes(self):
        return self._db.in_transaction

    def end_transaction(self, word):
        if self.has_changes:
            self._db.execute(word)

    def close(self):
        self._db.close()

    def columns(self, sql):
        unbound = (None,) * placeholder_count(sql)
        return translate(sql, unbound, self._visible_tables(), self._standin.version).columns

    def run(self, sql, values=()):
        bind_types = tuple(map(type_of_value, values))
        if any(kind == TEXT and len(v.encode()) > 32767 for v, kind in zip(values, bind_types, strict=True)):
            raise ora(1460, "unimplemented or unreasonable conversion requested")
        translation = translate(sql, bind_types, self._visible_tables(), self._standin.version)
        if translation.writes and self._session.read_only:
            raise ora(1456, "may not perform insert/delete/update operation inside a READ ONLY transaction")
        if translation.writes and not self.has_changes:
            self._db.execute("begin")
        binds = {f"B{n}": to_sqlite(value) for n, value in enumerate(values)}
        binds |= {"NOW": self._standin.store.now(), "ZONE": self._session.zone_offset}
        self._failure = None
        try:
            cursor = self._db.execute(translation.sql, binds)
            rows, changed = cursor.fetchmany(MOST_ROWS + 1), max(cursor.rowcount, 0)
            cursor.close()
        except sqlite3.Error as error:
            raise self._failure or unsupported(f"this statement: {error}") from None
        if len(rows) > MOST_ROWS:
            raise unsupported(f"more than {MOST_ROWS:,} rows")
        kinds = [kind for _, kind in translation.columns]
        convert = self._from_sqlite if self._standin.store.zones else from_sqlite
        result = Rows(translation.columns, [tuple(map(convert, row, kinds)) for row in rows], changed)
        return _with_interval_retention(result) if self._standin.retention_as_interval else result

    def _from_sqlite(self, value, kind):
        return self._zoned(value) if kind == ZONED and value is not None else from_sqlite(value, kind)

    def _zoned(self, value):
        return instant(value).astimezone(self._standin.store.zones.get(value, UTC))

    def _visible_tables(self):
        standin = self._standin
        hidden = [
            *(() if standin.all_profile_views else ALL_PROFILE_VIEWS),
            *(() if standin.conversation_views else CONVERSATION_VIEWS),
        ]
        tables = standin.store.tables.items()
        return tuple((name, tuple(columns.items())) for name, columns in tables if name not in hidden)

    def _define(self, name, function, *, takes_null=False, deterministic=False):
        def guarded(*arguments):
            if None in arguments and not takes_null:
                return None
            try:
                result = function(*arguments)
            except BackendError as error:
                self._failure = error  # SQLite would report only that a function failed.
                raise
            return None if result == "" else result

        self._db.create_function(sqlite_name(name), -1, guarded, deterministic=deterministic)

    def _interrupted(self):
        try:
            self._session.line.check()
        except BackendError as error:
            self._failure = error
            return True
        return False

    def _context(self, _namespace, name):
        session = self._session
        known = dict.fromkeys(("CURRENT_SCHEMA", "CURRENT_USER", "SESSION_USER"), OWNER)
        known |= {"SID": str(session.sid), "DB_NAME": "STANDIN", "SERVICE_NAME": "demo"}
        return known.get(name.upper()) or session.tags.get(name.lower())

    def _call_package(self, name, *flat):
        arguments = list(zip(flat[::2], flat[1::2], strict=True))
        if not self._standin.package_granted:
            raise ora(904, '"DBMS_CLOUD_AI"."{}": invalid identifier'.format(name.split(".")[1]))
        call = self._session.package.resolve(name, arguments, is_function=True)
        return call(arguments)


def _with_interval_retention(result):
    if ("RETENTION_DAYS", NUMBER) not in result.columns:
        return result
    at = result.columns.index(("RETENTION_DAYS", NUMBER))
    columns = [*result.columns[:at], ("RETENTION_DAYS", INTERVAL), *result.columns[at + 1 :]]
    rows = [
        (*row[:at], None if row[at] is None else timedelta(row[at]), *row[at + 1 :]) for row in result.rows
    ]
    return Rows(columns, rows)
