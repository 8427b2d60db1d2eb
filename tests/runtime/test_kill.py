import asyncio
import random

import pytest

from storage.models import Corpus
from tests.support import results
from tests.support.command import Command
from tests.support.files import drawing, pdf, prose, web_page

pytestmark = pytest.mark.slow


async def revision(name):
    corpus = await Corpus.get_or_none(name=name)
    return corpus.revision if corpus else 0


async def test_kill_9_and_the_same_command_end_as_an_unbroken_run_does(idle, deployment, tmp_path):
    folder = tmp_path / "files"
    folder.mkdir()
    files = {
        "a.pdf": pdf(*(f"gear{number}" for number in range(12))),
        "b.html": web_page("valve", drawing(1), drawing(2), drawing(1)),
        "c.html": web_page("cam", drawing(2, 1), drawing(1), drawing(3)),
        "d.txt": prose("pin", 9),
        "e.txt": b"",
    }
    for name, content in files.items():
        (folder / name).write_bytes(content)
    command = Command(tmp_path, lease_seconds=1.5, **deployment)
    await asyncio.to_thread(command, "ingest", folder, "--corpus", "unbroken", status=1)

    # Each run is killed a random number of commits further on, so the kills fall all through the pipeline.
    chance, kills = random.Random(7), 0
    commits = await revision("unbroken")
    while kills < 6:
        goal = await revision("killed") + chance.randint(1, commits // 5)
        with command.started("ingest", folder, "--corpus", "killed") as process:
            while process.poll() is None and await revision("killed") < goal:  # noqa: ASYNC110
                await asyncio.sleep(0.005)
            if process.poll() is not None:
                break
        kills += 1
        assert await idle.faults("killed") == []
    assert kills >= 3

    await asyncio.to_thread(command, "ingest", folder, "--corpus", "killed", status=1)
    unbroken, killed = [
        results.comparable(await idle.ask(results.QUERY, corpus=name)) for name in ("unbroken", "killed")
    ]
    assert killed == unbroken
    assert [each["state"] for each in killed[0].values()] == ["READY", "READY", "BLOCKED", "READY", "FAILED"]
    assert (await asyncio.to_thread(command, "verify")).stdout.count("sound") == 3


async def test_kill_9_during_reprocessing_ends_in_the_new_results_or_exactly_the_earlier_ones(
    idle, deployment, tmp_path
):
    async def killed_after(commits):
        goal = await revision("default") + commits
        with command.started("reprocess", "a.html", "--reason", "A better OCR.") as process:
            while await revision("default") < goal:  # noqa: ASYNC110
                await asyncio.sleep(0.005)
        assert (process.returncode, await idle.faults(), await idle.search("valve")) == (-9, [], [])

    files = {"a.html": web_page("valve", *map(drawing, (1, 2, 3))), "b.html": web_page("cam", drawing(1))}
    document, before = (await idle.worked_through(files))["a.html"], await idle.search("valve")
    ended = results.comparable(await idle.ask(results.QUERY, corpus="default"))
    command = Command(tmp_path, lease_seconds=1, **deployment)

    await killed_after(9)
    await idle.do("abortReprocessing", document)
    async with idle.working():
        await idle.settled()
        assert await idle.search("valve") == before
        await idle.do("retry", document)
        await idle.settled()

    await killed_after(5)
    said = await asyncio.to_thread(command, "reprocess", "a.html", "--reason", "A better OCR.")
    assert "a.html is READY" in said.stdout
    async with idle.working():
        await idle.settled()
    assert results.comparable(await idle.ask(results.QUERY, corpus="default")) == ended
    after = await idle.search("valve")
    assert (len(after), [hit for hit in after if hit in before]) == (len(before), [])
