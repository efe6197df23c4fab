import oracledb
import pytest

from selectai_tui.backends.oracle import errors
from selectai_tui.backends.oracle.errors import NotInstalled
from selectai_tui.core.errors import (
    ConnectFailed,
    ConversationGone,
    InvalidInput,
    ProfileProblem,
    SelectAIError,
)
from selectai_tui.core.records import Action, Attributes, TurnFilter
from selectai_tui.core.replies import RAG_REFUSAL, ReplyKind, read_reply
from tests.oracle.conftest import ask, failure

HTTP_400 = "Request failed with status HTTP 400 - https://ai.example.com\nError response - "
RAISED = [
    (20050, "Conversation id=30C9DB6E does not exist.", ConversationGone, "no longer exists"),
    (20050, "Invalid value for conversation id", InvalidInput, "not a valid id"),
    (20050, "Value is too long for conversation attribute - title", InvalidInput, "title is too long"),
    (20050, "title value length (255) exceeds the maximum length (128)", InvalidInput, "title is too long"),
    (20050, "Agent team SALES does not exist", SelectAIError, "Agent team SALES"),
    (20046, "Profile GENAI does not exist.", ProfileProblem, "ENABLE_PROFILE"),
    (20047, "Embedding model does not exist", ProfileProblem, "Embedding model does not exist."),
    (20000, "Data access is disabled for SELECT AI", SelectAIError, "ENABLE_DATA_ACCESS"),
    (20000, "Invalid action - [/X {reason}", SelectAIError, "Invalid action - [/X {reason}"),
    (20004, 'Credential "DEMO"."KEY" does not exist', ProfileProblem, "CREATE_CREDENTIAL"),
    (20400, HTTP_400 + r'{"message": "Too many \"tokens\""}', ProfileProblem, 'request: Too many "tokens".'),
    (20400, HTTP_400 + '{"code": 429, "message": "Resource exhausted"}', ProfileProblem, "rate limit"),
    (20401, "Authorization failed for URI - bearer://ai.example.com", ProfileProblem, "profile's key"),
    (20053, "Job failed\nORA-20401: Authorization failed for URI", ProfileProblem, "profile's key"),
    (20404, "Object not found - https://ai.my$cloud_domain", ProfileProblem, "model and region"),
    (20429, "Too many requests", ProfileProblem, "rate limit"),
    (20503, "Service unavailable", ProfileProblem, "overloaded"),
    (24247, "network access denied by access control list (ACL)", ProfileProblem, "APPEND_HOST_ACE"),
    (29273, "HTTP request failed\nORA-24247: network access denied", ProfileProblem, "APPEND_HOST_ACE"),
    (29273, "HTTP request failed\nORA-29276: transfer timeout", ProfileProblem, "could not reach"),
    (1805, "possible error in date/time operation", SelectAIError, "time zone files"),
    (942, "table or view does not exist", SelectAIError, "reported an error: ORA-00942"),
]


async def test_what_generate_raises_gets_a_cause_a_remedy_and_its_details(standin, backend):
    for code, text, kind, words in RAISED:
        standin.reply("hi", error=(code, text))
        error = await failure(kind, ask(backend, "hi"))
        assert words in str(error) and "ORA-06512" not in str(error)
        assert f"ORA-{code:05}: {text}" in error.details
    assert standin.logins == 1


@pytest.mark.parametrize(
    "text",
    [f"{RAG_REFUSAL}.\nIt may be ORA-20404.", "a valid response was not generated", "no matching results"],
)
async def test_a_raised_refusal_comes_back_as_a_refusal(standin, backend, text):
    standin.reply("hi", error=(20000, text))
    reply = await ask(backend, "hi", action=Action.NARRATE)
    assert reply.endswith(text)
    assert read_reply(reply, Action.NARRATE).kind is ReplyKind.REFUSAL


async def test_a_missing_grant_names_the_user(standin, backend):
    standin.package_granted = False
    error = await failure(NotInstalled, backend.create_conversation(Attributes()))
    assert "GRANT EXECUTE ON DBMS_CLOUD_AI TO demo." in error.remedy


async def test_an_old_database_is_told_to_update(standin, backend):
    chat = standin.add_conversation()
    standin.old_package, standin.conversation_views = True, False
    for call in (
        ask(backend, "hi", chat),
        backend.drop_conversation(chat),
        backend.list_conversations(),
        backend.list_turns(TurnFilter(chat), limit=1),
    ):
        assert "update the database" in (await failure(NotInstalled, call)).remedy
    assert await ask(backend, "hi") == "echo: hi"


async def test_a_missing_table_in_the_users_query_is_the_querys_fault(backend):
    error = await failure(SelectAIError, backend.run_query("SELECT * FROM nowhere"))
    assert error.title.startswith("The query failed: ORA-00942")


@pytest.mark.parametrize(
    ("message", "kind", "words"),
    [
        ("DPY-3001: Native Network Encryption is only supported in thick mode", ConnectFailed, "tcps"),
        ("DPY-6005: cannot connect to database (CONNECTION_ID=aSSLa==).\n", ConnectFailed, "host and port"),
        ("DPY-6005: cannot connect\nDPY-2018: wallet file was not found", ConnectFailed, "ewallet.pem"),
        ("DPY-4027: no configuration directory specified", ConnectFailed, "tnsnames.ora"),
        ("DPY-4001: no credentials specified", InvalidInput, "missing"),
    ],
)
def test_the_drivers_own_complaints_at_login(message, kind, words):
    error = errors.translate(oracledb.Error(message), errors.LOGIN)
    assert type(error) is kind and words in str(error) and "wrong" not in str(error)


async def test_a_descriptor_that_the_driver_cannot_read(connect):
    await failure(InvalidInput, connect(dsn="(description=(address=(host=127.0.0.1)(port=none)))"))
