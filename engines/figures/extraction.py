"""Extraction of the pictures on a PDF page, or in a file that has no pages."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from domain.documents.content import Box, ContentType, OcrName, PageKind, PageReading, Picture
from domain.figures.labels import caption_label
from engines import formats, pdf
from engines.figures.sheets import cut_sheet
from engines.ocr import load_engine


def extract_from_page(path: Path, page: PageReading, listed: Sequence[str], ocr: OcrName) -> list[Picture]:
    """Return the pictures on a page, with a drawing sheet split into its figures.

    `listed` holds the labels that the document's text announces.
    """
    pictures = pdf.cut_pictures(path, page)
    if page.kind is PageKind.DRAWING:
        pictures = [
            cut for each in pictures for cut in (cut_sheet(each, listed, ocr) if each.png else [each])
        ]
    return [_label_from_caption(picture) for picture in pictures]


def recut_sheet(
    path: Path,
    page: PageReading,
    figures: Sequence[Picture],
    samples: Sequence[tuple[Path, Box]],
    wanted: Sequence[str],
    announced: Sequence[str],
    ocr: OcrName,
) -> list[Picture] | None:
    """Cut a drawing sheet again if it has one of the `wanted` labels in the lettering of the other sheets.

    `figures` are its pictures so far. Each of the `samples` is the PNG of a figure on another sheet, with the
    box of its label. Return None unless that gives more labels.
    """
    from engines.figures.sheets.cutting import cut
    from engines.figures.sheets.labels.second_look import at_sheet_scale, may_have_label, sample_lettering
    from engines.figures.sheets.sheet import Sheet

    if len(page.pictures) != 1 or any(figure.problem for figure in figures):
        return None
    engine = load_engine(ocr)
    [picture] = pdf.cut_pictures(path, page)
    sheet = Sheet.decode(picture)
    sampled = (sample_lettering(png, box, engine) for png, box in samples)
    lettering = at_sheet_scale([each for each in sampled if each is not None], sheet)
    if not may_have_label(sheet, figures, lettering, wanted, announced, engine):
        return None
    found = cut(picture, announced, engine, lettering=lettering)
    before, after = ({each.label for each in pictures if each.label} for pictures in (figures, found))
    return found if len(after) > len(before) else None


def extract_from_file(path: Path, content_type: ContentType, charset: str | None) -> list[Picture]:
    """Return the pictures in a file that has no pages, such as a Word or HTML document."""
    return [_label_from_caption(picture) for picture in formats.read_pictures(path, content_type, charset)]


def _label_from_caption(picture: Picture) -> Picture:
    """Return the picture, labelled from its caption if it has no label yet."""
    return replace(picture, label=picture.label or caption_label(picture.caption or ""))
