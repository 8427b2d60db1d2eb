"""The walk over a Word document's body that collects its text and pictures."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from domain.documents.content import BlockKind
from domain.errors import BadInput
from domain.text.exponents import ScriptLevel, format_script
from engines.formats.captions import CaptionMatcher
from engines.formats.docx.appearance import Appearance
from engines.formats.docx.comments import RANGE_TAGS, CommentRanges
from engines.formats.docx.controls import ContentControls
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
    value,
)
from engines.formats.docx.equations import linearize
from engines.formats.docx.fields import Fields
from engines.formats.docx.headers_footers import used_headers_and_footers
from engines.formats.docx.notes import Notes, format_note
from engines.formats.docx.numbering import Numbering
from engines.formats.docx.objects.embedded import IMPORTED_FILE, SUBDOCUMENT
from engines.formats.docx.objects.reader import ObjectReader
from engines.formats.docx.package import SAVE_AGAIN, Package
from engines.formats.docx.runs import OpenParagraph, characters_of, level_of
from engines.formats.docx.styles import Styles
from engines.formats.docx.tables import read_rows
from engines.formats.reading import (
    EmbeddedPicture,
    Formula,
    Inline,
    Passage,
    Reading,
    Run,
    anchor_pictures_before,
    split_at_formulas,
)
from engines.formats.tables import Cell, table_passages
from engines.formats.visibility import BAR, Sight, black_out, count_words, is_blank_bar


@dataclass(frozen=True, slots=True)
class _File:
    """What the readers of a file's parts share."""

    path: Path
    package: Package
    main: str
    styles: Styles
    numbering: Element | None
    appearance: Appearance
    controls: ContentControls


def read_docx(path: Path) -> Reading:
    """Return a Word file's passages and pictures in document order, with tracked changes accepted."""
    with Package(path) as package:
        main = package.main_part()
        document = package.read_xml(main) if main else None
        if main is None or document is None or (body := child(document, "body")) is None:
            raise BadInput("is damaged: it has no document body", SAVE_AGAIN)
        styles = Styles(package.related_xml(main, "styles"))
        headers = used_headers_and_footers(package, main, body)
        theme = package.optional_xml(package.related_part(main, "theme"))
        file = _File(
            path,
            package,
            main,
            styles,
            package.related_xml(main, "numbering"),
            Appearance(document, headers, styles, theme),
            ContentControls(package, main),
        )
        return _Reader(file, body).read_document(body, headers)


