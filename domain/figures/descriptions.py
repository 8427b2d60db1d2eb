"""Drafts a figure's description, scores it, and says whether it may pass without a person."""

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
from domain.review.tasks import Doubt, TaskType
from domain.text.normalisation import first_few, normalise

LONGEST_DESCRIPTION = 10_000

# How far each kind of evidence, alone, shows what a figure is.
_CAPTION, _DISCUSSED, _NEARBY, _WORDS = 0.75, 0.6, 0.5, 0.65
_KEPT_FOR_EACH_INVENTION = 0.85
# By whether the figure is critical.
_CONFIDENCE_NEEDED = {False: 0.5, True: 0.7}
_OCR_NEEDED = {False: 0.75, True: 0.8}
_FEWEST_LINES_TO_DOUBT = 3
_PASSAGES_SHOWN = 3
_LONGEST_LIST = 1500

_NUMERAL = re.compile(r"(?<![\w.])\d+[a-z]?(?![\w]|\.\d)", re.IGNORECASE)
_ONLY_NUMERALS = re.compile(r"(?:[A-Z]?\d{1,5}[A-Za-z]?['′″]*(?:[ ,]+|$))+")
_WORD = re.compile(r"[^\W\d_]{4,}")


@dataclass(frozen=True, slots=True)
class Draft:
    """`seen` is the part of `text` that holds wherever the figure appears."""

    text: str
    seen: str
    source: DescriptionSource
    confidence: float
    unsupported: tuple[str, ...] = ()
    """Numerals and words that a model gave, and that are in neither the figure nor the text."""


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


STRUCTURE = Prompt(
    "figure-structure",
    1,
    "You describe one figure from a patent or a technical document for patent professionals. Say only what "
    "can be seen in it. The caption, the passages and the OCR help you to name what you see; the OCR may "
    "have slips. Do not give the figure's number or speak of the document, because the same figure may stand "
    "in others. Leave out whatever you cannot make out, and lower your confidence rather than guess.",
    Structure,
)


def material(lines: Sequence[Line], discussion: Discussion) -> dict[str, object]:
    """What a vision model is given beside the picture."""
    return {
        "caption": discussion.caption,
        "passages": [each.text for each in discussion.passages[: 2 * _PASSAGES_SHOWN]],
        "ocr": [line.text for line in lines[:300]],
    }


def own_words(discussion: Discussion) -> list[str]:
    """What one document says of a figure."""
    passages = (" ".join(each.text.split()) for each in discussion.passages[:_PASSAGES_SHOWN])
    return [*filter(None, [discussion.caption]), *passages]


def extracted(lines: Sequence[Line], discussion: Discussion) -> Draft:
    seen = _inventory(lines)
    evidence = (
        _CAPTION * bool(discussion.caption),
        (_NEARBY if discussion.nearby else _DISCUSSED) * bool(discussion.passages),
        _WORDS * _ocr_confidence(lines),
    )
    said = own_words(discussion)
    caption, passages = said[: bool(discussion.caption)], said[bool(discussion.caption) :]
    heading = "The text near it" if discussion.nearby else "The text says"
    parts = [*caption, seen, f"{heading}: {' … '.join(passages)}" if passages else ""]
    text = "\n".join(filter(None, parts)) or "A picture with no caption, in which nothing was read."
    confidence = round(1 - prod(1 - each for each in evidence), 3)
    return Draft(text, seen, DescriptionSource.EXTRACTED, confidence)


def from_model(structure: Structure, lines: Sequence[Line], document_text: str) -> Draft:
    parts = [" ".join(filter(None, (part.name, part.numeral))) for part in structure.parts]
    said = [
        f"{structure.kind.strip().capitalize()}. {structure.summary}",
        _listed("Parts", parts),
        _listed("Connections", structure.connections),
        _inventory(lines),
    ]
    text = normalise("\n".join(filter(None, said)))[:LONGEST_DESCRIPTION]
    unsupported = _unsupported(structure, " ".join([*(line.text for line in lines), document_text]))
    confidence = round(structure.confidence * _KEPT_FOR_EACH_INVENTION ** len(unsupported), 3)
    return Draft(text, text, DescriptionSource.MODEL, confidence, unsupported)


def written(text: str) -> Draft:
    return Draft(text, text, DescriptionSource.HUMAN, 1.0)


def corrected_lines(read: Sequence[Line], text: str) -> list[Line]:
    """A line that stays, or takes another's place, keeps its box. A new one has the whole picture's."""
    typed = [" ".join(line.split()) for line in text.splitlines() if line.strip()]
    boxes: dict[int, Box] = {}
    matcher = SequenceMatcher(a=[line.text for line in read], b=typed, autojunk=False)
    for _, start, end, typed_start, typed_end in matcher.get_opcodes():
        if end - start == typed_end - typed_start:
            boxes |= {typed_start + at: line.box for at, line in enumerate(read[start:end])}
    return [Line(line, boxes.get(at, Box(0, 0, 1, 1)), 1.0) for at, line in enumerate(typed)]


def doubt(draft: Draft, lines: Sequence[Line], *, critical: bool, review_critical: bool) -> Doubt | None:
    if len(lines) >= _FEWEST_LINES_TO_DOUBT and (sure := _ocr_confidence(lines)) < _OCR_NEEDED[critical]:
        return Doubt(TaskType.VERIFY_OCR, f"OCR is only {sure:.0%} sure of its words. Are they right?")
    if draft.confidence < _CONFIDENCE_NEEDED[critical]:
        invented = first_few(draft.unsupported, 10)
        cause = f" These are in neither the figure nor the text: {invented}." if invented else ""
        question = f"Its description has a confidence of {draft.confidence:.0%}.{cause} What does it show?"
        return Doubt(TaskType.WRITE_DESCRIPTION, question)
    if critical and review_critical:
        return Doubt(TaskType.APPROVE_CANONICALIZATION, "It is a critical figure. Is its description right?")
    return None


def _ocr_confidence(lines: Sequence[Line]) -> float:
    return fmean(line.confidence for line in lines) if lines else 0.0


def _inventory(lines: Sequence[Line]) -> str:
    texts = [line.text for line in lines]
    words = [text for text in texts if not _ONLY_NUMERALS.fullmatch(text)]
    numerals = {each for text in set(texts) - set(words) for each in text.replace(",", " ").split()}
    in_order = sorted(numerals, key=lambda numeral: (int(re.sub(r"\D", "", numeral) or 0), numeral))
    return "\n".join(filter(None, [_listed("Words in it", words), _listed("Numerals in it", in_order, ", ")]))


def _listed(heading: str, items: Sequence[str], between: str = "; ") -> str:
    joined = between.join(dict.fromkeys(item.strip() for item in items if item.strip()))
    if len(joined) > _LONGEST_LIST:
        joined = joined[:_LONGEST_LIST].rpartition(between)[0] + " …"
    return joined and f"{heading}: {joined}"


def _unsupported(structure: Structure, sources: str) -> tuple[str, ...]:
    """Prose may use any words. A numeral, a part's name and writing must each have a source."""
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
