import asyncio
import socket
import tempfile
import threading
import traceback
from contextlib import suppress

import pytest

from selectai_tui.backends.oracle import logins
from selectai_tui.backends.oracle.backend import open_oracle
from selectai_tui.backends.oracle.login import Login
from selectai_tui.core.errors import (
    ConnectFailed,
    FileProblem,
    InvalidInput,
    LoginRejected,
    WalletPasswordProblem,
)
from selectai_tui.core.records import Attributes
from tests.oracle.conftest import ask, failure


async def test_a_lone_caller_logs_in_once(standin, backend):
    await backend.list_conversations()
    await backend.list_profiles()
    assert await ask(backend, "hi", await backend.create_conversation(Attributes())) == "echo: hi"
    assert standin.logins == 1


async def test_after_warming_up_a_send_needs_no_login(standin, warm):
    await warm.warm_up()
    await ask(warm, "hi", await warm.create_conversation(Attributes()))
    await warm.list_conversations()
    assert standin.logins == 2
    assert len({statement.sid for statement in standin.statements}) == 2
    assert all(statement.autocommit for statement in standin.statements)
    assert [(s.tags["program"], s.tags["module"]) for s in standin.sessions] == [("selectai-tui",) * 2] * 2


async def test_the_address_may_hold_the_credentials(standin, connect):
    backend = await connect(
        user="", password="", dsn=f"jdbc:oracle:thin:demo/{standin.password}@//{standin.dsn}"
    )
    assert await backend.list_conversations() == []


@pytest.mark.parametrize("ending", [":ORCL", ""])
async def test_a_sid_and_a_bare_port(standin, connect, ending):
    backend = await connect(dsn=f"127.0.0.1:{standin.port}{ending}")
    assert await backend.list_conversations() == []


async def test_a_wrong_password_is_tried_once_and_shown_nowhere(standin, connect):
    secret = "-".join(("CANARY", "123"))
    error = await failure(LoginRejected, connect(password=secret, dsn=f"demo/{secret}@{standin.dsn}"))
    assert standin.logins == 1
    trace = traceback.TracebackException.from_exception(error, capture_locals=True)
    frames = [frame.locals for frame in trace.stack if "selectai_tui" in frame.filename]
    assert frames and secret not in f"{error.report} {error!r} {frames}"
    await standin.wait_for_connections(0)


@pytest.mark.parametrize("password", ["", "CANARY\udc80"], ids=["empty", "stray byte"])
async def test_an_unusable_password_is_not_sent(standin, connect, password):
    error = await failure(InvalidInput, connect(password=password))
    assert "CANARY" not in error.report and standin.logins == 0


@pytest.mark.parametrize("first", ["pool", "reader", "session"])
async def test_a_password_that_changes_later_is_tried_once(standin, warm, first):
    standin.password = "changed"
    standin.cut()
    await standin.wait_for_connections(0)
    calls = {"pool": lambda: ask(warm, "hi"), "reader": warm.list_conversations, "session": warm.open_session}
    await asyncio.gather(*(failure(LoginRejected, call()) for call in [calls[first], *calls.values()] * 2))
    assert (standin.failed_logins, standin.generations) == (1, [])


@pytest.mark.parametrize(
    ("switch", "value", "kind", "words"),
    [
        ("locked", True, LoginRejected, "ALTER USER demo ACCOUNT UNLOCK"),
        ("expired", True, LoginRejected, "has expired"),
        ("login_error", (18, "maximum number of sessions exceeded"), ConnectFailed, "no session free"),
        ("old_verifier", True, ConnectFailed, "newer verifier"),
        ("listener_error", 12514, ConnectFailed, "Check the service name"),
        ("listener_error", 12506, ConnectFailed, "access list"),
    ],
)
async def test_each_refusal_is_explained(standin, connect, switch, value, kind, words):
    setattr(standin, switch, value)
    error = await failure(kind, connect())
    assert words in str(error) and error.details


async def test_a_refusal_does_not_wait_for_the_descriptors_retries(standin, connect):
    standin.refuse()
    dsn = f"(description=(retry_count=20)(retry_delay=600)(address=(host=127.0.0.1)(port={standin.port}))"
    error = await failure(ConnectFailed, connect(dsn=f"{dsn}(connect_data=(service_name=demo)))"))
    assert error.title == "The database could not be reached."


