"""Fetching an embedded model from Hugging Face, or from the mirror that HF_ENDPOINT names."""

from __future__ import annotations

import asyncio
import errno
import hashlib
import os
import shutil
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from selectai_tui.backends.local.children import Child
from selectai_tui.backends.local.models import EmbeddedModel, Progress, Stage, model_file
from selectai_tui.backends.local.web import open_client
from selectai_tui.core.errors import FileProblem, SelectAIError
from selectai_tui.core.files import make_private_folder
from selectai_tui.core.threads import in_daemon_thread

if TYPE_CHECKING:
    import httpx

Report = Callable[[Progress], None]

_CHUNK = 1 << 18
_LOCK_POLL_SECONDS = 0.2


async def fetch_model(model: EmbeddedModel, folder: Path, report: Report) -> Path:
    target, parts = model_file(model, folder), folder / f"{model.name}.partial"
    try:
        await in_daemon_thread(make_private_folder, folder)
        async with _alone(folder / f"{model.name}.lock", report):
            if not await in_daemon_thread(target.is_file):
                await in_daemon_thread(make_private_folder, parts)
                await _fetch_files(model, parts, report)
                whole = parts / model.files[0].name
                if whole.suffix != ".gguf":
                    whole = await _convert(parts, report)
                await in_daemon_thread(_publish, whole, target)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise FileProblem(
                "The disk is full.", f"Free some space in {folder} and try again: the download carries on."
            ) from None
        raise FileProblem(
            f"The model could not be saved in {folder}.", "Check that you can write there.", str(error)
        ) from None
    return target


@asynccontextmanager
async def _alone(path: Path, report: Report) -> AsyncIterator[None]:
    from filelock import FileLock, Timeout

    lock = FileLock(path, blocking=False)
    while not lock.is_locked:
        try:
            lock.acquire()
        except Timeout:
            report(Progress(Stage.WAITING))
            await asyncio.sleep(_LOCK_POLL_SECONDS)
    try:
        yield
    finally:
        lock.release()


async def _fetch_files(model: EmbeddedModel, parts: Path, report: Report) -> None:
    hub = (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")
    client = await open_client(hub)
    import httpx

    sizes: dict[Path, int] = {}
    checksums: dict[Path, str] = {}

    def count(path: Path, size: int) -> None:
        sizes[path] = size
        done = sum(sizes.values())
        report(Progress(Stage.DOWNLOADING, done, max(done, model.download_bytes)))

    try:
        async with client:
            for file in model.files:
                url, path = (
                    f"{hub}/{model.repository}/resolve/{model.revision}/{file.name}",
                    parts / file.name,
                )
                checksums[path] = file.sha256 or await _published_checksum(client, url)
                await _fetch_rest(client, url, path, count)
    except httpx.HTTPStatusError as error:
        raise SelectAIError(
            f"The download of {model.name} was refused (HTTP {error.response.status_code}).",
            "Try later, set HF_ENDPOINT to a mirror, or choose another model.",
        ) from None
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise SelectAIError(
            f"The download of {model.name} broke off.",
            "Check the network, HTTPS_PROXY and HF_ENDPOINT, then try again: it carries on where it stopped.",
            repr(error),
        ) from None
    report(Progress(Stage.CHECKING))
    await in_daemon_thread(_verify, checksums)


async def _published_checksum(client: httpx.AsyncClient, url: str) -> str:
    """For a large file, the hub's own answer, before any redirect, carries its SHA-256."""
    response = await client.head(url)
    if response.is_error:
        response.raise_for_status()
    return str(response.headers.get("x-linked-etag") or response.headers.get("etag", "")).strip('"')


async def _fetch_rest(
    client: httpx.AsyncClient, url: str, path: Path, count: Callable[[Path, int], None]
) -> None:
    with await in_daemon_thread(path.open, "ab") as file:
        count(path, size := file.tell())
        headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={size}-"} if size else {})
        async with client.stream("GET", url, headers=headers, follow_redirects=True) as response:
            if response.status_code == 416:  # Nothing lies past what we have.
                return
            if response.raise_for_status().status_code != 206:
                size = await in_daemon_thread(file.truncate, 0)
            async for chunk in response.aiter_bytes(_CHUNK):
                size += await in_daemon_thread(file.write, chunk)
                count(path, size)


def _verify(checksums: dict[Path, str]) -> None:
    for path, expected in checksums.items():
        with path.open("rb") as file:
            found = hashlib.file_digest(file, "sha256").hexdigest()
        if found != expected:
            path.unlink()
            raise SelectAIError(
                f"The downloaded {path.name} is damaged, and was removed.",
                "Try again. If it repeats, a proxy or mirror is changing the file.",
                f"Expected SHA-256 {expected}, found {found}.",
            )


async def _convert(parts: Path, report: Report) -> Path:
    report(Progress(Stage.CONVERTING))
    converted = parts / "converted.gguf"
    child = Child("convert", parts, converted)
    try:
        while True:
            match await in_daemon_thread(child.read):
                case "progress", counts:
                    report(Progress(Stage.CONVERTING, *map(int, counts.split())))
                case "done", _:
                    return converted
                case "oserror", number:
                    raise OSError(int(number), os.strerror(int(number)))
                case _, details:
                    raise SelectAIError(
                        "The model could not be converted.",
                        "It needs about 1 GB of free memory. Try again: the download is kept.",
                        details,
                    )
    finally:
        child.stop()


def _publish(whole: Path, target: Path) -> None:
    with whole.open("r+b") as file:
        os.fsync(file.fileno())
    whole.replace(target)
    shutil.rmtree(whole.parent, ignore_errors=True)
