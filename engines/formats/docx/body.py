"""A Word document's text and pictures in reading order, as they stand with every change accepted."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from domain.content import BlockKind
from domain.errors import BadInput
from engines.formats.docx.elements import Element, attribute, child, children, integer, is_on, name_of, value
from engines.formats.docx.equations import linear
from engines.formats.docx.notes import Notes
from engines.formats.docx.numbering import Numbering
from engines.formats.docx.package import SAVE_AGAIN, Package
from engines.formats.docx.styles import Styles
from engines.formats.reading import (
    EmbeddedPicture,
    Inline,
    Level,
    Passage,
    Reading,
    Run,
    at_level,
    looks_like_caption,
    passages_of,
)
from engines.formats.symbols import in_font
from engines.formats.tables import WIDEST_SPAN, Row, table

_REMOVED = ("del", "moveFrom")
_LONGEST_LIFTED = 5
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}


@dataclass(slots=True)
class _Paragraph:
    style: str | None = None
    heading: int | None = None
    runs: list[Inline] = field(default_factory=list)
    pictures: list[EmbeddedPicture] = field(default_factory=list)
    text_boxes: list[Element] = field(default_factory=list)


def read_docx(path: Path) -> Reading:
    with Package(path) as package:
        main = package.main_part()
        body = child(package.xml(main), "body") if main else None
        if main is None or body is None:
            raise BadInput("is damaged: it has no document body", SAVE_AGAIN)
        return _Reader(path, package, main, body).read()


class _Reader:
    def __init__(self, path: Path, package: Package, main: str, body: Element) -> None:
        self._path, self._package, self._main, self._body = path, package, main, body
        self._links = package.links(main)
        self._styles = Styles(package.linked_xml(main, "styles"))
        self._numbering = Numbering(package.linked_xml(main, "numbering"), self._styles)
        self._notes = Notes(body)
        self._pictures: list[EmbeddedPicture] = []
        self._uncaptioned: list[EmbeddedPicture] = []
        self._spare_caption: str | None = None
        self._open_fields: list[bool] = []
        """For each field that has begun, whether its instruction is over and its result is showing."""

    def read(self) -> Reading:
        paragraphs = self._blocks(self._body)
        for kind in ("footnote", "endnote"):
            paragraphs += self._read_notes(kind)
        return Reading(paragraphs, self._pictures)

    def _read_notes(self, kind: str) -> Iterator[Passage]:
        """Notes follow the body, so that none interrupts a sentence. One whose mark was deleted is gone."""
        marks = dict(self._notes.marks[kind])
        part = self._package.linked_part(self._main, f"{kind}s")
        if not marks or part is None:
            return
        self._links, self._uncaptioned = self._package.links(part), []
        notes = {attribute(note, "id"): note for note in children(self._package.xml(part), kind)}
        for note_id, mark in marks.items():
            if note_id in notes and (paragraphs := self._blocks(notes[note_id])):
                yield from _as_note(at_level(mark, Level.RAISED), paragraphs)

    def _blocks(self, container: Element) -> list[Passage]:
        paragraphs: list[Passage] = []
        draft = _Paragraph()
        for block in _within(container, ("p", "tbl", "altChunk")):
            if name_of(block) == "altChunk":
                raise BadInput("holds imported content that Word has not yet converted", SAVE_AGAIN)
            if name_of(block) == "tbl":
                paragraphs += self._finish(draft, "") + self._table(block)
            else:
                draft.style = value(block, "pPr", "pStyle")
                draft.heading = self._styles.heading_level(block)
                self._inline(block, draft)
                self._open_fields = []  # A field that is never closed must not swallow the rest.
                if _is_joined_to_next(block):
                    continue
                paragraphs += self._finish(draft, self._numbering.next_label(block))
                if child(block, "pPr", "sectPr") is not None:
                    self._notes.end_section()
            draft = _Paragraph()
        return paragraphs + self._finish(draft, "")

    def _finish(self, draft: _Paragraph, label: str) -> list[Passage]:
        like = Passage("", BlockKind.HEADING if draft.heading else BlockKind.PARAGRAPH, draft.heading)
        own = passages_of([Run(label), *draft.runs], like)
        self._match_captions(draft, " ".join(passage.text for passage in own))
        boxed = [paragraph for box in draft.text_boxes for paragraph in self._blocks(box)]
        return own + boxed

    def _match_captions(self, draft: _Paragraph, text: str) -> None:
        """A caption belongs to the pictures just before it; if there are none, to those just after."""
        for picture in draft.pictures:
            picture.caption = self._spare_caption
        if self._spare_caption is None:
            self._uncaptioned += draft.pictures
        if text or draft.pictures:
            self._spare_caption = None
        if not text:
            return
        styled = self._styles.is_caption(draft.style) and not text.lower().startswith("table")
        if styled or looks_like_caption(text):
            for picture in self._uncaptioned:
                picture.caption = text
            self._spare_caption = text if styled and not self._uncaptioned else None
            self._uncaptioned = []
        else:
            self._uncaptioned = [picture for picture in draft.pictures if picture.caption is None]

    def _table(self, element: Element) -> list[Passage]:
        return table(
            [self._row(row) for row in _within(element, ("tr",)) if child(row, "trPr", "del") is None]
        )

    def _row(self, row: Element) -> Row:
        cells: Row = [[] for _ in range(_columns(value(row, "trPr", "gridBefore"), 0))]
        for cell in _within(row, ("tc",)):
            if child(cell, "tcPr", "cellDel") is None:
                cells.append([] if _is_covered(cell) else self._blocks(cell))
                cells += [[] for _ in range(1, _columns(value(cell, "tcPr", "gridSpan"), 1))]
        return cells

    def _inline(self, paragraph: Element, draft: _Paragraph) -> None:
        for element in _within(paragraph, ("r", "oMath", "oMathPara")):
            if name_of(element) == "r":
                self._run(element, draft)
            else:
                draft.runs.append(Run(linear(element)))

    def _run(self, run: Element, draft: _Paragraph) -> None:
        settings = self._styles.of_run(run, draft.style)
        # Claim amendments strike words out by hand, without tracking.
        live = not any(is_on(settings.get(name)) for name in ("strike", "dstrike", "vanish"))
        level, font = _level(run, settings), attribute(settings.get("rFonts"), "ascii")
        for element in _contents(run):
            name = name_of(element)
            if name == "fldChar":
                self._follow_field(element)
                draft.runs.append(Run(_check_box(element) if live else ""))
            elif not live or not all(self._open_fields):
                continue
            elif name in ("drawing", "pict", "object"):
                self._drawing(element, draft)
            elif name in ("footnoteReference", "endnoteReference"):
                draft.runs.append(Run(at_level(self._notes.refer(element), Level.RAISED)))
            elif name == "ruby":
                for base in children(element, "rubyBase"):
                    self._inline(base, draft)
            else:
                draft.runs.append(Run(_characters(element, font), level))

    def _follow_field(self, mark: Element) -> None:
        kind = attribute(mark, "fldCharType")
        if kind == "begin":
            self._open_fields.append(False)
        elif kind == "separate" and self._open_fields:
            self._open_fields[-1] = True
        elif self._open_fields:
            self._open_fields.pop()

    def _drawing(self, drawing: Element, draft: _Paragraph) -> None:
        for element in _within(drawing, ("txbxContent", "blip", "imagedata", "chart", "relIds")):
            name = name_of(element)
            if name == "txbxContent":
                draft.text_boxes.append(element)
                continue
            picture = self._picture(element) if name in ("blip", "imagedata") else EmbeddedPicture(_undrawn)
            draft.pictures.append(picture)
            self._pictures.append(picture)

    def _picture(self, element: Element) -> EmbeddedPicture:
        link = self._links.get(attribute(element, "embed") or attribute(element, "id") or "")
        hidden = child(element.getparent(), "srcRect")
        left, top, right, bottom = (max(0, integer(attribute(hidden, side), 0)) / 100_000 for side in "ltrb")
        return EmbeddedPicture(
            partial(_load, self._path, link and link.part), crop=(left, top, right, bottom)
        )


def _contents(element: Element) -> Iterator[Element]:
    """The children, with only the first of any alternatives: a text box is stored twice."""
    for item in element:
        if name_of(item) == "AlternateContent":
            for alternative in item[:1]:
                yield from _contents(alternative)
        else:
            yield item


def _within(element: Element, names: tuple[str, ...]) -> Iterator[Element]:
    """The outermost elements with these names, through wrappers such as links, insertions and controls."""
    for item in _contents(element):
        name = name_of(item)
        if name in names:
            yield item
        elif name not in _REMOVED and name not in ("pPr", "sdtPr"):
            yield from _within(item, names)


def _as_note(mark: str, passages: list[Passage]) -> Iterator[Passage]:
    first, *rest = passages
    if first.kind in (BlockKind.FORMULA, BlockKind.TABLE):
        passages = [Passage(mark), *passages] if mark else passages
    else:
        passages = [replace(first, text=f"{mark} {first.text}".lstrip()), *rest]
    for passage in passages:
        is_prose = passage.kind in (BlockKind.PARAGRAPH, BlockKind.HEADING)
        yield replace(passage, kind=BlockKind.FOOTNOTE, level=None) if is_prose else passage


def _columns(setting: str | None, default: int) -> int:
    return min(integer(setting, default), WIDEST_SPAN)


def _is_joined_to_next(paragraph: Element) -> bool:
    return any(child(paragraph, "pPr", "rPr", name) is not None for name in _REMOVED)


def _is_covered(cell: Element) -> bool:
    """Word does not show what a cell holds once it is merged into the one above or before."""
    merges = (child(cell, "tcPr", name) for name in ("vMerge", "hMerge"))
    return any(merge is not None and value(merge) != "restart" for merge in merges)


def _level(run: Element, settings: dict[str, Element]) -> Level:
    alignment = value(settings.get("vertAlign"))
    # An exponent can also be lifted by hand, in half points. A slight shift, or one of many words, is layout.
    lift = integer(value(settings.get("position")), 0)
    if lift and sum(len(text.text or "") for text in children(run, "t")) > _LONGEST_LIFTED:
        lift = 0
    if alignment == "superscript" or lift >= 5:
        return Level.RAISED
    return Level.LOWERED if alignment == "subscript" or lift <= -4 else Level.BASELINE


def _characters(element: Element, font: str | None) -> str:
    name = name_of(element)
    if name == "t":
        return in_font(element.text or "", font).replace("\xad", "")
    if name == "sym":
        try:
            return in_font(chr(int((attribute(element, "char") or "")[:4], 16)), attribute(element, "font"))
        except ValueError:
            return "\ufffd"
    return _CHARACTERS.get(name, "")


def _check_box(field_mark: Element) -> str:
    box = child(field_mark, "ffData", "checkBox")
    if box is None:
        return ""
    state = child(box, "checked")
    return "☒" if is_on(child(box, "default") if state is None else state) else "☐"


def _load(path: Path, part: str | None) -> bytes:
    if part is None:
        raise BadInput("is linked from outside the document", "Embed it in the document, and add that.")
    with Package(path) as package:
        return package.read(part)


def _undrawn() -> bytes:
    raise BadInput(
        "is a chart or diagram that only Word can draw", "Save the document as a PDF, and add that."
    )
