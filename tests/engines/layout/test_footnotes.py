import re
from dataclasses import replace
from pathlib import Path

import pytest

from domain.documents.content import Block, BlockKind, ContentType, DocumentText, ReadMethod
from engines.layout import assemble
from tests.support.legal_pages import Cited, prose, read_pdf, wrap
from tests.support.readings import FULL, blocks, column, line, reading

BODY, SMALL = {"size": 12}, {"size": 9}


@pytest.fixture(scope="module")
def brief():
    return read_pdf(Path(__file__).parents[2] / "fixtures" / "brief-with-footnotes.pdf")


def notes(document):
    return [
        (block.note, document.text[block.start : block.end])
        for block in document.blocks
        if block.kind is BlockKind.FOOTNOTE
    ]


def pages(*contents):
    return assemble([reading(n, column(*texts, top=0.72)) for n, texts in enumerate(contents, 1)])


def test_a_sentence_runs_on_past_footnotes_and_a_footnote_past_the_page(brief):
    assert brief.label("The Board should therefore find that the manual does not disclose") == "pp. 8-9"
    assert [(number, text[:8], text[-9:]) for number, text in notes(brief.document)] == [
        ("1", "¹ Patent", "at trial."),
        ("2", "² The co", "grain is."),
    ]
    assert re.search("claim 1.¹ .* 1 to 10² ", brief.text, re.DOTALL)


@pytest.mark.parametrize(
    ("quotation", "label", "pinpoint", "page"),
    [
        ("Patent Owner does not concede", "p. 8", "p. 8 n.1", 1),
        ("at no setting does the dryer take any account", "pp. 8-9", "pp. 8-9 n.2", 1),
        ("how wet the grain is", "p. 9", "p. 9 n.2", 2),
        ("stopping the burner in answer to any signal", "p. 9", "p. 9", 2),
        ("that reason alone.\n\n¹ Patent Owner", "pp. 8-9", "pp. 8-9", 1),
    ],
)
def test_a_cite_names_the_pages_that_the_words_are_on(brief, quotation, label, pinpoint, page):
    place = brief.place(quotation)
    assert (place.label, place.pinpoint, place.page) == (label, pinpoint, page)
    assert quotation in brief.at(label)
    assert quotation in brief.at(pinpoint)


@pytest.mark.parametrize(
    "cite", ["p. 8 n.2", "at 8, n. 2", "8 n.2", "PDF p. 1 fn. 2", "page 8, footnote 2", "n.2"]
)
def test_footnotes_as_people_cite_them(brief, cite):
    assert brief.at(cite) == notes(brief.document)[1][1]


def test_a_footnote_is_not_found_on_another_page(brief):
    assert [brief.at(cite) for cite in ("p. 9 n.1", "p. 8 n.3", "p. 7 n.1")] == [None] * 3


def test_a_file_with_no_pages_cites_a_footnote_by_its_number_unless_that_is_repeated():
    numbers = [None, "1", "1", "2", "*", "3", "*"]
    found = tuple(Block(BlockKind.FOOTNOTE, 3 * n, 3 * n + 1, note=note) for n, note in enumerate(numbers))
    read = Cited(DocumentText("\n\n".join("abcdefg"), blocks=found), ContentType.DOCX)
    assert [read.place(text).pinpoint for text in ("b\n\nc", "d", "e")] == ["n.1", "n.2", "characters 13-13"]
    assert [read.at(cite) for cite in ("n.1", "n.*")] == ["b\n\nc", None]


def test_a_footnote_on_pleading_paper_is_cited_by_its_number_and_not_by_line(sheets):
    rows = wrap([prose("pump", 26)], 80)
    for number, own in ((6, rows[:25]), (7, rows[25:])):
        sheets.sheet().numbered(62, 70, own, 23.5, font="tiro", count=28)
        sheets.write(300, 745, str(number), font="tiro")
        sheets.write(480, 775, f"ABC-000441{number}", 9, "helv")
        if number == 6:
            sheets.write(86, 672, "3", 7, "tiro")
            sheets.paragraphs(86, 676, [prose("valve", 5)], 12, 96, 10, indent=1)
    read = sheets.read()
    assert read.blocks == [prose("pump", 26), f"³ {prose('valve', 5)}"]
    assert read.label(" ".join(rows[24:26])) == "6:25-7:1"
    assert read.place("The handle of the valve").pinpoint == "ABC-0004416 n.3"
    assert read.at("ABC-0004416 n.3") == read.at("p. 6 n.3") == read.blocks[1]


