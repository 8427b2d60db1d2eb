"""Drafts a figure's description, gives it a confidence, and decides whether a person must review it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from math import prod
from statistics import fmean

from pydantic import BaseModel, Field

from domain.documents.content import Box, Line
from domain.figures.discussion import Discussion
from domain.figures.images import DescriptionSource
from domain.llm.prompts import Prompt
from domain.review.tasks import ReviewQuestion, TaskType
from domain.text.normalisation import join_first_few, normalise

MAX_DESCRIPTION_LENGTH = 10_000

# The confidence that each kind of evidence gives a description on its own.
_CAPTION_CONFIDENCE = 0.75
_DISCUSSION_CONFIDENCE = 0.6
_NEARBY_TEXT_CONFIDENCE = 0.5
_OCR_TEXT_CONFIDENCE = 0.65
# An LLM's confidence is multiplied by this for each numeral or word that has no source.
_UNSUPPORTED_TERM_FACTOR = 0.85
# Below these, a person must review. The key is whether the figure is critical.
_MIN_DESCRIPTION_CONFIDENCE = {False: 0.5, True: 0.7}
_MIN_OCR_CONFIDENCE = {False: 0.75, True: 0.8}
_MIN_LINES_FOR_OCR_REVIEW = 3
_MAX_QUOTED_PASSAGES = 3
_MAX_LIST_LENGTH = 1500
_MAX_PROMPT_OCR_LINES = 300

_NUMERAL = re.compile(r"(?<![\w.])\d+[a-z]?(?![\w]|\.\d)", re.IGNORECASE)
_ONLY_NUMERALS = re.compile(r"(?:[A-Z]?\d{1,5}[A-Za-z]?['′″]*(?:[ ,]+|$))+")
_WORD = re.compile(r"[^\W\d_]{4,}")


@dataclass(frozen=True, slots=True)
class DescriptionDraft:
    """A description of a figure that has not been stored yet.

    `seen` is the part of `text` that describes the picture itself, and so is true in any document that has
    it.
    """

    text: str
    seen: str
    source: DescriptionSource
    confidence: float
    unsupported: tuple[str, ...] = ()
    """The numerals and words that an LLM gave, but that are in neither the figure nor the text."""


# `Part` and `Structure` are the vision model's reply. A docstring on either would go into its JSON schema.
class Part(BaseModel):
    numeral: str | None = Field(description="Its reference numeral, exactly as drawn; null if it has none.")
    name: str = Field(description="What it is, in the document's own words where it has them.")


class Structure(BaseModel):
    kind: str = Field(description="Such as: block diagram, flowchart, section, schematic, graph, photograph.")
    summary: str = Field(description="What the figure shows, in one to four sentences.", min_length=1)
    parts: list[Part]
    connections: list[str] = Field(description="How parts join or follow each other; one short phrase each.")
    words: list[str] = Field(description="The writing in the figure that matters, exactly as written.")
    confidence: float = Field(description="From 0 to 1: how sure you are of all this.", ge=0, le=1)


STRUCTURE_PROMPT = Prompt(
    "figure-structure",
    1,
    "You describe one figure from a patent or a technical document for patent professionals. Say only what "
    "can be seen in it. The caption, the passages and the OCR help you to name what you see; the OCR may "
    "have slips. Do not give the figure's number or speak of the document, because the same figure may stand "
    "in others. Leave out whatever you cannot make out, and lower your confidence rather than guess.",
    Structure,
)


def description_prompt_input(lines: Sequence[Line], discussion: Discussion) -> dict[str, object]:
    """Return the input that a vision model gets with the picture: its caption, passages and OCR text."""
    return {
        "caption": discussion.caption,
        "passages": [each.text for each in discussion.passages[: 2 * _MAX_QUOTED_PASSAGES]],
        "ocr": [line.text for line in lines[:_MAX_PROMPT_OCR_LINES]],
    }


def caption_and_passages(discussion: Discussion) -> list[str]:
    """Return what one document says about a figure: its caption, then the first few passages."""
    passages = (" ".join(each.text.split()) for each in discussion.passages[:_MAX_QUOTED_PASSAGES])
    return [*filter(None, [discussion.caption]), *passages]


def draft_from_document(lines: Sequence[Line], discussion: Discussion) -> DescriptionDraft:
    """Draft a description without an LLM, from the figure's caption, its OCR text and passages about it."""
    seen = _list_ocr_text(lines)
    evidence = (
        _CAPTION_CONFIDENCE * bool(discussion.caption),
        (_NEARBY_TEXT_CONFIDENCE if discussion.nearby else _DISCUSSION_CONFIDENCE)
        * bool(discussion.passages),
        _OCR_TEXT_CONFIDENCE * _ocr_confidence(lines),
    )
    said = caption_and_passages(discussion)
    caption, passages = said[: bool(discussion.caption)], said[bool(discussion.caption) :]
    heading = "The text near it" if discussion.nearby else "The text says"
    parts = [*caption, seen, f"{heading}: {' … '.join(passages)}" if passages else ""]
    text = "\n".join(filter(None, parts)) or "A picture with no caption, in which nothing was read."
    confidence = round(1 - prod(1 - each for each in evidence), 3)
    return DescriptionDraft(text, seen, DescriptionSource.EXTRACTED, confidence)


