"""Text of any length to scroll through, wrapped as it comes into view."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import islice

from rich.segment import Segment
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from selectai_tui.drawing.lines import Line, drawable, wrap
from selectai_tui.drawing.pieces import plain_pieces
from selectai_tui.ui.keys import LIST
from selectai_tui.ui.strips import to_strip
from selectai_tui.ui.themes import palette_of
from selectai_tui.ui.transcript.viewport import Place, Row, Viewport


class Pager(Widget, can_focus=True):
    DEFAULT_CSS = "Pager { height: auto; }"
    BINDINGS = LIST._replace(keys=LIST.keys[:-1]).bindings()
    ALLOW_SELECT = False
    MARGIN = 2  # For the arrows.

    def __init__(
        self, paragraphs: Sequence[Line], wrapping: Callable[[Line, int], list[Line]] = wrap
    ) -> None:
        super().__init__()
        self._wrapped = lru_cache(256)(lambda index, width: wrapping(self.paragraphs[index], width))
        self._width = 2
        self._view = Viewport(lambda _: 1, lambda index, _: self._wrapped(index, self._width))
        self._rows: list[Row] = []
        self.set_paragraphs(paragraphs)

    @staticmethod
    def of_text(text: str) -> Pager:
        return Pager([[Segment(piece.text)] for piece in plain_pieces(drawable(text))])

    def set_paragraphs(self, paragraphs: Sequence[Line], top: int = 0) -> None:
        self.paragraphs = paragraphs
        self._wrapped.cache_clear()
        self._view.turn_count, self._view.top = len(paragraphs), Place(top)
        self.refresh()

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        self._width = width - self.MARGIN
        return len(list(islice(self._view.from_(Place(0)), max(viewport.height - 7, 1))))

    def render_lines(self, crop: Region) -> list[Strip]:
        self._width, self._view.height = self.size.width - self.MARGIN, self.size.height
        self._rows = self._view.rows()
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        width, base = self.size.width, self.rich_style
        if y >= len(self._rows):
            return Strip.blank(width, base)
        place, line = self._rows[y]
        more = (
            "▲"
            if y == 0 and place != Place(0)
            else "▼"
            if y == self.size.height - 1 and self._view.top
            else ""
        )
        arrow = Segment(more, palette_of(self.app.current_theme).primary)
        return Strip.join([to_strip(line, width - 1, base), to_strip([arrow], 1, base)])

    def _scroll(self, lines: int) -> None:
        self._view.scroll(lines)
        self.refresh()

    def on_mouse_scroll_up(self) -> None:
        self._scroll(-3)

    def on_mouse_scroll_down(self) -> None:
        self._scroll(3)

    def action_list_up(self) -> None:
        self._scroll(-1)

    def action_list_down(self) -> None:
        self._scroll(1)

    def action_list_page_up(self) -> None:
        self._scroll(1 - self.size.height)

    def action_list_page_down(self) -> None:
        self._scroll(self.size.height - 1)

    def action_list_first(self) -> None:
        self._view.top = Place(0)
        self.refresh()

    def action_list_last(self) -> None:
        self._view.top = None
        self.refresh()
