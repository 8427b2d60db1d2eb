"""Form fields and check boxes read as what they display."""

from pathlib import Path

import pymupdf
import pytest

from engines.pdf import read_pages

FIXTURES = Path(__file__).parents[2] / "fixtures"
LABELS = ("Applicant claims small entity status.", "A terminal disclaimer is enclosed.")
EXPECTED = [f"☐ {LABELS[0]}", f"☒ {LABELS[1]}"]


def texts(reading):
    return [" ".join(line.text.split()) for line in reading.lines]


def add_field(page, entries, rect=(150, 668, 260, 683), appearance=None, stale=False):
    """Add a field that has only the given entries, as a program that fills in forms would write it."""
    document, xref = page.parent, page.parent.get_new_xref()
    font = "/Font<</Helv<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>"
    if appearance is not None:
        stream, size = document.get_new_xref(), f"{rect[2] - rect[0]} {rect[3] - rect[1]}"
        document.update_object(stream, f"<</Subtype/Form/BBox[0 0 {size}]/Resources<<{font}>>>>")
        document.update_stream(stream, f"BT /Helv 8 Tf 2 7 Td ({appearance}) Tj ET".encode())
        entries += f"/AP<</N {stream} 0 R>>"
    box = " ".join(map(str, rect))
    document.update_object(
        xref, f"<</Type/Annot/Subtype/Widget/T(f{xref})/Rect[{box}]/DA(/Helv 10 Tf 0 g){entries}>>"
    )
    fields = " ".join(f"{it} 0 R" for it in [*(entry[0] for entry in page.annot_xrefs()), xref])
    document.xref_set_key(page.xref, "Annots", f"[{fields}]")
    form = f"<</Fields[{fields}]/DR<<{font}>>/NeedAppearances {str(stale).lower()}>>"
    document.xref_set_key(document.pdf_catalog(), "AcroForm", form)


def labelled_page(pdf):
    page = pdf.page()
    for n, label in enumerate(LABELS):
        page.insert_text((90, 120 + 20 * n), label, fontsize=11)
    return page, [pymupdf.Rect(72, 111 + 20 * n, 82, 121 + 20 * n) for n in range(2)]


def test_a_filled_form_reads_as_it_is_displayed():
    [page] = read_pages(FIXTURES / "filled_form.pdf", 1, 1)
    assert texts(page)[3:9] == [
        "Application number: 99/204,817",
        "Filing date: April 9, 2094",
        "Title of invention: Folding stair for a loading dock",
        *EXPECTED,
        "☐ Applicant expressly abandons the application.",
    ]
    assert (page.pictures, page.notices) == ((), ())


OPTIONS = "/Opt[[(1)(has)][(2)(has not)]]"
FIELDS = {
    "no appearance": ({"entries": "/FT/Tx/V(has not)"}, "has not"),
    "small and high": ({"entries": "/FT/Tx/V(has not)", "appearance": "has not"}, "has not"),
    "stale": ({"entries": "/FT/Tx/V(has not)", "appearance": "has", "stale": True}, "has not"),
    "empty appearance": ({"entries": "/FT/Tx/V(has not)", "appearance": "", "stale": True}, "has not"),
    "formatted": ({"entries": "/FT/Tx/V(1200)", "appearance": "$1,200.00"}, "$1,200.00"),
    "comb": ({"entries": "/FT/Tx/Ff 16777216/MaxLen 7/V(AB 1234)"}, "AB 1234"),
    "drop-down": ({"entries": f"/FT/Ch/Ff 131072{OPTIONS}/V(2)"}, "has not"),
    "export value": (
        {"entries": f"/FT/Ch/Ff 131072{OPTIONS}/V(2)", "appearance": "2", "stale": True},
        "has not",
    ),
    "list": ({"entries": f"/FT/Ch{OPTIONS}/V[(2)]"}, "has not"),
    "hidden": ({"entries": "/FT/Tx/F 2/V(has not)"}, ""),
    "password": ({"entries": "/FT/Tx/Ff 8192/V(has not)"}, ""),
    "push button": ({"entries": "/FT/Btn/Ff 65536", "appearance": "Print"}, ""),
    "unsigned": ({"entries": "/FT/Sig"}, ""),
    "signed": ({"entries": "/FT/Sig/V<</Type/Sig>>", "appearance": "Signed by A. Lee"}, "Signed by A. Lee"),
}


@pytest.mark.parametrize("kind", FIELDS)
def test_a_value_is_read_in_its_sentence(pdf, kind):
    field, value = FIELDS[kind]
    page = pdf.page("The invention")
    page.insert_text((265, 120), "been offered for sale.", fontsize=11, fontname="tiro")
    add_field(page, **field)
    assert " ".join(texts(pdf.read())) == " ".join(f"The invention {value} been offered for sale.".split())


def test_a_field_of_several_lines_is_read_in_order(pdf):
    remarks = "The stair folds flat against the dock when a lorry backs in."
    add_field(pdf.page("Remarks:"), f"/FT/Tx/Ff 4096/V({remarks})", rect=(72, 600, 220, 660))
    assert " ".join(texts(pdf.read())) == f"Remarks: {remarks}"


