"""The values of forms in DOCX and HTML files."""

import pytest

from domain.errors import BadInput
from tests.support.word import cell, control, disclosure_form, form_field, paragraph, run, table, word_file

ENTRIES = '<w:listEntry w:val="has"/><w:listEntry w:val="has not"/>'
ITEMS = '<w:listItem w:displayText="has" w:value="y"/><w:listItem w:displayText="has not" w:value="n"/>'
DATA = {
    "item.xml": ("customXml", '<f xmlns="urn:f"><sold>n</sold><words>x</words><words>has not</words></f>')
}
PROSE = "<p>" + "The valve has a seat that is pressed into the body. " * 3


def bound_to(path):
    return f'<w:dataBinding w:xpath="{path}"/>'


@pytest.mark.parametrize(
    "field",
    [
        form_field(f'<w:ddList><w:result w:val="1"/><w:default w:val="0"/>{ENTRIES}</w:ddList>'),
        form_field(f'<w:ddList><w:default w:val="1"/>{ENTRIES}</w:ddList>', ""),
        form_field(f'<w:ddList><w:result w:val="1"/>{ENTRIES}</w:ddList>', "has not"),
        form_field('<w:ddList><w:listEntry w:val="has not"/><w:listEntry w:val="has"/></w:ddList>'),
        form_field('<w:textInput><w:default w:val="has"/></w:textInput>', "has not"),
        form_field('<w:textInput><w:default w:val="has not"/></w:textInput>'),
        control(f"<w:dropDownList>{ITEMS}</w:dropDownList>", run("has not")),
        control(f'<w:comboBox w:lastValue="n">{ITEMS}</w:comboBox>'),
        control(f"{bound_to('/n:f[1]/n:sold[1]')}<w:dropDownList>{ITEMS}</w:dropDownList>"),
        control(f"{bound_to('/f/words[2]')}<w:showingPlcHdr/><w:text/>", run("Click here")),
        control(f"{bound_to('/f/words[2]')}<w:text/>", run("has")),
        control(f"{bound_to('//*[count(//*)]')}<w:text/>", run("has not")),
        control(f'<w:comboBox w:lastValue="y">{ITEMS}</w:comboBox>', f"<w:del>{run('has')}</w:del>")
        + run("has not"),
    ],
    ids=range(13),
)
def test_a_word_field_reads_as_its_value(seen_in, field):
    data = word_file(paragraph("The invention ", field, " been offered for sale."), files=DATA)
    assert seen_in(data) == ("The invention has not been offered for sale.",)


def test_a_choice_that_is_not_in_the_list_is_marked(text_of):
    field = form_field(f'<w:ddList><w:result w:val="7"/>{ENTRIES}</w:ddList>')
    assert text_of(word_file(paragraph("It ", field, " been sold."))) == "It \ufffd been sold."


def test_bound_data_cannot_swell_a_file(text_of, monkeypatch):
    monkeypatch.setattr("engines.formats.docx.controls._MAX_TOTAL_BOUND_CHARS", 20)
    with pytest.raises(BadInput, match="too much data"):
        text_of(word_file(control(bound_to("/f/words[2]")) * 3, files=DATA))


def test_controls_hold_paragraphs_cells_and_rows(text_of):
    words = bound_to("/f/words[2]")
    rows = table(cell("Sold") + control(words), control("", cell("Shown")) + cell("has"))
    rows = rows.replace("</w:tbl>", control("", f"<w:tr>{cell('Used')}{cell('no')}</w:tr>") + "</w:tbl>")
    text = text_of(word_file(control(words) + rows, files=DATA))
    assert text == "has not\n\nSold\thas not\nShown\thas\nUsed\tno"


def test_a_prompt_is_no_value_but_words_filled_in_over_it_are(text_of):
    settings = '<w:placeholder><w:docPart w:val="P"/></w:placeholder><w:showingPlcHdr/>'
    glossary = (
        '<w:docParts><w:docPart><w:docPartPr><w:name w:val="P"/></w:docPartPr>'
        f"<w:docPartBody>{paragraph('Full name')}</w:docPartBody></w:docPart></w:docParts>"
    )
    body = "".join(paragraph("Inventor: ", control(settings, run(it))) for it in ("Full name", "Ann Lee"))
    assert text_of(word_file(body, glossaryDocument=glossary)) == "Inventor:\n\nInventor: Ann Lee"
    assert text_of(word_file(body)) == "Inventor:\n\nInventor:"


def check_box(checked, content="", states=""):
    return control(f'<w14:checkbox><w14:checked w14:val="{checked}"/>{states}</w14:checkbox>', content)


def symbol(font, code):
    return f'<w:r><w:sym w:font="{font}" w:char="{code}"/></w:r>'


