"""The walk over a page's elements that collects its text and embedded pictures."""

import base64
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from urllib.parse import unquote_to_bytes

from selectolax.lexbor import LexborHTMLParser, LexborNode

from domain.documents.content import BlockKind
from domain.errors import BadInput
from domain.text.exponents import ScriptLevel
from engines.formats.captions import choose_alt_text
from engines.formats.decoding import decode
from engines.formats.html.boilerplate import Region, RegionClassifier
from engines.formats.html.formulas import formula_text, is_formula, is_formula_picture
from engines.formats.html.nodes import attribute, child_elements, integer_attribute
from engines.formats.html.passage_builder import PassageBuilder
from engines.formats.html.styles import (
    SCRIPT_LEVELS,
    Style,
    inherit_style,
    is_block,
    is_hidden_or_struck,
    is_undisplayed,
    list_number_format,
)
from engines.formats.html.stylesheet import Stylesheet
from engines.formats.list_numbers import format_list_number
from engines.formats.reading import EmbeddedPicture, Formula, Reading
from engines.formats.symbol_fonts import decode_symbol_font
from engines.formats.tables import Grid, table_passages
from engines.formats.typed_structure import PARAGRAPH_NUMBER

MAX_ELEMENT_DEPTH = 5_000

# Classifying an element reads all that it holds, which would be slow at every level of a deep page.
_MAX_BOILERPLATE_DEPTH = 40
_CHARSET_SAMPLE_BYTES = 65_536
_CONTAINER = re.compile(
    r"<(?P<ends>/)?(?:div|section|article|nav|[uod]l|blockquote|center)\b|(?P<ends_all></t[dr]\b)",
    re.IGNORECASE,
)

_Children = Iterator[tuple[LexborNode, Style]]


def parse_page(path: Path, served_charsets: Sequence[str] = ()) -> LexborHTMLParser:
    """Decode and parse an HTML file. Raise `BadInput` if it is not text, or is nested too deeply.

    `served_charsets` are the encodings that the web server declared for it.
    """
    data = path.read_bytes()
    source = decode(data, [*served_charsets, *_declared_charsets(data)])
    _check_container_depth(source)
    return LexborHTMLParser(source)


def read_html(path: Path, served_charsets: Sequence[str] = ()) -> Reading:
    """Return a web page's passages and embedded pictures, without boilerplate such as navigation.

    If that would leave no text, the boilerplate is kept.
    """
    page = parse_page(path, served_charsets)
    sheet = Stylesheet(page)
    page.strip_tags(["script", "style", "template"])
    reading = _Reader(sheet, RegionClassifier(page)).read(page)
    # If the page is nothing but navigation, that is its content.
    return reading if reading.passages else _Reader(sheet, None).read(page)


def _check_container_depth(source: str) -> None:
    """Raise `BadInput` if a page's tags are nested very deeply.

    This runs before parsing, because the parser's time grows with the square of the depth.
    """
    depth = 0
    for tag in _CONTAINER.finditer(source):
        depth = 0 if tag["ends_all"] else max(0, depth + (-1 if tag["ends"] else 1))
        if depth > 2 * MAX_ELEMENT_DEPTH:
            raise _too_deep_error()


def _too_deep_error() -> BadInput:
    return BadInput(f"nests elements over {MAX_ELEMENT_DEPTH:,} deep", "Print it to a PDF, and add that.")


def _declared_charsets(data: bytes) -> list[str]:
    head, labels = data[:_CHARSET_SAMPLE_BYTES].decode("latin-1"), []
    for meta in LexborHTMLParser(head).css("meta"):
        labels.append(attribute(meta, "charset"))
        if attribute(meta, "http-equiv").lower() == "content-type":
            labels += re.findall(r"charset\s*=\s*[\"']?([\w:.-]+)", attribute(meta, "content"), re.I)
    return labels + re.findall(r"\A<\?xml[^>]*encoding=[\"']([\w:.-]+)", head)


