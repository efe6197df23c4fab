from selectai_tui.core.records import Attributes
from tests.local.conftest import start_chat


async def labels(backend, chat):
    await backend.settle()
    info = await chat.info()
    return info.title, info.description


async def test_written_at_the_first_prompt_and_described_again_at_the_fifth(backend, chat):
    for prompt in "abcd":
        await chat.ask(prompt)
        assert await labels(backend, chat) == ("On a", "A talk about a")
    await chat.set_attributes(Attributes(retention_days=0))  # Sends the model's words back unchanged.
    for prompt in "ef":
        await chat.ask(prompt)
        assert await labels(backend, chat) == ("On a", "A talk about a / b / c / d / e")


async def test_the_users_own_are_kept_and_cost_no_request(backend, model_server):
    chat = await start_chat(backend, title="Mine")
    await chat.set_attributes(Attributes(description="Also mine"))
    for prompt in "abcde":
        await chat.ask(prompt)
    assert await labels(backend, chat) == ("Mine", "Also mine")
    assert model_server.label_requests == []


async def test_a_slow_title_gives_way_to_the_next_prompt(backend, chat, model_server):
    title = model_server.script_label("Slow", hold=0)
    await chat.ask("a")
    await title.reached()
    assert await chat.ask("b") == "You said: b"
    await title.abandoned()
    assert (await labels(backend, chat))[0] == "On a"


async def test_a_rename_made_meanwhile_wins(backend, chat, model_server):
    title = model_server.script_label("The model's", hold=0)
    await chat.ask("a")
    await title.reached()
    await chat.set_attributes(Attributes("Mine"))
    title.release()
    assert await labels(backend, chat) == ("Mine", "A talk about a")


async def test_a_turn_deleted_meanwhile_reaches_no_title(backend, chat, model_server):
    title = model_server.script_label("The secret", hold=0)
    await chat.ask("A secret")
    await title.reached()
    await chat.delete_prompt((await chat.list_prompts())[0].id)
    title.release()
    assert await labels(backend, chat) == ("New Conversation", None)


async def test_a_failed_title_is_written_after_the_next_prompt_and_trimmed(backend, chat, model_server):
    model_server.script_label(status=500)
    await chat.ask("a")
    assert await labels(backend, chat) == ("New Conversation", None)
    model_server.script_label(f'**Title:** "{"上" * 50}"\nI hope that this helps.')
    await chat.ask("b")
    assert (await labels(backend, chat))[0] == "上" * 42


async def test_a_title_borrowed_from_the_examples_gives_way_to_the_prompt(backend, chat, model_server):
    model_server.script_label("Title: Customers in Oslo")
    await chat.ask("how many customers")
    assert (await labels(backend, chat))[0] == "how many customers"
