"""Labels that OCR does not spell out, on small made-up sheets."""

import numpy as np
import pymupdf
import pytest
from PIL import Image, ImageDraw, ImageFont

from domain.documents.content import Box, OcrName, PageKind, PageReading, Picture, ReadMethod
from engines.figures.extraction import recut_sheet
from engines.figures.sheets.components import Components
from engines.figures.sheets.labels import find_labels
from engines.figures.sheets.labels.decoding import score_labels, spot_prefix
from engines.figures.sheets.text_runs import TextRun
from engines.ocr import Reading, load_engine
from engines.ocr.lattice import as_lattice
from tests.support.files import png


class Lettering:
    """A part of a sheet whose unit is 14 pixels. Only text that is `detected` is among its runs."""

    def __init__(self):
        self.image = Image.new("L", (640, 420), 255)
        self.pen = ImageDraw.Draw(self.image)
        self.runs = []

    def write(self, text, x, y, size=36, detected=False):
        font = ImageFont.load_default(size)
        self.pen.text((x, y), text, 0, font)
        box = np.array(self.pen.textbbox((x, y), text, font), float) + np.array([-4, -4, 4, 4])
        self.runs += [TextRun(Reading(text, 1.0, (), (1.0,) * len(text)), box)] * detected
        return self

    def flourish(self, number, x, y):
        """Draw a word that reads like nothing, and a number."""
        t = np.linspace(0, 1, 120)
        self.pen.line(
            np.c_[x + 80 * t + 13 * np.sin(19 * t), y + 22 + 20 * np.sin(14 * t + 1)].ravel().tolist(), 0, 3
        )
        return self.write(number, x + 105, y)

    def labels(self, announced, turns=0):
        components = Components.find(np.ascontiguousarray(np.rot90(self.image, turns)), 14)
        found = find_labels(components, self.runs, announced.split(), load_engine(OcrName.RAPIDOCR))
        return sorted(label.candidates[0] for label in found)


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("EIO.16.", "16"),
        ("Tig:Z", "2"),
        ("xfig: 3ª", "3A"),
        ("9 Eig.17", "17"),
        ("Digure 4(b)", "4B"),
        ("Fig. IV.", "4"),
    ],
)
def test_a_misread_label_is_decoded(text, label):
    lattice = as_lattice(Reading(text, 1.0))
    prefix = spot_prefix(lattice)
    scores = score_labels(lattice, prefix.last, [])
    assert (prefix.likelihood > 0.03, max(scores, key=scores.get)) == (True, label)


@pytest.mark.parametrize("text", ["VALVE 2", "1620", "STEP 4", ""])
def test_other_text_has_no_prefix(text):
    assert spot_prefix(as_lattice(Reading(text, 1.0))).likelihood < 0.004


@pytest.mark.parametrize("turns", [0, 1], ids=["upright", "sideways"])
def test_labels_are_found_without_the_detector(turns):
    sheet = Lettering().write("Fig. 7", 40, 40).write("Fig. 12", 400, 300).write("Valve 3", 40, 300)
    sheet.pen.line((30, 74, 150, 74), 0, 2)
    assert sheet.labels("3 7 12", turns) == ["12", "7"]


def test_a_label_that_touches_its_drawing_is_found_by_its_shape():
    sheet = Lettering().write("Fig. 1", 40, 20, detected=True).write("Fig. 2", 300, 200)
    sheet.pen.line([(305, 232), (200, 400), (600, 400)], 0, 2)
    assert sheet.labels("1 2") == ["1", "2"]


def test_an_illegible_word_is_a_label_only_if_it_recurs_before_announced_numbers():
    sheet = Lettering().flourish("2", 40, 40)
    assert sheet.labels("2 3") == []
    sheet.flourish("3", 380, 300)
    assert (sheet.labels("2 3"), sheet.labels("7 8")) == (["2", "3"], [])


def test_a_raised_letter_is_part_of_the_label():
    sheet = Lettering().write("Fig. 3", 40, 60).write("a", 132, 50, 26).write("Fig. 3", 400, 300)
    assert sheet.labels("3 3A") == ["3", "3A"]


def test_references_and_parts_are_no_labels():
    sheet = Lettering().write("FIG. 1", 40, 20, detected=True).write("(FIG. 2)", 300, 150, detected=True)
    assert sheet.write("JIG 40", 40, 300, detected=True).labels("1 2") == ["1"]


def test_a_letter_in_brackets_may_stand_apart():
    sheet = (
        Lettering().write("FIG. 5 ( a )", 40, 20, detected=True).write("FIG. 5  (b)", 40, 300, detected=True)
    )
    assert sheet.labels("") == ["5A", "5B"]


def test_panels_are_figures_if_the_text_announces_them():
    sheet = Lettering().write("FIG. 5", 250, 20, detected=True)
    sheet.write("(a)", 100, 300, 24, detected=True).write("(b)", 450, 300, 24, detected=True)
    assert (sheet.labels("5A 5B"), sheet.labels("5")) == (["5A", "5B"], ["5"])


def test_a_sheet_is_cut_again_with_the_lettering_of_another(tmp_path):
    sheet = Lettering().write("Fig. 2", 250, 320)
    sheet.pen.rectangle((200, 60, 440, 280), outline=0, width=2)
    with pymupdf.open() as document:
        page = document.new_page(width=640 * 72 / 300, height=420 * 72 / 300)
        page.insert_image(page.rect, stream=png(sheet.image))
        document.save(tmp_path / "sheet.pdf")
    Lettering().write("Fig. 1", 40, 40).image.crop((30, 35, 150, 95)).save(tmp_path / "sample.png")
    whole = Box(0, 0, 1, 1)
    reading = PageReading(1, 154, 101, PageKind.DRAWING, ReadMethod.OCR, pictures=(whole,))

    def recut(wanted):
        samples = [(tmp_path / "sample.png", whole)]
        path = tmp_path / "sheet.pdf"
        return recut_sheet(
            path, reading, [Picture(None, 1)], samples, [wanted], ["1", "2", "3"], OcrName.RAPIDOCR
        )

    assert ([figure.label for figure in recut("2")], recut("3")) == (["2"], None)