class _Reader:
    def __init__(self, sheet: Stylesheet, classifier: RegionClassifier | None) -> None:
        self._sheet, self._classifier = sheet, classifier
        self._builder = PassageBuilder()
        self._pictures: list[EmbeddedPicture] = []
        self._grids: list[Grid] = []

    def read(self, page: LexborHTMLParser) -> Reading:
        # A stack of generators, since old pages with unclosed tags nest deeper than Python recurses.
        stack = [self._visit(page.root, Style())] if page.root else []
        while stack:
            if len(stack) > MAX_ELEMENT_DEPTH:
                raise _too_deep_error()
            if child := next(stack[-1], None):
                stack.append(self._visit(*child))
            else:
                stack.pop()
        self._builder.end_paragraph()
        return Reading(self._builder.passages, self._pictures)

    def _visit(self, node: LexborNode, style: Style) -> _Children:
        """Read one node, and yield each of its children with the style that the child inherits.

        `read` visits each child fully before it resumes this generator, which takes the place of recursion.
        """
        if node.is_text_node:
            self._builder.write(decode_symbol_font(node.text_content or "", style.font), style)
        if not node.is_element_node:
            return
        css = self._sheet.css_of(node)
        if is_hidden_or_struck(node, css):
            return
        classifier = self._classifier if style.depth < _MAX_BOILERPLATE_DEPTH else None
        region = classifier.classify(node, in_content=style.in_content) if classifier else Region.CONTENT
        if is_block(node, css):
            self._builder.end_paragraph()
        if region is not Region.BOILERPLATE:
            style = replace(style, region=region) if region is Region.PERIPHERAL else style
            yield from self._visit_contents(node, inherit_style(style, node, css))
        if is_block(node, css):
            self._builder.end_paragraph()

    def _visit_contents(self, node: LexborNode, style: Style) -> _Children:
        match node.tag:
            case "br":
                self._builder.end_line()
            case "img":
                self._add_picture(node, style)
            case "sup" | "sub" as tag:
                yield from self._visit_sup_or_sub(node, style, SCRIPT_LEVELS[tag])
            case "ol":
                yield from self._visit_numbered_list(node, style)
            case "table":
                yield from self._visit_table(node, style)
            case "tr" if self._grids:
                yield from self._visit_row(node, style)
            case "figure":
                yield from self._visit_figure(node, style)
            case _ if is_formula(node):
                self._add_formula(node, style)
            case _:
                self._note_paragraph_number(node)
                yield from _children(node, style)

    def _note_paragraph_number(self, node: LexborNode) -> None:
        """Label the next paragraph with its printed number, which Google Patents keeps in an attribute."""
        if node.tag == "para-num" and PARAGRAPH_NUMBER.fullmatch(number := attribute(node, "num")):
            self._builder.label = f"{number} "

    def _visit_sup_or_sub(self, node: LexborNode, style: Style, level: ScriptLevel) -> _Children:
        if style.level is ScriptLevel.BASELINE:
            yield from _children(node, replace(style, level=level))
            return
        # An exponent's own exponent would otherwise run into it.
        self._builder.write("^(" if level is ScriptLevel.RAISED else "_(", style)
        yield from _children(node, style)
        self._builder.write(")", style)

    def _add_picture(self, node: LexborNode, style: Style) -> None:
        source = attribute(node, "src")
        picture = (
            EmbeddedPicture(partial(_decode_data_url, source)) if source[:5].lower() == "data:" else None
        )
        if is_formula_picture(node) or self._builder.expects_formula():
            self._builder.add_formula(Formula(picture), style)
        elif picture and not (style.region is Region.PERIPHERAL and _is_logo(node, style)):
            picture.description = choose_alt_text(attribute(node, "alt"), attribute(node, "title"))
            self._pictures.append(picture)
            self._builder.add_picture(picture)

    def _add_formula(self, node: LexborNode, style: Style) -> None:
        if not (text := formula_text(node)):
            self._builder.add_formula(Formula(), style)
        elif node.tag == "maths" or node.css_first("math[display=block]"):
            self._builder.end_paragraph()
            self._builder.write(text, style)
            self._builder.end_paragraph(BlockKind.FORMULA)
        else:
            self._builder.write(text, style)

    def _visit_numbered_list(self, node: LexborNode, style: Style) -> _Children:
        items = {it.mem_id for it in self._displayed_children(node) if it.tag == "li"}
        step = -1 if "reversed" in node.attributes else 1
        number = integer_attribute(node, "start", len(items) if step < 0 else 1)
        number_format = list_number_format(node, self._sheet.css_of(node))
        for child, _ in _children(node, style):
            if child.mem_id in items and number_format != "none":
                number = integer_attribute(child, "value", number)
                self._builder.label += f"{format_list_number(number, number_format)}. "
                number += step
            yield child, style
            if child.tag == "li":
                self._builder.label = ""

    def _displayed_children(self, node: LexborNode) -> list[LexborNode]:
        return [it for it in child_elements(node) if not is_undisplayed(it, self._sheet.css_of(it))]

    def _visit_table(self, node: LexborNode, style: Style) -> _Children:
        self._grids.append(Grid())
        yield from _children(node, replace(style, centred=False))
        self._builder.passages += table_passages(self._grids.pop().rows)

    def _visit_row(self, node: LexborNode, style: Style) -> _Children:
        grid, passages = self._grids[-1], self._builder.passages
        grid.begin_row()
        for cell in self._displayed_children(node):
            start = len(passages)
            yield cell, style
            grid.add(
                passages[start:],
                across=integer_attribute(cell, "colspan", 1),
                down=integer_attribute(cell, "rowspan", 1),
            )
            del passages[start:]

    def _visit_figure(self, node: LexborNode, style: Style) -> _Children:
        first_picture, caption = len(self._pictures), ""
        self._builder.caption_matcher.reset()
        for child, _ in _children(node, style):
            start = len(self._builder.passages)
            yield child, style
            if child.tag == "figcaption":
                caption = " ".join(passage.text for passage in self._builder.passages[start:])
        self._builder.end_paragraph()
        if caption:
            for picture in self._pictures[first_picture:]:
                picture.caption = picture.caption or caption
            self._builder.caption_matcher.reset()


def _is_logo(img: LexborNode, style: Style) -> bool:
    return style.in_link or any("logo" in attribute(img, name).lower() for name in ("alt", "class", "id"))


def _children(node: LexborNode, style: Style) -> _Children:
    return ((child, style) for child in node.iter(include_text=True))


def _decode_data_url(url: str) -> bytes:
    header, _, payload = url.partition(",")
    data = unquote_to_bytes(payload)
    if not header.strip().lower().endswith("base64"):
        return data
    try:
        return base64.b64decode(data + b"==")
    except ValueError:
        raise BadInput("is damaged", "Save the page again.") from None
