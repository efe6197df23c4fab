import socket

import pytest
from hypothesis import given
from hypothesis import strategies as st

from selectai_tui.core.secrets import MASK, find_secrets, masked, uses_of
from tests.history.samples import armour, hexadecimal, jwt, key, key_body, password, upper

SECRETS = [
    ("CREATE USER app IDENTIFIED BY §;", "tiger"),
    ('alter user "App"\n  identified by "§" account unlock', "two words"),
    ("ALTER USER app IDENTIFIED BY &new REPLACE §", password()),
    ("create database link l connect to hr identified by § using 'prod'", password("#")),
    ("GRANT CONNECT TO app IDENTIFIED BY §", "manager"),
    ("ADMINISTER KEY MANAGEMENT SET KEYSTORE OPEN IDENTIFIED BY §;", password("_")),
    ("sqlplus scott/§@orcl", "tiger"),
    ("sqlplus -s system/§ as sysdba", password()),
    ("why does admin/§@sales_low fail?", password("#")),
    ("try app/§@10.0.0.12:1521/pdb", password()),
    ("jdbc:oracle:thin:hr/§@//db:1521/pdb", "welcome"),
    ("oracle+oracledb://app:§@db:1521/?service_name=x", password("!")),
    ("redis://:§@cache:6379", password("@")),
    ("Data Source=db;User Id=app;Password=§;", "sunshine"),
    ("export SELECT_AI_PASSWORD=§", "sunshine"),
    ("oracledb.connect(user='a', password='§')", "sunshine"),
    ("CREATE_CREDENTIAL('C', username => 'me', password => '§');", password(";")),
    ("CREATE_CREDENTIAL(private_key => '§', fingerprint => 'aa:bb')", key_body("")),
    ('{"client_secret": "§"}', key(32)),
    ("My password is §.", password("!")),
    ("the password for the ADMIN user is §, is it strong?", password()),
    ("**Password:** `§`", password()),
    ("CREATE PLUGGABLE DATABASE p ADMIN USER boss IDENTIFIED BY §", "oracle"),
    ("SQL> conn app/§\nConnected.", "hr"),
    ("db:\n  password: §\n", "bluewhale"),
    ("<password>§</password>", password()),
    ('DriverManager.getConnection(url, "scott", "§");', "tiger"),
    ("The wallet password I chose was § but it won't open", password()),
    ("数据库密码是§，帮我写连接串", password()),
    ("my OCI auth token is §", "aB3dE>;fGh(4iJ"),
    ("The console gave me: §", key(40)),
    ("Cookie: session=§", key(32)),
    ('ADMINISTER KEY MANAGEMENT SET KEYSTORE OPEN IDENTIFIED BY "§";', "sesame"),
    ("DBMS_CLOUD.CREATE_CREDENTIAL('C', 'me', '§')", "sesame"),
    (f"{armour('BEGIN')}\n§\nis that it?", key_body()),
    ("api key: §", hexadecimal(31) + "1"),
    ("curl -u admin:§ https://db/ords", password()),
    ("mysql -u root -p§ shop", password()),
    ("Authorization: Bearer §", key(40)),
    ("Authorization: Basic §", key(24)),
    ("use § please", key(48, "sk", "-")),
    ("use § please", key(90, "sk", "-ant-api03-")),
    ("use § please", key(35, "AI", "za")),
    ("use § please", key(36, "gh", "p_")),
    ("use § please", key(99, "sk", "_live_")),
    ("use § please", "AK" + "IA" + upper(16)),
    ("expired? §", jwt()),
    ("- a.pdf (https://objectstorage.example/p/§/n/ns/b/docs/o/a.pdf)", key(64)),
    ("https://b.s3.example/o?X-Amz-Expires=60&X-Amz-Signature=§", hexadecimal(64)),
    (f"{armour('BEGIN', 'ENCRYPTED ')}\n§\n{armour('END', 'ENCRYPTED ')}", key_body(lines=100)),
    (f'"{armour("BEGIN")}\\n§\\n{armour("END")}"', key_body("\\n")),
    (f"{armour('BEGIN', 'RSA ')}\r\nProc-Type: 4,ENCRYPTED\r\n\r\n§\r\n{armour('END')}", key_body("\r\n")),
    ("CREATE_CREDENTIAL(private_key => '§', fingerprint => 'aa:bb')", key_body()),
    ("CREATE_CREDENTIAL(private_key => '§', fingerprint => 'aa:bb')", key_body(" ").rstrip("=")),
    (f"> {armour('BEGIN')}\n> §\n> {armour('END')}", key_body("\n> ")),
    (f'"{armour("BEGIN")}\\n" +\n "§\\n" +\n "{armour("END")}"', key_body('\\n" +\n "')),
    ("Is § valid?", "MII" + "EvQIBADAN" + key_body()[12:]),
    ("https://x.adb.example/adb/p/§/data", key(64)),
    ("password => '§'", f"[{key(4)};{key(6)}+{key(7)})"),
    ("password => '§'", f":{key(18)}]"),
    ("postgresql://bob:§@db:5432/x", password("/")),
    ("My password is §", "Oracle19c"),
    ("login §", "Xq7Hmac93kLp"),
]

