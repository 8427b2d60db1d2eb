from dataclasses import replace
from datetime import timedelta
from uuid import uuid4

import pytest

from actors.documents.assembly import assemble_file
from actors.runtime.embedders import Embedders
from domain.documents.content import Box, Line
from domain.errors import BadInput
from domain.work import Lane, Step
from engines import figures
from engines.figures import extraction
from storage import models
from storage.queue import work
from tests.support import files
from tests.support.faults import InterceptingPool
from tests.support.files import drawing, prose, web_page
from tests.support.provider import STRUCTURE, scripted_model

GEARBOX = [Line("GEARBOX", Box(0.1, 0.1, 0.4, 0.2), 0.99)]


def reading(cpu, lines):
    async def instead(*_):
        return lines

    return InterceptingPool(cpu, figures.read_text, instead)


def failing(cpu, engine):
    async def instead(*_):
        raise BadInput("is unreadable", "Scan it again.")

    return InterceptingPool(cpu, engine, instead)


def subject_of(document, kind):
    image = document["images"][0]
    return {"document": document, "image": image, "description": image["diagram"]["description"]}[kind]


async def history(leadline, entity):
    return (await leadline.field(entity, "Node", "history(first: 200) { nodes { action toState detail } }"))[
        "history"
    ]["nodes"]


@pytest.mark.both_deployments
async def test_a_document_is_out_of_search_at_every_step_until_its_new_reading_is_whole(idle, family, cpu):
    document, before = family[0], await idle.search("valve")
    await idle.do("reprocess", document, reason="A better OCR.")
    better = reading(cpu, GEARBOX)
    while await models.Document.exists(state="REPROCESSING"):
        assert await idle.search("valve gearbox") == []
        assert len(await idle.search("cam")) == 2, "the other document's occurrence stays"
        assert await idle.work_by_hand(1, cpu=better)
    first, second, third = (await idle.worked_through()).values()
    after = await idle.search("valve")
    assert len(after) == len(before) == 2
    assert not [hit for hit in after if hit in before]
    (new,), (old,) = first["images"], document["images"]
    assert (first["state"], new["state"], new["diagram"]["id"]) == ("READY", "READY", old["diagram"]["id"])
    assert second["images"][0]["diagram"]["canonical"] == {"id": new["id"]}
    assert "GEARBOX" in next(hit["text"] for hit in await idle.search("cam") if hit["image"])
    assert await idle.field(third["tasks"][0], "Task", "id candidate { id }") == {
        "id": family[2]["tasks"][0]["id"],
        "candidate": {"id": new["id"]},
    }
    successors = "nodeStatus actions children(relations: [DERIVED_FROM]) { nodes { target { id } } }"
    assert await idle.field(old, "Node", successors) == {
        "nodeStatus": "ARCHIVED",
        "actions": [],
        "children": {"nodes": [{"target": {"id": new["id"]}}]},
    }
    old_chunk = next(hit["chunk"] for hit in before if hit["chunk"])
    assert (await idle.field(old_chunk, "Chunk", "citation { text }"))["citation"]["text"].startswith(
        "The valve"
    )
    events = await history(idle, document)
    assert [each["detail"]["stage"] for each in events if each["action"] == "STAGE_COMPLETED"] == [
        *("TEXT_EXTRACTED", "IMAGES_EXTRACTED")
    ]
    cascades = [
        (each["detail"]["removed"], each["detail"]["added"])
        for each in events
        if each["action"] == "CASCADED"
    ]
    assert cascades == [(2, 0), (0, 2)]


