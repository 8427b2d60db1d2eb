"""Detection of watermarks: text that is printed across a page, diagonally, in tiles, or large and pale."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import numpy as np

from engines.layout.boxes import Boxes, Indices, Mask, Numbers, enclosing_box
from engines.layout.legends import find_in_watermark
from engines.layout.stamps import DESIGNATION
from engines.pdf.geometry import areas, overlap_areas, padded, within
from engines.pdf.visibility.drawn_text import DrawnText
from engines.pdf.visibility.hidden import MIN_BACKDROP_PAGE_SHARE
from engines.pdf.visibility.paints import IMAGES, Kind, Paints

_STATUS = re.compile(
    r"\W*(draft|(do not |uncontrolled |courtesy )?copy|sample|specimen|void|preliminary|unofficial)\W*",
    re.IGNORECASE,
)
_LETTER_SPACED = re.compile(r"(\S +){4,}\S")
_REPEATED = re.compile(r"(.{5,200}?)\W+\1")

_MIN_SLANT_DEGREES = 8
_MAX_TRANSLUCENT_ALPHA = 0.7
# Web pages and slides set their secondary text at an opacity just above this.
_MAX_OVERLAY_ALPHA = 0.52
_MIN_PALE_LEVEL = 0.48
_MAX_PALE_LEVEL = 0.985
_MIN_LARGE_SIZE_RATIO = 2
_MIN_LARGE_SIZE_POINTS = 20
_DEFAULT_BODY_SIZE_POINTS = 11
_MIN_PROSE_GLYPHS = 30
_MIN_PROSE_LINES = 2
_MIN_LEGEND_SHARE = 0.6
_MIN_TILES = 3
_MIN_TILE_GLYPHS = 4
# Shares of the page's width or height.
_MIN_TILE_SPREAD = 0.4
_MIN_BANNER_LENGTH = 0.25
# Limits on the work for one page.
_MAX_EXAMINED_TEXTS = 300
_MAX_EXAMINED_COPIES = 12
_MAX_WATERMARKS = 20


@dataclass(frozen=True)
class _Phrase:
    """The glyphs of a line that have one colour, and their appearance."""

    glyphs: Indices
    text: str
    style: tuple[int, ...]
    """The angle and the colour, which all the lines of one watermark share."""
    size: float
    is_slanted: bool
    is_pale: bool
    is_translucent: bool
    is_declared: bool
    """Whether the file itself calls it a watermark, or repeats it as a pattern."""


def find_watermarks(text: DrawnText) -> tuple[Mask, tuple[str, ...]]:
    """Return a mask of the glyphs that are watermarks, and the distinct texts of those."""
    mask = np.zeros(len(text.glyphs), dtype=bool)
    if not (phrases := list(_find_candidates(text))):
        return mask, ()
    copies = defaultdict(list)
    for phrase in phrases:
        copies[phrase.text, phrase.style].append(phrase)
    judge = _Judge(text, phrases)
    ranked = sorted(copies.values(), key=lambda same: -len(same) * len(same[0].text) * same[0].size ** 2)
    certain = [same[0] for same in ranked[:_MAX_EXAMINED_TEXTS] if judge.is_watermark(same)][:_MAX_WATERMARKS]
    found = [phrase for phrase in phrases if any(judge.belongs_with(phrase, other) for other in certain)]
    for phrase in found:
        mask[phrase.glyphs] = True
    blocks = ([phrase.text for phrase in block] for _, block in groupby(found, lambda phrase: phrase.style))
    return mask, distinct_watermarks(blocks)


def distinct_watermarks(blocks: Iterable[list[str]]) -> tuple[str, ...]:
    """Return the text of each block of lines once, followed by any legend that is only a part of it.

    A tile that the edge of the page cuts short is left out.
    """
    found: list[str] = []
    for block in blocks:
        lines = list(dict.fromkeys(map(_tidy, dict.fromkeys(block))))[:_MAX_EXAMINED_TEXTS]
        whole = [line for line in lines if not any(line != other and line in other for other in lines)]
        text = " ".join(whole[:_MAX_WATERMARKS])
        found += filter(None, (text, find_in_watermark(text)))
    return tuple(dict.fromkeys(found))[:_MAX_WATERMARKS]


def _tidy(line: str) -> str:
    """Close up a line's spaced-out letters, and keep one copy of a text that it repeats."""
    if _LETTER_SPACED.fullmatch(line):
        line = re.sub(r" (?! )", "", line)
    line = " ".join(line.split())
    return repeated[1] if (repeated := _REPEATED.search(line[:500])) and len(repeated[0]) > 12 else line


