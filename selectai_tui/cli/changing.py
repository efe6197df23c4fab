"""The subcommands that change conversations: new, edit, drop and delete-prompt."""

from __future__ import annotations

from argparse import Namespace
from dataclasses import replace
from datetime import UTC, datetime

from selectai_tui.cli.deleting import delete_and_report
from selectai_tui.cli.parser import Commands, add_command
from selectai_tui.cli.running import open_backend, target_of
from selectai_tui.cli.terminal import UsageError, confirm, local_date, local_time, out, say
from selectai_tui.core.attributes import check_attributes
from selectai_tui.core.conversation import Conversation
from selectai_tui.core.errors import InvalidInput
from selectai_tui.core.lookup import NoMatch, find_conversation, find_conversations, find_turn
from selectai_tui.core.records import Attributes, ConversationInfo, Turn, TurnFilter, expiry
from selectai_tui.core.secrets import masked, masked_turn
from selectai_tui.core.text import one_line, plural
from selectai_tui.settings.drafts import Drafts

_SCRUBBED_TURNS = 50
_ID = "an id, the start of one, or an exact title"


def register(commands: Commands) -> None:
    new = add_command(commands, "new", "create a conversation and print its id", _new)
    edit = add_command(commands, "edit", "change some attributes of a conversation", _edit)
    edit.add_argument("id", metavar="ID", help=_ID)
    for parser in new, edit:
        parser.add_argument("--title", metavar="T", help="at most 128 bytes")
        parser.add_argument("--description", metavar="D", help="any text")
        parser.add_argument("--retention-days", metavar="N", type=int, help="from creation; 0 keeps it")
        parser.add_argument("--length", metavar="N", type=int, help="turns sent to the model, 1 to 999")
    drop = add_command(commands, "drop", "drop conversations with all their turns", _drop)
    drop.add_argument("ids", metavar="ID", nargs="+", help=_ID)
    delete = add_command(commands, "delete-prompt", "delete single turns", _delete_prompt)
    delete.add_argument("ids", metavar="ID", nargs="+", help="a prompt's id, or the start of one")
    for parser in drop, delete:
        parser.add_argument("--force", action="store_true", help="pass over an id that does not exist")
    for parser in edit, drop, delete:
        parser.add_argument("--yes", action="store_true", help="do not ask")


def _attributes(args: Namespace) -> Attributes:
    attributes = Attributes(args.title, args.description, args.retention_days, args.length)
    try:
        check_attributes(attributes)
    except InvalidInput as error:
        raise UsageError(error.title, error.remedy) from None
    return attributes


async def _new(args: Namespace) -> None:
    attributes, target = _attributes(args), target_of(args)
    if attributes.retention_days is None:
        attributes = replace(attributes, retention_days=target.retention_days)
    async with open_backend(target) as backend:
        out(await Conversation(backend, attributes).create())


async def _edit(args: Namespace) -> None:
    changes = _attributes(args)
    if not changes.given():
        raise UsageError(
            "There is nothing to change.", "Add --title, --description, --retention-days or --length."
        )
    async with open_backend(args) as backend:
        info = await find_conversation(backend, args.id)
        due = expiry(info.created, changes.retention_days)
        if due and due <= datetime.now(UTC):
            say(f"{_described(info)} was created {local_time(info.created)}, and retention counts from then.")
            confirm("It would be due for removal at once. Go ahead?", args.yes)
        info = await Conversation(backend, id=info.id).set_attributes(changes)
    kept = f"expires about {local_date(info.expires)}" if info.expires else "is kept until dropped"
    say(f"Saved. {_described(info)} {kept}.")


async def _drop(args: Namespace) -> None:
    target = target_of(args)
    async with open_backend(target) as backend:
        doomed = await find_conversations(backend, args.ids, missing_ok=args.force)
        if not doomed:
            say("There is nothing to drop.")
            return
        listing = "".join(f"{info.id}  {_described(info)}\n" for info in doomed)
        confirm(f"{listing}Drop {plural(len(doomed), 'conversation')} from {target.label}?", args.yes)
        drafts = Drafts(target.drafts_scope)
        drafts.load_all()
        for info in doomed:
            latest = await backend.list_turns(TurnFilter(info.id), limit=_SCRUBBED_TURNS)
            await Conversation(backend, id=info.id).drop(args.force)
            say(f"Dropped {_described(info)}.")
            drafts.discard(info.id)
            drafts.scrub(latest, secrets_only=True)


async def _delete_prompt(args: Namespace) -> int:
    target = target_of(args)
    async with open_backend(target) as backend:
        doomed = {}
        for name in args.ids:
            try:
                turn = await find_turn(backend, name)
            except NoMatch:
                if not args.force:
                    raise
            else:
                doomed[turn.id] = turn
        if not doomed:
            say("There is nothing to delete.")
            return 0
        listing = "".join(f"{turn.id}  {_start_of(turn)}\n" for turn in doomed.values())
        confirm(f"{listing}Delete {plural(len(doomed), 'turn')} from {target.label}?", args.yes)
        again = "Run the same command with --force to finish."
        return await delete_and_report(backend, target, list(doomed.values()), again)


def _start_of(turn: Turn) -> str:
    return one_line(masked_turn(turn)[0], 60)


def _described(info: ConversationInfo) -> str:
    return f'"{one_line(masked(info.title))}" ({plural(info.turn_count, "turn")})'
