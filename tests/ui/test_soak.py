"""Random use over a bad line. SOAK_ACTIONS and SOAK_SEED choose a longer or another run."""

import os
import random

import pytest

from selectai_tui.core import chat as chat_module
from selectai_tui.core.exchanges import State
from selectai_tui.settings.drafts import Drafts
from tests.ui.driver import running

ACTIONS = int(os.environ.get("SOAK_ACTIONS", "250"))
SEED = int(os.environ.get("SOAK_SEED", "1"))


class User:
    """Every word typed is unique, so that it can be followed wherever it goes."""

    def __init__(self, app, database, dice):
        self.app, self.database, self.dice = app, database, dice
        self.typed = {}  # Word to the chat that it was typed in.
        self.given_up = set()  # Deleted on purpose.

    async def type(self):
        word = f"w{len(self.typed)}x"
        self.typed[word] = self.app.chat
        await self.app.press(*f" {word}")

    async def send(self):
        await self.type()
        how = self.dice.choice(
            [{}] * 4
            + [{"delay": self.dice.random() / 5}] * 3
            + [{"error": (20429, "Too many requests")}, {"hang_up": "before"}, {"hang_up": "after"}]
        )
        self.database.reply(self.app.draft, **how)
        self.database.deaf = self.dice.random() < 0.5
        await self.app.press("enter")

    async def cancel(self):
        await self.app.press("escape")

    async def new(self):
        await self.app.press("ctrl+n")

    async def switch(self):
        await self.app.press("ctrl+o", *["down"] * self.dice.randrange(5), "enter")

    async def edit(self):
        await self.app.press("f2", *f"T{self.dice.randrange(99)}", "enter")

    async def delete(self):
        await self.app.press("shift+tab", *["k"] * self.dice.randrange(3))
        if (entry := self.app.main.transcript.cursor_entry) and entry.turn and entry.state is State.IDLE:
            self.given_up.update(entry.prompt.split())
            await self.app.press("d")
            await self.app.agree("Choose")
            await self.app.until(
                lambda: "delete_turns" not in self.app.main.flows.running or not self.at_home()
            )
        self.app.main.set_focus(self.app.main.prompt)

    async def resize(self):
        await self.app.pilot.resize_terminal(self.dice.randrange(30, 140), self.dice.randrange(10, 40))

    async def refresh(self):
        await self.app.press("f5")

    async def cut(self):
        self.database.cut()

    async def lag(self):
        self.database.latency = self.dice.choice([0, 0, 0.005, 0.02])

    def at_home(self):
        return self.app.on("MainScreen")

    async def go_home(self):
        while not self.at_home() or "delete_turns" in self.app.main.flows.running:
            await self.app.until(
                lambda: not self.at_home() or "delete_turns" not in self.app.main.flows.running
            )
            if not self.at_home():
                await self.app.press("escape")


@pytest.mark.timeout(120 + ACTIONS)
async def test_nothing_is_lost_doubled_misplaced_or_leaked(oracle_env, monkeypatch):
    monkeypatch.setattr(chat_module, "WATCH_MINUTES", 1 / 60)
    dice = random.Random(SEED)
    for number in range(3):
        oracle_env.add_conversation(f"Old {number}", 30)
    weights = {"send": 8, "type": 2, "cancel": 3, "new": 1, "switch": 5, "edit": 1, "delete": 2}
    weights |= {"resize": 1, "refresh": 1, "cut": 1, "lag": 1}
    async with running() as app:
        user = User(app, oracle_env, dice)
        for action in dice.choices(list(weights), list(weights.values()), k=ACTIONS):
            await getattr(user, action)()
            await user.go_home()
        oracle_env.latency = 0
        await app.pilot.resize_terminal(120, 40)
        await app.quiet()
        await app.workspace.refresh()

        assert "unexpected" not in app.toasts
        listed = {(info.id, info.title) for info in app.workspace.conversations}
        assert listed == {(each.id, each.title) for each in oracle_env.conversations()}
        for id, _ in listed:
            app.main.open_chat(app.workspace.chat_for(id))
            await app.quiet()
            shown = [entry.turn.id for entry in app.main.transcript.page.entries if entry.turn]
            stored = [turn.id for turn in oracle_env.turns(id)]
            assert shown == stored[len(stored) - len(shown) :] and bool(shown) == bool(stored)
            assert all(entry.turn or entry.state is State.FAILED for entry in app.chat.entries())
        scope = app.main.link.target.drafts_scope

    drafts = " ".join(draft.text for draft in Drafts(scope).load_all().values()).split()
    prompts = [turn.prompt for turn in oracle_env.turns() if not turn.prompt.startswith("question")]
    assert set(user.typed) - user.given_up <= {*drafts, *" ".join(prompts).split()}
    assert len(prompts) == len(set(prompts)) > 0
    for turn in oracle_env.turns():
        assert {user.typed[word].id for word in turn.prompt.split() if word in user.typed} <= {
            turn.conversation_id
        }
    await oracle_env.wait_for_connections(0)
