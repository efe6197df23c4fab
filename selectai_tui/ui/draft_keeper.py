"""Keeps the chats' drafts and prompts in flight on disk, a moment behind the keyboard."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Callable, Sequence

from selectai_tui.core.chat import Chat
from selectai_tui.core.errors import FileProblem
from selectai_tui.core.exchanges import Exchange
from selectai_tui.core.prompts import Prompt
from selectai_tui.core.records import Turn
from selectai_tui.core.threads import in_daemon_thread
from selectai_tui.core.workspace import Workspace
from selectai_tui.settings.drafts import NEW, Draft, Drafts, InFlight, scrubbed

_PAUSE = 0.1


class DraftKeeper:
    def __init__(self, workspace: Workspace, scope: str) -> None:
        self._workspace = workspace
        self._store = Drafts(scope)
        self._noted: dict[str, tuple[str, Draft]] = {}  # By the chat's name: its key and draft.
        self._unwritten: dict[str, Draft] = {}
        self._writing = threading.Lock()
        self._writer: asyncio.Task[None] | None = None
        self._failing = False
        self.on_problem: Callable[[FileProblem], None] = lambda problem: None

    async def restore(self) -> None:
        workspace = self._workspace
        for key, draft in (await in_daemon_thread(self._store.load_all)).items():
            if not key.startswith(NEW):
                chat = workspace.chat_for(key)
            elif workspace.current.id or workspace.current.draft or workspace.current.exchanges:
                chat = workspace.new_chat()
            else:
                chat = workspace.current
            self._noted[chat.name] = key, draft
            if draft.text:
                chat.give_back(draft.text)
            if sent := draft.in_flight:
                exchange = Exchange(Prompt(sent.action, sent.text), None, sent.sent)
                exchange.left, exchange.follows = bool(chat.id), sent.follows
                chat.resume(exchange)
            workspace.changed(chat)

    def note(self, chat: Chat) -> None:
        in_flight = None
        if sending := chat.in_flight:
            in_flight = InFlight(sending.prompt.text, sending.prompt.action, sending.sent, sending.follows)
        draft = Draft() if chat.temporary else Draft("" if chat.recalled else chat.draft, in_flight)
        old_key, old = self._noted.get(chat.name, (chat.key, Draft()))
        if (old_key, old) == (chat.key, draft):
            return
        self._noted[chat.name] = chat.key, draft
        self._unwritten[chat.key] = draft
        if old_key != chat.key:
            self._unwritten[old_key] = Draft()
        if self._writer is None or self._writer.done():
            self._writer = self._workspace.start(self._keep_up())

    async def scrub(self, turns: Sequence[Turn]) -> None:
        """Take deleted prompts, and the secrets in them, out of the drafts here and on disk."""
        from selectai_tui.core.cleanup import deleted_texts

        texts = await in_daemon_thread(deleted_texts, turns)
        for chat in self._workspace.chats:
            if (rest := scrubbed(chat.draft, texts)) != chat.draft:
                chat.draft = rest
                self._workspace.changed(chat)
        await self._write()
        # What is left is other instances'. A prompt of ours that is in flight has to stay.
        if not any(chat.in_flight for chat in self._workspace.chats):
            await in_daemon_thread(self._store.scrub, texts)

    def flush(self) -> None:
        """Blocks. Text is written before the copy under its old key is removed."""
        with self._writing:
            for key, draft in sorted(self._unwritten.copy().items(), key=lambda item: item[1] == Draft()):
                self._store.save(key, draft)
                if (latest := self._unwritten.pop(key)) is not draft:
                    self._unwritten.setdefault(key, latest)

    async def close(self) -> None:
        await self._write()

    async def _keep_up(self) -> None:
        while self._unwritten and await self._write():
            await asyncio.sleep(_PAUSE)

    async def _write(self) -> bool:
        try:
            await in_daemon_thread(self.flush)
        except FileProblem as problem:
            if not self._failing:
                self.on_problem(FileProblem(f"Your draft is not saved. {problem.title}", problem.remedy))
            self._failing = True
        else:
            self._failing = False
        return not self._failing
