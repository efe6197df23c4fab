"""Carrying a conversation on in Oracle's SQL client."""

from __future__ import annotations

from selectai_tui.core.text import one_line


def sqlcl_lines(profile: str, conversation_id: str) -> str:
    calls = ("SET_PROFILE", profile), ("SET_CONVERSATION_ID", conversation_id)
    return "".join(f"EXEC DBMS_CLOUD_AI.{call}({_literal(value)});\n" for call, value in calls)


def _literal(text: str) -> str:
    return "'" + one_line(text).replace("'", "''") + "'"
