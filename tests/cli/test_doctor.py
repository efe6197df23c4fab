import asyncio

import pytest

from selectai_tui.doctor import unknowns
from selectai_tui.doctor.live import MODEL_CALLS

pytestmark = pytest.mark.usefixtures("oracle_env")
CHECKS = ["keyring", "wallet", "login", "package", "views", "profiles"]


def statuses(ran):
    return [tuple(line.split()[:2]) for line in ran.out.splitlines() if line[:1].islower()]


def answers_in(ran):
    return dict(line.strip().split(": ", 1) for line in ran.out.splitlines() if line.startswith("  "))


def test_all_is_well_and_no_model_is_called(cli, standin):
    ran = cli("doctor")
    assert (ran.status, statuses(ran)) == (0, [(check, "ok") for check in CHECKS])
    assert (standin.generations, standin.conversations()) == ([], [])


@pytest.mark.parametrize(
    ("fault", "check", "fix"),
    [
        (lambda db: setattr(db, "locked", True), "login", "ACCOUNT UNLOCK"),
        (lambda db: db.refuse(), "login", "host and port"),
        (
            lambda db: setattr(db, "package_granted", False),
            "package",
            "GRANT EXECUTE ON DBMS_CLOUD_AI TO demo",
        ),
        (lambda db: setattr(db, "old_package", True), "package", "update the database"),
        (lambda db: setattr(db, "conversation_views", False), "views", "update the database"),
        (lambda db: db.drop_profile("GENAI"), "profiles", "CREATE_PROFILE"),
        (lambda db: db.add_profile("GENAI", enabled=False), "profiles", "ENABLE_PROFILE('GENAI')"),
    ],
)
def test_it_stops_at_the_first_failure_with_its_fix(cli, standin, fault, check, fix):
    fault(standin)
    ran = cli("doctor", "--live")
    assert statuses(ran) == [*((name, "ok") for name in CHECKS[: CHECKS.index(check)]), (check, "FAILED")]
    assert ran.status == 1 and fix in ran.out


def test_wallet_faults_are_the_wallets(cli, standin, tmp_path, monkeypatch):
    wallet = standin.use_tls(tmp_path)
    monkeypatch.setenv("SELECT_AI_DB_CONNECT_STRING", wallet.alias)
    monkeypatch.setenv("SELECT_AI_WALLET_LOCATION", str(wallet.folder))
    assert statuses(cli("doctor"))[-1] == ("wallet", "FAILED")
    monkeypatch.setenv("SELECT_AI_WALLET_PASSWORD", wallet.password)
    assert cli("doctor").status == 0
    (wallet.folder / "ewallet.pem").unlink()
    assert statuses(cli("doctor"))[-1] == ("wallet", "FAILED")


def test_a_missing_keyring_is_only_a_warning(cli, standin):
    cli("connection", "add", "prod", "--user", standin.user, "--dsn", standin.dsn)
    ran = cli("doctor", "--connection", "prod", typed=f"{standin.password}\n")
    assert (ran.status, statuses(ran)[0]) == (0, ("keyring", "warning"))


@pytest.mark.parametrize("other_way", [False, True])
def test_live_reports_what_the_database_does_and_leaves_nothing(cli, standin, other_way):
    standin.update_replaces = standin.bare_action_overrides = standin.showprompt_stores = other_way
    standin.set_profile_attributes("GENAI", conversation=other_way)
    standin.all_profile_views = not other_way
    private = standin.add_conversation("PRIVATE", [("PRIVATE", "PRIVATE")])
    ran = cli("doctor", "--live")
    answers = answers_in(ran)
    assert ran.status == 0 and "model calls" in ran.err
    assert {status for _, status in statuses(ran)} == {"ok"}
    assert answers["An update with one key"].startswith("resets" if other_way else "keeps")
    assert answers["A chat prompt that starts with showsql"] == ("is not chat" if other_way else "stays chat")
    assert answers["Shared profiles (ALL_CLOUD_AI_PROFILES)"] == (
        "fails (ORA-00942)" if other_way else "can be listed"
    )
    assert answers["Deleting a prompt that is gone"] == "fails (ORA-20050)"
    assert answers["What showprompt stores"].startswith("what it returned" if other_way else "no turn")
    assert answers["Short-term memory with SELECT AI"].startswith("is used" if other_way else "could not")
    assert answers["Short-term memory with GENERATE"].startswith("is not used" if other_way else "could not")
    assert "RETENTION_DAYS NUMBER" in answers["Column types of the views"]
    assert answers["Conversation tags"] == "are not in the package"
    assert [conversation.id for conversation in standin.conversations()] == [private]
    assert len(standin.generations) <= MODEL_CALLS
    assert not {sent.action for sent in standin.generations} & {"runsql", "narrate"}
    assert not any(word in ran.out for word in ("PRIVATE", "CUSTOMERS", "GENAI", standin.dsn, "demo"))


@pytest.mark.parametrize(("deaf", "answer"), [(False, "leaves no turn"), (True, "still leaves its turn")])
async def test_live_tells_whether_an_interrupt_stops_a_call(cli, standin, monkeypatch, deaf, answer):
    standin.deaf, gate = deaf, standin.hold(unknowns.SLOW_PROMPT)
    monkeypatch.setattr(unknowns, "INTERRUPT_AFTER_SECONDS", 4)  # The prompt must have arrived by then.
    if not deaf:
        monkeypatch.setattr(unknowns, "WATCH_SECONDS", 1)
    running = asyncio.create_task(asyncio.to_thread(cli, "doctor", "--live"))
    await gate.arrived
    if deaf:  # Once the doctor has given the call up, and looks for its turn.
        await standin.until(lambda: "GENERATE" not in standin.statements[-1].sql)
        gate.release()
    assert answers_in(await running)["An interrupted call"].startswith(answer)
    assert standin.conversations() == []


def test_live_tidies_up_after_a_failure(cli, standin):
    standin.reply(None, error=(20401, "Authorization failed for URI - bearer://PRIVATE"))
    ran = cli("doctor", "--live")
    assert (ran.status, statuses(ran)[-1], standin.conversations()) == (1, ("generate", "FAILED"), [])
    assert "ORA-20401" in ran.out and "PRIVATE" not in ran.out


def test_local_mode(cli, local_model):
    ran = cli("doctor", "--local", "--live")
    assert (ran.status, statuses(ran)[-1]) == (0, ("drop", "ok"))
    assert cli("list", "--local", "--json").json == []
