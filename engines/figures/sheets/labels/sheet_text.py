"""What a sheet's text, as OCR has read it, says about where labels may be and where they are not."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from engines.figures.sheets.labels.decoding import spot_prefix
from engines.figures.sheets.labels.label import overlap
from engines.figures.sheets.text_runs import TextRun, min_char_confidence
from engines.layout.boxes import Numbers, as_boxes
from engines.ocr import Reading
from engines.ocr.lattice import as_lattice

MIN_PREFIX = 0.004
"""The likelihood below which a word does not read like "Fig" at all."""
_MIN_PLAIN_TEXT_CONFIDENCE = 0.9
_MIN_SHARE_IN_TEXT = 0.6
_MAX_RUN_LENGTH = 14
_PART_OF_PREFIX = re.compile(r"(?i)fig|^.?ig(?:ure)?(?![a-z])")
_REFERENCE = re.compile(r"(?i)\(\s*fig.*\)|\b(?:to|from|see|of|in|on|per)\W*fig|[a-z]{4}\W+fig|figs")
"""Text that refers to another figure, such as "(FIG. 3)" or "SEE FIG. 3"."""


class SheetText:
    """The runs of a sheet, for a search for labels that `turns` would set upright. `upright` turns a box."""

    def __init__(self, runs: Sequence[TextRun], turns: int, upright: Callable[[Numbers], Numbers]) -> None:
        self.plain = as_boxes(upright(run.box) for run in runs if _is_plain(run))
        """The boxes of the text that is certainly something else than a label."""
        self._references = [upright(run.box) for run in runs if _REFERENCE.search(run.text)]
        self._others = [
            (upright(run.box), prefix_likelihood(run.text))
            for run in runs
            if run.turns == turns and not _is_plain(run)
        ]

    def like_prefix(self, least: float) -> list[Numbers]:
        """Return the boxes of the runs that have "Fig" with at least this likelihood, the likeliest first."""
        return [
            box for box, likelihood in sorted(self._others, key=lambda each: -each[1]) if likelihood >= least
        ]

    def is_plain(self, box: Numbers) -> bool:
        sides = np.minimum(self.plain[:, 2:], box[2:]) - np.maximum(self.plain[:, :2], box[:2])
        return bool(
            (np.maximum(sides, 0).prod(axis=1) > _MIN_SHARE_IN_TEXT * (box[2:] - box[:2]).prod()).any()
        )

    def is_reference(self, box: Numbers) -> bool:
        return any(overlap(box, each) for each in self._references)


@lru_cache(maxsize=1024)
def prefix_likelihood(text: str) -> float:
    """Return how much some part of a text is like "Fig", from 0 to 1."""
    is_possible = 3 <= len(text) <= _MAX_RUN_LENGTH and not text.isdigit()
    return spot_prefix(as_lattice(Reading(text, 1.0))).likelihood if is_possible else 0.0


def _is_plain(run: TextRun) -> bool:
    """Return whether OCR is sure of a run, and it is no part of a label, as "ig" or a lone digit may be."""
    text = run.text
    if len(text) < 3 or _PART_OF_PREFIX.search(text):
        return False
    is_sure = min_char_confidence(run.reading) >= _MIN_PLAIN_TEXT_CONFIDENCE
    return is_sure and (not re.search(r"\d", text) or prefix_likelihood(text) < MIN_PREFIX)
