# mypy: allow-untyped-calls
"""Checks of a typeset page's text layer by OCR, for fonts whose Unicode mapping is wrong or incomplete."""

import re
from dataclasses import replace
from difflib import SequenceMatcher

import numpy as np
import pymupdf

from engines.ocr import OcrEngine, Reading
from engines.ocr.pixels import padded
from engines.ocr.tokens import Rectangle, Row, Token, bounding_box, text_of
from engines.pdf.content.text_layer import UNMAPPED
from engines.pdf.pages.signs import UNKNOWN_SIGN

_PLAIN_WORD = re.compile(r"\W{0,2}(?=\w*[aeiouyAEIOUY])([^\W\d_]?[a-zà-ÿ]+|[A-Z]+)([-'’/]\w+)*\W{0,3}")
_NUMBER = re.compile(r"\W?\d[\d.,:/-]*\W{0,2}")
_DOT_LEADER = re.compile(r"(\W|_)\1{3}")

# A layer in which more than this share of the words look normal is trusted without OCR.
_MIN_PLAIN_WORD_SHARE = 0.6
# A layer is wrong if OCR reads a sample confidently, and matches less than this share of it.
_MIN_MATCHING_SHARE = 0.4
_MIN_SAMPLE_CONFIDENCE = 0.85
_MIN_SAMPLE_CHARACTERS = 8
_MAX_MISNAMED_SHARE = 0.1
_MAX_MISNAMED_ON_SHORT_PAGE = 10
_MIN_REPAIR_CONFIDENCE = 0.9
_MAX_REPAIRED_WORDS = 60


def has_wrong_characters(page: pymupdf.Page, rows: list[Row], engine: OcrEngine) -> bool:
    """Return whether the text layer's letters differ from those printed, as "H[DPLQHU" for "examiner".

    A layer whose words mostly look normal is trusted. Otherwise its two longest rows are checked by OCR.
    """
    text = "".join(token.text for row in rows for token in row)
    if text.count(UNKNOWN_SIGN) > max(_MAX_MISNAMED_SHARE * len(text), _MAX_MISNAMED_ON_SHORT_PAGE):
        return True
    rows = [[token for token in row if not _DOT_LEADER.search(token.text)] for row in rows]
    texts = (token.text for row in rows for token in row)
    # Only words in the Latin script are judged.
    words = [text for text in texts if len(text) > 3 and max(text) < "\u0250" and not _NUMBER.fullmatch(text)]
    plain = [word for word in words if _PLAIN_WORD.fullmatch(word)]
    plain_count = sum(1 if not word.isupper() else 0.5 for word in plain)
    if len(words) < 3 or plain_count > _MIN_PLAIN_WORD_SHARE * len(words):
        return False
    mismatches = []
    for row in sorted(filter(None, rows), key=lambda row: -len(text_of(row)))[:2]:
        reading = _recognise_box(page, bounding_box(token.box for token in row[:5]), engine)
        layer_text = text_of(row[:5])
        shared = sum(
            block.size for block in SequenceMatcher(None, reading.text, layer_text).get_matching_blocks()
        )
        mismatches.append(
            reading.confidence > _MIN_SAMPLE_CONFIDENCE
            and len(reading.text) >= _MIN_SAMPLE_CHARACTERS
            and shared < _MIN_MATCHING_SHARE * len(reading.text)
        )
    return all(mismatches)


def repair_unmapped(page: pymupdf.Page, rows: list[Row], engine: OcrEngine) -> list[Row]:
    """Use OCR to repair the words that have a character with no Unicode mapping, often a ligature.

    Return the repaired rows. A character that is not repaired becomes U+FFFD, and its word gets confidence 0.
    """
    broken = [token for row in rows for token in row if len(token.text) > 1 and UNMAPPED.search(token.text)]
    # OCR would read a rare sign as the nearest one that it knows.
    broken = [token for token in broken if UNKNOWN_SIGN not in token.text]
    repaired = {token: _repair_word(page, token, engine) for token in broken[:_MAX_REPAIRED_WORDS]}
    return [[_mark_unmapped(repaired.get(token, token)) for token in row] for row in rows]


def _repair_word(page: pymupdf.Page, token: Token, engine: OcrEngine) -> Token:
    """Read a word that has unmapped characters by OCR, and return its token with the new text.

    Return the token unchanged if OCR is unsure, contradicts the characters that are mapped, or drops one that
    is not.
    """
    reading = _recognise_box(page, token.box, engine)
    known = UNMAPPED.split(token.text)
    fits = (
        len(known) < 40 and len(token.text) <= len(reading.text) and _contains_in_order(reading.text, known)
    )
    return (
        replace(token, text=reading.text, confidence=reading.confidence)
        if fits and reading.confidence > _MIN_REPAIR_CONFIDENCE
        else token
    )


def _contains_in_order(text: str, parts: list[str]) -> bool:
    rest = iter(text)
    return all(character in rest for character in "".join(parts))


def _mark_unmapped(token: Token) -> Token:
    """Replace unmapped characters with U+FFFD, so that they cannot silently drop out of a quotation."""
    if not UNMAPPED.search(token.text):
        return token
    return replace(token, text=UNMAPPED.sub("\ufffd", token.text), confidence=0.0)


def _recognise_box(page: pymupdf.Page, box: Rectangle, engine: OcrEngine) -> Reading:
    """Render a box of the page, and recognise it as one line."""
    clip = pymupdf.Rect(box) & page.rect
    if min(clip.width, clip.height) < 1:
        return Reading("", 0.0)
    scale = min(48 / clip.height, 4000 / clip.width)
    pixmap = page.get_pixmap(matrix=pymupdf.Matrix(scale, scale), clip=clip, colorspace=pymupdf.csGRAY)
    picture = np.frombuffer(pixmap.samples, dtype=np.uint8).reshape(pixmap.height, pixmap.width)
    return engine.read_line(padded(picture, 0, 12))
