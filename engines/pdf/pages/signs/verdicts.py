"""Decides, from their shapes, which of a font's glyphs are misnamed and what they really are."""

import string
from dataclasses import dataclass
from functools import cached_property

from domain.text.direction import MIRRORED
from engines.formats.symbol_fonts import decode_symbol_font
from engines.pdf.content.text_layer import UNMAPPED
from engines.pdf.pages.signs.references import letter_gallery, plain_gallery, sign_gallery
from engines.pdf.pages.signs.shapes import Shape

UNKNOWN_SIGN = "\uf6b0"
"""The stand-in for a glyph that is surely misnamed, and is not identified.

It is a private-use code, so it ends as U+FFFD like any other unmapped character.
"""

_SIGNS = (
    "−+±∓×÷=≠≈∼≃≅≡<>≤≥⩽⩾≦≧≪≫≲≳°′″·•∗∞∝∂∇√∫∑∏∐∈∉⊂⊃⊆⊇∩∪∧∨¬∀∃∅⊕⊗⊥⊤∠→←↔↑↓⇒⇔⇌()[]{}⟨⟩⟦⟧⌊⌋⌈⌉/\\|%‰§¶†‡©®™"
    ".,:;-_☐☒☑■▲▼○◆★✓✗αβγδεϵζηθϑκλμνξπρστφϕχψωΓΔΘΛΞΠΣΦΨΩﬁﬂ"
)
_VARIANTS = {"⩽": "≤", "⩾": "≥", "ϵ": "ε", "ϕ": "φ", "ϑ": "θ"}
# The signs that are often named as a letter that they resemble.
_LOOKALIKES = "μ°×ΩΔχ{}"
# An unmapped glyph of this shape is more often a piece of a tall bracket or of a rule.
_PIECES = "|_⌊⌋⌈⌉"

# Likenesses run up to 1. Rightly named glyphs score over 0.84 for their names, and most score over 0.95.
_MIN_NAMED_LIKENESS = 0.82
_MAX_UNLIKE_LIKENESS = 0.76
_MAX_UNLIKE_DIGIT_LIKENESS = 0.66
_MIN_RIVAL_LIKENESS = 0.9
_MIN_RIVAL_LEAD = 0.12
_MIN_LOOSE_RIVAL_LEAD = 0.35
_MIN_SURE_LIKENESS = 0.94
_MIN_SURE_LEAD = 0.025
_MIN_TWIN_LIKENESS = 0.95
_MIN_TWIN_LEAD = 0.06
_MIN_EXACT_LIKENESS = 0.988
_MIN_EXACT_TWIN_LEAD = 0.045
# A font in which this many glyphs look like other letters is scrambled text, and not a font of signs.
_MIN_SCRAMBLED_LETTERS = 3
_MAX_DOT_EMS = 0.22
# A dash fills its advance, and a minus sign leaves room at both ends.
_MIN_DASH_FILL = 0.97
_EN_DASH_EMS = (0.4, 0.52)
_EM_DASH_EMS = (0.88, 1.1)


@dataclass
class Specimen:
    """A glyph's shape and advance, and the character that its font says it is."""

    named: str
    shape: Shape
    advance: float

    @property
    def is_unmapped(self) -> bool:
        return bool(UNMAPPED.match(self.named))

    @cached_property
    def as_named(self) -> float:
        if self.is_unmapped:
            return 0.0
        # Most glyphs are cleared by a few references, which saves drawing the rest.
        plain = plain_gallery(self.named).likeness(self.shape)
        return plain if plain > 1 - _MIN_EXACT_TWIN_LEAD else letter_gallery(self.named).likeness(self.shape)

    @cached_property
    def twin(self) -> str:
        """The Greek letter that the Symbol font has under this name, or an empty string."""
        greek = decode_symbol_font(self.named, "symbol")
        return greek if self.named in string.ascii_letters and greek in _SIGNS else ""

    @cached_property
    def as_signs(self) -> dict[str, float]:
        ranked: dict[str, float] = {}
        # A dot differs from a bullet only in size. A width of over an em means that the em is not known.
        ruled_out = "•■" if self.shape.width < _MAX_DOT_EMS else ".·" if self.shape.width < 1 else ""
        for sign, likeness in sign_gallery(_SIGNS).rank(self.shape).items():
            if sign not in ruled_out:
                ranked.setdefault(_VARIANTS.get(sign, sign), likeness)
        return ranked

    @cached_property
    def as_any_sign(self) -> float:
        return max(self.as_signs.values())

    @cached_property
    def as_any_letter(self) -> float:
        """The likeness to the nearest Latin letter or digit."""
        return plain_gallery(string.ascii_letters + string.digits).likeness(self.shape)


