"""The subcommands that work on all of history: search, clean and export."""

from __future__ import annotations

import asyncio
import json
import sys
from argparse import Namespace
from pathlib import Path

from selectai_tui.cli.parser import Commands, add_command
from selectai_tui.cli.running import open_backend, target_of
from selectai_tui.cli.terminal import UsageError, local_time, out, out_json_text, say
from selectai_tui.core.backend import Backend
from selectai_tui.core.cleanup import (
    NO_TAKING_BACK,
    Filters,
    Report,
    aftermath,
    delete_turns,
    deleted_texts,
    scan,
)
from selectai_tui.core.errors import InvalidInput
from selectai_tui.core.export import Format, export_conversations
from selectai_tui.core.lookup import find_conversation, find_conversations
from selectai_tui.core.records import Turn
from selectai_tui.core.search import Hit, check_search_text, occurrences, search
from selectai_tui.core.secrets import masked
from selectai_tui.core.text import one_line, plural
from selectai_tui.settings.drafts import Drafts

_SEARCH_PAGE = 500
_FILTERS = "--matching, --secrets, --older-than, --action, --profile, --refused or --repeated"


def register(commands: Commands) -> None:
    search = add_command(commands, "search", "find text in every conversation", _search)
    search.add_argument("text", metavar="TEXT", nargs="+", help="taken literally, in any case")
    search.add_argument("--json", action="store_true", help="print the matching turns as JSON")

    clean = add_command(commands, "clean", "list the turns that pass every filter, or delete them", _clean)
    scope = clean.add_mutually_exclusive_group(required=True)
    scope.add_argument("--conversation", metavar="ID", help="look in this conversation")
    scope.add_argument("--all", action="store_true", help="look in every conversation")
    filters = clean.add_argument_group("filters (at least one; --profile is one too)")
    filters.add_argument("--matching", metavar="TEXT", help="the prompt or the reply holds this text")
    filters.add_argument(
        "--secrets", action="store_true", help="the prompt or the reply holds a likely secret"
    )
    filters.add_argument("--older-than", metavar="DAYS", type=int, help="sent more than this many days ago")
    filters.add_argument("--action", metavar="A", type=str.lower, help="sent with this action")
    filters.add_argument("--refused", action="store_true", help="Select AI refused to answer")
    filters.add_argument("--repeated", action="store_true", help="asked more than once; one of each is kept")
    clean.add_argument("--yes", action="store_true", help="delete them; without this they are only listed")

    export = add_command(commands, "export", "write conversations to files, one each", _export)
    export.add_argument("ids", metavar="ID", nargs="*", help="an id, the start of one, or an exact title")
    export.add_argument("--all", action="store_true", help="export every conversation")
    export.add_argument("--format", choices=list(map(str, Format)), default="md", help="default: md")
    export.add_argument("--output", metavar="FOLDER", type=Path, default=Path(), help="default: this folder")


async def _search(args: Namespace) -> None:
    text = " ".join(args.text)
    try:
        check_search_text(text)
    except InvalidInput as error:
        raise UsageError(error.title, error.remedy) from None
    turns = labels = 0
    async with open_backend(args) as backend:
        async for hits in search(backend, text, _SEARCH_PAGE):
            for hit in hits:
                if not args.json:
                    _print_hit(hit, text)
                elif hit.match.turn_id:
                    out_json_text(f"{',' if turns else '['}\n  {_hit_json(hit)}", end="")
                turns += bool(hit.match.turn_id)
                labels += not hit.match.turn_id
    if args.json:
        out("\n]" if turns else "[]")
        if labels:
            say(
                f"The title or description of {plural(labels, 'conversation')} matches too; leave out --json."
            )
    elif not turns + labels:
        say("Nothing matches.")


def _hit_json(hit: Hit) -> str:
    match = hit.match
    fields = {
        "id": match.turn_id,
        "conversation_id": match.conversation_id,
        "conversation_title": match.conversation_title,
        "created": match.created.isoformat(),
        "snippet": hit.snippet,
        "prompt": match.prompt,
        "response": match.response,
    }
    return json.dumps(fields, ensure_ascii=False)


