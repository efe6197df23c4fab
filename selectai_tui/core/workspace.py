"""Everything that is known about one connection: its conversations, its profiles and the chats in use."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Coroutine, Sequence
from contextlib import suppress
from dataclasses import astuple
from datetime import UTC, datetime
from typing import Any, Protocol, TypeVar

from selectai_tui.core.backend import Backend
from selectai_tui.core.chat import Chat
from selectai_tui.core.conversation import Conversation
from selectai_tui.core.errors import ConnectFailed, ConversationGone
from selectai_tui.core.exchanges import Exchange
from selectai_tui.core.profiles import context_length, default_profile
from selectai_tui.core.records import DEFAULT_TITLE, Attributes, ConversationInfo, Profile, Turn
from selectai_tui.core.temporary import TemporaryChat

Result = TypeVar("Result")

_LOADED_HISTORIES = 20


class Listener(Protocol):
    """Told of changes as they happen."""

    def chat_changed(self, chat: Chat) -> None: ...

    def list_changed(self) -> None: ...

    def chat_answered(self, chat: Chat, exchange: Exchange) -> None: ...

    def chat_lost(self, title: str, chat: Chat) -> None: ...

    def turns_deleted(self, turns: Sequence[Turn], dropped: bool = False) -> None: ...


class Workspace:
    def __init__(
        self,
        backend: Backend | None = None,
        *,
        retention_days: int = 0,
        chosen_profile: str | None = None,
        connection_profile: str | None = None,
        calls_linger: bool = True,
    ) -> None:
        self.calls_linger = calls_linger  # A database may store a turn after its caller has gone.
        self._backend = backend
        self.new_attributes = Attributes(retention_days=retention_days)
        self._chosen_profile = chosen_profile
        self._connection_profile = connection_profile
        self._tasks: set[asyncio.Task[Any]] = set()
        self._by_id: dict[str, ConversationInfo] = {}
        self._touched: set[str] | None = None  # Changed from here while the list was being read.
        self._listing = asyncio.Lock()
        self.listener: Listener | None = None
        self.conversations: list[ConversationInfo] = []
        self.profiles: list[Profile] | None = None
        self.listed = False
        self.listed_at = 0.0
        self.wholly_listed = asyncio.Event()
        self.chats: list[Chat] = []  # Least recently visited first.
        self.current = self.new_chat()

    @property
    def backend(self) -> Backend:
        if self._backend is None:
            raise ConnectFailed("The connection is not up yet.", "Wait for it, or choose another.")
        return self._backend

    @property
    def connected(self) -> bool:
        return self._backend is not None

    def attach(self, backend: Backend) -> None:
        self._backend = backend

    async def close(self) -> None:
        self.listener = None
        for task in self._tasks:
            task.cancel()
        for chat in self.chats:
            if isinstance(chat, TemporaryChat):
                await chat.close()
        if self._backend:
            await self._backend.close()

    def info(self, conversation_id: str | None) -> ConversationInfo | None:
        return self._by_id.get(conversation_id or "")

    def title(self, chat: Chat) -> str:
        info = self.info(chat.id)
        return info.title if info else chat.attributes.title or "New chat"

    def profile_for(self, chat: Chat) -> Profile | None:
        """None until its history is loaded, or if the user has to choose."""
        named = chat.profile or self._chosen_profile
        if not (named or chat.history.loaded):
            return None
        preferred = chat.history.last_profile, self._connection_profile
        return default_profile(self.profiles or (), *preferred, named=named)

    def context_length(self, chat: Chat) -> int:
        """How many of its latest turns the model is sent."""
        info = self.info(chat.id)
        return context_length(info.conversation_length if info else None, self.profile_for(chat))

    @property
    def named_profile(self) -> str | None:
        """The one that the command line or the connection asks for."""
        return self._chosen_profile or self._connection_profile

    def prefer_profile(self, name: str) -> None:
        """Use this one for new chats from now on."""
        self._connection_profile, self._chosen_profile = name, None

    def new_chat(self) -> Chat:
        self.chats.append(chat := Chat(self, self.new_attributes))
        return chat

    def temporary_chat(self) -> Chat:
        self.chats.append(chat := TemporaryChat(self))
        return chat

    def chat_for(self, conversation_id: str) -> Chat:
        chat = next((chat for chat in self.chats if conversation_id in (chat.id, chat.name)), None)
        if chat is None:
            self.chats.append(chat := Chat(self, self.new_attributes, conversation_id))
            self._free_memory()
        return chat

    def visit(self, chat: Chat) -> None:
        self.current, chat.unread = chat, False
        # A new chat that was left untouched is not worth a row.
        for other in [other for other in self.chats if other is chat or other.is_blank]:
            self.chats.remove(other)
            if isinstance(other, TemporaryChat) and other is not chat:
                self.start(other.close())
        self.chats.append(chat)
        self._free_memory()
        self.changed(chat)

    def resume_latest(self, early: Chat) -> Chat:
        """Unless the user has left `early`, open the last conversation in its place, with its draft."""
        if self.conversations and early is self.current:
            latest = self.chat_for(self.conversations[0].id)
            if early.draft:
                latest.choose_action(early.chosen_action)
                latest.give_back(early.draft, early.draft_action, early.draft_action_reach)
            latest.queued, early.draft = early.queued, ""
            self.changed(early)
            self.visit(latest)
            return latest
        return early

    async def refresh(self) -> None:
        """Pick up what other clients have done."""
        await self.refresh_list()
        await self._refresh_chat(self.current)
        await self.refresh_profiles()

    async def refresh_list(self, limit: int | None = None) -> None:
        async with self._listing:
            self._touched = touched = set[str]()
            try:
                found = await self.backend.list_conversations(limit)
            finally:
                self._touched = None
        before, self.listed_at = self._by_id, time.monotonic()
        fresh = [info for info in found if info.id not in touched]
        self._set_list(fresh + [self._by_id[id] for id in touched if id in self._by_id])
        if is_whole := limit is None or len(found) < limit:
            self.wholly_listed.set()
        for chat in [chat for chat in self.chats if chat.id and chat.id not in touched]:
            info = self.info(chat.id)
            if info is None and is_whole:
                await self.reread(chat)
            elif info != before.get(chat.key) and chat is not self.current and not chat.in_flight:
                chat.unload()

    async def refresh_profiles(self) -> None:
        self.profiles = await self.backend.list_profiles()
        self.changed(self.current)

    async def _refresh_chat(self, chat: Chat) -> None:
        if chat.id:
            if not chat.history.has_newer:
                await chat.load_latest()
            known = {turn.id for turn in chat.history.turns}
            known.update(exchange.turn_id for exchange in chat.exchanges if exchange.turn_id)
            if known:
                chat.forget(known - await self.backend.existing_prompts(list(known)))
            self.changed(chat)

    async def set_attributes(self, conversation_id: str, changes: Attributes) -> ConversationInfo:
        info = await Conversation(self.backend, id=conversation_id).set_attributes(changes)
        self._note(info)
        for chat in self.chats:
            if chat.id == conversation_id:  # In case it has to be created again.
                chat.attributes = chat.attributes.updated(changes)
        return info

    async def configure(self, chat: Chat, changes: Attributes) -> None:
        """Change what a new chat will be created with, or has been by now."""
        if chat.id:
            await self.set_attributes(chat.id, changes)
        chat.attributes = chat.attributes.updated(changes)
        self.changed(chat)

    async def read_afresh(self, conversation_ids: Sequence[str]) -> list[ConversationInfo]:
        """Those that still exist, as they are now."""
        if len(conversation_ids) == 1:
            await self.reread(self.chat_for(conversation_ids[0]))
        else:
            await self.refresh_list()
        return [info for id in conversation_ids if (info := self.info(id))]

    async def drop(self, conversation_ids: Sequence[str]) -> None:
        for conversation_id in conversation_ids:
            await Conversation(self.backend, id=conversation_id).drop(force=True)
            for chat in [chat for chat in self.chats if chat.id == conversation_id]:
                turns = chat.history.turns
                self.discard(chat)
                if self.listener:
                    self.listener.turns_deleted(turns, dropped=True)
            self.unlist(conversation_id)

    def discard(self, chat: Chat) -> None:
        """Throw a chat away with its draft, once the user has agreed."""
        chat.cancel()
        chat.unload()
        chat.draft, chat.exchanges, chat.attributes = "", [], self.new_attributes
        self.changed(chat)
        if isinstance(chat, TemporaryChat):
            self.start(chat.close())
        if chat is self.current:
            self.visit(self.new_chat())
        self.chats = [other for other in self.chats if other is not chat]
        if self.listener:
            self.listener.list_changed()

    def forget_turns(self, turns: Sequence[Turn]) -> None:
        """Remove deleted turns from memory."""
        ids = {turn.id for turn in turns}
        for chat in self.chats:
            chat.forget(ids)
            self.changed(chat)
        if self.listener:
            self.listener.turns_deleted(turns)
        if turns:
            self.start(self.refresh_list())

    # What chats call.

    def start(self, work: Coroutine[Any, Any, Result]) -> asyncio.Task[Result]:
        """Run in the background until done or closed. Nobody need look at the outcome."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._finished)
        return task

    def created(self, chat: Chat) -> None:
        """List it at once. What the database made of it is read after its first answer."""
        assert chat.id
        title, description, days, length = astuple(chat.attributes)
        now = datetime.now(UTC)
        self._note(ConversationInfo(chat.id, title or DEFAULT_TITLE, description, days, length, now, now, 0))

    def changed(self, chat: Chat) -> None:
        if self.listener:
            self.listener.chat_changed(chat)

    def answered(self, chat: Chat, exchange: Exchange) -> None:
        chat.unread = chat is not self.current
        if self.listener:
            self.listener.chat_answered(chat, exchange)
        self.changed(chat)

    def lost(self, chat: Chat) -> None:
        title, worth_telling = self.title(chat), chat is self.current or bool(chat.draft)
        if not chat.draft:  # They were meant for the conversation that is gone.
            chat.attributes = self.new_attributes
        chat.unbind()
        if worth_telling and self.listener:
            self.listener.chat_lost(title, chat)

    async def reread(self, chat: Chat) -> None:
        if conversation_id := chat.id:
            try:
                info = await self.backend.get_conversation(conversation_id)
            except ConversationGone:
                if chat.id == conversation_id and chat in self.chats:
                    self.lost(chat)
            else:
                if chat.id == conversation_id and chat in self.chats:
                    self._note(info)

    def unlist(self, conversation_id: str) -> None:
        self._touch(conversation_id)
        self._set_list([info for info in self.conversations if info.id != conversation_id])

    def _finished(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        with suppress(asyncio.CancelledError):
            task.exception()

    def _touch(self, conversation_id: str) -> None:
        if self._touched is not None:
            self._touched.add(conversation_id)

    def _note(self, info: ConversationInfo) -> None:
        self._touch(info.id)
        if self._by_id.get(info.id) != info:
            self._set_list([info, *(other for other in self.conversations if other.id != info.id)])

    def _set_list(self, conversations: list[ConversationInfo]) -> None:
        self.conversations = sorted(conversations, key=lambda info: info.last_used, reverse=True)
        self._by_id = {info.id: info for info in conversations}
        self.listed = True
        if self.listener:
            self.listener.list_changed()

    def _free_memory(self) -> None:
        for chat in self.chats[:-_LOADED_HISTORIES]:
            if chat is self.current or chat.in_flight or not chat.id:
                continue
            if chat.history.loaded:
                chat.unload()
            if not (chat.draft or chat.unread or chat.exchanges or chat.tables):
                self.chats.remove(chat)
