"""Themes: a TOML file of colours becomes a Textual theme, and a palette for widgets that draw lines."""

from __future__ import annotations

import re
from functools import lru_cache
from pathlib import Path

from rich.style import Style
from textual.color import Color, ColorParseError
from textual.theme import Theme

from selectai_tui.core.errors import FileProblem
from selectai_tui.drawing.palette import Palette
from selectai_tui.settings.files import parse_toml, read_text
from selectai_tui.settings.paths import themes_dir

DEFAULT_THEME = "redwood"
FORMAT = 1

_NAME = re.compile(r"[A-Za-z0-9_-]+")  # Textual makes a CSS class of it.
_REQUIRED = ("background", "text", "primary")
# A colour that a file leaves out is another one, at this strength over the background.
_DERIVED = {
    "surface": ("text", 0.05),
    "code_background": ("text", 0.05),
    "cursor_background": ("text", 0.12),
    "muted": ("text", 0.72),
    "faint": ("text", 0.3),
    "accent": ("primary", 1),
    "secondary": ("primary", 1),
    "success": ("secondary", 1),
    "warning": ("accent", 1),
    "error": ("accent", 1),
    "match": ("warning", 0.25),
    "keyword": ("primary", 1),
    "string": ("success", 1),
    "number": ("warning", 1),
    "comment": ("muted", 1),
    "function": ("secondary", 1),
    "type": ("secondary", 1),
    "operator": ("text", 1),
}
_COLORS = (*_REQUIRED, *_DERIVED)
_TEXTUAL_COLORS = ("background", "surface", "primary", "secondary", "accent", "success", "warning", "error")
_CHART = ("primary", "secondary", "number", "string", "type", "function")
# Textual's variables that take each colour, so that its own widgets look like ours.
_VARIABLES = {
    "text": "text block-cursor-foreground block-cursor-blurred-foreground",
    "muted": "text-muted foreground-muted scrollbar-hover",
    "faint": "border-blurred scrollbar",
    "primary": "text-primary footer-key-foreground border",
    "background": "scrollbar-background button-color-foreground",
    "cursor_background": "block-cursor-background block-cursor-blurred-background",
    **{name: f"text-{name}" for name in ("accent", "secondary", "success", "warning", "error")},
}
_ANSI_VARIABLES = {
    "ansi-background": "ansi_default",
    "ansi-foreground": "ansi_default",
    "text-muted": "ansi_default 50%",
    "foreground-muted": "ansi_default 50%",
    "block-cursor-text-style": "reverse",
    "block-cursor-blurred-text-style": "bold",
    "input-selection-foreground": "ansi_black",
    "scrollbar-background-hover": "ansi_default",
    "scrollbar-background-active": "ansi_default",
}


def load_theme(name: str, *, shipped: bool = False) -> Theme:
    """Reads that one file. The user's own theme of that name comes first, unless `shipped`."""
    for folder in _folders()[shipped:] if _NAME.fullmatch(name) else ():
        if (path := folder / f"{name}.toml").is_file():
            return _read(path)
    raise FileProblem(f"There is no theme called {name}.", f"Choose another, or add it to {themes_dir()}.")


def load_themes() -> tuple[list[Theme], list[FileProblem]]:
    """Every usable theme, the default first, and what is wrong with each file that was skipped."""
    themes: dict[str, Theme] = {}
    problems = []
    for folder in reversed(_folders()):
        for path in sorted(folder.glob("[!.]*")):
            if not path.name.lower().endswith((".toml", ".toml.txt")):  # The second is Notepad's doing.
                continue
            try:
                themes[path.stem] = _read(path)
            except FileProblem as problem:
                problems.append(problem)
    return sorted(themes.values(), key=lambda theme: (theme.name != DEFAULT_THEME, theme.name)), problems


def palette_of(theme: Theme) -> Palette:
    """Serves Textual's own themes too."""
    own = {name: getattr(theme, name) for name in _TEXTUAL_COLORS}
    own["background"] = theme.background or ("black" if theme.dark else "white")
    own["text"] = theme.foreground or ("white" if theme.dark else "black")
    return _palette(tuple((name, theme.variables.get(_variable(name), own.get(name))) for name in _COLORS))