@pytest.mark.parametrize(
    ("ticked", "empty"),
    [
        (check_box(1, run("☒")), check_box(0, run("☐"))),
        (check_box(1), check_box(0)),
        (check_box(1, run("✔"), '<w14:checkedState w14:val="2714"/>'), check_box(0, symbol("Other", "F0A1"))),
        (symbol("Wingdings", "F0FE"), symbol("Wingdings", "F0A8")),
        (symbol("Wingdings 2", "F052"), run("£", '<w:rFonts w:ascii="Wingdings 2"/>')),
        ('<w:r><w:symEx w:font="Segoe UI Emoji" w:char="2612"/></w:r>', run("☐")),
        (
            form_field('<w:checkBox><w:default w:val="1"/></w:checkBox>', "☒"),
            form_field('<w:checkBox><w:default w:val="1"/><w:checked w:val="0"/></w:checkBox>'),
        ),
    ],
    ids=range(7),
)
def test_a_word_box_is_ticked_or_empty(text_of, ticked, empty):
    assert text_of(word_file(paragraph(ticked, " Final ", empty, " Allowed"))) == "☒ Final ☐ Allowed"


def test_a_checklist_keeps_its_boxes(text_of):
    levels = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:numFmt w:val="bullet"/><w:lvlText w:val="{sign}"/>'
        '<w:rPr><w:rFonts w:ascii="Wingdings"/></w:rPr></w:lvl>'
        for depth, sign in enumerate("\uf0fe\uf0a8\uf071")
    )
    numbering = (
        f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    )
    number = '<w:numPr><w:ilvl w:val="{}"/><w:numId w:val="1"/></w:numPr>'
    body = "".join(paragraph("x", settings=number.format(depth)) for depth in range(3))
    assert text_of(word_file(body, numbering=numbering)) == "☒ x\n\n☐ x\n\n• x"


@pytest.mark.parametrize(
    ("class_id", "persistence", "expected"),
    [
        ("8BD21D40", "persistPropertyBag", ("Fee: ☒ Paid",)),
        ("8BD21D40", "persistStorage", ("Fee: \ufffd", "UNREAD")),
        ("D7053240", "persistStorage", ("Fee:",)),
    ],
)
def test_an_activex_control_is_read_or_reported(seen_in, class_id, persistence, expected):
    part = (
        f'<ocx classid="{{{class_id}-EC42}}" persistence="{persistence}">'
        '<ocxPr name="Value" value="1"/><ocxPr name="Caption" value="Paid"/></ocx>'
    )
    body = paragraph("Fee: ", '<w:r><w:object><w:control r:id="box.xml"/></w:object></w:r>')
    assert seen_in(word_file(body, files={"box.xml": ("control", part)})) == expected


def test_a_whole_word_form_is_read(document_of):
    document = document_of(disclosure_form())
    assert document.text.split("\n\n") == [
        "The invention has not been sold.",
        "Filed Apr 9, 2094 by [redacted]",
        "Boxed",
        "Part\tSize\nSeat\t5\t9\n\t\t7",
        "Imported",
    ]
    assert [notice.message for notice in document.notices] == [
        "3 hidden words are left out of the text.",
        "1 redaction is marked [redacted] in the text.",
    ]


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        ("<p>It <select><option>has<option selected>has not</select> sold.", "It has not sold."),
        ("<p>It<select><option>has<option>has not</select>sold.", "It has sold."),
        ("<p>Type: <select><option value=''>Choose one<option>Utility</select>", "Type:"),
        ("<p><select multiple><option selected>A<option>B<option selected>C</select>", "A; C"),
        (
            "<form><p>No.<input value=99/204>.<input type=hidden value=x><input placeholder=y></form>",
            "No. 99/204.",
        ),
        (
            "<form><input type=checkbox checked>Small <input type=radio>Micro<button></button></form>",
            "☒ Small ☐ Micro",
        ),
        ("<form>Title<textarea>A stair</textarea><button></button></form>", "Title\n\nA stair"),
        ("<label><input type=checkbox checked style='opacity:0'><i></i>Small</label>", "☒ Small"),
        ("<p><span role=checkbox aria-checked=false></span>Small", "☐ Small"),
        ("<input type=checkbox id=a><label for=a style='display:block'>Small</label>", "☐ Small"),
    ],
    ids=range(10),
)
def test_a_web_form_reads_as_its_values(text_of, form, expected):
    assert text_of(f"{PROSE}<div>{form}</div>").split("\n\n", 1)[1] == expected


@pytest.mark.parametrize(
    "form",
    [
        "<form><input name=q value=valves><select><option selected>All</select></form>",
        "<form>User <input value=ann><input type=password value=x><input type=checkbox checked></form>",
        "<header><select><option>English</select></header>",
        "<input type=search value=valves>",
        "<input type=checkbox id=nav-toggle hidden>",
    ],
)
def test_a_site_s_own_controls_are_left_out(text_of, form):
    assert text_of(f"<body>{form}{PROSE}") == text_of(PROSE)
