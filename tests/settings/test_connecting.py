from dataclasses import replace

import pytest

from selectai_tui.connecting import (
    ModelNeeded,
    PasswordNeeded,
    Secret,
    Secrets,
    choose_target,
    open_target,
    remember,
    save_local_model,
)
from selectai_tui.connecting.forms import (
    Form,
    list_aliases,
    remove_connection,
    save_form,
    tidy_form,
    try_form,
)
from selectai_tui.core.errors import ConnectFailed, LoginRejected, SelectAIError
from selectai_tui.core.records import Action
from selectai_tui.settings.config import Config, Connection, LocalSettings, load_config
from selectai_tui.settings.config_edits import save_connection
from selectai_tui.settings.drafts import Draft, Drafts
from selectai_tui.settings.paths import config_file, wallets_dir
from tests.keyrings import LockedKeyring, OverflowingKeyring
from tests.standin import StandIn

TWO = {name: Connection(name, "sales", "db/x") for name in ("prod", "test")}


@pytest.fixture
def form(standin):
    return Form("prod", standin.user, standin.dsn, standin.password)


@pytest.fixture
def wallet(standin, tmp_path):
    return standin.use_tls(tmp_path / "my wallets")


@pytest.fixture
def wallet_form(form, wallet):
    return replace(form, dsn=wallet.alias, wallet=f'"{wallet.zip}"', wallet_password=wallet.password)


async def launch(secrets=None, name=None):
    backend = await open_target(choose_target(load_config(), name), secrets)
    await backend.close()


async def needed(secrets=None):
    with pytest.raises(PasswordNeeded) as raised:
        await launch(secrets)
    return raised.value.secret, raised.value.rejected


def test_the_order_of_targets(monkeypatch):
    assert choose_target(Config()) is None
    assert choose_target(Config(TWO, last_used="gone")) is None
    assert choose_target(Config({"prod": TWO["prod"]})).label == "sales@prod"
    assert choose_target(Config(TWO, last_used="test")).name == "test"
    assert choose_target(Config(TWO, last_used="local")).is_local
    monkeypatch.setenv("SELECT_AI_USER", "scott")
    assert choose_target(Config(TWO, last_used="test")).name is None
    assert choose_target(Config(TWO), "prod").name == "prod"
    assert choose_target(Config(TWO), local=True).is_local


@pytest.mark.parametrize(
    "dsn",
    [
        "sales",
        "db.example:1521/sales.example.com",
        "scott/CANARY@x@tcps://db:1522/sales?retry_count=2",
        "(description=(address=(host=db)(port=1))(connect_data=(service_name=sales.adb.com)))",
        "jdbc:oracle:thin:@db:1521:sales",
        "jdbc:oracle:thin:@db:1521/sales?password=x@CANARY",
    ],
)
def test_the_variables_get_a_short_label_and_no_password(monkeypatch, dsn):
    monkeypatch.setenv("SELECT_AI_USER", "scott")
    monkeypatch.setenv("SELECT_AI_DB_CONNECT_STRING", dsn)
    target = choose_target(Config())
    assert target.label == "scott@sales"
    assert "CANARY" not in repr(target)


async def test_the_variables_ask_nothing(oracle_env, monkeypatch, use_keyring):
    use_keyring(LockedKeyring())
    await launch()
    monkeypatch.setenv("SELECT_AI_PASSWORD", "wrong")
    with pytest.raises(LoginRejected, match="SELECT_AI_PASSWORD"):
        await launch()
    monkeypatch.delenv("SELECT_AI_PASSWORD")
    with pytest.raises(ConnectFailed, match="SELECT_AI_PASSWORD is not set"):
        await launch()
    assert oracle_env.logins == 2


async def test_a_rejected_stored_password_is_tried_once_ever(standin, form, memory_keyring):
    await save_form(form)
    standin.password = "changed"
    assert await needed() == (Secret.PASSWORD, True)
    assert await needed() == (Secret.PASSWORD, False)
    assert standin.logins == 1

    typed = Secrets({Secret.PASSWORD: "typo"})
    assert await needed(typed) == (Secret.PASSWORD, True)
    assert await needed(typed) == (Secret.PASSWORD, False)
    typed[Secret.PASSWORD] = "changed"
    await launch(typed)
    assert "changed" not in repr(typed)
    assert await remember(choose_target(load_config()), typed) is None
    await launch()
    assert (standin.logins, standin.failed_logins, load_config().last_used) == (4, 2, "prod")

    standin.password = "changed again"
    assert await needed(typed) == (Secret.PASSWORD, True)
    assert await needed() == (Secret.PASSWORD, False)


async def test_a_typo_does_not_condemn_the_stored_password(form, memory_keyring):
    await save_form(form)
    with pytest.raises(PasswordNeeded):
        await try_form(replace(form, password="typo"), "prod")
    await launch()


async def test_a_stored_password_goes_to_no_other_user_or_host(form, memory_keyring):
    saved = (await save_form(form)).target.connection
    with StandIn() as other:
        for change in ({"user": "other"}, {"dsn": other.dsn}):
            save_connection(saved._replace(**change), replacing="prod")
            assert await needed() == (Secret.PASSWORD, False)
        assert other.logins == 0


async def test_nor_when_an_alias_comes_to_mean_another_host(standin, form, memory_keyring, home, monkeypatch):
    monkeypatch.setenv("TNS_ADMIN", str(home))
    (home / "tnsnames.ora").write_text(f"db = {standin.dsn}")
    await save_form(replace(form, dsn="db"))
    await launch()
    with StandIn() as other:
        (home / "tnsnames.ora").write_text(f"db = {other.dsn}")
        assert await needed() == (Secret.PASSWORD, False)


