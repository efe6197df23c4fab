from itertools import product

import pytest
from textual.app import App
from textual.color import Color
from textual.theme import BUILTIN_THEMES
from textual.widgets import Button, Input, OptionList

from selectai_tui.core.errors import FileProblem
from selectai_tui.settings.paths import themes_dir
from selectai_tui.ui.themes import DEFAULT_THEME, load_theme, load_themes, palette_of

DESIGNED = ["redwood", "dusk", "frost", "harbor", "high-contrast", "moss", "paper"]
SMALLEST = 'background = "#ffffff"\ntext = "#111111"\nprimary = "#0050c0"\n'
WORDS = ("text", "muted", "primary", "secondary", "accent", "success", "warning", "error")
SYNTAX = ("keyword", "string", "number", "comment", "function", "type", "operator")


def write_theme(name, text, encoding="utf-8"):
    themes_dir().mkdir(parents=True, exist_ok=True)
    path = themes_dir() / f"{name}.toml"
    path.write_bytes(text.encode(encoding))
    return path


def luminance(color):
    linear = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in color.normalized)
    return sum(weight * c for weight, c in zip((0.2126, 0.7152, 0.0722), linear, strict=True))


def contrast(one, other):
    darker, lighter = sorted(luminance(color.get_truecolor()) for color in (one, other))
    return (lighter + 0.05) / (darker + 0.05)


def test_the_shipped_themes_load_with_the_default_first():
    themes, problems = load_themes()
    assert [theme.name for theme in themes] == [*DESIGNED, "terminal"]
    assert themes[0].name == DEFAULT_THEME
    assert [theme.name for theme in themes if not theme.dark] == ["frost", "paper"]
    assert problems == []


@pytest.mark.parametrize("name", DESIGNED)
def test_text_meets_wcag_aa_on_every_background_it_is_drawn_on(name):
    theme = load_theme(name)
    palette = palette_of(theme)
    behind = {ground: Color.parse(getattr(theme, ground)).rich_color for ground in ("background", "surface")}
    for ground in ("code_background", "cursor_background", "match"):
        behind[ground] = getattr(palette, ground).bgcolor
    pairs = [
        *product(WORDS, ("background", "surface", "cursor_background")),
        *product(("text", "muted", *SYNTAX), ("background", "code_background")),
        ("text", "match"),
    ]
    ratios = {(ink, ground): contrast(getattr(palette, ink).color, behind[ground]) for ink, ground in pairs}
    least = 7 if name == "high-contrast" else 4.5
    assert {pair: round(ratio, 2) for pair, ratio in ratios.items() if ratio < least} == {}


@pytest.mark.parametrize("name", DESIGNED)
def test_errors_have_another_hue_than_the_accents(name):
    theme = load_theme(name)
    error, *accents = (Color.parse(color).hsl.h * 360 for color in (theme.error, theme.primary, theme.accent))
    assert all(35 < abs(accent - error) < 325 for accent in accents)


def test_the_terminal_theme_names_no_colour_of_its_own():
    theme = load_theme("terminal")
    *styles, chart = palette_of(theme)
    colors = [color for style in (*styles, *chart) for color in (style.color, style.bgcolor) if color]
    assert theme.ansi
    assert all(color.is_default or color.number < 16 for color in colors)
    assert palette_of(theme).cursor_background.reverse


async def test_textual_accepts_every_theme():
    write_theme("mine", SMALLEST)

    class Sample(App):
        def compose(self):
            yield from (Input("text"), Button("Save"), OptionList("one"))

    async with Sample().run_test() as pilot:
        for theme in load_themes()[0]:
            pilot.app.register_theme(theme)
            pilot.app.theme = theme.name
            await pilot.pause()
            assert pilot.app.theme_variables["border"] == theme.primary


def test_palettes_are_cached_hashable_and_serve_any_theme():
    assert palette_of(load_theme("moss")) is palette_of(load_theme("moss"))
    assert len({palette_of(load_theme(name)) for name in DESIGNED}) == len(DESIGNED)
    assert all(palette_of(theme).chart for theme in BUILTIN_THEMES.values())


def test_three_colours_saved_on_windows_make_a_theme():
    write_theme("mine", SMALLEST.replace("\n", "\r\n"), "utf-8-sig")
    theme = load_theme("mine")
    assert (theme.dark, theme.accent) == (False, "#0050C0")
    assert contrast(palette_of(theme).muted.color, Color.parse("white").rich_color) > 4.5


def test_a_colours_name_may_be_in_any_case():
    write_theme("mine", SMALLEST + 'error = "Red"')
    assert load_theme("mine").error == "#FF0000"


def test_a_users_theme_replaces_a_shipped_one():
    write_theme("moss", SMALLEST)
    assert load_theme("moss").accent == "#0050C0" != load_theme("moss", shipped=True).accent
    assert [theme.accent for theme in load_themes()[0] if theme.name == "moss"] == ["#0050C0"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (SMALLEST + 'error = "nope"', "line 4: error is not a colour"),
        (SMALLEST + "error = 3", "line 4: error is not a colour"),
        (SMALLEST + 'error = "#ff000080"', "line 4: error is not a colour"),
        (SMALLEST + '\neror = "red"', "line 5: eror is not a setting"),
        (SMALLEST + "error = #ff0000\n", "line 4"),
        ('text = "red"', "no background and no primary"),
        ("format = 2\n" + SMALLEST, "format"),
    ],
)
def test_a_bad_file_is_named_and_skipped(text, cause):
    path = write_theme("bad", text)
    with pytest.raises(FileProblem, match=cause) as raised:
        load_theme("bad")
    themes, problems = load_themes()
    assert str(path) in raised.value.title
    assert [problem.title for problem in problems] == [raised.value.title]
    assert len(themes) == len(DESIGNED) + 1
    assert load_theme(DEFAULT_THEME).name == DEFAULT_THEME


@pytest.mark.parametrize("name", ["gone", "../pyproject", "", "a\0b"])
def test_an_unknown_name_is_explained(name):
    with pytest.raises(FileProblem, match="no theme called"):
        load_theme(name)


@pytest.mark.parametrize("name", ["my theme.toml", "mine.toml.txt", "MINE.TOML"])
def test_a_file_name_that_cannot_name_a_theme_is_reported(name):
    path = write_theme("any", SMALLEST)
    path.rename(path.with_name(name))
    assert f"{name} cannot name a theme" in load_themes()[1][0].title
