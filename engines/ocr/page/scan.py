"""OCR of a scanned page of text, line by line.

Lines are found from the connected components, not by the engine's text detector. That is much faster, and
gives the exact line positions that are needed to cite a patent by column and line.
"""

import re
import unicodedata
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from domain.documents.content import ReadMethod
from engines.layout.boxes import (
    Boxes,
    Indices,
    Mask,
    Numbers,
    as_boxes,
    centre_xs,
    enclosing_box,
    heights,
    widths,
)
from engines.layout.order import reading_order
from engines.ocr import OcrEngine
from engines.ocr.page.forms import are_blanks, arrange_marks
from engines.ocr.page.formulas import extract_fractions
from engines.ocr.page.hidden_layer import HiddenLayer, is_overruled
from engines.ocr.page.ink import MIN_LETTER_X_HEIGHTS, Ink, Mark
from engines.ocr.page.recognition import (
    read_stop,
    recognise_run,
    reread_word,
    restore_final_punctuation,
    row_box,
)
from engines.ocr.page.strikethrough import find_struck_components
from engines.ocr.pixels import crop
from engines.ocr.rereading.suspects import choose_readings, find_suspects, reread_suspects
from engines.ocr.rereading.votes import is_confirmed, with_layer_votes, with_stop_votes
from engines.ocr.rows import find_stops, with_lost_components
from engines.ocr.tokens import (
    Row,
    Token,
    as_rectangle,
    bounding_box,
    confidence_of,
    formula_token,
    has_cjk,
    text_of,
)

# A short row that is read with low confidence is a smudge.
_MAX_SMUDGE_CONFIDENCE = 0.65
_MAX_SMUDGE_COMPONENTS = 8
_MAX_SMUDGE_CHARACTERS = 5

_MAX_SPOT_CHECKS = 8
_MIN_SPOT_CHECK_CHARACTERS = 30
# Relative to the median stroke width of the page's rows.
_MIN_BOLD_STROKE_RATIO = 1.35
_MIN_SPECK_GAP_X_HEIGHTS = 2.5
_MIN_CELL_GAP_X_HEIGHTS = 4

_MISREAD_STARS = re.compile(r"(?:[cs:>]?[ek*\u4e00-\u9fff]){3,5}")
_CJK_WORD = re.compile(r"[\u3040-\u9fff]{3}")


class PageText(NamedTuple):
    """The text of a scanned page."""

    rows: list[Row]
    """The rows of text, in reading order."""
    line_numbers: list[Row]
    """The line numbers in the gutter or the margin."""
    method: ReadMethod
    """The source of most of the rows: the hidden text layer or OCR."""


