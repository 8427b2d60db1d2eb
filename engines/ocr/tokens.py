"""Words from a text layer or from OCR (tokens), and their conversion to the domain's `Line`."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from domain.documents.content import FORMULA_MARK, Box, Candidate, Line, LineRole, Suspect, Word
from domain.documents.tables import RowShape
from domain.text.normalisation import normalise

Rectangle = tuple[float, float, float, float]

_SOFT_HYPHEN = "\xad"
_LIGATURE = re.compile(r"[\ufb00-\ufb06]")
_INVISIBLE = re.compile(r"[\xad\u200b\u2060]")
_UNSPACED_SCRIPT = re.compile(r"[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")

_MIN_BOLD_SHARE = 0.8
_MIN_CJK_SPACE_LINE_HEIGHTS = 0.3


class Votes(NamedTuple):
    """What the readers of a scanned word say."""

    ocr: tuple[tuple[tuple[str, float], ...], ...] = ()
    """For each time that OCR read the word, its likeliest readings with their probabilities."""
    layer: str = ""
    """The hidden text layer's reading, if it has one."""
    layer_may_differ: bool = False
    """Whether the layer's reading may be chosen, even if OCR did not think of it."""
    stops: str = ""
    """What the shape of the ink says the word ends with: a full stop, a comma, either (".,"), or neither."""
    letters: int = 0
    """The number of separate letters in the ink, which is too few where they touch. 0 if not counted."""


@dataclass(frozen=True, slots=True)
class Token:
    """A word and its box.

    A struck-out word has empty text. Its token is kept so that the space it takes is not mistaken for a gap
    between table cells.
    """

    text: str
    box: Rectangle
    confidence: float = 1.0
    lead: str = " "
    """The separator before the word: a space, a tab or nothing."""
    size: float | None = None
    """The font size in points, if a text layer gives it."""
    bold: bool = False
    is_formula: bool = False
    row: RowShape | None = None
    """The shape of the table row that the word starts. Its `columns` are in the same units as `box`."""
    votes: Votes | None = None
    """What the readers of a scanned word say, until one reading is chosen."""
    candidates: tuple[Candidate, ...] = ()
    """The readings of a suspect that starts with this word and may take in the next, the chosen one first."""


Row = list[Token]
"""The words of one printed line, in reading order."""
BoxConverter = Callable[[Rectangle], Box]
"""A function that converts a token's box, in points or pixels, to fractions of the page."""


def as_rectangle(sides: Iterable[float]) -> Rectangle:
    x0, y0, x1, y1 = sides
    return float(x0), float(y0), float(x1), float(y1)


def bounding_box(boxes: Iterable[Rectangle]) -> Rectangle:
    """Return the bounding box of the boxes."""
    x0, y0, x1, y1 = zip(*boxes, strict=True)
    return min(x0), min(y0), max(x1), max(y1)


def formula_token(box: Rectangle) -> Token:
    """Return the placeholder for a formula, which is not read as text."""
    return Token(FORMULA_MARK, box, is_formula=True)


def has_cjk(text: str) -> bool:
    """Return whether the text has Chinese or Japanese characters, whose words are not parted by spaces."""
    return bool(_UNSPACED_SCRIPT.search(text))


def text_of(row: Sequence[Token]) -> str:
    return _join_words(row)[0]


def confidence_of(tokens: Iterable[Token]) -> float:
    """Return the mean confidence of the tokens, weighted by their lengths."""
    weighted = [(token.confidence, len(token.text)) for token in tokens]
    return sum(confidence * length for confidence, length in weighted) / max(sum(n for _, n in weighted), 1)


def row_above(rows: list[Row], box: Rectangle) -> int:
    """Return the index of the nearest row above a box, or -1 if there is none.

    Rows in the same column as the box are preferred.
    """
    row_boxes = [bounding_box(token.box for token in row) for row in rows]
    above = [n for n, row_box in enumerate(row_boxes) if (row_box[1] + row_box[3]) / 2 < box[1]]
    in_column = [n for n in above if row_boxes[n][0] < box[2] and row_boxes[n][2] > box[0]]
    nearest = max(in_column or above, key=lambda n: row_boxes[n][3], default=-1)
    # The last line of a paragraph may be too short to reach over the picture.
    while nearest >= 0 and nearest + 1 in above and row_boxes[nearest + 1][3] > row_boxes[nearest][3]:
        nearest += 1
    return nearest


def as_lines(rows: Iterable[Row], place: BoxConverter) -> list[Line]:
    """Convert rows to lines. Drop empty rows, and give a formula its own line unless it is in a table."""
    lines = (_as_line(part, place) for row in rows for part in _split_at_formulas(row))
    return [line for line in lines if line]


