import base64
import io

import pymupdf
import pytest
from PIL import Image

from tests.support.files import EXAMPLES, prose

CITATION = "label page column line paragraph bates legends text verbatim boxes { page box { x0 y0 x1 y1 } }"
LOCATE = (
    f"query($id: ID!, $quote: String!) {{ document(id: $id) {{ locate(quote: $quote) {{ {CITATION} }} }} }}"
)
TEXT_AT = "query($id: ID!, $cite: String!) { document(id: $id) { textAt(cite: $cite) { label text } } }"
LEGEND = "HIGHLY CONFIDENTIAL - ATTORNEYS' EYES ONLY"


async def locate(leadline, document, quote):
    return (await leadline.ask(LOCATE, id=document["id"], quote=quote))["document"]["locate"]


async def text_at(leadline, document, cite):
    return (await leadline.ask(TEXT_AT, id=document["id"], cite=cite))["document"]["textAt"]


def words_within(page, box):
    rect = pymupdf.Rect(*box.values()) * pymupdf.Matrix(page.rect.width, page.rect.height)
    return [word[4] for word in page.get_text("words") if (pymupdf.Point(word[:2]) + word[2:4]) / 2 in rect]


@pytest.mark.both_deployments
async def test_a_quotation_from_a_patent_gets_the_line_that_is_printed_beside_it(leadline):
    path = next(EXAMPLES.glob("*watering-stand.pdf"))
    document = (await leadline.ingest({path.name: path.read_bytes()}))[path.name]
    page = pymupdf.open(path)[3]
    words = page.get_text("words")
    ten = next(word for word in words if word[4] == "10" and abs(word[0] - page.rect.width / 2) < 15)
    beside = [word[4] for word in words if abs(word[3] - ten[3]) < 4 and word[0] > ten[2]][1:-1]

    citation = (await locate(leadline, document, " ".join(beside)))[0]
    assert (citation["label"], citation["page"], citation["column"], citation["line"]) == ("2:10", 4, 2, 10)
    (highlight,) = citation["boxes"]
    assert words_within(page, highlight["box"]) == beside
    assert citation["text"] in (await text_at(leadline, document, "col. 2, l. 10"))["text"]
    assert await text_at(leadline, document, "40:1") is None

    data = await leadline.ask("""{ documents { nodes { text markdown
      page(number: 4) { imageUrl width height words { start end } }
      blocks(kinds: [HEADING]) { nodes { text } }
      sentences(first: 500) { nodes { text citation { label } block { text } } } } } }""")
    (read,) = data["documents"]["nodes"]
    for sentence in read["sentences"]["nodes"][::7]:
        assert sentence["text"] in sentence["block"]["text"]
        assert sentence["text"] in (await text_at(leadline, document, sentence["citation"]["label"]))["text"]
    assert read["blocks"]["nodes"]
    assert all(f"# {each['text'][:4]}" in read["markdown"] for each in read["blocks"]["nodes"][-3:])
    assert set(beside) <= {read["text"][word["start"] : word["end"]] for word in read["page"]["words"]}
    picture = Image.open(io.BytesIO((await leadline.http.get(read["page"]["imageUrl"])).content))
    assert picture.width / picture.height == pytest.approx(
        read["page"]["width"] / read["page"]["height"], 0.01
    )


async def test_a_produced_page_is_cited_by_its_bates_number_and_keeps_its_legend(leadline):
    with pymupdf.open() as made:
        for number, topic in enumerate(("valve", "cam", "lever"), 4417):
            page = made.new_page()
            page.insert_textbox((72, 72, 520, 700), prose(topic, 2).decode(), fontsize=11)
            page.insert_text((72, 815), LEGEND, fontsize=8)
            page.insert_text((470, 815), f"ABC-{number:07}", fontsize=8)
        document = (await leadline.ingest({"produced.pdf": made.tobytes()}))["produced.pdf"]
    (citation,) = await locate(leadline, document, "The cam of part 3 is held")
    assert (citation["label"], citation["legends"], citation["column"]) == ("ABC-0004418", [LEGEND], None)
    assert "ABC-" not in document["text"]
    assert (await text_at(leadline, document, "abc0004419"))["text"].startswith("The lever")
    data = await leadline.ask(
        '{ search(query: "lever") { citation { legends } } documents { nodes { markdown } } }'
    )
    assert data["search"][0]["citation"]["legends"] == [LEGEND]
    assert data["documents"]["nodes"][0]["markdown"].startswith(f"> **{LEGEND}**")


async def test_a_numbered_paragraph_is_cited_by_its_number_in_a_format_with_no_pages(leadline):
    text = "\n\n".join(
        f"[{number:04}] {prose(topic).decode()}" for number, topic in enumerate(("valve", "cam", "pin"), 1)
    )
    document = (await leadline.ingest({"draft.txt": text.encode()}))["draft.txt"]
    (citation,) = await locate(leadline, document, "the cam of part 3")
    assert (citation["label"], citation["page"], citation["boxes"], citation["verbatim"]) == (
        "¶ [0002]",
        None,
        [],
        False,
    )
    assert (await text_at(leadline, document, "¶ 3"))["text"] == text.split("\n\n")[2]
    assert (await leadline.error(TEXT_AT, id=document["id"], cite="near the end"))[0] == "INVALID"


async def test_a_formula_that_is_a_picture_leaves_a_placeholder_with_its_crop(leadline):
    with pymupdf.open() as sketch, pymupdf.open() as made:
        sketch.new_page(width=120, height=24).insert_text((4, 17), "b = (x + y) / 2z", fontsize=13)
        formula = sketch[0].get_pixmap(dpi=300).tobytes("png")
        page = made.new_page()
        page.insert_textbox((72, 72, 520, 200), prose("valve").decode(), fontsize=11)
        page.insert_text(
            (72, 190), "2. The method of claim 1, in which a speed is found according to", fontsize=11
        )
        page.insert_image((200, 198, 320, 222), stream=formula)
        page.insert_text((72, 240), "wherein b is the speed.", fontsize=11)
        typeset = made.tobytes()
    source = f"data:image/png;base64,{base64.b64encode(formula).decode()}"
    html = (
        f'<!doctype html><p>2. A speed is found according to<p><img src="{source}"><p>wherein b is the speed.'
    )
    for document in (await leadline.ingest({"a.pdf": typeset, "b.html": html.encode()})).values():
        assert "according to [formula] wherein b" in " ".join(document["text"].split())
        query = "query($id: ID!) { document(id: $id) { blocks(kinds: [FORMULA]) { nodes { imageUrl } } } }"
        (block,) = (await leadline.ask(query, id=document["id"]))["document"]["blocks"]["nodes"]
        crop = Image.open(io.BytesIO((await leadline.http.get(block["imageUrl"])).content))
        assert (crop.width / crop.height, document["images"]) == (pytest.approx(5, 0.1), [])
