# mypy: allow-untyped-calls
"""Extraction of the files that are embedded in a PDF, such as the exhibits in a portfolio."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import pymupdf
from pymupdf import mupdf

from domain.text.normalisation import clean_filename
from engines.pdf.attached import Attachment, Attachments
from engines.pdf.document import DamagedPage, detect_damage
from engines.pdf.objects import (
    PdfObject,
    StreamTooLarge,
    catalog_of,
    decode_stream,
    items_of,
    look_up,
    text_of,
)

_MAX_TREE_NODES = 10_000
_MAX_LISTED_FILES = 10_000
_NAME_KEYS = ("UF", "F", "Unix", "Mac", "DOS")
# A portfolio puts the number of a file's folder before its name: <3>Exhibit A.pdf.
_FOLDER_NUMBER = re.compile(r"^<\d+>")
# Distiller's settings, Acrobat's search index, a portfolio's viewer, and LaTeX's aids to accessibility.
_PRODUCER_FILE = re.compile(
    r".*\.(joboptions|pdx|idx|nav|swf)|(mathml|tag-AFfile)-?\d+\.(xml|tex)|latex-[\w-]+\.(css|html)",
    re.IGNORECASE,
)


class _EmbeddedFile(NamedTuple):
    name: str
    stream: PdfObject
    page: int | None


def has_embedded_files(document: pymupdf.Document) -> bool:
    """Return whether `write_attachments` would report anything. No stream is decoded."""
    try:
        with detect_damage():
            return _is_portfolio(document) or next(_find_files(document), None) is not None
    except DamagedPage:
        return True


def write_attachments(
    document: pymupdf.Document, folder: Path, max_files: int, max_bytes: int, max_file_bytes: int
) -> Attachments:
    """Write the first `max_files` embedded files to `folder`, and report those that were not written."""
    found: list[_EmbeddedFile] = []
    is_portfolio, is_complete = False, True
    try:
        with detect_damage():
            is_portfolio = _is_portfolio(document)
            found.extend(_find_files(document))
    except DamagedPage:
        is_complete = False
    files, bytes_left = [], max_bytes
    for number, file in enumerate(found[:max_files], start=1):
        attachment = Attachment(file.name, page=file.page)
        path, limit = folder / f"attachment-{number}", min(max_file_bytes, bytes_left)
        size, problem = _write_stream(file.stream, path, limit)
        if size > limit:
            problem = (
                f"is larger than {max_file_bytes:,} bytes"
                if limit == max_file_bytes
                else f"is past the limit of {max_bytes:,} bytes for all embedded files"
            )
        # A file that fails has cost as much to decode as one that is kept.
        bytes_left = max(bytes_left - size, 0)
        if problem:
            path.unlink(missing_ok=True)
        files.append(
            replace(attachment, problem=problem) if problem else replace(attachment, path=path, size=size)
        )
    if not is_complete:
        problem = "cannot be listed in full, because the PDF's list of them is damaged or too long"
        files.append(Attachment("The embedded files", problem=problem))
    return Attachments(tuple(files), is_portfolio, left_out=len(found[max_files:]))


def _write_stream(stream: PdfObject, path: Path, max_bytes: int) -> tuple[int, str | None]:
    """Write a stream to `path`. Return its size, capped at `max_bytes` + 1, and any other problem."""
    size = 0
    try:
        with path.open("wb") as file:
            for chunk in decode_stream(stream, max_bytes):
                size += file.write(chunk)
    except StreamTooLarge:
        return max_bytes + 1, None
    except DamagedPage:
        return size, "is damaged"
    return size, None if size else "is empty"


def _is_portfolio(document: pymupdf.Document) -> bool:
    return bool(look_up(catalog_of(document), "Collection").pdf_is_dict())


def _find_files(document: pymupdf.Document) -> Iterator[_EmbeddedFile]:
    """Yield each embedded file once. Raise `DamagedPage` if there are too many to list."""
    seen: set[int] = set()
    for specification, key, page in _find_specifications(document):
        streams = (look_up(specification, f"EF/{name}") for name in _NAME_KEYS)
        stream = next((it for it in streams if it.pdf_is_indirect()), look_up(specification, "EF"))
        names = (text_of(look_up(specification, name)) for name in _NAME_KEYS)
        name = clean_filename(_FOLDER_NUMBER.sub("", next(filter(None, names), key)))
        # A specification with no EF entry is a link to a file elsewhere.
        is_link = not stream.m_internal and not _is_lost(specification)
        if is_link or _PRODUCER_FILE.fullmatch(name) or stream.pdf_to_num() in seen:
            continue
        seen.add(stream.pdf_to_num() or -len(seen) - 1)
        if len(seen) > _MAX_LISTED_FILES:
            raise DamagedPage("too many embedded files")
        yield _EmbeddedFile(name, stream, page)


def _is_lost(specification: PdfObject) -> bool:
    return bool(specification.pdf_is_indirect() and specification.pdf_is_null())


def _find_specifications(document: pymupdf.Document) -> Iterator[tuple[PdfObject, str, int | None]]:
    """Yield each file specification, with its key in the name tree and its page, where it has them."""
    pdf, catalog = mupdf.pdf_specifics(document.this), catalog_of(document)
    on_pages: list[tuple[PdfObject, str, int | None]] = []
    for index in range(document.page_count):
        page = mupdf.pdf_lookup_page_obj(pdf, index)
        specifications = items_of(look_up(page, "AF"))
        for annotation in items_of(look_up(page, "Annots")):
            if look_up(annotation, "Subtype").pdf_to_name() == "FileAttachment":
                specifications += items_of(look_up(annotation, "FS"))
        on_pages += [(specification, "", index + 1) for specification in specifications]
    yield from on_pages
    for key, specification in _walk_name_tree(look_up(catalog, "Names/EmbeddedFiles")):
        yield specification, key, None
    for specification in items_of(look_up(catalog, "AF")):
        yield specification, "", None


def _walk_name_tree(root: PdfObject) -> Iterator[tuple[str, PdfObject]]:
    """Yield a name tree's keys and values in order. Each node is visited once, even in a cyclic tree."""
    pending, seen = [root], set()
    for _ in range(_MAX_TREE_NODES):
        if not pending:
            return
        node = pending.pop()
        if _is_lost(node):
            raise DamagedPage("a node of the name tree is missing")
        if node.pdf_is_indirect() and node.pdf_to_num() in seen:
            continue
        seen.add(node.pdf_to_num())
        names, kids = look_up(node, "Names"), look_up(node, "Kids")
        if max(names.pdf_array_len() // 2, len(pending) + kids.pdf_array_len()) > _MAX_LISTED_FILES:
            raise DamagedPage("too many embedded files")
        pairs = items_of(names)
        yield from zip(map(text_of, pairs[::2]), pairs[1::2], strict=False)
        pending += reversed(items_of(kids))
    raise DamagedPage("the name tree is too large")
