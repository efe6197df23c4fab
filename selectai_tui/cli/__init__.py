# PYTHON_ARGCOMPLETE_OK
"""The `selectai-tui` command. With no subcommand it starts the app, so this file imports next to nothing."""

from __future__ import annotations

import os
import sys


def main(argv: list[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    try:
        return _dispatch(argv)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader has all that it wants. Python would complain when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except Exception as error:
        from selectai_tui.cli.terminal import report

        return report(error)


def _dispatch(argv: list[str]) -> int:
    options = {"connection": None, "local": False, "profile": None, "resume": False}
    if argv or "_ARGCOMPLETE" in os.environ:
        from selectai_tui.cli.parser import parse

        args = parse(argv)
        if args.command:
            from selectai_tui.cli.running import run

            return run(args)
        options = {name: getattr(args, name) for name in options}
    from selectai_tui.ui.launch import run_app

    return run_app(**options)  # type: ignore[arg-type]
