# mypy: allow-untyped-calls, allow-subclassing-any
"""A page's drawing operations (paints) in order, each with the clip and transparency that apply to it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum, auto
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pymupdf
from pymupdf import mupdf

from engines.layout.boxes import Boxes, Indices, Mask, Numbers, as_boxes
from engines.ocr.tokens import Rectangle

Colour = tuple[float, float, float]
"""Red, green and blue, each from 0 to 1."""

_UNKNOWN_COLOUR = (math.nan, math.nan, math.nan)
_RGB, _COLOUR_PARAMS = mupdf.FzColorspace(mupdf.FzColorspace.Fixed_RGB), mupdf.FzColorParams()
# An image of one colour has few pixels, or compresses to almost nothing.
_MAX_PLAIN_IMAGE_BYTES = 6000
_MAX_PLAIN_IMAGE_BYTES_PER_PIXEL = 0.02
_MIN_SCRIBBLE_PEN_POINTS = 1
_MIN_SCRIBBLE_SIDE_POINTS = 3


class Kind(IntEnum):
    TEXT = auto()
    OUTLINE_TEXT = auto()
    UNPAINTED_TEXT = auto()
    """Text in render mode 3, such as a scan's OCR layer."""
    RECTANGLE = auto()
    FILL = auto()
    """A filled path that is not one rectangle, or a gradient."""
    STROKE = auto()
    IMAGE = auto()
    PLAIN_IMAGE = auto()
    """An image that is stored in so few bytes that it may be all of one colour."""


TEXTS = Kind.TEXT, Kind.OUTLINE_TEXT, Kind.UNPAINTED_TEXT
IMAGES = Kind.IMAGE, Kind.PLAIN_IMAGE


class Paint(NamedTuple):
    """One drawing operation."""

    kind: Kind
    box: Rectangle
    clip: Rectangle
    colour: Colour
    """NaN for an image or a gradient."""
    alpha: float
    """The opacity, including that of the groups that it is in."""
    thickness: float
    """The width of a stroke's pen. It is infinite for other kinds."""
    is_masked: bool
    """Whether a mask, a blend mode or a clip that is not a rectangle affects it."""
    is_indirect: bool
    """Whether it defines a mask or a pattern's tile, so that it does not simply appear at its box."""
    in_watermark_layer: bool
    is_winding: bool
    """Whether it is an open stroke that is no straight rule, so that it may be a scribble."""


@dataclass(frozen=True)
class Paints:
    """A page's paints. A paint's index is the `seqno` that PyMuPDF gives it."""

    items: list[Paint]
    first_of_fields: int
    """The index at which the paints of form fields begin. They are drawn last."""
    unused_text_clips: Boxes
    """The boxes of text that is only a clip, through which nothing is painted."""

    @cached_property
    def kinds(self) -> Indices:
        return np.array([paint.kind for paint in self.items], dtype=np.intp)

    @cached_property
    def whole_boxes(self) -> Boxes:
        return as_boxes(paint.box for paint in self.items)

    @cached_property
    def clips(self) -> Boxes:
        return as_boxes(paint.clip for paint in self.items)

    @cached_property
    def boxes(self) -> Boxes:
        """The part of each paint's box that is inside its clip. It is inside out if there is none."""
        whole, clips = self.whole_boxes, self.clips
        return np.hstack([np.maximum(whole[:, :2], clips[:, :2]), np.minimum(whole[:, 2:], clips[:, 2:])])

    @cached_property
    def colours(self) -> Numbers:
        return np.array([paint.colour for paint in self.items], dtype=np.float64).reshape(-1, 3)

    @cached_property
    def alphas(self) -> Numbers:
        return np.array([paint.alpha for paint in self.items], dtype=np.float64)

    @cached_property
    def thicknesses(self) -> Numbers:
        """The width of each paint at its narrowest, as far as its box and its pen tell."""
        sides = (self.boxes[:, 2:] - self.boxes[:, :2]).min(axis=1)
        return np.asarray(np.minimum(sides, [paint.thickness for paint in self.items]))

    @cached_property
    def masked(self) -> Mask:
        return np.array([paint.is_masked for paint in self.items], dtype=bool)

    @cached_property
    def indirect(self) -> Mask:
        return np.array([paint.is_indirect for paint in self.items], dtype=bool)

    @cached_property
    def winding(self) -> Mask:
        return np.array([paint.is_winding for paint in self.items], dtype=bool)

    def are(self, *kinds: Kind) -> Mask:
        """Return a mask of the paints whose kind is one of `kinds`."""
        is_chosen = np.zeros(max(Kind) + 1, dtype=bool)
        is_chosen[list(kinds)] = True
        return is_chosen[self.kinds]


