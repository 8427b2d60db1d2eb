"""Settles the labels of a document's figures, from what was read on the sheets and what the text says."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from domain.content import Picture
from domain.labels import is_part_of


class Settled(NamedTuple):
    labels: list[str | None]
    """One for each picture."""
    missing: list[str]
    """Announced by the text, and found on no sheet."""


def settle(pictures: Sequence[Picture], listed: Sequence[str], mentioned: Collection[str]) -> Settled:
    labels = [picture.label for picture in pictures]
    return Settled(labels, _missing(listed, {label for label in labels if label}))


def _missing(listed: Sequence[str], found: Collection[str]) -> list[str]:
    """A figure 9 may be drawn as 9A and 9B, and the 7A and 7B of the text as panels of one figure 7."""
    return [
        label
        for label in dict.fromkeys(listed)
        if label not in found and not any(is_part_of(x, label) or is_part_of(label, x) for x in found)
    ]
