"""Reads again the reference signs that OCR missed or was unsure of, and keeps all their likely readings."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from domain.documents.content import Guess
from engines.figures.sheets.components import Components
from engines.figures.sheets.geometry import grown, share_inside
from engines.figures.sheets.references.lettering import Lettering
from engines.figures.sheets.references.recognition import read_sign
from engines.figures.sheets.references.signs import (
    Sign,
    find_signs,
    neighbours,
    picture_of,
    picture_with_touching,
)
from engines.figures.sheets.text_runs import MIN_LEGIBLE_CONFIDENCE, TextRun, min_char_confidence
from engines.layout.boxes import Mask, Numbers, as_boxes, centre_xs, centre_ys
from engines.ocr import OcrEngine, Reading
from engines.ocr.pixels import Grey

_PROSE = re.compile(r"[A-Za-z]{3}|[a-z]{2}|[\u3040-\u9fff]{2}|\w[.,:(]\w|\w \(|\d-\d|[A-Z]/|[=%+÷°Ⅰ-Ⅻ]")
"""A pattern for what is in words, quantities and hyphenated numerals. Those are not read again."""
_MIN_PROSE_CONFIDENCE = 0.75
_MAX_SIGN_LENGTH = 8
_SIGN = re.compile(r"(?:[A-Z]?[1-9]\d{0,3}'?[a-zA-Z]?|[A-Za-z]\d?)'{0,2}")
_PLAIN_SHAPE = re.compile(r"[0OoIlijJ]'*")
"""A pattern for the signs that any ring or stroke resembles."""
_ANGULAR_SHAPE = re.compile(r"[17LTFYy]|11")
"""A pattern for the signs that a dash or the corner of a dashed line resembles."""
_LETTER = re.compile(r"[A-Za-z]'*")
_MIN_LETTER_SHARE = 0.3
"""The share of a sheet's signs that must be letters, for a letter that the detector missed to be believed."""
_MIN_PROBABILITY = 0.3
"""The least probability of a second reading that is given as a run's text."""
_MIN_ONE_AREA = 0.09
"""The least ink in a 1, as a share of the square of its height. A line of the drawing is thinner."""
_MIN_SURE_CONFIDENCE = 0.97
_MAX_CHARACTER_WIDTH = 1.1
"""The greatest width of a character with its spacing, as a share of its height."""
# The weight of the first reading: if it was sure, if it was not, and if it lacks an end of the sign.
_SURE_WEIGHT, _UNSURE_WEIGHT, _CUT_WEIGHT = 0.6, 0.4, 0.25
_NO_CHARACTER_WEIGHT = 0.2
"""The weight of a reading of ink that has no character's size or shape, such as an arrow or a coil."""
_TOUCHING_CHARACTER_WEIGHT = 0.5
"""The weight of a reading as one character of ink that is all part of a larger component."""
_MAX_BOX_HEIGHT = 3
"""The greatest height of the detector's box around one numeral, in character heights."""
_PRIME_PROBABILITY = 0.6
_MIN_GUESS_PROBABILITY = 0.01
_MAX_GUESSES = 8
_MAX_RUNS_REREAD = 80
_MAX_MISSED_SIGNS_READ = 24


def read_references(
    components: Components, runs: Sequence[TextRun], taken: Mask, engine: OcrEngine
) -> list[TextRun]:
    """Return a sheet's runs with the likely readings of each doubtful sign, and the signs that they missed.

    `taken` holds the components that are no part of a drawing, such as labels and headers.
    """
    free = components.drawn & ~taken
    kept, short = [], []
    for run in runs:
        ids = components.ids_in(run.box)
        if _is_prose(run) or taken[ids].sum() > free[ids].sum():
            kept.append(run)
            free &= ~components.within(run.box)
        else:
            short.append(run)
    reader = _SignReader(components, Lettering.measure(components, short), engine)
    signs = find_signs(components, free, reader.lettering)
    boxes, is_missed = as_boxes(sign.box for sign in signs), np.ones(len(signs), np.bool_)
    budget = _MAX_RUNS_REREAD
    for run in sorted(short, key=lambda run: -run.reading.confidence):
        held = _held_by(run.box, boxes, is_missed)
        is_missed[held] = False
        own = [signs[at] for at in held]
        if budget and not reader.is_settled(run, own):
            run, budget = reader.reread(run, own), budget - 1
        kept.append(run)
    missed = reader.read_missed([signs[at] for at in np.flatnonzero(is_missed)])
    missed = [run for run in missed if not any(_repeats(run, other) for other in kept)]
    found = [text for run in (*short, *missed) if _SIGN.fullmatch(text := _code(run.text))]
    has_letters = sum(bool(_LETTER.fullmatch(text)) for text in found) >= _MIN_LETTER_SHARE * len(found)
    return kept + [run for run in missed if has_letters or not _LETTER.fullmatch(run.text)]


