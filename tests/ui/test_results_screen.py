import os
from contextlib import asynccontextmanager
from decimal import Decimal as D

import pytest
from textual.widgets import Input

from selectai_tui.core.records import Table
from selectai_tui.ui.results import saving
from selectai_tui.ui.results.grid import Grid
from selectai_tui.ui.results.screen import ResultScreen
from tests.ui.driver import Driver, Host, driving

SALES = Table(
    ("REGION", "REVENUE", "ORDERS"),
    [("EMEA", D("1204330.5"), D(12)), ("亚太", None, D(3)), ("=[/b]\x1b[2J\nline", D("-80.25"), D(7))],
)
SALES_CSV = 'REGION,REVENUE,ORDERS\nEMEA,1204330.5,12\n亚太,,3\n"\'=[/b]\x1b[2J\nline",-80.25,7\n'


class User(Driver):
    def __init__(self, screen, theme):
        super().__init__(Host(screen, theme))
        self.screen = screen

    async def press(self, *keys):
        for key in keys:
            await super().press(key)
            await self.settle()

    async def settle(self):
        await self.handled()
        await self.until(self._is_settled)
        await self.pilot.pause(0)

    def _is_settled(self):
        """No work is left, but what waits for an answer from a dialog."""
        asking = len(self.app.screen_stack) > (3 if self.on("SaveRows") else 2)
        return asking or all(worker.is_finished for worker in self.app.workers if worker is not self.app.flow)

    def sees(self, text):
        return text in self.text

    def column(self, index):
        return [row[index] for row in self.screen.shown.rows]

    async def save_as(self, name):
        await self.press("w")
        self.app.screen.query_one(Input).value = str(name)
        await self.press("enter")


@asynccontextmanager
async def exploring(table, title="Sales", theme="redwood"):
    async with driving(User(ResultScreen(table, title), theme)) as user:
        await user.reach("ResultScreen")
        await user.settle()
        yield user


@pytest.fixture(autouse=True)
def no_clipboard_programs(monkeypatch):
    monkeypatch.setattr("selectai_tui.ui.clipboard._copy_with_programs", lambda text: False)


async def test_cells_and_titles_are_text_and_a_cap_is_stated():
    async with exploring(SALES._replace(truncated=True), "range [b + [/") as user:
        assert user.sees("range [b + [/")
        assert user.sees("=[/b][2J line        -80.25       7")
        assert user.sees("亚太                   NULL       3")
        assert user.sees("3 rows (capped: the query has more)")
        await user.press("end", "enter")
        assert user.sees("REGION · row 3")
        await user.press("escape", "escape", "escape")
        assert len(user.app.screen_stack) == 1


async def test_sorting_goes_up_down_and_back():
    async with exploring(SALES) as user:
        await user.press("right", "s")
        assert user.column(2) == [7, 12, 3]
        assert user.sees("▲ REVENUE")
        await user.press("right", "s", "s")
        assert user.column(2) == [12, 7, 3]
        await user.press("s")
        assert user.column(2) == [12, 3, 7]


async def test_the_filter_narrows_what_is_shown_and_copied():
    async with exploring(SALES) as user:
        await user.press("slash", "e", "m", "enter", "Y", "right", "enter")
        assert user.app.clipboard == '[\n  {"REGION": "EMEA", "REVENUE": 1204330.5, "ORDERS": 12}\n]\n'
        assert user.sees("1 of 3 rows")
        await user.press("right", "y")
        assert user.app.clipboard == "1204330.5"
        await user.press("slash", "q", "enter", "enter", "y", "down", "c")
        assert user.sees("No row holds that text.")
        await user.press("escape")
        assert (user.app.screen, user.screen.shown) == (user.screen, SALES)


async def test_the_header_stays_and_a_late_wide_number_is_whole():
    rows = [(f"r{n}", D(n)) for n in range(100_000)] + [("last", D("123456789012345678.125"))]
    async with exploring(Table(("NAME", "N"), rows)) as user:
        await user.press("pagedown")
        assert "r19 " in user.lines[3]
        await user.press("end")
        assert "NAME" in user.lines[1]
        assert "123,456,789,012,345,678.125" in user.lines[21]
        await user.press("home")
        assert "r0 " in user.lines[3]


