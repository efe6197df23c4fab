"""Keeps the chats' drafts and prompts in flight on disk, a moment behind the keyboard."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Callable, Sequence
from functools import partial

from selectai_tui.core.chat import Chat
from selectai_tui.core.errors import FileProblem
from selectai_tui.core.exchanges import Exchange
from selectai_tui.core.gaps import with_same_gaps
from selectai_tui.core.prompts import Prompt
from selectai_tui.core.records import Turn
from selectai_tui.core.threads import in_daemon_thread
from selectai_tui.core.traces import Traces
from selectai_tui.core.workspace import Workspace
from selectai_tui.settings.drafts import NEW, Draft, Drafts, InFlight

_FRAME, _PAUSE = 0.01, 0.1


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
        self.on_scrubbed: Callable[[int], None] = lambda drafts: None

    async def restore(self, *, into_current: bool) -> None:
        workspace = self._workspace
        for key, draft in (await in_daemon_thread(self._store.take_over)).items():
            if not key.startswith(NEW):
                chat = workspace.chat_for(key)
            # Attributes alone would apply unseen to whatever is asked first.
            elif into_current and workspace.current.is_blank and (draft.text or draft.in_flight):
                chat = workspace.current
            else:
                chat = workspace.new_chat()
            self._noted[chat.name] = key, draft
            chat.choose_action(draft.action)
            chat.give_back(draft.text, draft.text_action, draft.text_action_reach)
            chat.origin, chat.attributes = draft.origin, draft.attributes or chat.attributes
            if sent := draft.in_flight:
                exchange = Exchange(Prompt(sent.action, sent.text), None, sent.sent)
                exchange.left, exchange.follows = bool(chat.id), sent.follows
                exchange.given_back, exchange.made_conversation = sent.given_back, sent.made_conversation
                chat.resume(exchange)
            workspace.changed(chat)

    def note(self, chat: Chat) -> None:
        draft = _saved_form(chat)
        old_key, old = self._noted.get(chat.name, (chat.key, Draft()))
        if (old_key, old) == (chat.key, draft):
            return
        self._noted[chat.name] = chat.key, draft
        self._unwritten[chat.key] = draft
        if old_key != chat.key:
            self._unwritten[old_key] = Draft()
        if self._writer is None or self._writer.done():
            self._writer = self._workspace.start(self._keep_up())

    async def scrub(self, turns: Sequence[Turn], secrets_only: bool) -> None:
        """Take deleted prompts and their secrets out of all drafts."""
        chats, changed = self._workspace.chats, 0
        resent = {
            exchange.prompt.text for chat in chats for exchange in chat.exchanges if not exchange.turn_id
        }
        turns = [turn for turn in turns if turn.prompt not in resent]
        if any(chat.draft for chat in chats):
            traces = await in_daemon_thread(partial(Traces, turns, secrets_only=secrets_only))
            for chat in [chat for chat in chats if chat.draft]:
                changed += await self._scrub_draft(chat, traces)
        await in_daemon_thread(self._store.scrub, turns, secrets_only)
        self.on_scrubbed(changed)

    async def _scrub_draft(self, chat: Chat, traces: Traces) -> bool:
        before = rest = None
        while before != chat.draft:  # It may be typed in meanwhile.
            before = chat.draft
            rest = await in_daemon_thread(traces.removed_from, before, chat.origin)
        return self._replace(chat, rest)

    def _replace(self, chat: Chat, rest: str | None) -> bool:
        if rest is None or rest == chat.draft:
            return False
        chat.write(rest, recalled=chat.recalled)
        self._workspace.changed(chat)
        return True

    async def follow_other_deletions(self) -> None:
        """Cut what another process has cut from our files, lest it be saved again."""
        if not any(chat.draft for chat in self._workspace.chats):
            return
        scrubbed, changed = await in_daemon_thread(self._store.scrubbed_elsewhere), 0
        for chat in [chat for chat in self._workspace.chats if chat.key in scrubbed]:
            saved, left = scrubbed[chat.key]
            rest = with_same_gaps(chat.draft, saved, left) if left else chat.draft.replace(saved, "", 1)
            changed += self._replace(chat, rest)
        self.on_scrubbed(changed)

    def flush(self) -> None:
        """Blocks. Text is written before the copy under its old key is removed."""
        with self._writing:
            for key, draft in sorted(self._unwritten.copy().items(), key=lambda item: item[1].is_empty):
                self._store.save(key, draft)
                if (latest := self._unwritten.pop(key)) is not draft:
                    self._unwritten.setdefault(key, latest)

    async def close(self) -> None:
        await self.write()
        await in_daemon_thread(self._store.close)

    async def _keep_up(self) -> None:
        await asyncio.sleep(_FRAME)  # The key is shown first.
        while self._unwritten:
            await self.follow_other_deletions()
            if not await self.write():
                return
            await asyncio.sleep(_PAUSE)

    async def write(self) -> bool:
        try:
            await in_daemon_thread(self.flush)
        except FileProblem as problem:
            if not self._failing:
                self.on_problem(FileProblem(f"Your draft is not saved. {problem.title}", problem.remedy))
            self._failing = True
        else:
            self._failing = False
        return not self._failing


def _saved_form(chat: Chat) -> Draft:
    in_flight = None
    if sent := chat.in_flight:
        action, text = sent.prompt
        in_flight = InFlight(text, action, sent.sent, sent.follows, sent.given_back, sent.made_conversation)
    is_new = not chat.id or (sent and sent.made_conversation)
    text, attributes = "" if chat.recalled else chat.draft, chat.own_attributes if is_new else None
    text_action = chat.draft_action, chat.draft_action_reach
    draft = Draft(text, in_flight, chat.chosen_action, chat.origin, attributes, *text_action)
    return Draft() if chat.temporary or draft.is_empty else draft
