"""The driver's and the database's errors, each given a cause and a remedy."""

from __future__ import annotations

import re
from typing import NamedTuple

import oracledb

from selectai_tui.core.errors import (
    ConnectFailed,
    ConversationGone,
    InvalidInput,
    LoginRejected,
    ProfileProblem,
    SelectAIError,
    explain,
)


class NotInstalled(SelectAIError):
    """The package, one of its calls or a view is missing, or not granted."""


class _Rule(NamedTuple):
    pattern: str
    kind: type[SelectAIError]
    title: str
    remedy: str


Rules = tuple[_Rule, ...]

_OTHER_PROFILE = "or try another profile."
_UPDATE = "Ask an administrator to update the database to a release with Select AI conversations."

# The first match wins. The whole message is searched, since the real cause is often nested.
# fmt: off
LOGIN: Rules = (
    _Rule("ORA-01017", LoginRejected, "The database rejected the user name or password.",
          "Enter the password again. It was tried once only, since repeats lock the account."),
    _Rule("ORA-28000", LoginRejected, "The database account is locked.",
          "Ask an administrator to run ALTER USER <user> ACCOUNT UNLOCK."),
    _Rule("ORA-28001", LoginRejected, "The database password has expired.",
          "Change it in SQLcl or Database Actions, then enter the new one."),
    _Rule("DPY-3015", ConnectFailed, "The account has only a 10G verifier, which this driver cannot use.",
          "Ask an administrator to reset the account's password, so that it gets a newer verifier."),
    _Rule("DPY-3001", ConnectFailed, "The database demands a feature that the thin driver lacks, "
          "such as native network encryption.", "Connect with TLS (tcps) instead."),
    _Rule("DPY-3010", ConnectFailed, "The database is too old for this driver.", _UPDATE),
    _Rule("DPY-600[13]|ORA-12514|ORA-12505", ConnectFailed, "The listener does not know that service.",
          "Check the service name, and that the database is running: Always Free stops after 7 idle days."),
    _Rule("ORA-00018|ORA-00020|ORA-02391|ORA-1251[69]|ORA-12520", ConnectFailed,
          "The database has no session free.", "Close other connections, or try again later."),
    _Rule("DPY-6000|ORA-12506", ConnectFailed, "The listener refused the connection.",
          "Check that your IP address is on the database's access list, whether it requires a wallet, "
          "and that it is running."),
    _Rule("DPY-6004", ConnectFailed, "The proxy refused to open a tunnel to the database.",
          "Check the proxy's address, and that it allows the database's host and port."),
    _Rule("DPY-2029", ConnectFailed, "A proxy works only with TLS.",
          "Use a tcps address, or remove the proxy."),
    _Rule("DPY-6002|DPY-6006|CERTIFICATE_VERIFY_FAILED", ConnectFailed,
          "The server's certificate is not trusted, or is another host's.",
          "Check the host name, and use this database's current wallet."),
    _Rule("DPY-4026|DPY-4027|DPY-4000", ConnectFailed, "The address was not found in a tnsnames.ora.",
          "Give the wallet and one of its aliases, or host:port/service."),
    _Rule("DPY-2018", ConnectFailed, "The wallet has no ewallet.pem.", "Download the wallet again."),
    _Rule("DPY-4001", InvalidInput, "The user name or the password is missing.", "Give both."),
    _Rule("DPY-40(1[78]|2[12])|DPY-2049", InvalidInput, "The driver cannot read the connect string.",
          "Copy it again, whole, from the cloud console or tnsnames.ora."),
    _Rule(r"DPY-4011|\[SSL|reset by peer", ConnectFailed, "The server closed the connection during login.",
          "Check the port and the protocol (tcp or tcps), and whether it needs a wallet or a newer one."),
    _Rule("", ConnectFailed, "The database could not be reached.",
          "Check the host and port, your network or VPN, and that the database is running."),
)
_QUERY_RULES = (
    _Rule("DPY-3022", SelectAIError, "The driver cannot fetch a time with a named time zone.",
          "Select the column through TO_CHAR or SYS_EXTRACT_UTC."),
    _Rule("ORA-01805", SelectAIError, "The client's and the database's time zone files differ.",
          "Select the column through TO_CHAR or SYS_EXTRACT_UTC."),
    _Rule("DPY-4010", InvalidInput, "The query has a bind variable.", "Put a value in its place."),
    _Rule("ORA-01013", SelectAIError, "The database interrupted the call.", "Try again."),
)
_PACKAGE_RULES = (
    _Rule("ORA-20401", ProfileProblem, "The AI provider rejected the profile's key.",
          f"Create the profile's credential again with a valid key, {_OTHER_PROFILE}"),
    _Rule("ORA-20404", ProfileProblem, "The AI provider did not find the model.",
          f"Check the profile's model and region, and the IAM policy, {_OTHER_PROFILE}"),
    _Rule(r"ORA-20429|ORA-20400.*(Resource.exhausted|\"code\"\s*:\s*\"?429)", ProfileProblem,
          "The AI provider's rate limit or quota was reached.", f"Try again later, {_OTHER_PROFILE}"),
    _Rule(r"ORA-205\d\d", ProfileProblem, "The AI provider is overloaded or down.",
          f"Try again later, {_OTHER_PROFILE}"),
    _Rule(r"ORA-204\d\d", ProfileProblem, "The AI provider refused the request: {reason}",
          f"Check the profile's model and limits, {_OTHER_PROFILE}"),
    _Rule("ORA-24247", ProfileProblem, "The database may not contact the AI provider.",
          "Ask an administrator to grant http on its host with DBMS_NETWORK_ACL_ADMIN.APPEND_HOST_ACE."),
    _Rule("ORA-2927[36]", ProfileProblem, "The database could not reach the AI provider in time.",
          f"Try again, {_OTHER_PROFILE}"),
    _Rule("ORA-20004", ProfileProblem, "The profile's credential does not exist.",
          f"Create it in this schema with DBMS_CLOUD.CREATE_CREDENTIAL, {_OTHER_PROFILE}"),
    _Rule("ORA-20046", ProfileProblem, "The AI profile is missing, disabled or not set.",
          "Choose another profile, or enable this one with DBMS_CLOUD_AI.ENABLE_PROFILE."),
    _Rule("ORA-20047", ProfileProblem, "The AI profile has a wrong attribute: {reason}",
          f"Correct it with DBMS_CLOUD_AI.SET_ATTRIBUTE, {_OTHER_PROFILE}"),
    _Rule("ORA-20000.*Data access is disabled", SelectAIError, "Select AI may not send data to the model.",
          "Use runsql, or ask an administrator to run DBMS_CLOUD_AI.ENABLE_DATA_ACCESS."),
    _Rule(r"ORA-20050[^\n]*prompt[^\n]*(not exist|not found)", SelectAIError, "That prompt no longer exists.",
          "Refresh the conversation: it may have been deleted elsewhere."),
    _Rule(r"ORA-20050: Conversation[^\n]*does not exist", ConversationGone,
          "The conversation no longer exists.",
          "It was dropped, has expired or is another user's. Start a new one."),
    _Rule(r"ORA-20050: Invalid value for conversation[ _](prompt[ _])?id", InvalidInput,
          "That is not a valid id.", "Give the whole id, of 36 characters."),
    _Rule(r"ORA-20050[^\n]*(too long[^\n]*title|title[^\n]*exceeds)", InvalidInput,
          "The title is too long for the database.", "Shorten it."),
    _Rule("PLS-00201|ORA-00904[^\n]*DBMS_CLOUD_AI", NotInstalled,
          "DBMS_CLOUD_AI is not installed, or not granted to this user.",
          "Ask an administrator to run GRANT EXECUTE ON DBMS_CLOUD_AI TO <user>."),
    _Rule("PLS-0030[26]", NotInstalled, "This version of DBMS_CLOUD_AI lacks the call.", _UPDATE),
    _Rule("ORA-00923", ProfileProblem, "This database session has no AI profile.", "Set a profile first."),
    *_QUERY_RULES,
)
_VIEW_RULES = (
    _Rule("^ORA-009(42|04)", NotInstalled, "This database lacks the Select AI views, or has older ones.",
          _UPDATE),
    *_QUERY_RULES,
)
# fmt: on
_UNKNOWN = _Rule("", SelectAIError, "The database reported an error: {reason}", "The details may say more.")
_BAD_QUERY = _Rule("", SelectAIError, "The query failed: {reason}", "Correct the SQL and run it again.")

