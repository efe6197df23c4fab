"""Cut lines, timeouts, cancelling and closing."""

import asyncio
import os
import sys
import time
from contextlib import suppress

import pytest

from selectai_tui.backends.oracle import backend as backend_module
from selectai_tui.backends.oracle import line
from selectai_tui.backends.oracle.connections import MODEL
from selectai_tui.backends.oracle.logins import POOL_SIZE
from selectai_tui.core.errors import ConnectFailed, OutcomeUnknown
from selectai_tui.core.records import Attributes, TurnFilter
from tests.oracle.conftest import ask, failure, settled


@pytest.fixture(params=["first connection", "pool"])
async def either(request, backend):
    if request.param == "pool":
        await backend.warm_up()
    return backend


async def start(standin, call, pattern="GENERATE"):
    """A task whose statement has reached the server."""
    before = len(standin.executed(pattern))
    task = asyncio.ensure_future(call)
    await standin.until(lambda: len(standin.executed(pattern)) > before)
    return task


async def cancel(task):
    """Cancel it, and see that it ends without waiting for anything."""
    task.cancel()
    await asyncio.sleep(0)
    assert task.cancelled()


async def test_slow_answers_hold_up_nothing_else(standin, either):
    chat, gate = standin.add_conversation("Sales", 3), standin.hold("slow")
    slow = [await start(standin, ask(either, "slow", chat)) for _ in range(3)]
    assert len(await either.list_conversations()) == 1
    assert len(await either.list_turns(TurnFilter(chat), limit=10)) == 3
    assert await ask(either, "quick", await either.create_conversation(Attributes())) == "echo: quick"
    gate.release()
    assert await asyncio.gather(*slow) == ["echo: slow"] * 3


@pytest.mark.parametrize(
    ("pattern", "call"),
    [
        ("UNION", lambda backend: backend.search("sales", limit=5)),
        ("INSTR", lambda backend: backend.list_turns(TurnFilter(text="sales"), limit=5)),
        ("FROM orders", lambda backend: backend.run_query("SELECT * FROM orders")),
    ],
)
async def test_long_reads_do_not_hold_up_listing(standin, either, pattern, call):
    gate = standin.hold_next(pattern)
    long = await start(standin, call(either), pattern)
    assert await either.list_conversations() == []
    gate.release()
    await long


async def test_a_burst_stays_within_the_pool_and_leaves_few_sessions(standin, warm):
    gate = standin.hold()
    burst = asyncio.gather(*(ask(warm, str(n)) for n in range(POOL_SIZE + 4)))
    await standin.until(lambda: len(standin.generations) == POOL_SIZE)
    assert await warm.list_conversations() == []
    assert standin.open_connections == POOL_SIZE + 1
    gate.release()
    assert await burst == [f"echo: {n}" for n in range(POOL_SIZE + 4)]
    await standin.until(lambda: standin.open_connections <= 4)


async def test_lines_that_died_while_idle_are_replaced_unseen(standin, either):
    chat = standin.add_conversation()
    await asyncio.gather(*(ask(either, "before") for _ in range(4)))
    standin.cut()
    await standin.wait_for_connections(0)
    assert await asyncio.gather(*(ask(either, "after", chat) for _ in range(3))) == ["echo: after"] * 3
    assert (await either.get_conversation(chat)).turn_count == 3


@pytest.mark.parametrize("tls", [False, True])
async def test_a_line_that_closed_while_the_loop_was_held_up_is_replaced(standin, connect, request, tls):
    login = {}
    if tls:
        wallet = request.getfixturevalue("wallet")
        login = {"dsn": wallet.alias, "wallet": wallet.zip, "wallet_password": wallet.password}
    backend = await connect(**login)
    standin.cut()
    assert await ask(backend, "hi") == "echo: hi"


