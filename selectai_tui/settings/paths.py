"""Where our files live. Nothing here creates a folder: whoever writes does."""

from __future__ import annotations

from pathlib import Path

from platformdirs import PlatformDirs

_DIRS = PlatformDirs("selectai-tui", appauthor=False)


def config_file() -> Path:
    return _DIRS.user_config_path / "config.toml"


def themes_dir() -> Path:
    return _DIRS.user_config_path / "themes"


def data_dir() -> Path:
    return _DIRS.user_data_path


def wallets_dir() -> Path:
    return data_dir() / "wallets"


def drafts_dir() -> Path:
    return data_dir() / "drafts"


def local_store() -> Path:
    return data_dir() / "local.db"


def models_dir() -> Path:
    return _DIRS.user_cache_path / "models"
