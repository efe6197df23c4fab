"""The doctor subcommand."""

from __future__ import annotations

from argparse import Namespace
from contextlib import AsyncExitStack

from selectai_tui.cli.parser import Commands, add_command
from selectai_tui.cli.running import choose_profile, open_backend, target_of
from selectai_tui.cli.terminal import out, say
from selectai_tui.doctor.checks import Finding, Status, check_all
from selectai_tui.doctor.live import MODEL_CALLS, LiveCheck
from selectai_tui.settings.config import config_warnings


def register(commands: Commands) -> None:
    parser = add_command(commands, "doctor", "check a connection, and say how to fix what fails", _doctor)
    parser.add_argument(
        "--live", action="store_true", help="also try a throwaway conversation; costs a few model calls"
    )


async def _doctor(args: Namespace) -> int:
    for warning in config_warnings():
        _show(Finding("config", Status.WARNING, warning))
    target = target_of(args)
    say(f"Checking {target.label}.")
    async with AsyncExitStack() as stack:
        backend = await check_all(target, open_backend(target, needs_model=True), args.profile, _show, stack)
        if backend is None or not args.live:
            return int(backend is None)
        profile = await choose_profile(backend, args.profile, target.profile)
        live = LiveCheck(backend, profile, _show)
        say(f"\nThe live check costs up to {MODEL_CALLS} model calls, in throwaway conversations.")
        try:
            passed = await live.life_cycle()
            if passed and not target.is_local:
                from selectai_tui.doctor.unknowns import Unknowns  # It imports the driver.

                out("\nWhat this database does:")
                async for question, answer in Unknowns(backend, profile, live).answers():
                    out(f"  {question}: {answer}")
        finally:
            if left := await live.tidy():
                say(f"Some are left. Drop them with: selectai-tui drop --force {' '.join(left)}")
        return int(not passed)


def _show(finding: Finding) -> None:
    head = f"{finding.check:<9} {finding.status:<8} "
    out(head + finding.text.rstrip().replace("\n", "\n" + " " * len(head)))