async def test_a_wide_table_scrolls_by_whole_columns():
    table = Table(tuple(f"C{n}" for n in range(1000)), [tuple(D(1000 + n) for n in range(1000))])
    async with exploring(table) as user:
        assert "›" in user.lines[1]
        await user.press("dollar_sign")
        assert user.sees("column 1000/1000")
        assert ("‹" in user.lines[1], "›" in user.lines[1]) == (True, False)
        assert user.lines[3].strip("│▌ ").split() == [str(n) for n in range(1988, 2000)]
        await user.press("0")
        assert user.sees(" 1000  1001 ")


async def test_the_mouse_sorts_selects_and_opens():
    async with exploring(SALES) as user:
        x = user.lines[1].index("ORDERS")
        await user.pilot.click(Grid, offset=(x, 1))
        await user.settle()
        assert user.column(2) == [3, 7, 12]
        await user.pilot.click(Grid, offset=(x, 4))
        await user.settle()
        assert user.sees("row 2, column 3/3")
        await user.pilot.click(Grid, offset=(x, 4))
        await user.settle()
        assert user.sees("ORDERS · row 2")


@pytest.mark.parametrize("theme", ["paper", "terminal"])
async def test_charts_follow_the_column_and_the_order(theme):
    async with exploring(SALES, theme=theme) as user:
        await user.press("c")
        assert user.sees("REVENUE by REGION")
        await user.press("right", "s")
        assert user.sees("ORDERS by REGION")
        assert [line.count("█") for line in user.lines[3:16:5]] == [13, 30, 52]
        await user.press("c")
        await user.see("15 ┤")
        for size in ((3, 2), (80, 24)):
            await user.pilot.resize_terminal(*size)
        await user.press("escape")
        assert user.sees("▲ ORDERS")


async def test_saving_is_private_and_asks_before_replacing(home):
    path = home / "sales.csv"
    async with exploring(SALES) as user:
        await user.save_as("~/sales.csv")
        assert path.read_bytes().decode() == SALES_CSV
        assert os.name == "nt" or path.stat().st_mode & 0o777 == 0o600
        path.write_text("mine")
        await user.save_as(path)
        assert user.sees("Replace the file?")
        await user.press("enter")
        assert path.read_text() == "mine"
        await user.press("enter", "right", "enter")
        assert path.read_bytes().decode() == SALES_CSV
        assert user.app.screen is user.screen


async def test_a_name_that_cannot_be_saved_is_explained(home):
    async with exploring(SALES) as user:
        for name, cause in (("sales.xlsx", "names no format"), ("nowhere/sales.md", "Could not write")):
            await user.save_as(home / name)
            assert user.sees(cause)
            await user.press("escape")
    assert list(home.iterdir()) == []


async def test_too_much_for_the_clipboard_is_refused(monkeypatch):
    monkeypatch.setattr(saving, "COPY_CHARACTERS", 10)
    async with exploring(SALES) as user:
        await user.press("Y", "enter")
        assert user.app.clipboard == ""
        assert "Save the rows instead" in user.toasts


async def test_dates_are_shown_plainly_and_copied_exactly():
    async with exploring(Table(("D",), [("2026-03-08T00:00:00",), ("2026-03-08T09:30:00",)])) as user:
        assert [line.strip("│▌ ") for line in user.lines[3:5]] == ["2026-03-08", "2026-03-08 09:30:00"]
        await user.press("y")
        assert user.app.clipboard == "2026-03-08T00:00:00"


async def test_the_suggested_file_name_holds_no_secret():
    async with exploring(SALES, "my password is " + "Tr0ub" + "4dor91x") as user:
        await user.press("w")
        assert user.app.screen.value("file") == "rows-my-password-is.csv"
