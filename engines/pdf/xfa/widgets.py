# mypy: allow-untyped-calls
"""Copies a static form's data into the blank fields of its pages, in memory, so that it is read in place."""

import re
from collections import defaultdict
from typing import NamedTuple

import pymupdf
from pymupdf import mupdf

from domain.documents.content import TICKED_BOX
from engines.pdf.document import DamagedPage, detect_damage
from engines.pdf.objects import PdfObject, items_of, look_up, text_of
from engines.pdf.visibility.dark_boxes import find_dark_boxes
from engines.pdf.visibility.drawn_text import read_drawn_text
from engines.pdf.xfa.merging import Entry
from engines.pdf.xfa.packets import UnreadableForm

_INDEX = re.compile(r"\[(\d{1,6})\]")
_MAX_PAGES = 500


class _Widget(NamedTuple):
    indexes: tuple[int, ...]
    """The numbers in its name, such as form1[0].row[2].date[0], which order the widgets of one path."""
    source: PdfObject


def fill_widgets(document: pymupdf.Document, entries: list[Entry]) -> list[Entry]:
    """Give each blank widget its value. Return the filled entries that no page shows."""
    if not any(entry.value for entry in entries):
        return []
    if document.page_count > _MAX_PAGES:
        raise UnreadableForm(f"it has more than {_MAX_PAGES} pages")
    try:
        with detect_damage():
            unplaced = _fill(_find_widgets(document), entries)
            printed = (
                " ".join(word for page in document.pages() for word in page.get_text().split())
                if unplaced
                else ""
            )
    except DamagedPage:
        raise UnreadableForm("its fields are damaged") from None
    return [
        entry for entry in unplaced if not re.search(rf"(?<!\w){re.escape(_one_line(entry))}(?!\w)", printed)
    ]


def has_black_boxes(document: pymupdf.Document) -> bool:
    """Return whether any page has a blank dark box, which may be a redaction."""
    try:
        with detect_damage():
            return any(
                it.is_plain for page in document.pages() for it in find_dark_boxes(read_drawn_text(page))
            )
    except DamagedPage:
        raise UnreadableForm("its pages are damaged") from None


def _one_line(entry: Entry) -> str:
    return " ".join(entry.value.split())


def _find_widgets(document: pymupdf.Document) -> dict[tuple[str, ...], list[_Widget]]:
    pdf = mupdf.pdf_specifics(document.this)
    widgets = defaultdict(list)
    for index in range(document.page_count):
        for source in items_of(look_up(mupdf.pdf_lookup_page_obj(pdf, index), "Annots")):
            if text_of(look_up(source, "Subtype")) == "Widget":
                name = mupdf.pdf_load_field_name2(source)
                steps = re.split(r"(?<!\\)\.", _INDEX.sub("", name))
                path = tuple(step.replace("\\", "") for step in steps if not step.startswith("#"))
                widgets[path].append(_Widget(tuple(map(int, _INDEX.findall(name))), source))
    return {path: sorted(found, key=lambda widget: widget.indexes) for path, found in widgets.items()}


def _fill(widgets: dict[tuple[str, ...], list[_Widget]], entries: list[Entry]) -> list[Entry]:
    fields = defaultdict(list)
    for entry in entries:
        if entry.path:
            fields[entry.path].append(entry)
    placed: set[int] = set()
    for path, group in fields.items():
        found = next((widgets[path[n:]] for n in range(len(path)) if path[n:] in widgets), [])
        # With unequal numbers, a value could land in another row's field.
        if len(found) == len(group):
            placed.update(
                id(entry) for entry, widget in zip(group, found, strict=True) if _show(entry, widget.source)
            )
        elif any(_is_filled(widget.source) for widget in found):
            shown = {mupdf.pdf_field_value(widget.source) for widget in found}
            placed.update(id(entry) for entry in group if entry.value in shown or entry.value == TICKED_BOX)
    return [entry for entry in entries if entry.value and id(entry) not in placed]


def _is_filled(widget: PdfObject) -> bool:
    return mupdf.pdf_field_value(widget).strip() not in ("", "Off")


def _show(entry: Entry, widget: PdfObject) -> bool:
    """Make a widget show an entry's value, unless it has a value already. Return whether it now has one."""
    if not entry.value or _is_filled(widget):
        return True
    is_button = text_of(widget.pdf_dict_gets_inheritable("FT")) == "Btn"
    if is_button != (entry.value == TICKED_BOX):
        return False
    if is_button:
        state = mupdf.pdf_button_field_on_state(widget)
        widget.pdf_dict_puts("AS", state)
        widget.pdf_dict_puts("V", state)
    else:
        widget.pdf_dict_puts("V", mupdf.pdf_new_text_string(entry.value))
        widget.pdf_dict_dels("AP")  # MuPDF draws a new appearance when it loads the page.
    return True
