"""Scanned pages that plain OCR would misread."""

import numpy as np
import pymupdf
import pytest

from domain.documents.content import FORMULA_MARK, LineRole, PageKind
from engines.ocr.page.ink import find_ink

LINES = ("The prototype pump ran for six hundred hours", "without a seal failure, and stayed cool.")


def texts(page):
    return tuple(line.text for line in page.lines)


def turned_box(rect, turn):
    x0, y0, x1, y1 = rect.x0 / 612, rect.y0 / 792, rect.x1 / 612, rect.y1 / 792
    for _ in range(turn // 90):
        x0, y0, x1, y1 = 1 - y1, x0, 1 - y0, x1
    return x0, y0, x1, y1


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
def test_a_turned_scan_is_read_with_its_words_where_they_show(pdf, turn):
    page = pdf.page(*LINES)
    [word] = page.search_for("pump")
    pdf.scan(page).set_rotation(turn)
    reading = pdf.read()
    assert (reading.turned, texts(reading)) == (-turn % 360, LINES)
    start, end, box, confidence = reading.lines[0].words[2]
    assert (LINES[0][start:end], confidence > 0.9) == ("pump", True)
    assert box == pytest.approx(turned_box(word, turn), abs=0.007)


def test_a_stamp_over_the_writing_is_read_apart_from_it(pdf):
    scan = pdf.scan(pdf.page(*LINES, *LINES[:1], top=70))
    scan.insert_text((80, 68), "CONFIDENTIAL", fontsize=16)
    page = pdf.read()
    assert (texts(page)[:2], [line.text for line in page.margins]) == (LINES, ["CONFIDENTIAL"])


def test_blank_pages_and_sheets_keep_their_stamps(pdf):
    for page in (pdf.page, pdf.sheet):
        pdf.scan(page()).insert_text((450, 770), "ABC-0004417")
    blank, sheet = pdf.read(1), pdf.read(2)
    assert (blank.kind, sheet.kind) == (PageKind.BLANK, PageKind.DRAWING)
    assert blank.margins[0].text == sheet.margins[0].text == "ABC-0004417"
    assert "Sheet 1 of 2" in sheet.margins[1].text
    assert sheet.pictures[0].y1 < 0.8


@pytest.mark.parametrize("layered", [False, True])
def test_struck_words_on_a_scan_are_left_out(pdf, layered):
    lines = ("a cap joined by a threaded collar bayonet coupling; and", "a rigid straw that is long")
    page = pdf.page(*lines)
    for words, y in (("threaded collar", 117.3), ("bayonet", 121.3), ("a rigid straw that is long", 132.3)):
        [box] = page.search_for(words)
        page.draw_line((box.x0, y), (box.x1, y), width=0.6)
    scan = pdf.scan(page)
    if layered:
        scan.insert_text((72, 120), lines, fontsize=11, fontname="tiro", lineheight=15 / 11, render_mode=3)
    assert texts(pdf.read()) == ("a cap joined by a bayonet coupling; and",)


def test_a_suspect_in_a_published_patents_layer_is_read_from_the_ink_and_a_misprint_stays(pdf):
    printed = ("US 9,876,543 B2", "", "The pump ran for six hundred hours at the factroy", LINES[1])
    scan = pdf.scan(pdf.page(*printed, top=60))
    hidden = [line.replace("hundred", "hundrcd").replace("failure,", "failure.") for line in printed]
    scan.insert_text((72, 60), hidden, fontsize=11, fontname="tiro", lineheight=15 / 11, render_mode=3)
    assert texts(pdf.read())[-2:] == printed[2:]


def test_exponents_on_a_scan_keep_their_level(pdf):
    page = pdf.page(LINES[0], top=105)
    pdf.formula(page, "about 10^{6} cells in H_{2}O at 48° bind the V_{H} chain, as shown")
    pdf.scan(page)
    assert texts(pdf.read())[1] == "about 10⁶ cells in H₂O at 48° bind the V_(H) chain, as shown"


def test_a_fraction_on_a_scan_is_a_formula(pdf):
    page = pdf.page(LINES[0], "", "", "", LINES[1])
    for point, text in (((150, 152), "r ="), ((172, 145), "a + b"), ((178, 160), "2c")):
        page.insert_text(point, text, fontsize=11, fontname="tiro")
    page.draw_line((170, 149), (197, 149), width=0.5)
    pdf.scan(page)
    reading = pdf.read()
    assert texts(reading) == (LINES[0], FORMULA_MARK, LINES[1])
    assert reading.lines[1].role is LineRole.FORMULA
    assert reading.lines[1].box == pytest.approx((150 / 612, 137 / 792, 197 / 612, 160 / 792), abs=0.005)


def test_a_bold_heading_on_a_scan_is_known(pdf):
    page = pdf.page(*LINES)
    page.insert_text((72, 100), "Summary", fontname="tibo", fontsize=11)
    pdf.scan(page)
    assert [line.bold for line in pdf.read().lines] == [True, False, False]


@pytest.mark.parametrize(
    "lines",
    [
        ("传感器取得关于用户的影像，", "处理器判断用户是否移动。"),
        ("センサは対象者の活動量を測定し、", "異変を通知する技術が知られている", "。"),
    ],
    ids=["Chinese", "Japanese"],
)
def test_chinese_and_japanese_scans_are_read(pdf, lines):
    page = pdf.page()
    writer = pymupdf.TextWriter(page.rect)
    for n, line in enumerate(lines):
        writer.append((72, 120 + 22 * n), line, font=pymupdf.Font("cjk"), fontsize=12)
    writer.write_text(page)
    pdf.scan(page)
    assert [text.replace(",", "，") for text in texts(pdf.read())] == list(lines)


def test_a_table_printed_sideways_under_an_upright_head_is_read(pdf):
    page = pdf.page()
    for point, text in (((280, 50), "9,876,543"), ((180, 68), "83"), ((425, 68), "84")):
        page.insert_text(point, text, fontname="tiro")
    page.insert_text((200, 600), LINES, fontname="tiro", rotate=90)
    pdf.scan(page)
    reading = pdf.read()
    assert (reading.turned, texts(reading)) == (90, LINES)
    assert [line.text for line in reading.margins] == ["9,876,543", "83", "84"]
    assert reading.margins[0].box.y1 < 0.1


def test_the_cells_of_a_scanned_table_do_not_run_together(pdf):
    page = pdf.page(*LINES)
    rows = [(f"47.{n}4", f"0.2{n}", f"98{n}") for n in range(3)]
    for row, cells in enumerate(rows):
        for left, right, x, text in zip((72, 160, 184), (160, 184, 300), (133, 162, 186), cells, strict=True):
            page.draw_rect((left, 160 + 16 * row, right, 176 + 16 * row), width=0.6)
            page.insert_text((x, 172 + 16 * row), text, fontname="tiro")
    pdf.scan(page)
    assert texts(pdf.read())[2:] == tuple("\t".join(cells) for cells in rows)


def test_a_hidden_layer_is_not_believed_about_a_micrometre(pdf):
    page = pdf.page()
    writer = pymupdf.TextWriter(page.rect)
    writer.append((72, 120), "a gap of about 5 μm is left between them", font=pymupdf.Font("tiro"))
    writer.write_text(page)
    hidden = "a gap of about 5 pm is left between them"
    pdf.scan(page).insert_text((72, 120), hidden, fontname="tiro", render_mode=3)
    assert texts(pdf.read()) == ("a gap of about 5 μm is left between them",)


def test_the_stars_that_end_a_patent_are_stars(pdf):
    page = pdf.page(*LINES)
    page.insert_text((200, 170), "*     *     *     *     *", fontsize=14, fontname="tiro")
    pdf.scan(page)
    assert texts(pdf.read())[-1].replace("\t", " ") == "* * * * *"


def test_small_letters_set_the_scale_of_a_page_that_is_mostly_capitals(pdf):
    capitals = ["G08B 21/0476 (2013.01); A61B 2503/08 PUMP WITH A SEAL"] * 4
    picture = pdf.page(*capitals, *LINES).get_pixmap(dpi=300, colorspace=pymupdf.csGRAY).pil_image()
    assert find_ink(np.asarray(picture)).writing.unit == pytest.approx(0.46 * 11 * 300 / 72, abs=2)


def test_chinese_characters_are_not_taken_for_a_fraction(pdf):
    page = pdf.page()
    for n in range(3):
        page.insert_text(
            (72, 120 + 30 * n),
            "前記第１の活動量および前記第２の活動量が第１の条件を満たす",
            fontname="japan",
            fontsize=13,
        )
    pdf.scan(page)
    assert ["活動量" in text for text in texts(pdf.read())] == [True] * 3
