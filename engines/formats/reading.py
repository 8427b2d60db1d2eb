"""The passages and pictures that a reader returns, and the helpers that readers share to build them."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import NamedTuple

from domain.documents.content import FORMULA_MARK, BlockKind
from domain.documents.notices import Annotation, Notice
from domain.documents.tables import TableShape
from domain.text.exponents import ScriptLevel, format_script
from engines.formats.visibility import mark_redactions

PARAGRAPH_GAP = "\n\n"

_FIGURE_LABEL = re.compile(r"(?:fig(?:ure)?s?|abb(?:ildung)?|illustration|图|図)\.?\s*\d", re.IGNORECASE)
_MAX_CAPTION_CHARS = 400
_MAX_FORMULA_NAME_CHARS = 100
_MAX_LEAD_IN_CHARS = 60
_FORMULA_NAME = re.compile(r"\s*(?:equation|formula|eqn?\.?|math)[\s\d.()-]*(?:\Z|:)", re.IGNORECASE)
_NOTE_MARK = re.compile(r"(?:\^\()?\[?([⁰¹²³⁴-⁹]{1,4}|[*†‡§]{1,3}|[0-9]{1,3}(?=[.)]\s|\]))")
_FORMULA_LEAD_IN = re.compile(
    r"(?:\b(?:formulae?|equations?)(?: \(?[\dIVX]{1,4}[a-z]?\)?)?(?: below| as follows)?"
    r"|\bfollowing (?:expression|relation(?:ship)?|inequality|structure)s?"
    r"|\b(?:given|expressed|calculated|computed|defined|represented|determined) (?:by|as|from)"
    r"|\baccording to|\bsatisf(?:y|ies|ying)"
    r"|[=≤≥]|次式|下式|公式)\s?[:：]?\Z"
)


@dataclass(slots=True, eq=False)
class EmbeddedPicture:
    """A picture that has not been decoded. `load` returns its bytes, or raises `BadInput`."""

    load: Callable[[], bytes]
    caption: str | None = None
    crop: tuple[float, float, float, float] = (0, 0, 0, 0)
    """The fractions of the picture that the document crops off at the left, top, right and bottom."""
    description: str | None = None
    """The alternative text, which is used if there is no caption."""


class Anchor(NamedTuple):
    """A picture's position, in characters from the start of a passage. Offset 0 is before the passage."""

    picture: EmbeddedPicture
    offset: int = 0


@dataclass(frozen=True, slots=True)
class Passage:
    """A paragraph, heading, table, formula or note, as a format's reader returns it.

    `blocks.assemble` turns it into a block of the document's text. It is not the stored span that the rest of
    Leadline calls a passage.
    """

    text: str
    kind: BlockKind = BlockKind.PARAGRAPH
    level: int | None = None
    paragraph: str | None = None
    picture: EmbeddedPicture | None = None
    """The picture of a formula, if the passage is one and the file holds it."""
    gap: str = PARAGRAPH_GAP
    """The white space between the previous passage and this one."""
    anchors: tuple[Anchor, ...] = ()
    shape: TableShape | None = None
    note: str | None = None
    """The number or sign of the footnote that the passage is a part of."""


@dataclass(slots=True)
class Reading:
    """The passages and pictures of one file, in document order, and what it holds besides them."""

    passages: list[Passage] = field(default_factory=list)
    pictures: list[EmbeddedPicture] = field(default_factory=list)
    margins: list[str] = field(default_factory=list)
    """The visible words of headers, footers and banners, which may hold a legend."""
    watermarks: list[str] = field(default_factory=list)
    hidden_words: int = 0
    unread: list[Notice] = field(default_factory=list)
    annotations: list[Annotation] = field(default_factory=list)

    def include(self, other: "Reading") -> None:
        """Take in all but the passages of a file that is shown inside this one. The caller places those."""
        self.pictures += other.pictures
        self.margins += other.margins
        self.hidden_words += other.hidden_words
        self.unread += other.unread
        self.annotations += other.annotations


class Run(NamedTuple):
    """A stretch of text that is all on the baseline, all superscript or all subscript."""

    text: str
    level: ScriptLevel = ScriptLevel.BASELINE


class Formula(NamedTuple):
    """A formula that cannot be read as text, because it is a picture or an embedded object."""

    picture: EmbeddedPicture | None = None


Inline = Run | Formula


def split_at_formulas(inlines: Iterable[Inline], template: Passage) -> list[Passage]:
    """Split one paragraph at each `Formula`, and return passages for the text and the formulas, in order.

    The passages of text take their kind, heading level and paragraph number from `template`.
    """
    passages: list[Passage] = []
    space = ""
    for piece in _alternate_text_and_formulas(inlines, template):
        if words := piece.text.strip():
            space += piece.text[: piece.text.index(words[0])]
            gap = ("\n" if "\n" in space else " " * bool(space)) if passages else template.gap
            passages.append(replace(piece, text=words, gap=gap))
        space = piece.text[len(piece.text.rstrip()) :]
    return passages


def anchor_pictures_before(passages: list[Passage], pictures: Iterable[EmbeddedPicture]) -> list[Passage]:
    """Return the passages, with the pictures positioned just before the first passage.

    `passages` must not be empty.
    """
    first, *rest = passages
    return [replace(first, anchors=(*map(Anchor, pictures), *first.anchors)), *rest]


def _alternate_text_and_formulas(inlines: Iterable[Inline], template: Passage) -> Iterator[Passage]:
    runs: list[Run] = []
    for inline in inlines:
        if isinstance(inline, Run):
            runs.append(inline)
            continue
        yield replace(template, text=join_runs(runs))
        yield Passage(FORMULA_MARK, BlockKind.FORMULA, paragraph=template.paragraph, picture=inline.picture)
        runs = []
    yield replace(template, text=join_runs(runs))


def join_runs(runs: Iterable[Run]) -> str:
    """Join runs into text, writing out superscripts, subscripts and redactions.

    Editors split runs anywhere, so adjacent runs at the same level are merged first, to keep exponents whole.
    """
    groups = groupby((run for run in runs if run.text), key=lambda run: run.level)
    texts = (format_script("".join(run.text for run in group), level) for level, group in groups)
    return mark_redactions("".join(texts))


def typed_note_mark(text: str) -> str | None:
    """Return the number or sign that a footnote's text opens with, such as "2" for "² See below", or None."""
    match = _NOTE_MARK.match(text)
    return unicodedata.normalize("NFKC", match[1]) if match else None


def is_formula_name(description: str) -> bool:
    """Tell whether a picture's name or alternative text calls it a formula, as "Equation 2" does."""
    return _FORMULA_NAME.match(description[:_MAX_FORMULA_NAME_CHARS]) is not None


def introduces_formula(words: str) -> bool:
    """Tell whether the words lead in to a formula, as "a compound of formula (I):" does."""
    words = words.rstrip()
    return not looks_like_caption(words) and _FORMULA_LEAD_IN.search(words[-_MAX_LEAD_IN_CHARS:]) is not None


def looks_like_caption(paragraph: str) -> bool:
    """Tell whether a paragraph is short and starts with a figure label, such as "FIG. 2"."""
    return len(paragraph) <= _MAX_CAPTION_CHARS and _FIGURE_LABEL.match(paragraph.strip()) is not None
