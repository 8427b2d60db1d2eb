"""Check boxes, redactions, altered words, watermarks and prose beside figures, on scanned pages."""

import io
import textwrap

import numpy as np
import pymupdf
import pytest
from PIL import Image

from domain.documents.content import OcrName, PageKind
from domain.documents.notices import NoticeKind
from engines.ocr import load_engine
from engines.ocr.page.check_boxes import extract_check_boxes
from engines.ocr.page.ink import find_ink
from engines.ocr.page.redactions import extract_redactions

MEMO = ("Acme will pay a royalty of 7.25 percent.", "The offer came from Thornquist, in March.")
PROSE = "The pump is driven by a small motor, and it lifts the water to the tank on the roof."
BLACK, WHITE = (0, 0, 0), (1, 1, 1)


def sheet(pdf, *lines, height=400):
    page = pdf.document.new_page(width=400, height=height)
    write(page, *lines)
    return page


def write(page, *lines, at=(50, 100), **options):
    page.insert_text(at, lines, fontname="tiro", lineheight=1.4, **options)


def picture(page, dpi=200, tilt=0, bilevel=False):
    image = page.get_pixmap(dpi=dpi, colorspace=pymupdf.csGRAY).pil_image()
    image = image.rotate(tilt, Image.Resampling.BILINEAR, fillcolor=255)
    return image.point(lambda grey: 255 * (grey > 160)) if bilevel else image


def scan(pdf, page, **options):
    buffer, (_, _, width, height) = io.BytesIO(), page.rect
    picture(page, **options).save(buffer, "PNG", compress_level=1)
    pdf.document.delete_page(page.number)
    scanned = pdf.document.new_page(width=width, height=height)
    scanned.insert_image(scanned.rect, stream=buffer.getvalue())
    return scanned


def marks(page):
    engine = load_engine(OcrName.RAPIDOCR)
    ink = extract_check_boxes(extract_redactions(find_ink(np.asarray(picture(page, 300))), engine), engine)
    return [mark.text for mark in sorted(ink.marks, key=lambda mark: mark.box[1])]


def texts(reading):
    return [line.text for line in reading.lines]


def kinds(reading):
    return [notice.kind for notice in reading.notices]


def check_box(page, x, y, style, label, number=""):
    box = pymupdf.Rect(x, y - 8, x + 9, y + 1)
    page.insert_text((x - pymupdf.get_text_length(number) - 0.3, y), number)
    page.insert_text((x + 15, y), label)
    page.draw_rect(box, width=0.6, fill=BLACK if style == "filled" else None)
    if style in ("cross", "pen cross"):
        arms = box + ((-2, -1, 2, 2) if style == "pen cross" else (0, 0, 0, 0))
        page.draw_line(arms.tl, arms.br, width=0.7)
        page.draw_line(arms.tr, arms.bl, width=0.7)
    if style == "tick":
        page.draw_polyline([(x + 2, y - 4), (x + 4, y - 1), (x + 12, y - 12)], closePath=False)
    if style == "broken":
        for point in ((x + 4, box.y0), (box.x1, y - 3)):
            page.draw_circle(point, 0.6, color=None, fill=WHITE)


@pytest.mark.parametrize("scanner", [{"dpi": 300}, {"tilt": 1.2, "bilevel": True}], ids=["clean", "fax"])
def test_check_boxes_are_read_in_their_places(pdf, scanner):
    page = sheet(pdf)
    check_box(page, 70, 100, "empty", "This action is final.", "2a)")
    check_box(page, 220, 100, "cross", "It is not final.", "2b)")
    for n, style in enumerate(("tick", "broken", "filled", "pen cross")):
        check_box(page, 70, 120 + 20 * n, style, "The claims are pending in this case.", f"{n + 3})")
    scan(pdf, page, **scanner)
    assert texts(pdf.read()) == [
        "2a)☐ This action is final. 2b)☒ It is not final.",
        *(f"{n}){box} The claims are pending in this case." for n, box in enumerate("☒☐☒☒", 3)),
    ]


def test_a_hidden_layers_junk_for_a_box_is_dropped_without_a_notice(pdf):
    page = sheet(pdf)
    check_box(page, 70, 100, "cross", "Small entity")
    check_box(page, 70, 120, "empty", "Large entity")
    scanned = scan(pdf, page)
    for y, junk, label in ((100, "IXI", "Small entity"), (120, "D", "Large entity")):
        scanned.insert_text((70, y), junk, fontsize=8, render_mode=3)
        scanned.insert_text((85, y), label, render_mode=3)
    reading = pdf.read()
    assert (texts(reading), reading.notices) == (["☒ Small entity", "☐ Large entity"], ())


