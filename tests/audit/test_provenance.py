import pytest
from prov.model import ProvActivity, ProvAgent, ProvDerivation, ProvDocument, ProvEntity
from selectolax.lexbor import LexborHTMLParser

from tests.support.files import drawing, web_page

HOSTILE = '<script>alert("x")</script> & {{ 7 * 7 }}'
REPORT = "query($id: ID!, $format: ReportFormat!) { provenance(id: $id, format: $format) }"


@pytest.fixture
async def decided(idle, family):
    await idle.resolve(family[2]["tasks"][0], "APPROVE", rationale=HOSTILE)
    return (await idle.worked_through({"<b>.html": web_page("gear", drawing(2))}))["pin.html"]


@pytest.mark.both_deployments
async def test_nested_lineage_leads_from_a_hit_to_the_bytes_the_software_and_the_people(idle, decided):
    data = await idle.ask("""{ search(query: "part pin", first: 20) { image { id title nodeKind nodeStatus
      reading { engines { name version } }
      parents { nodes { relation source { ... on Document { filename fileHash url } } } }
      diagram { description { parents { nodes { source { parents(relations: [DUPLICATE]) { nodes { source {
        children(kinds: [TASK], first: 5) { nodes { target { ... on Task { endedBy decision } } } }
      } } } } } } } } } } }""")
    image = next(
        hit["image"]
        for hit in data["search"]
        if hit["image"] and hit["image"]["id"] == decided["images"][0]["id"]
    )
    assert (image["title"], image["nodeKind"], image["nodeStatus"]) == (
        "picture 1",
        "IMAGE",
        "DUPLICATE_LINKED",
    )
    assert {"leadline", "rapidocr", "embedding model"} < {
        each["name"] for each in image["reading"]["engines"]
    }
    (parent,) = image["parents"]["nodes"]
    assert (parent["relation"], parent["source"]["filename"]) == ("EXTRACTED", "pin.html")
    assert (await idle.http.get(parent["source"]["url"])).content == web_page("pin", drawing(1, 1))
    assert "{'endedBy': 'admin', 'decision': 'APPROVE'}" in str(image["diagram"])


async def test_the_flat_graph_is_filtered_and_says_when_it_is_cut_short(idle, decided):
    graph = """query($id: ID!, $n: Int!) { lineage(id: $id, kinds: [IMAGE, DIAGRAM], limit: $n) {
      truncated nodes { nodeKind } } }"""
    whole, cut = [(await idle.ask(graph, id=decided["id"], n=n))["lineage"] for n in (2, 1)]
    assert whole == {
        "truncated": False,
        "nodes": [{"nodeKind": kind} for kind in ("DOCUMENT", "IMAGE", "DIAGRAM")],
    }
    assert (cut["truncated"], len(cut["nodes"])) == (True, 2)


@pytest.mark.both_deployments
async def test_prov_json_loads_and_has_what_a_document_borrows(idle, decided, family):
    text = (await idle.ask(REPORT, id=decided["id"], format="PROV"))["provenance"]
    document = ProvDocument.deserialize(content=text, format="json")
    entities = {each.identifier.localpart for each in document.get_records(ProvEntity)}
    borrowed = family[0]["images"][0]
    assert {
        decided["id"],
        borrowed["id"],
        borrowed["diagram"]["description"]["id"],
        family[0]["id"],
    } < entities
    assert family[1]["id"] not in entities
    assert all(
        {end.localpart for end in each.args[:2]} <= entities for each in document.get_records(ProvDerivation)
    )
    assert {each.identifier.localpart for each in document.get_records(ProvAgent)} == {"admin", "leadline"}
    assert any(
        each.get_attribute("leadline:reason") == {HOSTILE} for each in document.get_records(ProvActivity)
    )


async def test_in_the_report_users_text_stays_text(idle, decided):
    corpus = (await idle.ask("{ corpus { id head } }"))["corpus"]
    page = LexborHTMLParser((await idle.ask(REPORT, id=corpus["id"], format="HTML"))["provenance"])
    assert not page.css("script, b")
    assert all(
        words in page.body.text()
        for words in (HOSTILE, "<b>.html", corpus["head"], "BLOCKED → DUPLICATE_LINKED")
    )
    assert [each.attributes["src"][:22] for each in page.css("img")] == ["data:image/png;base64,"] * 4
