"""What stands on a sheet and belongs to no figure: signatures, stamps, the sheet's number, a border."""

import re
from collections.abc import Sequence

import numpy as np
from rapidfuzz import fuzz

from engines.figures.sheets.geometry import as_shares, covered, gaps, grown
from engines.figures.sheets.labels import Label
from engines.figures.sheets.lettering import Run
from engines.figures.sheets.marks import Marks
from engines.figures.sheets.sheet import Sheet
from engines.layout.boxes import Mask, Numbers, as_boxes, heights, hull, widths

_STAMP = re.compile(
    r"(?:substitute|replacement|rectified|amended|annotated|new) ?sheet|\( ?r[eèu]gl?el? ?(?:26|91)"
    r"|ersatzblatt|feuille de remplacement|替え用紙|替换页|docket ?n"
    r"|u\.? ?s\.? ?patent$|patent application publication|sheet ?\d+ ?of ?\d+|sheets?\W+sheet ?\d"
    r"|说 ?明 ?书 ?附 ?图",
    re.IGNORECASE,
)
_HEAD = re.compile(
    r"\W*\d{1,3} ?(?:/|of) ?\d{1,3}\W*|(?:US|EP|WO|CN|JP) ?\d[\d ,/]{6,}\w{0,3}|PCT/.*|\d,\d{3},\d{3}"
    r"|(?:Original |Application )?(?:[Ff]iled|Patented) .*\d{4}\W*"
)
_SIGNERS = ("INVENTOR", "INVENTORS", "ATTORNEY", "ATTORNEYS", "WITNESSES", "WITNESS", "ATTY", "ATTYS")
_NUMERAL = re.compile(r"\W*\d{1,4}\w?\W*")
# Shares of the page's height.
_HEAD_ENDS = 0.14
_FOOT_STARTS = 0.68


def find_furniture(marks: Marks, runs: Sequence[Run], labels: Sequence[Label], sheet: Sheet) -> Mask:
    found = _border(marks, labels, sheet.page) | _head_rule(marks, sheet)
    for run in runs:
        x0, y0, x1, y1 = sheet.on_page(run.box)
        is_head = y1 < _HEAD_ENDS and _HEAD.fullmatch(run.text) and _is_alone(run, marks, found)
        if (is_head and ("/" not in run.text[:4] or abs(x0 + x1 - 1) < 0.2)) or _STAMP.search(run.text):
            found |= marks.within(grown(run.box, 0.3 * run.height))
        elif y0 > _FOOT_STARTS and _is_signer(run, marks):
            found |= _signatures(run, marks, runs)
    for label in labels:
        found &= ~label.marks
    return found


def _head_rule(marks: Marks, sheet: Sheet) -> Mask:
    """The line under a sheet's header."""
    boxes = as_shares(marks.boxes, sheet.page, -sheet.turns)
    is_rule = marks.drawn & (widths(boxes) > 0.7) & (heights(boxes) < 0.004) & (boxes[:, 3] < _HEAD_ENDS)
    return np.asarray(is_rule & (boxes[:, 3] < boxes[marks.drawn & ~is_rule, 1].min(initial=1)))


def _is_alone(run: Run, marks: Marks, border: Mask) -> bool:
    """Unlike the 1/2 of a divider in a circuit."""
    near = marks.within(grown(run.box, 1.5 * marks.unit), 1e-9) & marks.drawn & ~border
    return not (near & (marks.sizes > 4 * marks.unit)).any()


def _is_signer(run: Run, marks: Marks) -> bool:
    word = re.sub(r"[^A-Z]|^HIS|^THEIR", "", run.text.upper())
    is_alike = max(fuzz.ratio(word, signer) for signer in _SIGNERS) >= 80 and not word.startswith("INVENTORY")
    return is_alike and not word.startswith("INVER") and not marks.is_boxed(run.box, 5 * run.height)


def _signatures(signer: Run, marks: Marks, runs: Sequence[Run]) -> Mask:
    """The names around a word such as INVENTOR, and the flourishes among them."""
    reach = 3 * marks.unit
    words = [run for run in runs if run.turns == signer.turns and not _NUMERAL.fullmatch(run.text)]
    if "NVENT" in signer.text.upper() and not signer.turns:
        words = [run for run in words if run.box[3] > signer.box[1]]
    boxes = as_boxes(run.box for run in words if not marks.is_boxed(run.box, 3 * run.height))
    boxes = boxes[gaps(boxes, signer.box) < 20 * marks.unit]
    block = signer.box
    for _ in range(len(boxes)):
        block = hull(np.vstack([block, boxes[gaps(boxes, block) < reach]]))
    found = (covered(marks.boxes, grown(block, reach)) > 0.7) & (heights(marks.boxes) < 10 * marks.unit)
    found[0] = False
    names = np.any([marks.within(box) for box in (signer.box, *boxes[covered(boxes, block) == 1])], axis=0)
    return np.asarray(names | found & ~_hangs_on_drawing(marks, found))


def _hangs_on_drawing(marks: Marks, found: Mask) -> Mask:
    """Numerals and lead lines at the edge of the block, which lie closer to a drawing than to the names."""
    drawing = marks.drawn & ~found & (marks.sizes > 4 * marks.unit)
    hanging = marks.none()
    for mark in np.flatnonzero(found)[:500]:
        near = marks.ids_in(grown(marks.boxes[mark], 1.2 * marks.unit))
        hanging[mark] = marks.sizes[mark] < 4 * marks.unit and drawing[near].any()
    return hanging


def _border(marks: Marks, labels: Sequence[Label], page: Numbers) -> Mask:
    """A thin frame of about the page's size, around everything else; or a scanner's shadow along an edge."""
    width, height = page[2:] - page[:2]
    wide, tall = widths(marks.boxes) > 0.7 * width, heights(marks.boxes) > 0.7 * height
    rim = covered(marks.boxes, grown(page, -2.5 * marks.unit)) == 0
    found = rim & (wide | tall)
    for mark in np.flatnonzero(wide & tall)[1:] if wide[0] and tall[0] else np.flatnonzero(wide & tall):
        box = marks.boxes[mark]
        is_hollow = not (marks.ids_in(grown(box, -1.5 * marks.unit)) == mark).any()
        found[mark] = is_hollow and any(covered(label.box, box) == 1 for label in labels)
    found[0] = False
    return np.asarray(found)
