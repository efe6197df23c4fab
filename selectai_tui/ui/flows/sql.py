"""Reviewing a turn's SQL, and running it with no model call. It never runs by itself."""

from __future__ import annotations

from typing import TYPE_CHECKING

from selectai_tui.core.errors import InvalidInput
from selectai_tui.core.exchanges import Entry
from selectai_tui.core.records import Table
from selectai_tui.core.replies import is_refusal, queries_in
from selectai_tui.core.threads import in_daemon_thread
from selectai_tui.ui.flows.turns import pick_code, pointed_entry
from selectai_tui.ui.modals.sql_editor import SqlEditor
from selectai_tui.ui.modals.waiting import wait_for

if TYPE_CHECKING:
    from selectai_tui.ui.main_screen import MainScreen


async def run_sql(screen: MainScreen) -> None:
    chat, entry = screen.workspace.current, pointed_entry(screen)
    sql, *others = await _queries_of(entry)
    if others or sql not in entry.response or is_refusal(entry.response, entry.action):
        await edit_sql(screen)  # Nothing runs that the user has not seen and chosen.
    elif table := await wait_for(screen.app, "Running the query", screen.workspace.backend.run_query(sql)):
        chat.tables[entry.key] = table
        screen.workspace.changed(chat)


async def edit_sql(screen: MainScreen) -> None:
    """An edited query's rows are not the turn's, so they open in the grid and stay out of the transcript."""
    from selectai_tui.ui.results.screen import ResultScreen

    chat, entry = screen.workspace.current, pointed_entry(screen)
    queries = await _queries_of(entry)

    async def run(edited: str) -> Table:
        table = await screen.workspace.backend.run_query(edited)
        if queries == [edited.strip()] and not is_refusal(entry.response, entry.action):
            chat.tables[entry.key] = table
            screen.workspace.changed(chat)
        if table.rows:
            screen.app.push_screen(ResultScreen(table, edited))
        return table

    if sql := await pick_code(screen, "Which query?", queries):
        await screen.app.push_screen_wait(SqlEditor(sql, run))


async def _queries_of(entry: Entry) -> list[str]:
    # For runsql the answer holds the rows, and the stored turn holds the SQL.
    answer = "" if entry.reply and entry.reply.table else entry.response
    for text in (answer, entry.turn.response if entry.turn else ""):
        if queries := await in_daemon_thread(queries_in, text, entry.action):
            return queries
    raise InvalidInput("This turn holds no query.", "Ask it again with showsql to get one.")
