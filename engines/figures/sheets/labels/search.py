"""The search for the labels that OCR did not spell out, by how they read and by how they look."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from engines.figures.sheets.components import Components
from engines.figures.sheets.geometry import share_inside, turn_boxes
from engines.figures.sheets.labels.ink import fit_to_letters, prefix_ink
from engines.figures.sheets.labels.label import Label, is_boxed, overlap
from engines.figures.sheets.labels.lettered import (
    CLEAR_PREFIX,
    Prefix,
    locate_prefix,
    read_number,
    read_prefix,
)
from engines.figures.sheets.labels.lone_words import find_lone_words, without_last_characters
from engines.figures.sheets.labels.sheet_text import MIN_PREFIX, SheetText
from engines.figures.sheets.labels.templates import MIN_RESEMBLANCE, ShapeFinder
from engines.figures.sheets.text_runs import TextRun
from engines.layout.boxes import Numbers
from engines.ocr import OcrEngine
from engines.ocr.pixels import Grey

_MIN_FURTHER_PREFIX = 0.03
"""The least likelihood that a word is "Fig", on a sheet that has a label already."""
_MIN_SHARE_OF_CLEAREST = 0.15
"""How well a further "Fig" must read, as a share of how well the sheet's clearest does."""
_CLOSE_RESEMBLANCE = 0.75
_SHARE_OF_CLEAREST_BY_RESEMBLANCE = {MIN_RESEMBLANCE: 0.1, 0.6: 0.04, _CLOSE_RESEMBLANCE: 0.015, 0.85: 0.002}
"""The same, for a word that looks like a known "Fig": the more it does, the worse it may read."""
_RECURRENCE = 0.65
"""The resemblance from which an illegible word counts as recurring."""
_MIN_TRUST_IF_RECURRING = 0.5
_MIN_NUMBER_CONFIDENCE = 0.3
_MIN_EXPECTED_CONFIDENCE = 0.45
_MIN_HEIGHT_UNITS = 0.6
_MAX_HEIGHT_RATIO = 1.5
"""The most by which the heights of two labels on a sheet differ, with their flourishes and underlines."""

