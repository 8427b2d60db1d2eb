"""Conversion of a figure's text to the lines that are stored with its picture."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from domain.documents.content import Line
from engines.figures.sheets.text_runs import TextRun
from engines.layout.boxes import as_boxes
from engines.ocr.scattered import in_reading_order, without_stray_cjk
from engines.ocr.tokens import BoxConverter, Token, as_lines, as_rectangle

_LEAD_LINE = "-–—−_~～一=,.:;·`^\\/|<>→←↑↓ "
"""The characters that OCR mistakenly reads for a lead line, which joins a numeral to its part."""
_TRIMMED_TEXT = re.compile(rf"[.-]\d*\.?\d.*|[^{re.escape(_LEAD_LINE)}](?:.*[^{re.escape(_LEAD_LINE)}])?")
"""A pattern that matches a text without any `_LEAD_LINE` characters at its ends.

A number keeps its leading minus sign or decimal point.
"""


def to_lines(runs: Sequence[TextRun], to_picture_box: BoxConverter, size: tuple[int, int]) -> list[Line]:
    """Return a figure's text as lines in reading order.

    Stray characters at the ends of a run, which OCR read from a lead line, are removed.
    """
    lines = without_stray_cjk(
        [
            replace(line, guesses=run.guesses)
            for run in runs
            if (found := _TRIMMED_TEXT.search(run.text))
            for line in as_lines([_to_tokens(run.part(*found.span()))], to_picture_box)
        ]
    )
    boxes = as_boxes(line.box for line in lines) * np.tile(size, 2)
    return [lines[n] for n in in_reading_order(boxes, size[0])] if lines else []


def _to_tokens(run: TextRun) -> list[Token]:
    words = (run.part(*word.span()) for word in re.finditer(r"\S+", run.text))
    return [Token(word.text, as_rectangle(word.box), run.reading.confidence) for word in words]
