"""Recognition of text that was lettered again, in the same words and at the same place.

A handwritten correction is often typeset for a later member of a patent family. None of its strokes match,
yet the figure says what it did.
"""

import string
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, combinations

import cv2
import numpy as np

from domain.documents.content import Line
from engines.figures.artwork import Artwork
from engines.figures.comparing.findings import Spot
from engines.figures.comparing.pair import Pair, Side
from engines.figures.pixels import Pixels, Pyramid, Rect, dilated, threshold
from engines.ocr import OcrEngine

_MIN_CONFIDENCE = 0.9
_MIN_INK_DARKNESS = 100
_MIN_CHANGED_CHARACTERS = {False: 2, True: 3}
"""The fewest characters that must differ in each picture, by whether the text has a digit.

Fewer would be an edit, whatever OCR reads.
"""
_MAX_LINES = 40
_MIN_OVERLAP_SHARE = 0.2
_MIN_EXPLAINED_SHARE = 0.9
# Sizes are shares of the height of a line's tallest character.
_MIN_CHARACTER_SIZE = 0.5
_MAX_DUST_SIZE = {False: 0.15, True: 0.3}
"""The size of the largest speck, by whether it is among capitals. Anything larger may be a sign."""


@dataclass(frozen=True)
class _Lettering:
    """A line of text in one picture, and the characters that lie wholly in its box."""

    line: Line
    region: Rect
    ink: Pixels
    """A mask over `region`."""
    characters: list[Rect]
    """The boxes of the characters, in the shared view."""
    stray_size: float
    """The size of the largest mark that is too small for a character."""

    @property
    def text(self) -> str:
        return _squeezed(self.line.text)

    @property
    def is_all_text(self) -> bool:
        """Whether the text accounts for all the ink, so that OCR has passed over no mark."""
        max_dust = _MAX_DUST_SIZE[any(map(str.isupper, self.text[1:]))]
        return 0 < len(self.characters) <= len(self.text) and self.stray_size <= max_dust


def erase_relettering(
    pair: Pair, changes: Sequence[Spot], engine: OcrEngine
) -> tuple[Artwork, Artwork] | None:
    """Return both artworks without the text that was lettered again, or None if there is none.

    Each line must read the same twice: when its picture was read, and now on its own.
    """
    lines = [(side, line) for side in pair.sides for line in side.artwork.specimen.lines or ()]
    boxes = [side.to_view(line.box) for side, line in lines]
    changed = [box for box in boxes if _is_changed(box, changes)]
    if not 0 < len(changed) <= _MAX_LINES or not _explain(changed, changes):
        return None
    involved = [
        line for line, box in zip(lines, boxes, strict=True) if any(_overlap(box, each) for each in changed)
    ]
    found: list[list[_Lettering]] = [[], []]
    for block in _group_into_blocks(involved):
        letterings = [
            [_lettering(side, line) for owner, line in block if owner is side] for side in pair.sides
        ]
        if _is_same_text(*letterings) and all(
            _is_redrawn(own, changes) and all(_reads_again(each, side.artwork, engine) for each in own)
            for side, own in zip(pair.sides, letterings, strict=True)
        ):
            found = [earlier + more for earlier, more in zip(found, letterings, strict=True)]
    return (
        (_without(pair.one.artwork, found[0]), _without(pair.other.artwork, found[1])) if found[0] else None
    )


def _explain(boxes: Sequence[Rect], changes: Sequence[Spot]) -> bool:
    """Return whether nearly all that differs is in these boxes."""
    inside = sum(strength for strength, region in changes if any(map(region.meets, boxes)))
    return inside >= _MIN_EXPLAINED_SHARE * sum(strength for strength, _ in changes)


def _overlap(box: Rect, other: Rect) -> bool:
    return box.meets(other) and box.intersection(other).area >= _MIN_OVERLAP_SHARE * min(box.area, other.area)


def _is_changed(region: Rect, changes: Sequence[Spot]) -> bool:
    return any(region.meets(change.region) for change in changes)


