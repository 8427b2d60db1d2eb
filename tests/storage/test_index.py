"""One suite for both indexes."""

from dataclasses import replace
from uuid import uuid4

import numpy as np
import pytest

from domain.documents.kinds import DocumentKind
from domain.errors import Unavailable
from domain.search.matches import HitKind, Scope
from storage.index import Counts, Edition, Entry, IndexedDocument, IndexQuery, Span
from storage.index.embedded import EmbeddedIndex
from storage.ledger.change import utc_now
from tests.support.servers import setting

EDITION = Edition(uuid4(), 3)
PATENT = IndexedDocument(uuid4(), DocumentKind.PATENT, "a.pdf", "PDF", "0" * 64, None, utc_now())


def weaviate_at(url):
    from storage.index.weaviate import WeaviateIndex

    return WeaviateIndex(url, uuid4().hex[:8])


@pytest.fixture(params=["embedded", pytest.param("weaviate", marks=pytest.mark.cluster)])
async def index(request, tmp_path):
    index = EmbeddedIndex(tmp_path) if request.param == "embedded" else weaviate_at(setting("WEAVIATE_URL"))
    yield index
    await index.close()


def entry(text, *windows):
    vectors = {"model": "model", "dimensions": 2, "vectors": np.array(windows, "<f4").tobytes()}
    return Entry(uuid4(), text, Span(0, 0, len(text)), **vectors if windows else {})


async def found(index, text, *vector, edition=EDITION, **scope):
    question = IndexQuery(text, np.array(vector, "<f4").tobytes() or None, Scope(**scope))
    return [match.id for match in await index.search(edition, question, 10)]


async def test_an_entry_is_found_under_its_other_readings_while_it_has_them(index):
    sure = entry("a vaIve seat")
    await index.put(EDITION, PATENT, [replace(sure, other_readings="valve value")], 1)
    (match,) = await index.search(EDITION, IndexQuery("valves", None, Scope(required="valve seat")), 10)
    assert (match.id, match.other_readings) == (sure.id, "valve value")
    await index.put(EDITION, PATENT, [sure], 2)
    assert await found(index, "valve") == []


async def test_putting_is_idempotent_and_counts_what_changed(index):
    kept, dropped, added = entry("valve"), entry("spring", (1, 0)), entry("lever")
    assert await index.put(EDITION, PATENT, [kept, dropped], 1) == Counts(2, 0)
    assert await found(index, "spring", 1, 0) == [dropped.id]
    assert await index.put(EDITION, PATENT, [kept, dropped], 1) == Counts(0, 0)
    assert await index.put(EDITION, PATENT, [kept, added], 2) == Counts(1, 1)
    assert await found(index, "spring", 1, 0) == []
    assert await index.stamps(EDITION, PATENT.id) == {each.id: each.stamp for each in (kept, added)}


async def test_entries_are_withdrawn_restored_and_given_vectors(index):
    embedded = entry("valve", (1, 0), (0, 1))
    bare = replace(embedded, model=None, vectors=None)
    assert await index.put(EDITION, PATENT, [bare], 1) == Counts(1, 0)
    assert await found(index, "z", 1, 0) == []
    assert await index.put(EDITION, PATENT, [embedded], 2) == Counts(1, 1)
    assert await index.put(EDITION, PATENT, [], 3) == Counts(0, 1)
    assert (await found(index, "valve", 1, 0), await index.document_ids(EDITION)) == ([], {PATENT.id})
    assert await index.put(EDITION, PATENT, [embedded], 4) == Counts(1, 0)
    assert await found(index, "z", 0, 1) == [embedded.id]


async def test_a_document_may_have_more_entries_than_one_request_returns(index):
    entries = [entry(f"valve {number}") for number in range(10_050)]
    assert await index.put(EDITION, PATENT, entries, 1) == Counts(10_050, 0)
    assert await index.put(EDITION, PATENT, entries[:1], 2) == Counts(0, 10_049)
    assert await found(index, "valve") == [entries[0].id]


async def test_a_late_writer_cannot_undo_a_newer_one(index):
    new = entry("valve")
    await index.put(EDITION, PATENT, [new], 7)
    await index.put(EDITION, PATENT, [entry("valve")], 6)
    assert await found(index, "valve") == [new.id]


