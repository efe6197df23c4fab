"""The Python API. It asks no questions, saves no settings, and sends only the attributes it is given."""

from __future__ import annotations

import os
from collections.abc import Awaitable, Callable, Generator
from typing import Any, Generic, TypeVar

from selectai_tui.connecting.logins import log_in
from selectai_tui.connecting.opening import open_target
from selectai_tui.connecting.targets import require_target
from selectai_tui.core.attributes import check_attributes
from selectai_tui.core.backend import Backend, DatabaseSession
from selectai_tui.core.conversation import Conversation, read_action
from selectai_tui.core.errors import InvalidInput
from selectai_tui.core.lookup import find_conversation
from selectai_tui.core.prompts import read_prompt
from selectai_tui.core.records import Action, Attributes, ConversationInfo, Profile
from selectai_tui.core.threads import in_daemon_thread
from selectai_tui.settings.config import Connection, load_config

Closable = TypeVar("Closable", "Client", "Session")


class Opening(Generic[Closable]):
    """Use it in `async with`, or await it and call `close` yourself."""

    def __init__(self, open: Callable[[], Awaitable[Closable]]) -> None:
        self._open: Callable[[], Awaitable[Closable]] = open

    def __await__(self) -> Generator[Any, None, Closable]:
        return self._open().__await__()

    async def __aenter__(self) -> Closable:
        self._opened: Closable = await self
        return self._opened

    async def __aexit__(self, *_: object) -> None:
        await self._opened.close()


def connect(
    connection: str | None = None,
    *,
    local: bool = False,
    user: str | None = None,
    password: str | None = None,
    dsn: str | None = None,
    wallet: str | os.PathLike[str] | None = None,
    wallet_password: str | None = None,
    proxy: str | None = None,
) -> Opening[Client]:
    """Connect to `dsn`, a saved `connection` or local mode. With none, choose as the command does."""
    if dsn is None and any((user, password, wallet, wallet_password, proxy)):
        raise InvalidInput("A login was given without a dsn.", "Add dsn=, or leave the login out.")
    if dsn is not None and (connection or local):
        raise InvalidInput("A dsn was given with a saved connection or local mode.", "Give only one.")

    async def open() -> Client:
        if dsn is None:
            config = await in_daemon_thread(load_config)
            return Client(await open_target(require_target(config, connection, local)))
        given = Connection("", user or "", dsn, os.fspath(wallet) if wallet else None, proxy=proxy)
        return Client(await log_in(given, password or "", wallet_password))

    return Opening(open)


class Client:
    """A pool of connections. Its calls can run at the same time."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    def conversation(self, attributes: Attributes | None = None) -> Conversation:
        """A configured conversation, which exists only here until its `create`."""
        return Conversation(self._backend, attributes)

    async def open_conversation(self, name: str) -> Conversation:
        """By id, the start of one, or exact title."""
        return Conversation(self._backend, id=(await find_conversation(self._backend, name)).id)

    async def conversations(self, limit: int | None = None) -> list[Conversation]:
        """Bound conversations, most recently used first."""
        return [Conversation(self._backend, id=info.id) for info in await self.list_conversations(limit)]

    async def list_conversations(self, limit: int | None = None) -> list[ConversationInfo]:
        """The same list as records, with titles and times, from one query."""
        if limit is not None and (not isinstance(limit, int) or limit < 0):
            raise InvalidInput("The limit must be a whole number, 0 or more.", "Leave it out to get all.")
        return await self._backend.list_conversations(limit)

    async def list_profiles(self) -> list[Profile]:
        return await self._backend.list_profiles()

    async def generate(
        self,
        prompt: str,
        *,
        profile: str,
        action: Action | str = Action.CHAT,
        conversation_id: str | None = None,
    ) -> str:
        """The reply as GENERATE returns it. With no conversation, nothing is remembered or stored."""
        read = read_prompt(prompt, read_action(action))
        return await self._backend.generate(
            read.text, action=read.action, profile=profile, conversation_id=conversation_id
        )

    def session(self) -> Opening[Session]:
        async def open() -> Session:
            return Session(await self._backend.open_session())

        return Opening(open)

    async def close(self) -> None:
        try:
            await self._backend.settle()
        finally:
            await self._backend.close()


class Session:
    """A database session of its own, with a current profile and a current conversation."""

    def __init__(self, session: DatabaseSession) -> None:
        self._session = session

    async def set_profile(self, name: str) -> None:
        await self._session.set_profile(name)

    async def create_conversation(self, attributes: Attributes | None = None) -> str:
        """Create a conversation, make it the current one, and return its id."""
        attributes = attributes or Attributes()
        check_attributes(attributes)
        return await self._session.create_conversation(attributes)

    async def set_conversation_id(self, conversation_id: str) -> None:
        await self._session.set_conversation_id(conversation_id)

    async def get_conversation_id(self) -> str | None:
        return await self._session.get_conversation_id()

    async def clear_conversation_id(self) -> None:
        await self._session.clear_conversation_id()

    async def select_ai(self, action: Action | str, prompt: str) -> str:
        """The `SELECT AI` statement. It takes no binds, so the prompt shows in V$SQL."""
        read = read_prompt(prompt, read_action(action))
        return await self._session.select_ai(read.action, read.text)

    async def close(self) -> None:
        await self._session.close()
