"""A conversation in use: its draft, its loaded history and the turn in flight.

A turn in flight belongs here and not to a widget, so it goes on while the user is elsewhere.
"""

from __future__ import annotations

import asyncio
import itertools
import os
import time
from collections.abc import Collection, Coroutine
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any, Protocol

from selectai_tui.core.backend import Backend
from selectai_tui.core.conversation import Conversation
from selectai_tui.core.draft import Drafting
from selectai_tui.core.errors import ConversationGone, OutcomeUnknown, SelectAIError, explain
from selectai_tui.core.exchanges import Entry, Exchange, State, find_turns, has_waiting_twin, weave
from selectai_tui.core.history import History
from selectai_tui.core.prompts import Prompt
from selectai_tui.core.records import Action, Attributes, Position, Table
from selectai_tui.core.replies import read_reply
from selectai_tui.core.threads import in_daemon_thread

WATCH_MINUTES = 10
_numbers = itertools.count()
_STREAM_PAUSE = 0.03  # Pieces that come faster are shown together.
_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 10.0
_WATCHING = f"It may still be stored: history is re-read for {WATCH_MINUTES} minutes."


class Owner(Protocol):
    """What a chat needs from the workspace that holds it."""

    calls_linger: bool
    new_attributes: Attributes

    @property
    def backend(self) -> Backend: ...

    def start(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]: ...

    def created(self, chat: Chat) -> None: ...

    def changed(self, chat: Chat) -> None: ...

    def answered(self, chat: Chat, exchange: Exchange) -> None: ...

    def lost(self, chat: Chat) -> None: ...

    async def reread(self, chat: Chat) -> None: ...

    def unlist(self, conversation_id: str) -> None: ...


