"""The clean subcommand."""

from __future__ import annotations

import sys
from argparse import Namespace

from selectai_tui.cli.deleting import delete_and_report
from selectai_tui.cli.parser import Commands, add_command
from selectai_tui.cli.running import open_backend, target_of
from selectai_tui.cli.terminal import UsageError, local_time, out, say
from selectai_tui.core.cleanup import Filters, scan
from selectai_tui.core.errors import InvalidInput
from selectai_tui.core.lookup import find_conversation
from selectai_tui.core.records import Turn
from selectai_tui.core.text import one_line, plural

_FILTERS = "--matching, --secrets, --older-than, --action, --profile, --refused or --repeated"


def register(commands: Commands) -> None:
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
            again = "Run the same command again to finish."
            return await delete_and_report(backend, target, doomed, again, filters.text)
    return 0
