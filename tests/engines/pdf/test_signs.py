"""A sign that its font names as a digit or a letter is read as what is drawn, and nothing else changes."""

from pathlib import Path

import pymupdf
import pytest

from engines.ocr import Reading
from engines.ocr.rapid.engine import RapidOcr
from engines.ocr.tokens import Token
from engines.pdf import read_pages
from engines.pdf.pages.layer_checks import repair_unmapped

FIXTURES = Path(__file__).parents[2] / "fixtures"
MINUS = "80 230 600 50 re f"
PLUS_MINUS = "80 0 600 50 re 80 330 600 50 re 355 120 50 470 re f"
WEDGE = "80 0 m 700 0 l 700 90 l 400 700 l 330 300 l 80 650 l f"


@pytest.fixture(autouse=True)
def without_ocr(monkeypatch):
    monkeypatch.setattr(RapidOcr, "read_line", lambda *_: pytest.fail("OCR was used"))


def add_object(document, source, stream=None):
    xref = document.get_new_xref()
    document.update_object(xref, source)
    if stream:
        document.update_stream(xref, stream.encode())
    return xref


def set_with_type3(pdf, line, drawings, em=1000):
    """Add a page with a line in which each character between bars is set in a Type 3 font."""
    page, document = pdf.page("Results of the cold storage test"), pdf.document
    scale = f"{em / 1000} 0 0 {em / 1000} 0 0 cm"
    glyphs = {
        ord(name): add_object(document, "<<>>", f"{0.76 * em} 0 0 0 {em} {em} d1 {scale} {drawing}")
        for name, drawing in drawings.items()
    }
    procedures = "".join(f"/a{code} {xref} 0 R" for code, xref in glyphs.items())
    font = add_object(
        document,
        f"<</Type/Font/Subtype/Type3/FontBBox[0 0 {em} {em}]/FontMatrix[{1 / em} 0 0 {1 / em} 0 0]"
        f"/FirstChar 0/LastChar 127/Widths[{f'{0.76 * em} ' * 128}]/CharProcs<<{procedures}>>"
        f"/Encoding<</Differences[{' '.join(f'{code}/a{code}' for code in glyphs)}]>>>>",
    )
    resources = int(document.xref_get_key(page.xref, "Resources")[1].split()[0])
    document.xref_set_key(resources, "Font/Pi", f"{font} 0 R")
    runs = "".join(f"/{'Pi' if n % 2 else 'tiro'} 11 Tf ({run}) Tj " for n, run in enumerate(line.split("|")))
    [contents] = page.get_contents()
    document.update_stream(contents, page.read_contents() + f" BT 72 650 Td {runs} ET".encode())
    return page


def set_runs(pdf, *runs):
    """Add a page with a line of (text, font) runs, whose fonts are embedded."""
    page = pdf.page()
    writer, point = pymupdf.TextWriter(page.rect), (72, 140)
    for text, font in runs:
        _, point = writer.append(point, text, font=pymupdf.Font(font), fontsize=11)
    writer.write_text(page)
    return page


def misname(pdf, page, font, names):
    """Make an embedded font's ToUnicode table give other names to some characters, and rename the font."""
    source = pymupdf.Font(font)
    [xref] = [entry[0] for entry in page.get_fonts() if entry[3] == source.name]
    characters = {chr(code): chr(code) for code in range(32, 127) if source.has_glyph(code)} | names
    pairs = " ".join(f"<{source.has_glyph(ord(it)):04x}> <{ord(to):04x}>" for it, to in characters.items())
    ranges = "1 begincodespacerange <0000> <ffff> endcodespacerange"
    table = f"begincmap {ranges} {len(characters)} beginbfchar {pairs} endbfchar endcmap"
    pdf.document.xref_set_key(xref, "ToUnicode", f"{add_object(pdf.document, '<<>>', table)} 0 R")
    descendant = int(pdf.document.xref_get_key(xref, "DescendantFonts")[1].strip("[]").split()[0])
    for it in (xref, descendant):
        pdf.document.xref_set_key(it, "BaseFont", "/ABCDEF+TT2A1o00")


