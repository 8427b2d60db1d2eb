"""Hidden and blacked-out words in DOCX and HTML files."""

import pytest

from tests.support.word import cell, colour, paragraph, run, shading, shape, table, word_file

WHITE, BLACK_MARKER = colour("FFFFFF"), '<w:highlight w:val="black"/>'
SEEN, HIDDEN, REDACTED = ("Pay 7.25 now.",), ("Pay now.", "HIDDEN_TEXT"), ("Pay [redacted] now.", "REDACTION")
STYLES = (
    '<w:style w:styleId="Note"><w:rPr><w:vanish/></w:rPr></w:style>'
    f'<w:style w:styleId="Band"><w:pPr>{shading("003366")}</w:pPr></w:style>'
    f'<w:style w:styleId="Grid"><w:tblStylePr w:type="firstRow"><w:tcPr>{shading("003366")}</w:tcPr>'
    "</w:tblStylePr></w:style>"
)
THEME = (
    '<a:themeElements><a:clrScheme><a:accent1><a:srgbClr val="FEFEFE"/></a:accent1></a:clrScheme>'
    "</a:themeElements>"
)


def sentence(settings, paragraph_settings=""):
    return paragraph("Pay ", run("7.25", settings), " now.", settings=paragraph_settings)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ("<w:vanish/>", HIDDEN),
        ('<w:rStyle w:val="Note"/>', HIDDEN),
        (WHITE, HIDDEN),
        (colour("fdfdfd"), HIDDEN),
        ('<w:color w:val="000000" w:themeColor="background1"/>', HIDDEN),
        ('<w:color w:val="auto" w:themeColor="accent1"/>', HIDDEN),
        (colour("FFFF00") + '<w:highlight w:val="yellow"/>', HIDDEN),
        ('<w:sz w:val="2"/>', HIDDEN),
        ("<w14:textFill><w14:noFill/></w14:textFill>", HIDDEN),
        (BLACK_MARKER, REDACTED),
        (colour("000000") + shading("000000"), REDACTED),
        ('<w:shd w:val="solid" w:color="auto"/>', REDACTED),
        (WHITE + BLACK_MARKER, SEEN),
        (WHITE + "<w:outline/>", SEEN),
        ('<w:color w:val="7F7F7F" w:themeColor="background1" w:themeShade="80"/>', SEEN),
        (colour("D9D9D9") + '<w:sz w:val="10"/><w:highlight w:val="none"/>', SEEN),
        ('<w:rStyle w:val="Note"/><w:vanish w:val="0"/>', SEEN),
        ("<w:webHidden/>", SEEN),
    ],
    ids=range(18),
)
def test_a_run_is_read_as_it_looks(seen_in, settings, expected):
    assert seen_in(word_file(sentence(settings), styles=STYLES, theme=THEME)) == expected


def in_cell(content, fill="", settings=""):
    return table(f"<w:tc><w:tcPr>{fill}</w:tcPr>{content}</w:tc>", settings=settings)


def vml_box(attributes, content):
    box = f"<v:textbox><w:txbxContent>{content}</w:txbxContent></v:textbox>"
    return f"<w:r><w:pict><v:rect {attributes}>{box}</v:rect></w:pict></w:r>"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (sentence(WHITE, shading("003366")), SEEN),
        (sentence(WHITE, '<w:pStyle w:val="Band"/>'), SEEN),
        (in_cell(sentence(WHITE), shading("003366")), SEEN),
        (in_cell(in_cell(sentence(WHITE)), shading("003366")), SEEN),
        (in_cell(sentence(WHITE), settings='<w:tblStyle w:val="Grid"/>'), SEEN),
        (in_cell(sentence(""), shading("000000")), SEEN),
        (paragraph(shape("003366", sentence(WHITE))), SEEN),
        (paragraph(vml_box('fillcolor="#036"', sentence(WHITE))), SEEN),
        (paragraph(shape("003366", behind=True)) + sentence(WHITE), SEEN),
        (paragraph(shape("003366"), shape(None, sentence(WHITE))), SEEN),
        (
            paragraph(shape("003366", behind=True))
            + paragraph('<w:r><w:br w:type="page"/></w:r>')
            + sentence(WHITE),
            HIDDEN,
        ),
        (paragraph(shape(None, sentence(WHITE))), HIDDEN),
        (paragraph(vml_box("", sentence(WHITE))), HIDDEN),
        (in_cell(sentence(colour("D9E2F3")), shading("D9E2F3")), HIDDEN),
        (sentence(colour("000000"), shading("000000")), REDACTED),
        (
            paragraph(
                "Pay ",
                run("7.", BLACK_MARKER),
                run("25 per ", BLACK_MARKER),
                run("cent ", BLACK_MARKER),
                "now.",
            ),
            REDACTED,
        ),
        (paragraph("Pay", run("\xa0" * 9, BLACK_MARKER), "now."), REDACTED),
        (paragraph("Pay ██", "█ ████ now."), REDACTED),
        (paragraph("Pay", run(" 7.25 ", WHITE), "now."), HIDDEN),
        (paragraph("Pay", run(" ", WHITE), "7.25 now."), SEEN),
        (paragraph("Load ███░░"), ("Load ███░░",)),
        (paragraph("Pay 7.25 now.", shape("000000")), (*SEEN, "UNREAD")),
        (paragraph("Pay 7.25 now.", shape("000000", height=20_000)), SEEN),
    ],
    ids=range(23),
)
def test_what_lies_behind_the_words_decides(seen_in, body, expected):
    assert seen_in(word_file(body, styles=STYLES)) == expected


def test_a_page_may_have_a_colour(seen_in):
    blue = '<w:background w:color="003366"/>'
    assert seen_in(word_file(sentence(WHITE), before_body=blue)) == SEEN
    assert seen_in(word_file(sentence(colour("003366")), before_body=blue)) == HIDDEN


