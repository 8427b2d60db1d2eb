"""What goes with a file's text but is not in it: legends, comments, note numbers and unread content."""

import pytest

from domain.documents.notices import Annotation
from domain.errors import BadInput
from engines.formats.html.lines import all_lines
from tests.support.word import cell, colour, paragraph, run, shape, table, word_file

LEGEND = "ATTORNEYS' EYES ONLY"
PROSE = "The controller samples the coil current twice in each cycle, and stops the pump if it rises. " * 2


def test_each_legend_of_a_header_and_a_footer_is_kept(document_of, sample):
    document = document_of(sample("legend-in-header.docx"))
    assert document.legends == ("HIGHLY CONFIDENTIAL – ATTORNEYS’ EYES ONLY", "SUBJECT TO PROTECTIVE ORDER")
    assert "CONFIDENTIAL" not in document.text


def section(kind="default", options=""):
    return f'<w:sectPr><w:headerReference w:type="{kind}" r:id="header1"/>{options}</w:sectPr>'


@pytest.mark.parametrize(
    "header",
    [
        paragraph("ATTORNEYS' ", "EYES ONLY", "<w:r><w:tab/></w:r>", "Page 3"),
        table(cell("Acme") + cell(LEGEND)) + paragraph(LEGEND.title()),
        paragraph(shape(None, paragraph(run(LEGEND, colour("F2F2F2"))))),
        paragraph(f'<w:r><w:pict><v:shape><v:textpath string="{LEGEND}"/></v:shape></w:pict></w:r>'),
        paragraph(
            '<w:r><w:pict><v:shape id="PowerPlusWaterMarkObject1">'
            f'<v:textpath string="{LEGEND} (copy sent to a. lee on 3 May)"/></v:shape></w:pict></w:r>'
        ),
        paragraph(f"Draft of 3/4/91 - {LEGEND}"),
        paragraph(f"Valve specification, issue 3          {LEGEND}          May 2091"),
    ],
    ids=["line", "table", "WordArt", "VML", "watermark", "dash", "spaces"],
)
def test_a_legend_is_found_anywhere_in_a_header(document_of, header):
    document = document_of(word_file(paragraph(PROSE) + section(), header1=header))
    assert (document.text, document.legends) == (PROSE.strip(), (LEGEND,))


@pytest.mark.parametrize(
    ("sections", "settings", "is_used"),
    [
        (section("first"), "", False),
        (section("first", "<w:titlePg/>"), "", True),
        (paragraph(settings=section("first")) + "<w:sectPr><w:titlePg/></w:sectPr>", "", True),
        (section("even"), "", False),
        (section("even"), "<w:evenAndOddHeaders/>", True),
        ("<w:sectPr/>", "", False),
    ],
    ids=range(6),
)
def test_only_a_header_that_is_shown_counts(document_of, sections, settings, is_used):
    data = word_file(paragraph(PROSE) + sections, header1=paragraph(LEGEND), settings=settings)
    assert document_of(data).legends == (LEGEND,) * is_used


@pytest.mark.parametrize(
    ("data", "has_legend"),
    [
        (f"<p>{PROSE}<footer><a href=/>Home</a> | {LEGEND}</footer>", True),
        (f"<nav><a href=/>Home, shop and contact details</a><b>{LEGEND}</b></nav><p>{PROSE}", True),
        (f"<p>{PROSE}<div class=watermark>{LEGEND}</div><p>{PROSE}", True),
        (f"<p>{PROSE}<footer><a href=/>Confidential Hotline</a></footer>", False),
        (f"<p>{PROSE}<footer><p hidden>{LEGEND}</footer>", False),
        (f"Memo\n{LEGEND}\n\n{PROSE}", True),
        (word_file(paragraph(PROSE) + paragraph(LEGEND)), True),
        (f"{PROSE}\n\n{LEGEND}\n\n{PROSE}", False),
        (f"Confidential Information\n\n{PROSE}\n\n☐ Confidential", False),
    ],
    ids=range(9),
)
def test_a_legend_stands_in_a_banner_or_at_an_end(document_of, data, has_legend):
    assert document_of(data).legends == (LEGEND,) * has_legend


