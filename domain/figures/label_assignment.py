"""Assigns labels to a document's figures, from what OCR read on the sheets and what the text says.

A label that OCR read clearly, and that is plausible, is kept. The other pictures share out the labels that
are still unused, by the evidence in `label_evidence` or because the order of the sheets leaves no other
choice. A label that remains doubtful is dropped, because a wrong label would make a wrong cite.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from domain.documents.content import Picture
from domain.figures.label_evidence import FigureNumerals, match_probabilities, reading_weight
from domain.figures.labels import is_part_of, split_label

_HIGH_OCR_CONFIDENCE = 0.9
# Enough OCR confidence for a label whose number is next to one of its neighbours'.
_MIN_ADJACENT_CONFIDENCE = 0.5
# How far, in figure numbers, a draughtsman may depart from numerical order to fill a sheet.
_MAX_NUMBER_DISTANCE = 3
_MIN_CONFIRMED_CONFIDENCE = 0.8
"""The confidence from which a label that the text announces needs no other evidence."""
_MIN_PROBABILITY = 0.7
"""The probability, on all the evidence, below which a figure is left without a label."""
# Factors on the weight of a label that is out of order, or that neither the text nor the numbering expects.
_NEARBY_FACTOR = 0.5
_DISTANT_FACTOR = 0.1
_UNEXPECTED_FACTOR = 0.04
_MAX_LABELS_WEIGHED = 60
_MAX_FIGURES_ON_SHEETS = 40
_CONTINUED = re.compile(r"\bcont(?:inued|['’]?d)?\b|[续続]", re.IGNORECASE)

Labels = list[str | None]


class AssignedLabels(NamedTuple):
    """The final labels of a document's figures, and the listed figures that were not found."""

    labels: Labels
    """The label of each picture, or None where it is unknown."""
    missing: list[str]
    """The labels that the text lists but that are on no sheet."""


def assign_labels(
    pictures: Sequence[Picture],
    listed: Sequence[str],
    mentioned: Collection[str],
    numerals: FigureNumerals | None = None,
) -> AssignedLabels:
    """Decide the label of each picture on a document's drawing sheets.

    `pictures` are in page order. `listed` is the text's list of figures, and `mentioned` is every label that
    the text mentions.
    """
    known = {*listed, *mentioned}
    numerals = numerals or FigureNumerals()
    confirmed = _confirmed_labels(pictures, known, numerals)
    around = _numbers_around(pictures, confirmed)
    labels = _weighed_labels(pictures, confirmed, listed, known, around, numerals)
    taken = set(labels)
    for n, picture in enumerate(pictures):
        is_available = picture.label not in taken or _runs_over_sheets(pictures, n)
        if not labels[n] and is_available and _is_credible(picture, around[n]):
            labels[n] = picture.label
    _assign_by_elimination(pictures, labels, listed)
    _label_continued_sheets(pictures, labels)
    return AssignedLabels(labels, missing_labels(listed, labels))


def expected_labels(listed: Sequence[str], others: Collection[str]) -> list[str]:
    """Return the `listed` labels, the `others` that continue their numbering, and the numbers in the gaps."""
    numbers = {split_label(label).number for label in (*listed, *others)}
    last = max((split_label(label).number for label in listed), default=0)
    while later := numbers.intersection(range(last + 1, last + _MAX_NUMBER_DISTANCE + 1)):
        last = max(later)
    near = sorted((label for label in set(others) if split_label(label).number <= last), key=split_label)
    skipped = [str(number) for number in range(1, last) if number not in numbers]
    return list(dict.fromkeys([*listed, *near, *skipped]))


def _confirmed_labels(
    pictures: Sequence[Picture], known: Collection[str], numerals: FigureNumerals
) -> Labels:
    """Return each picture's label if the text or the numbering confirms it, or else None.

    If two pictures have the same label, only the one that best fits its neighbours' numbers keeps it, or
    else the one that its numerals and OCR favour.
    """
    last = _last_number(pictures, known)
    labels = [
        p.label
        if p.label
        and (
            _fits_numbering(p, last) or (p.label in known and p.label_confidence >= _MIN_CONFIRMED_CONFIDENCE)
        )
        else None
        for p in pictures
    ]
    counts = Counter(labels)
    around = _numbers_around(pictures, [label if counts[label] == 1 else None for label in labels])
    rivals: defaultdict[str, list[int]] = defaultdict(list)
    for n, label in enumerate(labels):
        if label and not _says_continued(pictures[n]):
            rivals[label].append(n)
    for label, places in rivals.items():
        places.sort(
            key=lambda n: (
                _distance(label, around[n]),
                -numerals.factors(pictures[n], [label])[label],
                pictures[n].label_confidence < _HIGH_OCR_CONFIDENCE,
            )
        )
        for n in places[1:]:
            labels[n] = None
    return labels


