"""Deleting turns for clean and delete-prompt: the work, its report, and what it leaves behind."""

from __future__ import annotations

import asyncio
import sys

from selectai_tui.cli.terminal import out, say
from selectai_tui.connecting import Target
from selectai_tui.core.aftermath import aftermath
from selectai_tui.core.backend import Backend
from selectai_tui.core.deleting import NO_TAKING_BACK, Report, delete_turns
from selectai_tui.core.records import Turn
from selectai_tui.core.text import plural
from selectai_tui.settings.drafts import Drafts

_LISTED = 20


async def delete_and_report(
    backend: Backend, target: Target, turns: list[Turn], how_to_finish: str, matching: str | None = None
) -> int:
    """Returns the exit status. `matching` is the text by which the turns were found."""
    report = await _delete(backend, turns)
    _print_report(report, how_to_finish)
    Drafts(target.drafts_scope).scrub(report.to_forget)
    await _print_aftermath(backend, report.deleted, matching)
    return 0 if report.complete else 1


async def _delete(backend: Backend, turns: list[Turn]) -> Report:
    """Ctrl+C stops it after the batch in hand, so that there is still a true report."""

    def show(done: int) -> None:
        if sys.stderr.isatty():
            print(f"{done:,} of {len(turns):,}", end="\r", file=sys.stderr, flush=True)

    stop = asyncio.Event()
    deleting = asyncio.create_task(delete_turns(backend, turns, show, stop))
    try:
        return await asyncio.shield(deleting)
    except asyncio.CancelledError:
        stop.set()
        say("Stopping after this batch. Ctrl+C again quits at once.")
        return await deleting


def _print_report(report: Report, how_to_finish: str) -> None:
    outcomes = {"deleted": report.deleted, "not deleted": report.remaining, "unchecked": report.unchecked}
    out("\n".join(f"{turn.id}\t{outcome}" for outcome, turns in outcomes.items() for turn in turns))
    say(f"{report.summary} {NO_TAKING_BACK}")
    if not report.complete:
        say(f"{report.error.report}\n" if report.error else "", end=f"{how_to_finish}\n")


async def _print_aftermath(backend: Backend, deleted: list[Turn], text: str | None) -> None:
    left = await aftermath(backend, deleted, text)
    if notice := left.secrets_notice:
        ids = " ".join(left.holders[:_LISTED])
        which = f" the first {_LISTED}" if left.still_held > _LISTED else ""
        say(f"{notice} To delete{which}: selectai-tui delete-prompt {ids}" if ids else notice)
    for info in left.revealing:
        # Not quoted: out of its turn, a secret in it is no longer recognised.
        say(
            f"The title or description of {info.id} still holds deleted text. "
            f"Change it: selectai-tui edit {info.id} --title T --description D"
        )
    if left.empty:
        ids = " ".join(info.id for info in left.empty)
        say(f"This left {plural(len(left.empty), 'conversation')} empty. To drop: selectai-tui drop {ids}")
