import base64
import logging

import pytest
from graphql import build_schema, get_introspection_query, is_introspection_type

from graphql_schema.core import limits
from graphql_schema.schema import schema
from storage import models
from tests.support.files import drawing, prose, web_page
from tests.support.harness import ADMIN, bearer

LIST = """query($after: String, $order: DocumentOrder! = OLDEST, $filter: DocumentFilter, $first: Int! = 2) {
  documents(first: $first, after: $after, orderBy: $order, filter: $filter) {
    totalCount pageInfo { hasNextPage endCursor } edges { cursor node { filename } } } }"""
DEEP = """query($corpus: String!) { documents(corpus: $corpus) { totalCount nodes {
  text job { status files { filename } }
  chunks(first: 2) { totalCount nodes { citation { label } } }
  transitions(first: 3) { nodes { toState } }
  images { nodes { url
    diagram { description { text } canonical { state }
      images(first: 2) { totalCount nodes { document { state } } } } } } } } }"""


async def walk(leadline, **variables):
    names, after = [], None
    while True:
        page = (await leadline.ask(LIST, after=after, **variables))["documents"]
        names += [edge["node"]["filename"] for edge in page["edges"]]
        if not page["pageInfo"]["hasNextPage"]:
            assert page["totalCount"] == len(names)
            return names
        after = page["pageInfo"]["endCursor"]
        assert after == page["edges"][-1]["cursor"]


def test_everything_in_the_schema_is_described():
    bare = []
    for type_ in build_schema(str(schema)).type_map.values():
        parts = getattr(type_, "fields", None) or getattr(type_, "values", None) or {}
        named = {type_.name: type_} | {f"{type_.name}.{name}": part for name, part in parts.items()}
        for path, part in list(named.items()):
            named |= {f"{path}({name})": argument for name, argument in getattr(part, "args", {}).items()}
        bare += [
            path for path, part in named.items() if not part.description and not is_introspection_type(type_)
        ]
    assert bare == []


@pytest.mark.both_deployments
async def test_lists_are_filtered_ordered_and_paged(idle):
    await idle.submit([("c.txt", b"1"), ("Ä_1.txt", b"2"), ("e.txt", b""), ("c.txt", b"3"), ("b%.txt", b"4")])
    assert await walk(idle) == ["c.txt", "Ä_1.txt", "e.txt", "c.txt", "b%.txt"]
    assert await walk(idle, order="NEWEST") == ["b%.txt", "c.txt", "e.txt", "Ä_1.txt", "c.txt"]
    assert await walk(idle, order="FILENAME", first=3) == ["b%.txt", "c.txt", "c.txt", "e.txt", "Ä_1.txt"]
    assert await walk(idle, order="FILENAME_DESC") == ["Ä_1.txt", "e.txt", "c.txt", "c.txt", "b%.txt"]
    assert await walk(idle, order="LEAST_COMPLETE") == await walk(idle)
    assert await walk(idle, filter={"states": ["FAILED"]}) == ["e.txt"]
    assert await walk(idle, filter={"states": []}) == []
    assert await walk(idle, filter={"filenameContains": "%"}) == ["b%.txt"]
    assert await walk(idle, filter={"filenameContains": "ä_\x00", "settled": False}) == ["Ä_1.txt"]
    soon = idle.clock().replace(tzinfo=None).isoformat()
    assert await walk(idle, filter={"uploadedBefore": soon + "+01:00"}) == []
    assert await walk(idle, filter={"uploadedFrom": soon + "+01:00"}) == await walk(idle)


async def test_a_page_does_not_shift_when_rows_arrive(idle):
    await idle.submit({"a.txt": b"1", "b.txt": b"2", "c.txt": b"3"})
    after = (await idle.ask(LIST, order="NEWEST"))["documents"]["pageInfo"]["endCursor"]
    await idle.submit({"d.txt": b"4"})
    page = (await idle.ask(LIST, order="NEWEST", after=after))["documents"]
    assert [edge["node"]["filename"] for edge in page["edges"]] == ["a.txt"]


@pytest.mark.both_deployments
async def test_wrong_arguments_are_explained(idle):
    keys = [b",99999999999999999999999]", b",null]", b"]"]
    forged = [b'["Job+seq",1]', b'["Document-seq",1]', b"7", *(b'["Document+seq"' + key for key in keys)]
    for after in ["?", "é", *(base64.urlsafe_b64encode(each).decode() for each in forged)]:
        assert await idle.error(LIST, after=after) == (
            "INVALID",
            "`after` is not a cursor of this list in this order.",
        )
    assert await idle.error(LIST, first=501) == ("INVALID", "`first` must be from 0 to 500.")
    assert (await idle.error('{ documents(corpus: "a\\u0000") { totalCount } }'))[0] == "INVALID"
    assert "Cannot query field" in (await idle.error("{ nothing }"))[1]
    assert await idle.ask('{ document(id: "7") { id } node(id: "") { id } }') == {
        "document": None,
        "node": None,
    }


