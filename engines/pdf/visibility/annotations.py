# mypy: allow-untyped-calls
"""A page's annotations, which are taken off the page so that they never become its text or its figures.

An annotation that hides part of the page stays, without any words of its own, so that it goes on hiding it.
"""

from dataclasses import dataclass, field

import cv2
import numpy as np
import pymupdf
from pymupdf import mupdf

from domain.documents.content import Line
from domain.text.normalisation import normalise
from engines.layout.boxes import Boxes, Mask, as_boxes
from engines.layout.legends import find_in_lines, find_in_watermark
from engines.layout.stamps import find_bates, is_court_header, looks_like_stamp
from engines.pdf.content.glyphs import read_lines
from engines.pdf.content.rules import is_displayed, marked_areas
from engines.pdf.content.text_layer import TextLayer, as_text_layer
from engines.pdf.geometry import areas, overlap_areas, padded
from engines.pdf.objects import look_up, text_of
from engines.pdf.visibility.drawn_text import skeleton
from engines.pdf.visibility.redactions import is_redaction_label
from engines.pdf.visibility.selective import Region
from engines.pdf.visibility.watermarks import distinct_watermarks

# These kinds print words on the page.
_LETTERED = {"FreeText", "Stamp", "Watermark", "Redact"}
_SHAPES = {"Square", "Circle", "Polygon", "PolyLine", "Line", "Ink", "Highlight"}
_PENDING_REDACTION = "Marked for redaction, but the redaction was never applied."

_MIN_COVER_THICKNESS_POINTS = 4
# A stamp or a text box hides the page if this share of its largest solid part's box is opaque.
_MIN_COVER_SOLIDITY = 0.85
_MAX_OPAQUE_DIFFERENCE = 40
# A pen hides the page where it inks this share of a square of this side.
_MIN_SCRIBBLE_INK_SHARE = 0.6
_SCRIBBLE_SIDE_POINTS = 7
_MIN_COVERED_WORD_SHARE = 0.25
_MAX_DARK_LEVEL = 70
_MAX_SIDE_PIXELS = 600
_MAX_COMMENT_CHARS = 10_000
_MAX_AUTHOR_CHARS = 200


@dataclass(frozen=True)
class Comment:
    """An annotation's words, and the areas of the page that it is attached to."""

    text: str
    author: str | None
    areas: Boxes


@dataclass
class Additions:
    """What a page's annotations say."""

    comments: list[Comment] = field(default_factory=list)
    stamps: list[Line] = field(default_factory=list)
    """Bates numbers and court headers."""
    watermarks: list[str] = field(default_factory=list)
    has_covered_words: bool = False
    """Whether one annotation hides words that another prints. They are in none of the lists."""


def take_off_annotations(page: pymupdf.Page, *, keep_strikeouts: bool) -> Additions:
    """Stop a page's annotations from being drawn, while this page object lives, and return what they say."""
    additions = Additions()
    shown = [
        (annotation, kind, _find_cover(page, annotation) if kind in _LETTERED | _SHAPES else None)
        for annotation in _list_annotations(page)
        if (kind := text_of(look_up(mupdf.pdf_annot_obj(annotation.this), "Subtype"))) != "Popup"
        and is_displayed(annotation)
    ]
    covers = as_boxes(cover[0][:] if cover else (0, 0, 0, 0) for _, _, cover in shown)
    for n, (annotation, kind, cover) in enumerate(shown):
        printed, is_covered = list[Line](), False
        if kind in _LETTERED:
            layer = _read_appearance(page, annotation)
            covered = _are_covered(layer.boxes, covers[n + 1 :])
            printed, is_covered = layer.select(~covered).stamp_lines(), bool(covered.any())
            additions.has_covered_words |= is_covered
        words = " ".join(line.text for line in printed)
        is_redaction = cover is not None and (cover[1] or is_redaction_label(words))
        # The comment on a black box often repeats the words under it.
        if not is_redaction and (printed or not is_covered):
            _record(page, annotation, kind, printed, additions, is_covered)
        if cover and kind in _LETTERED:
            _replace_with_box(page, annotation, cover[0], is_redaction)
        elif not cover and not (keep_strikeouts and kind == "StrikeOut"):
            mupdf.pdf_set_annot_hidden_for_editing(annotation.this, 1)
    return additions


def _list_annotations(page: pymupdf.Page) -> list[pymupdf.Annot]:
    """Return the annotations but for links and fields. `Page.annots` takes quadratic time, and skips some."""
    annotations, annotation = [], page.first_annot
    while annotation:
        annotations.append(annotation)
        annotation = annotation.next
    return annotations


def _are_covered(words: Boxes, covers: Boxes) -> Mask:
    """Return a mask of the words' boxes that one of the covers hides, wholly or in part."""
    overlaps = np.array([overlap_areas(covers, word).max(initial=0) for word in words])
    return np.asarray(overlaps > _MIN_COVERED_WORD_SHARE * areas(words))


