"""Figure detection on pages of text: what is a figure, and what is not."""

import io
import math
import textwrap

import pymupdf
import pytest
from PIL import Image

from domain.documents.content import PageKind
from engines.pdf import cut_pictures, read_pages

PROSE = textwrap.wrap(
    "The controller samples the pressure in the upper chamber twice a second and opens the pilot port "
    "whenever the reading falls below the limit that the installer has set on the dial, so that the valve "
    "closes slowly and the pipes do not knock.",
    96,
)


@pytest.fixture
def page(pdf):
    """Return a page with room for a figure between two paragraphs."""
    page = pdf.page(*PROSE)
    page.insert_text((72, 480), PROSE, fontsize=11, fontname="tiro")
    return page


def found(pdf):
    path = pdf.save()
    [reading] = read_pages(path, 1, 1)
    return [line.text for line in reading.lines], cut_pictures(path, reading)


def corners(picture):
    return pymupdf.Rect(picture.box) * pymupdf.Matrix(612, 792)


def label(page, x, y, text, **options):
    page.insert_text((x, y), text, **{"fontsize": 9} | options)


def arrow(page, x0, y0, x1, y1):
    across, down = pymupdf.Point(x1 - x0, y1 - y0).unit * 3
    back = pymupdf.Point(x1 - 2 * across, y1 - 2 * down)
    page.draw_line((x0, y0), (x1, y1))
    page.draw_polyline([(x1, y1), back + (down, -across), back - (down, -across)], fill=0, closePath=True)  # noqa: RUF005


def blocks(page, x=100, link=lambda page, *ends: page.draw_line(ends[:2], ends[2:]), count=3):
    words = ["PUMP", "TANK", "DRAIN"][:count]
    for n, word in enumerate(words):
        page.draw_rect((x + 110 * n, 250, x + 80 + 110 * n, 300))
        label(page, x + 20 + 110 * n, 278, word)
        if n:
            link(page, x - 30 + 110 * n, 275, x + 110 * n, 275)
    return words


def loose_arrows(page):
    return blocks(page, link=lambda page, x0, y0, x1, y1: arrow(page, x0 + 4, y0, x1 - 4, y1))


def wordy_flowchart(page):
    words = [f"Measure the pressure in chamber {n} and compare it with the limit" for n in range(4)]
    for n, text in enumerate(words):
        page.draw_rect((140, 190 + 60 * n, 460, 225 + 60 * n), radius=0.2)
        label(page, 150, 211 + 60 * n, text, fontsize=10)
        if n:
            arrow(page, 300, 165 + 60 * n, 300, 190 + 60 * n)
    return words


def axes(page):
    page.draw_polyline([(160, 220), (160, 400), (440, 400)], closePath=False)
    for n in range(4):
        label(page, 142, 403 - 55 * n, f"{10 * n}")
    label(page, 132, 340, "Flow", rotate=90)
    label(page, 280, 416, "Hours")
    return ["0", "10", "20", "30", "Flow", "Hours"]


def bar_chart(page):
    for n, height in enumerate((60, 150, 110, 30)):
        page.draw_rect((180 + 60 * n, 400 - height, 215 + 60 * n, 400), color=None, fill=(0.2, 0.4, 0.8))
    return axes(page)


def line_chart(page):
    page.draw_polyline([(170 + 5 * n, 310 + 60 * math.sin(n / 6)) for n in range(50)], closePath=False)
    return axes(page)


def scatter_plot(page):
    for n in range(30):
        page.draw_circle((175 + 8 * n, 380 - 4 * n - 17 * (n % 3)), 2, fill=0)
    return axes(page)


def schematic(page):
    page.draw_polyline([(250, 240), (180, 240), (180, 295)], closePath=False)
    page.draw_polyline([(250 + 5 * n, 240 + (0, 4, 0, -4)[n % 4]) for n in range(9)], closePath=False)
    page.draw_polyline([(290, 240), (380, 240), (380, 350), (180, 350), (180, 301)], closePath=False)
    page.draw_line((168, 295), (192, 295))
    page.draw_line((174, 301), (186, 301))
    label(page, 262, 230, "R1")
    label(page, 148, 301, "9 V")
    return ["R1", "9 V"]


@pytest.mark.parametrize(
    "draw", [blocks, loose_arrows, wordy_flowchart, bar_chart, line_chart, scatter_plot, schematic]
)
def test_a_drawing_is_cut_with_its_words_which_leave_the_text(pdf, page, draw):
    words = draw(page)
    lines, [picture] = found(pdf)
    assert lines == PROSE * 2
    assert sorted(line.text for line in picture.lines) == sorted(words)
    assert all(corners(picture).contains(path["rect"]) for path in page.get_drawings())


