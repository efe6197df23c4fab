"""One connection as the app holds it: where to, how far connecting has come, its workspace and drafts."""

from __future__ import annotations

import asyncio

from selectai_tui.connecting import Secrets, Target, open_target
from selectai_tui.core.errors import SelectAIError, explain
from selectai_tui.core.workspace import Workspace
from selectai_tui.ui.draft_keeper import DraftKeeper

_FIRST_PAGE = 50  # More than a screenful. The rest of the list follows once that is shown.


class Link:
    def __init__(self, target: Target | None, *, profile: str | None = None, resume: bool = False) -> None:
        self.target = target
        self.resume = resume
        self.workspace = Workspace(
            retention_days=target.retention_days if target else 0,
            chosen_profile=profile,
            connection_profile=target and target.profile,
            calls_linger=not (target and target.is_local),
        )
        self.drafts = DraftKeeper(self.workspace, target.drafts_scope if target else "unconnected")
        self.first_chat = self.workspace.current  # With `resume`, the last conversation takes its place.
        self.secrets = Secrets()
        self.secrets_saved = False  # Whether the keyring has been offered them already.
        self.error: SelectAIError | None = None
        self.attempt: asyncio.Task[None] | None = None
        self.asking = False  # For what `error` says is missing.

    @property
    def connecting(self) -> bool:
        return self.attempt is not None and not self.attempt.done()

    def open(self) -> None:
        """Start one attempt. When `attempt` ends, `error` says why if it failed."""
        if self.target and not self.connecting:
            self.error = None
            self.attempt = self.workspace.start(self._open(self.target))

    def cancel(self) -> None:
        if self.attempt and self.connecting:
            self.error = SelectAIError("Connecting was cancelled.")
            self.attempt.cancel()

    async def close(self) -> None:
        await self.drafts.close()
        await self.workspace.close()

    async def _open(self, target: Target) -> None:
        try:
            if not self.workspace.connected:
                self.workspace.attach(await open_target(target, self.secrets))
            await self.workspace.refresh_list(_FIRST_PAGE)
            if self.resume:
                self.first_chat = self.workspace.resume_latest(self.first_chat)
        except Exception as error:
            self.error = explain(error)
