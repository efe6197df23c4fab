"""Oracle's short-term conversation: it lives on one pinned connection, and nothing reaches the views."""

from __future__ import annotations

from collections import deque

from selectai_tui.core.backend import DatabaseSession
from selectai_tui.core.chat import Chat, Owner
from selectai_tui.core.errors import OutcomeUnknown, SessionLost
from selectai_tui.core.exchanges import Exchange
from selectai_tui.core.records import DEFAULT_LENGTH, Attributes


class TemporaryChat(Chat):
    temporary = True

    def __init__(self, owner: Owner) -> None:
        super().__init__(owner, Attributes(title="Temporary chat"))
        self._session: DatabaseSession | None = None
        self._session_profile: str | None = None
        self.remembered: deque[Exchange] = deque(maxlen=DEFAULT_LENGTH)  # By the present connection.

    async def close(self) -> None:
        session, self._session, self._session_profile = self._session, None, None
        if session:
            await session.close()

    async def _ask(self, exchange: Exchange) -> str:
        self._session = self._session or await self._owner.backend.open_session()
        try:
            if exchange.profile and exchange.profile != self._session_profile:
                await self._session.set_profile(exchange.profile)
                self._session_profile = exchange.profile
            exchange.left = True
            answer = await self._session.select_ai(*exchange.prompt)
        except (SessionLost, OutcomeUnknown) as error:
            await self.close()
            self.remembered.clear()
            raise SessionLost(
                "The connection was lost, and this chat's memory with it.",
                "Send again to start afresh: the model will not know the turns above.",
                error.details,
            ) from None
        self.remembered.append(exchange)
        return answer

    async def _catch_up(self) -> None:
        """Nothing is stored, so there is nothing to read."""
