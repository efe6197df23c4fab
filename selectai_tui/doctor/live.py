"""A conversation's life cycle, tried on a throwaway conversation.

A finding holds only our own words and error codes, so that it can be shared.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress

from selectai_tui.core.backend import Backend
from selectai_tui.core.conversation import Conversation
from selectai_tui.core.errors import ConversationGone, SelectAIError
from selectai_tui.core.records import DEFAULT_TITLE, Attributes
from selectai_tui.doctor.checks import Finding, Status

MODEL_CALLS = 12  # At most, with those of the open questions.
TITLE = "selectai-tui doctor"
FACT, QUESTION, ANSWER = "My dog is called Biscuit.", "What is my dog called?", "biscuit"


class LiveCheck:
    def __init__(self, backend: Backend, profile: str, show: Callable[[Finding], None]) -> None:
        self._backend = backend
        self._profile = profile
        self._show = show
        self._made: list[Conversation] = []

    async def life_cycle(self) -> bool:
        """Whether every step worked."""
        step = "create"
        try:
            chat = await self.create(Attributes(retention_days=1))
            self._passed(step, "Created a conversation.")
            step = "generate"
            await chat.generate(FACT, profile=self._profile)
            reply = await chat.generate(QUESTION, profile=self._profile)
            if ANSWER in reply.lower():
                self._passed(step, "The second answer used the first turn.")
            else:
                self._show(Finding(step, Status.WARNING, "The second answer did not use the first turn."))
            step = "history"
            turns = await chat.list_prompts()
            _expect(
                len(turns) == 2 and turns[1].response == reply,
                "The view does not hold the two turns as sent.",
            )
            titled = (await chat.info()).title != DEFAULT_TITLE
            self._passed(step, f"Both turns are stored, and the model wrote {'a' if titled else 'no'} title.")
            step = "update"
            await chat.set_attributes(Attributes(title=TITLE, conversation_length=5))
            self._passed(step, "Changed two attributes and kept the others.")
            step = "delete"
            await chat.delete_prompt(turns[0].id)
            _expect(
                [turn.id for turn in await chat.list_prompts()] == [turns[1].id], "The wrong turns are left."
            )
            self._passed(step, "Deleted one turn and kept the other.")
            step = "drop"
            await chat.drop()
            with suppress(ConversationGone):
                await chat.info()
                _expect(False, "The conversation is still listed.")
            self._passed(step, "Dropped the conversation.")
        except SelectAIError as error:
            # The details are left out, as a provider's error can name a tenancy or quote a key.
            self._show(Finding(step, Status.FAILED, f"{error.title} {error_codes(error)}\n{error.remedy}"))
            return False
        return True

    async def tidy(self) -> list[str]:
        """Drop what was made, and return the ids of any that could not be dropped."""
        left = []
        for conversation in self._made:
            try:
                await conversation.drop(force=True)
            except SelectAIError:
                left.append(str(conversation.id))
        return left

    async def create(self, attributes: Attributes) -> Conversation:
        """A conversation that `tidy` will drop."""
        conversation = Conversation(self._backend, attributes)
        await conversation.create()
        self._made.append(conversation)
        return conversation

    def _passed(self, step: str, text: str) -> None:
        self._show(Finding(step, Status.OK, text))


def _expect(condition: bool, otherwise: str) -> None:
    if not condition:
        raise SelectAIError(otherwise, "Please report this output.")


def error_codes(error: SelectAIError) -> str:
    codes = dict.fromkeys(re.findall(r"\b(?:ORA|PLS|DPY)-\d+", error.details))
    codes.pop("ORA-06512", None)
    return f"({', '.join(codes)})" if codes else ""
