import asyncio
from datetime import timedelta

import pytest
from PIL import Image

from actors.access import tokens
from domain.access.roles import Role
from domain.errors import BadInput
from engines import figures
from storage import models
from tests.support.faults import InterceptingPool
from tests.support.files import EXAMPLES, drawing, png, web_page
from tests.support.harness import eventually


def states(document):
    return [image["state"] for image in document["images"]]


def diagram(document, at=0):
    return document["images"][at]["diagram"]["id"]


async def history(leadline, image):
    data = await leadline.ask(
        "query($id: ID!) { image(id: $id) { transitions { nodes { toState } } } }", id=image["id"]
    )
    return [each["toState"] for each in data["image"]["transitions"]["nodes"]]


@pytest.fixture
async def lookalikes(leadline):
    """The second document's picture differs from the first's in one small part."""
    return await leadline.ingest(
        {"a.html": web_page("valve", drawing(1)), "b.html": web_page("cam", drawing(1, 1))}
    )


async def test_a_drawing_sheet_is_cut_read_and_described(leadline):
    patent = next(EXAMPLES.glob("*watering-stand.pdf"))
    document = (await leadline.ingest({patent.name: patent.read_bytes()}))[patent.name]
    assert (document["state"], document["tasks"]) == ("READY", [])
    data = await leadline.ask("""{ images { nodes { id page label cover state caption url
      citation { label } lines { text } discussedIn { text }
      diagram { canonical { id } description { text source } } } } }""")
    cover, first, *others = data["images"]["nodes"]
    assert [(each["page"], each["label"]) for each in (first, *others)] == [(2, "1"), (3, "2")]
    assert (cover["cover"], cover["diagram"]["canonical"]["id"]) == (True, first["id"])
    assert await history(leadline, first) == [
        *("IMAGE_EXTRACTED", "HASHED", "DUPLICATE_CHECKED", "UNIQUE"),
        *("NEEDS_INTERPRETATION", "INTERPRETED", "CANONICALIZED", "READY"),
    ]
    assert first["citation"]["label"] == "FIG. 1"
    description = first["diagram"]["description"]
    assert (description["source"], len(first["lines"]) > 3) == ("EXTRACTED", True)
    assert first["caption"].startswith("FIG. 1")
    assert all(words in description["text"] for words in (first["caption"], first["lines"][0]["text"]))
    assert (await leadline.http.get(first["url"])).content.startswith(b"\x89PNG")


@pytest.mark.both_deployments
async def test_copies_that_arrive_together_give_one_diagram_read_once(idle, cpu):
    counting = InterceptingPool(cpu, figures.read_text, lambda run, *given: run(figures.read_text, *given))
    async with idle.working(cpu=counting):
        await asyncio.gather(*(idle.submit({f"{n}.html": web_page(f"cam{n}", drawing(1))}) for n in range(6)))
        documents = list((await idle.settled()).values())
    assert [states(each) for each in documents] == [["READY"]] + [["DUPLICATE_LINKED"]] * 5
    assert {each["state"] for each in documents} == {"READY"}
    assert len(set(map(diagram, documents))) == counting.calls == 1


async def test_different_pictures_and_other_corpora_share_nothing(leadline):
    here = (await leadline.ingest({"a.html": web_page("valve", drawing(1), drawing(2))}))["a.html"]
    there = (await leadline.ingest({"a.html": web_page("valve", drawing(1))}, corpus="other"))["a.html"]
    assert len({diagram(here), diagram(here, 1), diagram(there)}) == 3


async def test_a_near_hash_never_links(leadline, lookalikes):
    first, second = lookalikes.values()
    assert (first["state"], second["state"], second["settled"]) == ("READY", "BLOCKED", True)
    assert (states(second), second["images"][0]["diagram"]) == (["BLOCKED"], None)
    data = await leadline.ask(
        "{ tasks { nodes { type priority similarity image { id } candidate { id } } } }"
    )
    (task,) = data["tasks"]["nodes"]
    assert (task["type"], task["priority"]) == ("APPROVE_DUPLICATE", "STANDARD")
    assert task["similarity"] >= 0.9
    assert (task["image"]["id"], task["candidate"]["id"]) == (
        second["images"][0]["id"],
        first["images"][0]["id"],
    )