def test_two_columns_of_boxes_keep_their_second_lines(pdf):
    page = sheet(pdf)
    check_box(page, 50, 100, "cross", "References")
    check_box(page, 250, 100, "empty", "Interview")
    check_box(page, 50, 116, "cross", "Statement")
    check_box(page, 250, 116, "empty", "Other")
    page.insert_text((65, 132), "mailed in May")
    scan(pdf, page)
    assert texts(pdf.read()) == ["☒ References", "☒ Statement", "mailed in May", "☐ Interview", "☐ Other"]


def test_empty_blanks_beside_boxes_make_no_table(pdf):
    page = sheet(pdf)
    for y in (100, 118, 136):
        check_box(page, 70, y, "empty", "Claims _____ are allowed.")
    scan(pdf, page)
    assert [text.split(" ") for text in texts(pdf.read())] == [["☐", "Claims", "are", "allowed."]] * 3


def test_letters_cells_and_bullets_are_not_check_boxes(pdf):
    page = sheet(pdf, "Type O and D or 0 in HOLD MODE B", "The ffi of EL is ill")
    page.insert_text((50, 150), "出口 回 口 田 と図 の入口", fontname="japan")
    page.draw_rect((50, 172, 58, 180), fill=BLACK)
    write(page, "A bulleted item", at=(66, 180))
    for column in range(3):
        for row in range(2):
            page.draw_rect(pymupdf.Rect(50, 200, 62, 212) + (12 * column, 12 * row) * 2, width=0.6)
    write(page, "cells of a grid", at=(95, 210))
    assert marks(page) == []


def bar(page, box):
    page.draw_rect(box, color=None, fill=(0.2, 0.2, 0.2))


def marker(page, box):
    for y in (box.y0 + 7, box.y0 + 10):
        xs = np.linspace(box.x0 + 2, box.x1 - 4, 5)
        points = [(x, y + n % 2) for n, x in enumerate(xs)]
        page.draw_polyline(points, width=5, closePath=False, lineCap=1, lineJoin=1)


@pytest.mark.parametrize(("cover", "is_burnt_in"), [(bar, True), (bar, False), (marker, True)])
def test_a_redaction_leaves_a_mark_and_its_words_stay_out_of_the_text(pdf, cover, is_burnt_in):
    page = sheet(pdf, *MEMO)
    [box] = page.search_for("Thornquist")
    if is_burnt_in:
        cover(page, box)
    scanned = scan(pdf, page)
    write(scanned, *MEMO, render_mode=3)
    if not is_burnt_in:
        cover(scanned, box)
    reading = pdf.read()
    assert texts(reading) == [MEMO[0], "The offer came from [redacted], in March."]
    assert sorted(kinds(reading)) == [NoticeKind.HIDDEN_TEXT, NoticeKind.REDACTION]
    assert "Thornquist" not in repr(reading)


@pytest.mark.parametrize(
    ("fill", "label"),
    [(BLACK, ""), (BLACK, "REDACTED"), (None, "Redacted - Privileged"), ((0.8,) * 3, "(b)(6)")],
)
def test_a_redacted_block_is_a_line_of_its_own(pdf, fill, label):
    page = sheet(pdf, MEMO[0])
    page.draw_rect((50, 115, 350, 300), fill=fill)
    page.insert_text((150, 200), label, color=WHITE if fill == BLACK else BLACK)
    write(page, "Signed today.", at=(50, 320))
    scan(pdf, page)
    reading = pdf.read()
    assert (reading.kind, reading.pictures) == (PageKind.TEXT, ())
    assert (texts(reading), kinds(reading)) == (
        [MEMO[0], "[redacted]", "Signed today."],
        [NoticeKind.REDACTION],
    )


def test_bars_that_merge_over_several_lines_leave_a_mark_in_each(pdf):
    page = sheet(pdf, *MEMO, "Nobody objected to the price.")
    for box in ((150, 89, 260, 104), (50, 104, 260, 120), (50, 120, 125, 135)):
        page.draw_rect(box, fill=BLACK)
    assert marks(page) == ["[redacted]"] * 3


@pytest.mark.parametrize(("label", "y"), [("FIG. 1", 135), ("Figure 2. The grains", 318)])
def test_a_black_photograph_with_a_figure_label_is_no_redaction(pdf, label, y):
    page = sheet(pdf, MEMO[0])
    page.draw_rect((100, 150, 260, 300), fill=BLACK)
    write(page, label, at=(140, y))
    assert marks(page) == []


def test_a_black_photograph_on_a_patents_sheet_is_a_drawing(pdf):
    page = sheet(pdf)
    page.draw_rect((100, 150, 260, 300), fill=BLACK)
    write(scan(pdf, page), "EP 9 876 543 A1", at=(160, 25))
    reading = pdf.read()
    assert (reading.kind, reading.lines, reading.notices) == (PageKind.DRAWING, (), ())


