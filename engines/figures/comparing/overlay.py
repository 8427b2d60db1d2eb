"""Shows a reviewer where two pictures differ."""

import io

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from domain.figures.comparison import Comparison, Medium
from engines.figures.artwork import Artwork, load_artwork
from engines.figures.comparing.bending import find_bend
from engines.figures.planes import Matrix, Pixels, Pyramid, Rect, dilated, inverse, placing, softened
from engines.figures.specimen import Specimen

# From Okabe and Ito's palette, whose colours stay apart in every kind of colour blindness.
ONLY_FIRST = (213, 94, 0)
ONLY_OTHER = (0, 114, 178)
BOXED = (204, 121, 167)
_SHARED = (45, 45, 45)
_LONGEST_SIDE = 1800
_SHORTEST_SIDE = 800


def draw_overlay(specimen: Specimen, other_specimen: Specimen, comparison: Comparison) -> bytes:
    one, other = load_artwork(specimen), load_artwork(other_specimen)
    if comparison.alignment is None:
        image = _side_by_side(one, other)
    else:
        fractions = np.reshape([*comparison.alignment, 0, 0, 1], (3, 3))
        matrix = placing(*other.whole[2:]) @ fractions @ inverse(placing(*one.whole[2:]))
        image = _laid_over(one, other, matrix, comparison)
    saved = io.BytesIO()
    image.save(saved, "PNG", compress_level=3)
    return saved.getvalue()


def _laid_over(one: Artwork, other: Artwork, matrix: Matrix, comparison: Comparison) -> Image.Image:
    """In the first picture's frame, widened if the other has something beyond it."""
    changes = [Rect.of(each.box, one.pixels) for each in comparison.differences]
    frame, beyond = one.whole, other.bounds.mapped(inverse(matrix))
    if changes and not frame.grown(frame.extent / 50).holds(beyond):
        frame = frame.joined(beyond).grown(frame.extent / 100)
        changes = [
            place if place.area else Rect.of(each.other_box, other.pixels).mapped(inverse(matrix))
            for place, each in zip(changes, comparison.differences, strict=True)
        ]
    step = frame.extent / np.clip(frame.extent, _SHORTEST_SIDE, _LONGEST_SIDE)
    to_one = placing(step, step, frame.x0, frame.y0)
    size = max(round(frame.width / step), 1), max(round(frame.height / step), 1)
    places = [place.mapped(inverse(to_one)).grown(max(size) / 150) for place in changes]
    if comparison.medium is Medium.INK:
        view, other_view = _in_ink(one, to_one, size, places), _in_ink(other, matrix @ to_one, size, places)
        pixels = _inks(view, find_bend(view, other_view).applied(other_view))
    else:
        pixels = _tones(_in_colour(one, to_one, size), _in_colour(other, matrix @ to_one, size), places)
    image = Image.fromarray(pixels)
    for place in places:
        ImageDraw.Draw(image).rectangle(place.within(pixels), outline=BOXED, width=max(size) // 500 + 1)
    return image


def _in_ink(artwork: Artwork, matrix: Matrix, size: tuple[int, int], places: list[Rect]) -> Pixels:
    """Without its label, except where the two differ: the mark that was found may lie in the label's box."""
    view = artwork.shade.view(matrix, *size).copy()
    if artwork.specimen.label_boxes:
        whole = load_artwork(Specimen(artwork.specimen.path)).shade.view(matrix, *size)
        for place in places:
            view[place.slices] = whole[place.slices]
    return view


def _inks(view: Pixels, other: Pixels) -> Pixels:
    """A fringe along a shared stroke is drawn as shared, so that colour means a difference."""
    shared = np.maximum(np.minimum(view, dilated(other, 1)), np.minimum(other, dilated(view, 1)))
    layers = np.dstack([shared, np.maximum(view, shared) - shared, np.maximum(other, shared) - shared])
    absorbed = (255 - np.array([_SHARED, ONLY_FIRST, ONLY_OTHER], np.float32)) / 255
    return np.asarray(np.clip(255 - layers @ absorbed, 0, 255), dtype=np.uint8)


def _tones(view: Pixels, other: Pixels, places: list[Rect]) -> Pixels:
    """The first picture in pale grey. Within the boxes, each one's colour is where it is the darker."""
    pixels = np.repeat(view.mean(axis=2, keepdims=True) / 2 + 127, 3, axis=2)
    change = softened(other, 0.8).astype(np.float32) - softened(view, 0.8)
    for place in places:
        here = change[place.slices]
        strength = np.clip((abs(here).max(axis=2, keepdims=True) - 8) / 32, 0, 1)
        colour = np.where(here.sum(axis=2, keepdims=True) > 0, ONLY_FIRST, ONLY_OTHER)
        pixels[place.slices] += strength * (colour - pixels[place.slices])
    return np.asarray(pixels, dtype=np.uint8)


def _in_colour(artwork: Artwork, matrix: Matrix, size: tuple[int, int]) -> Pixels:
    view = Pyramid(artwork.pixels, on_blank=False).view(matrix, *size)
    return view if view.ndim == 3 else np.dstack([view] * 3)


def _side_by_side(one: Artwork, other: Artwork) -> Image.Image:
    """For pictures that cannot be laid on each other. Each is framed in its colour."""
    side = _LONGEST_SIDE // 2
    image = Image.new("RGB", (2 * side, side), "white")
    for left, artwork, colour in ((0, one, ONLY_FIRST), (side, other, ONLY_OTHER)):
        picture = ImageOps.contain(Image.fromarray(artwork.pixels), (side - 40, side - 40))
        image.paste(picture, (left + (side - picture.width) // 2, (side - picture.height) // 2))
        ImageDraw.Draw(image).rectangle((left + 4, 4, left + side - 5, side - 5), outline=colour, width=4)
    return image
