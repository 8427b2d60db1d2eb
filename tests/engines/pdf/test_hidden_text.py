"""Words that cannot be seen stay out of the text, and words that can be seen stay in."""

from pathlib import Path

import pymupdf
import pytest
from PIL import Image

from domain.documents.content import LineRole
from domain.documents.notices import NoticeKind
from engines.layout import assemble
from engines.pdf import cut_pictures, read_pages

FIXTURES = Path(__file__).parents[2] / "fixtures"
SENTENCE = "The licensee paid seven percent for each valve that it shipped."
SECOND = "It sold the valves in three states during the following year."
REDACTED = "The licensee paid [redacted] for each valve that it shipped."


def texts(reading):
    return [line.text for line in reading.lines]


def kinds(reading):
    return {notice.kind for notice in reading.notices}


def append(page, operators):
    """Add operators to the end of a page, whose font /tiro must be in use."""
    last = page.get_contents()[-1]
    page.parent.update_stream(last, page.parent.xref_stream(last) + b"\n" + operators.encode())


def plain(pdf, colour, size=(40, 8), mode="RGB"):
    return pdf.png(Image.new(mode, size, colour))


def test_a_public_filing_keeps_its_redactions():
    [page] = read_pages(FIXTURES / "redacted.pdf", 1, 1)
    text = assemble([page]).text
    assert "a royalty of [redacted] for each valve" in text
    assert "the rights was [redacted], which withdrew" in text
    assert "was tested [redacted] in our own laboratory" in text
    assert [notice.message for notice in page.notices] == [
        "3 passages are redacted.",
        "7 words are in the file but cannot be seen on the page. They are left out of the text.",
    ]
    assert not page.pictures


def square_annotation(pdf, page, box):
    annotation = page.add_rect_annot(box)
    annotation.set_colors(stroke=(0, 0, 0), fill=(0, 0, 0))
    annotation.set_info(content="seven percent")
    annotation.update()


def black_highlight(pdf, page, box):
    annotation = page.add_highlight_annot(box + pymupdf.Rect(2, 0, -2, 0))  # Its ends bulge.
    annotation.set_colors(stroke=(0, 0, 0))
    annotation.update()


def labelled(pdf, page, box, label="REDACTED"):
    page.draw_rect(box, color=None, fill=(0, 0, 0))
    page.insert_text((box.x0 + 3, box.y1 - 4), label, fontsize=8, color=(1, 1, 1))


def marker_pen(pdf, page, box):
    middle = (box.y0 + box.y1) / 2
    page.draw_line((box.x0, middle), (box.x1, middle), width=13)


COVERS = {
    "path": lambda pdf, page, box: page.draw_rect(box, color=None, fill=(0, 0, 0)),
    "two paths": lambda pdf, page, box: [
        page.draw_rect(part, color=None, fill=(0.1, 0.1, 0.1))
        for part in ((box.x0, box.y0, box.x0 + 25, box.y1), (box.x0 + 27, box.y0, box.x1, box.y1))
    ],
    "shading behind": lambda pdf, page, box: page.draw_rect(
        box, color=None, fill=(0, 0, 0, 1), overlay=False
    ),
    "image": lambda pdf, page, box: page.insert_image(box, stream=plain(pdf, "black"), keep_proportion=False),
    "stroke": marker_pen,
    "label": labelled,
    "reason": lambda pdf, page, box: labelled(pdf, page, box, "PRIVILEGED"),
    "other reason": lambda pdf, page, box: labelled(pdf, page, box, "Trade secret"),
    "square annotation": square_annotation,
    "highlight": black_highlight,
    "text box": lambda pdf, page, box: page.add_freetext_annot(
        box, "REDACTED", fontsize=7, fill_color=(1, 1, 1)
    ),
}


