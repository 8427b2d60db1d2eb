"""Reads a web page as a browser shows it, with scripts off and nothing fetched."""

import base64
import codecs
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from urllib.parse import unquote_to_bytes

from selectolax.lexbor import LexborHTMLParser, LexborNode

from domain.content import BlockKind
from domain.errors import BadInput
from engines.formats.decoding import declared_encoding, decode
from engines.formats.numerals import spell
from engines.formats.reading import (
    EmbeddedPicture,
    Level,
    Passage,
    Reading,
    Run,
    join_runs,
    looks_like_caption,
)
from engines.formats.stylesheet import Css, Stylesheet
from engines.formats.symbols import in_font
from engines.formats.tables import Row, table

DEEPEST_NESTING = 5_000

_UNSEEN = re.compile(
    "head|title|script|style|template|noembed|noframes|iframe|svg|select|datalist|audio|video|canvas"
    "|annotation|annotation-xml|rp|del|s|strike"
)
_BLOCK = re.compile(
    "address|article|aside|blockquote|body|caption|center|dd|details|dialog|dir|div|dl|dt|fieldset|figcaption"
    "|figure|footer|form|h[1-6]|header|hgroup|hr|legend|li|listing|main|menu|nav|ol|p|plaintext|pre|section"
    "|summary|table|td|textarea|th|tr|ul|xmp"
)
_PREFORMATTED = ("pre", "listing", "plaintext", "textarea", "xmp")
_LEVELS = {"sup": Level.RAISED, "super": Level.RAISED, "sub": Level.LOWERED}
_LIST_FORMATS = {
    **dict.fromkeys(("a", "lower-alpha", "lower-latin"), "lowerAlpha"),
    **dict.fromkeys(("A", "upper-alpha", "upper-latin"), "upperAlpha"),
    **dict.fromkeys(("i", "lower-roman"), "lowerRoman"),
    **dict.fromkeys(("I", "upper-roman"), "upperRoman"),
    "decimal": "decimal",
    "decimal-leading-zero": "decimalZero",
    **dict.fromkeys(("none", "disc", "circle", "square"), "none"),
}
# What MathML leaves to layout: the levels of the children after the first, or the marks around them.
_MATH_LEVELS = {
    "msup": (Level.RAISED,),
    "msub": (Level.LOWERED,),
    "msubsup": (Level.LOWERED, Level.RAISED),
    "mover": (Level.RAISED,),
    "munder": (Level.LOWERED,),
    "munderover": (Level.LOWERED, Level.RAISED),
}
_MATH_MARKS = {"mfrac": ("(", ")/(", ")"), "msqrt": ("√(", "", ")"), "mroot": ("root(", ", ", ")")}
_SPACE = re.compile(r"[ \t\n\r\f]+")


@dataclass(frozen=True, slots=True)
class _Style:
    """What an element inherits from those around it."""

    level: Level = Level.BASELINE
    preformatted: bool = False
    font: str | None = None


_Children = Iterator[tuple[LexborNode, _Style]]


def read_html(path: Path) -> Reading:
    data = path.read_bytes()
    page = LexborHTMLParser(decode(data, _declared_encoding(data)))
    walker = _Walker(Stylesheet(page))
    if page.root is not None:
        walker.walk(page.root)
    return Reading(walker.paragraphs, walker.pictures)


def _declared_encoding(data: bytes) -> codecs.CodecInfo | None:
    start = data[:65_536].decode("latin-1")
    labels: list[str] = []
    for meta in LexborHTMLParser(start).css("meta"):
        attributes = meta.attributes
        labels.append(attributes.get("charset") or "")
        if (attributes.get("http-equiv") or "").lower() == "content-type":
            labels += re.findall(r"charset\s*=\s*[\"']?([\w:.-]+)", attributes.get("content") or "", re.I)
    return declared_encoding(data, labels)


