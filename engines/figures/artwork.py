"""What a picture shows, without its paper, margins and label."""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from domain.documents.content import Box
from domain.errors import BadInput
from domain.figures.comparison import Medium
from engines.figures.loading import load_compactly
from engines.figures.planes import Pixels, Pyramid, Rect, above, dilated, eroded, patches
from engines.figures.specimen import Specimen

_LEAST_CONTRAST = 12
_DARKEST_PAPER = 170
_LEAST_CHROMA = 40
# The shares of a picture that must be in colour, or in an even grey, for it to be more than line art.
_COLOURED = 0.0003
_TONED = 0.02
_SURVEYED_PIXELS = 250_000


@dataclass(frozen=True)
class Artwork:
    specimen: Specimen
    medium: Medium
    is_coloured: bool
    pixels: Pixels
    """Grey or RGB."""
    shade: Pyramid
    """0 for paper, and 255 for full ink."""
    bounds: Rect
    """Of all but the margins and the dust on them."""

    @property
    def whole(self) -> Rect:
        return Rect(0, 0, self.pixels.shape[1], self.pixels.shape[0])


def load_artwork(specimen: Specimen) -> Artwork:
    return as_artwork(specimen, load_compactly(specimen.path))


def as_artwork(specimen: Specimen, image: Image.Image) -> Artwork:
    grey = np.asarray(image if image.mode == "L" else image.convert("L"))
    pixels = grey if image.mode == "L" else np.asarray(image)
    is_coloured = pixels.ndim == 3 and _has_colour(pixels)
    paper = int(np.median(_surveyed(grey)))
    is_ink = not is_coloured and not _has_tones(grey, paper)
    if is_ink and (found := _as_line_art(specimen, grey, paper)):
        return found
    pixels = _painted_over(pixels, specimen.label_boxes)
    shade = 255 - (pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY))
    pyramid = Pyramid(np.asarray(shade, dtype=np.uint8), on_blank=False)
    return Artwork(specimen, Medium.TONE, is_coloured, pixels, pyramid, _inside_margins(pixels))


def without(artwork: Artwork, label: Box) -> Artwork:
    """With a label that was not marked taken out."""
    specimen = artwork.specimen
    marked = Specimen(specimen.path, (*specimen.label_boxes, label), specimen.lines)
    return as_artwork(marked, Image.fromarray(artwork.pixels))


def _stride(pixels: Pixels) -> int:
    return max(round((pixels.shape[0] * pixels.shape[1] / _SURVEYED_PIXELS) ** 0.5), 1)


def _surveyed(pixels: Pixels) -> Pixels:
    return np.ascontiguousarray(pixels[:: _stride(pixels), :: _stride(pixels)])


def _has_colour(pixels: Pixels) -> bool:
    red, green, blue = cv2.split(_surveyed(pixels))
    chroma = np.maximum(np.maximum(red, green), blue) - np.minimum(np.minimum(red, green), blue)
    return bool((chroma > _LEAST_CHROMA).mean() > _COLOURED)


def _has_tones(grey: Pixels, paper: int) -> bool:
    """The grey at the edge of a stroke does not count: it has paper or ink beside it."""
    paper = paper if paper >= _DARKEST_PAPER else 255
    between = np.asarray(cv2.inRange(grey, np.array(60), np.array(paper - _LEAST_CONTRAST)), dtype=np.uint8)
    return cv2.countNonZero(eroded(between, 2)) > _TONED * grey.size


def _as_line_art(specimen: Specimen, grey: Pixels, paper: int) -> Artwork | None:
    """None if it is not dark marks on light paper."""
    paper = paper if paper >= _DARKEST_PAPER else 255
    depth = paper - int(grey.min())
    if depth < 4 * _LEAST_CONTRAST or np.mean(_surveyed(grey) < paper / 2) > 0.7:
        return None
    levels = np.clip((paper - np.arange(256)) * 255 / depth, 0, 255).astype(np.uint8)
    shade = np.asarray(cv2.LUT(grey, levels), dtype=np.uint8)
    for box in specimen.label_boxes:
        _erase_label(shade, Rect.of(box, shade))
    pyramid = Pyramid(shade, on_blank=True)
    return Artwork(specimen, Medium.INK, False, grey, pyramid, _around_ink(shade))


def _erase_label(shade: Pixels, label: Rect) -> None:
    """Whole letters go, even if the box is tight, and strokes that only pass through it stay."""
    around = label.grown(min(label.width, label.height)).within(shade)
    window = shade[around.slices]
    if not window.size:
        return
    count, marks = cv2.connectedComponents(above(window, 64))
    inside = marks[label.grown(2).shifted(-around.x0, -around.y0).slices]
    areas, areas_inside = (
        np.bincount(each.ravel().astype(np.intp), minlength=count) for each in (marks, inside)
    )
    is_letter = areas_inside > 0.7 * areas
    is_letter[0] = False
    window[dilated(is_letter[marks.astype(np.intp)].astype(np.uint8), 1) > 0] = 0


def _around_ink(shade: Pixels) -> Rect:
    step = max(round(max(shade.shape) / 500), 1)
    coarse = np.ascontiguousarray(dilated(above(shade, 48), step // 2)[::step, ::step])
    marks = [rect for rect, _ in patches(coarse)]
    if not marks:
        raise _blank()
    kept = [mark for mark in marks if mark.extent > 3] or marks
    bounds = Rect(*np.min(kept, axis=0)[:2].tolist(), *np.max(kept, axis=0)[2:].tolist())
    return Rect(*(side * step for side in bounds)).grown(step - 1).within(shade)


def _painted_over(pixels: Pixels, labels: Iterable[Box]) -> Pixels:
    for box in labels:
        pixels = pixels.copy()
        if (label := pixels[Rect.of(box, pixels).grown(2).slices]).size:
            label[:] = np.median(label, axis=(0, 1))
    return pixels


def _inside_margins(pixels: Pixels) -> Rect:
    """A margin has the colour of its first corner, and may lie within another."""
    bounds = None
    for _ in range(3):
        x, y = (bounds.x0, bounds.y0) if bounds else (0, 0)
        inner = pixels[bounds.slices] if bounds else pixels
        marks = _unlike(inner, inner[0, 0])
        found = Rect.around(marks)
        if not found.width:
            break
        is_all_round = (
            found.x0 > 0 and found.y0 > 0 and found.x1 < marks.shape[1] and found.y1 < marks.shape[0]
        )
        if bounds and not is_all_round:
            break
        bounds = found.shifted(x, y)
    if bounds is None:
        raise _blank()
    return bounds


def _unlike(pixels: Pixels, colour: Pixels) -> Pixels:
    low, high = (np.atleast_1d(colour).astype(np.float64) + sign * _LEAST_CONTRAST for sign in (-1, 1))
    return np.asarray(255 - cv2.inRange(pixels, low, high), dtype=np.uint8)


def _blank() -> BadInput:
    return BadInput("is a blank picture", "Ignore it, or replace it if something should be there.")