def _is_prose(run: TextRun) -> bool:
    """Return whether a run is a word, a quantity or sideways text, whose first reading stands."""
    is_sure = run.reading.confidence >= _MIN_PROSE_CONFIDENCE
    return len(run.text) > _MAX_SIGN_LENGTH or (is_sure and bool(run.turns or _PROSE.search(run.text)))


def _repeats(missed: TextRun, run: TextRun) -> bool:
    """Return whether a sign is part of what a run has already, as the index of R2 is."""
    return missed.text in run.text and bool(share_inside(missed.box, run.box) > 0.5)


def _held_by(box: Numbers, signs: Numbers, is_free: Mask) -> list[int]:
    """Return the indexes, from left to right, of the free signs in the middle row of a detector's box."""
    inside = np.flatnonzero(is_free & (share_inside(signs, box) > 0.5))
    if not len(inside):
        return []
    xs, ys = centre_xs(signs[inside]), centre_ys(signs[inside])
    _, top, _, bottom = signs[inside[np.abs(ys - (box[1] + box[3]) / 2).argmin()]]
    return [int(inside[at]) for at in np.argsort(xs) if top < ys[at] < bottom]


class _SignReader:
    """A reader of the signs on one sheet."""

    def __init__(self, components: Components, lettering: Lettering, engine: OcrEngine) -> None:
        self._components, self.lettering, self._engine = components, lettering, engine

    def is_settled(self, run: TextRun, signs: Sequence[Sign]) -> bool:
        """Return whether a run was read confidently, and has as many characters as its ink has."""
        if min_char_confidence(run.reading) < _MIN_SURE_CONFIDENCE:
            return False
        words = _code(run.text).split()
        if not all(map(_SIGN.fullmatch, words)):
            return False
        if not signs:
            return len(run.text) > 1
        return len(words) == len(signs) and all(map(self._fits, words, signs))

    def reread(self, run: TextRun, signs: Sequence[Sign]) -> TextRun:
        """Return a run with the readings of its ink, each weighed together with the first reading."""
        first = Guess(_code(run.text), math.prod(run.reading.certainties or [run.reading.confidence]))
        if not (views := self._read_views(run, signs)):
            return replace(run, guesses=_likeliest(_mix([(_NO_CHARACTER_WEIGHT, [first])])))
        weight = _SURE_WEIGHT if first.probability >= _MIN_SURE_CONFIDENCE else _UNSURE_WEIGHT
        if signs and self._is_cut_short(run, signs, views[0]):
            weight = _CUT_WEIGHT
        mixed = _mix([(weight, [first]), *(((1 - weight) / len(views), each) for each in views)])
        if not signs:
            weighed = ((_weight_without_sign(each.text), [each]) for each in mixed)
            return replace(run, guesses=_likeliest(_mix(weighed)))
        guesses = _likeliest(mixed)
        # The first reading stays the text, unless a sign is likelier, or is likely where that was none.
        best = next((each for each in guesses if all(map(_SIGN.fullmatch, each.text.split()))), first)
        is_better = (
            best in guesses[:1] if _SIGN.fullmatch(first.text) else best.probability >= _MIN_PROBABILITY
        )
        if is_better and best.text != first.text:
            return TextRun(Reading(best.text, run.reading.confidence), run.box, guesses=guesses)
        return replace(run, guesses=guesses)

    def read_missed(self, signs: Sequence[Sign]) -> list[TextRun]:
        """Read signs that are in no run, the likeliest first, and return those that are legible."""
        size = self.lettering.height
        likely = [sign for sign in signs if not sign.is_strokes or self._may_be_ones(sign)]
        likely.sort(key=lambda sign: abs(math.log((sign.box[3] - sign.box[1]) / size)))
        return [run for sign in likely[:_MAX_MISSED_SIGNS_READ] if (run := self._read_alone(sign))]

    def _read_views(self, run: TextRun, signs: Sequence[Sign]) -> list[list[Guess]]:
        """Return the readings of each way in which the ink in a run's box may make up its signs."""
        size = self.lettering.height
        views = [self._read_sign(sign) for sign in signs]
        if len(signs) > 1:
            # The box holds several numerals, or a numeral and a lead line.
            best = [each[0] for each in views if each]
            together = Guess(" ".join(each.text for each in best), math.prod(p for _, p in best))
            numerals = [each for each in views if each and len(each[0].text) > 1]
            return [[together], *(numerals if len(numerals) == 1 else ())]
        if signs or 1 < run.height / size < _MAX_BOX_HEIGHT:
            touching = picture_with_touching(self._components, next(iter(signs), None), run.box, size)
            views += [] if touching is None else [self._read(touching)]
        return views

    def _is_cut_short(self, run: TextRun, signs: Sequence[Sign], guesses: Sequence[Guess]) -> bool:
        """Return whether a run lacks a character that sticks out of its box, or a suffix in `guesses`."""
        beyond = max(run.box[0] - signs[0].box[0], signs[-1].box[2] - run.box[2]) / self.lettering.height
        with_suffix = re.compile(rf"{re.escape(_code(run.text))}[a-h']+")
        has_suffix = len(signs[-1].marks) and any(with_suffix.fullmatch(each.text) for each in guesses[:1])
        return bool(0.3 < beyond < 1.5 or has_suffix)

    def _read_alone(self, sign: Sign) -> TextRun | None:
        """Read a sign that the detector missed. Return None if it is illegible, or may be a line."""
        size = self.lettering.height
        if sign.is_strokes:
            # Alone, a 1 gives the recogniser nothing to tell it from I, l or a slash.
            guesses = [Guess("1" * len(sign.characters), MIN_LEGIBLE_CONFIDENCE)]
        else:
            guesses = self._read_sign(sign)
        if guesses and guesses[0].text.isdecimal() and not sign.is_strokes:
            touching = picture_with_touching(self._components, sign, grown(sign.box, size, 0), size)
            if touching is not None:
                guesses = _mix([(0.5, guesses), (0.5, self._read(touching))])
        if not guesses or not _SIGN.fullmatch(text := guesses[0].text) or _PLAIN_SHAPE.fullmatch(text):
            return None
        most_dashes = 0 if text == "1" else 1
        if _ANGULAR_SHAPE.fullmatch(text) and neighbours(self._components, sign, size)[0] > most_dashes:
            return None
        confidence = min(sum(p for other, p in guesses if other.lower() == text.lower()), 1)
        if confidence < (_MIN_PROBABILITY if re.search(r"\d\d", text) else MIN_LEGIBLE_CONFIDENCE):
            return None
        return TextRun(Reading(text, confidence), grown(sign.box, 0.2 * size), guesses=_likeliest(guesses))

    def _may_be_ones(self, sign: Sign) -> bool:
        """Return whether a sign of single strokes may be 1, 11 or 111: it stands clear, by its lead line."""
        size = self.lettering.height
        is_digit_high = 0.8 < (sign.box[3] - sign.box[1]) / size < 1.25
        is_bold = self._components.areas[sign.characters].min() > _MIN_ONE_AREA * size**2
        return (
            len(sign.characters) <= 3
            and is_digit_high
            and is_bold
            and neighbours(self._components, sign, size) == (0, 1)
        )

    def _fits(self, text: str, sign: Sign) -> bool:
        """Return whether a sign has ink for each character of a text, and for no more."""
        count = len(sign.characters) + len(sign.marks)
        width = (sign.box[2] - sign.box[0]) / self.lettering.height - self.lettering.slant / 2
        return count == len(text) and width < _MAX_CHARACTER_WIDTH * len(text)

    def _read_sign(self, sign: Sign) -> list[Guess]:
        guesses = self._read(picture_of(self._components, sign))
        if not sign.has_prime:
            return guesses
        # The recogniser often passes over a prime.
        primed = [Guess(text if "'" in text else f"{text}'", probability) for text, probability in guesses]
        return _mix([(_PRIME_PROBABILITY, primed), (1 - _PRIME_PROBABILITY, guesses)])

    def _read(self, picture: Grey) -> list[Guess]:
        return read_sign(picture, self.lettering.slant, self._components.paper, self._engine)


