"""One client for the embedded model and for any OpenAI-compatible server."""

from __future__ import annotations

import asyncio
import json
import re
from collections.abc import AsyncIterator, Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import urlsplit

from selectai_tui.backends.local.embedded import EmbeddedServer
from selectai_tui.backends.local.serve import CONTEXT_TOKENS
from selectai_tui.backends.local.web import open_client
from selectai_tui.core.errors import InvalidInput, ProfileProblem
from selectai_tui.core.text import one_line

if TYPE_CHECKING:
    import httpx

Exchange = tuple[str, str]  # A prompt and its response.

REPLY_CHARACTERS = 1_000_000

_TOO_LONG = re.compile(r"context[ _](size|length|window)|(prompt|input) is too long", re.IGNORECASE)
_SHORT_REPLY_TOKENS = 300
_HISTORY_CHARACTERS = CONTEXT_TOKENS * 3  # At about four a token, this leaves room for the reply.


class Request(NamedTuple):
    instructions: str
    history: Sequence[Exchange]
    prompt: str
    examples: Sequence[Exchange] = ()  # Unlike history, never trimmed.
    grammar: str | None = None  # The form of a short reply, in GBNF. Only the embedded model is held to it.

    @property
    def messages(self) -> list[dict[str, str]]:
        parts = [("system", self.instructions)]
        for prompt, response in (*self.examples, *self.history):
            parts += ("user", prompt), ("assistant", response)
        return [{"role": role, "content": content} for role, content in (*parts, ("user", self.prompt))]

    @property
    def size(self) -> int:
        return sum(len(message["content"]) for message in self.messages)

    def trimmed(self, size: int) -> Request:
        """Without as many of its oldest turns as it takes to fit in `size` characters."""
        excess, dropped = self.size - size, 0
        while excess > 0 and dropped < len(self.history):
            excess -= sum(map(len, self.history[dropped]))
            dropped += 1
        return self._replace(history=self.history[dropped:])


class Completion(NamedTuple):
    text: str
    cut_off: bool = False


class _TooLong(Exception):
    pass


