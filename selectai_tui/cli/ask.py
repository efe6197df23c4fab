"""The ask subcommand: one prompt, sent once, and only its answer on standard output."""

from __future__ import annotations

import asyncio
import sys
from argparse import SUPPRESS, Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from selectai_tui.cli.parser import Commands, add_command
from selectai_tui.cli.running import choose_profile, open_backend, target_of
from selectai_tui.cli.terminal import UsageError, out, out_json, out_json_text, read_stdin, say
from selectai_tui.core.backend import Backend
from selectai_tui.core.conversation import Conversation, read_action
from selectai_tui.core.errors import OutcomeUnknown, SelectAIError
from selectai_tui.core.lookup import find_conversation
from selectai_tui.core.prompts import PROMPT_BYTES, AmbiguousPrefix, Prompt, read_prompt
from selectai_tui.core.records import Action, Attributes, Turn, TurnFilter
from selectai_tui.core.replies import Reply, ReplyKind, read_reply
from selectai_tui.core.tables import to_csv, to_json

_TIDY_SECONDS = 5


def register(commands: Commands) -> None:
    parser = add_command(commands, "ask", "send one prompt and print the answer", _ask)
    parser.add_argument(
        "prompt", metavar="PROMPT", nargs="*", help="the prompt; a last - adds standard input"
    )
    parser.add_argument("--action", type=str.lower, choices=list(map(str, Action)), help="default: chat")
    parser.add_argument("--conversation", metavar="ID", help="ask within this conversation")
    parser.add_argument(
        "--continue", dest="resume", action="store_true", default=SUPPRESS, help="ask within the last one"
    )
    parser.add_argument("--format", choices=("text", "json", "csv"), default="text", help="default: text")


async def _ask(args: Namespace) -> None:
    prompt, target = _read_prompt(args), target_of(args)
    async with open_backend(target, needs_model=True) as backend:
        existing = await _existing_conversation(backend, args)
        last = await backend.list_turns(TurnFilter(existing), limit=1) if existing else []
        profile = await choose_profile(backend, args.profile, *(t.profile for t in last), target.profile)
        conversation_id = existing or (
            await Conversation(backend, Attributes(retention_days=target.retention_days)).create()
        )
        streamed: list[str] = []
        try:
            try:
                with _waiting(streamed, prompt.action is Action.CHAT and args.format == "text") as on_text:
                    text = await Conversation(backend, id=conversation_id).send(prompt, profile, on_text)
                reply = read_reply(text, prompt.action)
            except OutcomeUnknown as unknown:
                text = (await _stored_turn(backend, conversation_id, prompt, last, unknown)).response
                reply = read_reply(text, prompt.action, stored=True)
            if reply.kind is ReplyKind.REFUSAL:
                raise SelectAIError(f"Select AI refused: {reply.reason}", "Try other words.", reply.text)
        except (SelectAIError, asyncio.CancelledError) as failure:
            interrupted = isinstance(failure, asyncio.CancelledError)
            if interrupted and not target.is_local:
                say(f"Interrupted. {_may_still_arrive(conversation_id)}")
            elif not isinstance(failure, OutcomeUnknown) and (
                existing or not await _drop_if_empty(backend, conversation_id)
            ):
                _say_id(conversation_id)
            raise
        try:
            _print_reply(reply, text, "".join(streamed), args.format)
        finally:
            _say_id(conversation_id)
            await backend.settle()


def _read_prompt(args: Namespace) -> Prompt:
    if args.conversation is not None and args.resume:
        raise UsageError("Both --conversation and --continue were given.", "Remove one of them.")
    try:
        prompt = read_prompt(_prompt_text(args.prompt), read_action(args.action))
    except AmbiguousPrefix as error:
        raise UsageError(
            error.title, "Add --action runsql to run it as Oracle would, or --action chat for plain text."
        ) from None
    if args.format == "csv" and prompt.action is not Action.RUNSQL:
        raise UsageError("Only runsql gives rows to write as CSV.", "Add --action runsql.")
    return prompt


