# mypy: allow-untyped-calls
"""A page's glyphs, each linked to the paint that drew it."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pymupdf
from pymupdf import mupdf

from engines.layout.boxes import Boxes, Indices, Mask, Numbers, as_boxes, heights
from engines.pdf.content.glyphs import GlyphLine, Glyphs, read_lines
from engines.pdf.geometry import overlap_areas
from engines.pdf.visibility.paints import Kind, Paints, list_paints

_SHOWN = pymupdf.TEXT_CLIP | pymupdf.TEXT_PRESERVE_LIGATURES
_MAX_LIGATURE_EXTRA_LETTERS = 2
_MAX_REPRINT_OFFSET_EMS = 0.1
_MAX_COMPARED_WORDS = 5000


@dataclass(frozen=True)
class DrawnText:
    """All the text that MuPDF extracts from a page, visible or not. Arrays have an entry for each glyph."""

    page: pymupdf.Page
    paints: Paints
    lines: list[GlyphLine]
    unextracted: list[str]
    """The skeletons of the words that are in the file but not in `lines`.

    They are clipped away, off the page, in a layer that is off, or a replacement for what is drawn.
    """

    @cached_property
    def glyphs(self) -> Glyphs:
        """The glyphs of all the lines, spaces included."""
        return [glyph for line in self.lines for glyph in line.glyphs]

    @cached_property
    def line_numbers(self) -> Indices:
        return np.repeat(np.arange(len(self.lines)), [len(line.glyphs) for line in self.lines])

    @cached_property
    def is_space(self) -> Mask:
        return np.array([glyph.text.isspace() for glyph in self.glyphs], dtype=bool)

    @cached_property
    def word_numbers(self) -> Indices:
        """A number that the glyphs of one word share, and that rises from each word to the next."""
        return np.asarray(np.cumsum(self.is_space) + self.line_numbers)

    @cached_property
    def sizes(self) -> Numbers:
        return np.array([glyph.size for glyph in self.glyphs], dtype=np.float64)

    @cached_property
    def cores(self) -> Boxes:
        """The glyphs' boxes. Upright ones are cut to the height of their ink, to clear the lines around."""
        boxes = as_boxes(glyph.box for glyph in self.glyphs)
        baselines = np.array([glyph.baseline for glyph in self.glyphs])
        is_upright = np.array([not line.angle for line in self.lines], dtype=bool)[self.line_numbers]
        # A Type 3 font's size can be in any unit, and vertical writing has no baseline under it.
        cut = is_upright & (np.abs(heights(boxes) - 3 * self.sizes) < 2.5 * self.sizes)
        cut &= baselines > boxes[:, 1] + 0.3 * heights(boxes)
        boxes[cut, 1], boxes[cut, 3] = (
            (baselines - 0.75 * self.sizes)[cut],
            (baselines + 0.2 * self.sizes)[cut],
        )
        return boxes

    @cached_property
    def _spans(self) -> list[dict[str, Any]]:
        """PyMuPDF's text trace, without the outlines of text that is also filled."""
        is_first = ~self.second_strokes
        return [
            it
            for it in self.page.get_texttrace()
            if it["chars"] and is_first[it["seqno"] : it["seqno"] + 1].any()
        ]

    @cached_property
    def _last_printings(self) -> Indices:
        """For each paint, the last of those after it that print its text again in about the same place.

        MuPDF extracts such a text once, so the printings must be judged together.
        """
        last = np.arange(len(self.paints.items))
        for later, span in pairwise(reversed(self._spans)):
            if _is_reprint(later, span) and self.paints.kinds[later["seqno"]] == Kind.TEXT:
                last[span["seqno"]] = last[later["seqno"]]
        return last

    @cached_property
    def sources(self) -> Indices:
        """The index of each glyph's paint, or -1 if no paint draws it, as when the glyph is a clip."""
        drawn: defaultdict[tuple[float, float], list[int]] = defaultdict(list)
        for span in self._spans:
            for code, glyph_id, origin, _ in span["chars"]:
                if glyph_id >= 0 and code != ord(" "):
                    drawn[origin].append(span["seqno"])
        counts = Counter(glyph.origin for glyph in self.glyphs if not glyph.text.isspace())
        sources = np.full(len(self.glyphs), -1, dtype=np.intp)
        for n in np.flatnonzero(~self.is_space).tolist():
            origin = self.glyphs[n].origin
            if candidates := drawn.get(origin):
                if len(candidates) > counts[origin]:
                    candidates[:] = self._likeliest(candidates, n, counts[origin])
                sources[n] = self._last_printings[candidates.pop(0) if len(candidates) > 1 else candidates[0]]
                counts[origin] -= 1
        # Spaces, and the later letters of a ligature or of a replacement text, go with the glyph before.
        starts = np.diff(self.line_numbers, prepend=-1) > 0
        is_set = (sources >= 0) | starts
        return sources[np.maximum.accumulate(np.where(is_set, np.arange(len(sources)), 0))]

    def _likeliest(self, candidates: list[int], glyph: int, count: int) -> list[int]:
        """Return `count` of the paints that draw at a glyph's place, in order, where MuPDF extracted no more.

        It drops a glyph that is clipped away, and one that repeats the glyph before it.
        """
        unclipped = overlap_areas(self.paints.clips[candidates], self.cores[glyph]).round(1)
        return sorted(paint for _, paint in sorted(zip(unclipped, candidates, strict=True))[-count:])

    @cached_property
    def second_strokes(self) -> Mask:
        """A mask of the paints that only outline the text that the paint before them filled."""
        kinds, boxes = self.paints.kinds, self.paints.whole_boxes
        second = np.zeros(len(kinds), dtype=bool)
        second[1:] = (kinds[1:] == Kind.OUTLINE_TEXT) & (kinds[:-1] == Kind.TEXT)
        second[1:] &= (boxes[1:] == boxes[:-1]).all(axis=1)
        return second

    def drawn_by(self, paints: Mask) -> Mask:
        """Return a mask of the glyphs that the paints in a mask drew."""
        if not paints.any():
            return np.zeros(len(self.glyphs), dtype=bool)
        return np.asarray(paints[self.sources] & (self.sources >= 0))

    def paints_of(self, glyphs: Mask) -> Mask:
        """Return a mask of the paints that drew the glyphs in a mask, with their outlines."""
        chosen = np.zeros(len(self.paints.items), dtype=bool)
        if glyphs.any():
            chosen[self.sources[glyphs & (self.sources >= 0)]] = True
            chosen = chosen[self._last_printings]
        return np.asarray(chosen | (np.roll(chosen, 1) & self.second_strokes))

    def find(self, pattern: re.Pattern[str]) -> list[Indices]:
        """Return the glyphs of each match of a pattern in the upright lines."""
        found, start = [], 0
        for line in self.lines:
            if not line.angle:
                found += [np.arange(*match.span()) + start for match in pattern.finditer(line.text)]
            start += len(line.glyphs)
        return found

    def leave_out(self, glyphs: Mask) -> None:
        for n in np.flatnonzero(glyphs).tolist():
            self.glyphs[n].left_out = True

    def kept(self) -> Mask:
        """Return a mask of the glyphs that are neither spaces nor left out."""
        return np.array([not (glyph.left_out or glyph.text.isspace()) for glyph in self.glyphs], dtype=bool)


