"""The embedded model's process: started when first needed, and again after it dies."""

from __future__ import annotations

import asyncio
import sys
from pathlib import Path

from selectai_tui.backends.local.children import Child
from selectai_tui.core.errors import ProfileProblem
from selectai_tui.core.threads import in_daemon_thread

_NEEDS = {
    "linux": "It needs OpenMP (apt install libgomp1, or dnf install libgomp), and AVX2 on x86-64.",
    "win32": "It needs an x64 processor and Microsoft's Visual C++ Redistributable.",
}.get(sys.platform, "It needs macOS 13 or later.")


class EmbeddedServer:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._child: Child | None = None
        self._started: asyncio.Task[tuple[str, str]] | None = None

    async def address(self) -> tuple[str, str]:
        """The URL and key of a running server. A caller that gives up leaves it starting for the next."""
        if not (self._child and self._started) or self._child.has_ended:
            self.stop()
            self._child = Child("serve", self._path)
            self._started = asyncio.create_task(in_daemon_thread(self._child.read))
        word, rest = await asyncio.shield(self._started)
        if word == "ready":
            url, key = rest.split()
            return f"{url}/v1", key
        self.stop()
        if word == "unloadable" and not await in_daemon_thread(self._path.is_file):
            raise ProfileProblem(f"The model {self._path} is missing.", "Download it, or choose another.")
        if word == "unloadable":
            raise ProfileProblem(
                f"The model {self._path} could not be loaded.",
                "It must be a whole GGUF file that fits in memory. If it is damaged, download it again.",
                rest,
            )
        raise ProfileProblem(
            "The embedded model could not start.", f"{_NEEDS} Or use a model at a URL instead.", rest
        )

    def stop(self) -> None:
        if self._child:
            self._child.stop()
        self._child = self._started = None
