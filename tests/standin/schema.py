"""Oracle's types and views, and how values cross between the wire and SQLite."""

from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

from seerdb.common import tns_consts as tns
from seerdb.server import ClobValue, ColumnMeta

TEXT, CLOB, NUMBER, RAW, BLOB = "VARCHAR2", "CLOB", "NUMBER", "RAW", "BLOB"
DATE, TIMESTAMP, ZONED, INTERVAL = "DATE", "TIMESTAMP", "TIMESTAMP WITH TIME ZONE", "INTERVAL DAY TO SECOND"
INSTANTS = (DATE, TIMESTAMP, ZONED)

_WIRE = {  # Type code, size, scale.
    TEXT: (tns.TNS_TYPE_VARCHAR, 32767, 0),
    CLOB: (tns.TNS_TYPE_CLOB, 4000, 0),
    NUMBER: (tns.TNS_TYPE_NUMBER, 22, -127),
    RAW: (tns.TNS_TYPE_RAW, 2000, 0),
    BLOB: (tns.TNS_TYPE_BLOB, 4000, 0),
    DATE: (tns.TNS_TYPE_DATE, 7, 0),
    TIMESTAMP: (tns.TNS_TYPE_TIMESTAMP, 11, 6),
    ZONED: (tns.TNS_TYPE_TIMESTAMPTZ, 13, 6),
    INTERVAL: (tns.TNS_TYPE_INTERVALDS, 11, 6),
}

_PROFILES = {
    "PROFILE_ID": NUMBER,
    "PROFILE_NAME": TEXT,
    "STATUS": TEXT,
    "DESCRIPTION": CLOB,
    "CREATED": ZONED,
    "LAST_MODIFIED": ZONED,
}
_ATTRIBUTES = {"PROFILE_ID": NUMBER, "PROFILE_NAME": TEXT, "ATTRIBUTE_NAME": TEXT, "ATTRIBUTE_VALUE": CLOB}
CONVERSATION_VIEWS = {
    "USER_CLOUD_AI_CONVERSATIONS": {
        "CONVERSATION_ID": TEXT,
        "CONVERSATION_TITLE": TEXT,
        "DESCRIPTION": CLOB,
        "CREATED": ZONED,
        "MODIFIED": ZONED,
        "RETENTION_DAYS": NUMBER,
        "CONVERSATION_LENGTH": NUMBER,
    },
    "USER_CLOUD_AI_CONVERSATION_PROMPTS": {
        "CONVERSATION_PROMPT_ID": TEXT,
        "CONVERSATION_ID": TEXT,
        "CONVERSATION_TITLE": TEXT,
        "PROFILE_NAME": TEXT,
        "PROMPT_ACTION": TEXT,
        "PROMPT": CLOB,
        "PROMPT_RESPONSE": CLOB,
        "CREATED": ZONED,
        "MODIFIED": ZONED,
        "CLIENT_IDENTIFIER": TEXT,
        "CLIENT_IP": TEXT,
        "SID": NUMBER,
        "SERIAL#": NUMBER,
    },
}
ALL_PROFILE_VIEWS = {
    "ALL_CLOUD_AI_PROFILES": {**_PROFILES, "OWNER": TEXT},
    "ALL_CLOUD_AI_PROFILE_ATTRIBUTES": {**_ATTRIBUTES, "OWNER": TEXT},
}
DICTIONARY = {
    "DUAL": {"DUMMY": TEXT},
    "ALL_TAB_COLUMNS": {"TABLE_NAME": TEXT, "COLUMN_NAME": TEXT, "DATA_TYPE": TEXT},
    "ALL_PROCEDURES": {"OBJECT_NAME": TEXT, "PROCEDURE_NAME": TEXT},
}
FUNCTIONS = ("create_conversation", "generate", "get_conversation_id", "get_profile")
PROCEDURES = (
    *("update_conversation", "drop_conversation", "delete_conversation_prompt"),
    *("set_conversation_id", "clear_conversation_id", "set_profile", "clear_profile"),
)
VIEWS = {
    **DICTIONARY,
    "USER_CLOUD_AI_PROFILES": _PROFILES,
    "USER_CLOUD_AI_PROFILE_ATTRIBUTES": _ATTRIBUTES,
    **ALL_PROFILE_VIEWS,
    **CONVERSATION_VIEWS,
}

# SQLite holds instants and intervals as whole microseconds.
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MICROSECOND = timedelta(microseconds=1)
DAY = 86_400_000_000


def describe(name, kind):
    code, size, scale = _WIRE[kind or TEXT]
    return ColumnMeta(
        name=name.encode(),
        data_type=code,
        data_length=size,
        max_size=size if kind in (TEXT, RAW, None) else 0,
        csfrm=int(kind in (TEXT, CLOB, None)),
        scale=scale,
    )


def type_of_value(value):
    if isinstance(value, datetime):
        return ZONED if value.tzinfo else TIMESTAMP
    kinds = {ClobValue: CLOB, str: TEXT, bytes: RAW, timedelta: INTERVAL, type(None): None, object: NUMBER}
    return next(kind for cls, kind in kinds.items() if isinstance(value, cls))


def to_sqlite(value):
    match value:
        case datetime():
            return (value.replace(tzinfo=value.tzinfo or UTC) - EPOCH) // MICROSECOND
        case date():
            return (value - EPOCH.date()) // MICROSECOND
        case timedelta():
            return value // MICROSECOND
        case str():
            return str(value) or None
        case Decimal():
            # A number too long for a float travels as text, and so stays exact.
            return float(value) if len(value.as_tuple().digits) <= 15 else str(value)
    return value


def instant(microseconds):
    return EPOCH + microseconds * MICROSECOND


def from_sqlite(value, kind):
    if value is None:
        return None
    if kind in INSTANTS:
        return instant(value) if kind == ZONED else instant(value).replace(tzinfo=None)
    if kind == INTERVAL:
        return value * MICROSECOND
    if kind == NUMBER and not isinstance(value, int):
        return Decimal(f"{value:.15g}" if isinstance(value, float) else value)
    return value if kind in (NUMBER, RAW, BLOB) else str(value)