def _prompt_text(given: list[str]) -> str:
    if not given and (sys.stdin is None or sys.stdin.isatty()):
        raise UsageError("There is no prompt.", "Give one in quotes, or - to read standard input.")
    *words, last = given or ["-"]
    if words[:1] == ["-"]:
        raise UsageError("Standard input can only follow the words.", "Put the - last.")
    if last != "-":
        return " ".join(given)
    if not (piped := read_stdin(PROMPT_BYTES)).strip():
        raise SelectAIError("Standard input is empty, so nothing was sent.", "Check what should fill it.")
    return f"{' '.join(words)}\n\n{piped}" if any(words) else piped


async def _existing_conversation(backend: Backend, args: Namespace) -> str | None:
    if args.conversation is not None:
        return (await find_conversation(backend, args.conversation)).id
    if not args.resume:
        return None
    if latest := await backend.list_conversations(limit=1):
        return latest[0].id
    raise SelectAIError("There is no conversation to continue.", "Leave out --continue to start one.")


@contextmanager
def _waiting(streamed: list[str], is_prose: bool) -> Iterator[Callable[[str], None] | None]:
    """Prose goes down a pipe as it comes. Other actions' text may yet turn out to be a refusal."""

    def pass_on(piece: str) -> None:
        streamed.append(piece)
        with suppress(BrokenPipeError):  # The turn is still stored, and the last write ends the command.
            out(piece, end="")

    if sys.stdout.isatty():
        from selectai_tui.cli.pretty import waiting

        with waiting() as on_text:
            yield on_text
    else:
        yield pass_on if is_prose else None


async def _stored_turn(
    backend: Backend, conversation_id: str, prompt: Prompt, before: list[Turn], unknown: OutcomeUnknown
) -> Turn:
    """The turn, if it was stored although its answer never reached us."""
    from selectai_tui.core.exchanges import Exchange

    sent = Exchange(prompt, None)
    sent.left, sent.follows = True, before[0].position if before else None
    with suppress(SelectAIError):
        where = TurnFilter(conversation_id)
        for turn in await backend.list_turns(where, limit=100, newest_first=False, past=sent.follows):
            if sent.could_be(turn):
                return turn
    raise OutcomeUnknown(unknown.title, _may_still_arrive(conversation_id), unknown.details)


def _may_still_arrive(conversation_id: str) -> str:
    return (
        "The database may still answer and store the prompt, so it was not sent again.\n"
        f"Look before you repeat it: selectai-tui show {conversation_id}"
    )


async def _drop_if_empty(backend: Backend, conversation_id: str) -> bool:
    with suppress(SelectAIError, TimeoutError):
        async with asyncio.timeout(_TIDY_SECONDS):
            if not await backend.list_turns(TurnFilter(conversation_id), limit=1):
                await backend.drop_conversation(conversation_id, force=True)
                return True
    return False


def _say_id(conversation_id: str) -> None:
    say(f"Conversation {conversation_id}" if sys.stderr.isatty() else conversation_id)


def _print_reply(reply: Reply, text: str, streamed: str, format: str) -> None:
    if reply.sql_only:
        raise SelectAIError(
            "The line dropped before the rows came, and the database keeps only their SQL.",
            "Run it yourself, or ask again.",
            text,
        )
    if format == "csv":
        if reply.table:
            out(to_csv(reply.table), end="")
        elif reply.kind is not ReplyKind.NO_ROWS:
            raise SelectAIError("The answer is not rows, so there is no CSV.", "This is what came:", text)
    elif format == "json":
        if reply.table or reply.kind is ReplyKind.NO_ROWS:
            out_json_text(to_json(reply.table) if reply.table else "[]")
        else:
            sources = [source._asdict() for source in reply.sources]
            out_json({"kind": reply.kind, "text": reply.text, "sql": reply.sql, "sources": sources})
    elif sys.stdout.isatty():
        from selectai_tui.cli.pretty import print_reply

        print_reply(reply)
    else:
        rest = text[len(streamed) :] if text.startswith(streamed) else ""
        out(rest, end="" if (streamed + rest).endswith("\n") else "\n")