def _weight_without_sign(text: str) -> float:
    """Return the weight of a reading of ink in which no character stands free."""
    if _PLAIN_SHAPE.fullmatch(text) or _ANGULAR_SHAPE.fullmatch(text):
        return _NO_CHARACTER_WEIGHT
    return _TOUCHING_CHARACTER_WEIGHT if len(text) == 1 else 1


def _code(text: str) -> str:
    """Return a run's text without the punctuation that is read from lead lines."""
    return " ".join(re.sub(r"[^\w' ]|_", "", re.sub("[′’]", "'", text.replace("/", "1"))).split())


def _mix(weighted: Iterable[tuple[float, Sequence[Guess]]]) -> list[Guess]:
    """Return the weighted sum of several lists of readings, the likeliest first."""
    totals: defaultdict[str, float] = defaultdict(float)
    for weight, guesses in weighted:
        for text, probability in guesses:
            totals[text] += weight * probability
    return [Guess(*each) for each in Counter(totals).most_common() if each[0]]


def _likeliest(guesses: Sequence[Guess]) -> tuple[Guess, ...]:
    """Return the first of the readings, and those of the others that are worth storing."""
    others = (each for each in guesses[1:_MAX_GUESSES] if each.probability >= _MIN_GUESS_PROBABILITY)
    return tuple(Guess(text, round(probability, 3)) for text, probability in (*guesses[:1], *others))
