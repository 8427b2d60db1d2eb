"""`leadline purge`, when it is cut off and when other commands run beside it."""

import asyncio
import os
import resource
import shutil
import signal
import stat
import zipfile
from functools import partial

import pytest

from storage.models import Purge
from tests.released.make_store import HERE
from tests.support.command import Command
from tests.support.files import files_containing, prose
from tests.support.harness import eventually

pytestmark = pytest.mark.slow

FOR_GOOD = ("--reason", "An order.", "--yes")


@pytest.fixture
async def documents(idle):
    files = {"a.txt": prose("quokka"), "twin.txt": prose("quokka") + b"\n", "data.txt": prose("valve")}
    return await idle.worked_through(files)


@pytest.fixture
def command(deployment, tmp_path):
    return Command(tmp_path, **deployment)


async def killed(command, pattern, *arguments):
    with command.signalled(signal.SIGKILL, 1, pattern, *arguments) as process:
        assert await asyncio.to_thread(process.wait) == -signal.SIGKILL


@pytest.mark.embedded
async def test_a_killed_purge_fails_status_until_the_same_command_finishes_it(
    idle, documents, command, tmp_path
):
    run, id_ = partial(asyncio.to_thread, command), documents["a.txt"]["id"]
    assert "would go too" in (await run("purge", "a.txt", "--reason", "An order.", status=1)).stdout
    (sent := tmp_path / "sent.txt").write_bytes(prose("quokka") + b"Again.")
    await killed(command, "os.rename.*incoming", "ingest", sent)
    sent.unlink()
    assert files_containing(tmp_path / "data/blobs/incoming", b"quokka")
    await killed(command, r"os.remove.*/[0-9a-f]{64}'", "purge", "a.txt", *FOR_GOOD)
    assert files_containing(tmp_path / "data" / "blobs", b"quokka")
    for check in ("status", "verify"):
        assert f"{id_} has not finished" in " ".join((await run(check, status=1)).stdout.split())

    assert "Purged the document" in (await run("purge", "a.txt", *FOR_GOOD)).stdout
    assert files_containing(tmp_path, b"quokka") == []
    # "a.txt" is also part of "data.txt", which must not go in its place.
    assert "give its id" in (await run("purge", "a.txt", *FOR_GOOD, status=2)).stderr
    assert list(await idle.settled()) == ["data.txt"]


def test_a_purge_that_fills_the_disk_is_finished_by_id_and_takes_the_upgrades_copy(tmp_path):
    shutil.unpack_archive(HERE / "format-1.zip", tmp_path / "store")
    command = Command(tmp_path / "store")
    hits = command.ask('{ search(query: "\\"knows when to\\"") { chunk { document { id } } } }')["search"]
    assert "leadline.format_1.sqlite" in files_containing(command.data_dir, b"knows when to")
    id_, room = hits[0]["chunk"]["document"]["id"], (command.data_dir / "leadline.sqlite").stat().st_size
    full = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (room, room))
    assert "The disk is full" in command("purge", id_, *FOR_GOOD, status=1, preexec_fn=full).stderr
    assert "Purged the document" in command("purge", id_, *FOR_GOOD).stdout
    assert files_containing(command.data_dir, b"knows when to") == []


@pytest.mark.both_deployments
async def test_a_purge_waits_for_a_backup_that_is_copying_files_and_is_not_in_it(
    documents, leadline, command, tmp_path
):
    async def is_waiting():
        purges = (await leadline.ask("{ corpus { unfinishedPurges { waitingFor } } }"))["corpus"]
        return "a backup" in str(purges)

    copying = r"open.*[/-][0-9a-f]{64}'"
    with command.signalled(signal.SIGSTOP, 1, copying, "backup", "all.zip") as backup:
        await asyncio.to_thread(os.waitpid, backup.pid, os.WUNTRACED)
        await leadline.do("purge", documents["a.txt"])
        await eventually(is_waiting)
        backup.send_signal(signal.SIGCONT)
        assert await asyncio.to_thread(backup.wait) == 0
    await leadline.settled()
    with zipfile.ZipFile("all.zip") as packed:
        packed.extractall("unpacked")
    assert files_containing(tmp_path, b"quokka") == []
    assert "sound" in (await asyncio.to_thread(Command(tmp_path / "new"), "restore", "all.zip")).stdout
    assert not await Purge.exists(compacted=False)


@pytest.mark.embedded
async def test_a_restore_that_is_killed_and_given_up_leaves_nothing_for_a_purge_to_miss(
    documents, command, tmp_path
):
    other = Command(tmp_path / "other")
    await asyncio.to_thread(command, "backup", "all.zip")
    assert stat.S_IMODE((tmp_path / "all.zip").stat().st_mode) == 0o600
    await killed(other, 'DELETE FROM "corpus"', "restore", "all.zip")
    assert {"rows.sqlite"} < set(files_containing(other.data_dir, b"quokka"))
    (tmp_path / "a.txt").write_bytes(prose("quokka"))
    await asyncio.to_thread(other, "ingest", "a.txt")
    await asyncio.to_thread(other, "purge", "a.txt", *FOR_GOOD)
    assert files_containing(other.data_dir, b"quokka") == []
