"""The command that adds the `local` extra to this installation, from where and how it was installed."""

from __future__ import annotations

import json
import os
import shlex
import subprocess
import sys
from importlib.metadata import distributions
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

_NAME = "selectai-tui"


def install_command() -> str:
    installed = next(iter(distributions(name=_NAME)), None)
    if installed is None:  # Run straight from a checkout.
        installer, what = "pip", [f"{Path(__file__).parents[3]}[local]"]
    else:
        installer = (installed.read_text("INSTALLER") or "").strip()
        what = _requirement(json.loads(installed.read_text("direct_url.json") or "{}"))
    if Path(sys.prefix, "uv-receipt.toml").exists():
        command = ["uv", "tool", "install", "--force"]
    elif Path(sys.prefix, "pipx_metadata.json").exists():
        command = ["pipx", "install", "--force"]
    elif installer == "uv":
        command = ["uv", "pip", "install", "--python", sys.executable]
    else:
        command = [sys.executable, "-m", "pip", "install"]
    return (subprocess.list2cmdline if os.name == "nt" else shlex.join)(command + what)


def _requirement(source: dict[str, Any]) -> list[str]:
    """`source` is the direct_url.json of PEP 610, which an install from an index does not have."""
    if not (url := source.get("url")):
        return [f"{_NAME}[local]"]
    if vcs := source.get("vcs_info"):
        url = f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
    elif url.startswith("file:"):
        editable = ["--editable"] if source.get("dir_info", {}).get("editable") else []
        return [*editable, f"{url2pathname(urlsplit(url).path)}[local]"]
    return [f"{_NAME}[local] @ {url}"]
