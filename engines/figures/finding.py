"""Finds the figures of a page, or of a file that has no pages."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from domain.documents.content import ContentType, OcrName, PageKind, PageReading, Picture
from domain.figures.labels import label_of
from engines import formats, pdf
from engines.figures.sheets import cut_sheet


def on_page(path: Path, page: PageReading, listed: Sequence[str], ocr: OcrName) -> list[Picture]:
    """`listed` has the labels in the document's own list of figures."""
    pictures = pdf.cut_pictures(path, page)
    if page.kind is PageKind.DRAWING:
        pictures = [
            cut for each in pictures for cut in (cut_sheet(each, listed, ocr) if each.png else [each])
        ]
    return [_labelled(picture) for picture in pictures]


def in_file(path: Path, content_type: ContentType, charset: str | None) -> list[Picture]:
    return [_labelled(picture) for picture in formats.read_pictures(path, content_type, charset)]


def _labelled(picture: Picture) -> Picture:
    return replace(picture, label=picture.label or label_of(picture.caption or ""))
