"""Cuts what the recogniser read into words by the ink, and finds the exponents that it flattened.

Distances are in units of the height of a small letter.
"""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

import numpy as np

from domain.exponents import Level, at_level
from engines.layout.boxes import Boxes, Indices, Numbers, centres, heights, widths

_SIGNS = "+-−–"
_SYMBOL = re.compile(r".?|\w{0,3}[A-Z]")
_SHORT_WORD = re.compile(r"a[mnst]|b[ey]|[dgnst]o|[hmw]e|i[fnst]|o[fnr]|u[ps]", re.IGNORECASE)
_TIGHT_SPACE = 0.25
# Figures stand wide apart within a number, so no faint space is believed between them.
_MAY_PART = re.compile(r"[a-z.,;][A-Za-z]")
# Its f leans out over the space, and leaves no gap to see.
_LEANING_WORD = re.compile(r"\b[oi]f$")
_STARTS_SO = re.compile(r"off|oft(?!h)|ofl")
_IN_BRACKETS = re.compile(r"[(\[](\d+|[A-Z]+)[)\]]\W*")


@dataclass(frozen=True)
class Span:
    """Characters that were read, and the glyphs that they were read from."""

    text: str
    places: Numbers
    """The middle of each character, roughly, in the same pixels as `glyphs`."""
    certainties: Numbers
    glyphs: Boxes
    levels: list[Level]
    """Of each glyph."""

    def part(self, characters: slice, glyphs: slice) -> "Span":
        text, places, certainties = (
            self.text[characters],
            self.places[characters],
            self.certainties[characters],
        )
        return Span(text, places, certainties, self.glyphs[glyphs], self.levels[glyphs])

    def with_spaces(self, faint: Iterable[int], unit: float) -> "Span":
        """With those of the spaces that the recogniser doubted which the ink bears out."""
        sure = [n for n in faint if 0 < n < len(self.text) and self._is_parted(n, unit)]
        text = "".join(self.text[start:end] + " " for start, end in pairwise([0, *sure, None]))[:-1]
        places = np.insert(self.places, sure, [self.places[n - 1 : n + 1].mean() for n in sure])
        certainties = np.insert(self.certainties, sure, [self.certainties[n] for n in sure])
        return replace(self, text=text, places=places, certainties=certainties)

    def _is_parted(self, at: int, unit: float) -> bool:
        if not _MAY_PART.fullmatch(self.text[at - 1 : at + 1]):
            return False
        if _LEANING_WORD.search(self.text[:at]):
            return not _STARTS_SO.match(self.text, at - 2)
        gaps, middles = self._gaps()
        between = (middles > self.places[at - 1] - unit / 2) & (middles < self.places[at] + unit / 2)
        return bool(between.any() and gaps[between].max() >= max(_TIGHT_SPACE * unit, 2 * np.median(gaps)))

    def _gaps(self) -> tuple[Numbers, Numbers]:
        """The width and the middle of the gap after each glyph but the last."""
        ends = np.maximum.accumulate(self.glyphs[:-1, 2])
        return self.glyphs[1:, 0] - ends, (self.glyphs[1:, 0] + ends) / 2

    def has_wide_f(self, unit: float) -> bool:
        """Whether an f was read from a glyph that is wide enough to be ff, fi or fl."""
        if "f" not in self.text:
            return False
        places = self.places[[character == "f" for character in self.text]][:, None]
        wide = self.glyphs[(widths(self.glyphs) > unit) & (heights(self.glyphs) > 1.2 * unit)]
        return bool(((wide[:, 0] - unit / 2 < places) & (places < wide[:, 2] + unit / 2)).any())

    def words(self, unit: float, least_gap: float = -np.inf) -> list["Span"]:
        """Parted at each space, in the widest gap in the ink there, unless that is under `least_gap`."""
        gaps, middles = self._gaps()
        words, start, first = [], 0, 0
        for n in (space.start() for space in re.finditer(r"(?<=.) (?=.)", self.text)):
            astray = np.maximum(np.maximum(self.places[n - 1] - middles, middles - self.places[n + 1]), 0)
            # An f leans out over the space after it, which is then no wider than those within words.
            merit = (np.minimum(gaps, 1.5 * unit) - (3 if self.text[n - 1] == "f" else 0.7) * astray)[first:]
            if not len(merit):
                break
            last = first + int(merit.argmax()) + 1
            if gaps[last - 1] >= least_gap * unit or self.text[n - 1] == "f" or self.text[n + 1] == "j":
                words.append(self.part(slice(start, n), slice(first, last)))
                start, first = n + 1, last
        return [*words, self.part(slice(start, None), slice(first, None))]

    def glyph_of_each(self) -> list[int]:
        """By counting where no letters touch or break, and otherwise by position."""
        glyphs, places = self.glyphs, self.places
        if len(glyphs) == len(places):
            return list(range(len(glyphs)))
        if len(places) == 1:
            return [int(heights(glyphs).argmax())]
        sizes = np.maximum(widths(glyphs), heights(glyphs))
        solid: list[int] = np.flatnonzero(sizes > 0.2 * heights(glyphs).max()).tolist()
        if len(solid) == len(places):
            return solid
        outside = np.maximum(glyphs[:, 0] - places[:, None], places[:, None] - glyphs[:, 2])
        first = solid[0] if self.text[0].isalnum() else 0
        last = solid[-1] if self.text[-1].isalnum() else len(glyphs) - 1
        return [first, *outside.argmin(axis=1).tolist()[1:-1], last]

    def spelled(self, unit: float) -> str:
        """The text, with its exponents written as such."""
        text = list(_as_printed(self.text))
        if all(level is Level.BASELINE for level in self.levels):
            return "".join(text)
        flat = [_flat(character) for character in text]
        found = [Level.BASELINE] * len(flat)
        for n, glyph in enumerate(self.glyph_of_each()):
            in_word = any(other.islower() for other in flat[max(n - 1, 0) : n] + flat[n + 1 : n + 2])
            if self.levels[glyph] is Level.RAISED and flat[n] in "0oO" and _is_ring(self.glyphs[glyph]):
                text[n] = text[n] if in_word else "°"
            elif self.levels[glyph] is not Level.BASELINE and _may_shift(flat, n):
                found[n] = self.levels[glyph]
                # Out of its place, a small nought is taken for a letter.
                flat[n] = "0" if flat[n] in "oO" and heights(self.glyphs)[glyph] > 0.85 * unit else flat[n]
        found = plausible("".join(flat), found)
        for n in range(1, len(flat) - 1):
            # A minus or a point is too flat to be told by its shape, and goes with the figure after it.
            after = found[n + 1]
            if (flat[n] in _SIGNS and after is Level.RAISED) or (flat[n] in ".-" and after is found[n - 1]):
                found[n] = after
        parts = []
        for level, run in groupby(range(len(flat)), key=found.__getitem__):
            source = text if level is Level.BASELINE else flat
            parts.append(at_level("".join(source[n] for n in run), level))
        return "".join(parts)


