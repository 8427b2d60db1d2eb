"""Detection of page furniture, which belongs to no figure: headers, stamps, signatures and borders."""

import re
from collections.abc import Sequence

import numpy as np
from rapidfuzz import fuzz

from engines.figures.sheets.components import Components
from engines.figures.sheets.geometry import gaps, grown, share_inside, to_frame_fractions
from engines.figures.sheets.labels import Label
from engines.figures.sheets.sheet import Sheet
from engines.figures.sheets.text_runs import TextRun
from engines.layout.boxes import Mask, Numbers, as_boxes, enclosing_box, heights, widths

_STAMP = re.compile(
    r"(?:substitute|replacement|rectified|amended|annotated|new) ?sheet|\( ?r[eèu]gl?el? ?(?:26|91)"
    r"|ersatzblatt|feuille de remplacement|替え用紙|替换页|docket ?n"
    r"|u\.? ?s\.? ?patent$|patent application publication|sheet ?\d+ ?of ?\d+|sheets?\W+sheet ?\d"
    r"|说 ?明 ?书 ?附 ?图",
    re.IGNORECASE,
)
_HEADER = re.compile(
    r"\W*\d{1,3} ?(?:/|of) ?\d{1,3}\W*|(?:US|EP|WO|CN|JP) ?\d[\d ,/]{6,}\w{0,3}|PCT/.*|\d,\d{3},\d{3}"
    r"|(?:Original |Application )?(?:[Ff]iled|Patented) .*\d{4}\W*"
)
_SIGNERS = ("INVENTOR", "INVENTORS", "ATTORNEY", "ATTORNEYS", "WITNESSES", "WITNESS", "ATTY", "ATTYS")
_NUMERAL = re.compile(r"\W*\d{1,4}\w?\W*")
# In fractions of the page's height, from its top.
_MAX_HEADER_Y = 0.14
_MIN_SIGNATURE_Y = 0.68
_MIN_SPANNING_SHARE = 0.7
"""The share of the page's width or height that a header's rule or a border must span."""
_MAX_RULE_HEIGHT_SHARE = 0.004
_MAX_MARGIN_IMBALANCE = 0.2
"""A sheet number such as "2/7" is centred: its two margins differ by less than this share of the page."""
_MIN_SIGNER_MATCH_PERCENT = 80
_MIN_DRAWING_SIDE_UNITS = 4
_MAX_SIGNATURE_GAP_UNITS = 3
_MAX_SIGNATURE_DISTANCE_UNITS = 20
_MIN_SHARE_IN_SIGNATURE_BLOCK = 0.7
_MAX_SIGNATURE_HEIGHT_UNITS = 10
_MAX_SIGNATURE_COMPONENTS = 500


def find_furniture(
    components: Components, runs: Sequence[TextRun], labels: Sequence[Label], sheet: Sheet
) -> Mask:
    """Return a mask of the components that are headers, stamps, signatures or borders.

    The components of a figure label are never included.
    """
    found = _find_border(components, labels, sheet.page) | _find_header_rule(components, sheet)
    for run in runs:
        x0, y0, x1, y1 = sheet.to_page_box(run.box)
        is_header = (
            y1 < _MAX_HEADER_Y and _HEADER.fullmatch(run.text) and _is_isolated(run, components, found)
        )
        is_off_centre_fraction = "/" in run.text[:4] and abs(x0 + x1 - 1) >= _MAX_MARGIN_IMBALANCE
        if (is_header and not is_off_centre_fraction) or _STAMP.search(run.text):
            found |= components.within(grown(run.box, 0.3 * run.height))
        elif y0 > _MIN_SIGNATURE_Y and _is_signer(run, components):
            found |= _find_signature_block(run, components, runs)
    for label in labels:
        found &= ~label.components
    return found


def _find_header_rule(components: Components, sheet: Sheet) -> Mask:
    """Return the components that form the horizontal rule under a sheet's header."""
    boxes = to_frame_fractions(components.boxes, sheet.page, -sheet.turns)
    is_rule = (
        components.drawn
        & (widths(boxes) > _MIN_SPANNING_SHARE)
        & (heights(boxes) < _MAX_RULE_HEIGHT_SHARE)
        & (boxes[:, 3] < _MAX_HEADER_Y)
    )
    return np.asarray(is_rule & (boxes[:, 3] < boxes[components.drawn & ~is_rule, 1].min(initial=1)))


