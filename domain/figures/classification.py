"""Classifies a picture as decorative, critical or supporting, by rules that are tried in that order."""

import re
from dataclasses import dataclass
from enum import StrEnum

from domain.documents.content import Box
from domain.figures.images import DiagramType
from domain.figures.ornaments import Ornament
from domain.review.tasks import ReviewQuestion, TaskType


class Rule(StrEnum):
    """The rule that decided an image's classification. PERSON means that a person chose it."""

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
# As fractions of the page: the height of its top or bottom margin, and the area of an icon.
_MARGIN_HEIGHT = 0.12
_MAX_ICON_AREA = 0.004
_MAX_ICON_PIXELS = 48
_MIN_REPEATED_COPIES = 3


@dataclass(frozen=True, slots=True)
class PictureTraits:
    """The facts about a picture that the classification rules use."""

    label: str | None = None
    caption: str | None = None
    words: str = ""
    """The text that OCR read in the picture."""
    title: str | None = None
    """The title of the picture's document."""
    page: int | None = None
    box: Box | None = None
    pixels: tuple[int, int] | None = None
    on_sheet: bool = False
    """Whether the picture is on a drawing sheet."""
    copies: int = 1
    """The number of exact copies of the picture in its document, including itself."""
    ornament: Ornament | None = None

    @property
    def in_margin(self) -> bool:
        return self.box is not None and (self.box.y1 < _MARGIN_HEIGHT or self.box.y0 > 1 - _MARGIN_HEIGHT)

    @property
    def is_tiny(self) -> bool:
        if self.box:
            return (self.box.x1 - self.box.x0) * (self.box.y1 - self.box.y0) < _MAX_ICON_AREA
        return self.pixels is not None and max(self.pixels) <= _MAX_ICON_PIXELS


@dataclass(frozen=True, slots=True)
class Classification:
    """A picture's classification, the rule and the reason for it, and any question for a reviewer."""

    type: DiagramType
    rule: Rule
    reason: str
    doubt: ReviewQuestion | None = None


def classify(traits: PictureTraits) -> Classification:
    """Classify a picture as decorative, critical or supporting."""
    # A picture on a drawing sheet, or with a label, is never decorative, whatever it looks like.
    is_figure = traits.on_sheet or traits.label is not None
    if not is_figure and (verdict := _classify_as_decorative(traits)):
        return verdict
    type_, rule, reason = _critical_or_supporting(traits)
    return Classification(type_, rule, reason, None if is_figure else _question_for_review(traits, type_))


def _classify_as_decorative(traits: PictureTraits) -> Classification | None:
    """Return a DECORATIVE classification if one of the rules for it applies, or else None."""
    ornament, called_logo = traits.ornament, bool(_CALLED_LOGO.search(traits.caption or ""))
    if traits.caption and not called_logo:
        return None
    repeated = traits.copies >= _MIN_REPEATED_COPIES
    if ornament and (ornament.sure or called_logo or repeated or traits.in_margin or traits.is_tiny):
        return Classification(
            DiagramType.DECORATIVE, Rule(ornament.kind), f"It is a {ornament.kind.lower()}."
        )
    if repeated and (traits.in_margin or traits.is_tiny):
        reason = f"It appears {traits.copies} times in its document, as a running head or an icon does."
        return Classification(DiagramType.DECORATIVE, Rule.REPEATED, reason)
    if traits.is_tiny and (traits.in_margin or traits.box is None):
        return Classification(DiagramType.DECORATIVE, Rule.TINY, "It is no larger than an icon.")
    return None


def _critical_or_supporting(traits: PictureTraits) -> tuple[DiagramType, Rule, str]:
    """Return CRITICAL or SUPPORTING for a picture that is not decorative, with the rule and the reason."""
    for where, text in (("Its caption", traits.caption or ""), ("It", traits.words)):
        if word := _KEY_WORD.search(text):
            return DiagramType.CRITICAL, Rule.KEY_WORD, f"{where} has the word “{word[0]}”."
        if (
            traits.title
            and len(traits.title.split()) > 1
            and _padded_words(traits.title) in _padded_words(text)
        ):
            return DiagramType.CRITICAL, Rule.TITLE, f"{where} has the document's title in it."
    if traits.page == 1:
        return DiagramType.CRITICAL, Rule.FIRST_PAGE, "It is on the first page."
    if traits.label:
        return DiagramType.SUPPORTING, Rule.LABELLED, "It is a numbered figure."
    return DiagramType.SUPPORTING, Rule.DEFAULT, "No other rule applies."


def _question_for_review(traits: PictureTraits, type_: DiagramType) -> ReviewQuestion | None:
    """Return a question for a reviewer if a picture looks like an ornament but was not classified as one."""
    if traits.ornament is None:
        return None
    looks = f"It looks like a {traits.ornament.kind.lower()}"
    if not traits.caption:
        return ReviewQuestion(TaskType.MARK_IGNORE, f"{looks}. Should it be left out of the evidence?")
    if traits.ornament.sure or _CALLED_LOGO.search(traits.caption):
        return ReviewQuestion(TaskType.CLASSIFY_DIAGRAM, f"{looks}, but it has a caption. Is it {type_}?")
    return None


def _padded_words(text: str) -> str:
    """Return the text's words in lower case, joined by spaces and with a space at each end.

    A substring test between two such strings matches only whole words.
    """
    return " ".join(["", *re.findall(r"[^\W_]+", text.casefold()), ""])
