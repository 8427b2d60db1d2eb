"""Phrases, proximity, filters, pin cites and folding, alike on both indexes."""

import pytest

from tests.support import files
from tests.support.patents import patent

SEARCH = """query($q: String!, $filter: SearchFilter) { search(query: $q, filter: $filter) {
  text matches { start end } highlights { page } alsoAt { document { filename } }
  citation { label text document { filename } } chunk { citation { label } } } }"""
PASSAGE = (
    "The rotor 12 is sealed by a ring 14 that is pressed against it with a force of 1.5 newtons at all times."
)

pytestmark = pytest.mark.both_deployments


async def hits(leadline, query, **filter_):
    return (await leadline.ask(SEARCH, q=query, filter=filter_))["search"]


async def names(leadline, query, **filter_):
    return [hit["citation"]["document"]["filename"] for hit in await hits(leadline, query, **filter_)]


async def test_phrases_proximity_and_parts(idle):
    await idle.worked_through(
        {
            "a": b"The check valve 104 rests on a spring.",
            "b": b"The valve 106 will check, after 104 turns and more, that its valves and springs hold.",
        }
    )
    expected = {
        '"check valve"': ["a"],
        "“CHECK  valve” spring": ["a"],
        '"check valves"': [],
        "valve w/2 springs": ["b"],
        'spring NEAR/4 "valve 104"': ["a"],
        'spring /3 "valve 104"': [],
        "valve 104": ["a", "b"],
        "valve 106": ["b", "a"],
    }
    assert {query: await names(idle, query) for query in expected} == expected
    for stray in ('"check valve', "w/5 valve", "valve w/5", 'valve "" AND (NOT*', "valve w/2 w/2 spring"):
        assert sorted(await names(idle, stray)) == ["a", "b"]
    (hit,) = await hits(idle, '"check valve" springs')
    assert [hit["text"][each["start"] : each["end"]] for each in hit["matches"]] == [
        "check",
        "valve",
        "spring",
    ]


async def test_the_cite_is_that_of_the_matching_lines(idle):
    await idle.worked_through({"a.pdf": (files.EXAMPLES / "us99000001-watering-stand.pdf").read_bytes()})
    (hit,) = await hits(idle, '"suits a fern"')
    document = (await idle.documents())["a.pdf"]
    (located,) = (await idle.field(document, "Document", 'locate(quote: "suits a fern") { label }'))["locate"]
    assert (hit["citation"]["label"], hit["citation"]["text"]) == (located["label"], "suits a fern")
    assert (hit["chunk"]["citation"]["label"] != located["label"], len(hit["highlights"])) == (True, 3)
    loose = (await hits(idle, "lime and algae collecting", only="PASSAGE"))[0]
    assert loose["citation"]["text"].startswith("There is no valve seat")
    figures = await idle.ask(
        """{ search(query: "thumbwheel 122", filter: {only: FIGURE}) { image { label } } }"""
    )
    assert figures["search"][0]["image"]["label"] == "1", "a figure is found by the names of its parts"


async def test_filters_by_section_and_date(idle):
    await idle.worked_through(
        {"old": patent(1, 2001), "new": patent(2, 2021, "gear"), "note": b"A rotor turns."}
    )
    assert await names(idle, "rotor", publishedBefore="2021-03-19") == ["old"]
    assert sorted(await names(idle, "rotor", publishedBefore="2021-03-20")) == ["new", "old"]
    assert await names(idle, "gear", sections=["CLAIMS"]) == ["new"]
    assert await names(idle, '"leaks"', sections=["CLAIMS"]) == await names(idle, "rotor", sections=[]) == []
    (hit,) = await hits(idle, '"gear"', sections=["CLAIMS"])
    assert hit["text"].rindex("gear") == hit["matches"][-1]["start"] > hit["text"].index("What is claimed")


async def test_a_passage_is_folded_only_with_its_word_for_word_twins(idle):
    await idle.worked_through(
        {
            "grant": f"A pump.\n\n{PASSAGE}".encode(),
            "publication": f"[0045] {PASSAGE.replace(' is pressed', ',  is pressed')}\n\nMore.".encode(),
            "number": PASSAGE.replace("1.5", "15").encode(),
            "sign": PASSAGE.replace("1.5", "1,5").encode(),
            "word": PASSAGE.replace("is sealed", "is not sealed").encode(),
        }
    )
    found = {
        hit["citation"]["document"]["filename"]: [each["document"]["filename"] for each in hit["alsoAt"]]
        for hit in await hits(idle, "ring pressed")
    }
    assert found == {"grant": ["publication"], "number": [], "sign": [], "word": []}


async def test_a_near_repeat_makes_way_for_another_passage(idle):
    other = PASSAGE.replace("The rotor 12 is sealed by", "Inside, under a lid that anybody can lift, sits")
    other = other.replace("with a force of 1.5 newtons at all times", "by a screw, which is made of brass")
    await idle.worked_through(
        {"a": PASSAGE.encode(), "b": PASSAGE.replace("1.5", "2.5").encode(), "c": other.encode()}
    )
    assert (await names(idle, "pressed ring"))[1] == "c"


async def test_one_document_does_not_crowd_out_the_next_unless_it_has_the_very_words(idle):
    def paragraph(name, subject):
        return f"A {subject}. " + " ".join(f"{name}{number}" for number in range(200)) + "."

    many = "\n\n".join(paragraph(name, "rotor seal") for name in "abcdef")
    await idle.worked_through({"many": many.encode(), "one": paragraph("g", "rotor with its seal").encode()})
    assert (await names(idle, "seal rotor"))[:2] == ["many", "one"]
    *better, last = await names(idle, "rotor seal")
    assert (set(better), len(better) > 3, last) == ({"many"}, True, "one")


async def test_a_pasted_sentence_finds_its_source_before_a_paraphrase(idle):
    sentence = "the biasing spring urges the poppet against the annular seat"
    source = f"{PASSAGE} Meanwhile {sentence}. {PASSAGE}"
    await idle.worked_through(
        {"like": b"A spring biases the poppet. It urges an annular seat.", "source": source.encode()}
    )
    assert await names(idle, sentence) == ["source", "like"]