async def test_the_later_lookalike_waits_even_if_it_is_hashed_first(idle, cpu):
    async def slow_for_the_first(run, specimen):
        if specimen.path.read_bytes() == first_pixels:
            await eventually(lambda: models.Image.exists(state="HASHED"))
        return await run(figures.fingerprint, specimen)

    async def learn(run, specimen):
        nonlocal first_pixels
        first_pixels = specimen.path.read_bytes()
        return await run(figures.fingerprint, specimen)

    first_pixels = None
    async with idle.working(cpu=InterceptingPool(cpu, figures.fingerprint, learn)):
        await idle.ingest({"a.html": web_page("valve", drawing(1))}, corpus="trial")
    async with idle.working(cpu=InterceptingPool(cpu, figures.fingerprint, slow_for_the_first)):
        documents = await idle.ingest(
            {"a.html": web_page("valve", drawing(1)), "b.html": web_page("cam", drawing(1, 1))}
        )
    assert [states(each) for each in documents.values()] == [["READY"], ["BLOCKED"]]


@pytest.mark.parametrize(
    ("decision", "state", "shared"),
    [("APPROVE", "DUPLICATE_LINKED", True), ("REJECT", "READY", False), ("IGNORE", "IGNORED", False)],
)
async def test_a_decision_moves_the_pipeline_on(leadline, lookalikes, decision, state, shared):
    token = await tokens.create("reviewer", {"default": Role.REVIEWER})
    payload = await leadline.resolve(lookalikes["b.html"]["tasks"][0], decision, token, rationale="I looked.")
    assert payload["task"] == {
        "status": "RESOLVED",
        "decision": decision,
        "rationale": "I looked.",
        "endedBy": "reviewer",
    }
    first, second = (await leadline.settled()).values()
    assert (second["state"], states(second), second["tasks"]) == ("READY", [state], [])
    assert (second["images"][0]["diagram"] == first["images"][0]["diagram"]) == shared
    data = await leadline.ask(
        "{ transitions(filter: {triggers: [HITL]}) { nodes { entityKind actor reason } } }"
    )
    assert data["transitions"]["nodes"] == [
        {"entityKind": kind, "actor": "reviewer", "reason": "I looked."} for kind in ("TASK", "IMAGE")
    ]


@pytest.mark.parametrize("decision", ["APPROVE", "REJECT"])
@pytest.mark.both_deployments
@pytest.mark.slow
async def test_one_decision_serves_every_identical_copy(leadline, lookalikes, decision):
    await leadline.ingest({"c.html": web_page("pin", drawing(1, 1))})
    await leadline.resolve(lookalikes["b.html"]["tasks"][0], decision)
    _, second, third = (await leadline.settled()).values()
    assert (third["state"], third["tasks"], diagram(third)) == ("READY", [], diagram(second))


@pytest.mark.both_deployments
async def test_of_two_people_deciding_at_once_one_gets_a_conflict(leadline, lookalikes):
    (task,) = lookalikes["b.html"]["tasks"]
    payloads = await asyncio.gather(leadline.resolve(task, "APPROVE"), leadline.resolve(task, "REJECT"))
    assert sorted([error["code"] for error in each["errors"]] for each in payloads) == [[], ["CONFLICT"]]


async def test_a_wrong_decision_changes_nothing_and_a_repeated_one_counts_once(leadline, lookalikes):
    (task,) = lookalikes["b.html"]["tasks"]
    for decision, words in [
        ("CORRECT", "takes APPROVE or REJECT or IGNORE"),
        ("IGNORE", "needs a rationale"),
    ]:
        (error,) = (await leadline.resolve(task, decision, rationale=" "))["errors"]
        assert (error["code"], words in error["message"]) == ("INVALID", True)
    first = await leadline.resolve(task, "APPROVE", key="once")
    assert first["errors"] == []
    assert await leadline.resolve(task, "APPROVE", key="once") == first


