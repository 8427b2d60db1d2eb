"""The steps of comparing two pictures, and the similarity score that results."""

from collections.abc import Sequence

import cv2
import numpy as np

from domain.documents.content import Box, Line, OcrName
from domain.figures.comparison import (
    MIN_LINK_SIMILARITY,
    MIN_REVIEW_SIMILARITY,
    Comparison,
    Difference,
    Medium,
)
from engines.figures.artwork import Artwork, load_artwork
from engines.figures.comparing.alignment import Fit, align, anisotropy
from engines.figures.comparing.findings import Findings, group_spots
from engines.figures.comparing.label_marks import find_marks_in_labels
from engines.figures.comparing.pair import Pair, Side, shared_medium, superimpose
from engines.figures.comparing.relettering import erase_relettering
from engines.figures.comparing.strokes import compare_strokes
from engines.figures.comparing.text_changes import PairReader, TextChange
from engines.figures.comparing.tones import compare_tones
from engines.figures.comparing.vocabulary import has_different_words
from engines.figures.label_tightening import tighten_label_boxes
from engines.figures.pixels import Matrix, Rect, scale_and_shift
from engines.figures.specimen import Specimen
from engines.figures.unmarked_labels import erase_label_at, erase_outlying_label
from engines.ocr import OcrEngine, load_engine
from engines.ocr.scattered import read_scattered

# Once something differs, similarity is interpolated on this curve from the share of unshared content.
_CURVE_UNSHARED_SHARES = (0, 0.25, 1)
_CURVE_SIMILARITIES = (MIN_LINK_SIMILARITY - 0.01, MIN_REVIEW_SIMILARITY, 0)
_MAX_UNSHARED_SHARE_TO_READ = 0.6
"""The share of content found in only one picture, above which the score is computed without OCR."""
_MAX_TEMPLATE_SIMILARITY = MIN_REVIEW_SIMILARITY - 0.1
"""The highest similarity of two figures that have the same layout but different words."""
_MAX_ANISOTROPY = 1.12
"""The largest ratio between an alignment's stretch in one direction and in another.

Beyond it, a circle has visibly become an ellipse, which counts as a change.
"""
_MAX_QUOTED_DIFFERENCES = 3
_MAX_LABEL_DIFFERENCES = 4
"""The most differing regions that a changed figure label could account for."""


def compare_specimens(specimen: Specimen, other_specimen: Specimen, ocr: OcrName) -> Comparison:
    """Compare two pictures, ignoring their figure labels.

    If they differ in only a few places, those are searched for a label whose position was not known. If one
    is found, it is erased and the pictures are compared again.
    """
    engine = load_engine(ocr)
    one, other = (
        erase_outlying_label(tighten_label_boxes(load_artwork(each), engine), engine)
        for each in (specimen, other_specimen)
    )
    comparison = _compare(one, other, engine)
    if (
        comparison.similarity < MIN_LINK_SIMILARITY
        and 0 < len(comparison.differences) <= _MAX_LABEL_DIFFERENCES
    ):
        unlabelled, other_unlabelled = _erase_labels_at(one, other, comparison.differences, engine)
        if unlabelled is not one or other_unlabelled is not other:
            return _compare(unlabelled, other_unlabelled, engine)
    return comparison


