import random

import pytest
from rapidfuzz.distance import Levenshtein

from engines.quotations import locate
from tests.support.misreading import doubts_in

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


def test_ocr_errors_are_tolerated_and_lower_the_similarity():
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


def words(count, seed):
    rng = random.Random(seed)
    vocabulary = ["".join(random.Random(n).choices("abcdefghijklmnop", k=2 + n % 7)) for n in range(300)]
    return " ".join(rng.choices(vocabulary, k=count))


@pytest.mark.parametrize("uses", [85, 6000])
def test_every_use_is_found(uses):
    text = " ".join(f"The valve seat {number} is worn." for number in range(uses))
    assert len(locate(text, "valve seat")) == uses


def test_every_use_with_an_ocr_error_is_found():
    text = " ".join(f"{words(30, n)}, and the rnagnet holds the beam down until dry." for n in range(600))
    assert len(locate(text, "the magnet holds the beam down until dry")) == 600


@pytest.mark.parametrize("length", [10, 100, 800])
def test_a_long_quotation_with_errors_is_found_from_its_first_word_to_its_last(length):
    passage = f"opening {words(length, 1)} closing"
    text = f"{words(3000, 2)} {passage} {words(3000, 3)}"
    misread = "".join("" if at % 53 == 30 else "z" if at % 47 == 20 else c for at, c in enumerate(passage))
    assert [text[each.start : each.end] for each in locate(text, misread)] == [passage]


def test_an_absent_quotation_is_ruled_out_without_aligning_it(monkeypatch):
    compared, similarity = [], Levenshtein.normalized_similarity
    monkeypatch.setattr(
        Levenshtein, "normalized_similarity", lambda *pair: compared.append(1) or similarity(*pair)
    )
    assert locate(words(50_000, 1), words(1000, 2)[:5000]) == []
    assert compared == []


SCANNED = "The 46oM coil turns. A 460M coil rests. Its vvxy rod is 1.5 mm from the hxb, air,and of a a body."
READINGS = {"46oM": ["460M"], "vvxy": ["wavy"], "hxb,": [], "air,and": ["air, and"], "a a": ["a"]}


@pytest.mark.parametrize(
    ("quote", "finds"),
    [
        ("460M coil", [("460M coil", True, True), ("46oM coil", False, True)]),
        ("The 46oM[?] coil", [("The 46oM coil", False, True)]),
        ("wavy", [("vvxy", False, True)]),
        ("its wavy rod", [("Its vvxy rod", False, False)]),
        ("air, and of a body.", [("air,and of a a body.", False, True)]),
        ("Its waxy rod is 1.5 mm from the hub,", [("Its vvxy rod is 1.5 mm from the hxb,", False, True)]),
        ("is 1.5 mm from the big hub", []),
        ("wavy rod is 15", []),
        ("wavy ro", []),
        ("waxy rod", []),
    ],
)
def test_a_quotation_may_differ_at_a_doubt_and_is_then_never_verbatim(quote, finds):
    matches = locate(SCANNED, quote, doubts_in(SCANNED, READINGS))
    assert [(SCANNED[it.start : it.end], it.verbatim, it.verbatim_except_doubts) for it in matches] == finds


def test_a_run_of_noise_in_doubt_does_not_match_every_quotation():
    noise = "ab " * 50
    assert locate(noise, "the valve is closed", doubts_in(noise, {"ab": []})) == []