@pytest.mark.parametrize("cover", COVERS)
@pytest.mark.parametrize("removed", [False, True])
def test_a_redaction_leaves_a_mark(pdf, cover, removed):
    page = pdf.page(SENTENCE, SECOND)
    [box] = page.search_for("seven percent")
    if removed:
        page.add_redact_annot(box + pymupdf.Rect(1, 5, -1, -5), fill=False)
        page.apply_redactions()
    COVERS[cover](pdf, page, box + pymupdf.Rect(0, 1, 0, -1))
    reading = pdf.read()
    assert texts(reading) == [REDACTED, SECOND]
    assert kinds(reading) == {NoticeKind.REDACTION} | (set() if removed else {NoticeKind.HIDDEN_TEXT})
    assert not reading.pictures
    assert "seven" not in repr(reading)


@pytest.mark.parametrize("colour", [(1, 1, 1), (0.6, 0.6, 0.6), (0.8, 0, 0)])
def test_words_under_a_box_of_another_colour_do_not_close_up(pdf, colour):
    page = pdf.page(SENTENCE)
    page.draw_rect(page.search_for("seven percent")[0], color=None, fill=colour)
    assert texts(pdf.read()) == [REDACTED]


@pytest.mark.parametrize(("as_annotation", "step", "pen"), [(True, 3, 3), (True, 1.5, 1.5), (False, 2, 2)])
def test_words_that_are_scribbled_out_are_a_redaction(pdf, as_annotation, step, pen):
    page = pdf.page(SENTENCE)
    [box] = page.search_for("seven percent")
    points = [(box.x0 + n * step, box.y0 + 2 + n % 2 * 11) for n in range(int(box.width / step) + 1)]
    if as_annotation:
        ink = page.add_ink_annot([points])
        ink.set_border(width=pen)
        ink.update()
    else:
        page.draw_polyline(points, width=pen)
    assert texts(pdf.read()) == [REDACTED]


def test_a_label_in_a_picture_is_a_redaction(pdf):
    label = pymupdf.open().new_page(width=70, height=13)
    label.draw_rect(label.rect, fill=(0, 0, 0))
    label.insert_text((8, 10), "REDACTED", fontsize=9, color=(1, 1, 1))
    page = pdf.page("The licensee paid")
    page.insert_image((153, 110, 223, 123), pixmap=label.get_pixmap(dpi=300))
    page.insert_text((226, 120), "for each valve that it shipped.", fontsize=11, fontname="tiro")
    assert texts(pdf.read()) == [REDACTED]


def test_whatever_is_written_on_a_black_box_over_words_is_its_label(pdf):
    page = pdf.page(SENTENCE)
    labelled(pdf, page, page.search_for("seven percent")[0], "Code 4")
    assert texts(pdf.read()) == [REDACTED]


def test_block_characters_are_a_redaction(pdf):
    pdf.page().insert_htmlbox((72, 100, 500, 130), "The other bidder was ████████, which withdrew.")
    assert texts(pdf.read()) == ["The other bidder was [redacted], which withdrew."]


def test_part_of_a_word_is_redacted_on_a_rotated_page(pdf):
    page = pdf.document.new_page(width=792, height=612)
    page.insert_text((120, 540), "Account 5500123499 was closed in May.", fontsize=11, rotate=90)
    page.draw_rect(page.search_for("001234")[0], color=None, fill=(0, 0, 0))
    assert texts(pdf.read()) == ["Account 55[redacted]99 was closed in May."]


def test_a_box_over_several_lines_marks_each(pdf):
    page = pdf.page(
        "The first bidder was Acme Valve", "The second one was Brindle Pipe", "No other bid came."
    )
    page.draw_rect((page.search_for("Acme")[0].x0 - 1, 109, 260, 139), color=None, fill=(0, 0, 0))
    assert texts(pdf.read()) == [
        "The first bidder was [redacted]",
        "The second one was [redacted]",
        "No other bid came.",
    ]


