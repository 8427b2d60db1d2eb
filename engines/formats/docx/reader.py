"""The walk over a Word document's body that collects its text and pictures."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from domain.documents.content import BlockKind
from domain.errors import BadInput
from domain.text.exponents import ScriptLevel, format_script
from engines.formats.captions import CaptionMatcher
from engines.formats.docx.drawings import (
    PICTURE_TAGS,
    alt_text_of,
    has_formula_name,
    is_formula_object,
    picture_of,
)
from engines.formats.docx.elements import (
    DELETION_TAGS,
    Element,
    attribute,
    child,
    children,
    effective_children,
    find_outermost,
    is_on,
    local_name,
    parse_int,
    value,
)
from engines.formats.docx.equations import linearize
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
    anchor_pictures_before,
    introduces_formula,
    split_at_formulas,
)
from engines.formats.tables import MAX_SPAN_COLUMNS, Row, table_passages

_LEAD_IN_RUNS = 40


@dataclass(slots=True)
class _OpenParagraph:
    style: str | None = None
    heading: int | None = None
    runs: list[Inline] = field(default_factory=list)
    equations: list[str] = field(default_factory=list)
    pictures: list[EmbeddedPicture] = field(default_factory=list)
    text_boxes: list[Element] = field(default_factory=list)


def read_docx(path: Path) -> Reading:
    """Return a Word file's passages and pictures in document order, with tracked changes accepted."""
    with Package(path) as package:
        main = package.main_part()
        body = child(package.read_xml(main), "body") if main else None
        if main is None or body is None:
            raise BadInput("is damaged: it has no document body", SAVE_AGAIN)
        return _Reader(path, package, main, body).read()


class _Reader:
    def __init__(self, path: Path, package: Package, main: str, body: Element) -> None:
        self._path, self._package, self._main, self._body = path, package, main, body
        self._relationships = package.relationships(main)
        self._styles = Styles(package.related_xml(main, "styles"))
        self._numbering = Numbering(package.related_xml(main, "numbering"), self._styles)
        self._notes = Notes(body)
        self._pictures: list[EmbeddedPicture] = []
        self._unanchored: list[EmbeddedPicture] = []
        self._caption_matcher = CaptionMatcher()
        self._fields = Fields()
        self._last_words = ""

    def read(self) -> Reading:
        paragraphs = self._read_blocks(self._body)
        for kind in ("footnote", "endnote"):
            paragraphs += self._read_notes(kind)
        return Reading(paragraphs, self._pictures)

    def _read_notes(self, kind: str) -> Iterator[Passage]:
        """Yield the passages of the footnotes or endnotes, except notes whose reference was deleted.

        Notes are placed after the body, so that none interrupts a sentence.
        """
        marks = dict(self._notes.marks[kind])
        part = self._package.related_part(self._main, f"{kind}s")
        if not marks or part is None:
            return
        self._relationships = self._package.relationships(part)
        self._caption_matcher.reset()
        notes = {attribute(note, "id"): note for note in children(self._package.read_xml(part), kind)}
        for note_id, mark in marks.items():
            if note_id in notes and (paragraphs := self._read_blocks(notes[note_id])):
                yield from _format_note(format_script(mark, ScriptLevel.RAISED), paragraphs)

    def _read_blocks(self, container: Element) -> list[Passage]:
        paragraphs: list[Passage] = []
        current = _OpenParagraph()
        for block in find_outermost(container, ("p", "tbl", "altChunk")):
            if local_name(block) == "altChunk":
                raise BadInput("holds imported content that Word has not yet converted", SAVE_AGAIN)
            if local_name(block) == "tbl":
                paragraphs += self._finish_paragraph(current, "") + self._read_table(block)
            else:
                current.style = value(block, "pPr", "pStyle")
                current.heading = self._styles.heading_level(block)
                self._read_inlines(block, current)
                self._fields.end_paragraph()
                if _is_joined_to_next(block) or _is_hidden(block, current):
                    continue
                paragraphs += self._finish_paragraph(current, self._numbering.next_label(block))
                if child(block, "pPr", "sectPr") is not None:
                    self._notes.end_section()
            current = _OpenParagraph()
        return paragraphs + self._finish_paragraph(current, "")

    def _finish_paragraph(self, current: _OpenParagraph, label: str) -> list[Passage]:
        """Return a paragraph's passages, followed by those of its text boxes.

        `label` is the list number or bullet to put in front. This also pairs pictures with captions, and
        anchors the pictures of earlier paragraphs before this one.
        """
        template = Passage("", BlockKind.HEADING if current.heading else BlockKind.PARAGRAPH, current.heading)
        own = split_at_formulas([Run(label), *current.runs], template)
        text = " ".join(passage.text for passage in own)
        if len(own) == 1 and current.equations == [text]:
            own = [Passage(text, BlockKind.FORMULA)]
        if text or current.pictures:
            self._last_words = "" if current.pictures else text
        is_styled = self._styles.is_caption(current.style) and not text.lower().startswith("table")
        self._caption_matcher.add_paragraph(text, current.pictures, is_styled)
        if own:
            own, self._unanchored = anchor_pictures_before(own, self._unanchored), []
        self._unanchored += current.pictures
        boxed = [paragraph for box in current.text_boxes for paragraph in self._read_blocks(box)]
        return own + boxed

    def _read_table(self, element: Element) -> list[Passage]:
        kept = (row for row in find_outermost(element, ("tr",)) if child(row, "trPr", "del") is None)
        return table_passages([self._read_row(row) for row in kept])

    def _read_row(self, row: Element) -> Row:
        cells: Row = [[] for _ in range(_column_count(value(row, "trPr", "gridBefore"), 0))]
        for cell in find_outermost(row, ("tc",)):
            if child(cell, "tcPr", "cellDel") is None:
                cells.append([] if _is_merged_away(cell) else self._read_blocks(cell))
                cells += [[] for _ in range(1, _column_count(value(cell, "tcPr", "gridSpan"), 1))]
        return cells

    def _read_inlines(self, paragraph: Element, current: _OpenParagraph) -> None:
        for element in find_outermost(paragraph, ("r", "fldSimple", "oMath", "oMathPara")):
            name = local_name(element)
            if name == "r":
                self._read_run(element, current)
            elif name != "fldSimple":
                current.equations.append(linearize(element).strip())
                current.runs.append(Run(current.equations[-1]))
            elif len(element):
                self._read_inlines(element, current)
            else:
                current.runs.append(self._fields.evaluate(attribute(element, "instr") or ""))

    def _read_run(self, run: Element, current: _OpenParagraph) -> None:
        properties = self._styles.run_properties(run, current.style)
        # Claim amendments strike words out by hand, without tracking.
        is_shown = not any(is_on(properties.get(name)) for name in ("strike", "dstrike", "vanish"))
        level, font = level_of(run, properties), attribute(properties.get("rFonts"), "ascii")
        for element in effective_children(run):
            name = local_name(element)
            if name == "fldChar":
                shown = self._fields.read_mark(element)
                current.runs += [shown] if is_shown else []
            elif name == "instrText":
                self._fields.add_instruction(element.text or "")
            elif not is_shown or self._fields.in_instruction:
                continue
            elif name in ("drawing", "pict", "object"):
                self._read_drawing(element, current)
            elif name in ("footnoteReference", "endnoteReference"):
                current.runs.append(
                    Run(format_script(self._notes.add_reference(element), ScriptLevel.RAISED))
                )
            elif name == "ruby":
                for base in children(element, "rubyBase"):
                    self._read_inlines(base, current)
            else:
                current.runs.append(Run(characters_of(element, font), level))

    def _read_drawing(self, drawing: Element, current: _OpenParagraph) -> None:
        parts = list(find_outermost(drawing, ("txbxContent", *PICTURE_TAGS, "chart", "relIds")))
        picture_elements = [part for part in parts if local_name(part) in PICTURE_TAGS]
        is_one_picture = len(parts) == len(picture_elements) == 1
        if is_formula_object(drawing) or (is_one_picture and self._is_formula_picture(drawing, current)):
            current.runs.append(
                Formula(
                    picture_of(picture_elements[0], self._path, self._relationships)
                    if picture_elements
                    else None
                )
            )
            return
        for part in parts:
            if local_name(part) == "txbxContent":
                current.text_boxes.append(part)
                continue
            picture = picture_of(part, self._path, self._relationships)
            picture.description = alt_text_of(drawing)
            current.pictures.append(picture)
            self._pictures.append(picture)

    def _is_formula_picture(self, drawing: Element, current: _OpenParagraph) -> bool:
        if has_formula_name(drawing):
            return True
        words = "".join(it.text if isinstance(it, Run) else "." for it in current.runs[-_LEAD_IN_RUNS:])
        floats = child(drawing, "anchor") is not None
        return not floats and introduces_formula(words if words.strip() else self._last_words)


