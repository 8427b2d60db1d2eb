"""Reading PDFs. The libraries load on first use, so that naming these functions costs nothing."""

from pathlib import Path

from domain.content import OcrName, PageReading, Picture

__all__ = ["count_pages", "cut_pictures", "read_pages"]


def count_pages(path: Path) -> int:
    """Raises `BadInput` for a file that is locked, cut short, damaged or without pages."""
    from engines.pdf.document import check_whole, open_pdf

    with open_pdf(path) as document:
        return check_whole(document, path)


def read_pages(path: Path, first: int, last: int, ocr: OcrName = OcrName.RAPIDOCR) -> list[PageReading]:
    """Pages `first` to `last`, counted from 1. Each is read alone, so any split gives the same results."""
    from engines.pdf.document import open_pdf
    from engines.pdf.pages.reader import read_page

    with open_pdf(path) as document:
        if not 1 <= first <= last <= document.page_count:
            raise ValueError(f"No pages {first} to {last} among {document.page_count}")
        return [read_page(document, number, ocr) for number in range(first, last + 1)]


def cut_pictures(path: Path, page: PageReading) -> list[Picture]:
    """One picture for each of `page.pictures`, in the same order."""
    from engines.pdf.document import open_pdf
    from engines.pdf.pictures.cropping import cut_all

    with open_pdf(path) as document:
        return cut_all(document, page)
