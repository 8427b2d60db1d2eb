"""A damaged index is rebuilt with nobody's help, and nothing calls the store sound until it is."""

import os
from datetime import timedelta
from uuid import uuid4

import pytest

from actors.runtime.services import automatic_cause
from actors.search import indexing, reindex
from actors.search.queries import SearchFilters
from api.cli.runtime.status import status
from api.cli.search.search import search
from domain.work import Step
from storage import models
from tests.support import files
from tests.support.command import Command
from tests.support.harness import ADMIN, bearer
from tests.support.stores import store_of

pytestmark = pytest.mark.embedded


def zero_the_middle(path):
    with path.open("r+b") as file:
        file.seek(4096)
        file.write(bytes(path.stat().st_size - 4096))


DAMAGE = {
    "cut in half": lambda path: os.truncate(path, path.stat().st_size // 2),
    "cut by a byte": lambda path: os.truncate(path, path.stat().st_size - 1),
    "emptied": lambda path: os.truncate(path, 0),
    "overwritten": lambda path: path.write_bytes(b"no database" * 1000),
    "zeroed": zero_the_middle,
}


@pytest.fixture
async def index_file(idle):
    await idle.worked_through({"valve": files.prose("valve")})
    (path,) = (idle.settings.data_dir / "index").glob("*.sqlite")
    return path


async def readiness(leadline):
    return (await leadline.http.get("/readyz", headers=bearer(ADMIN))).json()


@pytest.mark.parametrize("damage", DAMAGE)
async def test_status_and_verify_fail_until_a_damaged_index_is_whole(idle, index_file, damage, capsys):
    DAMAGE[damage](index_file)
    (fault,) = await idle.faults()
    assert "index of the corpus 'default' is damaged" in fault
    assert (await readiness(idle))["status"] == "ok", "other corpora are still served"
    assert await status(store_of(idle), None) == 1
    assert "is damaged" in capsys.readouterr().out
    await idle.worked_through()
    assert await status(store_of(idle), None) == 0
    assert await idle.search("valve")
    assert not index_file.exists()


@pytest.mark.parametrize("finder", ["ingestion", "search", "a worker's start"])
async def test_whatever_runs_into_the_damage_has_it_repaired_once(idle, index_file, finder):
    DAMAGE["cut in half"](index_file)
    if finder == "ingestion":
        await idle.submit({"cam": files.prose("cam"), "pin": files.prose("pin")})
    elif finder == "search":
        for _ in range(2):
            code, message = await idle.error('{ search(query: "valve") { text } }')
            assert (code, "is damaged" in message) == ("UNAVAILABLE", True)
    else:
        await indexing.catch_up(idle.services)
    assert (await idle.work_by_hand()).count(Step.REPAIR_INDEX) == 1
    assert {each["state"] for each in (await idle.worked_through()).values()} == {"READY"}
    assert await idle.search("valve")


async def test_the_switch_takes_as_few_statements_however_many_documents_wait_for_it(idle, caplog):
    corpus, statements = await models.Corpus.get(), []
    for _ in range(2):
        await indexing.queue_indexing(idle.services, corpus.id, [uuid4() for _ in range(5)])
        await models.Work.all().update(due_at=idle.clock() + timedelta(minutes=1))
        caplog.clear()
        with caplog.at_level("DEBUG", "tortoise.db_client"):
            await reindex.rebuild(idle.services, corpus.id, automatic_cause())
        statements.append(sum('"work"' in line for line in caplog.messages))
        assert not await models.Work.exists(due_at__gt=idle.clock())
    assert statements[0] == statements[1] > 0


async def test_the_search_command_needs_no_worker_for_it(idle, index_file, capsys):
    DAMAGE["cut in half"](index_file)
    assert await search(store_of(idle), "valve", "default", 1, SearchFilters(), []) == 0
    assert "1. valve" in capsys.readouterr().out
    assert not await models.Work.exists(step=Step.REPAIR_INDEX)


async def test_status_fails_for_an_index_that_is_gone(idle, index_file, capsys):
    index_file.unlink()
    assert await status(store_of(idle), None) == 1
    assert "index has lost: 1." in capsys.readouterr().out


@pytest.mark.slow
def test_ingest_gets_past_a_truncated_index(tmp_path):
    command = Command(tmp_path)
    for topic in ("valve", "cam"):
        (tmp_path / topic).write_bytes(files.prose(topic))
    command("ingest", tmp_path / "valve")
    (path,) = (command.data_dir / "index").glob("*.sqlite")
    DAMAGE["cut in half"](path)
    command("ingest", tmp_path / "cam", timeout=120)
    command("verify")
