"""Oracle's pinned database session, in memory."""

from __future__ import annotations

from collections import deque
from typing import TYPE_CHECKING

from selectai_tui.backends.local.client import Exchange
from selectai_tui.core.errors import ConversationGone, ProfileProblem, SessionLost
from selectai_tui.core.records import DEFAULT_LENGTH, Action, Attributes

if TYPE_CHECKING:
    from selectai_tui.backends.local.backend import LocalBackend


class LocalSession:
    def __init__(self, backend: LocalBackend) -> None:
        self._open: LocalBackend | None = backend
        self._profile: str | None = None
        self._conversation_id: str | None = None
        self._memory: deque[Exchange] = deque(maxlen=DEFAULT_LENGTH)

    async def set_profile(self, name: str) -> None:
        self._backend().check_profile(name)
        self._profile = name

    async def create_conversation(self, attributes: Attributes) -> str:
        self._conversation_id = await self._backend().create_conversation(attributes)
        return self._conversation_id

    async def set_conversation_id(self, conversation_id: str) -> None:
        self._conversation_id = (await self._backend().get_conversation(conversation_id)).id

    async def get_conversation_id(self) -> str | None:
        backend = self._backend()
        try:
            return self._conversation_id and (await backend.get_conversation(self._conversation_id)).id
        except ConversationGone:
            self._conversation_id = None
            return None

    async def clear_conversation_id(self) -> None:
        self._backend()
        self._conversation_id = None

    async def select_ai(self, action: Action, prompt: str) -> str:
        backend = self._backend()
        if not self._profile:
            raise ProfileProblem("No AI profile is set in this session.", "Call set_profile() first.")
        if conversation_id := await self.get_conversation_id():
            return await backend.generate(
                prompt, action=action, profile=self._profile, conversation_id=conversation_id
            )
        answer = await backend.answer_unstored(action, list(self._memory), prompt)
        self._memory.append((prompt, answer.stored))
        return answer.reply

    async def close(self) -> None:
        self._open = None
        self._memory.clear()

    def _backend(self) -> LocalBackend:
        if self._open is None:
            raise SessionLost("The session has been closed.", "Open a new one.")
        return self._open