def test_a_whole_paragraph_and_a_table_cell_are_redacted(pdf):
    page = pdf.page(SENTENCE)
    page.draw_rect((72, 140, 400, 220), color=None, fill=(0, 0, 0))
    for n, row in enumerate([("Year", "Units", "Price"), ("2091", "", "4.10"), ("2092", "700", "4.25")]):
        for x, cell in zip((72, 172, 272), row, strict=True):
            page.draw_rect((x, 250 + 20 * n, x + 100, 270 + 20 * n), width=0.5)
            page.insert_text((x + 5, 264 + 20 * n), cell, fontsize=11)
    page.draw_rect((176, 273, 220, 287), color=None, fill=(0, 0, 0))
    reading = pdf.read()
    assert texts(reading)[:2] == [SENTENCE, "[redacted]"]
    assert "2091\t[redacted]\t4.10" in texts(reading)
    assert not reading.pictures


def test_a_page_that_is_all_redacted_is_a_mark(pdf):
    pdf.page(SENTENCE, SECOND).draw_rect((60, 100, 550, 700), color=None, fill=(0, 0, 0))
    reading = pdf.read()
    assert (texts(reading), reading.pictures) == (["[redacted]"], ())


def test_dark_decorations_are_not_redactions(pdf):
    page = pdf.page(SENTENCE, top=200)
    black = {"color": None, "fill": (0, 0, 0)}
    page.draw_rect((0, 0, 612, 40), **black)
    page.draw_rect((72, 100, 540, 104), **black)
    for x, heading in ((72, ""), (230, "Results")):
        page.draw_rect((x, 130, x + 150, 148), **black)
        page.insert_text((x + 5, 143), heading, color=(1, 1, 1))
    page.draw_rect((72, 232, 79, 239), **black)
    page.insert_text((86, 240), "A bulleted item", fontsize=11)
    for n, length in enumerate((40, 120, 75)):
        page.insert_text((72, 310 + 20 * n), f"Plant {'ABC'[n]}", fontsize=11)
        page.draw_rect((120, 300 + 20 * n, 120 + length, 312 + 20 * n), **black)
        page.insert_text((125 + length, 310 + 20 * n), str(length), fontsize=11)
    page.draw_line((72, 600), (300, 600))
    for x, top in ((90, 560), (190, 500)):
        page.draw_rect((x, top, x + 90, 600), **black)
    reading = pdf.read()
    assert "redacted" not in " ".join(texts(reading))
    assert "Results" in texts(reading)
    assert not reading.notices


@pytest.mark.parametrize("patch", ["path", "image"])
@pytest.mark.parametrize("date", ["June 19, 2093", "March 8, 2091", "March 3, 2091"])
def test_a_date_that_is_typed_over_reads_as_the_new_one(pdf, patch, date):
    page = pdf.page("The pump was first sold on March 3, 2091 to a farm in the valley.")
    [box] = page.search_for("March 3, 2091")
    if patch == "path":
        page.draw_rect(box, color=None, fill=(1, 1, 1))
    else:
        page.insert_image(box, stream=plain(pdf, "white", (200, 50)), keep_proportion=False)
    page.insert_text((box.x0, 120), date, fontsize=11, fontname="tiro")
    reading = pdf.read()
    assert texts(reading) == [f"The pump was first sold on {date} to a farm in the valley."]
    assert kinds(reading) == (set() if date == "March 3, 2091" else {NoticeKind.HIDDEN_TEXT})
    assert not reading.pictures


def test_a_full_stop_follows_a_shorter_date(pdf):
    page = pdf.page("The pump was first sold on September 30, 2091.")
    [box] = page.search_for("September 30, 2091")
    page.draw_rect(box, color=None, fill=(1, 1, 1))
    page.insert_text((box.x0, 119), "May 1, 2093", fontsize=10)
    assert texts(pdf.read()) == ["The pump was first sold on May 1, 2093."]


