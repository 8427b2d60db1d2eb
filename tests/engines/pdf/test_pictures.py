import io
import random
from pathlib import Path

import pymupdf
import pytest
from PIL import Image

from engines.pdf import count_pages, cut_pictures, read_pages

FIXTURES = Path(__file__).parents[2] / "fixtures"
TEXT = "The pump is shown below."


def cut(press):
    path = press.save()
    return [
        picture for page in read_pages(path, 1, count_pages(path)) for picture in cut_pictures(path, page)
    ]


def pixels(picture):
    return Image.open(io.BytesIO(picture.png)).convert("RGB")


def test_a_raster_keeps_its_own_pixels_wherever_it_is_placed(press):
    chance, diagram = random.Random(1), press.diagram()
    for _ in range(12):
        x, y, width = chance.uniform(10, 150), chance.uniform(140, 500), chance.uniform(60, 440)
        press.page(TEXT).insert_image((x, y, x + width, y + width), stream=press.png(diagram))
    assert [pixels(picture) == diagram for picture in cut(press)] == [True] * 12


@pytest.mark.parametrize(("rotation", "turned"), [(90, 0), (0, 90), (180, 270)])
def test_a_picture_is_as_upright_as_the_writing_beside_it(press, rotation, turned):
    page = press.page()
    page.insert_text((100, 600), TEXT, rotate=90)
    page.insert_image((200, 200, 400, 600), stream=press.png(press.diagram()), rotate=90)
    page.insert_text((415, 600), "Figure 1. The pump", rotate=90)
    page.set_rotation(rotation)
    [picture] = cut(press)
    assert (pixels(picture), picture.turned, picture.caption) == (
        press.diagram(),
        turned,
        "Figure 1. The pump",
    )


def test_a_picture_has_its_page_box_and_caption(press):
    press.page(TEXT)
    page = press.page(TEXT)
    page.insert_image((72, 200, 372.5, 353.5), stream=press.png(press.diagram()))
    page.insert_text((72, 370), "Figure 2. The pump and its tank.")
    page.insert_text((72, 384), "The tank is round.")
    [picture] = cut(press)
    assert (picture.page, picture.caption) == (2, "Figure 2. The pump and its tank.")
    assert picture.box == pytest.approx((72 / 612, 200 / 792, 372.5 / 612, 353.5 / 792), abs=1e-4)


def test_strips_are_joined(press):
    diagram = press.diagram().crop((0, 0, 600, 300))
    for x, y in ((72, 200), (131.37, 333.21)):
        page = press.page(TEXT)
        for row in range(0, 300, 20):
            strip = press.png(diagram.crop((0, row, 600, row + 20)))
            page.insert_image((x, y + row / 2, x + 300, y + row / 2 + 10), stream=strip)
    first, second = map(pixels, cut(press))
    assert first.size == (600, 300)
    assert first == second


def test_what_is_drawn_over_a_picture_is_part_of_it(press):
    page = press.page(TEXT)
    page.insert_image((72, 200, 372.5, 353.5), stream=press.png(press.diagram()))
    page.draw_rect((90, 230, 200, 280), fill=(0, 0, 0))
    [picture] = cut(press)
    assert pixels(picture).crop((50, 80, 240, 150)).getcolors() == [(190 * 70, (0, 0, 0))]


def test_a_picture_that_cannot_be_decoded_fails_alone(press):
    page = press.page(TEXT)
    broken = page.insert_image((72, 150, 372, 300), stream=press.png(press.diagram("TANK")))
    page.insert_image((72, 400, 372, 550), stream=press.png(press.diagram()))
    press.document.update_stream(broken, b"not a JPEG", compress=False)
    press.document.xref_set_key(broken, "Filter", "/DCTDecode")
    first, second = cut(press)
    assert (first.png, "could not be decoded" in first.problem) == (None, True)
    assert pixels(second) == press.diagram()


def test_a_huge_raster_is_scaled_down(press):
    huge = Image.new("1", (6000, 5000), 1)
    huge.paste(0, (1000, 1000, 3000, 3000))
    press.page(TEXT).insert_image(pymupdf.Rect(72, 200, 372, 450), stream=press.png(huge))
    assert [pixels(picture).size for picture in cut(press)] == [(3000, 2500)]


def test_a_sheet_gives_the_same_pixels_under_another_header(press):
    for header, x in (("Sheet 1 of 2   US 9,876,543 B2", 100), ("Sheet 7 of 19   US 2020/0123456 A1", 133.3)):
        press.page(header, top=60).insert_image((x, 2 * x, 500, 500), stream=press.png(press.diagram()))
    assert [pixels(picture) for picture in cut(press)] == [press.diagram()] * 2


def test_a_picture_alone_on_its_page_is_cut_whole(press):
    pictures = [
        press.diagram(),
        Image.linear_gradient("L").point(lambda grey: 230 + grey // 10).convert("RGB"),
    ]
    for picture in pictures:
        press.page().insert_image((100, 200, 500, 500), stream=press.png(picture))
    assert [pixels(picture) for picture in cut(press)] == pictures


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
