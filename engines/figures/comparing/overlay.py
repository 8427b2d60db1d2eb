"""The picture that shows a reviewer where two pictures differ."""

import io

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from domain.figures.comparison import Comparison, Medium
from engines.figures.artwork import Artwork, load_artwork
from engines.figures.comparing.optical_flow import estimate_flow
from engines.figures.pixels import (
    Matrix,
    Pixels,
    Pyramid,
    Rect,
    blur_to_bytes,
    dilated,
    inverse,
    scale_and_shift,
)
from engines.figures.specimen import Specimen

# From Okabe and Ito's palette, whose colours stay apart in every kind of colour blindness.
ONLY_FIRST = (213, 94, 0)
ONLY_OTHER = (0, 114, 178)
_BOX_COLOUR = (204, 121, 167)
_SHARED = (45, 45, 45)
_MAX_SIDE_PX = 1800
_MIN_SIDE_PX = 800


def draw_overlay(specimen: Specimen, other_specimen: Specimen, comparison: Comparison) -> bytes:
    """Return a PNG of the two pictures superimposed, or side by side if they could not be aligned."""
    one, other = load_artwork(specimen), load_artwork(other_specimen)
    if comparison.alignment is None:
        image = _draw_side_by_side(one, other)
    else:
        fractions = np.reshape([*comparison.alignment, 0, 0, 1], (3, 3))
        matrix = scale_and_shift(*other.whole[2:]) @ fractions @ inverse(scale_and_shift(*one.whole[2:]))
        image = _draw_superimposed(one, other, matrix, comparison)
    saved = io.BytesIO()
    image.save(saved, "PNG", compress_level=3)
    return saved.getvalue()


def _draw_superimposed(one: Artwork, other: Artwork, matrix: Matrix, comparison: Comparison) -> Image.Image:
    """Draw the second picture over the first, with a box around each difference.

    The canvas is the area of the first picture. It is extended if there are differences and the second
    picture reaches beyond it.
    """
    changes = [Rect.of(each.box, one.pixels) for each in comparison.differences]
    frame, other_bounds = one.whole, other.bounds.transformed(inverse(matrix))
    if changes and not frame.grown(frame.longer_side / 50).holds(other_bounds):
        frame = frame.union(other_bounds).grown(frame.longer_side / 100)
        changes = [
            region if region.area else Rect.of(each.other_box, other.pixels).transformed(inverse(matrix))
            for region, each in zip(changes, comparison.differences, strict=True)
        ]
    step = frame.longer_side / np.clip(frame.longer_side, _MIN_SIDE_PX, _MAX_SIDE_PX)
    to_one = scale_and_shift(step, step, frame.x0, frame.y0)
    size = max(round(frame.width / step), 1), max(round(frame.height / step), 1)
    regions = [region.transformed(inverse(to_one)).grown(max(size) / 150) for region in changes]
    if comparison.medium is Medium.INK:
        view, other_view = (
            _ink_view(one, to_one, size, regions),
            _ink_view(other, matrix @ to_one, size, regions),
        )
        pixels = _colour_ink_differences(view, estimate_flow(view, other_view).warp(other_view))
    else:
        pixels = _colour_tone_differences(
            _rgb_view(one, to_one, size), _rgb_view(other, matrix @ to_one, size), regions
        )
    image = Image.fromarray(pixels)
    for region in regions:
        ImageDraw.Draw(image).rectangle(
            region.clipped_to(pixels), outline=_BOX_COLOUR, width=max(size) // 500 + 1
        )
    return image


def _ink_view(artwork: Artwork, matrix: Matrix, size: tuple[int, int], regions: list[Rect]) -> Pixels:
    """Resample line art for the overlay, with its figure label erased.

    Inside `regions`, where the pictures differ, nothing is erased, since a changed stroke may lie in the
    label's box.
    """
    view = artwork.darkness.view(matrix, *size).copy()
    if artwork.specimen.label_boxes:
        whole = load_artwork(Specimen(artwork.specimen.path)).darkness.view(matrix, *size)
        for region in regions:
            view[region.slices] = whole[region.slices]
    return view


def _colour_ink_differences(view: Pixels, other: Pixels) -> Pixels:
    """Colour the ink that only one view has, and draw shared ink in dark grey.

    A one-pixel fringe along a shared stroke is drawn as shared, so that colour always means a difference.
    """
    shared = np.maximum(np.minimum(view, dilated(other, 1)), np.minimum(other, dilated(view, 1)))
    layers = np.dstack([shared, np.maximum(view, shared) - shared, np.maximum(other, shared) - shared])
    absorbed = (255 - np.array([_SHARED, ONLY_FIRST, ONLY_OTHER], np.float32)) / 255
    return np.asarray(np.clip(255 - layers @ absorbed, 0, 255), dtype=np.uint8)


def _colour_tone_differences(view: Pixels, other: Pixels, regions: list[Rect]) -> Pixels:
    """Draw the first view in pale grey, and tint the pixels that differ within `regions`.

    The tint is `ONLY_FIRST` where the first view is darker, and `ONLY_OTHER` where the other is.
    """
    pixels = np.repeat(view.mean(axis=2, keepdims=True) / 2 + 127, 3, axis=2)
    change = blur_to_bytes(other, 0.8).astype(np.float32) - blur_to_bytes(view, 0.8)
    for region in regions:
        here = change[region.slices]
        strength = np.clip((abs(here).max(axis=2, keepdims=True) - 8) / 32, 0, 1)
        colour = np.where(here.sum(axis=2, keepdims=True) > 0, ONLY_FIRST, ONLY_OTHER)
        pixels[region.slices] += strength * (colour - pixels[region.slices])
    return np.asarray(pixels, dtype=np.uint8)


def _rgb_view(artwork: Artwork, matrix: Matrix, size: tuple[int, int]) -> Pixels:
    view = Pyramid(artwork.pixels, zero_border=False).view(matrix, *size)
    return view if view.ndim == 3 else np.dstack([view] * 3)


def _draw_side_by_side(one: Artwork, other: Artwork) -> Image.Image:
    """Draw the pictures next to each other, framed in the colours `ONLY_FIRST` and `ONLY_OTHER`."""
    side = _MAX_SIDE_PX // 2
    image = Image.new("RGB", (2 * side, side), "white")
    for left, artwork, colour in ((0, one, ONLY_FIRST), (side, other, ONLY_OTHER)):
        picture = ImageOps.contain(Image.fromarray(artwork.pixels), (side - 40, side - 40))
        image.paste(picture, (left + (side - picture.width) // 2, (side - picture.height) // 2))
        ImageDraw.Draw(image).rectangle((left + 4, 4, left + side - 5, side - 5), outline=colour, width=4)
    return image