def is_status(text: str) -> bool:
    """Return whether a text is what watermarks commonly say: a legend, or a word such as DRAFT."""
    return bool(DESIGNATION.search(text) or _STATUS.fullmatch(_tidy(text)))


def _is_only_status(text: str) -> bool:
    """Return whether a text is a status and little else, unlike a heading that mentions confidentiality."""
    text = _tidy(text)
    is_legend = len(find_in_watermark(text) or "") >= _MIN_LEGEND_SHARE * len(text)
    return is_legend or bool(_STATUS.fullmatch(text) or (text.isupper() and DESIGNATION.search(text)))


def are_pale(paints: Paints) -> Mask:
    """Return a mask of the paints that are pale but not white, or that are translucent."""
    levels = _levels(paints)
    return ((levels > _MIN_PALE_LEVEL) & (levels < _MAX_PALE_LEVEL)) | (
        paints.alphas < _MAX_TRANSLUCENT_ALPHA
    )


def _levels(paints: Paints) -> Numbers:
    """Return each paint's lightness on white paper, from 0 (black) to 1."""
    return np.asarray(1 - paints.alphas * (1 - paints.colours @ (0.3, 0.59, 0.11)))


def _is_slanted(angle: float) -> bool:
    return _MIN_SLANT_DEGREES < angle % 90 < 90 - _MIN_SLANT_DEGREES


def _find_candidates(text: DrawnText) -> Iterator[_Phrase]:
    """Yield the phrases that are slanted, pale, hollow or marked as watermarks."""
    paints = text.paints
    levels = _levels(paints)
    painted = paints.are(Kind.TEXT, Kind.OUTLINE_TEXT) & (paints.alphas > 0.01)
    painted[paints.first_of_fields :] = False
    translucent = paints.alphas < _MAX_OVERLAY_ALPHA
    hollow = paints.are(Kind.OUTLINE_TEXT) & ~text.second_strokes
    pale = are_pale(paints) | hollow
    declared = np.array([paint.in_watermark_layer for paint in paints.items], dtype=bool)
    slanted = np.array([_is_slanted(line.angle) for line in text.lines], dtype=bool)
    if not slanted.any() and not (painted & (pale | declared)).any():
        return
    chosen = np.flatnonzero(
        text.drawn_by(painted) & (slanted[text.line_numbers] | text.drawn_by(pale | declared))
    )
    shades = np.nan_to_num(levels[text.sources[chosen]] * 100).astype(int)
    breaks = np.flatnonzero(np.diff(text.line_numbers[chosen]) | np.diff(shades)) + 1
    for glyphs, shade in zip(np.split(chosen, breaks), np.split(shades, breaks), strict=True):
        if words := "".join(text.glyphs[n].text for n in glyphs).strip():
            line, source = text.line_numbers[glyphs[0]], text.sources[glyphs[0]]
            style, size = (round(text.lines[line].angle), int(shade[0])), float(text.sizes[glyphs].max())
            is_declared = declared[source] or (paints.indirect[source] and (pale[source] or slanted[line]))
            yield _Phrase(
                glyphs, words, style, size, slanted[line], pale[source], translucent[source], is_declared
            )


