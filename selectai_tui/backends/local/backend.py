"""The local backend: the store, with a model that answers."""

from __future__ import annotations

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from selectai_tui.backends.local.actions import Actions, Answer, OnText
from selectai_tui.backends.local.client import Exchange, ModelClient
from selectai_tui.backends.local.data import Data
from selectai_tui.backends.local.database import Database
from selectai_tui.backends.local.embedded import EmbeddedServer
from selectai_tui.backends.local.labels import Labeller
from selectai_tui.backends.local.models import ModelChoice, model_file, require_extra
from selectai_tui.backends.local.session import LocalSession
from selectai_tui.backends.local.store import Store
from selectai_tui.core.backend import QUERY_ROW_LIMIT, DatabaseSession
from selectai_tui.core.errors import ProfileProblem, SelectAIError
from selectai_tui.core.profiles import context_length
from selectai_tui.core.queries import check_query
from selectai_tui.core.records import Action, Profile, Table, TurnFilter
from selectai_tui.core.threads import in_daemon_thread
from selectai_tui.settings.paths import models_dir

PROFILE = "LOCAL"


async def open_local(
    model: ModelChoice,
    store_path: Path,
    data_path: Path | None = None,
    api_key: str | None = None,
    *,
    models_folder: Path | None = None,
) -> LocalBackend:
    """Open the history. The model is not needed, nor downloaded, and starts at `warm_up` or a prompt."""
    require_extra()
    file = model_file(model.embedded, models_folder or models_dir()) if model.embedded else model.path
    client = ModelClient(model.label, EmbeddedServer(file) if file else str(model.url), api_key)
    profile = Profile(
        PROFILE,
        description=f"Local mode, over {data_path.name if data_path else 'the sample sales database'}.",
        provider=model.url or "embedded",
        model=model.label,
        remembers=True,
    )
    database, data = Database(store_path), Data(data_path)
    if data_path:
        await data.check("SELECT 1")
    await database.migrate()
    backend = LocalBackend(database, client, data, profile)
    await backend.remove_expired()
    return backend


class LocalBackend(Store):
    def __init__(self, database: Database, model: ModelClient, data: Data, profile: Profile) -> None:
        super().__init__(database)
        self._model = model
        self._data = data
        self._profile = profile
        self._actions = Actions(model, data)
        self._labeller = Labeller(self, model)

    async def warm_up(self) -> None:
        """Get the model ready. If that fails, the first prompt tries again and says why."""
        with suppress(SelectAIError):
            await self._model.connect()

    async def list_profiles(self) -> list[Profile]:
        return [self._profile]

    def check_profile(self, name: str) -> None:
        if name.upper() != PROFILE:
            raise ProfileProblem(f"The profile {name} does not exist.", f"Local mode has only {PROFILE}.")

    async def generate(
        self,
        prompt: str,
        *,
        action: Action,
        profile: str,
        conversation_id: str | None,
        on_text: OnText = None,
    ) -> str:
        self.check_profile(profile)
        with self._labeller.giving_way():
            answer = await self._actions.answer(action, await self._history(conversation_id), prompt, on_text)
            if conversation_id:
                await self.add_turn(conversation_id, action, PROFILE, prompt, answer.stored)
                await self._labeller.consider(conversation_id)
        return answer.reply

    async def answer_unstored(self, action: Action, history: Sequence[Exchange], prompt: str) -> Answer:
        with self._labeller.giving_way():
            return await self._actions.answer(action, history, prompt, None)

    async def settle(self) -> None:
        await self._labeller.settle()

    async def show_prompt(
        self, prompt: str, *, action: Action, profile: str, conversation_id: str | None
    ) -> str:
        self.check_profile(profile)
        request = await self._actions.request(action, await self._history(conversation_id), prompt)
        return json.dumps(self._model.fitted(request).messages, ensure_ascii=False, indent=2)

    async def run_query(self, sql: str, *, limit: int = QUERY_ROW_LIMIT) -> Table:
        return await self._data.query(await in_daemon_thread(check_query, sql), limit)

    async def open_session(self) -> DatabaseSession:
        return LocalSession(self)

    async def close(self) -> None:
        self._labeller.close()
        await self._model.close()

    async def _history(self, conversation_id: str | None) -> list[Exchange]:
        """Turns only: a title or description may still tell of turns that were deleted."""
        if conversation_id is None:
            return []
        length = context_length((await self.get_conversation(conversation_id)).conversation_length, None)
        turns = await self.list_turns(TurnFilter(conversation_id), limit=length)
        return [(turn.prompt, turn.response) for turn in reversed(turns)]
