"""The search for the labels that OCR did not spell out, by how they read and by how they look."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import islice

import numpy as np

from engines.figures.sheets.components import Components
from engines.figures.sheets.geometry import share_inside, turn_boxes
from engines.figures.sheets.labels.decoding import spot_prefix
from engines.figures.sheets.labels.ink import fit_to_letters, prefix_ink
from engines.figures.sheets.labels.label import Label, is_boxed, overlap
from engines.figures.sheets.labels.lettered import (
    CLEAR_PREFIX,
    Prefix,
    locate_prefix,
    read_number,
    read_prefix,
)
from engines.figures.sheets.labels.lone_words import find_lone_words
from engines.figures.sheets.labels.templates import MIN_RESEMBLANCE, ShapeFinder
from engines.figures.sheets.text_runs import TextRun, min_char_confidence
from engines.layout.boxes import Boxes, Numbers, as_boxes
from engines.ocr import OcrEngine, Reading
from engines.ocr.lattice import as_lattice
from engines.ocr.pixels import Grey


# The least likelihood that a word is "Fig": for a sheet's first label, and for a further one of its size.
_MIN_FIRST_PREFIX = 0.004
_MIN_FURTHER_PREFIX = 0.03
_MIN_SHARE_OF_CLEAREST = 0.15
"""How well a further "Fig" must read, as a share of how well the sheet's clearest does."""
_CLOSE_RESEMBLANCE = 0.75
_SHARE_OF_CLEAREST_BY_RESEMBLANCE = {MIN_RESEMBLANCE: 0.1, 0.6: 0.04, _CLOSE_RESEMBLANCE: 0.015, 0.85: 0.002}
"""The same, for a word that looks like a known "Fig": the more it does, the worse it may read."""
_MIN_NUMBER_CONFIDENCE = 0.3
_MIN_PLAIN_TEXT_CONFIDENCE = 0.9
_MIN_HEIGHT_UNITS = 0.6
_MAX_HEIGHT_RATIO = 1.5
"""The most by which the heights of two labels on a sheet differ, with their flourishes and underlines."""
_MAX_RUN_LENGTH = 14
_REFERENCE = re.compile(r"(?i)\(\s*fig.*\)|\b(?:to|from|see|of|in|on|per)\W*fig|[a-z]{4}\W+fig|figs")
"""Text that refers to another figure, such as "(FIG. 3)" or "SEE FIG. 3"."""

# Limits on the work for one sheet.
_MAX_RUNS_TRIED = 24
_MAX_LONE_WORDS_FOR_FIRST = 12
_MAX_LONE_WORDS_FOR_FURTHER = 3
_MAX_TEMPLATES = 5
_MAX_MATCHES_REFUSED = 2
_MAX_LABELS = 40


