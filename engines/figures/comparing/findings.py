"""The differences that comparing pixels finds, before any text is read."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import cv2
import numpy as np

from engines.figures.pixels import Pixels, Rect, dilated, find_components, threshold


class Spot(NamedTuple):
    """A region in which two aligned pictures differ, in pixels of their `Pair`'s views, and by how much."""

    strength: float
    region: Rect


@dataclass(frozen=True, kw_only=True)
class Findings:
    """The regions in which two aligned pictures differ, grouped by how certain each difference is."""

    changes: list[Spot]
    """Differences that always count, because they are too large to be noise."""
    small_changes: list[Spot] = field(default_factory=list)
    """Small differences, which count unless OCR confidently reads the same text there in both pictures."""
    blemishes: list[Spot] = field(default_factory=list)
    """Small differences shaped like dirt or wear, which count only in text that OCR does not read alike."""
    dashes: list[Spot] = field(default_factory=list)
    """Short lone strokes, which count if they stand in a line of text as a prime or a minus sign does."""
    suspects: list[Spot]
    """Faint differences, which count only if OCR reads different text there.

    Those of strength 1 or more are "strong", and must all be checked. Only the first few weak ones are.
    """
    specks: list[Spot] = field(default_factory=list)
    """Dots that count only if they are a number's decimal point, minus sign or prime."""
    content: Pixels
    """A mask of where either picture shows something."""
    unshared: Pixels
    """A mask of where one picture shows something that the other does not."""
    noise: float
    """The background level of difference, from 0 for equal pixels to 1."""


def find_peaks(contrast: Pixels, level: float) -> list[Spot]:
    """Return a spot for each connected region where the contrast exceeds `level`.

    A spot's strength is the highest contrast in its box.
    """
    return [
        Spot(float(contrast[region.slices].max()), region)
        for region, _ in find_components(threshold(contrast, level))
    ]


def noise_level(contrast: Pixels, content: Pixels) -> float:
    """Estimate how much contrast is due to noise, as the 98th percentile within the `content` mask.

    A small real change covers too few pixels to affect the estimate.
    """
    values = contrast[::2, ::2][content[::2, ::2] > 0]
    return float(np.percentile(values, 98)) if values.size else 0


def group_spots(spots: Iterable[Spot], shape: tuple[int, ...], distance: int) -> list[tuple[Spot, int]]:
    """Merge spots that lie within about `distance` of each other, adding their strengths.

    Return each group with the number of its spots, the strongest first.
    """
    spots, step = list(spots), max(distance // 2, 1)
    if not spots:
        return []
    mask = np.zeros((shape[0] // step + 1, shape[1] // step + 1), np.uint8)
    last = np.tile(mask.shape[::-1], 2) - 1
    cells = [np.clip(np.floor_divide(spot.region, step).astype(int), 0, last) for spot in spots]
    for x0, y0, x1, y1 in cells:
        mask[y0 : y1 + 1, x0 : x1 + 1] = 1
    labels = cv2.connectedComponents(dilated(mask, 1))[1]
    groups: dict[int, tuple[Spot, int]] = {}
    for spot, (x, y, _, _) in zip(spots, cells, strict=True):
        group, count = groups.get(int(labels[y, x]), (Spot(0, spot.region), 0))
        merged = Spot(group.strength + spot.strength, group.region.union(spot.region))
        groups[int(labels[y, x])] = merged, count + 1
    return sorted(groups.values(), reverse=True)