def _split_at_formulas(row: Row) -> list[Row]:
    if _is_table_row(row):
        return [row]
    parts: list[Row] = [[]]
    for token in row:
        if token.is_formula:
            parts += [[token], []]
        else:
            parts[-1].append(token)
    return parts


def _is_table_row(row: Row) -> bool:
    return any(token.row or "\t" in token.lead for token in row)


def _as_line(row: Row, place: BoxConverter) -> Line | None:
    """Convert one row to a line, or return None if it has no text."""
    text, spans = _join_words(row)
    if not spans:
        return None
    role = LineRole.FORMULA if row[0].is_formula else LineRole.PROSE
    sizes: Counter[float | None] = Counter()
    for token, start, end in spans:
        sizes[token.size] += end - start
    return Line(
        text=text,
        box=place(bounding_box(token.box for token in row)),
        confidence=round(confidence_of(row), 3),
        words=tuple(Word(start, end, place(t.box), round(t.confidence, 3)) for t, start, end in spans),
        role=LineRole.TABLE_ROW if _is_table_row(row) else role,
        size=sizes.most_common(1)[0][0],
        bold=sum(end - start for token, start, end in spans if token.bold) > _MIN_BOLD_SHARE * sizes.total(),
        row=_place_row_shape(row, place),
        suspects=tuple(_as_suspect(t, text, start, end) for t, start, end in spans if t.candidates),
    )


def _as_suspect(token: Token, text: str, start: int, end: int) -> Suspect:
    """Return the suspect that starts with a token, which is `text[start:end]` of its line."""
    first, *others = (Candidate(_clean(it.text), it.support) for it in token.candidates)
    if text.startswith(first.text, start):
        return Suspect(start, (first, *others))
    # A table has parted or joined the words, so the other readings no longer fit, though they still weigh.
    margin = first.support - max((it.support for it in others), default=0)
    return Suspect(start, (Candidate(text[start:end], margin),))


def _place_row_shape(row: Row, place: BoxConverter) -> RowShape | None:
    """Return a table row's shape, with its columns as fractions of the page."""
    for token in row:
        if token.row:
            y = token.box[1]
            boxes = (place((left, y, right, y)) for left, right in token.row.columns)
            return replace(token.row, columns=tuple((round(box.x0, 3), round(box.x1, 3)) for box in boxes))
    return None


def _join_words(row: Sequence[Token]) -> tuple[str, list[tuple[Token, int, int]]]:
    """Join a row's words. Return the normalised text, and each token with its start and end in it."""
    text, lead = "", ""
    spans: list[tuple[Token, int, int]] = []
    for token in row:
        # Separators accumulate across empty (struck-out) words, and tabs take the place of spaces.
        lead = (lead + token.lead).replace(" ", "") or lead or token.lead
        if word := _clean(token.text):
            is_close = bool(spans) and not word.isascii() and _are_close(spans[-1][0], token)
            text += _separator(text, lead, word, is_close)
            spans.append((token, len(text), len(text) + len(word)))
            text, lead = text + word, ""
    if spans and row[-1].text.endswith(_SOFT_HYPHEN):
        text += _SOFT_HYPHEN
    return text, spans


def _are_close(before: Token, after: Token) -> bool:
    """Return whether two neighbouring Chinese or Japanese words should be joined without a space.

    They should if the gap is narrow, or if punctuation or a digit is next to it. These scripts use a space
    only between a label and its value, or between names.
    """
    is_narrow = after.box[0] - before.box[2] < _MIN_CJK_SPACE_LINE_HEIGHTS * (after.box[3] - after.box[1])
    return is_narrow or not (before.text[-1:] + after.text[:1]).isalpha()


def _separator(text: str, lead: str, word: str, is_close: bool) -> str:
    """Return the separator to put between the text so far and the next word."""
    if not text:
        return "\t" * lead.count("\t")  # The empty cells at the start of a table's row.
    if lead == " " and is_close and has_cjk(text[-1]) and has_cjk(word[0]):
        return ""
    # Without a space, a combining mark that starts the word would compose with the letter before it.
    return lead or ("" if unicodedata.is_normalized("NFC", text + word) else " ")


def _clean(word: str) -> str:
    """Normalise a word: expand ligatures, drop invisible characters and collapse white space."""
    if word.isascii() and word.isprintable():
        return word.strip()
    expanded = _LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), _INVISIBLE.sub("", word))
    return normalise(" ".join(expanded.split()))
