import io
from functools import cache

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from domain.documents.content import Box, OcrName, Picture
from engines.figures.sheets import cut_sheet, labels
from engines.figures.sheets.cutting import cut
from engines.figures.sheets.label_parsing import parse_label
from engines.layout.boxes import as_boxes
from engines.ocr import Reading, load_engine

WIDTH, HEIGHT = 850, 1100


class Drawing:
    """A synthetic sheet that is also an OCR engine: it returns its own text boxes, as detection is slow."""

    def __init__(self, size=(WIDTH, HEIGHT)):
        self.image = Image.new("RGB", size, "white")
        self.pen = ImageDraw.Draw(self.image)
        self.written = []

    def write(self, text, x, y, size=20, detected=True):
        font = ImageFont.load_default(size)
        self.pen.text((x, y), text, "black", font)
        x0, y0, x1, y1 = self.pen.textbbox((x, y), text, font)
        self.written += [(x0 - 5, y0 - 5, x1 + 5, y1 + 5)] * detected
        return self

    def box(self, *corners, fill=None):
        self.pen.rectangle(corners, fill, "black", 2)
        return self

    def part(self, numeral, x0, y0, x1, y1):
        self.pen.line((x1, y0 + 20, x1 + 30, y0 + 12), "black", 2)
        return self.box(x0, y0, x1, y1).write(numeral, x1 + 35, y0)

    def find_text(self, image):
        return as_boxes(self.written)

    def read_line(self, image, squeeze=1.0):
        return load_engine(OcrName.RAPIDOCR).read_line(image, squeeze)

    def read_options(self, image, squeeze=1.0):
        return load_engine(OcrName.RAPIDOCR).read_options(image, squeeze)

    def cut(self):
        return cut(sheet_of(self.image), [], self)


def sheet_of(image, box=None):
    buffer = io.BytesIO()
    image.save(buffer, "PNG", compress_level=1)
    return Picture(buffer.getvalue(), 3, box or Box(0, 0, 1, 1))


def opened(picture):
    return Image.open(io.BytesIO(picture.png))


def ink(image):
    return int((np.asarray(image.convert("L")) < 128).sum())


def contents(pictures):
    return {picture.label: sorted(line.text for line in picture.lines) for picture in pictures}


@cache
def two_figures():
    """Return a sheet with two figures. The first is in two parts, and its label is nearer to the second."""
    drawing = (
        Drawing().part("12", 200, 150, 600, 250).part("14", 200, 320, 600, 420).write("FIG. 1", 350, 490, 32)
    )
    return drawing.part("26", 200, 550, 600, 850).write("FIG. 2A", 350, 900, 32)


def test_a_sheet_is_cut_into_whole_figures():
    drawing = two_figures()
    figures = cut_sheet(sheet_of(drawing.image), ["1", "2A"], OcrName.RAPIDOCR)
    assert contents(figures) == {"1": ["12", "14"], "2A": ["26"]}
    assert sum(ink(opened(figure)) for figure in figures) == ink(drawing.image)
    assert [(figure.page, figure.turned, opened(figure).mode) for figure in figures] == [(3, 0, "L")] * 2


@pytest.mark.parametrize("turn", [90, 270])
def test_a_sideways_sheet_gives_the_same_figures_upright(turn):
    upright = two_figures().cut()
    sideways = two_figures().image.rotate(turn, expand=True)
    figures = cut_sheet(sheet_of(sideways), [], OcrName.RAPIDOCR)
    assert contents(figures) == contents(upright)
    for figure, expected in zip(figures, upright, strict=True):
        assert (figure.turned, figure.png, figure.label_boxes) == (turn, expected.png, expected.label_boxes)
        on_page = sideways.crop(tuple(np.array(figure.box) * np.tile(sideways.size, 2)))
        assert ink(on_page) == ink(opened(figure))


def test_boxes_are_on_the_page_and_in_the_picture():
    drawing = two_figures()
    _, figure = cut(sheet_of(drawing.image, Box(0.1, 0.2, 0.9, 1.0)), [], drawing)
    assert figure.box[:2] == pytest.approx((0.1 + 0.8 * 200 / WIDTH, 0.2 + 0.8 * 550 / HEIGHT), abs=0.01)
    assert figure.label_boxes[0].y0 > 0.85
    assert figure.lines[0].box.x0 > 0.85


def test_labels_may_stand_above_and_be_missed_by_the_detector():
    drawing = Drawing().write("Fig. 4", 100, 100, 32).part("12", 100, 180, 600, 400)
    drawing.write("Fig. 3", 100, 430, 32, detected=False).part("26", 100, 530, 600, 850)
    figures = drawing.cut()
    assert contents(figures) == {"3": ["26"], "4": ["12"]}
    assert [figure.label for figure in figures] == ["3", "4"]


