"""Conversations as JSON and as Markdown, and as private files. Text is kept exactly."""

from __future__ import annotations

import asyncio
import json
import os
import re
from collections.abc import AsyncIterator, Callable, Container, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from itertools import count
from pathlib import Path
from typing import TextIO

from selectai_tui.core.backend import Backend
from selectai_tui.core.conversation import iter_turns
from selectai_tui.core.errors import ConversationGone, FileProblem
from selectai_tui.core.records import Action, ConversationInfo, Turn, TurnFilter
from selectai_tui.core.replies import ReplyKind, read_reply
from selectai_tui.core.text import plural

FORMAT_VERSION = 1

_WRITE_CHARACTERS = 256_000
_NAME_CHARACTERS = 48  # At four bytes each, well within a file name's 255.
_FENCE = re.compile(r"^ {0,3}(`{3,}(?!.*`)|~{3,})(.*)$", re.MULTILINE)


class Format(StrEnum):
    """The values are the files' extensions."""

    MARKDOWN = "md"
    JSON = "json"


@dataclass(slots=True)
class Exported:
    """What has been written so far. `gone` were dropped before they could be read."""

    files: list[Path] = field(default_factory=list)
    turns: int = 0
    gone: list[ConversationInfo] = field(default_factory=list)

    @property
    def summary(self) -> str:
        text = f"Exported {plural(self.turns, 'turn')} to {plural(len(self.files), 'file')}."
        return f"{text} Left out {plural(len(self.gone), 'dropped conversation')}." if self.gone else text


def conversation_json(info: ConversationInfo) -> dict[str, object]:
    return info._asdict() | {
        "created": info.created.isoformat(),
        "last_used": info.last_used.isoformat(),
        "expires": info.expires and info.expires.isoformat(),
    }


def turn_json(turn: Turn) -> dict[str, object]:
    return turn._asdict() | {"created": turn.created.isoformat(), "sql_only": _sql_only(turn)}


def conversation_markdown(info: ConversationInfo) -> str:
    """The head of a document, which `turn_markdown` continues."""
    facts = [
        f"Id: `{info.id}`",
        f"Created: {_time(info.created)}",
        f"Expires: about {_time(info.expires)}" if info.expires else "Kept until dropped",
    ]
    if info.conversation_length:
        facts.append(f"The model is sent the last {plural(info.conversation_length, 'turn')}")
    description = f"{_literal(info.description)}\n\n" if info.description else ""
    return f"# {_literal(info.title)}\n\n{description}" + "".join(f"- {fact}\n" for fact in facts)


def turn_markdown(turn: Turn) -> str:
    heading = " · ".join(_literal(part) for part in (_time(turn.created), turn.action, turn.profile) if part)
    prompt = _fenced(turn.prompt, "text")
    return f"\n## {heading}\n\nPrompt `{turn.id}`:\n\n{prompt}\n\n{_reply_markdown(turn)}\n"


async def document(info: ConversationInfo, turns: AsyncIterator[Turn], format: Format) -> AsyncIterator[str]:
    """A whole Markdown or JSON document, a turn at a time."""
    if format is Format.MARKDOWN:
        yield conversation_markdown(info)
        async for turn in turns:
            yield turn_markdown(turn)
        return
    head = {"format_version": FORMAT_VERSION, **conversation_json(info)}
    yield json.dumps(head, ensure_ascii=False, indent=2).removesuffix("\n}") + ',\n  "turns": ['
    separator = ""
    async for turn in turns:
        yield f"{separator}\n    {json.dumps(turn_json(turn), ensure_ascii=False)}"
        separator = ","
    yield "\n  ]\n}\n"