def list_paints(page: pymupdf.Page) -> Paints:
    """Return the paints of a page's content, then of its annotations, and then of its form fields."""
    recorder, matrix, cookie = _Recorder(page.rect[:]), mupdf.FzMatrix(), mupdf.FzCookie()
    mupdf.fz_run_page_contents(page.this, recorder, matrix, cookie)
    mupdf.fz_run_page_annots(page.this, recorder, matrix, cookie)
    first_of_fields = len(recorder.paints)
    mupdf.fz_run_page_widgets(page.this, recorder, matrix, cookie)
    mupdf.fz_close_device(recorder)
    return Paints(recorder.paints, first_of_fields, as_boxes(recorder.unused_text_clips))


def to_rgb(colourspace: Any, colour: Any) -> Colour:
    """Convert a colour, as MuPDF hands it to a device, to RGB."""
    if not colourspace:
        return _UNKNOWN_COLOUR
    red, green, blue, _ = mupdf.ll_fz_convert_color(
        colourspace, colour, _RGB.m_internal, None, _COLOUR_PARAMS.internal()
    )
    return red, green, blue


def _sides(rect: Any) -> Rectangle:
    return rect.x0, rect.y0, rect.x1, rect.y1


@dataclass(slots=True)
class _Scope:
    """The state inside a clip, a mask, a transparency group or a tile."""

    clip: Rectangle
    alpha: float = 1.0
    is_masked: bool = False
    is_indirect: bool = False
    is_tile: bool = False
    on_close: Callable[[], None] | None = field(default=None)


