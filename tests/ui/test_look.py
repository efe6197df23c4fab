"""A few screens, cell by cell. After a change that is meant: UPDATE_SNAPSHOTS=1 make test"""

import os
import string
from pathlib import Path

import pytest

from tests.scenes import showing

UPDATING = os.environ.get("UPDATE_SNAPSHOTS")


def snapshot(app):
    """The text, then a letter for each character's style, then what the letters stand for."""
    strips, letters = app.app.screen._compositor.render_strips(), {}
    styled = [
        "".join(
            letters.setdefault(str(s.style), string.ascii_letters[len(letters)]) * len(s.text) for s in strip
        )
        for strip in strips
    ]
    legend = [f"{letter} {style}" for style, letter in letters.items()]
    return "\n".join([*(strip.text.rstrip() for strip in strips), *styled, *legend, ""])


@pytest.mark.parametrize(
    ("name", "theme"),
    [("light", "paper"), ("error", "redwood"), ("welcome", "redwood"), ("drop", "terminal")],
)
async def test_the_look_is_unchanged(name, theme):
    path = Path(__file__).with_name("snapshots") / f"{name}.txt"
    async with showing(name, (80, 24), theme) as app:
        if UPDATING:
            path.write_text(snapshot(app), "utf-8")
        assert snapshot(app) == path.read_text("utf-8")
