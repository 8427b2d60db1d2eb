"""Annotations and watermarks are kept apart from a page's words."""

import io
from pathlib import Path

import pymupdf
import pytest
from PIL import Image

from domain.documents.content import Box
from domain.documents.notices import Annotation
from engines.layout import assemble
from engines.layout.legends import find_in_watermark
from engines.pdf import cut_pictures, read_pages
from engines.pdf.rendering import render_page

FIXTURES = Path(__file__).parents[2] / "fixtures"
BODY = [
    "The lid is held shut by a solenoid bolt for as long as the rotor turns, and a sensor",
    "under the motor reports the speed to the controller, which withdraws the bolt only",
    "when the speed has fallen to zero. If the power fails, the bolt stays in its place.",
]
GREY = (0.75, 0.75, 0.75)


def texts(reading):
    return [line.text for line in reading.lines]


def slanted(page, point, text, angle=45, **style):
    point = pymupdf.Point(point)
    page.insert_text(point, text, morph=(point, pymupdf.Matrix(angle)), **style)


def test_typed_comments_are_not_the_manuals_words():
    [page] = read_pages(FIXTURES / "commented.pdf", 1, 1)
    assert "A sensor under the motor reports the speed" in assemble([page]).text
    assert "produce" not in " ".join(texts(page))
    assert [(it.text, it.author) for it in page.annotations] == [
        ("this hurts us on claim 3, ask the client", "Associate"),
        ("Do not produce until partner has reviewed", "Associate"),
        ("Weak point for our expert", "Associate"),
    ]


def test_each_kind_of_comment_is_kept_apart(pdf):
    page = pdf.page(*BODY)
    page.add_highlight_annot(page.search_for("solenoid bolt")).set_info(content="Claim 3?", title="Ann")
    page.add_caret_annot(page.search_for("zero")[0].tr).set_info(content="not")
    page.add_ink_annot([[(100, 300), (200, 380), (300, 290), (150, 420)]]).set_info(content="A sketch")
    page.add_freetext_annot((300, 400, 500, 430), "A weak point", fill_color=(1, 1, 0))
    page.add_stamp_annot((100, 500, 300, 560), stamp=pymupdf.STAMP_Approved)
    unseen = page.add_freetext_annot((300, 600, 500, 630), "Withdrawn")
    unseen.set_flags(pymupdf.PDF_ANNOT_IS_HIDDEN)
    reading = pdf.read()
    assert (texts(reading), reading.pictures, reading.notices) == (BODY, (), ())
    assert reading.annotations[0] == Annotation("Claim 3?", "Ann", 1, "solenoid bolt")
    assert [it.text.lower() for it in reading.annotations[1:]] == [
        "not",
        "a sketch",
        "a weak point",
        "approved",
    ]


def test_a_redaction_that_was_never_applied_hides_nothing(pdf):
    page = pdf.page(*BODY)
    page.add_redact_annot(page.search_for("solenoid bolt")[0])
    reading = pdf.read()
    assert texts(reading) == BODY
    [pending] = reading.annotations
    assert ("never applied" in pending.text, pending.about) == (True, "solenoid bolt")


def test_a_comment_that_repeats_hidden_words_is_dropped(pdf):
    page = pdf.page(*BODY)
    [box] = page.search_for("solenoid")
    page.draw_rect(box, fill=(0, 0, 0))
    page.add_highlight_annot(box).set_info(content="solenoid")
    assert "solenoid" not in repr(pdf.read())


def test_stamped_legends_and_bates_numbers_are_marks(pdf):
    page = pdf.page(*BODY)
    page.add_stamp_annot((100, 300, 300, 360), stamp=pymupdf.STAMP_Confidential)
    page.add_freetext_annot((72, 750, 300, 770), "ATTORNEYS' EYES ONLY")
    page.add_freetext_annot((450, 750, 590, 770), "ACME-000123")
    page.add_freetext_annot((72, 400, 400, 420), "Ask whether this is still confidential.")
    text = assemble([pdf.read()])
    assert text.text == " ".join(BODY)
    assert (text.marks[0].bates, text.marks[0].legends) == (
        "ACME-000123",
        ("CONFIDENTIAL", "ATTORNEYS' EYES ONLY"),
    )


def test_rotated_words_can_be_struck_out(pdf):
    page = pdf.page(*BODY)
    page.insert_text((100, 400), "rated peak load", rotate=90)
    page.add_strikeout_annot(page.search_for("peak", quads=True))
    assert texts(pdf.read())[-1] == "rated load"


