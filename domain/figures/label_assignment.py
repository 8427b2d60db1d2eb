"""Settles the labels of a document's figures, from what was read on the sheets and what the text says.

A label that makes sense as it was read stands. Any other may take a label that no figure has, if it looks
like that one or the order of the sheets leaves no other choice. A wrong label is a wrong cite, so one that
stays in doubt is dropped.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from domain.documents.content import Picture
from domain.figures.labels import is_part_of, parts_of

_SURE = 0.9
# In figure numbers: how far a draughtsman strays from their order to fill a sheet.
_NEAR = 3
_LOOKALIKES = "1IL 17 0OD 0C 5S 8B 38 56 6G 6B 68 2Z 4A 49 CG EF"
_CONTINUED = re.compile(r"\bcont(?:inued|['’]?d)?\b|[续続]", re.IGNORECASE)

Labels = list[str | None]


class Settled(NamedTuple):
    labels: Labels
    """One for each picture."""
    missing: list[str]
    """Announced by the text, and found on no sheet."""


def settle(pictures: Sequence[Picture], listed: Sequence[str], mentioned: Collection[str]) -> Settled:
    """`pictures` are in page order. `listed` is the text's list of figures, `mentioned` all it names."""
    known = {*listed, *mentioned}
    firm = _firm(pictures, known)
    around = _numbers_around(pictures, firm)
    labels = _mended(pictures, firm, listed, known, around)
    for n, picture in enumerate(pictures):
        labels[n] = labels[n] or (picture.label if _is_credible(picture, around[n]) else None)
    _eliminate(pictures, labels, listed)
    _carry_over(pictures, labels)
    return Settled(labels, _missing(listed, labels))


def _firm(pictures: Sequence[Picture], known: Collection[str]) -> Labels:
    """The labels that the text or the numbering bears out. Of two alike, only the one in its place."""
    last = _last_number(pictures, known)
    labels = [p.label if p.label and (p.label in known or _fits(p, last)) else None for p in pictures]
    counts = Counter(labels)
    around = _numbers_around(pictures, [label if counts[label] == 1 else None for label in labels])
    rivals: defaultdict[str, list[int]] = defaultdict(list)
    for n, label in enumerate(labels):
        if label and not _says_continued(pictures[n]):
            rivals[label].append(n)
    for label, places in rivals.items():
        places.sort(key=lambda n: (_distance(label, around[n]), pictures[n].label_confidence < _SURE))
        for n in places[1:]:
            labels[n] = None
    return labels


def _last_number(pictures: Sequence[Picture], known: Collection[str]) -> int:
    """Where the numbering breaks off."""
    read = [picture.label for picture in pictures if picture.label]
    numbers = sorted({0, *(parts_of(label).number for label in (*read, *known))})
    return next((one for one, other in pairwise(numbers) if other - one > _NEAR), numbers[-1])


def _fits(picture: Picture, last: int) -> bool:
    is_sure = picture.label_confidence >= _SURE and not picture.other_labels
    return is_sure and parts_of(picture.label or "").number <= last


def _numbers_around(pictures: Sequence[Picture], labels: Labels) -> list[set[int]]:
    """For each picture, the figure numbers on its sheet and on the nearest labelled sheet to each side."""
    sheets = [list(places) for _, places in groupby(range(len(pictures)), lambda n: pictures[n].page)]
    numbers = [{parts_of(label).number for n in sheet if (label := labels[n])} for sheet in sheets]
    around = []
    for at, sheet in enumerate(sheets):
        before: set[int] = next(filter(None, reversed(numbers[:at])), {0})
        after: set[int] = next(filter(None, numbers[at + 1 :]), set())
        around += [before | numbers[at] | after] * len(sheet)
    return around


def _distance(label: str, around: Collection[int]) -> int:
    return min(abs(parts_of(label).number - number) for number in around)


def _mended(
    pictures: Sequence[Picture],
    firm: Labels,
    listed: Sequence[str],
    known: Collection[str],
    around: Sequence[set[int]],
) -> Labels:
    """Gives a free label to the one picture whose reading is like it, and like no other."""
    free = _missing([*known, *_implied(firm)], firm)
    offers = {}
    for n, picture in enumerate(pictures):
        if picture.label and not firm[n] and not _says_continued(picture):
            # Read clearly, and also on the sheet before: a figure that goes on, unless the next is missing.
            goes_on = n > 0 and pictures[n - 1].label == picture.label and picture.label_confidence >= _SURE
            later = [x for x in free if x in listed and parts_of(x) > parts_of(picture.label)]
            offers[n] = _offers(picture, later if goes_on else free, around[n])
    claims = Counter(offer[0] for offer in offers.values() if len(offer) == 1)
    chosen = {n: offer[0] for n, offer in offers.items() if len(offer) == 1 and claims[offer[0]] == 1}
    return [label or chosen.get(n) for n, label in enumerate(firm)]


