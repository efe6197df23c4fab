"""The five actions, with replies in the shapes that Oracle gives them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from selectai_tui.backends.local import prompting
from selectai_tui.backends.local.client import Exchange, ModelClient, Request
from selectai_tui.backends.local.data import Data, QueryFailed
from selectai_tui.core.backend import QUERY_ROW_LIMIT
from selectai_tui.core.errors import InvalidInput
from selectai_tui.core.queries import check_query
from selectai_tui.core.records import Action
from selectai_tui.core.replies import NO_ROWS, SQL_REFUSAL, closing_fence, code_blocks, fenced
from selectai_tui.core.tables import to_json
from selectai_tui.core.threads import in_daemon_thread

CUT_OFF = "The reply was cut off at the model's length limit."

OnText = Callable[[str], None] | None


class Answer(NamedTuple):
    reply: str
    sql: str | None = None  # Of runsql, which is stored in place of its rows.

    @property
    def stored(self) -> str:
        return self.sql or self.reply


class Actions:
    def __init__(self, model: ModelClient, data: Data) -> None:
        self._model = model
        self._data = data

    async def request(self, action: Action, history: Sequence[Exchange], prompt: str) -> Request:
        """The first thing that the model is sent."""
        if action == Action.CHAT:
            return prompting.for_chat(history, prompt)
        return prompting.for_sql(history, prompt, await self._data.tables(), sample=self._data.is_sample)

    async def answer(
        self, action: Action, history: Sequence[Exchange], prompt: str, on_text: OnText
    ) -> Answer:
        request = await self.request(action, history, prompt)
        if action == Action.CHAT:
            return Answer(await self._prose(request, on_text))
        written = await self._model.complete(request)
        blocks = await in_daemon_thread(code_blocks, written.text)
        sql = blocks[0].code if blocks and "```" in written.text else written.text.strip()
        if written.cut_off:  # Half a query may well run, and give a wrong result.
            return _refusal(sql, CUT_OFF)
        if self._model.is_embedded:
            sql = prompting.without_unasked_limit(sql, prompt)
        try:
            return await self._use(action, check_query(sql), prompt, on_text)
        except (InvalidInput, QueryFailed) as error:
            return _refusal(sql, error.title)

    async def _use(self, action: Action, sql: str, prompt: str, on_text: OnText) -> Answer:
        if action == Action.RUNSQL:
            table = await self._data.query(sql, QUERY_ROW_LIMIT)
            if table.truncated:  # JSON has no way to say that rows are missing.
                return _refusal(sql, f"The result goes on past {len(table.rows):,} rows. Ask for fewer.")
            return Answer(await in_daemon_thread(to_json, table) if table.rows else NO_ROWS, sql)
        if action == Action.NARRATE:
            table = await self._data.query(sql, prompting.NARRATED_ROWS)
            if not table.rows:
                return Answer(NO_ROWS)
            reply = await self._prose(prompting.for_narration(prompt, table), on_text)
            if table.truncated:
                reply += _note(f"The model saw only the first {len(table.rows)} rows.", on_text)
            return Answer(reply)
        await self._data.check(sql)
        if action == Action.SHOWSQL:
            return Answer(sql)
        start = f"{fenced(sql, 'sql')}\n\n"
        if on_text:
            on_text(start)
        return Answer(start + await self._prose(prompting.for_explanation(sql), on_text))

    async def _prose(self, request: Request, on_text: OnText) -> str:
        text, cut_off = await self._model.complete(request, on_text)
        return text + _note(CUT_OFF, on_text, closing_fence(text)) if cut_off else text


def _note(sentence: str, on_text: OnText, fence: str = "") -> str:
    note = f"{fence}\n\n*{sentence}*"
    if on_text:
        on_text(note)
    return note


def _refusal(sql: str, reason: str) -> Answer:
    return Answer(
        f"{SQL_REFUSAL} for your natural language prompt. Here is some more information to help you further:"
        f"\n\n{fenced(sql, 'sql')}\n\nException encountered: {reason}"
    )