async def test_revisions_are_listed_linked_and_compared(idle, family, cpu):
    async def reworded(run, path, *rest):
        other = path.with_name("reworded")
        other.write_bytes(path.read_bytes().replace(b"part 0 is", b"part 0 was"))
        result = await run(assemble_file, other, *rest)
        other.unlink()
        return result

    compare = "query($a: ID!, $b: ID!) { compareRevisions(id: $a, to: $b) { name before after } }"
    listed = """revisions { id nodeStatus engines { name }
      parents(relations: [DERIVED_FROM]) { nodes { source { id } } } }"""
    changes = {}
    for kind, meddling in (
        ("Image", reading(cpu, GEARBOX)),
        ("Document", InterceptingPool(cpu, assemble_file, reworded)),
    ):
        subject = subject_of(family[0], kind.lower())
        await idle.do("reprocess", subject)
        await idle.worked_through(cpu=meddling)
        old, new = (await idle.field(subject, kind, listed))["revisions"]
        assert (old["nodeStatus"], new["nodeStatus"]) == ("ARCHIVED", "CURRENT")
        assert new["parents"]["nodes"] == [{"source": {"id": old["id"]}}]
        assert {"name": "pymupdf"} in new["engines"]
        changes |= {
            each["name"]: each
            for each in (await idle.ask(compare, a=old["id"], b=new["id"]))["compareRevisions"]
        }
    assert set(changes) == {"lines", "description_id", "text"}
    assert (changes["lines"]["after"], "part 0 was" in changes["text"]["after"]) == ("GEARBOX", True)


@pytest.mark.parametrize("kind", ["document", "image", "description"])
@pytest.mark.slow
async def test_an_abort_at_any_step_leaves_exactly_the_earlier_results(idle, cpu, kind):
    files_ = {"a": web_page("valve", drawing(1), drawing(2)), "b": web_page("cam", drawing(1))}
    documents = await idle.worked_through(files_, cpu=reading(cpu, GEARBOX))
    subject, before = subject_of(documents["a"], kind), await idle.search("valve cam gearbox")
    for steps in range(0, 40, 2 if kind == "document" else 1):
        await idle.do("reprocess", subject)
        await idle.work_by_hand(steps, until=lambda: models.Reprocessing.exists(state="COMPLETED"))
        if await models.Reprocessing.exists(state="COMPLETED"):
            break
        assert (await idle.do("abortReprocessing", subject))["transition"]["toState"] == "FAILED"
        await idle.worked_through()
        assert await idle.search("valve cam gearbox") == before
        assert (await idle.act("reprocess", subject))["errors"][0]["code"] == "CONFLICT"
        await idle.do("retry", subject)
        assert await idle.worked_through() == documents
    assert 0 < steps < 38


@pytest.mark.parametrize(
    ("kind", "engine", "words"),
    [
        ("document", assemble_file, "valve.html is unreadable"),
        ("document", extraction.extract_from_file, "valve.html is unreadable"),
        ("document", figures.read_text, "1 images failed, against 0 before"),
        ("image", figures.read_text, "The image is unreadable"),
    ],
)
async def test_a_failure_rolls_back(idle, family, cpu, kind, engine, words):
    subject, before = subject_of(family[0], kind), await idle.search("valve cam")
    await idle.do("reprocess", subject)
    await idle.worked_through(cpu=failing(cpu, engine))
    now = await idle.field(subject, kind.title(), "state errorMessage reprocessing { status }")
    assert (now["state"], now["reprocessing"], words in now["errorMessage"]) == (
        "FAILED",
        {"status": "FAILED"},
        True,
    )
    assert await idle.search("valve cam") == before


async def test_vectors_are_archived_and_restored_without_being_made_again(idle, model):
    embedding = {"embedders": Embedders(model)}
    idle.services = replace(idle.services, **embedding)
    document = (await idle.worked_through({"a.txt": prose("valve")}))["a.txt"]
    await idle.do("reprocess", document)
    await idle.work_by_hand(until=lambda: models.AuditEvent.exists(action="CASCADED"))
    await idle.do("abortReprocessing", document)
    assert Step.EMBED not in await idle.work_by_hand()
    counts = [each["detail"] for each in await history(idle, document) if each["action"] == "CASCADED"]
    assert [(each["vectors"], each["archivedVectors"]) for each in counts] == [(0, 1), (1, 0)]


async def test_peoples_decisions_outlast_a_new_reading_of_an_unchanged_figure(idle):
    pictures = [drawing(1), drawing(1, 1), drawing(1, 2), drawing(2), drawing(3)]
    document = (await idle.worked_through({"a": web_page("valve", *pictures)}))["a"]
    approved, rejected = document["tasks"]
    await idle.resolve(approved, "APPROVE")
    await idle.resolve(rejected, "REJECT")
    await idle.do("ignoreImage", document["images"][3], reason="A sketch.")
    await idle.do("editDescription", document["images"][4]["diagram"]["description"], text='"A gearbox."')
    await idle.do("reclassifyImage", document["images"][4], type="CRITICAL")

    def decided(each):
        described = (
            [(each["diagram"]["id"], each["diagram"]["description"]["text"])] if each["diagram"] else []
        )
        return [each["state"], each["diagramType"], each["ignoredReason"], *described]

    before = (await idle.worked_through())["a"]
    await idle.do("reprocess", document)
    after = (await idle.worked_through())["a"]
    assert (after["state"], after["tasks"]) == ("READY", [])
    assert list(map(decided, after["images"])) == list(map(decided, before["images"]))


