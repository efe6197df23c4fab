"""The keys in force: the defaults with the user's changes, and what is wrong with those."""

from __future__ import annotations

import re
import string
from collections.abc import Mapping
from typing import Any

from textual.app import App
from textual.binding import Binding
from textual.keys import Keys, _character_to_key
from textual.widgets import TextArea

from selectai_tui.ui.keys import APP, MAIN, PROMPT, Key, all_groups

_MODIFIERS = {"ctrl", "shift", "alt", "meta", "super"}
_DELIVERED_AS = {
    "ctrl+m": "Enter",
    "ctrl+h": "Backspace",
    "ctrl+i": "Tab",
    "ctrl+left_square_bracket": "Escape",
}
_SPELLINGS = {
    "esc": "escape",
    "pgup": "pageup",
    "pgdn": "pagedown",
    "del": "delete",
    "return": "enter",
    "@": "@",
}
# Other combinations need the kitty keyboard protocol, which tmux and many terminals lack.
_DELIVERED_EVERYWHERE = re.compile(
    r"""[^+]+ | shift\+tab | alt\+[ac-eg-z] | ctrl\+(?:[a-z@]|underscore|backslash|right_square_bracket)
    | ctrl\+circumflex_accent
    | (?:(?:alt|ctrl|shift)\+)+(?:f\d+|up|down|left|right|home|end|pageup|pagedown|insert|delete)""",
    re.VERBOSE,
)


def keymap_of(app: App[Any]) -> Mapping[str, str]:
    return app._keymap


def shown(app: App[Any], key: Key) -> str:
    """How to tell the user to press `key`. One that has no key is reached through the palette."""
    keymap = keymap_of(app)
    return key.shown(keymap) or f"{MAIN.pick('palette')[0].shown(keymap)} › {key.help}"


def check_keymap(wanted: Mapping[str, str]) -> tuple[dict[str, str], list[str]]:
    """The changes that can be applied, and a sentence for each that cannot."""
    if not wanted:
        return {}, []
    groups = all_groups()
    known = {key.id for group in groups for key in group.keys}
    beside_typing = {key.id for group in (APP, MAIN, PROMPT) for key in group.keys}
    editing = _editing_keys()
    keymap, problems = {}, []
    for id, keys in wanted.items():
        names = [_textual_name(name.strip()) for name in re.findall(r"(,|[^,]+)(?:,|$)", keys) or [keys]]
        if id not in known:
            problems.append(f"No key has the id {id}.")
        elif bad := [name for name in names if not _is_key(name)]:
            problems.append(f"{id}: {bad[0]!r} is not the name of a key, such as ctrl+s, pageup or f6.")
        elif twins := [name for name in names if name in _DELIVERED_AS]:
            problems.append(f"{id}: terminals deliver {twins[0]} as {_DELIVERED_AS[twins[0]]}.")
        elif id in beside_typing and (taken := [name for name in names if name in editing]):
            problems.append(f"{id}: {taken[0]} is needed for editing the prompt.")
        elif id in beside_typing and (typed := [name for name in names if _is_typed(name)]):
            problems.append(f"{id}: {typed[0]} is needed for typing.")
        elif not any(map(_DELIVERED_EVERYWHERE.fullmatch, names)):
            problems.append(f"{id}: not every terminal delivers {names[0]}, so list a second key too.")
        else:
            keymap[id] = ",".join(map(_named, names))
    # Taking one change back restores a default, which may clash in its turn.
    while clash := _first_clash(keymap):
        changed, other, name = clash
        problems.append(f"{changed}: {name} is taken by {other}.")
        del keymap[changed]
    return keymap, problems


def _textual_name(written: str) -> str:
    """Also from how people write keys, and how the footer does: Ctrl-S, ^s, Esc."""
    if len(written) == 1:
        return _named(written) if written in ",+" else written
    if letter := re.fullmatch(r"shift[-+]([a-z])", written.lower()):
        return letter[1].upper()
    *modifiers, key = re.split(r"[-+](?=.)", re.sub(r"^\^", "ctrl+", written.lower()))
    return "+".join([*sorted(modifiers), _SPELLINGS.get(key) or _named(key)])


def _named(key: str) -> str:
    return _character_to_key(key) if len(key) == 1 else key


def _editing_keys() -> set[str]:
    """Textual's, but for those that our defaults take over, and F6, whose Select line nobody misses."""
    ours = {name for group in (APP, MAIN, PROMPT) for key in group.keys for name in key.chosen({})}
    return {binding.key for binding in Binding.make_bindings(TextArea.BINDINGS)} - ours - {"f6"}


def _first_clash(keymap: Mapping[str, str]) -> tuple[str, str, str] | None:
    for group in all_groups():
        active = [key for each in (*group.within, group) for key in each.keys]
        for key in (key for key in reversed(active) if key.id in keymap):
            for other in active:
                shared_by_design = set(key.chosen({})) & set(other.chosen({}))
                shared = (set(key.chosen(keymap)) & set(other.chosen(keymap))) - shared_by_design
                if other is not key and shared:
                    return key.id, other.id, min(shared)
    return None


def _is_key(name: str) -> bool:
    *modifiers, key = name.split("+")
    return (_is_typed(key) or key in {known.value for known in Keys}) and set(modifiers) <= _MODIFIERS


def _is_typed(name: str) -> bool:
    return len(name) == 1 or name in map(_character_to_key, f"{string.punctuation} ")