@pytest.mark.parametrize(
    "defaults",
    [
        f'<w:style w:type="paragraph" w:default="1" w:styleId="N">'
        f"<w:rPr>{colour('000000')}</w:rPr></w:style>",
        f"<w:docDefaults><w:rPrDefault><w:rPr>{colour('000000')}</w:rPr></w:rPrDefault></w:docDefaults>",
    ],
    ids=["style", "document"],
)
def test_words_in_the_default_colour_may_be_blacked_out(text_of, defaults):
    styles = f'{defaults}<w:style w:styleId="Dark"><w:rPr>{colour("FFFFFF")}</w:rPr></w:style>'
    row = cell("Price") + cell("Nine", settings=shading("000000"))
    assert text_of(word_file(table(row), styles=styles)) == "Price\t[redacted]"
    styled = table(row, settings='<w:tblStyle w:val="Dark"/>')
    assert text_of(word_file(styled, styles=styles)) == "Price\tNine"


def test_the_unused_branch_of_a_field_stays_out_over_several_paragraphs(text_of):
    begin, result, end = (
        f'<w:r><w:fldChar w:fldCharType="{it}"/></w:r>' for it in ("begin", "separate", "end")
    )
    unused = paragraph(begin, result, "not ", end, result, "has ", end, "been sold.")
    assert text_of(word_file(paragraph("It ", begin) + unused)) == "It has been sold."


def test_a_hidden_text_box_is_reported_and_a_black_mark_is_a_redaction(seen_in):
    box = shape(None, paragraph("Unseen")).replace("<w:r>", "<w:r><w:rPr><w:vanish/></w:rPr>", 1)
    assert seen_in(word_file(paragraph("Seen", box))) == ("Seen", "HIDDEN_TEXT")
    assert seen_in("<p>By <mark style='background:#000'>Ann</mark>") == ("By [redacted]", "REDACTION")


def test_a_hidden_cell_keeps_its_place(text_of):
    rows = table(cell("Min") + cell("Typ") + cell("Max"), cell("1") + cell(run("2", WHITE)) + cell("3"))
    assert text_of(word_file(rows)) == "Min\tTyp\tMax\n1\t\t3"


@pytest.mark.parametrize(
    ("css", "expected"),
    [
        *(
            (css, HIDDEN)
            for css in (
                *("display: none", "visibility: hidden", "opacity: 0", "font-size: 0", "font: 1px/1 serif"),
                *(
                    "color: white",
                    "color: rgb(254 254 254)",
                    "color: transparent",
                    "color: red; background: #f00",
                ),
                *("position: absolute; left: -9999px", "position: absolute; clip: rect(0, 0, 0, 0)"),
                *("display: inline-block; width: 0; overflow: hidden", "transform: scale(0)"),
            )
        ),
        ("background: black", REDACTED),
        ("color: transparent; background-color: #111", REDACTED),
        *(
            (css, SEEN)
            for css in (
                *("color: #fff; background: navy", "color: #fff; background: url(sky.png)", "opacity: .5"),
                *("color: var(--ink); background: #000", "color: #fff; text-shadow: 0 0 2px #000"),
                *(
                    "opacity: 0; animation: appear 1s forwards",
                    "position: absolute; color: #fff",
                    "font-size: .6em",
                ),
            )
        ),
    ],
)
def test_css_is_read_as_it_looks(seen_in, css, expected):
    assert seen_in(f'<p>Pay <span style="{css}">7.25</span> now.') == expected
    assert seen_in(f"<style>.x {{ {css} }}</style><p>Pay <span class=x>7.25</span> now.") == expected


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("<p>Pay <font color=FFFFFF>7.25</font> now.", HIDDEN),
        ("<body bgcolor=black text=white><p>Pay 7.25 now.", SEEN),
        ("<table><tr bgcolor=#003366><td><font color=white>Pay 7.25 now.</table>", SEEN),
        ("<link rel=stylesheet href=a.css><div class=hero><p style='color:#fff'>Pay 7.25 now.", SEEN),
        ("<div style='font-size:0'><p style='font-size:14px'>Pay 7.25 now.", SEEN),
        ("<style>p{display:none} @media (min-width: 768px){p{display:block}}</style><p>Pay 7.25 now.", SEEN),
        ("<style>@media (max-width: 600px){p{display:none}}</style><p>Pay 7.25 now.", SEEN),
        ("<p>Pay now.<p hidden>The fee was waived last year.", HIDDEN),
        ("<p>Pay now.<ul hidden><li><a href=/>Valves and pumps.</a></ul><div hidden>Close</div>", HIDDEN[:1]),
        ("<p>Pay now.<div class='modal tab' hidden>Your session has timed out.</div>", HIDDEN[:1]),
    ],
    ids=range(10),
)
def test_a_page_is_read_as_it_looks(seen_in, page, expected):
    assert seen_in(page) == expected


@pytest.mark.parametrize(
    "panel",
    [
        "<div role=tabpanel hidden>{}</div>",
        "<button aria-controls=b></button><hr><div id=b class=off>{}</div>",
        "<button class=accordion></button><div class=off>{}</div>",
        "<div class=tab-content><div style='display:none'>{}</div></div>",
        "<div class='off active'></div><div class=off>{}</div>",
        "<details><summary></summary>{}</details>",
    ],
)
def test_a_panel_that_a_reader_can_open_is_read(seen_in, panel):
    page = "<style>.off { display: none }</style><p>Sizes</p>" + panel.format("The seat is 5 mm wide.")
    assert seen_in(page) == ("Sizes\n\nThe seat is 5 mm wide.",)
