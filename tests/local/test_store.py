import asyncio
import os
import re
import sqlite3
import stat
import subprocess
import sys
import threading
from contextlib import closing
from random import Random

import pytest

from selectai_tui.backends.local import database, store
from selectai_tui.backends.local.database import Database
from selectai_tui.core.errors import ConversationGone, FileProblem, InvalidInput, SelectAIError
from selectai_tui.core.records import Attributes, TurnFilter
from tests.local.conftest import start_chat

DAY = 86_400_000_000


def add_turns(path, conversation_id, prompts):
    with closing(sqlite3.connect(path)) as db, db:
        db.executemany(
            "INSERT INTO turns (id, conversation_id, created, action, profile, prompt, response)"
            " VALUES (?, ?, ?, 'chat', 'LOCAL', ?, '')",
            [(str(number), conversation_id, number, prompt) for number, prompt in enumerate(prompts)],
        )


def bytes_on_disk(store_path):
    return b"".join(path.read_bytes() for path in store_path.parent.iterdir())


async def test_a_new_conversation_has_oracles_defaults_in_a_private_file(chat, store_path):
    assert re.fullmatch(r"[0-9A-F]{8}(-[0-9A-F]{4}){3}-[0-9A-F]{12}", chat.id)
    assert await chat.attributes() == Attributes("New Conversation", None, 7, None)
    assert os.name == "nt" or stat.S_IMODE(store_path.stat().st_mode) == 0o600


async def test_retention_counts_from_creation(backend, monkeypatch):
    week, kept = await start_chat(backend), await start_chat(backend, retention_days=0)
    start = store._now()
    monkeypatch.setattr(store, "_now", lambda: start + 6 * DAY)
    await week.ask("Still in use")
    assert [info.id for info in await backend.list_conversations()] == [week.id, kept.id]
    monkeypatch.setattr(store, "_now", lambda: start + 7 * DAY)
    assert [info.id for info in await backend.list_conversations()] == [kept.id]
    assert await backend.list_turns(TurnFilter(), limit=5) == []


async def test_a_retention_too_large_to_store_is_refused(backend):
    with pytest.raises(InvalidInput):
        await start_chat(backend, retention_days=10**30)


async def test_force_tolerates_what_is_missing(backend, chat):
    await chat.ask("One")
    (turn,) = await chat.list_prompts()
    with pytest.raises(SelectAIError, match="does not exist"):
        await backend.delete_prompts([turn.id, "missing"])
    await backend.delete_prompts([turn.id, "missing"], force=True)
    info = await chat.info()
    assert (info.turn_count, info.last_used) == (0, info.created)
    await chat.drop()
    await chat.drop(force=True)
    with pytest.raises(ConversationGone):
        await chat.drop()


async def test_turns_keep_their_order_when_the_clock_stands_still(chat, monkeypatch):
    monkeypatch.setattr(store, "_now", lambda: 0)
    for prompt in "abcd":
        await chat.ask(prompt)
    assert [turn.prompt for turn in await chat.list_prompts()] == list("abcd")


async def test_search_is_literal_caseless_and_paged(backend, store_path):
    chat = await start_chat(backend, title="Été")
    add_turns(store_path, chat.id, ["L'ÉTÉ", "100%", "1000", "nul\0 été"])
    assert [match.prompt for match in await backend.search("0%", limit=9)] == ["100%"]
    first = await backend.search("éTé", limit=2)
    rest = await backend.search("éTé", limit=2, past=first[-1].position)
    assert [match.turn_id for match in first + rest] == [None, "3", "0"]