ORDINARY = [
    "How do I reset my password?",
    "The password is expired, and the token was revoked.",
    "A password is case-sensitive. The password must have 12 characters.",
    "Customers are identified by email, and orders are identified by order_id.",
    "CREATE USER app IDENTIFIED BY <password>;",
    "CREATE USER app IDENTIFIED BY your_password;",
    'ALTER USER app IDENTIFIED BY "&pw";',
    "ALTER USER app IDENTIFIED BY new_password;",
    "execute immediate 'alter user x identified by ' || p_new;",
    "sqlplus username/password@host",
    "postgresql://user:${DB_PASSWORD}@db/shop",
    "password = os.environ['DB_PASSWORD']",
    "password = getpass()",
    "password => '********'",
    "conversation 30C9DB6E-EA4D-AFBA-E063-9C6D46644B92",
    "The token is 30C9DB6E-EA4D-AFBA-E063-9C6D46644B92",
    "ORA-01017: invalid username/password; logon denied",
    "wrong password: ORA-01017",
    "uses: actions/checkout@v4 and aws/s3sync@1.2.0",
    "The primary key is customer_id2.",
    "max_tokens: 1024",
    "The outliers identified by model2 are in the north.",
    "The access token is base64-encoded.",
    "password: required",
    "call AbstractSingletonProxyFactoryBeanForOracle19c",
    "PASSWORD_LIFE_TIME=180",
    f"The file starts with {armour('BEGIN')} and is PKCS8.",
    "ocid1.tenancy.oc1..aaaaaaaa" + key(52).lower(),
    "commit " + hexadecimal(40),
    "Sales in Asia rose; see the task-management-and-resource-planning-overview page.",
    "password policy in Oracle19c vs Oracle23ai",
    "Use the login page on Windows11?",
    "Is my password stored with PBKDF2WithHmacSHA512?",
    "the secret to Q3-2026 growth",
    "The max token is 4096tokens",
    "password = '%(password)s' or password => '{{ vault.db | quote }}'",
    "https://registry.example:8443/package/@scope",
    "The certificate starts with " + "MIIDdzCCAl+gAwIBAgIE" + key(44),
    "private_key => '<private key>', or private_key = 'path/to/the/key'",
]


@pytest.mark.parametrize(("template", "secret"), SECRETS, ids=range(len(SECRETS)))
def test_a_secret_is_masked_whole_and_nothing_else_is(template, secret):
    assert masked(template.replace("§", secret)) == template.replace("§", MASK)


@pytest.mark.parametrize("text", ORDINARY, ids=range(len(ORDINARY)))
def test_ordinary_talk_is_no_secret(text):
    assert find_secrets(text) == []


@given(st.integers(3900, 4100), st.sampled_from(SECRETS))
def test_a_secret_is_found_anywhere_in_a_long_text(offset, sample):
    template, secret = sample
    before = "-" * offset + "\n"
    assert masked(before + template.replace("§", secret)) == before + template.replace("§", MASK)


@given(st.lists(st.sampled_from(["password", "=", " ", "'", "a/", "@", "eyJ", ".", "İ", "://", "x1"])))
def test_spans_are_ordered_and_inside_the_text(pieces):
    text = "".join(pieces)
    edges = [edge for secret in find_secrets(text) for edge in (secret.start, secret.end)]
    assert edges == sorted(set(edges))
    assert all(0 <= edge <= len(text) for edge in edges)


def test_no_key_is_checked_online(monkeypatch):
    monkeypatch.delattr(socket, "getaddrinfo")
    assert all(find_secrets(template.replace("§", secret)) for template, secret in SECRETS)


def test_a_password_that_is_a_word_is_known_only_where_it_is_used_as_one():
    text = "sales by region, as in sqlplus sales/sales@db"
    assert masked(text, uses_of("sales", text)) == f"sales by region, as in sqlplus sales/{MASK}@db"


@pytest.mark.parametrize("value", ["Zebra9", "xKqPzWmRtLvB", "Tiger_Lily_Q", "kT9(xq2Lp", "Ab3.Xy9zQ"])
def test_any_other_password_is_known_wherever_it_stands_alone(value):
    text = f"is {value} good, or {value}9?"
    assert masked(text, uses_of(value, text)) == f"is {MASK} good, or {value}9?"


def test_both_passwords_of_a_change_are_masked():
    shown = masked('alter user bob IDENTIFIED BY "a b#1" REPLACE Old_Pass99')
    assert shown == f'alter user bob IDENTIFIED BY "{MASK}" REPLACE {MASK}'