@pytest.mark.both_deployments
@pytest.mark.slow
async def test_a_deep_query_takes_the_same_statements_however_much_it_returns(idle, caplog):
    async with idle.working():
        for corpus, size in (("small", 2), ("large", 9)):
            pages = {f"{n}.html": web_page(f"cam{n}", drawing(1), drawing(2 + n % 2)) for n in range(size)}
            await idle.ingest(pages | {"long.txt": prose("gear", 9)}, corpus)
    counts = []
    for corpus in ("small", "large"):
        caplog.clear()
        with caplog.at_level(logging.DEBUG, "tortoise.db_client"):
            data = await idle.ask(DEEP, corpus=corpus)
        counts.append(sum(record.name == "tortoise.db_client" for record in caplog.records))
    assert counts == [16, 16]
    *pages, long = data["documents"]["nodes"]
    assert (len(long["chunks"]["nodes"]), long["chunks"]["totalCount"]) == (2, 4)
    shared = pages[-1]["images"]["nodes"][0]["diagram"]["images"]
    assert (len(shared["nodes"]), shared["totalCount"]) == (2, 9)


@pytest.mark.both_deployments
async def test_lineage_leads_from_a_description_back_to_every_source(leadline):
    await leadline.ingest({"a.html": web_page("valve", drawing(1)), "b.html": web_page("cam", drawing(1))})
    query = """query($id: ID!, $depth: Int!) { node(id: $id) { __typename } lineage(id: $id, depth: $depth) {
      truncated nodes { id __typename } edges { relation source { id } target { id } } } }"""
    data = await leadline.ask(query, id=str((await models.Description.get()).id), depth=4)
    graph = data["lineage"]
    assert [node["__typename"] for node in graph["nodes"]] == [
        *(data["node"]["__typename"], "Diagram", "Task", "Image", "Image"),
        *("Document", "Document", "IngestionJob"),
    ]
    assert {edge[end]["id"] for edge in graph["edges"] for end in ("source", "target")} == {
        node["id"] for node in graph["nodes"]
    }
    near = (await leadline.ask(query, id=graph["nodes"][5]["id"], depth=1))["lineage"]
    assert sorted(node["__typename"] for node in near["nodes"]) == [
        "Chunk",
        "Document",
        "Image",
        "IngestionJob",
        "Revision",
        "TextBlock",
    ]


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ('{ document(id: "1") {' + "duplicateOf {" * 25 + "id" + "}" * 27, "depth"),
        ("{" + " ".join(f"a{number}: viewer {{ name }}" for number in range(201)) + "}", "aliases"),
        ("{ viewer {" + "name " * 10_001 + "} }", "tokens"),
        (
            """query($n: Int! = 500) { documents(first: $n) { nodes { ...Images } } }
            fragment Images on Document {
              images(first: $n) { nodes { diagram { images(first: $n) { nodes { id } } } } } }""",
            "too costly",
        ),
        ("{ viewer {", "Syntax"),
        ("{ ...A } fragment A on Query { ...A }", "within itself"),
    ],
    ids=["depth", "aliases", "tokens", "cost", "syntax", "cycle"],
)
async def test_an_excessive_operation_is_refused_with_the_reason(idle, query, words):
    reply = (await idle.post(query)).json()
    assert reply["data"] is None
    assert words in reply["errors"][0]["message"]
    assert reply["errors"][0]["extensions"] == {"code": "INVALID"}


async def test_what_a_front_end_asks_is_within_the_limits(idle):
    assert (await idle.ask(get_introspection_query()))["__schema"]["queryType"]["name"] == "Query"
    full = """{ documents(first: 500) { nodes {
      images(first: 500) { nodes { box { x0 } diagram { canonical { id } description { text } } } } } } }"""
    assert await idle.ask(full) == {"documents": {"nodes": []}}
    assert (await idle.post("{ viewer { name } }" + " " * 2**20)).status_code == 413


async def test_an_unexpected_failure_gives_only_a_trace_id(idle, monkeypatch):
    async def broken(*_):
        raise RuntimeError("/a/private/path")

    monkeypatch.setattr(idle.services.index, "search", broken)
    reply = await idle.post('{ search(query: "a") { text } }')
    assert "private" not in reply.text
    assert reply.headers["x-trace-id"] in reply.json()["errors"][0]["message"]


async def test_a_trace_id_follows_a_request_into_its_actors(leadline):
    headers = bearer(ADMIN) | {"X-Trace-Id": "my-request"}
    await leadline.http.post("/upload?filename=a.html", content=web_page("cam", drawing(1)), headers=headers)
    await leadline.settled()
    data = await leadline.ask("{ transitions { nodes { traceId } } }")
    assert {each["traceId"] for each in data["transitions"]["nodes"]} == {"my-request"}


async def test_what_an_operation_really_returns_is_counted(idle, monkeypatch):
    monkeypatch.setattr(limits, "MAX_LIST_ITEMS", 2)
    await idle.submit({"a.txt": b"1", "b.txt": b"2", "c.txt": b"3"})
    assert len(await walk(idle)) == 3
    assert "too costly" in (await idle.error(LIST, first=3))[1]


async def test_a_malformed_request_is_explained(idle):
    def multipart(map_):
        operations = '{"query": "{ viewer { name } }", "variables": {"f": [null]}}'
        return {"data": {"operations": operations, "map": map_}, "files": {"0": ("a.txt", b"a")}}

    requests = [
        *(
            {"content": body, "headers": {"Content-Type": "application/json"}}
            for body in (b"null", b"{", b"\xff", b"{}")
        ),
        *map(multipart, ['{"0": ["variables.f.1"]}', '{"0": ["variables.f.x"]}', "[]"]),
        {"json": {"query": "subscription { tasks { id } }"}},
    ]
    for request in requests:
        reply = await idle.http.post(
            "/graphql", headers=bearer(ADMIN) | request.pop("headers", {}), **request
        )
        assert (reply.status_code, reply.json()["errors"][0]["extensions"]) == (400, {"code": "INVALID"})
