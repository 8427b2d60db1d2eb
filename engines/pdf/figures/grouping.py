"""Grouping of a page's graphics, and the labels near them, into figures.

Each figure grows from one graphic, its seed, by absorbing nearby graphics and labels until it meets the body
text. Distances are in ems of the body text.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engines.layout.boxes import Boxes, Mask, Numbers, as_boxes, centred_in, enclosing_box, heights, widths
from engines.pdf.figures.graphics import Graphic, Role, find_captioned_drawings
from engines.pdf.figures.phrases import Phrases
from engines.pdf.geometry import areas, gaps, overlap_areas, padded, within

_MAX_TOUCHING_GAP_EMS = 0.6
_MAX_PART_GAP_EMS = 2.2
_MAX_MERGE_GAP_EMS = 6.0
# A negative gap is an overlap.
_OVERLAP_GAP_EMS = -0.1
# From a label to the figure so far, which includes other labels.
_MAX_LABEL_GAP_EMS = 1.2
# From a label to the figure's graphics.
_MAX_LABEL_DISTANCE_EMS = 3.5
_MARGIN_EMS = 0.3
_MIN_UNCAPTIONED_SQUARE_EMS = 30

# Limits on the work for one page.
_MAX_SEEDS = 200
_MAX_WEAK_SEEDS = 10
_MAX_GROWTH_ROUNDS = 30
_MAX_CANDIDATES_PER_ROUND = 40


class Figure(NamedTuple):
    """A figure's box, in points, and its labels."""

    box: Numbers
    labels: Mask
    """A mask of the phrases that belong to the figure."""


@dataclass
class _Draft:
    """A figure that is still growing. `members` is a mask of graphics, and `labels` a mask of phrases."""

    box: Numbers
    members: Mask
    labels: Mask
    is_drawn: bool
    """Whether the figure is line art. If not, it grew from a raster image.

    A raster absorbs less than line art does: only its callouts and the graphics that overlap it.
    """


def group_into_figures(graphics: Sequence[Graphic], phrases: Phrases) -> list[Figure]:
    """Return the figures that the graphics form, from top to bottom."""
    if not graphics:
        return []
    figures = _Grouper([*graphics, *find_captioned_drawings(graphics, phrases)], phrases).group()
    return sorted(figures, key=lambda figure: (round(figure.box[1]), figure.box[0]))


