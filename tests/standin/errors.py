"""Errors in the shapes that Oracle gives them."""

from seerdb.server import BackendError

_MESSAGE_BYTES = 2048
_STACK = (
    '\nORA-06512: at "C##CLOUD$SERVICE.DBMS_CLOUD", line 2291'
    '\nORA-06512: at "C##CLOUD$SERVICE.DBMS_CLOUD_AI", line 18412'
    "\nORA-06512: at line 1"
)


def ora(code, text):
    return BackendError(text, ora_code=code)


def package_error(code, text):
    """Raised inside DBMS_CLOUD_AI: cut at the length limit, and followed by the call stack."""
    return ora(code, text.encode()[:_MESSAGE_BYTES].decode(errors="ignore") + _STACK)


def compile_error(code, text):
    return ora(
        6550,
        f"line 1, column 7:\nPLS-{code:05}: {text}\nORA-06550: line 1, column 7:\nPL/SQL: Statement ignored",
    )


def unsupported(what):
    """Oracle may well accept this; the stand-in cannot tell."""
    return ora(3001, f"unimplemented feature (the stand-in does not support {what})")
