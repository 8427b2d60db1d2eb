# mypy: allow-untyped-calls
"""A page's form fields, which are read as the values that they display.

A text field's words come from its appearance, like any other text. MuPDF makes the appearance if the
file has none or marks it as stale. Where it does not show the value, it is made again here.
"""

import re
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
import pymupdf
from pymupdf import mupdf

from engines.layout.boxes import Indices, Mask, Numbers, centre_ys, centred_in, enclosing_box, widths
from engines.pdf.content.paths import to_displayed
from engines.pdf.geometry import gaps, padded
from engines.pdf.objects import PdfObject, catalog_of, items_of, look_up, text_of
from engines.pdf.visibility.drawn_text import DrawnText, skeleton

_BLANK = re.compile(r"_{3,}")
_NOT_SHOWN = mupdf.PDF_ANNOT_IS_HIDDEN | mupdf.PDF_ANNOT_IS_NO_VIEW | mupdf.PDF_ANNOT_IS_INVISIBLE
_MAX_OPTIONS = 5000
_MAX_BLANKS = 500


class FieldKind(Enum):
    TEXT = auto()
    COMB = auto()
    """A text field with a cell for each character."""
    EMPTY_BOX = auto()
    TICKED_BOX = auto()


@dataclass(frozen=True)
class Field:
    kind: FieldKind
    rect: pymupdf.Rect
    """The field's position on the unrotated page."""

    @property
    def is_box(self) -> bool:
        return self.kind in (FieldKind.EMPTY_BOX, FieldKind.TICKED_BOX)

    def box_on(self, page: pymupdf.Page) -> Numbers:
        return np.asarray(to_displayed(page, np.array([self.rect[:]]))[0])


def prepare_fields(page: pymupdf.Page) -> list[Field]:
    """Return a page's visible fields, each made to display its value. Push buttons are taken off the page."""
    fields, pdf_page = [], mupdf.pdf_page_from_fz_page(page.this)
    widget = mupdf.pdf_first_widget(pdf_page)
    while widget.m_internal:
        if not mupdf.pdf_annot_flags(widget) & _NOT_SHOWN and (kind := _prepare(page, widget)):
            rect = pymupdf.Rect(mupdf.pdf_bound_annot(widget)) * page.derotation_matrix
            if not rect.is_empty:
                fields.append(Field(kind, rect))
        widget = mupdf.pdf_next_widget(widget)
    return fields


def _prepare(page: pymupdf.Page, widget: mupdf.PdfAnnot) -> FieldKind | None:
    """Make a field display its value, and return its kind. Return None if it is a push button."""
    source, kind = mupdf.pdf_annot_obj(widget), mupdf.pdf_widget_type(widget)
    value, flags = source.pdf_dict_gets_inheritable("V"), mupdf.pdf_field_flags(source)
    if kind == mupdf.PDF_WIDGET_TYPE_BUTTON:
        mupdf.pdf_set_annot_hidden_for_editing(widget, 1)
        return None
    if kind in (mupdf.PDF_WIDGET_TYPE_CHECKBOX, mupdf.PDF_WIDGET_TYPE_RADIOBUTTON):
        looks = look_up(source, "AP/N")
        look = looks.pdf_dict_gets(text_of(look_up(source, "AS")))
        if (
            look.pdf_is_dict() and not look.pdf_is_stream()
        ):  # LaTeX writes this, which MuPDF takes for damage.
            mupdf.pdf_set_annot_hidden_for_editing(widget, 1)
        is_stale = look_up(catalog_of(page.parent), "AcroForm/NeedAppearances").pdf_to_bool()
        is_radio = kind == mupdf.PDF_WIDGET_TYPE_RADIOBUTTON
        return (
            FieldKind.TICKED_BOX
            if _is_ticked(source, text_of(value), is_stale, is_radio)
            else FieldKind.EMPTY_BOX
        )
    if kind == mupdf.PDF_WIDGET_TYPE_SIGNATURE:
        if not value.pdf_is_dict():  # MuPDF would draw an invitation to sign.
            mupdf.pdf_set_annot_hidden_for_editing(widget, 1)
        return FieldKind.TEXT
    stored = ", ".join(map(text_of, items_of(value)))
    if kind in (mupdf.PDF_WIDGET_TYPE_LISTBOX, mupdf.PDF_WIDGET_TYPE_COMBOBOX):
        chosen = _chosen_options(source, value)
        # A list also shows the options that were not chosen.
        if kind == mupdf.PDF_WIDGET_TYPE_LISTBOX or _shown(widget) in ("", skeleton(stored)):
            _retype(widget, chosen, multiline=kind == mupdf.PDF_WIDGET_TYPE_LISTBOX)
        return FieldKind.TEXT
    if flags & mupdf.PDF_TX_FIELD_IS_PASSWORD:
        _retype(widget, "", multiline=False)
    return FieldKind.COMB if flags & mupdf.PDF_TX_FIELD_IS_COMB else FieldKind.TEXT


def _is_ticked(source: PdfObject, value: str, is_stale: bool, is_radio: bool) -> bool:
    """Return whether a box is ticked: by the state that it shows, or else by its field's value."""
    looks, state = look_up(source, "AP/N"), text_of(look_up(source, "AS"))
    has_states = looks.pdf_is_dict() and not looks.pdf_is_stream()
    names = [text_of(looks.pdf_dict_get_key(n)) for n in range(looks.pdf_dict_len())] if has_states else []
    on_states = set(names) - {"Off"}
    if state and (state != "Off" or not is_stale or is_radio):
        return state != "Off" and (state in on_states or not on_states)
    return value in on_states if on_states else value not in ("", "Off") and not is_radio


