# mypy: allow-untyped-calls
"""A page as a reader sees it: its visible words, and an account of what is left out of them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pymupdf

from engines.layout.boxes import Boxes, Mask, centred_in
from engines.ocr import OcrEngine
from engines.ocr.pixels import Grey
from engines.pdf.content.glyphs import GlyphLine
from engines.pdf.content.rasters import render_grey, render_scale
from engines.pdf.content.text_layer import TextLayer, are_in_margins, as_text_layer
from engines.pdf.geometry import areas, padded
from engines.pdf.visibility.check_boxes import find_check_boxes, unify_box_characters
from engines.pdf.visibility.dark_boxes import Graphics
from engines.pdf.visibility.doubles import find_doubles
from engines.pdf.visibility.drawn_text import DrawnText, read_drawn_text, skeleton
from engines.pdf.visibility.fields import Field, find_field_glyphs, place_values
from engines.pdf.visibility.hidden import MIN_BACKDROP_PAGE_SHARE, find_hidden
from engines.pdf.visibility.marks import Mark, Surroundings
from engines.pdf.visibility.outlined_watermarks import read_outlined_watermarks
from engines.pdf.visibility.paints import IMAGES, TEXTS, Kind
from engines.pdf.visibility.redactions import find_redactions, take_out_blocks
from engines.pdf.visibility.selective import Region
from engines.pdf.visibility.watermarks import distinct_watermarks, find_watermarks

_MIN_OUTLINED_SHAPES = 3


@dataclass(frozen=True)
class PageContent:
    """A page's text with its watermarks set aside, before it is known whether the page is a scan."""

    text: DrawnText
    fields: list[Field]
    in_watermarks: Mask
    """A mask of the glyphs of watermarks."""
    watermark_shapes: Mask
    """A mask of the paints of watermarks that are drawn as outlines."""
    watermarks: tuple[str, ...]

    @classmethod
    def of(cls, page: pymupdf.Page, fields: list[Field], engine: OcrEngine | None) -> "PageContent":
        """Read a page whose annotations have been taken off, and whose `fields` have been prepared."""
        text = read_drawn_text(page)
        glyphs, written = find_watermarks(text)
        shapes, drawn = np.zeros(len(text.paints.items), dtype=bool), list[str]()
        if engine and text.paints.are(Kind.FILL).any():
            shapes, drawn = read_outlined_watermarks(text, engine)
        return cls(text, fields, glyphs, shapes, written + distinct_watermarks([it] for it in drawn))

    @cached_property
    def body_length(self) -> int:
        """The number of the page's own characters outside the margins, whether visible or not."""
        text = self.text
        added = self.in_watermarks | find_field_glyphs(text) | text.is_space
        return int((~added & ~are_in_margins(text.cores, *text.page.rect[2:])).sum())

    @property
    def has_images(self) -> bool:
        return bool(self.text.paints.are(*IMAGES).any())

    @property
    def artwork(self) -> Boxes:
        """The boxes of all but text that is drawn outside the margins. A page's background is left out."""
        paints, page = self.text.paints, self.text.page
        is_background = paints.are(Kind.RECTANGLE) & (areas(paints.boxes) > 0.9 * page.rect.get_area())
        is_drawn = ~paints.are(*TEXTS) & ~paints.indirect & ~is_background & (paints.thicknesses >= 0)
        return np.asarray(paints.boxes[is_drawn & ~are_in_margins(paints.boxes, *page.rect[2:])])

    @property
    def has_scan_layer(self) -> bool:
        """Whether the text is like a scan's: unpainted, or under an image that is painted after it."""
        paints = self.text.paints
        own = np.arange(len(paints.items)) < paints.first_of_fields
        own &= ~self.text.paints_of(self.in_watermarks)
        last_text = np.flatnonzero(own & paints.are(Kind.TEXT)).max(initial=-1)
        return bool(
            (own & paints.are(Kind.UNPAINTED_TEXT)).any()
            or (own & paints.are(*IMAGES))[last_text + 1 :].any()
        )

    def view(self, is_scan: bool, engine: OcrEngine | None) -> "PageView":
        """Return the page without its hidden words. A scan keeps its OCR layer."""
        text = self.text
        among = ~self.in_watermarks
        for field in self.fields:
            if field.is_box:
                ticks = find_field_glyphs(text) & centred_in(text.cores, padded(field.box_on(text.page), 2))
                among &= ~ticks
        text.leave_out(~among)
        hidden = find_hidden(text, among & ~text.drawn_by(self._scan_layer()) if is_scan else among)
        hidden &= ~find_doubles(text, hidden, engine)
        blocks, under_blocks = take_out_blocks(text)
        hidden |= under_blocks & among
        text.leave_out(hidden)
        place_values(text, self.fields)
        unify_box_characters(text)
        return PageView(self, as_text_layer(text.page, text.lines), hidden, blocks)

    def _scan_layer(self) -> Mask:
        """Return a mask of the paints of a scan's OCR layer: the text that is not printed on top of it."""
        paints = self.text.paints
        sizes = np.where(paints.are(*IMAGES), areas(paints.boxes), 0)
        scan = np.flatnonzero(
            sizes >= min(sizes.max(initial=0), MIN_BACKDROP_PAGE_SHARE * self.text.page.rect.get_area())
        )
        is_under = np.arange(len(sizes)) < scan.max(initial=0)
        return np.asarray(paints.are(*TEXTS) & (is_under | (paints.alphas < 0.01)))

    def render_for_ocr(self) -> Grey:
        """Render the page in greyscale, without its watermarks."""
        text, page = self.text, self.text.page
        if not self.watermarks:
            return render_grey(page)
        omitted = text.paints_of(self.in_watermarks) & ~text.paints_of(~self.in_watermarks & ~text.is_space)
        scale = render_scale(page)
        region = Region(page, scale, (page.rect * scale).irect[:])
        return region.render_strictly(text.paints, ~(omitted | self.watermark_shapes), grey=True)


