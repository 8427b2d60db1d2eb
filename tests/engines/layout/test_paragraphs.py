from dataclasses import replace

import pytest

from domain.documents.content import REDACTION_MARK, Box, Word
from engines.layout import assemble
from engines.layout.speech import is_testimony
from tests.support.legal_pages import prose
from tests.support.readings import FULL, blocks, column, reading


def paragraphs(*texts):
    return blocks(assemble([reading(1, column(*texts, top=0.86 - 0.0126 * len(texts)))]))


@pytest.mark.parametrize(("pitch", "indent", "gap"), [(27.6, 6, 0), (20.7, 0, 20.7), (24, 0, 12)])
def test_double_spaced_lines_join_on_a_page_that_is_mostly_single_spaced(sheets, pitch, indent, gap):
    texts = [prose("pump", 4), prose("valve", 3), prose("motor", 8), prose("burner", 8), prose("filter", 3)]
    y = 80
    sheets.sheet()
    for text in texts:
        if "motor" in text or "burner" in text:
            y = sheets.paragraphs(110, y, [text], 13.8, 70, indent=0) + 13.8
        else:
            y = sheets.paragraphs(72, y, [text], pitch, 88, indent=indent) + gap
    assert sheets.read().blocks == texts


@pytest.mark.parametrize("start", ["☐ Claims", "☒ claims", "2a) ☒ This", "10)☐ The", "b. ☐ Some"])
def test_a_check_box_starts_a_block(start):
    assert paragraphs(FULL, f"{start} stand.") == [FULL, f"{start} stand."]


@pytest.mark.parametrize("label", ["MR. SMITH:", "THE WITNESS:", "JUSTICE KAGAN:", "Q."])
def test_a_speaker_starts_a_block_even_after_a_full_line(label):
    assert paragraphs(f"{FULL[:58]} --", f"{label} No.") == [f"{FULL[:58]} --", f"{label} No."]


def test_an_initial_is_no_answer():
    assert len(paragraphs(f"Q. Is {FULL}"[:61], "A. Smith made?")) == 1


def test_a_typed_dash_at_the_end_of_a_line_stays_whole():
    assert paragraphs(f"{FULL[:58]} -\xad", "the arm") == [f"{FULL[:58]} -- the arm"]


def test_a_redaction_stays_in_its_sentence():
    assert paragraphs(FULL, f"{REDACTION_MARK} is lifted.") == [f"{FULL} {REDACTION_MARK} is lifted."]


def test_a_redaction_that_fills_a_line_stays_in_its_sentence():
    first, second, third = column(FULL, FULL, "is lifted.")
    mark = replace(second, text=REDACTION_MARK)
    assert blocks(assemble([reading(1, [first, mark, third])])) == [f"{FULL} {REDACTION_MARK} is lifted."]


def test_redactions_at_the_top_of_several_pages_are_no_running_head():
    pages = [reading(n, column(REDACTION_MARK, "", FULL, top=0.1)) for n in (1, 2, 3)]
    assert assemble(pages).text.count(REDACTION_MARK) == 3


def test_questions_and_answers_are_told_from_a_table_of_symbols():
    assert is_testimony(["Q What was your part in", "doing that?", "A None."])
    assert not is_testimony(["A Area of the seat.", "Q Flow through it.", "P Pressure."])


def test_a_forms_footer_does_not_run_on_to_the_next_page():
    *body, footer = column(FULL + ".", "Form 326 Summary", top=0.872)
    words = (Word(0, 8, Box(0.12, 0.88, 0.17, 0.89), 1), Word(9, 16, Box(0.44, 0.88, 0.49, 0.89), 1))
    footer = replace(footer, box=footer.box._replace(x1=0.49), words=words)
    pages = [reading(1, [*body, footer]), reading(2, column("The claims are rejected.", top=0.2))]
    assert blocks(assemble(pages))[-1] == "The claims are rejected."