@dataclass(frozen=True)
class _Judge:
    """The cues that tell a watermark from a figure's slanted label, or from a pale heading."""

    text: DrawnText
    candidates: list[_Phrase]

    @cached_property
    def _others(self) -> Mask:
        """A mask of the glyphs that are not candidates."""
        others = ~self.text.is_space
        others[np.concatenate([phrase.glyphs for phrase in self.candidates])] = False
        return others

    @cached_property
    def _prose(self) -> Boxes:
        """The box of each long line that is not a candidate."""
        chosen, numbers = np.flatnonzero(self._others), self.text.line_numbers
        lines = np.split(chosen, np.flatnonzero(np.diff(numbers[chosen])) + 1)
        boxes = [enclosing_box(self.text.cores[line]) for line in lines if len(line) >= _MIN_PROSE_GLYPHS]
        return np.array(boxes).reshape(-1, 4)

    @cached_property
    def _min_large_size(self) -> float:
        sizes = self.text.sizes[self._others]
        body = np.median(sizes) if len(sizes) >= _MIN_PROSE_GLYPHS else _DEFAULT_BODY_SIZE_POINTS
        return max(_MIN_LARGE_SIZE_RATIO * float(body), _MIN_LARGE_SIZE_POINTS)

    @cached_property
    def _prose_styles(self) -> set[tuple[int, ...]]:
        """The styles in which the page sets paragraphs of its own, as a printed web page does in grey."""
        lines = defaultdict(set)
        for it in self.candidates[:_MAX_EXAMINED_TEXTS]:
            if not it.is_slanted and len(it.text) >= _MIN_PROSE_GLYPHS and it.size < _MIN_LARGE_SIZE_POINTS:
                lines[it.style].add(it.text)
        return {style for style, texts in lines.items() if len(texts) >= _MIN_PROSE_LINES}

    @cached_property
    def _has_backdrop(self) -> bool:
        paints = self.text.paints
        sizes = areas(paints.boxes[paints.are(*IMAGES)])
        return bool((sizes > MIN_BACKDROP_PAGE_SHARE * self.text.page.rect.get_area()).any())

    def is_watermark(self, copies: list[_Phrase]) -> bool:
        """Return whether a phrase, of which `copies` has every occurrence, is a watermark."""
        phrase = max(copies, key=lambda copy: copy.size)
        is_large = phrase.size >= self._min_large_size
        is_tiled = (
            len(phrase.text) >= _MIN_TILE_GLYPHS and len(copies) >= _MIN_TILES and self._is_spread(copies)
        )
        is_typical = is_status(phrase.text)
        if phrase.is_declared:
            return True
        if phrase.is_slanted:
            is_banner = is_large and (phrase.is_pale or self._is_long(phrase))
            is_washed = phrase.is_pale and (is_tiled or self._is_long(phrase))
            return (
                is_banner
                or is_washed
                # A chart or a table may have a slanted label such as "Sample".
                or (is_typical and (is_large or phrase.is_pale or not _STATUS.fullmatch(phrase.text)))
                or (is_tiled and self._has_backdrop)
                or self._crosses(copies)
            )
        if is_large:
            is_overlay = phrase.is_translucent and phrase.style not in self._prose_styles
            return (
                ((is_overlay or _is_only_status(phrase.text)) and self._is_central(phrase))
                or (is_overlay and self._has_backdrop)
                or is_tiled
                or self._crosses(copies)
            )
        is_overlay = phrase.is_translucent or self._has_backdrop
        return is_tiled and ((is_overlay and is_typical) or self._crosses(copies))

    def belongs_with(self, phrase: _Phrase, watermark: _Phrase) -> bool:
        """Return whether a phrase is a copy of a watermark, a part of one, or another of its lines."""
        if phrase.style != watermark.style:
            return False
        if (phrase.is_slanted and phrase.is_pale) or phrase.is_declared:
            return True
        if phrase.text in watermark.text and abs(phrase.size - watermark.size) < 0.1:
            return True
        near = padded(enclosing_box(self.text.cores[watermark.glyphs]), 1.5 * watermark.size)
        is_overlay = phrase.is_translucent and (
            phrase.style not in self._prose_styles or self._crosses([phrase])
        )
        is_distinct = phrase.is_slanted or is_overlay or phrase.size >= self._min_large_size
        return is_distinct and bool(within(self.text.cores[phrase.glyphs], near).any())

    def _extent(self, phrases: list[_Phrase]) -> np.ndarray:
        """Return the width and the height that the phrases span, as shares of the page's."""
        box = enclosing_box(self.text.cores[np.concatenate([phrase.glyphs for phrase in phrases])])
        return np.asarray((box[2:] - box[:2]) / self.text.page.rect[2:])

    def _is_spread(self, copies: list[_Phrase]) -> bool:
        return bool(self._extent(copies)[1] > _MIN_TILE_SPREAD)

    def _is_long(self, phrase: _Phrase) -> bool:
        return bool(self._extent([phrase]).max() > _MIN_BANNER_LENGTH)

    def _is_central(self, phrase: _Phrase) -> bool:
        _, top, _, bottom = enclosing_box(self.text.cores[phrase.glyphs]) / self.text.page.rect.height
        return bool(top < 0.8 and bottom > 0.2)

    def _crosses(self, copies: list[_Phrase]) -> bool:
        """Return whether a phrase is printed over or under lines of prose. A drop cap is not."""
        crossing = 0
        for phrase in copies[:_MAX_EXAMINED_COPIES]:
            cores = self.text.cores[phrase.glyphs[:_MIN_PROSE_GLYPHS]]
            for core in cores + np.hstack([cores[:, 2:] - cores[:, :2], cores[:, :2] - cores[:, 2:]]) / 4:
                crossing += bool(overlap_areas(self._prose, core).any())
        return crossing >= 3 and len(copies[0].text) >= _MIN_TILE_GLYPHS
