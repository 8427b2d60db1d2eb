import re

import pytest

from domain.documents.content import Box, Line, Picture
from domain.figures.descriptions import (
    Structure,
    corrected_lines,
    draft_from_document,
    draft_from_llm,
    question_for_review,
)
from domain.figures.discussion import Discussion, SentenceSpan, find_discussions

PARAGRAPHS = [
    "BRIEF DESCRIPTION OF THE DRAWINGS",
    "FIG. 1 is a section of a valve.",
    "FIG. 2 is a plan of its seat.",
    "DETAILED DESCRIPTION",
    "FIGS. 1 and 2 are not to scale.",
    "Water enters at the left. In FIG. 2, a seat 110 is annular. It is of brass.",
    "The lid is loose.",
]
TEXT = "\n\n".join(PARAGRAPHS)


def about(**picture):
    sentences = [
        SentenceSpan(*sentence.span(), TEXT.count("\n\n", 0, sentence.start()), sentence[0].isupper())
        for sentence in re.finditer(r"\S.*?(?:(?<=[a-z])\.|$)", TEXT, re.MULTILINE)
    ]
    (discussion,) = find_discussions(TEXT, sentences, [Picture(None, **picture)])
    assert all(TEXT[each.start : each.end] == each.text for each in discussion.passages)
    return discussion


def lines(*texts, confidence=0.95):
    return [Line(text, Box(at / 10, 0, at / 10 + 0.1, 0.1), confidence) for at, text in enumerate(texts)]


@pytest.mark.parametrize("label", ["2", "2A"])
def test_a_figure_has_its_entry_as_caption_and_its_own_passages_first(label):
    discussion = about(label=label)
    assert discussion.caption.startswith("FIG. 2 is a plan of its seat")
    assert [each.text for each in discussion.passages] == [
        "In FIG. 2, a seat 110 is annular. It is of brass.",
        "FIGS. 1 and 2 are not to scale.",
    ]


@pytest.mark.parametrize(
    ("sentence", "names_it"),
    [
        ("The single figure is a plan of the oven.", True),
        ("As the FIGURE shows, the belt is endless.", True),
        ("An oven is shown in the annexed drawing.", True),
        ("The drawing of wire lowers the figure of merit.", False),
        ("The Figure 3 of an earlier patent has no belt.", False),
    ],
)
def test_a_patents_only_drawing_has_no_number_and_is_named_in_words(sentence, names_it):
    def passages(*pictures):
        found, *_ = find_discussions(sentence, [SentenceSpan(0, len(sentence), 0)], pictures)
        return [each.text for each in found.passages]

    assert passages(Picture(None)) == [sentence] * names_it
    assert passages(Picture(None), Picture(None, label="2")) == []


def test_a_picture_that_nothing_names_has_the_text_that_leads_up_to_it():
    discussion = about(offset=TEXT.index("Water"))
    assert discussion.nearby
    assert [each.text for each in discussion.passages] == PARAGRAPHS[3:5]


def test_an_extracted_description_shares_only_what_was_seen():
    draft = draft_from_document(lines("110", "INLET", "9", "12a, 110"), about(label="2"))
    assert draft.seen == "Words in it: INLET\nNumerals in it: 9, 12a, 110"
    assert all(part in draft.text for part in ("a plan of its seat", draft.seen, "a seat 110 is annular"))
    assert question_for_review(draft, [], critical=True, review_critical=False) is None


@pytest.mark.parametrize(
    ("read", "critical", "review", "asked"),
    [
        ([], False, False, "WRITE_DESCRIPTION"),
        (lines("PUMP"), False, True, None),
        (lines("PUMP"), True, False, "WRITE_DESCRIPTION"),
        (lines("PVMP", "VALUE", "T4NK", confidence=0.65), False, False, "VERIFY_OCR"),
    ],
)
def test_what_is_in_doubt(read, critical, review, asked):
    found = question_for_review(
        draft_from_document(read, Discussion()), read, critical=critical, review_critical=review
    )
    assert (found and found.type) == asked


def test_a_figure_needs_no_text_about_it_but_must_be_legible():
    def asked(read, review_critical=False):
        draft = draft_from_document(read, Discussion())
        found = question_for_review(
            draft, read, critical=True, review_critical=review_critical, may_be_sparse=True
        )
        return found and found.type

    assert asked([]) is asked(lines("54", "35")) is None
    assert asked(lines("PVMP", "VALUE", "T4NK", confidence=0.65)) == "VERIFY_OCR"
    assert asked([], review_critical=True) == "APPROVE_CANONICALIZATION"


def test_a_models_numerals_and_words_need_a_source():
    parts = [("110", "Seats"), ("7", "inlet"), ("114", "gasket")]
    structure = Structure(
        kind="section",
        summary="Something rather like a doughnut 116, 2.5 times as wide as high.",
        parts=[{"numeral": numeral, "name": name} for numeral, name in parts],
        connections=[],
        words=["INLET"],
        confidence=1,
    )
    draft = draft_from_llm(structure, lines("INLET", "7"), TEXT)
    assert set(draft.unsupported) == {"114", "116", "gasket"}
    assert draft.confidence == round(0.85**3, 3)


def test_corrected_lines_keep_their_boxes():
    read = lines("PVMP", "104", "TANK")
    corrected = corrected_lines(read, "PUMP\n104\n\nTANK\nDRAIN")
    assert [(line.text, line.confidence) for line in corrected] == [
        (t, 1) for t in ("PUMP", "104", "TANK", "DRAIN")
    ]
    assert [line.box for line in corrected] == [*(line.box for line in read), Box(0, 0, 1, 1)]
