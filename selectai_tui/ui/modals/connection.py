"""The one form for a connection: it takes whatever people have, tests it and lists its profiles."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import asdict

from textual.containers import Horizontal
from textual.widget import Widget
from textual.widgets import Button, Input

from selectai_tui.connecting import PasswordNeeded, Secret, forms
from selectai_tui.core.errors import SelectAIError
from selectai_tui.core.records import Profile
from selectai_tui.core.text import one_line
from selectai_tui.core.threads import in_daemon_thread
from selectai_tui.settings.config import Connection, load_config
from selectai_tui.settings.config_edits import check_name
from selectai_tui.ui.modals.dialog import Paragraph, button
from selectai_tui.ui.modals.form import Field, Form, LineInput, NameSuggester, PathSuggester

_FIELDS = {
    "name": ("Name", "what to call it, such as prod"),
    "user": ("User", ""),
    "password": ("Password", ""),
    "wallet": ("Wallet", "optional: the zip or its folder; tab completes"),
    "wallet_password": ("Wallet password", "chosen when it was downloaded"),
    "dsn": ("Connect to", "alias, host:port/service, descriptor or JDBC URL"),
    "profile": ("AI profile", "optional"),
    "proxy": ("HTTPS proxy", "optional: host:port"),
    "retention_days": ("Retention, days", "of new conversations; 0 keeps them"),
}


class ConnectionForm(Form[forms.Saved]):
    DEFAULT_CSS = """
    ConnectionForm #dialog { width: 80; }
    ConnectionForm .status { margin-top: 1; }
    """

    def __init__(self, editing: Connection | None = None) -> None:
        super().__init__(f"Edit {editing.name}" if editing else "Connect to Oracle", "Test and save")
        self._replacing = editing.name if editing else None
        self._form = forms.Form.of(editing) if editing else forms.Form(retention_days="")
        self._aliases = Paragraph(classes="note")
        self._said_about: list[str] = []
        self._inputs: dict[str, Input] = {}  # A worker may outlive their removal, when a query would raise.

    def compose_body(self) -> Iterable[Widget]:
        for name, (label, placeholder) in _FIELDS.items():
            secret = name.endswith("password")
            saved = secret and self._replacing and (name == "password" or self._form.wallet)
            self._inputs[name] = LineInput(
                getattr(self._form, name),
                id=name,
                placeholder="as saved" if saved else placeholder,
                password=secret,
                suggester=PathSuggester(".zip") if name == "wallet" else None,
            )
            yield Field(label, self._inputs[name])
            if name == "dsn":
                yield self._aliases
        yield self.status
        buttons = button("Test", id="test"), button("Save untested", id="keep"), button("Connect", id="save")
        yield Horizontal(*buttons, classes="buttons")

    def on_mount(self) -> None:
        self.run_worker(self._offer_aliases, group="aliases", exclusive=True)  # type: ignore[arg-type]

    def say(self, text: str, kind: str = "muted") -> None:
        super().say(text, kind)
        self._said_about = [self.value(name) for name in _FIELDS]

    def on_input_changed(self, event: Input.Changed) -> None:
        if not self.status.has_class("muted") and self._said_about != [self.value(name) for name in _FIELDS]:
            self.status.show("")  # It was about other values.
        if event.input.id == "wallet":
            self.on_mount()
        elif event.input.id == "dsn":
            # Hidden until whatever password it holds has moved to its own field.
            event.input.password = _may_hold_password(event.value)

    async def on_input_blurred(self, event: Input.Blurred) -> None:
        if event.input.id == "dsn" and event.value.strip():
            await self._tidy_quietly()

    async def on_line_input_pasted(self, event: LineInput.Pasted) -> None:
        if event.input.id == "dsn":
            await self._tidy_quietly()

    def on_button_pressed(self, event: Button.Pressed) -> None:
        self.attempt({"test": self._test, "keep": self._keep, "save": self.save}[event.button.id or ""]())

    def action_close(self) -> None:
        self.say("Cancelled.") if self.stop_attempt() else self.close()

    async def save(self) -> None:
        await self._check_name()  # Before a login that may be slow.
        await self._test()
        await self._keep()

    async def _check_name(self) -> None:
        config = await in_daemon_thread(load_config)
        try:
            check_name(config, self.value("name").strip(), self._replacing)
        except SelectAIError:
            self.set_focus(self._inputs["name"])
            raise

    async def _keep(self) -> None:
        self.close(await forms.save_form(await self._tidy(), self._replacing))

    async def _test(self) -> None:
        form = await self._tidy()
        self.say("Connecting…")
        try:
            profiles = await forms.try_form(form, self._replacing)
        except PasswordNeeded as needed:
            field = self._inputs["password" if needed.secret is Secret.PASSWORD else "wallet_password"]
            field.clear()  # So that Enter, pressed again, cannot repeat it and lock the account.
            self.set_focus(field)
            if needed.rejected:
                raise
            raise SelectAIError(f"The {needed.secret} is missing.", "Type it.") from None
        self._inputs["profile"].suggester = NameSuggester([p.name for p in profiles])
        self.say(f"✓ Connected. {_listing(profiles)}", "success")

    async def _tidy(self) -> forms.Form:
        typed = {name: self.value(name) for name in _FIELDS}
        self._form = await forms.tidy_form(forms.Form(**{**asdict(self._form), **typed}))
        for name, text in typed.items():
            if self.value(name) == text != getattr(self._form, name):
                self._inputs[name].value = getattr(self._form, name)
        return self._form

    async def _tidy_quietly(self) -> None:
        try:
            await self._tidy()
        except SelectAIError as error:
            self._aliases.set_classes("note error").show(f"✗ {error}")
        else:
            self.on_mount()

    async def _offer_aliases(self) -> None:
        try:
            aliases = await forms.list_aliases(self.value("wallet"))
        except SelectAIError:  # The path is probably half typed. Testing will say if it is wrong.
            aliases = []
        dsn = self._inputs["dsn"]
        dsn.suggester = NameSuggester(aliases)
        self._aliases.set_classes("note").show(one_line(", ".join(aliases), 110))
        if aliases and not dsn.value and not dsn.has_focus:
            dsn.value = aliases[0]

    def value(self, id: str) -> str:
        return self._inputs[id].value


def _may_hold_password(text: str) -> bool:
    return "/" in text.rpartition("@")[0] or "password=" in text.lower().replace(" ", "")


def _listing(profiles: list[Profile]) -> str:
    names = ", ".join(profile.name for profile in profiles if profile.enabled)
    return f"AI profiles: {one_line(names, 200)}" if names else "This user has no enabled AI profile yet."
