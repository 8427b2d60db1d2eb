"""Corrections that the ink allows to a recognised word, and those that it must not allow."""

import numpy as np
import pytest

from domain.text.exponents import ScriptLevel
from engines.layout.boxes import as_boxes
from engines.ocr.page.recognition import completes_ligature, correct_common_errors
from engines.ocr.page.words import Span

X_HEIGHT = 20


def span(printed):
    """Return a span for `printed`, in which | is a space that OCR missed and F is a ligature read as f."""
    boxes, x = [], 0
    for character in printed:
        width = {"|": 6, "F": 24}.get(character, 16)
        boxes += [] if character == "|" else [(x, 0, x + width, 30)]
        x += width + 2
    glyphs, text = as_boxes(boxes), printed.replace("|", "").replace("F", "f")
    return Span(
        text, glyphs[:, ::2].mean(axis=1), np.ones(len(text)), glyphs, [ScriptLevel.BASELINE] * len(text)
    )


@pytest.mark.parametrize(
    ("printed", "faint", "text"),
    [
        ("nearly|all", [6], "nearly all"),
        ("ofthis", [2], "of this"),
        ("nearly|all", [], "nearlyall"),
        ("therein", [5], "therein"),
        ("often", [2], "often"),
        ("offset", [2], "offset"),
        ("210|100", [3], "210100"),
    ],
)
def test_a_faint_space_is_kept_only_where_the_ink_allows_it(printed, faint, text):
    spaced = span(printed).with_confirmed_spaces(faint, X_HEIGHT)
    assert (spaced.text, len(spaced.places), len(spaced.certainties)) == (text, len(text), len(text))


def test_an_f_is_doubted_only_if_it_is_wide():
    assert (span("Fled").has_wide_f(X_HEIGHT), span("fled").has_wide_f(X_HEIGHT)) == (True, False)


@pytest.mark.parametrize(
    ("first", "second", "taken"),
    [
        ("fled", "filed", True),
        ("foodstufs,", "foodstuffs,", True),
        ("diferent", "different", True),
        ("fled", "field", False),
        ("filed", "fled", False),
        ("form", "forms", False),
    ],
)
def test_a_second_look_may_add_only_the_rest_of_a_ligature(first, second, taken):
    assert completes_ligature(first, second) is taken


@pytest.mark.parametrize(
    ("read", "printed"),
    [('“span"”', "“span”"), ('"“on”"', "“on”"), ('"frst"', '"first"'), ('“12"”', '“12"”'), ("‘a’”", "‘a’”")],
)
def test_one_quotation_mark_is_not_read_as_two(read, printed):
    assert correct_common_errors(read) == printed