async def test_a_changed_figure_is_no_duplicate_of_its_predecessor(idle, family, cpu):
    async def recut(run, *given):
        return [replace(each, png=drawing(1, 2)) for each in await run(extraction.extract_from_file, *given)]

    await idle.do("reprocess", family[0])
    first, second, _ = (
        await idle.worked_through(cpu=InterceptingPool(cpu, extraction.extract_from_file, recut))
    ).values()
    assert (first["state"], first["tasks"], second["images"][0]["state"]) == ("READY", [], "READY")
    assert first["images"][0]["diagram"]["id"] != second["images"][0]["diagram"]["id"]


@pytest.mark.parametrize(
    ("kind", "state"),
    [("document", "DUPLICATE_LINKED"), ("image", "DUPLICATE_LINKED"), ("description", "BLOCKED")],
)
@pytest.mark.slow
async def test_a_duplicate_that_arrives_meanwhile(idle, family, kind, state):
    await idle.do("reprocess", subject_of(family[0], kind))
    held = models.Work.filter(step__in=(Step.EXTRACT_TEXT, Step.REEXAMINE, Step.REDESCRIBE))
    await held.update(due_at=idle.clock() + timedelta(minutes=1))
    await idle.submit({"new.html": web_page("gear", drawing(1))})
    await idle.work_by_hand()
    late = (await idle.documents())["new.html"]
    assert (late["images"][0]["state"], late["tasks"]) == (state, [])
    counts = (await idle.ask("{ corpus { counts { entityKind underReprocessing } } }"))["corpus"]["counts"]
    assert {"entityKind": kind.upper(), "underReprocessing": 1} in counts
    idle.clock.ahead = timedelta(minutes=2)
    first, *_, late = (await idle.worked_through()).values()
    assert (late["state"], late["images"][0]["diagram"]) == ("READY", first["images"][0]["diagram"])


@pytest.mark.parametrize("decision", ["APPROVE", "REJECT"])
@pytest.mark.slow
async def test_a_doubtful_new_description_waits_while_the_earlier_one_stands(idle, family, decision):
    earlier = subject_of(family[0], "description")
    await idle.do("reprocess", earlier)
    async with scripted_model(STRUCTURE | {"confidence": 0.2}) as provider:
        first, *_ = (await idle.worked_through(vision=provider.model)).values()
    assert await idle.field(earlier, "Node", "nodeStatus") == {"nodeStatus": "BLOCKED"}
    assert (first["state"], subject_of(first, "description")) == ("READY", earlier)
    await idle.resolve(first["tasks"][0], decision)
    _, second, _ = (await idle.worked_through()).values()
    assert (subject_of(second, "description") == earlier) == (decision == "REJECT")
    assert bool(await idle.search("lozenges")) == (decision == "APPROVE")


@pytest.mark.parametrize(("at", "state"), [(0, "READY"), (1, "DUPLICATE_LINKED"), (2, "BLOCKED")])
async def test_an_image_that_nothing_has_changed_for_ends_as_it_began(idle, family, at, state):
    await idle.do("reprocess", family[at]["images"][0])
    document = list((await idle.worked_through()).values())[at]
    assert (document["images"][0]["state"], len(document["tasks"])) == (state, state == "BLOCKED")


async def test_an_ignored_image_can_become_evidence_by_reprocessing(idle):
    (image,) = (await idle.worked_through({"a": web_page("valve", drawing(1))}))["a"]["images"]
    await idle.do("ignoreImage", image)
    await idle.do("reprocess", image)
    (image,) = (await idle.worked_through())["a"]["images"]
    assert (image["state"], image["ignoredReason"], len(await idle.search("valve"))) == ("READY", None, 2)