@dataclass(frozen=True)
class PageView:
    """The visible words of a page."""

    content: PageContent
    layer: TextLayer
    hidden: Mask
    """A mask of the glyphs of `content.text` that cannot be seen."""
    blocks: Boxes
    """The boxes of the runs of █ that stand for redacted words."""

    def _hidden_layer(self) -> TextLayer:
        """Return the words of the hidden glyphs, but for copies of visible words in the same place."""
        text, lines = self.content.text, []
        for number in np.unique(text.line_numbers[self.hidden]) if self.hidden.any() else ():
            line, first = text.lines[number], int(np.searchsorted(text.line_numbers, number))
            shown = ~self.hidden[first : first + len(line.glyphs)]
            glyphs = [replace(it, left_out=bool(out)) for it, out in zip(line.glyphs, shown, strict=True)]
            lines.append(GlyphLine(glyphs, line.angle))
        hidden = as_text_layer(text.page, lines)
        places: dict[str, list[int]] = {}
        for n, word in enumerate(self.layer.words if lines else ()):
            places.setdefault(word, []).append(n)
        is_secret = [
            any(map(str.isalnum, word)) and not centred_in(self.layer.boxes[places.get(word, [])], box).any()
            for word, box in zip(hidden.words, hidden.boxes, strict=True)
        ]
        return hidden.select(np.array(is_secret, dtype=bool))

    @cached_property
    def hidden_words(self) -> list[str]:
        """All the words that are left out because they cannot be seen. They must never be stored."""
        # A watermark's tiles run off the page.
        watermarks = skeleton("".join(self.content.watermarks))
        return self._hidden_layer().words + [
            it for it in self.content.text.unextracted if it not in watermarks
        ]

    def find_marks(self, layer: TextLayer, engine: OcrEngine | None) -> list[Mark]:
        """Return the check boxes and redactions of an upright, typeset page, whose words are `layer`."""
        text, around = self.content.text, Surroundings(layer)
        boxes = find_check_boxes(text, self.content.fields, around)
        redactions = find_redactions(text, self.hidden, self.blocks, around, engine)
        ticks = np.array([mark.box for mark in boxes]).reshape(-1, 4)
        is_free = [not centred_in(ticks, mark.box).any() for mark in redactions]
        return boxes + [
            mark for mark, free in zip(redactions, is_free, strict=True) if free or mark.is_certain
        ]

    def are_blank_patches(self, images: Boxes) -> Mask:
        """Return a mask of the images' boxes that are all one shade, and that hide words."""
        text = self.content.text
        patches = np.array([centred_in(text.cores[self.hidden], box).any() for box in images], dtype=bool)
        if patches.any():
            graphics = Graphics.around(text, images[patches])
            patches[patches] = [graphics.is_flat_in(padded(box, -1)) for box in images[patches]]
        return patches

    @property
    def is_all_redacted(self) -> bool:
        """Whether the page's body has hidden words, and no picture or outlined type for OCR to read."""
        text = self.content.text
        if not (self.hidden & ~are_in_margins(text.cores, *text.page.rect[2:])).any():
            return False
        return int(text.paints.are(Kind.FILL).sum()) < _MIN_OUTLINED_SHAPES and not self.content.has_images

    def printed_words(self) -> Mask:
        """Return a mask of the layer's words that are painted, and not covered by a later image."""
        paints, shown = self.content.text.paints, np.zeros(len(self.layer.glyphs), dtype=bool)
        is_text = (
            paints.are(Kind.TEXT)
            & (paints.alphas > 0)
            & ~self.content.text.paints_of(self.content.in_watermarks)
        )
        for n in np.flatnonzero(is_text | (paints.are(*IMAGES) & ~paints.masked)):
            shown[centred_in(self.layer.boxes, padded(paints.whole_boxes[n], 2, 3))] = is_text[n]
        return shown