def test_a_neighbour_that_reaches_into_the_box_is_whitened():
    drawing = Drawing().box(100, 150, 700, 300).box(100, 300, 250, 800).write("FIG. 1", 120, 830, 32)
    alone = ink(drawing.image)
    drawing.box(420, 450, 680, 700).write("FIG. 2", 500, 730, 32)
    assert ink(opened(drawing.cut()[0])) == alone


def test_furniture_is_left_out():
    drawing = Drawing().part("12", 200, 250, 600, 600).write("FIG. 1", 350, 650, 32)
    alone = ink(drawing.image)
    drawing.box(40, 40, 810, 1060).write("2/7", 410, 80).write("SUBSTITUTE SHEET (RULE 26)", 80, 1010)
    drawing.write("INVENTOR.", 620, 860).write("Ada Lovelace", 580, 895, 26)
    drawing.pen.arc((570, 920, 770, 960), 0, 200, "black", 2)
    [figure] = drawing.cut()
    assert (contents([figure]), ink(opened(figure))) == ({"1": ["12"]}, alone)


def test_an_early_header_signatures_and_the_marks_of_the_scan_are_left_out():
    drawing = Drawing().part("12", 200, 300, 600, 820).write("Fig. 1", 350, 250, 32)
    [alone] = drawing.cut()
    drawing.write("(No Model.)", 110, 110).write("A. LOVELACE.", 350, 125).write("ADDING ENGINE.", 340, 155)
    drawing.write("No. 123,456.", 110, 190).write("Patented May 1, 1888.", 500, 190)
    drawing.write("Witnesses:", 120, 840).write("Charles Babbage", 120, 870, 26)
    drawing.write("Inventor:", 600, 840).write("Ada Lovelace", 560, 870, 26).write("T 2306", 720, 500)
    drawing.pen.ellipse((30, 300, 70, 340), "black")
    drawing.pen.line((780, 600, 782, 800), "black", 2)
    drawing.pen.ellipse((100, 600, 108, 608), "black")
    [figure] = drawing.cut()
    assert (figure.png, figure.lines) == (alone.png, alone.lines)


def test_a_date_in_a_drawing_is_no_header_and_a_witness_in_one_is_no_signature():
    drawing = (
        Drawing().box(100, 100, 700, 600).write("Filed May 1, 1958", 300, 150).write("Witness", 350, 850)
    )
    [figure] = drawing.write("FIG. 1", 350, 950, 32).cut()
    assert ink(opened(figure)) == ink(drawing.image)


def test_a_broken_line_that_leads_away_stays_in_its_figure():
    drawing = Drawing().box(100, 300, 300, 500)
    for x in range(306, 600, 14):
        drawing.pen.line((x, 400, x + 6, 400), "black", 2)
    assert ink(opened(drawing.cut()[0])) == ink(drawing.image)


def test_labels_beside_their_figures_are_paired_over_the_whole_sheet():
    drawing = Drawing().part("12", 60, 200, 220, 400).write("FIG. 1", 345, 290, 32)
    drawing.part("26", 450, 200, 600, 400).write("FIG. 2", 710, 290, 32)
    assert contents(drawing.cut()) == {"1": ["12"], "2": ["26"]}


def test_figures_that_touch_at_a_line_are_parted():
    drawing = Drawing().part("12", 200, 200, 600, 480).part("26", 200, 520, 600, 800)
    drawing.pen.line((300, 480, 300, 520), "black", 2)
    figures = drawing.write("FIG. 1", 350, 130, 32).write("FIG. 2", 350, 850, 32).cut()
    assert contents(figures) == {"1": ["12"], "2": ["26"]}
    assert sum(ink(opened(figure)) for figure in figures) == ink(drawing.image)


def test_a_box_that_a_person_drew_is_one_figure_with_all_its_ink():
    drawing = two_figures()
    [figure] = cut(sheet_of(drawing.image), ["2A"], drawing, is_one_figure=True)
    assert (figure.label, ink(opened(figure))) == ("2A", ink(drawing.image))


def test_a_block_named_inventory_is_no_signature():
    drawing = (
        Drawing().part("12", 200, 250, 600, 600).write("INVENTORY", 350, 850).write("FIG. 1", 350, 950, 32)
    )
    assert contents(drawing.cut()) == {"1": ["12", "INVENTORY"]}


def test_mentions_of_other_figures_are_no_labels():
    drawing = Drawing().box(300, 200, 500, 300).write("FIG. 6", 350, 230, 32)
    drawing.write("FROM", 100, 465, 32).write("FIG. 4", 100, 500, 32).box(250, 450, 650, 700)
    [figure] = drawing.write("FIG. 5", 350, 800, 32).cut()
    assert figure.label == "5"
    assert ink(opened(figure)) == ink(drawing.image)


def test_a_name_in_a_key_to_other_sheets_is_no_label(monkeypatch):
    drawing = Drawing().write("FIG. 6", 200, 200, 32).box(300, 300, 500, 400).write("FIG. 6B", 330, 335, 32)

    def search_that_takes_in_the_side(components, *_):
        box = np.array([295.0, 340, 450, 370])
        return [labels.Label(("6B",), 0.95, box, components.within(box), 0)]

    monkeypatch.setattr(labels, "_search", search_that_takes_in_the_side)
    assert [figure.label for figure in drawing.cut()] == ["6"]


