"""From the welcome screen to a working connection, and between connections."""

import pytest

from selectai_tui.settings.config import Connection, load_config
from selectai_tui.settings.config_edits import save_connection
from selectai_tui.settings.paths import config_file, drafts_dir, wallets_dir
from tests.keyrings import SilentKeyring
from tests.standin import StandIn
from tests.ui.driver import running


def save(name, database):
    save_connection(Connection(name, database.user, database.dsn))


async def log_in(app, password):
    await app.reach("PasswordForm")
    await app.press(*password)
    assert password not in app.text
    await app.press("enter")


async def test_a_wallet_zip_is_enough_to_connect_and_reconnect(standin, memory_keyring, tmp_path):
    wallet = standin.use_tls(tmp_path / "my wallets")
    async with running(ready=False) as app:
        await app.reach("Welcome")
        await app.press("enter")
        await app.reach("ConnectionForm")
        await app.press(*"prod", "tab", *"demo", "tab", *standin.password, "tab", *str(wallet.zip)[:-3])
        await app.until(lambda: app.app.focused._suggestion)
        await app.press("right", "tab", *"wrong")
        await app.until(lambda: app.app.screen.value("dsn").endswith("_low"))
        await app.press("enter")
        await app.see("wallet password")
        await app.press(*wallet.password)
        assert standin.password not in app.text and wallet.password not in app.text
        await app.press("enter")
        await app.told("went into the keyring")
        await app.ready()
        assert await app.ask("hi") == "echo: hi"
    assert standin.password not in config_file().read_text()

    async with running() as app:
        await app.see("demo@prod")
        await app.press("f9")
        await app.reach("Picker")
        await app.press(*"Remove prod", "enter")
        await app.agree()
        await app.reach("Welcome")
    assert memory_keyring.entries == {} and list(wallets_dir().iterdir()) == []


async def test_a_pasted_password_moves_to_its_field_and_the_test_lists_profiles(standin):
    async with running((80, 24), ready=False) as app:
        await app.reach("Welcome")
        await app.press("enter")
        await app.reach("ConnectionForm")
        await app.press(*"dev", *["tab"] * 5)
        await app.paste(f' "jdbc:oracle:thin:demo/{standin.password}@//{standin.dsn}"\r\n')
        assert standin.password not in app.text
        await app.until(lambda: app.app.screen.value("password") == standin.password)
        await app.press(*["tab"] * 4, "enter")
        await app.see("AI profiles: GENAI")
        await app.press("tab", "tab", "enter")
        await app.told("The password was not saved")
        await app.ready()
    assert load_config().connections["dev"].dsn.endswith(standin.dsn)
    assert standin.password not in config_file().read_text()


async def test_enter_held_down_tries_a_wrong_password_once(standin):
    async with running(ready=False) as app:
        await app.reach("Welcome")
        await app.press("enter")
        await app.reach("ConnectionForm")
        await app.press(
            "x", "tab", *"demo", "tab", *"wrong", "tab", "tab", "tab", *standin.dsn, *["enter"] * 5
        )
        await app.see("✗")
        await app.press("enter")
        await app.see("password is missing")
        assert standin.logins == 1 and load_config().connections == {}


async def test_a_rejected_stored_password_is_tried_once_and_asked_for(standin, memory_keyring):
    save("prod", standin)
    async with running(ready=False) as app:
        await log_in(app, standin.password)
        await app.told("went into the keyring")
    standin.password = "changed-Passw0rd"
    for _ in range(2):
        async with running(ready=False) as app:
            await app.reach("PasswordForm")
    assert standin.failed_logins == 1
    async with running(ready=False) as app:
        await log_in(app, standin.password)
        await app.told("went into the keyring")
    assert memory_keyring.secrets == {"prod: password": "changed-Passw0rd"}


async def test_a_keyring_that_never_answers_holds_up_neither_typing_nor_quitting(standin, use_keyring):
    save("prod", standin)
    use_keyring(SilentKeyring())
    async with running(ready=False) as app:
        await app.press(*"typed")
        await app.see("typed")
        await app.press("ctrl+c")
        await app.told("again to quit")
        await app.app.action_interrupt()
        await app.until(lambda: app.app.return_code == 0)


async def test_switching_needs_no_restart_and_keeps_drafts_apart(standin, memory_keyring):
    with StandIn() as other:
        save("one", standin)
        save("two", other)
        other.add_conversation("Over there", 1)
        async with running(ready=False, connection="one") as app:
            await log_in(app, standin.password)
            await app.ready()
            await app.press(*"for one", "f9")
            await app.reach("Picker")
            await app.press(*"two", "enter")
            await log_in(app, other.password)
            await app.see("Over there")
            await standin.wait_for_connections(0)
            assert app.draft == ""
            await app.press("f9")
            await app.reach("Picker")
            await app.press(*"one", "enter")
            await app.see("for one")


@pytest.mark.parametrize(("switch", "said"), [("locked", "locked"), ("conversation_views", "views")])
async def test_a_database_that_will_not_do_says_why(oracle_env, switch, said):
    setattr(oracle_env, switch, not getattr(oracle_env, switch))
    async with running(ready=False) as app:
        await app.see("Try again")
        await app.press(*"hi", "enter")
        await app.told("your prompt is kept")
        assert said in app.main.link.error.title and "not connected" in app.lines[0]


async def test_leaving_asks_first_if_anything_would_be_lost_and_staying_loses_nothing(standin):
    save("prod", standin)
    drafts_dir().parent.mkdir(parents=True)
    drafts_dir().write_text("in the way")
    gate = standin.hold()
    async with running(ready=False) as app:
        await log_in(app, standin.password)
        await app.ready()
        await app.press(*"slow", "enter", *"only copy")
        await gate.arrived
        for choice in ("Edit prod", "local", "Remove prod"):
            await app.press("f9")
            await app.reach("Picker")
            await app.press(*choice, "enter")
            await app.see("drafts could not be saved")
            assert "An answer is on its way" in app.text
            await app.press("enter")
        await app.press("f9")
        await app.reach("Picker")
        await app.press(*"prod", "enter")  # The one in use.
        gate.release()
        await app.see("echo: slow")
        assert app.draft == "only copy"
