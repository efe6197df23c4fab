import asyncio
from datetime import timedelta

import pytest

from selectai_tui.core.aftermath import aftermath
from selectai_tui.core.cleanup import Filters, scan
from selectai_tui.core.deleting import delete_turns
from selectai_tui.core.errors import InvalidInput, OutcomeUnknown
from selectai_tui.core.replies import SQL_REFUSAL
from selectai_tui.core.secrets import MASK, masked
from tests.history.samples import password

DELETE = "DELETE_CONVERSATION_PROMPT"


async def found_by(backend, **filters):
    return [found async for page, _ in scan(backend, Filters(**filters)) for found in page]


async def turns_by(backend, **filters):
    return [found.turn for found in await found_by(backend, **filters)]


def ids(turns):
    return {turn.id for turn in turns}


async def test_filters_combine(standin, backend):
    old = standin.now() - timedelta(days=40)
    here = standin.add_conversation(
        "Here",
        [
            ("École fees", SQL_REFUSAL, "runsql", "GENAI", old),
            ("école list", "SELECT 1 FROM dual", "runsql", "GONE", old),
            ("100% école", SQL_REFUSAL, "narrate"),
            ("quote it", SQL_REFUSAL, "chat"),
        ],
    )
    standin.add_conversation("There", [("elsewhere", "ÉCOLE")])

    async def prompts(**filters):
        return {turn.prompt for turn in await turns_by(backend, **filters)}

    assert await prompts(text="école") == {"École fees", "école list", "100% école", "elsewhere"}
    assert await prompts(text="école", conversation_id=here, action="runsql") == {"École fees", "école list"}
    assert await prompts(text="0%") == {"100% école"}
    assert await prompts(profile="gone") == {"école list"}
    assert await prompts(refused=True) == {"École fees", "100% école"}
    assert await prompts(refused=True, older_than_days=30) == {"École fees"}
    assert await prompts(refused=True, secrets=True) == set()


@pytest.mark.parametrize(
    "filters", [{"text": " "}, {"text": "x" * 1001}, {"profile": ""}, {"older_than_days": -1}], ids=range(4)
)
def test_a_blank_or_absurd_filter_is_refused(filters):
    with pytest.raises(InvalidInput):
        Filters(**filters).for_database()


async def test_repeated_keeps_the_newest_answered_copy_in_each_conversation(standin, backend):
    sales = [("sales", "SELECT 1"), ("Sales ", "SELECT 2"), ("sales", SQL_REFUSAL), ("sales", SQL_REFUSAL)]
    turns = [(*turn, "runsql") for turn in sales] + [("sales", "chat"), ("", "agent"), ("", "agent")]
    first = standin.add_conversation("First", turns)
    standin.add_conversation("Second", [("sales", SQL_REFUSAL, "runsql")] * 2)

    await delete_turns(backend, await turns_by(backend, repeated=True))

    left = await turns_by(backend, conversation_id=first)
    assert [turn.response for turn in left] == ["agent", "agent", "chat", "SELECT 2"]
    assert len(standin.turns()) == 5
    assert await turns_by(backend, repeated=True) == []


async def test_a_long_reply_is_cut_down_but_its_secret_is_not_lost_or_shown(standin, backend):
    secret = password()
    reply = f"{'Lorem ipsum. ' * 2000}\nALTER USER app IDENTIFIED BY {secret};{' More.' * 2000}"
    standin.add_conversation(
        f"About {secret}", [(f"Is {secret} fine?", reply), ("My password expired", "Oh")]
    )

    (found,) = await found_by(backend, secrets=True)

    assert (found.line, found.title, found.notes) == (f"Is {MASK} fine?", f"About {MASK}", ("password",))
    assert not found.whole and len(found.turn.response) < 500
    assert secret in found.turn.response and secret not in masked(found.turn.response)


