"""No list is cut in silence: each is whole, can be paged, or says that it is cut."""

from actors import computing
from graphql_schema import connections
from tests.support.files import prose


async def test_locate_gives_every_use_and_pages_what_is_too_long(idle, monkeypatch):
    (document,) = (await idle.worked_through({"a.txt": prose("valve", 11)})).values()

    async def starts(arguments=""):
        found = await idle.field(document, "Document", f'locate(quote: "a spring" {arguments}) {{ start }}')
        return [each["start"] for each in found["locate"]]

    every = await starts()
    assert len(every) == document["text"].count("a spring") == 88
    assert await idle.field(document, "Document", 'locateCount(quote: "a spring")') == {"locateCount": 88}

    monkeypatch.setattr(connections, "LONGEST_LIST", 60)
    query = f'{{ document(id: "{document["id"]}") {{ locate(quote: "a spring") {{ start }} }} }}'
    assert await idle.error(query) == (
        "INVALID",
        "There are 88, and 60 fit in one reply. Page with `first` and `offset`.",
    )
    monkeypatch.setattr(computing, "LONGEST_IN_THREAD", 0)  # A long text is searched in a subprocess.
    assert await starts("first: 60") + await starts("first: 60, offset: 60") == every