async def test_an_entry_scores_as_its_best_window(index):
    long, short, unrelated = (
        entry("a", (0, 1), (0, 1), (1, 0)),
        entry("b", (0.8, 0.6)),
        entry("c", (0.1, 0.995)),
    )
    await index.put(EDITION, PATENT, [unrelated, long, short], 1)
    matches = await index.search(EDITION, IndexQuery("z", np.array([1, 0], "<f4").tobytes()), 10)
    assert [(each.id, each.score) for each in matches] == [
        (long.id, 1),
        (short.id, pytest.approx(0.75, abs=0.01)),
    ]


async def test_a_match_of_both_kinds_comes_first(index):
    both, vector, words = entry("valve", (0.9, 0.44)), entry("tap", (1, 0)), entry("valve", (0, 1))
    await index.put(EDITION, PATENT, [words, vector, both], 1)
    assert await found(index, "valve", 1, 0) == [both.id, vector.id, words.id]


async def test_a_query_is_only_words(index):
    wanted = entry("The valve ﬁtting. 该阀门关闭。Düse")
    await index.put(EDITION, PATENT, [wanted, entry("A spring. 门阀")], 1)
    for query in (
        "VALVES",
        'valve" OR',
        "NEAR(valve",
        "text:valve*",
        "-valve^",
        "fitted",
        "阀门",
        "关",
        "duse",
        "the",
    ):
        assert await found(index, query) == [wanted.id], query


@pytest.mark.parametrize("query", [("valve",), ("z", 1, 0)], ids=["by words", "by vector"])
async def test_a_scope_limits_both_rankings(index, query):
    manual = IndexedDocument(uuid4(), DocumentKind.PRODUCT_DOC)
    passage, figure, other = (
        entry("valve", (1, 0)),
        replace(entry("valve", (1, 0)), span=None),
        entry("valve", (1, 0)),
    )
    await index.put(EDITION, PATENT, [passage, figure], 1)
    await index.put(EDITION, manual, [other], 1)
    assert await found(index, *query, document_ids=frozenset([manual.id])) == [other.id]
    assert await found(index, *query, only=HitKind.FIGURE) == [figure.id]
    assert await found(index, *query, kinds=frozenset([DocumentKind.PATENT]), only=HitKind.PASSAGE) == [
        passage.id
    ]
    assert await found(index, *query, kinds=frozenset()) == []


async def test_editions_and_corpora_are_apart(index):
    later, elsewhere = EDITION._replace(number=12), Edition(uuid4(), 0)
    wide = replace(entry("valve", (1, 0, 0)), dimensions=3)
    assert (await found(index, "valve", 1, 0), await index.stamps(EDITION, PATENT.id)) == ([], {})
    for edition, own in ((EDITION, entry("valve", (1, 0))), (later, wide), (elsewhere, entry("valve"))):
        await index.put(edition, PATENT, [own], 1)
    await index.drop_before(later)
    assert [await index.document_ids(each) for each in (EDITION, later, elsewhere)] == [
        set(),
        {PATENT.id},
        {PATENT.id},
    ]
    assert await found(index, "z", 1, 0, 0, edition=later) == [wide.id]


async def test_a_damaged_file_is_an_outage(tmp_path):
    (tmp_path / f"{EDITION.corpus_id}.3.sqlite").write_bytes(b"not a database" * 100)
    with pytest.raises(Unavailable, match="search index"):
        await found(EmbeddedIndex(tmp_path), "valve")


@pytest.mark.cluster
async def test_weaviate_holds_the_documents_fields_and_reports_each_object_that_it_refuses():
    index, sound = weaviate_at(setting("WEAVIATE_URL")), entry("valve", (1, 0))
    await index.put(EDITION, PATENT, [sound], 1)
    tenant = index._client.collections.use("LeadlineEntry").with_tenant(index._name_of(EDITION))
    held = (await tenant.query.fetch_object_by_id(sound.id)).properties
    assert [
        held[name] for name in ("filename", "content_type", "text_content", "chunk_index", "char_count")
    ] == [*("a.pdf", "PDF", "valve", 0, 5)]
    with pytest.raises(Unavailable, match="1 of 2 objects were refused"):
        await index.put(
            EDITION, PATENT, [sound, entry("cam", (0, 1)), replace(entry("pin", (1, 0, 0)), dimensions=3)], 2
        )
    await index.close()
