"""What a secret looks like.

detect-secrets knows the shapes of vendors' keys. The rules here add what it lacks: Oracle's statements,
connect strings and links, newer model providers' keys, and passwords in prose.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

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
# Between the lines of a key: it may be quoted as in a mail, or be string literals that code joins.
_KEY_BREAK = r"""(?:\ \+\s|[\s>"'|]|\\[rn])"""
_KEY_BODY = (
    rf"(?P<key>[a-z0-9+/=]{{20,}}(?:{_KEY_BREAK}++"
    rf"(?:[a-z0-9+/=]{{20,}}|[a-z0-9+/]+=+|[a-z0-9+/]+(?={_KEY_BREAK}*-----|'(?![a-z]))))*)"
)
_PLACEHOLDER = re.compile(
    r"""[$&:%@]?(?:\{[^;+\#]*\} | <[^;+\#]*> | \[[^;+\#]*\] | \([^;+\#]*\)s?) | %\w+% | [$&:]&?[a-z_]+\d?
    | .*(?:x{4}|\*{3}|•|\.\.\.|…|\|\|).* | [\W_]*
    | .*(?:your|example|placeholder|redacted|change_?me|[_-]here).*
    | (?:(?:my|new|old|the|a|some|db|user|admin|strong|secure|wallet|api|access|auth)[ _-]?)*
      (?:pass(?:word|wd)?|pwd?|secret|token|key)
    | null | none | true | false | values | string | required | optional | expired | invalid | incorrect""",
    re.IGNORECASE | re.VERBOSE,
)
_CODE = re.compile(r"[\w.]+[(\[].*|[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+|(?:[~.]*/|\w+://|[A-Za-z]:\\).*")
_UUID = re.compile(r"[0-9A-F]{8}(?:-[0-9A-F]{4}){3}-[0-9A-F]{12}")
_TERM = re.compile(
    r"""(?:ORA|DPY|PLS)-\d.* | [a-z]*\d+-[a-z]+ | (?:SHA|AES|RSA)-?\d+ | (?:[QH]\d|FY)-?\d{2,4}
    | \d+(?:tokens|bits?|bytes|chars|characters|days|hours|minutes|seconds)""",
    re.VERBOSE,
)
_PRODUCT = re.compile(
    r"""(?i)(?:oracle|windows|ubuntu|debian|rhel|java|python|apex|postgres(?:ql)?|mysql|office|android)
    -?(?:\d\d?(?:\.\d+)*(?:[cgi]|ai)?|365) | (?:pbkdf2|hmac|argon2|oauth2)[\w-]*""",
    re.VERBOSE,
)


def is_real(value: str) -> bool:
    return len(value) > 1 and not _PLACEHOLDER.fullmatch(value)


def is_random(value: str) -> bool:
    """Unlike a word, a number, a piece of code or an Oracle id."""
    return (
        len(value) >= 6
        and is_real(value)
        and re.search("[A-Za-z]", value) is not None
        and re.search(r"[\d!#$%^@]", value) is not None
        and re.search(r"\s", value) is None
        and not any(pattern.fullmatch(value) for pattern in (_TERM, _CODE, _UUID))
    )


def _is_strong(value: str) -> bool:
    return is_random(value) and re.match(_STRONG, value) is not None


def _is_jumbled(value: str) -> bool:
    """Unlike a long name in camel case, it has many capitals."""
    return _is_strong(value) and sum(map(str.isupper, value)) > len(value) / 4


class _Rule(NamedTuple):
    """`pattern` runs only on text that holds one of the lower-case `cues`, which is far quicker to tell."""

    kind: str
    cues: tuple[str, ...]
    pattern: str
    accepts: Callable[[str], bool] = is_real


RULES = (
    _Rule(
        "private key",
        ("private key",),
        rf"PRIVATE KEY(?: BLOCK)?-----(?:{_KEY_BREAK}|[\w-]+: .*\n)*+{_KEY_BODY}",
        bool,
    ),
    _Rule(
        "private key",
        ("private_key",),
        rf"private_key\W{{1,40}}?['\"]\s*(?=[a-z0-9+/]{{40}}){_KEY_BODY}",
        bool,
    ),
    # How a private key's bytes begin, unlike a certificate's or a public key's.
    _Rule("private key", ("mii",), rf"(?-i:(?=MII\S{{3}}IBA[AD])){_KEY_BODY}", bool),
    _Rule("signed link", ("/p/",), r"/p/(?P<key>[\w+=-]{20,})/(?:n/|data\b)"),
    _Rule("signed link", ("sig=", "signature="), r"[?&;](?:sig|[\w-]*signature)=(?P<key>[\w%+/=-]{20,})"),
    _Rule(
        "API key",
        ("sk-", "aiza", "hf_", "gsk_", "xai-", "github_pat_"),
        r"(?<![\w-])(?P<key>(?-i:sk-|AIza|hf_|gsk_|xai-|github_pat_)(?=[\w-]*[a-z0-9]{16})[\w-]{30,})",
    ),
    _Rule("token", ("bearer ",), r"bearer +(?P<key>[\w.~+/=-]{16,})", is_random),
    _Rule("password", ("basic ",), r"authorization\W{1,6}basic +(?P<key>[a-z0-9+/=]{8,})"),
    _Rule(
        "password",
        ("identified",),
        r"(?:(?:create|alter|admin|set)\s+(?:user|role)(?:\s+if\s+not\s+exists)?|connect\s+to|grant\s[^;\n]{1,200}?\sto)"
        rf"\s+\S+\s+identified\s+(?:with\s+\w+\s+)?by\s+(?:values\s+)?{_VALUE}",
    ),
    _Rule("password", ("identified",), rf"(?-i:IDENTIFIED\s+BY)\s+{_VALUE}", is_random),
    _Rule(
        "password", ("identified",), rf"(?:wallet|keystore)\b[^;\n]{{0,80}}identified\s+by\s+(?=\S+;){_VALUE}"
    ),
    _Rule(
        "password",
        ("create_credential",),
        r"create_credential\s*\((?:\s*'[^'\n]*'\s*,){2}\s*'(?P<key>[^'\n]+)'\s*\)",
    ),
    _Rule("password", ("identified",), rf"identified\s+by\s+{_VALUE}", _is_strong),
    _Rule(
        "password",
        ("identified",),
        rf"""identified\s+by\s*(?:\\?"[^"\n]*"\s*|'[^'\n]*'\s*|\S+\s+)replace\b\s*{_VALUE}""",
    ),
    _Rule("password", ("@",), r"://[^\s:/@]*:(?P<key>[^\s/]+|(?!\d+/)[^\s@]{1,200})@[\w\[]"),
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
        is_random,
    ),
    _Rule(
        "password",
        ("@",),
        r"""(?<![\w/.@-])[a-z][\w$#]*+/(?P<key>"[^"\n]+"|[^\s/]+)@(?!v?\d+(?:\.\d+){0,2}(?![\d.])|sha256|latest)""",
        is_random,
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
    _Rule("token", ("cookie:",), r"\b\w*(?:session|sid|auth)\w*=(?P<key>[\w%.+/=-]{16,})", is_random),
    # Any word that looks like a password, shortly after the word for one.
    _Rule(
        "password",
        _PASSWORD_WORDS,
        rf"(?:{'|'.join(_PASSWORD_WORDS)})[^\n]{{0,50}}?(?<![!-~])(?P<bare>{_STRONG}[a-z0-9][!#-&(-_a-~]{{7,64}})",
        lambda value: _is_strong(value) and not _PRODUCT.fullmatch(value.rstrip("?:")),
    ),
    # A key with no prefix and no name. Lines of base64 are longer.
    _Rule("API key", ("",), r"""(?<![^\s"'`])(?P<key>[a-z0-9]{32,56})(?![^\s"'`.,])""", _is_jumbled),
    _Rule(
        "credential",
        _NAME_CUES,
        rf"""{_NAME}(?:\\?["']|\*\*)?(?: *(?:=>|:=|[=:])\**"""
        r"""|(?: (?:for|of|on|to)(?: \S+){1,4}?)? (?:is|was|to):?|(?= ))"""
        rf"\s*{_VALUE}",
        is_random,
    ),
)

# The cues of detect-secrets' plugins, by module and class. Its entropy plugins would flag every id.
PLUGINS = {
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
