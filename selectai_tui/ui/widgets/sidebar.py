"""The list of conversations, grouped by the day of their last use."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from rich.cells import cell_len
from rich.segment import Segment

from selectai_tui.core.records import ConversationInfo
from selectai_tui.core.text import one_line, plural
from selectai_tui.drawing.lines import BOLD, Line, clip, fit
from selectai_tui.drawing.palette import Palette
from selectai_tui.ui.keys import SIDEBAR
from selectai_tui.ui.when import age, day_groups, expires_in, waiting_since
from selectai_tui.ui.widgets.lines import LineList


class Unlisted(NamedTuple):
    """A chat that the database does not list: a new one, or a temporary one."""

    id: str
    title: str
    description: str


class Activity(NamedTuple):
    waiting_since: datetime | None = None
    mark: str = ""  # One of `_MARKS`.


Row = str | ConversationInfo | Unlisted  # A text is a heading.

UNREAD, FAILED, UNKNOWN, DRAFT = "●", "✗", "?", "✎"
_MARKS = {UNREAD: "success", FAILED: "error", UNKNOWN: "warning", DRAFT: "muted"}


class Sidebar(LineList[Row]):
    BINDINGS = SIDEBAR.bindings()
    ITEM_HEIGHT = 2

    def __init__(self) -> None:
        super().__init__(classes="pane")
        self.border_title = "Conversations"
        self.marked: set[str] = set()
        self._current = ""
        self._activity: Mapping[str, Activity] = {}
        self._shown: tuple[Sequence[ConversationInfo], Sequence[Unlisted]] = (), ()

    def show(
        self,
        conversations: Sequence[ConversationInfo],
        unlisted: Sequence[Unlisted],
        activity: Mapping[str, Activity],
        current: str,
    ) -> None:
        moved = current != self._current
        if moved or conversations is not self._shown[0] or unlisted != self._shown[1]:
            under = self.highlighted
            self._shown, self._current = (conversations, unlisted), current
            rows = _grouped(conversations, unlisted)
            keep = under.id if self.has_focus and not moved and under and not isinstance(under, str) else None
            self.set_items(rows, _index(rows, keep or current))
            self._settle_cursor()
            if moved:
                self.show_cursor()
        if activity != self._activity:
            self._activity = activity
            self.refresh()

    def tick(self) -> None:
        """Move the spinners that are in view."""
        first = self.scroll_offset.y // self.ITEM_HEIGHT
        for index, row in enumerate(
            self.items[first : first + self.size.height // self.ITEM_HEIGHT + 1], first
        ):
            if not isinstance(row, str) and self._activity.get(row.id, Activity()).waiting_since:
                self.refresh_line(index * self.ITEM_HEIGHT)

    def can_select(self, item: Row) -> bool:
        return not isinstance(item, str)

    def watch_has_focus(self, has_focus: bool) -> None:
        super().watch_has_focus(has_focus)
        if not has_focus and self.screen.is_active and self.app.app_focus:
            self.cursor = _index(self.items, self._current)
        self._settle_cursor()

    def action_mark_conversation(self) -> None:
        if isinstance(row := self.highlighted, ConversationInfo):
            self.marked ^= {row.id}
            self.action_list_down()

    def render_item(self, item: Row, row: int, width: int, palette: Palette) -> Line:
        if isinstance(item, str):
            return [Segment(item, palette.muted + BOLD)] if row else []
        width -= 1
        if row:
            notice = expires_in(item.expires) if isinstance(item, ConversationInfo) and item.expires else ""
            about = one_line(item.description or "", width + 1)
            if not about and isinstance(item, ConversationInfo):
                about = plural(item.turn_count, "turn")
            rest = clip(f" · {about}" if notice else about, width - len(notice))
            return [Segment(clip(notice, width), palette.warning), Segment(rest, palette.muted)]
        status = self._status(item, palette)
        title = f"{'✓ ' if item.id in self.marked else ''}{one_line(item.title)}"
        style = palette.primary + BOLD if item.id == self._current else palette.text
        return [Segment(fit(title, width - cell_len(status.text)), style), status]

    def _status(self, item: ConversationInfo | Unlisted, palette: Palette) -> Segment:
        sent, mark = self._activity.get(item.id, Activity())
        if sent:
            return Segment(" {} {}".format(*waiting_since(sent)), palette.accent)
        if mark:
            return Segment(f" {mark}", getattr(palette, _MARKS[mark]))
        return Segment(f" {age(item.last_used)}" if isinstance(item, ConversationInfo) else "", palette.muted)

    def _settle_cursor(self) -> None:
        """With the focus there is always a cursor; without it, only on the open conversation."""
        if self.has_focus and self.highlighted is None and self.items:
            self.move_cursor(0)


def _index(rows: Sequence[Row], id: str) -> int:
    return next((index for index, row in enumerate(rows) if not isinstance(row, str) and row.id == id), -1)


def _grouped(conversations: Sequence[ConversationInfo], unlisted: Sequence[Unlisted]) -> list[Row]:
    rows: list[Row] = []
    start = 0
    for heading, earliest in day_groups():
        end = bisect_left(conversations, True, start, key=lambda info: info.last_used < earliest)
        if unlisted or end > start:
            rows += [heading, *unlisted, *conversations[start:end]]
        start, unlisted = end, ()
    return rows
