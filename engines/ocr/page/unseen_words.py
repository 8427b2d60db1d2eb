"""Detection of the words in a scan's hidden text layer that the page does not show."""

import re
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher

import numpy as np

from domain.documents.content import REDACTION_MARK, Line
from engines.layout.boxes import Mask, Numbers, as_boxes, centred_in, heights, widths
from engines.ocr.page.hidden_layer import MIN_OVERRULING_CONFIDENCE, bare
from engines.ocr.page.scan import Scan
from engines.ocr.pixels import crop

# Anything shorter may be a speck that the earlier OCR took for a word.
_REAL_WORD = re.compile(r"[^\W\d_]{3}|\d[\d.,/-]*\d|[\u3040-\u9fff]{2}")
_MIN_LETTER_WIDTH_HEIGHTS = 0.2
# In a published patent, a word or two with no ink are the earlier OCR's inventions.
_MIN_WORDS_IN_PUBLICATION = 3
# A layer that agrees less with the page is a poor reading of it, and says nothing of alterations.
_MIN_AGREEING_SHARE = 0.7
# A misread word is more like the right one than this.
_MAX_REPLACED_SIMILARITY = 0.45


def count_unseen_words(scan: Scan, lines: Sequence[Line]) -> int:
    """Count the layer's words that lie under a redaction, on blank paper or under some other word.

    A word that `lines` has as often as the layer does is only misplaced.
    """
    if not scan.layer.words:
        return 0
    layer, words = scan.layer, list(map(bare, scan.layer.words))
    missing = Counter(words) - Counter(bare(word) for line in lines for word in line.text.split())
    is_reliable = scan.may_be_altered and missing.total() <= (1 - _MIN_AGREEING_SHARE) * len(words)
    is_redacted, is_check_box = (
        _are_under_marks(scan, redactions=True),
        _are_under_marks(scan, redactions=False),
    )
    text = bare("".join(line.text for line in lines))
    lengths = np.array([len(word) for word in layer.words])
    is_word_shaped = widths(layer.boxes) >= _MIN_LETTER_WIDTH_HEIGHTS * lengths * heights(layer.boxes)
    hidden: Counter[str] = Counter()
    for n, word in enumerate(words):
        if not word or not missing[word] or is_check_box[n]:
            continue
        if is_redacted[n]:
            hidden[word] += 1
        elif _REAL_WORD.search(layer.words[n]) and is_word_shaped[n]:
            box, may_be_replaced = layer.boxes[n], is_reliable and word.isalpha() and word not in text
            hidden[word] += (may_be_replaced and _is_replaced(word, box, scan, lines)) or _is_blank(box, scan)
    count = (hidden & missing).total()
    return count if scan.may_be_altered or count >= _MIN_WORDS_IN_PUBLICATION else 0


def _are_under_marks(scan: Scan, redactions: bool) -> Mask:
    """Return a mask of the layer's words that lie under a redaction, or else under a check box."""
    under = np.zeros(len(scan.layer.words), dtype=bool)
    for area in {mark.area for mark in scan.ink.marks if (mark.text == REDACTION_MARK) == redactions}:
        under |= centred_in(scan.layer.boxes, np.array(area))
    return under


def _is_blank(box: Numbers, scan: Scan) -> bool:
    """Return whether the middle of a word's box is bare paper. Writing too faint to be ink still shows."""
    ink, inset = scan.ink, np.concatenate([0.2 * widths(box[None]), 0.3 * heights(box[None])])
    middle = crop(ink.picture, box + np.concatenate([inset, -inset]))
    return bool(not middle.size or (middle < ink.paper - (ink.paper - ink.threshold) / 4).mean() < 0.005)


def _is_replaced(word: str, box: Numbers, scan: Scan, lines: Sequence[Line]) -> bool:
    """Return whether a quite different word was read with confidence where the layer has `word`."""
    place = np.array(scan.ink.to_page_box(box))
    x, y = (place[:2] + place[2:]) / 2
    there = [
        (bare(line.text[it.start : it.end]), it.confidence)
        for line in lines
        if line.box.y0 < y < line.box.y1
        for it in line.words
        if it.box.x0 < x < it.box.x1 or centred_in(as_boxes([it.box]), place)[0]
    ]
    return bool(there) and all(
        confidence >= MIN_OVERRULING_CONFIDENCE
        and SequenceMatcher(None, word, other).ratio() <= _MAX_REPLACED_SIMILARITY
        for other, confidence in there
    )
