"""The detection of a file's type from its bytes, whatever its name."""

import mmap
import re
from pathlib import Path

from domain.documents.content import ContentType
from domain.errors import BadInput
from engines.formats.decoding import sniff

MAX_TEXT_FILE_BYTES = 100_000_000
PATENT_ROOTS = "us-patent-grant|us-patent-application|patent-application-publication|PATDOC"

_SAMPLE_BYTES = 65_536
_MAX_PDF_HEADER_END_BYTES = 1024
_MARKUP_SAMPLE_CHARS = 4096

_SAVE_AS_SUPPORTED = "Save it as PDF, DOCX, HTML or plain text, and add that."
_SAVE_AS_PDF = "Save or print it as a PDF, and add that."
_SAVE_AS_DOCX = "Open it in Word or LibreOffice, save it as DOCX or PDF, and add that."
_UNPACK = "Unpack it, and add the documents inside."
_DOCUMENTS_ONLY = "Add PDF, DOCX, HTML, plain text, USPTO XML, TIFF, PNG or JPEG documents."
_DOWNLOAD_AGAIN = "Download or copy it again."

# chardet does not know BigTIFF, which large scans use.
_SCAN_SIGNATURES = (
    (rb"\x89PNG", ContentType.PNG),
    (rb"\xff\xd8\xff", ContentType.JPEG),
    (rb"II[*+]\x00|MM\x00[*+]", ContentType.TIFF),
)
# chardet would take these for plain text.
_TEXT_LIKE_SIGNATURES = (
    (b"{\\rtf", "an RTF document", _SAVE_AS_DOCX),
    (b"\xffWPC", "a WordPerfect document", _SAVE_AS_DOCX),
    (b"%!PS", "a PostScript file", _SAVE_AS_PDF),
)
_UNSUPPORTED_MIME_TYPES = (
    ("x-elf|x-mach-binary|portable-executable|java-vm", "an executable", _DOCUMENTS_ONLY),
    ("^image/", "a picture", _SAVE_AS_PDF),
    ("^audio/|^video/", "a recording", _DOCUMENTS_ONLY),
    (r"gzip|x-bzip2|x-xz|x-7z|vnd\.rar|zstd|x-tar", "an archive", _UNPACK),
    ("x-sqlite3", "a database", _DOCUMENTS_ONLY),
    (r"opendocument\.text", "an OpenDocument text", _SAVE_AS_DOCX),
    (r"opendocument\.spreadsheet", "a spreadsheet", _SAVE_AS_PDF),
    (r"opendocument\.presentation", "a presentation", _SAVE_AS_PDF),
    ("application/epub", "an e-book", _SAVE_AS_PDF),
)

# Older Office files are containers, whose streams are named in UTF-16.
_OFFICE_STREAMS = (
    ("EncryptedPackage", "is locked with a password", "Save a copy without the password, and add that."),
    ("__properties_version1.0", "is an Outlook message, which is not supported", _SAVE_AS_PDF),
    ("WordDocument", "is an old binary Word document (.doc), which is not supported", _SAVE_AS_DOCX),
    ("PowerPoint Document", "is a presentation, which is not supported", _SAVE_AS_PDF),
    ("Workbook", "is a spreadsheet, which is not supported", _SAVE_AS_PDF),
)

# An atomic group, since a possessive repeat of a group matches too much in Python before 3.11.5.
_PROLOGUE = re.compile(r"(?>(?:\s+|<\?[^>]*>|<!--.*?-->)*)", re.DOTALL)
_HTML_START = re.compile(
    r"<(?:!doctype\s+html|html|head|body|meta|title|link|base|script|style|div|p|h[1-6]|table|span|font|center"
    r"|a|b|i|br|hr|img|pre|[uod]l|main|article|section|header|nav|figure|blockquote|strong|em"
    r"|footer|aside|form)(?:\s[^<]*)?/?>",
    re.IGNORECASE,
)
_PATENT_START = re.compile(rf"<(?:!DOCTYPE\s+)?(?:{PATENT_ROOTS})[\s>\[]")
_XML_START = re.compile(r"<[A-Za-z][\w:.-]*(?:\s[^<>]*=[^<>]*)?>\s*<[A-Za-z].*</", re.DOTALL)
_MAIL_HEADER = re.compile(r"[\w-]+: ")
_ENCODED_MAIL = re.compile(
    r"^content-(?:type: *multipart/|transfer-encoding: *(?:quoted-printable|base64))", re.I | re.M
)


