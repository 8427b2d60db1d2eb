"""What each kind of ornament looks like. Only what no technical figure could resemble is called sure."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from domain.figures.ornaments import Ornament, OrnamentKind
from engines.layout.boxes import Indices, Mask

_MOST_PIXELS = 400_000
# Differences of tone, out of 255.
_FAINT = 12
_PLAIN = 40
_ICON_PIXELS = 96


@dataclass(frozen=True)
class Sight:
    """A picture without its margins."""

    colours: NDArray[np.int16]
    ink: Mask
    """What stands out from the paper."""
    dark: Mask
    side: int
    """The longer one, in the picture's own pixels."""
    share: float
    """Of the picture, that is not margin."""

    @property
    def elongation(self) -> float:
        return float(max(self.ink.shape) / min(self.ink.shape))


def look_at(picture: Image.Image) -> Sight | None:
    """None if there is nothing on the paper."""
    shrink = math.ceil(math.sqrt(picture.width * picture.height / _MOST_PIXELS))
    colours = np.asarray(picture.reduce(shrink), dtype=np.int16)
    depth = _strongest(255 - colours)
    if depth.max() < _FAINT:
        return None
    _, _, width, height = box = cv2.boundingRect((depth >= min(_PLAIN, depth.max() / 2)).astype(np.uint8))
    inside = np.s_[box[1] : box[1] + height, box[0] : box[0] + width]
    return Sight(
        colours[inside],
        depth[inside] >= min(_PLAIN, depth.max() / 2),
        depth[inside] > (depth.max() + depth.min()) / 2,
        max(width, height) * shrink,
        width * height / depth.size,
    )


def as_border(sight: Sight) -> Ornament | None:
    is_border = (
        _is_rule(sight)
        or (sight.share > 0.7 and _is_wash(sight))
        or (sight.share > 0.85 and _is_empty_frame(sight))
    )
    return Ornament(OrnamentKind.BORDER, sure=True) if is_border else None


