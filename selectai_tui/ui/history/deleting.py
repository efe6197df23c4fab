"""Deleting turns: one question, the work, a true report, and offers for what is left behind."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from typing import Any

from textual.app import App

from selectai_tui.core.aftermath import aftermath
from selectai_tui.core.deleting import NO_TAKING_BACK, Report, delete_turns
from selectai_tui.core.errors import OutcomeUnknown, explain
from selectai_tui.core.records import ConversationInfo, Turn
from selectai_tui.core.secrets import masked_together, masked_turn
from selectai_tui.core.text import one_line, plural
from selectai_tui.core.workspace import Workspace
from selectai_tui.drawing.lines import drawable
from selectai_tui.drawing.markdown import plain_words
from selectai_tui.ui.history.exporting import export_turns_flow
from selectai_tui.ui.history.progress import Progress
from selectai_tui.ui.modals.attributes import edit_attributes
from selectai_tui.ui.modals.dialog import Choose, Confirm, Paragraph
from selectai_tui.ui.themes import palette_of

_LISTED = 3


async def delete_turns_flow(
    app: App[Any],
    workspace: Workspace,
    turns: Sequence[Turn],
    *,
    matching: str = "",
    on_gone: Callable[[Sequence[Turn]], None] = lambda _: None,
) -> Report | None:
    """From a worker. None if the user backed out. `matching` is the text by which the turns were found."""
    if not turns or not await _agreed(app, workspace, turns):
        return None
    progress = Progress(f"Deleting {plural(len(turns), 'turn')}", len(turns)) if len(turns) > 1 else None

    async def delete() -> Report:
        steering = (progress.advance_to, progress.stop) if progress else ()
        report = await delete_turns(workspace.backend, turns, *steering)
        workspace.forget_turns(report.to_forget)
        on_gone(report.to_forget)
        return report

    async with progress.shown_by(app) if progress else nullcontext():
        # What is gone from the database must go from here too, whatever becomes of this worker.
        report = await asyncio.shield(workspace.start(delete()))
    await _tell(app, report)
    await follow_up(app, workspace, report.deleted, matching)
    return report


async def follow_up(app: App[Any], workspace: Workspace, deleted: Sequence[Turn], matching: str = "") -> None:
    """From a worker. Offers to drop the conversations left empty, and to edit those that show the text."""
    try:
        in_use = _in_use(workspace)  # An answer may arrive just after its conversation was read as empty.
        left = await aftermath(workspace.backend, deleted, matching)
        in_use |= _in_use(workspace)
        if notice := left.secrets_notice:
            app.notify(f"{notice} Search for it to see where.", severity="warning", timeout=30)
        dropped = await _offer_to_drop(app, workspace, [info for info in left.empty if info.id not in in_use])
        await _offer_to_edit(app, workspace, [info for info in left.revealing if info.id not in dropped])
    except Exception as error:
        title = "Check titles and empty conversations yourself"
        app.notify(one_line(str(explain(error))), title=title, severity="error")


def _in_use(workspace: Workspace) -> set[str | None]:
    """Dropping one of these would take an unsent draft, or an answer on its way, with it."""
    return {chat.id for chat in workspace.chats if chat.draft or chat.in_flight}


async def _agreed(app: App[Any], workspace: Workspace, turns: Sequence[Turn]) -> bool:
    prompt, reply, name = await asyncio.to_thread(masked_turn, min(turns, key=lambda turn: turn.position))
    if len(turns) == 1:
        title, about = (
            "Delete this turn?",
            "Later prompts will be answered without this prompt and its reply.",
        )
    else:
        count = len({turn.conversation_id for turn in turns})
        where = f"“{one_line(name, 60)}”" if count == 1 else plural(count, "conversation")
        title, about = f"Delete {len(turns):,} turns?", f"They are in {where}. The oldest is:"
    words = plain_words(drawable(reply[:1000]), palette_of(app.current_theme))
    body = [
        Paragraph(about),
        _quoted(filter(None, (prompt, words))),
        Paragraph(NO_TAKING_BACK, classes="muted"),
    ]
    answers = {"Cancel": "", "Delete": "delete", "Export, then delete": "export"}
    answer = await app.push_screen_wait(Choose(title, body, answers, danger="Delete"))
    return await export_turns_flow(app, workspace, turns) if answer == "export" else bool(answer)


async def _quote(*texts: str | None) -> Paragraph:
    return _quoted(await asyncio.to_thread(masked_together, *filter(None, texts)))


def _quoted(texts: Iterable[str]) -> Paragraph:
    return Paragraph("\n".join(one_line(text, 125) for text in texts), classes="quote")


async def _tell(app: App[Any], report: Report) -> None:
    if report.complete:
        app.notify(report.summary)
        return
    body = [Paragraph(report.summary), Paragraph("Delete the rest to finish.", classes="muted")]
    if report.error:
        # Its remedy is to look before repeating, and the report has looked.
        cause = report.error.title if isinstance(report.error, OutcomeUnknown) else str(report.error)
        body.insert(1, Paragraph(one_line(cause, 400), classes="quote error"))
    await app.push_screen_wait(Choose("Not finished" if report.error else "Stopped", body, {"Close": None}))


async def _offer_to_drop(app: App[Any], workspace: Workspace, empty: list[ConversationInfo]) -> set[str]:
    if not empty:
        return set()
    more = f"…and {len(empty) - _LISTED:,} more" if len(empty) > _LISTED else None
    body = [Paragraph("No turn is left in:"), await _quote(*(info.title for info in empty[:_LISTED]), more)]
    if not await app.push_screen_wait(
        Confirm(f"Drop {plural(len(empty), 'empty conversation')}?", body, "Drop")
    ):
        return set()
    # Another client may have written to one while the question was open.
    still_empty = {info.id for info in await workspace.backend.list_conversations() if not info.turn_count}
    dropped: set[str] = set()
    progress = Progress("Dropping", len(empty))
    async with progress.shown_by(app):
        for info in empty:
            if info.id in still_empty and not progress.stop.is_set():
                await workspace.drop([info.id])
                dropped.add(info.id)
                progress.advance_to(len(dropped))
    app.notify(f"Dropped {plural(len(dropped), 'conversation')}.")
    return dropped


async def _offer_to_edit(app: App[Any], workspace: Workspace, revealing: list[ConversationInfo]) -> None:
    for number, info in enumerate(revealing, 1):
        title, answers = "Deleted text is still on show", {"Leave it": "leave", "Edit": "edit"}
        if len(revealing) > 1:
            title, answers = f"{title} ({number} of {len(revealing):,})", answers | {"Leave all": ""}
        body = [
            Paragraph("This conversation's title or description holds some of it."),
            await _quote(info.title, info.description),
        ]
        answer = await app.push_screen_wait(Choose(title, body, answers))
        if not answer:
            return
        if answer == "edit":
            await edit_attributes(app, workspace, info.id)
