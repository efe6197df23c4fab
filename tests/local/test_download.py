import asyncio
import errno
import hashlib
import os
from random import Random

import pytest

from selectai_tui.backends.local.models import DEFAULT_MODEL, HubFile, Stage, download, is_downloaded
from selectai_tui.core.errors import FileProblem, SelectAIError
from tests.local.model_server import Handler, LoopbackServer

WEIGHTS = Random(1).randbytes(1_000_000)
SHA256 = hashlib.sha256(WEIGHTS).hexdigest()
MODEL = DEFAULT_MODEL._replace(download_bytes=len(WEIGHTS), files=(HubFile("tiny.gguf", SHA256),))


class Hub(Handler):
    """Redirects to where the file is kept, as Hugging Face does."""

    def do_HEAD(self):
        self.start(self.server.status, Location="/kept", X_Linked_Etag=f'"{SHA256}"')

    def do_GET(self):
        hub = self.server
        if self.path != "/kept":
            return self.do_HEAD()
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if hub.resumes else 0
        hub.starts.append(start)
        rest = hub.content[start:]
        self.start(416 if not rest else 206 if start else 200, Content_Length=len(rest))
        return self.wfile.write(rest[: hub.cut_at])


@pytest.fixture
def hub(monkeypatch):
    with LoopbackServer(Hub) as hub:
        hub.status, hub.content, hub.cut_at, hub.resumes, hub.starts = 302, WEIGHTS, None, True, []
        monkeypatch.setenv("HF_ENDPOINT", f"{hub.origin}/")
        yield hub


async def fetch(folder, model=MODEL):
    progress = []
    assert (await download(model, folder, progress.append)).read_bytes() == WEIGHTS
    assert is_downloaded(model, folder)
    return progress


@pytest.mark.parametrize("resumes", [True, False])
async def test_a_broken_download_is_explained_and_carries_on(hub, home, resumes):
    hub.cut_at = 600_000
    with pytest.raises(SelectAIError, match="broke off"):
        await fetch(home)
    assert not is_downloaded(MODEL, home)
    hub.cut_at, hub.resumes = None, resumes
    progress = await fetch(home)
    assert (hub.starts[-1] > 0) == resumes
    assert progress[-2:] == [(Stage.DOWNLOADING, 1_000_000, 1_000_000), (Stage.CHECKING, 0, None)]
    assert not list(home.glob("*.partial"))


async def test_a_cancelled_download_carries_on(hub, home):
    task = asyncio.create_task(download(MODEL, home, lambda progress: progress.done and task.cancel()))
    await asyncio.wait([task])
    assert task.cancelled()
    await fetch(home)
    assert hub.starts[-1] > 0


@pytest.mark.parametrize("sha256", [SHA256, None])
async def test_a_damaged_download_is_not_kept(hub, home, sha256):
    model = MODEL._replace(files=(HubFile("tiny.gguf", sha256),))
    hub.content = WEIGHTS[::-1]
    with pytest.raises(SelectAIError, match="damaged"):
        await fetch(home, model)
    hub.content = WEIGHTS
    await fetch(home, model)


async def test_two_at_once_download_it_once(hub, home):
    first, second = await asyncio.gather(fetch(home), fetch(home))
    assert hub.starts == [0]
    assert Stage.WAITING in {progress.stage for progress in first + second}


async def test_a_refusal_is_explained(hub, home):
    hub.status = 403
    with pytest.raises(SelectAIError, match="HTTP 403"):
        await fetch(home)


async def test_a_full_disk_is_explained_and_nothing_is_fetched_twice(hub, home, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(FileProblem, match="disk is full"):
        patch.setattr(os, "fsync", full)
        await fetch(home)
    await fetch(home)
    assert hub.starts == [0, len(WEIGHTS)]


async def test_a_failed_conversion_is_explained(hub, home):
    model = MODEL._replace(files=(HubFile("config.json", SHA256),))
    with pytest.raises(SelectAIError, match="could not be converted"):
        await fetch(home, model)
    assert not is_downloaded(model, home)
