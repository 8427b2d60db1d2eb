"""Alignment of recognised characters with the ink, to split words and restore superscripts and subscripts.

A glyph is the box of one printed character, or of several that touch. Its `ScriptLevel` says whether it is
on the baseline, raised or lowered.
"""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

import numpy as np

from domain.text.exponents import ScriptLevel, format_script
from engines.layout.boxes import Boxes, Indices, Numbers, centre_xs, heights, widths
from engines.ocr import Step
from engines.proofreading.vocabulary import is_listed

_SIGNS = "+-−–"
# What a subscript or superscript letter may follow, such as x, V or SiO.
_SYMBOL = re.compile(r".?|\w{0,3}[A-Z]")
_TWO_LETTER_WORD = re.compile(r"a[mnst]|b[ey]|[dgnst]o|[hmw]e|i[fnst]|o[fnr]|u[ps]", re.IGNORECASE)
# The characters that a faint space may separate. Digits are excluded, being widely spaced within a number.
_WORD_BOUNDARY = re.compile(r"[a-z.,;][A-Za-z]")
# The f of "of" or "if" overhangs the space after it, and leaves no gap in the ink.
_ENDS_WITH_OF_OR_IF = re.compile(r"\b[oi]f$")
_LONGER_WORD_WITH_OF = re.compile(r"off|oft(?!h)|ofl")
LOOSE_PUNCTUATION = re.compile(r"(?<=[a-z]{2}) (?=[;:,](?: |$))")
"""The thin space that old type has before some marks, which is no space between words."""
_IN_BRACKETS = re.compile(r"[(\[](\d+|[A-Z]+)[)\]]\W*|\d{1,2}[a-z]?\)")

_MIN_FAINT_SPACE_X_HEIGHTS = 0.25
_MIN_SPACE_CERTAINTY = 0.9
_MIN_SPACE_X_HEIGHTS = 0.2
_MIN_SURE_SPACE_X_HEIGHTS = 0.55
_MIN_DEGREE_SIGN_ASPECT_RATIO = 0.85