class ModelClient:
    def __init__(self, name: str, server: EmbeddedServer | str, api_key: str | None) -> None:
        self._name = name
        self._embedded = server if isinstance(server, EmbeddedServer) else None
        self._url = _base_url(server) if isinstance(server, str) else "http://127.0.0.1"
        self._key = (api_key or "").strip()
        self._opening = asyncio.Lock()
        self._http: httpx.AsyncClient | None = None
        self._closed = False
        if not re.fullmatch("[!-~]*", self._key):
            raise InvalidInput("The API key holds a space or an unusual character.", "Paste it again.")

    @property
    def is_embedded(self) -> bool:
        return self._embedded is not None

    async def connect(self) -> httpx.AsyncClient:
        async with self._opening:
            self._http = http = self._http or await open_client(self._url)
        if self._closed:
            raise ProfileProblem("Local mode has been closed.", "Open it again.")
        if self._embedded:
            self._url, self._key = await self._embedded.address()
        return http

    def fitted(self, request: Request) -> Request:
        return request.trimmed(_HISTORY_CHARACTERS) if self._embedded else request

    async def complete(
        self, request: Request, on_text: Callable[[str], None] | None = None, limit: int = REPLY_CHARACTERS
    ) -> Completion:
        """Cancelling closes the connection, which stops the model."""
        request = self.fitted(request)
        while True:
            try:
                return await self._ask(request, on_text, limit)
            except _TooLong as refusal:  # Refused before any text was written, so asking again is free.
                if not request.history:
                    raise ProfileProblem(
                        f"The prompt is too long for {self._name}, even without earlier turns.",
                        "Shorten it, or use a model with a larger context.",
                        str(refusal),
                    ) from None
                request = request.trimmed(request.size * 3 // 4)

    async def close(self) -> None:
        self._closed = True
        if self._embedded:
            self._embedded.stop()
        if self._http:
            await self._http.aclose()

    async def _ask(self, request: Request, on_text: Callable[[str], None] | None, limit: int) -> Completion:
        http = await self.connect()
        import httpx

        body = {"model": self._name, "messages": request.messages, "stream": True}
        if self._embedded and request.grammar:
            body |= {"grammar": request.grammar, "max_tokens": _SHORT_REPLY_TOKENS}
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        try:
            async with http.stream(
                "POST", f"{self._url}/chat/completions", json=body, headers=headers
            ) as reply:
                if not reply.is_success:
                    await reply.aread()
                    raise self._refusal(reply.status_code, reply.text)
                return await self._read(reply, on_text, limit)
        except (httpx.HTTPError, httpx.InvalidURL, OSError) as error:
            if self._embedded:
                self._embedded.stop()  # It may be stuck, or not quite dead yet.
            unreached = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError)
            raise self._broken(repr(error), unreached=unreached) from None

    async def _read(
        self, reply: httpx.Response, on_text: Callable[[str], None] | None, limit: int
    ) -> Completion:
        pieces: list[str] = []
        size, ending = 0, None
        streamed = "text/event-stream" in reply.headers.get("content-type", "")
        async for event in _events(reply, streamed):
            if event == "[DONE]":
                ending = ending or "stop"
                break
            piece, reason = self._parse(event, started=bool(pieces))
            ending = reason or ending or (None if streamed else "stop")
            if piece:
                pieces.append(piece)
                if on_text:
                    on_text(piece)
            if (size := size + len(piece)) > limit:
                ending = "length"
                break
        if not ending:
            raise self._broken("The stream ended before the reply did.")
        if not (text := "".join(pieces)).strip():
            raise ProfileProblem(
                "The model gave an empty reply.", "Ask in other words, or use another model."
            )
        return Completion(text, cut_off=ending == "length")

    def _parse(self, event: str, *, started: bool) -> tuple[str, str | None]:
        try:
            data: Any = json.loads(event)
            if data.get("error"):
                raise self._broken(event) if started else self._refusal(500, event)
            choice = (data["choices"] or [{}])[0]
            piece = (choice.get("delta") or choice.get("message") or {}).get("content") or ""
            return piece.encode(errors="replace").decode(), choice.get("finish_reason")
        except (ValueError, LookupError, AttributeError, TypeError):
            raise ProfileProblem(
                f"{self._url} did not answer as an OpenAI-compatible server does.",
                "Check the URL; it usually ends in /v1.",
                self._details(event),
            ) from None

    def _refusal(self, status: int, body: str) -> Exception:
        if status in (401, 403):  # The body is left out: some servers quote part of the key.
            return ProfileProblem(
                "The model server refused the API key."
                if self._key
                else "The model server needs an API key.",
                "Give a key that may use this model.",
                f"HTTP {status}",
            )
        details = self._details(body)
        if status == 413 or _TOO_LONG.search(details):
            return _TooLong(details)
        if status == 404 or status < 400:
            return ProfileProblem(
                f"{self._url} has no model named {self._name}, or is the wrong address.",
                "Check the name, and the URL, which usually ends in /v1.",
                f"HTTP {status}: {details}",
            )
        return ProfileProblem(
            f"The model server answered with an error (HTTP {status}).",
            "Wait a moment and try again." if status == 429 else "See the details, then try again.",
            details,
        )

    def _broken(self, details: str, *, unreached: bool = False) -> ProfileProblem:
        details = self._details(details)
        if self._embedded:
            return ProfileProblem(
                "The embedded model stopped.", "Send the prompt again to restart it.", details
            )
        if unreached:
            return ProfileProblem(
                f"The model server at {self._url} cannot be reached.", "Start it, or check the URL.", details
            )
        return ProfileProblem("The model's reply broke off.", "Nothing was stored. Try again.", details)

    def _details(self, text: str) -> str:
        return one_line(text.replace(self._key, "(the key)") if self._key else text, 1000)


def _base_url(url: str) -> str:
    """People paste the bare host, the API's root or the whole endpoint."""
    parts = urlsplit(url.strip())
    return parts._replace(path=parts.path.rstrip("/").removesuffix("/chat/completions") or "/v1").geturl()


async def _events(reply: httpx.Response, streamed: bool) -> AsyncIterator[str]:
    if not streamed:
        await reply.aread()
        yield reply.text
        return
    # httpx's own lines also end at U+2028 and the like, which JSON may hold.
    rest = ""
    async for text in reply.aiter_text():
        *lines, rest = (rest + text).split("\n")
        for line in lines:
            if line.startswith("data:"):
                yield line[5:].strip()
