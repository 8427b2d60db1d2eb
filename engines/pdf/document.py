# mypy: allow-untyped-calls
"""Opening of PDFs, and detection of the damage that MuPDF would silently work around."""

import mmap
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import pymupdf

from domain.errors import BadInput, PasswordRequired

pymupdf.TOOLS.mupdf_display_errors(False)
pymupdf.TOOLS.mupdf_display_warnings(False)

_MUPDF_ERRORS = (RuntimeError, ValueError, pymupdf.mupdf.FzErrorBase)
_FRESH_COPY_ADVICE = "Download or export it again, and upload the new copy."
_REFERENCE = re.compile(r"(?<![\d.])(\d+) \d+ R\b")
_OBJECT_START = re.compile(rb"\d \d+ obj")
# The MuPDF warnings which mean that part of the page is missing.
_CONTENT_LOSS_WARNING = re.compile(
    r"zlib error|premature end|truncated|read error|cannot (load|find) (object|image|xobject)|not a stream"
    r"|jpeg error|jpx|jbig2.*(error|fail)|cannot decode|page may not be correct|unknown image|overly large",
    re.IGNORECASE,
)


class DamagedPage(Exception):
    """An error raised when part of a page cannot be decoded."""


@contextmanager
def open_pdf(path: Path) -> Iterator[pymupdf.Document]:
    """Open a PDF. Raise `PasswordRequired` if it is locked, and `BadInput` if it is not a readable PDF."""
    try:
        document = pymupdf.open(path, filetype="pdf")
    except pymupdf.FileNotFoundError:
        raise FileNotFoundError(path) from None
    except _MUPDF_ERRORS as error:
        raise _damaged_file_error(path) from error
    with document:
        if not document.is_pdf:
            raise BadInput("is not a PDF", "Export it as a PDF, and upload that.")
        if document.needs_pass:
            raise PasswordRequired
        yield document


def read_plain_texts(path: Path, indexes: range) -> Iterator[str]:
    """Yield the text layer of each page in `indexes`, counted from 0. Unreadable pages are skipped.

    The text is in the order in which the PDF draws it, which keeps a watermark on a line of its own.
    """
    with open_pdf(path) as document:
        for index in indexes:
            with suppress(*_MUPDF_ERRORS):  # `read_page` has already reported a damaged page.
                yield document[index].get_text()


def check_and_count_pages(document: pymupdf.Document, path: Path) -> int:
    """Return the number of pages. Raise `BadInput` if there are none, or if any content is missing."""
    try:
        count = int(document.page_count)
        for index in range(count):
            document.page_xref(index)
        lost = document.is_repaired and (not count or _has_missing_objects(document))
    except _MUPDF_ERRORS as error:
        raise _damaged_file_error(path) from error
    if lost or _ends_inside_object(path):
        raise _damaged_file_error(path)
    if not count:
        raise BadInput("has no pages", _FRESH_COPY_ADVICE)
    return count


@contextmanager
def detect_damage() -> Iterator[None]:
    """Raise `DamagedPage` if, within the block, MuPDF fails or skips something that it cannot decode."""
    # Empty the cache. A cached image does not warn again, so results would depend on what was read earlier.
    pymupdf.TOOLS.store_shrink(100)
    pymupdf.TOOLS.mupdf_warnings(reset=True)
    try:
        yield
    except _MUPDF_ERRORS as error:
        raise DamagedPage(str(error)) from error
    for warning in pymupdf.TOOLS.mupdf_warnings(reset=True).splitlines():
        if _CONTENT_LOSS_WARNING.search(warning):
            raise DamagedPage(warning)


@contextmanager
def overlook_damage() -> Iterator[list[str]]:
    """Keep what MuPDF skips within the block from `detect_damage`, until it is next decoded.

    The list that is yielded holds the warnings of damage, once the block has ended.
    """
    pymupdf.mupdf.fz_flush_warnings()
    warnings = pymupdf.JM_mupdf_warnings_store
    count = len(warnings)
    damage: list[str] = []
    yield damage
    pymupdf.mupdf.fz_flush_warnings()
    damage += filter(_CONTENT_LOSS_WARNING.search, warnings[count:])
    if damage:
        del warnings[count:]
        pymupdf.TOOLS.store_shrink(100)


def _damaged_file_error(path: Path) -> BadInput:
    """Return the error for an unreadable file, which says whether it is truncated or otherwise damaged."""
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - 1024, 0))
        has_end_marker = b"%%EOF" in file.read()
    if has_end_marker:
        return BadInput("is a damaged PDF", _FRESH_COPY_ADVICE)
    return BadInput("is truncated: the PDF stops before its end", _FRESH_COPY_ADVICE)


def _ends_inside_object(path: Path) -> bool:
    """Return whether the file is cut off in the middle of an object.

    A cut through the final cross-reference stream does not count, because MuPDF can rebuild that.
    """
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        end = max(data.rfind(b"endobj"), data.rfind(b"%%EOF"), 0)
        tail = data[end : end + 1024]
    return bool(_OBJECT_START.search(tail)) and b"/XRef" not in tail


def _has_missing_objects(document: pymupdf.Document) -> bool:
    """Return whether any object that the page tree refers to, directly or indirectly, is absent."""
    _, tree = document.xref_get_key(document.pdf_catalog(), "Pages")
    pending = [int(number) for number in _REFERENCE.findall(tree)]
    seen = set(pending)
    while pending:
        number = pending.pop()
        if not 0 < number < document.xref_length():
            return True
        source = document.xref_object(number, compressed=True)
        if source == "null":
            return True
        found = {int(other) for other in _REFERENCE.findall(source)} - seen
        seen |= found
        pending += found
    return not seen
