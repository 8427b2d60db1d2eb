"""Tells a file's type from its bytes, and reads the formats that have no pages: TXT, DOCX, HTML and XML."""

from dataclasses import replace
from pathlib import Path

from domain.documents.content import ContentType, DocumentText, Picture
from engines.formats.blocks import assemble, picture_offsets
from engines.formats.conventions import with_conventions
from engines.formats.decoding import decode
from engines.formats.detection import detect
from engines.formats.pictures import decode_picture
from engines.formats.plain import plain_passages
from engines.formats.reading import Reading

__all__ = ["detect", "read_pictures", "read_text"]


def read_text(path: Path, content_type: ContentType, charset: str | None = None) -> DocumentText:
    """`charset` is what the file's server said, which outranks what the file says."""
    passages = _read(path, content_type, charset).passages
    # The USPTO's XML marks its own headings and numbers.
    return assemble(passages if content_type is ContentType.XML else with_conventions(passages))


def read_pictures(path: Path, content_type: ContentType, charset: str | None = None) -> list[Picture]:
    """The pictures that the file itself holds, in document order. Nothing is ever fetched."""
    if content_type in (ContentType.TXT, ContentType.XML):
        return []
    reading = _read(path, content_type, charset)
    placed = zip(reading.pictures, picture_offsets(reading), strict=True)
    return [replace(decode_picture(picture), offset=offset) for picture, offset in placed]


def _read(path: Path, content_type: ContentType, charset: str | None) -> Reading:
    served = [charset] if charset else []
    # A reader's parser is imported only when a file needs it.
    match content_type:
        case ContentType.TXT:
            return Reading(plain_passages(decode(path.read_bytes(), served)))
        case ContentType.DOCX:
            from engines.formats.docx.body import read_docx

            return read_docx(path)
        case ContentType.HTML:
            from engines.formats.html.page import read_html

            return read_html(path, served)
        case ContentType.XML:
            from engines.formats.uspto.body import read_patent

            return read_patent(path)
        case _:
            raise ValueError(f"{content_type} files are read page by page")
