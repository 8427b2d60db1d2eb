"""Extracts the files that are embedded in a PDF, and reports those that cannot be read."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from domain.documents.content import ContentType
from domain.documents.notices import UNREAD_FILE, Notice, NoticeKind
from domain.errors import BadInput
from engines import formats, pdf


class Limits(NamedTuple):
    """The most files to extract, the most bytes in all, and the most bytes in one file."""

    files: int
    total_bytes: int
    file_bytes: int


def extract(path: Path, folder: Path, limits: Limits) -> tuple[pdf.Attachments, list[Notice]]:
    """Write a PDF's embedded files to `folder`. Return them, and a notice for each that cannot be read."""
    found = pdf.extract_attachments(
        path, folder, max_files=limits.files, max_bytes=limits.total_bytes, max_file_bytes=limits.file_bytes
    )
    return found, list(_notices(found))


def _notices(found: pdf.Attachments) -> Iterator[Notice]:
    for file in found.files:
        if file.problem:
            yield Notice(NoticeKind.UNREAD, f"{UNREAD_FILE} {file.name} {file.problem}.", file.page)
        elif file.path and (fault := _fault_in(file.path)):
            yield Notice(NoticeKind.UNREAD, f"{UNREAD_FILE} {fault.about(file.name)}", file.page)
    if found.left_out:
        message = f"Embedded files past the limit on their number were not read: {found.left_out:,}."
        yield Notice(NoticeKind.UNREAD, message)
    if found.is_portfolio and not found.files and not found.left_out:
        yield Notice(NoticeKind.UNREAD, "It is a PDF portfolio, but no files were found in it.")


def _fault_in(path: Path) -> BadInput | None:
    """Return why a file cannot be opened, such as its format or a password, or None if it can."""
    try:
        if formats.detect(path) is ContentType.PDF:
            pdf.count_pages(path)
    except BadInput as fault:
        return fault
    return None
