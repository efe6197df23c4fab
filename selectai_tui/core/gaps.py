"""The marks that deleted text leaves in a draft."""

from __future__ import annotations

GAP = "[deleted]"


def with_same_gaps(edited: str, original: str, scrubbed: str) -> str | None:
    """Cut from `edited` what `scrubbed` lacks of `original`. None if they differ in any other way."""
    if (spans := _gaps(original, scrubbed)) is None:
        return None
    for start, end in reversed(spans):
        piece = original[start:end]
        parts = edited.split(piece)
        if len(parts) > 1:  # The same word may also stand where it is no secret.
            place = min(original.count(piece, 0, start) + 1, len(parts) - 1)
            edited = piece.join(parts[:place]) + GAP + piece.join(parts[place:])
    return edited


def _gaps(original: str, scrubbed: str) -> list[tuple[int, int]] | None:
    first, *others = scrubbed.split(GAP)
    if not (others and original.startswith(first) and original.endswith(others[-1])):
        return None
    spans, start = [], len(first)
    for number, kept in enumerate(others, 1):
        end = len(original) - len(kept) if number == len(others) else original.find(kept, start + 1)
        if end <= start:
            return None
        spans.append((start, end))
        start = end + len(kept)
    return spans
