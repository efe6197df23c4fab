"""The export subcommand."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

from selectai_tui.cli.parser import Commands, add_command
from selectai_tui.cli.running import open_backend
from selectai_tui.cli.terminal import UsageError, out, say
from selectai_tui.core.export import Format, export_conversations
from selectai_tui.core.lookup import find_conversations


def register(commands: Commands) -> None:
    export = add_command(commands, "export", "write conversations to files, one each", _export)
    export.add_argument("ids", metavar="ID", nargs="*", help="an id, the start of one, or an exact title")
    export.add_argument("--all", action="store_true", help="export every conversation")
    export.add_argument("--format", choices=list(map(str, Format)), default="md", help="default: md")
    export.add_argument("--output", metavar="FOLDER", type=Path, default=Path(), help="default: this folder")


async def _export(args: Namespace) -> None:
    if bool(args.ids) == args.all:
        raise UsageError("It is not clear what to export.", "Give either conversation ids or --all.")
    async with open_backend(args) as backend:
        chosen = await (backend.list_conversations() if args.all else find_conversations(backend, args.ids))
        done = await export_conversations(backend, chosen, args.output, Format(args.format))
    if done.files:
        out("\n".join(map(str, done.files)))
    say(done.summary)
