"""File type detection, and the readers of the formats that have no pages: TXT, DOCX, HTML and USPTO XML.

Start with `read_text` below. It calls a format's reader (`plain_text`, or `reader` in `docx`, `html` or
`uspto`), which returns the passages and pictures defined in `reading`; `blocks` then joins them into one
text. `detection` holds `detect`, and the other modules are helpers that the readers share.
"""

from dataclasses import replace
from pathlib import Path

from domain.documents.content import ContentType, DocumentText, Picture
from engines.formats.blocks import assemble, picture_offsets
from engines.formats.decoding import decode
from engines.formats.detection import detect
from engines.formats.pictures import decode_picture
from engines.formats.plain_text import split_plain_text
from engines.formats.reading import Reading
from engines.formats.typed_structure import mark_typed_structure

__all__ = ["detect", "read_pictures", "read_text"]


def read_text(path: Path, content_type: ContentType, charset: str | None = None) -> DocumentText:
    """Return a file's text and its blocks.

    `charset` is the one that the file's server declared, which outranks the one that the file declares.
    """
    passages = _read(path, content_type, charset).passages
    # The USPTO's XML marks its own headings and numbers.
    return assemble(passages if content_type is ContentType.XML else mark_typed_structure(passages))


def read_pictures(path: Path, content_type: ContentType, charset: str | None = None) -> list[Picture]:
    """Return the pictures embedded in a file, in document order. Linked ones are never fetched."""
    if content_type in (ContentType.TXT, ContentType.XML):
        return []
    reading = _read(path, content_type, charset)
    placed = zip(reading.pictures, picture_offsets(reading), strict=True)
    return [replace(decode_picture(picture), offset=offset) for picture, offset in placed]


def _read(path: Path, content_type: ContentType, charset: str | None) -> Reading:
    served_charsets = [charset] if charset else []
    # A reader's parser is imported only when a file needs it.
    match content_type:
        case ContentType.TXT:
            return Reading(split_plain_text(decode(path.read_bytes(), served_charsets)))
        case ContentType.DOCX:
            from engines.formats.docx.reader import read_docx

            return read_docx(path)
        case ContentType.HTML:
            from engines.formats.html.reader import read_html

            return read_html(path, served_charsets)
        case ContentType.XML:
            from engines.formats.uspto.reader import read_patent

            return read_patent(path)
        case _:
            raise ValueError(f"{content_type} files are read page by page")
