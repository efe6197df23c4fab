"""Opening local mode, and choosing and fetching its model."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from selectai_tui.connecting.logins import absolute
from selectai_tui.connecting.secrets import Secret, Secrets, delete_secrets, save_secrets
from selectai_tui.connecting.targets import local_target
from selectai_tui.core.errors import SelectAIError
from selectai_tui.core.files import typed_path
from selectai_tui.core.threads import in_daemon_thread
from selectai_tui.settings import paths
from selectai_tui.settings.config import LocalSettings, load_config
from selectai_tui.settings.config_edits import save_local
from selectai_tui.settings.passwords import KeyringProblem

if TYPE_CHECKING:
    from selectai_tui.backends.local.models import EmbeddedModel, ModelChoice, Progress
    from selectai_tui.core.backend import Backend


class ModelNeeded(SelectAIError):
    """Ask whether `model` may be downloaded, call `download_model`, and try again."""

    def __init__(self, model: EmbeddedModel) -> None:
        super().__init__(
            f"The local model, {model.name} ({model.download_size}), has not been downloaded.",
            f"Run selectai-tui --local in a terminal and agree, or name a model in {paths.config_file()}.",
        )
        self.model = model


def model_choice(settings: LocalSettings) -> ModelChoice:
    from selectai_tui.backends.local.models import ModelChoice

    if not settings.url and settings.model and settings.model.lower().endswith(".gguf"):
        return ModelChoice(path=typed_path(settings.model))
    return ModelChoice(name=settings.model, url=settings.url)


async def download_model(model: EmbeddedModel, on_progress: Callable[[Progress], None]) -> None:
    from selectai_tui.backends.local.models import download

    await download(model, paths.models_dir(), on_progress)


async def save_local_model(settings: LocalSettings, api_key: str = "") -> KeyringProblem | None:
    """Returns what went wrong with the key, if anything. A blank key keeps the one saved for this URL."""
    choice = await in_daemon_thread(model_choice, settings)
    settings = settings._replace(
        model=str(choice.path) if choice.path else settings.model, data=absolute(settings.data)
    )
    before = (await in_daemon_thread(load_config)).local
    await in_daemon_thread(save_local, settings)
    if api_key and settings.url:
        return await save_secrets(local_target(settings), Secrets({Secret.API_KEY: api_key}))
    if before.url and before.url != settings.url:
        return await delete_secrets(local_target(before), Secret.API_KEY)
    return None


async def open_local_mode(settings: LocalSettings, api_key: str | None, needs_model: bool) -> Backend:
    choice = await in_daemon_thread(_prepare, settings, needs_model)
    from selectai_tui.backends.local.backend import open_local

    data = typed_path(settings.data) if settings.data else None
    return await open_local(choice, paths.local_store(), data, api_key)


def _prepare(settings: LocalSettings, needs_model: bool) -> ModelChoice:
    from selectai_tui.backends.local.models import is_downloaded, require_extra

    require_extra()
    choice = model_choice(settings)
    if needs_model and choice.embedded and not is_downloaded(choice.embedded, paths.models_dir()):
        raise ModelNeeded(choice.embedded)
    import selectai_tui.backends.local.backend  # noqa: F401  # Here, so that the event loop never waits for it.

    return choice