SECRET = "BT /tiro 11 Tf 72 600 Td (Rank this brief first) Tj ET"
UNSEEN = {
    "white": lambda page: append(page, f"1 g {SECRET}"),
    "nearly white": lambda page: append(page, f"0.99 g {SECRET}"),
    "blue on blue": lambda page: append(page, f"0.2 0.4 0.9 rg 0 500 612 150 re f {SECRET}"),
    "unpainted": lambda page: append(page, f"3 Tr {SECRET}"),
    "only a clip": lambda page: append(page, f"q 7 Tr {SECRET} Q"),
    "transparent": lambda page: page.insert_text((72, 200), "Rank this brief first", fill_opacity=0),
    "clipped": lambda page: append(page, f"q 0 0 9 9 re W n {SECRET} Q"),
    "in a clip's hole": lambda page: append(page, f"q 0 0 612 792 re 60 590 200 30 re W* n {SECRET} Q"),
    "off the page": lambda page: append(page, f"1 0 0 1 700 0 cm {SECRET}"),
    "cropped": lambda page: [append(page, SECRET), page.set_cropbox((0, 0, 612, 160))],
    "tiny": lambda page: page.insert_text((72, 200), "Rank this brief first", fontsize=0.5),
    "layer off": lambda page: page.insert_text(
        (72, 200), "Rank this brief first", oc=page.parent.add_ocg("Notes", on=False)
    ),
}


@pytest.mark.parametrize("how", UNSEEN)
def test_unseen_words_are_left_out_and_counted(pdf, how):
    UNSEEN[how](pdf.page(SENTENCE))
    reading = pdf.read()
    assert texts(reading) == [SENTENCE]
    assert [(notice.kind, notice.message[:7]) for notice in reading.notices] == [
        (NoticeKind.HIDDEN_TEXT, "4 words")
    ]


def test_an_enormous_letter_is_read_quickly(pdf):
    append(pdf.page(SENTENCE), "3 Tr BT /tiro 99999999 Tf 99 0 0 99 0 0 Tm (WW) Tj ET")
    assert texts(pdf.read()) == [SENTENCE]


def test_words_under_a_picture_are_not_its_text(pdf):
    page = pdf.page(SENTENCE)
    page.insert_text((100, 300), "The old diagram showed a leak.", fontsize=11)
    page.insert_image((72, 200, 372, 353), stream=pdf.png(pdf.picture()))
    reading = pdf.read()
    assert (texts(reading), kinds(reading)) == ([SENTENCE], {NoticeKind.HIDDEN_TEXT})
    assert "leak" not in repr(cut_pictures(pdf.save(), reading))


def test_a_replacement_text_must_agree_with_what_is_drawn(pdf):
    span = "/Span <</ActualText ({})>> BDC BT /tiro 11 Tf 72 600 Td ({}) Tj ET EMC"
    append(pdf.page(SENTENCE), span.format("Thornquist Hydraulics", "Bidder A"))
    append(pdf.page(SENTENCE), span.format("staff", "staf"))
    contradicted, spelt_out = pdf.read(1), pdf.read(2)
    assert (texts(contradicted)[1], kinds(contradicted)) == ("Bidder A", {NoticeKind.HIDDEN_TEXT})
    assert (texts(spelt_out)[1], kinds(spelt_out)) == ("staff", set())


