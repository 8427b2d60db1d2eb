"""No list is cut in silence: each is whole, can be paged, or says that it is cut."""

import pytest

from actors.runtime import compute
from actors.search import queries
from api.cli.core.lookup import find_document
from api.cli.core.runner import Store
from api.cli.search import search as search_command
from domain.access.roles import Principal
from domain.errors import Refusal
from domain.text.normalisation import join_first_few
from graphql_schema.core import connections
from tests.support.files import drawing, prose, web_page
from tests.support.patents import patent


async def test_locate_gives_every_use_and_pages_what_is_too_long(idle, monkeypatch):
    (document,) = (await idle.worked_through({"a.txt": prose("valve", 11)})).values()

    async def starts(arguments=""):
        found = await idle.field(document, "Document", f'locate(quote: "a spring" {arguments}) {{ start }}')
        return [each["start"] for each in found["locate"]]

    every = await starts()
    assert len(every) == document["text"].count("a spring") == 88
    assert await idle.field(document, "Document", 'locateCount(quote: "a spring")') == {"locateCount": 88}

    monkeypatch.setattr(connections, "MAX_LIST_LENGTH", 60)
    query = f'{{ document(id: "{document["id"]}") {{ locate(quote: "a spring") {{ start }} }} }}'
    assert await idle.error(query) == (
        "INVALID",
        "There are 88, and 60 fit in one reply. Page with `first` and `offset`.",
    )
    monkeypatch.setattr(compute, "MAX_CHARACTERS_IN_THREAD", 0)  # A long text is searched in a subprocess.
    assert await starts("first: 60") + await starts("first: 60, offset: 60") == every


async def test_a_numerals_mentions_are_all_given(idle):
    text = patent(1, 2001).replace(b"What is", b"The rotor 12 spins. " * 60 + b"\n\nWhat is")
    (document,) = (await idle.worked_through({"a": text})).values()
    selection = (
        "patent { parts { numeral mentionCount mentions { start } last: mentions(offset: 61) { start } } }"
    )
    parts = (await idle.field(document, "Document", selection))["patent"]["parts"]
    rotor = next(each for each in parts if each["numeral"] == "12")
    assert len(rotor["mentions"]) == rotor["mentionCount"] == 62
    assert rotor["last"] == rotor["mentions"][-1:]


async def test_every_passage_about_a_figure_is_given(idle):
    said = [f"As FIG. 1 shows, the cam number {number} lifts its follower." for number in range(20)]
    page = web_page("cam", drawing(1), caption="FIG. 1. A cam.")
    page = page.replace(b"</body>", "".join(f"<p>{each}</p>" for each in said).encode() + b"</body>")
    (image,) = (await idle.worked_through({"a.html": page}))["a.html"]["images"]
    found = await idle.field(image, "Image", "discussedIn { text }")
    assert [each["text"] for each in found["discussedIn"]] == said


async def test_a_search_says_whether_there_are_more_hits(idle, monkeypatch, capsys):
    await idle.worked_through({f"{number}.txt": prose(f"cam{number}") for number in range(6)})

    async def found(words, first):
        query = (
            "query($q: String!, $n: Int!) { searchResults(query: $q, first: $n) { truncated hits { text } } }"
        )
        results = (await idle.ask(query, q=words, n=first))["searchResults"]
        return len(results["hits"]), results["truncated"]

    assert [await found('"cam2 of part"', 1), await found("spring", 5), await found("spring", 6)] == [
        (1, False),
        (5, True),
        (6, False),
    ]
    store = Store(idle.services, idle.settings, Principal("test", admin=True))
    await search_command.search(store, "spring", "default", 2, queries.SearchFilters(), [])
    assert "The list stops at 2" in capsys.readouterr().err

    for name in ("MAX_CANDIDATES", "_MIN_CANDIDATES", "_OVERFETCH_FACTOR"):
        monkeypatch.setattr(queries, name, 2)
    assert await found("pin w/1 held", 1) == (0, True)


async def test_a_name_that_fits_many_documents_says_how_many(idle):
    await idle.submit({f"note{number}.txt": b"%d" % number for number in range(13)})
    with pytest.raises(Refusal, match="and 3 more"):
        await find_document("note", None)


def test_a_message_says_how_many_items_it_leaves_out():
    assert [join_first_few(list("abc"), most) for most in (3, 2)] == ["a, b, c", "a, b, and 1 more"]
