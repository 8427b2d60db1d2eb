import pickle
import random

import pymupdf
import pytest
from PIL import Image, ImageDraw

from domain.documents.content import PageKind, ReadMethod
from engines.layout import assemble
from engines.pdf import count_pages, read_pages
from engines.pdf.pages.patents import is_sheet_header

MEMO = (
    "The prototype pump ran for six hundred hours without a seal failure, and the shaft",
    "stayed cool after we replaced the bronze bushing 16 with a ceramic sleeve in May.",
    "The team agreed to show the sleeve to two customers at the spring trade fair, and",
    "drawings of the revised housing will be sent to the foundry in the following week.",
)


def read(pdf):
    path = pdf.save()
    return read_pages(path, 1, count_pages(path))


def texts(page):
    return tuple(line.text for line in page.lines)


def hide(page, lines):
    for n, line in enumerate(lines):
        page.insert_text((72, 120 + 15 * n), line, fontsize=11, fontname="tiro", render_mode=3)


def test_columns_are_read_in_turn_without_their_numbers(pdf):
    pdf.columns()
    [page] = read(pdf)
    assert (page.kind, page.method) == (PageKind.TEXT, ReadMethod.TEXT_LAYER)
    assert assemble([page]).text == pdf.column_text


def test_scanned_columns_read_the_same_though_skewed(pdf):
    pdf.scan(pdf.columns(), tilt=1.5)
    [page] = read(pdf)
    assert (page.kind, page.method, page.pictures) == (PageKind.TEXT, ReadMethod.OCR, ())
    assert sorted(line.text for line in page.margins) == ["10", "3", "4", "5", "9,876,543"]
    assert assemble([page]).text == pdf.column_text


def test_a_table_is_read_across(pdf):
    page = pdf.page()
    for n in range(8):
        page.insert_text((220, 200 + 15 * n), f"Inlet valve {n}")
        page.insert_text((320, 200 + 15 * n), f"opens at {n} bar")
    assert texts(read(pdf)[0]) == tuple(f"Inlet valve {n}\topens at {n} bar" for n in range(8))


def test_line_numbers_in_the_margin_stay_out(pdf):
    page = pdf.page(*MEMO * 4)
    for number in (5, 10, 15):
        page.insert_text((40, 105 + 15 * number), str(number), fontsize=9)
    assert texts(read(pdf)[0]) == MEMO * 4


def test_boxes_are_on_the_page_as_displayed(pdf):
    page = pdf.page()
    page.insert_text((100, 700), "Landscape heading", rotate=90, fontsize=12)
    page.set_rotation(90)
    [reading] = read(pdf)
    assert (reading.width, reading.height, texts(reading)) == (792, 612, ("Landscape heading",))
    assert reading.lines[0].box == pytest.approx((92 / 792, 87 / 612, 194 / 792, 104 / 612), abs=0.005)


def test_a_stamp_does_not_pass_for_the_text_of_a_scan(pdf):
    pdf.scan(pdf.page(*MEMO)).insert_text((450, 770), "ABC-0004417")
    [page] = read(pdf)
    assert (page.method, texts(page)) == (ReadMethod.OCR, MEMO)
    assert [line.text for line in page.margins] == ["ABC-0004417"]
    assert page.lines[0].box == pytest.approx((72 / 612, 112 / 792, 433 / 612, 122 / 792), abs=0.01)


def test_a_hidden_layer_is_used_and_the_line_that_it_lacks_is_read(pdf):
    hide(pdf.scan(pdf.page(*MEMO)), MEMO[:3])
    [page] = read(pdf)
    assert (page.method, texts(page)) == (ReadMethod.TEXT_LAYER, MEMO)


def test_a_hyphen_that_the_hidden_layer_dropped_is_restored(pdf):
    hide(pdf.scan(pdf.page(*MEMO, "It is a semi-", "conductor")), (*MEMO, "It is a semi", "conductor"))
    assert texts(read(pdf)[0])[-2:] == ("It is a semi-", "conductor")


@pytest.mark.parametrize(
    "errors", [{"failure": "?ailure", "16": "l6"}, {"cool": "coal", "two": "tow"}], ids=["plain", "plausible"]
)
def test_a_hidden_layer_with_errors_is_not_believed(pdf, errors):
    wrong = "\n".join(MEMO)
    for word, misread in errors.items():
        wrong = wrong.replace(word, misread)
    hide(pdf.scan(pdf.page(*MEMO)), wrong.splitlines())
    [page] = read(pdf)
    assert (page.method, texts(page)) == (ReadMethod.OCR, MEMO)


@pytest.mark.parametrize("scanned", [False, True])
def test_a_drawing_sheet_is_one_picture_without_its_header(pdf, scanned):
    sheet = pdf.sheet()
    if scanned:
        pdf.scan(sheet)
    [page] = read(pdf)
    assert (page.kind, page.lines) == (PageKind.DRAWING, ())
    assert page.pictures == (pytest.approx((150 / 612, 200 / 792, 450 / 612, 620 / 792), abs=0.015),)