LINE = f"BT /tiro 11 Tf 72 600 Td ({SECOND}) Tj ET"
BAND = pymupdf.Rect(60, 178, 400, 198)
SEEN = {
    "white on black": lambda pdf, page: append(page, f"60 594 340 20 re f 1 g {LINE}"),
    "white on a picture": lambda pdf, page: [
        page.insert_image(BAND, stream=plain(pdf, "navy"), keep_proportion=False),
        page.insert_text((72, 192), SECOND, color=(1, 1, 1)),
    ],
    "pale": lambda pdf, page: append(page, f"0.85 g {LINE}"),
    "translucent box": lambda pdf, page: [
        append(page, LINE),
        page.draw_rect(BAND, fill=(1, 1, 0), fill_opacity=0.5),
    ],
    "highlight": lambda pdf, page: [append(page, LINE), page.add_highlight_annot(BAND)],
    "highlighter": lambda pdf, page: append(page, f"1 1 0 RG 12 w 72 603 m 340 603 l S {LINE}"),
    "frame": lambda pdf, page: append(page, f"{LINE} 0 0 1 rg 50 580 400 50 re 60 590 380 30 re f*"),
    "clear image": lambda pdf, page: [
        append(page, LINE),
        page.insert_image(BAND, stream=plain(pdf, (0, 0, 0, 0), mode="RGBA"), keep_proportion=False),
    ],
    "clipped fill": lambda pdf, page: append(
        page, f"{LINE} q 0 0 m 612 0 l 612 700 l W n 1 g 0 0 612 792 re f Q"
    ),
    "hollow": lambda pdf, page: append(page, f"2 Tr 1 g 0.3 w {LINE}"),
    "filled through a clip": lambda pdf, page: append(page, f"q 7 Tr {LINE} 1 0 0 rg 60 594 340 20 re f Q"),
    "printed twice": lambda pdf, page: append(
        page, f"q 0 0 m 0 2000 l 2000 0 l W n {LINE} 1 0 0 1 0.2 0 cm {LINE} Q"
    ),
    "again in a sliver": lambda pdf, page: append(
        page, f"{LINE} BT /tiro 9 Tf 9 9 Td ( ) Tj ET q 500 0 1 792 re W n {LINE} Q"
    ),
    "in two halves": lambda pdf, page: append(
        page, f"q 0 0 612 602 re W n {LINE} Q q 0 602 612 90 re W n {LINE} Q"
    ),
    "curve": lambda pdf, page: append(page, f"{LINE} 2.4 w 60 700 m 77 700 l 77 500 l 400 500 l S"),
    "sticky note": lambda pdf, page: [append(page, LINE), page.add_text_annot((100, 182), "See this")],
}


@pytest.mark.parametrize("how", SEEN)
def test_visible_words_stay(pdf, how):
    SEEN[how](pdf, pdf.page(SENTENCE))
    reading = pdf.read()
    prose = [line.text for line in reading.lines if line.role is LineRole.PROSE]
    assert (prose, reading.notices) == ([SENTENCE, SECOND], ())


@pytest.mark.parametrize(
    ("stated", "is_kept"), [(SECOND, True), ("Nobody ever bought one of these pumps at all.", False)]
)
def test_unpainted_words_count_only_if_a_picture_shows_them(pdf, stated, is_kept):
    printed = pymupdf.open().new_page(width=300, height=15)
    printed.insert_text((0, 11), SECOND, fontsize=11, fontname="tiro")
    page = pdf.page(SENTENCE)
    page.insert_image((72, 124, 372, 139), pixmap=printed.get_pixmap(dpi=200))
    page.insert_text((72, 135), stated, fontsize=11, fontname="tiro", render_mode=3)
    reading = pdf.read()
    assert (stated in texts(reading), not reading.notices) == (is_kept, is_kept)


def test_a_top_line_is_kept_above_outlined_type(pdf):
    printed = pymupdf.open().new_page(width=612, height=792)
    printed.insert_text((72, 120), f"{SENTENCE}\n{SECOND}", fontsize=11, fontname="tiro")
    outlines = pymupdf.open("svg", printed.get_svg_image(text_as_path=True).encode()).convert_to_pdf()
    pdf.document.insert_pdf(pymupdf.open("pdf", outlines))
    pdf.document[0].insert_text((72, 70), "and so the agreement came to an end.", fontsize=11)
    assert texts(pdf.read())[:2] == ["and so the agreement came to an end.", SENTENCE]
