import io
import struct

import pytest
from PIL import Image

from domain.errors import BadInput
from tests.support.word import cell, paragraph, run

SUPERSCRIPT = '<w:vertAlign w:val="superscript"/>'


def item(text, list_id=1, depth=0, settings=""):
    number = f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{list_id}"/></w:numPr>'
    return paragraph(text, settings=number + settings)


def level(depth, pattern, form='w:val="decimal"', start=1):
    return (
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="{start}"/><w:numFmt {form}/>'
        f'<w:lvlText w:val="{pattern}"/></w:lvl>'
    )


def lists(*levels):
    """Return numbering XML in which list 1 has these levels, and list 2 shares them but restarts at 1."""
    return (
        f'<w:abstractNum w:abstractNumId="0">{"".join(levels)}</w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
        '<w:num w:numId="2"><w:abstractNumId w:val="0"/>'
        '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride></w:num>'
    )


def drawing(name, crop=""):
    return f'<w:r><w:drawing><a:blipFill><a:blip r:embed="{name}"/>{crop}</a:blipFill></w:drawing></w:r>'


def test_deleted_struck_and_hidden_words_are_not_live(docx, text_of):
    body = paragraph(
        "It does ",
        f"<w:ins>{run('not ')}</w:ins>",
        "<w:del><w:r><w:delText>really </w:delText><w:tab/></w:r></w:del>",
        f"<w:moveFrom>{run('ever ')}</w:moveFrom>",
        f"<w:ins><w:del>{run('quite ')}</w:del></w:ins>",
        run("still ", "<w:strike/>"),
        run("secretly ", "<w:vanish/>"),
        run("leak", '<w:strike w:val="0"/><w:rPrChange><w:rPr><w:strike/></w:rPr></w:rPrChange>'),
    )
    assert text_of(docx(body)) == "It does not leak"


def test_a_deleted_paragraph_mark_joins_the_text_and_takes_no_number(docx, text_of):
    body = item("A rack") + item("A hook ", settings="<w:rPr><w:del/></w:rPr>") + item("and a strut")
    assert text_of(docx(body, numbering=lists(level(0, "%1.")))) == "1. A rack\n\n2. A hook and a strut"


def test_levels_count_and_restart(docx, text_of):
    numbering = lists(level(0, "%1.", start=4), level(1, "%1(%2)", 'w:val="lowerRoman"'))
    places = [(1, 0), (1, 1), (1, 1), (1, 0), (1, 1), (2, 0), (2, 0), (0, 0)]
    text = text_of(docx("".join(item("x", *place) for place in places), numbering=numbering))
    assert text.split("\n\n") == ["4. x", "4(i) x", "4(ii) x", "5. x", "5(i) x", "1. x", "2. x", "x"]


def test_paragraph_numbers_come_through_a_style(docx, text_of):
    styles = (
        '<w:style w:styleId="Base"><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>'
        '<w:style w:styleId="Spec"><w:basedOn w:val="Base"/></w:style>'
    )
    numbering = lists(level(0, "[%1]", 'w:val="custom" w:format="0001, 0002, 0003, ..."', start=9))
    body = paragraph("x", settings='<w:pStyle w:val="Spec"/>') * 2
    assert text_of(docx(body, styles=styles, numbering=numbering)) == "[0009] x\n\n[0010] x"


def test_exponents_and_greek_letters_keep_their_meaning(docx, text_of):
    styles = f'<w:style w:styleId="Up"><w:rPr>{SUPERSCRIPT}</w:rPr></w:style>'
    body = paragraph(
        "10",
        run("6", '<w:rStyle w:val="Up"/>'),
        " or 10",
        run("1", SUPERSCRIPT),
        run(".5", SUPERSCRIPT),
        " at ",
        '<w:r><w:sym w:font="Symbol" w:char="F0A3"/></w:r>',
        "5 ",
        run("m", '<w:rFonts w:ascii="Symbol"/>'),
        "m",
    )
    assert text_of(docx(body, styles=styles)) == "10⁶ or 10^(1.5) at ≤5 μm"


def test_an_equation_is_written_on_one_line(docx, text_of):
    def part(name, text):
        return f"<m:{name}><m:r><m:t>{text}</m:t></m:r></m:{name}>"

    power = f"<m:sSup>{part('e', '10')}{part('sup', '6')}</m:sSup>"
    body = paragraph("d = ", f"<m:oMath><m:f>{part('num', 'a+b')}<m:den>{power}</m:den></m:f></m:oMath>")
    assert text_of(docx(body)) == "d = (a+b)/(10⁶)"


def test_a_field_shows_its_result_only(docx, text_of):
    begin, separate, end = (
        f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end")
    )
    code = "<w:r><w:instrText>IF </w:instrText></w:r>"
    body = paragraph("of claim ", begin, code, begin, separate, "inner", end, separate, "2", end)
    assert text_of(docx(body)) == "of claim 2"


