"""Chooses the part of a page that shows some words in their line."""

from typing import NamedTuple

from domain.documents.content import Box

# In heights of the words' box: how much of the line is shown on either side, and how much above and below.
_ALONG_LINE = 9.0
_ACROSS_LINE = 0.6


class LineImage(NamedTuple):
    crop: Box
    """The part of the page, as displayed."""
    words: Box
    """The words' place in the picture of that part, once it is turned upright."""
    ratio: float
    """The upright picture's width over its height."""


def line_image(words: Box, width: float, height: float, turned: int) -> LineImage:
    """Return the crop around some words of one line, on a page of this size in points."""
    if turned % 180:
        width, height = height, width
    x0, y0, x1, y1 = _turn(words, turned)
    tall = max(y1 - y0, 1 / height)
    along, across = _ALONG_LINE * tall * height / width, _ACROSS_LINE * tall
    crop = Box(max(x0 - along, 0), max(y0 - across, 0), min(x1 + along, 1), min(y1 + across, 1))
    wide, high = crop.x1 - crop.x0, crop.y1 - crop.y0
    within = Box((x0 - crop.x0) / wide, (y0 - crop.y0) / high, (x1 - crop.x0) / wide, (y1 - crop.y0) / high)
    return LineImage(_turn(crop, -turned), within, wide * width / (high * height))


def _turn(box: Box, degrees: int) -> Box:
    """Return where a box is after its page is rotated clockwise."""
    for _ in range(degrees % 360 // 90):
        box = Box(1 - box.y1, box.x0, 1 - box.y0, box.x1)
    return box
