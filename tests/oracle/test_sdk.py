"""Oracle's own `select-ai` package, as an independent client of the same database."""

import pytest
import select_ai

from selectai_tui.core.conversation import Conversation
from selectai_tui.core.records import Attributes


@pytest.fixture
def sdk(standin):
    select_ai.connect(**standin.login)
    yield select_ai
    select_ai.disconnect()


async def test_the_sdk_sees_what_we_wrote(backend, sdk):
    ours = Conversation(backend, Attributes("Umsätze 🙂", "By 'region'", 30, 4))
    await ours.create()
    for prompt in "first", "second":
        await ours.generate(prompt, profile="GENAI")
    await ours.delete_prompt((await ours.list_prompts())[0].id)

    [theirs] = sdk.Conversation.list()
    attributes = theirs.get_attributes()
    assert theirs.conversation_id == ours.id
    assert (attributes.title, attributes.description) == ("Umsätze 🙂", "By 'region'")
    assert attributes.retention_days == 30
    assert [(turn.prompt, turn.prompt_response) for turn in theirs.list_prompts()] == [
        ("second", "echo: second")
    ]
    await ours.drop()
    assert list(sdk.Conversation.list()) == []


async def test_we_see_and_continue_what_the_sdk_wrote(backend, sdk):
    theirs = sdk.Conversation(attributes=sdk.ConversationAttributes(title="Dogs", description="上个月"))
    theirs.create()
    with sdk.Profile(profile_name="GENAI").chat_session(conversation=theirs) as session:
        session.chat("My dog is called Biscuit.")

    [info] = await backend.list_conversations()
    assert (info.id, info.attributes) == (theirs.conversation_id, Attributes("Dogs", "上个月", 7, 10))
    ours = Conversation(backend, id=info.id)
    assert [turn.prompt for turn in await ours.list_prompts()] == ["My dog is called Biscuit."]
    assert "Biscuit" in await ours.generate("What is my dog called?", profile="GENAI")
    theirs.delete()
    assert await backend.list_conversations() == []
