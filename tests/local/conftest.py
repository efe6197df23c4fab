from contextlib import AsyncExitStack

import pytest

from selectai_tui.backends.local.backend import open_local
from selectai_tui.core.conversation import Conversation
from selectai_tui.core.records import Attributes
from tests.local.model_server import model_server  # noqa: F401
from tests.local.real_model import real_models_folder  # noqa: F401


@pytest.fixture
def store_path(home):
    return home / "data" / "local.db"


@pytest.fixture
async def open_backend(model_server, store_path):  # noqa: F811
    async with AsyncExitStack() as stack:

        async def open_backend(choice=model_server.choice, **options):
            backend = await open_local(choice, store_path, **options)
            stack.push_async_callback(backend.close)
            return backend

        yield open_backend


@pytest.fixture
async def backend(open_backend):
    return await open_backend()


class Chat(Conversation):
    async def ask(self, prompt, action=None):
        return await self.generate(prompt, profile="LOCAL", action=action)


async def start_chat(backend, **attributes):
    chat = Chat(backend, Attributes(**attributes))
    await chat.create()
    return chat


@pytest.fixture
async def chat(backend):
    return await start_chat(backend)