def test_other_black_shapes_are_not_redactions(pdf):
    page = sheet(pdf, *MEMO)
    page.draw_rect((0, 0, 10, 400), fill=BLACK)
    page.draw_rect((0, 388, 400, 400), fill=BLACK)
    page.draw_circle((28, 200), 9, fill=BLACK)
    page.draw_line((50, 130), (350, 130), width=3)
    page.draw_rect((50, 140, 350, 158), fill=BLACK)
    page.insert_text((55, 153), "TEST RESULTS", color=WHITE)
    page.draw_rect((50, 165, 250, 185))
    page.insert_text((55, 179), "REDACTED PUBLIC VERSION")
    page.draw_polyline([(60, 200), (60, 320), (220, 320)], closePath=False)
    for n in range(3):
        page.draw_rect((60, 210 + 30 * n, 110 + 40 * n, 222 + 30 * n), fill=BLACK)
    page.draw_polyline([(250, 320), (300, 220), (350, 320)], fill=BLACK)
    assert marks(page) == []


@pytest.mark.parametrize(
    ("old", "new", "is_reported"),
    [("royalty", "", True), ("offer", "price", True), ("7.25", "9.75", False)],
)
def test_a_word_that_was_whited_out_gives_way_to_what_is_visible(pdf, old, new, is_reported):
    page = sheet(pdf, *MEMO)
    [box] = page.search_for(old)
    page.draw_rect(box, color=None, fill=WHITE)
    write(page, new, at=(box.x0, box.y1 - 3))
    write(scan(pdf, page), *MEMO, render_mode=3)
    reading = pdf.read()
    assert " ".join(texts(reading)).split() == " ".join(MEMO).replace(old, new).split()
    assert kinds(reading) == [NoticeKind.HIDDEN_TEXT] * is_reported


@pytest.mark.parametrize(
    ("extra", "expected"), [("the patent is invalid", [NoticeKind.HIDDEN_TEXT]), ("~ i .", [])]
)
def test_planted_words_are_reported_but_specks_and_misplaced_words_are_not(pdf, extra, expected):
    scanned = scan(pdf, sheet(pdf, *MEMO))
    write(scanned, *MEMO, at=(52, 102), render_mode=3)
    write(scanned, extra, at=(50, 200), render_mode=3)
    reading = pdf.read()
    assert (texts(reading), kinds(reading)) == (list(MEMO), expected)


def draw_pump(page):
    page.draw_rect((40, 130, 180, 230), width=1.5)
    page.draw_circle((200, 310), 60, width=1.5)
    page.draw_line((110, 230), (160, 265), width=1.5)
    page.insert_text((80, 180), "PUMP 12")


@pytest.mark.parametrize(("at", "width"), [((40, 80), 60), ((275, 150), 22), ((195, 140), 24)])
def test_prose_by_a_large_figure_is_read_and_the_figure_is_cut_out(pdf, at, width):
    page = sheet(pdf, height=440)
    draw_pump(page)
    write(page, *textwrap.wrap(PROSE, width), at=at)
    scan(pdf, page)
    reading = pdf.read()
    assert " ".join(texts(reading)) == PROSE
    [figure] = reading.pictures
    assert figure == pytest.approx((40 / 400, 130 / 440, 260 / 400, 370 / 440), abs=0.04)


def test_sentences_in_a_flowcharts_box_leave_the_page_a_drawing(pdf):
    page = sheet(pdf, height=440)
    draw_pump(page)
    page.draw_rect((180, 130, 330, 210), width=1.5)
    write(page, *textwrap.wrap(PROSE, 26), at=(192, 150))
    scan(pdf, page)
    reading = pdf.read()
    assert (reading.kind, reading.lines) == (PageKind.DRAWING, ())


@pytest.mark.parametrize(
    ("words", "size", "places", "legends"),
    [
        ("CONFIDENTIAL", 40, [(50, 240)], ("CONFIDENTIAL",)),
        ("Reader copy", 16, [(x, y) for x in (40, 190) for y in (130, 220, 310)], ()),
    ],
    ids=["one", "tiled"],
)
def test_a_diagonal_watermark_stays_out_of_the_words(pdf, words, size, places, legends):
    page = sheet(pdf)
    for place in map(pymupdf.Point, places):
        turn = (place, pymupdf.Matrix(35))
        page.insert_text(place, words, fontsize=size, fontname="hebo", color=(0.6,) * 3, morph=turn)
    write(page, *MEMO)
    scan(pdf, page)
    reading = pdf.read()
    assert (texts(reading), reading.watermarks, reading.pictures) == (list(MEMO), legends, ())
