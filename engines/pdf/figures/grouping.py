"""Gathers the marks on a page, and the labels near them, into whole figures. Distances are in ems."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engines.layout.boxes import Boxes, Mask, Numbers, as_boxes, centred_in, heights, hull, widths
from engines.pdf.figures.graphics import Mark, Role, vouched_for
from engines.pdf.figures.phrases import Phrases
from engines.pdf.geometry import gaps, overlaps, padded, sizes, within

_TOUCH = 0.6
_NEAR = 2.2
_FAR = 6.0
_LABEL_STEP = 1.2
_LABEL_REACH = 3.5
_MARGIN = 0.3
_MOST_SEEDS = 200
_MOST_ROUNDS = 30
_MOST_TRIED = 40


class Figure(NamedTuple):
    box: Numbers
    labels: Mask
    """Which phrases are its own."""


@dataclass
class _Draft:
    box: Numbers
    members: Mask
    labels: Mask
    is_drawn: bool
    """Or else a raster, which only callouts can add to."""


def find_figures(marks: Sequence[Mark], phrases: Phrases) -> list[Figure]:
    """From top to bottom."""
    figures = _Gatherer([*marks, *vouched_for(marks, phrases)], phrases).figures() if marks else []
    return sorted(figures, key=lambda figure: (round(figure.box[1]), figure.box[0]))


class _Gatherer:
    def __init__(self, marks: Sequence[Mark], phrases: Phrases) -> None:
        self._boxes = as_boxes(mark.box for mark in marks)
        self._roles = np.array([mark.role for mark in marks])
        self._phrases, self._em = phrases, phrases.em
        self._free = np.ones(len(marks), dtype=bool)
        self._pointed_at = self._find_pointed_at()
        self._body = self._find_body()

    def figures(self) -> list[Figure]:
        drafts: list[_Draft] = []
        for seed in self._seeds():
            if self._free[seed] and self._is_figure(draft := self._grow(seed)):
                self._free &= ~draft.members
                drafts = self._merged(drafts, draft)
        return [self._finish(draft) for draft in drafts]

    def _are(self, *roles: Role) -> Mask:
        return np.isin(self._roles, roles)

    def _find_pointed_at(self) -> Mask:
        near = np.zeros(len(self._boxes), dtype=bool)
        for arrow in self._boxes[self._are(Role.ARROW)][:_MOST_SEEDS]:
            near |= np.abs(gaps(self._boxes, arrow)) < _TOUCH * self._em
        return near & self._are(Role.TEXT, Role.BOX)

    def _find_body(self) -> Mask:
        """The phrases that no figure may take."""
        phrases = self._phrases
        body = phrases.body.copy()
        for table in self._boxes[self._are(Role.TEXT) & ~self._pointed_at]:
            if not (within(self._boxes, table) & self._are(Role.DRAWING, Role.ARROW)).any():
                body |= centred_in(phrases.boxes, table)
        for drawing in self._boxes[self._are(Role.DRAWING) | self._pointed_at][:_MOST_SEEDS]:
            body &= ~within(phrases.boxes, padded(drawing, 2)) | phrases.captions
        return body

    def _seeds(self) -> list[int]:
        """The largest first. An arrow or a box starts a figure only where nothing surer has."""
        order = np.argsort(-sizes(self._boxes), kind="stable")
        sure = order[self._are(Role.RASTER, Role.DRAWING)[order]]
        doubtful = self._are(Role.ARROW)
        if self._phrases.captions.any():
            doubtful |= self._are(Role.BOX, Role.PART)
        is_raster = self._roles[sure] == Role.RASTER
        return [*sure[is_raster | (np.arange(len(sure)) < _MOST_SEEDS)], *order[doubtful[order]][:10]]

    def _grow(self, seed: int) -> _Draft:
        members = np.arange(len(self._boxes)) == seed
        no_labels = np.zeros(len(self._body), dtype=bool)
        draft = _Draft(self._boxes[seed], members, no_labels, self._roles[seed] != Role.RASTER)
        for _ in range(_MOST_ROUNDS):
            marks = self._take(draft, self._boxes, self._marks_near(draft))
            draft.members |= marks
            labels = self._take(draft, self._phrases.boxes, self._labels_near(draft))
            draft.labels |= labels
            if not marks.any() and not labels.any():
                break
        return draft

    def _take(self, draft: _Draft, boxes: Boxes, offered: Mask) -> Mask:
        """Widens the draft over as many as it can."""
        if not offered.any() or self._widen(draft, hull(boxes[offered])):
            return offered
        outside = np.flatnonzero(offered & ~within(boxes, draft.box))
        for n in outside[np.argsort(gaps(boxes[outside], draft.box), kind="stable")][:_MOST_TRIED]:
            self._widen(draft, boxes[n])
        return offered & within(boxes, draft.box)

    def _widen(self, draft: _Draft, over: Numbers) -> bool:
        """Not if that would take in some of the body, or a neighbour with a caption of its own."""
        wider, body = hull(np.array([draft.box, over])), self._phrases.boxes[self._body]
        if (
            overlaps(body, wider) - overlaps(body, draft.box) > 0.3 * np.minimum(sizes(body), 4 * self._em**2)
        ).any():
            return False
        if self._phrases.captions_under(wider) > max(self._phrases.captions_under(draft.box), 1):
            return False
        draft.box = wider
        return True

    def _marks_near(self, draft: _Draft) -> Mask:
        offered = self._free & ~draft.members & (~self._are(Role.TEXT) | self._pointed_at)
        distance = gaps(self._boxes, draft.box) / self._em
        # A border, a panel or a page's rule runs past the figure on both sides, across or down.
        spans = (self._boxes[:, :2] <= draft.box[:2] + 1) & (self._boxes[:, 2:] >= draft.box[2:] - 1)
        choose = self._parts_of_drawing if draft.is_drawn else self._callouts_of_raster
        return offered & choose(draft, distance, spans)

    def _parts_of_drawing(self, draft: _Draft, distance: Numbers, spans: Mask) -> Mask:
        is_short = within(self._boxes, padded(draft.box, 2 * _NEAR * self._em))
        is_own_rule = is_short & (~spans.any(axis=1) | (distance < _TOUCH))
        is_large = sizes(self._boxes) > 3 * sizes(draft.box[None])
        is_backdrop = spans.all(axis=1) & is_large & ~self._are(Role.DRAWING)
        is_near = distance < np.where(self._are(Role.RASTER), _TOUCH, _NEAR)
        return np.asarray(is_near & (is_own_rule | ~self._are(Role.RULE)) & ~is_backdrop)

    def _callouts_of_raster(self, draft: _Draft, distance: Numbers, spans: Mask) -> Mask:
        boxes = self._boxes
        must_overlap = self._are(Role.RASTER, Role.BOX, Role.PART) & (not self._has_callouts(draft))
        is_near = distance < np.where(must_overlap, -0.1, _TOUCH)
        is_frame = spans.any(axis=1) & ~self._are(Role.DRAWING, Role.ARROW, Role.RASTER)
        # A rule that points at the picture is a leader. One that runs along it is not.
        faces = (boxes[:, :2] > draft.box[:2]) & (boxes[:, 2:] < draft.box[2:])
        aims = np.where(widths(boxes) > heights(boxes), faces[:, 1], faces[:, 0])
        return np.asarray(is_near & ~is_frame & (aims | ~self._are(Role.RULE)))

    def _has_callouts(self, draft: _Draft) -> bool:
        """Whether something that is drawn reaches out from the rasters."""
        is_raster = self._are(Role.RASTER)
        rasters = padded(hull(self._boxes[draft.members & is_raster]), 2)
        return not within(self._boxes[draft.members & ~is_raster], rasters).all()

    def _labels_near(self, draft: _Draft) -> Mask:
        phrases, drawn = self._phrases, hull(self._boxes[draft.members])
        offered = ~self._body & ~draft.labels
        if not draft.is_drawn and not self._has_callouts(draft):
            return offered & self._bare_callouts(drawn)
        is_near = gaps(phrases.boxes, draft.box) < _LABEL_STEP * np.maximum(phrases.ems, self._em)
        # A block of writing that runs on out of reach is something else, which happens to stand near.
        is_far = gaps(phrases.boxes, drawn) > _LABEL_REACH * self._em
        strays = np.isin(phrases.stacks, phrases.stacks[is_far]) & ~centred_in(phrases.boxes, drawn)
        return np.asarray(offered & is_near & ~strays)

    def _bare_callouts(self, raster: Numbers) -> Mask:
        """Small writing on a picture, and short labels on more than one side of it."""
        phrases, boxes = self._phrases, self._phrases.boxes
        is_label = (
            ~self._body & (phrases.ems < 1.4 * self._em) & ((raster[2:] - raster[:2]).min() > 7 * self._em)
        )
        is_over = is_label & centred_in(boxes, raster)
        is_beside = (
            is_label
            & ~is_over
            & (gaps(boxes, raster) < _LABEL_STEP * self._em)
            & (widths(boxes) < 8 * self._em)
        )
        sides = np.hstack([boxes[:, 2:] < raster[:2] + 2, boxes[:, :2] > raster[2:] - 2])[is_beside].any(
            axis=0
        )
        is_ringed = sides.sum() >= 2 and (sides[0] or sides[2])
        return np.asarray(is_over | is_beside if is_ringed else is_over)

    def _is_figure(self, draft: _Draft) -> bool:
        if not draft.is_drawn:
            return True
        roles, drawn = self._roles[draft.members], hull(self._boxes[draft.members])
        shorter, longer = np.sort(drawn[2:] - drawn[:2]) / self._em
        if self._phrases.captions_under(draft.box):
            return bool(shorter > 1.5 and longer > 4 and (Role.DRAWING in roles or len(roles) > 1))
        # A drawn emblem at the head or the foot of the page is its furniture.
        in_margin = drawn[3] < 0.14 * self._phrases.height or drawn[1] > 0.88 * self._phrases.height
        is_linked = (draft.members & self._pointed_at).sum() >= 2
        return bool(
            (Role.DRAWING in roles or is_linked) and not in_margin and shorter > 2 and shorter * longer > 30
        )

    def _merged(self, drafts: list[_Draft], new: _Draft) -> list[_Draft]:
        """The parts of a drawing may stand well apart, if nothing else comes between them."""
        for old in drafts:
            reach = _FAR if old.is_drawn and new.is_drawn else -0.1
            if gaps(old.box[None], new.box)[0] < reach * self._em and self._widen(new, old.box):
                new.members |= old.members
                new.labels |= old.labels
                new.is_drawn |= old.is_drawn
                return self._merged([draft for draft in drafts if draft is not old], new)
        return [*drafts, new]

    def _finish(self, draft: _Draft) -> Figure:
        rasters = self._boxes[draft.members & self._are(Role.RASTER)]
        if len(rasters) and within(draft.box[None], padded(hull(rasters), 2))[0]:
            # With no margin, a raster keeps its own pixels.
            return Figure(hull(rasters), draft.labels)
        inside = ~self._body & centred_in(self._phrases.boxes, draft.box)
        return Figure(padded(draft.box, _MARGIN * self._em), draft.labels | inside)
