import pytest

from domain.documents.content import FORMULA_MARK, BlockKind, LineRole
from engines.layout import assemble
from tests.support.readings import FULL, blocks, column, reading

ROW, FORMULA = {"role": LineRole.TABLE_ROW}, {"role": LineRole.FORMULA}


def assemble_texts(*pages):
    return assemble(
        [reading(n, column(*texts, top=0.86 - 0.0126 * len(texts))) for n, texts in enumerate(pages, 1)]
    )


def numbers(*pages):
    return [block.paragraph for block in assemble_texts(*pages).blocks]


def paragraph(number):
    return f"{number} The {FULL}"[:61], "is released."


def paragraphs(*numbers):
    return [text for number in numbers for text in paragraph(number)]


def test_a_number_stays_in_the_text_and_is_carried_over_blocks_and_pages():
    pages = (
        [*paragraph("[0044]"), paragraph("[0045]")[0]],
        ["is lifted:", ("a\tb", ROW), "It falls.", *paragraph("[0046]")],
    )
    assert numbers(*pages) == ["0044", "0045", "0045", "0045", "0046"]
    assert assemble_texts(*pages).text.startswith("[0044] The")


@pytest.mark.parametrize("misread", ["[0048]", "[0O46]", "0046]", "(0046", "0.046", "[004S]", "[00461"])
def test_a_misread_number_is_corrected_by_the_sequence(misread):
    assert numbers(paragraphs("[0044]", "[0045]", misread, "[0047]")) == ["0044", "0045", "0046", "0047"]


def test_an_unconfirmed_number_is_not_given():
    assert numbers(paragraphs("[0044]", "[0045]", "[0096]")) == ["0044", "0045", None]


def test_a_paragraph_whose_number_was_lost_is_not_given_the_one_before():
    assert numbers(paragraphs("[0044]", "[0045]", "  ", "[0047]", "[0048]")) == [
        "0044",
        "0045",
        None,
        "0047",
        "0048",
    ]


@pytest.mark.parametrize(
    "reference", ["[0046] above, and then", "[0001] direction, and then", "[0012]. It then"]
)
def test_a_reference_at_the_start_of_a_line_starts_nothing(reference):
    texts = [*paragraph("[0044]"), paragraph("[0045]")[0], f"{reference} it stops.", *paragraph("[0046]")]
    assert numbers(texts) == ["0044", "0045", "0046"]


def test_a_bibliography_has_no_paragraph_numbers():
    assert not any(numbers(paragraphs("[1]", "[2]", "[3]", "[101]", "[102]")))


def test_each_publication_in_a_file_has_its_own_sequence():
    assert numbers(paragraphs("[0002]", "[0003]", "[0001]", "[0002]")) == ["0002", "0003", "0001", "0002"]


@pytest.mark.parametrize(
    "end", [["", "FURTHER EXAMPLES", ""], ["What is claimed is:"], ["  1. A valve with a seat."]]
)
def test_a_number_ends_at_a_heading_or_the_claims(end):
    assert numbers([*paragraphs("[0001]", "[0002]"), *end, *paragraph("  ")]) == ["0001", "0002", None, None]


def test_japanese_numbers_stand_on_lines_of_their_own():
    document = assemble_texts(
        [
            "【技術分野】",
            "【０００１】",
            "本発明は弁に関する。",
            "【０００２】",
            "弁は開く。",
            "【請求項１】",
            "弁。",
        ]
    )
    assert [block.paragraph for block in document.blocks][:4] == [None, "0001", "0002", None]
    assert blocks(document)[:2] == ["【技術分野】", "【０００１】本発明は弁に関する。"]
    assert document.blocks[0].kind is BlockKind.HEADING


def test_headings_in_capitals_rank_above_the_rest():
    document = assemble_texts(
        ["BACKGROUND", "", "Field of the Invention", "", *paragraph("  "), "", "TABLE 1", "", *paragraph("")]
    )
    assert [block.level for block in document.blocks] == [1, 2, None, None, None]


