import json
import sys

import pytest

from selectai_tui.backends.local.installing import install_command

FOLDER = {"url": "file:///src/my%20app", "dir_info": {}}
GIT = {"url": "https://example.com/app.git", "vcs_info": {"vcs": "git", "commit_id": "abc"}}


@pytest.mark.parametrize(
    ("installer", "marker", "source", "command"),
    [
        ("uv", "uv-receipt.toml", FOLDER, "uv tool install --force '/src/my app[local]'"),
        (
            "pip",
            "pipx_metadata.json",
            GIT,
            "pipx install --force 'selectai-tui[local] @ git+https://example.com/app.git@abc'",
        ),
        (
            "uv",
            "other",
            FOLDER | {"dir_info": {"editable": True}},
            "uv pip install --python py --editable '/src/my app[local]'",
        ),
        ("pip", "other", None, "py -m pip install 'selectai-tui[local]'"),
    ],
)
def test_the_advice_follows_the_installation(tmp_path, monkeypatch, installer, marker, source, command):
    record = tmp_path / "selectai_tui-1.dist-info"
    record.mkdir()
    (record / "INSTALLER").write_text(f"{installer}\n")
    if source:
        (record / "direct_url.json").write_text(json.dumps(source))
    (tmp_path / marker).touch()
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    monkeypatch.setattr(sys, "executable", "py")
    assert install_command() == command
