"""The Oracle SQL functions that SQLite lacks or gets wrong, with their result types and limits."""

import calendar
import re
from datetime import UTC, datetime, timedelta
from decimal import ROUND_DOWN, ROUND_HALF_UP, Decimal

from tests.standin.errors import ora, unsupported
from tests.standin.schema import (
    CLOB,
    DATE,
    DAY,
    INTERVAL,
    NUMBER,
    RAW,
    TEXT,
    TIMESTAMP,
    ZONED,
    from_sqlite,
    instant,
    to_sqlite,
)

VARCHAR_BYTES = 4000
LIKE_FIRST = "the type of the first argument"
_FORMAT = {
    "YYYY": "%Y",
    "MONTH": "%B",
    "MON": "%b",
    "MM": "%m",
    "DD": "%d",
    "HH24": "%H",
    "MI": "%M",
    "SS": "%S",
    "FF6": "%f",
    "FF": "%f",
}


def _upper(text):
    """Oracle maps one character to one, so ß stays as it is."""
    if len(upper := text.upper()) == len(text):
        return upper
    return "".join(letter.upper() if len(letter.upper()) == 1 else letter for letter in text)


def _text(value):
    return value if isinstance(value, str) else str(from_sqlite(value, NUMBER))


def _varchar(value, code=6502, text="PL/SQL: numeric or value error: character string buffer too small"):
    if len(value.encode()) > VARCHAR_BYTES:
        raise ora(code, text)
    return value


def _substr(text, start, length=None):
    text = _text(text)
    start = int(max(start - 1, 0) if start >= 0 else len(text) + start)
    return None if start < 0 else text[start:][: length if length is None else max(int(length), 0)]


def _instr(text, part, start=1, occurrence=1):
    if start < 1:
        raise unsupported("searching backwards")
    at = int(start) - 2
    for _ in range(int(occurrence)):
        if (at := text.find(part, at + 1)) < 0:
            break
    return at + 1


def _lob_instr(text, pattern, *rest):
    if len(pattern.encode()) > 16383:
        raise ora(6502, "PL/SQL: numeric or value error")
    return _instr(text, pattern, *rest)


def _regex(pattern, flags=""):
    if len(pattern.encode()) > 512:
        raise ora(12733, "regular expression too long")
    try:
        return re.compile(pattern, sum({"i": re.I, "n": re.S, "m": re.M}.get(flag, 0) for flag in flags))
    except re.error:
        raise ora(12726, "invalid regular expression") from None


def _regexp_instr(text, pattern, start=1, occurrence=1, after=0, flags=""):
    for n, match in enumerate(_regex(pattern, flags).finditer(text, start - 1), 1):
        if n == occurrence:
            return match.span()[after] + 1
    return 0


def _strftime_format(mask):
    tokens = "|".join(_FORMAT)
    return re.sub(rf'"([^"]*)"|{tokens}', lambda m: m[1] or _FORMAT[m[0].upper()], mask, flags=re.I)


def _to_date(text, mask=None):
    try:
        if mask is None:
            return to_sqlite(datetime.fromisoformat(text))
        return to_sqlite(datetime.strptime(text, _strftime_format(mask)).replace(tzinfo=UTC))
    except ValueError:
        raise ora(1861, "literal does not match format string") from None


def _date_to_char(value, mask="DD-MON-YYYY"):
    return moment_to_char(instant(value), mask)


