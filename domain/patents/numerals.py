"""Links the reference numerals and letters that OCR read in a figure to the parts that the text names.

Each has one or more readings. The text chooses among them, and never supplies one that the ink does not bear.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise, product

from domain.documents.content import Box, Guess, Line
from domain.patents.parts.signs import NUMERAL, is_letter, numeral_key, numeral_sort_key, parent_numeral

__all__ = ["Numeral", "describe_parts", "find_numerals", "numeral_sort_key"]

_NUMERAL = re.compile(rf"(?!0){NUMERAL}|[1-9]\d*'[A-Z]")
_PIECE = re.compile(r"[A-Z]\d(?=[A-Z]\d)|(?:[A-Za-z\d|²³]|(?<=\d)['′’](?=[a-z]))+(?:-\d{1,2}\b)?['′’″\"]*")
_PROSE = re.compile(r"[A-Za-z]{3}|\d[.:/]\d|[=%°]")
_UNIT = re.compile(r",\d{3}\b| ?(?i:bit|byte|[km]hz|[.:/]\d|%|[nµμm]m\b|°)")
_LABEL_OR_POINT = re.compile(r"(?i)(?:\d[.:/]|\d,(?=\d{3}\b)|f[i1]g\.? ?)")
_MAX_SIGN_LENGTH = 6

# What else each character may be, with the probability of that. A digit is seldom misread as another unless
# the recogniser says so itself.
_LOOKALIKE_GROUPS = {
    "OoDQ": {"0": 0.7}, "Il|iJ": {"1": 0.7}, "Zz": {"2": 0.7}, "Ss": {"5": 0.5}, "G": {"6": 0.6, "9": 0.1},
    "B": {"8": 0.3, "6": 0.1}, "A": {"4": 0.3}, "T": {"7": 0.3}, "L": {"1": 0.1}, "b": {"6": 0.1},
    "gq": {"9": 0.3},
}  # fmt: skip
_LOOKALIKES = {letter: digits for letters, digits in _LOOKALIKE_GROUPS.items() for letter in letters}
_SUFFIX_LOOKALIKES = {"0": "a", "6": "b", "9": "g", "7": "f", "1": "'", "8": "B", "D": "b"}
_LETTER_LOOKALIKES = {"Z": "bL", "z": "b", "I": "l1", "l": "I1"}
_SAME_IN_EITHER_CASE = "cosuvwxzkp"
_LEAD_LINE_DIGITS = "12357"
_MIN_SLIP_PROBABILITY = 0.01
_MAX_SLIP_PROBABILITY = 0.3
_MIN_SUFFIX_PROBABILITY = 0.05

# How likely each kind of sign is to be in a figure, before its ink is looked at.
_IN_DISCUSSION_PRIOR = 1.0
_NAMED_PRIOR = 0.3
_NAMED_PARENT_FACTOR = 0.6
_UNNAMED_PRIOR = 0.02
"""The prior of anything else. It rises with the share of a figure's clear numerals that the text lacks."""
_OUTLANDISH_PRIOR = 0.002
"""The prior of a number with more digits than any that the text names."""
_APART_FACTOR = 0.35
"""The factor for a number that is far from the figure's others. Drafters number a figure's parts in a run."""
_MAX_NEIGHBOUR_DISTANCE = 12
_MIN_NEIGHBOURS_KNOWN = 3
_SPLIT_FACTOR = 0.5
_MIN_CHARACTER_PROBABILITY = 0.3
_MIN_SHARE_OF_SCORES = 0.5
_MIN_UNNAMED_PROBABILITY = 0.8
_MIN_UNCHECKED_CHARACTER_CONFIDENCE = 0.95

# A graph's axis has at least this many numbers, aligned to within this fraction of the picture, and this
# share of the steps between them are equal.
_MIN_AXIS_VALUES = 4
_MAX_AXIS_MISALIGNMENT = 0.012
_MIN_EVEN_STEP_SHARE = 0.7
_MAX_AXIS_SPACING_ERROR = 0.1


