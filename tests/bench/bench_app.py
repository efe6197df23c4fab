"""The app, from key press to screen in a 120x40 pseudo-terminal. Linux only.

A figure is milliseconds until the result shows. In brackets, if it is much sooner, is the first frame.
"""

import os
import statistics
import time
from pathlib import Path

import pytest

from tests.bench.workload import LARGE
from tests.terminal import Terminal

ESC, HOME, END, PAGE_UP, BACK_TAB = "\x1b", "\x1b[H", "\x1b[F", "\x1b[5~", "\x1b[Z"
UP, DOWN = "\x1b[A", "\x1b[B"
F1, F2, F3, F8 = "\x1bOP", "\x1bOQ", "\x1bOR", "\x1b[19~"
NEW, SWITCH, PALETTE, SEARCH = "\x0e", "\x0f", "\x10", "\x12"


class Tour:
    def __init__(self, setup, terminal):
        self.setup, self.terminal = setup, terminal

    def rest(self, *keys):
        """Press keys that are not timed, and wait until the app has nothing left to do."""
        for key in keys or [""]:
            self.terminal.send(key)
            busy = None
            while busy != (busy := self.cpu_ticks()) or list(self.terminal.read_frames(0.12)):
                list(self.terminal.read_frames(0.12, 0.01))

    def time(self, measure, keys, marker):
        assert marker not in self.terminal.text, measure
        self.terminal.send(keys)
        self.note(measure, marker)

    def note(self, measure, marker):
        result = self.terminal.see(marker, patience=120, quiet=0.01) * 1000
        first = (self.terminal.first_frame_at - self.terminal.sent_at) * 1000
        self.setup.record(
            measure, f"{result:,.0f} ({first:.0f})" if result > max(first * 1.5, 60) else f"{result:.0f}"
        )

    def worst(self, measure, keys, quiet=0.02, last=False):
        """The longest that any of these keys waits for its first frame, or its `last`."""
        waits = []
        for key in keys:
            self.terminal.send(key)
            if frames := list(self.terminal.read_frames(0.6, quiet)):
                waits.append((frames[-1 if last else 0] - self.terminal.sent_at) * 1000)
        self.setup.record(f"{measure}: median, worst", f"{statistics.median(waits):.0f}, {max(waits):.0f}")

    def cpu_ticks(self):
        return sum(map(int, Path(f"/proc/{self.terminal.process.pid}/stat").read_text().split()[13:15]))

    def note_memory(self, measure):
        status = Path(f"/proc/{self.terminal.process.pid}/status").read_text()
        self.setup.record(f"{measure}, MB", int(status.split("VmHWM:")[1].split()[0]) // 1024)


def test_reading(setup):
    with Terminal() as terminal:
        tour = Tour(setup, terminal)
        tour.note("Start, until the list shows", "Longest")
        tour.worst("Typing while the rest loads", "abcdefghijklmnopqrstuvwxyz")
        tour.rest("\x15")
        tour.time("Open the switcher", SWITCH, "Switch to")
        tour.worst("Typing in the switcher", "longes")
        tour.time("Open the longest conversation", "\r", "LASTTURN")
        tour.rest()
        tour.worst("Typing", "abcdefghijklmnopqrstuvwxyz")
        tour.rest("\x15", NEW, SWITCH, "longes")
        tour.time("Switch back", "\r", "LASTTURN")
        tour.rest(BACK_TAB)
        tour.worst("Page up", [PAGE_UP] * 40)
        tour.time("Home", HOME, "FIRSTTURN")
        tour.time("End", END, "LASTTURN")
        tour.rest(ESC)
        terminal.resize((160, 50))
        terminal.screen.erase_in_display(2)
        tour.note("Resize", "LASTTURN")
        terminal.resize((120, 40))
        for name, key, marker in (
            ("Help", F1, "Everywhere"),
            ("Attributes form", F2, "Retention"),
            ("Profile picker", F3, "AI profile"),
            ("Palette", PALETTE, "Type to filter"),
            ("Open search", SEARCH, "Search all"),
            ("Open clean-up", F8, "Older than"),
        ):
            tour.rest()
            tour.time(name, key, marker)
            tour.rest(ESC)
        tour.rest(PALETTE, "Choose the theme", "\r")
        tour.worst("Preview a theme, until the cursor moves", [DOWN] * 6, quiet=0.3)
        tour.worst("The same, until all is restyled", [UP] * 6, quiet=0.3, last=True)
        tour.rest(ESC, SEARCH)
        tour.time("Search, with its pause", "a needle", "1 found")
        tour.time("Jump to the match", "\r", "FOUNDIT")
        tour.rest()
        tour.time("Ask to delete a turn", "d", "Delete this turn?")
        tour.rest("\t")
        tour.time("Delete it", "\r", "Deleted")
        tour.rest(ESC, PALETTE, "Export this", "\r")
        tour.time("Export the longest conversation", "\r", "Exported")
        time.sleep(6)  # Until the toasts have gone.
        tour.rest()
        before = tour.cpu_ticks()
        time.sleep(5)
        setup.record("Idle, % of a core", (tour.cpu_ticks() - before) * 20 / os.sysconf("SC_CLK_TCK"))
        tour.note_memory("Peak memory after that")


def test_asking(setup):
    with Terminal() as terminal:
        tour = Tour(setup, terminal)
        terminal.see("Longest")
        tour.rest("usual")
        tour.time("A 4 kB answer in a new chat", "\r", "USUALEND")
        tour.rest("big")
        tour.time("The big reply", "\r", "BIGEND")
        tour.worst("Page up in it", [PAGE_UP] * 20)
        tour.rest(NEW, "big")
        terminal.send("\r")
        tour.worst("Typing while it arrives", "abcdefghijklmnopqrstuvwxyz")
        terminal.see("BIGEND", 120)
        tour.rest(NEW)
        paste = "a line of text\r" * (setup.size.paste_bytes // 15)
        tour.time("The paste", f"\x1b[200~{paste}\x1b[201~", "▣")
        tour.worst("Typing after it", "abcdefghij")
        tour.rest(NEW, "select ai runsql rows")
        tour.time("The result rows", "\r", "to explore")
        tour.rest(BACK_TAB)
        tour.time("Open the grid", "\r", "Sort")
        tour.worst(
            "Keys in the grid, with sorting and charts",
            [DOWN, END, "l", "l", "s", *[DOWN] * 9, "c", "c", "c"],
        )
        tour.note_memory("Peak memory after the big inputs")


@pytest.mark.parametrize(
    "setup", [("Oracle", LARGE), ("local", LARGE)], indirect=True, ids=["Oracle", "local"]
)
def test_wandering(setup):
    with Terminal() as terminal:
        tour = Tour(setup, terminal)
        terminal.see("Longest")
        tour.rest(SWITCH, "longes", "\r", BACK_TAB)
        terminal.emulating = False  # It would take far longer than the app does.
        while "FIRSTTURN" not in terminal.output:
            terminal.output = ""
            terminal.send(PAGE_UP * 20)
            list(terminal.read_frames(1, 0.01))
        tour.rest(ESC)
        for _ in range(500):
            terminal.send(f"\t{DOWN}\r")
            list(terminal.read_frames(1, 0.03))
        terminal.emulating = True
        terminal.resize((121, 40))
        terminal.see("─ Topic 500 ")
        tour.note_memory("Peak memory after scrolling through it all and opening 500 others")
