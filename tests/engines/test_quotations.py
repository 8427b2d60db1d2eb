import pytest

from engines.quotations import locate

TEXT = (
    "The valve 104 opens. A spring-loaded pin (see “FIG. 2”) holds the semiconductor wafer in place.\n\n"
    "The valve 10 closes. The examiner does not dispute that the rnagnet hoIds the beam down until dry.\n\n"
    "THE VALVE 10 CLOSES. 该阀门关闭。"
)


def found(quote):
    return [(TEXT[each.start : each.end], each.verbatim) for each in locate(TEXT, quote)]


@pytest.mark.parametrize(
    ("quote", "finds"),
    [
        ("The valve\n104  opens.", [("The valve 104 opens.", True)]),
        ("springloaded pin", [("spring-loaded pin", False)]),
        ("the semi-\nconductor wafer", [("the semiconductor wafer", False)]),
        ("(see “FIG. 2”)", [("(see “FIG. 2”)", True)]),
        ("VALVE 10", [("VALVE 10", True), ("valve 10", False)]),
        ("阀门", [("阀门", True)]),
        ("valve 1", []),
        ("a quotation that is nowhere in the text", []),
        ("…", []),
    ],
)
def test_locate(quote, finds):
    assert found(quote) == finds


def test_ocr_slips_are_tolerated_and_owned_up_to():
    (find,) = locate(TEXT, "that the magnet holds the beam down until dry")
    assert TEXT[find.start : find.end] == "that the rnagnet hoIds the beam down until dry"
    assert (0.9 < find.similarity < 1, find.verbatim) == (True, False)


def test_a_misquotation_gets_the_true_words_and_is_not_called_verbatim():
    quote = "The valve 10 closes. The examiner does dispute that the"
    assert found(quote) == [("The valve 10 closes. The examiner does not dispute that the", False)]


@pytest.mark.parametrize(
    ("text", "quote"),
    [
        ("1.5 mm", "5 mm"),
        ("1,500 kg", "500 kg"),
        ("valve 10.5", "valve 10"),
        ("member 104' turns", "member 104"),
        ("non-conductive layer", "conductive layer"),
        ("10⁶ cells", "106 cells"),
        ("about 10⁶", "about 10"),
        ("1.5 mm", "15 mm"),
        ("½ inch", "1 inch"),
        ("at -20 °C", "20 °C"),
        ("x ≤ 5", "x ≥ 5"),
    ],
)
def test_another_number_or_the_opposite_word_is_never_a_full_match(text, quote):
    assert not any(find.similarity == 1 or find.verbatim for find in locate(text, quote))
    assert [find.verbatim for find in locate(f"See {text} here", text)] == [True]


def test_a_footnotes_mark_does_not_hide_a_quotation():
    assert [find.verbatim for find in locate("The word member² means", "word member")] == [True]