async def test_a_blank_or_corrupt_picture_fails_alone(leadline):
    blank, corrupt = png(Image.new("L", (300, 300), 255)), drawing(2)[:200]
    document = (await leadline.ingest({"a.html": web_page("valve", blank, drawing(1), corrupt)}))["a.html"]
    assert states(document) == ["FAILED", "READY", "FAILED"]
    assert "a.html (picture 1) is a blank" in document["images"][0]["errorMessage"]
    assert (document["state"], document["stateReason"]) == ("BLOCKED", "Images: 1 of 3 complete, 2 failed.")


@pytest.mark.both_deployments
async def test_when_a_canonical_fails_its_oldest_duplicate_takes_over(idle, cpu):
    async def fail_once(run, *given):
        if meddling.calls == 1:
            await eventually(lambda: models.Task.exists())
            raise BadInput("is unreadable", "Scan it again.")
        return await run(figures.read_text, *given)

    meddling = InterceptingPool(cpu, figures.read_text, fail_once)
    pictures = [drawing(1), drawing(1), drawing(1), drawing(1, 1)]
    async with idle.working(cpu=meddling):
        document = (await idle.ingest({"a.html": web_page("valve", *pictures)}))["a.html"]
    assert states(document) == ["FAILED", "READY", "DUPLICATE_LINKED", "BLOCKED"]
    heir = document["images"][1]["id"]
    assert document["images"][2]["diagram"]["canonical"]["id"] == heir
    assert (await idle.ask("{ tasks { nodes { candidate { id } } } }"))["tasks"]["nodes"] == [
        {"candidate": {"id": heir}}
    ]


async def test_text_is_searchable_while_figures_wait_and_a_day_of_waiting_blocks(idle, cpu):
    async def held_up(run, *given):
        await release.wait()
        return await run(figures.read_text, *given)

    release = asyncio.Event()
    async with idle.working(cpu=InterceptingPool(cpu, figures.read_text, held_up)):
        await idle.submit({"a.html": web_page("valve", drawing(1))})
        await eventually(lambda: models.Image.exists(state="NEEDS_INTERPRETATION"))
        assert len((await idle.ask('{ search(query: "valve") { text } }'))["search"]) == 1
        idle.clock.ahead = timedelta(hours=24)
        await eventually(lambda: models.Document.exists(state="BLOCKED", settled=False))
        release.set()
        assert (await idle.settled())["a.html"]["state"] == "READY"


@pytest.mark.slow
async def test_many_copies_waiting_their_turn_do_not_starve_the_one_that_they_wait_for(idle):
    files = {
        "a.html": web_page("valve", drawing(1)),
        "b.html": web_page("cam", drawing(1, 1)),
        "c.html": web_page("pin", *[drawing(1, 2)] * 15),
    }
    async with idle.working():
        documents = await idle.ingest(files)
    await idle.resolve(documents["c.html"]["tasks"][0], "APPROVE")
    await idle.resolve(documents["b.html"]["tasks"][0], "REJECT")
    async with idle.working():
        documents = await idle.settled()
    assert {each["state"] for each in documents.values()} == {"READY"}
    last = await models.Image.get(id=documents["c.html"]["images"][-1]["id"])
    assert last.similarity < 1, "it is as like the canonical image as its approved twin is"
    assert (
        "admin linked that one"
        in (await models.AuditEvent.get(entity_id=last.id, to_state="DUPLICATE_LINKED")).reason
    )


async def test_identical_copies_cannot_be_decided_both_ways(idle):
    async with idle.working():
        document = (await idle.ingest({"a.html": web_page("cam", drawing(1), drawing(1, 1), drawing(1, 1))}))[
            "a.html"
        ]
    first, second = document["tasks"]
    await idle.resolve(second, "REJECT")
    assert (await idle.resolve(first, "APPROVE"))["errors"][0]["code"] == "CONFLICT"
    async with idle.working():
        document = (await idle.settled())["a.html"]
    assert diagram(document) != diagram(document, 1) == diagram(document, 2)
