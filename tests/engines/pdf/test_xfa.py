"""An XFA form's data is read, or else reported."""

import zlib

import pymupdf
import pytest

from domain.documents.content import ReadMethod
from domain.documents.notices import NoticeKind
from engines.layout import assemble

PLEASE_WAIT = (
    "Please wait...",
    "If this message is not eventually replaced, your viewer cannot show the form.",
)


def text_value(text):
    return f"<value><text>{text}</text></value>"


def field(name, caption="", inner="", **attributes):
    stated = "".join(f' {key}="{value}"' for key, value in attributes.items())
    caption = caption and f"<caption>{text_value(caption)}</caption>"
    return f'<field name="{name}"{stated}>{caption}{inner}</field>'


def check_box(name, caption, on="1"):
    return field(name, caption, f"<ui><checkButton/></ui><items><text>{on}</text></items>")


def template(body, layout="tb"):
    root = f'<subform name="form1" layout="{layout}">{body}</subform>'
    return f'<template xmlns="http://www.xfa.org/schema/xfa-template/3.3/">{root}</template>'


def datasets(body):
    data = f"<xfa:data><form1>{body}</form1></xfa:data>"
    return f'<xfa:datasets xmlns:xfa="http://www.xfa.org/schema/xfa-data/1.0/">{data}</xfa:datasets>'


def add_xfa(pdf, *, as_array=True, is_dynamic=True, **packets):
    """Give the PDF an XFA form, and a page that says "Please wait" if it is dynamic."""
    document = pdf.document

    def add_stream(source):
        xref = document.get_new_xref()
        document.update_object(xref, "<<>>")
        document.update_stream(xref, source.encode())
        return f"{xref} 0 R"

    parts = {
        "preamble": '<xdp:xdp xmlns:xdp="http://ns.adobe.com/xdp/">',
        **packets,
        "postamble": "</xdp:xdp>",
    }
    if as_array:
        xfa = f"[{''.join(f'({name}){add_stream(source)}' for name, source in parts.items())}]"
    else:
        xfa = add_stream("".join(parts.values()))
    if is_dynamic:
        pdf.page(*PLEASE_WAIT)
        document.xref_set_key(document.pdf_catalog(), "NeedsRendering", "true")
    document.xref_set_key(document.pdf_catalog(), "AcroForm/XFA", xfa)


def texts(page):
    return [line.text for line in page.lines]


def kinds(page):
    return [notice.kind for notice in page.notices]


@pytest.mark.parametrize("as_array", [True, False])
def test_a_dynamic_form_replaces_its_placeholder(pdf, as_array):
    buttons = check_box("a", "US", "us") + check_box("b", "Abroad", "other")
    choices = '<items><text>Nonprovisional</text></items><items save="1"><text>REG</text></items>'
    body = (
        f"<draw>{text_value('Application Data Sheet')}</draw>"
        + field("title", "Title of Invention")
        + field("kind", "Type:", f"<ui><choiceList/></ui>{choices}")
        + f'<subform name="inventor"><occur max="-1"/>{field("name", "Inventor")}</subform>'
        + check_box("small", "Small entity")
        + check_box("early", "Publish early")
        + f'<exclGroup name="home">{buttons}</exclGroup>'
        + field("note", "Note", presence="hidden")
        + field("print", "Print", "<ui><button/></ui>")
    )
    data = (
        "<note>weak claim</note><title>Folding stair</title><kind>REG</kind><small>1</small><early>0</early>"
        "<inventor><name>Ann Roe</name></inventor><inventor><name>Bo Doe</name></inventor>"
        "<home>other</home>"
    )
    add_xfa(pdf, as_array=as_array, template=template(body), datasets=datasets(data))
    page = pdf.read()
    assert assemble([page]).text.split("\n\n") == [
        "Application Data Sheet",
        "Title of Invention: Folding stair",
        "Type: Nonprovisional",
        "Inventor: Ann Roe",
        "Inventor: Bo Doe",
        "☒ Small entity",
        "☐ Publish early",
        "☐ US",
        "☒ Abroad",
    ]
    assert page.method is ReadMethod.FORM_DATA
    assert kinds(page) == [NoticeKind.HIDDEN_TEXT]
    assert "weak" not in repr(page)


def test_labels_are_found_by_position_and_values_by_path(pdf):
    def bound(name, path, **place):
        return field(name, "", f'<bind match="dataRef" ref="{path}"/>', w="30mm", h="6mm", **place)

    row = (
        '<occur max="-1"/><bind match="dataRef" ref="$record.cites.cite[*]"/>'
        + bound("f2", "$record.cites.cite[*].date", x="70mm", y="6mm")
        + bound("f1", "$.number", x="30mm", y="6mm")
        + f'<draw x="70mm" w="30mm" h="6mm">{text_value("Issue Date")}</draw>'
        + f'<draw y="6mm" w="30mm" h="6mm">{text_value("Patent Number")}</draw>'
    )
    data = "".join(f"<cite><date>209{n}</date><number>9,876,54{n}</number></cite>" for n in (1, 2))
    add_xfa(pdf, template=template(f"<subform>{row}</subform>"), datasets=datasets(f"<cites>{data}</cites>"))
    page = pdf.read()
    assert texts(page) == [
        it for n in (1, 2) for it in (f"Patent Number: 9,876,54{n}", f"Issue Date: 209{n}")
    ]
    assert not page.notices


