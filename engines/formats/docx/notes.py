"""The marks of footnotes and endnotes, such as 1 or iv, which Word numbers in order of reference."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from domain.documents.content import BlockKind
from domain.text.exponents import ScriptLevel, format_script
from engines.formats.docx.elements import Element, attribute, child, local_name, parse_int, value
from engines.formats.list_numbers import format_list_number
from engines.formats.reading import Passage, typed_note_mark

_DEFAULT_FORMATS = {"footnote": "decimal", "endnote": "lowerRoman"}


class Notes:
    def __init__(self, body: Element) -> None:
        self.marks: dict[str, dict[str | None, str]] = {kind: {} for kind in _DEFAULT_FORMATS}
        """The mark of each note referred to so far, by kind and then by id."""
        self._sections = sections_of(body)
        self._section = next(self._sections, None)
        self._counts: Counter[str] = Counter()

    def add_reference(self, reference: Element) -> str:
        """Count a reference to a footnote or endnote, and return the note's mark, such as "3" or "iv".

        Return "" if the author typed a custom mark, since that mark is in the text already.
        """
        kind = local_name(reference).removesuffix("Reference")
        mark = ""
        if attribute(reference, "customMarkFollows") not in ("1", "true", "on"):
            settings = child(self._section, f"{kind}Pr")
            number = parse_int(value(settings, "numStart"), 1) + self._counts[kind]
            mark = format_list_number(number, value(settings, "numFmt") or _DEFAULT_FORMATS[kind])
            self._counts[kind] += 1
        self.marks[kind][attribute(reference, "id")] = mark
        return mark

    def end_section(self) -> None:
        self._section = next(self._sections, None)
        for kind in _DEFAULT_FORMATS:
            if value(self._section, f"{kind}Pr", "numRestart") == "eachSect":
                self._counts[kind] = 0


def format_note(mark: str, passages: list[Passage]) -> Iterator[Passage]:
    """Yield a note's passages, with its mark (such as ¹) in front, and its paragraphs as footnote blocks.

    `mark` is "" if the author typed one, which then opens the note's own text.
    """
    first, *rest = passages
    raised = format_script(mark, ScriptLevel.RAISED)
    if first.kind in (BlockKind.FORMULA, BlockKind.TABLE):
        passages = [Passage(raised), *passages] if mark else passages
    else:
        passages = [replace(first, text=f"{raised} {first.text}".lstrip()), *rest]
    note = mark or typed_note_mark(first.text)
    for passage in passages:
        is_prose = passage.kind in (BlockKind.PARAGRAPH, BlockKind.HEADING)
        kind, level = (BlockKind.FOOTNOTE, None) if is_prose else (passage.kind, passage.level)
        yield replace(passage, kind=kind, level=level, note=note)


def sections_of(body: Element) -> Iterator[Element]:
    """Yield the properties of each section, in order."""
    return (it for it in body.iter("{*}sectPr") if not _is_superseded(it))


def _is_superseded(section: Element) -> bool:
    """Tell whether these section properties are the former ones, which a tracked change has replaced."""
    return next(section.iterancestors("{*}sectPrChange"), None) is not None
