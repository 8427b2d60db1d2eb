"""Words as they come off a page, by its text layer or by OCR, and the lines that are made of them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from domain.documents.content import FORMULA_MARK, Box, Line, LineRole, Word
from domain.text.normalisation import normalise

Rectangle = tuple[float, float, float, float]

_SOFT_HYPHEN = "\xad"
_LIGATURE = re.compile(r"[\ufb00-\ufb06]")
_UNSEEN = re.compile(r"[\xad\u200b\u2060]")
_UNSPACED_SCRIPT = re.compile(r"[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")


@dataclass(frozen=True, slots=True)
class Token:
    """A word. One that is struck out has no text, but keeps its place so that it leaves no gap."""

    text: str
    box: Rectangle
    confidence: float = 1.0
    lead: str = " "
    """What parts it from the word before: a space, a tab or nothing."""
    size: float | None = None
    bold: bool = False
    is_formula: bool = False


Row = list[Token]
Placing = Callable[[Rectangle], Box]
"""From the units of the tokens to fractions of the page."""


def rectangle(sides: Iterable[float]) -> Rectangle:
    x0, y0, x1, y1 = sides
    return float(x0), float(y0), float(x1), float(y1)


def around(boxes: Iterable[Rectangle]) -> Rectangle:
    x0, y0, x1, y1 = zip(*boxes, strict=True)
    return min(x0), min(y0), max(x1), max(y1)


def formula(box: Rectangle) -> Token:
    return Token(FORMULA_MARK, box, is_formula=True)


def is_unspaced(text: str) -> bool:
    """Whether it has Chinese or Japanese, which put no spaces between words."""
    return bool(_UNSPACED_SCRIPT.search(text))


def text_of(row: Sequence[Token]) -> str:
    return _spell(row)[0]


def confidence_of(tokens: Iterable[Token]) -> float:
    weighed = [(token.confidence, len(token.text)) for token in tokens]
    return sum(confidence * length for confidence, length in weighed) / max(sum(n for _, n in weighed), 1)


def row_above(rows: list[Row], box: Rectangle) -> int:
    """The position of the nearest row above, in the same column for choice, or -1."""
    hulls = [around(token.box for token in row) for row in rows]
    above = [n for n, hull in enumerate(hulls) if (hull[1] + hull[3]) / 2 < box[1]]
    over = [n for n in above if hulls[n][0] < box[2] and hulls[n][2] > box[0]]
    before = max(over or above, key=lambda n: hulls[n][3], default=-1)
    # The last line of a paragraph may be too short to reach over the picture.
    while before >= 0 and before + 1 in above and hulls[before + 1][3] > hulls[before][3]:
        before += 1
    return before


def as_lines(rows: Iterable[Row], place: Placing) -> list[Line]:
    """One line for each row that has any text, or more where a formula stands in it."""
    lines = (_as_line(part, place) for row in rows for part in _parted_at_formulas(row))
    return [line for line in lines if line]


def _parted_at_formulas(row: Row) -> list[Row]:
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
    return any("\t" in token.lead for token in row)


def _as_line(row: Row, place: Placing) -> Line | None:
    text, spans = _spell(row)
    if not spans:
        return None
    role = LineRole.FORMULA if row[0].is_formula else LineRole.PROSE
    sizes: Counter[float | None] = Counter()
    for token, start, end in spans:
        sizes[token.size] += end - start
    return Line(
        text=text,
        box=place(around(token.box for token in row)),
        confidence=round(confidence_of(row), 3),
        words=tuple(Word(start, end, place(t.box), round(t.confidence, 3)) for t, start, end in spans),
        role=LineRole.TABLE_ROW if _is_table_row(row) else role,
        size=sizes.most_common(1)[0][0],
        bold=sum(end - start for token, start, end in spans if token.bold) > 0.8 * sizes.total(),
    )


def _spell(row: Sequence[Token]) -> tuple[str, list[tuple[Token, int, int]]]:
    """The row's text, normalised, and where each word stands in it."""
    text, lead = "", ""
    spans: list[tuple[Token, int, int]] = []
    for token in row:
        lead = (lead + token.lead).replace(" ", "") or lead or token.lead
        if word := _clean(token.text):
            text += _joint(text, lead, word, is_close=bool(spans) and _are_close(spans[-1][0], token))
            spans.append((token, len(text), len(text) + len(word)))
            text, lead = text + word, ""
    if spans and row[-1].text.endswith(_SOFT_HYPHEN):
        text += _SOFT_HYPHEN
    return text, spans


def _are_close(before: Token, after: Token) -> bool:
    """Chinese is spaced only to part a label from its value, or one name from the next."""
    is_narrow = after.box[0] - before.box[2] < 0.3 * (after.box[3] - after.box[1])
    return is_narrow or not (before.text[-1:] + after.text[:1]).isalpha()


def _joint(text: str, lead: str, word: str, is_close: bool) -> str:
    if not text or (lead == " " and is_close and is_unspaced(text[-1]) and is_unspaced(word[0])):
        return ""
    # A mark that starts the word would otherwise compose with the letter before it.
    return lead or ("" if unicodedata.is_normalized("NFC", text + word) else " ")


def _clean(word: str) -> str:
    if word.isascii() and word.isprintable():
        return word.strip()
    spelled = _LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), _UNSEEN.sub("", word))
    return normalise(" ".join(spelled.split()))
