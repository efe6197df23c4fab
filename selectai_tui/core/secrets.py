"""Finding and masking likely secrets. Nothing is ever checked online.

detect-secrets knows the shapes of vendors' keys. The rules here add what it lacks: Oracle's statements,
connect strings and links, newer model providers' keys, and passwords in prose.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from itertools import islice
from typing import NamedTuple

MASK = "••••••••"

# Patterns see a window at a time, so that no text makes one of them slow.
_WINDOW, _OVERLAP = 4000, 600
_ECHOES = 100  # How many different secrets of one turn are looked for in the rest of it.

_VALUE = (
    r"""(?:\\?"(?P<double>[^"\n\\]{1,4000})\\?"|'(?P<single>[^'\n]{1,4000})'"""
    r"""|`?(?P<bare>[^\s"'`;]{1,4000}))"""
)
_PASSWORD_WORDS = (
    *("passw", "passphrase", "pwd", "creds", "login", "auth token", "kennwort", "mot de passe"),
    *("contraseña", "senha", "пароль", "密码", "密碼", "パスワード", "비밀번호"),
)
_KEYS = ("api", "access", "secret", "private", "account", "auth", "license", "subscription", "encryption")
_NAME = rf"(?:pass(?:word|wd|phrase)|pwd|_pass|secret|token|(?:{'|'.join(_KEYS)})[ _-]?key)"
_NAME_CUES = (
    *("passw", "passphrase", "pwd", "_pass", "secret", "token", "_key", "-key"),
    *(f"{kind}{gap}key" for kind in _KEYS for gap in ("", " ")),
)
_STRONG = r"(?-i:(?=[!-~]{0,64}[a-z])(?=[!-~]{0,64}[A-Z])(?=[!-~]{0,64}\d))"
_TOOLS = r"(?:sqlplus|sqlcl|sqlldr|sql|expdp|impdp|rman|target|conn|connect)(?: +-\w+)* +|userid=|thin:"
_PLACEHOLDER = re.compile(
    r"""[$&:%@{<\[(].*[}>\])%] | [$&:]&?[a-z_]+\d? | .*(?:x{4}|\*{3}|•|\.\.\.|…|\|\|).* | [\W_]*
    | .*(?:your|example|placeholder|redacted|change_?me|[_-]here).*
    | (?:(?:my|new|old|the|a|some|db|user|admin|strong|secure|wallet|api|access|auth)[ _-]?)*
      (?:pass(?:word|wd)?|pwd?|secret|token|key)
    | null | none | true | false | values | string | required | optional | expired | invalid | incorrect""",
    re.IGNORECASE | re.VERBOSE,
)
_CODE = re.compile(r"[\w.]+[(\[].*|[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+|(?:[~.]*/|\w+://|[A-Za-z]:\\).*")
_UUID = re.compile(r"[0-9A-F]{8}(?:-[0-9A-F]{4}){3}-[0-9A-F]{12}")
_REST_OF_KEY = re.compile(r"[\w-]*")


class Secret(NamedTuple):
    start: int
    end: int
    kind: str


def _real(value: str) -> bool:
    return len(value) > 1 and not _PLACEHOLDER.fullmatch(value)


def _random(value: str) -> bool:
    """Unlike a word, a number, a piece of code or an Oracle id."""
    return (
        len(value) >= 6
        and _real(value)
        and re.search("[A-Za-z]", value) is not None
        and re.search(r"[\d!#$%^@]", value) is not None
        and re.search(r"\s|^(?:ORA|DPY|PLS)-\d|^[a-z]*\d+-[a-z]+$|^(?:SHA|AES|RSA)-?\d+$", value) is None
        and not _CODE.fullmatch(value)
        and not _UUID.fullmatch(value)
    )


def _strong(value: str) -> bool:
    return _random(value) and re.match(_STRONG, value) is not None


def _jumbled(value: str) -> bool:
    """Unlike a long name in camel case, it has many capitals."""
    return _strong(value) and sum(map(str.isupper, value)) > len(value) / 4


class _Rule(NamedTuple):
    """`pattern` runs only on text that holds one of the lower-case `cues`, which is far quicker to tell."""

    kind: str
    cues: tuple[str, ...]
    pattern: str
    accepts: Callable[[str], bool] = _real


