"""The completion subcommand."""

from __future__ import annotations

from argparse import Namespace

from selectai_tui.cli.parser import Commands, add_command
from selectai_tui.cli.terminal import out


def register(commands: Commands) -> None:
    parser = add_command(commands, "completion", "print the code that sets up tab completion", _completion)
    parser.add_argument("shell", choices=("bash", "zsh", "fish", "powershell"))


async def _completion(args: Namespace) -> None:
    from argcomplete.shell_integration import shellcode

    out(shellcode(["selectai-tui"], shell=args.shell))