class _Walker:
    def __init__(self, sheet: Stylesheet) -> None:
        self.paragraphs: list[Passage] = []
        self.pictures: list[EmbeddedPicture] = []
        self._sheet = sheet
        self._runs: list[Run] = []
        self._label = ""
        self._rows: list[list[Row]] = []
        self._uncaptioned: list[EmbeddedPicture] = []

    def walk(self, root: LexborNode) -> None:
        # A stack of generators, since old pages with unclosed tags nest deeper than Python recurses.
        stack = [self._visit(root, _Style())]
        while stack:
            if len(stack) > DEEPEST_NESTING:
                raise BadInput(
                    f"nests elements over {DEEPEST_NESTING:,} deep", "Print it to a PDF, and add that."
                )
            if child := next(stack[-1], None):
                stack.append(self._visit(*child))
            else:
                stack.pop()
        self._end_paragraph()

    def _visit(self, node: LexborNode, style: _Style) -> _Children:
        if node.is_text_node:
            self._write(in_font(node.text_content or "", style.font), style)
        if not node.is_element_node:
            return
        tag, css = node.tag or "", self._sheet.of(node)
        if _is_unseen(node, css):
            return
        is_block = _BLOCK.fullmatch(tag) or css.get("display") == "block"
        if is_block:
            self._end_paragraph()
        yield from self._contents(node, tag, _restyle(style, node, css))
        if is_block:
            self._end_paragraph(int(tag[1]) if re.fullmatch("h[1-6]", tag) else None)

    def _contents(self, node: LexborNode, tag: str, style: _Style) -> _Children:
        match tag:
            case "br":
                self._runs.append(Run("\n"))
            case "img":
                self._picture(node)
            case "sup" | "sub":
                yield from self._shifted(node.iter(include_text=True), style, _LEVELS[tag])
            case "ol":
                yield from self._numbered_list(node, style)
            case "table":
                self._rows.append([])
                yield from _children(node, style)
                self.paragraphs += table(self._rows.pop())
            case "tr" if self._rows:
                yield from self._row(node, style)
            case "figure":
                yield from self._figure(node, style)
            case _ if tag in _MATH_LEVELS or tag in _MATH_MARKS:
                yield from self._formula(node, tag, style)
            case _:
                yield from _children(node, style)

    def _shifted(self, children: Iterable[LexborNode], style: _Style, level: Level) -> _Children:
        if style.level is Level.BASELINE:
            yield from ((child, replace(style, level=level)) for child in children)
            return
        # An exponent's own exponent would otherwise run into it.
        self._write("^(" if level is Level.RAISED else "_(", style)
        yield from ((child, style) for child in children)
        self._write(")", style)

    def _write(self, text: str, style: _Style) -> None:
        if not style.preformatted:
            text = _SPACE.sub(" ", text)
            if not self._runs or self._runs[-1].text.endswith((" ", "\n")):
                text = text.lstrip(" ")
        if text:
            self._runs.append(Run(text.replace("\xad", ""), style.level))

    def _end_paragraph(self, heading: int | None = None) -> None:
        text = join_runs(self._runs).rstrip().lstrip("\n")
        self._runs = []
        if not text:
            return
        if looks_like_caption(text):
            for picture in self._uncaptioned:
                picture.caption = text
        self._uncaptioned = []
        self.paragraphs.append(
            Passage(
                (self._label + text).strip(), BlockKind.HEADING if heading else BlockKind.PARAGRAPH, heading
            )
        )
        self._label = ""

    def _picture(self, node: LexborNode) -> None:
        source = (node.attributes.get("src") or "").strip()
        if source[:5].lower() == "data:":
            picture = EmbeddedPicture(partial(_data_of, source))
            self.pictures.append(picture)
            self._uncaptioned.append(picture)

    def _numbered_list(self, node: LexborNode, style: _Style) -> _Children:
        attributes = node.attributes
        items = {it.mem_id for it in _elements(node) if it.tag == "li" and not self._is_absent(it)}
        step = -1 if "reversed" in attributes else 1
        number = _integer(attributes.get("start"), len(items) if step < 0 else 1)
        numerals = _list_numerals(node, self._sheet.of(node))
        for child, _ in _children(node, style):
            if child.mem_id in items and numerals != "none":
                number = _integer(child.attributes.get("value"), number)
                self._label += f"{spell(number, numerals)}. "
                number += step
            yield child, style
            if child.tag == "li":
                self._label = ""

    def _is_absent(self, node: LexborNode) -> bool:
        """A struck-out item keeps its number, but one that is not displayed takes none."""
        return "hidden" in node.attributes or self._sheet.of(node).get("display") == "none"

    def _row(self, node: LexborNode, style: _Style) -> _Children:
        cells = []
        for cell in _elements(node):
            start = len(self.paragraphs)
            yield cell, style
            cells.append(self.paragraphs[start:])
            del self.paragraphs[start:]
        self._rows[-1].append(cells)

    def _figure(self, node: LexborNode, style: _Style) -> _Children:
        first_picture, caption = len(self.pictures), ""
        for child, _ in _children(node, style):
            start = len(self.paragraphs)
            yield child, style
            if child.tag == "figcaption":
                caption = " ".join(it.text for it in self.paragraphs[start:])
        for picture in self.pictures[first_picture:]:
            picture.caption = picture.caption or caption
        self._uncaptioned = [picture for picture in self._uncaptioned if not picture.caption]

    def _formula(self, node: LexborNode, tag: str, style: _Style) -> _Children:
        opening, between, closing = _MATH_MARKS.get(tag, ("", "", ""))
        levels = dict(enumerate(_MATH_LEVELS.get(tag, ()), start=1))
        self._write(opening, style)
        for index, child in enumerate(_elements(node)):
            self._write(between if index else "", style)
            yield from self._shifted([child], style, levels[index]) if index in levels else [(child, style)]
        self._write(closing, style)


