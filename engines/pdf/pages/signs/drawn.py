# mypy: allow-untyped-calls
"""Finds the glyph that a page draws for each suspect character, since the text layer gives only its name."""

import math
from dataclasses import dataclass, field
from typing import Any

import pymupdf
from pymupdf import mupdf

from engines.pdf.pages.signs.suspects import Suspects

# A text font that is misnamed throughout is read by OCR instead.
_MAX_DISTINCT_GLYPHS = 1000


@dataclass(slots=True)
class DrawnGlyph:
    """One glyph of a font, and the places where a page draws it."""

    font: mupdf.FzFont
    font_name: str
    index: int
    """The glyph's number in its font."""
    character: str
    """The character that the font says it is."""
    upright: mupdf.FzMatrix
    """The glyph's matrix without its rotation and size, which leaves any flip, slant or stretch."""
    advance: float
    places: list[tuple[float, float]] = field(default_factory=list)
    """For each use, the x of the middle of its advance and the y of its origin, on the page as displayed."""


def find_drawn_glyphs(page: pymupdf.Page, suspects: Suspects) -> list[DrawnGlyph]:
    device = _GlyphCollector(suspects)
    mupdf.fz_run_page(page.this, device, mupdf.FzMatrix(), mupdf.FzCookie())
    mupdf.fz_close_device(device)
    return list(device.found.values())


class _GlyphCollector(mupdf.FzDevice2):  # type: ignore[misc]
    """A MuPDF device that records the suspect glyphs, and draws nothing."""

    def __init__(self, suspects: Suspects) -> None:
        super().__init__()
        self.found: dict[tuple[int, int, int], DrawnGlyph] = {}
        self._codes = {font: set(map(ord, characters)) for font, characters in suspects.items()}
        self.use_virtual_fill_text()
        self.use_virtual_stroke_text()
        self.use_virtual_ignore_text()

    def fill_text(self, context: Any, text: Any, matrix: Any, *_: Any) -> None:
        self._collect(text, matrix)

    def stroke_text(self, context: Any, text: Any, stroke: Any, matrix: Any, *_: Any) -> None:
        self._collect(text, matrix)

    def ignore_text(self, context: Any, text: Any, matrix: Any) -> None:
        # MuPDF draws some Type 3 glyphs as paths, and then reports their text as unpainted.
        if text.head and mupdf.ll_fz_font_t3_procs(text.head.font):
            self._collect(text, matrix)

    def _collect(self, text: Any, matrix: Any) -> None:
        span = text.head
        while span:
            name = mupdf.ll_fz_font_name(span.font)
            name = name[7:] if name.find("+") == 6 else name
            if name in self._codes and not span.wmode:
                self._collect_span(mupdf.FzTextSpan(span), name, matrix)
            span = span.next

    def _collect_span(self, span: mupdf.FzTextSpan, name: str, matrix: Any) -> None:
        codes, count = self._codes[name], span.m_internal.len
        for n, item in enumerate(map(span.items, range(count))):
            # A ligature is followed by items with no glyph, which carry the rest of its letters.
            if item.ucs not in codes or item.gid < 0 or (n + 1 < count and span.items(n + 1).gid < 0):
                continue
            font, placed = span.font(), mupdf.ll_fz_concat(span.m_internal.trm, matrix)
            key = (font.m_internal_value(), item.gid, item.ucs)
            if key not in self.found:
                if len(self.found) >= _MAX_DISTINCT_GLYPHS:
                    continue
                self.found[key] = DrawnGlyph(font, name, item.gid, chr(item.ucs), _upright(placed), item.adv)
            x = matrix.a * item.x + matrix.c * item.y + matrix.e + placed.a * item.adv / 2
            self.found[key].places.append((x, matrix.b * item.x + matrix.d * item.y + matrix.f))


def _upright(matrix: Any) -> mupdf.FzMatrix:
    square = math.hypot(matrix.a, matrix.b) ** 2 or 1.0
    slant = (matrix.a * matrix.c + matrix.b * matrix.d) / square
    return mupdf.FzMatrix(1, 0, slant, (matrix.a * matrix.d - matrix.b * matrix.c) / square, 0, 0)