def test_a_footnote_in_the_type_of_the_body_is_known_by_its_mark_in_the_text():
    first = [f"It is shut.¹ {FULL}"[:61], FULL, "", f"1 See {FULL}"[:61], FULL]
    document = pages(first, [FULL, "is lifted.", "", "", "is worn out."])
    assert blocks(document)[0].endswith("the lever is lifted.")
    assert [(number, text[-18:]) for number, text in notes(document)] == [("1", "lever is worn out.")]


@pytest.mark.parametrize(("mark", "start"), [("^(1/)", "^(1/) See"), ("¹", "1. 35 U.S.C.")])
def test_a_mark_may_have_a_slash_and_a_note_may_start_with_a_figure(mark, start):
    first = [(f"It is shut.{mark} {FULL}"[:61], BODY), (FULL, BODY), "", (f"{start} 112.", SMALL)]
    assert notes(pages(first)) == [("1", f"{start} 112.")]


def test_a_footnote_in_the_type_of_the_body_may_follow_other_lines_closely():
    texts = [f"It is shut.¹ {FULL}"[:61], FULL, "is lifted.", "¹ See the manual."]
    assert notes(pages([(text, BODY) for text in texts])) == [("1", "¹ See the manual.")]


def test_a_footnote_may_have_several_paragraphs():
    document = pages([f"It is shut.¹ {FULL}"[:61], FULL, FULL, "", "¹ See the manual.", "", "It is old."])
    assert notes(document) == [("1", "¹ See the manual. It is old.")]


def test_notes_that_a_footnote_is_continued_are_left_out():
    first = [(FULL, BODY)] * 4 + ["", (f"¹ {FULL}", SMALL), ("(continued...)", SMALL)]
    second = [(FULL, BODY)] * 4 + ["", ("¹(...continued)", SMALL), ("is lifted.", SMALL)]
    assert notes(pages(first, second)) == [("1", f"¹ {FULL} is lifted.")]


def test_a_footnote_under_the_left_column_does_not_break_the_sentence():
    left = column((FULL[:-1] + "¹", BODY), (FULL, BODY), (FULL, BODY), "", ("¹ See the manual.", SMALL))
    document = assemble([reading(1, left + column(("is lifted.", BODY), x=0.52, top=0.2))])
    assert [text[-16:] for text in blocks(document)] == ["lever is lifted.", " See the manual."]


def test_a_number_that_starts_a_line_is_no_footnote_by_itself():
    body = [(FULL, BODY)] * 3
    assert notes(pages([*body, "", ("35 U.S.C. 112 says so.", SMALL)])) == []
    assert notes(pages([*body, "", ("¹ See the manual.", SMALL), ("35 U.S.C. 112.", SMALL)])) == [
        ("1", "¹ See the manual. 35 U.S.C. 112.")
    ]


def test_on_a_scan_a_footnote_is_known_by_its_narrower_type():
    note = line(f"1 See {FULL}.", 0.12, 0.85)
    narrow = replace(note, box=note.box._replace(x1=0.45))
    first = reading(1, [*column(*[FULL] * 30, top=0.4), narrow], method=ReadMethod.OCR)
    document = assemble([first, reading(2, column("is lifted.", top=0.2), method=ReadMethod.OCR)])
    assert blocks(document)[0].endswith("lever is lifted.")
    assert notes(document) == [("1", note.text)]


def test_a_footnote_that_may_have_swallowed_the_next_is_not_cited_by_number():
    texts = [f"It is shut.¹ It opens.³ {FULL}"[:61], FULL, "", "¹ See the manual.", "It is old.", "³ Id."]
    document = assemble([reading(1, column(*texts), method=ReadMethod.OCR)])
    assert [number for number, _ in notes(document)] == [None, "3"]
