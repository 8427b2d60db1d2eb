"""How superscripts and subscripts are written in a document's text, whatever its format."""

import re
from enum import Enum, auto

_HAS_UNICODE_FORM = "0123456789+-−–=()"
_TO_SUPERSCRIPT = str.maketrans(_HAS_UNICODE_FORM, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾")
_TO_SUBSCRIPT = str.maketrans(_HAS_UNICODE_FORM, "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎")
# Ordinal endings, symbols and footnote marks mean the same whether or not they are raised.
_NEEDS_NO_MARKUP = re.compile(r"st|nd|rd|th|[®™©°′″'’*†‡.,;:]+|\[\w+\]")


class ScriptLevel(Enum):
    """The vertical position of a run of text: on the baseline, superscript or subscript."""

    BASELINE = auto()
    RAISED = auto()
    LOWERED = auto()


def format_script(text: str, level: ScriptLevel) -> str:
    """Return text that is a superscript or a subscript in its plain-text form.

    Unicode characters are used where they exist, as in 10⁶ and H₂O. Otherwise the form is x^(n+1) or V_(out).
    Ordinal endings and marks such as ® are left unchanged.
    """
    core = text.strip()
    if level is ScriptLevel.BASELINE or not core:
        return text
    raised = level is ScriptLevel.RAISED
    if all(character in _HAS_UNICODE_FORM for character in core):
        return text.translate(_TO_SUPERSCRIPT if raised else _TO_SUBSCRIPT)
    if raised and _NEEDS_NO_MARKUP.fullmatch(core):
        return text
    return text.replace(core, f"{'^' if raised else '_'}({core})", 1)
