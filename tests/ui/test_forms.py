"""What forms and toasts show."""

import os
import re

import pytest
from textual.widgets import Static

from selectai_tui.ui.modals.connection import ConnectionForm
from tests.scenes import showing
from tests.ui.driver import Driver, Host, driving


def filling(size=(80, 24)):
    return driving(Driver(Host(ConnectionForm())), size, notifications=True)


async def test_the_highlighted_label_follows_the_focus():
    async with filling() as app:
        await app.see("Password")
        await app.press("tab", "tab")
        assert [str(label.content) for label in app.app.screen.query(".current").results(Static)] == [
            "Password"
        ]


async def test_tab_completes_a_path_and_then_moves_on(home):
    (home / "wallet").mkdir()
    (home / "wallet" / "README").touch()
    (home / "wal.db").touch()
    async with filling() as app:
        await app.see("Password")
        await app.press("tab", "tab", "tab", *"~/wal")
        await app.until(lambda: "~/wallet" in app.text and "tab completes" in app.text)
        await app.press("tab", "tab")
        assert app.app.screen.value("wallet") == f"~/wallet{os.sep}"
        assert app.app.focused.id == "wallet_password"


async def test_a_missing_name_is_refused_before_anything_else():
    async with filling() as app:
        await app.see("Password")
        await app.press("tab", "enter")
        await app.see("✗")
        assert app.app.focused.id == "name"


@pytest.mark.parametrize("width", [40, 80])
async def test_a_toast_is_whole_and_leaves_the_title_in_view(width):
    async with filling((width, 24)) as app:
        await app.see("Password")
        app.app.notify("First " + "word " * 12 + "last.")
        await app.see("last.")
        assert "First" in app.text and "Connect to Oracle" in app.text


async def test_a_download_under_way_offers_only_to_stop():
    async with showing("downloading") as app:
        await app.see("esc Stop")
        assert "━" in app.text and "Not now" not in app.text


async def test_aliases_may_arrive_while_the_form_is_being_taken_down():
    async with filling() as app:
        await app.see("Password")
        form = app.app.screen
        await form.remove_children()
        await form._offer_aliases()
        assert form.value("dsn") == ""


async def test_an_error_goes_once_a_field_is_changed():
    async with filling() as app:
        await app.see("Password")
        await app.press("enter")
        await app.see("✗")
        await app.press("p")
        await app.until(lambda: "✗" not in app.text)


@pytest.mark.skipif(os.name == "nt", reason="A backslash separates folders there.")
async def test_a_wallet_may_be_dropped_on_the_terminal(standin, tmp_path):
    wallet = standin.use_tls(tmp_path / "my wallets (2)")
    async with filling() as app:
        await app.see("Password")
        await app.press("tab", "tab", "tab")
        await app.paste(re.sub("[ ()]", r"\\\g<0>", str(wallet.zip)) + " ")
        await app.until(lambda: app.app.screen.value("dsn").endswith("_low"))
