"""Asking the graph, exporting it, and what reprocessing and purging do to it."""

import json

import networkx
import pytest

from tests.support.docs import operations
from tests.support.files import files_containing
from tests.support.graphs import SENTENCE, mutate, sentences_of
from tests.support.misreading import doubting, typeset

FILES = {
    "a": f"{SENTENCE} A cam 7 turns said control valve 104. The valve 106 holds the quokka <b>. "
    "It turns the seat.".encode(),
    "b": f"The lever holds both valves. {SENTENCE}".encode(),
}


@pytest.fixture
async def documents(idle, saved_stores):
    return await saved_stores.fill(idle, build_graphs)


async def build_graphs(idle):
    await idle.ask("mutation { configureGraph(settings: {variationsPerPhase: 1}) { errors { code } } }")
    documents = await idle.worked_through(FILES)
    for document in documents.values():
        await mutate(idle, "buildGraph", document)
    await idle.work_by_hand()
    return documents


async def doers(idle, filter_):
    events = (await idle.ask(f"{{ events(filter: {filter_}) {{ nodes {{ roles {{ karaka text }} }} }} }}"))[
        "events"
    ]["nodes"]
    return sorted(event["roles"][0]["text"] for event in events)


@pytest.mark.both_deployments
async def test_questions_by_entity_verb_and_role_span_the_corpus(idle, provider):
    documents = await build_graphs(idle)
    assert len(provider.requests) == 5 * 3, "the shared sentence is analysed once"
    acting = ["A cam 7", "The spring 12", "The spring 12"]
    assert await doers(idle, '{entity: "the Valve", karakas: [KARMA]}') == sorted([*acting, "The lever"])
    assert await doers(idle, '{entity: "valve 104"}') == await doers(idle, '{entity: "104"}') == acting
    assert await doers(idle, '{entity: "control valves"}') == acting[:2]
    assert await doers(idle, '{entity: "valve", karakas: [KARTA]}') == ["The valve 106"]
    assert await doers(idle, '{verb: "Turning"}') == ["A cam 7", "It"]
    assert await doers(idle, f'{{verb: "push", documentId: "{documents["b"]["id"]}"}}') == ["The spring 12"]
    assert await doers(idle, '{entity: "%_\\\\"}') == await doers(idle, '{verb: ""}') == []

    data = await idle.ask(f"""{{ entities(called: "valve 104", documentId: "{documents["a"]["id"]}") {{
      nodes {{ title mentions {{ nodes {{ text citation {{ label text }} }} }} events {{ totalCount }}
      near: neighbourhood {{ entities {{ title }} }}
      far: neighbourhood(depth: 2) {{ truncated events {{ kriya }} }}
      parents {{ nodes {{ relation source {{ nodeKind }} }} }} }} }} }}""")
    (valve,) = data["entities"]["nodes"]
    assert [each["citation"]["text"] for each in valve["mentions"]["nodes"]] == [
        "the valve 104",
        "said control valve 104",
    ]
    assert [each["title"] for each in valve["near"]["entities"]] == [
        "valve 104",
        "spring 12",
        "seat",
        "cam 7",
    ]
    assert (valve["events"]["totalCount"], len(valve["far"]["events"]), valve["far"]["truncated"]) == (
        2,
        3,
        False,
    )
    assert valve["parents"]["nodes"] == [{"relation": "MENTIONED", "source": {"nodeKind": "SENTENCE"}}] * 2
    for document in documents.values():
        roles = [
            role
            for each in await sentences_of(idle, document)
            for event in each["events"]
            for role in event["roles"]
        ]
        assert all(document["text"][role["start"] : role["end"]] == role["text"] for role in roles)