def test_a_journals_font_of_signs():
    text = " ".join(line.text for line in read_pages(FIXTURES / "misnamed-signs.pdf", 1, 1)[0].lines)
    for phrase in ("40 × 60 mm", "12 μm thick", "at −20 °C", "85 ± 4 units", "(n = 9)"):
        assert phrase in text


@pytest.mark.parametrize(("em", "rotation"), [(1000, 0), (80, 90)])
def test_a_type_3_font(pdf, em, rotation):
    page = set_with_type3(pdf, "It was held at |2|20 for 26 |6| 2 hours.", {"2": MINUS, "6": PLUS_MINUS}, em)
    page.set_rotation(rotation)
    assert pdf.read().lines[-1].text == "It was held at −20 for 26 ± 2 hours."


def test_a_sign_that_is_not_identified_is_marked(pdf):
    set_with_type3(pdf, "It was held at |2|20 for 2 hours.", {"2": WEDGE})
    line = pdf.read().lines[-1]
    assert line.text == "It was held at \ufffd20 for 2 hours."
    assert [word.confidence for word in line.words] == [1, 1, 1, 1, 0, 1, 1, 1]


def test_a_logo_keeps_its_name(pdf):
    set_with_type3(pdf, "It was made by |A|cme.", {"A": WEDGE})
    assert pdf.read().lines[-1].text == "It was made by Acme."


@pytest.mark.parametrize(
    "names",
    [{"μ": "m"}, {"Ω": "V"}, {"≤": "#", "≥": "$"}, {"°": "8"}, {"=": "¼", "+": "þ"}, {"Δ": "D", "α": "a"}],
    ids=str,
)
def test_a_renamed_symbol_font(pdf, names):
    runs = [run for sign in names for run in ((" and then 5", "tiro"), (sign, "symb"))]
    misname(pdf, set_runs(pdf, ("Read", "tiro"), *runs), "symb", names)
    assert pdf.read().lines[0].text == "Read" + "".join(text for text, _ in runs)


def test_the_text_font_itself_can_give_two_glyphs_one_name(pdf):
    text = "Samples of 12 μm by 25 mm were kept at −20 for 6 ± 2 days."
    misname(pdf, set_runs(pdf, (text, "helv")), "helv", {"μ": "m", "−": "2", "±": "6"})
    assert pdf.read().lines[0].text == text


def test_a_sign_with_no_name_is_identified(pdf):
    page = set_runs(pdf, ("The film was cooled until it was at ", "tiro"), ("−", "symb"), ("40.", "tiro"))
    misname(pdf, page, "symb", {"−": "\ue001"})
    assert pdf.read().lines[0].text.endswith("at −40.")


@pytest.mark.parametrize("font", ["tiit", "tibi", "hebo", "cobi"])
def test_variables_and_digits_in_a_font_of_their_own_stay(pdf, font):
    runs = [("Take", "tiro"), *((f" {it}", font) for it in "amuvwxylIOo0126(<=µ±")]
    set_runs(pdf, *runs)
    assert pdf.read().lines[0].text == "".join(text for text, _ in runs)


def test_small_capitals_and_old_style_figures_stay(pdf):
    page = set_runs(pdf, ("Filed in ", "tiro"), ("AD 2o9", "tibo"))
    misname(pdf, page, "tibo", {"A": "a", "D": "d", "o": "0"})
    assert pdf.read().lines[0].text == "Filed in ad 209"


def test_ocr_may_not_drop_an_unmapped_sign(pdf):
    class Engine:
        def read_line(self, picture):
            return Reading("20", 0.99)

    [[token]] = repair_unmapped(pdf.page(), [[Token("\ue00020", (72, 100, 100, 112))]], Engine())
    assert (token.text, token.confidence) == ("\ufffd20", 0)


def test_a_sign_that_is_named_as_a_quotation_mark(pdf):
    set_with_type3(pdf, 'It was held for 26 |"| 2 hours.', {'"': PLUS_MINUS})
    assert pdf.read().lines[-1].text == "It was held for 26 ± 2 hours."


def test_quotation_marks_in_a_font_of_their_own_stay(pdf):
    page = set_runs(pdf, ("The so-called ", "tiro"), ("“", "hebo"), ("valve", "tiro"), ("”", "hebo"))
    misname(pdf, page, "hebo", {"“": '"', "”": '"'})
    assert pdf.read().lines[-1].text == 'The so-called "valve"'
