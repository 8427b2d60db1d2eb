"""Assigns labels to a document's figures, from what OCR read on the sheets and what the text says.

A label that is plausible as OCR read it is kept. Any other picture may be given a label that is still unused,
if OCR's reading resembles that label or the order of the sheets leaves no other choice. A label that remains
doubtful is dropped, because a wrong label would make a wrong cite.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from domain.documents.content import Picture
from domain.figures.labels import is_part_of, split_label

_HIGH_OCR_CONFIDENCE = 0.9
# Enough OCR confidence for a label whose number is next to one of its neighbours'.
_MIN_ADJACENT_CONFIDENCE = 0.5
# How far, in figure numbers, a draughtsman may depart from numerical order to fill a sheet.
_MAX_NUMBER_DISTANCE = 3
# Groups of characters that OCR confuses with each other.
_LOOKALIKES = "1IL 17 0OD 0C 5S 8B 38 56 6G 6B 68 2Z 4A 49 CG EF"
_CONTINUED = re.compile(r"\bcont(?:inued|['’]?d)?\b|[续続]", re.IGNORECASE)

Labels = list[str | None]


class AssignedLabels(NamedTuple):
    """The final labels of a document's figures, and the listed figures that were not found."""

    labels: Labels
    """The label of each picture, or None where it is unknown."""
    missing: list[str]
    """The labels that the text lists but that are on no sheet."""


def assign_labels(
    pictures: Sequence[Picture], listed: Sequence[str], mentioned: Collection[str]
) -> AssignedLabels:
    """Decide the label of each picture on a document's drawing sheets.

    `pictures` are in page order. `listed` is the text's list of figures, and `mentioned` is every label that
    the text mentions.
    """
    known = {*listed, *mentioned}
    confirmed = _confirmed_labels(pictures, known)
    around = _numbers_around(pictures, confirmed)
    labels = _corrected_labels(pictures, confirmed, listed, known, around)
    for n, picture in enumerate(pictures):
        labels[n] = labels[n] or (picture.label if _is_credible(picture, around[n]) else None)
    _assign_by_elimination(pictures, labels, listed)
    _label_continued_sheets(pictures, labels)
    return AssignedLabels(labels, missing_labels(listed, labels))


def _confirmed_labels(pictures: Sequence[Picture], known: Collection[str]) -> Labels:
    """Return each picture's label if the text or the numbering confirms it, or else None.

    If two pictures have the same label, only the one that best fits its neighbours' numbers keeps it.
    """
    last = _last_number(pictures, known)
    labels = [
        p.label if p.label and (p.label in known or _fits_numbering(p, last)) else None for p in pictures
    ]
    counts = Counter(labels)
    around = _numbers_around(pictures, [label if counts[label] == 1 else None for label in labels])
    rivals: defaultdict[str, list[int]] = defaultdict(list)
    for n, label in enumerate(labels):
        if label and not _says_continued(pictures[n]):
            rivals[label].append(n)
    for label, places in rivals.items():
        places.sort(
            key=lambda n: (_distance(label, around[n]), pictures[n].label_confidence < _HIGH_OCR_CONFIDENCE)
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


def _corrected_labels(
    pictures: Sequence[Picture],
    confirmed: Labels,
    listed: Sequence[str],
    known: Collection[str],
    around: Sequence[set[int]],
) -> Labels:
    """Return the confirmed labels, with unused labels given to the pictures whose labels OCR misread.

    A picture is corrected only if exactly one unused label fits it. If that label is also the only fit for
    another picture, neither gets it.
    """
    unused = missing_labels([*known, *_implied_labels(confirmed)], confirmed)
    candidates = {}
    for n, picture in enumerate(pictures):
        if picture.label and not confirmed[n] and not _says_continued(picture):
            # A confidently read label that repeats the previous picture's usually continues that figure.
            # So it may be corrected only to a later figure that the text lists and no picture has.
            is_continuation = (
                n > 0
                and pictures[n - 1].label == picture.label
                and picture.label_confidence >= _HIGH_OCR_CONFIDENCE
            )
            later = [x for x in unused if x in listed and split_label(x) > split_label(picture.label)]
            candidates[n] = _candidate_labels(picture, later if is_continuation else unused, around[n])
    demand = Counter(options[0] for options in candidates.values() if len(options) == 1)
    chosen = {
        n: options[0] for n, options in candidates.items() if len(options) == 1 and demand[options[0]] == 1
    }
    return [label or chosen.get(n) for n, label in enumerate(confirmed)]


def _implied_labels(labels: Labels) -> Iterator[str]:
    """Yield the labels that may exist, judging by the given ones: 8 if there are 7 and 9, or 7C after 7B."""
    found = sorted(map(split_label, filter(None, labels)))
    for number, suffix in found:
        if number < found[-1].number:
            yield str(number + 1)
        if len(suffix) == 1 and "A" <= suffix < "Z":
            yield f"{number}A"
            yield f"{number}{chr(ord(suffix) + 1)}"


def _candidate_labels(picture: Picture, unused: Sequence[str], around: Collection[int]) -> list[str]:
    """Return the unused labels that could be a picture's true label.

    Each is close to the figure numbers `around` the picture, and matches or resembles what OCR read.
    """
    if not picture.label:
        return []
    near = [label for label in unused if _distance(label, around) <= _MAX_NUMBER_DISTANCE]
    if read := [label for label in (picture.label, *picture.other_labels) if label in near]:
        return read[:1]
    near = [label for label in near if _distance(label, around) <= max(_distance(picture.label, around), 1)]
    alike = [label for label in near if _looks_like(picture.label, label)]
    return alike or [label for label in near if _differs_by_one_insertion(picture.label, label)]


def _looks_like(read: str, label: str) -> bool:
    """Return whether two labels differ only in one character that OCR confuses, as 58 and 5B do."""
    if len(read) != len(label):
        return False
    mismatches = [{one, other} for one, other in zip(read, label, strict=True) if one != other]
    return len(mismatches) == 1 and any(mismatches[0] <= set(group) for group in _LOOKALIKES.split())


def _differs_by_one_insertion(read: str, label: str) -> bool:
    """Return whether one label is the other with a character added, as when a stroke is read as a 1."""
    short, long = sorted((read, label), key=len)
    return any(long[:at] + long[at + 1 :] == short for at in range(len(long)))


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
