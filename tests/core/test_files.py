import os
from pathlib import Path

import pytest

from selectai_tui.core.files import typed_path


@pytest.mark.skipif(os.sep != "/", reason="Elsewhere a backslash separates folders.")
@pytest.mark.parametrize(
    "typed",
    [
        "/tmp/Bob's [1], (b).csv",
        ' "/tmp/Bob\'s [1], (b).csv"\n',
        r"'/tmp/Bob'\''s [1], (b).csv' ",
        r"/tmp/Bob\'s\ \[1\]\,\ \(b\).csv ",
    ],
)
def test_a_path_is_the_same_typed_pasted_or_dropped(typed):
    assert typed_path(typed) == Path("/tmp/Bob's [1], (b).csv")
