"""The connection subcommand: add, edit, list and remove."""

from __future__ import annotations

from argparse import Namespace
from dataclasses import replace

from selectai_tui.cli.parser import Commands, add_command, connection_names
from selectai_tui.cli.running import with_passwords
from selectai_tui.cli.terminal import UsageError, can_ask, confirm, out_json, out_rows, read_stdin, say
from selectai_tui.connecting import PasswordNeeded, Secret, Secrets, remember
from selectai_tui.connecting.forms import Form, remove_connection, save_form, tidy_form, try_form
from selectai_tui.connecting.targets import shown_connection
from selectai_tui.core.errors import ConnectFailed, SelectAIError
from selectai_tui.core.profiles import find_profile
from selectai_tui.settings.config import config_warnings, load_config
from selectai_tui.settings.config_edits import check_name

_PASSWORD_BYTES = 4096
_FIELDS = ("user", "dsn", "wallet", "proxy", "profile", "retention_days")


def register(commands: Commands) -> None:
    parent = commands.add_parser("connection", help="add, edit, list or remove saved connections")
    actions = parent.add_subparsers(metavar="ACTION", required=True)
    add = add_command(actions, "add", "test a connection and save it", _add)
    edit = add_command(actions, "edit", "change a saved connection", _edit)
    listing = add_command(actions, "list", "list saved connections", _list)
    remove = add_command(actions, "remove", "remove one, with its passwords and unpacked wallet", _remove)
    add.add_argument("name", metavar="NAME")
    for parser in edit, remove:
        parser.add_argument("name", metavar="NAME").completer = connection_names  # type: ignore[attr-defined]
    for parser in add, edit:
        parser.add_argument("--user", metavar="U", help="the database user")
        parser.add_argument("--dsn", metavar="D", required=parser is add, help="a connect string or an alias")
        parser.add_argument("--wallet", metavar="PATH", help="a wallet zip or folder")
        parser.add_argument("--proxy", metavar="HOST:PORT", help="an HTTPS proxy")
        parser.add_argument("--retention-days", metavar="N", help="for new conversations; 0 keeps them")
        parser.add_argument(
            "--password-stdin",
            action="store_true",
            help="read the password, then any wallet password, as lines",
        )
        parser.add_argument("--no-test", action="store_true", help="save without logging in")
    edit.add_argument("--rename", metavar="NAME", help="a new name")
    listing.add_argument("--json", action="store_true", help="print JSON")
    remove.add_argument("--yes", action="store_true", help="do not ask")


async def _add(args: Namespace) -> None:
    await _save(args, Form(args.name), None)


async def _edit(args: Namespace) -> None:
    form = Form.of(load_config().connection(args.name))
    await _save(args, replace(form, name=args.rename or args.name), args.name)


async def _save(args: Namespace, form: Form, replacing: str | None) -> None:
    check_name(load_config(), form.name.strip(), replacing)
    form = replace(form, **{name: value for name in _FIELDS if (value := getattr(args, name)) is not None})
    if args.password_stdin:
        password, _, wallet_password = read_stdin(_PASSWORD_BYTES).partition("\n")
        if not password:
            raise UsageError(
                "Standard input holds no password.", "Pipe it in, or leave out --password-stdin."
            )
        form = replace(form, password=password, wallet_password=wallet_password.rstrip("\n"))
    form = await tidy_form(form)
    secrets = form.secrets
    if not args.no_test:
        await _test(form, secrets, replacing)
    saved = await save_form(_with(form, secrets), replacing)
    if replacing is None:
        await remember(saved.target)
    say(f"Saved the connection {saved.target.name}.")
    if saved.problem:
        say(str(saved.problem))
    elif secrets:
        say(f"Saved the {' and the '.join(secrets)} in the keyring.")


async def _test(form: Form, secrets: Secrets, replacing: str | None) -> None:
    try:
        profiles = await with_passwords(lambda: try_form(_with(form, secrets), replacing), secrets)
    except ConnectFailed as error:
        if isinstance(error, PasswordNeeded) and not error.rejected and not can_ask():
            say(f"Not tested, as no {error.secret} was given. It will be asked for.")
            return
        remedy = f"{error.remedy}\nNothing was saved. To save it as it is, add --no-test."
        raise SelectAIError(error.title, remedy, error.details) from None
    say(f"Connected. AI profiles: {', '.join(profile.name for profile in profiles) or 'none'}.")
    if form.profile and not find_profile(profiles, form.profile):
        say(f"{form.profile} is not among them.")


def _with(form: Form, secrets: Secrets) -> Form:
    return replace(
        form,
        password=secrets.get(Secret.PASSWORD, ""),
        wallet_password=secrets.get(Secret.WALLET_PASSWORD, ""),
    )


async def _list(args: Namespace) -> None:
    config = load_config()
    saved = [shown_connection(connection) for connection in config.connections.values()]
    if args.json:
        out_json([one._asdict() | {"last_used": one.name == config.last_used} for one in saved])
    elif saved:
        out_rows(
            ("NAME", "USER", "PROFILE", "USED", "DSN"),
            ((c.name, c.user, c.profile, "last" if c.name == config.last_used else "", c.dsn) for c in saved),
        )
    else:
        say("No connection is saved. Add one with: selectai-tui connection add NAME --user U --dsn D")
    for warning in config_warnings():
        say(warning)


async def _remove(args: Namespace) -> None:
    load_config().connection(args.name)
    if can_ask():  # No conversation is touched, so a script needs no --yes.
        confirm(f"Remove the connection {args.name}, with its saved passwords and unpacked wallet?", args.yes)
    problem = await remove_connection(args.name)
    say(f"Removed the connection {args.name}.")
    if problem:
        raise problem
