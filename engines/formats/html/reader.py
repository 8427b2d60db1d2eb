"""The walk over a page's elements that collects its text and embedded pictures."""

import base64
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from urllib.parse import unquote_to_bytes

from selectolax.lexbor import LexborHTMLParser, LexborNode

from domain.documents.content import BlockKind
from domain.errors import BadInput
from domain.text.exponents import ScriptLevel
from engines.formats.captions import choose_alt_text
from engines.formats.html import forms, frames, nodes
from engines.formats.html.boilerplate import Region, RegionClassifier
from engines.formats.html.comments import find_comments
from engines.formats.html.formulas import formula_text, is_formula, is_formula_picture
from engines.formats.html.hiding import Hiding, is_prose
from engines.formats.html.nodes import attribute, child_elements, integer_attribute
from engines.formats.html.passage_builder import PassageBuilder
from engines.formats.html.styles import (
    SCRIPT_LEVELS,
    Style,
    inherit_style,
    is_block,
    is_left_out,
    list_number_format,
)
from engines.formats.html.stylesheet import Css, Stylesheet
from engines.formats.html.tables import OpenTable, table_tag
from engines.formats.list_numbers import format_list_number
from engines.formats.reading import EmbeddedPicture, Formula, Reading
from engines.formats.symbol_fonts import decode_symbol_font
from engines.formats.tables import Cell
from engines.formats.typed_structure import PARAGRAPH_NUMBER
from engines.formats.visibility import count_words

# Classifying an element reads all that it holds, which would be slow at every level of a deep page.
_MAX_BOILERPLATE_DEPTH = 40
_MAX_FRAME_DEPTH = 2
_MAX_FRAMES_READ = 50
_MAX_CHARS_AROUND_MAIN_FRAME = 300

_Children = Iterator[tuple[LexborNode, Style]]


def read_html(path: Path, served_charsets: Sequence[str] = ()) -> Reading:
    """Return a web page's passages and embedded pictures, without boilerplate such as navigation.

    If that would leave no text, the boilerplate is kept.
    """
    return _read_page(nodes.parse_page(path.read_bytes(), served_charsets), 0)


def read_fragment(data: bytes, charsets: Sequence[str] = ()) -> Reading:
    """Return the passages and pictures of HTML that is a part of a document, and so has no boilerplate."""
    return _read_page(nodes.parse_page(data, charsets), 0, has_boilerplate=False)


def _read_page(page: LexborHTMLParser, frame_depth: int, *, has_boilerplate: bool = True) -> Reading:
    sheet, hiding = Stylesheet(page), Hiding(page)
    page.strip_tags(["script", "style", "template"])
    comments = find_comments(page)
    reader = partial(_Reader, sheet, hiding, comments.element_ids, frame_depth=frame_depth)
    reading = reader(RegionClassifier(page) if has_boilerplate else None).read(page.root, Style())
    if has_boilerplate and not reading.passages and not frame_depth:
        # If the page is nothing but navigation, that is its content.
        reading = reader(None).read(page.root, Style())
    reading.annotations += comments.annotations
    return reading


