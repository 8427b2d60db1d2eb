"""What a document's own text says of each of its figures."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from domain.documents.citations import touched
from domain.documents.content import Picture
from domain.figures.figure_list import announced
from domain.figures.labels import references

MOST_PASSAGES = 12
_LONGEST_PASSAGE = 600
# A patent with one view must not number it (37 CFR 1.84(u)), so its text names it in words. Surest first.
_SOLE_FIGURE = (
    re.compile(r"\b[Tt]he\s+(?:(?i:(?:single|sole|only)\s+(?:figure|drawing))|Figure|FIGURE)\b(?!\s+\d)"),
    re.compile(r"\b(?:accompanying|annexed|appended|attached)\s+(?:drawing|figure)\b", re.IGNORECASE),
)


class Span(NamedTuple):
    """A sentence, or a run of them. Those of one paragraph have the same `block`."""

    start: int
    end: int
    block: int
    is_heading: bool = False


class Quotation(NamedTuple):
    start: int
    end: int
    text: str


@dataclass(frozen=True, slots=True)
class Discussion:
    """`passages` name the figure; for one that none names, they are those `nearby`."""

    caption: str | None = None
    passages: tuple[Quotation, ...] = ()
    nearby: bool = False


def discuss(
    text: str, sentences: Sequence[Span], pictures: Sequence[Picture], most: int | None = MOST_PASSAGES
) -> list[Discussion]:
    """Returns what the text says of each picture, in up to `most` passages, or in all if that is None."""
    listed = {each.label: each for each in reversed(announced(text))}
    entries = sorted(listed.values(), key=lambda each: each.start)
    mentions: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for reference in references(text):
        for label in reference.labels:
            mentions[label].append((len(reference.labels), reference.start))
    on_sheets = [picture for picture in pictures if picture.offset is None]  # No text is around them.
    sole = on_sheets[0] if len(on_sheets) == 1 and not on_sheets[0].label else None

    def about(picture: Picture) -> Discussion:
        label = picture.label or ""
        entry = listed.get(label) or listed.get(_whole_of(label))
        caption = picture.caption or (entry and " ".join(text[entry.start : entry.end].split()))
        # A passage about this figure alone says more than one that lists it among others.
        places = [at for _, at in sorted(mentions.get(label) or mentions.get(_whole_of(label), []))]
        if picture is sole:
            places = [found.start() for wording in _SOLE_FIGURE for found in wording.finditer(text)]
        outside_list = (at for at in places if not any(each.start <= at < each.end for each in entries))
        spans = _distinct((_passage(sentences, at) for at in outside_list), most)
        passages = [each for each in _quoted(text, spans) if " ".join(each.text.split()) != caption]
        if passages or picture.offset is None:
            return Discussion(caption, tuple(passages))
        return Discussion(caption, tuple(_quoted(text, _around(sentences, picture.offset))), nearby=True)

    return [about(picture) for picture in pictures]


def _whole_of(label: str) -> str:
    """A text may speak of FIG. 9 where the sheets have 9A and 9B."""
    return label[:-1] if label[-1:].isalpha() else label


def _passage(sentences: Sequence[Span], at: int) -> Span | None:
    """The sentence at an offset, and as many as fit of those that follow it in its paragraph."""
    reach = touched(sentences, at, at + _LONGEST_PASSAGE)
    if not reach:
        return None
    first = reach[0]
    fitting = [
        each for each in reach if each.block == first.block and each.end <= first.start + _LONGEST_PASSAGE
    ]
    return first._replace(end=fitting[-1].end if fitting else first.end)


def _distinct(spans: Iterator[Span | None], most: int | None) -> list[Span]:
    kept: list[Span] = []
    for span in spans:
        if span and not any(other.start < span.end and span.start < other.end for other in kept):
            kept.append(span)
        if len(kept) == most:
            break
    return kept


def _around(sentences: Sequence[Span], offset: int) -> list[Span]:
    """The heading over a place and the sentences that lead up to it, or else those that follow it."""
    before = touched(sentences, max(offset - 20 * _LONGEST_PASSAGE, 0), offset)
    heading = next((each for each in reversed(before) if each.is_heading), None)
    since = max(offset - _LONGEST_PASSAGE, heading.end if heading else 0)
    leading = [each for each in before if each.start >= since]
    if leading:
        near: Span | None = leading[0]._replace(end=leading[-1].end)
    else:
        near = _passage(sentences, max(offset, heading.end if heading else 0))
    return [span for span in (heading, near) if span]


def _quoted(text: str, spans: Sequence[Span]) -> list[Quotation]:
    """A table's row or a claim can be one very long sentence."""
    ends = ((span.start, min(span.end, span.start + 2 * _LONGEST_PASSAGE)) for span in spans)
    return [Quotation(start, end, text[start:end]) for start, end in ends]
