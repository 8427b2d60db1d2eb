# mypy: allow-untyped-calls
"""Checks a typeset page's text against how it looks, where its fonts may name the wrong characters."""

import re
from dataclasses import replace
from difflib import SequenceMatcher

import numpy as np
import pymupdf

from engines.ocr import OcrEngine, Reading
from engines.ocr.pixels import padded
from engines.ocr.tokens import Rectangle, Row, Token, around, text_of
from engines.pdf.content.text_layer import UNMAPPED

_PLAIN_WORD = re.compile(r"\W{0,2}(?=\w*[aeiouyAEIOUY])([^\W\d_]?[a-zà-ÿ]+|[A-Z]+)([-'’/]\w+)*\W{0,3}")
_NUMBER = re.compile(r"\W?\d[\d.,:/-]*\W{0,2}")
_LEADER = re.compile(r"(\W|_)\1{3}")
_MOST_MENDED = 60


def is_false(page: pymupdf.Page, rows: list[Row], engine: OcrEngine) -> bool:
    """Whether the layer holds other letters than the page shows, as "H[DPLQHU" for "examiner"."""
    rows = [[token for token in row if not _LEADER.search(token.text)] for row in rows]
    texts = (token.text for row in rows for token in row)
    words = [text for text in texts if len(text) > 3 and max(text) < "\u0250" and not _NUMBER.fullmatch(text)]
    plain = [word for word in words if _PLAIN_WORD.fullmatch(word)]
    if len(words) < 3 or sum(1 if not word.isupper() else 0.5 for word in plain) > 0.6 * len(words):
        return False
    verdicts = []
    for row in sorted(filter(None, rows), key=lambda row: -len(text_of(row)))[:2]:
        seen, held = _look(page, around(token.box for token in row[:5]), engine), text_of(row[:5])
        shared = sum(block.size for block in SequenceMatcher(None, seen.text, held).get_matching_blocks())
        verdicts.append(seen.confidence > 0.85 and len(seen.text) >= 8 and shared < 0.4 * len(seen.text))
    return all(verdicts)


def mend(page: pymupdf.Page, rows: list[Row], engine: OcrEngine) -> list[Row]:
    """Reads by OCR the words in which a character is unnamed, as ligatures often are."""
    broken = [token for row in rows for token in row if len(token.text) > 1 and UNMAPPED.search(token.text)]
    mended = {token: _mended(page, token, engine) for token in broken[:_MOST_MENDED]}
    return [[_marked(mended.get(token, token)) for token in row] for row in rows]


def _mended(page: pymupdf.Page, token: Token, engine: OcrEngine) -> Token:
    seen = _look(page, token.box, engine)
    known = UNMAPPED.split(token.text)
    fits = len(known) < 40 and len(known) <= len(seen.text) + 1 and _holds_in_order(seen.text, known)
    return (
        replace(token, text=seen.text, confidence=seen.confidence)
        if fits and seen.confidence > 0.9
        else token
    )


def _holds_in_order(text: str, parts: list[str]) -> bool:
    rest = iter(text)
    return all(character in rest for character in "".join(parts))


def _marked(token: Token) -> Token:
    """A character that stays unknown is shown as such, so that it cannot drop out of a quotation."""
    if not UNMAPPED.search(token.text):
        return token
    return replace(token, text=UNMAPPED.sub("\ufffd", token.text), confidence=0.0)


def _look(page: pymupdf.Page, box: Rectangle, engine: OcrEngine) -> Reading:
    clip = pymupdf.Rect(box) & page.rect
    if min(clip.width, clip.height) < 1:
        return Reading("", 0.0)
    scale = min(48 / clip.height, 4000 / clip.width)
    pixmap = page.get_pixmap(matrix=pymupdf.Matrix(scale, scale), clip=clip, colorspace=pymupdf.csGRAY)
    image = np.frombuffer(pixmap.samples, dtype=np.uint8).reshape(pixmap.height, pixmap.width)
    return engine.read_line(padded(image, 0, 12))