def test_a_form_keeps_its_ticks_and_an_open_field_hides_nothing(docx, text_of):
    def box(state):
        data = f"<w:ffData><w:checkBox>{state}</w:checkBox></w:ffData>"
        return f'<w:r><w:fldChar w:fldCharType="begin">{data}</w:fldChar></w:r>'

    end = '<w:r><w:fldChar w:fldCharType="end"/></w:r>'
    body = paragraph(box("<w:checked/>"), end, " Final ", box("")) + paragraph("Next")
    assert text_of(docx(body)) == "☒ Final ☐\n\nNext"


def test_notes_follow_the_body_unless_their_mark_was_deleted(docx, text_of):
    def mark(number):
        return f'<w:r><w:footnoteReference w:id="{number}"/></w:r>'

    notes = "".join(f'<w:footnote w:id="{it}">{paragraph(f" Note {it}.")}</w:footnote>' for it in (7, 8, 9))
    body = paragraph("One.", mark(9), f"<w:del>{mark(8)}</w:del>", " Two.", mark(7))
    assert text_of(docx(body, footnotes=notes)) == "One.¹ Two.²\n\n¹ Note 9.\n\n² Note 7."


def test_a_table_is_read_in_place_with_merged_cells_once(docx, text_of):
    rows = [
        cell("1[a]") + cell("a plate", settings='<w:vMerge w:val="restart"/>'),
        cell("1[b]") + cell("a plate", settings="<w:vMerge/>"),
        "<w:trPr><w:del/></w:trPr>" + cell("withdrawn"),
        cell("1[c]") + cell("First.", "Second."),
    ]
    table = f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in rows)}</w:tbl>"
    text = text_of(docx(paragraph("Before") + table + paragraph("After")))
    assert text.split("\n\n") == ["Before", "1[a]\ta plate\n1[b]\n1[c]\tFirst. Second.", "After"]


def test_a_text_box_is_read_once_and_breaks_no_sentence(docx, text_of):
    box = f"<w:txbxContent>{paragraph('Boxed')}</w:txbxContent>"
    shape = (
        f"<w:r><mc:AlternateContent><mc:Choice><w:drawing>{box}</w:drawing></mc:Choice>"
        f"<mc:Fallback><w:pict>{box}</w:pict></mc:Fallback></mc:AlternateContent></w:r>"
    )
    body = f"<w:sdt><w:sdtContent>{paragraph('A whole ', shape, 'sentence.')}</w:sdtContent></w:sdt>"
    assert text_of(docx(body)) == "A whole sentence.\n\nBoxed"


def test_pictures_come_in_order_as_they_are_shown(docx, picture_bytes, pictures_of):
    media = {
        "clear": picture_bytes(mode="RGBA", colour=(0, 0, 0, 0)),
        "photo": picture_bytes(form="JPEG"),
        "emf": bytes(40) + b" EMF",
    }
    body = (
        paragraph(drawing("photo", '<a:srcRect l="50000"/>'))
        + paragraph("Figure 1: The valve")
        + paragraph(f"<w:del>{drawing('photo')}</w:del>", drawing("clear"))
        + paragraph("Prose.")
        + paragraph(drawing("emf"))
        + paragraph("FIG. 2")
    )
    photo, clear, emf = pictures_of(docx(body, media=media))
    assert [it.caption for it in (photo, clear, emf)] == ["Figure 1: The valve", None, "FIG. 2"]
    assert Image.open(io.BytesIO(photo.png)).size == (4, 6)
    assert Image.open(io.BytesIO(clear.png)).getpixel((0, 0)) == (255, 255, 255)
    assert emf.png is None
    assert "EMF" in emf.problem


def test_entities_are_never_expanded(docx, text_of):
    with pytest.raises(BadInput, match="entities"):
        text_of(docx(paragraph("&a;"), prologue='<!DOCTYPE d [<!ENTITY a "expanded">]>'))


def test_nesting_is_bounded(docx, text_of):
    def tables(depth):
        return "<w:tbl><w:tr><w:tc>" * depth + paragraph("deep") + "</w:tc></w:tr></w:tbl>" * depth

    assert text_of(docx(tables(80))) == "deep"
    with pytest.raises(BadInput, match="nested too deeply"):
        text_of(docx(tables(100)))


def test_unpacked_size_is_bounded(docx, text_of, monkeypatch):
    monkeypatch.setattr("engines.formats.docx.package.MAX_PART_BYTES", 1_000_000)
    with pytest.raises(BadInput, match="unpacks to over 1 MB"):
        text_of(docx(" " * 1_000_001))


def field(instruction):
    begin, end = (f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "end"))
    return f"{begin}<w:r><w:instrText>{instruction}</w:instrText></w:r>{end}"


def test_fields_that_store_no_result_do_not_vanish(docx, text_of):
    body = paragraph(field("AUTONUM"), " 5 ", field(r'SYMBOL 109 \f "Symbol"'), "m is ", field(r"EQ \f(1,2)"))
    assert text_of(docx(body + paragraph(field("XE valve"), "Next"))) == "1. 5 μm is [formula]\n\nNext"


