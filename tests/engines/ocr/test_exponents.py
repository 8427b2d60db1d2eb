import pytest

from domain.text.exponents import ScriptLevel
from engines.ocr.page.words import correct_implausible_levels

LEVELS = {".": ScriptLevel.BASELINE, "^": ScriptLevel.RAISED, "_": ScriptLevel.LOWERED}


@pytest.mark.parametrize(
    ("word", "seen"),
    [
        ("106", "..^"),
        ("H2O", "._."),
        ("Vout", ".___"),
        ("SiOx", "..._"),
        ("xi", "._"),
        ("2n", ".^"),
        ("log2", "..._"),
    ],
)
def test_exponents_and_indices_stay(word, seen):
    levels = [LEVELS[mark] for mark in seen]
    assert correct_implausible_levels(word, levels) == levels


@pytest.mark.parametrize(
    ("word", "seen"),
    [
        ("exact", "._..."),
        ("1,102,653.", "......_..."),
        ("65", "^."),
        ("means", "...._"),
        ("overlying", "......^^."),
        ("an", ".^"),
        ("DOCUMENTS", "........^"),
        ("(56)", ".^^."),
        ("[30]", "..^."),
        ("r(C)", "..^."),
    ],
)
def test_stray_letters_of_a_scanned_word_are_no_exponents(word, seen):
    assert set(correct_implausible_levels(word, [LEVELS[mark] for mark in seen])) == {ScriptLevel.BASELINE}
