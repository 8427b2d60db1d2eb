"""What a run shows: its characters, and whether they are raised or lowered."""

from domain.text.exponents import Level
from engines.formats.docx.elements import Element, attribute, children, integer, name_of, value
from engines.formats.symbols import in_font

_LONGEST_LIFTED = 5
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}


def level_of(run: Element, settings: dict[str, Element]) -> Level:
    alignment = value(settings.get("vertAlign"))
    # An exponent can also be lifted by hand, in half points. A slight shift, or one of many words, is layout.
    lift = integer(value(settings.get("position")), 0)
    if lift and sum(len(text.text or "") for text in children(run, "t")) > _LONGEST_LIFTED:
        lift = 0
    if alignment == "superscript" or lift >= 5:
        return Level.RAISED
    return Level.LOWERED if alignment == "subscript" or lift <= -4 else Level.BASELINE


def characters_of(element: Element, font: str | None) -> str:
    name = name_of(element)
    if name == "t":
        return in_font(element.text or "", font).replace("\xad", "")
    if name == "sym":
        try:
            return in_font(chr(int((attribute(element, "char") or "")[:4], 16)), attribute(element, "font"))
        except ValueError:
            return "\ufffd"
    return _CHARACTERS.get(name, "")
