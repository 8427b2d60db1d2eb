"""Review, proof and purging, from the terminal."""

import asyncio
import re
from functools import partial
from pathlib import Path

import pytest
from prov.model import ProvDocument

from storage.models import AuditEvent, Corpus
from tests.support.command import Command
from tests.support.files import drawing, web_page

pytestmark = pytest.mark.slow


@pytest.fixture
async def command(idle, deployment, tmp_path):
    await idle.worked_through(
        {"a.html": web_page("valve", drawing(1)), "b.html": web_page("cam", drawing(1, 1))}
    )
    return partial(asyncio.to_thread, Command(tmp_path, **deployment))


async def test_a_task_is_listed_decided_and_then_in_the_exports(command):
    (task,) = re.findall(r"(?m)^(\w{8}) +STANDARD +APPROVE_DUPLICATE", (await command("review")).stdout)
    decided = await command("review", task, "--decide", "approve", "--reason", "A blot.")
    assert "b.html is READY" in decided.stdout
    assert "has already decided" in (await command("review", task, "--decide", "reject", status=1)).stderr
    exported = ProvDocument.deserialize(content=(await command("export", "b.html")).stdout, format="json")
    assert "A blot." in exported.get_provn()
    await command("export", "--output", "report.html")
    assert "A blot." in await asyncio.to_thread(Path("report.html").read_text)


async def test_a_lodged_head_outlasts_a_purge_and_shows_a_chain_that_was_rebuilt(command):
    head = (await Corpus.get(name="default")).head_hash
    assert "Add --yes" in (await command("purge", "b.html", "--reason", "An order.", status=1)).stdout
    assert "Purged b.html" in (await command("purge", "b.html", "--reason", "An order.", "--yes")).stdout
    assert "The lodged head is in the chain of default" in (await command("verify", "--head", head)).stdout

    previous = (await AuditEvent.get(seq=1)).hash
    for event in await AuditEvent.filter(seq__gt=1).order_by("seq"):
        event.actor = "somebody else"
        event.hash = previous = event.digest_after(previous)
        await event.save()
    await Corpus.all().update(head_hash=previous)
    said = (await command("verify", "--head", head, status=1)).stdout
    assert ("default: sound" in said, "The lodged head is in no chain" in said) == (True, True)
