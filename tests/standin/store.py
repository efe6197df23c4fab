"""The data, in temporary SQLite files. Each session reads on its own connection, so none blocks another."""

import itertools
import secrets
import sqlite3
import tempfile
import threading
import time
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from tests.standin import sales
from tests.standin.schema import DAY, FUNCTIONS, PROCEDURES, VIEWS, instant, to_sqlite

OWNER = "DEMO"
DEFAULT_TITLE = "New Conversation"

_TABLES = f"""
create table conversations (
    id text primary key, title, description, retention_days, conversation_length, created, modified,
    title_given, description_given, prompts_seen,
    expires as (created + nullif(retention_days, 0) * {DAY}));
create index by_expiry on conversations (expires);
create table turns (
    id text primary key, conversation_id text references conversations on delete cascade,
    prompt, response, action, profile, created integer, client_identifier, sid);
create index by_conversation on turns (conversation_id, created, id);
create index by_time on turns (created, id);
create table profiles (id integer primary key, owner, name, status, description, created);
create table attributes (profile_id references profiles on delete cascade, name, value);
create view sales.order_lines as {sales.ORDER_LINES_SQL};
"""
_PROFILES = "select id, name, status, description, created, created{} from profiles"
_ATTRIBUTES = "select id, p.name, a.name, value{} from profiles p join attributes a on profile_id = id"
_COLUMNS = [(view, *column) for view, columns in VIEWS.items() for column in columns.items()]
_CALLS = [("DBMS_CLOUD_AI", name.upper()) for name in FUNCTIONS + PROCEDURES]
_VIEW_QUERIES = {
    "DUAL": "select 'X'",
    "ALL_TAB_COLUMNS": f"values {', '.join(map(repr, _COLUMNS))}",
    "ALL_PROCEDURES": f"values {', '.join(map(repr, _CALLS))}",
    "USER_CLOUD_AI_CONVERSATIONS": """select id, title, description, created, modified,
        retention_days, conversation_length from conversations""",
    "USER_CLOUD_AI_CONVERSATION_PROMPTS": """select id, conversation_id,
        (select title from conversations c where c.id = conversation_id), profile, action, prompt, response,
        created, created, client_identifier, '192.0.2.7', sid, 1 from turns""",
    "USER_CLOUD_AI_PROFILES": f"{_PROFILES.format('')} where owner = '{OWNER}'",
    "USER_CLOUD_AI_PROFILE_ATTRIBUTES": f"{_ATTRIBUTES.format('')} where owner = '{OWNER}'",
    "ALL_CLOUD_AI_PROFILES": _PROFILES.format(", owner"),
    "ALL_CLOUD_AI_PROFILE_ATTRIBUTES": _ATTRIBUTES.format(", owner"),
}


class Conversation(NamedTuple):
    id: str
    title: str
    description: str | None
    retention_days: int | None
    conversation_length: int | None
    created: datetime


class Turn(NamedTuple):
    id: str
    conversation_id: str
    prompt: str | None
    response: str | None
    action: str | None  # Upper case, as in the view.
    profile: str | None
    created: datetime


class Profile(NamedTuple):
    name: str
    enabled: bool
    attributes: dict[str, str]


def _quoted(names):
    return ", ".join(f'"{name}"' for name in names)


