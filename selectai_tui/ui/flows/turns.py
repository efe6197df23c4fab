"""Copying, reusing and deleting the turn under the cursor."""

from __future__ import annotations

from typing import TYPE_CHECKING

from selectai_tui.core.conversation import iter_turns
from selectai_tui.core.draft import tag
from selectai_tui.core.errors import InvalidInput
from selectai_tui.core.exchanges import Entry, State
from selectai_tui.core.prompts import plain_prompt
from selectai_tui.core.records import Action, Profile, Turn, TurnFilter
from selectai_tui.core.replies import ReplyKind, code_blocks
from selectai_tui.core.text import one_line
from selectai_tui.core.threads import in_daemon_thread
from selectai_tui.ui.clipboard import copy
from selectai_tui.ui.flows.prompting import pick_action, pick_profile, submit
from selectai_tui.ui.modals.dialog import Choose, Confirm, Paragraph
from selectai_tui.ui.modals.picker import Option, Picker
from selectai_tui.ui.modals.viewer import Viewer
from selectai_tui.ui.modals.waiting import wait_for

if TYPE_CHECKING:
    from selectai_tui.ui.main_screen import MainScreen


def pointed_entry(screen: MainScreen) -> Entry:
    if entry := screen.transcript.cursor_entry:
        return entry
    raise InvalidInput("There is no turn here yet.", "Send a prompt first.")


async def explore(screen: MainScreen) -> None:
    entry = pointed_entry(screen)
    if entry.error:
        await screen.app.push_screen_wait(Viewer("Details", entry.error.report))
    elif entry.state is State.IDLE:
        reply = entry.read()
        if (table := entry.table or reply.table) and table.rows:
            from selectai_tui.ui.results.screen import ResultScreen

            await screen.app.push_screen_wait(ResultScreen(table, entry.prompt))
        else:
            title = "Details" if reply.kind is ReplyKind.REFUSAL else "The reply as it came"
            await screen.app.push_screen_wait(Viewer(title, entry.response))


async def copy_reply(screen: MainScreen) -> None:
    entry = pointed_entry(screen)
    copy(screen.app, *((entry.error.report, "the error") if entry.error else (entry.response, "the reply")))


async def copy_prompt(screen: MainScreen) -> None:
    copy(screen.app, pointed_entry(screen).prompt, "the prompt")


async def copy_code(screen: MainScreen) -> None:
    entry = pointed_entry(screen)
    if (reply := entry.read()).kind is ReplyKind.SQL:
        return copy(screen.app, reply.sql or "", "the SQL")
    blocks = await in_daemon_thread(code_blocks, entry.response)
    if not blocks:
        return screen.app.notify("This reply has no code block.")
    code = await pick_code(screen, "Copy which block?", [block.code for block in blocks])
    return None if code is None else copy(screen.app, code, "the code")


async def pick_code(screen: MainScreen, title: str, blocks: list[str]) -> str | None:
    options = [Option(code, f"{number}  {one_line(code, 70)}") for number, code in enumerate(blocks, 1)]
    return blocks[0] if len(blocks) == 1 else await screen.app.push_screen_wait(Picker(title, options))


async def edit_prompt(screen: MainScreen) -> None:
    chat, entry = screen.workspace.current, pointed_entry(screen)
    untouched = not chat.draft or chat.recalled
    if untouched:
        chat.draft = ""
    chat.give_back(entry.prompt, _action_of(entry))
    chat.recalled, chat.origin = untouched, tag(entry.prompt)
    chat.revising = entry.turn
    screen.workspace.changed(chat)
    screen.set_focus(screen.prompt)


async def retry(screen: MainScreen) -> None:
    entry = pointed_entry(screen)
    await _ask_again(screen, entry, _action_of(entry))