# Limits on the work for one sheet.
_MAX_RUNS_TRIED = 24
_MAX_LONE_WORDS_FOR_FIRST = 12
_MAX_LONE_WORDS_FOR_FURTHER = 3
_MAX_SHAPES_TRIED = 3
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
        self._text = SheetText(runs, turns, self._upright)
        self._announced, self._engine = announced, engine
        self._labels: list[Label] = []
        self._clearest = 0.0
        self._templates: deque[Grey] = deque()
        self._templates_left = _MAX_TEMPLATES
        self._refused: list[Numbers] = []

    def run(self, known: Sequence[Label], lettering: Sequence[Grey]) -> list[Label]:
        """Return the new labels. `lettering` has pictures of the word "Fig" from other sheets."""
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
        likely = self._text.like_prefix(_MIN_FURTHER_PREFIX if known else MIN_PREFIX)
        doubtful = self._try_clear_words(likely[:_MAX_RUNS_TRIED])
        # Where OCR has read every label so far, it is unlikely to have passed over one that stands alone.
        words = self._lone_words() if not known or len(self._labels) > len(known) else []
        doubtful += self._try_clear_words(words)
        for prefix in sorted(doubtful, key=lambda each: -each.likelihood):
            self._try_word(prefix)
        for box in words[:_MAX_SHAPES_TRIED]:
            if not self._labels:
                self._try_recurring(box)
        # If no word clearly reads "Fig", the document's other evidence must vouch for the labels.
        trust = np.clip(self._clearest / CLEAR_PREFIX, _MIN_TRUST_IF_RECURRING * (len(self._labels) > 1), 1)
        found = self._on_sheet(self._labels[len(known) :])
        return [replace(label, confidence=round(label.confidence * float(trust), 3)) for label in found]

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
            return MIN_PREFIX
        return max(_MIN_FURTHER_PREFIX, _MIN_SHARE_OF_CLEAREST * self._clearest)

    def _lone_words(self) -> list[Numbers]:
        """Return the boxes of the unread words that look most like labels."""
        read = self._sheet.empty_mask()
        for box in [*self._text.plain, *(label.box for label in self._labels)]:
            read |= share_inside(self._sheet.boxes, box) > 0.9
        words = [box for box in find_lone_words(self._sheet, read) if self._is_free(box) and self._fits(box)]
        return words[: _MAX_LONE_WORDS_FOR_FURTHER if self._labels else _MAX_LONE_WORDS_FOR_FIRST]

    def _locate(self, boxes: Iterable[Numbers]) -> Iterator[Prefix]:
        for box in boxes:
            prefix = locate_prefix(self._sheet, box, self._engine)
            if prefix and prefix.likelihood >= MIN_PREFIX:
                yield prefix

    def _try_clear_words(self, boxes: Sequence[Numbers]) -> list[Prefix]:
        """Add the labels in some boxes that clearly start with "Fig", and return the words that may."""
        doubtful = []
        for prefix in self._locate(filter(self._is_free, boxes)):
            if prefix.likelihood >= CLEAR_PREFIX:
                self._try_word(prefix)
            else:
                doubtful.append(prefix)
        return doubtful

    def _try_word(self, prefix: Prefix) -> None:
        """Add a word that reads like "Fig" as a label if its number bears that out, then its lookalikes."""
        is_possible = self._is_free(prefix.box) and self._fits(prefix.box)
        if not is_possible or prefix.likelihood < self._least_prefix:
            return
        label = read_number(self._sheet, prefix.box, self._announced, self._engine)
        # "JIG 12" and "PIN 3" read much like labels, so a doubtful word needs a number that the text knows.
        is_clear = prefix.likelihood >= (2 * CLEAR_PREFIX if self._labels else CLEAR_PREFIX)
        is_borne_out = label.confidence >= _MIN_NUMBER_CONFIDENCE if is_clear else self._is_expected(label)
        if not is_borne_out or is_boxed(self._sheet, label):
            return
        self._add(label, prefix)
        self._match_templates()

    def _try_recurring(self, box: Numbers) -> None:
        """Take an illegible word for "Fig" if it recurs, with another announced number after it each time."""
        word = without_last_characters(self._sheet, box)
        if word is None or not self._announced:
            return
        template = prefix_ink(self._sheet, word)
        matches = ShapeFinder(self._sheet, len(template)).find(template)
        places = [
            fit_to_letters(self._sheet, each.box) for each in matches if each.resemblance >= _RECURRENCE
        ]
        if len(places) < 2:
            return
        read = (read_number(self._sheet, each, self._announced, self._engine) for each in places)
        labels = [each for each in read if self._is_expected(each) and not is_boxed(self._sheet, each)]
        if len({each.candidates[0] for each in labels}) == len(labels) > len(places) / 2 and len(labels) > 1:
            self._labels = labels

    def _is_expected(self, label: Label) -> bool:
        """Return whether a label's number is legible, is announced, and is not on the sheet already."""
        if label.confidence < _MIN_EXPECTED_CONFIDENCE:
            return False
        is_new = all(label.candidates[:1] != other.candidates[:1] for other in self._labels)
        return is_new and (not self._announced or label.candidates[0] in self._announced)

    def _match_templates(self) -> None:
        """Add the labels whose "Fig" looks like a template. Each becomes a template in its turn."""
        finder = None
        while self._templates and self._templates_left:
            template = self._templates.popleft()
            self._templates_left -= 1
            finder = finder or ShapeFinder(self._sheet, len(template))
            refusals = 0
            for box, resemblance in finder.find(template):
                is_plain = resemblance < _CLOSE_RESEMBLANCE and self._text.is_plain(box)
                if is_plain or not self._is_free(box) or any(overlap(box, each) for each in self._refused):
                    continue
                if not self._try_match(box, resemblance):
                    self._refused.append(box)
                    if (refusals := refusals + 1) == _MAX_MATCHES_REFUSED:
                        break

    def _try_match(self, box: Numbers, resemblance: float) -> bool:
        """Weigh how a word looks, how it reads and the number after it. Return whether it is a label."""
        prefix = read_prefix(self._sheet, fit_to_letters(self._sheet, box), self._engine)
        resemblances, shares = zip(*_SHARE_OF_CLEAREST_BY_RESEMBLANCE.items(), strict=True)
        share = np.interp(resemblance, resemblances, shares)
        if prefix.likelihood < share * max(self._clearest, _MIN_FURTHER_PREFIX):
            return False
        label = read_number(self._sheet, prefix.box, self._announced, self._engine)
        if resemblance >= _CLOSE_RESEMBLANCE and prefix.likelihood >= MIN_PREFIX:
            is_label = True
        else:
            is_known = not self._announced or any(each in self._announced for each in label.candidates)
            is_clear = prefix.likelihood >= 2 * CLEAR_PREFIX
            is_label = label.confidence >= _MIN_NUMBER_CONFIDENCE and (is_known or is_clear)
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
        is_taken = self._text.is_reference(box) or any(overlap(box, label.box) for label in self._labels)
        return not is_taken and len(self._labels) < _MAX_LABELS

    def _fits(self, box: Numbers) -> bool:
        """Return whether a word is large enough for a label, beside those that the sheet has."""
        least = min((label.height for label in self._labels), default=0) / _MAX_HEIGHT_RATIO
        return bool(box[3] - box[1] >= max(least, _MIN_HEIGHT_UNITS * self._sheet.unit))

    def _upright(self, boxes: Numbers) -> Numbers:
        return turn_boxes(boxes, self._shape, self._turns)
