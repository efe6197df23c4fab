import subprocess
import threading

import pytest

from selectai_tui.backends.local.embedded import EmbeddedServer
from selectai_tui.core.errors import ProfileProblem


async def test_a_child_starts_off_the_loop_and_a_failure_to_start_is_explained(tmp_path, monkeypatch):
    threads = []

    def refuse(*_, **__):
        threads.append(threading.current_thread())
        raise BlockingIOError("no more processes")

    monkeypatch.setattr(subprocess, "Popen", refuse)
    with pytest.raises(ProfileProblem, match="could not start"):
        await EmbeddedServer(tmp_path / "model.gguf").address()
    assert len(threads) == 1 and threads[0] is not threading.current_thread()
