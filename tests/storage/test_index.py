from uuid import uuid4

import numpy as np
import pytest

from domain.errors import Unavailable
from storage.index import Counts, Entry, Question
from storage.index.embedded import EmbeddedIndex

CORPUS, DOCUMENT = uuid4(), uuid4()


@pytest.fixture
def index(tmp_path):
    return EmbeddedIndex(tmp_path)


def entry(text, *windows):
    return Entry(uuid4(), text, "model" if windows else None, np.array(windows, "<f4").tobytes() or None)


async def found(index, text, *vector, corpus=CORPUS):
    question = Question(text, "model", np.array(vector, "<f4").tobytes() or None)
    return [match.id for match in await index.search(corpus, question, 10)]


async def test_putting_is_idempotent_and_counts_what_changed(index):
    kept, dropped, added = entry("valve"), entry("spring", (1, 0)), entry("lever")
    assert await index.put(CORPUS, DOCUMENT, [kept, dropped], 1) == Counts(2, 0)
    assert await found(index, "spring", 1, 0) == [dropped.id]
    assert await index.put(CORPUS, DOCUMENT, [kept, dropped], 1) == Counts(0, 0)
    assert await index.put(CORPUS, DOCUMENT, [kept, added], 2) == Counts(1, 1)
    assert await found(index, "spring", 1, 0) == []


async def test_a_late_writer_cannot_undo_a_newer_one(index):
    new = entry("valve")
    await index.put(CORPUS, DOCUMENT, [new], 7)
    await index.put(CORPUS, DOCUMENT, [entry("valve")], 6)
    assert await found(index, "valve") == [new.id]


async def test_an_entry_scores_as_its_best_window(index):
    long, short, unrelated = (
        entry("a", (0, 1), (0, 1), (1, 0)),
        entry("b", (0.8, 0.6)),
        entry("c", (0.1, 0.99)),
    )
    await index.put(CORPUS, DOCUMENT, [unrelated, long, short], 1)
    assert await found(index, "z", 1, 0) == [long.id, short.id]


async def test_a_match_of_both_kinds_comes_first(index):
    both, vector, words = entry("valve", (0.9, 0.44)), entry("tap", (1, 0)), entry("valve", (0, 1))
    await index.put(CORPUS, DOCUMENT, [words, vector, both], 1)
    assert await found(index, "valve", 1, 0) == [both.id, vector.id, words.id]


@pytest.mark.parametrize(
    "query", ["VALVES", 'valve" OR', "NEAR(valve", "text:valve*", "-valve^", "fitting", "阀门"]
)
async def test_a_query_is_only_words(index, query):
    wanted = entry("The valve ﬁtting. 该阀门关闭。")
    await index.put(CORPUS, DOCUMENT, [wanted, entry("A spring. 门阀")], 1)
    assert await found(index, query) == [wanted.id]
    assert await found(index, query, corpus=uuid4()) == []


async def test_a_damaged_index_is_an_outage(index, tmp_path):
    (tmp_path / f"{CORPUS}.sqlite").write_bytes(b"not a database" * 100)
    with pytest.raises(Unavailable, match="search index"):
        await found(index, "valve")
