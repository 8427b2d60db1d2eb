import pytest

from domain.documents.content import Box, Guess, Line
from domain.patents.numerals import find_numerals
from domain.patents.parts import find_parts
from domain.text.spans import Span

NAMES = {"104": "valve", "24": "pin", "24G": "cap", "246": "nut", "10": "pump", "5": "rod", "14": "cam"}
BOX = Box(0, 0, 0.1, 0.1)


def names_in(text):
    return {key: part.name for key, part in find_parts(text, [Span(0, len(text))]).items()}


def named(lines, names=NAMES, passage=""):
    return [(each.numeral, each.name) for each in find_numerals(lines, names, passage)]


def guessed(*guesses):
    return Line(guesses[0][0], BOX, 0.9, guesses=tuple(Guess(*each) for each in guesses))


def test_parts_are_named_by_their_noun_phrase():
    text = (
        "In FIG. 3, a control valve 104 of the pump (10) feeds rollers 24a and 24b at about 30 degrees. The "
        "valve 104 has 16 ports, a length of 12 mm, and a hinged lid 106'. See claim 2. "
        "该处理器２００如图4所示。"
    )
    assert names_in(text) == {
        "104": "control valve", "10": "pump", "24A": "rollers", "24B": "rollers", "106'": "hinged lid",
        "200": "处理器",
    }  # fmt: skip
    mentions = find_parts(text, [Span(0, len(text))])["104"].mentions
    assert [text[start:end] for start, end in mentions] == ["control valve 104", "valve 104"]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Read only memory 134 stores code. Memory 134 is small.", {"134": "read only memory"}),
        ("Flatbed 14 has an anomaly 18 and a can 20.", {"14": "flatbed", "18": "anomaly", "20": "can"}),
        ("It may rotate, and rotated 90 it is spaced 10 apart, or nearly 12.", {}),
        ("A rotary table 32 and an OR gate 34 are in Table 12.", {"32": "rotary table", "34": "OR gate"}),
        ("A source of power 8 feeds it. The source 8 is on.", {"8": "source of power"}),
        ("The end of shaft 11 is flat.", {"11": "shaft"}),
        ("1 denotes a lens of 2x, and 4 denotes a barrel.", {"1": "lens", "4": "barrel"}),
        ("It passes test 4.", {}),
        ("A frame 1, a rod 2 and a cam 3 bear on lever 4.",
         {"1": "frame", "2": "rod", "3": "cam", "4": "lever"}),
        ("A circuit board (PCB) 22 is used. The PCB 22 is flat.", {"22": "circuit board (PCB)"}),
        ("The lever, 5, turns. If it hits the stop, 6 pins fall.", {"5": "lever"}),
        ("1 is the frame, 2 a lever pivoted thereon, and 3, 3 are the springs.",
         {"1": "frame", "2": "lever", "3": "springs"}),
        ("In Fig. 2, 30 denotes a shaft carrying a gear. Fig. 3 is a plan.", {"30": "shaft"}),
        ("A valve, designated generally by the numeral 10, has a cam, as at 6.", {"10": "valve", "6": "cam"}),
        ("The pins 2 and 1 hold rollers 12 to 16.",
         {"2": "pins", "1": "pins", "12": "rollers", "14": "rollers", "16": "rollers"}),
        ("The cores 81-83 and a tap 12-1.", {"81": "cores", "82": "cores", "83": "cores", "12-1": "tap"}),
        ("The lever l2 meets the pawl 3I.", {"12": "lever", "31": "pawl"}),
        ("The speakers 61L and 61R.", {"61L": "speakers", "61R": "speakers"}),
        ("The battery A heats the grid a, the arm B' and the wheel C².",
         {"A": "battery", "a": "grid", "B'": "arm", "C2": "wheel"}),
        ("In the circuit I have given the lever a push. The supply gives 5 V to the motor(s).", {}),
        ("A stop 25 is hit by the quick 25 motion of the stop 25.", {"25": "stop"}),
        ("REFERENCE SIGNS LIST\n\n10 casing\n\n11: through hole", {"10": "casing", "11": "through hole"}),
    ],
)  # fmt: skip
def test_each_style_of_drafting_names_its_parts(text, names):
    assert names_in(text) == names


@pytest.mark.parametrize(
    ("read", "confidence", "found"),
    [
        ("-104~", 0.7, [("104", "valve")]),
        ("1O4", 1, [("104", "valve")]),
        ("249", 0.95, [("24g", "cap")]),
        ("2104", 0.96, [("104", "valve")]),
        ("1104", 1, [("1104", None)]),
        ("24b", 1, [("24b", "pin")]),
        ("1014", 1, [("10", "pump"), ("14", "cam")]),
        ("PUMP 10", 1, [("10", "pump")]),
        ("10 BITS", 1, []),
        ("FIG. 10", 1, []),
        ("10.5", 1, []),
        ("104,246", 1, []),
        ("5", 0.8, []),
    ],
)
def test_the_text_mends_a_slip_but_not_a_clear_reading(read, confidence, found):
    assert named([Line(read, BOX, confidence)]) == found


def test_the_text_chooses_among_readings_and_supplies_none():
    assert named([guessed(("164", 0.6), ("104", 0.3))]) == [("104", "valve")]
    assert named([guessed(("164", 0.99))], passage="the valve 104") == [("164", None)]
    assert named([guessed(("S", 0.7), ("5", 0.1))]) == []


def test_a_figures_passages_and_its_other_numerals_settle_a_tie():
    doubtful = guessed(("14", 0.45), ("104", 0.4))
    assert named([doubtful], passage="the valve 104") == [("104", "valve")]
    neighbours = {"100": "body", "102": "seat", "106": "stem"}
    lines = [doubtful, *(Line(each, BOX, 1) for each in neighbours)]
    assert ("104", "valve") in named(lines, NAMES | neighbours)


def test_a_reference_letter_stands_alone_and_keeps_its_case():
    lines = [Line(text, BOX, 1) for text in ("A", "a", "SEND A PULSE", "C", "X")]
    assert named(lines, {"A": "battery", "a": "grid", "c": "coil"}) == [
        ("A", "battery"), ("a", "grid"), ("c", "coil"),
    ]  # fmt: skip


def test_the_scale_of_a_graph_holds_no_numerals_even_if_the_text_has_them():
    def column(top_down):
        return [
            Line(str(value), Box(0.1, n / 10, 0.15, n / 10 + 0.02), 1) for n, value in enumerate(top_down)
        ]

    names = {str(value): "step" for value in (10, 20, 30, 40, 50)}
    assert named(column([10, 20, 30, 40, 50])) == []
    assert named(column([50, 40, 30, 20, 10]), names) == []
    assert len(named(column([10, 20, 30, 40, 50]), names)) == 5