@dataclass(frozen=True)
class Span:
    """A piece of recognised text, and the glyphs (boxes of ink) that it was read from.

    There need not be one glyph for each character, since letters may touch or be broken.
    """

    text: str
    places: Numbers
    """The approximate x of each character's centre, in the same pixels as `glyphs`."""
    certainties: Numbers
    """The confidence in each character."""
    glyphs: Boxes
    levels: list[ScriptLevel]
    """Whether each glyph is on the baseline, raised or lowered."""
    steps: Sequence[Step] = ()
    """The recogniser's options, with their places in the same pixels as `glyphs`."""

    def part(self, characters: slice, glyphs: slice) -> "Span":
        text, places, certainties = (
            self.text[characters],
            self.places[characters],
            self.certainties[characters],
        )
        # A word's steps lie between the spaces around it.
        first, last = 0, len(self.steps)
        if characters.start:
            first = bisect_right(self.steps, self.places[characters.start - 1], key=lambda it: it.place)
        if characters.stop:
            last = bisect_left(self.steps, self.places[characters.stop], key=lambda it: it.place)
        return Span(
            text, places, certainties, self.glyphs[glyphs], self.levels[glyphs], self.steps[first:last]
        )

    def with_confirmed_spaces(self, faint: Iterable[int], x_height: float) -> "Span":
        """Return the span with the spaces inserted that the recogniser missed.

        `faint` has the indexes before which it thought a space possible. One is inserted where the ink has a
        wide gap, or after "of" or "if", whose f overhangs the gap.
        """
        confirmed = [n for n in faint if 0 < n < len(self.text) and self._is_space_confirmed(n, x_height)]
        text = "".join(self.text[start:end] + " " for start, end in pairwise([0, *confirmed, None]))[:-1]
        places = np.insert(self.places, confirmed, [self.places[n - 1 : n + 1].mean() for n in confirmed])
        certainties = np.insert(self.certainties, confirmed, [self.certainties[n] for n in confirmed])
        return replace(self, text=text, places=places, certainties=certainties)

    def _is_space_confirmed(self, at: int, x_height: float) -> bool:
        if not _WORD_BOUNDARY.fullmatch(self.text[at - 1 : at + 1]):
            return False
        if _ENDS_WITH_OF_OR_IF.search(self.text[:at]):
            return not _LONGER_WORD_WITH_OF.match(self.text, at - 2)
        gaps, middles = self._gaps()
        between = (middles > self.places[at - 1] - x_height / 2) & (middles < self.places[at] + x_height / 2)
        return bool(
            between.any()
            and gaps[between].max() >= max(_MIN_FAINT_SPACE_X_HEIGHTS * x_height, 2 * np.median(gaps))
        )

    def _gaps(self) -> tuple[Numbers, Numbers]:
        """Return the width and the centre of the gap after each glyph but the last."""
        ends = np.maximum.accumulate(self.glyphs[:-1, 2])
        return self.glyphs[1:, 0] - ends, (self.glyphs[1:, 0] + ends) / 2

    def split_words(self, x_height: float, *, sure_only: bool = False) -> list["Span"]:
        """Split the span into words at its spaces, dividing the glyphs at the widest gap near each space.

        With `sure_only`, a space that may lie within a word is kept in it, to be weighed with its letters.
        """
        gaps, middles = self._gaps()
        words, start, first = [], 0, 0
        for n in (space.start() for space in re.finditer(r"(?<=.) (?=.)", self.text)):
            offset = np.maximum(np.maximum(self.places[n - 1] - middles, middles - self.places[n + 1]), 0)
            # An f overhangs the space after it and hides the gap, so there the position counts for more.
            offset_weight = 3 if self.text[n - 1] == "f" else 0.7
            score = (np.minimum(gaps, 1.5 * x_height) - offset_weight * offset)[first:]
            if not len(score):
                break
            last = first + int(score.argmax()) + 1
            if not sure_only or self._is_sure_space(n, gaps[last - 1] / x_height):
                words.append(self.part(slice(start, n), slice(first, last)))
                start, first = n + 1, last
        return [*words, self.part(slice(start, None), slice(first, None))]

    def _is_sure_space(self, at: int, gap: float) -> bool:
        """Return whether a space surely parts two words, given the gap in the ink there, in x-heights."""
        if LOOSE_PUNCTUATION.match(self.text, at):
            return False
        # An f or a j overhangs the gap.
        is_wide = gap >= _MIN_SPACE_X_HEIGHTS or self.text[at - 1] == "f" or self.text[at + 1] == "j"
        if gap >= _MIN_SURE_SPACE_X_HEIGHTS or (is_wide and self.certainties[at] >= _MIN_SPACE_CERTAINTY):
            return True
        left, right = self.text[:at].rpartition(" ")[2].lower(), self.text[at + 1 :].partition(" ")[0].lower()
        words = left.rstrip(",;"), right.rstrip(".,;")
        return all(len(it) > 1 and is_listed(it) for it in words) and not is_listed(left + words[1])

    def glyph_indexes(self) -> list[int]:
        """Return, for each character of the text, the index of the glyph that it was read from.

        They are paired in order if there are as many of each, and otherwise by position.
        """
        glyphs, places = self.glyphs, self.places
        if len(glyphs) == len(places):
            return list(range(len(glyphs)))
        if len(places) == 1:
            return [int(heights(glyphs).argmax())]
        sizes = np.maximum(widths(glyphs), heights(glyphs))
        large: list[int] = np.flatnonzero(sizes > 0.2 * heights(glyphs).max()).tolist()
        if len(large) == len(places):
            return large
        outside = np.maximum(glyphs[:, 0] - places[:, None], places[:, None] - glyphs[:, 2])
        first = large[0] if self.text[0].isalnum() else 0
        last = large[-1] if self.text[-1].isalnum() else len(glyphs) - 1
        return [first, *outside.argmin(axis=1).tolist()[1:-1], last]

    def text_with_exponents(self, x_height: float) -> str:
        """Return the text with its superscripts, subscripts and degree signs restored."""
        text = list(_correct_lookalikes(self.text))
        if all(level is ScriptLevel.BASELINE for level in self.levels):
            return "".join(text)
        plain = [_plain_form(character) for character in text]
        found = [ScriptLevel.BASELINE] * len(plain)
        for n, glyph in enumerate(self.glyph_indexes()):
            in_word = any(other.islower() for other in plain[max(n - 1, 0) : n] + plain[n + 1 : n + 2])
            if (
                self.levels[glyph] is ScriptLevel.RAISED
                and plain[n] in "0oO"
                and _is_round(self.glyphs[glyph])
            ):
                text[n] = text[n] if in_word else "°"
            elif self.levels[glyph] is not ScriptLevel.BASELINE and _may_leave_baseline(plain, n):
                found[n] = self.levels[glyph]
                # Off the baseline, a small zero is misread as the letter o.
                is_tall = heights(self.glyphs)[glyph] > 0.85 * x_height
                plain[n] = "0" if plain[n] in "oO" and is_tall else plain[n]
        found = correct_implausible_levels("".join(plain), found)
        for n in range(1, len(plain) - 1):
            # A sign or a decimal point is too flat to have a level, so it takes that of the next digit.
            after = found[n + 1]
            if (plain[n] in _SIGNS and after is ScriptLevel.RAISED) or (
                plain[n] in ".-" and after is found[n - 1]
            ):
                found[n] = after
        parts = []
        for level, run in groupby(range(len(plain)), key=found.__getitem__):
            source = text if level is ScriptLevel.BASELINE else plain
            parts.append(format_script("".join(source[n] for n in run), level))
        return "".join(parts)


