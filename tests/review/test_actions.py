"""What people do to entities directly."""

import pytest

from actors.access import tokens
from domain.access.roles import Role
from domain.errors import BadInput
from engines import figures, pdf
from storage import models
from tests.support import files
from tests.support.faults import InterceptingPool


async def images(leadline):
    return [each["images"][0] for each in (await leadline.worked_through()).values()]


def figures_in(hits):
    return [hit["image"]["id"] for hit in hits if hit["image"]]


@pytest.mark.both_deployments
async def test_an_ignored_canonical_leaves_search_hands_over_its_diagram_and_can_come_back(idle, family):
    original = family[0]["images"][0]
    payload = await idle.do("ignoreImage", original, reason="An advertisement.")
    assert list(payload["transition"].values()) == [
        "READY",
        "IGNORED",
        "MANUAL",
        "admin",
        "An advertisement.",
    ]
    assert figures_in(await idle.search("valve")) == [], "even before the index has caught up"
    ignored, heir, _ = await images(idle)
    assert (ignored["ignoredReason"], ignored["diagram"], heir["state"]) == (
        "An advertisement.",
        None,
        "READY",
    )
    assert heir["diagram"]["description"] == original["diagram"]["description"]
    assert (await idle.ask("{ tasks { nodes { candidate { id } } } }"))["tasks"]["nodes"] == [
        {"candidate": {"id": heir["id"]}}
    ]
    children = await idle.field(
        family[0], "Node", "children(kinds: [IMAGE]) { nodes { target { nodeStatus } } }"
    )
    assert children["children"]["nodes"] == [{"target": {"nodeStatus": "IGNORED"}}]
    await idle.do("restoreImage", original)
    assert (await images(idle))[0]["state"] == "DUPLICATE_LINKED"
    assert figures_in(await idle.search("valve")) == [original["id"]]


async def test_an_unlinked_pair_is_never_proposed_again(idle, family):
    original, copy = (each["images"][0] for each in family[:2])
    await idle.do("unlinkImage", copy)
    await idle.work_by_hand()
    for image in (copy, original):
        for act in ("ignoreImage", "restoreImage"):
            await idle.do(act, image)
        first, second, _ = await images(idle)
        assert (first["state"], second["state"]) == ("READY", "READY")
        assert first["diagram"]["id"] != second["diagram"]["id"]


async def test_a_promoted_duplicate_stands_for_the_diagram(idle, family):
    await idle.do("promoteImage", family[1]["images"][0])
    first, second, third = await images(idle)
    assert [each["state"] for each in (first, second, third)] == ["DUPLICATE_LINKED", "READY", "BLOCKED"]
    assert first["diagram"]["canonical"] == {"id": second["id"]}


async def test_reclassifying_changes_the_weight_and_the_urgency(idle, family):
    waiting = family[2]["images"][0]
    assert (await idle.do("reclassifyImage", waiting, type="CRITICAL"))["transition"] is None
    assert "A critical image waits" in (await idle.worked_through())["pin.html"]["stateReason"]
    assert await idle.field(family[2]["tasks"][0], "Task", "priority") == {"priority": "CRITICAL"}
    await idle.do("reclassifyImage", waiting, type="DECORATIVE")
    document = (await idle.worked_through())["pin.html"]
    assert (document["state"], document["images"][0]["rule"]) == ("READY", "PERSON")
    closed = {"status": "CLOSED", "rationale": "The image is IGNORED."}
    assert await idle.field(family[2]["tasks"][0], "Task", "status rationale") == closed


async def test_an_edited_description_is_a_new_version_that_reaches_every_duplicate(idle, family):
    earlier = family[0]["images"][0]["diagram"]["description"]
    edited = (await idle.do("editDescription", earlier, text='"A gearbox."'))["node"]
    _, copy, _ = await images(idle)
    assert copy["diagram"]["description"] == {
        "id": edited["id"],
        "text": "A gearbox.",
        "source": "HUMAN",
        "confidence": 1,
    }
    assert "A gearbox." in next(hit["text"] for hit in await idle.search("cam") if hit["image"])
    assert (await idle.act("editDescription", earlier, text='"Again."'))["errors"][0]["code"] == "CONFLICT"
    assert (await idle.ask("{ tasks(filter: {priorities: [LOW]}) { totalCount } }"))["tasks"][
        "totalCount"
    ] == 0
    data = await idle.ask(
        f'{{ compareRevisions(id: "{earlier["id"]}", to: "{edited["id"]}") {{ name before after }} }}'
    )
    assert {"name": "source", "before": "EXTRACTED", "after": "HUMAN"} in data["compareRevisions"]


async def test_an_override_is_recorded_and_lapses_on_reprocessing(idle, family):
    blocked = family[2]
    await idle.do("forceReady", blocked, reason="The hearing is today.")
    assert (await idle.worked_through())["pin.html"]["state"] == "READY"
    override = (await idle.field(blocked, "Document", "override { by reason completion at }"))["override"]
    assert override | {"at": None} == {
        "by": "admin",
        "reason": "The hearing is today.",
        "completion": 0,
        "at": None,
    }
    await idle.do("reprocess", blocked)
    assert (await idle.worked_through())["pin.html"]["state"] == "BLOCKED"


