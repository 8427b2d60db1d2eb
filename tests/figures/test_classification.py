import pytest

from domain.documents.content import Box
from domain.figures.classification import PictureTraits, classify
from domain.figures.ornaments import Ornament, OrnamentKind

BODY, HEAD, SPECK = Box(0.2, 0.3, 0.8, 0.6), Box(0.1, 0.02, 0.3, 0.08), Box(0.5, 0.5, 0.53, 0.53)
LOGO, MAYBE_LOGO = Ornament(OrnamentKind.LOGO, True), Ornament(OrnamentKind.LOGO, False)


@pytest.mark.parametrize(
    ("traits", "expected"),
    [
        ({"ornament": Ornament(OrnamentKind.BARCODE, True), "page": 1}, ("DECORATIVE", "BARCODE", None)),
        ({"ornament": LOGO, "words": "ACME SYSTEMS"}, ("DECORATIVE", "LOGO", None)),
        ({"ornament": MAYBE_LOGO, "box": HEAD}, ("DECORATIVE", "LOGO", None)),
        ({"ornament": MAYBE_LOGO, "caption": "Acme logo"}, ("DECORATIVE", "LOGO", None)),
        ({"box": HEAD, "copies": 3}, ("DECORATIVE", "REPEATED", None)),
        ({"pixels": (32, 32)}, ("DECORATIVE", "TINY", None)),
        ({"ornament": MAYBE_LOGO, "box": BODY}, ("SUPPORTING", "DEFAULT", "MARK_IGNORE")),
        ({"ornament": LOGO, "caption": "The mark as stamped"}, ("SUPPORTING", "DEFAULT", "CLASSIFY_DIAGRAM")),
        ({"ornament": LOGO, "label": "3"}, ("SUPPORTING", "LABELLED", None)),
        ({"on_sheet": True, "box": HEAD, "copies": 9}, ("SUPPORTING", "DEFAULT", None)),
        ({"box": BODY, "copies": 5}, ("SUPPORTING", "DEFAULT", None)),
        ({"box": SPECK}, ("SUPPORTING", "DEFAULT", None)),
        ({"label": "1", "caption": "FIG. 1 is a flowchart of a method."}, ("CRITICAL", "KEY_WORD", None)),
        ({"words": "COOLING SYSTEM 100"}, ("CRITICAL", "KEY_WORD", None)),
        ({"words": "PROCESSOR methodical ecosystem"}, ("SUPPORTING", "DEFAULT", None)),
        ({"title": "Roller Valve", "caption": "A ROLLER-VALVE, in section"}, ("CRITICAL", "TITLE", None)),
        ({"title": "Roller Valve", "caption": "A controller valve"}, ("SUPPORTING", "DEFAULT", None)),
        ({"page": 1, "box": BODY}, ("CRITICAL", "FIRST_PAGE", None)),
    ],
)
def test_the_first_rule_that_fires_decides(traits, expected):
    verdict = classify(PictureTraits(**traits))
    assert (verdict.type, verdict.rule, verdict.doubt and verdict.doubt.type) == expected
    assert verdict.reason
