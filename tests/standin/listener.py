"""Accepts connections on loopback, and serves each in a thread."""

import itertools
import logging
import select
import socket
import threading

from seerdb import InterfaceError
from seerdb.common import tns_consts as tns
from seerdb.server import serve_session

from tests.standin import shims
from tests.standin.line import Line
from tests.standin.session import Session

HOST = "127.0.0.1"
_FIELD_VERSIONS = {19: tns.FIELD_VERSION_19_1, 23: tns.FIELD_VERSION_23_4}
_log = logging.getLogger(__name__)


class Listener:
    def __init__(self, standin, port):
        shims.install()
        self.port = port
        self.threads = {}  # By session.
        self._standin = standin
        self._sids = itertools.count(100)
        self._acceptor = None

    def start(self):
        if self._acceptor:
            return
        server = socket.create_server((HOST, self.port))
        self.port = server.getsockname()[1]
        self._stopper, stopped = socket.socketpair()
        self._acceptor = threading.Thread(target=self._accept, args=(server, stopped), daemon=True)
        self._acceptor.start()

    def stop(self):
        if self._acceptor:
            self._stopper.close()
            self._acceptor.join()
            self._acceptor = None

    def cut(self):
        for session in list(self.threads):
            session.line.cut()

    def close(self):
        self.stop()
        self.cut()
        for thread in list(self.threads.values()):
            thread.join(5)

    def _accept(self, server, stopped):
        with server, stopped:
            while stopped not in select.select([server, stopped], [], [])[0]:
                try:
                    sock = server.accept()[0]
                    sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                except OSError:  # The client left already.
                    continue
                session = Session(self._standin, Line(sock, self._standin), next(self._sids))
                self.threads[session] = thread = threading.Thread(
                    target=self._serve, args=(session,), daemon=True
                )
                thread.start()
                self._standin.watch.notify()

    def _serve(self, session):
        standin = self._standin
        shims.serving.session = session
        try:
            if standin.tls:
                session.line.secure(standin.tls)
            if standin.listener_error:
                session.line.refuse(standin.listener_error)
            else:
                serve_session(session.line, session, field_version=_FIELD_VERSIONS[standin.version])
        except (OSError, InterfaceError) as error:  # A cut line or a refused login.
            _log.debug("Session %s ended: %r", session.sid, error)
        except Exception:
            _log.exception("The stand-in failed in session %s.", session.sid)
        finally:
            session.line.close()
            session.close()
            del self.threads[session]
            standin.watch.notify()
