import math
import shutil

import pytest

from engines.embedding import LocalEmbedder
from storage.models import Document, Work
from tests.support.faults import BrokenModel
from tests.support.files import drawing, prose, web_page
from tests.support.harness import eventually

SEARCH = """query($text: String!) { searchNotice
  search(query: $text) { text matchedBy image { id } citation { label document { filename } } } }"""
FILES = {
    "oven.txt": b"Microwaves from a magnetron heat a meal inside a metal cavity.",
    "lock.txt": b"A deadbolt slides into the door frame when the key is turned.",
}


def sources(data):
    return [(hit["citation"]["document"]["filename"], hit["matchedBy"]) for hit in data["search"]]


async def test_without_the_model_documents_settle_and_search_says_it_runs_on_keywords(leadline):
    documents = await leadline.ingest(FILES)
    assert {(each["state"], each["settled"]) for each in documents.values()} == {("READY", True)}
    data = await leadline.ask(SEARCH, text="Magnetrons")
    assert sources(data) == [("oven.txt", ["KEYWORD"])]
    assert "keywords only" in data["searchNotice"]


@pytest.mark.both_deployments
async def test_vectors_follow_once_the_model_is_there(idle, model):
    async def embedded():
        return not await Work.exists()

    async with idle.working():
        await idle.ingest(FILES)
    idle.services.embedders.embedder = model
    assert "until embedded: 2" in (await idle.ask(SEARCH, text="cooking"))["searchNotice"]
    async with idle.working():
        await eventually(embedded)
    data = await idle.ask(SEARCH, text="cooking food using electromagnetic energy")
    assert (sources(data), data["searchNotice"]) == ([("oven.txt", ["VECTOR"])], None)
    assert sources(await idle.ask(SEARCH, text="deadbolt"))[0] == ("lock.txt", ["KEYWORD", "VECTOR"])
    data = await idle.ask("{ documents { nodes { chunks { nodes { embeddingModel embeddingVector } } } } }")
    (chunk,) = data["documents"]["nodes"][0]["chunks"]["nodes"]
    assert (chunk["embeddingModel"], len(chunk["embeddingVector"])) == (LocalEmbedder().name, 384)
    assert math.isclose(math.hypot(*chunk["embeddingVector"]), 1)
    assert await idle.faults() == []


async def test_each_occurrence_of_a_figure_is_found_by_its_own_caption(leadline):
    files = {
        f"{word}.html": web_page("cam", drawing(1), caption=f"The {word}")
        for word in ("escapement", "ratchet")
    }
    documents = await leadline.ingest(files)
    hits = (await leadline.ask(SEARCH, text="ratchet"))["search"]
    assert [hit["image"]["id"] for hit in hits if hit["image"]] == [
        documents["ratchet.html"]["images"][0]["id"]
    ]


async def test_what_the_database_has_withdrawn_is_not_returned_though_the_index_holds_it(leadline):
    await leadline.ingest({"a.txt": prose("valve")})
    await Document.all().update(generation=2)
    assert (await leadline.ask(SEARCH, text="valve"))["search"] == []


@pytest.mark.both_deployments
async def test_odd_queries_are_answered(leadline):
    await leadline.ingest(FILES)
    for text in ("", "  ", '"(*', "\x00"):
        assert (await leadline.ask(SEARCH, text=text))["search"] == []
    assert sources(await leadline.ask(SEARCH, text='"deadbolt\x00 AND'))[0][0] == "lock.txt"
    assert (await leadline.error(SEARCH, text="x" * 5000))[0] == "INVALID"


async def test_a_model_that_will_not_load_is_as_good_as_absent(idle):
    idle.services.embedders.embedder = BrokenModel("leadline/absent", may_download=False)
    async with idle.working():
        assert {each["state"] for each in (await idle.ingest(FILES)).values()} == {"READY"}
    data = await idle.ask(SEARCH, text="magnetron")
    assert sources(data) == [("oven.txt", ["KEYWORD"])]
    assert "the embedding model to work" in data["searchNotice"]


@pytest.mark.embedded
async def test_a_lost_index_is_rebuilt_when_a_worker_starts(idle):
    async with idle.working():
        await idle.ingest(FILES)
    shutil.rmtree(idle.settings.data_dir / "index")
    async with idle.working():
        await idle.settled()
    assert sources(await idle.ask(SEARCH, text="magnetron")) == [("oven.txt", ["KEYWORD"])]


@pytest.mark.both_deployments
async def test_a_search_is_limited_by_document_kind_and_sort_of_hit(leadline):
    documents = await leadline.ingest({"a": web_page("valve", drawing(1)), "b": prose("valve", 2)})
    await leadline.submit({"c": b"Office Action Summary. The claims to the valve are rejected."})
    await leadline.settled()

    async def found(filter_):
        hits = f"""{{ search(query: "valve", filter: {filter_}) {{
          image {{ id }} citation {{ document {{ filename }} }} }} }}"""
        return {
            (hit["citation"]["document"]["filename"], bool(hit["image"]))
            for hit in (await leadline.ask(hits))["search"]
        }

    assert await found(f'{{documentIds: ["{documents["a"]["id"]}", "nothing"]}}') == {
        ("a", False),
        ("a", True),
    }
    assert await found("{only: FIGURE}") == {("a", True)}
    assert await found("{kinds: [OFFICE_ACTION], only: PASSAGE}") == {("c", False)}
    assert await found("{documentIds: []}") == set()