class _Recorder(mupdf.FzDevice2):
    """A MuPDF device that records paints. Each method's first argument is MuPDF's context."""

    def __init__(self, page_box: Rectangle) -> None:
        super().__init__()
        self.paints: list[Paint] = []
        self.unused_text_clips: list[Rectangle] = []
        self._scopes = [_Scope(page_box)]
        self._layers: list[bool] = []
        for name in vars(_Recorder):
            if not name.startswith("_"):
                getattr(self, f"use_virtual_{name}")()

    def _add(
        self,
        kind: Kind,
        box: Rectangle,
        colour: Colour,
        alpha: float,
        pen: float = math.inf,
        is_winding: bool = False,
    ) -> None:
        scope = self._scopes[-1]
        box, alpha = scope.clip if scope.is_tile else box, alpha * scope.alpha
        flags = scope.is_masked, scope.is_indirect, any(self._layers), is_winding
        self.paints.append(Paint(kind, box, scope.clip, colour, alpha, pen, *flags))

    def _open(self, box: Rectangle | None, is_masked: bool, alpha: float = 1.0) -> _Scope:
        outer = self._scopes[-1]
        x0, y0, x1, y1 = clip = outer.clip
        if box and not outer.is_tile:
            clip = max(x0, box[0]), max(y0, box[1]), min(x1, box[2]), min(y1, box[3])
        scope = _Scope(
            clip, outer.alpha * alpha, outer.is_masked or is_masked, outer.is_indirect, outer.is_tile
        )
        self._scopes.append(scope)
        return scope

    def _close(self, _: Any) -> None:
        if len(self._scopes) > 1 and (on_close := self._scopes.pop().on_close):
            on_close()

    pop_clip = end_group = end_tile = _close

    def fill_path(self, _: Any, path: Any, _rule: int, ctm: Any, space: Any, colour: Any, *rest: Any) -> None:
        kind = Kind.RECTANGLE if mupdf.ll_fz_path_is_rect(path, ctm) else Kind.FILL
        self._add(kind, _sides(mupdf.ll_fz_bound_path(path, None, ctm)), to_rgb(space, colour), rest[0])

    def stroke_path(self, _: Any, path: Any, pen: Any, ctm: Any, space: Any, colour: Any, *rest: Any) -> None:
        x0, y0, x1, y1 = _sides(mupdf.ll_fz_bound_path(path, None, ctm))
        reach = pen.linewidth * mupdf.ll_fz_matrix_expansion(ctm) / 2
        box = x0 - reach, y0 - reach, x1 + reach, y1 + reach
        is_winding = (
            2 * reach >= _MIN_SCRIBBLE_PEN_POINTS
            and min(x1 - x0, y1 - y0) >= _MIN_SCRIBBLE_SIDE_POINTS
            and not mupdf.ll_fz_path_is_closed(path)
        )
        self._add(Kind.STROKE, box, to_rgb(space, colour), rest[0], 2 * reach, is_winding)

    def fill_text(self, _: Any, text: Any, ctm: Any, space: Any, colour: Any, *rest: Any) -> None:
        self._add(Kind.TEXT, _text_box(text, ctm), to_rgb(space, colour), rest[0])

    def stroke_text(
        self, _: Any, text: Any, _pen: Any, ctm: Any, space: Any, colour: Any, *rest: Any
    ) -> None:
        self._add(Kind.OUTLINE_TEXT, _text_box(text, ctm), to_rgb(space, colour), rest[0])

    def ignore_text(self, _: Any, text: Any, ctm: Any) -> None:
        self._add(Kind.UNPAINTED_TEXT, _text_box(text, ctm), _UNKNOWN_COLOUR, 0.0)

    def fill_shade(self, _: Any, shade: Any, ctm: Any, alpha: float, *_rest: Any) -> None:
        self._add(Kind.FILL, _sides(mupdf.ll_fz_bound_shade(shade, ctm)), _UNKNOWN_COLOUR, alpha)

    def fill_image(self, _: Any, image: Any, ctm: Any, alpha: float, *_rest: Any) -> None:
        max_bytes = _MAX_PLAIN_IMAGE_BYTES + _MAX_PLAIN_IMAGE_BYTES_PER_PIXEL * image.w * image.h
        kind = Kind.PLAIN_IMAGE if mupdf.ll_fz_image_size(image) < max_bytes else Kind.IMAGE
        self._add(kind, _image_box(ctm), _UNKNOWN_COLOUR, alpha)

    def fill_image_mask(
        self, context: Any, image: Any, ctm: Any, _space: Any, _colour: Any, *rest: Any
    ) -> None:
        self.fill_image(context, image, ctm, rest[0])

    def clip_path(self, _: Any, path: Any, _rule: int, ctm: Any, _scissor: Any) -> None:
        self._open(_sides(mupdf.ll_fz_bound_path(path, None, ctm)), not mupdf.ll_fz_path_is_rect(path, ctm))

    def clip_stroke_path(self, _: Any, path: Any, pen: Any, ctm: Any, _scissor: Any) -> None:
        self._open(_sides(mupdf.ll_fz_bound_path(path, pen, ctm)), True)

    def clip_text(self, _: Any, text: Any, ctm: Any, _scissor: Any) -> None:
        box, count = _text_box(text, ctm), len(self.paints)

        def note_if_unused() -> None:
            if len(self.paints) == count:
                self.unused_text_clips.append(box)

        self._open(box, True).on_close = note_if_unused

    def clip_stroke_text(self, context: Any, text: Any, _pen: Any, ctm: Any, scissor: Any) -> None:
        self.clip_text(context, text, ctm, scissor)

    def clip_image_mask(self, _: Any, _image: Any, ctm: Any, _scissor: Any) -> None:
        self._open(_image_box(ctm), True)

    def begin_mask(self, *_: Any) -> None:
        self._open(None, True).is_indirect = True

    def end_mask(self, *_: Any) -> None:
        # The mask now acts as a clip, until `pop_clip`.
        self._close(None)
        self._open(None, True)

    def begin_group(self, _: Any, _area: Any, _space: Any, *settings: Any) -> None:
        _isolated, _knockout, blend_mode, alpha = settings
        self._open(None, blend_mode != mupdf.FZ_BLEND_NORMAL, alpha)

    def begin_tile(self, *_: Any) -> int:
        scope = self._open(None, True)
        scope.is_indirect = scope.is_tile = True
        return 0  # The tile is not cached, so MuPDF must draw it.

    def begin_layer(self, _: Any, name: str | None) -> None:
        self._layers.append("watermark" in (name or "").lower())

    def end_layer(self, _: Any) -> None:
        del self._layers[-1:]


def _text_box(text: Any, ctm: Any) -> Rectangle:
    return _sides(mupdf.ll_fz_bound_text(text, None, ctm))


def _image_box(ctm: Any) -> Rectangle:
    return _sides(mupdf.ll_fz_transform_rect(mupdf.fz_unit_rect, ctm))
