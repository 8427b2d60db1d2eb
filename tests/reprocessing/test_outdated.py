"""Documents that an older reader read are named, and one command reads them again."""

import sqlite3
from contextlib import closing

import pytest

from storage.models import Document
from tests.support.command import Command
from tests.support.files import prose

OUTDATED = "{ documents(filter: {outdated: true}) { nodes { filename outdated } } }"
REPROCESS = 'mutation { reprocessOutdated(reason: "Upgrade.") { started remaining errors { code } } }'


async def test_those_that_can_be_are_reprocessed_and_a_rollback_leaves_one_outdated(idle):
    files = {f"{topic}.txt": prose(topic) for topic in ("cam", "pin", "valve")} | {"empty.txt": b""}
    found = await idle.worked_through(files)
    assert (await idle.ask(OUTDATED))["documents"]["nodes"] == []
    await Document.exclude(filename="valve.txt").update(reader_version=1)
    assert (await idle.ask(OUTDATED))["documents"]["nodes"] == [
        {"filename": "cam.txt", "outdated": True},
        {"filename": "pin.txt", "outdated": True},
    ]

    assert (await idle.ask(REPROCESS))["reprocessOutdated"] == {"started": 2, "remaining": 0, "errors": []}
    await idle.do("abortReprocessing", found["pin.txt"])
    await idle.worked_through()
    assert (await idle.ask(OUTDATED))["documents"]["nodes"] == [{"filename": "pin.txt", "outdated": True}]
    assert (await idle.ask(REPROCESS))["reprocessOutdated"] == {"started": 0, "remaining": 1, "errors": []}


@pytest.mark.slow
def test_status_names_them_and_one_command_reprocesses_them(tmp_path):
    leadline = Command(tmp_path)
    (tmp_path / "cam.txt").write_bytes(prose("cam"))
    leadline("ingest", "cam.txt")
    with closing(sqlite3.connect(leadline.data_dir / "leadline.sqlite")) as db, db:
        db.execute("UPDATE document SET reader_version = 1")
    assert "Outdated: 1 document (cam.txt)" in leadline("status").stdout
    assert (
        "1 document read, none still outdated."
        in leadline("reprocess", "--outdated", "--reason", "New.").stdout
    )
