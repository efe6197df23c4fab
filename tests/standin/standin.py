"""Everything that a test can set, do and see."""

import json
import re
import threading
from dataclasses import dataclass
from datetime import datetime, timedelta

from tests.standin.listener import HOST, Listener
from tests.standin.model import Reply
from tests.standin.schema import instant, to_sqlite
from tests.standin.session import Fault
from tests.standin.store import OWNER, Store
from tests.standin.waiting import Gate, Watch

PROFILE = "GENAI"
_TURN_GAP = 1000  # Microseconds.


@dataclass(kw_only=True, eq=False)
class StandIn:
    """A running database, as a context manager. Each field is a switch that may be set at any time."""

    port: int = 0
    user: str = "demo"
    password: str = "demo-Passw0rd"
    version: int = 23  # Or 19. Applies to new connections.
    latency: float = 0  # Seconds added to each round trip.
    silent: bool = False  # Accept and read, but answer nothing.
    deaf: bool = False  # Ignore interrupts, and finish a call even if its client has gone.
    locked: bool = False  # ORA-28000. Ten wrong passwords in a row set it too.
    expired: bool = False  # ORA-28001.
    old_verifier: bool = False  # The account has only a 10G password verifier: DPY-3015.
    login_error: tuple[int, str] | None = None  # Any other refusal of a correct password.
    listener_error: int | None = None  # 12514 gives DPY-6001, 12506 DPY-6000.
    update_replaces: bool = False  # UPDATE_CONVERSATION resets the attributes that it is not given.
    all_profile_views: bool = True  # False: ORA-00942.
    conversation_views: bool = True  # False: ORA-00942.
    package_granted: bool = True  # False: PLS-00201.
    old_package: bool = False  # PLS-00306 for GENERATE's params, PLS-00302 for the conversation calls.
    bare_action_overrides: bool = False  # "narrate ..." as a prompt overrides GENERATE's action.
    retention_as_interval: bool = False  # RETENTION_DAYS is fetched as an INTERVAL.
    showprompt_stores: bool = False  # showprompt leaves a turn in the conversation.

    def __post_init__(self):
        self.statements = []  # Of session.Statement.
        self.generations = []  # Of package.Generation, recorded on arrival.
        self.round_trips = 0
        self.logins = self.failed_logins = 0  # Every attempt, and those refused.

        # Shared with the server's threads.
        self.failures_in_a_row = 0
        self.replies, self.gates, self.faults = {}, {}, []
        self.tls = None
        self.closed = False
        self.lock, self.watch, self.store = threading.Lock(), Watch(), Store()

        self.add_profile(PROFILE, description="demo", credential_name="NONE")
        self._listener = Listener(self, self.port)
        self.accept()
        self.port = self._listener.port

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self.closed = True
        self._listener.close()
        self.store.close()

    @property
    def dsn(self):
        return f"{HOST}:{self.port}/demo"

    @property
    def login(self):
        """Keyword arguments for `oracledb.connect`."""
        return {"user": self.user, "password": self.password, "dsn": self.dsn}

    @property
    def environment(self):
        names = ("SELECT_AI_USER", "SELECT_AI_PASSWORD", "SELECT_AI_DB_CONNECT_STRING")
        return dict(zip(names, self.login.values(), strict=True))

    # Data

    def load(self, data):
        """Add what a load file holds. Its conversations come most recently used first."""
        for profile in data.get("profiles", []):
            self.add_profile(**profile)
        for prompt, reply in data.get("replies", {}).items():
            self.reply(prompt, **reply)
        now = self.now()
        with self.store.transaction():
            return [
                self.add_conversation(**{"created": now - timedelta(hours=age), **_known(conversation)})
                for age, conversation in enumerate(data.get("conversations", []), 1)
            ]

    def add_conversation(
        self,
        title=None,
        turns=(),
        *,
        created=None,
        description=None,
        retention_days=0,
        conversation_length=None,
    ):
        """Return its id. `turns` is a count, or a list of dicts or (prompt, answer[, action[, profile]]).

        Turns follow `created` a millisecond apart; by default the last is from just now. Without
        a title, the model writes one at the first prompt.
        """
        if isinstance(turns, int):
            turns = [(f"question {n}", f"answer {n}") for n in range(1, turns + 1)]
        start = _microseconds(created) if created else self.store.now() - len(turns) * _TURN_GAP
        rows = [_turn_row(start + n * _TURN_GAP, turn) for n, turn in enumerate(turns, 1)]
        with self.store.transaction():
            id = self.store.add_conversation(title, description, retention_days, conversation_length, start)
            self.store.add_turns(id, rows)
        return id

    def add_turn(self, conversation_id, prompt, answer, action="chat", profile=PROFILE, created=None):
        """Store a turn as another client would, and return its id."""
        row = _turn_row(self.store.now(), (prompt, answer, action, profile, created))
        return self.store.add_turns(conversation_id, [row])[0]

    def update_conversation(self, conversation_id, **attributes):
        given = {f"{name}_given": True for name in ("title", "description") if name in attributes}
        self.store.change_conversation(conversation_id, **attributes, **given)

    def drop_conversation(self, conversation_id):
        self.store.drop_conversation(conversation_id)

    def delete_turn(self, turn_id):
        self.store.delete_turn(turn_id)

    def add_profile(
        self, name, *, enabled=True, description=None, owner=OWNER, provider="openai", **attributes
    ):
        """Add or replace a profile. An attribute that is None is left out, the provider too."""
        texts = {
            key: value if isinstance(value, str) else json.dumps(value)
            for key, value in {"provider": provider, **attributes}.items()
            if value is not None
        }
        self.store.add_profile(owner.upper(), name.upper(), enabled, description, texts)

    def set_profile_attributes(self, name, **attributes):
        """Change some attributes of one of the user's own profiles."""
        profile = self.store.profile(OWNER, name.upper())
        self.add_profile(
            name, enabled=profile.enabled, **{"provider": None, **profile.attributes, **attributes}
        )

    def drop_profile(self, name, owner=OWNER):
        self.store.drop_profile(owner.upper(), name.upper())

    def add_table(self, name, columns, rows):
        """`columns` maps each name to one of the types in `schema.py`."""
        self.store.add_table(name.upper(), {column.upper(): kind for column, kind in columns.items()}, rows)

    def conversations(self):
        """Oldest first."""
        self.store.purge()
        return self.store.conversations()

    def conversation(self, conversation_id):
        """None if it is gone."""
        self.store.purge()
        return next(iter(self.store.conversations(conversation_id)), None)

    def turns(self, conversation_id=None):
        """Of one conversation or of all, oldest first."""
        self.store.purge()
        return self.store.turns(conversation_id)

    def now(self):
        return instant(self.store.now())

    def advance(self, **duration):
        """Move the database's clock: `advance(days=8)`. What has expired by then is gone."""
        self.store.clock_offset += to_sqlite(timedelta(**duration))

    # The model

    def reply(self, prompt, text=None, **how):
        """Script the reply to a prompt, or with None to every other prompt. See `model.Reply`."""
        self.replies[prompt] = Reply(text, **how)

    def hold(self, prompt=None):
        """Keep this prompt, or any, waiting for the model until the returned gate is released."""
        self.gates[prompt] = gate = Gate(self.watch)
        return gate

    # Faults. A pattern is a regular expression that ignores case; `skip` lets that many matches pass first.

    def fail_next(self, pattern, code, text, *, skip=0):
        self.faults.append(Fault(pattern, skip, error=(code, text)))

    def hang_up_next(self, pattern, when="before", *, skip=0):
        """Cut the line "before" or "after" the statement takes effect."""
        self.faults.append(Fault(pattern, skip, hang_up=when))

    def hold_next(self, pattern, *, skip=0):
        gate = Gate(self.watch)
        self.faults.append(Fault(pattern, skip, gate=gate))
        return gate

    def executed(self, pattern):
        return [statement for statement in self.statements if re.search(pattern, statement.sql, re.I | re.S)]

    # The network

    def cut(self):
        """Drop every open connection."""
        self._listener.cut()

    def refuse(self):
        """Refuse new connections. Open ones live on until `cut`."""
        self._listener.stop()

    def accept(self):
        self._listener.start()

    def use_tls(self, folder, *, mutual=True, password="wallet-Passw0rd"):
        """Speak only TLS from now on, and return a `wallet.Wallet` written into `folder`."""
        from tests.standin import wallet

        self.tls = wallet.server_context(mutual)
        return wallet.write_wallet(folder, self.port, password)

    @property
    def sessions(self):
        """Those logged in now. Each has sid, tags, read_only, autocommit and transaction_ends."""
        return [session for session in list(self._listener.threads) if session.logged_in]

    @property
    def open_connections(self):
        return len(self._listener.threads)

    async def wait_for_connections(self, count):
        await self.until(lambda: self.open_connections == count)

    async def until(self, condition):
        """Wait for `condition()`, which is tried whenever a connection or a statement begins or ends."""
        await self.watch.until(condition)


def _known(conversation):
    """A load file may carry notes of its own beside these keys."""
    keys = ("title", "description", "turns", "created", "retention_days", "conversation_length")
    return {key: conversation[key] for key in keys if key in conversation}


def _microseconds(moment):
    return to_sqlite(datetime.fromisoformat(moment) if isinstance(moment, str) else moment)


def _turn_row(default_time, turn):
    def row(prompt, answer, action="chat", profile=PROFILE, created=None):
        return prompt, answer, action and action.upper(), profile, _microseconds(created) or default_time

    return row(**turn) if isinstance(turn, dict) else row(*turn)