@dataclass(frozen=True, slots=True)
class Numeral:
    """One reference numeral or letter in a figure, with the name of its part if the text gives one.

    `read` is what OCR thought likeliest, and differs from `numeral` where the text chose another reading.
    """

    numeral: str
    read: str
    name: str | None
    box: Box

    @property
    def key(self) -> str:
        return numeral_key(self.numeral)


def find_numerals(lines: Sequence[Line], names: Mapping[str, str], passages: str = "") -> list[Numeral]:
    """Return every occurrence of a reference sign in a figure's OCR lines, sorted by numeral.

    `names` maps each numeral's key to the name of its part. A sign in the `passages` about the figure is
    preferred to other readings. The numbers on a graph's axes are left out.
    """
    expected = _Expectations(lines, names, passages)
    found = [numeral for line in lines for numeral in _numerals_in_line(line, expected)]
    axis_labels = _axis_labels(found)
    return sorted(
        (each for each in found if each not in axis_labels), key=lambda each: numeral_sort_key(each.key)
    )


def describe_parts(lines: Sequence[Line], names: Mapping[str, str], passages: str = "") -> str | None:
    """Return a line such as "Parts: valve 104, stem 106." for the search index, or None if none is named."""
    found = find_numerals(lines, names, passages) if names else []
    named = [f"{each.name} {each.numeral}" for each in found if each.name]
    return f"Parts: {', '.join(dict.fromkeys(named))}." if named else None


class _Expectations:
    """What the text, and the clearly read numerals of a figure, lead one to expect in that figure."""

    def __init__(self, lines: Sequence[Line], names: Mapping[str, str], passages: str) -> None:
        self.names = names
        # The article would pass for a reference letter, and a figure's number for a numeral.
        passages = re.sub(r"(?i)\bfig(?:ure)?s?\.? ?\w+|\ba\b(?!['′’])", "", passages)
        self._discussed = {numeral_key(each) for each in _PIECE.findall(passages)}
        self._most_digits: Counter[str] = Counter()
        for prefix, number, _ in map(numeral_sort_key, names):
            self._most_digits[prefix] = max(self._most_digits[prefix], len(str(number)))
        clear = [line.text for line in lines if not line.guesses or line.guesses[0].probability > 0.9]
        self._numbers = {_number(text) for text in clear if len(text) > 1 and numeral_key(text) in names}
        numerals = [text for text in clear if re.fullmatch(r"[1-9]\d+", text)]
        # One of them may be the very numeral that is in question.
        unnamed = (sum(text not in names for text in numerals) - 1) / (len(numerals) + _MIN_NEIGHBOURS_KNOWN)
        self._unnamed_prior = max(_UNNAMED_PRIOR, _NAMED_PRIOR * unnamed)
        cases = Counter(text[-1].isupper() for text in clear if re.fullmatch(r"\d+[abd-hABD-H]", text))
        self._has_capital_suffixes = cases[True] > cases[False]

    def name(self, key: str) -> str | None:
        return self.names.get(key) or self.names.get(parent_numeral(key))

    def prior(self, reading: str) -> float:
        """Return how likely the figure is to have a sign, or several that are run together."""
        keys = reading.split()
        return min(map(self._prior, keys), default=0) * (_SPLIT_FACTOR if len(keys) > 1 else 1)

    def spelling(self, key: str, read: str) -> str:
        """Return a key as the figure writes it. A suffix such as c takes the case of the figure's others."""
        if is_letter(key) or not re.search(r"\d'?[A-Z]'*$", key):
            return key
        suffix = key.rstrip("'")[-1]
        is_plain = suffix in read and suffix.lower() not in _SAME_IN_EITHER_CASE
        is_capital = is_plain or (self._has_capital_suffixes and suffix.lower() not in read)
        return key if is_capital else re.sub(r"[A-Z](?='*$)", suffix.lower(), key)

    def _prior(self, key: str) -> float:
        if key in self.names and key in self._discussed:
            return _IN_DISCUSSION_PRIOR
        prefix, number, _ = numeral_sort_key(key)
        if key in self.names:
            is_apart = len(self._numbers) >= _MIN_NEIGHBOURS_KNOWN and self._numbers.isdisjoint(
                range(number - _MAX_NEIGHBOUR_DISTANCE, number + _MAX_NEIGHBOUR_DISTANCE + 1)
            )
            return _NAMED_PRIOR * (_APART_FACTOR if is_apart else 1)
        if parent_numeral(key) in self.names:
            return _NAMED_PARENT_FACTOR * self._prior(parent_numeral(key))
        is_outlandish = 0 < self._most_digits[prefix] < len(str(number))
        return _OUTLANDISH_PRIOR if is_outlandish else self._unnamed_prior


