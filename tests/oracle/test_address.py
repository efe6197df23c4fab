import oracledb
import pytest
from hypothesis import given
from hypothesis import strategies as st

from selectai_tui.backends.oracle.address import Address, read_address, read_proxy
from selectai_tui.backends.oracle.login import Login
from selectai_tui.core.errors import InvalidInput

CONSOLE = (
    "(description= (retry_count=20)(retry_delay=3)(address=(protocol=tcps)(port=1522)(host=db.example.com))"
    '(connect_data=(service_name=sales))(security=(ssl_server_cert_dn="CN=db, O=A (B), E=a@b")))'
)
ENTRY = """\
# Production
SALES, SALES.WORLD =
  (DESCRIPTION =
    (ADDRESS = (PROTOCOL = TCP)(HOST = db.example.com)(PORT = 1522))  # Primary (since May
    (CONNECT_DATA = (SERVICE_NAME = sales))
  )"""
# Each form, with the protocol, host, port and service or SID that the driver must read in it.
FORMS = {
    CONSOLE: ("tcps", "db.example.com", 1522, "sales"),
    CONSOLE.replace("example", "exam\r\n  ple"): ("tcps", "db.example.com", 1522, "sales"),
    f"sales_low = {CONSOLE}": ("tcps", "db.example.com", 1522, "sales"),
    "db.example.com/sales": ("tcp", "db.example.com", 1521, "sales"),
    "//db.example.com:1522/sales.world": ("tcp", "db.example.com", 1522, "sales.world"),
    "tcps://db.example.com:1522/sales?retry_count=2": ("tcps", "db.example.com", 1522, "sales"),
    "db.example.com:1522/sales:pooled": ("tcp", "db.example.com", 1522, "sales"),
    "[::1]:1522/sales": ("tcp", "::1", 1522, "sales"),
    "db.example.com:1522:ORCL": ("tcp", "db.example.com", 1522, "ORCL"),
    "db.example.com:1522": ("tcp", "db.example.com", 1522, None),
}
wrappers = st.sampled_from(["{}", '"{}"', "'{}'", "  {}\r\n", "\ufeff{}", "“{}”", '\n"{}";\n', "`{}`"])
passwords = st.text("abcXYZ019@/:#$!?=&(). é-", max_size=12).map(lambda text: f"Canary{text}9")


def as_the_driver_reads(dsn):
    params = oracledb.ConnectParams()
    params.parse_connect_string(dsn)
    return params.protocol, params.host, params.port, params.service_name or params.sid


@pytest.mark.parametrize(
    ("text", "place"), [*FORMS.items(), (ENTRY, ("tcp", "db.example.com", 1522, "sales"))]
)
def test_the_driver_reads_each_form(text, place):
    address = read_address(text)
    assert as_the_driver_reads(address.dsn) == place
    assert read_address(address.dsn) == address == Address(address.dsn)


@given(st.sampled_from([*FORMS, "sales_low"]), wrappers, st.sampled_from(["", "@", "jdbc:oracle:thin:@"]))
def test_what_surrounds_an_address_changes_nothing(form, wrapper, prefix):
    assert read_address(wrapper.format(prefix + form)) == read_address(form)


@given(st.sampled_from([*FORMS, "sales_low"]), wrappers, st.booleans(), st.booleans(), passwords)
def test_a_password_moves_out_of_every_form(form, wrapper, jdbc, quoted, password):
    written = f'"{password}"' if quoted else password
    address = read_address(wrapper.format(f"{'jdbc:oracle:thin:' * jdbc}scott/{written}@{form}"))
    assert address == Address(read_address(form).dsn, "scott", password)
    assert "Canary" not in repr(address)


@given(passwords, st.text(max_size=30))
def test_a_password_before_any_text_is_in_no_dsn_and_no_error(password, text):
    try:
        shown = repr(read_address(f"scott/{password}@{text}"))
    except InvalidInput as error:
        shown = error.report
    assert "Canary" not in shown


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("jdbc:oracle:thin:@sales_low?TNS_ADMIN=/my wallet", Address("sales_low", config_dir="/my wallet")),
        (r"jdbc:oracle:thin:@sales_low?TNS_ADMIN=C:\w@1", Address("sales_low", config_dir=r"C:\w@1")),
        ("jdbc:oracle:thin:@//db/s?user=scott&password=p@ss", Address("//db/s", "scott", "p@ss")),
        ("scott@db/s", Address("db/s", "scott")),
        (
            'tcps://db/s?wallet_location="/a&b"&pyo.wallet_password=x&retry_count=1',
            Address("tcps://db/s?retry_count=1", wallet_location="/a&b", wallet_password="x"),
        ),
        ("tcps://db/s?javax.net.ssl.keyStorePassword=x", Address("tcps://db/s")),
        (
            '(description=(address=(host=db))(security=(my_wallet_directory="C:\\W (x86)")))',
            Address("(description=(address=(host=db)))", wallet_location="C:\\W (x86)"),
        ),
    ],
)
def test_settings_move_to_their_fields(text, address):
    assert read_address(text) == address


@pytest.mark.parametrize(
    "text",
    [
        "",
        " \n",
        '""',
        "two words",
        "scott:Canary@db/s",
        "tcps://scott:Canary@db/s",
        CONSOLE[:-1],
        "x" * 20_001,
    ],
    ids=range(8),
)
def test_nonsense_is_refused_without_being_quoted(text):
    with pytest.raises(InvalidInput) as caught:
        read_address(text)
    assert "Canary" not in caught.value.report


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("proxy.example.com:8080", ("proxy.example.com", 8080)),
        (" http://proxy.example.com:3128/ ", ("proxy.example.com", 3128)),
        ("http://proxy.example.com", ("proxy.example.com", 80)),
    ],
)
def test_a_proxy_is_a_host_and_port_or_a_url(text, place):
    assert read_proxy(text) == place


@pytest.mark.parametrize("text", ["proxy", "proxy:port", ":80", "http://me:Canary@proxy:80"])
def test_a_bad_proxy_is_refused(text):
    with pytest.raises(InvalidInput) as caught:
        read_proxy(text)
    assert "Canary" not in caught.value.report


def test_a_login_shows_no_secret():
    assert "Canary" not in repr(Login("scott", "Canary", "scott/Canary@db", wallet_password="Canary"))