@pytest.mark.parametrize(("kind", "hours"), [("document", 24), ("image", 4)])
async def test_a_deadline_notifies_and_can_be_extended(idle, family, kind, hours):
    async def status_after(more_hours):
        idle.clock.ahead += timedelta(hours=more_hours)
        await models.Work.filter(lane=Lane.CPU).update(due_at=idle.clock() + timedelta(days=9))
        await work.wake_paused(idle.clock())  # As a restart does.
        await idle.work_by_hand()
        return (await idle.field(subject, kind.title(), "reprocessing { status }"))["reprocessing"]["status"]

    subject = subject_of(family[0], kind)
    await idle.do("reprocess", subject)
    cursor = (await idle.ask("{ corpus { cursor } }"))["corpus"]["cursor"]
    assert [await status_after(hours - 0.1), await status_after(0.2)] == ["RUNNING", "OVERDUE"]
    which = f'{{entityKinds: [REPROCESSING], documentId: "{family[0]["id"]}"}}'
    async with idle.subscribe(
        f'subscription {{ transitions(after: "{cursor}", filter: {which}) {{ toState reason }} }}'
    ) as socket:
        assert "Extend or abort it" in (await socket.next())["reason"]
    await idle.do("extendReprocessing", subject, hours=2)
    assert [await status_after(1.9), await status_after(0.2)] == ["RUNNING", "OVERDUE"]
    await idle.do("abortReprocessing", subject)
    assert await status_after(0) == "ABORTED"


@pytest.mark.both_deployments
async def test_reprocessing_keeps_to_its_share_and_stops_for_a_flood_of_new_documents(idle):
    async def handed(lane, slots):
        owner, now = uuid4(), idle.clock()
        rows = await work.hand_over(lane, owner, slots, now, now + timedelta(minutes=1))
        await work.requeue_all_of(owner, now)
        return sum(str(row.document_id) in old for row in rows)

    documents = await idle.worked_through({f"{n}.txt": prose(f"cam{n}") for n in range(6)})
    old = {each["id"] for each in documents.values()}
    for document in documents.values():
        await idle.do("reprocess", document)
    assert await handed(Lane.CPU, 10) == 6, "with no new work, it may have every slot"
    await idle.submit({"new.pdf": files.pdf("pin")})
    assert [await handed(Lane.CPU, slots) for slots in (2, 10, 20)] == [1, 2, 4]
    await models.Work.filter(step=Step.DEADLINE).delete()
    await models.Work.create(
        **{
            **(await models.Work.filter(step=Step.INSPECT).values())[0],
            "id": 10**6,
            "lane": Lane.QUICK,
            "part": 1,
        }
    )
    assert await handed(Lane.QUICK, 20) == 2
    await idle.submit({f"more{n}.txt": prose(f"pin{n}") for n in range(10)})
    assert await handed(Lane.CPU, 50) == 0
    assert (await idle.field(document, "Document", "reprocessing { suspended }"))["reprocessing"]["suspended"]


async def test_a_bad_picture_that_was_ignored_does_not_fail_the_new_reading(idle):
    document = (await idle.worked_through({"a": web_page("valve", drawing(1), drawing(2)[:200])}))["a"]
    await idle.do("ignoreImage", document["images"][1], reason="It is a blot.")
    await idle.work_by_hand()
    await idle.do("reprocess", document)
    document = (await idle.worked_through())["a"]
    assert (document["state"], document["images"][1]["ignoredReason"]) == ("READY", "It is a blot.")


async def test_copies_that_are_reprocessed_together_share_a_diagram_and_a_doubt_goes_to_a_person(idle, cpu):
    unsure = reading(
        cpu, [Line(text, Box(0.1, at / 5, 0.4, at / 5 + 0.1), 0.3) for at, text in enumerate("abc")]
    )
    document = (await idle.worked_through({"a": web_page("valve", drawing(1), drawing(1))}, cpu=unsure))["a"]
    for act in ("ignoreImage", "reprocess"):
        for image in document["images"]:
            await idle.do(act, image)
    document = (await idle.worked_through(cpu=unsure))["a"]
    assert sorted(each["state"] for each in document["images"]) == ["DUPLICATE_LINKED", "NEEDS_HITL"]
    assert ([task["type"] for task in document["tasks"]], len(await idle.search("valve"))) == (
        ["VERIFY_OCR"],
        1,
    )