def test_a_table_above_the_signature_stays_and_a_misread_header_goes():
    drawing = Drawing().part("12", 200, 250, 600, 600).write("FIG. 1", 350, 650, 32)
    for row, value in enumerate(("11.25", "16.55", "1.6201", "60.4")):
        drawing.write("n =", 420, 745 + 35 * row).write(value, 490, 745 + 35 * row)
    alone = ink(drawing.image)
    drawing.write("Inventor:", 600, 885).write("Ada Lovelace", 560, 920, 26)
    drawing.write("Filed July", 300, 150).write("3 Shdets-Sheet 3", 560, 150)
    assert ink(opened(drawing.cut()[0])) == alone


def test_lettering_goes_with_its_lead_line_or_its_row_and_not_with_the_nearest_ink():
    drawing = Drawing().box(100, 100, 700, 200).write("FIG. 1", 350, 40, 32)
    drawing.write("V1", 225, 235).write("V2", 300, 235).write("V3", 500, 235).box(300, 265, 540, 400)
    drawing.write("FIG. 2", 580, 300, 32).write("SPRING", 130, 455).box(100, 479, 700, 800)
    drawing.pen.line((206, 456, 300, 400), "black", 2)
    figures = drawing.write("FIG. 3", 350, 850, 32).cut()
    assert contents(figures) == {"1": [], "2": ["SPRING", "V1", "V2", "V3"], "3": []}


def test_a_title_is_not_taken_into_the_label():
    drawing = Drawing().box(200, 250, 600, 600).write("Fig. 7 DATA PATH", 250, 650, 32)
    assert contents(drawing.cut()) == {"7": ["DATA PATH"]}


def test_figures_that_share_a_side_are_not_cut_into_fragments():
    drawing = Drawing().part("12", 200, 200, 600, 500).part("26", 200, 500, 600, 800)
    [figure] = drawing.write("FIG. 1", 350, 130, 32).write("FIG. 2", 350, 850, 32).cut()
    assert ink(opened(figure)) == ink(drawing.image)


def test_a_sheet_without_labels_stays_whole_and_keeps_its_colour():
    [figure] = Drawing().box(100, 100, 300, 300, fill="red").box(500, 700, 700, 900).cut()
    assert (figure.label, figure.lines, figure.problem, opened(figure).mode) == (None, (), None, "RGB")


def test_dust_does_not_widen_a_figure():
    drawing = Drawing().box(300, 300, 500, 500)
    [clean] = drawing.cut()
    drawing.pen.point([(20, 30), (800, 1000)], "black")
    assert drawing.cut()[0].box == clean.box


def test_noise_is_cut_in_bounded_time():
    drawing = Drawing().write("FIG. 1", 350, 30, 32).write("FIG. 2", 350, 1040, 32)
    noise = np.random.default_rng(0).random((900, WIDTH)) > 0.03
    drawing.image.paste(Image.fromarray(noise), (0, 100))
    assert 1 <= len(drawing.cut()) <= 2


@pytest.mark.parametrize(
    ("sheet", "problem"),
    [
        (sheet_of(Image.new("L", (300, 400), 255)), "is blank"),
        (sheet_of(Image.new("L", (1, 1), 0)), "is blank"),
        (sheet_of(Image.new("1", (8000, 8000), 1)), "pixels"),
        (Picture(sheet_of(two_figures().image).png[:300], 3), "corrupt"),
        (Picture(None, 3, problem="It could not be decoded."), "could not be decoded"),
    ],
    ids=["white", "one pixel", "huge", "cut short", "undecoded"],
)
def test_a_bad_sheet_is_one_picture_with_a_problem(sheet, problem):
    [picture] = cut(sheet, [], Drawing())
    assert picture.page == 3
    assert problem in picture.problem


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("FIG. 2A", "2A"),
        ("Fig_3", "3"),
        ("FIG_4_", "4"),
        ("F I G. 1 2", "12"),
        ("FIG-I", "1"),
        ("FIG. 3A-1", "3A-1"),
        ("Figure 4(b)", "4B"),
        ("FIG. 10 (PRIOR ART)", "10"),
        ("FIG. 3(Cont.)", "3"),
        ("Fig. 34 A", "34A"),
        ("FIG. 5-1", "5-1"),
        ("图4A", "4A"),
        ("[図１]", "1"),
        ("第2図", "2"),
        ("FIGS", None),
        ("FIGS. 1-3", None),
        ("F163", None),
        ("E16-2", None),
        ("JIG 12", None),
        ("(FIG. 2)", None),
        ("FIGHT 2", None),
        ("图像", None),
    ],
)
def test_a_label_is_parsed(text, label):
    found = parse_label(Reading(text, 1.0))
    assert (found.label if found else None) == label