def correct_implausible_levels(word: str, levels: list[ScriptLevel]) -> list[ScriptLevel]:
    """Return the levels of a word's characters, with unlikely superscripts and subscripts undone.

    Worn type and curved lines also move characters off the baseline. For example, the n of "in" is put back
    on the baseline, but the x of "SiOₓ" stays lowered.
    """
    if _IN_BRACKETS.fullmatch(word):
        return [ScriptLevel.BASELINE] * len(word)
    levels = list(levels)
    for digits in () if any(map(str.isalpha, word)) else re.finditer(r"\d+", word):
        # An exponent ends its number. Old-style figures rise and fall anywhere in it.
        if levels[digits.end() - 1] is ScriptLevel.BASELINE:
            levels[slice(*digits.span())] = [ScriptLevel.BASELINE] * len(digits[0])
    for letters in re.finditer(r"[^\W\d_]+", word):
        start, end = letters.span()
        first = next((n for n in range(start, end) if levels[n] is not ScriptLevel.BASELINE), end)
        # Letters leave the baseline only after a short symbol, such as V or SiO, and then stay off it.
        is_script = _SYMBOL.fullmatch(word[start:first]) and len(set(levels[first:end])) == 1
        is_word = _TWO_LETTER_WORD.fullmatch(letters[0]) and letters[0][1].islower() and first > start
        if not is_script or is_word or (first == start and word[start - 1 : start] in ("(", "[")):
            levels[start:end] = [ScriptLevel.BASELINE] * (end - start)
    return levels


def merge_into_glyphs(components: Boxes, x_height: float) -> Boxes:
    """Merge vertically stacked components, as in "i" and ";", and return the glyphs from left to right."""
    inset = np.minimum(0.3 * widths(components), 0.3 * x_height)
    order = np.argsort(components[:, 0] + inset, kind="stable")
    components, inset = components[order], inset[order]
    reach = np.maximum.accumulate(components[:, 2] - inset)
    starts = np.flatnonzero(np.concatenate([[True], (components[:, 0] + inset)[1:] > reach[:-1]]))
    return np.hstack(
        [np.minimum.reduceat(components[:, :2], starts), np.maximum.reduceat(components[:, 2:], starts)]
    )