def moment_to_char(moment, mask="DD-MON-YYYY"):
    mask = re.sub("TZH:TZM", moment.isoformat()[-6:], mask, flags=re.I)
    return moment.strftime(_strftime_format(mask)).replace("Q", str((moment.month + 2) // 3))


def _to_char(value, mask=None):
    if mask:
        raise unsupported("number formats")
    return _varchar(_text(value), 22835, "Buffer too small for CLOB to CHAR or BLOB to RAW conversion")


def _to_number(value):
    try:
        return to_sqlite(Decimal(value))
    except ArithmeticError:
        raise ora(1722, "invalid number") from None


def _trunc_date(value, unit="DD"):
    day, unit = instant(value).date(), unit.upper()
    months = {"MM": 1, "MON": 1, "MONTH": 1, "Q": 3, "YYYY": 12, "YEAR": 12}.get(unit)
    if months:
        return to_sqlite(day.replace(month=day.month - (day.month - 1) % months, day=1))
    if unit != "DD":
        raise unsupported(f"the unit {unit}")
    return to_sqlite(day)


def _add_months(value, months):
    moment = instant(value)
    year, month = divmod(moment.year * 12 + moment.month - 1 + int(months), 12)
    return to_sqlite(
        moment.replace(year, month + 1, min(moment.day, calendar.monthrange(year, month + 1)[1]))
    )


def _rounding(mode):
    def rounded(value, places=0):
        return float(Decimal(_text(value)).quantize(Decimal(1).scaleb(-int(places)), mode))

    return rounded


def _divide(dividend, divisor):
    if not divisor:
        raise ora(1476, "divisor is equal to zero")
    return dividend / divisor


def _from_tz(value, zone):
    if zone.upper() not in ("UTC", "+00:00", "00:00", "+0:00", "0:00"):
        raise unsupported("time zones other than UTC")
    return value


def _pad(justify):
    return lambda text, width, fill=" ": justify(_text(text), int(width), fill)[: int(width)]


# Name: (result type, implementation). NULL in gives NULL out. Names ending in _ are the translator's own.
FUNCTIONS = {
    "LOWER": (LIKE_FIRST, str.lower),
    "UPPER": (LIKE_FIRST, _upper),
    "NLS_LOWER": (LIKE_FIRST, str.lower),
    "NLS_UPPER": (LIKE_FIRST, _upper),
    "SUBSTR": (LIKE_FIRST, _substr),
    "REPLACE": (LIKE_FIRST, lambda text, old, new="": text.replace(old, new)),
    "RPAD": (LIKE_FIRST, _pad(str.ljust)),
    "LPAD": (TEXT, _pad(str.rjust)),
    "CHR": (TEXT, chr),
    "LENGTH": (NUMBER, lambda text: len(_text(text))),
    "INSTR": (NUMBER, _instr),
    "REGEXP_LIKE": (NUMBER, lambda text, *pattern: bool(_regex(*pattern).search(text))),
    "REGEXP_INSTR": (NUMBER, _regexp_instr),
    "DBMS_LOB.INSTR": (NUMBER, _lob_instr),
    "DBMS_LOB.SUBSTR": (TEXT, lambda text, n=32767, at=1: _varchar(_substr(text, at, n)) if at > 0 else None),
    "DBMS_LOB.GETLENGTH": (NUMBER, lambda text: len(text.encode("utf-16-le")) // 2),
    "TO_CLOB": (CLOB, _text),
    "EMPTY_CLOB": (CLOB, lambda: None),
    "TO_CHAR": (TEXT, _to_char),
    "TO_NUMBER": (NUMBER, _to_number),
    "TO_DATE": (DATE, _to_date),
    "TO_TIMESTAMP": (TIMESTAMP, _to_date),
    "HEXTORAW": (RAW, bytes.fromhex),
    "SYS_EXTRACT_UTC": (TIMESTAMP, lambda value: value),
    "FROM_TZ": (ZONED, _from_tz),
    "ADD_MONTHS": (DATE, _add_months),
    "NUMTODSINTERVAL": (INTERVAL, lambda n, unit: to_sqlite(timedelta(**{f"{unit.lower()}s": float(n)}))),
    "ROUND": (NUMBER, _rounding(ROUND_HALF_UP)),
    "TRUNC": (LIKE_FIRST, _rounding(ROUND_DOWN)),
    "MOD": (NUMBER, lambda a, b: float(Decimal(_text(a)) % Decimal(_text(b))) if b else a),
    "GREATEST": (LIKE_FIRST, lambda *values: max(values)),
    "LEAST": (LIKE_FIRST, lambda *values: min(values)),
    "DIVIDE_": (NUMBER, _divide),
    "DATE_TO_CHAR_": (TEXT, _date_to_char),
    "TRUNC_DATE_": (DATE, _trunc_date),
    "EXTRACT_": (NUMBER, lambda unit, value: getattr(instant(value), unit.lower())),
    "DAYS_": (NUMBER, lambda value: value // DAY),
}
# These need the session, which supplies them. SLOW(seconds) is a stored function of the sales schema.
SESSION_FUNCTIONS = {
    "SYS_CONTEXT": TEXT,
    "SLOW": NUMBER,
    "DBMS_CLOUD_AI.GENERATE": CLOB,
    "DBMS_CLOUD_AI.CREATE_CONVERSATION": TEXT,
    "DBMS_CLOUD_AI.GET_CONVERSATION_ID": TEXT,
    "DBMS_CLOUD_AI.GET_PROFILE": TEXT,
}
RESULT_TYPES = {name: kind for name, (kind, _) in FUNCTIONS.items()} | SESSION_FUNCTIONS


def concatenate(*parts):
    """Unlike other operators, Oracle's || takes NULL for empty text."""
    return "".join(_text(part) for part in parts if part is not None)


def sqlite_name(name):
    return "ORA_" + name.replace(".", "_")