def cells(page, **paint):
    for row in range(4):
        for column in range(3):
            x, y = 72 + 140 * column, 220 + 24 * row
            page.draw_rect((x, y, x + 140, y + 24), **paint)
            label(page, x + 6, y + 16, f"Cell {row}{column}")


def shaded_table(page):
    cells(page, color=None, fill=(0.8, 0.9, 1))


def table_with_a_split_corner(page):
    cells(page)
    page.draw_line((72, 220), (212, 244))
    page.draw_polyline([(440, 255), (444, 260), (452, 249)], closePath=False)


def text_box(page):
    page.draw_rect((66, 220, 540, 290), radius=0.15, fill=(1, 1, 0.8))
    label(page, 80, 240, PROSE, fontsize=10)


def form(page):
    for n in range(6):
        label(page, 72, 222 + 30 * n, f"Field {n}")
        page.draw_rect((130, 208 + 30 * n, 300 + 20 * n, 228 + 30 * n))
        page.draw_circle((450, 218 + 30 * n), 5)


def root_of_a_fraction(page):
    page.draw_polyline([(250, 270), (254, 267), (260, 285), (267, 250), (330, 250)], closePath=False)
    page.draw_line((270, 268), (328, 268))
    label(page, 275, 264, "2 g h + v", fontsize=11)
    label(page, 280, 281, "1 + k L", fontsize=11)


def header_and_footer(page):
    page.draw_rect((30, 30, 582, 762))
    page.draw_line((30, 80), (582, 80))
    page.draw_circle((60, 55), 20, fill=(1, 0, 0))
    page.draw_line((72, 122), (300, 122))


def redactions(page):
    for n, width in enumerate((400, 310, 120)):
        page.draw_rect((72, 220 + 15 * n, 72 + width, 232 + 15 * n), color=None, fill=0)


def watermark(page):
    page.draw_circle((300, 330), 230, color=None, fill=(0.9, 0.9, 0.9))


def clipped_away(page):
    page.draw_circle((300, 300), 80)
    [*_, last] = page.get_contents()
    page.parent.update_stream(last, b"q 0 0 9 9 re W n " + page.parent.xref_stream(last) + b" Q")


@pytest.mark.parametrize(
    "draw",
    [
        cells,
        shaded_table,
        table_with_a_split_corner,
        text_box,
        form,
        root_of_a_fraction,
        header_and_footer,
        redactions,
        watermark,
        clipped_away,
    ],
)
def test_what_rules_or_shades_the_text_is_no_figure(pdf, page, draw):
    draw(page)
    assert found(pdf)[1] == []


def test_a_page_border_does_not_join_the_figure_in_it(pdf, page):
    header_and_footer(page)
    blocks(page)
    _, [picture] = found(pdf)
    assert tuple(corners(picture)) == pytest.approx((100, 250, 400, 300), abs=5)


def test_drawings_abreast_are_parted_by_their_captions(pdf, page):
    for n, x in enumerate((100, 305), 1):
        blocks(page, x, count=2)
        label(page, x + 40, 318, f"Figure {n}. Stage {n}")
    assert [it.caption for it in found(pdf)[1]] == ["Figure 1. Stage 1", "Figure 2. Stage 2"]


def test_a_drawing_that_lies_on_its_side_is_turned(pdf, page):
    for n, word in enumerate(["PUMP", "TANK", "DRAIN"]):
        page.draw_oval((250, 370 - 85 * n, 300, 440 - 85 * n))
        label(page, 278, 420 - 85 * n, word, rotate=90)
    _, [picture] = found(pdf)
    assert (picture.turned, [line.text for line in picture.lines]) == (90, ["PUMP", "TANK", "DRAIN"])
    assert Image.open(io.BytesIO(picture.png)).width > 1000


def test_a_patent_specification_gains_no_figure(pdf):
    pdf.columns().draw_circle((180, 400), 60)
    assert found(pdf)[1] == []


def test_a_page_of_very_many_paths_is_one_figure(pdf, page):
    strokes = (
        f"{100 + n % 100 * 4} {340 + n // 100 * 4} m {103 + n % 100 * 4} {343 + n // 100 * 4} l S"
        for n in range(5000)
    )
    page.draw_line((100, 452), (101, 452))
    pdf.document.update_stream(page.get_contents()[-1], " ".join(strokes).encode())
    assert len(found(pdf)[1]) == 1


def raster(pdf, page, box=(200, 220, 400, 322)):
    page.insert_image(box, stream=pdf.png(pdf.picture()), keep_proportion=False)


