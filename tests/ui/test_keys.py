"""Keys, help, the palette and the look's settings."""

import importlib
from pathlib import Path

import pytest
from textual import events

from selectai_tui.settings.paths import config_file, themes_dir
from selectai_tui.ui import main_screen
from selectai_tui.ui.keymap import check_keymap
from selectai_tui.ui.keys import MAIN, SIDEBAR, TRANSCRIPT, all_groups
from tests.ui.driver import running

KEYS_PAGE = Path(__file__).parents[2] / "docs" / "keys.md"


def configure(text):
    config_file().parent.mkdir(parents=True, exist_ok=True)
    config_file().write_text(text)


def key_tables():
    lines = []
    for group in all_groups():
        lines += [f"## {group.title}", "", "| Keys | Does | Id |", "|---|---|---|"]
        for key in group.keys:
            names = " ".join(f"`{name}`" for name in key.chosen({})) or "palette"
            lines.append(f"| {names} | {key.help} | `{key.id}` |")
        lines.append("")
    return "\n".join(lines)


def test_the_docs_list_the_real_keys():
    """To rewrite them: python -m tests.ui.test_keys"""
    assert KEYS_PAGE.read_text("utf-8").endswith(key_tables())


def test_ids_are_unique_and_every_flow_exists():
    keys = [key for group in all_groups() for key in group.keys]
    assert len({key.id for key in keys}) == len(keys)
    for key in keys:
        assert not key.flow or hasattr(importlib.import_module(f"selectai_tui.ui.flows.{key.flow}"), key.id)


@pytest.mark.parametrize(
    ("wanted", "kept", "said"),
    [
        ({"switch": "ctrl+n"}, {}, "ctrl+n is taken by new_conversation"),
        ({"send": "f1"}, {}, "f1 is taken by help"),
        ({"swich": "f6"}, {}, "No key has the id swich"),
        ({"help": "ctrl+banana"}, {}, "not the name of a key"),
        ({"help": "F6", "send": "Ctrl+S"}, {"help": "f6", "send": "ctrl+s"}, ""),
        ({"help": "Ctrl+H"}, {}, "deliver ctrl+h as Backspace"),
        ({"copy_reply": "ctrl+m"}, {}, "deliver ctrl+m as Enter"),
        (
            {"send": "Ctrl-S", "search": "^l", "line_up": "Shift+PgUp"},
            {"send": "ctrl+s", "search": "ctrl+l", "line_up": "shift+pageup"},
            "",
        ),
        ({"send": "alt+enter", "new_line": "enter"}, {}, "not every terminal delivers alt+enter"),
        ({"search": "ctrl+space"}, {}, "not every terminal"),
        ({"switch": "alt+f"}, {}, "not every terminal"),
        ({"search": "Ctrl+/,alt+r"}, {"search": "ctrl+slash,alt+r"}, ""),
        (
            {"switch": "ctrl+space,ctrl+@", "copy_reply": "§"},
            {"switch": "ctrl+space,ctrl+@", "copy_reply": "section_sign"},
            "",
        ),
        ({"copy_reply": ",", "copy_code": "+,p"}, {"copy_reply": "comma", "copy_code": "plus,p"}, ""),
        ({"copy_reply": "Shift+p"}, {"copy_reply": "P"}, ""),
        ({"help": "ctrl+["}, {}, "as Escape"),
        ({"switch": "ctrl+w"}, {}, "ctrl+w is needed for editing"),
        ({"help": "?"}, {}, "needed for typing"),
        ({"switch": "ctrl+n", "new_conversation": "ctrl+o"}, None, ""),
        ({"copy_reply": "ctrl+y,p"}, None, ""),
    ],
)
def test_changed_keys_are_checked(wanted, kept, said):
    keymap, problems = check_keymap(wanted)
    assert keymap == (wanted if kept is None else kept)
    assert said in " ".join(problems) and bool(problems) == bool(said)


