import pytest
from hypothesis import given
from hypothesis import strategies as st

from domain.documents.citations import CiteMap, NumberedLine, Paragraph
from domain.documents.cite_lookup import resolve_cite
from domain.documents.content import Box, ContentType, Line, PageMarks, PageSpan, PlacedLine, Word
from domain.documents.highlights import highlight_boxes
from domain.errors import Refusal

# Three pages of 100 characters. In the patent the first is the front page, and each line holds 10.
PAGES = (PageSpan(1, 0, 99), PageSpan(2, 100, 199), PageSpan(4, 200, 299))
LINES = tuple(
    NumberedLine(at, at + 9, at // 100 or None, at // 100 and at % 100 // 10 + 1) for at in range(0, 300, 10)
)
PARAGRAPHS = (
    Paragraph(0, 99, None),
    Paragraph(110, 149, "0044"),
    Paragraph(150, 249, "0045"),
    Paragraph(250, 299, None),
)


def cite_map(**known):
    return CiteMap(ContentType.PDF, PAGES, **known)


PATENT, PUBLICATION, PLAIN = cite_map(lines=LINES), cite_map(paragraphs=PARAGRAPHS), cite_map()
PRODUCED = cite_map(
    marks=tuple(PageMarks(n, "7", f"ABC-000441{n}", ("SECRET",) * (n == 2)) for n in (1, 2, 4))
)
BOOK = cite_map(marks=(PageMarks(1, "iv"), PageMarks(2, "7"), PageMarks(4, "9")))
HISTORY = cite_map(marks=(PageMarks(1, "1"), PageMarks(2, "2"), PageMarks(4, "1")))
TWICE = cite_map(
    paragraphs=tuple(Paragraph(at, at + 49, f"000{at // 50 % 3 + 1}") for at in range(0, 300, 50))
)
WORD = CiteMap(ContentType.DOCX)


@pytest.mark.parametrize(
    ("document", "start", "end", "label"),
    [
        (PATENT, 112, 115, "1:2"),
        (PATENT, 112, 139, "1:2-4"),
        (PATENT, 195, 215, "1:10-2:2"),
        (PATENT, 50, 120, "PDF pp. 1-2"),
        (PUBLICATION, 100, 120, "¶ [0044]"),
        (PUBLICATION, 120, 240, "¶¶ [0044]-[0045]"),
        (PUBLICATION, 240, 260, "PDF p. 4"),
        (PRODUCED, 5, 10, "ABC-0004411"),
        (PRODUCED, 5, 210, "ABC-0004411 to ABC-0004414"),
        (TWICE, 5, 10, "PDF p. 1"),
        (BOOK, 5, 10, "p. iv"),
        (BOOK, 5, 210, "PDF pp. 1-4"),
        (BOOK, 150, 210, "pp. 7-9"),
        (HISTORY, 5, 10, "PDF p. 1"),
        (WORD, 5, 10, "characters 6-10"),
    ],
)
def test_a_label_takes_the_best_form_that_covers_the_whole_span(document, start, end, label):
    assert document.place(start, end).label == label


def test_a_legend_on_any_page_of_a_span_goes_with_it():
    assert [PRODUCED.place(5, end).legends for end in (10, 210)] == [(), ("SECRET",)]


@given(
    st.sampled_from([PATENT, PUBLICATION, PLAIN, PRODUCED, BOOK, HISTORY, WORD]),
    st.integers(0, 29),
    st.integers(0, 29),
)
def test_every_label_leads_back_to_its_text(document, one, other):
    start, end = 10 * min(one, other) + 1, 10 * max(one, other) + 5
    found = resolve_cite(document.place(start, end).label, document, 299)
    heading = document is PUBLICATION and 100 <= start < 110
    assert found.start <= start or heading
    assert end <= found.end


@pytest.mark.parametrize(
    "cite",
    [
        "1:2-4",
        "1:2–4",
        "col. 1 ll. 2-4",
        "Col. 1, lines 2 to 4.",
        "1:2-1:4",
        "(at 1:2-4).",
        "Col. 1, Lns. 2-4",
        "column 1, l. 2 - col. 1, l. 4",
    ],
)
def test_column_and_line_as_people_write_them(cite):
    assert resolve_cite(cite, PATENT, 299) == (110, 139)


@pytest.mark.parametrize("cite", ["[0045]", "¶ 45", "¶[0045]", "para. 0045", "【００４５】"])
def test_paragraphs_as_people_write_them(cite):
    assert resolve_cite(cite, PUBLICATION, 299) == (150, 249)


@pytest.mark.parametrize(
    ("document", "cite"),
    [
        (PATENT, "3:1"),
        (PATENT, "1:2-60"),
        (PATENT, "1:4-2"),
        (PATENT, "[0045]"),
        (PLAIN, "1:2"),
        (PLAIN, "p. 1"),
        (PLAIN, "PDF p. 3"),
        (PLAIN, "PDF pp. 4-99"),
        (PLAIN, "TIFF p. 1"),
        (TWICE, "¶¶ 1-3"),
        (PUBLICATION, "[0045]-[0046]"),
        (HISTORY, "p. 1"),
        (PRODUCED, "XYZ-0004411"),
        (WORD, "characters 1-300"),
        (
            cite_map(
                lines=(*LINES[10:20], *(NumberedLine(a + 100, b + 100, *at) for a, b, *at in LINES[10:20]))
            ),
            "1:2",
        ),
    ],
)
def test_a_place_that_is_absent_or_ambiguous_is_none(document, cite):
    assert resolve_cite(cite, document, 299) is None


@pytest.mark.parametrize("cite", ["ABC-0004411 to ABC-0004412", "ABC-0004411-12", "at abc 0004411-4412"])
def test_bates_ranges_as_people_write_them(cite):
    assert resolve_cite(cite, PRODUCED, 299) == (0, 199)


def test_what_is_no_cite_is_refused_with_examples():
    with pytest.raises(Refusal, match="4:12-18"):
        resolve_cite("somewhere", PATENT, 299)


def test_a_highlight_covers_only_the_words_that_are_quoted():
    words = tuple(Word(at, at + 3, Box(at, 0, at + 3, 1), 1) for at in (0, 4, 8))
    lines = [Line("one two six", Box(0, 0, 11, 1), 1, words), Line("ten", Box(0, 2, 3, 3), 1)]
    placed = [PlacedLine(100, 111, 5, 0), PlacedLine(112, 115, 5, 1)]
    assert highlight_boxes(104, 113, placed, lines) == [(5, (4, 0, 11, 1)), (5, (0, 2, 3, 3))]
