"""The bar chart, which has a bar for every row, and the line chart, which fits them all on the screen."""

from __future__ import annotations

from rich.segment import Segment
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from selectai_tui.core.threads import in_daemon_thread
from selectai_tui.drawing.lines import BOLD, Line
from selectai_tui.drawing.palette import Palette
from selectai_tui.ui.results.bars import BLOCK, bar, bar_style
from selectai_tui.ui.results.columns import GAP, cell_style
from selectai_tui.ui.results.series import Series, draw_line_chart
from selectai_tui.ui.strips import to_strip
from selectai_tui.ui.themes import palette_of
from selectai_tui.ui.widgets.lines import LineList

_BLOCKS = BLOCK, " █", "▄█▀", "▄███", "▄███▀"  # For each thickness, a bar's lines from the top.


class BarChart(LineList[int]):
    """Its items are row numbers."""

    SHADES_CURSOR = False
    series: Series

    def show(self, series: Series) -> None:
        self.series = series
        self.set_items(range(len(series.values)), 0)
        self.on_resize()

    def on_resize(self) -> None:
        """A few bars grow thicker, to fill the screen."""
        self.ITEM_HEIGHT = max(1, min(self.size.height // max(len(self.items), 1), len(_BLOCKS)))
        self.set_items(self.items)
        self.show_cursor()

    def render_lines(self, crop: Region) -> list[Strip]:
        if self.items:
            in_view = slice(self.scroll_offset.y, self.scroll_offset.y + self.size.height)
            self.series.label.measure(self.series.labels[in_view])
            self.series.value.measure(self.series.values[in_view])
        return super().render_lines(crop)

    def render_item(self, item: int, row: int, width: int, palette: Palette) -> Line:
        series = self.series
        label, value = series.labels[item], series.values[item]
        label_width = min(series.label.width, width // 3)
        value_width = min(series.value.width, width - label_width - 2 * len(GAP))
        room = width - label_width - value_width - 3 * len(GAP)
        block = _BLOCKS[self.ITEM_HEIGHT - 1][row]
        drawn = Segment(bar(value, series.low, series.high, room, block), bar_style(value, palette))
        if row != self.ITEM_HEIGHT // 2:
            return [Segment(" " * (1 + label_width + value_width + 2 * len(GAP))), drawn]
        name_style = palette.primary + BOLD if item == self.cursor else cell_style(label, palette)
        return [
            Segment(f" {series.label.draw(label, label_width)}{GAP}", name_style),
            Segment(f"{series.value.draw(value, value_width)}{GAP}", cell_style(value, palette)),
            drawn,
        ]


class LineChart(Widget, can_focus=True):
    DEFAULT_CSS = "LineChart { padding: 1 1 0 1; }"
    ALLOW_SELECT = False

    _series: Series | None = None
    _lines: list[tuple[str, str, str]] = []

    def show(self, series: Series) -> None:
        self._series, self._lines = series, []
        self.on_resize()

    def on_resize(self) -> None:
        self.run_worker(self._draw, description="line chart", exclusive=True)  # type: ignore[arg-type]

    async def _draw(self) -> None:
        if self._series and self.size:
            lines = await in_daemon_thread(draw_line_chart, self._series, *self.size)
            self._lines = lines or [("There is no room for the chart.", "", "")]
            self.refresh()

    def render_line(self, y: int) -> Strip:
        palette = palette_of(self.app.current_theme)
        parts = self._lines[y] if y < len(self._lines) else ()
        line = map(Segment, parts, (palette.muted, palette.faint, palette.chart[0]))
        return to_strip(line, self.size.width, self.rich_style)