def test_every_line_of_a_page_is_decoded_as_its_server_says(save_file):
    assert "да" in all_lines(save_file("<p>да".encode("koi8_r")), "koi8-r")


def comment(number, *paragraphs):
    return f'<w:comment w:id="{number}" w:author="A. Lee">{"".join(map(paragraph, paragraphs))}</w:comment>'


def test_comments_are_kept_apart_with_the_visible_words_that_they_are_about(document_of):
    start, end = '<w:commentRangeStart w:id="{}"/>', '<w:commentRangeEnd w:id="{}"/>'
    body = (
        paragraph("The ", start.format(1), "bolt ", run("never ", "<w:vanish/>"), "holds ", start.format(2))
        + paragraph(run("9 kg", '<w:highlight w:val="black"/>'), end.format(1), " safely.")
        + paragraph(PROSE * 4)
        + end.format(2)
    )
    comments = comment(1, "This hurts us", "on claim 3.") + comment(2, "Long") + comment(3, "Loose")
    document = document_of(word_file(body, comments=comments))
    first, long, loose = document.annotations
    assert first == Annotation("This hurts us\non claim 3.", "A. Lee", about="bolt holds [redacted]")
    assert long.about.startswith("[redacted] safely. The controller")
    assert long.about.endswith(" …")
    assert loose == Annotation("Loose", "A. Lee")
    assert "hurts" not in document.text


@pytest.mark.parametrize(
    ("mark", "saved", "author"),
    [
        (
            "<a class=msocomanchor href='#_msocom_1'>[AL1]</a>",
            "<div style='mso-element:comment'><div class=msocomtxt>"
            "<span style='mso-comment-author:\"Ann Lee\"'></span>"
            "<p><a href='#_msoanchor_1' class=msocomoff>[AL1]</a>This hurts us.</div></div>",
            "Ann Lee",
        ),
        (
            "<sup><a href='#cmnt1' id=cmnt_ref1>[a]</a></sup>",
            "<div><p><a href='#cmnt_ref1' id=cmnt1>[a]</a><span>This hurts us.</span></div>",
            None,
        ),
    ],
    ids=["Word", "Google Docs"],
)
def test_comments_are_kept_apart_in_a_document_saved_as_a_web_page(document_of, mark, saved, author):
    document = document_of(f"<html><body><p>The valve{mark} opens.</p>{saved}")
    assert (document.text, document.annotations) == (
        "The valve opens.",
        (Annotation("This hurts us.", author),),
    )


def test_a_note_s_blocks_have_its_number(document_of):
    marks = (
        '<w:r><w:footnoteReference w:id="5"/><w:footnoteReference w:customMarkFollows="1" w:id="6"/>'
        '<w:t>*</w:t><w:endnoteReference w:id="5"/></w:r>'
    )
    footnotes = (
        f'<w:footnote w:id="5">{paragraph("One.")}{paragraph("More.")}</w:footnote>'
        f'<w:footnote w:id="6">{paragraph("* Starred.")}</w:footnote>'
    )
    endnotes = f'<w:endnote w:id="5">{paragraph("Last.")}</w:endnote>'
    data = word_file(paragraph("Text.", marks), footnotes=footnotes, endnotes=endnotes)
    assert [it.note for it in document_of(data).blocks] == [None, "1", "1", "*", "i"]
    page = "<p>Text<div class=footnotes><ol start=2><li><p>Two<p>More<li>Three</ol></div>"
    assert [it.note for it in document_of(page).blocks] == [None, "2", "2", "3"]


