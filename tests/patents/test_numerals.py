import pytest

from domain.documents.content import Box, Line
from domain.patents.numerals import find_numerals
from domain.patents.parts import find_parts
from domain.text.spans import Span

NAMES = {"104": "valve", "24": "pin", "24G": "cap", "246": "nut", "10": "pump", "5": "rod"}


def test_parts_are_named_by_their_noun_phrase():
    text = (
        "In FIG. 3, a control valve 104 of the pump (10) feeds rollers 24a and 24b "
        "at about 30 degrees. The valve 104 "
        "has 16 ports, a length of 12 mm, and opens hinged lids 106'. See claim 2. 该处理器２００如图4所示。"
    )
    parts = find_parts(text, [Span(0, len(text))])
    assert {key: part.name for key, part in parts.items()} == {
        "104": "control valve",
        "10": "pump",
        "24A": "rollers",
        "24B": "rollers",
        "106'": "hinged lids",
        "200": "处理器",
    }
    assert [text[start:end] for start, end in parts["104"].mentions] == ["control valve 104", "valve 104"]


@pytest.mark.parametrize(
    ("read", "confidence", "found"),
    [
        ("-104~", 0.7, [("104", "valve")]),
        ("1O4", 1, [("104", "valve")]),
        ("249", 0.95, [("24g", "cap")]),
        ("1104", 0.7, [("104", "valve")]),
        ("1104", 1, [("1104", None)]),
        ("24b", 1, [("24b", "pin")]),
        ("PUMP 10", 1, [("10", "pump")]),
        ("10 BITS", 1, []),
        ("FIG. 10", 1, []),
        ("10.5", 1, []),
        ("5", 0.8, []),
    ],
)
def test_the_text_mends_a_slip_but_not_a_clear_reading(read, confidence, found):
    numerals = find_numerals([Line(read, Box(0, 0, 0.1, 0.1), confidence)], NAMES)
    assert [(each.numeral, each.name) for each in numerals] == found


def test_the_scale_of_a_graph_holds_no_numerals():
    ticks = [Line(str(10 * n), Box(0.1, n / 10, 0.15, n / 10 + 0.02), 1) for n in range(1, 6)]
    assert find_numerals(ticks, NAMES) == []


def test_a_part_may_be_named_like_an_adverb_or_like_a_piece_of_text():
    text = "A hinge assembly 16, a power supply 18 and a rotary table 32 are in Table 2; see section 4."
    names = {key: part.name for key, part in find_parts(text, [Span(0, len(text))]).items()}
    assert names == {"16": "hinge assembly", "18": "power supply", "32": "rotary table"}