class _Reader:
    def __init__(
        self,
        sheet: Stylesheet,
        hiding: Hiding,
        comment_ids: frozenset[int],
        classifier: RegionClassifier | None,
        frame_depth: int,
    ) -> None:
        self._sheet, self._hiding, self._comment_ids = sheet, hiding, comment_ids
        self._classifier, self._frame_depth = classifier, frame_depth
        self._builder = PassageBuilder()
        self._reading = Reading(self._builder.passages, margins=self._builder.margins)
        self._pictures = self._reading.pictures
        self._tables: list[OpenTable] = []
        self._frames_read = 0
        self._has_linked_frame = False

    def read(self, root: LexborNode | None, style: Style) -> Reading:
        # A stack of generators, since old pages with unclosed tags nest deeper than Python recurses.
        stack = [self._visit(root, style)] if root else []
        while stack:
            if len(stack) > nodes.MAX_ELEMENT_DEPTH:
                raise nodes.too_deep_error()
            if child := next(stack[-1], None):
                stack.append(self._visit(*child))
            else:
                stack.pop()
        self._builder.end_paragraph()
        reading = self._reading
        reading.hidden_words += self._builder.hidden_words
        if (
            self._has_linked_frame
            and sum(len(it.text) for it in reading.passages) < _MAX_CHARS_AROUND_MAIN_FRAME
        ):
            reading.unread.append(frames.FRAMED_CONTENT)
        return reading

    def _visit(self, node: LexborNode, style: Style) -> _Children:
        """Read one node, and yield each of its children with the style that the child inherits.

        `read` visits each child fully before it resumes this generator, which takes the place of recursion.
        """
        if node.is_text_node:
            self._builder.write(decode_symbol_font(node.text_content or "", style.font), style)
        if not node.is_element_node:
            return
        css = self._sheet.css_of(node)
        if is_left_out(node, css) or node.mem_id in self._comment_ids:
            return
        classifier = self._classifier if style.depth < _MAX_BOILERPLATE_DEPTH else None
        region = classifier.classify(node, in_content=style.in_content) if classifier else Region.CONTENT
        if self._hiding.is_hidden(node, css) and not forms.is_restyled_box(node):
            if region is style.region is Region.CONTENT and is_prose(node):
                self._reading.hidden_words += count_words(node.text(separator=" "))
            return
        is_own_block = is_block(node, css)
        if is_own_block:
            self._builder.end_paragraph()
        if region is Region.BOILERPLATE:
            self._read_margins(node, style)
        else:
            style = replace(style, region=region) if region is Region.PERIPHERAL else style
            style = inherit_style(style, node, css, has_unseen_rules=self._sheet.has_unseen_rules)
            yield from self._choose_visitor(node)(node, style)
        if is_own_block:
            self._builder.end_paragraph()

    def _read_margins(self, node: LexborNode, style: Style) -> None:
        """Collect the words of boilerplate, among which there may be a legend."""
        reader = _Reader(self._sheet, self._hiding, self._comment_ids, None, self._frame_depth)
        self._reading.margins += reader.read(node, replace(style, region=Region.PERIPHERAL)).margins

    def _choose_visitor(self, node: LexborNode) -> Callable[[LexborNode, Style], _Children]:
        if node.tag in ("input", "select") or forms.is_box(node):
            return self._visit_control
        return self._visit_embedded if node.tag in frames.EMBEDDING_TAGS else self._visit_contents

    def _visit_control(self, node: LexborNode, style: Style) -> _Children:
        shown = forms.shown_value(node) if style.region is Region.CONTENT else ""
        if shown and (label := forms.label_after(node)) and is_block(label, self._sheet.css_of(label)):
            # In a paragraph of its own, a box could be taken for that of the line before.
            self._builder.end_paragraph()
            self._builder.label += f"{shown} "
        else:
            self._builder.write_value(shown, style)
        if node.tag != "select":
            yield from _children(node, style)

    def _visit_contents(self, node: LexborNode, style: Style) -> _Children:
        match table_tag(node):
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
            case "tr" if self._tables:
                yield from self._visit_row(node, style)
            case "figure":
                yield from self._visit_figure(node, style)
            case _ if is_formula(node):
                self._add_formula(node, style)
            case _:
                self._note_paragraph_number(node)
                yield from _children(node, style)

    def _visit_embedded(self, node: LexborNode, style: Style) -> _Children:
        """Read or report a drawing or a frame, if it shows some of the page's content."""
        is_content = style.region is Region.CONTENT
        if is_content and node.tag == "svg" and frames.is_labelled_drawing(node):
            self._reading.unread.append(frames.DRAWN_TEXT)
        elif is_content and node.tag != "svg" and frames.may_hold_content(node):
            self._read_frame(node)
        if node.tag == "object":
            yield from _children(node, style)

    def _read_frame(self, frame: LexborNode) -> None:
        source = attribute(frame, "srcdoc")
        if source and self._frame_depth < _MAX_FRAME_DEPTH and self._frames_read < _MAX_FRAMES_READ:
            self._frames_read += 1
            inner = _read_page(nodes.parse_source(source), self._frame_depth + 1)
            self._builder.end_paragraph()
            self._builder.passages += inner.passages
            self._reading.include(inner)
        elif source or frames.holds_document(frame):
            self._reading.unread.append(frames.FRAMED_CONTENT)
        else:
            self._has_linked_frame = True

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
        return [
            it for it in child_elements(node) if not self._hiding.takes_no_place(it, self._sheet.css_of(it))
        ]

    def _visit_table(self, node: LexborNode, style: Style) -> _Children:
        self._tables.append(OpenTable(node))
        yield from _children(node, replace(style, centred=False))
        self._builder.end_paragraph()
        self._builder.passages += self._tables.pop().passages()

    def _visit_row(self, node: LexborNode, style: Style) -> _Children:
        table, builder = self._tables[-1], self._builder
        table.begin_row(node)
        for cell in self._displayed_children(node):
            start, plain_runs = len(builder.passages), builder.plain_runs
            yield cell, style
            builder.end_paragraph()
            fill = _fill_of(cell, self._sheet.css_of(cell)) or _fill_of(node, self._sheet.css_of(node))
            table.add(cell, Cell(builder.passages[start:], bold=builder.plain_runs == plain_runs, fill=fill))
            del builder.passages[start:]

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


def _fill_of(node: LexborNode, css: Css) -> str | None:
    fill = css.get("background-color") or attribute(node, "bgcolor").lower()
    return None if fill in ("", "transparent", "white", "#fff", "#ffffff") else fill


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
