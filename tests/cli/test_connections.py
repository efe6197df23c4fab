import pytest

from selectai_tui.settings.config import load_config
from selectai_tui.settings.files import write_private
from selectai_tui.settings.paths import config_file


@pytest.fixture
def add(cli, standin):
    def run(*options, dsn=standin.dsn, **how):
        return cli("connection", "add", "prod", "--user", standin.user, "--dsn", dsn, *options, **how)

    return run


def test_add_list_use_edit_and_remove(cli, add, standin, memory_keyring):
    added = add("--password-stdin", "--retention-days", 30, stdin=f"{standin.password}\r\n".encode())
    assert added.status == 0 and "GENAI" in added.err and "in the keyring" in added.err
    assert cli("connection", "list").out == f"prod\tdemo\t\tlast\t{standin.dsn}\n"
    assert standin.conversation(cli("new").out.strip()).retention_days == 30
    assert cli("connection", "edit", "prod", "--rename", "live", "--profile", "GENAI").status == 0
    assert [(row["name"], row["profile"]) for row in cli("connection", "list", "--json").json] == [
        ("live", "GENAI")
    ]
    assert cli("--connection", "live", "list").status == cli("list", "--connection", "live").status == 0
    assert "Use one of: live" in cli("list", "--connection", "prod").err
    assert cli("connection", "remove", "live", typed="\n").status == 1
    assert cli("connection", "remove", "live").status == 0
    assert memory_keyring.entries == {}
    assert "No connection is set up" in cli("list").err


def test_a_connection_that_fails_is_saved_only_on_request(add, standin, memory_keyring):
    assert add("--password-stdin", stdin=b"wrong").status == 1
    standin.refuse()
    assert "--no-test" in add("--password-stdin", stdin=b"x").err
    assert (load_config().connections, memory_keyring.entries, standin.logins) == ({}, {}, 1)
    assert add("--password-stdin", "--no-test", stdin=b"x").status == 0
    assert memory_keyring.secrets == {"prod: password": "x"}


def test_without_a_keyring_it_asks_and_says_that_nothing_was_saved(cli, add, standin):
    assert "Not tested" in add().err
    assert cli("list").status == 1
    ran = cli("list", typed=f"typo\n{standin.password}\n")
    assert ran.status == 0 and "The password was not saved" in ran.err
    assert cli("list", typed="a\nb\nc\nd\n").status == 1
    assert standin.failed_logins == 4


def test_a_wallet_with_both_passwords_typed(cli, add, standin, memory_keyring, tmp_path):
    wallet = standin.use_tls(tmp_path)
    typed = f"{standin.password}\nwrong\n{wallet.password}\n"
    added = add("--wallet", wallet.zip, dsn=wallet.alias, typed=typed)
    assert added.status == 0 and "wallet password is wrong" in added.err
    assert cli("list").status == 0


def test_a_canary_password_shows_nowhere(spawn, cli, standin, gnome_keyring, home):
    standin.password = "CANARY-123"
    runs = [
        cli("connection", "add", "bad", "--dsn", "demo/CANARY-123@(description="),
        cli("connection", "add", "bad", "--dsn", standin.dsn, "--password", "CANARY-123"),
        cli("connection", "add", "bad", "--dsn", standin.dsn, "--password=CANARY-123"),
        cli("--password", "CANARY-123", "list"),
        cli("connection", "add", "prod", "--dsn", f"demo/CANARY-123@{standin.dsn}"),
        cli("connection", "list", "--json"),
        cli("doctor"),
    ]
    assert [ran.status for ran in runs] == [1, 2, 2, 2, 0, 0, 0]
    assert spawn("list", "--json").communicate() == ("[]\n", "")
    assert "CANARY" not in repr(runs)
    assert not any(b"CANARY" in path.read_bytes() for path in home.rglob("*") if path.is_file())
    gnome_keyring.lock()
    assert "The keyring is locked" in cli("list").err


@pytest.mark.parametrize(
    "line",
    [
        'dsn = "scott/Canary9@db/pdb"',
        'dsn = "jdbc:oracle:thin:scott/Canary9@//db/pdb"',
        'dsn = "db/pdb?wallet_password=Canary9"',
        'dsn = "scott/Canary9@not an address"',
        'user = "scott/Canary9"',
        'proxy = "me:Canary9@proxy:80"',
        'password = "Canary9"',
    ],
)
def test_a_password_written_in_by_hand_is_not_listed(cli, line):
    write_private(config_file(), f"[connections.prod]\n{line}\n")
    for ran in cli("connection", "list"), cli("connection", "list", "--json"):
        assert "prod" in ran.out and "Canary9" not in ran.out + ran.err


def test_likely_mistakes_in_the_config_are_pointed_out(cli, memory_keyring):
    write_private(config_file(), 'them = "x"\n[connections.prod]\nretension_days = 3\npassword = "x"\n')
    for text in cli("connection", "list").err, cli("doctor").out:
        assert "connections.prod.retension_days is not a setting" in text and "mean retention_days?" in text
        assert "mean theme?" in text and "prod.password is not" in text and "prod.dsn is missing" in text


@pytest.mark.parametrize(
    ("line", "hinted"), [('wallet = "C:\\Users"', True), ("dsn = db", False), ("a = [", False)]
)
def test_only_a_line_with_a_backslash_gets_advice_on_windows_paths(cli, line, hinted):
    write_private(config_file(), f"theme = 'a\\b'\n{line}\n")
    err = cli("connection", "list").err
    assert "line 2" in err and ("Windows" in err) == hinted
