"""Conversations that are about to be removed, and the change that keeps them."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import datetime, timedelta

from selectai_tui.core.records import Attributes, ConversationInfo

NOTICE = timedelta(days=3)
KEEP = Attributes(retention_days=0)


def expiring(conversations: Iterable[ConversationInfo], now: datetime) -> list[ConversationInfo]:
    """Soonest first. Those past their time are included: Oracle does not say when it purges."""
    due = [info for info in conversations if info.expires and info.expires <= now + NOTICE]
    return sorted(due, key=lambda info: info.expires or now)
