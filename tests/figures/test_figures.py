"""Real drawings, from the page to the registry."""

import io
import json

import pymupdf
import pytest
from PIL import Image

from tests.support.files import drawing, pdf, png, web_page
from tests.support.harness import ADMIN, bearer

IMAGES = """{ images(first: 500) { nodes { id page label caption cover state diagramType rule url
  document { filename } box { x0 y0 x1 y1 } citation { label } lines { text }
  discussedIn { text label } diagram { id description { text seen source } }
  comparison { similarity alignment overlayUrl candidate { id } differences { box { x0 y0 x1 y1 } } } } } }"""
SIMILAR = """query($id: ID, $picture: Upload) { similarFigures(id: $id, picture: $picture) {
  similarity image { id } differences { box { x0 } } } }"""


async def all_images(leadline):
    nodes = (await leadline.ask(IMAGES))["images"]["nodes"]
    return sorted(nodes, key=lambda node: node["document"]["filename"])


async def like_picture(leadline, content):
    form = {"operations": json.dumps({"query": SIMILAR, "variables": {"picture": None}})}
    form["map"] = json.dumps({"0": ["variables.picture"]})
    reply = await leadline.http.post(
        "/graphql", data=form, files={"0": ("x", content)}, headers=bearer(ADMIN)
    )
    return reply.json()


def rescanned(content):
    picture = Image.open(io.BytesIO(content))
    paper = Image.new("L", (picture.width * 2, picture.height * 2), 255)
    paper.paste(
        picture.resize((picture.width * 3 // 2, picture.height * 3 // 2), Image.Resampling.BICUBIC), (30, 50)
    )
    return png(paper.rotate(90, expand=True))


async def test_a_rescan_links_and_a_change_is_shown_to_a_person(leadline):
    pictures = {"a.html": drawing(1), "b.html": rescanned(drawing(1)), "c.html": drawing(1, 1)}
    await leadline.ingest({name: web_page(name, picture) for name, picture in pictures.items()})
    original, rescan, changed = await all_images(leadline)
    assert [each["state"] for each in (original, rescan, changed)] == ["READY", "DUPLICATE_LINKED", "BLOCKED"]
    assert (rescan["comparison"]["candidate"]["id"], rescan["comparison"]["differences"]) == (
        original["id"],
        [],
    )
    comparison = changed["comparison"]
    assert 0.8 <= comparison["similarity"] < 0.95 <= rescan["comparison"]["similarity"]
    assert comparison["alignment"] == pytest.approx([1, 0, 0, 0, 1, 0], abs=0.02)
    (difference,) = comparison["differences"]
    assert difference["box"]["x0"] < 294 / 320 < difference["box"]["x1"]
    assert difference["box"]["y0"] < 16 / 240 < difference["box"]["y1"] < 0.3
    assert (await leadline.http.get(comparison["overlayUrl"])).content.startswith(b"\x89PNG")

    (by_id,) = (await leadline.ask(SIMILAR, id=changed["id"]))["similarFigures"]
    (by_picture,) = (await like_picture(leadline, pictures["b.html"]))["data"]["similarFigures"]
    assert by_id["image"]["id"] == by_picture["image"]["id"] == original["id"]
    assert (len(by_id["differences"]), by_picture["differences"]) == (1, [])
    assert (await like_picture(leadline, b"not a picture"))["errors"][0]["extensions"]["code"] == "INVALID"


async def test_two_labels_in_one_document_never_share_a_diagram_but_another_documents_may(leadline):
    def page(topic, *labels):
        return b"".join(
            web_page(topic, drawing(1), caption=f"Figure {label}. A {topic}.") for label in labels
        )

    documents = await leadline.ingest({"a.html": page("valve", 1, 2), "b.html": page("cam", 7)})
    (first, second), (third,) = (each["images"] for each in documents.values())
    assert [each["label"] for each in (first, second, third)] == ["1", "2", "7"]
    assert second["diagram"]["id"] != first["diagram"]["id"] == third["diagram"]["id"]
    assert {each["state"] for each in documents.values()} == {"READY"}
    hits = (await leadline.ask('{ search(query: "cam") { image { id } citation { label } } }'))["search"]
    assert {"image": {"id": third["id"]}, "citation": {"label": "FIG. 7"}} in hits


@pytest.mark.slow
async def test_a_figure_that_no_text_is_about_blocks_nothing(leadline):
    with pymupdf.open(stream=pdf("valve")) as document:
        sheet = document.new_page(0)
        sheet.insert_image(sheet.rect, stream=png(Image.open(io.BytesIO(drawing(1))).resize((1280, 960))))
        sheet.insert_text((72, 40), "U.S. Patent      May 5, 1998      Sheet 1 of 1      5,123,456")
        content = document.tobytes()
    (document,) = (await leadline.ingest({"old.pdf": content})).values()
    (image,) = await all_images(leadline)
    assert (document["state"], image["state"], image["diagramType"]) == ("READY", "READY", "CRITICAL")
    assert image["diagram"]["description"]["seen"] == ""

    data = await leadline.ask("{ tasks(filter: {priorities: [LOW]}) { nodes { id type } } }")
    (task,) = data["tasks"]["nodes"]
    assert task["type"] == "WRITE_DESCRIPTION"
    await leadline.resolve(task, "CORRECT", text="Nine pebbles in a tray.")
    (image,) = await all_images(leadline)
    assert image["diagram"]["description"]["text"] == "Nine pebbles in a tray."


async def test_an_icon_is_ignored_with_its_reason(leadline):
    icon = png(Image.open(io.BytesIO(drawing(1))).resize((40, 30)))
    document = (await leadline.ingest({"a.html": web_page("valve", icon, drawing(2))}))["a.html"]
    ignored, _ = document["images"]
    assert (ignored["state"], ignored["diagramType"], document["state"]) == ("IGNORED", "DECORATIVE", "READY")
    assert ignored["ignoredReason"]


async def test_a_setting_sends_critical_figures_to_a_person_and_their_copies_wait(idle):
    files = {
        name: web_page(name, drawing(1), caption="Figure 1. The system.") for name in ("a.html", "b.html")
    }
    async with idle.working(review_critical=True):
        first, second = (await idle.ingest(files)).values()
        assert (first["images"][0]["rule"], first["images"][0]["state"]) == ("KEY_WORD", "NEEDS_HITL")
        assert [(each["state"], each["settled"]) for each in (first, second)] == [("BLOCKED", True)] * 2
        await idle.resolve(first["tasks"][0], "CORRECT", text="A gearbox.")
        first, second = (await idle.settled()).values()
    described = second["images"][0]["diagram"]["description"]
    assert (first["state"], second["state"]) == ("READY", "READY")
    assert (described["text"], described["source"]) == ("A gearbox.", "HUMAN")
    assert (
        len(
            (await idle.ask('{ search(query: "gearbox") { appearances { id } } }'))["search"][0][
                "appearances"
            ]
        )
        == 2
    )
