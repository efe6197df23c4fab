"""From the workspace's state to what each pane is given to show."""

from __future__ import annotations

from selectai_tui.core.chat import Chat
from selectai_tui.core.exchanges import Entry, State
from selectai_tui.core.profiles import CREATE_PROFILE, WHAT_A_PROFILE_IS
from selectai_tui.core.records import Action
from selectai_tui.core.temporary import TemporaryChat
from selectai_tui.core.text import plural
from selectai_tui.core.workspace import Workspace
from selectai_tui.ui.link import Link
from selectai_tui.ui.transcript.layout import KeyName, Notice
from selectai_tui.ui.transcript.sheet import Page
from selectai_tui.ui.widgets.sidebar import DRAFT, FAILED, UNKNOWN, UNREAD, Activity, Unlisted

ACTION_HELP = {
    Action.CHAT: "Talk to the model; no table is read",
    Action.RUNSQL: "The model writes a query, and the database runs it",
    Action.SHOWSQL: "The model writes a query, and nothing is run",
    Action.EXPLAINSQL: "The model writes a query and explains it",
    Action.NARRATE: "Runs a query, and sends its rows to the model to describe",
}


def page(link: Link, key: KeyName) -> Page:
    workspace, chat = link.workspace, link.workspace.current
    history, info = chat.history, workspace.info(chat.id)
    entries = chat.entries()
    if not entries:
        return Page(chat.name, notice=_notice(link, key))
    unloaded = max((info.turn_count if info else 0) - len(history.turns), 2)
    share = unloaded // 2 if history.has_older and history.has_newer else unloaded
    dividers = _dividers(workspace, chat, entries)
    return Page(chat.name, entries, dividers, None, share * history.has_older, share * history.has_newer)


def _dividers(workspace: Workspace, chat: Chat, entries: list[Entry]) -> dict[str, str]:
    profile, length = workspace.profile_for(chat), workspace.context_length(chat)
    if isinstance(chat, TemporaryChat):
        if profile and not profile.remembers:
            return {entries[-1].key: "this profile remembers no earlier turns"}
        remembered = chat.remembered
        first = next((entry for entry in entries if remembered and entry.key == remembered[0].key), None)
        return {first.key: "older turns are not remembered"} if first and first is not entries[0] else {}
    stored = [entry for entry in entries if entry.turn]
    if chat.history.has_newer or not 0 < length <= len(stored) - (not chat.history.has_older):
        return {}
    return {stored[-length].key: "older turns are not sent to the model"}


def _notice(link: Link, key: KeyName) -> Notice:
    workspace, chat = link.workspace, link.workspace.current
    if link.target is None:
        return Notice("Not connected", keys=((key("connections"), "Connect to Oracle, or try it locally"),))
    if link.asking:
        return Notice("")
    if error := link.error or (None if chat.history.loaded else chat.load_error):
        keys = (key("refresh_all"), "Try again"), (key("connections"), "Edit this connection, or use another")
        text = "\n\n".join(filter(None, (error.remedy, error.details[:1500])))
        return Notice(error.title, text, keys=keys, failed=True)
    if not workspace.listed:
        text = "You can start typing."
        return Notice(f"Connecting to {link.target.label}…", text, keys=((key("cancel"), "Cancel"),))
    if not chat.history.loaded:
        return Notice("", "Loading…")
    if workspace.profiles is not None and not any(profile.enabled for profile in workspace.profiles):
        text = f"{WHAT_A_PROFILE_IS} Create one in any SQL client, with a credential for your provider:"
        keys = (key("refresh_all"), "Look again"), (key("choose_profile"), "Copy the statement")
        return Notice("There is no enabled AI profile", text, CREATE_PROFILE, keys)
    profile = workspace.profile_for(chat)
    if chat.temporary:
        text = "Nothing here is stored, in the database or on disk. It ends when you quit."
        if profile and not profile.remembers:
            text += (
                f"\n\n{profile.name} has no short-term memory, so each prompt will stand alone. "
                "Set the profile's conversation attribute to true, or choose another."
            )
        return Notice("Temporary chat", text, keys=((key("choose_profile"), "Choose the AI profile"),))
    keys_now = (
        (key("send"), "Send"),
        (key("next_action"), "Chat, or ask your tables"),
        *([(key("choose_profile"), "Choose the AI profile")] if len(workspace.profiles or ()) > 1 else []),
        *([(key("switch"), "Open an earlier conversation")] if workspace.conversations else []),
        (key("help"), "All keys"),
    )
    text = "Local mode: no Oracle database is involved." if link.target.is_local else ""
    return Notice("No turns here yet" if chat.id else "What would you like to know?", text, keys=keys_now)


def unlisted(workspace: Workspace) -> list[Unlisted]:
    rows = []
    for chat in sorted(workspace.chats, key=lambda chat: chat.number, reverse=True):
        first = chat.exchanges[0].prompt.text if chat.exchanges else ""
        in_plain_view = chat is workspace.current and not (first or chat.attributes.title)
        if not (chat.id or chat.is_blank or in_plain_view):
            about = (
                f"{plural(len(chat.exchanges), 'turn')}, not stored"
                if chat.temporary
                else chat.draft or first
            )
            rows.append(Unlisted(chat.name, workspace.title(chat), about))
    return rows


def activity(workspace: Workspace) -> dict[str, Activity]:
    found = {}
    for chat in workspace.chats:
        if chat.state is State.WAITING:
            found[chat.key] = Activity(chat.exchanges[-1].sent)
        elif chat is not workspace.current:
            mark = {State.FAILED: FAILED, State.UNKNOWN: UNKNOWN}.get(chat.state)
            if mark := mark or (UNREAD if chat.unread else DRAFT if chat.draft else ""):
                found[chat.key] = Activity(mark=mark)
    return found


def earlier_prompts(workspace: Workspace) -> list[str]:
    """Newest first: this chat's, or in an empty one those of the chat that was open last."""
    others = [chat for chat in reversed(workspace.chats) if not chat.temporary]
    entries = next((found for chat in (workspace.current, *others) if (found := chat.entries())), [])
    return list(dict.fromkeys(entry.prompt for entry in reversed(entries) if entry.prompt))
