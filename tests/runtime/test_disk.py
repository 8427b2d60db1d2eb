"""A limit on the size of files stands for a full disk: past it, the system refuses to write."""

import errno
import os
import resource
import sqlite3
from functools import partial

import pytest

from api.cli.core.output import save
from domain.errors import Unavailable
from storage.files.disk import disk_fault
from tests.support.command import Command
from tests.support.files import prose
from tests.support.harness import ADMIN, bearer

FULL = "The disk is full, or cannot be written. Free some space, then try again: nothing is lost."


def with_room_for(kilobytes):
    return partial(resource.setrlimit, resource.RLIMIT_FSIZE, (kilobytes << 10, kilobytes << 10))


def refuse(_):
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def complaints(result):
    return [line for line in result.stderr.splitlines() if not line.startswith(("Pages", "Documents"))]


@pytest.mark.slow
def test_a_command_stops_with_one_line_whenever_the_disk_fills_and_later_resumes(tmp_path):
    command, notes = Command(tmp_path, log_level="error"), tmp_path / "notes"
    notes.mkdir()
    for number in range(12):
        (notes / f"{number}.txt").write_bytes(prose(f"valve{number}"))
    # Before there are tables, among them, in the middle of the work, and on coming back.
    for kilobytes in (0, 300, 3000, 0):
        stopped = command("ingest", notes, status=1, preexec_fn=with_room_for(kilobytes), timeout=100)
        assert complaints(stopped) == [FULL]
    assert "12 documents settled, none failed. 12 files were already" in command("ingest", notes).stdout
    assert "default: sound" in command("verify").stdout


async def test_an_export_that_does_not_fit_leaves_the_earlier_one(tmp_path, monkeypatch):
    await save(path := tmp_path / "chart.docx", b"earlier")
    monkeypatch.setattr(os, "fsync", refuse)
    with pytest.raises(OSError, match="No space"):
        await save(path, b"later")
    assert ([*tmp_path.iterdir()], path.read_bytes()) == ([path], b"earlier")


@pytest.mark.slow
def test_a_read_only_folder_gets_one_line(tmp_path):
    command = Command(tmp_path)
    command("status")
    before = {path: path.read_bytes() for path in command.data_dir.rglob("*") if path.is_file()}
    for path in (command.data_dir, *command.data_dir.rglob("*")):
        path.chmod(0o500)
    if os.geteuid() == 0:  # Root may write anywhere, until it gives that right up.
        command.prefix = ["setpriv", "--bounding-set=-dac_override"]
    said = command("ingest", __file__, status=1).stderr
    assert said == f"The store cannot be used: {command.data_dir} is read-only.\n"
    command.data_dir.chmod(0o700)
    assert "leadline.sqlite" in command("status", status=1).stderr
    assert {path: path.read_bytes() for path in before} == before


async def test_a_server_refuses_an_upload_to_a_full_disk_and_takes_it_later(idle, monkeypatch):
    send = partial(idle.http.post, "/upload?filename=a.txt", content=b"A valve.", headers=bearer(ADMIN))
    with monkeypatch.context() as full:
        full.setattr(os, "fsync", refuse)
        refused = await send()
    assert (refused.status_code, refused.json()["errors"][0]["message"]) == (503, FULL)
    assert (await send()).json()["duplicate"] is False


def test_the_disk_is_found_behind_other_errors():
    db = sqlite3.connect(":memory:")
    db.execute("PRAGMA max_page_count = 1")
    with pytest.raises(sqlite3.OperationalError) as full:
        db.execute("CREATE TABLE a (b)")
    wrapped = Unavailable("The search index cannot be used.")
    wrapped.__cause__ = full.value
    assert disk_fault(wrapped) == FULL
    assert "read-only" in disk_fault(OSError(errno.EROFS, "", "a"))
    assert disk_fault(ConnectionRefusedError(errno.ECONNREFUSED, "")) is None
