"""Child processes that keep off the terminal and end with the app, however it ends."""

from __future__ import annotations

import os
import subprocess
import sys
import threading
from typing import IO, TextIO, cast


class Child:
    """Runs a module of this package. The first `read` starts it, and only `read` blocks."""

    def __init__(self, module: str, *arguments: str | os.PathLike[str]) -> None:
        # -P: a stray numpy.py in the current folder must not be imported.
        self._command = [sys.executable, "-P", "-m", f"{__package__}.{module}", *arguments]
        self._stopped = False
        self.process: subprocess.Popen[str] | None = None

    @property
    def has_ended(self) -> bool:
        return self._stopped or (self.process is not None and self.process.poll() is not None)

    def read(self) -> tuple[str, str]:
        """Its next report, as a word and the rest of the line. Both are empty once it has ended."""
        try:
            line = cast(IO[str], (self.process or self._start()).stdout).readline()
        except ValueError:  # Stopped meanwhile.
            line = ""
        except OSError as error:
            self._stopped = True
            line = f"failed {error}"
        word, _, rest = line.strip().partition(" ")
        return word, rest

    def stop(self) -> None:
        self._stopped = True
        if self.process:
            self.process.kill()
            threading.Thread(target=_reap, args=[self.process], daemon=True).start()

    def _start(self) -> subprocess.Popen[str]:
        self.process = subprocess.Popen(
            self._command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            encoding="utf-8",
            start_new_session=True,  # Ctrl+C in the terminal is for the app alone.
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        if self._stopped:  # While it was starting.
            self.stop()
        return self.process


def _reap(process: subprocess.Popen[str]) -> None:
    with process:  # Closes the pipes and waits.
        pass


def follow_parent() -> TextIO:
    """In the child: exit when the parent's pipe closes, and return the stream for reports."""
    # Off standard input, since on Windows a read that waits there blocks the loading of libraries.
    pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def watch() -> None:
        os.read(pipe, 1)
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()
    reports = os.fdopen(os.dup(1), "w", buffering=1, encoding="utf-8")
    os.dup2(2, 1)  # What libraries print is no report.
    return reports
