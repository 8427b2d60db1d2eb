"""Whether a picture is decorative, critical or supporting, tried in that order, and by which rule."""

import re
from dataclasses import dataclass
from enum import StrEnum

from domain.documents.content import Box
from domain.figures.images import DiagramType
from domain.figures.ornaments import Ornament
from domain.review.tasks import Doubt, TaskType


class Rule(StrEnum):
    LOGO = "LOGO"
    BARCODE = "BARCODE"
    BORDER = "BORDER"
    REPEATED = "REPEATED"
    TINY = "TINY"
    KEY_WORD = "KEY_WORD"
    TITLE = "TITLE"
    FIRST_PAGE = "FIRST_PAGE"
    LABELLED = "LABELLED"
    DEFAULT = "DEFAULT"
    PERSON = "PERSON"


_KEY_WORD = re.compile(r"\b(systems?|methods?|process(es)?)\b|系统|方法|システム", re.IGNORECASE)
_CALLED_LOGO = re.compile(r"\blogo\b", re.IGNORECASE)
_MARGIN = 0.12
_TINY_ON_PAGE = 0.004
_TINY_PIXELS = 48
_REPEATS = 3


@dataclass(frozen=True, slots=True)
class Traits:
    """`words` are those read in the picture. `copies` counts it and its exact copies in its document."""

    label: str | None = None
    caption: str | None = None
    words: str = ""
    title: str | None = None
    page: int | None = None
    box: Box | None = None
    pixels: tuple[int, int] | None = None
    on_sheet: bool = False
    copies: int = 1
    ornament: Ornament | None = None

    @property
    def in_margin(self) -> bool:
        return self.box is not None and (self.box.y1 < _MARGIN or self.box.y0 > 1 - _MARGIN)

    @property
    def is_tiny(self) -> bool:
        if self.box:
            return (self.box.x1 - self.box.x0) * (self.box.y1 - self.box.y0) < _TINY_ON_PAGE
        return self.pixels is not None and max(self.pixels) <= _TINY_PIXELS


@dataclass(frozen=True, slots=True)
class Verdict:
    type: DiagramType
    rule: Rule
    reason: str
    doubt: Doubt | None = None


def classify(traits: Traits) -> Verdict:
    # What a draughtsman drew or an author numbered is a figure, whatever it looks like.
    is_figure = traits.on_sheet or traits.label is not None
    if not is_figure and (verdict := _decorative(traits)):
        return verdict
    type_, rule, reason = _weight(traits)
    return Verdict(type_, rule, reason, None if is_figure else _doubt(traits, type_))


def _decorative(traits: Traits) -> Verdict | None:
    ornament, called_logo = traits.ornament, bool(_CALLED_LOGO.search(traits.caption or ""))
    if traits.caption and not called_logo:
        return None
    repeated = traits.copies >= _REPEATS
    if ornament and (ornament.sure or called_logo or repeated or traits.in_margin or traits.is_tiny):
        return Verdict(DiagramType.DECORATIVE, Rule(ornament.kind), f"It is a {ornament.kind.lower()}.")
    if repeated and (traits.in_margin or traits.is_tiny):
        reason = f"It stands {traits.copies} times in its document, as a running head or an icon does."
        return Verdict(DiagramType.DECORATIVE, Rule.REPEATED, reason)
    if traits.is_tiny and (traits.in_margin or traits.box is None):
        return Verdict(DiagramType.DECORATIVE, Rule.TINY, "It is no larger than an icon.")
    return None


def _weight(traits: Traits) -> tuple[DiagramType, Rule, str]:
    for where, text in (("Its caption", traits.caption or ""), ("It", traits.words)):
        if word := _KEY_WORD.search(text):
            return DiagramType.CRITICAL, Rule.KEY_WORD, f"{where} has the word “{word[0]}”."
        if traits.title and len(traits.title.split()) > 1 and _plain(traits.title) in _plain(text):
            return DiagramType.CRITICAL, Rule.TITLE, f"{where} has the document's title in it."
    if traits.page == 1:
        return DiagramType.CRITICAL, Rule.FIRST_PAGE, "It is on the first page."
    if traits.label:
        return DiagramType.SUPPORTING, Rule.LABELLED, "It is a numbered figure."
    return DiagramType.SUPPORTING, Rule.DEFAULT, "No other rule applies."


def _doubt(traits: Traits, type_: DiagramType) -> Doubt | None:
    if traits.ornament is None:
        return None
    looks = f"It looks like a {traits.ornament.kind.lower()}"
    if not traits.caption:
        return Doubt(TaskType.MARK_IGNORE, f"{looks}. Should it be left out of the evidence?")
    if traits.ornament.sure or _CALLED_LOGO.search(traits.caption):
        return Doubt(TaskType.CLASSIFY_DIAGRAM, f"{looks}, but it has a caption. Is it {type_}?")
    return None


def _plain(text: str) -> str:
    """Padded, so that only whole words match."""
    return " ".join(["", *re.findall(r"[^\W_]+", text.casefold()), ""])
