"""One client's connection: latency, silence, counting, and noticing an interrupt during a call."""

import select
import socket
import ssl
import threading
import time
from contextlib import suppress

from seerdb.common import tns_consts as tns
from seerdb.server import PacketStream

from tests.standin.errors import ora

_POLL = 0.005
_HEADER_BYTES = 8


class Line(PacketStream):
    """Extends seerdb's stream through its private names."""

    def __init__(self, sock, standin):
        super().__init__(sock)
        self._standin = standin
        self._owes_reply = self._interrupted = False

    def secure(self, context):
        self._sock = context.wrap_socket(self._sock, server_side=True, do_handshake_on_connect=False)
        self._sock.do_handshake()

    def cut(self):
        with suppress(OSError):
            # The plain socket's method: TLS must not get to say goodbye.
            socket.socket.shutdown(self._sock, socket.SHUT_RDWR)

    def close(self):
        self._sock.close()

    def hang_up(self):
        self.cut()
        raise _line_lost()

    def wait(self, seconds=float("inf"), event=None):
        """Pass the time inside a call, until `event` or an interrupt."""
        end, event = time.monotonic() + seconds, event or threading.Event()
        while (left := end - time.monotonic()) > 0:
            self.check()
            if event.wait(min(left, _POLL)):
                return self.check()
        return None

    def check(self):
        """Raise if the call in progress should end."""
        if self._standin.closed:
            raise _line_lost()
        if self._standin.deaf:
            return
        if not self._take_what_arrived(0):
            raise _line_lost()
        if len(self._acc) >= _HEADER_BYTES and self._acc[4] == tns.TNS_MARKER:
            self._interrupted = True
            raise ora(1013, "user requested cancel of current operation")

    def _take_what_arrived(self, timeout):
        """False once the client has gone."""
        try:
            decrypted = isinstance(self._sock, ssl.SSLSocket) and self._sock.pending()
            if decrypted or select.select([self._sock], [], [], timeout)[0]:
                return self._fill(len(self._acc) + 1)
        except OSError:
            return False
        return True

    def _stay_silent(self):
        while self._standin.silent:
            if not self._take_what_arrived(_POLL):
                raise ConnectionError("The client gave up.")

    def read_packet(self, **options):
        packet = super().read_packet(**options)
        self._owes_reply = True
        if packet:
            self._stay_silent()
        return packet

    def _begin_reply(self):
        self._stay_silent()
        if self._owes_reply:
            self._owes_reply = False
            with self._standin.lock:
                self._standin.round_trips += 1
            if self._standin.latency:
                time.sleep(self._standin.latency)

    def send_raw(self, packet):
        self._begin_reply()
        super().send_raw(packet)

    def write_packet(self, packet_type, body):
        if self._interrupted and packet_type == tns.TNS_DATA:
            self._interrupted = False  # seerdb reads the marker next, and answers ORA-01013 itself.
            return
        self._begin_reply()
        super().write_packet(packet_type, body)

    def refuse(self, code):
        """Answer as a listener does that will not pass the client on."""
        self.read_packet()
        reason = f"(DESCRIPTION=(ERR={code})(ERROR_STACK=(ERROR=(CODE={code})(EMFI=4))))".encode()
        self.write_packet(tns.TNS_REFUSE, b"\x22\x00" + len(reason).to_bytes(2) + reason)
        while self.read_packet():
            pass


def _line_lost():
    return ora(3113, "end-of-file on communication channel")