def test_a_raster_is_cut_with_its_callouts(pdf, page):
    raster(pdf, page)
    arrow(page, 450, 250, 380, 270)
    page.draw_line((160, 290), (220, 290))
    label(page, 454, 252, "Tank")
    label(page, 130, 293, "Pump")
    lines, [picture] = found(pdf)
    assert (lines, picture.lines) == (PROSE * 2, None)
    assert tuple(corners(picture)) == pytest.approx((130, 220, 474, 322), abs=5)


def test_a_frame_and_a_heading_are_no_part_of_a_raster(pdf, page):
    raster(pdf, page)
    page.draw_rect((196, 216, 404, 326))
    label(page, 200, 210, "Front view")
    label(page, 200, 342, "Figure 1")
    lines, [picture] = found(pdf)
    assert "Front view" in lines
    assert Image.open(io.BytesIO(picture.png)).tobytes() == pdf.picture().tobytes()


def test_a_cropped_raster_is_only_what_shows(pdf, page):
    raster(pdf, page, (100, 100, 500, 500))
    [*_, last] = page.get_contents()
    pdf.document.update_stream(last, b"q 200 400 150 100 re W n " + pdf.document.xref_stream(last) + b" Q")
    assert [tuple(corners(it)) for it in found(pdf)[1]] == [pytest.approx((200, 292, 350, 392), abs=0.1)]


def test_a_raster_under_the_text_is_no_figure(pdf, page):
    pale = pdf.picture().point(lambda tone: 230 + tone // 10)
    page.insert_image((100, 100, 500, 520), stream=pdf.png(pale), keep_proportion=False, overlay=False)
    assert found(pdf) == (PROSE * 2, [])


@pytest.mark.parametrize(
    ("place", "lines", "caption"),
    [
        (
            (200, 338),
            ["Fig. 2. The pump, with its lid and its hand-", "le removed."],
            "Fig. 2. The pump, with its lid and its handle removed.",
        ),
        ((200, 200), ["Figure 2", "The pump"], "Figure 2 The pump"),
        ((412, 280), ["Photo 2: The", "pump"], "Photo 2: The pump"),
        ((262, 336), ["The pump, opened"], "The pump, opened"),
        ((72, 338), ["Figure 2 shows the pump, with its lid and its handle removed."], None),
        ((72, 338), ["Remove the lid."], None),
    ],
    ids=["below", "above", "beside", "unnumbered", "a reference", "the body"],
)
def test_captions(pdf, page, place, lines, caption):
    raster(pdf, page)
    label(page, *place, lines)
    assert [it.caption for it in found(pdf)[1]] == [caption]


def test_captions_above_are_not_given_to_the_picture_before(pdf, page):
    for n, y in enumerate((190, 315), 1):
        label(page, 200, y, f"Figure {n}")
        raster(pdf, page, (200, y + 10, 400, y + 112))
    assert [it.caption for it in found(pdf)[1]] == ["Figure 1", "Figure 2"]


def test_a_figure_on_a_scanned_page_is_cut_and_its_words_stay_out(pdf):
    short = [line[:48] for line in PROSE[:2]]
    page = pdf.page(*short * 3)
    page.insert_text((72, 480), short * 2, fontsize=11, fontname="tiro")
    blocks(page)
    label(page, 180, 325, "Figure 3. The water's path")
    page.draw_bezier((80, 590), (140, 520), (60, 620), (190, 560))  # A signature.
    pdf.scan(page)
    lines, [picture] = found(pdf)
    assert not any("TANK" in line for line in lines)
    assert picture.caption == "Figure 3. The water's path"
    assert tuple(corners(picture)) == pytest.approx((100, 250, 400, 300), abs=15)


def test_a_front_page_has_one_picture_with_its_numerals(pdf):
    fields = ["(12) United States Patent", "", "", "", "(54) IRRIGATION VALVE", "(21) Appl. No.: 16/000,001"]
    page = pdf.page(*fields, PROSE[0], "20 Claims, 3 Drawing Sheets", top=90)
    for n in range(30):
        page.draw_rect((350 + 5 * n, 30, 351 + 5 * n + n % 3, 60), fill=0)
    blocks(page)
    page.draw_circle((250, 440), 40)
    label(page, 420, 240, "102")
    pdf.scan(page)
    path = pdf.save()
    [reading] = read_pages(path, 1, 1)
    [picture] = cut_pictures(path, reading)
    assert reading.kind is PageKind.FRONT
    assert tuple(corners(picture)) == pytest.approx((100, 233, 435, 480), abs=7)