async def test_a_line_that_went_silent_is_found_out_before_a_send(standin, either, monkeypatch, short_grace):
    monkeypatch.setattr(line, "PING_AFTER_SECONDS", -1)
    monkeypatch.setattr(line, "PING_SECONDS", 0.05)
    count = standin.open_connections
    standin.silent = True
    sending = asyncio.create_task(ask(either, "hi"))
    standin.refuse()
    await failure(ConnectFailed, sending)
    await standin.wait_for_connections(count - 1)
    assert standin.generations == []


async def test_a_read_is_tried_again_once(standin, backend):
    standin.hang_up_next("SELECT")
    assert await backend.list_conversations() == []
    standin.hang_up_next("SELECT")
    standin.hang_up_next("SELECT")
    await failure(ConnectFailed, backend.list_conversations())
    assert len(standin.executed("SELECT")) == 4


@pytest.mark.parametrize(("when", "stored"), [("before", 0), ("after", 1)])
async def test_a_prompt_is_never_sent_again(standin, either, when, stored):
    chat = standin.add_conversation()
    standin.reply("hi", hang_up=when)
    assert "DPY-4011" in (await failure(OutcomeUnknown, ask(either, "hi", chat))).details
    assert len(standin.generations) == 1
    assert len(await either.list_turns(TurnFilter(chat), limit=5)) == stored
    assert await ask(either, "again", chat) == "echo: again"


async def test_a_cut_write_has_an_unknown_outcome(standin, backend):
    standin.hang_up_next("CREATE_CONVERSATION", "after")
    await failure(OutcomeUnknown, backend.create_conversation(Attributes()))
    assert len(standin.conversations()) == 1


async def test_with_the_database_down_nothing_is_sent_and_it_works_once_back(standin, either):
    chat = standin.add_conversation()
    standin.refuse()
    standin.cut()
    await standin.wait_for_connections(0)
    await failure(ConnectFailed, either.list_profiles())
    await failure(ConnectFailed, ask(either, "hi", chat))
    await failure(ConnectFailed, either.create_conversation(Attributes()))
    await failure(ConnectFailed, either.drop_conversation(chat))
    standin.accept()
    assert await ask(either, "hi", chat) == "echo: hi"


@pytest.mark.parametrize("deaf", [False, True])
async def test_ten_timeouts_leave_sending_working(standin, warm, monkeypatch, short_grace, deaf):
    standin.deaf, gate = deaf, standin.hold("slow")
    with monkeypatch.context() as patch:
        patch.setattr(backend_module, "MODEL", MODEL._replace(seconds=0.05))
        for _ in range(10):
            assert "did not answer" in (await failure(OutcomeUnknown, ask(warm, "slow"))).title
    assert await ask(warm, "hi") == "echo: hi"
    gate.release()
    await standin.wait_for_connections(2)


async def test_cancelling_interrupts_the_call_and_keeps_the_line(standin, either):
    chat, gate, logins = standin.add_conversation(), standin.hold("slow"), standin.logins
    await cancel(await start(standin, ask(either, "slow", chat)))
    await settled()
    gate.release()
    assert await ask(either, "next", chat) == "echo: next"
    assert [turn.prompt for turn in standin.turns(chat)] == ["next"]
    assert standin.logins == logins


async def test_ten_cancels_against_a_deaf_server(standin, either, short_grace):
    standin.deaf, chat, gate = True, standin.add_conversation(), standin.hold("slow")
    for _ in range(10):
        await cancel(await start(standin, ask(either, "slow", chat)))
    assert await ask(either, "next") == "echo: next"
    await settled()
    gate.release()
    await standin.until(lambda: len(standin.turns(chat)) == 10 and standin.open_connections <= 3)
    assert await ask(either, "last") == "echo: last"
    await either.close()
    await standin.wait_for_connections(0)


async def test_a_late_answer_is_not_given_to_the_next_prompt(standin, either):
    standin.deaf, gate = True, standin.hold("slow")
    await cancel(await start(standin, ask(either, "slow")))
    gate.release()
    await settled()
    assert [await ask(either, prompt) for prompt in "ab"] == ["echo: a", "echo: b"]


