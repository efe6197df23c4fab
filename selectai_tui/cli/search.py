"""The search subcommand."""

from __future__ import annotations

import json
import sys
from argparse import Namespace

from selectai_tui.cli.parser import Commands, add_command
from selectai_tui.cli.running import open_backend
from selectai_tui.cli.terminal import UsageError, local_time, out, out_json_text, say
from selectai_tui.core.errors import InvalidInput
from selectai_tui.core.search import Hit, check_search_text, occurrences, search
from selectai_tui.core.text import plural

_SEARCH_PAGE = 500


def register(commands: Commands) -> None:
    parser = add_command(commands, "search", "find text in every conversation", _search)
    parser.add_argument("text", metavar="TEXT", nargs="+", help="taken literally, in any case")
    parser.add_argument("--json", action="store_true", help="print the matching turns as JSON")


async def _search(args: Namespace) -> None:
    text = " ".join(args.text)
    try:
        check_search_text(text)
    except InvalidInput as error:
        raise UsageError(error.title, error.remedy) from None
    turns = labels = 0
    async with open_backend(args) as backend:
        async for hits in search(backend, text, _SEARCH_PAGE):
            for hit in hits:
                if not args.json:
                    _print_hit(hit, text)
                elif hit.match.turn_id:
                    out_json_text(f"{',' if turns else '['}\n  {_hit_json(hit)}", end="")
                turns += bool(hit.match.turn_id)
                labels += not hit.match.turn_id
    if args.json:
        out("\n]" if turns else "[]")
        if labels:
            say(
                f"The title or description of {plural(labels, 'conversation')} matches too; leave out --json."
            )
    elif not turns + labels:
        say("Nothing matches.")


def _hit_json(hit: Hit) -> str:
    match = hit.match
    fields = {
        "id": match.turn_id,
        "conversation_id": match.conversation_id,
        "conversation_title": match.conversation_title,
        "created": match.created.isoformat(),
        "snippet": hit.snippet,
        "prompt": match.prompt,
        "response": match.response,
    }
    return json.dumps(fields, ensure_ascii=False)


def _print_hit(hit: Hit, text: str) -> None:
    match = hit.match
    when = local_time(match.created)
    if not sys.stdout.isatty():
        out("\t".join((match.conversation_id, match.turn_id or "", when, hit.title, hit.snippet)))
        return
    from rich.console import Console
    from rich.text import Text

    snippet = Text(f"  {hit.snippet}")
    snippet.highlight_regex(occurrences(text), "reverse")
    name = f"prompt {match.turn_id}" if match.turn_id else f"conversation {match.conversation_id}"
    Console().print(
        Text.assemble((hit.title, "bold"), (f" · {when} · {name}\n", "dim"), snippet), soft_wrap=True
    )
