# mypy: allow-untyped-calls
"""Detection of the redactions on a typeset page: boxes that stand where words were, or still are."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from domain.documents.content import REDACTION_MARK
from engines.layout.boxes import (
    Boxes,
    Indices,
    Mask,
    Numbers,
    as_boxes,
    centred_in,
    cluster_intervals,
    enclosing_box,
    heights,
    widths,
)
from engines.ocr import OcrEngine, pixels
from engines.pdf.geometry import areas, gaps, overlap_areas, padded
from engines.pdf.visibility.dark_boxes import Graphics, find_dark_boxes
from engines.pdf.visibility.drawn_text import DrawnText
from engines.pdf.visibility.marks import Mark, Surroundings
from engines.pdf.visibility.paints import TEXTS, Kind

_REASON = r"(for|as|privileged?|pii|phi|confidential|personal|information|material|text|non\W?responsive)"
_LABEL = re.compile(rf"\W*({_REASON}\W+){{0,2}}(redacted(\W+{_REASON}){{0,4}}\W*)+", re.IGNORECASE)
_REASONS = re.compile(
    rf"\W*(({_REASON}|highly|attorney\W?client|aeo|and|trade|secret|work|product|under|seal(ed)?|withheld|cbi)"
    r"\b\W*){1,5}",
    re.IGNORECASE,
)
# The exemptions of the Freedom of Information Act, such as (b)(7)(C).
_EXEMPTIONS = re.compile(r"(\(?b\)? ?\(?[1-9]\)?( ?\([A-F]\))?[,; ]*){1,8}")
_BLOCKS = re.compile("█{2,}")
_MAX_LABEL_CHARS = 120
_NUMBER = re.compile(r"\W?\d[\d.,]*\W?")

_MIN_HEIGHT_EMS = 0.6
_MAX_LINE_HEIGHT_EMS = 2.2
_MAX_PATCH_HEIGHT_EMS = 5
_MIN_WIDTH_EMS = 1.5
_MAX_WORD_GAP_EMS = 1.5
_MAX_ADJOINING_GAP_EMS = 0.6
_MIN_CHART_BARS = 3
_MAX_PAPER_DIFFERENCE = 12
# A band that reaches this near to the page's edge, as a share of its size, is a decoration.
_MIN_EDGE_DISTANCE = 0.03
_MAX_LABELS_READ = 30
_MAX_BOXES = 1000


def is_redaction_label(text: str) -> bool:
    """Return whether a text is what a redaction's box says, such as REDACTED or (b)(6)."""
    return len(text) <= _MAX_LABEL_CHARS and bool(_LABEL.fullmatch(text) or _EXEMPTIONS.fullmatch(text))


def take_out_blocks(text: DrawnText) -> tuple[Boxes, Mask]:
    """Leave out each run of █. Return the runs' boxes, and a mask of the other glyphs that they cover."""
    runs, covered = text.find(_BLOCKS)[:_MAX_BOXES], np.zeros(len(text.glyphs), dtype=bool)
    boxes = as_boxes(enclosing_box(text.cores[run]) for run in runs)
    shades = text.paints.colours[text.sources] if runs else np.zeros((0, 3))
    for run, box in zip(runs, boxes, strict=True):
        # Light letters may be printed on the blocks.
        is_lost = (text.sources < text.sources[run[0]]) | (np.abs(shades - shades[run[0]]).max(axis=1) < 0.2)
        covered |= centred_in(text.cores, box) & is_lost & ~text.is_space
    for n in np.concatenate(runs) if runs else ():
        text.glyphs[n].left_out, covered[n] = True, False
    return boxes, covered


def find_redactions(
    text: DrawnText, hidden: Mask, blocks: Boxes, around: Surroundings, engine: OcrEngine | None
) -> list[Mark]:
    """Return a mark for each line of each redaction. `hidden` is a mask of the glyphs that cannot be seen.

    `blocks` are the boxes from `take_out_blocks`. With an `engine`, a label in a picture is read too.
    """
    finder = _Finder(text, hidden, around)
    boxes = [*finder.dark_redactions(engine), *finder.labelled_boxes(), *((box, True) for box in blocks)]
    boxes += finder.covered_words(as_boxes(box for box, _ in boxes))
    lines = [
        (line, box, is_certain)
        for box, is_certain in boxes[:_MAX_BOXES]
        for line in finder.split_into_lines(box)
    ]
    parts, marks = as_boxes(line for line, _, _ in lines), []
    for group in _adjoining(parts, around):
        box = enclosing_box(parts[group])
        shape = enclosing_box(as_boxes(lines[n][1] for n in group))
        marks.append(
            Mark(REDACTION_MARK, box, shape, any(lines[n][2] for n in group), *finder.cuts_words(box))
        )
    return marks


