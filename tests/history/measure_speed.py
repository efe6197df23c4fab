"""Search, clean-up and export over 1,000 conversations and 100,000 turns.

Run `python -m tests.history.measure_speed`. The stand-in has a process of its own.
"""

import asyncio
import multiprocessing
import tempfile
import time
from datetime import timedelta
from pathlib import Path

from selectai_tui.backends.oracle.backend import open_oracle
from selectai_tui.backends.oracle.login import Login
from selectai_tui.core.cleanup import Filters, delete_turns, scan
from selectai_tui.core.export import Format, export_conversations
from selectai_tui.core.search import search
from tests.history.samples import password

REPLY = 5 * (
    "Revenue in the region rose by 4% on the quarter. The key drivers were renewals and two large orders.\n"
    "```sql\nSELECT region, SUM(amount) FROM orders WHERE status = 'PAID' GROUP BY region;\n```\n"
)


def serve(pipe):
    from tests.standin import StandIn

    with StandIn() as standin:
        for week in range(1000):
            prompts = [f"revenue of region {n} in week {week}?" for n in range(99)]
            turns = [(prompt, REPLY) for prompt in (*prompts, f"my password is {password()}")]
            standin.add_conversation(f"Week {week}", turns, created=standin.now() - timedelta(hours=week + 1))
        pipe.send(standin.login)
        while pipe.recv():
            pipe.send(standin.round_trips)


async def measure(pipe):
    def round_trips():
        pipe.send(True)
        return pipe.recv()

    async def timed(name, work):
        trips, start, stall = round_trips(), time.perf_counter(), 0
        task = asyncio.ensure_future(work)
        while not task.done():
            tick = time.perf_counter()
            await asyncio.wait([task], timeout=0.005)
            stall = max(stall, time.perf_counter() - tick)
        seconds, trips = time.perf_counter() - start, round_trips() - trips
        print(f"{name}: {seconds:.2f} s, {trips} round trips, longest stall {stall * 1000:.0f} ms")
        return task.result()

    async def with_secrets():
        return [found.turn async for page, _ in scan(backend, Filters(secrets=True)) for found in page]

    backend = await open_oracle(Login(**pipe.recv()))
    conversations = await backend.list_conversations()
    await timed("Search, first page", anext(search(backend, "revenue")))
    await timed("Clean-up, first page", anext(scan(backend, Filters())))
    turns = await timed("Scan all for secrets", with_secrets())
    with tempfile.TemporaryDirectory() as folder:
        await timed("Export all", export_conversations(backend, conversations, Path(folder), Format.JSON))
    await timed(f"Delete {len(turns):,} turns", delete_turns(backend, turns))
    await backend.close()
    pipe.send(False)


if __name__ == "__main__":
    ours, theirs = multiprocessing.Pipe()
    multiprocessing.Process(target=serve, args=(theirs,), daemon=True).start()
    asyncio.run(measure(ours))
