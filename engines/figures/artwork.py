"""Separation of what a picture shows from its paper, margins and figure label."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import cv2
import numpy as np
from PIL import Image

from domain.documents.content import Box
from domain.errors import BadInput
from domain.figures.comparison import Medium
from engines.figures.loading import load_grey_or_rgb
from engines.figures.pixels import (
    Matrix,
    Pixels,
    Pyramid,
    Rect,
    dilated,
    eroded,
    find_components,
    scale_and_shift,
    threshold,
)
from engines.figures.specimen import Specimen

_MIN_CONTRAST = 12
"""The smallest difference in tone that is visible, out of 255."""
# Brightness and chroma are out of 255.
_MIN_PAPER_BRIGHTNESS = 170
_MIN_CHROMA = 40
_MAX_LINE_ART_COLOUR_SHARE = 0.0003
_MAX_LINE_ART_GREY_SHARE = 0.02
_SAMPLE_PIXELS = 250_000
"""About how many pixels are sampled to estimate the paper's tone and the share of colour."""
_MAX_LINE_ART_DARK_SHARE = 0.7
_MIN_LETTER_SHARE_IN_LABEL = 0.7
_MIN_LETTER_CONTRAST = 64
_LETTER_FRINGE_PX = 3
"""How far blur and JPEG ringing spread a letter in a photograph."""
_MAX_DUST_SIDE_CELLS = 3
"""The size of the largest speck of dust, on a grid of about 500 cells along the picture's longer side."""


@dataclass(frozen=True)
class LabelInk:
    """The ink that was erased from a picture as its figure label."""

    region: Rect
    darkness: Pixels
    """How dark the erased ink was at each pixel of `region`."""

    def view(self, matrix: Matrix, width: int, height: int) -> Pixels:
        """Resample the ink. `matrix` maps coordinates in the result to coordinates in the whole picture."""
        to_region = scale_and_shift(1, 1, -self.region.x0, -self.region.y0) @ matrix
        return Pyramid(self.darkness, zero_border=True).view(to_region, width, height)


@dataclass(frozen=True)
class Artwork:
    """A picture prepared for fingerprinting and comparing."""

    specimen: Specimen
    medium: Medium
    is_coloured: bool
    pixels: Pixels
    """The picture in grey or RGB."""
    darkness: Pyramid
    """How dark each pixel is, from 0 for paper to 255 for full ink, with the figure label erased."""
    bounds: Rect
    """The bounding box of the content, without the margins and any dust on them."""
    labels: tuple[LabelInk, ...]

    @property
    def whole(self) -> Rect:
        """The rectangle of the whole picture, margins included."""
        return Rect(0, 0, self.pixels.shape[1], self.pixels.shape[0])


def load_artwork(specimen: Specimen) -> Artwork:
    return extract_artwork(specimen, load_grey_or_rgb(specimen.path))


def extract_artwork(specimen: Specimen, image: Image.Image) -> Artwork:
    """Classify a picture as line art or continuous tone, erase its label and find its bounds.

    Raises `BadInput` if it is blank.
    """
    grey = np.asarray(image if image.mode == "L" else image.convert("L"))
    pixels = grey if image.mode == "L" else np.asarray(image)
    is_coloured = pixels.ndim == 3 and _has_colour(pixels)
    paper = int(np.median(_subsample(grey)))
    is_ink = not is_coloured and not _has_tones(grey, paper)
    if is_ink and (found := _extract_line_art(specimen, grey, paper)):
        return found
    pixels, labels = _paint_over_labels(pixels, specimen.label_boxes)
    darkness = 255 - (pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY))
    pyramid = Pyramid(np.asarray(darkness, dtype=np.uint8), zero_border=False)
    return Artwork(
        specimen, Medium.TONE, is_coloured, pixels, pyramid, _bounds_inside_margins(pixels), labels
    )


def erase_label(artwork: Artwork, label: Box) -> Artwork:
    """Return a copy of the artwork with `label` added to its label boxes, and the text there erased."""
    specimen = artwork.specimen
    marked = replace(specimen, label_boxes=(*specimen.label_boxes, label))
    return extract_artwork(marked, Image.fromarray(artwork.pixels))


def _sample_stride(pixels: Pixels) -> int:
    return max(round((pixels.shape[0] * pixels.shape[1] / _SAMPLE_PIXELS) ** 0.5), 1)


def _subsample(pixels: Pixels) -> Pixels:
    """Return an evenly spaced sample of the pixels."""
    return np.ascontiguousarray(pixels[:: _sample_stride(pixels), :: _sample_stride(pixels)])


def _has_colour(pixels: Pixels) -> bool:
    red, green, blue = cv2.split(_subsample(pixels))
    chroma = np.maximum(np.maximum(red, green), blue) - np.minimum(np.minimum(red, green), blue)
    return bool((chroma > _MIN_CHROMA).mean() > _MAX_LINE_ART_COLOUR_SHARE)


def _has_tones(grey: Pixels, paper: int) -> bool:
    """Return whether the picture has areas of mid-grey, as a photograph does.

    The grey fringes of black strokes are too thin to count.
    """
    paper = paper if paper >= _MIN_PAPER_BRIGHTNESS else 255
    mid_grey = np.asarray(cv2.inRange(grey, np.array(60), np.array(paper - _MIN_CONTRAST)), dtype=np.uint8)
    return cv2.countNonZero(eroded(mid_grey, 2)) > _MAX_LINE_ART_GREY_SHARE * grey.size


