"""Compares two pictures step by step, and turns what differs into their similarity."""

from collections.abc import Sequence

import cv2
import numpy as np

from domain.documents.content import Box, Line, OcrName
from domain.figures.comparison import ASK_AT, LINK_AT, Comparison, Difference, Medium
from engines.figures.artwork import Artwork, load_artwork
from engines.figures.comparing.alignment import align, distortion
from engines.figures.comparing.findings import Findings, gathered
from engines.figures.comparing.pair import Pair, Side, lay_together, shared_medium
from engines.figures.comparing.strokes import compare_strokes
from engines.figures.comparing.tones import compare_tones
from engines.figures.comparing.vocabulary import says_something_else
from engines.figures.comparing.writing import Reader, Wording
from engines.figures.label_ends import with_tight_labels
from engines.figures.planes import Matrix, Rect, placing
from engines.figures.specimen import Specimen
from engines.figures.unmarked import without_label_at, without_outlying_label
from engines.ocr import OcrEngine, load_engine
from engines.ocr.scattered import read_scattered

# Similarity by the share of the drawing that the two do not have in common, once something differs.
_UNSHARED = (0, 0.25, 1)
_SIMILARITY = (LINK_AT - 0.01, ASK_AT, 0)
_HOPELESS = 0.6
_ON_ONE_TEMPLATE = ASK_AT - 0.1
# Beyond this, a circle has become an ellipse.
_MOST_STRETCH = 1.12
_MOST_QUOTED = 3
_MOST_LABEL_PLACES = 4


def compare_specimens(specimen: Specimen, other_specimen: Specimen, ocr: OcrName) -> Comparison:
    engine = load_engine(ocr)
    whole = [with_tight_labels(load_artwork(each), engine) for each in (specimen, other_specimen)]
    one, other = (without_outlying_label(each, engine) for each in whole)
    comparison = _compare(one, other, engine)
    # Each may have lost another label, or another part of one, and yet they may agree with nothing left out.
    if ASK_AT <= comparison.similarity < LINK_AT and (one is not whole[0] or other is not whole[1]):
        as_they_are = _compare(whole[0], whole[1], engine)
        if as_they_are.similarity >= LINK_AT:
            return as_they_are
    if comparison.similarity < LINK_AT and 0 < len(comparison.differences) <= _MOST_LABEL_PLACES:
        bare, other_bare = _without_labels(one, other, comparison.differences, engine)
        if bare is not one or other_bare is not other:
            return _compare(bare, other_bare, engine)
    return comparison


def _compare(one: Artwork, other: Artwork, engine: OcrEngine) -> Comparison:
    if (fit := align(one, other)) is None:
        return Comparison(0.0, shared_medium(one, other))
    pair = lay_together(one, other, fit.matrix)
    findings = compare_strokes(pair) if pair.medium is Medium.INK else compare_tones(pair)
    reader = Reader(pair, engine)
    if changed := reader.changes(findings):
        places = [group.place for group, _ in gathered(changed, pair.one.view.shape, pair.extent // 60)]
        similarity = _similarity_despite(places, pair, findings, engine)
        quoted = _MOST_QUOTED if similarity >= ASK_AT else 0
        changes = [*map(reader.wording, places[:quoted]), *(Wording(p, None, None) for p in places[quoted:])]
    elif change := reader.first_rewording(findings):
        similarity, changes = _SIMILARITY[0], [change]
    elif distortion(fit.matrix) > _MOST_STRETCH or one.is_coloured != other.is_coloured:
        similarity, changes = _SIMILARITY[0], []
    else:
        similarity, changes = 1 - 0.8 * (1 - LINK_AT) * findings.noise, []
    differences = tuple(
        Difference(pair.one.box(place), pair.other.box(place), text, other_text)
        for place, text, other_text in changes
    )
    return Comparison(round(similarity, 3), pair.medium, _in_fractions(fit.matrix, one, other), differences)


def _similarity_despite(places: list[Rect], pair: Pair, findings: Findings, engine: OcrEngine) -> float:
    """The drawing and its words are judged apart, since a translation keeps only the one."""
    unshared = _unshared(findings)
    if unshared > _HOPELESS or (unshared < _UNSHARED[1] / 10 and len(places) <= _MOST_LABEL_PLACES):
        return float(np.interp(unshared, _UNSHARED, _SIMILARITY))
    lines = [_lines_of(side, engine) for side in pair.sides]
    writing = [side.place(line.box) for side, own in zip(pair.sides, lines, strict=True) for line in own]
    similarity = float(np.interp(min(unshared, _unshared(findings, writing)), _UNSHARED, _SIMILARITY))
    return min(similarity, _ON_ONE_TEMPLATE) if says_something_else(*lines) else similarity


def _unshared(findings: Findings, leaving_out: Sequence[Rect] = ()) -> float:
    """What is left counts as at least a third of the whole, or a table would be known by its rules alone."""
    counted = findings.content.copy()
    for place in leaving_out:
        counted[place.slices] = 0
    total, left = cv2.countNonZero(findings.content), cv2.countNonZero(counted)
    return (cv2.countNonZero(findings.unshared & counted) + max(total / 3 - left, 0)) / max(
        left, total / 3, 1
    )


def _lines_of(side: Side, engine: OcrEngine) -> Sequence[Line]:
    known = side.artwork.specimen.lines
    return read_scattered(~side.artwork.shade.pixels, engine) if known is None else known


def _without_labels(
    one: Artwork, other: Artwork, differences: Sequence[Difference], engine: OcrEngine
) -> tuple[Artwork, Artwork]:
    """The search ends at the first difference that is no label, since the two differ in any case."""
    for difference in differences:
        one = without_label_at(one, Rect.of(difference.box, one.pixels), engine)
        other = without_label_at(other, Rect.of(difference.other_box, other.pixels), engine)
        if not (_is_on_label(difference.box, one) or _is_on_label(difference.other_box, other)):
            break
    return one, other


def _is_on_label(box: Box, artwork: Artwork) -> bool:
    return any(Rect(*label).meets(Rect(*box)) for label in artwork.specimen.label_boxes)


def _in_fractions(matrix: Matrix, one: Artwork, other: Artwork) -> tuple[float, ...]:
    to_fractions = placing(1 / other.whole.width, 1 / other.whole.height)
    return tuple(
        (to_fractions @ matrix @ placing(one.whole.width, one.whole.height))[:2].round(6).ravel().tolist()
    )
