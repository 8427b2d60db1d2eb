"""`leadline status` fails while work waits for something that will not come by itself."""

from datetime import timedelta

import pytest

from actors.documents import completion
from api.cli.runtime.status import status
from domain.errors import Unavailable
from domain.work import MAX_TRIES, Queue
from engines import pdf
from storage import models
from tests.support import files
from tests.support.faults import BrokenModel, InterceptingPool
from tests.support.harness import eventually
from tests.support.provider import scripted_model
from tests.support.stores import store_of

NOTE = {"a": files.prose("valve")}


@pytest.fixture
def stalls(idle, capsys):
    async def said():
        capsys.readouterr()
        code = await status(store_of(idle), None)
        lines = [line for line in capsys.readouterr().out.splitlines() if "Stalled" in line]
        assert code == bool(lines)
        return " ".join(lines)

    return said


@pytest.mark.both_deployments
async def test_a_review_and_an_absent_embedding_model_are_no_stall(idle, stalls):
    await idle.worked_through(
        {name: files.web_page(name, files.drawing(1, at)) for at, name in enumerate("ab")}
    )
    idle.clock.ahead += timedelta(hours=1)
    assert await stalls() == ""


async def test_work_that_no_worker_takes(idle, stalls):
    await idle.submit(NOTE)
    async with idle.working(queues=[Queue.BOOKKEEPING]):
        await eventually(models.WorkerRecord.exists)
        assert "no worker takes reading" in await stalls()
    await idle.worked_through()
    assert await stalls() == ""


@pytest.mark.both_deployments
async def test_a_step_that_lacks_something_that_no_check_covers(idle, cpu, stalls):
    async def lacking(*_):
        raise Unavailable("The weights are missing.")

    await idle.submit({"a": files.pdf("valve")})
    await idle.work_by_hand(3, cpu=InterceptingPool(cpu, pdf.read_pages, lacking))
    assert "read_pages, waiting for: The weights are missing." in await stalls()
    idle.clock.ahead += timedelta(minutes=2)
    await idle.worked_through()
    assert await stalls() == ""


async def test_a_step_that_fails_and_is_never_given_up(idle, stalls, monkeypatch):
    await idle.submit(NOTE)
    monkeypatch.setattr(completion, "apply_rules", None)
    for _ in range(MAX_TRIES):
        await idle.work_by_hand(20)
        idle.clock.ahead += timedelta(minutes=2)
    assert "evaluate, waiting for: a retry" in await stalls()


async def test_a_broken_embedding_model(idle, stalls):
    idle.services.embedders.embedder = BrokenModel("leadline/absent", may_download=False)
    await idle.worked_through(NOTE)
    assert "embed, waiting for: the embedding model to work" in await stalls()


@pytest.mark.slow
async def test_descriptions_that_a_refused_key_has_paused(idle, stalls):
    async with scripted_model(401) as provider:
        await idle.worked_through({"a": files.web_page("valve", files.drawing(1))}, vision=provider.model)
    assert "describe, waiting for:" in await stalls()
