"""What a place that keeps conversations must do.

Every method raises only `SelectAIError`, never blocks the event loop, and can be cancelled at once:
the backend interrupts the call and tidies up in the background. Input is checked above this layer.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Protocol

from selectai_tui.core.records import (
    Action,
    Attributes,
    ConversationInfo,
    Match,
    Position,
    Profile,
    Table,
    Turn,
    TurnFilter,
)

DELETE_BATCH = 100
QUERY_ROW_LIMIT = 100_000


class Backend(Protocol):
    async def list_conversations(self, limit: int | None = None) -> list[ConversationInfo]:
        """Most recently used first."""

    async def get_conversation(self, conversation_id: str) -> ConversationInfo:
        """Raises `ConversationGone`."""

    async def create_conversation(self, attributes: Attributes) -> str: ...

    async def update_conversation(self, conversation_id: str, attributes: Attributes) -> None: ...

    async def drop_conversation(self, conversation_id: str, *, force: bool = False) -> None: ...

    async def delete_prompts(self, prompt_ids: Sequence[str], *, force: bool = False) -> None:
        """Delete at most `DELETE_BATCH` turns in one round trip."""

    async def existing_prompts(self, prompt_ids: Sequence[str]) -> set[str]:
        """Which of these turns are still stored, in one round trip for each thousand."""

    async def list_turns(
        self, where: TurnFilter, *, limit: int, newest_first: bool = True, past: Position | None = None
    ) -> list[Turn]:
        """One page, in the order asked for, starting just beyond `past` in that order."""

    async def search(self, text: str, *, limit: int, past: Position | None = None) -> list[Match]:
        """One page of literal, caseless matches, newest first, from a single query."""

    async def list_profiles(self) -> list[Profile]:
        """By name, disabled ones too, without those that Oracle manages for agents."""

    async def generate(
        self,
        prompt: str,
        *,
        action: Action,
        profile: str,
        conversation_id: str | None,
        on_text: Callable[[str], None] | None = None,
    ) -> str:
        """Send a prompt exactly once. A backend that streams hands each new piece to `on_text`.

        A refusal comes back as text, even where Oracle raises it. A slow call holds up no other.
        """

    async def warm_up(self) -> None:
        """Get ready for the first prompt. Worth calling only when there is time to spare."""

    async def settle(self) -> None:
        """Wait until titles and descriptions that are still being written have been stored."""

    async def show_prompt(
        self, prompt: str, *, action: Action, profile: str, conversation_id: str | None
    ) -> str:
        """What the model would be sent."""

    async def run_query(self, sql: str, *, limit: int = QUERY_ROW_LIMIT) -> Table:
        """Run one query read-only, with no model call."""

    async def open_session(self) -> DatabaseSession: ...

    async def close(self) -> None:
        """Let go of everything, without waiting for the server or for calls in flight."""


class DatabaseSession(Protocol):
    """One pinned connection, whose state never reaches the pool. Raises `SessionLost` once it is cut."""

    async def set_profile(self, name: str) -> None: ...

    async def create_conversation(self, attributes: Attributes) -> str:
        """Create a conversation and make it the current one."""

    async def set_conversation_id(self, conversation_id: str) -> None: ...

    async def get_conversation_id(self) -> str | None: ...

    async def clear_conversation_id(self) -> None: ...

    async def select_ai(self, action: Action, prompt: str) -> str:
        """The `SELECT AI` statement. Rows come back as JSON, as they do from `generate`."""

    async def close(self) -> None: ...