def _extract_line_art(specimen: Specimen, grey: Pixels, paper: int) -> Artwork | None:
    """Return the picture as line art, or None if it is not dark strokes on light paper."""
    paper = paper if paper >= _MIN_PAPER_BRIGHTNESS else 255
    ink_contrast = paper - int(grey.min())
    if ink_contrast < 4 * _MIN_CONTRAST or np.mean(_subsample(grey) < paper / 2) > _MAX_LINE_ART_DARK_SHARE:
        return None
    levels = np.clip((paper - np.arange(256)) * 255 / ink_contrast, 0, 255).astype(np.uint8)
    darkness = np.asarray(cv2.LUT(grey, levels), dtype=np.uint8)
    labels = []
    for box in specimen.label_boxes:
        label, around = _label_and_surroundings(box, darkness)
        if letters := _find_letters(darkness[around.slices], label, around):
            darkness[letters.region.slices] -= letters.darkness
            labels.append(letters)
    pyramid = Pyramid(darkness, zero_border=True)
    return Artwork(specimen, Medium.INK, False, grey, pyramid, _ink_bounds(darkness), tuple(labels))


def _label_and_surroundings(box: Box, pixels: Pixels) -> tuple[Rect, Rect]:
    """Return a label's box in pixels, and the region within one line's height of it."""
    label = Rect.of(box, pixels)
    return label, label.grown(min(label.width, label.height)).clipped_to(pixels)


def _find_letters(window: Pixels, label: Rect, around: Rect) -> LabelInk | None:
    """Return the connected components that lie mostly in the label's box, or None if there are none.

    `window` is the darkness of the region `around`. This takes whole letters even if the box is tight, and
    leaves strokes that only pass through it.
    """
    if not window.size:
        return None
    count, components = cv2.connectedComponents(threshold(window, _MIN_LETTER_CONTRAST))
    inside = components[label.grown(2).shifted(-around.x0, -around.y0).slices]
    areas, areas_inside = (
        np.bincount(each.ravel().astype(np.intp), minlength=count) for each in (components, inside)
    )
    is_letter = areas_inside > _MIN_LETTER_SHARE_IN_LABEL * areas
    is_letter[0] = False
    if not is_letter.any():
        return None
    mask = dilated(is_letter[components.astype(np.intp)].astype(np.uint8), 1)
    region = Rect.around(mask)
    return LabelInk(region.shifted(around.x0, around.y0), (window * mask)[region.slices])


def _ink_bounds(darkness: Pixels) -> Rect:
    """Return the bounding box of the ink, ignoring dust. Raises `BadInput` if there is no ink."""
    step = max(round(max(darkness.shape) / 500), 1)
    coarse = np.ascontiguousarray(dilated(threshold(darkness, 48), step // 2)[::step, ::step])
    components = [rect for rect, _ in find_components(coarse)]
    if not components:
        raise _blank_error()
    kept = [rect for rect in components if rect.longer_side > _MAX_DUST_SIDE_CELLS] or components
    bounds = Rect(*np.min(kept, axis=0)[:2].tolist(), *np.max(kept, axis=0)[2:].tolist())
    return Rect(*(side * step for side in bounds)).grown(step - 1).clipped_to(darkness)


def _paint_over_labels(pixels: Pixels, boxes: Iterable[Box]) -> tuple[Pixels, tuple[LabelInk, ...]]:
    """Return the pixels with each label's letters painted in the colour behind them, and those letters."""
    labels = []
    for box in boxes:
        label, around = _label_and_surroundings(box, pixels)
        if not (inside := pixels[label.grown(2).slices]).size:
            continue
        background = np.median(inside, axis=(0, 1))
        contrast = np.atleast_3d(abs(pixels[around.slices] - background)).max(axis=2).astype(np.uint8)
        if letters := _find_letters(contrast, label, around):
            mask = np.zeros_like(contrast)
            mask[letters.region.shifted(-around.x0, -around.y0).slices] = letters.darkness
            pixels = pixels.copy()
            pixels[around.slices][dilated(mask, _LETTER_FRINGE_PX) > _MIN_LETTER_CONTRAST] = background
            labels.append(letters)
    return pixels, tuple(labels)


def _bounds_inside_margins(pixels: Pixels) -> Rect:
    """Return the bounding box of what lies inside up to three nested margins.

    Each margin is taken to have the colour of its top left corner. Raises `BadInput` if the whole picture is
    that colour.
    """
    bounds = None
    for _ in range(3):
        x, y = (bounds.x0, bounds.y0) if bounds else (0, 0)
        inner = pixels[bounds.slices] if bounds else pixels
        content = _mask_other_colours(inner, inner[0, 0])
        found = Rect.around(content)
        if not found.width:
            break
        is_all_round = (
            found.x0 > 0 and found.y0 > 0 and found.x1 < content.shape[1] and found.y1 < content.shape[0]
        )
        if bounds and not is_all_round:
            break
        bounds = found.shifted(x, y)
    if bounds is None:
        raise _blank_error()
    return bounds


def _mask_other_colours(pixels: Pixels, colour: Pixels) -> Pixels:
    """Return a mask of the pixels that differ visibly from a colour."""
    low, high = (np.atleast_1d(colour).astype(np.float64) + sign * _MIN_CONTRAST for sign in (-1, 1))
    return np.asarray(255 - cv2.inRange(pixels, low, high), dtype=np.uint8)


def _blank_error() -> BadInput:
    return BadInput("is a blank picture", "Ignore it, or replace it if something should be there.")
