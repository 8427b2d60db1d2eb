"""What a reader gathers from a file, and the ways of writing it down that readers share."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import NamedTuple

from domain.documents.content import FORMULA_MARK, BlockKind
from domain.text.exponents import Level, at_level

PARAGRAPH_GAP = "\n\n"

_CAPTION = re.compile(r"(?:fig(?:ure)?s?|abb(?:ildung)?|illustration|图|図)\.?\s*\d", re.IGNORECASE)
_LONGEST_CAPTION = 400
_FORMULA_NAME = re.compile(r"\s*(?:equation|formula|eqn?\.?|math)[\s\d.()-]*(?:\Z|:)", re.IGNORECASE)
_BEFORE_FORMULA = re.compile(
    r"(?:\b(?:formulae?|equations?)(?: \(?[\dIVX]{1,4}[a-z]?\)?)?(?: below| as follows)?"
    r"|\bfollowing (?:expression|relation(?:ship)?|inequality|structure)s?"
    r"|\b(?:given|expressed|calculated|computed|defined|represented|determined) (?:by|as|from)"
    r"|\baccording to|\bsatisf(?:y|ies|ying)"
    r"|[=≤≥]|次式|下式|公式)\s?[:：]?\Z"
)


@dataclass(slots=True, eq=False)
class EmbeddedPicture:
    """A picture that has not been decoded. `load` gives its bytes, or raises `BadInput`."""

    load: Callable[[], bytes]
    caption: str | None = None
    crop: tuple[float, float, float, float] = (0, 0, 0, 0)
    """The fractions that the document hides at the left, top, right and bottom."""
    description: str | None = None
    """Its alternative text, which stands in where it has no caption."""


class Anchor(NamedTuple):
    """Where a picture stands: so many characters into a passage, or at 0 before it."""

    picture: EmbeddedPicture
    at: int = 0


@dataclass(frozen=True, slots=True)
class Passage:
    """A block, before it has its place in the text."""

    text: str
    kind: BlockKind = BlockKind.PARAGRAPH
    level: int | None = None
    paragraph: str | None = None
    picture: EmbeddedPicture | None = None
    """Of a formula."""
    gap: str = PARAGRAPH_GAP
    """The white space before it."""
    anchors: tuple[Anchor, ...] = ()


@dataclass(slots=True)
class Reading:
    passages: list[Passage] = field(default_factory=list)
    pictures: list[EmbeddedPicture] = field(default_factory=list)


class Run(NamedTuple):
    text: str
    level: Level = Level.BASELINE


class Formula(NamedTuple):
    """A formula that is only a picture or an object, with that picture if the file holds it."""

    picture: EmbeddedPicture | None = None


Inline = Run | Formula


def passages_of(inlines: Iterable[Inline], like: Passage) -> list[Passage]:
    """One paragraph, cut around its formulas. Its own words take their kind and number from `like`."""
    passages: list[Passage] = []
    space = ""
    for piece in _pieces(inlines, like):
        if words := piece.text.strip():
            space += piece.text[: piece.text.index(words[0])]
            gap = ("\n" if "\n" in space else " " * bool(space)) if passages else like.gap
            passages.append(replace(piece, text=words, gap=gap))
        space = piece.text[len(piece.text.rstrip()) :]
    return passages


def after_pictures(passages: list[Passage], pictures: Iterable[EmbeddedPicture]) -> list[Passage]:
    """The passages, of which there must be one, with the pictures anchored before them."""
    first, *rest = passages
    return [replace(first, anchors=(*map(Anchor, pictures), *first.anchors)), *rest]


def _pieces(inlines: Iterable[Inline], like: Passage) -> Iterator[Passage]:
    runs: list[Run] = []
    for inline in inlines:
        if isinstance(inline, Run):
            runs.append(inline)
            continue
        yield replace(like, text=join_runs(runs))
        yield Passage(FORMULA_MARK, BlockKind.FORMULA, paragraph=like.paragraph, picture=inline.picture)
        runs = []
    yield replace(like, text=join_runs(runs))


def join_runs(runs: Iterable[Run]) -> str:
    """Editors split text at will, so an exponent is gathered before it is written."""
    groups = groupby((run for run in runs if run.text), key=lambda run: run.level)
    return "".join(at_level("".join(run.text for run in group), level) for level, group in groups)


def is_named_formula(description: str) -> bool:
    return _FORMULA_NAME.match(description[:100]) is not None


def introduces_formula(words: str) -> bool:
    """Whether a picture that comes straight after these words is a formula: "a compound of formula (I):"."""
    words = words.rstrip()
    return not looks_like_caption(words) and _BEFORE_FORMULA.search(words[-60:]) is not None


def looks_like_caption(paragraph: str) -> bool:
    return len(paragraph) <= _LONGEST_CAPTION and _CAPTION.match(paragraph.strip()) is not None