def read_drawn_text(page: pymupdf.Page) -> DrawnText:
    """Extract a page's text. A replacement text (ActualText) is used unless it contradicts what is drawn."""
    text, unextracted = page.get_textpage(flags=_SHOWN), []
    stated, everything = text.extractText().split(), _all_words(page)
    if stated != everything:
        as_drawn = page.get_textpage(flags=_SHOWN | pymupdf.TEXT_IGNORE_ACTUALTEXT)
        drawn = as_drawn.extractText().split()
        if unextracted := _find_contradicting(stated, drawn):
            text = as_drawn
        if len(skeleton("".join(everything))) > len(skeleton("".join(drawn))):
            # A text may be drawn several times, each clipped to a slice of it.
            known = set(map(skeleton, drawn))
            unextracted += [word for word in map(skeleton, everything) if word and word not in known]
    return DrawnText(page, list_paints(page), read_lines(page, text), unextracted)


def _is_reprint(span: dict[str, Any], other: dict[str, Any]) -> bool:
    """Return whether two spans of a text trace have the same characters in about the same place."""
    is_near = math.dist(span["chars"][0][2], other["chars"][0][2]) < _MAX_REPRINT_OFFSET_EMS * span["size"]
    return is_near and [char[0] for char in span["chars"]] == [char[0] for char in other["chars"]]


def skeleton(text: str) -> str:
    """Return a text's letters and digits, in lower case and without accents or ligatures."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def _all_words(page: pymupdf.Page) -> list[str]:
    """Return every word that the page draws, whatever its clip, its position or its layer."""
    text = mupdf.FzStextPage(mupdf.FzRect(mupdf.FzRect.Fixed_INFINITE))
    options = mupdf.FzStextOptions(pymupdf.TEXT_PRESERVE_LIGATURES | pymupdf.TEXT_IGNORE_ACTUALTEXT)
    device, matrix, cookie = mupdf.fz_new_stext_device(text, options), mupdf.FzMatrix(), mupdf.FzCookie()
    # With no usage, such as "View", MuPDF treats every layer as on.
    mupdf.pdf_run_page_contents_with_usage(
        mupdf.pdf_page_from_fz_page(page.this), device, matrix, None, cookie
    )
    mupdf.fz_run_page_annots(page.this, device, matrix, cookie)
    mupdf.fz_run_page_widgets(page.this, device, matrix, cookie)
    mupdf.fz_close_device(device)
    return list(pymupdf.TextPage(text).extractText().split())


def _find_contradicting(stated: list[str], drawn: list[str]) -> list[str]:
    """Return the skeletons of the `stated` words that replace plainly different `drawn` ones.

    A replacement is believed where it spells out a ligature, a sign, a picture or a font with no mapping.
    """
    if stated == drawn or max(len(stated), len(drawn)) > _MAX_COMPARED_WORDS:
        return []
    found: list[str] = []
    for change, start, end, first, last in SequenceMatcher(None, stated, drawn).get_opcodes():
        said, shown = "".join(stated[start:end]), "".join(drawn[first:last])
        if change != "replace" or not shown.isprintable() or not (shown.isascii() or "█" in shown):
            continue
        said, shown, letters = skeleton(said), skeleton(shown), iter(skeleton(said))
        is_spelt_out = len(said) - len(shown) <= _MAX_LIGATURE_EXTRA_LETTERS and all(
            it in letters for it in shown
        )
        if said and said.isascii() and not is_spelt_out and sorted(said) != sorted(shown):
            found += map(skeleton, stated[start:end])
    return found