def _chosen_options(source: PdfObject, value: PdfObject) -> str:
    """Return the labels of a choice field's chosen options, which may differ from their export values."""
    options = [
        items_of(option) for option in items_of(source.pdf_dict_gets_inheritable("Opt"))[:_MAX_OPTIONS]
    ]
    labels = {text_of(option[0]): text_of(option[-1]) for option in options if option}
    return ", ".join(labels.get(text, text) for text in map(text_of, items_of(value)))


def _shown(widget: mupdf.PdfAnnot) -> str:
    """Return the letters and digits of a field's appearance."""
    text = mupdf.FzStextPage(mupdf.FzRect(mupdf.FzRect.Fixed_INFINITE))
    device = mupdf.fz_new_stext_device(text, mupdf.FzStextOptions(0))
    mupdf.pdf_run_annot(widget, device, mupdf.FzMatrix(), mupdf.FzCookie())
    mupdf.fz_close_device(device)
    return skeleton(pymupdf.TextPage(text).extractText())


def _retype(widget: mupdf.PdfAnnot, text: str, multiline: bool) -> None:
    """Make a field a plain text field that displays `text`."""
    source = mupdf.pdf_annot_obj(widget)
    source.pdf_dict_puts("FT", mupdf.pdf_new_name("Tx"))
    source.pdf_dict_puts("Ff", mupdf.pdf_new_int(mupdf.PDF_TX_FIELD_IS_MULTILINE if multiline else 0))
    source.pdf_dict_puts("V", mupdf.pdf_new_text_string(text))
    source.pdf_dict_dels("AP")
    mupdf.pdf_annot_request_resynthesis(widget)
    mupdf.pdf_update_annot(widget)


def find_field_glyphs(text: DrawnText) -> Mask:
    """Return a mask of the glyphs that fields draw."""
    return text.drawn_by(np.arange(len(text.paints.items)) >= text.paints.first_of_fields)


def place_values(text: DrawnText, fields: list[Field]) -> None:
    """Set each value on the line of the words beside it, and leave out the blank that it is written on."""
    if fields:
        of_fields = find_field_glyphs(text)
        printed = np.flatnonzero(text.kept() & ~of_fields)
        for field in fields:
            box = field.box_on(text.page)
            value = np.flatnonzero(of_fields & centred_in(text.cores, box))
            if field.kind is FieldKind.COMB:
                _close_up(text, value)
            if not field.is_box and len(value):
                level = printed[
                    np.abs(centre_ys(text.cores[printed]) - (box[1] + box[3]) / 2) < (box[3] - box[1]) / 2
                ]
                if len(level):
                    _align(text, value, int(level[gaps(text.cores[level], box).argmin()]))
    _fill_blanks(text)


def _close_up(text: DrawnText, value: Indices) -> None:
    """Join the characters of a comb field, which stand apart, into words. An empty cell is a space."""
    letters = value[~text.is_space[value]]
    if len(letters) < 2 or any(text.lines[n].angle for n in text.line_numbers[letters]):
        return
    text.leave_out(np.isin(np.arange(len(text.glyphs)), value) & text.is_space)
    steps = np.diff(text.cores[letters, 0] + widths(text.cores[letters]) / 2)
    for n, following, step in zip(letters, letters[1:], steps, strict=False):
        if 0 < step < 1.5 * steps.min():
            x0, y0, _, y1 = text.glyphs[n].box
            text.glyphs[n].box = x0, y0, text.glyphs[following].box[0], y1


def _align(text: DrawnText, value: Indices, neighbour: int) -> None:
    """Move a value of one line to a neighbouring glyph's baseline, or it might be read as a superscript."""
    glyphs = [text.glyphs[n] for n in value]
    baselines = [glyph.baseline for glyph in glyphs]
    shift = text.glyphs[neighbour].baseline - baselines[0]
    is_upright = not any(text.lines[text.line_numbers[n]].angle for n in (value[0], neighbour))
    if is_upright and max(baselines) - min(baselines) < 1 and abs(shift) < glyphs[0].size:
        for glyph in glyphs:
            x0, y0, x1, y1 = glyph.box
            glyph.box, glyph.baseline = (x0, y0 + shift, x1, y1 + shift), glyph.baseline + shift


def _fill_blanks(text: DrawnText) -> None:
    """Leave out each row of underscores that has words written on it."""
    if not (blanks := text.find(_BLANK)):
        return
    written = text.kept() & np.array([glyph.text != "_" for glyph in text.glyphs])
    for blank in blanks[:_MAX_BLANKS]:
        area = padded(enclosing_box(text.cores[blank]), -1, 0) - (0, 0.25 * text.sizes[blank[0]], 0, 0)
        value = written & centred_in(text.cores, area) & (text.line_numbers != text.line_numbers[blank[0]])
        if value.any():
            whole = np.isin(text.line_numbers, text.line_numbers[value])
            _align(text, np.flatnonzero(whole), int(blank[0]))
            for n in blank:
                text.glyphs[n].left_out = True