def _compare(one: Artwork, other: Artwork, engine: OcrEngine) -> Comparison:
    """Align two artworks, find where they differ, and score their similarity."""
    if (fit := align(one, other)) is None:
        return Comparison(0.0, shared_medium(one, other))
    pair, findings = _find_differences(one, other, fit, engine)
    reader = PairReader(pair, engine)
    if changed := [*reader.confirm_changes(findings), *find_marks_in_labels(pair)]:
        regions = [
            group.region for group, _ in group_spots(changed, pair.one.view.shape, pair.longer_side // 60)
        ]
        similarity = _score_differences(regions, pair, findings, engine)
        quoted = _MAX_QUOTED_DIFFERENCES if similarity >= MIN_REVIEW_SIMILARITY else 0
        changes = [
            *map(reader.read_change, regions[:quoted]),
            *(TextChange(region, None, None) for region in regions[quoted:]),
        ]
    elif change := reader.find_text_change(findings):
        similarity, changes = _CURVE_SIMILARITIES[0], [change]
    elif anisotropy(fit.matrix) > _MAX_ANISOTROPY or one.is_coloured != other.is_coloured:
        similarity, changes = _CURVE_SIMILARITIES[0], []
    else:
        similarity, changes = 1 - 0.8 * (1 - MIN_LINK_SIMILARITY) * findings.noise, []
    differences = tuple(
        Difference(pair.one.to_picture(region), pair.other.to_picture(region), text, other_text)
        for region, text, other_text in changes
    )
    return Comparison(round(similarity, 3), pair.medium, _to_fractions(fit.matrix, one, other), differences)


def _find_differences(one: Artwork, other: Artwork, fit: Fit, engine: OcrEngine) -> tuple[Pair, Findings]:
    """Superimpose two artworks and find where they differ, other than in how the same words are lettered."""
    pair = superimpose(one, other, fit)
    if pair.medium is not Medium.INK:
        return pair, compare_tones(pair)
    findings = compare_strokes(pair)
    changes = findings.changes + findings.small_changes
    if _unshared_share(findings) < _CURVE_UNSHARED_SHARES[1] and (
        rest := erase_relettering(pair, changes, engine)
    ):
        pair = superimpose(*rest, fit)
        return pair, compare_strokes(pair)
    return pair, findings


def _score_differences(regions: list[Rect], pair: Pair, findings: Findings, engine: OcrEngine) -> float:
    """Return the similarity of two pictures that differ in the given regions.

    The drawing and its words are judged separately, since a translation keeps the drawing and changes the
    words.
    """
    unshared = _unshared_share(findings)
    if unshared > _MAX_UNSHARED_SHARE_TO_READ or (
        unshared < _CURVE_UNSHARED_SHARES[1] / 10 and len(regions) <= _MAX_LABEL_DIFFERENCES
    ):
        return float(np.interp(unshared, _CURVE_UNSHARED_SHARES, _CURVE_SIMILARITIES))
    lines = [_read_lines(side, engine) for side in pair.sides]
    text_regions = [
        side.to_view(line.box) for side, own in zip(pair.sides, lines, strict=True) for line in own
    ]
    unshared = min(unshared, _unshared_share(findings, text_regions))
    similarity = float(np.interp(unshared, _CURVE_UNSHARED_SHARES, _CURVE_SIMILARITIES))
    return min(similarity, _MAX_TEMPLATE_SIMILARITY) if has_different_words(*lines) else similarity


def _unshared_share(findings: Findings, excluded: Sequence[Rect] = ()) -> float:
    """Return the share of the content, outside the excluded regions, that only one picture has.

    If the exclusions leave less than a third of the content, the amount that is missing from that third
    counts as unshared. Otherwise any two tables with the same grid would match once their text is excluded.
    """
    counted = findings.content.copy()
    for region in excluded:
        counted[region.slices] = 0
    total, remaining = cv2.countNonZero(findings.content), cv2.countNonZero(counted)
    shortfall = max(total / 3 - remaining, 0)
    return (cv2.countNonZero(findings.unshared & counted) + shortfall) / max(remaining, total / 3, 1)


def _read_lines(side: Side, engine: OcrEngine) -> Sequence[Line]:
    """Return a picture's lines of text, by OCR if they are not already known."""
    known = side.artwork.specimen.lines
    return read_scattered(~side.artwork.darkness.pixels, engine) if known is None else known


def _erase_labels_at(
    one: Artwork, other: Artwork, differences: Sequence[Difference], engine: OcrEngine
) -> tuple[Artwork, Artwork]:
    """Search each difference for a figure label, and return both artworks with any that is found erased.

    The search ends at the first difference that is not a label, since the pictures then differ in any case.
    """
    for difference in differences:
        one = erase_label_at(one, Rect.of(difference.box, one.pixels), engine)
        other = erase_label_at(other, Rect.of(difference.other_box, other.pixels), engine)
        if not (_is_on_label(difference.box, one) or _is_on_label(difference.other_box, other)):
            break
    return one, other


def _is_on_label(box: Box, artwork: Artwork) -> bool:
    return any(Rect(*label).meets(Rect(*box)) for label in artwork.specimen.label_boxes)


def _to_fractions(matrix: Matrix, one: Artwork, other: Artwork) -> tuple[float, ...]:
    """Return the six coefficients of a transform, converted from pixels to fractions of each picture."""
    to_fractions = scale_and_shift(1 / other.whole.width, 1 / other.whole.height)
    from_fractions = scale_and_shift(one.whole.width, one.whole.height)
    return tuple((to_fractions @ matrix @ from_fractions)[:2].round(6).ravel().tolist())
