"""The real SmolLM2-360M, downloaded once by the product's own code."""

import asyncio

import pytest
from platformdirs import user_cache_path

from selectai_tui.backends.local.models import DEFAULT_MODEL, download

# Found on import, before a test moves the home folder, so that the download outlives the test.
CACHE = user_cache_path("selectai-tui-tests", appauthor=False) / "models"


@pytest.fixture(scope="session")
def real_models_folder():
    """Mark tests that use it with a long timeout: the first one downloads 726 MB."""
    return asyncio.run(download(DEFAULT_MODEL, CACHE, lambda progress: None)).parent
