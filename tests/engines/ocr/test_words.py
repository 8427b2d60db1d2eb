"""Corrections that the ink allows to a recognised word, and those that it must not allow."""

import numpy as np
import pytest

from domain.text.exponents import ScriptLevel
from engines.layout.boxes import as_boxes
from engines.ocr.page.recognition import without_second_quote
from engines.ocr.page.words import Span

X_HEIGHT = 20


def span(printed):
    """Return a span for `printed`, in which | is a space that OCR missed."""
    boxes, x = [], 0
    for character in printed:
        width = 6 if character == "|" else 16
        boxes += [] if character == "|" else [(x, 0, x + width, 30)]
        x += width + 2
    glyphs, text = as_boxes(boxes), printed.replace("|", "")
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


@pytest.mark.parametrize(
    ("read", "printed"),
    [('“span"”', "“span”"), ('"“on”"', "“on”"), ('“12"”', '“12"”'), ("‘a’”", "‘a’”")],
)
def test_one_quotation_mark_is_not_read_as_two(read, printed):
    assert without_second_quote(read) == printed
