"""Typeset pages whose text layer differs from what they show."""

import pymupdf
import pytest
from PIL import Image, ImageDraw, ImageFont

from domain.documents.content import FORMULA_MARK, LineRole, ReadMethod
from domain.text.normalisation import normalise

CLAIM = "a cap joined by a threaded collar bayonet coupling; and"


def texts(page):
    return [line.text for line in page.lines]


def equation(text="E = a + b / c"):
    image = Image.new("L", (400, 80), 255)
    ImageDraw.Draw(image).text((10, 10), text, font=ImageFont.load_default(52))
    return image


def test_words_have_their_offsets_boxes_and_type(pdf):
    page = pdf.page("The valve opens.")
    page.insert_text((72, 200), "SUMMARY", fontname="tibo", fontsize=14)
    plain, heading = pdf.read().lines
    assert [plain.text[word.start : word.end] for word in plain.words] == ["The", "valve", "opens."]
    x0, y0, x1, y1 = page.search_for("valve")[0]
    assert plain.words[1].box == pytest.approx((x0 / 612, y0 / 792, x1 / 612, y1 / 792), abs=0.003)
    assert [(line.size, line.bold) for line in (plain, heading)] == [(11, False), (14, True)]


def test_line_numbers_column_numbers_and_the_running_head_are_margins(pdf):
    pdf.columns()
    page = pdf.read()
    assert sorted(line.text for line in page.margins) == ["10", "3", "4", "5", "9,876,543"]
    five = next(line for line in page.margins if line.text == "5")
    assert five.box.y1 == pytest.approx(page.lines[4].box.y1, abs=0.002)


@pytest.mark.parametrize("how", ["line", "double line", "thin box", "annotation"])
def test_struck_words_are_left_out_and_underlined_ones_stay(pdf, how):
    page = pdf.page(CLAIM)
    [gone], [added] = page.search_for("threaded collar"), page.search_for("bayonet")
    page.draw_line((added.x0, 121.3), (added.x1, 121.3), width=0.6)
    if how == "annotation":
        page.add_strikeout_annot(gone)
    elif how == "thin box":
        page.draw_rect((gone.x0, 116.6, gone.x1, 117.2), color=None, fill=(1, 0, 0))
    else:
        for y in (117,) if how == "line" else (116, 118):
            page.draw_line((gone.x0, y), (gone.x1, y), width=0.6)
    assert texts(pdf.read()) == ["a cap joined by a bayonet coupling; and"]


def test_a_struck_ending_leaves_its_word_and_punctuation(pdf):
    page = pdf.page("two rails, and a hinge")
    [ending] = page.search_for("s")
    page.draw_line((ending.x0, 117), (ending.x1, 117))
    assert texts(pdf.read()) == ["two rail, and a hinge"]


def test_a_line_that_only_crosses_a_label_strikes_nothing(pdf):
    pdf.page("The limit is reached.", "Yes").draw_line((30, 132), (400, 132))
    assert texts(pdf.read()) == ["The limit is reached.", "Yes"]


def test_exponents_and_subscripts_keep_their_level(pdf):
    pdf.formula(pdf.page(), "about 10^{-6} mol of H_{2}O at V_{out} on the 3^{rd} day, x^{n+1}")
    assert texts(pdf.read()) == ["about 10⁻⁶ mol of H₂O at V_(out) on the 3rd day, x^(n+1)"]


def test_small_capitals_are_no_subscripts(pdf):
    page = pdf.page("S")
    page.insert_text((78.2, 120), "UMMARY", fontname="tiro", fontsize=8)
    assert texts(pdf.read()) == ["SUMMARY"]


@pytest.mark.parametrize("shift", [(0.3, 0), (0.6, 0.6), (0, 0)])
def test_overprinted_bold_is_read_once(pdf, shift):
    page = pdf.page("All 1100 fillers fall", "and so on")
    page.insert_text((72 + shift[0], 120 + shift[1]), "All 1100 fillers fall", fontname="tiro", fontsize=11)
    assert texts(pdf.read()) == ["All 1100 fillers fall", "and so on"]


@pytest.mark.parametrize("code", [0x6D, 0xF06D, 0x3BC])
def test_a_micrometre_in_the_symbol_font_is_no_millimetre(pdf, code):
    page = pdf.page("a gap of 5")
    page.insert_text((121, 120), "m", fontname="symb", fontsize=11)
    page.insert_text((127.4, 120), "m", fontname="tiro", fontsize=11)
    pdf.remap_characters(page, "Symbol", {"m": chr(code)})
    assert texts(pdf.read()) == ["a gap of 5 μm"]


def test_ligatures_are_spelled_and_a_soft_hyphen_only_ends_a_line(pdf):
    page = pdf.page("a #ne semi~con~", "ductor")
    pdf.remap_characters(page, "Times", {"#": "\ufb01", "~": "\xad"})
    lines = pdf.read().lines
    assert [line.text for line in lines] == ["a fine semicon\xad", "ductor"]
    assert all(normalise(line.text) == line.text for line in lines)


def test_a_character_that_its_font_does_not_name_is_read_from_the_page(pdf):
    pdf.remap_characters(pdf.page("the hinge joins two rails together"), "Times", {"j": "\ue001"})
    assert texts(pdf.read()) == ["the hinge joins two rails together"]


