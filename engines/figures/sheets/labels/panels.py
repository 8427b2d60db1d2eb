"""Labels for the panels "(a)" and "(b)" of a figure, where the text treats 5(a) and 5(b) as two figures."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

from engines.figures.sheets.components import Components
from engines.figures.sheets.labels.label import Label, overlap
from engines.figures.sheets.text_runs import TextRun

_PANEL_MARK = re.compile(r"\(\s?([A-Za-z])\s?\)")


def with_panels(
    components: Components, runs: Sequence[TextRun], labels: list[Label], announced: Sequence[str]
) -> list[Label]:
    """Return the labels, with one replaced by its panels' if each announced panel is marked once."""
    marks: defaultdict[str, list[TextRun]] = defaultdict(list)
    for run in runs:
        mark = _PANEL_MARK.fullmatch(unicodedata.normalize("NFKC", run.text))
        if mark and not any(overlap(run.box, label.box) for label in labels):
            same = marks[mark[1].upper()]
            if not any(overlap(run.box, other.box) for other in same):
                same.append(run)
    divided = [(label, letters) for label in labels if (letters := _panel_letters(label, announced))]
    # With several such figures on a sheet, nothing says whose a mark is.
    if len(divided) != 1:
        return labels
    [(whole, letters)] = divided
    if any(len(marks[letter]) != 1 for letter in letters):
        return labels
    panels = [
        Label(
            (whole.candidates[0] + letter,), whole.confidence, run.box, components.within(run.box), run.turns
        )
        for letter in letters
        for run in marks[letter]
    ]
    return [label for label in labels if label is not whole] + panels


def _panel_letters(label: Label, announced: Sequence[str]) -> list[str]:
    """Return the letters of the parts that the text announces of a figure, if there are several."""
    letters = [each[-1] for each in announced if (each[:-1],) == label.candidates[:1] and each[-1].isalpha()]
    return letters if len(letters) > 1 else []