def test_a_figure_keeps_its_black_box_and_loses_its_comments(pdf):
    page = pdf.page(*BODY)
    page.insert_image((72, 200, 372, 353), stream=pdf.png(pdf.picture()))
    page.add_freetext_annot((100, 320, 250, 340), "copied from us", text_color=(0, 0, 1), fontsize=14)
    page.add_freetext_annot((100, 230, 200, 260), "secret part", text_color=(0, 0, 1), fill_color=(0, 0, 0))
    path = pdf.save()
    [picture] = cut_pictures(path, read_pages(path, 1, 1)[0])

    def has_blue(png):
        colours = Image.open(io.BytesIO(png)).convert("RGB").getcolors(1 << 24)
        return any(blue > red + 100 for _, (red, _, blue) in colours)

    assert not has_blue(picture.png)
    assert Image.open(io.BytesIO(picture.png)).convert("L").getpixel((150, 90)) == 0
    assert not has_blue(render_page(path, 1, Box(0, 0.2, 0.7, 0.5)))
    assert has_blue(render_page(path, 1))


def test_a_scan_is_read_without_its_comments_or_its_watermark(pdf):
    scan = pdf.scan(pdf.page(*BODY))
    scan.add_freetext_annot((72, 160, 400, 180), "this hurts us on claim three")
    slanted(scan, (90, 260), "CONFIDENTIAL", angle=30, fontsize=44, color=(1, 0, 0), fill_opacity=0.6)
    scan.insert_text((450, 760), "ACME-000123")
    reading = pdf.read()
    assert (texts(reading), reading.watermarks, reading.notices) == (BODY, ("CONFIDENTIAL",), ())
    assert [it.text for it in reading.annotations] == ["this hurts us on claim three"]


def test_tiled_and_diagonal_watermarks_stay_out():
    text = assemble(read_pages(FIXTURES / "watermarked.pdf", 1, 1))
    assert "A ramp on the slider lifts the hook clear of the lip" in text.text
    assert not any(word in text.text for word in ("7Q4", "copy", "EYES"))
    assert text.marks[0].legends == ("HIGHLY CONFIDENTIAL - ATTORNEYS' EYES ONLY",)


def as_form(page):
    mark = pymupdf.open()
    mark.new_page(width=400, height=60).insert_text((5, 45), "CONFIDENTIAL", fontsize=48, color=GREY)
    page.show_pdf_page(pymupdf.Rect(80, 60, 500, 480), mark, rotate=40, overlay=False)


def as_annotation(page):
    annotation = page.add_freetext_annot((80, 100, 500, 160), "CONFIDENTIAL", fontsize=40)
    page.parent.xref_set_key(annotation.xref, "Subtype", "/Watermark")


def as_outlines(page):
    mark = pymupdf.open().new_page(width=612, height=792)
    slanted(mark, (130, 600), "CONFIDENTIAL", fontsize=70, color=GREY)
    outlines = pymupdf.open("svg", mark.get_svg_image(text_as_path=True).encode()).convert_to_pdf()
    page.show_pdf_page(page.rect, pymupdf.open("pdf", outlines), overlay=False)


def tiles(page):
    for x in range(-40, 612, 230):
        for y in range(110, 850, 120):
            slanted(
                page, (x, y), "CONFIDENTIAL - reviewer 7Q4 - 2094-04-09", 25, fontsize=10, fill_opacity=0.3
            )


def level_tiles(page):
    for y in range(127, 792, 150):
        page.insert_text((72, y), "CONFIDENTIAL   " * 6, fontsize=14, fill_opacity=0.2)


WATERMARKS = {
    "form": as_form,
    "annotation": as_annotation,
    "outlines": as_outlines,
    "tiles": tiles,
    "level tiles": level_tiles,
    "level": lambda page: page.insert_text((80, 150), "CONFIDENTIAL", fontsize=54, color=GREY),
    "hollow": lambda page: slanted(
        page, (100, 500), "CONFIDENTIAL", fontsize=60, render_mode=1, border_width=0.01
    ),
    "spaced": lambda page: slanted(page, (100, 600), "C O N F I D E N T I A L", fontsize=40, color=GREY),
    "layer": lambda page: page.insert_text((80, 400), "CONFIDENTIAL", oc=page.parent.add_ocg("Watermark")),
}


