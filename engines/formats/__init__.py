"""File type detection, and the readers of the formats that have no pages: TXT, DOCX, HTML and USPTO XML.

Start with `read_text` below. It calls a format's reader (`plain_text`, or `reader` in `docx`, `html` or
`uspto`), which returns the passages and pictures defined in `reading`; `blocks` then joins them into one
text, and `legends` finds its confidentiality legends. `detection` holds `detect`, `transcripts` reads a court
reporter's plain text, and the other modules are helpers that the readers share.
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
from engines.formats.visibility import visibility_notices

__all__ = ["detect", "read_pictures", "read_text"]


def read_text(path: Path, content_type: ContentType, charset: str | None = None) -> DocumentText:
    """Return the text, blocks, legends, notices and comments of a TXT, DOCX, HTML or USPTO XML file.

    Raise `BadInput` if it cannot be read. `charset` is the encoding that a web server declared for the file.
    It takes precedence over an encoding that is declared inside the file.
    """
    from engines.formats.legends import find_legends
    from engines.formats.transcripts import read_transcript

    if content_type is ContentType.TXT:
        source = decode(path.read_bytes(), [charset] if charset else [])
        if transcript := read_transcript(source):
            legends = (*transcript.legends, *find_legends(Reading(), transcript))
            notices = tuple(visibility_notices(0, transcript.text))
            return replace(transcript, legends=tuple(dict.fromkeys(legends)), notices=notices)
        reading = Reading(split_plain_text(source))
    else:
        reading = _read(path, content_type, charset)
    if content_type is ContentType.XML:  # It marks its own headings and numbers, and is public.
        return assemble(reading.passages)
    document = assemble(mark_typed_structure(reading.passages))
    return replace(
        document,
        legends=find_legends(reading, document),
        notices=(*visibility_notices(reading.hidden_words, document.text), *dict.fromkeys(reading.unread)),
        annotations=tuple(reading.annotations),
    )


def read_pictures(path: Path, content_type: ContentType, charset: str | None = None) -> list[Picture]:
    """Return the pictures embedded in a DOCX or HTML file, in document order. TXT and XML give none.

    A picture that cannot be decoded is returned with a `problem` and no PNG. Linked pictures are never
    fetched, and pictures of formulas are left to `read_text`.
    """
    if content_type in (ContentType.TXT, ContentType.XML):
        return []
    reading = _read(path, content_type, charset)
    placed = zip(reading.pictures, picture_offsets(reading), strict=True)
    return [replace(decode_picture(picture), offset=offset) for picture, offset in placed]


def _read(path: Path, content_type: ContentType, charset: str | None) -> Reading:
    served_charsets = [charset] if charset else []
    # A reader's parser is imported only when a file needs it.
    match content_type:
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
