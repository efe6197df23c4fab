"""Writing and sending a prompt."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from typing import TYPE_CHECKING

from selectai_tui.core.chat import Chat
from selectai_tui.core.errors import ConnectFailed, InvalidInput, SelectAIError
from selectai_tui.core.exchanges import State
from selectai_tui.core.profiles import CREATE_PROFILE, WHAT_A_PROFILE_IS
from selectai_tui.core.prompts import AmbiguousPrefix, Prompt, read_prompt, typed_action
from selectai_tui.core.records import Action, Profile, Turn
from selectai_tui.core.threads import in_daemon_thread
from selectai_tui.settings.config_edits import save_default_profile
from selectai_tui.ui.editor import Editing
from selectai_tui.ui.modals.dialog import Choose, Confirm
from selectai_tui.ui.modals.picker import Option, Picker
from selectai_tui.ui.modals.viewer import Viewer
from selectai_tui.ui.modals.waiting import wait_for
from selectai_tui.ui.presenting import ACTION_HELP

if TYPE_CHECKING:
    from selectai_tui.ui.main_screen import MainScreen


async def send(screen: MainScreen) -> None:
    link, chat = screen.link, screen.workspace.current
    text = chat.draft
    if not text.strip():
        if (entry := screen.transcript.cursor_entry) and entry.rows:
            screen.action_flow("explore")  # As the turn's own hint says.
        return
    if link.error or link.target is None:
        again = screen.key_name("refresh_all" if link.error else "connections")
        raise ConnectFailed("There is no connection, so your prompt is kept here.", f"Press {again}.")
    if not (prompt := await _read_draft(screen, chat)):
        return
    if link.connecting or not chat.history.loaded:
        chat = await _wait_until_ready(screen, chat)
        wanted, chat.queued = chat.queued and chat.draft.startswith(text), False
        if not wanted:
            screen.show_all()
            return
    await submit(screen, chat, prompt, replacing=chat.revising, draft=text)


async def _wait_until_ready(screen: MainScreen, chat: Chat) -> Chat:
    """The chat to send in, which is `queued` unless that was cancelled or cannot be done."""
    link, chat.queued = screen.link, True
    screen.show_all()
    if link.attempt and link.connecting:
        is_first = chat is link.first_chat
        await asyncio.wait([link.attempt])
        chat = link.first_chat if is_first else chat
    with suppress(SelectAIError):  # The pane says what went wrong.
        await chat.load()  # Its last turn names its profile.
    chat.queued &= link is screen.link and not link.error and chat.history.loaded
    return chat


async def submit(
    screen: MainScreen,
    chat: Chat,
    prompt: Prompt,
    *,
    profile: Profile | None = None,
    replacing: Turn | None = None,
    draft: str | None = None,
) -> None:
    """Ask what has to be asked, and send. `draft` is the text that the prompt was made from."""
    app, workspace = screen.app, screen.workspace
    if chat.state is State.WAITING:
        app.notify(f"This conversation is waiting for an answer. {screen.key_name('cancel')} cancels that.")
        return
    if not (profile := profile or await _profile(screen, chat)):
        return
    if chat.may_be_stored(prompt):
        warning = "This prompt may still be running. If it is stored, sending it again will repeat it."
        if not await app.push_screen_wait(Confirm("Send it again?", warning, "Send again")):
            return
    deleted: list[Turn] | None = []
    if replacing and replacing in chat.history.turns[-workspace.context_length(chat) :]:
        from selectai_tui.ui.flows.turns import offer_to_delete

        if (deleted := await offer_to_delete(screen, replacing)) is None:
            return
    if draft is not None:
        chat.take_from_draft(draft)
    if deleted:
        workspace.forget_turns(deleted)
    screen.clear_errors()
    chat.send(prompt, profile.name)
    if chat is workspace.current:
        screen.transcript.jump(to_end=True)
    if deleted:
        screen.flows.start("turns", "follow_up_deleting", deleted, once_for=replacing)


async def _read_draft(screen: MainScreen, chat: Chat) -> Prompt | None:
    text = chat.draft
    try:
        prompt = read_prompt(text)
    except AmbiguousPrefix:
        plain = Action.CHAT if chat.action is Action.RUNSQL else chat.action
        question = Choose(
            "Is this a SELECT AI statement?",
            "It starts with SELECT AI and names no action. Oracle would take that for runsql, "
            "and run the query that the model writes.",
            {f"Plain text, as {plain}": plain, "runsql": Action.RUNSQL},
        )
        action = await screen.app.push_screen_wait(question)
        return read_prompt(text, action) if action else None
    return prompt if typed_action(text) else read_prompt(text, chat.action)


async def _profile(screen: MainScreen, chat: Chat) -> Profile | None:
    workspace = screen.workspace
    if not workspace.profile_for(chat) and not any(profile.enabled for profile in workspace.profiles or ()):
        await workspace.refresh_profiles()
    return workspace.profile_for(chat) or await _choose_for(screen, chat)


async def _choose_for(screen: MainScreen, chat: Chat) -> Profile | None:
    had_none = screen.workspace.profile_for(chat) is None
    if profile := await pick_profile(screen, chat):
        chat.profile = profile.name
        screen.workspace.prefer_profile(profile.name)
        screen.show_all()
        if had_none and (target := screen.link.target) and target.connection:
            # So that the next launch need not ask. Failing to save that is no reason not to send.
            screen.workspace.start(
                in_daemon_thread(save_default_profile, target.connection.name, profile.name)
            )
    return profile


async def pick_profile(screen: MainScreen, chat: Chat) -> Profile | None:
    workspace = screen.workspace
    if not workspace.profiles:
        await wait_for(screen.app, "Looking for AI profiles", workspace.refresh_profiles())
    profiles, current = workspace.profiles or [], workspace.profile_for(chat)
    if not profiles:
        await screen.app.push_screen_wait(
            Viewer("No AI profile yet", f"-- {WHAT_A_PROFILE_IS}\n{CREATE_PROFILE}")
        )
        return None
    options = [
        Option(
            p,
            p.name,
            " · ".join(filter(None, (p.provider, p.model, p.description))),
            "" if p.enabled else "disabled",
        )
        for p in profiles
    ]
    start = profiles.index(current) if current in profiles else 0
    chosen: Profile | None = await screen.app.push_screen_wait(Picker("AI profile", options, start=start))
    if chosen and not chosen.enabled:
        raise InvalidInput(f"{chosen.name} is disabled.", "Enable it with DBMS_CLOUD_AI.ENABLE_PROFILE.")
    return chosen


async def pick_action(screen: MainScreen, current: str) -> Action | None:
    options = [Option(action, action, text) for action, text in ACTION_HELP.items()]
    start = next((index for index, option in enumerate(options) if option.value == current), 0)
    chosen: Action | None = await screen.app.push_screen_wait(Picker("Action", options, start=start))
    return chosen


async def choose_profile(screen: MainScreen) -> None:
    await _choose_for(screen, screen.workspace.current)


async def choose_action(screen: MainScreen) -> None:
    if action := await pick_action(screen, screen.workspace.current.action):
        _set_action(screen, action)


async def next_action(screen: MainScreen) -> None:
    actions = list(Action)
    _set_action(screen, actions[(actions.index(screen.workspace.current.action) + 1) % len(actions)])


def _set_action(screen: MainScreen, action: Action) -> None:
    chat = screen.workspace.current
    if typed := typed_action(chat.draft):
        screen.app.notify(
            f"The prompt itself asks for {typed}. Remove its SELECT AI prefix to choose another."
        )
    else:
        chat.choose_action(action)
        screen.workspace.changed(chat)


async def cancel(screen: MainScreen) -> None:
    chat = screen.workspace.current
    if chat.state is State.WAITING:
        chat.cancel()
    elif screen.link.connecting:
        screen.link.cancel()
    elif chat.queued or (chat.revising and screen.focused is screen.prompt):
        chat.queued, chat.revising = False, None
        screen.show_all()
    elif screen.transcript.marked or screen.sidebar.marked:
        screen.clear_marks()
        return
    screen.clear_selection()
    screen.set_focus(screen.prompt)


async def external_editor(screen: MainScreen) -> None:
    chat = screen.workspace.current
    before = chat.draft

    def take(text: str) -> None:
        if text != before:
            chat.replace_in_draft(before, text)
            screen.workspace.changed(chat)

    screen.editing = await in_daemon_thread(Editing, before, take)
    await screen.editing.run(screen.app)


async def show_prompt(screen: MainScreen) -> None:
    chat = screen.workspace.current
    if chat.temporary:
        raise InvalidInput("A temporary chat has no preview.", "Its memory is on its own connection.")
    if (prompt := await _read_draft(screen, chat)) and (profile := await _profile(screen, chat)):
        asking = screen.workspace.backend.show_prompt(
            prompt.text, action=prompt.action, profile=profile.name, conversation_id=chat.id
        )
        if (text := await wait_for(screen.app, "Asking the database", asking)) is not None:
            await screen.app.push_screen_wait(Viewer("What the model will see", text))
