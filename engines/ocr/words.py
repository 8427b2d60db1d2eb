"""Cuts what the recogniser read into words by the ink, and finds the exponents that it flattened.

Distances are in units of the height of a small letter.
"""

import re
import unicodedata
from itertools import groupby

import numpy as np

from engines.formats.reading import Level, at_level
from engines.layout.boxes import Boxes, Numbers, as_boxes, centres, clusters, heights, hull, widths
from engines.ocr import Reading
from engines.ocr.tokens import Row, Token, is_unspaced

_SIGNS = "+-−–"


def glyphs_of(blots: Boxes, unit: float) -> Boxes:
    """From left to right, with the blots that stand over one another, as in "i" and ";", made one."""
    inset = np.minimum(0.3 * widths(blots), 0.3 * unit)
    groups = clusters(blots[:, 0] + inset, blots[:, 2] - inset, 0)
    return as_boxes(hull(blots[group]) if len(group) > 1 else blots[group[0]] for group in groups)


def levels_of(glyphs: Boxes, unit: float) -> list[Level]:
    """Which glyphs are small letters or figures, set above or below the line."""
    levels = [Level.BASELINE] * len(glyphs)
    letters = glyphs[heights(glyphs) > 0.8 * unit]
    if len(letters) < 2:
        return levels
    foot = _baseline(letters, unit)
    standing = letters[np.abs(letters[:, 3] - foot) < 0.2 * unit]
    unit = max(unit, float(np.percentile(heights(standing), 80)) / 1.55)
    # A line of a scan is never quite straight, so its height is taken from the letters nearby.
    nearest = np.argsort(np.abs(centres(glyphs)[:, None] - centres(standing)), axis=1)[:, :7]
    feet = np.median(standing[nearest, 3], axis=1)
    top, bottom = (feet - glyphs[:, 1]) / unit, (feet - glyphs[:, 3]) / unit
    w, h = widths(glyphs) / unit, top - bottom
    is_solid = (h > 0.72) | ((h > 0.55) & (w > 0.5))
    for n in np.flatnonzero(is_solid & (bottom > 0.42) & (top > 1.25) & (h < 1.5)):
        levels[n] = Level.RAISED
    for n in np.flatnonzero(is_solid & (bottom < -0.17) & (top < 0.84) & (top > 0.3) & (h < 1.3)):
        levels[n] = Level.LOWERED
    return levels


def _baseline(letters: Boxes, unit: float) -> float:
    """The level on which most letters stand, by their size, so that "H₂O₂" stands on its capitals."""
    feet = letters[:, 3]
    support = (np.abs(feet[:, None] - feet) < 0.12 * unit) @ heights(letters) ** 2
    return float(feet[support.argmax()])


def as_words(reading: Reading, places: Numbers, glyphs: Boxes, unit: float) -> Row:
    """`places` has the middle of each character, roughly, in the same pixels as `glyphs`."""
    text = reading.text
    if not text:
        return []
    levels = [Level.BASELINE] * len(glyphs) if is_unspaced(text) else levels_of(glyphs, unit)
    certainties = reading.certainties or (reading.confidence,) * len(text)
    row: Row = []
    for (start, first), (end, last) in _spans(text, places, glyphs, unit):
        word = _with_levels(text[start:end], places[start:end], glyphs[first:last], levels[first:last], unit)
        x0, y0, x1, y1 = hull(glyphs[first:last]).tolist()
        row.append(Token(word.strip(), (x0, y0, x1, y1), float(np.mean(certainties[start:end]))))
    return row


def _spans(
    text: str, places: Numbers, glyphs: Boxes, unit: float
) -> list[tuple[tuple[int, int], tuple[int, int]]]:
    """Where each word starts and ends, among the characters and among the glyphs."""
    ends = np.maximum.accumulate(glyphs[:-1, 2])
    gaps, middles = glyphs[1:, 0] - ends, (glyphs[1:, 0] + ends) / 2
    cuts = [(0, 0)]
    for n in (n for n, character in enumerate(text) if character == " " and 0 < n < len(text) - 1):
        astray = np.maximum(np.maximum(places[n - 1] - middles, middles - places[n + 1]), 0)
        merit = (np.minimum(gaps, 1.5 * unit) - 0.5 * astray)[cuts[-1][1] :]
        if len(merit):
            cuts.append((n + 1, cuts[-1][1] + int(merit.argmax()) + 1))
    stops = [(start - 1, glyph) for start, glyph in cuts[1:]] + [(len(text), len(glyphs))]
    return list(zip(cuts, stops, strict=True))


def _with_levels(word: str, places: Numbers, glyphs: Boxes, levels: list[Level], unit: float) -> str:
    if all(level is Level.BASELINE for level in levels):
        return word
    flat = [_flat(character) for character in word]
    found = [Level.BASELINE] * len(word)
    for n, glyph in enumerate(_glyph_of_each(places, glyphs)):
        if levels[glyph] is not Level.BASELINE and _may_shift(flat, n):
            found[n] = levels[glyph]
            # Out of its place, a small nought is taken for a letter.
            flat[n] = "0" if flat[n] == "o" and heights(glyphs)[glyph] > 0.85 * unit else flat[n]
    for n, character in enumerate(flat):
        # A minus is too flat to be told by its shape, and goes with the exponent that it starts or ends.
        neighbour = found[n + 1] if n + 1 < len(word) else Level.BASELINE
        if character in _SIGNS and n and neighbour is Level.RAISED:
            found[n] = Level.RAISED
        elif character == "." and n and neighbour is found[n - 1]:
            found[n] = neighbour
    parts = []
    for level, run in groupby(range(len(word)), key=found.__getitem__):
        source = word if level is Level.BASELINE else flat
        parts.append(at_level("".join(source[n] for n in run), level))
    return "".join(parts)


def _flat(character: str) -> str:
    plain = unicodedata.normalize("NFKC", character)
    return plain if len(plain) == 1 and character not in "ºª" else character


def _may_shift(word: list[str], at: int) -> bool:
    """A letter that starts a word, or that several follow, is a broken one and no exponent."""
    if word[at].isdigit() or word[at] in "+∞":
        return True
    return word[at].isalpha() and at > 0 and not re.match("[a-z]{4}", "".join(word[at + 1 :]))


def _glyph_of_each(places: Numbers, glyphs: Boxes) -> list[int]:
    """By counting where no letters touch or break, and otherwise by position."""
    if len(glyphs) == len(places):
        return list(range(len(glyphs)))
    outside = np.maximum(glyphs[:, 0] - places[:, None], places[:, None] - glyphs[:, 2])
    nearest: list[int] = outside.argmin(axis=1).tolist()
    return [0, *nearest[1:-1], len(glyphs) - 1] if len(places) > 1 else [int(heights(glyphs).argmax())]