@pytest.mark.parametrize("flattened", [False, True])
def test_a_value_takes_the_place_of_its_blank(pdf, flattened):
    page = pdf.page("Signed for the ______________________ on this day. Witness: ________")
    if flattened:
        page.insert_text((150, 118), "Acme Valve", fontsize=9)
    else:
        add_field(page, "/FT/Tx/V(Acme Valve)")
    assert texts(pdf.read()) == ["Signed for the Acme Valve on this day. Witness: ________"]


@pytest.mark.parametrize(
    ("off", "on"),
    [
        ("/V/Off", "/V/Yes"),
        ("/AS/Off/AP<</N<</1<<>>>>>>", "/AS/1/AP<</N<</1<<>>>>>>"),
        ("/Ff 32768/V/B/AP<</N<</A<<>>>>>>", "/Ff 32768/V/B/AP<</N<</B<<>>>>>>"),
    ],
)
def test_a_box_field_replaces_the_square_that_is_printed_under_it(pdf, off, on):
    page, squares = labelled_page(pdf)
    for square, state in zip(squares, (off, on), strict=True):
        page.draw_rect(square)
        add_field(page, f"/FT/Btn{state}", rect=tuple(square * page.transformation_matrix))
    assert texts(pdf.read()) == EXPECTED


def crossed(page, empty, ticked):
    page.draw_rect(empty, width=0.7)
    page.draw_rect(ticked, width=0.7)
    page.draw_line(ticked.tl, ticked.br, width=0.5)
    page.draw_line(ticked.tr, ticked.bl, width=0.5)


def four_lines(page, empty, ticked):
    for box in (empty, ticked):
        for start, end in ((box.tl, box.tr), (box.tr, box.br), (box.br, box.bl), (box.bl, box.tl)):
            page.draw_line(start, end, width=0.6)
    page.insert_text((ticked.x0 + 2, ticked.y1 - 2), "X", fontsize=9)


def dingbat_tick(page, empty, ticked):
    page.draw_rect(empty)
    page.draw_rect(ticked)
    page.insert_text((ticked.x0 + 1, ticked.y1 - 2), "4", fontsize=9, fontname="zadb")


def dingbat_boxes(page, empty, ticked):
    for box, character in ((empty, "o"), (ticked, "o"), (ticked, "7")):
        page.insert_text((box.x0, box.y1 - 1), character, fontsize=11, fontname="zadb")


def dingbat_block(page, empty, ticked):
    for box, character in ((empty, "q"), (ticked, "n")):
        page.insert_text((box.x0 + 10, box.y1 - 1), character, fontsize=11, fontname="zadb")


def browser(page, empty, ticked):
    page.draw_rect(empty, color=(0.46, 0.46, 0.46), fill=(1, 1, 1), radius=0.15, width=0.7)
    page.draw_rect(ticked, color=None, fill=(0, 0.46, 1), radius=0.15)
    page.draw_polyline([(74, 136), (76, 138.5), (80, 133)], color=(1, 1, 1), width=1.5)


def filled(page, empty, ticked):
    page.draw_rect(empty)
    page.draw_rect(ticked, fill=(0, 0, 0))


def radio_buttons(page, empty, ticked):
    page.draw_oval(empty, width=0.7)
    page.draw_oval(ticked, width=0.7)
    page.draw_circle((77, 136), 2.2, color=None, fill=(0, 0, 0))


@pytest.mark.parametrize(
    "draw", [crossed, four_lines, dingbat_tick, dingbat_boxes, dingbat_block, browser, filled, radio_buttons]
)
def test_the_boxes_of_a_flattened_form_are_read(pdf, draw):
    page, squares = labelled_page(pdf)
    draw(page, *squares)
    reading = pdf.read()
    assert (texts(reading), reading.pictures, reading.notices) == (EXPECTED, (), ())


@pytest.mark.parametrize("bullet", ["solid", "ring", "swatch"])
def test_bullets_and_swatches_are_not_boxes(pdf, bullet):
    page, squares = labelled_page(pdf)
    for square in squares:
        if bullet == "ring":
            page.draw_oval(square)
        else:
            page.draw_rect(square, fill=(0, 0, 0) if bullet == "solid" else (0.9, 0.3, 0.1))
    assert texts(pdf.read()) == list(LABELS)


def test_answers_in_a_column_of_their_own_stay_with_their_questions(pdf):
    form = {
        "Was the invention offered for sale before the filing date?": "No",
        "Country of which the first inventor is a citizen today:": "Canada",
        "Was it described in any printed publication before then?": "Yes",
    }
    page = pdf.page()
    for n, (question, answer) in enumerate(form.items()):
        page.insert_text((50, 200 + 30 * n), question, fontsize=11)
        page.insert_text((380, 200 + 30 * n), answer, fontsize=11)
    assert [line.text.split() for line in pdf.read().lines] == [" ".join(it).split() for it in form.items()]