@lru_cache(32)
def _palette(given: tuple[tuple[str, str | None], ...]) -> Palette:
    colors = _complete({name: Color.parse(value) for name, value in given if value})
    styles = {name: Style(color=color.rich_color) for name, color in colors.items()}
    for name in ("code_background", "cursor_background", "match"):
        styles[name] = Style(bgcolor=colors[name].rich_color)
    if colors["background"].ansi is not None:
        # The terminal may be dark or light, so attributes stand in for shades of its background.
        styles |= dict.fromkeys(("muted", "faint", "comment"), styles["text"] + Style(dim=True))
        styles |= dict.fromkeys(("cursor_background", "match"), Style(reverse=True))
    styles["match"] += Style(underline=True)
    chart = tuple({colors[name]: styles[name] for name in _CHART}.values())
    return Palette._make(styles.get(name, chart) for name in Palette._fields)


def _variable(name: str) -> str:
    return f"palette-{name.replace('_', '-')}"


def _folders() -> tuple[Path, Path]:
    package = Path(__file__).parents[1]
    in_wheel = package / "themes"
    return themes_dir(), in_wheel if in_wheel.is_dir() else package.parent / "themes"


def _read(path: Path) -> Theme:
    if not _NAME.fullmatch(path.stem) or path.suffix != ".toml":
        raise FileProblem(f"{path} cannot name a theme.", "Use only letters, digits, - and _, then .toml.")
    text = read_text(path)
    values = parse_toml(text, path)
    if values.pop("format", FORMAT) != FORMAT:
        raise FileProblem(f"{path} is in another format than {FORMAT}.", "Upgrade selectai-tui.")
    colors = {}
    for name, value in values.items():
        if name not in _COLORS:
            raise FileProblem(
                f"{_place(path, text, name)}: {name} is not a setting of a theme.",
                f"Use one of: {', '.join(_COLORS)}.",
            )
        if not (color := _color(value)):
            raise FileProblem(
                f"{_place(path, text, name)}: {name} is not a colour.", 'Write it like "#c74634".'
            )
        colors[name] = color
    if missing := [name for name in _REQUIRED if name not in colors]:
        raise FileProblem(f"{path} gives no {' and no '.join(missing)}.", "Add a line for each.")
    return _theme(path.stem, _complete(colors))


def _color(value: object) -> Color | None:
    try:
        color = Color.parse(value.strip().lower()) if isinstance(value, str) else None
    except (ColorParseError, ValueError):
        return None
    return color if color and color.a == 1 else None


def _place(path: Path, text: str, key: str) -> str:
    found = re.search(rf"""(?m)^[ \t\["']*{re.escape(key)}\b""", text)
    return f"{path}, line {len(text[: found.end()].splitlines())}" if found else str(path)


def _complete(given: dict[str, Color]) -> dict[str, Color]:
    colors = dict(given)
    background = colors["background"]
    for name, (base, strength) in _DERIVED.items():
        color = colors[base]
        if background.ansi is not None or color.ansi is not None:  # These cannot be mixed.
            colors.setdefault(name, color if strength >= 0.3 else background)
        else:
            colors.setdefault(name, background.blend(color, strength) if strength < 1 else color)
    return colors


def _theme(name: str, colors: dict[str, Color]) -> Theme:
    ansi = colors["background"].ansi is not None
    values = {name: color.hex for name, color in colors.items()}
    variables = {_variable(name): value for name, value in values.items()}
    for color, targets in _VARIABLES.items():
        variables |= dict.fromkeys(targets.split(), values[color])
    if ansi:
        variables |= _ANSI_VARIABLES
    else:
        variables["input-selection-background"] = colors["primary"].with_alpha(0.3).hex
        # A grey survives rounding to 256 colours, and is the colour of no keyword.
        shade = colors["background"].blend(colors["text"], 0.2)
        variables["screen-selection-background"] = shade.monochrome.hex
    return Theme(
        name,
        primary=values["primary"],
        secondary=values["secondary"],
        accent=values["accent"],
        success=values["success"],
        warning=values["warning"],
        error=values["error"],
        foreground=values["text"],
        background=values["background"],
        surface=values["surface"],
        panel=values["cursor_background"],
        dark=ansi or colors["background"].brightness < 0.5,
        ansi=ansi,
        variables=variables,
    )
