"""A conversation, after Oracle's Java interface: configured at first, bound once it has an id."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Callable
from dataclasses import replace

from selectai_tui.core.attributes import check_attributes
from selectai_tui.core.backend import Backend
from selectai_tui.core.errors import InvalidInput, NotBound, SelectAIError
from selectai_tui.core.prompts import Prompt, read_prompt
from selectai_tui.core.records import (
    DEFAULT_TITLE,
    Action,
    Attributes,
    ConversationInfo,
    Position,
    Turn,
    TurnFilter,
)

_PAGE = 500


async def iter_turns(
    backend: Backend, where: TurnFilter, *, newest_first: bool = False, past: Position | None = None
) -> AsyncIterator[Turn]:
    """Every matching turn, with one page in memory at a time."""
    while True:
        page = await backend.list_turns(where, limit=_PAGE, newest_first=newest_first, past=past)
        for turn in page:
            yield turn
        if len(page) < _PAGE:
            return
        past = page[-1].position


class Conversation:
    def __init__(
        self, backend: Backend, attributes: Attributes | None = None, *, id: str | None = None
    ) -> None:
        self._backend = backend
        self._configured = attributes or Attributes()
        self._id = id
        self._creating = asyncio.Lock()
        check_attributes(self._configured)

    @property
    def id(self) -> str | None:
        """None until `create` succeeds."""
        return self._id

    async def create(self) -> str:
        async with self._creating:
            if self._id:
                raise InvalidInput("This conversation exists already.", "Make a new Conversation to create.")
            self._id = await self._backend.create_conversation(self._configured)
            return self._id

    async def info(self) -> ConversationInfo:
        return await self._backend.get_conversation(self._bound_id())

    async def attributes(self) -> Attributes:
        """The caller's before creation, freshly read after."""
        return (await self.info()).attributes if self._id else self._configured

    async def set_attributes(self, changes: Attributes) -> ConversationInfo:
        """Change the given attributes, keep the others, and return what the database now holds."""
        conversation_id = self._bound_id()
        check_attributes(changes)
        before = await self.info()
        if not changes.given():
            return before
        # Oracle may replace rather than merge, so everything is sent. Sending the default
        # title might stop the model from writing one.
        kept = replace(before.attributes, title=None if before.title == DEFAULT_TITLE else before.title)
        wanted = kept.updated(changes)
        await self._backend.update_conversation(conversation_id, wanted)
        after = await self.info()
        stored = after.attributes.given()
        if missed := [name for name, value in wanted.given().items() if stored.get(name) != value]:
            raise SelectAIError(
                f"The database did not keep the {' or the '.join(missed)}.",
                "Another client may have changed it. Look at the conversation and try again.",
            )
        return after

    async def list_prompts(self) -> list[Turn]:
        """Oldest first."""
        turns = [turn async for turn in iter_turns(self._backend, TurnFilter(self._bound_id()))]
        if not turns:
            await self.info()  # The view cannot tell an empty conversation from one that is gone.
        return turns

    async def delete_prompt(self, id: str, force: bool = False) -> None:
        # Oracle's call takes no conversation id, and would delete a turn of any conversation.
        conversation_id = self._bound_id()
        found = await self._backend.list_turns(TurnFilter(id_prefix=id), limit=1)
        if found and found[0].conversation_id != conversation_id:
            raise InvalidInput("That prompt belongs to another conversation.", "Check its id.")
        await self._backend.delete_prompts([id], force=force)

    async def drop(self, force: bool = False) -> None:
        await self._backend.drop_conversation(self._bound_id(), force=force)

    async def generate(self, prompt: str, *, profile: str, action: Action | str = Action.CHAT) -> str:
        """Ask within this conversation. A `SELECT AI` prefix that names another action is refused."""
        return await self.send(read_prompt(prompt, read_action(action)), profile)

    async def send(self, prompt: Prompt, profile: str, on_text: Callable[[str], None] | None = None) -> str:
        """Send a prompt that has been read already."""
        return await self._backend.generate(
            prompt.text,
            action=prompt.action,
            profile=profile,
            conversation_id=self._bound_id(),
            on_text=on_text,
        )

    def _bound_id(self) -> str:
        if self._id is None:
            raise NotBound("This conversation is not in the database yet.", "Call create() first.")
        return self._id


def read_action(action: Action | str | None) -> Action | None:
    try:
        return None if action is None else Action(action.lower())
    except ValueError:
        raise InvalidInput(f"There is no action {action!r}.", f"Use one of {', '.join(Action)}.") from None
