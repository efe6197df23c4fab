import pytest
from hypothesis import given
from hypothesis import strategies as st

from selectai_tui.core.gaps import GAP, with_same_gaps

ORIGINAL, SCRUBBED = "sales: scott/sales@db or K3y!", f"sales: scott/{GAP}@db or {GAP}!"


@pytest.mark.parametrize(
    ("edited", "expected"),
    [
        (ORIGINAL, SCRUBBED),
        ("Hi sales: scott/sales@db, or K3y! More sales", f"Hi sales: scott/{GAP}@db, or {GAP}! More sales"),
        ("scott/sales@db", f"scott/{GAP}@db"),
        ("other words", "other words"),
    ],
)
def test_an_edit_loses_what_was_cut_from_its_original_and_no_more(edited, expected):
    assert with_same_gaps(edited, ORIGINAL, SCRUBBED) == expected


@pytest.mark.parametrize("other", ["", ORIGINAL, f"costs: {GAP}!", f"sales{GAP} and {GAP}!"])
def test_any_other_change_is_not_taken_for_a_cut(other):
    assert with_same_gaps("edited", ORIGINAL, other) is None


@given(st.lists(st.text("ab \n", min_size=1), min_size=2), st.text("ab \n"))
def test_words_typed_after_a_secret_stay(words, typed):
    original, scrubbed = "S3cret".join(words), GAP.join(words)
    assert with_same_gaps(original + typed, original, scrubbed) == scrubbed + typed
