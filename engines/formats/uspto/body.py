"""A patent's title, abstract, description and claims, as printed."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from lxml import etree
from lxml.etree import _Element as Element

from domain.documents.content import BlockKind
from domain.errors import BadInput
from domain.text.exponents import Level
from engines.formats.mathml import Math, linear
from engines.formats.reading import Formula, Inline, Passage, Reading, Run, join_runs, passages_of
from engines.formats.tables import WIDEST_SPAN, Grid, Row, table
from engines.formats.uspto.front import facts
from engines.formats.uspto.source import parse

DEEPEST_NESTING = 100

_GRANTS = ("us-patent-grant", "PATDOC")
_TITLES = ("invention-title", "B540", "title-of-invention")
_ABSTRACTS = ("abstract", "SDOAB", "subdoc-abstract")
_SECTIONS = (
    *("description", "us-claim-statement", "claims"),
    *("SDODE", "SDOCL", "subdoc-description", "subdoc-claims"),
)
_PARAGRAPHS = ("p", "li", "dt", "dd", "claim", "us-claim-statement", "para", "clm", "paragraph")
_CLAUSES = ("claim-text", "clmstep", "br")
_PICTURES = ("img", "emi", "image", "chemistry", "chem-us", "chemistry-cwu")
_MATHS = ("maths", "math", "math-cwu", "math-us")
_SIGNS = ("custom-character", "custom-char")
_LEVELS = {
    **dict.fromkeys(("sup", "sup2", "sp", "superscript"), Level.RAISED),
    **dict.fromkeys(("sub", "sub2", "sb", "subscript"), Level.LOWERED),
}
_DELETING = {
    **dict.fromkeys(("delete-start", "del-start", "del-s", "deletion-start"), True),
    **dict.fromkeys(("delete-end", "del-end", "del-e", "deletion-end"), False),
}
_SPACE = re.compile(r"[ \t\r\n]+")


def read_patent(path: Path) -> Reading:
    root = parse(path)
    _check_depth(root)
    _drop_deletions(root)
    granted = root.tag in _GRANTS
    passages = [*_title(root), *table(facts(root, granted=granted))]
    for section in root.iterchildren(*_ABSTRACTS):
        abstract = _Writer(numbered=False).read(section)
        if abstract and abstract[0].kind is not BlockKind.HEADING:
            passages.append(Passage("ABSTRACT", BlockKind.HEADING, 1))
        passages += abstract
    for section in root.iterchildren(*_SECTIONS):
        # A grant's XML numbers its paragraphs too, but the patent does not print them.
        passages += _Writer(numbered=not granted).read(section)
    return Reading(passages)


def _title(root: Element) -> Iterator[Passage]:
    if (title := next(root.iter(*_TITLES), None)) is not None:
        for passage in _Writer(numbered=False).read(title):
            yield replace(passage, kind=BlockKind.HEADING, level=1)


class _Writer:
    def __init__(self, *, numbered: bool) -> None:
        self._numbered = numbered
        self._passages: list[Passage] = []
        self._inlines: list[Inline] = []
        self._like = Passage("")
        self._in_claim = False

    def read(self, element: Element) -> list[Passage]:
        self._visit(element, Level.BASELINE)
        self._end_passage()
        return self._passages

    def _visit(self, element: Element, level: Level) -> None:
        tag = _tag(element)
        if tag in _CLAUSES or (self._in_claim and tag in ("para", "li")):
            self._clause(element, level)
        elif tag in _PARAGRAPHS or tag in ("heading", "h"):
            self._paragraph(element, tag)
        elif tag == "table":
            self._display(_table(element))
        elif tag in _MATHS and (formula := _maths(element)):
            self._display([Passage(formula, BlockKind.FORMULA)])
        elif tag in _SIGNS or element.get("img-content") == "character":
            self._write("\ufffd", level)
        elif tag in _PICTURES or tag in _MATHS:
            self._inlines.append(Formula())
        elif tag in ("o", "overscore") and not len(element):  # A bar negates a signal's name.
            self._write(re.sub(r"\w", "\\g<0>\u0305", element.text or ""), level)
        elif tag in _LEVELS:
            self._shifted(element, level, _LEVELS[tag])
        elif not _is_left_out(element):
            self._contents(element, level)

    def _contents(self, element: Element, level: Level) -> None:
        self._write(element.text or "", level)
        for child in element:
            if isinstance(child.tag, str):
                self._visit(child, level)
            self._write(child.tail or "", level)

    def _paragraph(self, element: Element, tag: str) -> None:
        self._end_passage()
        outer, in_claim = self._like, self._in_claim
        number = _number(element) if self._numbered and tag in ("p", "li", "paragraph") else None
        if tag in ("heading", "h"):
            depth = element.get("level") or element.get("lvl") or element.get("LVL") or ""
            self._like = Passage("", BlockKind.HEADING, int(depth) if re.fullmatch("[1-6]", depth) else 1)
        else:
            self._like = Passage("", paragraph=number or outer.paragraph)
        self._in_claim = in_claim or tag in ("claim", "clm")
        self._write(f"[{number}] " if number else "", Level.BASELINE)
        self._contents(element, Level.BASELINE)
        self._end_passage()
        self._like, self._in_claim = outer, in_claim

    def _clause(self, element: Element, level: Level) -> None:
        self._end_line()
        self._contents(element, level)
        self._end_line()

    def _display(self, passages: list[Passage]) -> None:
        self._end_passage()
        self._passages += (replace(passage, paragraph=self._like.paragraph) for passage in passages)

    def _shifted(self, element: Element, outer: Level, level: Level) -> None:
        if outer is Level.BASELINE:
            self._contents(element, level)
            return
        # An exponent's own exponent would otherwise run into it.
        self._write("^(" if level is Level.RAISED else "_(", outer)
        self._contents(element, outer)
        self._write(")", outer)

    def _write(self, text: str, level: Level) -> None:
        text = _SPACE.sub(" ", text).replace("\xad", "")
        last = self._inlines[-1] if self._inlines else Run("\n")
        if isinstance(last, Run) and last.text.endswith((" ", "\n")):
            text = text.lstrip(" ")
        if text:
            self._inlines.append(Run(text, level))

    def _end_line(self) -> None:
        last = self._inlines[-1] if self._inlines else Run("\n")
        # An older claim's number stands before its first clause, on the same line.
        runs = [it for it in self._inlines[:5] if isinstance(it, Run)]
        if last != Run("\n") and not re.fullmatch(r"\d+\. ?", join_runs(runs)):
            self._inlines.append(Run("\n"))

    def _end_passage(self) -> None:
        self._passages += passages_of(self._inlines, self._like)
        self._inlines = []


def _tag(element: Element) -> str:
    name = element.target if isinstance(element, etree._ProcessingInstruction) else str(element.tag)
    return name.rpartition("}")[2].lower()


def _is_left_out(element: Element) -> bool:
    """An older paragraph's number is written from `_number`, and a table's is not printed."""
    parent = element.getparent()
    return element.tag == "number" and parent is not None and parent.tag in ("paragraph", "table-cwu")


def _number(paragraph: Element) -> str | None:
    number = paragraph.get("num") or (paragraph.findtext("number") or "").strip("[] \n")
    return number if re.fullmatch(r"[0-9]{4,6}", number) and int(number) else None


def _maths(element: Element) -> str:
    """Empty for a formula that is only a picture."""
    return "\n".join(linear(_math(it)) for it in element.iter("{*}math")).strip()


def _math(element: Element) -> Math:
    children = [_math(child) for child in element.iterchildren("*")]
    return Math(_tag(element), dict(element.items()), "".join(element.itertext()), children)


def _table(element: Element) -> list[Passage]:
    rows: list[Row] = []
    for part in element.iterchildren("*"):
        if _tag(part) == "tgroup":
            rows += _rows(part)
        else:
            rows.append([_Writer(numbered=False).read(part)])
    return table(rows, is_data=True)


def _rows(group: Element) -> list[Row]:
    specs = [it.get("colname") for it in group.iterchildren("{*}colspec")]
    columns = {name: place for place, name in enumerate(specs[:WIDEST_SPAN]) if name}
    grid = Grid()
    for row in group.iterfind("*/{*}row"):
        grid.begin_row()
        for entry in row.iterchildren("{*}entry"):
            first = columns.get(entry.get("namest") or entry.get("colname") or "", 0)
            across = columns.get(entry.get("nameend") or "", first) - first + 1
            more = entry.get("morerows", "")
            down = 1 + int(more) if re.fullmatch("[0-9]{1,4}", more) else 1
            grid.add(_Writer(numbered=False).read(entry), column=first, across=across, down=down)
    return grid.rows


def _check_depth(root: Element) -> None:
    depth = 0
    for event, _ in etree.iterwalk(root, events=("start", "end")):
        depth += 1 if event == "start" else -1
        if depth > DEEPEST_NESTING:
            raise BadInput(f"nests elements over {DEEPEST_NESTING} deep", "Add the patent as a PDF.")


def _drop_deletions(root: Element) -> None:
    """A reissue marks where each deletion starts and ends, and these may lie in different paragraphs."""
    deleting = False
    gone: list[Element] = []
    opened: list[bool] = []
    for event, element in etree.iterwalk(root, events=("start", "end", "pi")):
        if event != "end":
            deleting = _DELETING.get(_tag(element), deleting)
        if event == "start":
            opened.append(deleting)
            element.text = None if deleting else element.text
            continue
        if event == "end" and opened.pop() and deleting and _tag(element) in _PICTURES + _MATHS:
            gone.append(element)
        element.tail = None if deleting else element.tail
    for element in gone:
        element.clear(keep_tail=True)
        element.tag = "deleted"
    if deleting:
        raise BadInput("is damaged: a deletion in it never ends", "Add the patent as a PDF.")
