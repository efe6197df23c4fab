"""Regenerates screenshots/. Given a folder, draws every scene there, in three sizes, dark and light."""

import asyncio
import sys
from itertools import product
from pathlib import Path

from tests.scenes import SCENES, showing

PUBLISHED = ("chat", "light", "grid", "chart", "search", "cleanup", "welcome")
SIZES = (80, 24), (120, 40), (200, 60)


async def draw(path, name, size, theme):
    async with showing(name, size, theme) as app:
        picture = app.app.export_screenshot(simplify=name != "grid")  # Merged cells drift after CJK.
        # Some viewers drop the spaces that start a run of text.
        path.write_text(picture.replace("<text ", '<text xml:space="preserve" '), "utf-8")
    print(path)


async def main(folder):
    if folder is None:
        for name in PUBLISHED:
            path = Path(__file__).parents[1] / "screenshots" / f"{name}.svg"
            await draw(path, name, (112, 32), "paper" if name == "light" else "redwood")
        return
    for name, size, theme in product(SCENES, SIZES, ("redwood", "paper")):
        await draw(folder / f"{name}-{size[0]}-{theme}.svg", name, size, theme)


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]) if sys.argv[1:] else None))
