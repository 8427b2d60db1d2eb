"""Conversion of a row's glyphs to tokens, with superscripts and subscripts written out."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from domain.text.exponents import ScriptLevel, format_script
from engines.ocr.tokens import Row, Token, bounding_box, has_cjk
from engines.pdf.content.glyphs import Glyph, Glyphs
from engines.pdf.content.visual_order import has_right_to_left, split_by_direction

_MAX_LETTER_GAP_EMS = 0.1
_MIN_CELL_GAP_EMS = 0.9
# Font sizes, relative to those of the neighbouring letters.
_MIN_DROP_CAP_SIZE_RATIO = 1.9
_MAX_SCRIPT_SIZE_RATIO = 0.87
# Distances from the baseline.
_MIN_SCRIPT_SHIFT_EMS = 0.07
_MIN_SUPERSCRIPT_RISE_EMS = 0.18
_MIN_FULL_SIZE_SCRIPT_SHIFT_EMS = 0.24


def as_tokens(words: Sequence[Glyphs]) -> Row:
    """Convert a row's words to tokens, writing out superscripts and subscripts, as in "x²".

    Adjacent fragments of a word are joined, and struck-out text becomes an empty token. The tokens run
    from left to right. In a row with right-to-left letters, a word is split where its direction changes.
    """
    is_bidirectional = has_right_to_left(words)
    joined = split_by_direction(words) if is_bidirectional else _join_fragments(words)
    levels = iter(_detect_levels([glyph for word in joined for glyph in word]))
    row = []
    for word in joined:
        for n, (struck, part) in enumerate(groupby(word, key=lambda glyph: glyph.struck)):
            glyphs = list(part)
            runs = groupby([(next(levels), glyph.text) for glyph in glyphs], key=lambda pair: pair[0])
            text = "".join(format_script("".join(text for _, text in run), level) for level, run in runs)
            box, size = bounding_box(g.box for g in glyphs), round(max(g.size for g in glyphs), 1)
            bold = 2 * sum(glyph.bold for glyph in glyphs) > len(glyphs)
            is_attached = n or (is_bidirectional and not word[0].follows_space)
            row.append(
                Token("" if struck else text, box, lead="" if is_attached else " ", size=size, bold=bold)
            )
    return row


def _join_fragments(words: Sequence[Glyphs]) -> list[Glyphs]:
    joined: list[Glyphs] = []
    for word in words:
        if (
            joined
            and not word[0].follows_space
            and _gap_in_ems(joined[-1][-1], word[0]) < _MAX_LETTER_GAP_EMS
        ):
            joined[-1] = joined[-1] + word
        else:
            joined.append(word)
    return joined


def _gap_in_ems(before: Glyph, after: Glyph) -> float:
    return (after.box[0] - before.box[2]) / max(before.size, after.size, 0.1)


def _detect_levels(row: Glyphs) -> list[ScriptLevel]:
    """Return the level of each glyph in a row: on the baseline, raised or lowered.

    The row is judged in stretches between wide gaps, because table cells need not share a baseline.
    """
    stretches: list[Glyphs] = []
    for glyph in row:
        if not stretches or _gap_in_ems(stretches[-1][-1], glyph) > _MIN_CELL_GAP_EMS:
            stretches.append([])
        stretches[-1].append(glyph)
    levels = []
    for stretch in stretches:
        letters = [glyph for glyph in stretch if glyph.text.isalnum()] or stretch
        # A drop cap must not set the size of the letters beside it.
        median_size = sorted(glyph.size for glyph in letters)[len(letters) // 2]
        size = max(glyph.size for glyph in letters if glyph.size <= _MIN_DROP_CAP_SIZE_RATIO * median_size)
        baselines = Counter(round(glyph.baseline, 1) for glyph in letters if 0.9 * size <= glyph.size <= size)
        baseline = baselines.most_common(1)[0][0]
        levels += [_detect_level(glyph, size, baseline) for glyph in stretch]
    return levels


def _detect_level(glyph: Glyph, size: float, baseline: float) -> ScriptLevel:
    rise = (baseline - glyph.baseline) / max(size, 0.1)
    if abs(rise) < _MIN_SCRIPT_SHIFT_EMS or glyph.size > size or has_cjk(glyph.text) or glyph.text in "•▪◦●■":
        return ScriptLevel.BASELINE
    # A typewriter's superscripts are full size, and half a line up.
    is_small = glyph.size < _MAX_SCRIPT_SIZE_RATIO * size
    is_alphanumeric_or_sign = glyph.text.isalnum() or glyph.text in "+-−"
    if not is_small and not (abs(rise) > _MIN_FULL_SIZE_SCRIPT_SHIFT_EMS and is_alphanumeric_or_sign):
        return ScriptLevel.BASELINE
    if rise > _MIN_SUPERSCRIPT_RISE_EMS:
        return ScriptLevel.RAISED
    return ScriptLevel.LOWERED if rise < 0 else ScriptLevel.BASELINE
