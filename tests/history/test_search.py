from hypothesis import given
from hypothesis import strategies as st

from selectai_tui.core.search import long_enough, occurrences, search
from selectai_tui.core.secrets import MASK
from tests.history.samples import key


async def hits_for(backend, text):
    return [hit async for page in search(backend, text) for hit in page]


async def test_the_first_page_takes_two_round_trips_at_most_and_pages_miss_nothing(standin, backend):
    for number in range(12):
        standin.add_conversation(f"Chat {number}", 10)
    before = standin.round_trips

    assert len(await anext(search(backend, "question"))) == 50
    assert standin.round_trips - before <= 2
    assert sorted(hit.match.turn_id for hit in await hits_for(backend, "question")) == sorted(
        turn.id for turn in standin.turns()
    )


async def test_every_field_is_searched_literally_in_any_case(standin, backend):
    standin.add_conversation("CAFÉ_% title", [("a café_% prompt", "no"), ("no", "a Café_%\x1b[2J reply")])
    standin.add_conversation("Other", [("caféXY", "no")], description="café_% described")

    assert {(hit.field, hit.snippet) for hit in await hits_for(backend, "café_%")} == {
        ("title", "CAFÉ_% title"),
        ("description", "café_% described"),
        ("prompt", "a café_% prompt"),
        ("reply", "a Café_%[2J reply"),
    }


async def test_a_snippet_is_cut_around_the_hit_and_never_holds_a_secret(standin, backend):
    secret = key(60, "sk", "-")
    standin.add_conversation("Keys", [("hi", f"{'word ' * 3000}{secret} needle{' word' * 3000}")])

    for text in "needle", secret[10:30]:
        (hit,) = await hits_for(backend, text)
        assert hit.snippet.startswith("…word") and f"{MASK} needle" in hit.snippet and len(hit.snippet) < 250
        assert secret[-8:] not in repr(hit)


def test_one_cjk_character_is_long_enough_and_two_letters_are_not():
    assert [long_enough(text) for text in ("", "ab", "abc", "销")] == [False, False, True, True]


@given(st.text().filter(str.strip))
def test_any_text_finds_itself(text):
    assert occurrences(text).search(f"<{text}>")