async def test_an_export_marks_the_words_in_doubt(idle):
    scan = {"scan.pdf": typeset("The sprlng 12 pushes the valve 104.")}
    documents = await idle.worked_through(scan, cpu=doubting(idle.services.cpu, {"sprlng": []}))
    await mutate(idle, "buildGraph", documents["scan.pdf"])
    await idle.worked_through()
    nodes = json.loads((await idle.ask("{ graphExport(format: JSON_LD) }"))["graphExport"])["@graph"]
    noted = {each.get("sentence", each["label"]) for each in nodes if "note" in each}
    assert noted == {"sprlng[?] 12", "The sprlng[?] 12 pushes the valve 104."}


async def test_the_exports_load_and_keep_text_as_text(idle, documents):
    export = "query($format: GraphFormat!, $id: ID) { graphExport(format: $format, documentId: $id) }"
    graph = networkx.parse_graphml(
        (await idle.ask(export, format="GRAPHML", id=documents["a"]["id"]))["graphExport"]
    )
    edges = {
        (graph.nodes[one]["label"], data["karaka"], graph.nodes[other]["label"])
        for one, other, data in graph.edges(data=True)
    }
    assert {
        ("pushes", "KARMA", "valve 104"),
        ("holds", "KARMA", "quokka <b>"),
        ("turns", "KARTA", "It"),
    } < edges
    assert all(
        node["cite"] and node["negated"] is False for node in graph.nodes.values() if node["type"] == "Event"
    )
    nodes = {
        each["@id"]: each
        for each in json.loads((await idle.ask(export, format="JSON_LD"))["graphExport"])["@graph"]
    }
    pushed = [nodes[each["karma"][0]] for each in nodes.values() if each["label"] == "pushes"]
    assert sorted((each["label"], each["document"]) for each in pushed) == [
        ("valve 104", "a"),
        ("valve 104", "b"),
    ]


@pytest.mark.both_deployments
async def test_reprocessing_withdraws_it_a_rollback_restores_it_and_unchanged_sentences_cost_nothing(
    idle, provider, documents
):
    before, calls = await doers(idle, "{}"), len(provider.requests)
    await idle.do("reprocess", documents["a"])
    assert await doers(idle, "{}") == ["The lever", "The spring 12"]
    for act in ("abortReprocessing", "retry"):
        await idle.do(act, documents["a"])
    assert await doers(idle, "{}") == before
    await idle.worked_through()
    await idle.do("reprocess", documents["a"])
    await idle.worked_through()
    assert await idle.field(documents["a"], "Document", "graphStatus") == {"graphStatus": "NOT_STARTED"}
    for _ in range(2):  # A second run takes the first one's place.
        await mutate(idle, "buildGraph", documents["a"])
        await idle.worked_through()
        assert (await doers(idle, "{}"), len(provider.requests)) == (before, calls)
    assert (await idle.ask('{ entities(called: "cam") { nodes { mentions { totalCount } } } }'))["entities"][
        "nodes"
    ] == [{"mentions": {"totalCount": 1}}]


@pytest.mark.both_deployments
async def test_a_purge_leaves_only_the_sentences_that_another_document_shares(idle, documents, tmp_path):
    await idle.do("purge", documents["a"])
    await idle.worked_through()
    assert (await doers(idle, "{}"), files_containing(tmp_path, b"quokka")) == (
        ["The lever", "The spring 12"],
        [],
    )
    data = await idle.ask(
        f'{{ lineage(id: "{documents["b"]["id"]}", depth: 6) {{ nodes {{ nodeKind title nodeStatus }} }} }}'
    )
    assert {"GRAPH_RUN", "ANALYSIS", "PHASE", "VARIATION", "ENTITY", "EVENT"} < {
        each["nodeKind"] for each in data["lineage"]["nodes"]
    }


async def test_the_examples_in_the_docs_run(idle, documents):
    examples = operations("graph-api.md")
    assert "pushes" in [
        each["kriya"] for each in (await idle.ask(examples["ActsOnValve"]))["events"]["nodes"]
    ]
    assert (await idle.ask(examples["Around"]))["entities"]["nodes"][0]["title"] == "valve 104"