@dataclass(frozen=True)
class Scan:
    """A scanned page, with the OCR engine and the hidden text layer from which its text is read.

    The methods take a row of text as an array of indexes into `ink.writing.boxes`.
    """

    ink: Ink
    engine: OcrEngine
    layer: HiddenLayer
    formulas: Boxes = field(default_factory=lambda: as_boxes([]))
    """The boxes of the page's formulas. Their placeholders are the last entries of `ink.writing.boxes`."""
    may_be_altered: bool = False
    """Whether words may have been changed since the layer was made. If so, OCR checks its every row."""
    poor_layer: HiddenLayer | None = None
    """A hidden layer that is too poor to supply rows, but still has a vote on each word."""
    _ocr_cache: dict[bytes, Row] = field(default_factory=dict, init=False)

    def read_page(self) -> PageText:
        """Read every row of the page, with a placeholder for each formula that has a fraction."""
        ink, formulas = extract_fractions(self.ink, self.engine)
        return replace(self, ink=ink, formulas=formulas)._read_rows()

    def read_row(self, row: Indices) -> Row:
        """Return a row's words, from the hidden text layer if it can be trusted there, or else by OCR."""
        return self._read_from_layer(row) or self._recognise(row)

    def read_text(self, row: Indices) -> str:
        return text_of(self.read_row(row))

    def _read_rows(self) -> PageText:
        rows, line_numbers = reading_order(self.ink.writing, self.read_text)
        rows = with_lost_components(self.ink.writing, rows, [*line_numbers, np.flatnonzero(self._skipped)])
        rows = [trimmed for row in rows if len(trimmed := self._without_specks(row))]
        from_layer = {n: words for n, row in enumerate(rows) if (words := self._read_from_layer(row))}
        if not self._passes_spot_check([(rows[n], text_of(words)) for n, words in from_layer.items()]):
            from_layer = {}
        if self.may_be_altered:
            from_layer = {
                n: it for n, it in from_layer.items() if not is_overruled(it, self._recognise(rows[n]))
            }
        stroke_widths = [self._stroke_width(row) for row in rows]
        median_width = float(np.median([width for width in stroke_widths if width] or [0.0]))
        read_rows = []
        for n, (row, words) in enumerate(zip(rows, self._proofread(rows, from_layer), strict=True)):
            words = _correct_end_stars(words, self.ink.writing.boxes[row])
            if self._has_mark(row) or not _is_smudge(words, row):
                is_bold = stroke_widths[n] > _MIN_BOLD_STROKE_RATIO * median_width
                read_rows.append([replace(word, bold=True) for word in words] if is_bold else words)
        if any(_CJK_WORD.search(text_of(words)) for words in read_rows):
            read_rows = [
                row for words in read_rows for row in (words, *self._find_wrapped_full_stop(words, rows))
            ]
        else:
            # On a page with no other Chinese or Japanese, a stray 一 or 川 is a rule or a bar code.
            read_rows = [words for words in read_rows if len(words) > 2 or not has_cjk(text_of(words))]
        method = ReadMethod.TEXT_LAYER if 2 * len(from_layer) > len(read_rows) else ReadMethod.OCR
        if self.ink.marks:
            read_rows = arrange_marks(read_rows, self.ink)
        return PageText(read_rows, [self.read_row(row) for row in line_numbers], method)

    def _proofread(self, rows: list[Indices], from_layer: dict[int, Row]) -> list[Row]:
        """Return each row's words, from the layer or by OCR, after a second reading of the suspects.

        OCR checks each suspect in a row of the layer. If it does not confirm one, it reads the whole row.
        """
        boxes, x_height = [self.ink.writing.boxes[row] for row in rows], self.ink.writing.unit

        def read(n: int, by_ocr: bool) -> Row:
            words = (
                self._read_both(rows[n], is_trusted=n in from_layer) if by_ocr else None
            ) or from_layer.get(n, [])
            return with_stop_votes(words, find_stops(boxes[n], x_height), x_height)

        words = [
            read(n, n not in from_layer or row.tobytes() in self._ocr_cache) for n, row in enumerate(rows)
        ]
        if from_layer:
            words, suspects = find_suspects(words)
            unread = {
                n for n, row in enumerate(rows) if n in from_layer and row.tobytes() not in self._ocr_cache
            }
            for n, at in suspects:
                if n in unread:
                    words[n][at] = reread_word(self.ink, self.engine, rows[n], words[n][at], quickly=True)
                    if not is_confirmed(words[n][at]):
                        words[n] = read(n, by_ocr=True)
                        unread.remove(n)
        words = reread_suspects(words, lambda n, word: reread_word(self.ink, self.engine, rows[n], word))
        return choose_readings(words, boxes)

    def _read_both(self, row: Indices, is_trusted: bool) -> Row:
        """Return a row's words by OCR, with the hidden layer's vote on each.

        `is_trusted` says that the layer's row has passed its checks.
        """
        words, layer = self._recognise(row), self.poor_layer or self.layer
        if not words or not layer.words:
            return words
        # Where the page may have been altered, a word that only the layer has may be one that was removed.
        may_differ = is_trusted or not self.may_be_altered
        return with_layer_votes(words, layer.words_in(self.ink, row), may_differ)

    def _find_wrapped_full_stop(self, words: Row, rows: list[Indices]) -> list[Row]:
        """Look for a Japanese full stop (。) that is alone on the line under `words`.

        Return a list of one row that holds it, or an empty list. Such a stop is not in `rows`, because it is
        small enough to have been dropped as a speck.
        """
        boxes = self.ink.writing.boxes
        x0, y0, _, y1 = bounding_box(word.box for word in words)
        size, w, h = y1 - y0, widths(boxes), heights(boxes)
        is_small = (np.minimum(w, h) > 0.2 * size) & (np.maximum(w, h) < 0.45 * size)
        is_beneath = (np.abs(boxes[:, 0] - x0) < 0.6 * size) & (np.abs(boxes[:, 1] - y1 - 1.6 * size) < size)
        stops = np.setdiff1d(np.flatnonzero(is_small & is_beneath), np.concatenate(rows))
        rings = [
            n
            for n in stops
            if crop(self.ink.picture, boxes[n])[int(h[n] / 2), int(w[n] / 2)] > self.ink.threshold
        ]
        return [
            [Token("。", (x0, float(boxes[n, 3]) - size, float(boxes[n, 2]), float(boxes[n, 3])))]
            for n in rings[:1]
        ]

    def _passes_spot_check(self, layer_rows: list[tuple[Indices, str]]) -> bool:
        """Read a sample of the hidden layer's rows by OCR, and return whether at most one disagrees.

        Most of a layer's errors look like good text, so only a second reading reveals them.
        """
        layer_rows = [(row, text) for row, text in layer_rows if len(text) > _MIN_SPOT_CHECK_CHARACTERS]
        sample = layer_rows[:: len(layer_rows) // _MAX_SPOT_CHECKS + 1]
        mismatches = sum(
            _comparable_parts(text_of(self._recognise(row))) != _comparable_parts(text)
            for row, text in sample
        )
        return mismatches < 2

    def _without_specks(self, row: Indices) -> Indices:
        """Trim distant specks from the ends of a row. A row that has no letters becomes empty.

        Specks would widen the row's box and be read as punctuation.
        """
        runs = self.ink.writing.runs(row, _MIN_SPECK_GAP_X_HEIGHTS)
        with_letters = [n for n, run in enumerate(runs) if self._has_letter(run)]
        return np.concatenate(runs[with_letters[0] : with_letters[-1] + 1]) if with_letters else row[:0]

    def _has_letter(self, run: Indices) -> bool:
        writing = self.ink.writing
        return bool(heights(writing.boxes[run]).max() >= MIN_LETTER_X_HEIGHTS * writing.unit)

    def _stroke_width(self, row: Indices) -> float:
        """Return the typical width of a row's strokes, in pixels, by which bold type is recognised."""
        dark = crop(self.ink.picture, enclosing_box(self.ink.writing.boxes[row]))[::3] <= self.ink.threshold
        edges = np.flatnonzero(np.diff(np.pad(dark, ((0, 0), (1, 1))).ravel()))
        lengths = np.sort(edges[1::2] - edges[::2])
        # Average the middle half. The longest runs are serifs, bars and underlines; the shortest, hairlines.
        return float(lengths[len(lengths) // 4 : len(lengths) * 3 // 4 + 1].mean()) if len(lengths) else 0.0

    @cached_property
    def _marks(self) -> dict[int, Mark]:
        """The check boxes and redactions, by the indexes of the components that stand in for them."""
        by_box = {mark.box: mark for mark in self.ink.marks}
        boxes = map(as_rectangle, self.ink.writing.boxes.tolist() if by_box else ())
        return {n: by_box[box] for n, box in enumerate(boxes) if box in by_box}

    def _has_mark(self, row: Indices) -> bool:
        return not self._marks.keys().isdisjoint(row.tolist())

    @cached_property
    def _skipped(self) -> Mask:
        """A mask of the components that OCR must skip: struck-out words, marks and formula placeholders."""
        skipped = find_struck_components(self.ink)
        skipped[list(self._marks)] = True
        skipped[len(skipped) - len(self.formulas) :] = True
        return skipped

    def _read_from_layer(self, row: Indices) -> Row | None:
        words = self.layer.read(self.ink, row) if self.layer.words and not self._skipped[row].any() else None
        return restore_final_punctuation(self.ink, words, row) if words else None

    def _recognise(self, row: Indices) -> Row:
        """Return a row's words by OCR. The result is cached."""
        if (key := row.tobytes()) not in self._ocr_cache:
            self._ocr_cache[key] = self._recognise_uncached(row)
        return self._ocr_cache[key]

    def _recognise_uncached(self, row: Indices) -> Row:
        writing, band = self.ink.writing, row_box(self.ink, row)
        skipped = row[self._skipped[row]]
        if self._has_mark(skipped):
            # The line of an empty blank would join the words on either side of it.
            row = row[~are_blanks(writing.boxes[row], writing.unit)]
        xs, spans = centre_xs(writing.boxes[row]), writing.boxes[skipped][:, ::2]
        # The skipped components cut the row into stretches. The odd stretches lie within one of them.
        stretches = np.searchsorted(np.sort(spans.ravel()), xs)
        words = [self._placeholder(int(component)) for component in skipped]
        for stretch in np.unique(stretches[stretches % 2 == 0]):
            # Table cells are read separately, or the recogniser may run them together.
            for run in self._split_into_cells(row[stretches == stretch], band):
                if not self._has_letter(run) and self._has_mark(skipped):
                    words += read_stop(self.ink, run, writing.boxes[skipped])
                elif self._has_letter(run) or self._follows_skipped(run, skipped):
                    run_band = band if len(run) < 4 or len(run) == len(row) else row_box(self.ink, run)
                    words += recognise_run(self.ink, self.engine, run, run_band)
        return restore_final_punctuation(self.ink, sorted(words, key=lambda word: word.box[0]), row)

    def _split_into_cells(self, components: Indices, band: Numbers) -> list[Indices]:
        """Split components into runs at every wide gap and every vertical rule."""
        writing, rules = self.ink.writing, self.ink.rules
        vertical_rules = rules[
            (heights(rules) > widths(rules)) & (rules[:, 1] < band[3]) & (rules[:, 3] > band[1])
        ]
        cells = np.searchsorted(np.sort(centre_xs(vertical_rules)), centre_xs(writing.boxes[components]))
        return [
            run
            for cell in np.unique(cells)
            for run in writing.runs(components[cells == cell], _MIN_CELL_GAP_X_HEIGHTS)
        ]

    def _follows_skipped(self, run: Indices, skipped: Indices) -> bool:
        """Return whether a run starts just after a struck-out word or a formula, as a comma would."""
        boxes = self.ink.writing.boxes
        return bool(
            (np.abs(enclosing_box(boxes[run])[0] - boxes[skipped, 2]) < self.ink.writing.unit / 2).any()
        )

    def _placeholder(self, component: int) -> Token:
        """Return the token for a component that OCR skips.

        That is the formula placeholder for a formula, a mark's text, or empty text for a struck-out word.
        """
        boxes = self.ink.writing.boxes
        if mark := self._marks.get(component):
            x0, y0, x1, y1 = mark.box
            return Token(mark.text, (x0, y0 - (y1 - y0) / 4, x1, y1 + (y1 - y0) / 6))
        if component >= len(boxes) - len(self.formulas):
            return formula_token(as_rectangle(self.formulas[component - len(boxes)]))
        return Token("", as_rectangle(boxes[component]))


def _correct_end_stars(words: Row, components: Boxes) -> Row:
    """Return "* * * * *" if a row is a misreading of the five asterisks that end a US patent.

    Any other row is returned unchanged.
    """
    is_spaced = (
        len(components) == 5 and np.diff(np.sort(components[:, 0])).min() > 1.8 * widths(components).max()
    )
    if is_spaced and _MISREAD_STARS.fullmatch(text_of(words).replace(" ", "")):
        return [Token("* * * * *", bounding_box(word.box for word in words))]
    return words


def _is_smudge(words: Row, row: Indices) -> bool:
    text = text_of(words)
    if len(text) < 2 and not text.isalnum():
        return True
    return (
        confidence_of(words) < _MAX_SMUDGE_CONFIDENCE
        and len(row) <= _MAX_SMUDGE_COMPONENTS
        and len(text) <= _MAX_SMUDGE_CHARACTERS
    )


def _comparable_parts(text: str) -> list[str]:
    """Return the words, digits and main punctuation of a text, by which two readings are compared."""
    return re.findall(r"[^\W\d]+|[\d.,;:]", unicodedata.normalize("NFKC", text))
