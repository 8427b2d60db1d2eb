"""Right-to-left lines are read in logical order, however they are stored."""

from pathlib import Path

import pymupdf
import pytest
from bidi import algorithm

from engines.layout import assemble
from engines.pdf import read_pages

FIXTURES = Path(__file__).parents[2] / "fixtures"
FONT = pymupdf.Font("tiro")  # MuPDF falls back on its own Hebrew and Arabic fonts.
ARABIC = pymupdf.Font(script=pymupdf.mupdf.UCDN_SCRIPT_ARABIC)
SIZE = 12


def set_visual(page, visual, right=540, y=120, from_right=False, font=FONT):
    """Set characters as they appear from left to right. They are stored in that order, or in the reverse."""
    x = right - font.text_length(visual, SIZE)
    placed = []
    for character in visual:
        placed.append((x, character))
        x += font.text_length(character, SIZE)
    writer = pymupdf.TextWriter(page.rect)
    for x, character in reversed(placed) if from_right else placed:
        writer.append((x, y), character, font=font, fontsize=SIZE)
    writer.write_text(page)


def set_line(page, text, direction="R", **options):
    set_visual(page, algorithm.get_display(text, base_dir=direction), **options)


def texts(pdf):
    return [line.text for line in pdf.read().lines]


def test_hebrew_with_numerals_and_a_latin_word():
    _, *lines = read_pages(FIXTURES / "hebrew.pdf", 1, 1)[0].lines
    assert [line.text for line in lines] == [
        "השסתום כולל גוף 12 וקפיץ 14 הלוחץ על הדיסקה אל המושב.",
        "עובי הדיסקה הוא בין 0.5 לבין 2.5 מילימטר והיא עשויה PTFE בלבד.",
        "הבקשה הוגשה בשנת 2094 והיא כוללת 18 תביעות.",
    ]
    for line in lines:
        assert [line.text[word.start : word.end] for word in line.words] == line.text.split()
        assert all(a.box.x0 > b.box.x1 for a, b in zip(line.words, line.words[1:], strict=False))


@pytest.mark.parametrize("from_right", [False, True])
def test_brackets_ranges_and_latin_phrases(pdf, from_right):
    lines = [
        "1. השסתום (ראה איור 3) עומד בתקן ISO 9001 של Acme Valve בלבד.",
        'בטווח 10-20 מעלות, כלומר 35% מן הערך [המרבי] של ה-USB בע"מ.',
        "يشتمل الصمام (الشكل 3) على جسم 12 وسمكه 2.5 ملم في عام ٢٠٩٤ بنسبة 35%",
    ]
    page = pdf.page()
    for n, line in enumerate(lines):
        set_line(page, line, y=120 + 24 * n, from_right=from_right)
    assert texts(pdf) == lines


def test_presentation_forms_become_letters(pdf):
    set_line(pdf.page(), "\ufefb \ufef3\ufeb0\ufef3\ufeaa \ufecb\ufee6 14 \ufee3\ufee0\ufee2.")
    assert texts(pdf) == ["لا يزيد عن 14 ملم."]


def test_the_alef_before_a_ligature_is_kept(pdf):
    line = "يتعلق الاختراع بصمام لا يزيد سمكه على 2.5 ملم."
    page = pdf.page()
    set_line(page, line.replace("لا", "\ufefb"))
    # Name the ligature's glyph as its two letters, as a browser does.
    [font] = [entry[0] for entry in page.get_fonts() if "Arabic" in entry[3]]
    table = int(pdf.document.xref_get_key(font, "ToUnicode")[1].split()[0])
    glyph = ARABIC.has_glyph(0xFEFB)
    entry = f"1 beginbfchar <{glyph:04x}> <06440627> endbfchar endcmap".encode()
    pdf.document.update_stream(table, pdf.document.xref_stream(table).replace(b"endcmap", entry))
    assert texts(pdf) == [line]


def test_a_vowel_mark_at_the_end_of_a_line_stays_on_it(pdf):
    lines = ["الصمام يعمل", "وكان ناجحاً"]
    page = pdf.page()
    for n, line in enumerate(lines):
        set_line(page, line, y=120 + 24 * n, font=ARABIC)
    assert texts(pdf) == lines


def test_a_hebrew_phrase_in_an_english_line(pdf):
    lines = ["The term שסתום בטיחות (safety valve) is in claim 3.", "Only English (and 12 numerals) here."]
    page = pdf.page()
    for n, line in enumerate(lines):
        set_line(page, line, "L", y=120 + 16 * n)
    assert texts(pdf) == lines


def test_a_last_line_with_only_a_latin_word(pdf):
    page = pdf.page()
    set_line(page, "הדיסקה של השסתום עשויה")
    set_line(page, "PTFE.", y=136)
    assert texts(pdf)[1] == "PTFE."


def test_a_negative_number_keeps_its_sign(pdf):
    set_visual(pdf.page(), "תולעמ -20 דע ררוקמ")
    assert texts(pdf) == ["מקורר עד -20 מעלות"]


def test_a_redaction_keeps_its_place(pdf):
    page = pdf.page()
    set_line(page, "התמלוגים שולמו לחברת אלמונית בשנת 2094 במלואם.")
    right = 540 - FONT.text_length("התמלוגים שולמו לחברת ", SIZE)
    page.draw_rect((right - FONT.text_length("אלמונית", SIZE) - 1, 108, right + 1, 124), fill=(0, 0, 0))
    assert texts(pdf) == ["התמלוגים שולמו לחברת [redacted] בשנת 2094 במלואם."]


def test_a_tables_first_column_is_on_the_right(pdf):
    rows = [["חלק", "מספר", "חומר גלם"], ["גוף השסתום", "", "PTFE"], ["קפיץ", "14", "פלדה 316"]]
    page = pdf.page()
    for r, row in enumerate(rows):
        for c, cell in enumerate(row):
            page.draw_rect((420 - 120 * c, 100 + 24 * r, 540 - 120 * c, 124 + 24 * r))
            if cell:
                set_line(page, cell, right=534 - 120 * c, y=117 + 24 * r)
    assert [text.split("\t") for text in texts(pdf)] == rows


def test_the_right_column_comes_first(pdf):
    page = pdf.page()
    lines = [f"השסתום כולל גוף וקפיץ {n} הלוחץ על הדיסקה אל" for n in range(10, 26)]
    for n, line in enumerate(lines):
        set_line(page, line, right=540 if n < 8 else 290, y=120 + 15 * (n % 8))
    assert texts(pdf) == lines


def test_wrapped_lines_join_into_paragraphs(pdf):
    paragraphs = [
        [
            "השסתום כולל גוף וקפיץ הלוחץ על הדיסקה אל המושב כאשר הלחץ בתא העליון",
            "שווה ללחץ בכניסה והמים זורמים דרך מעבר צר אל התא העליון של השסתום עצמו.",
            "כך הוא נסגר לאט.",
        ],
        ["הדיסקה עשויה גומי רך והיא מוחזקת בין שני חצאי הגוף בעזרת ארבעה ברגים", "ארוכים בלבד."],
    ]
    page = pdf.page()
    for n, line in enumerate(line for paragraph in paragraphs for line in paragraph):
        set_line(page, line, y=120 + 16 * n, right=516 if n in (0, 3) else 540)
    assert assemble([pdf.read()]).text.split("\n\n") == [" ".join(lines) for lines in paragraphs]