def _format_note(mark: str, passages: list[Passage]) -> Iterator[Passage]:
    """Yield a note's passages, with its mark (such as ¹) in front, and its paragraphs as footnote blocks."""
    first, *rest = passages
    if first.kind in (BlockKind.FORMULA, BlockKind.TABLE):
        passages = [Passage(mark), *passages] if mark else passages
    else:
        passages = [replace(first, text=f"{mark} {first.text}".lstrip()), *rest]
    for passage in passages:
        is_prose = passage.kind in (BlockKind.PARAGRAPH, BlockKind.HEADING)
        yield replace(passage, kind=BlockKind.FOOTNOTE, level=None) if is_prose else passage


def _column_count(setting: str | None, default: int) -> int:
    return min(parse_int(setting, default), MAX_SPAN_COLUMNS)


def _is_joined_to_next(paragraph: Element) -> bool:
    """Tell whether a tracked change deletes the break after this paragraph, so that it runs into the next."""
    return any(child(paragraph, "pPr", "rPr", name) is not None for name in DELETION_TAGS)


def _is_hidden(paragraph: Element, current: _OpenParagraph) -> bool:
    """Tell whether a whole paragraph is hidden, in which case it takes no number."""
    is_empty = all(isinstance(it, Run) and not it.text for it in current.runs)
    return is_empty and is_on(child(paragraph, "pPr", "rPr", "vanish"))


def _is_merged_away(cell: Element) -> bool:
    """Tell whether a cell is merged into the one above or before it, so that Word hides its contents."""
    merges = (child(cell, "tcPr", name) for name in ("vMerge", "hMerge"))
    return any(merge is not None and value(merge) != "restart" for merge in merges)