@pytest.mark.parametrize(
    ("saved", "lines", "notices"),
    [('presence="visible"', ["Name", "City: Oslo"], []), (None, ["Name"], [NoticeKind.UNREAD])],
)
def test_a_section_that_a_script_shows(pdf, saved, lines, notices):
    script = '<event><script>abroad.presence = "visible"</script></event>'
    section = f'<subform name="abroad" presence="hidden">{field("c", "City")}</subform>'
    body = f"<draw>{text_value('Name')}</draw>{section}"
    state = (
        {"form": f'<form><subform name="form1"><subform name="abroad" {saved}/></subform></form>'}
        if saved
        else {}
    )
    add_xfa(pdf, template=template(body + script), datasets=datasets("<abroad><c>Oslo</c></abroad>"), **state)
    page = pdf.read()
    assert (texts(page), kinds(page)) == (lines, notices)


def test_data_with_no_template_is_labelled_by_its_own_names(pdf):
    add_xfa(pdf, datasets='<?xml version="1.0"?>' + datasets("<a><docket>QX-12</docket></a>"))
    assert texts(pdf.read()) == ["docket: QX-12"]


def test_a_static_form_shows_each_value_once(pdf):
    page = pdf.page("Docket number:", "", "Title of the invention:", "", "      Small entity")
    for name, rect, value in [
        ("docket", (200, 108, 400, 124), "QX-12"),
        ("title", (200, 138, 400, 154), ""),
        ("small", (72, 170, 83, 181), False),
    ]:
        widget = pymupdf.Widget()
        widget.field_type = (
            pymupdf.PDF_WIDGET_TYPE_CHECKBOX if name == "small" else pymupdf.PDF_WIDGET_TYPE_TEXT
        )
        widget.field_name, widget.rect, widget.field_value = (
            f"form1[0].#subform[0].{name}[0]",
            pymupdf.Rect(rect),
            value,
        )
        widget.text_fontsize = 11
        page.add_widget(widget)
    body = (
        f"<subform>{field('docket')}{field('title')}{check_box('small', '')}{field('day', 'Date')}</subform>"
    )
    data = "<docket>QX-12</docket><title>Folding stair</title><small>1</small><day>9 April</day>"
    add_xfa(pdf, is_dynamic=False, template=template(body), datasets=datasets(data))
    page = pdf.read()
    assert [" ".join(text.split()) for text in texts(page)] == [
        "Docket number: QX-12",
        "Title of the invention: Folding stair",
        "☒ Small entity",
        "Date: 9 April",
    ]
    assert not page.notices


@pytest.mark.parametrize(
    ("packets", "cause"),
    [
        ({"template": template(field("a"))[:-9]}, "damaged"),
        ({"template": '<!DOCTYPE t [<!ENTITY e "text">]>' + template(field("a", "&e;"))}, "entities"),
        ({"datasets": datasets("<a>" * 120 + "</a>" * 120)}, "nested"),
        ({"template": template('<subform><occur min="999999"/></subform>')}, "50,000 parts"),
        ({"template": template("")}, "no text"),
    ],
)
def test_a_form_that_cannot_be_read_is_reported(pdf, packets, cause):
    add_xfa(pdf, **packets)
    [notice] = pdf.read().notices
    assert notice.kind is NoticeKind.UNREAD
    assert cause in notice.message


def test_a_packet_that_inflates_past_the_limit_is_reported(pdf):
    add_xfa(pdf, as_array=False, template="")
    xref = int(pdf.document.xref_get_key(pdf.document.pdf_catalog(), "AcroForm/XFA")[1].split()[0])
    pdf.document.update_stream(xref, zlib.compress(bytes(21_000_000), 1), compress=False)
    pdf.document.xref_set_key(xref, "Filter", "/FlateDecode")
    assert "larger than" in pdf.read().notices[0].message


def test_a_value_that_was_redacted_from_a_static_form_stays_out(pdf):
    page = pdf.page("The applicant gives the following particulars.", "Account:")
    page.draw_rect((120, 125, 200, 138), fill=(0, 0, 0))
    form = template(field("account", "Account"))
    add_xfa(pdf, is_dynamic=False, template=form, datasets=datasets("<account>55001234</account>"))
    reading = pdf.read()
    assert "5500" not in repr(reading)
    assert NoticeKind.HIDDEN_TEXT in kinds(reading)
