from selectai_tui.core.records import TurnFilter


async def test_pages_in_both_directions(backend, start):
    chat = await start("one", "two", "three")
    one, two, three = await chat.list_prompts()
    where = TurnFilter(chat.id)
    assert await backend.list_turns(where, limit=2) == [three, two]
    assert await backend.list_turns(where, limit=2, past=two.position) == [one]
    assert await backend.list_turns(where, limit=1, newest_first=False, past=one.position) == [two]
    assert await backend.list_turns(where, limit=2, newest_first=False, past=three.position) == []


async def test_filters_apply_together(backend, start, profile, mark):
    chat = await start(f"Émile {mark}", "nobody")
    first, second = await chat.list_prompts()

    async def found(**conditions):
        return await backend.list_turns(TurnFilter(**{"conversation_id": chat.id} | conditions), limit=9)

    assert first in await found(conversation_id=None, text=f"éMILE {mark.upper()}")
    assert await found(action="CHAT", profile=profile.lower()) == [second, first]
    assert await found(created_before=second.created) == [first]
    assert await found(conversation_id=None, id_prefix=second.id[:-1].lower(), text="nobody") == [second]
    assert await found(action="runsql") == await found(profile=mark) == await found(id_prefix="%") == []


async def test_search_finds_turns_titles_and_descriptions_newest_first(backend, start, mark):
    titled = await start(title=f"Über {mark}")
    described = await start(title="Plain", description=f"all über {mark}")
    chat = await start(f"ÜBER {mark.upper()}", title="Chat", description="Plain")
    [turn] = await chat.list_prompts()
    matches = await backend.search(f"über {mark}", limit=9)
    assert [match[:5] for match in matches] == [
        (chat.id, "Chat", turn.id, turn.prompt, turn.response),
        (described.id, "Plain", None, "", f"all über {mark}"),
        (titled.id, f"Über {mark}", None, "", ""),
    ]
    assert await backend.search(mark, limit=1, past=matches[0].position) == matches[1:2]
    assert await backend.search(mark, limit=9, past=matches[1].position) == matches[2:]


async def test_search_is_literal(backend, start, mark):
    odd = await start(title=f"{mark}%_.*'\\[")
    await start(title=f"{mark}plain")
    for text in "%", "%_", "%_.*'\\[":
        assert [match.conversation_id for match in await backend.search(mark + text, limit=9)] == [odd.id]
    assert await backend.search(f"{mark}.", limit=9) == await backend.search(f"{mark}_", limit=9) == []
