import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from domain.documents.content import Box, Guess, Line, OcrName
from engines.figures.sheets.components import Components
from engines.figures.sheets.references.lettering import Lettering
from engines.figures.sheets.references.recognition import in_sign_alphabet
from engines.figures.sheets.references.rereading import read_references
from engines.figures.sheets.text_runs import TextRun
from engines.ocr import Reading, Step, load_engine
from storage import models


class Sketch:
    """A piece of a sheet, with what a first OCR pass is supposed to have read on it."""

    def __init__(self):
        self.image = Image.new("L", (600, 400), "white")
        self.pen, self.runs = ImageDraw.Draw(self.image), []

    def write(self, text, x, y, read=None, confidence=0.99, size=40):
        font = ImageFont.load_default(size)
        self.pen.text((x, y), text, "black", font, stroke_width=1)
        if read:
            box = np.array(self.pen.textbbox((x, y), text, font)) + np.array([-14.0, -12, 14, 12])
            self.runs.append(TextRun(Reading(read, confidence, certainties=(confidence,) * len(read)), box))
        return self

    def line(self, *points):
        self.pen.line(points, "black", 3)
        return self

    def components(self):
        return Components.find(np.asarray(self.image), unit=34)

    def read(self):
        components = self.components()
        return read_references(components, self.runs, components.empty_mask(), load_engine(OcrName.RAPIDOCR))


def test_a_lead_line_that_was_read_as_a_digit_is_left_out():
    sketch = Sketch().write("1620", 200, 100, read="21620", confidence=0.96).line(60, 200, 190, 125)
    (run,) = sketch.read()
    assert [each.text for each in run.guesses[:2]] == ["1620", "21620"]
    assert run.text == "1620"


def test_a_sure_numeral_and_a_word_are_not_read_again():
    sketch = Sketch().write("36", 100, 100, read="36").write("PUMP", 300, 100, read="PUMP")
    assert set(sketch.read()) == set(sketch.runs)


def test_a_digit_that_touches_a_line_is_among_the_readings():
    sketch = Sketch().write("36", 400, 300, read="36").write("48", 200, 100, read="8", confidence=0.9)
    runs = sketch.line(20, 133, 205, 133).read()
    assert "48" in [each.text for run in runs for each in run.guesses]


def test_a_missed_numeral_is_found_and_a_dashed_line_is_not():
    sketch = Sketch().write("36", 400, 300, read="36").write("4", 100, 100).write("52", 250, 100)
    for top in range(20, 380, 40):
        sketch.line(520, top, 520, top + 29)
    assert sorted(run.text for run in sketch.read()) == ["36", "4", "52"]


def test_a_raised_letter_belongs_to_its_numeral():
    sketch = Sketch().write("36", 400, 300, read="36").write("53", 100, 100).write("a", 152, 90, size=32)
    assert sorted(run.text for run in sketch.read()) == ["36", "53a"]


def test_the_slant_of_the_lettering_is_measured():
    sketch = Sketch().write("141", 200, 20, read="141")
    sketch.image = sketch.image.transform((600, 400), Image.AFFINE, (1, 0.5, -22, 0, 1, 0), fillcolor=255)
    lettering = Lettering.measure(sketch.components(), sketch.runs)
    assert lettering.slant == pytest.approx(0.5, abs=0.11)
    assert lettering.height == pytest.approx(30, abs=3)


def test_a_slash_counts_as_a_one_and_the_end_of_a_lead_line_as_nothing():
    step = in_sign_alphabet(Step(0.5, (("/", 0.4), ("1", 0.2), ("-", 0.2), ("", 0.1), ("中", 0.1))))
    assert dict(step.options) == pytest.approx({"1": 0.6, "": 0.3})


def test_the_readings_are_stored_with_an_image():
    box = Box(0, 0, 1, 1)
    lines = (Line("54", box, 0.9, guesses=(Guess("54", 0.6), Guess("34", 0.3))), Line("PUMP", box, 1))
    assert models.Image(lines=models.Image.encode_lines(lines)).read == lines
