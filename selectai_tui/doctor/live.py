"""A conversation's life cycle on throwaway conversations, and what Oracle's documentation leaves open.

A finding holds only our own words, error codes and type names, so that it can be shared. No action here
runs SQL that a model wrote, or sends rows to a provider.
"""

from __future__ import annotations

import re
from collections.abc import Awaitable, Callable
from contextlib import suppress

from selectai_tui.core.backend import Backend
from selectai_tui.core.conversation import Conversation
from selectai_tui.core.errors import ConversationGone, OutcomeUnknown, SelectAIError
from selectai_tui.core.records import DEFAULT_TITLE, Action, Attributes, ConversationInfo, Turn
from selectai_tui.core.replies import read_reply
from selectai_tui.doctor.checks import Finding, Status

MODEL_CALLS = 6

_TITLE = "selectai-tui doctor"
_SQL_PROMPT = "What is today's date?"
_VIEWS = "'USER_CLOUD_AI_CONVERSATIONS', 'USER_CLOUD_AI_CONVERSATION_PROMPTS'"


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
            chat = await self._create(Attributes(retention_days=1))
            self._passed(step, "Created a conversation.")
            step = "generate"
            await chat.generate("My dog is called Biscuit.", profile=self._profile)
            reply = await chat.generate("What is my dog called?", profile=self._profile)
            if "biscuit" in reply.lower():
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
            await chat.set_attributes(Attributes(title=_TITLE, conversation_length=5))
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
            self._show(Finding(step, Status.FAILED, f"{error.title} {_codes(error)}\n{error.remedy}"))
            return False
        return True

    async def observe(self, say: Callable[[str, str], None]) -> None:
        """Answer each open question that a client can test."""
        chat = await self._create(Attributes(DEFAULT_TITLE, retention_days=1))
        blank = await self._create(Attributes(_TITLE, "A throwaway.", 1, 5))
        questions: dict[str, Callable[[], Awaitable[str]]] = {
            "An update with one key": lambda: self._partial_update(blank),
            "An empty description": lambda: self._stores(blank, "description", ""),
            "A title of 128 two-byte characters": lambda: self._stores(blank, "title", "é" * 128),
            "A conversation length of 0": lambda: self._stores(blank, "conversation_length", 0),
            "A retention of 100,000 days": lambda: self._stores(blank, "retention_days", 100_000),
            "A chat prompt that starts with showsql": lambda: self._leading_action(chat),
            "The title New Conversation, given explicitly": lambda: self._explicit_default_title(chat),
            "MODIFIED after a prompt": lambda: self._modified(chat),
            "What showsql stores": lambda: self._stored(chat, Action.SHOWSQL),
            "What explainsql stores": lambda: self._stored(chat, Action.EXPLAINSQL),
            "A call with a missing profile": lambda: self._failed_call(chat),
            "Deleting a prompt that is gone": lambda: self._missing_prompt(chat),
            "Column types of the views": self._column_types,
            "Shared profiles (ALL_CLOUD_AI_PROFILES)": self._shared_profiles,
        }
        for question, answer in questions.items():
            try:
                say(question, await answer())
            except SelectAIError as error:
                say(question, f"fails {_codes(error)}".strip())

    async def tidy(self) -> list[str]:
        """Drop what was made, and return the ids of any that could not be dropped."""
        left = []
        for conversation in self._made:
            try:
                await conversation.drop(force=True)
            except SelectAIError:
                left.append(str(conversation.id))
        return left

    def _passed(self, step: str, text: str) -> None:
        self._show(Finding(step, Status.OK, text))

    async def _create(self, attributes: Attributes) -> Conversation:
        conversation = Conversation(self._backend, attributes)
        await conversation.create()
        self._made.append(conversation)
        return conversation

    async def _update_unchecked(self, conversation: Conversation, changes: Attributes) -> ConversationInfo:
        await self._backend.update_conversation(str(conversation.id), changes)
        return await conversation.info()

    async def _partial_update(self, conversation: Conversation) -> str:
        after = await self._update_unchecked(conversation, Attributes(retention_days=2))
        kept = (after.title, after.conversation_length) == (_TITLE, 5)
        return "keeps the other attributes" if kept else "resets the other attributes"

    async def _stores(self, conversation: Conversation, name: str, value: str | int) -> str:
        changes = Attributes(**{"retention_days": 1, name: value})  # type: ignore[arg-type]
        stored = getattr(await self._update_unchecked(conversation, changes), name)
        return (
            "is stored" if stored == value else "is stored as NULL" if stored is None else "is ignored or cut"
        )

    async def _ask(self, conversation: Conversation, prompt: str, action: Action) -> tuple[str, Turn | None]:
        before = {turn.id for turn in await conversation.list_prompts()}
        reply = await self._backend.generate(
            prompt, action=action, profile=self._profile, conversation_id=conversation.id
        )
        return reply, next(
            (turn for turn in await conversation.list_prompts() if turn.id not in before), None
        )

    async def _leading_action(self, conversation: Conversation) -> str:
        _, turn = await self._ask(conversation, f"showsql {_SQL_PROMPT}", Action.CHAT)
        return (
            "leaves no turn"
            if turn is None
            else "stays chat"
            if turn.action == Action.CHAT
            else "is not chat"
        )

    async def _explicit_default_title(self, conversation: Conversation) -> str:
        info = await conversation.info()
        if not info.turn_count:
            return "could not be tested"
        return "stays" if info.title == DEFAULT_TITLE else "is replaced by the model's"

    async def _modified(self, conversation: Conversation) -> str:
        query = (
            "SELECT SYS_EXTRACT_UTC(modified) FROM user_cloud_ai_conversations "
            f"WHERE conversation_id = '{conversation.id}'"  # The database made this id.
        )
        before = await self._backend.run_query(query)
        await self._ask(conversation, "Reply with OK.", Action.CHAT)
        return "stays" if await self._backend.run_query(query) == before else "moves"

    async def _stored(self, conversation: Conversation, action: Action) -> str:
        text, turn = await self._ask(conversation, _SQL_PROMPT, action)
        returned = read_reply(text, action).kind
        if turn is None:
            return f"no turn (it returned {returned})"
        if turn.response == text:
            return f"what it returned ({returned})"
        return f"{read_reply(turn.response, action, stored=True).kind}, not what it returned ({returned})"

    async def _failed_call(self, conversation: Conversation) -> str:
        before = (await conversation.info()).turn_count
        try:
            await conversation.generate("Reply with OK.", profile="SELECTAI_TUI_NO_SUCH_PROFILE")
        except OutcomeUnknown:
            raise
        except SelectAIError as error:
            stored = (await conversation.info()).turn_count > before
            return f"fails {_codes(error)} and leaves {'a' if stored else 'no'} turn"
        return "succeeds"

    async def _missing_prompt(self, conversation: Conversation) -> str:
        ids = [turn.id for turn in await conversation.list_prompts()][:1]
        for _ in range(2):
            await self._backend.delete_prompts(ids)
        return "succeeds" if ids else "could not be tested"

    async def _column_types(self) -> str:
        found = await self._backend.run_query(
            "SELECT DISTINCT column_name, data_type FROM all_tab_columns "
            f"WHERE table_name IN ({_VIEWS}) ORDER BY column_name"
        )
        return ", ".join(f"{name} {kind}" for name, kind in found.rows) or "are not visible"

    async def _shared_profiles(self) -> str:
        await self._backend.run_query("SELECT COUNT(*) FROM all_cloud_ai_profiles")
        return "can be listed"


def _expect(condition: bool, otherwise: str) -> None:
    if not condition:
        raise SelectAIError(otherwise, "Please report this output.")


def _codes(error: SelectAIError) -> str:
    codes = dict.fromkeys(re.findall(r"\b(?:ORA|PLS|DPY)-\d+", error.details))
    codes.pop("ORA-06512", None)
    return f"({', '.join(codes)})" if codes else ""