@pytest.mark.parametrize(
    ("program", "aspect", "kind", "pictures"),
    [
        ("Excel.Sheet.12", "Content", "embedded workbook", 1),
        ("AcroExch.Document.DC", "Icon", "embedded PDF", 0),
        ("Word.Document.12", "Icon", "embedded Word document", 0),
        ("Visio.Drawing.15", "Icon", "embedded file", 0),
        ("Visio.Drawing.15", "Content", None, 1),
        ("Equation.3", "Content", None, 0),
    ],
)
def test_an_embedded_file_is_reported(
    document_of, pictures_of, picture_bytes, program, aspect, kind, pictures
):
    held = f'<o:OLEObject Type="Embed" ProgID="{program}" DrawAspect="{aspect}"/>'
    body = paragraph(
        "See ", f'<w:r><w:object><v:shape><v:imagedata r:id="a"/></v:shape>{held}</w:object></w:r>'
    )
    data = word_file(body, media={"a": picture_bytes()})
    notices = document_of(data).notices
    assert [(it.kind, kind in it.message) for it in notices] == [("UNREAD", True)] * bool(kind)
    assert len(pictures_of(data)) == pictures


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.html", "<p>Imported <s>not</s>", ("Own\n\nImported",)),
        ("a.mht", "MIME-Version: 1.0\nContent-Type: text/html\n\n<p>Imported", ("Own\n\nImported",)),
        ("a.txt", "Imported", ("Own\n\nImported",)),
        ("a.rtf", r"{\rtf1 Imported}", ("Own", "UNREAD")),
        ("a.docx", word_file(paragraph("Imported")), ("Own", "UNREAD")),
    ],
    ids=range(5),
)
def test_an_imported_file_is_read_or_reported(seen_in, name, content, expected):
    body = paragraph("Own") + f'<w:altChunk r:id="{name}"/>'
    assert seen_in(word_file(body, files={name: ("aFChunk", content)})) == expected


def test_a_file_that_is_only_an_unread_import_is_refused(text_of):
    with pytest.raises(BadInput, match="imported content"):
        text_of(word_file('<w:altChunk r:id="missing"/>'))


def test_a_subdocument_is_reported_and_drawn_words_are_read(seen_in):
    art = '<w:r><w:pict><v:shape><v:textpath string="New model"/></v:shape></w:pict></w:r>'
    diagram = '<w:r><w:drawing><a:relIds r:dm="diagramData"/></w:drawing></w:r>'
    body = paragraph("Own", art, diagram, '<w:subDoc r:id="x"/>')
    data = word_file(body, diagramData="<a:p><a:r><a:t>Heat it</a:t></a:r></a:p>")
    assert seen_in(data) == ("Own\n\nNew model\n\nHeat it", "UNREAD")


@pytest.mark.parametrize(
    ("page", "is_reported"),
    [
        ("<h1>Manual</h1><iframe src=manual/index.html></iframe>", True),
        ("<html><frameset><frame src=a.html></frameset></html>", True),
        (f"<p>{PROSE * 2}<object data=sheet.pdf></object>", True),
        (f"<p>{PROSE}<svg>{'<text>1</text>' * 9}</svg>", True),
        (f"<p>{PROSE * 2}<iframe src=widget.html></iframe><svg><text>Acme</text></svg>", False),
        ("<p>Short<div class=ad-slot><iframe src=x.html></iframe></div>", False),
        ("<p>Short<iframe src=x.html width=1 height=1></iframe><embed src=film.mp4>", False),
    ],
    ids=range(7),
)
def test_a_frame_that_holds_content_is_reported(seen_in, page, is_reported):
    assert seen_in(page)[1:] == ("UNREAD",) * is_reported


def test_a_frame_that_is_saved_in_the_page_is_read_within_limits(seen_in):
    def framed(page):
        return f'<p>Out<iframe srcdoc="{page.replace("&", "&amp;").replace(chr(34), "&quot;")}"></iframe>'

    assert seen_in(framed("<p>In")) == ("Out\n\nIn",)
    assert seen_in(framed(framed(framed("<p>In")))) == ("Out\n\nOut\n\nOut", "UNREAD")