def draft_from_llm(structure: Structure, lines: Sequence[Line], document_text: str) -> DescriptionDraft:
    """Draft a description from a vision model's reply.

    The model's confidence is lowered for each numeral or name that it gave that is in neither the figure's
    OCR `lines` nor `document_text`.
    """
    parts = [" ".join(filter(None, (part.name, part.numeral))) for part in structure.parts]
    said = [
        f"{structure.kind.strip().capitalize()}. {structure.summary}",
        _format_list("Parts", parts),
        _format_list("Connections", structure.connections),
        _list_ocr_text(lines),
    ]
    text = normalise("\n".join(filter(None, said)))[:MAX_DESCRIPTION_LENGTH]
    unsupported = _unsupported_terms(structure, " ".join([*(line.text for line in lines), document_text]))
    confidence = round(structure.confidence * _UNSUPPORTED_TERM_FACTOR ** len(unsupported), 3)
    return DescriptionDraft(text, text, DescriptionSource.MODEL, confidence, unsupported)


def draft_from_person(text: str) -> DescriptionDraft:
    """Return a person's own description as a draft, with full confidence."""
    return DescriptionDraft(text, text, DescriptionSource.HUMAN, 1.0)


def corrected_lines(read: Sequence[Line], text: str) -> list[Line]:
    """Return a figure's OCR lines after a person's correction. `text` is all the lines as they typed them.

    A line that is unchanged, or that replaces one line, keeps the original's box. Any other line gets a box
    that covers the whole picture.
    """
    typed = [" ".join(line.split()) for line in text.splitlines() if line.strip()]
    boxes: dict[int, Box] = {}
    matcher = SequenceMatcher(a=[line.text for line in read], b=typed, autojunk=False)
    for _, start, end, typed_start, typed_end in matcher.get_opcodes():
        if end - start == typed_end - typed_start:
            boxes |= {typed_start + at: line.box for at, line in enumerate(read[start:end])}
    return [Line(line, boxes.get(at, Box(0, 0, 1, 1)), 1.0) for at, line in enumerate(typed)]


def question_for_review(
    draft: DescriptionDraft,
    lines: Sequence[Line],
    *,
    critical: bool,
    review_critical: bool,
    may_be_sparse: bool = False,
) -> ReviewQuestion | None:
    """Return the question that a reviewer must answer before a draft is accepted, or None if there is none.

    `review_critical` sends every critical figure to review, however confident its description.
    `may_be_sparse` accepts a draft that only quotes the document, however little it found to quote.
    """
    if (
        len(lines) >= _MIN_LINES_FOR_OCR_REVIEW
        and (confidence := _ocr_confidence(lines)) < _MIN_OCR_CONFIDENCE[critical]
    ):
        return ReviewQuestion(
            TaskType.VERIFY_OCR, f"OCR is only {confidence:.0%} sure of its words. Are they right?"
        )
    is_excused = may_be_sparse and draft.source is DescriptionSource.EXTRACTED
    if draft.confidence < _MIN_DESCRIPTION_CONFIDENCE[critical] and not is_excused:
        invented = join_first_few(draft.unsupported, 10)
        cause = f" These are in neither the figure nor the text: {invented}." if invented else ""
        question = f"Its description has a confidence of {draft.confidence:.0%}.{cause} What does it show?"
        return ReviewQuestion(TaskType.WRITE_DESCRIPTION, question)
    if critical and review_critical:
        return ReviewQuestion(
            TaskType.APPROVE_CANONICALIZATION, "It is a critical figure. Is its description right?"
        )
    return None


def is_sparse(draft: DescriptionDraft) -> bool:
    """Return whether a draft is made from the document, which has next to nothing to say of the figure."""
    return (
        draft.source is DescriptionSource.EXTRACTED and draft.confidence < _MIN_DESCRIPTION_CONFIDENCE[False]
    )


def _ocr_confidence(lines: Sequence[Line]) -> float:
    return fmean(line.confidence for line in lines) if lines else 0.0


def _list_ocr_text(lines: Sequence[Line]) -> str:
    """Return a figure's OCR text as two lines: "Words in it: …" and "Numerals in it: …"."""
    texts = [line.text for line in lines]
    words = [text for text in texts if not _ONLY_NUMERALS.fullmatch(text)]
    numerals = {each for text in set(texts) - set(words) for each in text.replace(",", " ").split()}
    in_order = sorted(numerals, key=lambda numeral: (int(re.sub(r"\D", "", numeral) or 0), numeral))
    return "\n".join(
        filter(None, [_format_list("Words in it", words), _format_list("Numerals in it", in_order, ", ")])
    )


def _format_list(heading: str, items: Sequence[str], between: str = "; ") -> str:
    """Return "heading: items" without repeats, cut to the maximum length, or "" if there are no items."""
    joined = between.join(dict.fromkeys(item.strip() for item in items if item.strip()))
    if len(joined) > _MAX_LIST_LENGTH:
        joined = joined[:_MAX_LIST_LENGTH].rpartition(between)[0] + " …"
    return joined and f"{heading}: {joined}"


def _unsupported_terms(structure: Structure, sources: str) -> tuple[str, ...]:
    """Return the numerals and words in a vision model's reply that do not occur in `sources`.

    Numerals are checked in the summary and connections too. Words are checked only in the names of parts and
    in the writing that the model says it saw, since its own prose may use any words.
    """
    named = [*(part.name for part in structure.parts), *structure.words]
    numbered = [
        *named,
        *(part.numeral or "" for part in structure.parts),
        structure.summary,
        *structure.connections,
    ]
    known_numerals = {numeral.lower() for numeral in _NUMERAL.findall(sources)}
    known_words = {_stem(word) for word in _WORD.findall(sources)}
    numerals = (each for each in _NUMERAL.findall(" ".join(numbered)) if each.lower() not in known_numerals)
    words = (each for each in _WORD.findall(" ".join(named)) if _stem(each) not in known_words)
    return tuple(dict.fromkeys([*numerals, *words]))


def _stem(word: str) -> str:
    return word.casefold().rstrip("es")