def _last_number(pictures: Sequence[Picture], known: Collection[str]) -> int:
    """Return the highest plausible figure number: the last before the first large gap in the numbering."""
    read = [picture.label for picture in pictures if picture.label]
    numbers = sorted({0, *(split_label(label).number for label in (*read, *known))})
    return next((one for one, other in pairwise(numbers) if other - one > _MAX_NUMBER_DISTANCE), numbers[-1])


def _fits_numbering(picture: Picture, last: int) -> bool:
    """Return whether OCR read a picture's label unambiguously, and its number is at most `last`."""
    is_sure = picture.label_confidence >= _HIGH_OCR_CONFIDENCE and not picture.other_labels
    return is_sure and split_label(picture.label or "").number <= last


def _numbers_around(pictures: Sequence[Picture], labels: Labels) -> list[set[int]]:
    """Return, for each picture, the figure numbers that are near it in the document.

    These are the numbers on its own sheet, and on the nearest labelled sheets before and after it. If no
    earlier sheet is labelled, 0 is included.
    """
    sheets = [list(places) for _, places in groupby(range(len(pictures)), lambda n: pictures[n].page)]
    numbers = [{split_label(label).number for n in sheet if (label := labels[n])} for sheet in sheets]
    around = []
    for at, sheet in enumerate(sheets):
        before: set[int] = next(filter(None, reversed(numbers[:at])), {0})
        after: set[int] = next(filter(None, numbers[at + 1 :]), set())
        around += [before | numbers[at] | after] * len(sheet)
    return around


def _distance(label: str, around: Collection[int]) -> int:
    """Return the smallest difference between a label's figure number and any number in `around`."""
    return min(abs(split_label(label).number - number) for number in around)


def _weighed_labels(
    pictures: Sequence[Picture],
    confirmed: Labels,
    listed: Sequence[str],
    known: Collection[str],
    around: Sequence[set[int]],
    numerals: FigureNumerals,
) -> Labels:
    """Return the confirmed labels, with unused labels given to the pictures whose evidence is clear."""
    unused = missing_labels([*listed, *sorted(known), *_implied_labels(confirmed)], confirmed)
    taken = set(confirmed)
    weights = {}
    for n, picture in enumerate(pictures):
        if confirmed[n] or picture.problem or _says_continued(picture):
            continue
        read = [label for label in (picture.label, *picture.other_labels) if label and label not in taken]
        near = [label for label in unused if _distance(label, around[n]) <= _MAX_NUMBER_DISTANCE]
        options = dict.fromkeys([*read, *near[:_MAX_LABELS_WEIGHED]])
        if _repeats_previous_sheet(pictures, n):
            # It usually continues that figure. So it can only be a later figure that the text lists.
            options = {
                x: None for x in options if x in listed and split_label(x) > split_label(picture.label or "")
            }
        weights[n] = {
            label: reading_weight(picture, label)
            * factor
            * _order_factor(label, around[n])
            * (1 if label in known or label in near else _UNEXPECTED_FACTOR)
            for label, factor in numerals.factors(picture, options).items()
        }
    labels = list(confirmed)
    for n, probabilities in match_probabilities(weights).items():
        labels[n] = next((label for label, each in probabilities.items() if each >= _MIN_PROBABILITY), None)
    return labels


def _repeats_previous_sheet(pictures: Sequence[Picture], n: int) -> bool:
    """Return whether a picture clearly has the label of the one before it, which is on another sheet."""
    picture, before = pictures[n], pictures[max(n - 1, 0)]
    is_same = picture.label is not None and before.label == picture.label and before.page != picture.page
    return is_same and picture.label_confidence >= _HIGH_OCR_CONFIDENCE


def _runs_over_sheets(pictures: Sequence[Picture], n: int) -> bool:
    """Return whether a picture's label is also on the sheet before or after, and only once on its own."""
    label, page = pictures[n].label, pictures[n].page or 0
    near = pictures[max(n - _MAX_FIGURES_ON_SHEETS, 0) : n + _MAX_FIGURES_ON_SHEETS]
    distances = [abs((each.page or 0) - page) for each in near if each.label == label]
    return distances.count(0) == 1 and (1 in distances or _says_continued(pictures[n]))