class _Reader:
    def __init__(self, file: _File, body: Element) -> None:
        self._file, self._styles = file, file.styles
        self._numbering = Numbering(file.numbering, file.styles)
        self._notes = Notes(body)
        self._reading = Reading()
        self._objects = ObjectReader(
            file.path, file.package, file.appearance, self._reading, self._read_blocks
        )
        self._comments = CommentRanges()
        self._unanchored: list[EmbeddedPicture] = []
        self._caption_matcher = CaptionMatcher()
        self._fields = Fields()
        self._last_words = ""
        self._plain_runs = 0
        """The number of runs so far whose words are not bold."""

    def read_document(self, body: Element, headers: list[Element]) -> Reading:
        reading, file = self._reading, self._file
        self._objects.relationships = file.package.relationships(file.main)
        reading.passages = self._read_blocks(file.controls.resolve(body))
        for kind in ("footnote", "endnote"):
            reading.passages += self._read_notes(kind)
        if not reading.passages and self._objects.unread.counts[IMPORTED_FILE]:
            raise BadInput("holds imported content that Word has not yet converted", SAVE_AGAIN)
        reading.unread += self._objects.unread.notices()
        # A reader of their own keeps the pictures and list numbers of these parts out of the document's.
        aside = _Reader(file, body)
        for root in headers:
            with suppress(BadInput):
                reading.margins += (it.text for it in aside._read_blocks(file.controls.resolve(root)))
        reading.watermarks += aside._reading.watermarks
        reading.hidden_words += aside._reading.hidden_words
        comments = file.package.optional_xml(file.package.related_part(file.main, "comments"))
        reading.annotations += self._comments.annotations(comments, aside._read_blocks)
        return reading

    def _read_notes(self, kind: str) -> Iterator[Passage]:
        """Yield the passages of the footnotes or endnotes, except notes whose reference was deleted.

        Notes are placed after the body, so that none interrupts a sentence.
        """
        marks, package = dict(self._notes.marks[kind]), self._file.package
        part = package.related_part(self._file.main, f"{kind}s")
        if not marks or part is None:
            return
        self._objects.relationships = package.relationships(part)
        self._caption_matcher.reset()
        root = self._file.controls.resolve(package.read_xml(part))
        notes = {attribute(note, "id"): note for note in children(root, kind)}
        for note_id, mark in marks.items():
            if note_id in notes and (paragraphs := self._read_blocks(notes[note_id])):
                yield from format_note(mark, paragraphs)

    def _read_blocks(self, container: Element) -> list[Passage]:
        paragraphs: list[Passage] = []
        current = OpenParagraph()
        for block in find_outermost(container, ("p", "tbl", "altChunk", *RANGE_TAGS)):
            name = local_name(block)
            if name in RANGE_TAGS:
                self._comments.mark(block)
                continue
            if name != "p":
                paragraphs += self._finish_paragraph(current, "")
                paragraphs += self._read_table(block) if name == "tbl" else self._objects.read_import(block)
            else:
                current.style = value(block, "pPr", "pStyle")
                current.heading = self._styles.heading_level(block)
                self._read_inlines(block, block, current)
                self._fields.end_paragraph(block)
                if self._fields.in_instruction or _is_joined_to_next(block) or _is_hidden(block, current):
                    continue
                self._comments.add(Run(" "))
                paragraphs += self._finish_paragraph(current, self._numbering.next_label(block))
                if child(block, "pPr", "sectPr") is not None:
                    self._notes.end_section()
            current = OpenParagraph()
        return paragraphs + self._finish_paragraph(current, "")

    def _finish_paragraph(self, current: OpenParagraph, label: str) -> list[Passage]:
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
        return own + boxed + [Passage(words) for it in current.drawn_texts if (words := it.strip())]

    def _read_table(self, table: Element) -> list[Passage]:
        return table_passages(read_rows(table, self._read_cell, self._styles, self._file.appearance.palette))

    def _read_cell(self, cell: Element) -> Cell:
        plain_runs = self._plain_runs
        return Cell(self._read_blocks(cell), bold=self._plain_runs == plain_runs)

    def _read_inlines(self, holder: Element, paragraph: Element, current: OpenParagraph) -> None:
        for element in find_outermost(
            holder, ("r", "fldSimple", "oMath", "oMathPara", "subDoc", *RANGE_TAGS)
        ):
            name = local_name(element)
            if name == "r":
                self._read_run(element, paragraph, current)
            elif name in RANGE_TAGS:
                self._comments.mark(element)
            elif name == "subDoc":
                self._objects.unread.counts[SUBDOCUMENT] += 1
            elif name != "fldSimple":
                self._read_equation(element, paragraph, current)
            elif len(element):
                self._read_inlines(element, paragraph, current)
            else:
                self._add(self._fields.evaluate(attribute(element, "instr") or ""), Sight.SEEN, current)

    def _read_equation(self, equation: Element, paragraph: Element, current: OpenParagraph) -> None:
        for run in find_outermost(equation, ("r",)):
            sight = self._file.appearance.sight_of(self._styles.run_properties(run, current.style), paragraph)
            for piece in children(run, "t") if sight is not Sight.SEEN else ():
                self._reading.hidden_words += count_words(piece.text or "") if sight is Sight.HIDDEN else 0
                piece.text = BAR if sight is Sight.BLACKED_OUT else ""
        current.equations.append(linearize(equation).strip())
        self._add(Run(current.equations[-1]), Sight.SEEN, current)

    def _read_run(self, run: Element, paragraph: Element, current: OpenParagraph) -> None:
        properties = self._styles.run_properties(run, current.style)
        # Claim amendments strike words out by hand, without tracking.
        is_struck = is_on(properties.get("strike")) or is_on(properties.get("dstrike"))
        is_vanished = is_on(properties.get("vanish"))
        sight = self._file.appearance.sight_of(properties, paragraph)
        for element in effective_children(run):
            name = local_name(element)
            if name == "instrText":
                self._fields.add_instruction(element.text or "")
                continue
            if name == "fldChar":
                shown = self._fields.read_mark(element)
            elif name == "rPr" or self._fields.in_instruction:
                continue
            else:
                shown = self._characters_of(element, run, properties)
            if is_vanished:
                self._leave_out(shown, current, takes_room=False)
                self._objects.leave_out(element)
            elif not is_struck:
                self._add(shown, sight, current)
                self._read_object(element, paragraph, current)

    def _characters_of(self, element: Element, run: Element, properties: dict[str, Element]) -> Run:
        if not (text := characters_of(element, attribute(properties.get("rFonts"), "ascii"))):
            return Run("")
        self._fields.note_result()
        self._plain_runs += not text.isspace() and not is_on(properties.get("b"))
        if is_blank_bar(text) and self._file.appearance.is_marked_black(properties):
            return Run(f" {BAR} ")
        return Run(text, level_of(run, properties))

    def _add(self, inline: Inline, sight: Sight, current: OpenParagraph) -> None:
        if isinstance(inline, Formula):
            current.runs.append(inline)
        elif sight is Sight.SEEN or not inline.text.strip():
            self._comments.add(current.add(inline))
        elif sight is Sight.BLACKED_OUT:
            self._comments.add(current.add(Run(black_out(inline.text))))
        else:
            self._leave_out(inline, current, takes_room=True)

    def _leave_out(self, inline: Inline, current: OpenParagraph, *, takes_room: bool) -> None:
        if isinstance(inline, Run) and inline.text:
            self._reading.hidden_words += count_words(inline.text)
            current.leave_gap(takes_room=takes_room)

    def _read_object(self, element: Element, paragraph: Element, current: OpenParagraph) -> None:
        """Read a child of a run that is more than characters, such as a drawing or a note's mark."""
        name = local_name(element)
        if name in ("drawing", "pict", "object"):
            self._objects.read_drawing(element, current, self._last_words)
        elif name in ("footnoteReference", "endnoteReference"):
            current.runs.append(Run(format_script(self._notes.add_reference(element), ScriptLevel.RAISED)))
        elif name == "ruby":
            for base in children(element, "rubyBase"):
                self._read_inlines(base, paragraph, current)


def _is_joined_to_next(paragraph: Element) -> bool:
    """Tell whether a tracked change deletes the break after this paragraph, so that it runs into the next."""
    return any(child(paragraph, "pPr", "rPr", name) is not None for name in DELETION_TAGS)


def _is_hidden(paragraph: Element, current: OpenParagraph) -> bool:
    """Tell whether a whole paragraph is hidden, in which case it takes no number."""
    is_empty = all(isinstance(it, Run) and not it.text for it in current.runs)
    return is_empty and is_on(child(paragraph, "pPr", "rPr", "vanish"))
