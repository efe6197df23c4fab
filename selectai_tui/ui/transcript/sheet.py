"""A chat's turns laid out at one width, with bounded caches of what has been drawn."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from textual.cache import LRUCache

from selectai_tui.core.exchanges import Entry, State
from selectai_tui.drawing.lines import Line
from selectai_tui.drawing.palette import Palette
from selectai_tui.ui.transcript.layout import Block, KeyName, Notice, divider, gap, turn_blocks, waiting_block


class Page(NamedTuple):
    """All that the transcript is told."""

    owner: str = ""  # Whose turns these are; each owner keeps its own reading position.
    entries: Sequence[Entry] = ()
    dividers: Mapping[str, str] = {}  # By the key of the entry that each stands above.
    notice: Notice | None = None  # Shown when there are no entries.
    older: int = 0  # About how many turns there are before and after these.
    newer: int = 0


class Sheet:
    def __init__(self, key_name: KeyName) -> None:
        self._key_name = key_name
        self._layouts: LRUCache[str, tuple[Entry, list[Block]]] = LRUCache(100)
        self._drawn: LRUCache[Block, list[Line]] = LRUCache(400)
        self._look: tuple[int, Palette] | None = None
        self.page = Page()

    @property
    def look(self) -> tuple[int, Palette]:
        assert self._look
        return self._look

    def set_look(self, width: int, palette: Palette) -> bool:
        """Whether it differs from the last."""
        if changed := self._look != (width, palette):
            self._look = width, palette
            self._drawn.clear()
        return changed

    def forget_layouts(self) -> None:
        self._layouts.clear()

    def clear(self) -> None:
        self.forget_layouts()
        self._drawn.clear()

    def block_count(self, turn: int) -> int:
        # A block before and one after are always there, so that a place outlives a divider's move.
        return len(self._layout(turn)) + 2

    def lines(self, turn: int, index: int) -> list[Line]:
        entry, blocks = self.page.entries[turn], self._layout(turn)
        if index == 0:
            text = self.page.dividers.get(entry.key)
            return self._draw(Block(gap)) + (self._draw(Block(divider, (text,))) if text else [])
        if index <= len(blocks):
            return self._draw(blocks[index - 1])
        return self._draw(waiting_block(entry, self._key_name)) if entry.state is State.WAITING else []

    def _layout(self, turn: int) -> list[Block]:
        entry = self.page.entries[turn]
        cached = self._layouts.get(entry.key)
        if cached is None or cached[0] != entry:
            self._layouts.discard(entry.key)
            self._layouts[entry.key] = cached = entry, turn_blocks(entry, self._key_name)
        return cached[1]

    def _draw(self, block: Block) -> list[Line]:
        if (lines := self._drawn.get(block)) is None:
            self._drawn[block] = lines = block.lines(*self.look)
        return lines