def _is_isolated(run: TextRun, components: Components, border: Mask) -> bool:
    """Return whether no large component is near a run.

    This tells the sheet number "1/2" from the same text inside a drawing.
    """
    near = components.within(grown(run.box, 1.5 * components.unit), 1e-9) & components.drawn & ~border
    return not (near & (components.sizes > _MIN_DRAWING_SIDE_UNITS * components.unit)).any()


def _is_signer(run: TextRun, components: Components) -> bool:
    """Return whether a run is a word that heads a signature, such as "INVENTOR" or "ATTORNEY".

    Such a word does not count if a box of the drawing encloses it.
    """
    word = re.sub(r"[^A-Z]|^HIS|^THEIR", "", run.text.upper())
    is_alike = max(fuzz.ratio(word, signer) for signer in _SIGNERS) >= _MIN_SIGNER_MATCH_PERCENT
    is_other_word = word.startswith(("INVENTORY", "INVER"))
    return is_alike and not is_other_word and not components.is_enclosed(run.box, 5 * run.height)


def _find_signature_block(signer: TextRun, components: Components, runs: Sequence[TextRun]) -> Mask:
    """Return the components of the signature block around a word such as "INVENTOR", with its flourishes."""
    reach = _MAX_SIGNATURE_GAP_UNITS * components.unit
    words = [run for run in runs if run.turns == signer.turns and not _NUMERAL.fullmatch(run.text)]
    if "NVENT" in signer.text.upper() and not signer.turns:
        words = [run for run in words if run.box[3] > signer.box[1]]
    boxes = as_boxes(run.box for run in words if not components.is_enclosed(run.box, 3 * run.height))
    boxes = boxes[gaps(boxes, signer.box) < _MAX_SIGNATURE_DISTANCE_UNITS * components.unit]
    block = signer.box
    for _ in range(len(boxes)):
        block = enclosing_box(np.vstack([block, boxes[gaps(boxes, block) < reach]]))
    found = (share_inside(components.boxes, grown(block, reach)) > _MIN_SHARE_IN_SIGNATURE_BLOCK) & (
        heights(components.boxes) < _MAX_SIGNATURE_HEIGHT_UNITS * components.unit
    )
    found[0] = False
    names = np.any(
        [components.within(box) for box in (signer.box, *boxes[share_inside(boxes, block) == 1])], axis=0
    )
    return np.asarray(names | found & ~_find_attached_to_drawing(components, found))


def _find_attached_to_drawing(components: Components, found: Mask) -> Mask:
    """Return the small components among `found` that lie next to a drawing.

    They are taken to be its numerals and lead lines, and not part of a signature.
    """
    drawing = components.drawn & ~found & (components.sizes > _MIN_DRAWING_SIDE_UNITS * components.unit)
    attached = components.empty_mask()
    for component in np.flatnonzero(found)[:_MAX_SIGNATURE_COMPONENTS]:
        near = components.ids_in(grown(components.boxes[component], 1.2 * components.unit))
        attached[component] = (
            components.sizes[component] < _MIN_DRAWING_SIDE_UNITS * components.unit and drawing[near].any()
        )
    return attached


def _find_border(components: Components, labels: Sequence[Label], page: Numbers) -> Mask:
    """Return the components that are a thin frame around the figures, or a scanner's shadow along an edge."""
    width, height = page[2:] - page[:2]
    wide, tall = (
        widths(components.boxes) > _MIN_SPANNING_SHARE * width,
        heights(components.boxes) > _MIN_SPANNING_SHARE * height,
    )
    is_at_edge = share_inside(components.boxes, grown(page, -2.5 * components.unit)) == 0
    found = is_at_edge & (wide | tall)
    for component in np.flatnonzero(wide & tall)[1:] if wide[0] and tall[0] else np.flatnonzero(wide & tall):
        box = components.boxes[component]
        is_hollow = not (components.ids_in(grown(box, -1.5 * components.unit)) == component).any()
        found[component] = is_hollow and any(share_inside(label.box, box) == 1 for label in labels)
    found[0] = False
    return np.asarray(found)
