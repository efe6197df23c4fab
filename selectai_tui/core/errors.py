"""Every failure that a user may meet, in the form in which it is shown."""

from __future__ import annotations


class SelectAIError(Exception):
    """A one-line cause, what to do about it, and the raw message. None of them holds a password."""

    def __init__(self, title: str, remedy: str = "", details: str = "") -> None:
        super().__init__(title, remedy, details)
        self.title = title
        self.remedy = remedy
        self.details = details

    def __str__(self) -> str:
        return f"{self.title} {self.remedy}".strip()

    @property
    def report(self) -> str:
        return "\n".join(part for part in (self.title, self.remedy, self.details) if part)


class InvalidInput(SelectAIError):
    """Refused before anything was sent."""


class NotBound(SelectAIError):
    """The conversation does not exist in the database yet, or no longer."""


class ConversationGone(SelectAIError):
    """Dropped, expired or another user's."""


class ProfileProblem(SelectAIError):
    """The AI profile or its provider failed; another profile may work."""


class OutcomeUnknown(SelectAIError):
    """The line dropped or the call timed out after it was sent, so it may have taken effect."""


class SessionLost(SelectAIError):
    """A pinned database session ended, and its short-term memory with it."""


class ConnectFailed(SelectAIError):
    """The database could not be reached, so nothing was sent."""


class LoginRejected(ConnectFailed):
    """The user name or password is wrong. Never retried: repeats lock the account."""


class WalletPasswordProblem(ConnectFailed):
    """The wallet's password is missing or wrong."""


class FileProblem(SelectAIError):
    """A file could not be read or written."""


def explain(error: Exception) -> SelectAIError:
    """Give any exception the form in which errors are shown."""
    if isinstance(error, SelectAIError):
        return error
    return SelectAIError(
        f"Something unexpected went wrong ({type(error).__name__}).",
        "Try again. If it repeats, report the details.",
        repr(error),
    )
