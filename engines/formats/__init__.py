"""Tells a file's type from its bytes, and reads the formats that have no pages: TXT, DOCX and HTML."""

import re
from pathlib import Path

from domain.content import ContentType, DocumentText, Picture
from domain.text import normalise
from engines.formats.decoding import decode
from engines.formats.detection import detect
from engines.formats.pictures import decode_picture
from engines.formats.reading import Reading

__all__ = ["detect", "read_pictures", "read_text"]

_TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]*m")


def read_text(path: Path, content_type: ContentType) -> DocumentText:
    return DocumentText(normalise("\n\n".join(_read(path, content_type).paragraphs)))


def read_pictures(path: Path, content_type: ContentType) -> list[Picture]:
    """The pictures that the file itself holds, in document order. Nothing is ever fetched."""
    if content_type is ContentType.TXT:
        return []
    return [decode_picture(picture) for picture in _read(path, content_type).pictures]


def _read(path: Path, content_type: ContentType) -> Reading:
    # A reader's parser is imported only when a file needs it.
    match content_type:
        case ContentType.TXT:
            return Reading([_TERMINAL_COLOUR.sub("", decode(path.read_bytes()))])
        case ContentType.DOCX:
            from engines.formats.docx.body import read_docx

            return read_docx(path)
        case ContentType.HTML:
            from engines.formats.html import read_html

            return read_html(path)
        case _:
            raise ValueError(f"{content_type} files are read page by page")
