"""Oracle Select AI conversations, from a terminal or from Python. Start with `connect`."""

__version__ = "0.1.0"

# The command starts here too, so nothing is imported until it is used: not even `typing`.
TYPE_CHECKING = False

_HOMES = {
    "api": ("Client", "Session", "connect"),
    "core.conversation": ("Conversation",),
    "core.errors": (
        "ConnectFailed",
        "ConversationGone",
        "InvalidInput",
        "LoginRejected",
        "NotBound",
        "OutcomeUnknown",
        "ProfileProblem",
        "SelectAIError",
        "SessionLost",
    ),
    "core.records": ("Action", "Attributes", "ConversationInfo", "Profile", "Table", "Turn"),
    "core.replies": ("Reply", "ReplyKind", "read_reply"),
}

if TYPE_CHECKING:
    from selectai_tui.api import Client as Client
    from selectai_tui.api import Session as Session
    from selectai_tui.api import connect as connect
    from selectai_tui.core.conversation import Conversation as Conversation
    from selectai_tui.core.errors import ConnectFailed as ConnectFailed
    from selectai_tui.core.errors import ConversationGone as ConversationGone
    from selectai_tui.core.errors import InvalidInput as InvalidInput
    from selectai_tui.core.errors import LoginRejected as LoginRejected
    from selectai_tui.core.errors import NotBound as NotBound
    from selectai_tui.core.errors import OutcomeUnknown as OutcomeUnknown
    from selectai_tui.core.errors import ProfileProblem as ProfileProblem
    from selectai_tui.core.errors import SelectAIError as SelectAIError
    from selectai_tui.core.errors import SessionLost as SessionLost
    from selectai_tui.core.records import Action as Action
    from selectai_tui.core.records import Attributes as Attributes
    from selectai_tui.core.records import ConversationInfo as ConversationInfo
    from selectai_tui.core.records import Profile as Profile
    from selectai_tui.core.records import Table as Table
    from selectai_tui.core.records import Turn as Turn
    from selectai_tui.core.replies import Reply as Reply
    from selectai_tui.core.replies import ReplyKind as ReplyKind
    from selectai_tui.core.replies import read_reply as read_reply
else:
    __all__ = [name for names in _HOMES.values() for name in names]

    def __getattr__(name):
        for module, names in _HOMES.items():
            if name in names:
                return getattr(__import__(f"{__name__}.{module}", fromlist=[name]), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return [*globals(), *__all__]