def _number(key: str) -> int:
    return numeral_sort_key(key)[1]


def _numerals_in_line(line: Line, expected: _Expectations) -> Iterator[Numeral]:
    """Yield the reference signs in one OCR line, skipping quantities and figure labels."""
    if line.guesses:
        keys = _choose(line.guesses, expected)
        for at, key in enumerate(keys):
            box = _part_of(line.box, at / len(keys), (at + 1) / len(keys))
            yield Numeral(expected.spelling(key, line.text), line.text, expected.name(key), box)
        return
    is_prose = bool(_PROSE.search(line.text))
    after_label_or_point = {each.end() for each in _LABEL_OR_POINT.finditer(line.text)}
    for piece in _PIECE.finditer(line.text):
        read, start, end = piece[0], piece.start(), piece.end()
        if _UNIT.match(line.text, end) or start in after_label_or_point:
            continue
        key = numeral_key(read)
        # OCR may read a stray stroke as one character, so that needs high confidence and no context.
        has_no_context = read == line.text or line.text.replace(" ", "").isdecimal()
        is_alone = has_no_context and line.confidence >= _MIN_UNCHECKED_CHARACTER_CONFIDENCE
        if not (is_alone or (len(key) > 1 and any(map(str.isdecimal, key)))):
            continue
        if is_prose:
            keys = [key] if key in expected.names else []
        else:
            keys = _choose([Guess(read, line.confidence)], expected)
        box = _part_of(line.box, start / len(line.text), end / len(line.text))
        yield from (Numeral(expected.spelling(key, read), read, expected.name(key), box) for key in keys)


def _part_of(box: Box, start: float, end: float) -> Box:
    width = box.x1 - box.x0
    return Box(box.x0 + width * start, box.y0, box.x0 + width * end, box.y1)


def _choose(guesses: Sequence[Guess], expected: _Expectations) -> list[str]:
    """Return the keys of the reading that the ink and the text together make likeliest.

    Return none if it is not likelier than all the others together, since a wrong part is worse than none.
    """
    probabilities: defaultdict[str, float] = defaultdict(float)
    doubt = min(max(2 * (1 - guesses[0].probability), _MIN_SLIP_PROBABILITY), _MAX_SLIP_PROBABILITY)
    for text, probability in guesses:
        probabilities[_keys(text)] += probability
        for other, share in _slips(text, doubt).items():
            if all(key in expected.names for key in other.split()):
                probabilities[other] += probability * share
    scores = {text: probability * expected.prior(text) for text, probability in probabilities.items()}
    unread = max(1 - sum(probability for _, probability in guesses), 0) * _UNNAMED_PRIOR
    best = max(scores, key=lambda text: scores[text])
    # A stray stroke is easily read as one character, and seldom as two.
    is_legible = len(best.rstrip("'")) > 1 or probabilities[best] >= _MIN_CHARACTER_PROBABILITY
    is_likeliest = scores[best] >= _MIN_SHARE_OF_SCORES * (sum(scores.values()) + unread)
    if is_legible and is_likeliest and all(map(expected.name, best.split())):
        return best.split()
    # A numeral that the text lacks is reported too, if it is clearly read.
    key = _keys(guesses[0].text)
    is_clear = probabilities[key] >= _MIN_UNNAMED_PROBABILITY and _number(key) > 9
    return [key] if is_clear and _NUMERAL.fullmatch(key) and not expected.name(key) else []


