"""What a file is, judged by its bytes alone."""

import mmap
import re
from pathlib import Path

from domain.documents.content import ContentType
from domain.errors import BadInput
from engines.formats.decoding import encoding_of

LARGEST_TEXT_FILE = 100_000_000
PATENT_ROOTS = "us-patent-grant|us-patent-application|patent-application-publication|PATDOC"

_SAMPLE = 65_536
_CONVERT = "Save it as PDF, DOCX, HTML or plain text, and add that."
_TO_PDF = "Save or print it as a PDF, and add that."
_TO_DOCX = "Open it in Word or LibreOffice, save it as DOCX or PDF, and add that."
_UNPACK = "Unpack it, and add the documents inside."
_DOCUMENTS_ONLY = "Add PDF, DOCX, HTML, plain text, USPTO XML, TIFF, PNG or JPEG documents."
_FETCH_AGAIN = "Download or copy it again."

_PICTURES = (
    (rb"\x89PNG", ContentType.PNG),
    (rb"\xff\xd8\xff", ContentType.JPEG),
    (rb"II[*+]\x00|MM\x00[*+]", ContentType.TIFF),
)
_SIGNATURES = (
    (rb"\x7fELF|MZ.{0,62}\x00\x00|[\xce\xcf]\xfa\xed\xfe|\xca\xfe\xba\xbe", "an executable", _DOCUMENTS_ONLY),
    (rb"GIF8[79]a|BM.{4}\x00{4}|RIFF.{4}WEBP|.{4}ftyp(?:hei[cx]|mif1|avif)", "a picture", _TO_PDF),
    (
        rb"RIFF.{4}(?:WAVE|AVI )|\x00.{3}ftyp|ID3[\x02-\x04]|OggS\x00|\x1aE\xdf\xa3",
        "a recording",
        _DOCUMENTS_ONLY,
    ),
    (
        rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\(\xb5/\xfd|.{257}ustar[\x00 ]",
        "an archive",
        _UNPACK,
    ),
    (rb"SQLite format 3\x00", "a database", _DOCUMENTS_ONLY),
    (rb"\{\\rtf", "an RTF document", _TO_DOCX),
    (rb"\xffWPC", "a WordPerfect document", _TO_DOCX),
    (rb"%!PS", "a PostScript file", _TO_PDF),
)

# Older Office files are containers, whose streams are named in UTF-16.
_OFFICE_STREAMS = (
    ("EncryptedPackage", "is locked with a password", "Save a copy without the password, and add that."),
    ("__properties_version1.0", "is an Outlook message, which is not supported", _TO_PDF),
    ("WordDocument", "is an old binary Word document (.doc), which is not supported", _TO_DOCX),
    ("PowerPoint Document", "is a presentation, which is not supported", _TO_PDF),
    ("Workbook", "is a spreadsheet, which is not supported", _TO_PDF),
)
_OPEN_DOCUMENTS = (
    (b"opendocument.text", "an OpenDocument text", _TO_DOCX),
    (b"opendocument.spreadsheet", "a spreadsheet", _TO_PDF),
    (b"opendocument.presentation", "a presentation", _TO_PDF),
    (b"application/epub", "an e-book", _TO_PDF),
)

_PROLOGUE = re.compile(r"(?:\s+|<\?[^>]*>|<!--.*?-->)*+", re.DOTALL)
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
    """The file's type. Raises `BadInput` for one that is empty, cut short, locked or of another type."""
    size = path.stat().st_size
    with path.open("rb") as file:
        head = file.read(_SAMPLE)
        file.seek(max(0, size - _SAMPLE))
        tail = file.read()
    if head.startswith(b"PK") and head[2:4] in (b"\x03\x04", b"\x05\x06"):
        return _zip_type(path, head)
    if head.startswith(b"\xd0\xcf\x11\xe0"):
        raise _office_refusal(path)
    for signature, content_type in _PICTURES:
        if re.match(signature, head):
            return content_type
    for signature, kind, remedy in _SIGNATURES:
        if re.match(signature, head, re.DOTALL):
            raise _unsupported(kind, remedy)
    if _is_pdf(head):
        _check_pdf_ending(tail)
        return ContentType.PDF
    return _text_type(head, size)


def bulk_refusal() -> BadInput:
    return BadInput(
        "is a bulk file of several patents",
        'Split it before each "<?xml" line ("<!DOCTYPE" for grants of 2001), and add the patents that you '
        "need as files of their own.",
    )


def _unsupported(kind: str, remedy: str) -> BadInput:
    return BadInput(f"is {kind}, which is not supported", remedy)


def _is_pdf(head: bytes) -> bool:
    # Viewers allow a little rubbish before the header, but prose may mention the header too.
    return head.startswith(b"%PDF-") or (b"%PDF-" in head[:1024] and bool(re.search(rb"\d \d+ obj\b", head)))


def _check_pdf_ending(tail: bytes) -> None:
    # An updated or linearised PDF has several end marks: no object may follow the last.
    _, mark, rest = tail.rpartition(b"%%EOF")
    if not mark or re.search(rb"\d \d+ obj\b", rest):
        raise BadInput("is a truncated PDF: its end is missing", _FETCH_AGAIN)


def _zip_type(path: Path, head: bytes) -> ContentType:
    from engines.formats.docx.package import Package

    for mark, kind, remedy in _OPEN_DOCUMENTS:
        if head[30:38] == b"mimetype" and mark in head[:128]:
            raise _unsupported(kind, remedy)
    with Package(path) as package:
        main = package.main_part() or ""
    if main.startswith("xl/"):
        raise _unsupported("a spreadsheet", _TO_PDF)
    if main.startswith("ppt/"):
        raise _unsupported("a presentation", _TO_PDF)
    if not main.startswith("word/"):
        raise _unsupported("a ZIP archive", _UNPACK)
    return ContentType.DOCX


def _office_refusal(path: Path) -> BadInput:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        for stream, cause, remedy in _OFFICE_STREAMS:
            if data.find(f"{stream}\0".encode("utf-16-le")) >= 0:
                return BadInput(cause, remedy)
    return _unsupported("an old binary Office file, such as a .doc", _TO_DOCX)


def _text_type(head: bytes, size: int) -> ContentType:
    if (encoding := encoding_of(head)) is None:
        raise _unsupported("a binary file of an unknown type", _CONVERT)
    text = head.decode(encoding, "replace")
    if size <= _SAMPLE and not text.strip():
        raise BadInput("is empty", "Check that it was saved or downloaded completely.")
    content_type = _markup_type(text)
    if size > LARGEST_TEXT_FILE and content_type is ContentType.XML:
        raise bulk_refusal()
    if size > LARGEST_TEXT_FILE:
        raise BadInput(f"holds over {LARGEST_TEXT_FILE // 10**6} MB of text", "Split it into smaller files.")
    return content_type


def _markup_type(text: str) -> ContentType:
    start = _PROLOGUE.sub("", text, count=1)[:4096]
    # Read as plain text, its escapes and broken lines would end up in quotations.
    if _MAIL_HEADER.match(start) and _ENCODED_MAIL.search(text):
        raise _unsupported("an email or a web archive", _TO_PDF)
    if _HTML_START.match(start):
        return ContentType.HTML
    if re.match(r"<(?:!doctype\s+)?svg\b", start, re.I):
        raise _unsupported("an SVG picture", _TO_PDF)
    if _PATENT_START.match(start):
        return ContentType.XML
    if text.lstrip().startswith("<?xml") or start.startswith("<!DOCTYPE") or _XML_START.match(start):
        raise BadInput("is an XML file, but not a USPTO patent grant or application", _CONVERT)
    return ContentType.TXT
