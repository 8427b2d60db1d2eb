"""The content in a Word file that is not Word's own text: objects, ActiveX controls and imported files."""

import email
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from domain.documents.content import EMPTY_BOX, TICKED_BOX
from domain.documents.notices import Notice, NoticeKind
from domain.errors import BadInput
from engines.formats.decoding import decode
from engines.formats.docx.elements import Element, attribute, children
from engines.formats.docx.package import SAVE_AGAIN, Package
from engines.formats.plain_text import split_plain_text
from engines.formats.reading import Reading

_MAX_IMPORTED_BYTES = 100_000_000
_MAX_CONTROL_CHARS = 2_000
_ADD_SEPARATELY = "Open the document in Word, save what is embedded as a file, and add that separately."
_SAVE_AS_PDF = "Save the document as a PDF, and add that."

# What is not read: its name, and what to do about it.
Unread = tuple[str, str]
IMPORTED_FILE: Unread = ("imported file that Word has not yet converted", SAVE_AGAIN)
SUBDOCUMENT: Unread = ("linked subdocument", "Add the subdocuments separately.")
ACTIVEX_CONTROL: Unread = ("ActiveX form control, whose value is marked \ufffd", _SAVE_AS_PDF)
BLACK_COVER: Unread = (
    "black box drawn over the page, and any words under it are still in the text",
    _SAVE_AS_PDF,
)

# The picture of any other object, such as a Visio drawing, shows all of it.
_FILE_KINDS = {
    "Word document": re.compile(r"Word\.(?:Document|Template|OpenDocument)|.*WriterDocument", re.I),
    "workbook": re.compile(r"Excel\.(?:Sheet|OpenDocument)|.*CalcDocument", re.I),
    "presentation": re.compile(r"PowerPoint\.(?:Show|OpenDocument)|.*ImpressDocument", re.I),
    "PDF": re.compile(r"Acro|.*PDF", re.I),
    "file": re.compile(r"Package|Outlook|\Z", re.I),
}
# The start of each control's class id, for Microsoft Forms and for the forms of pasted web pages.
_BOX_CLASSES = ("8BD21D40", "8BD21D50", "8BD21D60", "5512D116", "5512D118")
_VALUELESS_CLASSES = (
    *("D7053240", "4C599241", "DFD181E0", "79176FB0"),  # A button, an image, a scroll bar and a spin button.
    *("5512D110", "5512D112", "5512D114", "5512D11C", "5512D11E"),  # Buttons, hidden fields and passwords.
)


class UnreadContent:
    """A count of what a document holds that was not read."""

    def __init__(self) -> None:
        self.counts: Counter[Unread] = Counter()

    def notices(self) -> Iterator[Notice]:
        for (name, advice), count in (+self.counts).items():
            amount = (
                f"{count:,} items that were not read. Each" if count > 1 else "an item that was not read. It"
            )
            article = "an" if name[0] in "Aei" else "a"
            yield Notice(NoticeKind.UNREAD, f"The document holds {amount} is {article} {name}. {advice}")


def embedded_object(drawing: Element) -> Element | None:
    return next((it for name in ("OLEObject", "objectEmbed") for it in children(drawing, name)), None)


def is_icon(embedded: Element | None) -> bool:
    return (attribute(embedded, "DrawAspect") or attribute(embedded, "drawAspect") or "").lower() == "icon"


def unread_file(embedded: Element, *, has_picture: bool) -> Unread | None:
    """Return the kind of file that an object embeds, or None if its picture shows all that there is."""
    if attribute(embedded, "Type") == "Link":
        return None
    program = attribute(embedded, "ProgID") or attribute(embedded, "progId") or ""
    kind = next((name for name, pattern in _FILE_KINDS.items() if pattern.match(program)), None)
    if kind is None and has_picture and not is_icon(embedded):
        return None
    return f"embedded {kind or 'file'}", _ADD_SEPARATELY


def activex_text(root: Element | None) -> str | None:
    """Return what an ActiveX control shows, given its part, or None if that is in binary or is very long."""
    class_id = (attribute(root, "classid") or "").strip("{").upper()
    if class_id.startswith(_VALUELESS_CLASSES):
        return ""
    if attribute(root, "persistence") != "persistPropertyBag":
        return None
    properties = {attribute(it, "name"): attribute(it, "value") or "" for it in children(root, "ocxPr")}
    shown, caption = properties.get("Value", ""), properties.get("Caption", "")
    if len(shown) + len(caption) > _MAX_CONTROL_CHARS:
        return None
    if class_id.startswith(_BOX_CLASSES):
        return f"{TICKED_BOX if shown.lower() in ('1', '-1', 'true') else EMPTY_BOX} {caption}".strip()
    return "" if properties.get("PasswordChar", "0") != "0" else shown or caption


class Importer:
    """The reader of the files that a program has put in a document for Word to convert (`altChunk`)."""

    def __init__(self, package: Package) -> None:
        self._package = package
        self._bytes_left = _MAX_IMPORTED_BYTES

    def read(self, part: str | None) -> Reading | None:
        """Return the reading of a web page, a web archive or plain text, or None for anything else."""
        from engines.formats.html.reader import read_fragment

        if part is None or self._bytes_left <= 0:
            return None
        with suppress(BadInput):
            data = self._package.read(part)
            self._bytes_left -= len(data)
            if self._bytes_left < 0 or data.startswith((b"PK", b"{\\rtf")):
                return None
            if part.endswith((".mht", ".mhtml")) or data[:13].lower() == b"mime-version:":
                page = _archived_page(data)
                return read_fragment(*page) if page else None
            if part.endswith(".txt"):
                return Reading(split_plain_text(decode(data)))
            if part.endswith(("htm", "html")) or re.search(rb"<(?:html|body)\b", data[:2048], re.I):
                return read_fragment(data)
        return None


def _archived_page(data: bytes) -> tuple[bytes, list[str]] | None:
    """Return the page in a web archive and its charset, or None if the archive holds anything else."""
    try:
        parts = [it for it in email.message_from_bytes(data).walk() if not it.is_multipart()]
    except RecursionError:
        return None
    if [it.get_content_type() for it in parts] != ["text/html"]:
        return None
    page = parts[0].get_payload(decode=True)
    return (page, [parts[0].get_content_charset("")]) if isinstance(page, bytes) else None