PACKAGE: Rules = (*_PACKAGE_RULES, _UNKNOWN)
VIEWS: Rules = (*_VIEW_RULES, _UNKNOWN)
QUERY: Rules = (*_QUERY_RULES, _BAD_QUERY)

_PROVIDER_MESSAGE = re.compile(r'"message"\s*:\s*"((?:[^"\\]|\\.)+)"')
_STACK = re.compile(r"^(ORA-06512: |Help: https://).*\n?", re.M)
_REFUSAL = re.compile(
    r"(?:ORA-20000: )+"
    r"(?=.*(Sorry, unfortunately|a valid response was not generated|no matching results))",
    re.I,
)


def translate(error: BaseException, rules: Rules, user: str = "<user>") -> SelectAIError:
    """The error to raise in its place. Raise it outside any `except`, so that nothing is chained."""
    if not isinstance(error, oracledb.Error | OSError):
        return explain(error)  # type: ignore[arg-type]
    details = str(error).strip()
    rule = next(rule for rule in rules if re.search(rule.pattern, details, re.I | re.S))
    message = _PROVIDER_MESSAGE.search(details)
    reason = (message[1].replace('\\"', '"') if message else details.partition("\n")[0])[:300].rstrip(". ")
    title = rule.title.replace("{reason}", f"{reason}.")
    return rule.kind(title, rule.remedy.replace("<user>", user), details)


def gone() -> SelectAIError:
    """For a conversation that the view does not have."""
    rule = next(rule for rule in PACKAGE if rule.kind is ConversationGone)
    return ConversationGone(rule.title, rule.remedy)


def refusal_or_raise(error: oracledb.Error) -> str:
    """The model's refusal, which Oracle raises for RAG profiles and returns for all others."""
    found = _REFUSAL.match(str(error))
    if not found:
        raise error
    from selectai_tui.core.replies import RAG_REFUSAL, SQL_REFUSAL

    text = _STACK.sub("", str(error)[found.end() :]).strip()
    # The rarer wordings get the usual opening, by which a reply is known to be a refusal.
    return text if text.startswith((RAG_REFUSAL, SQL_REFUSAL)) else f"{RAG_REFUSAL}.\n\n{text}"