async def test_a_pasted_password_moves_out_of_the_string(standin, memory_keyring):
    pasted = Form("prod", dsn=f' "jdbc:oracle:thin:{standin.user}/{standin.password}@{standin.dsn}"\n')
    assert await tidy_form(pasted) == Form("prod", standin.user, standin.dsn, standin.password)
    assert (await tidy_form(replace(pasted, user="other"))).password == ""
    saved = await save_form(pasted)
    assert standin.password not in config_file().read_text() + repr(pasted) + repr(saved)
    await launch()


async def test_trying_lists_the_profiles_and_saves_nothing(wallet_form, memory_keyring, home):
    assert [profile.name for profile in await try_form(wallet_form)] == ["GENAI"]
    assert (await list_aliases(wallet_form.wallet))[0] == "demo_low"
    assert not memory_keyring.entries and not list(home.iterdir())


async def test_a_wallet_password_is_named_as_such(standin, wallet_form, wallet, memory_keyring):
    await save_form(replace(wallet_form, wallet_password=""))
    assert await needed() == (Secret.WALLET_PASSWORD, False)
    assert await needed(Secrets({Secret.WALLET_PASSWORD: "wrong"})) == (Secret.WALLET_PASSWORD, True)
    assert standin.logins == 0
    await launch(Secrets({Secret.WALLET_PASSWORD: wallet.password}))


async def test_a_wallet_in_tns_admin_has_its_password_asked_for(
    wallet_form, wallet, memory_keyring, monkeypatch
):
    monkeypatch.setenv("TNS_ADMIN", str(wallet.folder))
    await save_form(replace(wallet_form, wallet="", wallet_password=""))
    assert await needed() == (Secret.WALLET_PASSWORD, False)
    await launch(Secrets({Secret.WALLET_PASSWORD: wallet.password}))


async def test_removing_takes_what_is_ours_only(wallet_form, wallet, memory_keyring):
    unpacked = (await save_form(wallet_form)).target.connection.wallet
    await save_form(replace(wallet_form, name="shares", wallet=unpacked))
    await save_form(replace(wallet_form, name="own", wallet=str(wallet.folder)))
    wallet.zip.unlink()
    assert await remove_connection("prod") is None
    await launch(name="shares")
    for name in ("shares", "own"):
        assert await remove_connection(name) is None
    assert not (memory_keyring.entries or load_config().connections or list(wallets_dir().iterdir()))
    assert (wallet.folder / "ewallet.pem").exists()


async def test_renaming_moves_passwords_and_drafts(wallet_form, wallet, memory_keyring):
    old = (await save_form(wallet_form)).target
    Drafts(old.drafts_scope).save("new", Draft("unsent"))
    edited = replace(Form.of(old.connection), name="live", wallet=str(wallet.zip), retention_days="30")
    assert await try_form(edited, "prod")
    new = (await save_form(edited, "prod")).target
    assert set(memory_keyring.entries) == {"live: password", "live: wallet password"}
    assert Drafts(new.drafts_scope).load_all() == {"new": Draft("unsent")}
    assert (len(list(wallets_dir().iterdir())), new.retention_days) == (1, 30)
    await launch()


async def test_changing_the_user_forgets_the_password(form, memory_keyring):
    await save_form(form)
    await save_form(replace(form, user="other", password=""), "prod")
    assert memory_keyring.entries == {}


@pytest.mark.parametrize(
    "change",
    [
        {"name": "local"},
        {"user": " "},
        {"user": "scott/CANARY"},
        {"dsn": "scott/CANARY@(description="},
        {"wallet": "no such folder"},
        {"wallet": __file__},
        {"proxy": "http://me:CANARY@proxy:80"},
        {"retention_days": "-1"},
    ],
)
async def test_a_bad_form_saves_nothing(wallet_form, memory_keyring, home, change):
    with pytest.raises(SelectAIError) as raised:
        await save_form(replace(wallet_form, **change))
    assert "CANARY" not in raised.value.report
    assert not memory_keyring.entries and not [path for path in home.rglob("*") if path.is_file()]


async def test_a_failing_keyring_leaves_a_whole_connection_that_asks(form, use_keyring):
    use_keyring(OverflowingKeyring())
    saved = await save_form(form)
    assert "The password was not saved" in saved.problem.title
    assert await needed() == (Secret.PASSWORD, False)
    await launch(saved.secrets)


async def test_removal_says_when_entries_may_be_left(form, use_keyring):
    use_keyring(LockedKeyring())
    await save_form(form)
    assert "may still hold" in (await remove_connection("prod")).title
    assert load_config().connections == {}


async def test_the_embedded_model_is_never_fetched_unasked():
    with pytest.raises(ModelNeeded) as raised:
        await open_target(choose_target(Config(), local=True))
    assert raised.value.model.download_size in raised.value.title


async def test_a_models_key_goes_only_to_its_url(model_server, memory_keyring):
    async def authorization(url):
        backend = await open_target(choose_target(Config(local=LocalSettings("m", url)), local=True))
        await backend.generate("hi", action=Action.CHAT, profile="LOCAL", conversation_id=None)
        await backend.close()
        return model_server.requests[-1].authorization

    assert await save_local_model(LocalSettings("m", model_server.url), "sk-CANARY") is None
    assert "CANARY" not in config_file().read_text()
    assert await authorization(model_server.url) == "Bearer sk-CANARY"
    assert await authorization(model_server.url.replace("127.0.0.1", "localhost")) is None
    await save_local_model(LocalSettings())
    assert memory_keyring.entries == {}