def judge_font(specimens: list[Specimen]) -> list[str]:
    """Return the character that each of a font's glyphs shows, which is its name unless that is surely wrong.

    A glyph that matches nothing, as in a decorative font or a logo, keeps its name. It loses that benefit of
    the doubt if another glyph of its font is surely misnamed.
    """
    misnamed = [it for it in specimens if not _is_mirrored(it) and _is_surely_misnamed(it)]
    letters = [it for it in misnamed if it.as_any_letter > max(it.as_any_sign + 0.01, _MIN_RIVAL_LIKENESS)]
    is_scrambled = len(letters) >= _MIN_SCRAMBLED_LETTERS
    is_greek = any(specimen.twin and _identify(specimen) == specimen.twin for specimen in misnamed)
    is_alone = all(specimen.as_named < _MIN_NAMED_LIKENESS for specimen in specimens)
    sure = set(map(id, misnamed))

    def judge(specimen: Specimen) -> str:
        if specimen.is_unmapped:
            sign = None if is_scrambled else _identify(specimen)
            return sign if sign and sign not in _PIECES else specimen.named
        if _is_mirrored(specimen):
            return MIRRORED[specimen.named]
        if is_greek and not is_scrambled and _may_be_twin(specimen):
            return _VARIANTS.get(specimen.twin, specimen.twin)
        # A wrong digit changes a number, and digits have few decorative forms.
        is_odd_digit = (
            specimen.named.isdigit() and is_alone and specimen.as_named < _MAX_UNLIKE_DIGIT_LIKENESS
        )
        if id(specimen) in sure or is_odd_digit or (misnamed and specimen.as_named < _MAX_UNLIKE_LIKENESS):
            return (not is_scrambled and _identify(specimen)) or UNKNOWN_SIGN
        return specimen.named

    return list(map(judge, specimens))


def _is_mirrored(specimen: Specimen) -> bool:
    """Return whether a bracket faces the other way than its name, as it may in right-to-left text."""
    if specimen.named not in MIRRORED or specimen.as_named >= _MIN_SURE_LIKENESS:
        return False
    mirrored = letter_gallery(MIRRORED[specimen.named]).likeness(specimen.shape)
    return mirrored >= max(_MIN_RIVAL_LIKENESS, specimen.as_named + _MIN_TWIN_LEAD)


def _is_surely_misnamed(specimen: Specimen) -> bool:
    """Return whether a glyph is much more like some other character than like the one that it is named."""
    if specimen.is_unmapped or specimen.as_named > 1 - _MIN_EXACT_TWIN_LEAD:
        return False
    as_twin = max(sign_gallery(signs).likeness(specimen.shape) for signs in (specimen.twin, _LOOKALIKES))
    lead = _MIN_EXACT_TWIN_LEAD if as_twin >= _MIN_EXACT_LIKENESS else _MIN_TWIN_LEAD
    if as_twin >= max(_MIN_TWIN_LIKENESS, specimen.as_named + lead):
        return True
    # Only a glyph that is unlike its name is worth the cost of drawing all the references.
    if specimen.as_named >= _MIN_NAMED_LIKENESS:
        return False
    if specimen.as_any_sign >= max(_MIN_NAMED_LIKENESS, specimen.as_named + _MIN_LOOSE_RIVAL_LEAD):
        return True
    needed = max(_MIN_RIVAL_LIKENESS, specimen.as_named + _MIN_RIVAL_LEAD)
    return specimen.as_any_sign >= needed or specimen.as_any_letter >= max(needed, _MIN_SURE_LIKENESS)


def _may_be_twin(specimen: Specimen) -> bool:
    """Return whether a glyph is as much like its Greek twin as like anything else."""
    if not specimen.twin:
        return False
    likeness = specimen.as_signs[_VARIANTS.get(specimen.twin, specimen.twin)]
    nearest = max(specimen.as_any_sign, specimen.as_any_letter)
    return likeness >= max(_MIN_RIVAL_LIKENESS, nearest - _MIN_SURE_LEAD, specimen.as_named)


def _identify(specimen: Specimen) -> str | None:
    """Return the sign that a glyph surely is, or None."""
    if not specimen.advance:  # It is printed over its neighbour, as the stroke of ≠ can be.
        return None
    if _may_be_twin(specimen):
        return _VARIANTS.get(specimen.twin, specimen.twin)
    (sign, likeness), (_, runner_up), *_ = specimen.as_signs.items()
    if likeness < max(_MIN_SURE_LIKENESS, runner_up + _MIN_SURE_LEAD):
        return None
    # The shapes are compared at one size, at which π is much like Π.
    if likeness < specimen.as_any_letter + _MIN_SURE_LEAD or sign.swapcase() == specimen.twin:
        return None
    return _name_bar(specimen) if sign == "−" else sign


def _name_bar(specimen: Specimen) -> str:
    """Tell a minus sign from a dash, which has the same shape."""
    advance = abs(specimen.advance)
    fills_advance = specimen.shape.width >= _MIN_DASH_FILL * advance
    if fills_advance and _EM_DASH_EMS[0] < advance < _EM_DASH_EMS[1]:
        return "—"
    return "–" if fills_advance or _EN_DASH_EMS[0] < advance < _EN_DASH_EMS[1] else "−"
