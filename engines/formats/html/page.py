"""Walks a page's elements, for its text and the pictures that it holds itself."""

import base64
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from urllib.parse import unquote_to_bytes

from selectolax.lexbor import LexborHTMLParser, LexborNode

from domain.content import BlockKind
from domain.errors import BadInput
from domain.exponents import Level
from engines.formats.captions import description
from engines.formats.conventions import PARAGRAPH_NUMBER
from engines.formats.decoding import decode
from engines.formats.html.draft import Draft
from engines.formats.html.formulas import formula_text, is_formula, is_formula_picture
from engines.formats.html.furniture import Furniture, Part
from engines.formats.html.nodes import attribute, child_elements, integer
from engines.formats.html.styles import LEVELS, Style, is_absent, is_block, is_unseen, list_numerals, restyle
from engines.formats.html.stylesheet import Stylesheet
from engines.formats.numerals import spell
from engines.formats.reading import EmbeddedPicture, Formula, Reading
from engines.formats.symbols import in_font
from engines.formats.tables import Grid, table

DEEPEST_NESTING = 5_000

# Judging an element reads all that it holds, which would be slow at every level of a deep page.
_DEEPEST_FURNITURE = 40
_CONTAINER = re.compile(
    r"<(?P<ends>/)?(?:div|section|article|nav|[uod]l|blockquote|center)\b|(?P<ends_all></t[dr]\b)",
    re.IGNORECASE,
)

_Children = Iterator[tuple[LexborNode, Style]]


def parse(path: Path, served: Sequence[str] = ()) -> LexborHTMLParser:
    """Decode and parse a page. `served` are the charsets that its server named."""
    data = path.read_bytes()
    source = decode(data, [*served, *_declared_charsets(data)])
    _check_containers(source)
    return LexborHTMLParser(source)


def read_html(path: Path, served: Sequence[str] = ()) -> Reading:
    page = parse(path, served)
    sheet = Stylesheet(page)
    page.strip_tags(["script", "style", "template"])
    reading = _Walker(sheet, Furniture(page)).read(page)
    # A page of nothing but links is about its links.
    return reading if reading.passages else _Walker(sheet, None).read(page)


def _check_containers(source: str) -> None:
    """The parser's time grows with the square of their depth, so the worst files are refused before it."""
    depth = 0
    for tag in _CONTAINER.finditer(source):
        depth = 0 if tag["ends_all"] else max(0, depth + (-1 if tag["ends"] else 1))
        if depth > 2 * DEEPEST_NESTING:
            raise _too_deep()


def _too_deep() -> BadInput:
    return BadInput(f"nests elements over {DEEPEST_NESTING:,} deep", "Print it to a PDF, and add that.")


def _declared_charsets(data: bytes) -> list[str]:
    head, labels = data[:65_536].decode("latin-1"), []
    for meta in LexborHTMLParser(head).css("meta"):
        labels.append(attribute(meta, "charset"))
        if attribute(meta, "http-equiv").lower() == "content-type":
            labels += re.findall(r"charset\s*=\s*[\"']?([\w:.-]+)", attribute(meta, "content"), re.I)
    return labels + re.findall(r"\A<\?xml[^>]*encoding=[\"']([\w:.-]+)", head)


