"""What this database does where Oracle's documentation is silent.

An answer holds only our own words, error codes and type names, so that it can be shared. No action here
runs SQL that a model wrote, or sends rows to a provider.
"""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress

from selectai_tui.backends.oracle.backend import OracleBackend
from selectai_tui.core.backend import Backend
from selectai_tui.core.conversation import Conversation
from selectai_tui.core.errors import OutcomeUnknown, SelectAIError
from selectai_tui.core.profiles import find_profile
from selectai_tui.core.records import DEFAULT_TITLE, Action, Attributes, ConversationInfo, Turn
from selectai_tui.core.replies import read_reply
from selectai_tui.doctor.live import ANSWER, FACT, QUESTION, TITLE, LiveCheck, error_codes

INTERRUPT_AFTER_SECONDS = 1.0
WATCH_SECONDS = 20
SLOW_PROMPT = "Write 200 words about rivers."

_SQL_PROMPT = "What is today's date?"
_VIEWS = "'USER_CLOUD_AI_CONVERSATIONS', 'USER_CLOUD_AI_CONVERSATION_PROMPTS'"


class Unknowns:
    def __init__(self, backend: Backend, profile: str, live: LiveCheck) -> None:
        assert isinstance(backend, OracleBackend)
        self._backend = backend
        self._profile = profile
        self._live = live

    async def answers(self) -> AsyncIterator[tuple[str, str]]:
        """Each open question that a client can test, with its answer."""
        chat = await self._live.create(Attributes(DEFAULT_TITLE, retention_days=1))
        blank = await self._live.create(Attributes(TITLE, "A throwaway.", 1, 5))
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
            "What showprompt stores": lambda: self._stored(chat, "showprompt"),
            "An interrupted call": lambda: self._interrupted(blank),
            "Short-term memory with SELECT AI": self._statement_memory,
            "Short-term memory with GENERATE": self._generate_memory,
            "A call with a missing profile": lambda: self._failed_call(chat),
            "Deleting a prompt that is gone": lambda: self._missing_prompt(chat),
            "Column types of the views": self._column_types,
            "Conversation tags": self._tags,
            "Shared profiles (ALL_CLOUD_AI_PROFILES)": self._shared_profiles,
        }
        for question, answer in questions.items():
            try:
                yield question, await answer()
            except SelectAIError as error:
                yield question, f"fails {error_codes(error)}".strip()

    async def _update_unchecked(self, conversation: Conversation, changes: Attributes) -> ConversationInfo:
        await self._backend.update_conversation(str(conversation.id), changes)
        return await conversation.info()

    async def _partial_update(self, conversation: Conversation) -> str:
        after = await self._update_unchecked(conversation, Attributes(retention_days=2))
        kept = (after.title, after.conversation_length) == (TITLE, 5)
        return "keeps the other attributes" if kept else "resets the other attributes"

    async def _stores(self, conversation: Conversation, name: str, value: str | int) -> str:
        changes = Attributes(**{"retention_days": 1, name: value})  # type: ignore[arg-type]
        stored = getattr(await self._update_unchecked(conversation, changes), name)
        return (
            "is stored" if stored == value else "is stored as NULL" if stored is None else "is ignored or cut"
        )

    async def _ask(self, conversation: Conversation, prompt: str, action: str) -> tuple[str, Turn | None]:
        before = {turn.id for turn in await conversation.list_prompts()}
        reply = await self._backend.call_generate(prompt, action, self._profile, conversation.id)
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

    async def _stored(self, conversation: Conversation, action: str) -> str:
        text, turn = await self._ask(conversation, _SQL_PROMPT, action)
        returned = read_reply(text, action).kind
        if turn is None:
            return f"no turn (it returned {returned})"
        if turn.response == text:
            return f"what it returned ({returned})"
        return f"{read_reply(turn.response, action, stored=True).kind}, not what it returned ({returned})"

    async def _interrupted(self, empty: Conversation) -> str:
        with suppress(TimeoutError):
            async with asyncio.timeout(INTERRUPT_AFTER_SECONDS):
                await empty.generate(SLOW_PROMPT, profile=self._profile)
            return "could not be tested: the answer came first"
        for _ in range(WATCH_SECONDS):
            await asyncio.sleep(1)
            if (await empty.info()).turn_count:
                return "still leaves its turn"
        return f"leaves no turn within {WATCH_SECONDS} s"

    async def _statement_memory(self) -> str:
        session = await self._backend.open_session()
        try:
            await session.set_profile(self._profile)
            return await self._memory(lambda prompt: session.select_ai(Action.CHAT, prompt))
        finally:
            await session.close()

    async def _generate_memory(self) -> str:
        # Calls that follow one another use the same connection.
        backend, profile = self._backend, self._profile
        return await self._memory(lambda prompt: backend.call_generate(prompt, Action.CHAT, profile, None))

    async def _memory(self, ask: Callable[[str], Awaitable[str]]) -> str:
        profile = find_profile(await self._backend.list_profiles(), self._profile)
        if not (profile and profile.remembers):
            return "could not be tested: the profile's conversation attribute is not true"
        await ask(FACT)
        return "is used" if ANSWER in (await ask(QUESTION)).lower() else "is not used"

    async def _failed_call(self, conversation: Conversation) -> str:
        before = (await conversation.info()).turn_count
        try:
            await conversation.generate("Reply with OK.", profile="SELECTAI_TUI_NO_SUCH_PROFILE")
        except OutcomeUnknown:
            raise
        except SelectAIError as error:
            stored = (await conversation.info()).turn_count > before
            return f"fails {error_codes(error)} and leaves {'a' if stored else 'no'} turn"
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

    async def _tags(self) -> str:
        found = await self._backend.run_query(
            "SELECT procedure_name FROM all_procedures "
            "WHERE object_name = 'DBMS_CLOUD_AI' AND procedure_name = 'ADD_CONVERSATION_TAG'"
        )
        return "are in the package" if found.rows else "are not in the package"

    async def _shared_profiles(self) -> str:
        await self._backend.run_query("SELECT COUNT(*) FROM all_cloud_ai_profiles")
        return "can be listed"
