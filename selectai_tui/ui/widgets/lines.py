"""A list of any length that draws only the rows in view."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar, Generic, TypeVar

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from selectai_tui.drawing.lines import Line
from selectai_tui.drawing.palette import Palette
from selectai_tui.ui.keys import LIST
from selectai_tui.ui.strips import to_strip
from selectai_tui.ui.themes import palette_of

Item = TypeVar("Item")

_UPRIGHT, _BRIGHT = Style(reverse=False), Style(dim=False)


class LineList(ScrollView, Generic[Item], can_focus=True, inherit_bindings=False):
    """Subclasses set `ITEM_HEIGHT` and write `render_item`. The first column holds the cursor's bar."""

    DEFAULT_CSS = "LineList { overflow-x: hidden; scrollbar-size-vertical: 1; }"
    BINDINGS = LIST.bindings()
    ALLOW_SELECT = False
    ITEM_HEIGHT = 1
    SHADES_CURSOR: ClassVar[bool] = True

    class Highlighted(Message):
        """The user moved the cursor."""

        def __init__(self, item: Any) -> None:
            super().__init__()
            self.item = item

    class Selected(Message):
        """Enter, or a click."""

        def __init__(self, item: Any) -> None:
            super().__init__()
            self.item = item

    def __init__(self, *, empty: str = "", id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self.items: Sequence[Item] = ()
        self._look: tuple[Palette, Style] | None = None  # Too slow to work out for each line.
        self.cursor = 0
        self.empty = empty  # Shown while there are no items.

    def render_item(self, item: Item, row: int, width: int, palette: Palette) -> Line:
        """Line `row` of `item`. It is padded or cut to `width`."""
        raise NotImplementedError

    def can_select(self, item: Item) -> bool:
        """False for a heading, which the cursor passes over."""
        return True

    @property
    def highlighted(self) -> Item | None:
        within = 0 <= self.cursor < len(self.items) and self.can_select(self.items[self.cursor])
        return self.items[self.cursor] if within else None

    def set_items(self, items: Sequence[Item], cursor: int | None = None) -> None:
        """The cursor keeps its index unless one is given; -1 hides it."""
        self.items = items
        self.cursor = min(self.cursor if cursor is None else cursor, max(len(items) - 1, 0))
        self.virtual_size = Size(0, len(items) * self.ITEM_HEIGHT)
        self.refresh()

    def move_cursor(self, index: int, step: int = 1) -> None:
        """To the nearest item that can be selected, looking in the direction of `step` first."""
        index = max(0, min(index, len(self.items) - 1))
        for found in (index, index + step, index - step):
            if 0 <= found < len(self.items) and self.can_select(self.items[found]):
                self.cursor = found
                self.show_cursor()
                self.post_message(self.Highlighted(self.items[found]))
                return

    def show_cursor(self) -> None:
        if self.cursor < 0 or not self.size:
            return
        heading = self.cursor > 0 and not self.can_select(self.items[self.cursor - 1])
        top = (self.cursor - heading) * self.ITEM_HEIGHT
        region = Region(0, top, 1, self.ITEM_HEIGHT * (1 + heading))
        self.scroll_to_region(region, animate=False, force=True, immediate=True, x_axis=False)
        self.refresh()

    def render_lines(self, crop: Region) -> list[Strip]:
        self._look = palette_of(self.app.current_theme), self.rich_style
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        if self._look is None:
            return Strip.blank(0)
        (palette, base), width = self._look, self.scrollable_content_region.width
        index, row = divmod(self.scroll_offset.y + y, self.ITEM_HEIGHT)
        if index >= len(self.items):
            lines = [] if self.items else ["", *self.empty.splitlines()]
            return to_strip([Segment(f" {line}", palette.muted) for line in lines[y : y + 1]], width, base)
        bar, line = Segment(" "), self.render_item(self.items[index], row, width - 1, palette)
        if index == self.cursor and self.can_select(self.items[index]):
            bar = Segment("▌", palette.primary + _UPRIGHT)
            base += palette.cursor_background if self.SHADES_CURSOR else None
            if base.reverse:  # Each colour would become a background of its own.
                line = [Segment(text, style and style.without_color + _BRIGHT) for text, style, _ in line]
        return to_strip([bar, *line], width, base)

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        index = (self.scroll_offset.y + offset.y) // self.ITEM_HEIGHT if offset is not None else -1
        if 0 <= index < len(self.items) and self.can_select(self.items[index]):
            self.move_cursor(index)
            self.action_list_select()

    def action_list_up(self) -> None:
        self.move_cursor(self.cursor - 1, -1)

    def action_list_down(self) -> None:
        self.move_cursor(self.cursor + 1)

    def action_list_page_up(self) -> None:
        self.move_cursor(self.cursor - max(self.size.height // self.ITEM_HEIGHT, 1), -1)

    def action_list_page_down(self) -> None:
        self.move_cursor(self.cursor + max(self.size.height // self.ITEM_HEIGHT, 1))

    def action_list_first(self) -> None:
        self.move_cursor(0)

    def action_list_last(self) -> None:
        self.move_cursor(len(self.items) - 1, -1)

    def action_list_select(self) -> None:
        if (item := self.highlighted) is not None:
            self.post_message(self.Selected(item))
