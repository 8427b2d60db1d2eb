import base64
import io

import pytest
from PIL import Image

from domain.errors import BadInput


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


def test_endless_nesting_is_refused(text_of):
    with pytest.raises(BadInput, match="nests elements"):
        text_of("<span>" * 6000)


def test_only_embedded_pictures_are_read(pictures_of, image):
    def tag(data):
        return f'<img src="data:image/png;base64,{base64.b64encode(data).decode()}">'

    first, second, broken = pictures_of(
        f"<figure><figcaption>The valve</figcaption>{tag(image(form='JPEG'))}</figure>"
        f'<img src="elsewhere.png"><p>{tag(image((3, 2)))}<p>FIG. 2 The latch<p>{tag(b"junk")}<p>Prose'
    )
    assert [picture.caption for picture in (first, second, broken)] == ["The valve", "FIG. 2 The latch", None]
    decoded = [Image.open(io.BytesIO(picture.png)) for picture in (first, second)]
    assert [(it.format, it.size) for it in decoded] == [("PNG", (8, 6)), ("PNG", (3, 2))]
    assert broken.png is None
    assert "damaged" in broken.problem