class Store:
    def __init__(self):
        self.clock_offset = 0
        self.tables = {**VIEWS, "ORDER_LINES": sales.ORDER_LINES}
        self.zones = {}  # By instant, since SQLite holds only that.
        self._last_time = 0
        self._serials = itertools.count(0x40D1E4B28E1B)
        self._id_ending = f"{secrets.token_hex(2)}-E063-{secrets.token_hex(6)}".upper()
        self._lock = threading.RLock()
        self._folder = tempfile.TemporaryDirectory(prefix="standin-", ignore_cleanup_errors=True)
        self._db = self.connect()
        views = "".join(
            f"create view {name} ({_quoted(VIEWS[name])}) as {query};"
            for name, query in _VIEW_QUERIES.items()
        )
        self._db.executescript(f"begin; {_TABLES} {views} commit; pragma journal_mode = wal;")
        for name, (columns, rows) in sales.tables().items():
            self.add_table(name, columns, rows)

    def connect(self):
        folder = Path(self._folder.name)
        db = sqlite3.connect(folder / "ai.db", check_same_thread=False, isolation_level=None)
        # The user's tables are apart, so that an open transaction on them holds up no conversation.
        db.execute("attach ? as sales", [str(folder / "sales.db")])
        db.executescript("""pragma synchronous = off; pragma sales.synchronous = off;
            pragma foreign_keys = on; pragma case_sensitive_like = on""")
        return db

    def close(self):
        with self._lock:
            self._db.close()
        self._folder.cleanup()

    def now(self):
        """Microseconds, never the same twice."""
        with self._lock:
            self._last_time = max(self._last_time + 1, time.time_ns() // 1000)
            return self._last_time + self.clock_offset

    def new_id(self):
        """Like Oracle's, ids made close together share their beginning and their end."""
        serial = f"{next(self._serials):012X}"
        return f"{serial[:8]}-{serial[8:]}-{self._id_ending}"

    def run(self, sql, *values):
        with self._lock:
            return self._db.execute(sql, values).fetchall()

    @contextmanager
    def transaction(self):
        with self._lock:
            self._db.execute("savepoint change")
            try:
                yield
            except BaseException:
                self._db.execute("rollback to change")
                raise
            finally:
                self._db.execute("release change")

    def purge(self):
        self.run("delete from conversations where expires <= ?", self.now())

    def add_conversation(self, title, description, retention_days, conversation_length, created):
        conversation_id = self.new_id()
        self.run(
            "insert into conversations values (?, ?, ?, ?, ?, ?, ?, ?, ?, 0)",
            *(conversation_id, title or DEFAULT_TITLE, description or None, retention_days),
            *(conversation_length, created, created, bool(title), bool(description)),
        )
        return conversation_id

    def change_conversation(self, conversation_id, **values):
        values["modified"] = self.now()
        assignments = ", ".join(f"{name} = ?" for name in values)
        self.run(f"update conversations set {assignments} where id = ?", *values.values(), conversation_id)

    def drop_conversation(self, conversation_id):
        return bool(self.run("delete from conversations where id = ? returning 1", conversation_id))

    def conversations(self, conversation_id=None):
        where, values = ("where id = ?", [conversation_id]) if conversation_id else ("", [])
        columns = ", ".join(Conversation._fields)
        rows = self.run(f"select {columns} from conversations {where} order by created, id", *values)
        return [Conversation(*row[:-1], instant(row[-1])) for row in rows]

    def add_turns(self, conversation_id, turns, client_identifier=None, sid=1):
        """Store (prompt, response, action, profile, created) tuples, and return their ids."""
        rows = [
            (self.new_id(), conversation_id, prompt or None, response or None, *rest, client_identifier, sid)
            for prompt, response, *rest in turns
        ]
        with self.transaction():
            self._db.executemany("insert into turns values (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
            self.run(
                "update conversations set prompts_seen = prompts_seen + ? where id = ?",
                *(len(rows), conversation_id),
            )
        return [row[0] for row in rows]

    def delete_turn(self, turn_id):
        return bool(self.run("delete from turns where id = ? returning 1", turn_id))

    def turns(self, conversation_id=None, last=-1):
        """Oldest first."""
        where, values = ("where conversation_id = ?", [conversation_id]) if conversation_id else ("", [])
        query = f"select {', '.join(Turn._fields)} from turns {where} order by created desc, id desc limit ?"
        return [Turn(*row[:-1], instant(row[-1])) for row in reversed(self.run(query, *values, last))]

    def add_profile(self, owner, name, enabled, description, attributes):
        with self.transaction():
            self.drop_profile(owner, name)
            [(profile_id,)] = self.run(
                "insert into profiles values (null, ?, ?, ?, ?, ?) returning id",
                *(owner, name, "ENABLED" if enabled else "DISABLED", description, self.now()),
            )
            for attribute in attributes.items():
                self.run("insert into attributes values (?, ?, ?)", profile_id, *attribute)

    def drop_profile(self, owner, name):
        self.run("delete from profiles where owner = ? and name = ?", owner, name)

    def profile(self, owner, name):
        found = self.run("select id, status from profiles where owner = ? and name = ?", owner, name)
        if not found:
            return None
        [(profile_id, status)] = found
        attributes = self.run("select name, value from attributes where profile_id = ?", profile_id)
        return Profile(name, status == "ENABLED", dict(attributes))

    def add_table(self, name, columns, rows):
        with self.transaction():
            self.run(f'drop table if exists sales."{name}"')
            self.run(f'create table sales."{name}" ({_quoted(columns)})')
            self._db.executemany(
                f'insert into sales."{name}" values ({", ".join("?" * len(columns))})',
                ([self._stored(value) for value in row] for row in rows),
            )
        self.tables = {**self.tables, name: dict(columns)}

    def _stored(self, value):
        stored = to_sqlite(value)
        if isinstance(value, datetime) and value.utcoffset():
            self.zones[stored] = value.tzinfo
        return stored
