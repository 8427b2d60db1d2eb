"""What looking at a pair's pixels finds, before any text is read."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from engines.figures.planes import Pixels, Rect, above, dilated, patches


class Spot(NamedTuple):
    strength: float
    place: Rect


@dataclass(frozen=True)
class Findings:
    changes: list[Spot]
    """Too great to be noise, whatever is written there."""
    blots: list[Spot]
    """Changes, unless they lie on writing that surely reads the same."""
    doubts: list[Spot]
    """Noise, unless they change what is written there. From a strength of 1, they must not go unread."""
    specks: list[Spot]
    """Dust, unless they are a number's point, sign or prime."""
    content: Pixels
    """Where either picture shows something."""
    unshared: Pixels
    """Where, of that, the other does not show the same."""
    noise: float
    """From 0, for equal pixels, to 1."""


def peaks(contrast: Pixels, level: float) -> list[Spot]:
    """The places that rise above a level, with their heights."""
    return [Spot(float(contrast[place.slices].max()), place) for place, _ in patches(above(contrast, level))]


def usual_peak(contrast: Pixels, content: Pixels) -> float:
    """What noise alone reaches: a change that is hard to see is too small to move this."""
    values = contrast[::2, ::2][content[::2, ::2] > 0]
    return float(np.percentile(values, 98)) if values.size else 0


def gathered(spots: Iterable[Spot], shape: tuple[int, ...], reach: int) -> list[tuple[Spot, int]]:
    """Neighbours as one, with their strengths added, and how many they were. The strongest first."""
    spots, step = list(spots), max(reach // 2, 1)
    if not spots:
        return []
    mask = np.zeros((shape[0] // step + 1, shape[1] // step + 1), np.uint8)
    last = np.tile(mask.shape[::-1], 2) - 1
    cells = [np.clip(np.floor_divide(spot.place, step).astype(int), 0, last) for spot in spots]
    for x0, y0, x1, y1 in cells:
        mask[y0 : y1 + 1, x0 : x1 + 1] = 1
    labels = cv2.connectedComponents(dilated(mask, 1))[1]
    groups: dict[int, tuple[Spot, int]] = {}
    for spot, (x, y, _, _) in zip(spots, cells, strict=True):
        group, count = groups.get(int(labels[y, x]), (Spot(0, spot.place), 0))
        joined = Spot(group.strength + spot.strength, group.place.joined(spot.place))
        groups[int(labels[y, x])] = joined, count + 1
    return sorted(groups.values(), reverse=True)
