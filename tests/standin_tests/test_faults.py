import asyncio
import ssl
import zipfile

import oracledb
import pytest

from tests.standin_tests.conftest import fails, start_asking


async def test_a_held_call_blocks_nobody_and_goes_on_when_released(standin, client):
    id, gate = client.create(), standin.hold("slow")
    connection, call = await start_asking(standin, "slow", id)
    await gate.arrived
    client.ask("quick", id)
    gate.release()
    await call
    assert [turn.prompt for turn in standin.turns(id)] == ["quick", "slow"]
    await connection.close()
    await standin.wait_for_connections(1)


@pytest.mark.parametrize(
    "sql", ["SELECT slow(60) FROM dual", "SELECT SUM(a.amount * b.amount) FROM order_lines a, order_lines b"]
)
async def test_a_slow_query_can_be_interrupted(standin, sql):
    async with oracledb.connect_async(**standin.login) as connection:
        call = asyncio.create_task(connection.fetchall(sql))
        await standin.until(lambda: standin.statements)
        connection.cancel()
        with fails("ORA-01013"):
            await call
        assert await connection.fetchall("SELECT 1 FROM dual") == [(1,)]


@pytest.mark.parametrize("deaf", [False, True])
async def test_only_a_deaf_server_stores_the_turn_of_a_client_that_has_gone(standin, deaf):
    standin.deaf = deaf
    id, gate = standin.add_conversation(), standin.hold()
    _, call = await start_asking(standin, "slow", id)
    await gate.arrived
    standin.cut()
    with fails("DPY-4011"):
        await call
    gate.release()
    await gate.finished
    assert len(standin.turns(id)) == deaf
    await standin.wait_for_connections(0)


@pytest.mark.parametrize(("when", "stored"), [("before", 0), ("after", 1)])
def test_hanging_up_before_or_after_storing(standin, client, when, stored):
    standin.reply("bye", hang_up=when)
    with fails("DPY-4011"):
        client.ask("bye", client.create())
    assert len(standin.turns()) == stored


def test_statement_faults_strike_once(standin, client):
    standin.fail_next("create_conv", 4031, "unable to allocate", skip=1)
    client.create()
    with fails("ORA-04031: unable to allocate"):
        client.create()
    standin.hang_up_next("create_conv", "after")
    with fails("DPY-4011"):
        client.create()
    assert len(standin.conversations()) == 2


def test_logins_are_counted_and_ten_failures_lock_the_account(standin):
    standin.expired = True
    with fails("ORA-28001"):
        oracledb.connect(**standin.login)
    for _ in range(10):
        with fails("ORA-01017"):
            oracledb.connect(**standin.login | {"password": "wrong"})
    with fails("ORA-28000"):
        oracledb.connect(**standin.login)
    standin.locked = standin.expired = False
    oracledb.connect(**standin.login).close()
    assert (standin.logins, standin.failed_logins) == (13, 12)


def test_an_old_password_verifier(standin):
    standin.old_verifier = True
    with fails("DPY-3015"):
        oracledb.connect(**standin.login)


def test_refusing_and_accepting_again(standin):
    standin.refuse()
    with fails("DPY-6005"):
        oracledb.connect(**standin.login)
    standin.accept()
    for standin.listener_error, code in ((12514, "DPY-6001"), (12506, "DPY-6000")):
        with fails(code):
            oracledb.connect(**standin.login)
    standin.listener_error = None
    oracledb.connect(**standin.login).close()


async def test_a_silent_server_answers_nothing(standin):
    standin.silent = True
    connecting = asyncio.ensure_future(oracledb.connect_async(**standin.login))
    await standin.wait_for_connections(1)
    assert (standin.round_trips, connecting.done()) == (0, False)
    standin.silent = False
    await (await connecting).close()


async def test_mutual_tls_needs_the_wallet(standin, tmp_path):
    wallet = standin.use_tls(tmp_path)
    assert {"ewallet.pem", "tnsnames.ora"} <= set(zipfile.ZipFile(wallet.zip).namelist())
    folder, login = str(wallet.folder), standin.login | {"dsn": wallet.alias}
    async with oracledb.connect_async(
        **login, config_dir=folder, wallet_location=folder, wallet_password=wallet.password
    ) as connection:
        assert await connection.fetchall("SELECT 1 FROM dual") == [(1,)]
    one_way = standin.login | {"dsn": f"tcps://{standin.dsn}"}
    with fails("DPY-6005|DPY-4011"):
        oracledb.connect(**one_way, ssl_context=ssl.create_default_context(cafile=wallet.ca_file))
    standin.use_tls(tmp_path, mutual=False)
    oracledb.connect(**one_way, ssl_context=ssl.create_default_context(cafile=wallet.ca_file)).close()