def _adjoining(boxes: Boxes, around: Surroundings) -> Iterator[Indices]:
    """Group the boxes that follow one another on a line, with no word between them."""
    middles = (boxes[:, 1] + boxes[:, 3]) / 2
    for line in cluster_intervals(middles, middles, 0.4 * around.em):
        group: list[int] = []
        for n in line[np.argsort(boxes[line, 0])].tolist():
            if group:
                between = np.array([boxes[group, 2].max(), boxes[n, 1], boxes[n, 0], boxes[n, 3]])
                if between[2] - between[0] > _MAX_ADJOINING_GAP_EMS * around.em or len(
                    around.inside(between)
                ):
                    yield np.array(group)
                    group = []
            group.append(n)
        yield np.array(group)


@dataclass(frozen=True)
class _Finder:
    """The cues for each kind of redaction. Each finder gives boxes, and whether each is certain."""

    text: DrawnText
    hidden: Mask
    around: Surroundings

    @cached_property
    def _hidden_cores(self) -> Boxes:
        return self.text.cores[self.hidden] if self.hidden.any() else as_boxes([])

    def _words_in(self, box: Numbers) -> str:
        return " ".join(self.around.layer.words[n] for n in self.around.inside(box))

    def dark_redactions(self, engine: OcrEngine | None) -> Iterator[tuple[Numbers, bool]]:
        """Yield the dark boxes that hide words, have a label, or are shaped and placed like words."""
        found = find_dark_boxes(self.text)[:_MAX_BOXES]
        boxes, readings_left = as_boxes(it.box for it in found), _MAX_LABELS_READ
        words = [self._words_in(box) for box in boxes]
        banners = boxes[[bool(said) and not is_redaction_label(said) for said in words]]
        for (box, is_plain, lettering), said in zip(found, words, strict=True):
            if said:
                # Each of these says that the words on the box are its label, and none is enough alone.
                cues = (
                    centred_in(self._hidden_cores, box).any(),
                    self._is_in_line(box),
                    _REASONS.fullmatch(said),
                )
                if is_redaction_label(said) or sum(map(bool, cues)) > 1:
                    yield box, True
            elif centred_in(self._hidden_cores, box).any():
                yield box, True
            elif engine and lettering is not None and readings_left:
                readings_left -= 1
                if is_redaction_label(engine.read_line(pixels.padded(lettering, 0, 8)).text):
                    yield box, True
            elif is_plain and not self._is_decoration(box, banners) and not self._is_bar(box, boxes):
                left, right = self.around.either_side(box, _MAX_WORD_GAP_EMS * self.around.em)
                is_inline = left is not None and box[3] - box[1] < _MAX_LINE_HEIGHT_EMS * self.around.em
                yield box, is_inline and right is not None

    def _is_decoration(self, box: Numbers, banners: Boxes) -> bool:
        """Return whether a dark box is a rule, a bullet, a check box, a band, or a cell of a header row."""
        near = self.around.level_with(box, _MAX_WORD_GAP_EMS * self.around.em)
        em = float(self.around.layer.ems[near[0]]) if len(near) else self.around.em
        (width, height), size = box[2:] - box[:2], np.array(self.text.page.rect[2:])
        if height < _MIN_HEIGHT_EMS * em or (np.abs(banners[:, 1::2] - box[1::2]) < 1.5).all(axis=1).any():
            return True
        if width < _MIN_WIDTH_EMS * em or width < 1.2 * height:
            # One or two characters leave a narrow box, which is taller than a bullet and inside a line.
            sides = self.around.either_side(box, em)
            is_character = None not in sides and 0.9 * em < height < _MAX_LINE_HEIGHT_EMS * em
            return not is_character and width < 8 * em
        in_margin = box[3] < 0.085 * size[1] or box[1] > 0.915 * size[1]
        at_edge = min(*(box[:2] / size), *(1 - box[2:] / size)) < _MIN_EDGE_DISTANCE
        return bool(at_edge or (in_margin and width > size[0] / 2))

    def _is_bar(self, box: Numbers, boxes: Boxes) -> bool:
        """Return whether a dark box is a chart's bar. Bars share a base, and have an axis or values."""
        paints, em = self.text.paints, self.around.em
        is_upright = np.abs(boxes[:, 3] - box[3]) + np.abs(widths(boxes) - (box[2] - box[0])) < 1
        levels, lines = len(np.unique(heights(boxes[is_upright]).round())), paints.boxes[~paints.are(*TEXTS)]
        is_base = (np.abs(lines[:, 3] - box[3]) < 1.2) & (heights(lines) < 2)
        left, _, right, _ = enclosing_box(boxes[is_upright])
        has_base = (is_base & (lines[:, 0] < left) & (lines[:, 2] > right)).any()
        if levels >= _MIN_CHART_BARS or (levels > 1 and has_base):
            return True
        bars = boxes[np.abs(boxes[:, 0] - box[0]) + np.abs(heights(boxes) - (box[3] - box[1])) < 1]
        if len(np.unique(widths(bars).round())) < _MIN_CHART_BARS:
            return False
        whole = enclosing_box(bars)
        is_axis = (np.abs(lines[:, 0] - whole[0]) < 1.2) & (widths(lines) < 2)
        has_axis = (is_axis & (lines[:, 1] < whole[1] + 1) & (lines[:, 3] > whole[3] - 1)).any()
        ends = [self.around.either_side(bar, _MAX_WORD_GAP_EMS * em)[1] for bar in bars[:10]]
        return bool(has_axis) or all(
            n is not None and _NUMBER.fullmatch(self.around.layer.words[n]) for n in ends
        )

    def labelled_boxes(self) -> Iterator[tuple[Numbers, bool]]:
        """Yield the rectangles of any colour, or of none, that hold only a label such as REDACTED."""
        layer, paints = self.around.layer, self.text.paints
        labels = [n for n, word in enumerate(layer.words) if "REDACTED" in word or word.startswith("(b)(")]
        shapes = np.flatnonzero(~paints.are(*TEXTS)) if labels else np.arange(0)
        for n in labels[:_MAX_BOXES]:
            x0, y, x1, _ = self.around.strips[n]
            boxes = paints.boxes[shapes]
            holders = boxes[
                (boxes[:, 0] < x0 + 1)
                & (boxes[:, 2] > x1 - 1)
                & (boxes[:, 1] < y - 2)
                & (boxes[:, 3] > y + 2)
            ]
            box = holders[areas(holders).argmin()] if len(holders) else np.zeros(4)
            said = self._words_in(box)
            # An exemption's number may be the whole of a table's cell.
            if is_redaction_label(said) and (
                "REDACTED" in said or centred_in(self._hidden_cores, box).any() or self._is_in_line(box)
            ):
                yield box, True

    def _is_in_line(self, box: Numbers) -> bool:
        return None not in self.around.either_side(box, 0.6 * self.around.em)

    def covered_words(self, known: Boxes) -> Iterator[tuple[Numbers, bool]]:
        """Yield the other runs of hidden words that are painted over, unless new words are written there.

        White paint counts only beside other words, where the sentence would otherwise close up.
        """
        text, paints = self.text, self.text.paints
        chosen = self.hidden & (text.sizes > self.around.em / 3) if self.hidden.any() else self.hidden
        for box in known if chosen.any() else ():
            chosen = chosen & ~centred_in(text.cores, padded(box, 1))
        shapes = np.flatnonzero(~paints.are(*TEXTS))
        if not chosen.any() or not len(shapes):
            return
        graphics = Graphics.around(text, text.cores[chosen])
        letters = np.flatnonzero(~text.is_space)
        run_numbers = np.cumsum(~chosen[letters]) + text.line_numbers[letters]
        breaks = np.flatnonzero(np.diff(run_numbers[chosen[letters]])) + 1
        for run in np.split(letters[chosen[letters]], breaks)[:_MAX_BOXES]:
            box = enclosing_box(text.cores[run])
            over = shapes[overlap_areas(paints.boxes[shapes], box) > 0.3 * areas(box[None])]
            is_rewritten = (gaps(self.around.strips, padded(box, -1, 0)) < 0).any()
            if is_rewritten or not len(over) or text.lines[text.line_numbers[run[0]]].angle:
                continue
            level = graphics.level_in(box)
            is_later = over[-1] > text.sources[run[0]] and paints.kinds[over[-1]] != Kind.IMAGE
            is_small = heights(paints.boxes[over[-1:]])[0] < _MAX_PATCH_HEIGHT_EMS * text.sizes[run[0]]
            is_beside_words = bool(len(self.around.level_with(box, _MAX_WORD_GAP_EMS * self.around.em)))
            is_paper = level > 255 - _MAX_PAPER_DIFFERENCE
            if (is_later and (is_small if is_paper else True) and is_beside_words) or (
                not is_paper and (is_small or is_later) and not self._words_in(paints.boxes[over[-1]])
            ):
                yield box, True

    def split_into_lines(self, box: Numbers) -> Iterator[Numbers]:
        """Yield a part of a box for each line of words that it interrupts, or else the whole box."""
        em, midlines = self.around.em, self.around.midlines
        beside = midlines[self.around.level_with(box, _MAX_WORD_GAP_EMS * em)]
        lines = cluster_intervals(beside, beside, em / 2)
        if box[3] - box[1] < 1.6 * em or not lines or len(self.around.inside(box)):
            yield box
            return
        for line in lines:
            yield np.array([box[0], beside[line].mean() - em / 2, box[2], beside[line].mean() + em / 2])

    def cuts_words(self, box: Numbers) -> tuple[bool, bool]:
        """Return whether a box begins inside a word, and whether it ends inside one."""
        text = self.text
        if not self.hidden.any() or not len(
            under := np.flatnonzero(self.hidden & centred_in(text.cores, padded(box, 1, 0)))
        ):
            return False, False

        def shows(n: int, neighbour: int) -> bool:
            in_word = (
                0 <= neighbour < len(text.glyphs) and text.word_numbers[n] == text.word_numbers[neighbour]
            )
            return in_word and not self.hidden[neighbour] and not text.is_space[neighbour]

        return shows(under[0], under[0] - 1), shows(under[-1], under[-1] + 1)
