"""Extraction of the pictures on a PDF page, or in a file that has no pages."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from domain.documents.content import ContentType, OcrName, PageKind, PageReading, Picture
from domain.figures.labels import caption_label
from engines import formats, pdf
from engines.figures.sheets import cut_sheet


def extract_from_page(path: Path, page: PageReading, listed: Sequence[str], ocr: OcrName) -> list[Picture]:
    """Return the pictures on a page, with a drawing sheet split into its figures.

    `listed` holds the labels in the document's own list of figures.
    """
    pictures = pdf.cut_pictures(path, page)
    if page.kind is PageKind.DRAWING:
        pictures = [
            cut for each in pictures for cut in (cut_sheet(each, listed, ocr) if each.png else [each])
        ]
    return [_label_from_caption(picture) for picture in pictures]


def extract_from_file(path: Path, content_type: ContentType, charset: str | None) -> list[Picture]:
    """Return the pictures in a file that has no pages, such as a Word or HTML document."""
    return [_label_from_caption(picture) for picture in formats.read_pictures(path, content_type, charset)]


def _label_from_caption(picture: Picture) -> Picture:
    """Return the picture, labelled from its caption if it has no label yet."""
    return replace(picture, label=picture.label or caption_label(picture.caption or ""))