@pytest.mark.parametrize("how", WATERMARKS)
def test_a_watermark_gives_a_legend_and_no_words(pdf, how):
    WATERMARKS[how](pdf.page(*BODY))
    reading = pdf.read()
    assert (texts(reading), reading.notices, reading.annotations) == (BODY, (), ())
    assert assemble([reading]).marks[0].legends == ("CONFIDENTIAL",)


def test_a_legend_of_several_lines_is_whole(pdf):
    slanted(
        pdf.page(*BODY), (100, 500), "HIGHLY CONFIDENTIAL\nATTORNEYS'\nEYES ONLY", fontsize=36, color=GREY
    )
    assert assemble([pdf.read()]).marks[0].legends == ("HIGHLY CONFIDENTIAL ATTORNEYS' EYES ONLY",)


@pytest.mark.parametrize(
    ("watermark", "legend"),
    [
        ("Confidential | jane@example.com | 9 April 2094", "Confidential"),
        ("highly confidential jane 10.0.0.7 2094", "HIGHLY CONFIDENTIAL"),
        ("Copy 12 - PRIVILEGED - WORK PRODUCT - 2094", "PRIVILEGED - WORK PRODUCT"),
        ("NOT CONFIDENTIAL", None),
        ("DRAFT", None),
    ],
)
def test_a_watermarks_legend_is_found_among_other_words(watermark, legend):
    assert find_in_watermark(watermark) == legend


def test_slanted_headings_and_pale_titles_are_not_watermarks(pdf):
    page = pdf.page(*BODY, top=200)
    page.insert_text((72, 150), "Chapter Four", fontsize=40, color=GREY)
    for n, heading in enumerate(("Pressure", "Flow rate", "Pressure", "Pressure")):
        slanted(page, (150 + 60 * n, 330), heading, fontsize=10, color=(0.5, 0.5, 0.5))
    for y in range(400, 760, 60):
        page.insert_text((72, y), "Not applicable", color=(0.6, 0.6, 0.6))
    reading = pdf.read()
    assert reading.watermarks == ()
    for words in ("Chapter Four", "Flow", "Not applicable"):
        assert words in " ".join(texts(reading))


@pytest.mark.parametrize(
    ("heading", "style", "lines"),
    [
        ("Fewer failures", {"fill_opacity": 0.6}, BODY[:1]),
        ("Background", {"fill_opacity": 0.5}, BODY),
        ("Who saw the confidential memo?", {"color": (1, 0.6, 0)}, BODY),
    ],
)
def test_a_heading_in_translucent_or_bright_type_is_no_watermark(pdf, heading, style, lines):
    page = pdf.page()
    page.insert_text((72, 300), heading, fontsize=28, **style)
    page.insert_text((72, 330), lines, **style)
    reading = pdf.read()
    assert (texts(reading), reading.watermarks) == ([heading, *lines], ())


def test_a_slanted_column_heading_may_be_a_word_such_as_sample(pdf):
    page = pdf.page(*BODY)
    for x, heading in ((150, "Sample"), (165, "Control")):
        slanted(page, (x, 330), heading, fontsize=10)
    assert texts(pdf.read()) == [*BODY, "Sample", "Control"]


@pytest.mark.parametrize(("comment", "is_kept"), [("The rate was 7% then", False), ("Ask them why", True)])
def test_a_highlights_copy_of_words_that_were_since_removed_is_dropped(pdf, comment, is_kept):
    page = pdf.page(*BODY)
    page.insert_text((72, 300), "The rate was")
    page.draw_rect((140, 290, 170, 303), fill=(0, 0, 0))
    page.insert_text((173, 300), "then")
    page.add_highlight_annot(pymupdf.Rect(70, 288, 200, 304)).set_info(content=comment)
    reading = pdf.read()
    assert [it.text for it in reading.annotations] == [comment] * is_kept
    assert ("A comment is left out" in reading.notices[-1].message) != is_kept


@pytest.mark.parametrize(
    ("cover", "colour", "kept"),
    [((60, 200, 400, 400), (0, 0, 0), []), ((114, 298, 250, 322), (1, 1, 1), ["Account"])],
)
def test_typed_words_that_another_annotation_covers_are_left_out(pdf, cover, colour, kept):
    page = pdf.page(*BODY)
    page.add_freetext_annot((72, 300, 250, 320), "Account 55001234", fontsize=11)
    box = page.add_rect_annot(cover)
    box.set_colors(stroke=colour, fill=colour)
    box.update()
    reading = pdf.read()
    assert [it.text for it in reading.annotations] == kept
    assert "A comment is left out" in reading.notices[-1].message
