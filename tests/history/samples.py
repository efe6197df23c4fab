"""Secrets are built at run time, so that the repository holds nothing shaped like a key."""

import base64
import json
import random
import string

_random = random.Random(5)


def chars(count, alphabet=string.ascii_letters + string.digits):
    return "".join(_random.choices(alphabet, k=count))


def key(count, *prefix):
    return "".join(prefix) + chars(count - 1) + "7"


def upper(count):
    return chars(count, string.ascii_uppercase + "234567")


def hexadecimal(count):
    return chars(count, "0123456789abcdef")


def password(symbol=""):
    return _random.choice(["Harbor", "Maple", "Quartz", "Violet"]) + symbol + chars(4, string.digits) + "q"


def jwt():
    parts = json.dumps({"alg": "RS256"}), json.dumps({"sub": chars(20)}), chars(40)
    return ".".join(base64.urlsafe_b64encode(part.encode()).decode().rstrip("=") for part in parts)


def key_body(separator="\n", lines=6):
    return separator.join(["MII" + chars(61), *(chars(64) for _ in range(lines)), chars(10) + "=="])


def armour(edge, kind=""):
    return f"-----{edge} {kind}PRIVATE " + "KEY-----"