def _is_rule(sight: Sight) -> bool:
    """Long, and the same all along."""
    colours = sight.colours if sight.ink.shape[1] > sight.ink.shape[0] else sight.colours.swapaxes(0, 1)
    if sight.elongation < 8:
        return False
    if len(colours) <= 4 and sight.elongation > 40:
        return True
    ends = min(len(colours), colours.shape[1] // 20)
    return bool(np.abs(np.diff(colours[:, ends:-ends:2], axis=1)).max(initial=0) < _FAINT)


def _is_wash(sight: Sight) -> bool:
    """One colour, or a steady passage between colours. Even a blurred photograph has more to it."""
    if min(sight.ink.shape) < 8:
        return bool(np.ptp(sight.colours, axis=(0, 1)).max() < _FAINT)
    inner = sight.colours[2:-2, 2:-2].astype(np.float32)
    if max(np.abs(np.diff(inner, axis=axis)).max() for axis in (0, 1)) > _FAINT:
        return False
    tones = cv2.resize(inner, (16, 16), interpolation=cv2.INTER_AREA)
    # What is left when a change from side to side and another from top to bottom are taken away.
    rest = tones - tones.mean(axis=0) - tones.mean(axis=1)[:, None] + tones.mean(axis=(0, 1))
    return bool(np.abs(rest).max() < 4)


def _is_empty_frame(sight: Sight) -> bool:
    ink, rim = sight.ink, min(sight.ink.shape) // 12
    if rim < 4 or ink[rim:-rim, rim:-rim].any():
        return False
    sides = ink[:rim, rim:-rim], ink[-rim:, rim:-rim], ink[rim:-rim, :rim].T, ink[rim:-rim, -rim:].T
    # A tick or a numeral on one side would make it the axes of a chart, or the outline of a part.
    return all(side.any() and np.ptp(side[:, rim:-rim].sum(axis=0)) <= 1 for side in sides)


def as_barcode(sight: Sight) -> Ornament | None:
    """Bars of a few widths, with at most a line of print above and below them."""
    for dark in (sight.dark, sight.dark.T):
        row = dark[len(dark) // 2]
        runs = _runs(row)
        if len(runs) < 39 or not 0.3 < row.mean() < 0.75:
            continue
        barred = (dark == row).mean(axis=1) > 0.85
        narrow, wide = np.percentile(runs, [15, 90])
        is_coded = wide >= 1.8 * narrow and np.sort(runs)[-3] <= 5.5 * narrow + 2
        if is_coded and barred.sum() >= 6 and barred.mean() > 0.45:
            return Ornament(OrnamentKind.BARCODE, sure=bool(barred.mean() > 0.55 and _is_two_toned(sight)))
    return None


def as_matrix_code(sight: Sight) -> Ornament | None:
    """QR, Data Matrix and their kin: square cells, half of them dark, and a mark to find them by."""
    # A line of print may stand under the code or over it.
    squares = (sight.dark[: sight.dark.shape[1]], sight.dark[-sight.dark.shape[1] :], sight.dark)
    is_code = sight.elongation < 1.4 and any(map(_is_matrix, squares))
    return Ornament(OrnamentKind.BARCODE, sure=True) if is_code else None


def _is_matrix(dark: Mask) -> bool:
    if not 0.35 < dark.mean() < 0.68 or min(dark.shape) < 20:
        return False
    x, y, width, height = cv2.boundingRect(dark.astype(np.uint8))
    dark = dark[y : y + height, x : x + width]
    across = _count_cells(dark) if min(width, height) >= 20 else None
    if not across:
        return False
    cells = dark[np.ix_(*(((np.arange(across) + 0.5) * side / across).astype(int) for side in dark.shape))]
    return any(_has_finder(np.rot90(cells, turns)) for turns in range(4))


def _count_cells(dark: Mask) -> int | None:
    """Across, if the edges keep to a lattice."""
    edges = (dark[:, 1:] != dark[:, :-1]).sum(axis=0)
    places = np.arange(1, dark.shape[1]) / dark.shape[1]
    counts = np.arange(10, min(dark.shape[1] // 2, 177) + 1)
    fits = np.abs(np.exp(2j * np.pi * np.outer(counts, places)) @ edges) / max(edges.sum(), 1)
    # A lattice twice as fine fits as well.
    return int(counts[np.argmax(fits > 0.9 * fits.max())]) if fits.max() > 0.5 else None


def _has_finder(cells: Mask) -> bool:
    def is_target(part: Mask, rings: list[int]) -> bool:
        away = np.abs(np.arange(len(part)) - len(part) // 2)
        return bool((part == np.isin(np.maximum.outer(away, away), rings)).mean() > 0.9)

    is_qr = all(is_target(eye, [0, 1, 3]) for eye in (cells[:7, :7], cells[:7, -7:], cells[-7:, :7]))
    is_data_matrix = cells[:, 0].all() and cells[-1].all() and len(_runs(cells[0])) == len(cells)
    heart = slice(len(cells) // 2 - 4, len(cells) // 2 + 5)
    return bool(is_qr or is_data_matrix or is_target(cells[heart, heart], [0, 2, 4]))


def as_logo(sight: Sight) -> Ornament | None:
    """A few bold shapes in flat colours. A drawing has fine lines, and a photograph has shading."""
    ink = sight.ink
    if min(ink.shape) < 8 or sight.side > 1200 or ink.mean() < 0.15:
        return None
    if _fine_share(ink) > 0.25 or _detail(sight) > 16:
        return None
    is_coloured = (_strongest(sight.colours) + _strongest(-sight.colours) > _PLAIN)[ink].mean() > 0.3
    if _flatness(sight) > 0.85:
        return Ornament(OrnamentKind.LOGO, sure=bool(is_coloured and sight.side <= _ICON_PIXELS))
    # Small lettering is nearly all edge, and an icon may be shaded. Unlike photographs, they stand on paper.
    is_small = sight.side <= _ICON_PIXELS or (sight.side <= 4 * _ICON_PIXELS and sight.elongation > 1.8)
    return Ornament(OrnamentKind.LOGO, sure=False) if is_small and is_coloured and ink.mean() < 0.85 else None


def _flatness(sight: Sight) -> float:
    """The share of the ink, away from edges, that is of its four commonest colours."""
    inner = sight.ink & ~_edges(sight)
    if inner.sum() < 0.25 * sight.ink.sum():
        return 0.0
    counts = np.bincount((sight.colours[inner] // 16) @ np.array([256, 16, 1]))
    return float(np.sort(counts)[-4:].sum() / counts.sum())


def _fine_share(ink: Mask) -> float:
    """The share of the outline that belongs to strokes under a thirtieth of the picture's shorter side."""
    marks, pen = np.pad(ink, 1).astype(np.uint8), max(min(ink.shape) // 30, 2) | 1
    bold = cv2.morphologyEx(marks, cv2.MORPH_OPEN, np.ones((pen, pen), np.uint8))
    outline = marks > cv2.erode(marks, np.ones((3, 3), np.uint8))
    return float((cv2.dilate(bold, np.ones((3, 3), np.uint8))[outline] == 0).mean())


def _detail(sight: Sight) -> float:
    """How many edges a line across the shorter side meets."""
    edges = _edges(sight)
    edges = edges if edges.shape[0] < edges.shape[1] else edges.T
    return float(np.percentile((edges[1:] & ~edges[:-1]).sum(axis=0), 90))


def _edges(sight: Sight) -> Mask:
    spread = cv2.morphologyEx(sight.colours, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8))
    return _strongest(np.asarray(spread, np.int16)) > _PLAIN / 2


def _is_two_toned(sight: Sight) -> bool:
    hues = (sight.colours[..., 0] - sight.colours[..., 2])[sight.dark]
    return bool(hues.std() < _PLAIN)


def _strongest(colours: NDArray[np.int16]) -> NDArray[np.int16]:
    """Of the three channels. Many times faster than `max(axis=2)`."""
    return np.maximum(np.maximum(colours[..., 0], colours[..., 1]), colours[..., 2])


def _runs(row: Mask) -> Indices:
    return np.diff(np.flatnonzero(np.diff(row, prepend=~row[0], append=~row[-1])))
