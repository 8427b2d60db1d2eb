# mypy: allow-untyped-calls
"""Chooses the benchmarks' inputs from a folder of PDFs, by general rules rather than by a fixed list."""

import random
import re
from collections.abc import Iterator
from pathlib import Path

import pymupdf

from domain.documents.content import ReadMethod
from engines.pdf import read_pages


def _documents(folder: Path) -> Iterator[pymupdf.Document]:
    opened = (pymupdf.open(path) for path in sorted(folder.glob("*.pdf")))
    return (each for each in opened if not each.needs_pass)


def _is_scan(page: pymupdf.Page) -> bool:
    return any(
        pymupdf.Rect(each["bbox"]).get_area() > 0.6 * page.rect.get_area() for each in page.get_image_info()
    )


def scanned_patents(folder: Path, pages: int) -> dict[str, bytes]:
    """Return scanned US utility patents without their text layers, by number, to a total of about `pages`.

    Each has 10 to 30 pages, and the shortest are taken first.
    """
    chosen: dict[str, bytes] = {}
    fitting = (each for each in _documents(folder) if 10 <= len(each) <= 30 and all(map(_is_scan, each)))
    for document in sorted(fitting, key=len):
        if number := re.match(r"us\d{7,8}(?!\d)", Path(document.name).name.lower()):
            for page in document:
                page.add_redact_annot(page.mediabox, fill=())
                page.apply_redactions(images=0, graphics=0)
            pages -= len(document) * (number[0] not in chosen)
            chosen[number[0]] = document.tobytes(garbage=1)
        if pages <= 0:
            break
    return chosen


def born_digital(folder: Path) -> list[Path]:
    """Return the folder's PDFs in which no page needs OCR."""
    typeset = (each for each in _documents(folder) if not any(map(_is_scan, each)))
    read = ((Path(each.name), read_pages(Path(each.name), 1, len(each))) for each in typeset)
    return [path for path, pages in read if all(page.method is not ReadMethod.OCR for page in pages)]


class Prose:
    """A source of random passages and queries, drawn from the sentences of the folder's PDFs."""

    def __init__(self, folder: Path) -> None:
        text = " ".join(" ".join(page.get_text().split()) for each in _documents(folder) for page in each)
        self._sentences = sorted(set(re.findall(r"(?<=\. )[A-Z][a-z ,\d-]{60,300}\.", text)))
        self._rng = random.Random(1)

    def passage(self, sentences: int = 7) -> str:
        return " ".join(self._rng.sample(self._sentences, sentences))

    def queries(self, count: int) -> list[str]:
        return [" ".join(self.passage(1).split()[:10]) for _ in range(count)]
