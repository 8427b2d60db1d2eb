"""A reviewer's own acts never do, by a side effect, what only a manager may."""

from dataclasses import replace

import pytest

from actors.access import tokens
from domain.access.roles import Role
from domain.figures.ornaments import Ornament, OrnamentKind
from engines import pdf
from engines.figures import ornaments
from tests.support import files
from tests.support.faults import InterceptingPool
from tests.support.files import drawing, web_page
from tests.support.graphs import entities, faithful_reply, mutate
from tests.support.provider import scripted_model

TYPED = "The gasket is of white rubber."


@pytest.fixture
async def reviewer(idle):
    return await tokens.create("reviewer", {"default": Role.REVIEWER})


@pytest.fixture
async def blotted(idle, cpu):
    """A document whose second page could not be read."""

    async def illegible_second(run, path, number, *rest):
        (page,) = await run(pdf.read_pages, path, number, *rest)
        return [replace(page, lines=(), problem="It is a blot.") if number == 2 else page]

    meddling = InterceptingPool(cpu, pdf.read_pages, illegible_second)
    return (await idle.worked_through({"a": files.pdf("valve", "cam", sentences=2)}, cpu=meddling))["a"]


def codes(payload):
    return [error["code"] for error in payload["errors"]]


async def test_a_typed_page_keeps_a_managers_override(idle, blotted, reviewer):
    await idle.do("forceReady", blotted)
    await idle.worked_through()
    before = await idle.field(blotted, "Document", "override { by reason at completion }")
    assert codes(await idle.resolve(blotted["tasks"][0], "CORRECT", reviewer, text=TYPED)) == []
    document = (await idle.worked_through())["a"]
    assert (document["stateReason"], TYPED in document["text"]) == ("A manager's override stands.", True)
    assert await idle.field(blotted, "Document", "override { by reason at completion }") == before

    await idle.do("reprocess", blotted)
    assert await idle.field(blotted, "Document", "override { by }") == {"override": None}


@pytest.mark.parametrize("status", ["PAUSED", "COMPLETE"])
@pytest.mark.slow
async def test_only_a_manager_types_in_a_page_that_would_end_a_graph(idle, blotted, reviewer, status):
    (task,) = blotted["tasks"]
    async with scripted_model() as provider:
        provider.usual = lambda request: faithful_reply(request) | entities()
        object.__setattr__(idle.services, "graph_model", provider.model)
        run = (await mutate(idle, "buildGraph", blotted))["run"]
        if status == "PAUSED":
            await idle.do("pauseGraph", run)
        await idle.work_by_hand()

    refused = await idle.resolve(task, "CORRECT", reviewer, text=TYPED)
    assert codes(refused) == ["FORBIDDEN"]
    assert await idle.field(task, "Task", "status allowedDecisions correctionObstacle", reviewer) == {
        "status": "OPEN",
        "allowedDecisions": ["IGNORE"],
        "correctionObstacle": refused["errors"][0]["message"],
    }
    assert await idle.field(run, "GraphRun", "status") == {"status": status}

    manager = await tokens.create("manager", {"default": Role.MANAGER})
    assert codes(await idle.resolve(task, "CORRECT", manager, text=TYPED)) == []
    assert TYPED in (await idle.worked_through())["a"]["text"]


async def test_ignoring_and_restoring_does_not_restart_what_a_manager_cancelled(idle, reviewer):
    async def is_hashed():
        return any(image["state"] == "HASHED" for image in (await idle.documents())["a"]["images"])

    await idle.submit({"a": web_page("valve", drawing(1))})
    await idle.work_by_hand(until=is_hashed)
    await idle.do("cancel", (await idle.documents())["a"])
    (image,) = (await idle.worked_through())["a"]["images"]
    await idle.do("ignoreImage", image, token=reviewer)
    assert codes(await idle.act("restoreImage", image, reviewer)) == ["FORBIDDEN"]
    assert await idle.field(image, "Image", "state actions", reviewer) == {"state": "IGNORED", "actions": []}
    await idle.do("restoreImage", image)


async def test_a_direct_act_does_not_end_a_task_that_another_reviewer_has(idle, cpu, reviewer):
    async def assign(task):
        await idle.ask(f'mutation {{ assignTask(id: "{task["id"]}", to: "holder") {{ errors {{ code }} }} }}')

    async def doubtful(*_):
        return Ornament(OrnamentKind.LOGO, sure=False)

    holder = await tokens.create("holder", {"default": Role.REVIEWER})
    meddling = InterceptingPool(cpu, ornaments.detect_ornament, doubtful)
    document = (await idle.worked_through({"a": web_page("valve", drawing(1))}, cpu=meddling))["a"]
    (image,) = document["images"]
    await assign(document["tasks"][0])
    assert codes(await idle.act("ignoreImage", image, reviewer)) == ["FORBIDDEN"]
    assert codes(await idle.act("reclassifyImage", image, reviewer, type="DECORATIVE")) == ["FORBIDDEN"]
    assert await idle.field(image, "Image", "actions", reviewer) == {"actions": []}
    await idle.do("reclassifyImage", image, token=holder, type="SUPPORTING")

    (copy,) = (await idle.worked_through({"b": web_page("cam", drawing(1))}))["b"]["images"]
    low = await idle.ask("{ tasks(filter: {priorities: [LOW]}) { nodes { id description { id } } } }")
    (task,) = low["tasks"]["nodes"]
    await assign(task)
    assert codes(await idle.act("promoteImage", copy, reviewer)) == ["FORBIDDEN"]
    assert codes(await idle.act("editDescription", task["description"], reviewer, text='"A."')) == [
        "FORBIDDEN"
    ]
    await idle.do("editDescription", task["description"], text='"A gearbox."')
