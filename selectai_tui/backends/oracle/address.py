"""Whatever people paste as a database's address, turned into a connect string that the driver takes.

No error here quotes the text: any part of a misread address may be a password.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from selectai_tui.backends.oracle.tnsnames import without_comments
from selectai_tui.core.errors import InvalidInput

ADDRESS_LIMIT = 20_000

_NAME = r"[\w$#.-]+"
_HOST = r"(?:[\w.-]+|\[[0-9a-f:.]+\])"
_HOSTS = rf"{_HOST}(?::\d+)?(?:[,;]{_HOST}(?::\d+)?)*"
_ALIAS = re.compile(_NAME)
_JDBC = re.compile(r"jdbc:oracle:\w+:", re.I)
_ENTRY = re.compile(rf"{_NAME}(?:\s*,\s*{_NAME})*\s*=\s*")
_DESCRIPTOR = re.compile(r"\(\s*(?:description|address)\w*\s*=", re.I)
_SID = re.compile(rf"(?://)?({_HOST}):(\d+):({_NAME})", re.I)
_EASY = re.compile(rf"(?:(?:tcps?:)?//)?{_HOSTS}(?:/[\w$#.-]*(?::\w+)?(?:/{_NAME})?)?", re.I)
_CREDENTIALS = re.compile(r'("[^"]+"|[\w$#.\[\]-]*)(?:/(.*))?', re.S)
_SETTING = re.compile(r'\(\s*+([\w.]++)\s*+=(\s*+"[^"]*+"\s*+|[^()]*+)\)')
_FREE_TEXT_SETTING = re.compile(r"[?&][\w.]*(password|user|_dn|tns_admin|location|directory)=", re.I)
_QUOTED = re.compile(r'("[^"]*")')
# Settings that leave the connect string, and the field that each one goes to.
_FIELDS = {
    "user": "user",
    "password": "password",
    "tns_admin": "config_dir",
    "wallet_location": "wallet_location",
    "my_wallet_directory": "wallet_location",
    "wallet_password": "wallet_password",
}


@dataclass(frozen=True, slots=True)
class Address:
    """`dsn` never holds a password. The other fields are None unless the text named them."""

    dsn: str
    user: str | None = None
    password: str | None = field(default=None, repr=False)
    config_dir: str | None = None
    wallet_location: str | None = None
    wallet_password: str | None = field(default=None, repr=False)

    @property
    def is_alias(self) -> bool:
        return bool(_ALIAS.fullmatch(self.dsn))


def read_address(text: str) -> Address:
    if len(text) > ADDRESS_LIMIT:
        raise InvalidInput(f"The address is over {ADDRESS_LIMIT:,} characters.", "Paste one address only.")
    text = _unwrap(re.sub(r"(?m)^[ \t]*#.*$", "", text.lstrip("\ufeff")))
    if not text:
        raise InvalidInput("The address is empty.", "Give a connect string, or an alias from the wallet.")
    if jdbc := _JDBC.match(text):
        text = text[jdbc.end() :]
    # Both a password and an address may hold an @, so try each one, from the right.
    for at in [*(sign.start() for sign in re.finditer("@", text))][::-1][:20]:
        if (login := _CREDENTIALS.fullmatch(text[:at])) and not _FREE_TEXT_SETTING.search(text[:at]):
            found = {"user": login[1], "password": _unquote(login[2] or "")}
            if dsn := _read_dsn(_unwrap(text[at + 1 :]), found):
                return Address(dsn, **{name: value for name, value in found.items() if value})
    found = {}
    if dsn := _read_dsn(text, found):
        return Address(dsn, **{name: value for name, value in found.items() if value})
    raise InvalidInput(
        "The address is not in a form that Oracle uses, or part of it is missing.",
        "Give host:port/service, a whole (description=...) string, a JDBC URL or a tnsnames.ora alias.",
    )


def read_proxy(text: str) -> tuple[str, int]:
    """The host and port of an HTTPS proxy given as host:port or as a URL."""
    text = _unwrap(text)
    if "@" in text:
        raise InvalidInput(
            "The Oracle driver cannot log in to a proxy.", "Give a proxy that needs no user or password."
        )
    try:
        url = urlsplit(text if "//" in text else f"//{text}")
        host, port = url.hostname, url.port or {"http": 80, "https": 443}.get(url.scheme)
    except ValueError:
        host = port = None
    if not host or not port:
        raise InvalidInput("The proxy's address is not valid.", "Give it as host:port.")
    return host, port


def _read_dsn(text: str, found: dict[str, str]) -> str | None:
    """The connect string, or None if `text` is not one. Its private settings move to `found`."""
    if entry := _ENTRY.match(text):
        text = _unwrap(text[entry.end() :])
    if _DESCRIPTOR.match(text):
        return _read_descriptor(text, found)
    place, _, query = "".join(map(str.strip, text.splitlines())).partition("?")
    kept = []
    for setting in filter(None, re.findall(r'(?:"[^"]*"|[^&])*', query)):
        name, equals, value = setting.partition("=")
        if not equals:
            return None
        if not _take(name, value, found):
            kept.append(setting)
    if "@" in _QUOTED.sub("", "".join(kept)):  # The tail of a password, before an address with a mistake.
        return None
    if _ALIAS.fullmatch(place):
        return place
    if sid := _SID.fullmatch(place):
        host, port, name = sid.groups()
        address = f"(ADDRESS=(PROTOCOL=tcp)(HOST={host.strip('[]')})(PORT={port}))"
        return f"(DESCRIPTION={address}(CONNECT_DATA=(SID={name})))"
    if not _EASY.fullmatch(place):
        return None
    if "/" not in place.rpartition("//")[2]:
        place += "/"  # Else the driver takes it for an alias. The listener picks its default service.
    return f"{place}?{'&'.join(kept)}" if kept else place


def _read_descriptor(text: str, found: dict[str, str]) -> str | None:
    text = without_comments(text)
    text = _SETTING.sub(lambda setting: "" if _take(setting[1], setting[2], found) else setting[0], text)
    parts = _QUOTED.split(text)
    parts[::2] = ["".join(piece.strip() for piece in re.split(r"([()=\n])", part)) for part in parts[::2]]
    bare = "".join(parts[::2])
    if bare.count("(") != bare.count(")") or not bare.endswith(")"):
        return None
    return re.sub(r"(?i)\(security=\)", "", "".join(parts))


def _take(name: str, value: str, found: dict[str, str]) -> bool:
    """Whether this setting stays out of the connect string. JDBC and the driver prefix some names."""
    name = name.strip().lower().rpartition(".")[2]
    if name in _FIELDS:
        found[_FIELDS[name]] = _unquote(value.strip())
    return name in _FIELDS or name.endswith("password")


def _unquote(text: str) -> str:
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] == '"' else text


def _unwrap(text: str) -> str:
    """Without the spaces, quotes and closing punctuation that come along from code or a web page."""
    text = text.strip().rstrip(";,").rstrip()
    while len(text) > 1 and text[0] + text[-1] in ('""', "''", "``", "“”", "‘’"):
        text = text[1:-1].strip()
    return text