def test_headings_are_ranked_by_size_and_outline():
    body = [(text, {"size": 10}) for text in paragraph("")]
    bold = {"size": 10, "bold": True}
    document = assemble_texts(
        [("Pump manual", {"size": 18}), *body, ("1. Fitting", bold), *body, ("1.1.1 Tools", bold), *body]
    )
    assert [block.level for block in document.blocks] == [1, None, 2, None, 3, None]


def test_tables_and_formulas_are_blocks_of_their_own():
    document = assemble_texts(
        ["where", (FORMULA_MARK, FORMULA), ("\tDose", ROW), ("Low\t60 ml", ROW), ("High\t\t", ROW)]
    )
    assert blocks(document) == ["where", FORMULA_MARK, "\tDose\nLow\t60 ml\nHigh"]
    assert [block.kind for block in document.blocks] == [
        BlockKind.PARAGRAPH,
        BlockKind.FORMULA,
        BlockKind.TABLE,
    ]


def test_footnotes_are_recognised_by_their_marks_and_type():
    body, small = {"size": 12}, {"size": 9}
    document = assemble_texts(
        [(FULL, body), (FULL, body), "", ("¹ See the manual.", small), ("2 Id. at 4.", small)]
    )
    assert [block.kind for block in document.blocks] == [BlockKind.PARAGRAPH, *[BlockKind.FOOTNOTE] * 2]


def test_claims_break_at_their_clauses():
    document = assemble_texts(
        [
            "We claim:",
            "  1. A valve for a line that carries water to a pot, comprising:",
            "  a housing with an inlet and an outlet at its two opposite ends,",
            "    the inlet being the wider of the two by at least a half inch;",
            "  a spring that presses a ball against a seat in the said inlet;",
            "    and",
            "  a lever.",
            "  2. The valve of claim 1, in which the lever is as shown in FIG.",
            "3 and is made of brass.",
        ]
    )
    assert [text[:8] for text in blocks(document)] == [
        "We claim",
        "1. A val",
        "a housin",
        "a spring",
        "a lever.",
        "2. The v",
    ]


@pytest.mark.parametrize(
    ("end", "start", "joined"),
    [
        ("spring-", "loaded", "spring-loaded"),
        ("constant-", "speed", "constant-speed"),
        ("line-to-", "line", "line-to-line"),
        ("DNA-", "bound", "DNA-bound"),
        ("T-", "junction", "T-junction"),
        ("10-", "20", "10-20"),
        ("spring-", "and lever-driven", "spring- and lever-driven"),
        ("and/", "or", "and/or"),
        ("there-", "after", "thereafter"),
        ("dia-", "phragm", "diaphragm"),
        ("press-", "ing", "pressing"),
        ("motor-", "ized", "motorized"),
        ("传感器", "110取得", "传感器110取得"),
    ],
)
def test_hyphens_in_a_document_that_breaks_words(end, start, joined):
    first = [f"{FULL} in the hous-", f"ing moves the {FULL}"[: 72 - len(end)] + f" {end}"]
    assert joined in assemble_texts([*first, f"{start} part"]).text
    assert joined in assemble_texts(first, [f"{start} part"]).text


def test_paragraphs_quoted_from_another_document_give_no_numbers():
    assert not any(
        numbers([*paragraphs(*["  "] * 6), *paragraphs("[0045]", "[0046]"), *paragraphs("  ", "  ")])
    )


def test_numbers_resume_after_a_stretch_that_was_not_read():
    first = [f"{n:04}" for n in range(1, 9)]
    assert numbers(paragraphs(*(f"[{n}]" for n in first)), paragraphs("[0016]", "[0017]")) == [
        *first,
        "0016",
        "0017",
    ]


def test_measurements_are_not_paragraph_numbers():
    assert not any(numbers(paragraphs("0.001", "0.002", "0.003")))
    assert not any(numbers(["0001 0010", "0002 0011", "0003 0100"]))
