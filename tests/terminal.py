"""The installed command in a pseudo-terminal, with its screen and the time of each frame. Not on Windows."""

import codecs
import contextlib
import fcntl
import os
import pty
import select
import signal
import struct
import subprocess
import sys
import termios
import time
from pathlib import Path

import pyte

COMMAND = [str(Path(sys.executable).with_name("selectai-tui"))]


class Terminal:
    def __init__(self, *arguments, command=COMMAND, env=None, size=(120, 40)):
        self.screen = pyte.Screen(*size)
        self.output = ""
        self.emulating = True
        self._stream = pyte.Stream(self.screen)
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._fd, child = pty.openpty()
        self._set_size(size)
        # A test runner's own size would override the terminal's.
        env = {name: value for name, value in (env or os.environ).items() if name not in ("COLUMNS", "LINES")}
        self._start_clock()
        self.process = subprocess.Popen(
            [*command, *arguments],
            stdin=child,
            stdout=child,
            stderr=child,
            start_new_session=True,
            env={**env, "TERM": "xterm-256color", "COLORTERM": "truecolor"},
        )
        os.close(child)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        os.close(self._fd)

    @property
    def text(self):
        screen = self.screen
        rows = (screen.buffer[y] for y in range(screen.lines))
        return "\n".join("".join(row[x].data for x in range(screen.columns)) for row in rows)

    def send(self, keys):
        data = keys.encode()
        self._start_clock()
        while data:
            data = data[os.write(self._fd, data) :]

    def resize(self, size):
        self.screen.resize(size[1], size[0])
        self._set_size(size)
        self._start_clock()
        self.process.send_signal(signal.SIGWINCH)

    def read_frames(self, patience, quiet=0.0):
        """Yield each piece of output's arrival time once it is on the screen.

        Output is gathered until `quiet` seconds of silence, so that emulating it delays no reading.
        """
        pieces = []
        with contextlib.suppress(OSError):  # The program has ended.
            while select.select([self._fd], [], [], quiet if pieces else patience)[0] and len(pieces) < 500:
                if not (data := os.read(self._fd, 1 << 16)):
                    break
                pieces.append((time.perf_counter(), data))
        for arrived, data in pieces:
            self.output += (text := self._decoder.decode(data))
            if self.emulating:
                self._stream.feed(text)
            self.first_frame_at = self.first_frame_at or arrived
            yield arrived

    def see(self, text, patience=30, quiet=0.0):
        """Seconds from the last input until `text` was on the screen."""
        deadline, shown = time.perf_counter() + patience, self.sent_at if text in self.text else None
        while shown is None:
            times = [at if text in self.text else None for at in self.read_frames(patience, quiet)]
            shown = next(filter(None, times), None)
            assert shown or (times and time.perf_counter() < deadline), f"No {text!r} in:\n{self.text}"
        return shown - self.sent_at

    def finish(self):
        """The exit status, once all output has been read."""
        while list(self.read_frames(30)):
            pass
        return self.process.wait(30)

    def _start_clock(self):
        self.sent_at, self.first_frame_at = time.perf_counter(), None

    def _set_size(self, size):
        fcntl.ioctl(self._fd, termios.TIOCSWINSZ, struct.pack("HHHH", size[1], size[0], 0, 0))
