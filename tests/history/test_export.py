import asyncio
import json
import os
import re

import pytest
from markdown_it import MarkdownIt

from selectai_tui.core.errors import FileProblem, SelectAIError
from selectai_tui.core.export import Format, export_conversations

AWKWARD = '```\r\n<b>[/ \x1b[2J "上个月" 🙂\n````'


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def export(backend, folder):
    async def run(format=Format.JSON, **options):
        return await export_conversations(
            backend, await backend.list_conversations(), folder, format, **options
        )

    return run


async def test_json_is_complete_and_exact_and_leaves_out_client_details(standin, export):
    turns = [(AWKWARD, AWKWARD), ("rows", "SELECT 1 FROM dual", "runsql"), *[("q", "a" * 600)] * 510]
    id = standin.add_conversation("Sales", turns, description=AWKWARD, retention_days=30)

    done = await export()

    data = json.loads(done.files[0].read_bytes())
    assert (data["format_version"], data["id"], data["description"]) == (1, id, AWKWARD)
    assert [turn["id"] for turn in data["turns"]] == [turn.id for turn in standin.turns()]
    first, second, *_ = data["turns"]
    assert (first["prompt"], first["response"], first["sql_only"], second["sql_only"]) == (
        AWKWARD,
        AWKWARD,
        False,
        True,
    )
    assert (
        " ".join(first)
        == "id conversation_id conversation_title action profile prompt response created sql_only"
    )
    assert done.summary == "Exported 512 turns to 1 file."


async def test_no_text_breaks_out_of_its_place_in_markdown(standin, export):
    turns = [(AWKWARD, "cut short\n```sql\nSELECT"), ("# rows", "SELECT * FROM t", "runsql")]
    standin.add_conversation("<img src=x> *Sales*", turns)

    text = (await export(Format.MARKDOWN)).files[0].read_bytes().decode()

    html = MarkdownIt().render(text)
    assert AWKWARD in text and "<h1>&lt;img src=x&gt; *Sales*</h1>" in html
    assert (html.count("<h1>"), html.count("<h2>"), html.count("<b>")) == (1, 2, 0)
    assert "```sql\nSELECT * FROM t\n```\n\n*Only the SQL is stored" in text


async def test_names_are_safe_files_are_private_and_nothing_is_overwritten(standin, export, folder):
    for title in "../../etc/passwd", "CON", 'a:b*?"<>|\\', "🙂", "销" * 42, "Sales", "SALES":
        standin.add_conversation(title)

    files = (await export()).files + (await export()).files

    assert sorted(files) == sorted(folder.iterdir()) and len(files) == 14
    assert all(re.fullmatch(r"\d{4}-[\w-]+\.json", file.name) for file in files)
    assert all(json.loads(file.read_bytes())["turns"] == [] for file in files)
    if os.name == "posix":
        assert {path.stat().st_mode & 0o077 for path in (folder, *files)} == {0}


async def test_chosen_turns_alone(standin, export):
    standin.add_conversation("Sales", 3)
    done = await export(only={standin.turns()[1].id})
    assert [turn["prompt"] for turn in json.loads(done.files[0].read_bytes())["turns"]] == ["question 2"]


async def test_a_conversation_dropped_meanwhile_is_reported(standin, backend, folder):
    id = standin.add_conversation("Gone", 1)
    listed = await backend.list_conversations()
    standin.drop_conversation(id)

    done = await export_conversations(backend, listed, folder, Format.JSON)

    assert done.gone == listed and not folder.exists()


async def test_a_failed_or_cancelled_export_leaves_no_half_file(standin, backend, folder):
    standin.add_conversation("Sales", 501)  # The file is begun before the second page is read.
    listed = await backend.list_conversations()
    standin.fail_next("CONVERSATION_PROMPTS", 1555, "snapshot too old", skip=1)
    with pytest.raises(SelectAIError):
        await export_conversations(backend, listed, folder, Format.JSON)
    gate = standin.hold_next("CONVERSATION_PROMPTS", skip=1)
    exporting = asyncio.create_task(export_conversations(backend, listed, folder, Format.JSON))
    await gate.arrived
    exporting.cancel()
    with pytest.raises(asyncio.CancelledError):
        await exporting
    assert list(folder.iterdir()) == []


async def test_a_folder_that_cannot_be_made_is_explained(standin, export, folder):
    standin.add_conversation("Sales")
    folder.write_text("mine")
    with pytest.raises(FileProblem, match="Choose another folder"):
        await export()
    assert folder.read_text() == "mine"


async def test_file_names_hold_no_secret_and_new_parents_are_private(standin, backend, folder):
    standin.add_conversation("sqlplus bob/Hunter2Zebra9@prod", 0)
    standin.add_conversation("About Hunter2Zebra9", [("create user bob identified by Hunter2Zebra9", "ok")])
    done = await export_conversations(backend, await backend.list_conversations(), folder / "a", Format.JSON)
    assert sorted(path.stem[11:] for path in done.files) == ["about", "sqlplus-bob-prod"]
    assert os.name == "nt" or folder.stat().st_mode & 0o777 == 0o700