async def test_a_silent_host_can_be_cancelled(standin, connect):
    standin.silent = True
    opening = asyncio.create_task(connect())
    await standin.wait_for_connections(1)
    opening.cancel()
    await asyncio.wait([opening])
    assert opening.cancelled()
    await standin.wait_for_connections(0)


async def test_a_login_that_hangs_in_the_pool_times_out_and_the_pool_recovers(standin, backend, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(logins, "LOGIN_SECONDS", 0.1)
        standin.silent = True
        assert "did not answer" in (await failure(ConnectFailed, backend.warm_up())).title
    await standin.wait_for_connections(1)
    standin.silent = False
    await backend.warm_up()
    assert await ask(backend, "hi") == "echo: hi"


class Resolver:
    """Stands for DNS: it knows db.test, and answers only while `open` is set."""

    def __init__(self):
        self.asked, self.open, self.threads = threading.Event(), threading.Event(), []
        self.open.set()
        self._real = socket.getaddrinfo

    def __call__(self, host, *args, **options):
        self.threads.append(threading.current_thread())
        self.asked.set()
        self.open.wait(10)
        if host != "db.test":
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return self._real("127.0.0.1", *args, **options)


@pytest.fixture
def resolver(monkeypatch):
    monkeypatch.setattr(socket, "getaddrinfo", resolver := Resolver())
    yield resolver
    resolver.open.set()


async def test_names_are_looked_up_off_the_loop_and_one_good_host_is_enough(standin, connect, resolver):
    backend = await connect(dsn=f"gone.test,db.test:{standin.port}/demo")
    await backend.warm_up()
    assert len(resolver.threads) == 4 and all(thread.daemon for thread in resolver.threads)


async def test_slow_dns_can_be_cancelled(standin, connect, resolver):
    resolver.open.clear()
    opening = asyncio.create_task(connect(dsn=f"db.test:{standin.port}/demo"))
    await asyncio.to_thread(resolver.asked.wait)
    opening.cancel()
    await asyncio.wait([opening])
    assert opening.cancelled() and standin.logins == 0


async def test_an_unknown_host_is_named(connect, resolver):
    assert "gone.test was not found" in (await failure(ConnectFailed, connect(dsn="gone.test/demo"))).title


@pytest.mark.parametrize("form", ["folder", "zip", "descriptor", "jdbc", "easy", "TNS_ADMIN"])
async def test_mutual_tls(standin, connect, wallet, form, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    if form == "TNS_ADMIN":
        monkeypatch.setenv(form, str(wallet.folder))
    login = {
        "folder": {"dsn": "DEMO_LOW", "wallet": wallet.folder},
        "zip": {"dsn": wallet.alias, "wallet": str(wallet.zip)},
        "descriptor": {"dsn": wallet.descriptor, "wallet": wallet.zip},
        "jdbc": {"dsn": f"jdbc:oracle:thin:@demo_low?TNS_ADMIN={wallet.folder}"},
        "easy": {"dsn": f"tcps://{standin.dsn}?wallet_location={wallet.folder}"},
        "TNS_ADMIN": {"dsn": wallet.alias},
    }[form]
    backend = await connect(wallet_password=wallet.password, **login)
    assert not list(scratch.iterdir())
    await backend.warm_up()
    assert await ask(backend, "hi") == "echo: hi"
    await backend.close()
    await standin.wait_for_connections(0)


async def test_one_way_tls_needs_a_trusted_certificate_and_no_wallet(standin, connect, tmp_path, monkeypatch):
    files = standin.use_tls(tmp_path, mutual=False)
    assert "not trusted" in (await failure(ConnectFailed, connect(dsn=files.descriptor))).title
    monkeypatch.setenv("SSL_CERT_FILE", str(files.ca_file))
    assert await (await connect(dsn=files.descriptor)).list_conversations() == []


async def test_the_certificate_must_name_the_host(standin, connect, wallet, resolver):
    login = {"wallet": wallet.zip, "wallet_password": wallet.password}
    error = await failure(ConnectFailed, connect(dsn=f"tcps://db.test:{standin.port}/demo", **login))
    assert "another host's" in error.title and standin.logins == 0


async def test_a_server_that_wants_a_wallet_says_so(connect, wallet, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(wallet.ca_file))
    assert "wallet" in (await failure(ConnectFailed, connect(dsn=wallet.descriptor))).remedy


@pytest.mark.parametrize(("password", "words"), [(None, "needs its password"), ("CANARY", "is wrong")])
async def test_a_wallet_password_problem_is_named_and_never_prompts(
    standin, connect, wallet, capfd, password, words
):
    call = connect(dsn=wallet.alias, wallet=wallet.zip, wallet_password=password)
    error = await failure(WalletPasswordProblem, call)
    assert words in error.title and "CANARY" not in error.report
    assert capfd.readouterr() == ("", "") and standin.logins == 0


async def test_what_a_wallet_lacks_is_named(connect, wallet):
    login = {"wallet": wallet.folder, "wallet_password": wallet.password}
    assert "demo_low, demo_high" in (await failure(ConnectFailed, connect(dsn="typo", **login))).remedy
    assert "TNS_ADMIN" in (await failure(ConnectFailed, connect(dsn=wallet.alias))).remedy
    (wallet.folder / "ewallet.pem").write_text("not a certificate")
    assert "damaged" in (await failure(FileProblem, connect(dsn=wallet.alias, **login))).title
    (wallet.folder / "ewallet.pem").unlink()
    assert "no ewallet.pem" in (await failure(FileProblem, connect(dsn=wallet.alias, **login))).title


class Proxy:
    """A CONNECT proxy that tunnels to the stand-in alone."""

    def __init__(self, port):
        self.port, self.status, self.targets = port, 200, []

    async def serve(self, reader, writer):
        self.targets.append((await reader.readuntil(b"\r\n\r\n")).split()[1].decode())
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self.port)
        writer.write(f"HTTP/1.1 {self.status} Answer\r\n\r\n".encode())
        await asyncio.gather(self.relay(reader, far_writer), self.relay(far_reader, writer))

    async def relay(self, reader, writer):
        with suppress(OSError, asyncio.CancelledError):
            while data := await reader.read(65536):
                writer.write(data)
        writer.close()


@pytest.fixture
async def proxy(standin):
    proxy = Proxy(standin.port)
    server = await asyncio.start_server(proxy.serve, "127.0.0.1", 0)
    proxy.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
    yield proxy
    server.close()


async def test_an_https_proxy_carries_every_connection(standin, connect, wallet, proxy):
    login = {
        "dsn": wallet.alias,
        "wallet": wallet.zip,
        "wallet_password": wallet.password,
        "proxy": proxy.url,
    }
    backend = await connect(**login)
    await backend.warm_up()
    assert await ask(backend, "hi") == "echo: hi"
    assert proxy.targets == [f"127.0.0.1:{standin.port}"] * 2
    proxy.status = 403
    assert "proxy refused" in (await failure(ConnectFailed, connect(**login))).title


async def test_a_proxy_needs_tls(connect, proxy):
    assert "only with TLS" in (await failure(ConnectFailed, connect(proxy=proxy.url))).title


async def test_closing_in_the_middle_of_a_login_logs_nothing(standin, caplog):
    for passes in range(0, 120, 3):
        backend = await open_oracle(Login(**standin.login))
        warming = asyncio.create_task(backend.warm_up())
        await standin.wait_for_connections(2)
        for _ in range(passes):
            await asyncio.sleep(0)
        await backend.close()
        await asyncio.gather(warming, return_exceptions=True)
        standin.cut()
        await standin.wait_for_connections(0)
    assert [record.getMessage() for record in caplog.records if record.name == "asyncio"] == []


async def test_a_call_during_the_warm_up_takes_its_line(standin, backend):
    gate = standin.hold_next("user_cloud_ai_conversations")
    listing = asyncio.create_task(backend.list_conversations())
    await gate.arrived
    await asyncio.gather(backend.warm_up(), backend.warm_up(), backend.create_conversation(Attributes()))
    gate.release()
    await listing
    assert standin.logins == 2