def detect(path: Path) -> ContentType:
    """Return the file's type. Raise `BadInput` if it is empty, truncated, locked or unsupported."""
    size = path.stat().st_size
    with path.open("rb") as file:
        head = file.read(_SAMPLE_BYTES)
        file.seek(max(0, size - _SAMPLE_BYTES))
        tail = file.read()
    if head.startswith(b"PK") and head[2:4] in (b"\x03\x04", b"\x05\x06"):
        return _zip_type(path, head)
    if head.startswith(b"\xd0\xcf\x11\xe0"):
        raise _old_office_error(path)
    for signature, content_type in _SCAN_SIGNATURES:
        if re.match(signature, head):
            return content_type
    for signature, kind, remedy in _TEXT_LIKE_SIGNATURES:
        if head.startswith(signature):
            raise _unsupported_error(kind, remedy)
    encoding, mime_type = sniff(head)
    if encoding is None:
        _check_mime_type(mime_type)
    if _is_pdf(head):
        _check_pdf_ending(tail)
        return ContentType.PDF
    if encoding is None:
        raise _unsupported_error("a binary file of an unknown type", _SAVE_AS_SUPPORTED)
    return _text_type(head.decode(encoding, "replace"), size)


def bulk_file_error() -> BadInput:
    """Return the error for a USPTO bulk file, which holds many patents."""
    return BadInput(
        "is a bulk file of several patents",
        'Split it before each "<?xml" line ("<!DOCTYPE" for grants of 2001), and add the patents that you '
        "need as files of their own.",
    )


def _unsupported_error(kind: str, remedy: str) -> BadInput:
    return BadInput(f"is {kind}, which is not supported", remedy)


def _check_mime_type(mime_type: str) -> None:
    """Raise `BadInput`, naming the kind of file, if the MIME type is a known unsupported one."""
    for pattern, kind, remedy in _UNSUPPORTED_MIME_TYPES:
        if re.search(pattern, mime_type):
            raise _unsupported_error(kind, remedy)


def _is_pdf(head: bytes) -> bool:
    # Viewers allow stray bytes before the header. Prose can mention it too, so an object must be present.
    return head.startswith(b"%PDF-") or (
        b"%PDF-" in head[:_MAX_PDF_HEADER_END_BYTES] and bool(re.search(rb"\d \d+ obj\b", head))
    )


def _check_pdf_ending(tail: bytes) -> None:
    # An updated or linearised PDF has several end marks: no object may follow the last.
    _, mark, rest = tail.rpartition(b"%%EOF")
    if not mark or re.search(rb"\d \d+ obj\b", rest):
        raise BadInput("is a truncated PDF: its end is missing", _DOWNLOAD_AGAIN)


def _zip_type(path: Path, head: bytes) -> ContentType:
    """Return DOCX for a Word file, and raise `BadInput` for any other ZIP file."""
    from engines.formats.docx.package import Package

    if head[30:38] == b"mimetype":  # OpenDocument and EPUB files state their type in their first entry.
        _check_mime_type(head[38:128].decode("latin-1"))
    with Package(path) as package:
        main = package.main_part() or ""
    if main.startswith("xl/"):
        raise _unsupported_error("a spreadsheet", _SAVE_AS_PDF)
    if main.startswith("ppt/"):
        raise _unsupported_error("a presentation", _SAVE_AS_PDF)
    if not main.startswith("word/"):
        raise _unsupported_error("a ZIP archive", _UNPACK)
    return ContentType.DOCX


def _old_office_error(path: Path) -> BadInput:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        for stream, cause, remedy in _OFFICE_STREAMS:
            if data.find(f"{stream}\0".encode("utf-16-le")) >= 0:
                return BadInput(cause, remedy)
    return _unsupported_error("an old binary Office file, such as a .doc", _SAVE_AS_DOCX)


def _text_type(text: str, size: int) -> ContentType:
    if size <= _SAMPLE_BYTES and not text.strip():
        raise BadInput("is empty", "Check that it was saved or downloaded completely.")
    content_type = _markup_type(text)
    if size > MAX_TEXT_FILE_BYTES and content_type is ContentType.XML:
        raise bulk_file_error()
    if size > MAX_TEXT_FILE_BYTES:
        raise BadInput(
            f"holds over {MAX_TEXT_FILE_BYTES // 10**6} MB of text", "Split it into smaller files."
        )
    return content_type


def _markup_type(text: str) -> ContentType:
    start = _PROLOGUE.sub("", text, count=1)[:_MARKUP_SAMPLE_CHARS]
    # If an email were read as plain text, its escapes and broken lines would end up in quotations.
    if _MAIL_HEADER.match(start) and _ENCODED_MAIL.search(text):
        raise _unsupported_error("an email or a web archive", _SAVE_AS_PDF)
    if _HTML_START.match(start):
        return ContentType.HTML
    if re.match(r"<(?:!doctype\s+)?svg\b", start, re.I):
        raise _unsupported_error("an SVG picture", _SAVE_AS_PDF)
    if _PATENT_START.match(start):
        return ContentType.XML
    if text.lstrip().startswith("<?xml") or start.startswith("<!DOCTYPE") or _XML_START.match(start):
        raise BadInput("is an XML file, but not a USPTO patent grant or application", _SAVE_AS_SUPPORTED)
    return ContentType.TXT
