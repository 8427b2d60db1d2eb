"""Extraction of text and pictures from PDFs, both typeset (born-digital) and scanned.

Start at the functions here. They import their libraries on first use, so importing them is cheap.

- `pages` reads a page's text and locates its figures, using `content`, `figures` and `engines.ocr`.
- `visibility` tells what a reader sees on a page from what the file hides, or adds on top.
- `pictures` renders those figures, and finds their captions.
- `document` opens a file and detects damage, and `geometry` compares boxes.
- `attachments` extracts embedded files, as the types in `attached`, and `xfa` reads an XFA form's data.
  `objects` reads the PDF's raw objects for both.
- `conversion` converts picture files and encrypted PDFs to plain PDFs.
- `rendering` draws a page for display.
"""

from pathlib import Path

from domain.documents.content import OcrName, PageReading, Picture
from domain.errors import BadInput
from engines.pdf.attached import Attachment, Attachments

__all__ = [
    "Attachment",
    "Attachments",
    "count_pages",
    "cut_pictures",
    "extract_attachments",
    "has_attachments",
    "read_pages",
]


def count_pages(path: Path) -> int:
    """Return the number of pages. Raise `BadInput` if the file is locked, truncated, damaged or empty."""
    from engines.pdf.document import check_and_count_pages, open_pdf

    with open_pdf(path) as document:
        return check_and_count_pages(document, path)


def read_pages(path: Path, first: int, last: int, ocr: OcrName = OcrName.RAPIDOCR) -> list[PageReading]:
    """Read pages `first` to `last` inclusive, counted from 1.

    Each page is read independently, so the results do not depend on how a document is split into ranges.
    """
    from engines.pdf.document import open_pdf
    from engines.pdf.pages.reader import read_page
    from engines.pdf.xfa import add_form, read_xfa

    with open_pdf(path) as document:
        if not 1 <= first <= last <= document.page_count:
            raise ValueError(f"No pages {first} to {last} among {document.page_count}")
        try:
            form = read_xfa(document) if first == 1 else None
            pages = [read_page(document, number, ocr) for number in range(first, last + 1)]
        except IndexError as error:
            # MuPDF repairs a file when it first meets a broken object, and the repair can lose pages.
            if document.page_count >= last:
                raise
            raise BadInput(
                "is a damaged PDF", "Download or export it again, and upload the new copy."
            ) from error
        return [add_form(page, form) if form and page.number == 1 else page for page in pages]


def cut_pictures(path: Path, page: PageReading) -> list[Picture]:
    """Render a picture for each box in `page.pictures`, in the same order."""
    from engines.pdf.document import open_pdf
    from engines.pdf.pictures.cropping import crop_pictures

    with open_pdf(path) as document:
        return crop_pictures(document, page)


def has_attachments(path: Path) -> bool:
    """Return whether a PDF is a portfolio or has embedded files, without decoding any."""
    from engines.pdf.attachments import has_embedded_files
    from engines.pdf.document import open_pdf

    with open_pdf(path) as document:
        return has_embedded_files(document)


def extract_attachments(
    path: Path, folder: Path, *, max_files: int, max_bytes: int, max_file_bytes: int
) -> Attachments:
    """Write a PDF's embedded files to `folder`, which must exist. Report each that cannot be extracted.

    No more than `max_bytes` are decoded in all, counting those of files that turn out damaged or too large.
    """
    from engines.pdf.attachments import write_attachments
    from engines.pdf.document import open_pdf

    with open_pdf(path) as document:
        return write_attachments(document, folder, max_files, max_bytes, max_file_bytes)
