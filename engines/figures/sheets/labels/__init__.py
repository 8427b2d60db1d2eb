"""Finding the figure labels on a sheet, as distinct from references to other figures.

- `printed` reads the labels that OCR spells out. That is enough for most sheets.
- `search` finds the others: words that read somewhat like "Fig", in the `sheet_text` or among the
  `lone_words`, and words that look like `templates` of the known ones.
- `lettered` reads the `ink` of such a label, in several pictures from `retouching`, by means of `decoding`.
- `panels` gives the parts "(a)" and "(b)" of a figure labels of their own.
- `second_look` searches a sheet with the lettering of the others, if the text announces more figures.
"""

import re
from collections.abc import Sequence

import numpy as np

from engines.figures.sheets.components import Components
from engines.figures.sheets.geometry import share_inside
from engines.figures.sheets.label_parsing import has_label_prefix
from engines.figures.sheets.labels.label import Label, is_boxed, overlap
from engines.figures.sheets.labels.lettered import CLEAR_PREFIX
from engines.figures.sheets.labels.panels import with_panels
from engines.figures.sheets.labels.printed import read_printed_label
from engines.figures.sheets.labels.search import LabelSearch
from engines.figures.sheets.labels.sheet_text import prefix_likelihood
from engines.figures.sheets.text_runs import TextRun
from engines.layout.boxes import as_boxes
from engines.ocr import OcrEngine
from engines.ocr.pixels import Grey

__all__ = ["Label", "find_labels"]

_REFERENCE_WORD = re.compile(r"\b(?:to|from|see|of|in)\W*$", re.IGNORECASE)
_MAX_LABELS = 40
_MIN_SURE_CONFIDENCE = 0.9
_MIN_LISTED_CONFIDENCE = 0.8
_MIN_FURTHER_CONFIDENCE = 0.3
# The height of the smallest label, as a share of the sheet's tallest. Flourishes make it vary more.
_MIN_PRINTED_HEIGHT_SHARE = 0.6
_MIN_LETTERED_HEIGHT_SHARE = 0.4


def find_labels(
    components: Components,
    runs: Sequence[TextRun],
    listed: Sequence[str],
    engine: OcrEngine,
    lettering: Sequence[Grey] = (),
) -> list[Label]:
    """Return the labels of the figures that are drawn on the sheet, omitting references to other figures.

    `listed` holds the labels that the document's text announces, which are preferred when OCR is in doubt.
    `lettering` has pictures of the word "Fig" on the document's other sheets.
    """
    printed: list[Label] = []
    for run in [run for run in runs if has_label_prefix(run.text)][:_MAX_LABELS]:
        label = read_printed_label(components, run, listed, engine)
        if label and not any(overlap(label.box, other.box) for other in printed):
            printed.append(label)
    own = _without_references(components, runs, printed, _MIN_PRINTED_HEIGHT_SHARE)
    sure = [label for label in own if _is_sure(label, listed)]
    found = _search(components, runs, sure, listed, engine, lettering)
    if any(label.candidates for label in own):
        # The search accepts a weak label only because it takes the sheet to have none.
        found = [label for label in found if not 0 < label.confidence < _MIN_FURTHER_CONFIDENCE]
        # It may also find a label in a box again, and take in that box's side, which hides that it is boxed.
        boxed = [label for label in printed if label not in own and is_boxed(components, label)]
        found = [label for label in found if not any(overlap(label.box, each.box) for each in boxed)]
    others = [label for label in own if not any(overlap(label.box, each.box) for each in (*sure, *found))]
    labels = _without_references(components, runs, [*sure, *found, *others], _MIN_LETTERED_HEIGHT_SHARE)
    return with_panels(components, runs, labels, listed)


def _is_sure(label: Label, listed: Sequence[str]) -> bool:
    """Return whether a label needs no second reading, or has a form that only the first knows: 3A-1."""
    if label.candidates and "-" in label.candidates[0]:
        return True
    least = _MIN_LISTED_CONFIDENCE if set(label.candidates) <= set(listed) else _MIN_SURE_CONFIDENCE
    return len(label.candidates) == 1 and label.confidence >= least


def _search(
    components: Components,
    runs: Sequence[TextRun],
    known: Sequence[Label],
    listed: Sequence[str],
    engine: OcrEngine,
    lettering: Sequence[Grey],
) -> list[Label]:
    """Return the labels besides the `known` ones, in each orientation in which there may be any."""
    found: list[Label] = []
    likely = {0, *(run.turns for run in runs if run.turns and prefix_likelihood(run.text) >= CLEAR_PREFIX)}
    for turns in (0, 3, 1):
        # A sheet with little text may have been taken for upright when it is sideways.
        if turns in likely or (turns == 3 and not (known or found)):
            search = LabelSearch(components, runs, turns, listed, engine)
            found += search.run([*known, *found], lettering)
    return found


def _without_references(
    components: Components, runs: Sequence[TextRun], labels: Sequence[Label], min_height_share: float
) -> list[Label]:
    """Return the labels without those that refer to another figure, are small, or are inside a box."""
    labels = [label for label in labels if not _is_cross_reference(label, runs)]
    if len(labels) < 2:
        return labels
    own = [label for label in labels if not is_boxed(components, label)]
    tallest = max((label.height for label in own if label.candidates), default=0)
    return [label for label in own if label.height >= min_height_share * tallest]


def _is_cross_reference(label: Label, runs: Sequence[TextRun]) -> bool:
    """Return whether a label only refers to another figure, as in "FROM FIG. 2".

    A run that ends in a word such as "FROM" or "SEE" must lie just to its left or above it, and that run's
    box must be taller than the label.
    """
    before = label.box - np.array([1, 0.8, 0, 0]) * label.height
    reference_words = as_boxes(
        run.box for run in runs if _REFERENCE_WORD.search(run.text) and run.height > label.height
    )
    return bool(share_inside(reference_words, before).any())