class Chat(Drafting):
    temporary = False

    def __init__(self, owner: Owner, attributes: Attributes, conversation_id: str | None = None) -> None:
        super().__init__()
        self._owner = owner
        self._sending: asyncio.Task[None] | None = None
        self.id = conversation_id
        self.number = next(_numbers)
        self.name = f"new-{os.urandom(4).hex()}"  # Stands in for the id until there is one.
        self.attributes = attributes  # Those that it will be created with.
        self.history = self._blank_history()
        self.exchanges: list[Exchange] = []
        self.tables: dict[str, Table] = {}
        self.profile: str | None = None
        self.unread = False
        self.load_error: SelectAIError | None = None

    @property
    def key(self) -> str:
        return self.id or self.name

    @property
    def is_blank(self) -> bool:
        """Whether closing it would lose nothing."""
        in_use = self.id or self.draft or any(e.state is not State.FAILED for e in self.exchanges)
        return not (in_use or self.own_attributes)

    @property
    def own_attributes(self) -> Attributes | None:
        """Those that the user chose for it, if any."""
        return None if self.temporary or self.attributes == self._owner.new_attributes else self.attributes

    @property
    def state(self) -> State:
        return self.exchanges[-1].state if self.exchanges else State.IDLE

    @property
    def in_flight(self) -> Exchange | None:
        """The newest prompt whose outcome is open."""
        open_states = State.WAITING, State.UNKNOWN
        return next((e for e in reversed(self.exchanges) if e.state in open_states), None)

    def entries(self) -> list[Entry]:
        return weave(self.history.turns, self.exchanges, self.tables, at_latest=not self.history.has_newer)

    def may_be_stored(self, prompt: Prompt) -> bool:
        """Whether sending this now might put it in the history twice."""
        return any(e.state is State.UNKNOWN and e.prompt.text == prompt.text for e in self.exchanges)

    def send(self, prompt: Prompt, profile: str) -> None:
        if self.state is State.WAITING:
            raise SelectAIError("This conversation is waiting for an answer.", "Wait, or cancel it first.")
        exchange = Exchange(prompt, profile)
        exchange.follows = self._newest()
        self.exchanges = [e for e in self.exchanges if e.state is not State.FAILED] + [exchange]
        self.profile = profile
        self._sending = self._owner.start(self._exchange(exchange))
        self._owner.changed(self)

    def cancel(self) -> None:
        """Stop waiting at once, whatever the server does about the interrupt."""
        if self.state is State.WAITING and self._sending:
            self._sending.cancel()
            self._fail(self.exchanges[-1], OutcomeUnknown("Cancelled."))

    def resume(self, exchange: Exchange) -> None:
        """Take up a prompt that was in flight when the app ended, or left this connection."""
        self.exchanges.append(exchange)
        self._fail(exchange, OutcomeUnknown("The connection was closed before the answer came."))

    def dismiss(self, key: str) -> None:
        """Take an unstored turn off the screen."""
        for exchange in [e for e in self.exchanges if e.key == key and e.state is not State.WAITING]:
            self.exchanges.remove(exchange)
            if exchange.made_conversation:
                self._owner.start(self._tidy_after(exchange))
        self.tables.pop(key, None)
        self._owner.changed(self)

    def forget(self, turn_ids: Collection[str]) -> None:
        # A failed or cancelled attempt at the same prompt holds the same text.
        texts = {turn.prompt for turn in self.history.turns if turn.id in turn_ids}
        gone = [
            e
            for e in self.exchanges
            if e.state is not State.WAITING
            and (e.turn_id in turn_ids if e.turn_id else e.error and e.prompt.text in texts)
        ]
        self.exchanges = [e for e in self.exchanges if e not in gone]
        for key in (*turn_ids, *(exchange.key for exchange in gone)):
            self.tables.pop(key, None)
        self.history.forget(turn_ids)
        if self.revising and self.revising.id in turn_ids:
            self.revising = None

    def unload(self) -> None:
        """Free the turns, which can be read again. Rows cannot, and stay."""
        self.history = self._blank_history()
        self.exchanges = [
            e
            for e in self.exchanges
            if e.error or not e.turn_id or e.key in self.tables or (e.reply and e.reply.table)
        ]

    def unbind(self) -> None:
        """Become a new chat again, keeping only what the user has not got into the database."""
        if conversation_id := self.id:
            self.id = None
            self._owner.unlist(conversation_id)
        self.unload()
        self.exchanges = [e for e in self.exchanges if e.state in (State.WAITING, State.FAILED)]
        self.tables.clear()
        self._owner.changed(self)

    async def load(self) -> None:
        """Read the newest page, unless that has been done."""
        try:
            self.load_error = None
            await self.history.load()
        except Exception as error:
            self.load_error = explain(error)
            raise
        finally:
            self.match_turns()

    async def load_latest(self) -> None:
        await self.history.load_latest()
        self.match_turns()

    def match_turns(self) -> None:
        for exchange in find_turns(self.exchanges, self.history.turns):
            if exchange.state is State.UNKNOWN:
                self._arrived_late(exchange)
        self._owner.changed(self)

    def _newest(self) -> Position | None:
        return self.history.turns[-1].position if self.history.turns else None

    def _blank_history(self) -> History:
        return History(lambda: self._owner.backend, self.id)

    async def _exchange(self, exchange: Exchange) -> None:
        started = time.monotonic()
        try:
            answer = await self._ask(exchange)
            if exchange.prompt.action is not Action.CHAT:  # Rows can be many.
                exchange.reply = await in_daemon_thread(read_reply, answer, exchange.prompt.action)
        except Exception as error:
            self._fail(exchange, explain(error))
            return
        exchange.answer, exchange.state, exchange.seconds = answer, State.IDLE, time.monotonic() - started
        self._owner.answered(self, exchange)
        await self._catch_up()

    async def _ask(self, exchange: Exchange) -> str:
        untold: list[str] = []

        def on_text(piece: str) -> None:
            if not untold:
                asyncio.get_running_loop().call_later(_STREAM_PAUSE if exchange.answer else 0, tell)
            untold.append(piece)

        def tell() -> None:
            if exchange.state is State.WAITING:
                exchange.answer += "".join(untold)
                self._owner.changed(self)
            untold.clear()

        if self.id is None:
            await self._create(exchange)
        if not self.history.at_latest:
            await self.load_latest()
        exchange.follows = self._newest()
        exchange.left = True
        self._owner.changed(self)
        conversation = Conversation(self._owner.backend, id=self.id)
        return await conversation.send(exchange.prompt, exchange.profile or "", on_text)

    async def _create(self, exchange: Exchange) -> None:
        conversation = Conversation(self._owner.backend, self.attributes)
        creating = self._owner.start(conversation.create())
        try:
            self.id = await asyncio.shield(creating)
        except asyncio.CancelledError:
            self._owner.start(_drop_when_made(conversation, creating))
            raise
        exchange.made_conversation = True
        self.unload()
        self.history.loaded = True
        self._owner.created(self)

    async def _catch_up(self) -> None:
        """Learn the new turn's id, and any title that the model wrote. The next refresh would too."""
        settling = self._owner.start(self._owner.backend.settle())
        with suppress(SelectAIError):
            if not self.history.has_newer:  # Someone who is reading far back stays there.
                await self.load_latest()
            if not settling.done():
                await self._owner.reread(self)
                await settling
            await self._owner.reread(self)

    def _fail(self, exchange: Exchange, error: SelectAIError) -> None:
        unknown = isinstance(error, OutcomeUnknown) and exchange.left and not self.temporary
        exchange.state, exchange.error = State.UNKNOWN if unknown else State.FAILED, error
        if not exchange.given_back:
            self.give_back(exchange.prompt.text, exchange.prompt.action)
            exchange.given_back = True
        if unknown:
            remedy = _WATCHING if self._owner.calls_linger else ""
            exchange.error = OutcomeUnknown(error.title, remedy, error.details)
            if exchange.turn_id:
                self._arrived_late(exchange)
            self._owner.start(self._watch(exchange))
        elif isinstance(error, ConversationGone):
            self._owner.lost(self)
        else:
            self._owner.start(self._tidy_after(exchange))
        self._owner.changed(self)

    def _arrived_late(self, exchange: Exchange) -> None:
        exchange.state, exchange.error = State.IDLE, None
        if self.holds_block(exchange.prompt.text):
            self.take_from_draft(exchange.prompt.text)
        self._owner.answered(self, exchange)

    async def _watch(self, exchange: Exchange) -> None:
        """Re-read the history until the turn shows up or time runs out. It is never sent again."""
        # A prompt from an earlier run of the app has been out for a while already.
        since = datetime.now(UTC) if self._sending else exchange.sent
        deadline = since + timedelta(minutes=WATCH_MINUTES if self._owner.calls_linger else 0)
        pause = _FIRST_PAUSE
        while exchange.state is State.UNKNOWN and exchange in self.exchanges:
            with suppress(SelectAIError):
                # Not while someone is reading far back, or while the turn could be a resent twin's.
                if not (self.history.has_newer or has_waiting_twin(exchange, self.exchanges)):
                    await self._look_for(exchange, deadline)
            await asyncio.sleep(pause)
            pause = min(pause * 2, _LONGEST_PAUSE)

    async def _look_for(self, exchange: Exchange, deadline: datetime) -> None:
        await self.load_latest()
        await self._owner.reread(self)
        if exchange.state is State.UNKNOWN and datetime.now(UTC) >= deadline:
            exchange.state = State.FAILED
            exchange.error = SelectAIError("No answer was stored.", "It is safe to send it again.")
            self._owner.changed(self)
            await self._tidy_after(exchange)

    async def _tidy_after(self, exchange: Exchange) -> None:
        """See whether a failed prompt left a turn, and leave no empty conversation that it created."""
        with suppress(SelectAIError):
            await self.load_latest()
            unused = self.exchanges in ([], [exchange]) and not self.history.turns
            if self.id and exchange.made_conversation and unused:
                conversation = Conversation(self._owner.backend, id=self.id)
                self.unbind()
                await conversation.drop(force=True)
            await self._owner.reread(self)


async def _drop_when_made(conversation: Conversation, creating: asyncio.Task[str]) -> None:
    with suppress(SelectAIError):
        await creating
        await conversation.drop(force=True)
