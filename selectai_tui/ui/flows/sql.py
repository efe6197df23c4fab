"""Reviewing a turn's SQL, and running it with no model call. It never runs by itself."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from selectai_tui.core.errors import InvalidInput
from selectai_tui.core.exchanges import Entry
from selectai_tui.core.queries import check_query
from selectai_tui.core.records import Table
from selectai_tui.core.replies import read_reply
from selectai_tui.core.threads import in_daemon_thread
from selectai_tui.ui.flows.turns import pointed_entry
from selectai_tui.ui.modals.sql_editor import SqlEditor
from selectai_tui.ui.modals.waiting import wait_for

if TYPE_CHECKING:
    from selectai_tui.ui.main_screen import MainScreen


async def run_sql(screen: MainScreen) -> None:
    chat, entry = screen.workspace.current, pointed_entry(screen)
    sql = await _sql_of(entry)
    if sql not in entry.response or entry.response.count("```") > 2:
        # It is not on screen, or it is one of several: show which before anything runs.
        return await edit_sql(screen)
    running = screen.workspace.backend.run_query(check_query(sql))
    if (table := await wait_for(screen.app, "Running the query", running)) is not None:
        chat.tables[entry.key] = table
        screen.workspace.changed(chat)
    return None


async def edit_sql(screen: MainScreen) -> None:
    """An edited query's rows are not the turn's, so they open in the grid and stay out of the transcript."""
    from selectai_tui.ui.results.screen import ResultScreen

    chat, entry = screen.workspace.current, pointed_entry(screen)
    sql = await _sql_of(entry)

    async def run(edited: str) -> Table:
        table = await screen.workspace.backend.run_query(check_query(edited))
        if edited.strip() == sql.strip():
            chat.tables[entry.key] = table
            screen.workspace.changed(chat)
        if table.rows:
            screen.app.push_screen(ResultScreen(table, edited))
        return table

    await screen.app.push_screen_wait(SqlEditor(sql, run))


async def _sql_of(entry: Entry) -> str:
    # For runsql the answer holds the rows, and the stored turn holds the SQL.
    for text in (entry.response, entry.turn.response if entry.turn else ""):
        reply = entry.reply if text is entry.response else None
        if sql := (reply or await in_daemon_thread(partial(read_reply, stored=True), text, entry.action)).sql:
            return sql
    raise InvalidInput("This turn holds no query.", "Ask it again with showsql to get one.")
