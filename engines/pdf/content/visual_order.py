"""Rebuilds the words of a row that has right-to-left letters from the positions of its glyphs.

MuPDF reverses each right-to-left run in place. That joins a word to a numeral at the run's other end, and
turns ligatures round, so neither its order nor its spaces can be used.
"""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from domain.documents.content import EMPTY_BOX, REDACTION_MARK, TICKED_BOX
from domain.text.direction import RIGHT_TO_LEFT
from engines.ocr.tokens import bounding_box
from engines.pdf.content.glyphs import Glyph, Glyphs

_PRESENTATION_FORM = re.compile(r"[\ufb1d-\ufdff\ufe70-\ufefc]")
_DIRECTION_CONTROL = re.compile(r"[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_MARKS = (REDACTION_MARK, EMPTY_BOX, TICKED_BOX)
_MIN_SPACE_EMS = 0.13
_MAX_EDGE_OFFSET_EMS = 0.08
_MAX_MARK_WIDTH_EMS = 0.02
_USUAL_LETTER_EMS = 0.6


def has_right_to_left(words: Sequence[Glyphs]) -> bool:
    return any(glyph.text > "\u05cf" and RIGHT_TO_LEFT.match(glyph.text) for word in words for glyph in word)


def split_by_direction(words: Sequence[Glyphs]) -> list[Glyphs]:
    """Return a row's glyphs as pieces that each have one direction, from left to right on the page.

    A piece is a run of right-to-left letters, merged in logical order into one glyph; a run of other letters
    and digits; or one sign. Its first glyph's `follows_space` says whether there is a space to its left.
    """
    pieces: list[Glyphs] = []
    right = float("-inf")
    for glyph in _join_clusters(words):
        is_apart = not pieces or glyph.box[0] - right > _MIN_SPACE_EMS * glyph.size
        is_spaced = is_apart or _touches_mark(pieces[-1][-1], glyph)
        if is_spaced or not _kind(glyph) or _kind(glyph) != _kind(pieces[-1][-1]):
            pieces.append([])
        pieces[-1].append(replace(glyph, follows_space=is_spaced))
        right = max(right, glyph.box[2])
    return [_merge_backwards(piece) if RIGHT_TO_LEFT.match(piece[0].text) else piece for piece in pieces]


def _touches_mark(*pair: Glyph) -> bool:
    """Return whether two glyphs are a word's end and a mark, whose box may reach over the space between."""
    return any(it.text in _MARKS for it in pair) and any(it.text[0].isalnum() for it in pair)


def _kind(glyph: Glyph) -> tuple[bool, bool] | None:
    """Return a value that is equal for the glyphs that can share a piece, or None for a sign."""
    return (bool(RIGHT_TO_LEFT.match(glyph.text)), glyph.struck) if glyph.text[0].isalnum() else None


def _merge_backwards(piece: Glyphs) -> Glyphs:
    text = "".join(_spell_out(glyph.text) for glyph in reversed(piece))
    return [replace(piece[0], text=text, box=bounding_box(glyph.box for glyph in piece))]


def _spell_out(cluster: str) -> str:
    """Replace presentation forms, which are the shapes of letters in a word, with the letters themselves."""
    return _PRESENTATION_FORM.sub(lambda form: unicodedata.normalize("NFKC", form[0]).strip(), cluster)


def _join_clusters(words: Sequence[Glyphs]) -> Glyphs:
    """Return the glyphs from left to right, with vowel marks and ligatures joined to their letters."""
    letters: Glyphs = []
    loose_marks: Glyphs = []
    widths = {glyph.text: _width(glyph) for word in words for glyph in word if not _is_attached(glyph)}
    for word in words:
        if "".join(glyph.text for glyph in word) == REDACTION_MARK:
            letters.append(replace(word[0], text=REDACTION_MARK, box=bounding_box(it.box for it in word)))
            continue
        shown = [replace(glyph) for glyph in word if glyph.text and not _DIRECTION_CONTROL.match(glyph.text)]
        runs = [list(run) for _, run in groupby(shown, key=_is_attached)]
        for n, run in enumerate(runs):
            if not _is_attached(run[0]):
                letters += run
                continue
            before, after = runs[n - 1][-1] if n else None, runs[n + 1][0] if n + 1 < len(runs) else None
            if not _attach(run, before, after):
                bases = [glyph for glyph in run if not _is_mark(glyph)]
                letters += [_restore_width(base, widths) for base in bases]
                loose_marks += filter(_is_mark, run)
    letters.sort(key=lambda glyph: glyph.box[0] + glyph.box[2])
    middles = [(glyph.box[0] + glyph.box[2]) / 2 for glyph in letters]
    for mark in loose_marks if letters else ():
        # A mark is drawn before its letter, at that letter's left edge.
        letters[min(bisect_left(middles, mark.box[0]), len(letters) - 1)].text += mark.text
    return letters


def _attach(run: Glyphs, before: Glyph | None, after: Glyph | None) -> bool:
    """Add glyphs with no width to the letter before or after them, and return whether that was possible."""
    x, reach = run[0].box[0], _MAX_EDGE_OFFSET_EMS * run[0].size
    marks = sum(map(_is_mark, run))
    if 0 < marks < len(run):
        return False
    if not marks and after and RIGHT_TO_LEFT.match(after.text) and abs(after.box[2] - x) < reach:
        # The later letters of a ligature stand at its right edge, and MuPDF has put them first.
        after.text += "".join(glyph.text for glyph in reversed(run))
        return True
    if before and before.text[0].isalpha() and before.box[0] - reach < x < before.box[2] + reach:
        before.text += "".join(glyph.text for glyph in run)
        return True
    return False


def _restore_width(glyph: Glyph, widths: dict[str, float]) -> Glyph:
    """Give a likely width to a letter that has none, as when a file spells out a letter and its vowels."""
    x0, y0, _, y1 = glyph.box
    return replace(glyph, box=(x0, y0, x0 + widths.get(glyph.text, _USUAL_LETTER_EMS * glyph.size), y1))


def _width(glyph: Glyph) -> float:
    return glyph.box[2] - glyph.box[0]


def _is_mark(glyph: Glyph) -> bool:
    return unicodedata.category(glyph.text[0]) == "Mn"


def _is_attached(glyph: Glyph) -> bool:
    return bool(glyph.text) and (_width(glyph) <= _MAX_MARK_WIDTH_EMS * glyph.size or _is_mark(glyph))
