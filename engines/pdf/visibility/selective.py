# mypy: allow-untyped-calls, allow-subclassing-any
"""Rendering of a page with only some of its paints."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pymupdf
from numpy.typing import NDArray
from pymupdf import mupdf

from engines.layout.boxes import Boxes, Indices, Mask, Numbers, cluster_intervals, enclosing_box
from engines.pdf.document import overlook_damage
from engines.pdf.geometry import gaps, padded
from engines.pdf.visibility.paints import Kind, Paints, to_rgb

Pixels = NDArray[np.uint8]

_MAX_PIXELS = 4_000_000
_MAX_SIDE_PIXELS = 8000
_MIN_BAND_GAP_PAGE_SHARE = 0.25
_RGB, _GREY = (mupdf.FzColorspace(it) for it in (mupdf.FzColorspace.Fixed_RGB, mupdf.FzColorspace.Fixed_GRAY))
_GRAPHIC_CALLS = ("fill_path", "stroke_path", "fill_shade", "fill_image", "fill_image_mask")
_CLIP_CALLS = (
    "clip_path",
    "clip_stroke_path",
    "clip_text",
    "clip_stroke_text",
    "clip_image_mask",
    "pop_clip",
)
_GROUP_CALLS = ("begin_mask", "end_mask", "begin_group", "end_group", "begin_tile", "end_tile")


def split_into_bands(page: pymupdf.Page, boxes: Boxes, chosen: Mask) -> Iterator[Mask]:
    """Yield a mask for each group of the chosen boxes that is far above or below the rest.

    A running head and a foot are quicker to render apart than with the page between them.
    """
    indexes, gap = np.flatnonzero(chosen), _MIN_BAND_GAP_PAGE_SHARE * page.rect.height
    tops, bottoms = np.nan_to_num(boxes[indexes][:, 1::2]).clip(0, page.rect.height).T
    for group in cluster_intervals(tops, bottoms, gap):
        yield np.isin(np.arange(len(boxes)), indexes[group])


@dataclass(frozen=True)
class Region:
    """A rectangle of a page, as a grid of pixels. Its sides are in pixels from the page's corner."""

    page: pymupdf.Page
    scale: float
    """Pixels per point."""
    sides: tuple[int, int, int, int]

    @classmethod
    def around(cls, page: pymupdf.Page, boxes: Boxes, scale: float) -> "Region":
        """Return the region that holds the boxes, at `scale` or, if it is very large, at less."""
        box = enclosing_box(padded(boxes, 2)).clip(0, np.tile(page.rect[2:], 2))
        width, height = np.maximum(box[2:] - box[:2], 1)
        scale = min(scale, math.sqrt(_MAX_PIXELS / (width * height)), _MAX_SIDE_PIXELS / max(width, height))
        x0, y0, x1, y1 = (int(side) for side in box * scale)
        return cls(page, float(scale), (x0, y0, max(x1, x0) + 1, max(y1, y0) + 1))

    def to_pixels(self, boxes: Boxes) -> Indices:
        """Convert boxes in points to boxes in the region's pixels, cut to the region."""
        x0, y0, x1, y1 = self.sides
        moved = np.nan_to_num(boxes * self.scale - (x0, y0, x0, y0))
        return np.asarray(moved.clip(0, [x1 - x0, y1 - y0] * 2).round().astype(np.intp))

    def to_points(self, boxes: Boxes) -> Boxes:
        return np.asarray((boxes + np.tile(self.sides[:2], 2)) / self.scale)

    def crop(self, picture: NDArray[Any], box: Numbers) -> NDArray[Any]:
        """Return the part of a picture of the region that a box, in points, covers."""
        x0, y0, x1, y1 = self.to_pixels(box)
        return picture[y0:y1, x0:x1]

    def render(self, paints: Paints, chosen: Mask, *, grey: bool = False) -> Pixels:
        """Render the region with only the chosen paints, in RGB or in grey.

        An image that cannot be decoded is skipped. It fails later, alone, if it is a figure.
        """
        with overlook_damage():
            return self.render_strictly(paints, chosen, grey=grey)

    def render_strictly(self, paints: Paints, chosen: Mask, *, grey: bool) -> Pixels:
        """Render the region with only the chosen paints, and let `detect_damage` see any damage."""
        # A text's box holds all of its ink, but the corner of a stroke may reach past its box.
        reach = np.where(paints.are(Kind.TEXT), 2, 20)
        in_region = gaps(paints.whole_boxes, np.array(self.sides) / self.scale) < reach
        drawn = (chosen & in_region) | paints.indirect
        return self.draw(lambda target: self._run(_Filter(target, drawn, as_ink=False)), grey=grey)

    def render_ink(self, chosen: Mask) -> Pixels:
        """Return how much the chosen text paints would cover each pixel, if nothing hid or clipped them."""
        return ~self.draw(lambda target: self._run(_Filter(target, chosen, as_ink=True)), grey=True)

    def draw(self, run: Callable[[mupdf.FzDevice], None], *, grey: bool = False, paper: int = 255) -> Pixels:
        """Return what `run` draws on a device for the region, whose paper has the given grey level."""
        x0, y0, x1, y1 = self.sides
        area = mupdf.FzIrect(x0, y0, x1, y1)
        pixmap = mupdf.fz_new_pixmap_with_bbox(_GREY if grey else _RGB, area, mupdf.FzSeparations(), 0)
        mupdf.fz_clear_pixmap_with_value(pixmap, paper)
        device = mupdf.fz_new_draw_device(mupdf.fz_scale(self.scale, self.scale), pixmap)
        run(device)
        mupdf.fz_close_device(device)
        pixels = np.frombuffer(mupdf.fz_pixmap_samples_memoryview(pixmap), dtype=np.uint8).copy()
        return pixels.reshape(y1 - y0, x1 - x0) if grey else pixels.reshape(y1 - y0, x1 - x0, 3)

    def _run(self, device: "_Filter") -> None:
        mupdf.fz_run_page(self.page.this, device, mupdf.FzMatrix(), mupdf.FzCookie())
        mupdf.fz_close_device(device)


