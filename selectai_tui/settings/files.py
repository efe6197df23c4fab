"""Reading and writing our own files."""

from __future__ import annotations

import os
import re
import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from selectai_tui.core.errors import FileProblem
from selectai_tui.core.files import make_private_folder

TOML_BYTES = 1_048_576
UNFINISHED = ".tmp"


@contextmanager
def file_errors(verb: str, path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FileProblem(
            f"Could not {verb} {path}: {error.strerror or error}.",
            "Check the path, its permissions and the free space on its disk.",
        ) from None


def write_private(path: Path, text: str) -> None:
    """Replace the file whole or not at all, readable by its owner only. A symbolic link stays one."""
    with file_errors("write", path):
        path = path.resolve()
        make_private_folder(path.parent)
        handle, unfinished = tempfile.mkstemp(UNFINISHED, f".{path.name}.", path.parent)
        try:
            with os.fdopen(handle, "wb") as file:
                file.write(text.encode())
                file.flush()
                os.fsync(handle)
            Path(unfinished).replace(path)
        finally:
            Path(unfinished).unlink(missing_ok=True)


def read_text(path: Path) -> str:
    """A settings file's text, with its own line ends and no byte order mark."""
    with file_errors("read", path), path.open("rb") as file:
        data = file.read(TOML_BYTES + 1)
    if len(data) > TOML_BYTES:
        raise FileProblem(f"{path} is larger than 1 MB.", "Check that it is the right file.")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise FileProblem(f"{path} is not UTF-8 (at line {line}).", "Save it as UTF-8.") from None


def parse_toml(text: str, path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        lines = text.removesuffix("\n").split("\n")
        reason = str(error).replace("end of document", f"line {len(lines)}")
        number = re.search(r"\(at line (\d+)", reason)
        line = lines[min(int(number[1]), len(lines)) - 1] if number else ""
        hint = " A Windows path needs single quotes around it." if "\\" in line else ""
        raise FileProblem(f"{path} is not valid TOML: {reason}.", f"Correct that line.{hint}") from None
