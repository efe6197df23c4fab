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
from selectai_tui.core.files import expanded, make_private_folder
from selectai_tui.core.records import Action, ConversationInfo, Turn, TurnFilter
from selectai_tui.core.replies import ReplyKind, closing_fence, fenced, read_reply
from selectai_tui.core.secrets import masked_together
from selectai_tui.core.text import plural
from selectai_tui.core.threads import in_daemon_thread

FORMAT_VERSION = 1

_WRITE_CHARACTERS = 256_000
_NAME_CHARACTERS = 48  # At four bytes each, well within a file name's 255.
_MASKING_CONTEXT = 4000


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
    description = f"{_literal(info.description)}\n\n" if info.description else ""
    return f"# {_literal(info.title)}\n\n{description}{facts_markdown(info)}"


def facts_markdown(info: ConversationInfo) -> str:
    facts = [
        f"Id: `{info.id}`",
        f"Created: {_time(info.created)}",
        f"Expires: about {_time(info.expires)}" if info.expires else "Kept until dropped",
    ]
    if info.conversation_length:
        facts.append(f"The model is sent the last {plural(info.conversation_length, 'turn')}")
    return "".join(f"- {fact}\n" for fact in facts)


def turn_markdown(turn: Turn) -> str:
    heading = " · ".join(_literal(part) for part in (_time(turn.created), turn.action, turn.profile) if part)
    prompt = fenced(turn.prompt, "text")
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
    folder = expanded(folder)

    async def chosen(turn: Turn | None, rest: AsyncIterator[Turn]) -> AsyncIterator[Turn]:
        while turn:
            if only is None or turn.id in only:
                done.turns += 1
                yield turn
            turn = await anext(rest, None)

    for info in conversations:
        try:
            turns = iter_turns(backend, TurnFilter(info.id))
            if not (first := await anext(turns, None)):
                await backend.get_conversation(info.id)  # Raises if it is gone rather than empty.
            stem = await in_daemon_thread(_file_stem, info, first) + ("" if only is None else "-selection")
            done.files.append(
                await _write(folder, stem, format, document(info, chosen(first, turns), format))
            )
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
    # Not daemon threads: quitting must wait until an unfinished file has been removed.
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
    make_private_folder(folder)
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


def _file_stem(info: ConversationInfo, first: Turn | None) -> str:
    """The date in front keeps the name from being hidden, an option, or one that Windows reserves."""
    # A title is written from the first turn, and may hold a secret that is recognised only there.
    sources = (info.description or "", *((first.prompt, first.response) if first else ()))
    title = masked_together(info.title, *(text[:_MASKING_CONTEXT] for text in sources))[0]
    words = "-".join(re.findall(r"\w+", title.lower()))[:_NAME_CHARACTERS].rstrip("-")
    return f"{info.created:%Y-%m-%d}-{words or 'conversation'}"


def _reply_markdown(turn: Turn) -> str:
    if turn.action != Action.CHAT:
        reply = read_reply(turn.response, turn.action, stored=True)
        if reply.kind is ReplyKind.SQL and reply.sql:
            return fenced(reply.sql, "sql") + "\n\n*Only the SQL is stored, not its rows.*" * reply.sql_only
        if reply.kind is ReplyKind.ROWS:
            return fenced(turn.response, "json")
    return turn.response + closing_fence(turn.response)  # Or it would swallow the turns after it.


def _sql_only(turn: Turn) -> bool:
    return turn.action == Action.RUNSQL and read_reply(turn.response, turn.action, stored=True).sql_only


def _time(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M} UTC"


def _literal(text: str) -> str:
    """One line in which nothing is read as Markdown or HTML."""
    return re.sub(r"[\\`*_\[\]<>#|~&]|^[-+=]", r"\\\g<0>", " ".join(text.split()))
