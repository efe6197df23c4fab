"""The passwords that a target takes, and their entries in the keyring."""

from __future__ import annotations

import json
from enum import StrEnum

from selectai_tui.connecting.logins import destination
from selectai_tui.connecting.targets import Target
from selectai_tui.core.errors import ConnectFailed, SelectAIError
from selectai_tui.core.threads import in_daemon_thread
from selectai_tui.settings.passwords import Entry, KeyringProblem, delete_password, save_password


class Secret(StrEnum):
    """The values are part of the entries' names, and must not change."""

    PASSWORD = "password"
    WALLET_PASSWORD = "wallet password"
    API_KEY = "API key"


class Secrets(dict[Secret, str]):
    """What the user has typed. It goes before what the keyring holds."""

    def __repr__(self) -> str:
        return f"Secrets({', '.join(self)})"


class PasswordNeeded(ConnectFailed):
    """Ask for `secret`, and try again with it. `rejected` says that one was tried and is wrong."""

    def __init__(self, title: str, remedy: str = "", details: str = "", *, secret: Secret, rejected: bool):
        super().__init__(title, remedy, details)
        self.secret = secret
        self.rejected = rejected


def entry_name(target: Target, secret: Secret) -> str:
    return f"{target.name}: {secret}"


async def entry_for(target: Target, secret: Secret) -> Entry:
    """A wallet's password needs no owner, as it never leaves this computer."""
    owner = [target.local.url] if target.local else []
    if target.connection and secret is Secret.PASSWORD:
        owner = [target.connection.user, await in_daemon_thread(destination, target.connection)]
    return Entry(entry_name(target, secret), json.dumps(owner))


async def save_secrets(target: Target, secrets: Secrets) -> KeyringProblem | None:
    """None once all of them are saved, else why not."""
    try:
        for secret, value in secrets.items():
            await save_password(await entry_for(target, secret), value)
    except SelectAIError as problem:
        return KeyringProblem(f"The {secret} was not saved. {problem.title}", problem.remedy)
    return None


async def delete_secrets(target: Target, *secrets: Secret) -> KeyringProblem | None:
    """None once all of them are gone, else why not."""
    try:
        for secret in secrets:
            await delete_password(entry_name(target, secret))
    except KeyringProblem as problem:
        return KeyringProblem(
            f"The keyring may still hold entries for {target.name}. {problem.title}",
            "Remove them with your keyring's own tool, under selectai-tui.",
        )
    return None