async def test_a_refused_act_says_what_is_allowed_and_changes_nothing(idle, family):
    reviewer = await tokens.create("reviewer", {"default": Role.REVIEWER})
    image, head = family[0]["images"][0], (await models.Corpus.get(name="default")).head_seq
    for payload, code, words in [
        (await idle.act("unlinkImage", image), "CONFLICT", "Allowed now: IGNORE, RECLASSIFY, REPROCESS."),
        (await idle.act("forceReady", image), "INVALID", "No image takes FORCE_READY"),
        (await idle.act("ignoreImage", image, reason=" \u200b\n"), "INVALID", "Give a reason"),
        (await idle.act("ignoreImage", image, expectedVersion=1), "CONFLICT", "it is READY at version"),
        (await idle.act("reprocess", image, reviewer), "FORBIDDEN", "MANAGER"),
        (await idle.act("retry", {"id": "nothing"}), "NOT_FOUND", "There is no"),
    ]:
        (error,) = payload["errors"]
        assert (error["code"], words in error["message"]) == (code, True), error
    assert (await models.Corpus.get(name="default")).head_seq == head
    assert await idle.field(image, "Node", "actions", reviewer) == {"actions": ["IGNORE", "RECLASSIFY"]}
    once = await idle.do("ignoreImage", image, idempotencyKey='"k"')
    assert await idle.do("ignoreImage", image, idempotencyKey='"k"') == once


@pytest.mark.parametrize("state", ["INGESTED", "NORMALIZED", "TEXT_EXTRACTED", "IMAGES_EXTRACTED"])
async def test_a_cancelled_job_fails_its_documents_and_a_retry_resumes_them(idle, state):
    content = (
        files.web_page("valve", files.drawing(1))
        if state == "IMAGES_EXTRACTED"
        else files.pdf("valve", "cam")
    )
    job = (await idle.submit({"a": content}))["job"]
    await idle.work_by_hand(until=lambda: models.Document.exists(state=state))
    await idle.do("cancel", job, reason="The wrong matter.")
    document = (await idle.worked_through())["a"]
    assert (document["state"], document["errorMessage"]) == (
        "FAILED",
        "a was cancelled by admin: The wrong matter.",
    )
    assert await idle.field(job, "IngestionJob", "status actions") == {"status": "FAILED", "actions": []}
    assert (await idle.do("retry", document))["transition"]["toState"] == state
    document = (await idle.worked_through())["a"]
    assert (document["state"], document["errorMessage"], "valve" in document["text"]) == ("READY", None, True)


async def test_a_job_is_cancelled_a_document_at_a_time_and_once(idle):
    job = (await idle.submit({f"{number}.txt": files.prose(f"cam{number}") for number in range(5)}))["job"]
    before = await models.Corpus.get()
    first = await idle.do("cancel", job, idempotencyKey='"k"')
    assert (await models.Corpus.get()).revision - before.revision > 5
    assert await models.Document.all().values_list("state", flat=True) == ["FAILED"] * 5
    assert await idle.do("cancel", job, idempotencyKey='"k"') == first


@pytest.mark.parametrize("engine", [pdf.read_pages, figures.fingerprint, figures.read_text])
async def test_a_retry_resumes_the_step_that_failed(idle, cpu, engine):
    async def fail(*_):
        raise BadInput("is unreadable", "Try again.")

    content = files.pdf("valve") if engine is pdf.read_pages else files.web_page("valve", files.drawing(1))
    document = (await idle.worked_through({"a": content}, cpu=InterceptingPool(cpu, engine, fail)))["a"]
    failed = next(each for each in (document, *document["images"]) if each["state"] == "FAILED")
    await idle.do("retry", failed)
    assert (await idle.worked_through())["a"]["state"] == "READY"


async def test_roles_can_be_granted_and_taken_away(idle):
    token = await tokens.create("newcomer", {"default": Role.MANAGER})
    create = 'mutation { createCorpus(name: "acme") { errors { code } } }'
    codes = [
        (await idle.ask(create, each))["createCorpus"]["errors"]
        for each in (token, "the-admin-token", "the-admin-token")
    ]
    assert codes == [[{"code": "FORBIDDEN"}], [], [{"code": "CONFLICT"}]]
    granted = await idle.ask(
        """mutation { grantRole(corpus: "acme", to: "newcomer", role: VIEWER) {
          corpus { members { name role } } } }"""
    )
    assert granted["grantRole"]["corpus"]["members"] == [{"name": "newcomer", "role": "VIEWER"}]
    cursor = (await idle.ask('{ corpus(name: "acme") { startCursor } }', token))["corpus"]["startCursor"]
    await idle.submit({"a.txt": b"A cam."}, corpus="acme")
    async with idle.subscribe(
        f"""subscription {{ transitions(corpus: "acme", after: "{cursor}", filter: {{entityKinds: [JOB]}}) {{
          toState }} }}""",
        token,
    ) as socket:
        await socket.next()
        await idle.ask('mutation { revokeRole(corpus: "acme", of: "newcomer") { errors { code } } }')
        assert (await socket.message())["payload"]["errors"][0]["extensions"] == {"code": "FORBIDDEN"}


async def test_unlinking_takes_the_exact_copies_along(idle, family):
    await idle.resolve(family[2]["tasks"][0], "APPROVE")
    await idle.worked_through({"twin.html": files.web_page("gear", files.drawing(1, 1))})
    await idle.do("unlinkImage", family[2]["images"][0])
    original, copy, unlinked, twin = (each["diagram"]["id"] for each in await images(idle))
    assert original == copy != unlinked == twin


async def test_an_image_that_is_brought_back_has_the_description_that_a_person_wrote(idle):
    (image,) = (await idle.worked_through({"a": files.web_page("valve", files.drawing(1))}))["a"]["images"]
    await idle.do("editDescription", image["diagram"]["description"], text='"A gearbox."')
    for act in ("ignoreImage", "restoreImage"):
        await idle.do(act, image)
    await idle.worked_through({"b": files.web_page("cam", files.drawing(1, 1))})
    back, lookalike = await images(idle)
    assert (back["diagram"]["description"]["text"], lookalike["state"]) == ("A gearbox.", "BLOCKED")
