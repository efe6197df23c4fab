"""Corrections and hooks for seerdb 3.3.0. They use its private names, which is why its version is pinned."""

import threading
from functools import cache
from types import SimpleNamespace

from seerdb.common import tns
from seerdb.common.tns_consts import TNS_DATA
from seerdb.server import session

serving = threading.local()  # .session is the one that this thread serves.

_VERIFIER_10G = 0x939
_stock_answer_query = session._answer_query
_stock_mint_locator = tns.mint_column_lob_locator
_stock_parse_options = tns.parse_options


def _answer_query(stream, backend, request, cursors, object_lobs=None):
    cursor = request.cursor
    if cursor and not request.sql and cursors.query_sql(cursor) is not None:
        if not request.define_types:
            # A true re-execute, which would otherwise return the last run's unread rows.
            cursors._open.pop(cursor, None)
        elif not cursors.has(cursor):
            # The define call after an empty result must not run the query again.
            cursors.set_defines(cursor, request.define_types)
            empty = tns.encode_fetch_response(cursors.describe_columns(cursor), [], cursor_id=cursor)
            stream.write_packet(TNS_DATA, empty)
            return []
    return _stock_answer_query(stream, backend, request, cursors, object_lobs)


def _query_response(columns, rows, *, cursor_id=0, more=False):
    # If a LOB query ends in the execute reply, even an empty one, the driver skips its define call.
    more = more or session._defers_inline_rows(columns)
    return tns.encode_query_response(columns, rows, cursor_id=cursor_id, more=more)


def _mint_locator(index):
    # The stock locator's bytes read as "temporary LOB", so the driver would ask to free every one.
    locator = bytearray(_stock_mint_locator(index))
    locator[4] &= ~0x40
    locator[7] &= ~0x01
    return bytes(locator)


def _parse_options(options):
    # Parsing a query with a LOB takes a second call, to define it. Without EXECUTE, that runs nothing either.
    if options & tns._EXEC_OPTION_DESCRIBE and not options & tns._EXEC_OPTION_EXECUTE:
        return True, True
    return _stock_parse_options(options)


def _noting_autocommit(answer):
    def noting(stream, backend, request, *rest):
        backend.note_autocommit(request.autocommit)
        return answer(stream, backend, request, *rest)

    return noting


def _challenge(challenge):
    stock = tns.encode_challenge(challenge)
    if serving.session.standin.old_verifier:
        return stock.replace(tns.encode_sb4(tns.VFR_11G_SHA1), tns.encode_sb4(_VERIFIER_10G))
    return stock


def _wrong_password(_user):
    serving.session.wrong_password()
    return 0  # Seconds to stall the client.


@cache
def install():
    session._answer_query = _answer_query
    for name in ("_answer_query", "_answer_reexecute", "_answer_reexecute_binds"):
        setattr(session, name, _noting_autocommit(getattr(session, name)))
    session.encode_query_response = _query_response
    session.encode_challenge = _challenge
    tns.mint_column_lob_locator = _mint_locator
    tns.parse_options = _parse_options
    # The stock lockout is shared by the whole process, so one test could lock out the next.
    session.lockout = SimpleNamespace(
        is_locked=lambda _: False, failed=_wrong_password, succeeded=lambda _: None
    )