async def test_a_thousand_turns_go_in_at_most_twenty_round_trips(standin, backend):
    doomed = standin.add_conversation("Doomed", 1000)
    standin.add_conversation("Kept", 3)
    before, progress = standin.round_trips, []

    turns = await turns_by(backend, conversation_id=doomed)
    report = await delete_turns(backend, turns, progress.append)
    left = await aftermath(backend, report.deleted)

    assert standin.round_trips - before <= 20
    assert progress == list(range(100, 1001, 100))
    assert report.complete and report.summary == "Deleted 1,000 turns."
    assert len(standin.turns()) == 3
    assert [info.id for info in left.empty] == [doomed]


@pytest.mark.parametrize(("when", "gone"), [("before", 130), ("after", 131)])
async def test_a_cut_line_leaves_a_true_report_and_a_second_run_finishes(standin, backend, when, gone):
    standin.add_conversation("Doomed", 250)
    turns = await turns_by(backend)
    standin.hang_up_next(DELETE, when, skip=130)  # In the middle of the second batch.

    report = await delete_turns(backend, turns)

    assert isinstance(report.error, OutcomeUnknown)
    assert len(report.deleted) == gone and not report.unchecked
    assert ids(report.remaining) == ids(standin.turns())
    assert (await delete_turns(backend, turns)).complete and standin.turns() == []


async def test_what_cannot_be_read_again_is_not_called_deleted(standin, backend):
    standin.add_conversation("Doomed", 250)
    turns = await turns_by(backend)

    def go_down(_):
        standin.refuse()
        standin.cut()

    report = await delete_turns(backend, turns, go_down)

    assert (report.deleted, report.unchecked, report.remaining) == ([], turns[:200], turns[200:])
    assert report.to_forget == turns[:100]
    assert report.summary == "200 turns may be gone, but could not be checked. 50 turns not deleted."


async def test_stopping_ends_after_the_batch_in_hand(standin, backend):
    standin.add_conversation("Doomed", 250)
    stop = asyncio.Event()

    report = await delete_turns(backend, await turns_by(backend), lambda _: stop.set(), stop)

    assert report.error is None and report.summary == "Deleted 100 turns. 150 turns not deleted."
    assert ids(report.remaining) == ids(standin.turns())


async def test_titles_and_descriptions_that_hold_deleted_text_are_named(standin, backend):
    secret = password() + "-and-more"
    prompt = f"Ann Lee was fired on Monday, case HR20931. My password is {secret}"
    labels = {
        f"Login with {secret[:12]}": True,
        "Why ann lee was fired": True,
        "Case HR20931": True,
        "Something about Zanzibar": True,
        "Staffing on Monday": False,
        "New Conversation": False,
    }
    for title in labels:
        standin.add_conversation(title, [(prompt, "A new conversation"), ("stays", "yes")])
    standin.add_conversation("Described", [(prompt, "")], description=f"They pasted {secret}.")
    standin.add_conversation("Case HR20931 elsewhere", 1)
    report = await delete_turns(backend, await turns_by(backend, secrets=True))

    left = await aftermath(backend, report.deleted, "zanzibar")

    assert {info.title for info in left.revealing} == {*filter(labels.get, labels), "Described"}
    assert [info.title for info in left.empty] == ["Described"]
    assert left.secrets_notice is None


async def test_copies_of_deleted_secrets_are_sought_with_few_queries_and_no_whole_secret(
    standin, backend, monkeypatch
):
    leaks = [(f"create user bob identified by Hunter{n:02}Zebra9", "ok") for n in range(25)]
    standin.add_conversation("Users", leaks)
    standin.add_conversation("Other", [("is Hunter24Zebra9 strong?", "no"), ("is Other24Zebra9?", "no")])
    deleted = (await delete_turns(backend, await turns_by(backend, text="create user"))).deleted
    sought, list_turns = [], backend.list_turns
    monkeypatch.setattr(
        backend,
        "list_turns",
        lambda where, limit: sought.append(where.text) or list_turns(where, limit=limit),
    )

    left = await aftermath(backend, deleted)

    assert (left.still_held, left.secrets_notice) == (
        1,
        "A deleted secret is still in at least 1 other turn.",
    )
    assert len(sought) == 20 and not any("Hunter" in text for text in sought)