def plausible(word: str, levels: list[Level]) -> list[Level]:
    """Puts back on the line what no writer would raise or lower: worn type and bent lines stray too."""
    if _IN_BRACKETS.fullmatch(word):
        return [Level.BASELINE] * len(word)
    levels = list(levels)
    for letters in re.finditer(r"[^\W\d_]+", word):
        start, end = letters.span()
        first = next((n for n in range(start, end) if levels[n] is not Level.BASELINE), end)
        # Letters leave the line only after a short symbol, as in V or SiO, and then stay off it.
        is_index = _SYMBOL.fullmatch(word[start:first]) and len(set(levels[first:end])) == 1
        is_word = _SHORT_WORD.fullmatch(letters[0]) and letters[0][1].islower() and first > start
        if not is_index or is_word or (first == start and word[start - 1 : start] in ("(", "[")):
            levels[start:end] = [Level.BASELINE] * (end - start)
    return levels


def glyphs_of(blots: Boxes, unit: float) -> Boxes:
    """From left to right, with the blots that stand over one another, as in "i" and ";", made one."""
    inset = np.minimum(0.3 * widths(blots), 0.3 * unit)
    order = np.argsort(blots[:, 0] + inset, kind="stable")
    blots, inset = blots[order], inset[order]
    reach = np.maximum.accumulate(blots[:, 2] - inset)
    starts = np.flatnonzero(np.concatenate([[True], (blots[:, 0] + inset)[1:] > reach[:-1]]))
    return np.hstack([np.minimum.reduceat(blots[:, :2], starts), np.maximum.reduceat(blots[:, 2:], starts)])


