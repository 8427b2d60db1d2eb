import io
import random
from pathlib import Path

import pymupdf
import pytest
from PIL import Image

from domain.documents.content import PageKind
from engines.pdf import count_pages, cut_pictures, read_pages

FIXTURES = Path(__file__).parents[2] / "fixtures"
TEXT = "The pump is shown below."


def cut(pdf):
    path = pdf.save()
    return [
        picture for page in read_pages(path, 1, count_pages(path)) for picture in cut_pictures(path, page)
    ]


def pixels(picture):
    return Image.open(io.BytesIO(picture.png)).convert("RGB")


def test_a_raster_keeps_its_own_pixels_wherever_it_is_placed(pdf):
    chance, diagram = random.Random(1), pdf.picture()
    for _ in range(12):
        x, y, width = chance.uniform(10, 150), chance.uniform(140, 500), chance.uniform(60, 440)
        pdf.page(TEXT).insert_image((x, y, x + width, y + width), stream=pdf.png(diagram))
    assert [pixels(picture) == diagram for picture in cut(pdf)] == [True] * 12


@pytest.mark.parametrize(("rotation", "turned"), [(90, 0), (0, 90), (180, 270)])
def test_a_picture_is_as_upright_as_the_writing_beside_it(pdf, rotation, turned):
    page = pdf.page()
    page.insert_text((100, 600), TEXT, rotate=90)
    page.insert_image((200, 200, 400, 600), stream=pdf.png(pdf.picture()), rotate=90)
    page.insert_text((415, 600), "Figure 1. The pump", rotate=90)
    page.set_rotation(rotation)
    [picture] = cut(pdf)
    assert (pixels(picture), picture.turned, picture.caption) == (
        pdf.picture(),
        turned,
        "Figure 1. The pump",
    )


def test_a_picture_has_its_page_box_and_caption(pdf):
    pdf.page(TEXT)
    page = pdf.page(TEXT)
    page.insert_image((72, 200, 372.5, 353.5), stream=pdf.png(pdf.picture()))
    page.insert_text((72, 370), "Figure 2. The pump and its tank.")
    page.insert_text((72, 384), "The tank is round.")
    [picture] = cut(pdf)
    assert (picture.page, picture.caption) == (2, "Figure 2. The pump and its tank.")
    assert picture.box == pytest.approx((72 / 612, 200 / 792, 372.5 / 612, 353.5 / 792), abs=1e-4)


def test_strips_are_joined(pdf):
    diagram = pdf.picture().crop((0, 0, 600, 300))
    for x, y in ((72, 200), (131.37, 333.21)):
        page = pdf.page(TEXT)
        for row in range(0, 300, 20):
            strip = pdf.png(diagram.crop((0, row, 600, row + 20)))
            page.insert_image((x, y + row / 2, x + 300, y + row / 2 + 10), stream=strip)
    first, second = map(pixels, cut(pdf))
    assert first.size == (600, 300)
    assert first == second


def test_what_is_drawn_over_a_picture_is_part_of_it(pdf):
    page = pdf.page(TEXT)
    page.insert_image((72, 200, 372.5, 353.5), stream=pdf.png(pdf.picture()))
    page.draw_rect((90, 230, 200, 280), fill=(0, 0, 0))
    [picture] = cut(pdf)
    assert pixels(picture).crop((50, 80, 240, 150)).getcolors() == [(190 * 70, (0, 0, 0))]


def test_a_picture_that_cannot_be_decoded_fails_alone(pdf):
    page = pdf.page(TEXT)
    broken = page.insert_image((72, 150, 372, 300), stream=pdf.png(pdf.picture("TANK")))
    page.insert_image((72, 400, 372, 550), stream=pdf.png(pdf.picture()))
    pdf.document.update_stream(broken, b"not a JPEG", compress=False)
    pdf.document.xref_set_key(broken, "Filter", "/DCTDecode")
    first, second = cut(pdf)
    assert (first.png, "could not be decoded" in first.problem) == (None, True)
    assert pixels(second) == pdf.picture()


def test_a_huge_raster_is_scaled_down(pdf):
    huge = Image.new("1", (6000, 5000), 1)
    huge.paste(0, (1000, 1000, 3000, 3000))
    pdf.page(TEXT).insert_image(pymupdf.Rect(72, 200, 372, 450), stream=pdf.png(huge))
    assert [pixels(picture).size for picture in cut(pdf)] == [(3000, 2500)]


def test_a_sheet_gives_the_same_pixels_under_another_header(pdf):
    for header, x in (("Sheet 1 of 2   US 9,876,543 B2", 100), ("Sheet 7 of 19   US 2020/0123456 A1", 133.3)):
        pdf.page(header, top=60).insert_image((x, 2 * x, 500, 500), stream=pdf.png(pdf.picture()))
    assert [pixels(picture) for picture in cut(pdf)] == [pdf.picture()] * 2


def test_a_picture_alone_on_its_page_is_cut_whole(pdf):
    pictures = [
        pdf.picture(),
        Image.linear_gradient("L").point(lambda grey: 230 + grey // 10).convert("RGB"),
    ]
    for picture in pictures:
        pdf.page().insert_image((100, 200, 500, 500), stream=pdf.png(picture))
    assert [pixels(picture) for picture in cut(pdf)] == pictures


def test_a_one_bit_stencil_is_black_on_white_and_no_formula():
    path = FIXTURES / "stencil.pdf"
    [picture] = cut_pictures(path, read_pages(path, 1, 1)[0])
    assert max(pixels(picture).getcolors())[1] == (255, 255, 255)


def test_a_drawn_flowchart_has_its_own_words_and_the_table_stays_text():
    path = FIXTURES / "flowchart.pdf"
    [page] = read_pages(path, 1, 1)
    [picture] = cut_pictures(path, page)
    texts = [line.text for line in page.lines]
    assert "Iron phosphate\t3.65 V\t2 degrees" in texts
    assert (sum("\t" in text for text in texts), "WARM CELL 504" in texts) == (4, False)
    assert picture.caption == "FIG. 5 Charging method"
    assert [line.text[-3:] for line in picture.lines] == ["502", "504", "506", "508"]
    assert (picture.lines[1].text, picture.lines[1].confidence) == ("WARM CELL 504", 1)
    assert picture.lines[1].box == pytest.approx((0.2, 0.34, 0.6, 0.4), abs=0.04)


def test_a_typeset_sheets_picture_holds_its_image_and_its_label(pdf):
    page = pdf.page("U.S. Patent        Mar. 3, 2020        Sheet 1 of 2        US 9,876,543 B2", top=60)
    page.insert_image((150, 200, 450, 353), stream=pdf.png(pdf.picture()))
    page.insert_text((270, 400), "FIG. 1", fontsize=20)
    reading = pdf.read()
    assert (reading.kind, reading.lines) == (PageKind.DRAWING, ())
    assert reading.pictures == (pytest.approx((150 / 612, 200 / 792, 450 / 612, 410 / 792), abs=0.005),)
