"""DBMS_CLOUD_AI for one session. The methods' parameter names are Oracle's, and are enforced."""

import inspect
import json
import re
from collections import deque
from functools import cache
from typing import NamedTuple

from tests.standin import model
from tests.standin.errors import compile_error, ora, package_error
from tests.standin.schema import FUNCTIONS, PROCEDURES
from tests.standin.store import DEFAULT_TITLE, OWNER

ACTIONS = ("runsql", "showsql", "explainsql", "narrate", "chat", "showprompt")
DEFAULT_LENGTH = 10
_ACTION = rf"(?:({'|'.join(ACTIONS)})\b\s*)"
SELECT_AI = re.compile(rf"\s*select\s+ai\b\s*{_ACTION}?", re.I)
_BARE_ACTION = re.compile(rf"\s*{_ACTION}", re.I)
_ID = re.compile(r"[0-9A-F]{8}(-[0-9A-F]{4}){3}-[0-9A-F]{12}")
_DEFAULTS = {"title": DEFAULT_TITLE, "description": None, "retention_days": 7, "conversation_length": None}
_RANGES = {"retention_days": range(2**31), "conversation_length": range(1, 1000)}

_FUNCTIONS = {name: name for name in FUNCTIONS}
_PROCEDURES = {"create_conversation": "create_and_set_conversation"} | {name: name for name in PROCEDURES}


class Generation(NamedTuple):
    """One request to the model."""

    prompt: str
    action: str  # The one that took effect, in lower case.
    profile: str
    conversation_id: str | None
    context: list[tuple[str, str]]  # The (prompt, response) pairs sent along, oldest first.
    sid: int


_signature = cache(inspect.signature)


