"""Times in words, in the user's time zone."""

from __future__ import annotations

from contextlib import suppress
from datetime import UTC, datetime, timedelta

from selectai_tui.core.text import plural


def clock(moment: datetime) -> str:
    """14:02 today, with the date on other days."""
    local, today = moment.astimezone(), datetime.now().astimezone()
    if local.date() == today.date():
        return f"{local:%H:%M}"
    return f"{local.day} {local:%b}{'' if local.year == today.year else f' {local.year}'} {local:%H:%M}"


def age(moment: datetime) -> str:
    minutes = int((datetime.now(UTC) - moment).total_seconds() // 60)
    for size, unit in ((525_600, "y"), (43_200, "mo"), (1440, "d"), (60, "h"), (1, "m")):
        if minutes >= size:
            return f"{minutes // size}{unit}"
    return "now"


def day_groups() -> list[tuple[str, datetime]]:
    """Headings for a list by last use, each with the earliest moment that it covers."""
    midnight = datetime.now().astimezone().replace(hour=0, minute=0, second=0, microsecond=0)
    days = [("Today", 0), ("Yesterday", 1), *((f"{midnight - timedelta(n):%A}", n) for n in range(2, 7))]
    groups = [(name, midnight - timedelta(n)) for name, n in days]
    return [*groups, ("Earlier", datetime.min.replace(tzinfo=UTC))]


def expires_in(expires: datetime) -> str:
    hours = (expires - datetime.now(UTC)).total_seconds() / 3600
    if hours <= 0:
        return "due for removal"
    span = plural(round(hours / 24), "day") if hours >= 24 else plural(max(round(hours), 1), "hour")
    return f"expires in {span}"


def long_date(moment: datetime) -> str:
    with suppress(OverflowError, OSError):  # Too far ahead for the system to know its zone.
        moment = moment.astimezone()
    return f"{moment:%A} {moment.day} {moment:%B %Y}"


def duration(seconds: float) -> str:
    return f"{seconds:.0f}s" if seconds < 60 else f"{int(seconds) // 60}m {int(seconds) % 60:02}s"


def waiting_since(sent: datetime) -> tuple[str, str]:
    """A spinner's frame, and the time so far."""
    seconds = max((datetime.now(UTC) - sent).total_seconds(), 0)
    return "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"[int(seconds * 8) % 10], duration(int(seconds))
