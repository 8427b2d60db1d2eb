# mypy: allow-untyped-calls
"""Access to a PDF's raw objects, and decoding of its streams within a limit on size."""

from collections.abc import Iterator
from typing import TypeAlias

import pymupdf
from pymupdf import mupdf

from engines.pdf.document import DamagedPage, detect_damage

PdfObject: TypeAlias = mupdf.PdfObj

_CHUNK_BYTES = 1 << 20
# A picture's decoder may allocate the whole picture before it gives its first byte.
_PICTURE_FILTERS = {"DCTDecode", "DCT", "JBIG2Decode", "JPXDecode", "CCITTFaxDecode", "CCF"}
_MAX_FILTERS = 4


class StreamTooLarge(Exception):
    """An error raised when a stream decodes to more bytes than its reader allows."""


def catalog_of(document: pymupdf.Document) -> PdfObject:
    return look_up(mupdf.pdf_trailer(mupdf.pdf_specifics(document.this)), "Root")


def look_up(dictionary: PdfObject, path: str) -> PdfObject:
    """Return the object at a path of keys, such as "AcroForm/XFA". It is null if there is none."""
    return mupdf.pdf_dict_getp(dictionary, path)


def items_of(value: PdfObject) -> list[PdfObject]:
    """Return an array's items. A null has none, and any other object is its own only item."""
    if value.pdf_is_array():
        return [value.pdf_array_get(n) for n in range(value.pdf_array_len())]
    return [] if value.pdf_is_null() else [value]


def text_of(value: PdfObject) -> str:
    """Return the text of a string or a name, or an empty string for any other object."""
    text = value.pdf_to_name() if value.pdf_is_name() else value.pdf_to_text_string()
    # Bytes that are not UTF-8 arrive as surrogates.
    return str(text).encode(errors="replace").decode()


def decode_stream(stream: PdfObject, max_bytes: int) -> Iterator[bytes]:
    """Yield a stream's decoded bytes in chunks, so that a small stream cannot inflate to fill the memory.

    Raise `StreamTooLarge` past `max_bytes`, and `DamagedPage` if any part cannot be decoded.
    """
    with detect_damage():
        filters = [text_of(name) for name in items_of(look_up(stream, "Filter"))]
        if len(filters) > _MAX_FILTERS or _PICTURE_FILTERS.intersection(filters):
            raise DamagedPage("unexpected filters")
        source, chunk, size = mupdf.pdf_open_stream(stream), bytearray(_CHUNK_BYTES), 0
        while count := source.fz_read(mupdf.python_mutable_buffer_data(chunk), len(chunk)):
            size += count
            if size > max_bytes:
                raise StreamTooLarge
            yield bytes(chunk[:count])