async def test_the_footer_and_help_follow_the_config(oracle_env):
    configure('[keys]\nsend = "ctrl+s"\nnew_line = "enter"\ntemporary_chat = "f12"\nswitch = "f1"\n')
    async with running((120, 70)) as app:
        await app.told("switch: f1 is taken by help")
        assert "^s Send  enter New line" in app.lines[-1] and "^o Switch" in app.lines[-1]
        await app.press("a", "enter", "b", "ctrl+s")
        await app.see("echo: a")
        assert oracle_env.generations[0].prompt == "a\nb"
        await app.press("f12", "f1")
        await app.reach("Help")
        assert app.chat.temporary
        assert any("^s " in line and "Send the prompt" in line for line in app.lines)


@pytest.mark.parametrize("width", [40, 79, 80, 120])
async def test_the_footer_fits_and_the_sidebar_folds(oracle_env, width):
    oracle_env.add_conversation("One", 1)
    async with running((width, 24), resume=True) as app:
        assert ("Conversations" in app.text) == (width >= 80)
        await app.press("f4")
        await app.until(lambda: ("Conversations" in app.text) == (width < 80))
        for _ in range(3):
            await app.press("tab")
            assert app.lines[-1].rstrip().endswith("f1 Help")


async def test_every_command_is_in_the_palette_and_harmless_with_nothing_to_act_on(oracle_env):
    async with running() as app:
        for key in (*MAIN.keys, *TRANSCRIPT.keys, *SIDEBAR.keys):
            if key.id not in ("palette", "external_editor"):
                await app.press("ctrl+p", *key.help)
                await app.until(
                    lambda key=key: [row.label for row in app.app.screen.rows.items[:1]] == [key.help], key
                )
                await app.press("enter")
                await app.until(lambda: not app.main.flows.running or not app.on("MainScreen"))
                await app.press("escape")
                await app.reach("MainScreen")
        assert "unexpected" not in app.toasts


async def test_the_palette_knows_other_words_for_a_command(oracle_env):
    async with running() as app:
        for word, command in {
            "rename": "Edit title",
            "dark": "Choose the theme",
            "secret": "Clean up",
        }.items():
            await app.press("ctrl+p", *word)
            await app.until(
                lambda command=command: app.app.screen.rows.items[0].label.startswith(command), word
            )
            await app.press("escape")


async def test_every_clean_up_filter_shows_on_a_narrow_terminal(oracle_env):
    async with running((50, 24)) as app:
        await app.press("f8")
        await app.until(lambda: all(part in app.text for part in ("in a prompt or reply", "days", "Secrets")))


async def test_the_theme_picker_previews_and_remembers(oracle_env):
    configure('# mine\ntheme = "broken"\n')
    themes_dir().mkdir()
    (themes_dir() / "broken.toml").write_text('background = "nope"')
    async with running() as app:
        await app.told("broken.toml, line 1")
        for ending, theme in (("escape", "redwood"), ("enter", "paper")):
            await app.command("Choose the theme")
            await app.reach("Picker")
            await app.press(*"paper")
            await app.until(lambda: app.app.theme == "paper")
            await app.press(ending)
            await app.quiet()
            assert app.app.theme == theme
    assert config_file().read_text().startswith('# mine\ntheme = "paper"')


@pytest.mark.parametrize("focused", [True, False])
async def test_a_long_answer_rings_the_bell_only_when_the_terminal_is_unfocused(
    oracle_env, monkeypatch, focused
):
    monkeypatch.setattr(main_screen, "_LONG_WAIT", 0)
    gate, rung = oracle_env.hold(), []
    async with running() as app:
        monkeypatch.setattr(app.app, "bell", lambda: rung.append(True))
        await app.press("q", "enter")
        if not focused:
            app.app.post_message(events.AppBlur())
        await app.handled()
        gate.release()
        await app.see("echo: q")
        assert bool(rung) != focused


if __name__ == "__main__":
    introduction = KEYS_PAGE.read_text("utf-8").partition(f"## {all_groups()[0].title}")[0]
    KEYS_PAGE.write_text(introduction + key_tables(), "utf-8")
