import base64
import io

import pytest
from PIL import Image

from domain.errors import BadInput

PROSE = "<p>The valve has a seat that is pressed into the body, and a disc that rests on that seat."


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("<title>Tab</title><style>p{}</style><script>x()</script><p>Seen<!-- not -->", "Seen"),
        (
            "<h1>Title</h1><p>One\n  <b>bo</b>ld <i> word</i><br>next<p>Two",
            "Title\n\nOne bold word\nnext\n\nTwo",
        ),
        ("<p>&sect; 103 &amp; &#x3bc;m, hy&shy;phen", "§ 103 & μm, hyphen"),
        ("<pre>a\n   b</pre>", "a\n   b"),
        ("<p>10<sup>6</sup>, 10<sup>-<i>3</i></sup>, H<sub>2</sub>O", "10⁶, 10⁻³, H₂O"),
        ("<p>x<sup>n+1</sup>, V<sub>out</sub>, 2<sup>nd</sup>", "x^(n+1), V_(out), 2nd"),
        ("<style>.c1 { vertical-align: super }</style><p>10<span class=c1>6</span>", "10⁶"),
        ("<style>.x{text-decoration:line-through}</style><p>a <span class=x>red </span>cap", "a cap"),
        ("<p>10<sup>2<sup>3</sup></sup>", "10^(2^(3))"),
        ("<p>5 <font face=Symbol>m</font>m <span style='font-family:Symbol'>£ ´</span>", "5 μm ≤ ×"),
        ("<style>.tab{display:none}</style><body hidden><p class=tab>Specifications", "Specifications"),
        ("<style>@media print{p{vertical-align:sub}}</style><p>10", "10"),
        ("<ol style='list-style: lower-roman inside'><li>A<li>B</ol>", "i. A\n\nii. B"),
        ("<p>has <del>two</del> <s>or</s> <ins>three</ins> legs", "has three legs"),
        ("<p hidden>a<p style='display: none'>b<p>c<template>d</template>", "c"),
        (
            "<ol start=3><li><p>A rack<ol type=a><li>a hook</ol><li value=7>B</ol>",
            "3. A rack\n\na. a hook\n\n7. B",
        ),
        ("<ol><li>A</li><li hidden>B</li><li>C</ol>", "1. A\n\n2. C"),
        ("<style>ol.c{list-style:none}</style><ol class=c><li>5. A rack</ol>", "5. A rack"),
        ("<table><tr><th>Part<th>No.<tr><td>10<td>6</table>", "Part\tNo.\n10\t6"),
        ("<table><tr><td><p>One<p>Two<td>Three</table>", "One Two\tThree"),
        ("<p><math><mfrac><mn>1</mn><msup><mn>10</mn><mn>6</mn></msup></mfrac></math>", "1/(10⁶)"),
        ("<p>" + "<font>" * 2000 + "deep", "deep"),
    ],
    ids=lambda it: it[:30],
)
def test_the_text_is_what_a_browser_shows(text_of, page, expected):
    assert text_of(page) == expected


@pytest.mark.parametrize(
    ("head", "text", "encoding"),
    [
        ('<meta charset="iso-8859-1">', "“é” €", "cp1252"),
        ('<meta http-equiv="Content-Type" content="text/html; charset=koi8-r">', "да", "koi8_r"),
        ('<!-- <meta charset="koi8-r"> --><meta charset="Shift_JIS">', "①特許", "cp932"),
        ('<meta charset="windows-1252">', "résumé", "utf-8-sig"),
        ('<meta charset="windows-1252">', "résumé", "utf-8"),
        ('<meta charset="utf-8">', "résumé", "utf-16"),
        ('<meta charset="utf-8">', "résumé", "cp1252"),
        ('<meta charset="utf-16">', "résumé", "utf-8"),
        ("", "résumé", "cp1252"),
    ],
)
def test_the_encoding_is_found(text_of, head, text, encoding):
    assert text_of(f"<html>{head}<p>{text}".encode(encoding)) == text


@pytest.mark.parametrize(("tag", "times"), [("<span>", 6000), ("<div>", 1_000_000)])
def test_endless_nesting_is_refused(text_of, tag, times):
    with pytest.raises(BadInput, match="nests elements"):
        text_of(tag * times)


def test_only_embedded_pictures_are_read(pictures_of, picture_bytes):
    def tag(data):
        return f'<img src="data:image/png;base64,{base64.b64encode(data).decode()}">'

    first, second, broken = pictures_of(
        f"<figure><figcaption>The valve</figcaption>{tag(picture_bytes(form='JPEG'))}</figure>"
        f'<img src="elsewhere.png"><p>{tag(picture_bytes((3, 2)))}'
        f"<p>FIG. 2 The latch<p>{tag(b'junk')}<p>Prose"
    )
    assert [picture.caption for picture in (first, second, broken)] == ["The valve", "FIG. 2 The latch", None]
    decoded = [Image.open(io.BytesIO(picture.png)) for picture in (first, second)]
    assert [(it.format, it.size) for it in decoded] == [("PNG", (8, 6)), ("PNG", (3, 2))]
    assert broken.png is None
    assert "damaged" in broken.problem


