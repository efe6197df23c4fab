"""Oracle's limits on conversation attributes, checked before anything is sent."""

from __future__ import annotations

from selectai_tui.core.errors import InvalidInput
from selectai_tui.core.records import Attributes
from selectai_tui.core.text import utf8_size

TITLE_BYTES = 128
DESCRIPTION_BYTES = 1_000_000
MAX_LENGTH = 999


def check_attributes(attributes: Attributes) -> None:
    """Raise `InvalidInput` for the first value that Oracle would or might refuse."""
    _check_text("title", attributes.title, TITLE_BYTES)
    _check_text("description", attributes.description, DESCRIPTION_BYTES)
    days, length = attributes.retention_days, attributes.conversation_length
    if days is not None and (type(days) is not int or days < 0):
        raise InvalidInput("Retention must be a whole number of days.", "Use 0 to keep it until dropped.")
    if length is not None and (type(length) is not int or not 1 <= length <= MAX_LENGTH):
        raise InvalidInput(f"The length must be 1 to {MAX_LENGTH} turns.", "Give a number in that range.")


def _check_text(name: str, value: str | None, limit: int) -> None:
    if value is None:
        return
    # Whether Oracle can clear a value is unknown, so a blank one is never sent.
    if not value.strip():
        raise InvalidInput(f"The {name} cannot be blank.", "Give a replacement.")
    if (size := utf8_size(value)) > limit:
        raise InvalidInput(f"The {name} takes {size:,} bytes; the limit is {limit:,}.", "Shorten it.")