_RULES = (
    _Rule(
        "private key",
        ("private key",),
        r"PRIVATE KEY(?: BLOCK)?-----(?:\s|\\n|[\w-]+: .*\n)*+"
        r"(?P<key>[a-z0-9+/=]{20,}(?:(?:\s|\\r|\\n)+(?:[a-z0-9+/=]{20,}|[a-z0-9+/]+=+|[a-z0-9+/]+(?=(?:\s|\\[rn])*-----)))*)",
        bool,
    ),
    _Rule("signed link", ("/p/",), r"/p/(?P<key>[\w+=-]{20,})/n/"),
    _Rule("signed link", ("sig=", "signature="), r"[?&;](?:sig|[\w-]*signature)=(?P<key>[\w%+/=-]{20,})"),
    _Rule(
        "API key",
        ("sk-", "aiza", "hf_", "gsk_", "xai-", "github_pat_"),
        r"(?<![\w-])(?P<key>(?-i:sk-|AIza|hf_|gsk_|xai-|github_pat_)(?=[\w-]*[a-z0-9]{16})[\w-]{30,})",
    ),
    _Rule("token", ("bearer ",), r"bearer +(?P<key>[\w.~+/=-]{16,})", _random),
    _Rule("password", ("basic ",), r"authorization\W{1,6}basic +(?P<key>[a-z0-9+/=]{8,})"),
    _Rule(
        "password",
        ("identified",),
        r"(?:(?:create|alter|admin|set)\s+(?:user|role)(?:\s+if\s+not\s+exists)?|connect\s+to|grant\s[^;\n]{1,200}?\sto)"
        rf"\s+\S+\s+identified\s+(?:with\s+\w+\s+)?by\s+(?:values\s+)?{_VALUE}",
    ),
    _Rule("password", ("identified",), rf"(?-i:IDENTIFIED\s+BY)\s+{_VALUE}", _random),
    _Rule(
        "password", ("identified",), rf"(?:wallet|keystore)\b[^;\n]{{0,80}}identified\s+by\s+(?=\S+;){_VALUE}"
    ),
    _Rule(
        "password",
        ("create_credential",),
        r"create_credential\s*\((?:\s*'[^'\n]*'\s*,){2}\s*'(?P<key>[^'\n]+)'\s*\)",
    ),
    _Rule("password", ("identified",), rf"identified\s+by\s+{_VALUE}", _strong),
    _Rule(
        "password",
        ("identified",),
        rf"""identified\s+by\s*(?:\\?"[^"\n]*"\s*|'[^'\n]*'\s*|\S+\s+)replace\b\s*{_VALUE}""",
    ),
    _Rule("password", ("@",), r"://[^\s:/@]*:(?P<key>[^\s/]+)@[\w\[]"),
    _Rule("password", ("@",), rf"""\b(?:{_TOOLS})["']?[\w$#]+/(?P<key>"[^"\n]+"|[^\s/]+)@"""),
    _Rule(
        "password",
        ("sqlplus", "conn"),
        r"(?:sqlplus(?: +-\w+)*|(?:> |\n|^)conn(?:ect)?) +[\w$#]+/(?P<key>[^\s/@`;]+)",
    ),
    _Rule(
        "password",
        ("sql ", "sqlplus", "sqlcl", "sqlldr", "conn", "pdp "),
        rf"\b(?:{_TOOLS})[\w$#]+/(?P<key>[^\s/@`]+)",
        _random,
    ),
    _Rule(
        "password",
        ("@",),
        r"""(?<![\w/.@-])[a-z][\w$#]*+/(?P<key>"[^"\n]+"|[^\s/]+)@(?!v?\d+(?:\.\d+){0,2}(?![\d.])|sha256|latest)""",
        _random,
    ),
    _Rule("password", ("curl ",), r"""\s(?:-u|--user) +["']?[^\s:]+:(?P<key>[^\s"']+)"""),
    _Rule("password", ("mysql",), rf"mysql\w* [^\n]{{0,200}}?(?<= )(?-i:-p){_VALUE}"),
    # A quoted value, or one in a connect string or an environment file, may be a plain word.
    _Rule(
        "password", ("passw", "pwd"), rf"""(?:password|passwd|pwd)["']? *(?:=>|:=|[=:]) *(?=["']){_VALUE}"""
    ),
    _Rule("password", ("passw", "pwd"), r"(?:; ?(?:password|pwd)|(?-i:PASSWORD|_PWD))=(?P<key>[^\s;\"'`]+)"),
    _Rule("password", ("passw",), r"(?m)^ *[\w.-]*password(?:=|: )(?P<key>[a-z]{6,})\r?$"),
    _Rule("password", ("password>",), r"<[\w:-]*password>(?P<key>[^<\n]+)</"),
    _Rule("password", ("getconnection(",), r"""getConnection\([^,\n]+,[^,\n]+,\s*"(?P<key>[^"\n]+)"\)"""),
    _Rule("token", ("cookie:",), r"\b\w*(?:session|sid|auth)\w*=(?P<key>[\w%.+/=-]{16,})", _random),
    # Any word that looks like a password, shortly after the word for one.
    _Rule(
        "password",
        _PASSWORD_WORDS,
        rf"(?:{'|'.join(_PASSWORD_WORDS)})[^\n]{{0,50}}?(?<![!-~])(?P<bare>{_STRONG}[a-z0-9][!#-&(-_a-~]{{7,64}})",
        _strong,
    ),
    # A key with no prefix and no name. Lines of base64 are longer.
    _Rule("API key", ("",), r"""(?<![^\s"'`])(?P<key>[a-z0-9]{32,56})(?![^\s"'`.,])""", _jumbled),
    _Rule(
        "credential",
        _NAME_CUES,
        rf"""{_NAME}(?:\\?["']|\*\*)?(?: *(?:=>|:=|[=:])\**"""
        r"""|(?: (?:for|of|on|to)(?: \S+){1,4}?)? (?:is|was|to):?|(?= ))"""
        rf"\s*{_VALUE}",
        _random,
    ),
)

