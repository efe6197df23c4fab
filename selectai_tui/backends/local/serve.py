"""Child process: serve a GGUF file on a free loopback port, behind a random key."""

from __future__ import annotations

import os
import secrets
import sys
import threading
from typing import Any

from selectai_tui.backends.local.children import follow_parent

CONTEXT_TOKENS = 4096
REPLY_TOKENS = 1024
SLOTS = 2


def start(path: str, key: str) -> Any:
    import xllamacpp  # type: ignore[import-untyped]

    params = xllamacpp.CommonParams()
    params.model.path = path
    params.hostnames, params.port, params.api_keys = ["127.0.0.1"], 0, [key]
    params.ui = params.endpoint_slots = params.warmup = False
    params.n_parallel, params.n_ctx, params.cache_ram_mib = SLOTS, SLOTS * CONTEXT_TOKENS, 256
    params.n_predict = REPLY_TOKENS
    params.n_batch = 64  # A cancelled request is noticed only between batches.
    params.sampling.temp = 0
    # Threads that have to share a core are several times slower than fewer of them.
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = min(max(cores // 2, 1), 8)
    return xllamacpp.Server(params)


def main() -> None:
    key = secrets.token_urlsafe()
    reports = follow_parent()
    try:
        server = start(sys.argv[1], key)
    except Exception as error:
        print("unloadable" if isinstance(error, RuntimeError) else "failed", repr(error), file=reports)
        os._exit(1)
    print("ready", server.listening_address, key, file=reports)
    threading.Event().wait()


if __name__ == "__main__":
    main()
