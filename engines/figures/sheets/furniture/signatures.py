"""Detection of the signature blocks at the foot of a sheet: its inventor's, attorney's and witnesses'.

A signature is mostly illegible, and may lie closer to a drawing than its own lines do to each other. So the
words that head it, such as "Inventor", and the drawings each claim the ink that is nearest to them.
"""

import re
from collections.abc import Sequence

import numpy as np
from rapidfuzz import fuzz

from engines.figures.sheets.components import Components
from engines.figures.sheets.geometry import grown, share_inside, to_frame_fractions, turn_boxes
from engines.figures.sheets.pieces import MIN_PIECE_SIDE, Pieces
from engines.figures.sheets.sheet import Sheet
from engines.figures.sheets.text_runs import TextRun
from engines.layout.boxes import Mask, heights, widths

_BLOCKS = {
    "INVENTOR": (-32, -5, 24, 16),
    "WITNESSES": (-12, -1, 22, 14),
    "ATTORNEY": (-30, -13, 10, 3),
    "ATTY": (-30, -13, 10, 3),
}
"""The words that head a signature, each with how far its block reaches to the left, top, right and bottom."""
_LINKING_WORD = re.compile(r"\W*(?:by|per|his|her|their|attest|agents?)\W*", re.IGNORECASE)
_OTHER_WORD = re.compile(r"INVENTORY|INVENTIO|INVER|INVEST|INTER|FITNESS|WETNESS|WHITENESS|.{1,3}$")
_DECIMAL = re.compile(r"\d[.,]\d")
_MIN_TABLE_VALUES = 3
_MIN_SIGNER_MATCH_PERCENT = 75
_MIN_NAME_LETTERS = 7
_MIN_SIGNER_Y = 0.62
"""How far down the page a signature starts at least, as a fraction of its height."""

# Lengths are in hundredths of the page's longer side.
_MAX_WRITING_HEIGHT = 8
_MAX_WRITING_WIDTH_OUTSIDE_BLOCK = 15
_MIN_FLOURISH_WIDTH = 4
_MAX_NAME_INDENT = 6
_MAX_GAP_TO_DRAWING = 2.5
_MAX_ROW_NAME_DISTANCE = 12


def find_signatures(
    components: Components, runs: Sequence[TextRun], lettering: Mask, sheet: Sheet, ink: Mask
) -> Mask:
    """Return the components among `ink` that form signature blocks. `lettering` is the figures' labels."""
    signers = {run: word for run in runs if (word := _signer_word(run, components, sheet))}
    if not signers:
        return components.empty_mask()
    turns = next(iter(signers)).turns
    boxes = turn_boxes(components.boxes, components.ids.shape, turns) / components.unit
    headings, in_block, top = components.empty_mask(), components.empty_mask(), np.inf
    for run, word in signers.items():
        box = turn_boxes(run.box, components.ids.shape, turns) / components.unit
        headings |= components.within(run.box)
        in_block |= share_inside(boxes, box + _BLOCKS[word]) > 0.8
        top = min(top, box[1])
        for name in runs:
            x0, y0, x1, y1 = turn_boxes(name.box, components.ids.shape, turns) / components.unit - box
            is_aligned = min(abs(x0), abs(x1), abs(x0 + x1) / 2) < _MAX_NAME_INDENT
            is_near = _BLOCKS[word][1] < y0 and y1 < _BLOCKS[word][3] and (y0 > -1) != word.startswith("ATT")
            if is_aligned and is_near and _is_name(name, components, turns):
                headings |= components.within(name.box)
    for run in runs:
        if _LINKING_WORD.fullmatch(run.text):
            headings |= components.within(run.box) & in_block
    # A block whose heading is illegible, or a printer's imprint, is beside or below those that were found.
    at_foot = (boxes[:, 1] > top - 2) & (widths(boxes) < _MAX_WRITING_WIDTH_OUTSIDE_BLOCK)
    writing = ink & ~lettering & (in_block | at_foot) & (heights(boxes) < _MAX_WRITING_HEIGHT)
    table = ink & ~headings & _find_table_rows(components, runs, turns)
    writing &= ~table
    drawings = table | ink & ~writing & (components.sizes > MIN_PIECE_SIDE * components.unit)
    found = _claim(components, runs, ink, headings & writing, drawings) & writing
    # A block of a modern diagram may be named "Witness" or "Attorney", but has no handwriting.
    is_signed = "INVENTOR" in signers.values() or (found & (widths(boxes) > _MIN_FLOURISH_WIDTH)).any()
    return found | headings & writing if is_signed else components.empty_mask()


def _signer_word(run: TextRun, components: Components, sheet: Sheet) -> str | None:
    """Return the word such as "INVENTOR" with which a run heads a signature, or None if it heads none."""
    lowest = max(sheet.to_page_box(run.box).y0, to_frame_fractions(run.box, sheet.page, run.turns)[1])
    if lowest < _MIN_SIGNER_Y:
        return None
    text = re.sub(r"^(?:BY)?\W*(?:HIS|HER|THEIR)?", "", run.text.upper())
    words = re.findall("[A-Z]+", text)
    for word in dict.fromkeys(("".join(words), *words[:1], *words[-1:])):
        signer = max(_BLOCKS, key=lambda each: fuzz.ratio(word, each))
        is_alike = fuzz.ratio(word.removesuffix("S"), signer.removesuffix("S")) >= _MIN_SIGNER_MATCH_PERCENT
        if is_alike and not _OTHER_WORD.match(word) and not components.is_enclosed(run.box, 5 * run.height):
            return signer
    return None


def _is_name(run: TextRun, components: Components, turns: int) -> bool:
    """Return whether a run in a signature block may be a name: it is long, and in no box of the drawing."""
    is_long = sum(map(str.isalpha, run.text)) >= _MIN_NAME_LETTERS
    return run.turns == turns and is_long and not components.is_enclosed(run.box, 3 * run.height)


def _find_table_rows(components: Components, runs: Sequence[TextRun], turns: int) -> Mask:
    """Return the characters in the rows of a table of values, which has no large stroke to claim them."""
    values = [run for run in runs if run.turns == turns and _DECIMAL.search(run.text)]
    found = components.empty_mask()
    if len(values) < _MIN_TABLE_VALUES:
        return found
    reach = _MAX_ROW_NAME_DISTANCE * components.unit
    for run in values:
        found |= (
            share_inside(components.boxes, grown(run.box, *((0, reach) if turns % 2 else (reach, 0)))) > 0
        )
    return found & (components.sizes < MIN_PIECE_SIDE * components.unit)


def _claim(
    components: Components, runs: Sequence[TextRun], ink: Mask, headings: Mask, drawings: Mask
) -> Mask:
    """Return the ink that is not the drawings': it is nearer to a heading, or far from both."""
    pieces = Pieces.find(components, ink, runs)
    of_components = pieces.of_components(components)
    seeds = dict.fromkeys(of_components[headings].tolist(), 0) | dict.fromkeys(
        of_components[drawings].tolist(), 1
    )
    owners = pieces.grow(seeds, _MAX_GAP_TO_DRAWING)
    return np.asarray(ink & (owners[of_components] != 1))
