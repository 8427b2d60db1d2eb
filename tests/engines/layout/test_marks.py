import pytest

from domain.documents.content import Box, Line, LineRole, ReadMethod
from engines.layout import assemble
from tests.support.readings import FULL, column, line, reading

LEGEND = "HIGHLY CONFIDENTIAL - ATTORNEYS' EYES ONLY"


def assemble_with_footers(*feet, x=0.6, confidence=1.0):
    return assemble(
        [
            reading(
                n, [*column("The pump ran."), *([line(foot, x, 0.96, confidence=confidence)] if foot else [])]
            )
            for n, foot in enumerate(feet, 1)
        ]
    )


def is_all_body(document):
    return not document.text.replace("The pump ran.", "").strip()


@pytest.mark.parametrize(
    "form", ["ACME-{:07}", "ACME{:06}", "ACME_PROD_{:08}", "Smith {:06}", "{:06}", "AB-CD 1{:05}"]
)
def test_bates_numbers_in_sequence(form):
    stamps = [form.format(n) for n in (98, 99, 100)]
    document = assemble_with_footers(*stamps)
    assert [marks.bates for marks in document.marks] == stamps
    assert is_all_body(document)


def test_a_misread_bates_number_is_neither_cited_nor_text():
    stamps = ["ACME-000011", "ACME-000012", "ACME-000018", "ACME-000014"]
    document = assemble_with_footers(*stamps, confidence=0.95)
    assert [marks.bates for marks in document.marks] == [*stamps[:2], None, stamps[3]]
    assert is_all_body(document)


def test_an_excerpt_keeps_its_typeset_bates_numbers():
    stamps = ["ACME-000011", "ACME-000040", "ACME-000212"]
    assert [marks.bates for marks in assemble_with_footers(*stamps).marks] == stamps


def test_a_production_of_one_page():
    document = assemble_with_footers(f"{LEGEND} ACME-0004417", x=0.4)
    assert (document.marks[0].bates, document.marks[0].legends) == ("ACME-0004417", (LEGEND,))
    assert is_all_body(document)


@pytest.mark.parametrize(
    "feet",
    [
        ["US 9,876,543 B2"],
        ["US006285999B1"],
        ["EP0012345"],
        ["P/N 0012345"],
        ["Part No. AB-0012345"],
        ["Palo Alto, CA 94301"],
        ["XK-0012345", "XK-0012345"],
        ["XK-0012345", "", ""],
        ["PageID 00451", "PageID 00452"],
    ],
)
def test_other_numbers_are_not_bates_numbers(feet):
    assert not any(marks.bates for marks in assemble_with_footers(*feet).marks)


@pytest.mark.parametrize(
    "legend", [LEGEND, "CONFIDENTIAL", "Confidential – Subject to Protective Order", "Acme Confidential"]
)
def test_legends_mark_only_their_own_pages(legend):
    document = assemble_with_footers("", legend, "")
    assert [marks.legends for marks in document.marks] == [(), (legend,), ()]
    assert is_all_body(document)


@pytest.mark.parametrize("text", ["The terms shall remain confidential.", "confidential information."])
def test_a_sentence_about_confidentiality_is_not_a_legend(text):
    document = assemble_with_footers(text)
    assert not document.marks[0].legends
    assert text in document.text


def test_stamps_that_the_reader_set_aside_mark_the_page():
    page = reading(1, column(FULL), [line(LEGEND, 0.1, 0.97), line("ACME-0000007", 0.8, 0.97)])
    marks = assemble([page]).marks[0]
    assert (marks.bates, marks.legends) == ("ACME-0000007", (LEGEND,))


@pytest.mark.parametrize(
    ("feet", "printed"),
    [
        (["", "i", "ii", "1", "2"], [None, "i", "ii", "1", "2"]),
        (["Page 3 of 9"], ["3"]),
        (["- 7 -"], ["7"]),
        (["7"], [None]),
        (["11", "12", "18", "14"], ["11", "12", None, "14"]),
        (["Pump manual 4", "Pump manual 5", "Pump manual 6"], ["4", "5", "6"]),
        (["Page 1 of 3", "Page 7 of 9", "Page 3 of 3"], ["1", None, "3"]),
    ],
)
def test_printed_page_numbers(feet, printed):
    document = assemble_with_footers(*feet)
    assert [marks.printed for marks in document.marks] == printed
    assert is_all_body(document)


def test_a_courts_header_is_neither_text_nor_the_printed_page():
    header = "Case 1:20-cv-00001-ABC Document 41 Filed 03/04/21 Page {} of 9 PageID #: 77{}"
    document = assemble(
        [reading(n, [line(header.format(n, n), 0.2, 0.03), *column("The pump ran.")]) for n in (1, 2)]
    )
    assert not any(marks.printed or marks.bates for marks in document.marks)
    assert is_all_body(document)


def test_a_head_of_two_lines_is_dropped_despite_ocr_slips():
    def page(n, name):
        head = column(f"{name}/Control Number: 12/345,678 Page {n}", "Art Unit: 3753", top=0.08)
        return reading(n, [*head, *column("The pump ran.")], method=ReadMethod.OCR)

    document = assemble([page(n, "Applicatlon" if n == 4 else "Application") for n in range(2, 7)])
    assert [marks.printed for marks in document.marks] == list("23456")
    assert is_all_body(document)


def test_a_heading_that_opens_many_papers_of_one_file_is_kept():
    pages = [
        reading(n, [line("REMARKS" if n % 6 == 0 else f"Part {n}", 0.4, 0.11), *column(FULL)])
        for n in range(1, 31)
    ]
    text = assemble(pages).text
    assert (text.count("REMARKS"), text.count("Part")) == (5, 25)


def test_a_tables_repeated_heading_and_a_line_that_repeats_by_chance_are_kept():
    heading = ("Claim\tEvidence", {"role": LineRole.TABLE_ROW})
    pages = [
        reading(n, [*column(heading, "", FULL, top=0.11), *column(FULL, FULL, "1", top=0.87)])
        for n in range(1, 5)
    ]
    text = assemble(pages).text
    assert (text.count("Claim\tEvidence"), text.count(FULL), text.count("1")) == (4, 12, 4)


def test_a_misread_prefix_is_not_taken_for_another_production():
    stamps = [f"CONFIDENTIAL {stamp}" for stamp in ("ACME-000011", "ACNE-000012", "ACME-000013")]
    document = assemble_with_footers(*stamps, confidence=0.95)
    assert [marks.bates for marks in document.marks] == ["ACME-000011", None, "ACME-000013"]
    assert is_all_body(document)


def test_a_brief_that_cites_produced_pages_has_no_bates_numbers():
    document = assemble_with_footers("See ACME-000011", "See ACME-000012", "Ex. 4 (ACME-000013)")
    assert not any(marks.bates for marks in document.marks)
    assert document.text.count("ACME") == 3


def test_slides_keep_a_title_that_they_share():
    title = Line("Architecture", Box(0.1, 0.05, 0.5, 0.09), 1.0)
    assert (
        assemble([reading(n, [title, *column(FULL, FULL)]) for n in (1, 2, 3)]).text.count("Architecture")
        == 3
    )
