"""Which model answers in local mode. Imports without the `local` extra."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from selectai_tui.core.errors import InvalidInput, SelectAIError


class HubFile(NamedTuple):
    name: str
    sha256: str | None = None  # None: the checksum that the hub publishes.


class EmbeddedModel(NamedTuple):
    """A model on Hugging Face: one GGUF file, or safetensors that are converted here."""

    name: str
    description: str
    download_bytes: int
    licence: str
    repository: str
    revision: str
    files: tuple[HubFile, ...]

    @property
    def download_size(self) -> str:
        size = self.download_bytes
        return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"


DEFAULT_MODEL = EmbeddedModel(
    "SmolLM2-360M",
    "Small and quick. Chats, and writes simple SQL.",
    725_784_078,
    "Apache-2.0",
    "HuggingFaceTB/SmolLM2-360M-Instruct",
    "a10cc1512eabd3dde888204e902eca88bddb4951",
    (
        HubFile("config.json", "224f72354f10d617a359cc82ad15a3c96e866b9b2ffadb81997eeea9e88e22ee"),
        HubFile("tokenizer.json", "9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c"),
        HubFile("tokenizer_config.json", "4ec77d44f62efeb38d7e044a1db318f6a939438425312dfa333b8382dbad98df"),
        HubFile("model.safetensors", "e6bffe7435d7ddc10fd3b9a9efd429dafbacb1cb17015fb5562664e7532bf86e"),
    ),
)
EMBEDDED_MODELS = (
    DEFAULT_MODEL,
    EmbeddedModel(
        "Qwen2.5-1.5B",
        "Better on published scores, and slower. Not tested with this app.",
        1_120_000_000,
        "Apache-2.0",
        "Qwen/Qwen2.5-1.5B-Instruct-GGUF",
        "main",
        (HubFile("qwen2.5-1.5b-instruct-q4_k_m.gguf"),),
    ),
)


def find_model(name: str) -> EmbeddedModel:
    for model in EMBEDDED_MODELS:
        if model.name.lower() == name.lower():
            return model
    names = " or ".join(model.name for model in EMBEDDED_MODELS)
    raise InvalidInput(f"There is no embedded model {name!r}.", f"Choose {names}.")


@dataclass(frozen=True, slots=True)
class ModelChoice:
    """An embedded model's `name`, a GGUF file's `path`, or a server's `url` and the model's `name` there."""

    name: str | None = None
    path: Path | None = None
    url: str | None = None

    def __post_init__(self) -> None:
        if self.path and (self.name or self.url):
            raise InvalidInput("More than one model is given.", "Give a name, a file or a URL.")
        if self.url is not None:
            _check_url(self.url)
            if not self.name:
                raise InvalidInput("The model has no name.", "Give the name that the server lists it under.")
        elif self.name:
            find_model(self.name)

    @property
    def embedded(self) -> EmbeddedModel | None:
        """The model to download, if the choice is one of ours. With nothing given, it is the default."""
        return None if self.path or self.url else find_model(self.name or DEFAULT_MODEL.name)

    @property
    def label(self) -> str:
        return self.path.stem if self.path else self.name or DEFAULT_MODEL.name


def _check_url(url: str) -> None:
    try:
        parts = urlsplit(url.strip())
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or not url.strip().isprintable():
        raise InvalidInput("The model's URL is not valid.", "Give one such as http://localhost:11434/v1.")
    # The URL is saved in the settings and shown in errors, so it must hold no secret.
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise InvalidInput("The model's URL holds a login or a query.", "Give the API key separately.")


class Stage(StrEnum):
    WAITING = "waiting"  # Another instance is downloading the same model.
    DOWNLOADING = "downloading"
    CHECKING = "checking"
    CONVERTING = "converting"


class Progress(NamedTuple):
    """How far one stage has come. `total` is None when that is unknown."""

    stage: Stage
    done: int = 0
    total: int | None = None


def require_extra() -> None:
    if find_spec("httpx") and find_spec("gguf"):
        return
    from selectai_tui.backends.local.installing import install_command

    raise SelectAIError(
        "Local mode needs the `local` extra, which is not installed.", f"Add it with: {install_command()}"
    )


def model_file(model: EmbeddedModel, folder: Path) -> Path:
    return folder / f"{model.name}.gguf"


def is_downloaded(model: EmbeddedModel, folder: Path) -> bool:
    """The file gets its name only once it is whole and verified."""
    return model_file(model, folder).is_file()


async def download(model: EmbeddedModel, folder: Path, on_progress: Callable[[Progress], None]) -> Path:
    """Call only after the user has agreed. Cancel it freely: the next call carries on where it stopped."""
    require_extra()
    from selectai_tui.backends.local.downloading import fetch_model

    return await fetch_model(model, folder, on_progress)