def _keys(reading: str) -> str:
    return " ".join(map(numeral_key, reading.split()))


def _slips(text: str, doubt: float) -> dict[str, float]:
    """Return the keys of the signs that OCR may have mistaken for a reading, each with its probability.

    `doubt` is the probability of a slip that is not a matter of two characters' looking the same.
    """
    if " " in text or len(text) > _MAX_SIGN_LENGTH:
        return {}
    others: list[tuple[str, float]] = []
    body, primes = text.rstrip("'"), text[len(text.rstrip("'")) :]
    if any(map(str.isdecimal, text)) or re.fullmatch("[A-Za-z][Il]", text):
        options = ({each: 1.0, **_LOOKALIKES.get(each, {})}.items() for each in text)
        for choice in product(*options):
            others.append(("".join(each for each, _ in choice), math.prod(share for _, share in choice)))
    if len(body) == 1:
        others += [(each + primes, 0.4) for each in _LETTER_LOOKALIKES.get(body, "")]
        others += [(body.swapcase() + primes, 0.7)] * (body.lower() in _SAME_IN_EITHER_CASE)
        others += [(digit + primes, share / 3) for digit, share in _LOOKALIKES.get(body, {}).items()]
    if len(body) > 1 and body[-1] in _SUFFIX_LOOKALIKES:
        others.append(
            (body[:-1] + _SUFFIX_LOOKALIKES[body[-1]] + primes, max(doubt, _MIN_SUFFIX_PROBABILITY))
        )
    if len(text) > 2:
        # A lead line that touches the numeral may have been read as a digit.
        others += [(text[1:], doubt / 2)] * (text[0] in _LEAD_LINE_DIGITS)
        others += [(text[:-1], doubt / 2)] * (text[-1] in _LEAD_LINE_DIGITS)
    if text.isdecimal() and len(text) in (4, 6):
        others.append((f"{text[: len(text) // 2]} {text[len(text) // 2 :]}", 0.3))
    return {_keys(other): share for other, share in others if _keys(other) != _keys(text)}


def _axis_labels(found: Sequence[Numeral]) -> set[Numeral]:
    """Return the numbers that are the scale of a graph's axis, and so are not reference numerals.

    They lie in one row or column and rise in even steps. Either the text names a part for at most half of
    them, or they are evenly spaced multiples of their step that start from it, as 10, 20, 30 and 40 are.
    """
    plain = [each for each in found if each.numeral.isdecimal()]
    labels: set[Numeral] = set()
    for edge in (2, 3):
        for one in plain:
            in_line = [each for each in plain if abs(each.box[edge] - one.box[edge]) < _MAX_AXIS_MISALIGNMENT]
            values = sorted({int(each.numeral) for each in in_line})
            steps = [b - a for a, b in pairwise(values)]
            if len(values) < _MIN_AXIS_VALUES or steps.count(min(steps)) < _MIN_EVEN_STEP_SHARE * len(steps):
                continue
            is_unnamed = 2 * sum(each.name is not None for each in in_line) <= len(in_line)
            if is_unnamed or (values[0] == min(steps) and _is_to_scale(in_line, along=3 - edge)):
                labels.update(in_line)
    return labels


def _is_to_scale(numbers: Sequence[Numeral], along: int) -> bool:
    """Return whether numbers stand at distances that match their values, across (0) or down (1) a figure."""
    places = {int(each.numeral): each.box[along] + each.box[along + 2] for each in numbers}
    rates = [(places[b] - places[a]) / (b - a) for a, b in pairwise(sorted(places))]
    # Values rise to the right or upwards. The steps of a flowchart are numbered downwards.
    rises = rates[0] < 0 if along else rates[0] > 0
    return rises and all(abs(rate / rates[0] - 1) < _MAX_AXIS_SPACING_ERROR for rate in rates)
