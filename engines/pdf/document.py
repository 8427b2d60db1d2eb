# mypy: allow-untyped-calls
"""Opens a PDF, and notices the damage that MuPDF would pass over in silence."""

import mmap
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import pymupdf

from domain.errors import BadInput, Locked

pymupdf.TOOLS.mupdf_display_errors(False)
pymupdf.TOOLS.mupdf_display_warnings(False)

_FAILURES = (RuntimeError, ValueError, pymupdf.mupdf.FzErrorBase)
_FRESH_COPY = "Download or export it again, and upload the new copy."
_REFERENCE = re.compile(r"(?<![\d.])(\d+) \d+ R\b")
_OBJECT_START = re.compile(rb"\d \d+ obj")
# Of MuPDF's many warnings, those after which part of the page is missing.
_LOSS = re.compile(
    r"zlib error|premature end|truncated|read error|cannot (load|find) (object|image|xobject)|not a stream"
    r"|jpeg error|jpx|jbig2.*(error|fail)|cannot decode|page may not be correct|unknown image|overly large",
    re.IGNORECASE,
)


class Damaged(Exception):
    """Part of a page could not be decoded."""


@contextmanager
def open_pdf(path: Path) -> Iterator[pymupdf.Document]:
    try:
        document = pymupdf.open(path, filetype="pdf")
    except pymupdf.FileNotFoundError:
        raise FileNotFoundError(path) from None
    except _FAILURES as error:
        raise _broken(path) from error
    with document:
        if not document.is_pdf:
            raise BadInput("is not a PDF", "Export it as a PDF, and upload that.")
        if document.needs_pass:
            raise Locked
        yield document


def plain_texts(path: Path, indexes: range) -> Iterator[str]:
    """Yield each page's text layer in the order that it is drawn, which keeps a watermark on its own line."""
    with open_pdf(path) as document:
        for index in indexes:
            with suppress(*_FAILURES):  # Reading the page has already reported it.
                yield document[index].get_text()


def check_whole(document: pymupdf.Document, path: Path) -> int:
    """The number of pages, once it is known that none has been lost."""
    try:
        count = int(document.page_count)
        for index in range(count):
            document.page_xref(index)
        lost = document.is_repaired and (not count or _misses_objects(document))
    except _FAILURES as error:
        raise _broken(path) from error
    if lost or _ends_inside_object(path):
        raise _broken(path)
    if not count:
        raise BadInput("has no pages", _FRESH_COPY)
    return count


@contextmanager
def strictly() -> Iterator[None]:
    """Raises `Damaged` if MuPDF fails, or carries on past something that it could not decode."""
    # A cached image would not warn again, and a result would depend on what had been read before it.
    pymupdf.TOOLS.store_shrink(100)
    pymupdf.TOOLS.mupdf_warnings(reset=True)
    try:
        yield
    except _FAILURES as error:
        raise Damaged(str(error)) from error
    for warning in pymupdf.TOOLS.mupdf_warnings(reset=True).splitlines():
        if _LOSS.search(warning):
            raise Damaged(warning)


def _broken(path: Path) -> BadInput:
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - 1024, 0))
        finished = b"%%EOF" in file.read()
    if finished:
        return BadInput("is a damaged PDF", _FRESH_COPY)
    return BadInput("is truncated: the PDF stops before its end", _FRESH_COPY)


def _ends_inside_object(path: Path) -> bool:
    """A cut through the closing index loses nothing, since the index can be rebuilt. Any other cut does."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        end = max(data.rfind(b"endobj"), data.rfind(b"%%EOF"), 0)
        tail = data[end : end + 1024]
    return bool(_OBJECT_START.search(tail)) and b"/XRef" not in tail


def _misses_objects(document: pymupdf.Document) -> bool:
    """Whether anything that the pages refer to, however indirectly, is absent."""
    _, tree = document.xref_get_key(document.pdf_catalog(), "Pages")
    waiting = [int(number) for number in _REFERENCE.findall(tree)]
    seen = set(waiting)
    while waiting:
        number = waiting.pop()
        if not 0 < number < document.xref_length():
            return True
        source = document.xref_object(number, compressed=True)
        if source == "null":
            return True
        found = {int(other) for other in _REFERENCE.findall(source)} - seen
        seen |= found
        waiting += found
    return not seen