def _print_hit(hit: Hit, text: str) -> None:
    match = hit.match
    when = local_time(match.created)
    if not sys.stdout.isatty():
        out("\t".join((match.conversation_id, match.turn_id or "", when, hit.title, hit.snippet)))
        return
    from rich.console import Console
    from rich.text import Text

    snippet = Text(f"  {hit.snippet}")
    snippet.highlight_regex(occurrences(text), "reverse")
    name = f"prompt {match.turn_id}" if match.turn_id else f"conversation {match.conversation_id}"
    Console().print(
        Text.assemble((hit.title, "bold"), (f" · {when} · {name}\n", "dim"), snippet), soft_wrap=True
    )


def _filters(args: Namespace) -> Filters:
    filters = Filters(
        None,
        args.matching,
        args.action,
        args.profile,
        args.older_than,
        args.refused,
        args.repeated,
        args.secrets,
    )
    if not filters.any_given:
        raise UsageError("No filter was given.", f"Add {_FILTERS}.")
    try:
        filters.for_database()
    except InvalidInput as error:
        raise UsageError(error.title, error.remedy) from None
    return filters


async def _clean(args: Namespace) -> int:
    filters, target = _filters(args), target_of(args)
    async with open_backend(target) as backend:
        if not args.all:
            filters = filters._replace(
                conversation_id=(await find_conversation(backend, args.conversation)).id
            )
        count = 0
        doomed: list[Turn] = []
        async for page, _ in scan(backend, filters):
            count += len(page)
            if args.yes:
                doomed += (found.turn for found in page)
            elif page:
                rows = (
                    (f.turn.id, local_time(f.turn.created), ", ".join((f.turn.action, *f.notes)), f.line)
                    for f in page
                )
                out(
                    "\n".join(
                        one_line(" · ".join(row)) if sys.stdout.isatty() else "\t".join(row) for row in rows
                    )
                )
        if not count:
            say("No turn passes these filters.")
        elif not args.yes:
            say(f"Found {plural(count, 'turn')}. Nothing was deleted: add --yes to delete.")
        else:
            report = await _delete(backend, doomed)
            _print_report(report)
            Drafts(target.drafts_scope).scrub(deleted_texts(report.to_forget))
            if report.deleted:
                await _print_aftermath(backend, report.deleted, filters.text)
            return 0 if report.complete else 1
    return 0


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


def _print_report(report: Report) -> None:
    outcomes = {"deleted": report.deleted, "not deleted": report.remaining, "unchecked": report.unchecked}
    out("\n".join(f"{turn.id}\t{outcome}" for outcome, turns in outcomes.items() for turn in turns))
    say(f"{report.summary} {NO_TAKING_BACK}")
    if not report.complete:
        say(f"{report.error.report}\n" if report.error else "", end="Run the same command again to finish.\n")


async def _print_aftermath(backend: Backend, deleted: list[Turn], text: str | None) -> None:
    left = await aftermath(backend, deleted, text)
    for info in left.revealing:
        say(
            f'The title or description of "{one_line(masked(info.title))}" still holds deleted text. '
            f"Change it: selectai-tui edit {info.id} --title T --description D"
        )
    if left.empty:
        ids = " ".join(info.id for info in left.empty)
        say(f"This left {plural(len(left.empty), 'conversation')} empty. To drop: selectai-tui drop {ids}")


async def _export(args: Namespace) -> None:
    if bool(args.ids) == args.all:
        raise UsageError("It is not clear what to export.", "Give either conversation ids or --all.")
    async with open_backend(args) as backend:
        chosen = await (backend.list_conversations() if args.all else find_conversations(backend, args.ids))
        done = await export_conversations(backend, chosen, args.output, Format(args.format))
    if done.files:
        out("\n".join(map(str, done.files)))
    say(done.summary)