async def ask_differently(screen: MainScreen) -> None:
    workspace, entry = screen.workspace, pointed_entry(screen)
    if not (action := await pick_action(screen, entry.action)):
        return
    if sum(profile.enabled for profile in workspace.profiles or ()) <= 1:
        await _ask_again(screen, entry, action)
    elif profile := await pick_profile(screen, workspace.current):
        await _ask_again(screen, entry, action, profile)


async def _ask_again(
    screen: MainScreen, entry: Entry, action: Action, profile: Profile | None = None
) -> None:
    prompt, chat = plain_prompt(entry.prompt, action), screen.workspace.current
    given_back = entry.prompt if entry.error and chat.holds_block(entry.prompt) else None
    await submit(screen, chat, prompt, profile=profile, replacing=entry.turn, draft=given_back)


async def offer_to_delete(screen: MainScreen, turn: Turn) -> list[Turn] | None:
    """Before its prompt is asked anew: what was deleted, or None if the user backed out."""
    from selectai_tui.core.secrets import masked_turn

    prompt, *_ = await in_daemon_thread(masked_turn, turn)
    body = [
        Paragraph("The model will still see the earlier turn unless you delete it."),
        Paragraph(one_line(prompt, 200), classes="quote"),
        Paragraph("It is deleted first, so it is gone even if the new prompt fails.", classes="muted"),
    ]
    answers = {"Keep it and send": [], "Delete it and send": [turn]}
    question = Choose("Delete the earlier turn?", body, answers, danger="Delete it and send")
    if doomed := await screen.app.push_screen_wait(question):
        await screen.workspace.backend.delete_prompts([turn.id], force=True)
    return doomed


async def follow_up_deleting(screen: MainScreen, deleted: list[Turn]) -> None:
    from selectai_tui.ui.history.deleting import follow_up

    await follow_up(screen.app, screen.workspace, deleted)


def _action_of(entry: Entry) -> Action:
    return Action.__members__.get(entry.action.upper(), Action.CHAT)


async def delete_turns(screen: MainScreen) -> None:
    chat, marked = screen.workspace.current, screen.transcript.marked
    if marked:
        return await _delete(screen, list(marked.values()))
    entry = pointed_entry(screen)
    if entry.state is State.WAITING:
        raise InvalidInput("This turn is waiting for its answer.", f"{screen.key_name('cancel')} cancels it.")
    if entry.turn is None and entry.state is State.IDLE and not chat.temporary:
        await chat.load_latest()  # It may be so new that its id is not known yet.
        entry = next((found for found in chat.entries() if found.key == entry.key), entry)
    if entry.turn:
        return await _delete(screen, [entry.turn])
    why = "The database does not hold it."
    if chat.temporary:
        why = "The model will remember it until this chat ends."
    elif chat.id and len(chat.entries()) == 1 and chat.exchanges[0].made_conversation:
        why = "The conversation that was created for it goes too, with any answer that is still on its way."
    elif entry.state is State.UNKNOWN:
        why = "It may yet be stored, and would then come back."
    body = [Paragraph(why), Paragraph(one_line(entry.prompt, 200), classes="quote")]
    if await screen.app.push_screen_wait(Confirm("Take this turn off the screen?", body, "Remove")):
        chat.dismiss(entry.key)
    return None


async def rewind(screen: MainScreen) -> None:
    """The turns to the end are read afresh, since not all of them need be loaded."""

    async def from_here(first: Turn) -> list[Turn]:
        later = iter_turns(screen.workspace.backend, TurnFilter(first.conversation_id), past=first.position)
        return [first, *[turn async for turn in later]]

    if (first := pointed_entry(screen).turn) is None:
        raise InvalidInput("The database does not hold this turn.", "Move to a stored one.")
    if turns := await wait_for(screen.app, "Reading to the end", from_here(first)):
        await _delete(screen, turns)


async def _delete(screen: MainScreen, turns: list[Turn]) -> None:
    from selectai_tui.ui.history.deleting import delete_turns_flow

    await delete_turns_flow(screen.app, screen.workspace, turns)