def _record(
    page: pymupdf.Page,
    annotation: pymupdf.Annot,
    kind: str,
    printed: list[Line],
    additions: Additions,
    is_covered: bool,
) -> None:
    """Add an annotation to the comments, the stamps or the watermarks.

    If it `is_covered` in part, only the `printed` words are taken, since its contents repeat the others.
    """
    source, texts = mupdf.pdf_annot_obj(annotation.this), [line.text for line in printed]
    contents = "" if is_covered else text_of(look_up(source, "Contents"))[:_MAX_COMMENT_CHARS]
    name = text_of(look_up(source, "Name")) if kind == "Stamp" and not texts else ""
    if kind in _LETTERED:
        stamps = [
            it
            for it in printed
            if is_court_header(it.text) or (find_bates(it.text) and looks_like_stamp(it.text))
        ]
        additions.stamps += stamps
        shown = texts or contents.splitlines() or [name.removeprefix("SB")]
        if kind == "Watermark":
            additions.watermarks += distinct_watermarks([shown])
        elif (
            legend := find_in_watermark(" ".join(shown))
            if kind == "Stamp"
            else find_in_lines([" ".join(shown), *shown])
        ):
            additions.watermarks.append(legend)
        if kind == "Watermark" or (stamps and all(map(looks_like_stamp, texts))):
            return
    words = " ".join(texts)
    said = (
        contents
        if contents and (kind == "FreeText" or skeleton(words) == skeleton(contents))
        else f"{words} {contents}"
    )
    if kind == "Redact":
        said = _PENDING_REDACTION
    if said := normalise(" ".join(said.split())):
        author = normalise(" ".join(text_of(look_up(source, "T")).split()))[:_MAX_AUTHOR_CHARS]
        marked = marked_areas(page, annotation)
        additions.comments.append(
            Comment(said, author or None, padded(marked, 12 if kind == "Caret" else 0, 0))
        )


def _read_appearance(page: pymupdf.Page, annotation: pymupdf.Annot) -> TextLayer:
    """Return the words that an annotation prints."""
    text = mupdf.FzStextPage(mupdf.FzRect(mupdf.FzRect.Fixed_INFINITE))
    device = mupdf.fz_new_stext_device(text, mupdf.FzStextOptions(0))
    mupdf.pdf_run_annot(annotation.this, device, mupdf.FzMatrix(*page.derotation_matrix[:]), mupdf.FzCookie())
    mupdf.fz_close_device(device)
    return as_text_layer(page, read_lines(page, pymupdf.TextPage(text)))


def _find_cover(page: pymupdf.Page, annotation: pymupdf.Annot) -> tuple[pymupdf.Rect, bool] | None:
    """Return the box of the largest area that an annotation hides, and whether it is dark, or else None.

    The annotation is drawn on white paper and on black. It is opaque where the two pictures agree.
    """
    box = (annotation.rect * page.rotation_matrix) & page.rect
    if box.is_empty:
        return None
    region = Region.around(page, as_boxes([box]), min(2, _MAX_SIDE_PIXELS / max(box.width, box.height)))

    def run(device: mupdf.FzDevice) -> None:
        mupdf.pdf_run_annot(annotation.this, device, mupdf.FzMatrix(), mupdf.FzCookie())

    on_white = region.draw(run)
    is_opaque = cv2.absdiff(on_white, region.draw(run, paper=0)).max(axis=2) < _MAX_OPAQUE_DIFFERENCE
    if annotation.type[1] == "Ink":
        window = max(round(_SCRIBBLE_SIDE_POINTS * region.scale), 2)
        inked = cv2.blur(is_opaque.astype(np.float32), (window, window), borderType=cv2.BORDER_CONSTANT)
        is_opaque |= inked > _MIN_SCRIBBLE_INK_SHARE
    side = max(round(_MIN_COVER_THICKNESS_POINTS * region.scale), 2)
    solid = cv2.morphologyEx(is_opaque.view(np.uint8), cv2.MORPH_OPEN, np.ones((side, side), np.uint8))
    count, _, stats, _ = cv2.connectedComponentsWithStats(solid)
    if count < 2:
        return None
    x, y, width, height, area = stats[1 + stats[1:, cv2.CC_STAT_AREA].argmax()].tolist()
    is_lettered = annotation.type[1] in _LETTERED
    # The strokes of a large letter are solid too, but they are a small part of the stamp.
    if is_lettered and (area < _MIN_COVER_SOLIDITY * width * height or 2 * area < is_opaque.sum()):
        return None
    is_dark = np.median(on_white.max(axis=2)[solid > 0]) < _MAX_DARK_LEVEL
    return pymupdf.Rect(*region.to_points(as_boxes([(x, y, x + width, y + height)]))[0]), bool(is_dark)


def _replace_with_box(
    page: pymupdf.Page, annotation: pymupdf.Annot, box: pymupdf.Rect, is_black: bool
) -> None:
    """Replace an annotation's appearance with a black or white box."""
    whole = annotation.rect
    # An appearance is stretched over its annotation's rectangle, with the y axis pointing up.
    part = (box * page.derotation_matrix) * whole.torect(pymupdf.Rect(0, 0, 1, 1))
    content = f"{int(not is_black)} g {part.x0:.5f} {1 - part.y1:.5f} {part.width:.5f} {part.height:.5f} re f"
    document, source = mupdf.pdf_specifics(page.parent.this), mupdf.pdf_annot_obj(annotation.this)
    form = mupdf.pdf_new_xobject(
        document,
        mupdf.FzRect(0, 0, 1, 1),
        mupdf.FzMatrix(),
        mupdf.PdfObj(),
        mupdf.fz_new_buffer_from_copied_data(content.encode()),
    )
    # Erasing a scan's stamps deletes any Redact annotations, and the text boxes that touch a stamp.
    source.pdf_dict_puts("Subtype", mupdf.pdf_new_name("Square"))
    source.pdf_dict_dels("AP")
    source.pdf_dict_putp("AP/N", form)
