"""Searches a file for a confidentiality legend: in a PDF's text layer, or in headers, footers and banners."""

from pathlib import Path

from domain.documents.content import ContentType
from engines.layout.legends import find_in_text


def find_in_text_layer(path: Path, indexes: range) -> str | None:
    """Return the first legend that is drawn as text on these pages of a PDF, such as a watermark."""
    from engines.pdf.document import read_plain_texts

    return find_in_text("\n".join(read_plain_texts(path, indexes)))


def find_in_furniture(path: Path, content_type: ContentType, charset: str | None) -> str | None:
    """Return the first legend in a Word file's headers, footers and watermarks, or anywhere on a web page."""
    if content_type is ContentType.DOCX:
        from engines.formats.docx.headers_footers import header_footer_lines

        return find_in_text("\n".join(header_footer_lines(path)))
    from engines.formats.html.lines import all_lines

    return find_in_text("\n".join(all_lines(path, charset)))
