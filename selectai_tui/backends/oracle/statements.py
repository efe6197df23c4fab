"""Every SQL text that the backend sends. Values are always binds; times are read and compared in UTC."""

from __future__ import annotations

from functools import cache

CREATE = "BEGIN :p_result := DBMS_CLOUD_AI.CREATE_CONVERSATION(attributes => :p_attributes); END;"
UPDATE = (
    "BEGIN DBMS_CLOUD_AI.UPDATE_CONVERSATION(conversation_id => :p_id, attributes => :p_attributes); END;"
)
_GENERATE = (
    "BEGIN :p_result := DBMS_CLOUD_AI.GENERATE("
    "prompt => :p_prompt, profile_name => :p_profile, action => :p_action{}); END;"
)
GENERATE = _GENERATE.format(", params => :p_params")
GENERATE_ALONE = _GENERATE.format("")

SET_PROFILE = "BEGIN DBMS_CLOUD_AI.SET_PROFILE(profile_name => :p_profile); END;"
CREATE_AND_SET = (
    "BEGIN DBMS_CLOUD_AI.CREATE_CONVERSATION(attributes => :p_attributes);"
    " :p_result := DBMS_CLOUD_AI.GET_CONVERSATION_ID(); END;"
)
SET_ID = "BEGIN DBMS_CLOUD_AI.SET_CONVERSATION_ID(conversation_id => :p_id); END;"
GET_ID = "BEGIN :p_result := DBMS_CLOUD_AI.GET_CONVERSATION_ID(); END;"
CLEAR_ID = "BEGIN DBMS_CLOUD_AI.CLEAR_CONVERSATION_ID(); END;"
READ_ONLY = "SET TRANSACTION READ ONLY"

_CONVERSATIONS = """\
SELECT c.conversation_id, c.conversation_title, c.description, c.retention_days, c.conversation_length,
  SYS_EXTRACT_UTC(c.created) AS created_utc, SYS_EXTRACT_UTC(NVL(p.newest, c.created)) AS used_utc, p.turns
FROM user_cloud_ai_conversations c LEFT JOIN (
  SELECT conversation_id, MAX(created) AS newest, COUNT(*) AS turns
  FROM user_cloud_ai_conversation_prompts {} GROUP BY conversation_id
) p ON p.conversation_id = c.conversation_id
{}"""
CONVERSATIONS = _CONVERSATIONS.format(
    "", "ORDER BY used_utc DESC, c.conversation_id DESC FETCH FIRST :p_limit ROWS ONLY"
)
CONVERSATION = _CONVERSATIONS.format("WHERE conversation_id = :p_id", "WHERE c.conversation_id = :p_id")

_PROFILES = """\
SELECT {name} AS full_name, p.status, p.description, a.attribute_name, a.attribute_value
FROM {scope}_cloud_ai_profiles p LEFT JOIN {scope}_cloud_ai_profile_attributes a
  ON a.profile_name = p.profile_name{join}
  AND LOWER(a.attribute_name) IN ('provider', 'model', 'conversation', 'conversation_length')"""
OWN_PROFILES = _PROFILES.format(scope="user", name="p.profile_name", join="")
ALL_PROFILES = _PROFILES.format(
    scope="all",
    name="CASE WHEN p.owner = SYS_CONTEXT('USERENV', 'CURRENT_SCHEMA') THEN p.profile_name"
    " ELSE p.owner || '.' || p.profile_name END",
    join=" AND a.owner = p.owner",
)


def _holds_text(*columns: str) -> str:
    return " OR ".join(f"INSTR(UPPER({column}), UPPER(:p_text)) > 0" for column in columns)


def _beyond(time: str, id: str, sign: str) -> str:
    return f"({time} {sign} :p_time OR ({time} = :p_time AND {id} {sign} :p_past_id))"


SEARCH = f"""\
SELECT conversation_id, conversation_title, turn_id, prompt, prompt_response, created_utc FROM (
  SELECT conversation_id, conversation_title, conversation_prompt_id AS turn_id, prompt, prompt_response,
    SYS_EXTRACT_UTC(created) AS created_utc, conversation_prompt_id AS own_id
  FROM user_cloud_ai_conversation_prompts WHERE {_holds_text("prompt", "prompt_response")}
  UNION ALL
  SELECT conversation_id, conversation_title, NULL, TO_CLOB(NULL), TO_CLOB(description),
    SYS_EXTRACT_UTC(created), conversation_id
  FROM user_cloud_ai_conversations WHERE {_holds_text("conversation_title", "description")}
) m WHERE {_beyond("created_utc", "own_id", "<")}
ORDER BY created_utc DESC, own_id DESC FETCH FIRST :p_limit ROWS ONLY"""

_FILTERS = f"""
  AND (:p_action IS NULL OR UPPER(prompt_action) = UPPER(:p_action))
  AND (:p_profile IS NULL OR UPPER(profile_name) = UPPER(:p_profile))
  AND (:p_prefix IS NULL OR INSTR(conversation_prompt_id, UPPER(:p_prefix)) = 1)
  AND SYS_EXTRACT_UTC(created) < :p_before
  AND (:p_text IS NULL OR {_holds_text("prompt", "prompt_response")})"""


@cache
def turns(*, in_conversation: bool, filtered: bool, newest_first: bool) -> str:
    sign, order = ("<", "DESC") if newest_first else (">", "ASC")
    conditions = (" AND conversation_id = :p_id" if in_conversation else "") + (_FILTERS if filtered else "")
    return f"""\
SELECT conversation_prompt_id, conversation_id, conversation_title, prompt_action, profile_name,
  prompt, prompt_response, SYS_EXTRACT_UTC(created) AS created_utc
FROM user_cloud_ai_conversation_prompts
WHERE {_beyond("SYS_EXTRACT_UTC(created)", "conversation_prompt_id", sign)}{conditions}
ORDER BY created {order}, conversation_prompt_id {order} FETCH FIRST :p_limit ROWS ONLY"""


@cache
def existing_prompts(size: int) -> str:
    return (
        "SELECT conversation_prompt_id FROM user_cloud_ai_conversation_prompts"
        f" WHERE conversation_prompt_id IN ({', '.join(f':p_{n}' for n in range(size))})"
    )


_ZONED_TEXT = "REPLACE(TO_CHAR({0}, 'YYYY-MM-DD HH24:MI:SS.FF6TZH:TZM'), '.000000') AS {0}"


def with_zones_as_text(query: str, columns: list[tuple[str, bool]], rows: int) -> str:
    """`columns` are the query's names, and whether each is a time with a zone. ROWNUM keeps its order."""
    selected = ", ".join((_ZONED_TEXT if zoned else "{}").format(f'"{name}"') for name, zoned in columns)
    return f"SELECT {selected} FROM (\n{query}\n) WHERE ROWNUM <= {rows}"


def drop(force: bool) -> str:
    return _removal("DROP_CONVERSATION(conversation_id", force)


def delete_prompt(force: bool) -> str:
    return _removal("DELETE_CONVERSATION_PROMPT(conversation_prompt_id", force)


def _removal(call: str, force: bool) -> str:
    # A literal, because some driver releases bind booleans wrongly.
    return f"BEGIN DBMS_CLOUD_AI.{call} => :p_id, force => {'TRUE' if force else 'FALSE'}); END;"
