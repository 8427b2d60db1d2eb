"""The judgement of whether a run is seen, hidden or blacked out."""

from collections.abc import Sequence

from engines.formats.docx.appearance.backdrops import Backdrops
from engines.formats.docx.appearance.colours import Fill, Palette, parse_colour
from engines.formats.docx.appearance.shapes import find_art, is_black_cover
from engines.formats.docx.elements import Element, child, is_on, parse_int, value
from engines.formats.docx.styles import Styles
from engines.formats.visibility import BLACK, MAX_UNREADABLE_POINTS, Sight, is_black, sight_of

_CONCEALING_PROPERTIES = ("color", "highlight", "shd", "textFill")
_FULLY_TRANSPARENT = 100_000
_MAX_UNREADABLE_WIDTH_PERCENT = 10


class Appearance:
    def __init__(
        self, document: Element, headers: Sequence[Element], styles: Styles, theme: Element | None
    ) -> None:
        self.palette = Palette(theme)
        self._backdrops = Backdrops(document, headers, styles, self.palette)

    def sight_of(self, properties: dict[str, Element], paragraph: Element) -> Sight:
        """Return how the words of a run with these properties look in their paragraph."""
        if properties.keys().isdisjoint(_CONCEALING_PROPERTIES):
            return Sight.HIDDEN if _is_tiny(properties) else Sight.SEEN
        ink, marker = self.palette.colour(properties.get("color")), self._marker_of(properties)
        if ink is None and marker and is_black(marker.colour):
            # Word may show automatic text in white on black shading, but whoever shades words so means to
            # black them out.
            ink = BLACK
        if _is_tiny(properties):
            return Sight.HIDDEN
        if _has_visible_edges(properties):
            return Sight.SEEN
        if (text_fill := properties.get("textFill")) is not None:
            return Sight.HIDDEN if _paints_nothing(text_fill) else Sight.SEEN
        if ink is None:
            return Sight.SEEN
        return sight_of(ink, marker.colour if marker else self._backdrops.behind(paragraph))

    def is_marked_black(self, properties: dict[str, Element]) -> bool:
        """Tell whether a run has a black highlight or black shading of its own."""
        return (marker := self._marker_of(properties)) is not None and is_black(marker.colour)

    def count_black_covers(self, drawing: Element) -> int:
        """Count the black boxes that a drawing puts over the text."""
        return sum(is_black_cover(shape, self.palette) for shape in find_art(drawing, self.palette))

    def _marker_of(self, properties: dict[str, Element]) -> Fill | None:
        highlight = parse_colour(value(properties.get("highlight")))
        return Fill(highlight) if highlight else self.palette.shading(properties.get("shd"))


def _is_tiny(properties: dict[str, Element]) -> bool:
    is_complex_script = is_on(properties.get("rtl")) or is_on(properties.get("cs"))
    half_points = parse_int(value(properties.get("szCs" if is_complex_script else "sz")), 0)
    width_percent = parse_int(value(properties.get("w")), 0)
    return 0 < half_points <= 2 * MAX_UNREADABLE_POINTS or 0 < width_percent <= _MAX_UNREADABLE_WIDTH_PERCENT


def _has_visible_edges(properties: dict[str, Element]) -> bool:
    """Tell whether letters have an outline, a shadow or a glow, which shows them on their own colour."""
    for name in ("outline", "emboss", "imprint", "shadow", "glow", "textOutline"):
        if (effect := properties.get(name)) is None:
            continue
        if not _paints_nothing(effect) if len(effect) else name != "textOutline" and is_on(effect):
            return True
    return False


def _paints_nothing(effect: Element) -> bool:
    # In a text effect, `alpha` is the transparency.
    alpha = next(effect.iter("{*}alpha"), None) if child(effect, "gradFill") is None else None
    return child(effect, "noFill") is not None or parse_int(value(alpha), 0) >= _FULLY_TRANSPARENT
