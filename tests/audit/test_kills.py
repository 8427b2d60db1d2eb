"""Kills uploads, backups, restores and purges at random. Set FUZZ_ROUNDS and FUZZ_SEED to search further."""

import os
import random
import re
import signal
from contextlib import chdir

import pytest

from tests.support.command import Command
from tests.support.files import drawing, files_containing, pdf, web_page

pytestmark = pytest.mark.slow

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "1"))
SEED = os.environ.get("FUZZ_SEED", "0")
FILES = {
    "quokka.html": web_page("quokka", drawing(1), caption="The quokka's cage"),
    "twin.html": web_page("quokka", drawing(1), caption="The quokka's cage") + b"\n",
    "valve.pdf": pdf("valve"),
}


def life_of_a_document(folder, run):
    """Ingest it, back it up, restore it elsewhere, and purge it from both stores."""
    (files := folder / "files").mkdir()
    (backups := folder / "backups").mkdir()
    for name, content in FILES.items():
        (files / name).write_bytes(content)
    first, second = (Command(folder / "stores" / name, lease_seconds=2) for name in ("first", "second"))
    run(first, "ingest", files)
    run(first, "backup", backups / "all.zip")
    run(second, "restore", backups / "all.zip")
    for store in (first, second):
        run(store, "purge", "quokka", "--reason", "An order.", "--yes")
    return first, second


@pytest.fixture(scope="module")
def writes(tmp_path_factory):
    """How many each command makes when it is left alone."""
    made = {}

    def count(command, name, *arguments):
        if name not in made:
            with command.signalled(signal.SIGKILL, 0, "", name, *arguments) as process:
                made[name] = int(re.search(r"writes: (\d+)", process.stdout.read())[1])

    with chdir(folder := tmp_path_factory.mktemp("whole")):
        life_of_a_document(folder, count)
    return made


@pytest.mark.parametrize("number", range(ROUNDS))
def test_after_kills_and_a_purge_the_text_is_in_no_file(number, writes, tmp_path):
    chance = random.Random(f"{SEED} {number}")

    def kill_and_repeat(command, name, *arguments):
        nth = chance.randint(1, writes[name])
        with command.signalled(signal.SIGKILL, nth, "", name, *arguments) as process:
            said, status = process.stdout.read(), process.wait()
        print(f"{name} at {nth} of {writes[name]}: {status}")  # noqa: T201 (shown if the test fails)
        assert status in (0, -signal.SIGKILL)
        if name == "backup":
            assert set(os.listdir(tmp_path / "backups")) <= {"all.zip"}  # noqa: PTH208
        # A backup that has its name is whole, and so is a restore that has said so.
        is_whole = arguments[0].exists() if name == "backup" else "default: sound" in said
        if status and not is_whole:
            command(name, *arguments, timeout=300)

    stores = life_of_a_document(tmp_path, kill_and_repeat)
    assert files_containing(tmp_path / "stores", b"quokka") == []
    for store in stores:
        assert "default: sound" in store("verify").stdout
        assert len([path for path in (store.data_dir / "blobs").rglob("*") if path.is_file()]) == 1
