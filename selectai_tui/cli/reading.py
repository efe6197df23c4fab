"""The subcommands that only read: list, show and profiles."""

from __future__ import annotations

import sys
from argparse import Namespace

from selectai_tui.cli.parser import Commands, add_command
from selectai_tui.cli.running import open_backend
from selectai_tui.cli.terminal import local_date, local_time, out, out_json, out_json_text, out_rows, say
from selectai_tui.core.conversation import iter_turns
from selectai_tui.core.export import Format, conversation_json, document
from selectai_tui.core.lookup import find_conversation
from selectai_tui.core.profiles import CREATE_PROFILE, WHAT_A_PROFILE_IS
from selectai_tui.core.records import ConversationInfo, TurnFilter


def register(commands: Commands) -> None:
    listing = add_command(commands, "list", "list conversations, most recently used first", _list)
    show = add_command(commands, "show", "print a conversation with all its turns", _show)
    show.add_argument("id", metavar="ID", help="an id, the start of one, or an exact title")
    profiles = add_command(commands, "profiles", "list AI profiles", _profiles)
    for parser in listing, show, profiles:
        parser.add_argument("--json", action="store_true", help="print JSON")


async def _list(args: Namespace) -> None:
    async with open_backend(args) as backend:
        conversations = await backend.list_conversations()
    if args.json:
        out_json([conversation_json(info) for info in conversations])
    elif conversations:
        out_rows(("ID", "LAST USED", "TURNS", "EXPIRES", "TITLE"), map(_row, conversations))
    else:
        say('There are no conversations. Start one with: selectai-tui ask "your question"')


def _row(info: ConversationInfo) -> tuple[object, ...]:
    expires = local_date(info.expires) if info.expires else "never"
    return info.id, local_time(info.last_used), info.turn_count, expires, info.title


async def _show(args: Namespace) -> None:
    async with open_backend(args) as backend:
        info = await find_conversation(backend, args.id)
        turns = iter_turns(backend, TurnFilter(info.id))
        if sys.stdout.isatty() and not args.json:
            from selectai_tui.cli.pretty import print_conversation

            await print_conversation(info, turns)
        else:
            format, write = (Format.JSON, out_json_text) if args.json else (Format.MARKDOWN, out)
            async for piece in document(info, turns, format):
                write(piece, end="")


async def _profiles(args: Namespace) -> None:
    async with open_backend(args) as backend:
        profiles = await backend.list_profiles()
    if args.json:
        out_json([profile._asdict() for profile in profiles])
    elif profiles:
        out_rows(
            ("NAME", "STATUS", "PROVIDER", "MODEL", "DESCRIPTION"),
            (
                (p.name, "enabled" if p.enabled else "disabled", p.provider, p.model, p.description)
                for p in profiles
            ),
        )
    else:
        say(f"This user has no AI profile. {WHAT_A_PROFILE_IS} Create one:\n{CREATE_PROFILE}")