class Package:
    def __init__(self, session):
        self._session, self._standin, self._store = session, session.standin, session.standin.store
        self._profile = self._conversation_id = None
        self._memory = deque(maxlen=DEFAULT_LENGTH)

    def resolve(self, full_name, arguments, *, is_function):
        """Check a call as the compiler would. `arguments` is (name or None, value) pairs."""
        package, _, name = full_name.removeprefix("C##CLOUD$SERVICE.").rpartition(".")
        if package != "DBMS_CLOUD_AI" or not self._standin.package_granted:
            missing = full_name.rpartition(".")[0] or name
            raise compile_error(201, f"identifier '{missing}' must be declared")
        wanted, others = (_FUNCTIONS, _PROCEDURES) if is_function else (_PROCEDURES, _FUNCTIONS)
        too_new = self._standin.old_package and "CONVERSATION" in name
        if too_new or name.lower() not in wanted | others:
            raise compile_error(302, f"component '{name}' must be declared")
        if name.lower() not in wanted and is_function:
            raise compile_error(222, f"no function with name '{name}' exists in this scope")
        if name.lower() not in wanted:
            raise compile_error(221, f"'{name}' is not a procedure or is undefined")
        method = getattr(Package, wanted[name.lower()])
        self._bind(name, method, arguments)
        return lambda values: method(**self._bind(name, method, values))

    def _bind(self, name, method, arguments):
        wrong = compile_error(306, f"wrong number or types of arguments in call to '{name}'")
        positional = [value for key, value in arguments if key is None]
        named = {key.lower(): value for key, value in arguments if key}
        if any(key for key, _ in arguments[: len(positional)]):
            raise compile_error(312, "a positional parameter association may not follow a named association")
        try:
            bound = _signature(method).bind(self, *positional, **named).arguments
        except TypeError:
            raise wrong from None
        if len(positional) + len(named) < len(arguments) or (self._standin.old_package and "params" in bound):
            raise wrong
        for key, value in list(bound.items())[1:]:
            if value is None:
                continue
            if isinstance(value, bool) != (key == "force") or isinstance(value, bytes):
                raise wrong
            if key != "force":
                bound[key] = str(value) or None
        return bound

    def create_conversation(self, attributes=None):
        given = _read_attributes(attributes)
        values = {**_DEFAULTS, "title": None, **given}
        return self._store.add_conversation(**values, created=self._store.now())

    def create_and_set_conversation(self, attributes=None):
        self._conversation_id = self.create_conversation(attributes)

    def update_conversation(self, conversation_id, attributes):
        self._conversation(conversation_id)
        given = _read_attributes(attributes)
        values = (_DEFAULTS if self._standin.update_replaces else {}) | given
        values |= {f"{name}_given": name in given for name in ("title", "description") if name in values}
        self._store.change_conversation(conversation_id, **values)

    def drop_conversation(self, conversation_id, force=False):
        _check_id(conversation_id, "conversation id")
        if not self._store.drop_conversation(conversation_id) and not force:
            raise _gone(conversation_id)

    def delete_conversation_prompt(self, conversation_prompt_id, force=False):
        _check_id(conversation_prompt_id, "conversation prompt id")
        if not self._store.delete_turn(conversation_prompt_id) and not force:
            raise package_error(20050, f"Conversation prompt id={conversation_prompt_id} does not exist.")

    def set_conversation_id(self, conversation_id):
        self._conversation_id = self._conversation(conversation_id).id

    def get_conversation_id(self):
        if self._conversation_id and not self._store.conversations(self._conversation_id):
            self._conversation_id = None
        return self._conversation_id

    def clear_conversation_id(self):
        self._conversation_id = None

    def set_profile(self, profile_name):
        self._profile = self._enabled_profile(profile_name).name

    def get_profile(self):
        return self._profile

    def clear_profile(self):
        self._profile = None

    def generate(self, prompt, profile_name=None, action=None, attributes=None, params=None):
        if prompt is None:
            raise package_error(20000, "Missing value for prompt")
        bare = self._standin.bare_action_overrides and _BARE_ACTION.match(prompt)
        if prefix := SELECT_AI.match(prompt) or bare:
            action, prompt = prefix[1] or "runsql", prompt[prefix.end() :]
        conversation_id = _read_json(params, "params").get("conversation_id") or self.get_conversation_id()
        profile = self._enabled_profile(profile_name or self._profile)
        overrides = _read_json(attributes, "attributes")
        return self._ask(prompt, action or "runsql", profile, conversation_id, overrides).text or None

    def select_ai(self, statement):
        if not self._profile:
            raise ora(923, "FROM keyword not found where expected")
        prefix = SELECT_AI.match(statement)
        text = statement[prefix.end() :].strip()
        if re.fullmatch(r"'(?!')(?:[^']|'')*'|'''(?:[^']|'')*'", text):
            text = text[1:-1]
        if "'" in text.replace("''", ""):
            raise ora(1756, "quoted string not properly terminated")
        prompt, action = text.replace("''", "'"), (prefix[1] or "runsql").lower()
        profile, conversation_id = self._enabled_profile(self._profile), self.get_conversation_id()
        remembers = not conversation_id and profile.attributes.get("conversation", "").lower() == "true"
        answer = self._ask(prompt, action, profile, conversation_id, {}, self._memory if remembers else ())
        if remembers and action != "showprompt":
            self._memory.append((prompt, answer.stored))
        return answer

    def _ask(self, prompt, action, profile, conversation_id, overrides, memory=()):
        session, standin, action = self._session, self._standin, action.lower()
        if action not in ACTIONS:
            raise package_error(20000, f"Invalid action - {action.upper()}")
        if not profile.attributes.keys() & {"provider", "provider_endpoint"}:
            raise package_error(20047, "Either provider or provider_endpoint must be specified")
        context = self._context(conversation_id, profile, overrides) if conversation_id else list(memory)
        standin.generations.append(
            Generation(prompt, action, profile.name, conversation_id, context, session.sid)
        )
        standin.watch.notify()
        reply = model.Reply() if action == "showprompt" else self._wait_for_model(prompt)
        answer = model.answer(reply, action, prompt, context, session.engine.run)
        if reply.stored is not None:
            answer = answer._replace(stored=reply.stored)
        if conversation_id and (action != "showprompt" or standin.showprompt_stores):
            self._store_turn(conversation_id, prompt, answer.stored, action, profile)
        if reply.hang_up:
            session.line.hang_up()
        return answer

    def _wait_for_model(self, prompt):
        gates, line = self._standin.gates, self._session.line
        if gate := gates.get(prompt) or gates.get(None):
            gate.enter(self._session)
        reply = self._standin.replies.get(prompt) or self._standin.replies.get(None) or model.Reply()
        line.wait(reply.delay)
        if reply.hang_up == "before":
            line.hang_up()
        if reply.error:
            raise package_error(*reply.error)
        return reply

    def _context(self, conversation_id, profile, overrides):
        length = (
            overrides.get("conversation_length")
            or self._conversation(conversation_id).conversation_length
            or profile.attributes.get("conversation_length")
            or DEFAULT_LENGTH
        )
        return [(turn.prompt, turn.response) for turn in self._store.turns(conversation_id, int(length))]

    def _store_turn(self, conversation_id, prompt, response, action, profile):
        store, session = self._store, self._session
        with store.transaction():
            self._conversation(conversation_id)
            turn = prompt, response, action.upper(), profile.name, store.now()
            store.add_turns(conversation_id, [turn], session.tags.get("client_identifier"), session.sid)
            [(seen, has_title, has_description)] = store.run(
                "select prompts_seen, title_given, description_given from conversations where id = ?",
                conversation_id,
            )
            if seen == 1 and not has_title:
                store.change_conversation(conversation_id, title=model.title(prompt))
            if seen in (1, 5) and not has_description:
                prompts = [turn.prompt for turn in store.turns(conversation_id)]
                store.change_conversation(conversation_id, description=model.description(prompts))

    def _conversation(self, conversation_id):
        _check_id(conversation_id, "conversation id")
        if not (found := self._store.conversations(conversation_id)):
            raise _gone(conversation_id)
        return found[0]

    def _enabled_profile(self, name):
        if not name:
            raise package_error(20046, "AI profile is not enabled in the session")
        owner, _, bare = name.upper().replace('"', "").rpartition(".")
        profile = self._store.profile(owner or OWNER, bare)
        if not profile:
            raise package_error(20046, f"Profile {name.upper()} does not exist.")
        if not profile.enabled:
            raise package_error(20046, f"Profile {name.upper()} is not enabled.")
        return profile._replace(name=f"{owner}.{bare}") if owner not in ("", OWNER) else profile


def _gone(conversation_id):
    return package_error(20050, f"Conversation id={conversation_id} does not exist.")


def _check_id(value, name):
    if not _ID.fullmatch(str(value)):
        raise package_error(20050, f"Invalid value for {name} - {value or ''}")


def _read_json(text, name):
    try:
        value = json.loads(text or "{}")
    except ValueError:
        value = None
    if not isinstance(value, dict):
        raise package_error(20000, f"Invalid JSON for {name}")
    return value


def _read_attributes(text):
    """Where Oracle's answer is unknown (null, blank, length 0, bytes or characters), the stricter one."""
    attributes = _read_json(text, "attributes")
    for name, value in attributes.items():
        if name not in _DEFAULTS:
            raise package_error(20050, f"Invalid conversation attribute - {name}")
        if value is None or value == "":
            raise package_error(20050, f"Missing value for conversation attribute - {name}")
        if not (type(value) is int and value in _RANGES[name] if name in _RANGES else type(value) is str):
            raise package_error(20050, f"Invalid value for conversation attribute - {name}")
        if name == "title" and len(value.encode()) > 128:
            raise package_error(20050, "Value is too long for conversation attribute - title")
    return attributes
