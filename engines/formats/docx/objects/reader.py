"""The reader of drawings, objects and imported files, which reports those that it cannot read."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

from engines.formats.docx.appearance import Appearance
from engines.formats.docx.elements import Element, attribute, child, find_outermost, local_name
from engines.formats.docx.objects import drawings, embedded
from engines.formats.docx.package import Package, Relationship
from engines.formats.docx.runs import OpenParagraph
from engines.formats.reading import EmbeddedPicture, Formula, Passage, Reading, Run, introduces_formula
from engines.formats.visibility import count_words

_LEAD_IN_RUNS = 40


class ObjectReader:
    """A reader that adds what it finds to the open paragraph, and to `reading`."""

    def __init__(
        self,
        path: Path,
        package: Package,
        appearance: Appearance,
        reading: Reading,
        read_blocks: Callable[[Element], list[Passage]],
    ) -> None:
        self._path, self._package, self._appearance = path, package, appearance
        self._reading, self._read_blocks = reading, read_blocks
        self.unread = embedded.UnreadContent()
        self.relationships: dict[str, Relationship] = {}
        """The relationships of the part that is being read."""
        self._importer = embedded.Importer(package)
        self._diagrams_read: set[str | None] = set()
        self._activex_text = cache(lambda part: embedded.activex_text(package.optional_xml(part)))

    def read_import(self, chunk: Element) -> list[Passage]:
        """Return the passages of an imported file (`altChunk`), or none if it cannot be read."""
        if (imported := self._importer.read(self._linked_part(chunk, "id"))) is None:
            self.unread.counts[embedded.IMPORTED_FILE] += 1
            return []
        self._reading.include(imported)
        return imported.passages

    def read_drawing(self, drawing: Element, current: OpenParagraph, words_before: str) -> None:
        """Read a drawing or an object. `words_before`, the last paragraph, may introduce a formula."""
        if drawings.is_hidden_drawing(drawing):
            self.leave_out(drawing)
            return
        if (control := child(drawing, "control")) is not None:
            shown = self._activex_text(self._linked_part(control, "id"))
            self.unread.counts[embedded.ACTIVEX_CONTROL] += shown is None
            current.add(Run("\ufffd" if shown is None else shown))
            return
        self.unread.counts[embedded.BLACK_COVER] += self._appearance.count_black_covers(drawing)
        parts = list(find_outermost(drawing, drawings.CONTENT_TAGS))
        pictures = [part for part in parts if local_name(part) in drawings.PICTURE_TAGS]
        is_one_picture = len(parts) == len(pictures) == 1
        held = embedded.embedded_object(drawing)
        unread = None if held is None else embedded.unread_file(held, has_picture=bool(pictures))
        if drawings.is_formula_object(drawing) or (
            is_one_picture and not unread and _is_formula_picture(drawing, current, words_before)
        ):
            current.runs.append(Formula(self._picture_of(pictures[0]) if pictures else None))
            return
        if unread:
            self.unread.counts[unread] += 1
        for part in () if embedded.is_icon(held) else parts:
            self._read_part(part, drawing, current)

    def leave_out(self, element: Element) -> None:
        """Count the words inside a hidden part of a run, such as a text box."""
        self._reading.hidden_words += sum(
            count_words(it.text or "") for it in element.iterdescendants("{*}t")
        )

    def _read_part(self, part: Element, drawing: Element, current: OpenParagraph) -> None:
        name = local_name(part)
        if name == "txbxContent" and drawings.is_watermark(drawing):
            self._reading.watermarks.append(" ".join(passage.text for passage in self._read_blocks(part)))
        elif name == "txbxContent":
            current.text_boxes.append(part)
        elif name == "textpath":
            texts = self._reading.watermarks if drawings.is_watermark(drawing) else current.drawn_texts
            texts.append(attribute(part, "string") or "")
        elif name == "txBody":
            current.drawn_texts += drawings.drawn_texts(part)
        else:
            if name == "relIds" and (data := self._linked_part(part, "dm")) not in self._diagrams_read:
                self._diagrams_read.add(data)
                current.drawn_texts += drawings.drawn_texts(self._package.optional_xml(data))
            picture = self._picture_of(part)
            picture.description = drawings.alt_text_of(drawing)
            current.pictures.append(picture)
            self._reading.pictures.append(picture)

    def _picture_of(self, element: Element) -> EmbeddedPicture:
        return drawings.picture_of(element, self._path, self.relationships)

    def _linked_part(self, element: Element, name: str) -> str | None:
        link = self.relationships.get(attribute(element, name) or "")
        return link.part if link else None


def _is_formula_picture(drawing: Element, current: OpenParagraph, words_before: str) -> bool:
    if drawings.has_formula_name(drawing):
        return True
    words = "".join(it.text if isinstance(it, Run) else "." for it in current.runs[-_LEAD_IN_RUNS:])
    floats = child(drawing, "anchor") is not None
    return not floats and introduces_formula(words if words.strip() else words_before)