class LabelSearch:
    """Collects the labels that have one orientation on a sheet, starting from those that are known."""

    def __init__(
        self,
        components: Components,
        runs: Sequence[TextRun],
        turns: int,
        announced: Sequence[str],
        engine: OcrEngine,
    ) -> None:
        self._shape, self._turns = components.grey.shape, turns
        self._sheet = components
        if turns:
            grey, ids = np.rot90(components.grey, turns), np.rot90(components.ids, turns)
            self._sheet = replace(components, grey=grey, ids=ids, boxes=self._upright(components.boxes))
        self._runs = [
            (self._upright(run.box), prefix_likelihood(run.text))
            for run in runs
            if run.turns == turns and not _is_plain_text(run)
        ]
        self._plain_text = as_boxes(self._upright(run.box) for run in runs if _is_plain_text(run))
        self._references = [self._upright(run.box) for run in runs if _REFERENCE.search(run.text)]
        self._announced, self._engine = announced, engine
        self._labels: list[Label] = []
        self._clearest = 0.0
        self._templates: deque[Grey] = deque()
        self._templates_left = _MAX_TEMPLATES
        self._refused: list[Numbers] = []

    def run(self, known: Sequence[Label], lettering: Sequence[Grey]) -> list[Label]:
        """Return the new labels. `lettering` has pictures of the word "Fig" from the document's other sheets."""
        self._labels = [
            replace(label, box=self._upright(label.box), turns=label.turns - self._turns) for label in known
        ]
        self._templates += lettering
        self._clearest = 1.0 if known else 0.0
        for prefix in self._locate(islice((label.box for label in self._labels if not label.turns), 2)):
            if prefix.likelihood >= CLEAR_PREFIX:
                self._learn(prefix)
                break
        self._match_templates()
        self._try_words(self._likely_runs())
        # Where OCR has read every label so far, it is unlikely to have passed over one that stands alone.
        if not known or len(self._labels) > len(known):
            self._try_words(self._lone_words())
        return self._on_sheet(self._labels[len(known) :])

    def match(self, lettering: Sequence[Grey]) -> list[Label]:
        """Return only the labels that look like the `lettering`, which is quicker than `run`."""
        self._templates += lettering
        self._match_templates()
        return self._on_sheet(self._labels)

    def _on_sheet(self, labels: Sequence[Label]) -> list[Label]:
        shape = self._sheet.grey.shape
        return [
            replace(each, box=turn_boxes(each.box, shape, -self._turns), turns=self._turns) for each in labels
        ]

    @property
    def _least_prefix(self) -> float:
        """How much a word must read like "Fig" if it does not look like a known one.

        Nearly every sheet has a label, so the first needs little. The better that one reads, the better the
        others by the same hand will.
        """
        if not self._labels:
            return _MIN_FIRST_PREFIX
        return max(_MIN_FURTHER_PREFIX, _MIN_SHARE_OF_CLEAREST * self._clearest)

    def _likely_runs(self) -> list[Numbers]:
        """Return the boxes of the runs whose text has something like "Fig", the most alike first."""
        least = _MIN_FURTHER_PREFIX if self._labels else _MIN_FIRST_PREFIX
        ranked = sorted(self._runs, key=lambda each: -each[1])
        boxes = [box for box, likelihood in ranked if likelihood >= least and self._is_free(box)]
        return boxes[:_MAX_RUNS_TRIED]

    def _lone_words(self) -> list[Numbers]:
        """Return the boxes of the unread words that look most like labels."""
        read = self._sheet.empty_mask()
        for box in [*self._plain_text, *(label.box for label in self._labels)]:
            read |= share_inside(self._sheet.boxes, box) > 0.9
        words = [box for box in find_lone_words(self._sheet, read) if self._is_free(box) and self._fits(box)]
        return words[: _MAX_LONE_WORDS_FOR_FURTHER if self._labels else _MAX_LONE_WORDS_FOR_FIRST]

    def _locate(self, boxes: Iterable[Numbers]) -> Iterator[Prefix]:
        for box in boxes:
            prefix = locate_prefix(self._sheet, box, self._engine)
            if prefix and prefix.likelihood >= _MIN_FIRST_PREFIX:
                yield prefix

    def _try_words(self, boxes: Sequence[Numbers]) -> None:
        """Add the labels in some boxes, and those that look like them. The clearest are tried first."""
        doubtful = []
        for prefix in self._locate(filter(self._is_free, boxes)):
            if prefix.likelihood >= CLEAR_PREFIX:
                self._try_word(prefix)
            else:
                doubtful.append(prefix)
        for prefix in sorted(doubtful, key=lambda each: -each.likelihood):
            self._try_word(prefix)

    def _try_word(self, prefix: Prefix) -> None:
        if prefix.likelihood < self._least_prefix or not (
            self._is_free(prefix.box) and self._fits(prefix.box)
        ):
            return
        label = read_number(self._sheet, prefix.box, self._announced, self._engine)
        # "JIG 12" and "PIN 3" read much like labels, so the text must know a doubtful word's number.
        is_expected = not self._announced or any(each in self._announced for each in label.candidates[:1])
        is_clear = prefix.likelihood >= (2 * CLEAR_PREFIX if self._labels else CLEAR_PREFIX)
        if (
            label.confidence >= _MIN_NUMBER_CONFIDENCE
            and (is_expected or is_clear)
            and not is_boxed(self._sheet, label)
        ):
            self._add(label, prefix)
            self._match_templates()

    def _match_templates(self) -> None:
        """Add the labels whose "Fig" looks like a template. Each becomes a template in its turn."""
        finder = None
        while self._templates and self._templates_left:
            template = self._templates.popleft()
            self._templates_left -= 1
            finder = finder or ShapeFinder(self._sheet, len(template))
            refusals = 0
            for box, resemblance in finder.find(template):
                is_plain = resemblance < _CLOSE_RESEMBLANCE and _is_within(box, self._plain_text)
                if is_plain or not self._is_free(box) or any(overlap(box, each) for each in self._refused):
                    continue
                if not self._try_match(box, resemblance):
                    self._refused.append(box)
                    if (refusals := refusals + 1) == _MAX_MATCHES_REFUSED:
                        break

    def _try_match(self, box: Numbers, resemblance: float) -> bool:
        """Weigh how a word looks, how it reads and the number after it. Return whether it is a label."""
        prefix = read_prefix(self._sheet, fit_to_letters(self._sheet, box), self._engine)
        share = np.interp(resemblance, *zip(*_SHARE_OF_CLEAREST_BY_RESEMBLANCE.items(), strict=True))
        if prefix.likelihood < share * max(self._clearest, _MIN_FURTHER_PREFIX):
            return False
        label = read_number(self._sheet, prefix.box, self._announced, self._engine)
        is_label = label.confidence >= _MIN_NUMBER_CONFIDENCE or (
            resemblance >= _CLOSE_RESEMBLANCE and prefix.likelihood >= _MIN_FIRST_PREFIX
        )
        if is_label:
            self._add(label, prefix)
        return is_label

    def _add(self, label: Label, prefix: Prefix) -> None:
        self._labels.append(label)
        self._clearest = max(self._clearest, prefix.likelihood)
        if prefix.likelihood >= _MIN_SHARE_OF_CLEAREST * self._clearest:
            self._learn(prefix)

    def _learn(self, prefix: Prefix) -> None:
        self._templates.append(prefix_ink(self._sheet, prefix.box))

    def _is_free(self, box: Numbers) -> bool:
        taken = [*self._references, *(label.box for label in self._labels)]
        return len(self._labels) < _MAX_LABELS and not any(overlap(box, each) for each in taken)

    def _fits(self, box: Numbers) -> bool:
        """Return whether a word is large enough for a label, beside those that the sheet has."""
        least = min((label.height for label in self._labels), default=0) / _MAX_HEIGHT_RATIO
        return bool(box[3] - box[1] >= max(least, _MIN_HEIGHT_UNITS * self._sheet.unit))

    def _upright(self, boxes: Numbers) -> Numbers:
        return turn_boxes(boxes, self._shape, self._turns)


@lru_cache(maxsize=1024)
def prefix_likelihood(text: str) -> float:
    """Return how much some part of a text is like "Fig", from 0 to 1."""
    is_possible = 3 <= len(text) <= _MAX_RUN_LENGTH and not text.isdigit()
    return spot_prefix(as_lattice(Reading(text, 1.0))).likelihood if is_possible else 0.0


def _is_within(box: Numbers, others: Boxes) -> bool:
    """Return whether most of a box lies in one of the `others`."""
    sides = np.minimum(others[:, 2:], box[2:]) - np.maximum(others[:, :2], box[:2])
    return bool((np.maximum(sides, 0).prod(axis=1) > 0.6 * (box[2:] - box[:2]).prod()).any())


def _is_plain_text(run: TextRun) -> bool:
    """Return whether OCR is sure of a run, and it is no part of a label, as "ig" or a lone digit may be."""
    if min_char_confidence(run.reading) < _MIN_PLAIN_TEXT_CONFIDENCE or "fig" in run.text.lower():
        return False
    is_long = len(run.text) > 3 or (len(run.text) == 3 and run.text.isdigit())
    return is_long and (not re.search(r"\d", run.text) or prefix_likelihood(run.text) < _MIN_FIRST_PREFIX)