# The cues of detect-secrets' plugins, by module and class. Its entropy plugins would flag every id.
_PLUGINS = {
    "artifactory.ArtifactoryDetector": ("akcp",),
    "aws.AWSKeyDetector": ("akia", "asia", "aws"),
    "azure_storage_key.AzureStorageKeyDetector": ("accountkey=",),
    "discord.DiscordBotTokenDetector": ("discord",),
    "github_token.GitHubTokenDetector": ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"),
    "gitlab_token.GitLabTokenDetector": ("glpat-", "gldt-", "glrt-", "glptt-", "gloas-", "glcbt-"),
    "jwt.JwtTokenDetector": ("eyj",),
    "mailchimp.MailchimpDetector": ("-us",),
    "npm.NpmDetector": ("_authtoken",),
    "pypi_token.PypiTokenDetector": ("pypi-age",),
    "sendgrid.SendGridDetector": ("sg.",),
    "slack.SlackDetector": ("xox", "hooks.slack"),
    "square_oauth.SquareOAuthDetector": ("sq0csp-",),
    "stripe.StripeDetector": ("k_live_",),
    "telegram_token.TelegramBotTokenDetector": (":aa",),
    "twilio.TwilioKeyDetector": ("twilio",),
}
_CUES = {cue for cues in (*_PLUGINS.values(), *(rule.cues for rule in _RULES)) for cue in cues}


def find_secrets(text: str) -> list[Secret]:
    """In order, and without overlaps. Slow the first time and on long texts: call it in a thread."""
    return _merged([secret for start in range(0, len(text), _WINDOW) for secret in _in_window(text, start)])


def find_together(*texts: str) -> list[list[Secret]]:
    """The secrets of each text. One that is recognised anywhere counts everywhere: models echo them."""
    found = [find_secrets(text) for text in texts]
    known = {
        text[start:end]: kind for text, own in zip(texts, found, strict=True) for start, end, kind in own
    }
    for value, kind in islice(known.items(), _ECHOES):
        if len(value) > 3:
            for text, own in zip(texts, found, strict=True):
                own += (Secret(*echo.span(), kind) for echo in re.finditer(re.escape(value), text))
    return list(map(_merged, found))


def masked(text: str, secrets: list[Secret] | None = None) -> str:
    """`secrets` saves looking for them again."""
    parts: list[str] = []
    shown_from = 0
    for secret in find_together(text)[0] if secrets is None else secrets:
        parts += text[shown_from : secret.start], MASK
        shown_from = secret.end
    return "".join(parts) + text[shown_from:]


def masked_together(*texts: str) -> list[str]:
    return list(map(masked, texts, find_together(*texts)))


def _merged(found: list[Secret]) -> list[Secret]:
    merged: list[Secret] = []
    for secret in sorted(found, key=lambda secret: secret.start):
        if merged and secret.start <= merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(secret.end, merged[-1].end))
        else:
            merged.append(secret)
    return merged


def _in_window(text: str, start: int) -> Iterator[Secret]:
    window = text[start : start + _WINDOW + _OVERLAP].lower()
    cues = {cue for cue in _CUES if cue in window}
    for rule in _RULES:
        if not cues.isdisjoint(rule.cues):
            for match in _matches(re.compile(rule.pattern, re.IGNORECASE), text, start):
                group = match.lastgroup or 0
                value = match[group].rstrip(".,);") if group == "bare" else match[group]
                if rule.accepts(value):
                    yield Secret(match.start(group), match.start(group) + len(value), rule.kind)
    for plugin, plugin_cues in _PLUGINS.items():
        if not cues.isdisjoint(plugin_cues):
            for pattern in _plugin_patterns(plugin):
                for match in _matches(pattern, text, start):
                    # Some patterns match only the start of a key.
                    rest = _REST_OF_KEY.match(text, match.end())
                    if rest and _real(text[match.start() : rest.end()]):
                        yield Secret(match.start(), rest.end(), "API key")


def _matches(pattern: re.Pattern[str], text: str, start: int) -> Iterator[re.Match[str]]:
    """The matches that begin in this window, each at its full length."""
    for match in pattern.finditer(text, start, start + _WINDOW + _OVERLAP):
        if match.start() < start + _WINDOW and (whole := pattern.match(text, match.start())):
            yield whole


@cache
def _plugin_patterns(plugin: str) -> tuple[re.Pattern[str], ...]:
    module, name = plugin.split(".")
    return tuple(getattr(import_module(f"detect_secrets.plugins.{module}"), name).denylist)