class _Grouper:
    def __init__(self, graphics: Sequence[Graphic], phrases: Phrases) -> None:
        self._boxes = as_boxes(graphic.box for graphic in graphics)
        self._roles = np.array([graphic.role for graphic in graphics])
        self._phrases, self._em = phrases, phrases.em
        self._unused = np.ones(len(graphics), dtype=bool)
        self._arrow_targets = self._find_arrow_targets()
        self._body = self._find_body()

    def group(self) -> list[Figure]:
        drafts: list[_Draft] = []
        for seed in self._seeds():
            if self._unused[seed] and self._is_figure(draft := self._grow(seed)):
                self._unused &= ~draft.members
                drafts = self._merge_into(drafts, draft)
        return [self._finish(draft) for draft in drafts]

    def _have_role(self, *roles: Role) -> Mask:
        return np.isin(self._roles, roles)

    def _find_arrow_targets(self) -> Mask:
        """Return a mask of the boxes and text boxes that an arrow touches."""
        near = np.zeros(len(self._boxes), dtype=bool)
        for arrow in self._boxes[self._have_role(Role.ARROW)][:_MAX_SEEDS]:
            near |= np.abs(gaps(self._boxes, arrow)) < _MAX_TOUCHING_GAP_EMS * self._em
        return near & self._have_role(Role.TEXT_BOX, Role.BOX)

    def _find_body(self) -> Mask:
        """Return a mask of the phrases that no figure may absorb.

        These are the body text and the text of plain tables, but not prose inside a drawing.
        """
        phrases = self._phrases
        body = phrases.body.copy()
        for table in self._boxes[self._have_role(Role.TEXT_BOX) & ~self._arrow_targets]:
            if not (within(self._boxes, table) & self._have_role(Role.DRAWING, Role.ARROW)).any():
                body |= centred_in(phrases.boxes, table)
        for drawing in self._boxes[self._have_role(Role.DRAWING) | self._arrow_targets][:_MAX_SEEDS]:
            body &= ~within(phrases.boxes, padded(drawing, 2)) | phrases.captions
        return body

    def _seeds(self) -> list[int]:
        """Return the indexes of the graphics from which a figure may grow, in the order in which to try them.

        Rasters and drawings come first, largest first. Then come arrows and, if the page has a caption, boxes
        and fragments.
        """
        order = np.argsort(-areas(self._boxes), kind="stable")
        strong = order[self._have_role(Role.RASTER, Role.DRAWING)[order]]
        weak = self._have_role(Role.ARROW)
        if self._phrases.captions.any():
            weak |= self._have_role(Role.BOX, Role.FRAGMENT)
        is_raster = self._roles[strong] == Role.RASTER
        return [
            *strong[is_raster | (np.arange(len(strong)) < _MAX_SEEDS)],
            *order[weak[order]][:_MAX_WEAK_SEEDS],
        ]

    def _grow(self, seed: int) -> _Draft:
        """Build a figure from the graphic at the index `seed`, by absorbing nearby graphics and labels."""
        members = np.arange(len(self._boxes)) == seed
        no_labels = np.zeros(len(self._body), dtype=bool)
        draft = _Draft(self._boxes[seed], members, no_labels, self._roles[seed] != Role.RASTER)
        for _ in range(_MAX_GROWTH_ROUNDS):
            graphics = self._absorb(draft, self._boxes, self._graphics_near(draft))
            draft.members |= graphics
            labels = self._absorb(draft, self._phrases.boxes, self._labels_near(draft))
            draft.labels |= labels
            if not graphics.any() and not labels.any():
                break
        return draft

    def _absorb(self, draft: _Draft, boxes: Boxes, candidates: Mask) -> Mask:
        """Extend a growing figure over as many of the candidate boxes as is allowed.

        `candidates` is a mask of `boxes`. Return a mask of the candidates that were absorbed.
        """
        if not candidates.any() or self._try_to_extend(draft, enclosing_box(boxes[candidates])):
            return candidates
        outside = np.flatnonzero(candidates & ~within(boxes, draft.box))
        nearest_first = outside[np.argsort(gaps(boxes[outside], draft.box), kind="stable")]
        for n in nearest_first[:_MAX_CANDIDATES_PER_ROUND]:
            self._try_to_extend(draft, boxes[n])
        return candidates & within(boxes, draft.box)

    def _try_to_extend(self, draft: _Draft, over: Numbers) -> bool:
        """Extend a growing figure to include the box `over`, and return whether that was done.

        The figure is left unchanged if it would cover body text, or another figure that has its own caption.
        """
        wider, body = enclosing_box(np.array([draft.box, over])), self._phrases.boxes[self._body]
        newly_covered = overlap_areas(body, wider) - overlap_areas(body, draft.box)
        if (newly_covered > 0.3 * np.minimum(areas(body), 4 * self._em**2)).any():
            return False
        if self._phrases.count_captions_under(wider) > max(self._phrases.count_captions_under(draft.box), 1):
            return False
        draft.box = wider
        return True

    def _graphics_near(self, draft: _Draft) -> Mask:
        """Return a mask of the graphics that a growing figure could absorb next."""
        candidates = self._unused & ~draft.members & (~self._have_role(Role.TEXT_BOX) | self._arrow_targets)
        distance = gaps(self._boxes, draft.box) / self._em
        # A border, a background or a page's rule extends past the figure on both sides, in x or in y.
        spans = (self._boxes[:, :2] <= draft.box[:2] + 1) & (self._boxes[:, 2:] >= draft.box[2:] - 1)
        choose = self._parts_of_drawing if draft.is_drawn else self._callouts_of_raster
        return candidates & choose(draft, distance, spans)

    def _parts_of_drawing(self, draft: _Draft, distance: Numbers, spans: Mask) -> Mask:
        """Return a mask of the graphics near a drawing, other than its background and the page's rules."""
        is_short = within(self._boxes, padded(draft.box, 2 * _MAX_PART_GAP_EMS * self._em))
        is_own_rule = is_short & (~spans.any(axis=1) | (distance < _MAX_TOUCHING_GAP_EMS))
        is_large = areas(self._boxes) > 3 * areas(draft.box[None])
        is_backdrop = spans.all(axis=1) & is_large & ~self._have_role(Role.DRAWING)
        is_near = distance < np.where(self._have_role(Role.RASTER), _MAX_TOUCHING_GAP_EMS, _MAX_PART_GAP_EMS)
        return np.asarray(is_near & (is_own_rule | ~self._have_role(Role.RULE)) & ~is_backdrop)

    def _callouts_of_raster(self, draft: _Draft, distance: Numbers, spans: Mask) -> Mask:
        """Return a mask of the graphics that annotate a raster, such as arrows and leader lines."""
        boxes = self._boxes
        must_overlap = self._have_role(Role.RASTER, Role.BOX, Role.FRAGMENT) & (not self._has_callouts(draft))
        is_near = distance < np.where(must_overlap, _OVERLAP_GAP_EMS, _MAX_TOUCHING_GAP_EMS)
        is_frame = spans.any(axis=1) & ~self._have_role(Role.DRAWING, Role.ARROW, Role.RASTER)
        # A rule that points at the raster is a leader line. One that runs alongside it is not.
        faces = (boxes[:, :2] > draft.box[:2]) & (boxes[:, 2:] < draft.box[2:])
        points_at_raster = np.where(widths(boxes) > heights(boxes), faces[:, 1], faces[:, 0])
        return np.asarray(is_near & ~is_frame & (points_at_raster | ~self._have_role(Role.RULE)))

    def _has_callouts(self, draft: _Draft) -> bool:
        """Return whether a figure that grew from a raster has graphics, such as arrows, outside it."""
        is_raster = self._have_role(Role.RASTER)
        rasters = padded(enclosing_box(self._boxes[draft.members & is_raster]), 2)
        return not within(self._boxes[draft.members & ~is_raster], rasters).all()

    def _labels_near(self, draft: _Draft) -> Mask:
        """Return a mask of the phrases that a growing figure could absorb next, as its labels."""
        phrases, drawn = self._phrases, enclosing_box(self._boxes[draft.members])
        candidates = ~self._body & ~draft.labels
        if not draft.is_drawn and not self._has_callouts(draft):
            return candidates & self._labels_of_raster(drawn)
        is_near = gaps(phrases.boxes, draft.box) < _MAX_LABEL_GAP_EMS * np.maximum(phrases.ems, self._em)
        # A block of text that continues out of reach is not a label, though one of its lines is near.
        is_far = gaps(phrases.boxes, drawn) > _MAX_LABEL_DISTANCE_EMS * self._em
        is_inside = centred_in(phrases.boxes, drawn)
        in_distant_block = np.isin(phrases.stack_ids, phrases.stack_ids[is_far]) & ~is_inside
        return np.asarray(candidates & is_near & ~in_distant_block)

    def _labels_of_raster(self, raster: Numbers) -> Mask:
        """Return a mask of the phrases that label a raster image which has no leader lines.

        Small text on the raster counts. Short phrases around it count only if they are on two or more sides,
        one of them the left or the right. A small raster has no labels.
        """
        phrases, boxes = self._phrases, self._phrases.boxes
        is_label = (
            ~self._body & (phrases.ems < 1.4 * self._em) & ((raster[2:] - raster[:2]).min() > 7 * self._em)
        )
        is_over = is_label & centred_in(boxes, raster)
        is_beside = (
            is_label
            & ~is_over
            & (gaps(boxes, raster) < _MAX_LABEL_GAP_EMS * self._em)
            & (widths(boxes) < 8 * self._em)
        )
        # The columns are: left of, above, right of and below the raster.
        is_outside = np.hstack([boxes[:, 2:] < raster[:2] + 2, boxes[:, :2] > raster[2:] - 2])
        sides = is_outside[is_beside].any(axis=0)
        is_surrounded = sides.sum() >= 2 and (sides[0] or sides[2])
        return np.asarray(is_over | is_beside if is_surrounded else is_over)

    def _is_figure(self, draft: _Draft) -> bool:
        """Return whether a fully grown group of graphics qualifies as a figure.

        A raster always does. Line art must be large enough. If it has no caption it must be larger, lie
        outside the page's header and footer, and include a drawing or boxes that arrows link.
        """
        if not draft.is_drawn:
            return True
        roles, drawn = self._roles[draft.members], enclosing_box(self._boxes[draft.members])
        shorter, longer = np.sort(drawn[2:] - drawn[:2]) / self._em
        if self._phrases.count_captions_under(draft.box):
            return bool(shorter > 1.5 and longer > 4 and (Role.DRAWING in roles or len(roles) > 1))
        # A drawing at the top or bottom of the page is a logo in its header or footer.
        in_margin = drawn[3] < 0.14 * self._phrases.height or drawn[1] > 0.88 * self._phrases.height
        is_linked = (draft.members & self._arrow_targets).sum() >= 2
        return bool(
            (Role.DRAWING in roles or is_linked)
            and not in_margin
            and shorter > 2
            and shorter * longer > _MIN_UNCAPTIONED_SQUARE_EMS
        )

    def _merge_into(self, drafts: list[_Draft], new: _Draft) -> list[_Draft]:
        """Add `new` to the figures found so far, merging it with any that are parts of the same figure.

        Return the resulting list. Two pieces of line art may merge across a wide gap, if no body text lies
        between them. A raster merges only with what it overlaps.
        """
        for old in drafts:
            reach = _MAX_MERGE_GAP_EMS if old.is_drawn and new.is_drawn else _OVERLAP_GAP_EMS
            if gaps(old.box[None], new.box)[0] < reach * self._em and self._try_to_extend(new, old.box):
                new.members |= old.members
                new.labels |= old.labels
                new.is_drawn |= old.is_drawn
                return self._merge_into([draft for draft in drafts if draft is not old], new)
        return [*drafts, new]

    def _finish(self, draft: _Draft) -> Figure:
        rasters = self._boxes[draft.members & self._have_role(Role.RASTER)]
        if len(rasters) and within(draft.box[None], padded(enclosing_box(rasters), 2))[0]:
            # Add no margin, so that the raster can be rendered pixel for pixel.
            return Figure(enclosing_box(rasters), draft.labels)
        inside = ~self._body & centred_in(self._phrases.boxes, draft.box)
        return Figure(padded(draft.box, _MARGIN_EMS * self._em), draft.labels | inside)