@pytest.mark.parametrize("shift", [-29, 0xE000], ids=["other letters", "no letters"])
def test_a_font_that_names_the_wrong_characters_is_not_believed(pdf, shift):
    line = "examiner maintains rejection over folding ladder"
    pdf.remap_characters(pdf.page(line), "Times", {c: chr(ord(c) + shift) for c in set(line) - {" "}})
    page = pdf.read()
    assert (page.method, texts(page)) == (ReadMethod.OCR, [line])


def test_dot_leaders_and_part_numbers_are_not_taken_for_garbling(pdf):
    pdf.page(*(f"ESP{n}-X2/B {'.' * 90} {n}" for n in range(5)))
    assert pdf.read().method is ReadMethod.TEXT_LAYER


def test_a_ruled_table_keeps_its_empty_cells_and_its_prose_whole(pdf):
    page = pdf.page("The limits follow.")
    prose = ["a heater warms the cell before", "any current flows through it"]
    cells = [[["Cell"], ["Limit"], ["Note"]], [["Iron"], [], ["cold"]], [["1[a]"], prose, ["see", "above"]]]
    for row, contents in enumerate(cells):
        for column, lines in enumerate(contents):
            x, y = 72 + 150 * column, 150 + 32 * row
            page.draw_rect((x, y, x + 150, y + 32))
            page.insert_text((x + 4, y + 13), lines, fontname="tiro", fontsize=10)
    reading = pdf.read()
    assert texts(reading)[1:] == ["Cell\tLimit\tNote", "Iron\t\tcold", f"1[a]\t{' '.join(prose)}\tsee above"]
    assert [line.role is LineRole.TABLE_ROW for line in reading.lines] == [False, True, True, True]


def test_numbered_paragraphs_are_no_table(pdf):
    page = pdf.page(*(f"[000{n}]" for n in range(4)))
    page.insert_text((130, 120), ["The valve opens."] * 4, fontname="tiro", fontsize=11, lineheight=15 / 11)
    assert {line.role for line in pdf.read().lines} == {LineRole.PROSE}


def test_a_formula_that_is_a_picture_keeps_its_place_in_a_claim(pdf):
    page = pdf.page("1. A pump whose energy is", "", "", "where a is the lift.")
    page.insert_image((200, 128, 320, 152), stream=pdf.png(equation()))
    reading = pdf.read()
    assert texts(reading) == ["1. A pump whose energy is", FORMULA_MARK, "where a is the lift."]
    assert (reading.lines[1].role, reading.pictures) == (LineRole.FORMULA, ())
    assert reading.lines[1].box == pytest.approx((200 / 612, 128 / 792, 320 / 612, 152 / 792), abs=1e-3)


def test_a_formula_within_a_line_splits_it(pdf):
    page = pdf.page("so that")
    page.insert_image((106, 110, 166, 122), stream=pdf.png(equation()))
    page.insert_text((170, 120), "at all times.", fontname="tiro", fontsize=11)
    assert texts(pdf.read()) == ["so that", FORMULA_MARK, "at all times."]


def test_a_structure_that_a_claim_introduces_is_a_formula(pdf):
    page = pdf.page("1. A compound of formula (I):")
    page.insert_image((100, 140, 400, 290), stream=pdf.png(pdf.picture()))
    assert texts(pdf.read())[1:] == [FORMULA_MARK]


def test_sideways_writing_is_turned_and_keeps_its_boxes(pdf):
    page = pdf.page()
    page.insert_text((100, 700), ["The first stage", "fills the tank."], rotate=90)
    reading = pdf.read()
    assert (reading.turned, texts(reading)) == (90, ["The first stage", "fills the tank."])
    x0, y0, x1, y1 = page.search_for("first")[0]
    assert reading.lines[0].words[1].box == pytest.approx((x0 / 612, y0 / 792, x1 / 612, y1 / 792), abs=0.003)


def test_a_front_page_is_read_masthead_first_and_then_by_columns(pdf):
    left = [
        "(54) VALVE WITH A TIMER",
        "(71) Applicant: A small firm",
        "of some town or other (US)",
        "(21) No.: 16/000,001",
        "(22) Filed: March 3, 2020",
    ]
    right = ["(51) Int. Cl.", "F16K 31/02", "(52) U.S. Cl.", "CPC F16K 31/02", "(56) References"]
    page = pdf.page()
    page.insert_text((120, 60), "(12) United States Patent", fontsize=16)
    page.insert_text((320, 60), "(10) Patent No.: US 9,876,543 B2")
    for lines, x in ((left, 170), (right, 320)):
        page.insert_text(pymupdf.Point(x, 110), lines, fontsize=10)
    assert texts(pdf.read()) == [
        "(12) United States Patent",
        "(10) Patent No.: US 9,876,543 B2",
        *left,
        *right,
    ]


def test_a_space_that_is_drawn_over_a_word_does_not_split_it(pdf):
    page = pdf.page("Order the board POE-ISO-")
    end = 72 + pymupdf.get_text_length("Order the board POE-ISO-", "tiro", 11)
    page.insert_text((72, 120), " ", fontsize=11, fontname="tiro")
    page.insert_text((end - 2.75, 120), " 16MB from us.", fontsize=11, fontname="tiro")
    assert [line.text for line in pdf.read().lines] == ["Order the board POE-ISO-16MB from us."]
