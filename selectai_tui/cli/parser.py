"""The command line. Only the module of the subcommand that was given is imported.

A subcommand module has `register(commands: Commands)`, which calls `add_command(commands, name, help, run)`
and adds options to the result. `run` is `async (args) -> int | None`, and raises `SelectAIError` to fail or
`terminal.UsageError` for wrong usage. `running.open_backend` and `terminal` do the rest.
"""

from __future__ import annotations

import os
import re
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Callable, Coroutine, Iterable
from importlib import import_module
from typing import TYPE_CHECKING, Any, NoReturn, TypeAlias

from selectai_tui import __version__

if TYPE_CHECKING:
    from argparse import _SubParsersAction

Commands: TypeAlias = "_SubParsersAction[Parser]"

_MODULES = {
    "ask": "ask",
    **dict.fromkeys(("list", "show", "profiles"), "reading"),
    **dict.fromkeys(("new", "edit", "drop", "delete-prompt"), "changing"),
    "search": "search",
    "clean": "clean",
    "export": "export",
    "connection": "connections",
    "doctor": "doctor",
    "completion": "completion",
}


class Parser(ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # An abbreviation would change its meaning when an option is added.
        super().__init__(allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        from selectai_tui.core.text import one_line

        super().error(one_line(message))


def parse(argv: list[str]) -> Namespace:
    if "_ARGCOMPLETE" in os.environ:
        import argcomplete

        argcomplete.autocomplete(build_parser())
    parser = _top_parser(add_help=False)
    args, rest = parser.parse_known_args(argv)
    if rest:
        parser = build_parser([_MODULES[rest[0]]] if rest[0] in _MODULES else _MODULES.values())
        is_option = rest[0].startswith("-") and rest[0] not in ("-h", "--help")
        args, unknown = (args, rest) if is_option else parser.parse_known_args(argv)
        if unknown == ["-"] and args.command == "ask":  # Argparse reads no more words after an option.
            args.prompt = [*args.prompt, "-"]
        elif unknown:
            # Values are left out: one may be a password, given with an option that does not exist.
            option = next(filter(None, (re.match(r"--[\w-]*|-\w", word) for word in unknown)), None)
            parser.error(f"unknown option {option[0]}" if option else "too many arguments")
    if args.local and args.connection is not None:
        parser.error("--connection and --local cannot be used together")
    if args.resume and args.command not in (None, "ask"):
        parser.error(f"--continue does not apply to {args.command}")
    return args


def build_parser(modules: Iterable[str] = _MODULES.values()) -> Parser:
    parser = _top_parser(add_help=True)
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", title="commands")
    for module in dict.fromkeys(modules):
        import_module(f"selectai_tui.cli.{module}").register(commands)
    return parser


def add_command(
    commands: Commands, name: str, help: str, run: Callable[[Namespace], Coroutine[Any, Any, int | None]]
) -> Parser:
    """A subcommand that has --connection, --local and --profile already."""
    parser = commands.add_parser(name, help=help, description=f"{help[0].upper()}{help[1:]}.")
    parser.set_defaults(run=run)
    _add_global_options(parser)
    return parser


def _top_parser(add_help: bool) -> Parser:
    parser = Parser(
        prog="selectai-tui",
        description="Chat with Oracle Select AI. With no command, the app starts.",
        add_help=add_help,
    )
    _add_global_options(parser)
    parser.add_argument("--continue", dest="resume", action="store_true", help="open the last conversation")
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    parser.set_defaults(command=None, connection=None, local=False, profile=None)
    return parser


def _add_global_options(parser: Parser) -> None:
    # With a default of its own, a subcommand would undo what was given before its name.
    group = parser.add_argument_group("where to connect", argument_default=SUPPRESS)
    connection = group.add_argument("--connection", metavar="NAME", help="use this saved connection")
    connection.completer = connection_names  # type: ignore[attr-defined]
    group.add_argument("--local", action="store_true", help="use local mode, with no database")
    group.add_argument("--profile", metavar="NAME", help="use this AI profile")


def connection_names(**_: object) -> list[str]:
    from selectai_tui.core.errors import FileProblem
    from selectai_tui.settings.config import load_config

    try:
        return list(load_config().connections)
    except FileProblem:
        return []
