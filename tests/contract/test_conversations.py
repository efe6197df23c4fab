from datetime import UTC, datetime, timedelta

import pytest

from selectai_tui.core.conversation import Conversation
from selectai_tui.core.errors import ConversationGone, InvalidInput, NotBound, ProfileProblem, SelectAIError
from selectai_tui.core.records import DEFAULT_TITLE, Action, Attributes

ODD = "[/ <b> 'a' \"b\" %_\\ :1 \x1b[31m 上个月 é 🙂"


async def test_a_conversation_is_configured_until_it_is_created(backend, made):
    attributes = Attributes(ODD, f"{ODD}\nSecond line", 30, 4)
    chat = Conversation(backend, attributes)
    assert (chat.id, await chat.attributes()) == (None, attributes)
    with pytest.raises(NotBound):
        await chat.list_prompts()
    made.append(await chat.create())
    assert await Conversation(backend, id=chat.id).attributes() == attributes
    assert await chat.list_prompts() == []


async def test_defaults(start):
    info = await (await start()).info()
    assert (info.attributes, info.turn_count) == (Attributes(DEFAULT_TITLE, None, 7, None), 0)
    assert info.last_used == info.created and info.created.utcoffset() == timedelta(0)
    assert abs(info.created - datetime.now(UTC)) < timedelta(minutes=10)


async def test_an_edit_changes_only_what_was_given(start):
    chat, twin = (
        await start(title="Draft", description="Mine", conversation_length=3),
        await start(title="Sales"),
    )
    await chat.set_attributes(Attributes(retention_days=0))
    for _ in range(2):
        await chat.set_attributes(Attributes("Sales"))
    assert await chat.attributes() == Attributes("Sales", "Mine", 0, 3)
    assert (await twin.attributes()).title == "Sales" and twin.id != chat.id


async def test_turns_are_stored_exactly_and_in_order(start, profile):
    chat = await start(title="Mine")
    prompts = [ODD, "two\nlines"]
    replies = [await chat.generate(prompt, profile=profile.lower()) for prompt in prompts]
    turns = await chat.list_prompts()
    assert [(turn.prompt, turn.response) for turn in turns] == list(zip(prompts, replies, strict=True))
    assert {turn[1:5] for turn in turns} == {(chat.id, "Mine", "chat", profile)}
    info = await chat.info()
    assert (info.turn_count, info.last_used) == (2, turns[-1].created)


async def test_the_model_writes_only_what_the_user_left_out(start):
    unnamed = await (await start("Tell me about dogs")).attributes()
    assert unnamed.title != DEFAULT_TITLE and unnamed.description
    named = await (await start("Tell me about dogs", title="Mine", description="Also mine")).attributes()
    assert (named.title, named.description) == ("Mine", "Also mine")


async def test_the_list_starts_with_the_last_used(backend, start, profile):
    first, second, third = [await start(title=title) for title in "abc"]
    await first.generate("hi", profile=profile)
    listed = [info.id for info in await backend.list_conversations()]
    ours = [first.id, third.id, second.id]
    assert [id for id in listed if id in ours] == ours
    assert [info.id for info in await backend.list_conversations(2)] == listed[:2]


async def test_the_model_is_sent_this_conversations_latest_turns_only(backend, start, profile):
    chat = await start("Say apple", "Say banana", conversation_length=1)

    async def seen(conversation):
        return await backend.show_prompt(
            "my draft", action=Action.CHAT, profile=profile, conversation_id=conversation.id
        )

    shown = await seen(chat)
    assert "my draft" in shown and "Say banana" in shown and "Say apple" not in shown
    assert "Say banana" not in await seen(await start())
    _, newest = await chat.list_prompts()
    await chat.delete_prompt(newest.id)
    shown = await seen(chat)
    assert "Say apple" in shown and "Say banana" not in shown


async def test_deleting_prompts(backend, start):
    chat, other = await start("one", "two", "three"), await start()
    one, two, three = ids = [turn.id for turn in await chat.list_prompts()]
    with pytest.raises(InvalidInput):
        await other.delete_prompt(one)
    await chat.delete_prompt(one)
    with pytest.raises(SelectAIError) as caught:
        await chat.delete_prompt(one)
    assert not isinstance(caught.value, ConversationGone)
    assert await backend.existing_prompts(ids) == {two, three}
    await backend.delete_prompts([])
    await backend.delete_prompts(ids, force=True)
    assert await backend.existing_prompts(ids) == await backend.existing_prompts([]) == set()
    assert (await chat.info()).turn_count == 0


async def test_a_dropped_conversation_is_gone_with_its_turns(backend, start, profile):
    chat = await start("hi")
    [turn] = await chat.list_prompts()
    await chat.drop()
    await chat.drop(force=True)
    assert await backend.existing_prompts([turn.id]) == set()
    for call in (
        chat.drop(),
        chat.list_prompts(),
        backend.update_conversation(chat.id, Attributes("New")),
        chat.generate("hi", profile=profile),
    ):
        with pytest.raises(ConversationGone):
            await call


async def test_profiles(backend, start, profile, mark):
    assert [found.enabled for found in await backend.list_profiles() if found.name == profile] == [True]
    chat = await start()
    with pytest.raises(ProfileProblem):
        await chat.generate("hi", profile=mark)
    assert await chat.list_prompts() == []