def levels_of(glyphs: Boxes, unit: float) -> list[Level]:
    """Which glyphs are small letters or figures, set above or below the line."""
    levels = [Level.BASELINE] * len(glyphs)
    letters = glyphs[heights(glyphs) > 0.6 * unit]
    if len(letters) < 2:
        return levels
    standing = letters[np.abs(letters[:, 3] - baseline(letters, unit)) < 0.2 * unit]
    # The page's unit is no guide to a heading, or to a table that is mostly figures.
    unit = float(np.sort(heights(standing))[len(standing) * 9 // 10]) / 1.5
    # A line of a scan is never quite straight, so its height is taken from the letters nearby.
    nearest: Indices = np.argsort(np.abs(centres(glyphs)[:, None] - centres(standing)), axis=1)[:, :7]
    feet = np.median(standing[nearest, 3], axis=1)
    top, bottom = (feet - glyphs[:, 1]) / unit, (feet - glyphs[:, 3]) / unit
    w, h = widths(glyphs) / unit, top - bottom
    is_solid = (h > 0.72) | ((h > 0.55) & (w > 0.5))
    for n in np.flatnonzero(is_solid & (bottom > 0.33) & (top > 1.3) & (h < 1.5) & (h < 3.6 * bottom)):
        levels[n] = Level.RAISED
    for n in np.flatnonzero(is_solid & (bottom < -0.17) & (top < 0.84) & (top > 0.3) & (h < 1.3)):
        levels[n] = Level.LOWERED
    return levels


def baseline(letters: Boxes, unit: float) -> float:
    """The level on which most letters stand, by their size, so that "H₂O₂" stands on its capitals."""
    feet = letters[:, 3]
    support = (np.abs(feet[:, None] - feet) < 0.12 * unit) @ heights(letters) ** 2
    return float(feet[support.argmax()])


def _as_printed(word: str) -> str:
    """Of characters that look alike, the one that a word can hold. The length does not change."""
    word = re.sub(r"[△∆](?=\w)", "Δ", word)
    return re.sub(r"(?<=[μµ])1\b|(?<=\b(?:Pub|App))1(?=\.)", "l", word)


def _is_ring(glyph: Numbers) -> bool:
    """A degree sign is round, where a nought is narrow."""
    return bool(glyph[2] - glyph[0] > 0.85 * (glyph[3] - glyph[1]))


def _flat(character: str) -> str:
    plain = unicodedata.normalize("NFKC", character)
    return plain if len(plain) == 1 and character not in "ºª" else character


def _may_shift(word: list[str], at: int) -> bool:
    """A letter that starts a word, or stands among several, is a broken one and no exponent."""
    if word[at].isdigit() or word[at] in "+∞":
        return True
    before, after = "".join(word[:at]), "".join(word[at + 1 :])
    is_within = re.match("[a-z]{4}", after) or (
        word[at] in "gjpqy" and re.search("([a-z]{2}|[bmu])$", before)
    )
    return word[at].isalpha() and at > 0 and not is_within