async def test_a_prompt_cancelled_before_it_was_sent_is_never_sent(standin, warm):
    gate = standin.hold("slow")
    slow = await start(standin, ask(warm, "slow"))
    waiting_for_login = asyncio.create_task(ask(warm, "unwanted"))
    await asyncio.sleep(0)
    await cancel(waiting_for_login)
    gate.release()
    await asyncio.wait([slow, *line._running])
    assert [generation.prompt for generation in standin.generations] == ["slow"]


async def test_an_abandoned_read_costs_no_login(standin, backend):
    gate = standin.hold_next("SELECT")
    await cancel(await start(standin, backend.list_conversations(), "SELECT"))
    gate.release()
    assert await backend.list_conversations() == []
    assert standin.logins == 1


async def test_an_interrupt_that_crosses_the_reply_spoils_no_later_search(standin, backend):
    standin.add_conversation(turns=2)
    standin.deaf, gate = True, standin.hold_next("UNION")
    await cancel(await start(standin, backend.search("answer", limit=5), "UNION"))
    for _ in range(2):  # The interrupt goes out on the loop's next pass.
        await asyncio.sleep(0)
    gate.release()
    await settled()
    assert [match.response for match in await backend.search("answer", limit=5)] == ["answer 2", "answer 1"]


async def test_closing_waits_for_nothing_and_leaves_no_task(standin, connect):
    tasks = asyncio.all_tasks()
    backend = await connect()
    await backend.warm_up()
    await backend.open_session()
    standin.deaf, gate = True, standin.hold()
    sending = await start(standin, ask(backend, "slow"))
    await backend.search("idle in the pool", limit=1)
    standin.silent = True
    await backend.close()
    await failure(OutcomeUnknown, sending)
    await failure(ConnectFailed, backend.list_conversations())
    gate.release()
    await standin.wait_for_connections(0)
    assert asyncio.all_tasks() == tasks


@pytest.mark.parametrize("closer", ["we", "the server"])
@pytest.mark.parametrize("call", ["generate", "list"])
async def test_a_line_may_close_between_any_two_steps_of_a_call(standin, connect, closer, call):
    """Left to itself, the driver crashes the process at some of them."""
    standin.add_conversation(description="x" * 100_000)
    for passes in range(16):
        backend = await connect()
        task = asyncio.create_task(ask(backend, "hi") if call == "generate" else backend.list_conversations())
        for _ in range(passes):
            await asyncio.sleep(0)
            time.sleep(0.002)  # noqa: ASYNC251  Lets each reply arrive within one pass of the loop.
        await backend.close() if closer == "we" else standin.cut()
        with suppress(OutcomeUnknown, ConnectFailed):
            assert await task
        await backend.close()
        await standin.wait_for_connections(0)


QUITTER = """
import asyncio, sys, time
from selectai_tui.backends.oracle.backend import Action, Login, open_oracle
from selectai_tui.core.threads import in_daemon_thread

async def main():
    backend = await open_oracle(Login(*sys.argv[1:]))
    await backend.warm_up()
    asking = backend.generate("slow", action=Action.CHAT, profile="GENAI", conversation_id=None)
    tasks = [asyncio.create_task(asking), asyncio.create_task(in_daemon_thread(time.sleep, 600))]
    await in_daemon_thread(sys.stdin.readline)
    tasks[0].cancel()
    await backend.close()

asyncio.run(main())
"""


async def test_the_process_exits_while_a_deaf_server_still_works(standin, wallet):
    standin.deaf, gate = True, standin.hold()
    login = standin.user, standin.password, wallet.alias, os.fspath(wallet.zip), wallet.password
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), asyncio.subprocess.PIPE)
    process = await asyncio.create_subprocess_exec(sys.executable, "-c", QUITTER, *login, **pipes)
    await standin.until(lambda: standin.generations)
    assert await process.communicate(b"quit\n") == (b"", b"")
    assert process.returncode == 0
    gate.release()