def test_a_page_is_read_without_its_boilerplate(blocks_of, sample):
    assert blocks_of(sample("product-page.html")) == [
        ("HEADING", "Dosing valve", 1),
        ("PARAGRAPH", "Second edition"),
        ("PARAGRAPH", "The steel seat lasts 10⁶ cycles at 20 °C. See the manual."),
        ("HEADING", "Sizes", 2),
        ("TABLE", "Seat\t\tGap (µm)\nSteel\tnew\t5\n\tworn\t9"),
        ("FORMULA", "Q=√(p)"),
        ("PARAGRAPH", "1. Close the tap."),
        ("PARAGRAPH", "2. Fit the valve."),
        ("FOOTNOTE", "Tested with dry gas."),
        ("PARAGRAPH", "The stated life was measured in a laboratory, and depends on the gas."),
    ]


@pytest.mark.parametrize(
    "page",
    [
        "<body><form><input name=q><p>Kept</p></form>",
        "<nav><a href=/>Home</a><main>Kept</main>",
        "<nav><a href=/>Kept</a></nav>",
        f"<header><h1>Kept</h1></header>{PROSE}",
        f"<header><h1>Valves</h1><p>Kept</header>{PROSE}",
        f"{PROSE}<footer>Kept since 2015</footer>",
        f"<div class=menu><p>Kept</p></div>{PROSE}",
        f"<div id=cookie-cutter>Kept, it cuts cookies. <a href=/>Buy</a></div>{PROSE}",
        f"<footer><table><tr><td>Kept<td>5 V</table></footer>{PROSE}",
        f"<section><footer>Kept</footer></section>{PROSE}",
        f"<aside>Kept</aside>{PROSE}",
        f"<div hidden=until-found>Kept</div>{PROSE}",
    ],
    ids=lambda it: it[:30],
)
def test_content_that_looks_like_boilerplate_stays(text_of, page):
    assert "Kept" in text_of(page)


def test_saved_patent_pages_have_their_blocks(blocks_of):
    old = "<center><b>Claims</b></center><br><br>1. A valve.<br><br>2. A seat of ##STR1## or brass."
    assert blocks_of(old) == [
        ("HEADING", "Claims", 1),
        ("PARAGRAPH", "1. A valve."),
        ("PARAGRAPH", "2. A seat of"),
        ("FORMULA", "[formula]"),
        ("PARAGRAPH", "or brass."),
    ]
    new = (
        '<ul><heading>Field</heading><li><para-num num="[0001]"> </para-num><div num="0001">A valve.</div>'
        '</ul><div num="0002">A seat.</div><ol><li>1. A valve.</ol>'
    )
    assert blocks_of(new) == [
        ("HEADING", "Field", 3),
        ("PARAGRAPH", "[0001] A valve.", "0001"),
        ("PARAGRAPH", "A seat."),
        ("PARAGRAPH", "1. A valve."),
    ]


@pytest.mark.parametrize(
    "markup",
    [
        "x is <img class=math {}>",
        "x is <img alt='Equation 2' {}>",
        "x is <span class=equation><img {}></span>",
        "x is <!--[if gte msEquation 12]>x<![endif]--><![if !msEquation]><span><img {}></span><![endif]>",
        "x has the formula (I): <img {}>",
    ],
)
def test_a_formula_picture_keeps_its_place(document_of, pictures_of, picture_bytes, markup):
    source = f'src="data:image/png;base64,{base64.b64encode(picture_bytes()).decode()}"'
    page = f"<p>[0007] Here {markup.format(source)} at most."
    document = document_of(page)
    assert document.text.endswith(" [formula] at most.")
    assert [(it.kind, it.paragraph, bool(it.png)) for it in document.blocks] == [
        ("PARAGRAPH", "0007", False),
        ("FORMULA", "0007", True),
        ("PARAGRAPH", "0007", False),
    ]
    assert pictures_of(page) == []


def test_a_formula_that_is_stored_twice_is_read_once(text_of):
    math = "<math><msup><mi>x</mi><mn>2</mn></msup></math>"
    assert text_of(f"<p>Let <span class=katex><span>{math}</span><span>x2</span></span> be") == "Let x² be"


def test_numbers_in_a_margin_column_number_their_paragraphs(blocks_of):
    assert blocks_of("<table><tr><td>[0001]<td>A valve.</table>") == [
        ("PARAGRAPH", "[0001] A valve.", "0001")
    ]