def _order_factor(label: str, around: Collection[int]) -> float:
    """Return how well a label suits the figure numbers `around` a picture, from 0 to 1."""
    if min(around) <= split_label(label).number <= max(around) or _distance(label, around) <= 1:
        return 1.0
    return _NEARBY_FACTOR if _distance(label, around) <= _MAX_NUMBER_DISTANCE else _DISTANT_FACTOR


def _implied_labels(labels: Labels) -> Iterator[str]:
    """Yield the labels that may exist, judging by the given ones: 8 if there are 7 and 9, or 7C after 7B."""
    found = sorted(map(split_label, filter(None, labels)))
    for number, suffix in found:
        if number < found[-1].number:
            yield str(number + 1)
        if len(suffix) == 1 and "A" <= suffix < "Z":
            yield f"{number}A"
            yield f"{number}{chr(ord(suffix) + 1)}"


def _is_credible(picture: Picture, around: Collection[int]) -> bool:
    """Return whether to keep the label that OCR read, when it was neither confirmed nor corrected.

    The further its number is from the numbers `around` it, the more confident OCR must be. If no picture has
    a confirmed label, a confident reading of any number is kept, since an extract of a patent may start at
    any figure.
    """
    if not picture.label:
        return False
    if _distance(picture.label, around) <= 1:
        return not picture.other_labels and picture.label_confidence >= _MIN_ADJACENT_CONFIDENCE
    return picture.label_confidence >= _HIGH_OCR_CONFIDENCE and (
        around == {0} or _distance(picture.label, around) <= _MAX_NUMBER_DISTANCE
    )


def _assign_by_elimination(pictures: Sequence[Picture], labels: Labels, listed: Sequence[str]) -> None:
    """Give unlabelled sheets the listed labels that no picture has, changing `labels` in place.

    For example, two unlabelled sheets between figures 3 and 6 become 4 and 5, if exactly those two are
    missing there. Each sheet must have only one unlabelled picture.
    """
    missing = sorted(missing_labels(listed, labels), key=split_label)
    for is_named, run in groupby(range(len(labels)), lambda n: labels[n] is not None):
        places = [n for n in run if not pictures[n].problem and not _says_continued(pictures[n])]
        if is_named or not places or len({pictures[n].page for n in places}) < len(places):
            continue
        between = _missing_between_neighbours(pictures, labels, places, missing)
        if len(between) == len(places):
            for n, label in zip(places, between, strict=True):
                labels[n] = label
                missing.remove(label)


def _missing_between_neighbours(
    pictures: Sequence[Picture], labels: Labels, places: Sequence[int], missing: Sequence[str]
) -> list[str]:
    """Return the `missing` labels that belong between the labelled sheets on either side of some pictures.

    `places` has the indexes of those pictures.
    """
    named = [(picture.page or 0, label) for picture, label in zip(pictures, labels, strict=True) if label]
    first, last = pictures[places[0]].page or 0, pictures[places[-1]].page or 0
    low = next((split_label(label) for page, label in reversed(named) if page < first), None)
    high = next((split_label(label) for page, label in named if page > last), None)
    return [x for x in missing if (not low or low < split_label(x)) and (not high or split_label(x) < high)]


def _label_continued_sheets(pictures: Sequence[Picture], labels: Labels) -> None:
    """Give an unlabelled sheet that says "continued" the previous figure's label, changing `labels`."""
    for n, (before, picture) in enumerate(pairwise(pictures), 1):
        if not picture.label and _says_continued(picture) and before.page != picture.page:
            labels[n] = labels[n - 1]


def _says_continued(picture: Picture) -> bool:
    return any(_CONTINUED.fullmatch(line.text.strip("()[]（）.- ")) for line in picture.lines or ())


def missing_labels(wanted: Sequence[str], labels: Labels) -> list[str]:
    """Return the `wanted` labels that no picture has.

    Subfigures count in both directions: 9 is not missing if a picture has 9A, and 7A is not missing if there
    is one picture for the whole of figure 7.
    """
    found = set(filter(None, labels))
    wholes = {
        label[:end] for label in found for end in range(1, len(label)) if is_part_of(label, label[:end])
    }
    panelled = found - wholes
    return [
        label
        for label in dict.fromkeys(wanted)
        if label not in found | wholes and not any(is_part_of(label, whole) for whole in panelled)
    ]
