"""A Word document's text and pictures in reading order, as they stand with every change accepted."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from domain.documents.content import BlockKind
from domain.errors import BadInput
from domain.text.exponents import Level, at_level
from engines.formats.captions import Captioner
from engines.formats.docx.drawings import (
    IMAGES,
    description_of,
    has_formula_name,
    is_formula_object,
    picture_of,
)
from engines.formats.docx.elements import (
    REMOVED,
    Element,
    attribute,
    child,
    children,
    contents,
    integer,
    is_on,
    name_of,
    value,
    within,
)
from engines.formats.docx.equations import linear
from engines.formats.docx.fields import Fields
from engines.formats.docx.notes import Notes
from engines.formats.docx.numbering import Numbering
from engines.formats.docx.package import SAVE_AGAIN, Package
from engines.formats.docx.runs import characters_of, level_of
from engines.formats.docx.styles import Styles
from engines.formats.reading import (
    EmbeddedPicture,
    Formula,
    Inline,
    Passage,
    Reading,
    Run,
    after_pictures,
    introduces_formula,
    passages_of,
)
from engines.formats.tables import WIDEST_SPAN, Row, table


@dataclass(slots=True)
class _Paragraph:
    style: str | None = None
    heading: int | None = None
    runs: list[Inline] = field(default_factory=list)
    equations: list[str] = field(default_factory=list)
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
        self._unanchored: list[EmbeddedPicture] = []
        self._captioner = Captioner()
        self._fields = Fields()
        self._last_words = ""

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
        self._links = self._package.links(part)
        self._captioner.forget()
        notes = {attribute(note, "id"): note for note in children(self._package.xml(part), kind)}
        for note_id, mark in marks.items():
            if note_id in notes and (paragraphs := self._blocks(notes[note_id])):
                yield from _as_note(at_level(mark, Level.RAISED), paragraphs)

    def _blocks(self, container: Element) -> list[Passage]:
        paragraphs: list[Passage] = []
        draft = _Paragraph()
        for block in within(container, ("p", "tbl", "altChunk")):
            if name_of(block) == "altChunk":
                raise BadInput("holds imported content that Word has not yet converted", SAVE_AGAIN)
            if name_of(block) == "tbl":
                paragraphs += self._finish(draft, "") + self._table(block)
            else:
                draft.style = value(block, "pPr", "pStyle")
                draft.heading = self._styles.heading_level(block)
                self._inline(block, draft)
                self._fields.end_paragraph()
                if _is_joined_to_next(block) or _is_hidden(block, draft):
                    continue
                paragraphs += self._finish(draft, self._numbering.next_label(block))
                if child(block, "pPr", "sectPr") is not None:
                    self._notes.end_section()
            draft = _Paragraph()
        return paragraphs + self._finish(draft, "")

    def _finish(self, draft: _Paragraph, label: str) -> list[Passage]:
        like = Passage("", BlockKind.HEADING if draft.heading else BlockKind.PARAGRAPH, draft.heading)
        own = passages_of([Run(label), *draft.runs], like)
        text = " ".join(passage.text for passage in own)
        if len(own) == 1 and draft.equations == [text]:
            own = [Passage(text, BlockKind.FORMULA)]
        if text or draft.pictures:
            self._last_words = "" if draft.pictures else text
        is_styled = self._styles.is_caption(draft.style) and not text.lower().startswith("table")
        self._captioner.follow(text, draft.pictures, is_styled)
        if own:
            own, self._unanchored = after_pictures(own, self._unanchored), []
        self._unanchored += draft.pictures
        boxed = [paragraph for box in draft.text_boxes for paragraph in self._blocks(box)]
        return own + boxed

    def _table(self, element: Element) -> list[Passage]:
        kept = (row for row in within(element, ("tr",)) if child(row, "trPr", "del") is None)
        return table([self._row(row) for row in kept])

    def _row(self, row: Element) -> Row:
        cells: Row = [[] for _ in range(_columns(value(row, "trPr", "gridBefore"), 0))]
        for cell in within(row, ("tc",)):
            if child(cell, "tcPr", "cellDel") is None:
                cells.append([] if _is_covered(cell) else self._blocks(cell))
                cells += [[] for _ in range(1, _columns(value(cell, "tcPr", "gridSpan"), 1))]
        return cells

    def _inline(self, paragraph: Element, draft: _Paragraph) -> None:
        for element in within(paragraph, ("r", "fldSimple", "oMath", "oMathPara")):
            name = name_of(element)
            if name == "r":
                self._run(element, draft)
            elif name != "fldSimple":
                draft.equations.append(linear(element).strip())
                draft.runs.append(Run(draft.equations[-1]))
            elif len(element):
                self._inline(element, draft)
            else:
                draft.runs.append(self._fields.worked_out(attribute(element, "instr") or ""))

    def _run(self, run: Element, draft: _Paragraph) -> None:
        settings = self._styles.of_run(run, draft.style)
        # Claim amendments strike words out by hand, without tracking.
        live = not any(is_on(settings.get(name)) for name in ("strike", "dstrike", "vanish"))
        level, font = level_of(run, settings), attribute(settings.get("rFonts"), "ascii")
        for element in contents(run):
            name = name_of(element)
            if name == "fldChar":
                shown = self._fields.follow(element)
                draft.runs += [shown] if live else []
            elif name == "instrText":
                self._fields.instruct(element.text or "")
            elif not live or self._fields.in_instruction:
                continue
            elif name in ("drawing", "pict", "object"):
                self._drawing(element, draft)
            elif name in ("footnoteReference", "endnoteReference"):
                draft.runs.append(Run(at_level(self._notes.refer(element), Level.RAISED)))
            elif name == "ruby":
                for base in children(element, "rubyBase"):
                    self._inline(base, draft)
            else:
                draft.runs.append(Run(characters_of(element, font), level))

    def _drawing(self, drawing: Element, draft: _Paragraph) -> None:
        parts = list(within(drawing, ("txbxContent", *IMAGES, "chart", "relIds")))
        images = [part for part in parts if name_of(part) in IMAGES]
        is_one_picture = len(parts) == len(images) == 1
        if is_formula_object(drawing) or (is_one_picture and self._is_formula_picture(drawing, draft)):
            draft.runs.append(Formula(picture_of(images[0], self._path, self._links) if images else None))
            return
        for part in parts:
            if name_of(part) == "txbxContent":
                draft.text_boxes.append(part)
                continue
            picture = picture_of(part, self._path, self._links)
            picture.description = description_of(drawing)
            draft.pictures.append(picture)
            self._pictures.append(picture)

    def _is_formula_picture(self, drawing: Element, draft: _Paragraph) -> bool:
        if has_formula_name(drawing):
            return True
        words = "".join(it.text if isinstance(it, Run) else "." for it in draft.runs[-40:])
        floats = child(drawing, "anchor") is not None
        return not floats and introduces_formula(words if words.strip() else self._last_words)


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
    return any(child(paragraph, "pPr", "rPr", name) is not None for name in REMOVED)


def _is_hidden(paragraph: Element, draft: _Paragraph) -> bool:
    """A paragraph that is hidden whole takes no number."""
    is_empty = all(isinstance(it, Run) and not it.text for it in draft.runs)
    return is_empty and is_on(child(paragraph, "pPr", "rPr", "vanish"))


def _is_covered(cell: Element) -> bool:
    """Word does not show what a cell holds once it is merged into the one above or before."""
    merges = (child(cell, "tcPr", name) for name in ("vMerge", "hMerge"))
    return any(merge is not None and value(merge) != "restart" for merge in merges)
