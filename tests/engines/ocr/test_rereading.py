"""The readings that OCR, the hidden layer and the shape of the ink give a word."""

import numpy as np
import pytest

from engines.layout.boxes import as_boxes
from engines.layout.order import Pieces
from engines.ocr import Step
from engines.ocr.patches import without_strays
from engines.ocr.rereading.alternatives import likeliest_readings
from engines.ocr.rereading.suspects import choose_readings, reread_suspects
from engines.ocr.rereading.votes import with_layer_votes
from engines.ocr.rows import find_stops, with_lost_components
from engines.ocr.tokens import Token, Votes, as_lines

X_HEIGHT = 20


def row(text):
    """Return the words of a text, each read with certainty, and ten pixels wide for each character."""
    words, x = [], 0
    for word in text.split():
        words.append(Token(word, (x, 0, x + 10 * len(word), 30), votes=Votes((((word, 1.0),),))))
        x += 10 * len(word) + 10
    return words


def letters(baseline, count=8):
    return [(20 * n, baseline - X_HEIGHT, 20 * n + 17, baseline) for n in range(count)]


def proofread(ocr, layer, may_differ=True):
    words = with_layer_votes(row(ocr), row(layer), may_differ)
    [line] = as_lines(choose_readings([words], [as_boxes([])]), lambda box: box)
    return line


def test_the_paths_that_spell_one_reading_add_up():
    options = [(("a", 1.0),), (("l", 0.6), ("", 0.4)), (("l", 0.5), ("", 0.5)), (("", 1.0),), (("l", 1.0),)]
    assert likeliest_readings(Step(0, it) for it in options) == pytest.approx({"all": 0.8, "al": 0.2})


@pytest.mark.parametrize(
    ("ocr", "layer", "chosen"),
    [
        ("the parts cotrrespond to it", "the parts correspond to it", "the parts correspond to it"),
        (
            "it is positiveand negative too",
            "it is positive and negative too",
            "it is positive and negative too",
        ),
        ("the first valve is shut", "the ?rst va1ve is Shut", "the first valve is shut"),
        ("other source of the current", "source of the current", "other source of the current"),
        ("a gap of 5 μm is left", "a gap of 5 pm is left", "a gap of 5 μm is left"),
    ],
)
def test_a_hidden_layer_has_a_vote(ocr, layer, chosen):
    line = proofread(ocr, layer)
    assert [line.text[it.start : it.end] for it in line.words] == chosen.split()


def test_the_layer_of_a_page_that_may_be_altered_adds_no_reading():
    line = proofread("the sum was 7000 in all", "the sum was 1000 in all", may_differ=False)
    assert "1000" not in repr(line)


def test_only_suspects_are_read_again():
    asked = []
    words = row("the spring will presss the valve. against its seat")
    reread_suspects([words], lambda _, word: asked.append(word.text) or word)
    assert sorted(asked) == ["presss", "valve."]


def test_a_row_gets_back_its_stop_from_the_row_below():
    boxes = as_boxes([*letters(100), *letters(136), (159, 93, 166, 100)])
    rows = with_lost_components(Pieces(boxes, X_HEIGHT, 2000), [np.arange(8), np.arange(8, 17)], [])
    assert [it.tolist() for it in rows] == [[*range(8), 16], [*range(8, 16)]]


@pytest.mark.parametrize(("mark", "shapes"), [((93, 100), ["."]), ((93, 107), [","]), ((70, 77), [])])
def test_a_stop_is_told_from_a_comma_by_its_shape(mark, shapes):
    boxes = as_boxes([*letters(100), (159, mark[0], 166, mark[1])])
    assert [shape for _, shape in find_stops(boxes, X_HEIGHT)] == shapes


def test_strays_are_cleaned_from_a_line_but_not_its_dots():
    clean = np.full((50, 100), 255, np.uint8)
    clean[15:35, 10:15] = clean[6:11, 10:15] = clean[29:41, 30:36] = clean[39:41, 60:80] = 0
    patch = clean.copy()
    patch[0:5, 40:50] = patch[46:50, 20:30] = patch[20:22, 50:52] = 0
    assert (without_strays(patch, 128, 35, X_HEIGHT, X_HEIGHT) == clean).all()
