"""The colour behind a paragraph: that of its shading, its cell, its text box or the page.

Only Word can lay out the pages, so it is not known what lies behind text near a floating picture or shape.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from engines.formats.docx.appearance.colours import Fill, Palette
from engines.formats.docx.appearance.shapes import fill_of, find_art, is_behind_text, is_page_art
from engines.formats.docx.elements import Element, attribute, child, local_name, value
from engines.formats.docx.styles import Styles, first_child
from engines.formats.visibility import WHITE, Colour, is_black

_MAX_BLOCKS_ON_A_PAGE = 50
_MIN_PALE_LEVEL = 215


class _ArtMap(NamedTuple):
    """Where a part's art and page breaks are, as positions among its top-level paragraphs and tables."""

    positions: dict[Element, int]
    any_art: list[int]
    art_behind_text: list[int]
    page_breaks: list[int]


class Backdrops:
    def __init__(
        self, document: Element, headers: Sequence[Element], styles: Styles, palette: Palette
    ) -> None:
        self._styles, self._palette = styles, palette
        self._page = self._page_colour(child(document, "background"), headers)
        self.behind = cache(self._behind)
        self._cell_fill = cache(self._find_cell_fill)
        self._outer_fill = cache(self._find_outer_fill)
        self._table_regions = cache(self._find_table_regions)
        self._art_map = cache(self._map_art)

    def _behind(self, paragraph: Element) -> Colour | None:
        """Return the colour behind a paragraph's text, or None if it is not known."""
        holders = [paragraph, *self._styles.chain(value(paragraph, "pPr", "pStyle"))]
        fill = self._palette.shading(first_child(holders, "pPr", "shd"))
        in_box = False
        for container in paragraph.iterancestors("{*}tc", "{*}txbx", "{*}textbox"):
            if fill is not None:
                break
            if local_name(container) == "tc":
                fill = self._cell_fill(container)
            elif (shape := container.getparent()) is not None:
                fill, in_box = fill_of(shape, self._palette), True
            if in_box and fill is None and self._is_near_art(paragraph, in_box=True):
                return None
        if fill is not None:
            return fill.colour
        return None if self._is_near_art(paragraph, in_box=False) else self._page

    def _page_colour(self, background: Element | None, headers: Sequence[Element]) -> Colour | None:
        if any(is_page_art(it) for header in headers for it in find_art(header, self._palette)):
            return None
        colour = self._palette.colour(background, "color") or WHITE
        # A page's colour is not printed, so black text on a black page is read on paper.
        is_plain = child(background, "background", "fill") is None and not is_black(colour)
        return colour if is_plain else None

    def _find_cell_fill(self, cell: Element) -> Fill | None:
        row, table = (next(cell.iterancestors(f"{{*}}{name}"), None) for name in ("tr", "tbl"))
        if fill := self._palette.shading(child(cell, "tcPr", "shd")) or self._outer_fill(row, "tblPrEx"):
            return fill
        # Which of a style's fills shows depends on options and bands, so any that could is taken to.
        if (regions := self._table_regions(table)) and not regions.isdisjoint(_regions_of(cell, row)):
            return Fill(None)
        return self._outer_fill(table, "tblPr")

    def _find_outer_fill(self, row_or_table: Element | None, properties: str) -> Fill | None:
        return self._palette.shading(child(row_or_table, properties, "shd"))

    def _find_table_regions(self, table: Element | None) -> set[str]:
        """Return the regions, such as "firstRow", that a table's style fills with more than a pale tint."""
        regions = set()
        for style in self._styles.chain(value(table, "tblPr", "tblStyle")):
            for shading in style.iter("{*}shd"):
                fill = self._palette.shading(shading)
                if fill and (fill.colour is None or min(fill.colour) < _MIN_PALE_LEVEL):
                    region = attribute(next(shading.iterancestors("{*}tblStylePr"), None), "type") or ""
                    regions.add(region if region.startswith(("first", "last")) else "any")
        return regions

    def _is_near_art(self, paragraph: Element, *, in_box: bool) -> bool:
        """Tell whether a picture or a coloured shape may be on the same page, behind the paragraph."""
        *_, root = paragraph.iterancestors()
        art_map = self._art_map(root)
        found = art_map.any_art if in_box else art_map.art_behind_text
        if not found:
            return False
        here = _position(paragraph, art_map.positions)
        breaks = art_map.page_breaks
        before, after = bisect_left(breaks, here), bisect_right(breaks, here)
        first = max([here - _MAX_BLOCKS_ON_A_PAGE, *breaks[max(before - 1, 0) : before]])
        last = min([here + _MAX_BLOCKS_ON_A_PAGE, *breaks[after : after + 1]])
        return bisect_left(found, first) < bisect_right(found, last)

    def _map_art(self, root: Element) -> _ArtMap:
        if not (art := list(find_art(root, self._palette))):
            return _ArtMap({}, [], [], [])
        body = child(root, "body")
        positions = {block: index for index, block in enumerate(root if body is None else body)}
        breaks = (
            it
            for it in root.iter("{*}br", "{*}lastRenderedPageBreak")
            if local_name(it) != "br" or attribute(it, "type") == "page"
        )
        return _ArtMap(
            positions,
            [_position(it, positions) for it in art],
            [_position(it, positions) for it in art if is_behind_text(it)],
            [_position(it, positions) for it in breaks],
        )


def _position(element: Element, positions: dict[Element, int]) -> int:
    return next((positions[it] for it in (element, *element.iterancestors()) if it in positions), 0)


def _regions_of(cell: Element, row: Element | None) -> Iterator[str]:
    """Yield the names of the regions of a table's style that a cell may be in."""
    yield "any"
    for element, name in ((row, "Row"), (cell, "Col")):
        for end, preceding in (("first", True), ("last", False)):
            if (
                element is not None
                and next(element.itersiblings(str(element.tag), preceding=preceding), None) is None
            ):
                yield f"{end}{name}"
    if child(row, "trPr", "tblHeader") is not None:
        yield "firstRow"