async def test_deleted_text_leaves_the_file_even_after_rows_have_moved(backend, store_path):
    chat = await start_chat(backend, title="Old title", description="Old description")
    random, numbers = Random(2), list(range(1500))
    add_turns(store_path, chat.id, [f"<{n}>" * random.choice([3, 8, 30, 90, 300]) for n in numbers])
    random.shuffle(numbers)
    while numbers:
        await backend.delete_prompts([str(numbers.pop()) for _ in range(100)])
        # A page boundary can cut a marker in two, so only those between two others count.
        found = re.findall(rb"<(\d+)><\1><", bytes_on_disk(store_path))
        assert set(map(int, found)) <= set(numbers)
    await chat.set_attributes(Attributes("New title", "New description"))
    await chat.ask("A secret")
    assert b"Old " not in bytes_on_disk(store_path)
    assert b"secret" in bytes_on_disk(store_path)
    await chat.drop()
    assert not re.search(b"secret|New title|New description", bytes_on_disk(store_path))


async def test_two_instances_share_the_store(open_backend):
    backends = await asyncio.gather(open_backend(), open_backend())
    chat = await start_chat(backends[0])
    await asyncio.gather(*(b.add_turn(chat.id, "chat", "LOCAL", "a", "b") for b in backends * 10))
    assert (await backends[1].get_conversation(chat.id)).turn_count == 20


async def test_migrations_run_in_order_and_a_newer_file_is_refused(
    chat, open_backend, monkeypatch, store_path
):
    steps = ("CREATE TABLE later (a)",), ("ALTER TABLE later ADD b",)
    with monkeypatch.context() as patch:
        patch.setattr(database, "MIGRATIONS", database.MIGRATIONS + steps)
        assert [info.id for info in await (await open_backend()).list_conversations()] == [chat.id]
    before = store_path.read_bytes()
    with pytest.raises(FileProblem, match="newer"):
        await open_backend()
    assert store_path.read_bytes() == before


async def test_a_damaged_file_is_named_and_left_alone(open_backend, store_path):
    store_path.parent.mkdir()
    store_path.write_text("Not a database. " * 20)
    with pytest.raises(FileProblem, match=r"local\.db.*not a SQLite file"):
        await open_backend()
    assert store_path.read_text() == "Not a database. " * 20


async def test_everyday_reads_do_not_grow_with_history(backend, chat, store_path, monkeypatch):
    add_turns(store_path, (await start_chat(backend)).id, ["text"] * 3000)
    checks = []

    async def counted(connect, work):
        with closing(connect()) as db:
            db.set_progress_handler(lambda: checks.append(1), 1000)
            return work(db)

    monkeypatch.setattr(database, "interruptible", counted)
    await chat.ask("Hello")
    await backend.list_conversations(20)
    (match,) = await backend.search("text", limit=1)
    for where in TurnFilter(), TurnFilter(match.conversation_id), TurnFilter(id_prefix="2222"):
        assert await backend.list_turns(where, limit=5, past=match.position)
    await backend.delete_prompts(["7"])
    assert len(checks) < 3  # One scan of the turns takes ten or more.


def test_listing_needs_neither_the_model_nor_httpx(store_path):
    script = """
import asyncio, pathlib, sys
from selectai_tui.backends.local.backend import ModelChoice, open_local
async def main():
    backend = await open_local(ModelChoice(), pathlib.Path(sys.argv[1]))
    print(await backend.list_conversations(), (await backend.list_profiles())[0].model)
asyncio.run(main())
print({"httpx", "xllamacpp", "numpy", "gguf", "filelock"} & set(sys.modules))
"""
    output = subprocess.check_output([sys.executable, "-c", script, store_path], text=True)
    assert output.splitlines() == ["[] SmolLM2-360M", "set()"]


async def test_search_takes_the_turkish_i_for_an_i(open_backend):
    backend = await open_backend()
    id = await backend.create_conversation(Attributes("Trips"))
    await backend.add_turn(id, "chat", "LOCAL", "İstanbul", "Diyarbakır")
    for text in "istanbul", "İSTANBUL", "DIYARBAKIR":
        assert len(await backend.search(text, limit=5)) == 1


async def test_a_wait_for_a_locked_file_cannot_hold_up_quitting(tmp_path):
    assert await Database(tmp_path / "a" / "local.db").read(lambda _: threading.current_thread().daemon)