class _Walker:
    def __init__(self, sheet: Stylesheet, furniture: Furniture | None) -> None:
        self._sheet, self._furniture = sheet, furniture
        self._draft = Draft()
        self._pictures: list[EmbeddedPicture] = []
        self._grids: list[Grid] = []

    def read(self, page: LexborHTMLParser) -> Reading:
        # A stack of generators, since old pages with unclosed tags nest deeper than Python recurses.
        stack = [self._visit(page.root, Style())] if page.root else []
        while stack:
            if len(stack) > DEEPEST_NESTING:
                raise _too_deep()
            if child := next(stack[-1], None):
                stack.append(self._visit(*child))
            else:
                stack.pop()
        self._draft.end_paragraph()
        return Reading(self._draft.passages, self._pictures)

    def _visit(self, node: LexborNode, style: Style) -> _Children:
        if node.is_text_node:
            self._draft.write(in_font(node.text_content or "", style.font), style)
        if not node.is_element_node:
            return
        css = self._sheet.css_of(node)
        if is_unseen(node, css):
            return
        judge = self._furniture if style.depth < _DEEPEST_FURNITURE else None
        part = judge.part_of(node, in_content=style.in_content) if judge else Part.CONTENT
        if is_block(node, css):
            self._draft.end_paragraph()
        if part is not Part.FURNITURE:
            style = replace(style, part=part) if part is Part.EDGE else style
            yield from self._contents(node, restyle(style, node, css))
        if is_block(node, css):
            self._draft.end_paragraph()

    def _contents(self, node: LexborNode, style: Style) -> _Children:
        match node.tag:
            case "br":
                self._draft.end_line()
            case "img":
                self._picture(node, style)
            case "sup" | "sub" as tag:
                yield from self._shifted(node, style, LEVELS[tag])
            case "ol":
                yield from self._numbered_list(node, style)
            case "table":
                yield from self._table(node, style)
            case "tr" if self._grids:
                yield from self._row(node, style)
            case "figure":
                yield from self._figure(node, style)
            case _ if is_formula(node):
                self._formula(node, style)
            case _:
                self._paragraph_number(node)
                yield from _children(node, style)

    def _paragraph_number(self, node: LexborNode) -> None:
        """Google Patents keeps a publication's printed numbers in this attribute."""
        if node.tag == "para-num" and PARAGRAPH_NUMBER.fullmatch(number := attribute(node, "num")):
            self._draft.label = f"{number} "

    def _shifted(self, node: LexborNode, style: Style, level: Level) -> _Children:
        if style.level is Level.BASELINE:
            yield from _children(node, replace(style, level=level))
            return
        # An exponent's own exponent would otherwise run into it.
        self._draft.write("^(" if level is Level.RAISED else "_(", style)
        yield from _children(node, style)
        self._draft.write(")", style)

    def _picture(self, node: LexborNode, style: Style) -> None:
        source = attribute(node, "src")
        picture = EmbeddedPicture(partial(_data_of, source)) if source[:5].lower() == "data:" else None
        if is_formula_picture(node) or self._draft.expects_formula():
            self._draft.formula(Formula(picture), style)
        elif picture and not (style.part is Part.EDGE and _is_logo(node, style)):
            picture.description = description(attribute(node, "alt"), attribute(node, "title"))
            self._pictures.append(picture)
            self._draft.picture(picture)

    def _formula(self, node: LexborNode, style: Style) -> None:
        if not (text := formula_text(node)):
            self._draft.formula(Formula(), style)
        elif node.tag == "maths" or node.css_first("math[display=block]"):
            self._draft.end_paragraph()
            self._draft.write(text, style)
            self._draft.end_paragraph(BlockKind.FORMULA)
        else:
            self._draft.write(text, style)

    def _numbered_list(self, node: LexborNode, style: Style) -> _Children:
        items = {it.mem_id for it in self._shown(node) if it.tag == "li"}
        step = -1 if "reversed" in node.attributes else 1
        number = integer(node, "start", len(items) if step < 0 else 1)
        numerals = list_numerals(node, self._sheet.css_of(node))
        for child, _ in _children(node, style):
            if child.mem_id in items and numerals != "none":
                number = integer(child, "value", number)
                self._draft.label += f"{spell(number, numerals)}. "
                number += step
            yield child, style
            if child.tag == "li":
                self._draft.label = ""

    def _shown(self, node: LexborNode) -> list[LexborNode]:
        return [it for it in child_elements(node) if not is_absent(it, self._sheet.css_of(it))]

    def _table(self, node: LexborNode, style: Style) -> _Children:
        self._grids.append(Grid())
        yield from _children(node, replace(style, centred=False))
        self._draft.passages += table(self._grids.pop().rows)

    def _row(self, node: LexborNode, style: Style) -> _Children:
        grid, passages = self._grids[-1], self._draft.passages
        grid.begin_row()
        for cell in self._shown(node):
            start = len(passages)
            yield cell, style
            grid.add(passages[start:], across=integer(cell, "colspan", 1), down=integer(cell, "rowspan", 1))
            del passages[start:]

    def _figure(self, node: LexborNode, style: Style) -> _Children:
        first_picture, caption = len(self._pictures), ""
        self._draft.captioner.forget()
        for child, _ in _children(node, style):
            start = len(self._draft.passages)
            yield child, style
            if child.tag == "figcaption":
                caption = " ".join(passage.text for passage in self._draft.passages[start:])
        self._draft.end_paragraph()
        if caption:
            for picture in self._pictures[first_picture:]:
                picture.caption = picture.caption or caption
            self._draft.captioner.forget()


def _is_logo(image: LexborNode, style: Style) -> bool:
    return style.in_link or any("logo" in attribute(image, name).lower() for name in ("alt", "class", "id"))


def _children(node: LexborNode, style: Style) -> _Children:
    return ((child, style) for child in node.iter(include_text=True))


def _data_of(url: str) -> bytes:
    header, _, payload = url.partition(",")
    data = unquote_to_bytes(payload)
    if not header.strip().lower().endswith("base64"):
        return data
    try:
        return base64.b64decode(data + b"==")
    except ValueError:
        raise BadInput("is damaged", "Save the page again.") from None
