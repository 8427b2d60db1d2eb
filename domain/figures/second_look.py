"""Chooses the drawing sheets to search again when a document has fewer figures than its text announces."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from domain.documents.content import Picture
from domain.figures.label_assignment import assign_labels, expected_labels, missing_labels
from domain.figures.labels import split_label

_MAX_SHEETS = 12
_MAX_SAMPLES = 2
_MIN_SAMPLE_CONFIDENCE = 0.7
_MAX_NUMBER_DISTANCE = 2


class SecondLook(NamedTuple):
    """The labels that are wanted, and where to look for them."""

    wanted: list[str]
    samples_by_page: dict[int, list[int]]
    """For each page to search, the indexes of pictures on other pages whose labels show the lettering."""


def plan_second_look(pictures: Sequence[Picture], announced: Sequence[str]) -> SecondLook:
    """Return the sheets that may hide a missing label: those with no label, or with a number next to it.

    `pictures` are those of the drawing sheets, in page order.
    """
    labels = assign_labels(pictures, announced, ()).labels
    wanted = missing_labels(expected_labels(announced, [label for label in labels if label]), labels)
    numbers = {split_label(label).number for label in wanted}
    distances: defaultdict[int, list[int]] = defaultdict(list)
    for picture, label in zip(pictures, labels, strict=True):
        own = split_label(label or "").number
        distances[picture.page or 0] += [abs(own - number) if label else 0 for number in numbers]
    nearest = {page: min(each) for page, each in distances.items() if each}
    pages = sorted(
        (page for page in nearest if nearest[page] <= _MAX_NUMBER_DISTANCE), key=nearest.__getitem__
    )
    legible = [
        n
        for n, picture in enumerate(pictures)
        if labels[n]
        and picture.label
        and picture.label_boxes
        and picture.label_confidence >= _MIN_SAMPLE_CONFIDENCE
    ]

    def samples_for(page: int) -> list[int]:
        others = (n for n in legible if pictures[n].page != page)
        return sorted(others, key=lambda n: abs((pictures[n].page or 0) - page))[:_MAX_SAMPLES]

    return SecondLook(
        wanted, {page: samples for page in pages[:_MAX_SHEETS] if (samples := samples_for(page))}
    )