def test_a_hidden_paragraph_takes_no_number(docx, text_of):
    hidden = item(run("Draft", "<w:vanish/>"), settings="<w:rPr><w:vanish/></w:rPr>")
    assert text_of(docx(item("A") + hidden + item("B"), numbering=lists(level(0, "%1.")))) == "1. A\n\n2. B"


def test_headings_come_from_styles_and_outline_levels(docx, blocks_of):
    styles = (
        '<w:style w:styleId="Two"><w:name w:val="heading 2"/></w:style>'
        '<w:style w:styleId="Own"><w:basedOn w:val="Two"/></w:style>'
    )
    body = (
        paragraph("Seats", settings='<w:pStyle w:val="Own"/>')
        + paragraph("Discs", settings='<w:outlineLvl w:val="2"/>')
        + paragraph("Prose", settings='<w:pStyle w:val="Two"/><w:outlineLvl w:val="9"/>')
    )
    expected = [("HEADING", "Seats", 2), ("HEADING", "Discs", 3), ("PARAGRAPH", "Prose")]
    assert blocks_of(docx(body, styles=styles)) == expected


def test_an_equation_object_is_a_formula_and_no_picture(docx, picture_bytes, document_of, pictures_of):
    def equation(name):
        return (
            f'<w:r><w:object><w:imagedata r:id="{name}"/><w:OLEObject ProgID="Equation.3"/></w:object></w:r>'
        )

    body = (
        paragraph("[0003] If ", equation("png"), " or ", equation("wmf"), ", it has the formula:")
        + paragraph(drawing("png"))
        + paragraph(drawing("png"))
    )
    data = docx(body, media={"png": picture_bytes(), "wmf": b"\xd7\xcd\xc6\x9a"})
    document = document_of(data)
    assert document.text == "[0003] If [formula] or [formula], it has the formula:\n\n[formula]"
    assert [bool(it.png) for it in document.blocks if it.kind == "FORMULA"] == [True, False, True]
    assert {it.paragraph for it in document.blocks} == {"0003"}
    assert len(pictures_of(data)) == 1


def test_each_picture_of_a_group_is_found(docx, picture_bytes, pictures_of):
    group = '<w:r><w:drawing><a:wgp><a:blip r:embed="a"/><a:blip r:embed="b"/></a:wgp></w:drawing></w:r>'
    pictures = pictures_of(
        docx(paragraph(group), media={"a": picture_bytes((2, 2)), "b": picture_bytes((3, 3))})
    )
    assert [Image.open(io.BytesIO(it.png)).width for it in pictures] == [2, 3]


def test_a_draft_response_reads_with_its_changes_accepted(text_of, sample):
    text = text_of(sample("tracked-changes.docx"))
    assert "does not disclose a sensor near the tip" in text
    assert "exactly two" not in text
    assert "concedes the point" not in text


def test_a_brief_keeps_its_footnotes(blocks_of, sample):
    notes = [text for kind, text in blocks_of(sample("footnotes.docx")) if kind == "FOOTNOTE"]
    assert notes[1:] == ["² The manual was produced under the protective order as Exhibit 12."]


def test_a_claim_chart_is_one_table_in_its_place(blocks_of, sample):
    before, (kind, chart), after = blocks_of(sample("claim-chart.docx"))
    assert (before[0], kind, after[0]) == ("PARAGRAPH", "TABLE", "PARAGRAPH")
    assert [row.split("\t")[0] for row in chart.split("\n")[1:]] == ["Element", "1[pre]", "1[a]", "1[b]"]
    assert chart.count("a concealed element and a bimetal steam trip") == 1


def test_automatic_numbers_number_paragraphs_but_not_claims(document_of, sample):
    document = document_of(sample("automatic-numbers.docx"))
    assert [it.paragraph for it in document.blocks] == ["0008", "0009", "0010", None, None, None, None]
    assert "\n3. The rack of claim 2" in document.text


def test_an_emf_gives_its_bitmap_unless_something_is_drawn_over_it(docx, picture_bytes, pictures_of):
    bmp = picture_bytes(form="BMP")
    info, bits = bmp[14:54], bmp[54:]
    header = struct.pack("<II32x4s44x", 1, 88, b" EMF")
    fields = (0, 0, 8, 6, 80, 40, 120, len(bits), 0, 0xCC0020, 8, 6)
    bitmap = struct.pack("<II24x12I", 81, 120 + len(bits), *fields) + info + bits
    cover = struct.pack("<II16x", 43, 24)
    media = {"plain": header + bitmap, "covered": header + bitmap + cover}
    plain, covered = pictures_of(docx(paragraph(*map(drawing, media)), media=media))
    assert Image.open(io.BytesIO(plain.png)).getpixel((7, 5)) == (255, 0, 0)
    assert "EMF" in covered.problem


def test_an_equation_is_nested_within_bounds(docx, text_of):
    def equation(depth):
        return paragraph(f"<m:oMath>{'<m:box>' * depth}<m:t>x</m:t>{'</m:box>' * depth}</m:oMath>")

    assert text_of(docx(equation(95))) == "x"
    with pytest.raises(BadInput, match="nests a formula"):
        text_of(docx(equation(240)))