def detect_levels(glyphs: Boxes, x_height: float) -> list[ScriptLevel]:
    """Return the level of each glyph: on the baseline, raised (superscript) or lowered (subscript)."""
    levels = [ScriptLevel.BASELINE] * len(glyphs)
    letters = glyphs[heights(glyphs) > 0.6 * x_height]
    if len(letters) < 2:
        return levels
    on_baseline = letters[np.abs(letters[:, 3] - find_baseline(letters, x_height)) < 0.2 * x_height]
    # Measure this row's own x-height. The page's is wrong for a heading, or for a table of numbers.
    x_height = float(np.sort(heights(on_baseline))[len(on_baseline) * 9 // 10]) / 1.5
    # A scanned line is never quite straight, so each glyph's baseline comes from the letters nearby.
    nearest: Indices = np.argsort(np.abs(centre_xs(glyphs)[:, None] - centre_xs(on_baseline)), axis=1)[:, :7]
    bottoms = np.median(on_baseline[nearest, 3], axis=1)
    top, bottom = (bottoms - glyphs[:, 1]) / x_height, (bottoms - glyphs[:, 3]) / x_height
    w, h = widths(glyphs) / x_height, top - bottom
    is_character = (h > 0.72) | ((h > 0.55) & (w > 0.5))
    for n in np.flatnonzero(is_character & (bottom > 0.33) & (top > 1.3) & (h < 1.5) & (h < 3.6 * bottom)):
        levels[n] = ScriptLevel.RAISED
    for n in np.flatnonzero(is_character & (bottom < -0.17) & (top < 0.84) & (top > 0.3) & (h < 1.3)):
        levels[n] = ScriptLevel.LOWERED
    return levels


def find_baseline(letters: Boxes, x_height: float) -> float:
    """Return the y on which most of the letters stand.

    Tall letters count more, so the baseline of "H₂O₂" is that of the capitals and not of the subscripts.
    """
    bottoms = letters[:, 3]
    support = (np.abs(bottoms[:, None] - bottoms) < 0.12 * x_height) @ heights(letters) ** 2
    return float(bottoms[support.argmax()])


def _correct_lookalikes(word: str) -> str:
    """Correct known confusions of similar characters, such as "μ1" to "μl", keeping the word's length."""
    word = re.sub(r"[△∆](?=\w)", "Δ", word)
    return re.sub(r"(?<=[μµ])1\b|(?<=\b(?:Pub|App))1(?=\.)", "l", word)


def _is_round(glyph: Numbers) -> bool:
    """Return whether a glyph is round, like a degree sign, and not narrow, like a zero."""
    return bool(glyph[2] - glyph[0] > _MIN_DEGREE_SIGN_ASPECT_RATIO * (glyph[3] - glyph[1]))


def _plain_form(character: str) -> str:
    """Return a character's NFKC form, such as 2 for ².

    The character is returned unchanged if that form is several characters, or if it is º or ª.
    """
    normalised = unicodedata.normalize("NFKC", character)
    return normalised if len(normalised) == 1 and character not in "ºª" else character


def _may_leave_baseline(word: list[str], at: int) -> bool:
    """Return whether the character at an index could be a superscript or a subscript.

    A digit always could. A letter could not if it starts the word or is inside a long one. If such a letter
    looks raised or lowered, it is broken or has a descender.
    """
    if word[at].isdigit() or word[at] in "+∞":
        return True
    before, after = "".join(word[:at]), "".join(word[at + 1 :])
    is_within = re.match("[a-z]{4}", after) or (
        word[at] in "gjpqy" and re.search("([a-z]{2}|[bmu])$", before)
    )
    return word[at].isalpha() and at > 0 and not is_within
