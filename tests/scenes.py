"""Each screen and state of the running app, on the sample data and at a fixed time."""

import asyncio
import os
import tempfile
from contextlib import asynccontextmanager
from datetime import datetime
from unittest import mock
from zoneinfo import ZoneInfo

import time_machine

from selectai_tui.backends.local.models import Progress
from selectai_tui.settings.config_edits import save_theme
from tests.standin import StandIn
from tests.standin.sample import sample
from tests.ui.driver import running

NOW = datetime(2026, 10, 15, 14, 2, tzinfo=ZoneInfo("UTC"))
SCENES = {}


def scene(act):
    SCENES[act.__name__] = act
    return act


@asynccontextmanager
async def showing(name, size=(120, 36), theme="redwood"):
    with (
        tempfile.TemporaryDirectory() as home,
        time_machine.travel(NOW, tick=False) as clock,
        StandIn() as db,
    ):
        db.load(sample(db.now()))
        env = {"HOME": home, "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring", "TZ": "UTC"}
        connected = name not in ("welcome", "connection", "local_model", "download", "downloading")
        if connected:
            env |= db.environment | {"SELECT_AI_DB_CONNECT_STRING": db.dsn.replace("/demo", "/sales")}
        with mock.patch.dict(os.environ, env, clear=True):
            save_theme(theme)
            async with running(size, ready=connected, toasts=name == "toast", profile="GENAI") as app:
                app.database, app.clock = db, clock
                await SCENES[name](app)
                app.app.screen.refresh()  # Reading its text drew it without the screen beneath.
                await app.pilot.pause()
                yield app


async def ask(app, prompt):
    app.clock.shift(60)
    await app.ask(prompt)
    await app.quiet()


@scene
async def chat(app):
    id = app.database.add_conversation("Q3 review", description="Revenue by region, and a running total")
    await app.workspace.refresh_list()
    app.main.open_chat(app.workspace.chat_for(id))
    await ask(app, "select ai runsql total revenue by region for Q3")
    await ask(app, "How do I add a running total?")
    await app.press("ctrl+t", *"and compared with Q2?")


@scene
async def light(app):
    await app.open("Window functions")
    await app.press("shift+tab")


async def explore(app, prompt):
    await ask(app, f"select ai runsql {prompt}")
    await app.press("shift+tab", "enter")
    await app.reach("ResultScreen")


@scene
async def grid(app):
    await explore(app, "list every order")
    await app.press(*["right"] * 5, "s", "s", "down", "down")
    await app.see("▼")


@scene
async def chart(app):
    await explore(app, "revenue by month")
    await app.press("c")
    await app.see("REVENUE by")


@scene
async def search(app):
    await app.open("Churn")
    await app.press("ctrl+r", *"revenue")
    await app.see(" found")


@scene
async def cleanup(app):
    id = app.database.conversations()[-1].id
    password = "Tr0ub" + "4dor-91x"
    app.database.add_turn(id, f"Why does sqlplus sales/{password}@prod hang?", "Check the listener first.")
    await app.press("f8")
    await app.see("sqlplus")


@scene
async def welcome(app):
    await app.reach("Welcome")


@scene
async def connection(app):
    await welcome(app)
    await app.press("enter")
    await app.reach("ConnectionForm")


@scene
async def local_model(app):
    await welcome(app)
    await app.press("end", "enter")
    await app.reach("LocalModelForm")


@scene
async def download(app):
    await welcome(app)
    await app.press("down", "enter")
    await app.reach("DownloadDialog")


@scene
async def empty(app):
    await app.see("What would you like")


@scene
async def no_profile(app):
    for name in ("GENAI", "GPT", "LEGACY"):
        app.database.drop_profile(name)
    await app.workspace.refresh_profiles()


@scene
async def waiting(app):
    app.database.update_conversation(app.database.conversations()[-3].id, title="A very long title " * 7)
    await app.workspace.refresh_list()
    gate = app.database.hold()
    await app.open("上个月")
    await app.press(*"和去年相比呢？🙂", "enter")
    await gate.arrived


@scene
async def error(app):
    app.database.reply("why?", error=(20404, "Object not found - https://inference.generativeai.example"))
    await app.open("Discount audit")
    await app.press(*"why?", "enter")
    await app.see("another profile")


def dialog(name, screen, *keys):
    async def act(app):
        await app.open("Discount audit")
        await app.press(*keys)
        await app.reach(screen)

    SCENES[name] = act


dialog("attributes", "AttributesForm", "f2")
dialog("switcher", "Picker", "ctrl+o")
dialog("palette", "Picker", "ctrl+p")
dialog("profiles", "Picker", "f3")
dialog("help", "Help", "f1")
dialog("delete", "Choose", "shift+tab", "k", "d")
dialog("drop", "Confirm", "ctrl+p", *"Drop this conv", "enter")
dialog("sql", "SqlEditor", "shift+tab", "k", "s")
dialog("details", "Viewer", "shift+tab", "enter")
dialog("export", "ExportForm", "ctrl+p", *"Export this", "enter")
dialog("expiry", "ExpiryScreen", "ctrl+p", *"about to expire", "enter")


@scene
async def toast(app):
    await SCENES["switcher"](app)
    app.app.notify("Copied the conversation's id.")
    await app.see("Copied")


@scene
async def downloading(app):
    async def halfway(model, show):
        show(Progress("downloading", 42, 100))
        await asyncio.Event().wait()

    await download(app)
    with mock.patch("selectai_tui.ui.modals.download.download_model", halfway):
        await app.press("enter")
        await app.see("42%")