class _Filter(mupdf.FzDevice2):
    """A MuPDF device that passes the chosen paints on to another.

    With `as_ink`, it passes on only text, in solid black and outside any clip or group.
    """

    def __init__(self, target: mupdf.FzDevice, chosen: Mask, as_ink: bool) -> None:
        super().__init__()
        self._target, self._chosen, self._as_ink = target.m_internal, iter(chosen.tolist()), as_ink
        scopes = () if as_ink else (*_CLIP_CALLS, *_GROUP_CALLS)
        for name in ("fill_text", "stroke_text", "ignore_text", *_GRAPHIC_CALLS, *scopes):
            getattr(self, f"use_virtual_{name}")()

    def fill_text(
        self, _: Any, text: Any, ctm: Any, space: Any, colour: Any, alpha: float, params: Any
    ) -> None:
        if next(self._chosen, False):
            rgb, alpha = ((0, 0, 0), 1) if self._as_ink else (to_rgb(space, colour), alpha)
            mupdf.ll_fz_fill_text(self._target, text, ctm, _RGB.m_internal, rgb, alpha, params)

    def stroke_text(self, context: Any, text: Any, pen: Any, *rest: Any) -> None:
        if self._as_ink:
            self.fill_text(context, text, *rest)
        elif next(self._chosen, False):
            mupdf.ll_fz_stroke_text(self._target, text, pen, *rest)

    def ignore_text(self, *_: Any) -> None:
        next(self._chosen, False)

    def end_mask(self, _: Any, transfer: Any) -> None:
        mupdf.ll_fz_end_mask_tr(self._target, transfer)

    def begin_tile(
        self, _: Any, area: Any, view: Any, x_step: float, y_step: float, ctm: Any, *_ids: int
    ) -> int:
        # Without its id the tile is not cached, so its paints are counted on every run.
        mupdf.ll_fz_begin_tile(self._target, area, view, x_step, y_step, ctm)
        return 0


def _forward(name: str) -> Callable[..., None]:
    """Return a device method that passes a call on unchanged, unless it is a paint that is not chosen."""
    call, is_paint = getattr(mupdf, f"ll_fz_{name}"), name in _GRAPHIC_CALLS

    def method(self: _Filter, _: Any, *arguments: Any) -> None:
        if not is_paint or next(self._chosen, False):
            call(self._target, *arguments)

    return method


for _name in (*_GRAPHIC_CALLS, *_CLIP_CALLS, *_GROUP_CALLS):
    if _name not in vars(_Filter):
        setattr(_Filter, _name, _forward(_name))
