"""A result on the whole screen. The charts, copying and saving take the rows as sorted and filtered."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Any

from textual import on
from textual.app import ComposeResult
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Input

from selectai_tui.core.records import Table
from selectai_tui.core.tables import Row, cell_text, filter_rows, sort_rows
from selectai_tui.core.text import one_line, plural
from selectai_tui.core.threads import in_daemon_thread
from selectai_tui.ui.clipboard import copy
from selectai_tui.ui.modals.dialog import ENTER
from selectai_tui.ui.modals.form import Field, LineInput
from selectai_tui.ui.modals.viewer import Viewer
from selectai_tui.ui.results.charts import BarChart, LineChart
from selectai_tui.ui.results.grid import Grid
from selectai_tui.ui.results.keys import RESULTS
from selectai_tui.ui.results.saving import SaveRows, copy_rows
from selectai_tui.ui.results.series import Series, series_of
from selectai_tui.ui.widgets.hints import Hints

_FILTER_BATCH_CELLS = 20_000  # The next key stops a filter between batches.


def _without_secrets(title: str) -> str:
    from selectai_tui.core.secrets import masked

    return one_line(masked(title))


class ResultScreen(Screen[None]):
    DEFAULT_CSS = """
    ResultScreen {
        & > .pane { height: 1fr; }
        & > BarChart, & > LineChart, & > #filter { display: none; }
        #filter { padding: 0 1; }
        #filter > Static { width: 7; }
    }
    """
    BINDINGS = RESULTS.bindings()
    AUTO_FOCUS = "Grid"

    def __init__(self, table: Table, title: str) -> None:
        super().__init__()
        self._table = table
        self._title, self._heading = title, one_line(title)
        self._order: tuple[int, bool] | None = None  # A column, and whether it descends.
        self._sorted: tuple[tuple[int, bool] | None, list[Row]] = (None, table.rows)
        self.shown = table
        self._settled = asyncio.Event()  # `shown` has the order and the filter asked for.
        self._series: Series | None = None
        self._grid = Grid(table.columns, table.rows)
        self._bars, self._line = BarChart(classes="pane"), LineChart(classes="pane")
        self._view: Grid | BarChart | LineChart = self._grid
        self._filter = LineInput(placeholder="Text in any column")
        self._hints = Hints()

    def compose(self) -> ComposeResult:
        yield from (self._grid, self._bars, self._line)
        yield Field("Filter", self._filter, id="filter")
        yield self._hints

    def on_mount(self) -> None:
        self._grid.empty = "No rows."
        self._grid.show(self._table.rows, {}, "")
        self._settled.set()
        self._describe()

    def _count(self) -> str:
        total = plural(len(self._table.rows), "row")
        count = (
            total if len(self.shown.rows) == len(self._table.rows) else f"{len(self.shown.rows):,} of {total}"
        )
        return f"{count} (capped: the query has more)" if self._table.truncated else count

    @on(Grid.Moved)
    @on(Grid.Highlighted)
    def _describe(self) -> None:
        view, series = self._view, self._series
        title, facts = self._heading, [self._count() if self._settled.is_set() else "working…"]
        if view is not self._grid and series:
            title = f"{series.value.name} by {series.label.name}"
            if view is self._line and len(series.values) > self.size.width:
                facts.append("lowest to highest at each dot")
        elif self.shown.rows:
            facts.append(
                f"row {self._grid.cursor + 1:,}, column {self._grid.column + 1}/{len(self.shown.columns)}"
            )
        view.border_title, view.border_subtitle = Content(title), Content(" · ".join(facts))
        self._show_hints()

    def _show_hints(self) -> None:
        view, chart, back = RESULTS.pick("list_select", "next_view", "leave_results")
        if self._filter.has_focus:
            keys = [ENTER._replace(label="Keep"), back._replace(label="Clear")]
        elif self._view is self._grid:
            ordering, copying = (
                RESULTS.pick("sort_rows", "filter_rows"),
                RESULTS.pick("copy_cell", "copy_rows"),
            )
            keys = [view._replace(label="View"), *ordering, chart, *RESULTS.pick("save_rows"), *copying, back]
        else:
            chart = chart._replace(label="Line chart" if self._view is self._bars else "Grid")
            keys = [chart, *RESULTS.pick("next_column", "sort_rows", "filter_rows", "save_rows"), back]
        self._hints.show(keys)

    def on_descendant_focus(self) -> None:
        self.query_one("#filter").display = self._filter.has_focus or bool(self._filter.value)
        self._show_hints()

    def _start(self, group: str, work: Callable[[], Any]) -> None:
        # A worker's default description is the repr of its work, which here would hold every row.
        self.run_worker(work, group=group, description=group, exclusive=True)

    @on(Input.Changed)
    def _arrange(self) -> None:
        self._settled.clear()
        self._describe()
        self._start("rows", partial(self._arranged, self._order, self._filter.value))

    async def _arranged(self, order: tuple[int, bool] | None, wanted: str) -> None:
        if order != self._sorted[0]:
            rows = self._table.rows
            if order:
                rows = await in_daemon_thread(partial(sort_rows, rows, order[0], descending=order[1]))
            self._sorted = (order, rows)
        rows = self._sorted[1]
        if wanted:
            every, rows, batch = rows, [], _FILTER_BATCH_CELLS // len(self._table.columns) + 1
            for start in range(0, len(every), batch):
                rows += await in_daemon_thread(filter_rows, every[start : start + batch], wanted)
        self.shown = self._table._replace(rows=rows)
        self._settled.set()
        self._grid.empty = "No row holds that text." if wanted else "No rows."
        self._grid.show(rows, {order[0]: "▼ " if order[1] else "▲ "} if order else {}, wanted)
        self._describe()
        if self._view is not self._grid:
            self._chart(self._bars if self._view is self._bars else self._line)

    @on(Grid.HeaderClicked)
    def action_sort_rows(self) -> None:
        up, down = (self._grid.column, False), (self._grid.column, True)
        self._order = down if self._order == up else None if self._order == down else up
        self._arrange()

    def action_filter_rows(self) -> None:
        self.query_one("#filter").display = True
        self.set_focus(self._filter)

    def on_input_submitted(self) -> None:
        self.set_focus(self._view)

    def action_leave_results(self) -> None:
        if self._view is not self._grid and self.focused is not self._filter:
            self._switch(self._grid)
        elif self._filter.value or self.focused is self._filter:
            self._filter.value = ""
            self.set_focus(self._view)
        elif self.is_active:
            self.dismiss()

    def action_next_view(self) -> None:
        if self._view is self._line:
            self._switch(self._grid)
        else:
            self._chart(self._bars if self._view is self._grid else self._line)

    def _chart(self, chart: BarChart | LineChart, step: int = 0) -> None:
        async def draw() -> None:
            self._series = await in_daemon_thread(series_of, self.shown, self._grid.column, step)
            if self._series is None:
                self.notify("There are no numbers to chart.", severity="warning")
                self._switch(self._grid)
                return
            self._grid.move_column(self._series.column)
            chart.show(self._series)
            self._switch(chart)

        self._view.border_subtitle = "drawing…"  # Reading 100,000 rows takes longer than a key may wait.
        self._start("chart", draw)

    def _switch(self, view: Grid | BarChart | LineChart) -> None:
        self.workers.cancel_group(self, "chart")
        typing = self.focused is self._filter
        self._view.display, self._view, view.display = False, view, True
        self.set_focus(self._filter if typing else view)
        self._describe()

    def _move(self, step: int) -> None:
        if isinstance(self._view, Grid):
            self._grid.move_column(self._grid.column + step)
        else:
            self._chart(self._view, step)

    def action_previous_column(self) -> None:
        self._move(-1)

    def action_next_column(self) -> None:
        self._move(1)

    def action_first_column(self) -> None:
        self._move(-self._grid.column)

    def action_last_column(self) -> None:
        self._move(len(self._table.columns))

    @on(Grid.Selected)
    def _view_cell(self) -> None:
        grid = self._grid
        if self._view is grid and self.shown.rows and self.is_active:
            title = f"{one_line(grid.names[grid.column], 40)} · row {grid.cursor + 1:,}"
            kind = " · no value" if grid.cell is None else " · empty text" if grid.cell == "" else ""
            self.app.push_screen(Viewer(title + kind, cell_text(grid.cell)))

    def action_copy_cell(self) -> None:
        if self._view is self._grid and self.shown.rows:
            copy(self.app, cell_text(self._grid.cell, null=""), "the cell")

    def _summary(self) -> str:
        return f"{self._count()}, in the order shown."

    def action_copy_rows(self) -> None:
        async def ask() -> None:
            await self._settled.wait()
            await copy_rows(self.app, self.shown, self._summary())

        self._start("export", ask)

    def action_save_rows(self) -> None:
        async def ask() -> None:
            await self._settled.wait()
            title = await in_daemon_thread(_without_secrets, self._title)
            self.app.push_screen(SaveRows(self.shown, title, self._summary()))

        self._start("export", ask)