def _restyle(style: _Style, node: LexborNode, css: Css) -> _Style:
    if node.tag not in _LEVELS and (level := _LEVELS.get(css.get("vertical-align", ""))):
        style = replace(style, level=level)
    if node.tag in _PREFORMATTED or css.get("white-space", "").startswith("pre"):
        style = replace(style, preformatted=True)
    if fonts := css.get("font-family") or node.attributes.get("face"):
        style = replace(style, font=fonts.partition(",")[0].strip("\"' "))
    return style


def _is_unseen(node: LexborNode, css: Css) -> bool:
    if node.tag in ("html", "body"):  # These are hidden only until a script has run.
        return False
    hidden = "hidden" in node.attributes or css.get("display") == "none" or css.get("visibility") == "hidden"
    struck = "line-through" in css.get("text-decoration", "") + css.get("text-decoration-line", "")
    return hidden or struck or _UNSEEN.fullmatch(node.tag or "") is not None


def _list_numerals(node: LexborNode, css: Css) -> str:
    names = [*css.get("list-style-type", css.get("list-style", "")).split(), node.attributes.get("type")]
    return next((_LIST_FORMATS[name] for name in names if name in _LIST_FORMATS), "decimal")


def _children(node: LexborNode, style: _Style) -> _Children:
    return ((child, style) for child in node.iter(include_text=True))


def _elements(node: LexborNode) -> list[LexborNode]:
    return [child for child in node.iter() if child.is_element_node]


def _integer(text: str | None, default: int) -> int:
    match = re.match(r"\s*-?\d{1,9}", text or "")
    return int(match[0]) if match else default


def _data_of(url: str) -> bytes:
    header, _, payload = url.partition(",")
    data = unquote_to_bytes(payload)
    if not header.strip().lower().endswith("base64"):
        return data
    try:
        return base64.b64decode(data + b"==")
    except ValueError:
        raise BadInput("is damaged", "Save the page again.") from None
