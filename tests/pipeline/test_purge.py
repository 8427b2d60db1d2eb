from datetime import timedelta

import pytest

from storage import models
from storage.blobs import whole
from storage.index import Question
from tests.support.files import drawing, holding, web_page
from tests.support.provider import STRUCTURE, scripted_model


@pytest.mark.both_deployments
async def test_after_a_purge_the_text_is_in_no_file_and_what_was_shared_goes_on(idle, tmp_path):
    files = {
        "quokka.html": web_page("quokka", drawing(1), drawing(2), caption="The quokka's cage"),
        "copy.html": web_page("cam", drawing(1)),
        "near.html": web_page("pin", drawing(2, 1)),
    }
    async with scripted_model() as provider:
        provider.usual = STRUCTURE | {"summary": "A quokka."}
        secret, copy, near = (await idle.worked_through(files, vision=provider.model)).values()
        await idle.do("reprocess", secret, reason="The quokka is misread.")
        await idle.worked_through(vision=provider.model)
    await idle.do("promoteImage", copy["images"][0])
    corpus = await models.Corpus.get(name="default")
    await idle.services.blobs.put(corpus.id, whole(b"A refused upload about the quokka."))
    idle.clock.ahead = timedelta(hours=2)
    assert holding(tmp_path, b"quokka")

    await idle.do("purge", secret, reason="Protective order, paragraph 12.")
    assert await idle.search("quokka") == []
    assert (await idle.ask("{ corpus { purging } }"))["corpus"]["purging"]
    documents = await idle.worked_through()

    assert holding(tmp_path, b"quokka") == []
    assert (
        await idle.services.index.search(
            (await models.Corpus.get(id=corpus.id)).edition, Question("quokka"), 5
        )
        == []
    )
    assert len(await idle.services.blobs.stored(corpus.id)) == 4
    for name in models.__all__:
        if not (model := getattr(models, name))._meta.abstract:
            assert "quokka" not in str(await model.all().values()).lower(), name
    assert [(name, each["state"]) for name, each in documents.items()] == [
        ("copy.html", "READY"),
        ("near.html", "READY"),
    ]
    assert documents["copy.html"]["images"][0]["diagram"]["description"]["source"] == "EXTRACTED"
    assert await idle.field(near["tasks"][0], "Task", "status candidate { id }") == {
        "status": "CLOSED",
        "candidate": None,
    }
    data = await idle.ask(f"""{{
      corpus {{ purging spentTokens history(first: 1) {{ nodes {{ action actor reason }} }} }}
      lineage(id: "{copy["id"]}", depth: 6) {{ nodes {{ title }} }}
      transitions(first: 500) {{ nodes {{ entity {{ id }} }} }} }}""")
    purged = {"action": "PURGED", "actor": "admin", "reason": "Protective order, paragraph 12."}
    assert data["corpus"] == {"purging": False, "spentTokens": 4400, "history": {"nodes": [purged]}}
    assert {"entity": None} in data["transitions"]["nodes"]


async def test_a_document_can_be_purged_at_any_step_and_sent_again(idle, tmp_path):
    page = {"a.html": web_page("quokka", drawing(1))}
    await idle.submit(page, corpus="other")
    await idle.work_by_hand()
    for steps in range(0, 12, 2):
        job = (await idle.submit(page))["job"]
        await idle.work_by_hand(steps)
        await idle.do("purge", job["files"][0]["document"])
        assert await idle.worked_through() == {}
        assert (await idle.field(job, "IngestionJob", "status"))["status"] == "COMPLETED"
    assert await idle.services.blobs.stored((await models.Corpus.get(name="default")).id) == {}
    assert (await idle.settled("other"))["a.html"]["state"] == "READY"


async def test_an_event_that_is_blanked_without_a_purge_is_a_fault(idle, family):
    await idle.do("ignoreImage", family[0]["images"][0], reason="It harms our case.")
    await idle.work_by_hand()
    event = await models.AuditEvent.get(reason="It harms our case.")
    await models.AuditEvent.filter(id=event.id).update(reason=None, detail={}, salt="")
    assert await idle.faults() == [f"Event {event.seq} has been altered."]


@pytest.mark.embedded
async def test_nor_does_it_survive_in_what_people_wrote_of_it_or_in_its_pictures(idle, tmp_path):
    pictures = {"quokka": (drawing(1), drawing(2)), "cam": (drawing(1),), "pin": (drawing(2, 1),)}
    secret, copy, near = (
        await idle.worked_through({name: web_page(name, *each) for name, each in pictures.items()})
    ).values()
    await idle.do("promoteImage", copy["images"][0])
    await idle.do("editDescription", copy["images"][0]["diagram"]["description"], text='"The quokka turns."')
    await idle.resolve(near["tasks"][0], "REJECT", rationale="The quokka has no pin.")
    await idle.do("purge", secret)
    await idle.work_by_hand(until=lambda: models.Purge.filter(compacted=True).exists())
    assert holding(tmp_path, b"quokka") == []
    assert len(await idle.services.blobs.stored((await models.Corpus.get(name="default")).id)) == 4
    assert await idle.faults() == []