def test_a_scanned_table_is_text_and_no_drawing(pdf):
    page = pdf.page(*(f"Sample {n} was annealed for {n} hours" for n in range(10, 24)), top=200)
    for n in range(8):
        page.draw_rect((66, 188.5 + 30 * n, 540, 218.5 + 30 * n))
    pdf.scan(page)
    [reading] = read(pdf)
    assert (reading.kind, reading.pictures) == (PageKind.TEXT, ())
    assert "Sample 17 was annealed for 17 hours" in texts(reading)


def test_a_front_page_is_known_by_its_field_codes(pdf):
    pdf.page("(12) United States Patent", "(54) IRRIGATION VALVE", "(21) Appl. No.: 16/000,001", top=60)
    assert read(pdf)[0].kind is PageKind.FRONT


def test_empty_pages_are_blank(pdf):
    pdf.page()
    pdf.scan(pdf.page())
    assert [(page.kind, page.problem) for page in read(pdf)] == [(PageKind.BLANK, None)] * 2


def test_a_page_that_cannot_be_decoded_is_reported_alone(pdf, capfd):
    pdf.page(*MEMO)
    [content] = pdf.page(*MEMO[:1]).get_contents()
    pdf.document.update_stream(content, b"not deflated at all", compress=False)
    pdf.document.xref_set_key(content, "Filter", "/FlateDecode")
    sound, damaged = read(pdf)
    assert (sound.problem, texts(sound)) == (None, MEMO)
    assert "damaged" in damaged.problem
    assert damaged.kind is not PageKind.BLANK
    assert capfd.readouterr() == ("", "")


def test_an_illegible_page_is_reported(pdf):
    chance, image = random.Random(1), Image.new("L", (1275, 1650), 255)
    for x in range(150, 500, 16):
        for y in range(200, 320, 30):
            points = [(x + chance.randrange(12), y + chance.randrange(16)) for _ in range(7)]
            ImageDraw.Draw(image).line(points, fill=0, width=2)
    pdf.page().insert_image(pymupdf.Rect(0, 0, 612, 792), stream=pdf.png(image))
    [page] = read(pdf)
    assert (page.lines, "could be read" in page.problem) == ((), True)


def test_results_do_not_depend_on_the_ranges(pdf):
    pdf.sheet()
    pdf.scan(pdf.page(MEMO[0][:30]))
    pdf.columns()
    path = pdf.save()
    apart = [read_pages(path, number, number)[0] for number in (3, 2, 1)]
    assert pickle.loads(pickle.dumps(read_pages(path, 1, 3))) == apart[::-1]


@pytest.mark.parametrize("header", ["Sheet 48 of 96", "Sheet 48 f 96", "Sheet 4 0f 9"])
def test_a_sheet_header_is_known_despite_an_ocr_slip(header):
    assert is_sheet_header([f"U.S. Patent May 2, 2001 {header}"])


@pytest.mark.parametrize("top", [50, 68, 81])
@pytest.mark.parametrize("last", ["to order more of them.", "Respectfully submitted", "42 mm"])
def test_a_last_line_alone_at_the_top_of_a_page_is_text_and_its_furniture_is_not(pdf, top, last):
    for number, lines in enumerate([MEMO[:2], MEMO[2:], [last]], 1):
        page = pdf.page(*lines, top=top)
        page.insert_text((72, 24), "Pump trial report")
        page.insert_text((300, 760), f"- {number} -")
        page.insert_text((450, 775), f"ABC-000441{number}")
    assert assemble(read(pdf)).text.split() == " ".join([*MEMO, last]).split()


def test_a_last_line_over_a_drawn_figure_is_text(pdf):
    page = pdf.page("to order more of them, as this shows.", top=81)
    page.draw_rect((150, 200, 450, 400), width=1.5)
    page.draw_circle((300, 420), 60, width=1.5)
    (reading,) = read(pdf)
    assert (assemble([reading]).text, len(reading.pictures)) == ("to order more of them, as this shows.", 1)


def test_a_last_line_inside_a_page_border_is_text(pdf):
    pdf.page("to order more of them.", top=81).draw_rect((24, 24, 588, 768))
    assert assemble(read(pdf)).text == "to order more of them."


def test_a_page_with_only_stamps_is_blank(pdf):
    page = pdf.page("Case 1:20-cv-00123 Document 45 Filed 03/03/20 Page 2 of 9", top=24)
    page.insert_text((72, 775), "HIGHLY CONFIDENTIAL")
    page.insert_text((300, 760), "2")
    page.insert_text((450, 775), "ABC-0004417")
    (reading,) = read(pdf)
    assert (reading.kind, len(reading.margins)) == (PageKind.BLANK, 4)


def test_column_numbers_over_a_listing_as_wide_as_the_page_are_not_text(pdf):
    rows = [
        f"Ser Val Lys Val Ser Cys Lys Ala Ser Gly Tyr Thr Phe Thr Ser Tyr Met His Trp {n}" for n in range(9)
    ]
    page = pdf.page(*rows)
    for point, text in (((270, 50), "US 9,876,543 B2"), ((180, 78), "65"), ((415, 78), "66")):
        page.insert_text(point, text, fontname="tiro")
    assert [line.text for line in pdf.read().lines] == rows
