"""Finds the labels among the writing on a sheet, and tells them from mentions of other figures."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engines.figures.sheets.geometry import covered, grown, turn_box
from engines.figures.sheets.lettering import LEGIBLE, Run, read_marks
from engines.figures.sheets.marks import Marks
from engines.layout.boxes import Mask, Numbers, as_boxes, heights, hull, middles
from engines.ocr import OcrEngine

_WORD = r"(?i:F ?[I1l|!/.]? ?[GQ] ?(?:U ?R ?[EA]?)?|ABB(?:ILDUNG)?)|[图図圖도]|第(?=.{1,4}[图図圖])"
# In a draughtsman's hand, the g of Fig is a 9 or a 6, and the F may be a T, a J or an E.
_HANDWRITTEN = r"[FEP][iI1l][96yC]|[TJHEP7]{1,2}[iI1l][gGq]"
_PREFIX = re.compile(rf"(?P<lead>[^\w(]{{0,3}})(?:{_WORD}|(?P<rough>{_HANDWRITTEN}))[\W_]{{0,4}}")
_NUMBER = re.compile(
    r"(?P<digits>[\dIl|/!SOo]{1,3}?|\d \d)(?P<section>[-.]\d{1,2})?"
    r"(?: ?[-.]?\(?(?P<letter>[A-Za-z])\)?|(?P<sub>[A-Z]-?\d))??['′]?[图図圖]?(?:[^\w(]*$|[.:]? (?=\S{2})|(?=\(\w\w))"
)
_DIGITS = str.maketrans("Il|/!SOo", "11111500", " ")
_POINTER = re.compile(r"\b(?:to|from|see|of|in|on|per)\W*$", re.IGNORECASE)
# Of the height of the sheet's largest label.
_SMALLEST = 0.6
_MOST_LABELS = 40


@dataclass(frozen=True, eq=False)
class Label:
    readings: tuple[str, ...]
    """The likeliest first. None at all if only the word FIG could be read."""
    confidence: float
    box: Numbers
    marks: Mask
    turns: int
    title: Run | None = None
    """What follows it on its line."""


def find_labels(marks: Marks, runs: Sequence[Run], listed: Sequence[str], engine: OcrEngine) -> list[Label]:
    labels: list[Label] = []
    for run in [run for run in runs if _PREFIX.match(_plain(run.text))][:_MOST_LABELS]:
        is_new = not any(covered(run.box[None], grown(label.box, marks.unit))[0] > 0.6 for label in labels)
        if is_new and (label := _read_label(marks, run, listed, engine)):
            labels.append(label)
    own = [label for label in labels if not _is_mention(label, marks, runs)] or labels[:1] * (len(labels) == 1)
    tallest = max((_height(label) for label in own if label.readings), default=0)
    return [label for label in own if _height(label) >= _SMALLEST * tallest]


def _read_label(marks: Marks, run: Run, listed: Sequence[str], engine: OcrEngine) -> Label | None:
    """Reads it again from its own marks, since the detector may have clipped it or parted it from its number."""
    first = _parse(run)
    if first and first.title:
        own = marks.within(first.box)
        rereads = [read_marks(marks, own, engine, run.turns)] if own.any() else []
    else:
        own = _with_rest_of_line(marks, run)
        rereads = [read_marks(marks, own, engine, run.turns, s) for s in (1.0, 0.7)] if own.any() else []
    parsed = [each for each in (*map(_parse, rereads), first) if each]
    if not parsed:
        is_bare = re.fullmatch(r"(?i)\W*fig(ure)?[\W_].{0,3}|\W*fig(ure)?", run.text) and own.any()
        return Label((), 0.0, hull(marks.boxes[own]), own, run.turns) if is_bare else None
    best = max(parsed, key=lambda each: _support(each, parsed, listed))
    own = marks.within(best.box) & own if best.title else own
    readings = tuple(dict.fromkeys(each.label for each in (best, *parsed)))
    box = hull(marks.boxes[own]) if own.any() else best.box
    return Label(readings, best.confidence, box, own, run.turns, best.title)


@dataclass(frozen=True, eq=False)
class _Parsed:
    label: str
    confidence: float
    box: Numbers
    title: Run | None


def _support(one: _Parsed, parsed: Sequence[_Parsed], listed: Sequence[str]) -> float:
    return sum(each.confidence for each in parsed if each.label == one.label) + 0.8 * (one.label in listed)


def _parse(run: Run) -> _Parsed | None:
    text = _plain(run.text)
    prefix = _PREFIX.match(text)
    number = _NUMBER.match(text, prefix.end()) if prefix else None
    if not prefix or not number or run.reading.confidence < LEGIBLE:
        return None
    digits = number["digits"].translate(_DIGITS)
    is_guess = not number["digits"].replace(" ", "").isdigit()
    is_joined = prefix[0][-1].isalnum()
    if digits.startswith("0") or (is_joined and (prefix["rough"] or is_guess) and not _may_join(prefix, number)):
        return None
    label = digits + (number["section"] or "") + (number["letter"] or number["sub"] or "").upper()
    shares = run.reading.certainties[number.start() : number.end()]
    signs = [share for sign, share in zip(number[0], shares, strict=False) if sign.isalnum()]
    confidence = min(signs, default=run.reading.confidence) * (0.8 if is_guess else 1)
    title = run.part(number.end(), len(text)) if number.end() < len(text) else None
    return _Parsed(label, round(confidence, 3), run.part(0, number.end()).box, title)


def _may_join(prefix: re.Match[str], number: re.Match[str]) -> bool:
    """FIGI is a label and Fi93 may be one, but FIGS is a word and F163 a part."""
    return not number[0].upper().startswith("S") and (not prefix["rough"] or prefix["rough"][1] in "iI")


def _plain(text: str) -> str:
    """Full-width characters as ASCII, one for one."""
    return "".join(unicodedata.normalize("NFKC", sign)[:1] for sign in text)


def _with_rest_of_line(marks: Marks, run: Run) -> Mask:
    """The run's marks, and characters of their size that follow closely."""
    own = marks.within(run.box) & (marks.sizes < 12 * run.height)
    if run.turns or not own.any():
        return own
    box = hull(marks.boxes[own])
    height = box[3] - box[1]
    level = (middles(marks.boxes) > box[1]) & (middles(marks.boxes) < box[3]) & (marks.sizes < 1.5 * height)
    level &= (heights(marks.boxes) > 0.4 * height) & (marks.boxes[:, 2] > box[2])
    reach = (0.45 if _parse(run) else 1.6) * height
    for mark in sorted(np.flatnonzero(level), key=lambda mark: marks.boxes[mark, 0])[:4]:
        if marks.boxes[mark, 0] - box[2] > reach:
            break
        own[mark], box[2], reach = True, max(box[2], marks.boxes[mark, 2]), 0.45 * height
    return own


def _height(label: Label) -> float:
    return float((label.box[2:] - label.box[:2])[1 - label.turns % 2])


def _is_mention(label: Label, marks: Marks, runs: Sequence[Run]) -> bool:
    """One in a box of a block diagram, or under a word such as FROM."""
    height = _height(label)
    above = label.box - (height, 1.2 * height, -height, height)
    pointers = as_boxes(run.box for run in runs if _POINTER.search(run.text))
    return bool((covered(pointers, above) > 0.4).any()) or marks.is_boxed(label.box, 3.5 * height)