async def export_conversations(
    backend: Backend,
    conversations: Iterable[ConversationInfo],
    folder: Path,
    format: Format,
    *,
    only: Container[str] | None = None,
    on_progress: Callable[[Exported], None] = lambda _: None,
) -> Exported:
    """Write a new file for each conversation: all of its turns, or `only` those with these ids.

    A file is either complete or removed, also when this is cancelled.
    """
    done = Exported()
    folder = Path(os.path.expanduser(folder))  # noqa: ASYNC240, PTH111 - Path's own raises for ~nobody.

    async def turns_of(info: ConversationInfo) -> AsyncIterator[Turn]:
        empty = True
        async for turn in iter_turns(backend, TurnFilter(info.id)):
            empty = False
            if only is None or turn.id in only:
                done.turns += 1
                yield turn
        if empty:
            await backend.get_conversation(info.id)  # Raises if it is gone rather than empty.

    for info in conversations:
        stem = _file_stem(info) + ("" if only is None else "-selection")
        try:
            done.files.append(await _write(folder, stem, format, document(info, turns_of(info), format)))
        except ConversationGone:
            done.gone.append(info)
        except OSError as error:
            raise FileProblem(
                f"The export could not be written to {folder}: {error.strerror}.",
                "Choose another folder, or make room in this one.",
                str(error),
            ) from error
        on_progress(done)
    return done


async def _write(folder: Path, stem: str, format: Format, pieces: AsyncIterator[str]) -> Path:
    creating = asyncio.ensure_future(asyncio.to_thread(_create, folder, stem, format))
    try:
        path, file = await asyncio.shield(creating)
        pending = ""
        async for piece in pieces:
            pending += piece
            if len(pending) > _WRITE_CHARACTERS:
                await asyncio.to_thread(file.write, pending)
                pending = ""
        await asyncio.to_thread(_finish, file, pending)
    except BaseException:
        await asyncio.to_thread(_remove, *await creating)
        raise
    return path


def _create(folder: Path, stem: str, format: Format) -> tuple[Path, TextIO]:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    numbers = count(2)
    path = folder / f"{stem}.{format}"
    while True:
        try:
            return path, open(path, "x", encoding="utf-8", newline="", opener=_open_private)
        except FileExistsError:
            path = folder / f"{stem}-{next(numbers)}.{format}"


def _open_private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _finish(file: TextIO, text: str) -> None:
    with file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())  # The originals may be deleted next.


def _remove(path: Path, file: TextIO) -> None:
    with suppress(OSError):  # Closing writes, and the disk may be full.
        file.close()
    path.unlink(missing_ok=True)


def _file_stem(info: ConversationInfo) -> str:
    """The date in front keeps the name from being hidden, an option, or one that Windows reserves."""
    words = "-".join(re.findall(r"\w+", info.title.lower()))[:_NAME_CHARACTERS].rstrip("-")
    return f"{info.created:%Y-%m-%d}-{words or 'conversation'}"


def _reply_markdown(turn: Turn) -> str:
    if turn.action != Action.CHAT:
        reply = read_reply(turn.response, turn.action, stored=True)
        if reply.kind is ReplyKind.SQL and reply.sql:
            return _fenced(reply.sql, "sql") + "\n\n*Only the SQL is stored, not its rows.*" * reply.sql_only
        if reply.kind is ReplyKind.ROWS:
            return _fenced(turn.response, "json")
    return _with_fences_closed(turn.response)


def _sql_only(turn: Turn) -> bool:
    return turn.action == Action.RUNSQL and read_reply(turn.response, turn.action, stored=True).sql_only


def _time(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M} UTC"


def _literal(text: str) -> str:
    """One line in which nothing is read as Markdown or HTML."""
    return re.sub(r"[\\`*_\[\]<>#|~&]|^[-+=]", r"\\\g<0>", " ".join(text.split()))


def _fenced(text: str, language: str) -> str:
    fence = "`" * (max(map(len, re.findall("``+", text)), default=2) + 1)
    return f"{fence}{language}\n{text}\n{fence}"


def _with_fences_closed(markdown: str) -> str:
    """A reply cut short inside a code block would otherwise swallow the turns after it."""
    opened = ""
    for fence, rest in _FENCE.findall(markdown):
        if not opened:
            opened = fence
        elif fence.startswith(opened) and not rest.strip():
            opened = ""
    return f"{markdown}\n{opened}" if opened else markdown
