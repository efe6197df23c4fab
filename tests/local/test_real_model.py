import pytest

from selectai_tui.backends.local.models import ModelChoice
from tests.local.conftest import start_chat

pytestmark = pytest.mark.timeout(1200)


@pytest.fixture
async def backend(open_backend, real_models_folder):
    return await open_backend(ModelChoice(), models_folder=real_models_folder)


async def test_the_model_knows_only_the_turns_of_its_own_conversation(backend, capfd):
    first, second = await start_chat(backend), await start_chat(backend, title="Other", description="Other")
    await first.ask("My dog is called Biscuit.")
    assert "Biscuit" in await first.ask("What is my dog called?")
    await backend.settle()
    info = await first.info()
    assert "Biscuit" in f"{info.title} {info.description}"

    assert "biscuit" not in (await second.ask("What is my dog called?")).lower()

    await backend.delete_prompts([turn.id for turn in await first.list_prompts()])
    assert "biscuit" not in (await first.ask("What is my dog called?")).lower()
    assert capfd.readouterr() == ("", "")