def _implied(labels: Labels) -> Iterator[str]:
    """What the numbering calls for: 8 between 7 and 9, and perhaps 7I after 7H."""
    found = sorted(map(parts_of, filter(None, labels)))
    for number, suffix in found:
        if number < found[-1].number:
            yield str(number + 1)
        if len(suffix) == 1 and "A" <= suffix < "Z":
            yield f"{number}A"
            yield f"{number}{chr(ord(suffix) + 1)}"


def _offers(picture: Picture, free: Sequence[str], around: Collection[int]) -> list[str]:
    if not picture.label:
        return []
    near = [label for label in free if _distance(label, around) <= _NEAR]
    if read := [label for label in (picture.label, *picture.other_labels) if label in near]:
        return read[:1]
    near = [label for label in near if _distance(label, around) <= max(_distance(picture.label, around), 1)]
    alike = [label for label in near if _looks_like(picture.label, label)]
    return alike or [label for label in near if _lost_a_sign(picture.label, label)]


def _looks_like(read: str, label: str) -> bool:
    if len(read) != len(label):
        return False
    slips = [{one, other} for one, other in zip(read, label, strict=True) if one != other]
    return len(slips) == 1 and any(slips[0] <= set(signs) for signs in _LOOKALIKES.split())


def _lost_a_sign(read: str, label: str) -> bool:
    """Or gained one, as when a stroke beside the label is read as a 1."""
    short, long = sorted((read, label), key=len)
    return any(long[:at] + long[at + 1 :] == short for at in range(len(long)))


def _is_credible(picture: Picture, around: Collection[int]) -> bool:
    """A reading that nothing bears out or mends. An extract of a patent may start at any figure."""
    if not picture.label:
        return False
    if _distance(picture.label, around) <= 1:
        return not picture.other_labels and picture.label_confidence >= 0.5
    return picture.label_confidence >= _SURE and (around == {0} or _distance(picture.label, around) <= _NEAR)


def _eliminate(pictures: Sequence[Picture], labels: Labels, listed: Sequence[str]) -> None:
    """Names unlabelled sheets, where just as many announced figures are missing between their neighbours."""
    missing = sorted(_missing(listed, labels), key=parts_of)
    for is_named, run in groupby(range(len(labels)), lambda n: labels[n] is not None):
        places = [n for n in run if not pictures[n].problem and not _says_continued(pictures[n])]
        if is_named or not places or len({pictures[n].page for n in places}) < len(places):
            continue
        between = _between_neighbours(pictures, labels, places, missing)
        if len(between) == len(places):
            for n, label in zip(places, between, strict=True):
                labels[n] = label
                missing.remove(label)


def _between_neighbours(
    pictures: Sequence[Picture], labels: Labels, places: Sequence[int], missing: Sequence[str]
) -> list[str]:
    """The missing labels that fall after those of the sheet before `places`, and before those of the next."""
    named = [(picture.page or 0, label) for picture, label in zip(pictures, labels, strict=True) if label]
    first, last = pictures[places[0]].page or 0, pictures[places[-1]].page or 0
    low = next((parts_of(label) for page, label in reversed(named) if page < first), None)
    high = next((parts_of(label) for page, label in named if page > last), None)
    return [x for x in missing if (not low or low < parts_of(x)) and (not high or parts_of(x) < high)]


def _carry_over(pictures: Sequence[Picture], labels: Labels) -> None:
    """A sheet that says only "continued" goes on with the figure before it."""
    for n, (before, picture) in enumerate(pairwise(pictures), 1):
        if not picture.label and _says_continued(picture) and before.page != picture.page:
            labels[n] = labels[n - 1]


def _says_continued(picture: Picture) -> bool:
    return any(_CONTINUED.fullmatch(line.text.strip("()[]（）.- ")) for line in picture.lines or ())


def _missing(wanted: Sequence[str], labels: Labels) -> list[str]:
    """A figure 9 may be drawn as 9A and 9B, and the 7A and 7B of the text as panels of one figure 7."""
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
