"""The text of a Word run (a stretch with one formatting), and whether it is superscript or subscript."""

from domain.text.exponents import ScriptLevel
from engines.formats.docx.elements import Element, attribute, children, local_name, parse_int, value
from engines.formats.symbol_fonts import decode_symbol_font

_MAX_SHIFTED_CHARS = 5
_MIN_RAISE_HALF_POINTS = 5
_MIN_DROP_HALF_POINTS = 4
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}


def level_of(run: Element, properties: dict[str, Element]) -> ScriptLevel:
    alignment = value(properties.get("vertAlign"))
    # An exponent can also be shifted by hand. A slight shift, or a shift of a long run, is only layout.
    shift = parse_int(value(properties.get("position")), 0)
    if shift and sum(len(text.text or "") for text in children(run, "t")) > _MAX_SHIFTED_CHARS:
        shift = 0
    if alignment == "superscript" or shift >= _MIN_RAISE_HALF_POINTS:
        return ScriptLevel.RAISED
    return (
        ScriptLevel.LOWERED
        if alignment == "subscript" or shift <= -_MIN_DROP_HALF_POINTS
        else ScriptLevel.BASELINE
    )


def characters_of(element: Element, font: str | None) -> str:
    """Return the text that one child element of a run shows: its words, a symbol, a tab or a line break."""
    name = local_name(element)
    if name == "t":
        return decode_symbol_font(element.text or "", font).replace("\xad", "")
    if name == "sym":
        try:
            return decode_symbol_font(
                chr(int((attribute(element, "char") or "")[:4], 16)), attribute(element, "font")
            )
        except ValueError:
            return "\ufffd"
    return _CHARACTERS.get(name, "")
