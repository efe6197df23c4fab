"""An OpenAI-compatible server on loopback. It echoes, unless a reply has been scripted.

    reply = model_server.script("Hello there", hold=0)  # Held before its first word.
    await reply.reached()
    reply.release()

Requests for a title or a description have their own script and record, so they never take a reply
that was meant for a prompt. Import the `model_server` fixture to use it, or enter a `ModelServer`.
"""

import asyncio
import json
import re
import select
import sys
import threading
from collections import deque
from concurrent.futures import Future
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from selectai_tui.backends.local.labels import DESCRIPTION, TITLE
from selectai_tui.backends.local.models import ModelChoice

POLL_SECONDS = 0.01


@dataclass
class Reply:
    text: str = ""
    hold: int | None = None  # Wait for `release` after this many words.
    finish: str | None = "stop"  # None cuts the stream short.
    status: int = 200
    body: str | None = None  # Sent whole, in place of a stream.
    _released: threading.Event = field(default_factory=threading.Event)
    _reached: Future = field(default_factory=Future)
    _abandoned: Future = field(default_factory=Future)

    def release(self):
        self._released.set()

    async def reached(self):
        """Wait until the reply is being held."""
        await asyncio.shield(asyncio.wrap_future(self._reached))

    async def abandoned(self):
        """Wait until the client has hung up on the held reply."""
        await asyncio.shield(asyncio.wrap_future(self._abandoned))


@dataclass
class Request:
    model: str
    messages: list[dict]
    authorization: str | None

    @property
    def prompts(self):
        return [message["content"] for message in self.messages if message["role"] == "user"]

    @property
    def text(self):
        return "\n".join(message["content"] for message in self.messages)


class LoopbackServer(ThreadingHTTPServer):
    def __init__(self, handler):
        super().__init__(("127.0.0.1", 0), handler)
        self.origin = f"http://127.0.0.1:{self.server_port}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[POLL_SECONDS], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def start(self, status, **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()

    def log_message(self, *_):
        pass


class ModelServer(LoopbackServer):
    def __init__(self):
        super().__init__(_Completions)
        self.url = f"{self.origin}/v1"
        self.choice = ModelChoice("test-model", url=self.url)
        self.requests = []
        self.label_requests = []
        self.context_characters = None  # Longer requests are refused, as llama.cpp refuses them.
        self._replies = deque()
        self._labels = deque()

    def script(self, text="", **options):
        self._replies.append(reply := Reply(text, **options))
        return reply

    def script_label(self, text="", **options):
        """The title is asked for first, then the description."""
        self._labels.append(reply := Reply(text, **options))
        return reply

    def reply_to(self, request):
        kinds = {TITLE.instructions: "On", DESCRIPTION.instructions: "A talk about"}
        if kind := kinds.get(request.messages[0]["content"]):
            self.label_requests.append(request)
            about = request.prompts[-1].removeprefix("Message: ")
            return self._labels.popleft() if self._labels else Reply(f"{kind} {about}")
        self.requests.append(request)
        if self.context_characters and len(request.text) > self.context_characters:
            error = {
                "type": "exceed_context_size_error",
                "message": "request exceeds the available context size",
            }
            return Reply(status=400, body=json.dumps({"error": error}))
        return self._replies.popleft() if self._replies else Reply(f"You said: {request.prompts[-1]}")


class _Completions(Handler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path != "/v1/chat/completions":
            return self.send_error(404)
        reply = self.server.reply_to(Request(body["model"], body["messages"], self.headers["Authorization"]))
        if reply.body is not None or reply.status != 200:
            self.start(reply.status, Content_Type="application/json")
            return self.wfile.write((reply.body or "").encode())
        self.start(200, Content_Type="text/event-stream")
        words = re.findall(r"\s*\S+|\s+", reply.text)
        self.send_words(words[: reply.hold])
        if reply.hold is not None:
            if not self.wait_for_release(reply):
                return None
            self.send_words(words[reply.hold :])
        if reply.finish:
            self.wfile.write(_event({"delta": {}, "finish_reason": reply.finish}) + b"data: [DONE]\n\n")
        return None

    def send_words(self, words):
        self.wfile.write(b"".join(_event({"delta": {"content": word}}) for word in words))

    def wait_for_release(self, reply):
        reply._reached.set_result(None)
        while not reply._released.wait(POLL_SECONDS):
            if select.select([self.connection], [], [], 0)[0]:
                reply._abandoned.set_result(None)
                return False
        return True


def _event(choice):
    return f"data: {json.dumps({'choices': [choice]}, ensure_ascii=False)}\n\n".encode()


@pytest.fixture
def model_server():
    with ModelServer() as server:
        yield server
