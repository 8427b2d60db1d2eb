"""The colours of text, shading and shapes, which a file gives directly or as names in its theme."""

import re
from typing import NamedTuple

from engines.formats.docx.elements import Element, attribute, child, children, local_name, value
from engines.formats.visibility import BLACK, WHITE, Colour

_HEX = re.compile(r"#?([0-9a-fA-F]{6}|[0-9a-fA-F]{3})\b")
# The names of Word's highlighters. VML uses "black" and "white" too.
_NAMED = {
    "black": "000000", "white": "FFFFFF", "yellow": "FFFF00", "green": "00FF00", "cyan": "00FFFF",
    "magenta": "FF00FF", "blue": "0000FF", "red": "FF0000", "darkBlue": "000080", "darkCyan": "008080",
    "darkGreen": "008000", "darkMagenta": "800080", "darkRed": "800000", "darkYellow": "808000",
    "darkGray": "808080", "lightGray": "C0C0C0",
}  # fmt: skip
_THEME_SLOTS = {
    **dict.fromkeys(("text1", "dark1", "tx1"), "dk1"),
    **dict.fromkeys(("text2", "dark2", "tx2"), "dk2"),
    **dict.fromkeys(("background1", "light1", "bg1"), "lt1"),
    **dict.fromkeys(("background2", "light2", "bg2"), "lt2"),
    "hyperlink": "hlink",
    "followedHyperlink": "folHlink",
}


class Fill(NamedTuple):
    """Something that is painted behind text. `colour` is None for a pattern, a gradient or a picture."""

    colour: Colour | None


def parse_colour(text: str | None) -> Colour | None:
    """Return the colour that is written in hexadecimal or by name, or None for "auto" and the like."""
    if not (match := _HEX.match(_NAMED.get((text or "").partition(" ")[0], text or ""))):
        return None
    red, green, blue = bytes.fromhex(match[1] if len(match[1]) == 6 else re.sub(".", r"\g<0>\g<0>", match[1]))
    return red, green, blue


class Palette:
    """A document's theme colours, with which it resolves the colours in its properties."""

    def __init__(self, theme: Element | None) -> None:
        self._theme: dict[str, Colour | None] = {"dk1": BLACK, "lt1": WHITE}
        for slot in children(child(theme, "themeElements", "clrScheme"), "*"):
            given = value(slot, "srgbClr") or attribute(child(slot, "sysClr"), "lastClr")
            self._theme[local_name(slot)] = parse_colour(given)

    def colour(self, setting: Element | None, name: str = "val") -> Colour | None:
        """Return the colour in a property's `val`, `color` or `fill` attribute. Automatic is None."""
        prefix = "themeFill" if name == "fill" else "theme"
        slot = attribute(setting, "themeFill" if name == "fill" else "themeColor")
        # For a tint or a shade, Word stores the result beside the theme's name.
        is_plain = not (attribute(setting, f"{prefix}Tint") or attribute(setting, f"{prefix}Shade"))
        return (self._theme_colour(slot) if is_plain else None) or parse_colour(attribute(setting, name))

    def shading(self, setting: Element | None) -> Fill | None:
        """Return the fill that a `shd` property paints, or None if it paints nothing."""
        pattern = value(setting) or "clear"
        if setting is None or pattern == "nil":
            return None
        if pattern == "solid":
            return Fill(self.colour(setting, "color") or BLACK)
        if pattern != "clear":
            return Fill(None)
        colour = self.colour(setting, "fill")
        return Fill(colour) if colour or attribute(setting, "themeFill") else None

    def solid_colour(self, solid_fill: Element) -> Colour | None:
        """Return the colour of a drawing's `solidFill`, or None if it is adjusted, as by transparency."""
        given = child(solid_fill, "*")
        if given is None or len(given):
            return None
        if local_name(given) == "schemeClr":
            return self._theme_colour(value(given))
        return parse_colour(attribute(given, "lastClr") or value(given))

    def _theme_colour(self, name: str | None) -> Colour | None:
        return self._theme.get(_THEME_SLOTS.get(name or "", name or ""))
