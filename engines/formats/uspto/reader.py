"""The walk over a patent's XML that collects its text as it is printed."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from lxml import etree
from lxml.etree import _Element as Element

from domain.documents.content import BlockKind
from domain.errors import BadInput
from domain.text.exponents import ScriptLevel
from engines.formats.formulas.mathml import MathElement, linearize
from engines.formats.reading import Formula, Inline, Passage, Reading, Run, join_runs, split_at_formulas
from engines.formats.tables import table_passages
from engines.formats.uspto.front_page import front_page_rows
from engines.formats.uspto.parsing import parse_patent
from engines.formats.uspto.tables import read_table

MAX_ELEMENT_DEPTH = 100

_MAX_CLAIM_NUMBER_INLINES = 5
_GRANT_TAGS = ("us-patent-grant", "PATDOC")
_TITLE_TAGS = ("invention-title", "B540", "title-of-invention")
_ABSTRACT_TAGS = ("abstract", "SDOAB", "subdoc-abstract")
_SECTION_TAGS = (
    *("description", "us-claim-statement", "claims"),
    *("SDODE", "SDOCL", "subdoc-description", "subdoc-claims"),
)
_PARAGRAPH_TAGS = ("p", "li", "dt", "dd", "claim", "us-claim-statement", "para", "clm", "paragraph")
_CLAUSE_TAGS = ("claim-text", "clmstep", "br")
_PICTURE_TAGS = ("img", "emi", "image", "chemistry", "chem-us", "chemistry-cwu")
_MATH_TAGS = ("maths", "math", "math-cwu", "math-us")
_CUSTOM_CHARACTER_TAGS = ("custom-character", "custom-char")
_SCRIPT_LEVELS = {
    **dict.fromkeys(("sup", "sup2", "sp", "superscript"), ScriptLevel.RAISED),
    **dict.fromkeys(("sub", "sub2", "sb", "subscript"), ScriptLevel.LOWERED),
}
_STARTS_DELETION = {
    **dict.fromkeys(("delete-start", "del-start", "del-s", "deletion-start"), True),
    **dict.fromkeys(("delete-end", "del-end", "del-e", "deletion-end"), False),
}
_SPACE = re.compile(r"[ \t\r\n]+")


def read_patent(path: Path) -> Reading:
    """Return a patent's title, front-page data, abstract, description and claims."""
    root = parse_patent(path)
    _check_depth(root)
    _drop_deletions(root)
    granted = root.tag in _GRANT_TAGS
    passages = [*_read_title(root), *table_passages(front_page_rows(root, granted=granted))]
    for section in root.iterchildren(*_ABSTRACT_TAGS):
        abstract = _Reader(numbered=False).read(section)
        if abstract and abstract[0].kind is not BlockKind.HEADING:
            passages.append(Passage("ABSTRACT", BlockKind.HEADING, 1))
        passages += abstract
    for section in root.iterchildren(*_SECTION_TAGS):
        # A grant's XML numbers its paragraphs too, but the patent does not print them.
        passages += _Reader(numbered=not granted).read(section)
    return Reading(passages)


def _read_title(root: Element) -> Iterator[Passage]:
    if (title := next(root.iter(*_TITLE_TAGS), None)) is not None:
        for passage in _Reader(numbered=False).read(title):
            yield replace(passage, kind=BlockKind.HEADING, level=1)


