# mypy: allow-untyped-calls
"""Reading of XFA forms, which keep their design and their data as XML beside the PDF's pages.

A dynamic form has one page, which says "Please wait". A static one has real pages, whose fields may be blank.

Start at `read_xfa`. `packets` parses the XML, and `merging` joins the template to the `data`, with the help
of `labels`. `widgets` fills in a static form's pages.
"""

import re
from dataclasses import dataclass, replace

import pymupdf

from domain.documents.content import Box, Line, PageKind, PageReading, ReadMethod
from domain.documents.notices import Notice, NoticeKind
from domain.text.normalisation import normalise
from engines.pdf.document import DamagedPage, detect_damage
from engines.pdf.objects import catalog_of, look_up

_PLEASE_WAIT = re.compile(r"^\W*please wait|not eventually replaced|trying to load requires", re.IGNORECASE)
_NAMES_A_VIEWER = re.compile(r"adobe|acrobat|viewer|^\W*$", re.IGNORECASE)
_MAX_PLACEHOLDER_CHARACTERS = 2500
# The made-up layout of the lines, in fractions of the page's height. They are spaced as paragraphs.
_TEXT_TOP = 0.2
_LINE_PITCH = 0.0006
_LINE_HEIGHT = 0.0001
_LINES_IN_COLUMN = 1000


@dataclass(frozen=True, slots=True)
class XfaForm:
    """What an XFA form adds to its PDF's first page."""

    lines: tuple[str, ...] = ()
    """A dynamic form's text and fields, or those of a static form's values that its pages cannot show."""
    is_dynamic: bool = False
    notices: tuple[Notice, ...] = ()


def read_xfa(document: pymupdf.Document) -> XfaForm | None:
    """Read a PDF's XFA form, or return None if it has none. A form that cannot be read gets a notice.

    Call this before reading any page, since it fills in a static form's blank fields in memory.
    """
    try:
        with detect_damage():
            catalog = catalog_of(document)
            xfa, needs_rendering = (
                look_up(catalog, "AcroForm/XFA"),
                look_up(catalog, "NeedsRendering").pdf_to_bool(),
            )
            if not xfa.m_internal and not needs_rendering:
                return None
    except DamagedPage:
        return XfaForm(notices=(_unread("An XFA form cannot be read, because it is damaged."),))
    from engines.pdf.xfa.merging import Merge
    from engines.pdf.xfa.packets import UnreadableForm, read_packets
    from engines.pdf.xfa.widgets import fill_widgets, has_black_boxes

    is_dynamic = _is_placeholder(document, needs_rendering)
    if xfa.pdf_is_null() and not is_dynamic:
        return None
    try:
        merge = Merge(read_packets(xfa))
        entries = merge.entries if is_dynamic else fill_widgets(document, merge.entries)
        # A redaction takes a value and its field off the page, but may leave it in the form's data.
        withheld = len(entries) if entries and not is_dynamic and has_black_boxes(document) else 0
        lines = () if withheld else tuple(text for entry in entries if (text := normalise(entry.text)))
        if is_dynamic and not lines:
            raise UnreadableForm("it has no text or fields")
    except UnreadableForm as error:
        return XfaForm(notices=(_unread(f"An XFA form cannot be read, because {error}."),))
    notices = []
    # A static form's pages show all that it has to show, so the rest of its data is hidden and not unread.
    hidden = (
        withheld + merge.hidden_values + (0 if is_dynamic else merge.unbound_values + merge.unread_values)
    )
    if hidden:
        message = f"An XFA form has {_count_values(hidden)} that it does not show, left out of the text."
        notices.append(Notice(NoticeKind.HIDDEN_TEXT, message, 1))
    if is_dynamic and (unread := merge.unread_values + merge.unbound_values):
        notices.append(
            _unread(f"An XFA form has {_count_values(unread)} that could not be placed in the text.")
        )
    return XfaForm(lines, is_dynamic, tuple(notices))


def add_form(page: PageReading, form: XfaForm) -> PageReading:
    """Return the first page with the form's lines and notices. A dynamic form replaces the page's text."""
    if form.is_dynamic:
        page = PageReading(page.number, page.width, page.height, PageKind.TEXT, ReadMethod.FORM_DATA)
    if form.lines and not page.problem:
        lines = tuple(Line(text, _made_up_box(n), 1.0) for n, text in enumerate(form.lines))
        page = replace(page, kind=PageKind.TEXT, method=ReadMethod.FORM_DATA, lines=page.lines + lines)
    return replace(page, notices=page.notices + form.notices)


def _made_up_box(position: int) -> Box:
    top = _TEXT_TOP + position % _LINES_IN_COLUMN * _LINE_PITCH
    return Box(0.15, top, 0.85, top + _LINE_HEIGHT)


def _is_placeholder(document: pymupdf.Document, needs_rendering: bool) -> bool:
    """Return whether the first page only asks for a viewer that can draw the form."""
    try:
        with detect_damage():
            text = " ".join(document[0].get_text().split())
            is_alone = (
                document.page_count == 1 and not document[0].first_widget and not document[0].get_images()
            )
    except DamagedPage:
        return needs_rendering
    if len(text) > _MAX_PLACEHOLDER_CHARACTERS:
        return False
    if _PLEASE_WAIT.search(text):
        return needs_rendering or is_alone
    return needs_rendering and is_alone and bool(_NAMES_A_VIEWER.search(text))


def _unread(message: str) -> Notice:
    return Notice(NoticeKind.UNREAD, message, 1)


def _count_values(count: int) -> str:
    return f"{count:,} value{'s' * (count != 1)}"