def _group_into_blocks(lines: list[tuple[Side, Line]]) -> Iterator[list[tuple[Side, Line]]]:
    """Yield the groups of lines that stand in each other's place in the two pictures, in their order.

    A line that has a twin, with the same text, is grouped with that alone.
    """
    boxes = [side.to_view(line.box) for side, line in lines]
    links = [
        (n, m)
        for n, m in combinations(range(len(lines)), 2)
        if lines[n][0] is not lines[m][0] and _overlap(boxes[n], boxes[m])
    ]
    twins = [(n, m) for n, m in links if _squeezed(lines[n][1].text) == _squeezed(lines[m][1].text)]
    paired = set(chain(*twins))
    blocks = list(range(len(lines)))
    for n, m in twins + [link for link in links if paired.isdisjoint(link)]:
        blocks = [blocks[n] if block == blocks[m] else block for block in blocks]
    for block in set(blocks):
        yield [line for line, own in zip(lines, blocks, strict=True) if own == block]


def _lettering(side: Side, line: Line) -> _Lettering:
    darkness = side.artwork.darkness.pixels
    box = Rect.of(line.box, darkness)
    region = box.grown(min(box.width, box.height) / 8 + 1).clipped_to(darkness)
    ink = np.zeros_like(darkness[region.slices])
    if not ink.size:
        return _Lettering(line, region, ink, [], 0)
    _, components, stats, _ = cv2.connectedComponentsWithStats(
        threshold(darkness[region.slices], _MIN_INK_DARKNESS)
    )
    inside = Rect(0, 0, region.width, region.height).grown(-1)
    boxes = {
        n: Rect(x, y, x + width, y + height) for n, (x, y, width, height, _) in enumerate(stats.tolist())
    }
    marks = {n: mark for n, mark in boxes.items() if n and inside.holds(mark)}
    heights = {n: mark.height if region.width >= region.height else mark.width for n, mark in marks.items()}
    tallest = max(heights.values(), default=0)
    characters = [n for n, height in heights.items() if height >= _MIN_CHARACTER_SIZE * tallest]
    stray = max((marks[n].longer_side / tallest for n in marks if n not in characters), default=0)
    ink[np.isin(components, characters)] = 255
    in_view = [side.to_view(marks[n].shifted(region.x0, region.y0).as_box(darkness)) for n in characters]
    return _Lettering(line, region, ink, in_view, stray)


def _is_same_text(letterings: list[_Lettering], others: list[_Lettering]) -> bool:
    """Return whether two blocks have the same text, read with confidence. Their lines may break elsewhere."""
    if not all(each.line.confidence >= _MIN_CONFIDENCE and each.is_all_text for each in letterings + others):
        return False
    return _wording(letterings) == _wording(others)


def _wording(letterings: list[_Lettering]) -> tuple[list[str], str]:
    """Return the numerals that start a block's lines, and the rest of its text.

    They are kept apart because OCR may or may not join a reference numeral to the name beside it.
    """
    rests = [each.text.lstrip(string.digits) for each in letterings]
    numerals = (each.text.removesuffix(rest) for each, rest in zip(letterings, rests, strict=True))
    return list(filter(None, numerals)), "".join(rests)


def _is_redrawn(letterings: list[_Lettering], changes: Sequence[Spot]) -> bool:
    changed = [
        (each.text, count)
        for each in letterings
        if (count := sum(_is_changed(box, changes) for box in each.characters))
    ]
    has_digit = any(character.isdigit() for text, _ in changed for character in text)
    return sum(count for _, count in changed) >= _MIN_CHANGED_CHARACTERS[has_digit]


def _reads_again(lettering: _Lettering, artwork: Artwork, engine: OcrEngine) -> bool:
    """Return whether OCR confidently reads the line's text in the ink that is to be erased."""
    patch = ~(artwork.darkness.pixels[lettering.region.slices] & dilated(lettering.ink, 1))
    rotations = (0, 2) if lettering.region.width >= lettering.region.height else (3, 1)
    readings = (engine.read_line(np.rot90(patch, turns)) for turns in rotations)
    return any(
        each.confidence >= _MIN_CONFIDENCE and _squeezed(each.text) == lettering.text for each in readings
    )


def _without(artwork: Artwork, letterings: list[_Lettering]) -> Artwork:
    darkness = artwork.darkness.pixels.copy()
    for each in letterings:
        darkness[each.region.slices] &= ~dilated(each.ink, 1)
    return replace(artwork, darkness=Pyramid(darkness, zero_border=True))


def _squeezed(text: str) -> str:
    return "".join(text.split())
