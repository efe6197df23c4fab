"""The conversations that are about to be removed, and keeping them."""

from __future__ import annotations

import asyncio
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

from rich.segment import Segment
from textual.widget import Widget

from selectai_tui.core.errors import ConversationGone, explain
from selectai_tui.core.expiry import KEEP, NOTICE, expiring
from selectai_tui.core.records import ConversationInfo
from selectai_tui.core.text import one_line, plural
from selectai_tui.core.workspace import Workspace
from selectai_tui.drawing.lines import Line, fit
from selectai_tui.drawing.palette import Palette
from selectai_tui.ui.history.keys import EXPIRY
from selectai_tui.ui.modals.dialog import ENTER, Dialog, Paragraph
from selectai_tui.ui.when import expires_in
from selectai_tui.ui.widgets.lines import LineList


class Expiring(LineList[ConversationInfo]):
    def __init__(self) -> None:
        super().__init__(empty="Looking…")
        self.outcomes: dict[str, str] = {}

    def render_item(self, item: ConversationInfo, row: int, width: int, palette: Palette) -> Line:
        outcome = self.outcomes.get(item.id)
        state = outcome or expires_in(item.expires or item.created)
        count = f"{plural(item.turn_count, 'turn'):>11}  " if width >= 56 else " "
        return [
            Segment(fit(one_line(item.title), width - 20 - len(count))),
            Segment(count, palette.muted),
            Segment(state, palette.muted if outcome else palette.warning),
        ]


class ExpiryScreen(Dialog[None]):
    DEFAULT_CSS = """
    ExpiryScreen Expiring {
        height: auto; min-height: 3; max-height: 12; margin-top: 1; background: $surface;
    }
    """
    BINDINGS = EXPIRY.bindings()
    AUTO_FOCUS = "Expiring"

    def __init__(self, workspace: Workspace) -> None:
        keep_all, close = EXPIRY.pick("keep_all", "close")
        super().__init__(
            "About to expire", [ENTER._replace(label="Keep"), keep_all, close._replace(label="Close")]
        )
        self._workspace = workspace
        self._one_at_a_time = asyncio.Lock()
        self.rows = Expiring()

    def compose_body(self) -> Iterable[Widget]:
        yield Paragraph(
            f"These may be removed within {NOTICE.days} days: retention counts from creation, not from last "
            "use. One that you keep stays until you drop it.",
            classes="muted",
        )
        yield self.rows

    def on_mount(self) -> None:
        self.run_worker(self._load(), description="expiring")

    def on_line_list_selected(self, event: Expiring.Selected) -> None:
        self._start_keeping([event.item])

    def action_keep_all(self) -> None:
        self._start_keeping(self.rows.items)

    async def _load(self) -> None:
        try:
            await self._workspace.refresh_list()
            self.rows.empty = f"Nothing expires within {NOTICE.days} days."
        except Exception as error:
            self.rows.empty = f"✗ {one_line(explain(error).title)}"
        self.rows.set_items(expiring(self._workspace.conversations, datetime.now(UTC)))

    def _start_keeping(self, conversations: Sequence[ConversationInfo]) -> None:
        if ids := [info.id for info in conversations if info.id not in self.rows.outcomes]:
            self.rows.outcomes.update(dict.fromkeys(ids, "keeping…"))
            self.rows.refresh()
            # It goes on if the screen is closed: the user takes them for kept.
            self._workspace.start(self._keep(ids))

    async def _keep(self, ids: list[str]) -> None:
        app, outcomes = self.app, self.rows.outcomes
        async with self._one_at_a_time:
            for done, id in enumerate(ids):
                try:
                    await self._workspace.set_attributes(id, KEEP)
                    outcomes[id] = "✓ kept"
                except ConversationGone:
                    outcomes[id] = "✗ gone already"
                except Exception as error:
                    for other in ids[done:]:
                        del outcomes[other]
                    title = f"{plural(len(ids) - done, 'conversation')} not kept"
                    app.notify(one_line(str(explain(error))), title=title, severity="error")
                    return
                finally:
                    self.rows.refresh()