class _Reader:
    """The reader of one section or table cell. If `numbered`, paragraphs start with their numbers."""

    def __init__(self, *, numbered: bool) -> None:
        self._numbered = numbered
        self._passages: list[Passage] = []
        self._inlines: list[Inline] = []
        self._template = Passage("")
        self._in_claim = False

    def read(self, element: Element) -> list[Passage]:
        self._visit(element, ScriptLevel.BASELINE)
        self._end_passage()
        return self._passages

    def _visit(self, element: Element, level: ScriptLevel) -> None:
        tag = _tag(element)
        if tag in _CLAUSE_TAGS or (self._in_claim and tag in ("para", "li")):
            self._visit_clause(element, level)
        elif tag in _PARAGRAPH_TAGS or tag in ("heading", "h"):
            self._visit_paragraph(element, tag)
        elif tag == "table":
            self._add_blocks(read_table(element, lambda cell: _Reader(numbered=False).read(cell)))
        elif tag in _MATH_TAGS and (formula := _formula_text(element)):
            self._add_blocks([Passage(formula, BlockKind.FORMULA)])
        elif tag in _CUSTOM_CHARACTER_TAGS or element.get("img-content") == "character":
            self._write("\ufffd", level)
        elif tag in _PICTURE_TAGS or tag in _MATH_TAGS:
            self._inlines.append(Formula())
        elif tag in ("o", "overscore") and not len(element):  # A bar negates a signal's name.
            self._write(re.sub(r"\w", "\\g<0>\u0305", element.text or ""), level)
        elif tag in _SCRIPT_LEVELS:
            self._visit_sup_or_sub(element, level, _SCRIPT_LEVELS[tag])
        elif not _is_left_out(element):
            self._visit_contents(element, level)

    def _visit_contents(self, element: Element, level: ScriptLevel) -> None:
        self._write(element.text or "", level)
        for child in element:
            if isinstance(child.tag, str):
                self._visit(child, level)
            self._write(child.tail or "", level)

    def _visit_paragraph(self, element: Element, tag: str) -> None:
        self._end_passage()
        outer, in_claim = self._template, self._in_claim
        number = _paragraph_number(element) if self._numbered and tag in ("p", "li", "paragraph") else None
        if tag in ("heading", "h"):
            depth = element.get("level") or element.get("lvl") or element.get("LVL") or ""
            self._template = Passage("", BlockKind.HEADING, int(depth) if re.fullmatch("[1-6]", depth) else 1)
        else:
            self._template = Passage("", paragraph=number or outer.paragraph)
        self._in_claim = in_claim or tag in ("claim", "clm")
        self._write(f"[{number}] " if number else "", ScriptLevel.BASELINE)
        self._visit_contents(element, ScriptLevel.BASELINE)
        self._end_passage()
        self._template, self._in_claim = outer, in_claim

    def _visit_clause(self, element: Element, level: ScriptLevel) -> None:
        self._end_line()
        self._visit_contents(element, level)
        self._end_line()

    def _add_blocks(self, passages: list[Passage]) -> None:
        """End the current passage, and append a table's or formula's passages with its paragraph number."""
        self._end_passage()
        self._passages += (replace(passage, paragraph=self._template.paragraph) for passage in passages)

    def _visit_sup_or_sub(self, element: Element, outer: ScriptLevel, level: ScriptLevel) -> None:
        if outer is ScriptLevel.BASELINE:
            self._visit_contents(element, level)
            return
        # An exponent's own exponent would otherwise run into it.
        self._write("^(" if level is ScriptLevel.RAISED else "_(", outer)
        self._visit_contents(element, outer)
        self._write(")", outer)

    def _write(self, text: str, level: ScriptLevel) -> None:
        text = _SPACE.sub(" ", text).replace("\xad", "")
        last = self._inlines[-1] if self._inlines else Run("\n")
        if isinstance(last, Run) and last.text.endswith((" ", "\n")):
            text = text.lstrip(" ")
        if text:
            self._inlines.append(Run(text, level))

    def _end_line(self) -> None:
        last = self._inlines[-1] if self._inlines else Run("\n")
        # An older claim's number stands before its first clause, on the same line.
        runs = [it for it in self._inlines[:_MAX_CLAIM_NUMBER_INLINES] if isinstance(it, Run)]
        if last != Run("\n") and not re.fullmatch(r"\d+\. ?", join_runs(runs)):
            self._inlines.append(Run("\n"))

    def _end_passage(self) -> None:
        self._passages += split_at_formulas(self._inlines, self._template)
        self._inlines = []


def _tag(element: Element) -> str:
    name = element.target if isinstance(element, etree._ProcessingInstruction) else str(element.tag)
    return name.rpartition("}")[2].lower()


def _is_left_out(element: Element) -> bool:
    """Tell whether an element is a `number` to skip.

    A paragraph's number is written by `_visit_paragraph`, and a table's is not printed.
    """
    parent = element.getparent()
    return element.tag == "number" and parent is not None and parent.tag in ("paragraph", "table-cwu")


def _paragraph_number(paragraph: Element) -> str | None:
    number = paragraph.get("num") or (paragraph.findtext("number") or "").strip("[] \n")
    return number if re.fullmatch(r"[0-9]{4,6}", number) and int(number) else None


def _formula_text(element: Element) -> str:
    """Return a formula's MathML as text, or "" if it is only a picture."""
    return "\n".join(linearize(_to_math_element(it)) for it in element.iter("{*}math")).strip()


def _to_math_element(element: Element) -> MathElement:
    children = [_to_math_element(child) for child in element.iterchildren("*")]
    return MathElement(_tag(element), dict(element.items()), "".join(element.itertext()), children)


def _check_depth(root: Element) -> None:
    depth = 0
    for event, _ in etree.iterwalk(root, events=("start", "end")):
        depth += 1 if event == "start" else -1
        if depth > MAX_ELEMENT_DEPTH:
            raise BadInput(f"nests elements over {MAX_ELEMENT_DEPTH} deep", "Add the patent as a PDF.")


def _drop_deletions(root: Element) -> None:
    """Remove from the tree the text and formulas that a reissue patent marks as deleted.

    A deletion has a start mark and an end mark, which may be in different paragraphs. Raise `BadInput` if a
    deletion never ends.
    """
    deleting = False
    deleted_formulas: list[Element] = []
    opened_in_deletion: list[bool] = []
    for event, element in etree.iterwalk(root, events=("start", "end", "pi")):
        if event != "end":
            deleting = _STARTS_DELETION.get(_tag(element), deleting)
        if event == "start":
            opened_in_deletion.append(deleting)
            element.text = None if deleting else element.text
            continue
        if (
            event == "end"
            and opened_in_deletion.pop()
            and deleting
            and _tag(element) in _PICTURE_TAGS + _MATH_TAGS
        ):
            deleted_formulas.append(element)
        element.tail = None if deleting else element.tail
    for element in deleted_formulas:
        element.clear(keep_tail=True)
        element.tag = "deleted"
    if deleting:
        raise BadInput("is damaged: a deletion in it never ends", "Add the patent as a PDF.")
