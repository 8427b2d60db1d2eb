"""Finds the caption and the passages in which a document's text discusses each of its figures."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from domain.documents.citations import overlapping_spans
from domain.documents.content import Picture
from domain.figures.figure_list import find_figure_list
from domain.figures.labels import find_figure_mentions

MAX_DISCUSSION_PASSAGES = 12
_MAX_PASSAGE_LENGTH = 600
# A patent with one view must not number it (37 CFR 1.84(u)), so its text refers to it in words. The most
# reliable pattern comes first.
_SOLE_FIGURE = (
    re.compile(r"\b[Tt]he\s+(?:(?i:(?:single|sole|only)\s+(?:figure|drawing))|Figure|FIGURE)\b(?!\s+\d)"),
    re.compile(r"\b(?:accompanying|annexed|appended|attached)\s+(?:drawing|figure)\b", re.IGNORECASE),
)


class SentenceSpan(NamedTuple):
    """The span of a sentence, or of several in a row. Sentences of one paragraph have the same `block`."""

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
    """The caption of a figure, and the passages of its document that mention it.

    If no passage mentions it, `passages` is the text near the picture instead, and `nearby` is true.
    """

    caption: str | None = None
    passages: tuple[Quotation, ...] = ()
    nearby: bool = False

    @property
    def wording(self) -> str:
        """The words of all the passages."""
        return " ".join(each.text for each in self.passages)


def find_discussions(
    text: str,
    sentences: Sequence[SentenceSpan],
    pictures: Sequence[Picture],
    most: int | None = MAX_DISCUSSION_PASSAGES,
) -> list[Discussion]:
    """Return a `Discussion` for each picture: its caption, and the passages of the text that mention it.

    Each has at most `most` passages. None means no limit.
    """
    listed = {each.label: each for each in reversed(find_figure_list(text))}
    entries = sorted(listed.values(), key=lambda each: each.start)
    mentions: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for reference in find_figure_mentions(text):
        for label in reference.labels:
            mentions[label].append((len(reference.labels), reference.start))
    # A picture with no offset has no place in the text, and so no surrounding text to fall back on.
    on_sheets = [picture for picture in pictures if picture.offset is None]
    sole = on_sheets[0] if len(on_sheets) == 1 and not on_sheets[0].label else None

    def discussion_of(picture: Picture) -> Discussion:
        label = picture.label or ""
        entry = listed.get(label) or listed.get(_without_letter(label))
        caption = picture.caption or (entry and " ".join(text[entry.start : entry.end].split()))
        # A passage about this figure alone says more than one that lists it among others.
        places = [at for _, at in sorted(mentions.get(label) or mentions.get(_without_letter(label), []))]
        if picture is sole:
            places = [found.start() for wording in _SOLE_FIGURE for found in wording.finditer(text)]
        outside_list = (at for at in places if not any(each.start <= at < each.end for each in entries))
        spans = _without_overlaps((_passage_at(sentences, at) for at in outside_list), most)
        passages = [each for each in _quotations(text, spans) if " ".join(each.text.split()) != caption]
        if passages or picture.offset is None:
            return Discussion(caption, tuple(passages))
        return Discussion(
            caption, tuple(_quotations(text, _text_near(sentences, picture.offset))), nearby=True
        )

    return [discussion_of(picture) for picture in pictures]


def _without_letter(label: str) -> str:
    """Strip a label's final letter, since the text may say FIG. 9 where the sheets have 9A and 9B."""
    return label[:-1] if label[-1:].isalpha() else label


def _passage_at(sentences: Sequence[SentenceSpan], at: int) -> SentenceSpan | None:
    """Return the sentence at an offset, extended over the later sentences of its paragraph.

    It is extended only while it stays within `_MAX_PASSAGE_LENGTH`. Return None if no sentence is near.
    """
    reach = overlapping_spans(sentences, at, at + _MAX_PASSAGE_LENGTH)
    if not reach:
        return None
    first = reach[0]
    fitting = [
        each for each in reach if each.block == first.block and each.end <= first.start + _MAX_PASSAGE_LENGTH
    ]
    return first._replace(end=fitting[-1].end if fitting else first.end)


def _without_overlaps(spans: Iterator[SentenceSpan | None], most: int | None) -> list[SentenceSpan]:
    """Return up to `most` of the spans, skipping any that overlaps an earlier one."""
    kept: list[SentenceSpan] = []
    for span in spans:
        if span and not any(other.start < span.end and span.start < other.end for other in kept):
            kept.append(span)
        if len(kept) == most:
            break
    return kept


def _text_near(sentences: Sequence[SentenceSpan], offset: int) -> list[SentenceSpan]:
    """Return the context of a picture at `offset`: the heading above it, and the sentences just before it.

    If no sentence comes between the heading and the picture, those just after the picture are used instead.
    """
    before = overlapping_spans(sentences, max(offset - 20 * _MAX_PASSAGE_LENGTH, 0), offset)
    heading = next((each for each in reversed(before) if each.is_heading), None)
    since = max(offset - _MAX_PASSAGE_LENGTH, heading.end if heading else 0)
    leading = [each for each in before if each.start >= since]
    if leading:
        near: SentenceSpan | None = leading[0]._replace(end=leading[-1].end)
    else:
        near = _passage_at(sentences, max(offset, heading.end if heading else 0))
    return [span for span in (heading, near) if span]


def _quotations(text: str, spans: Sequence[SentenceSpan]) -> list[Quotation]:
    """Return the text of each span, cut to a limit, since a table row or a claim can be one long sentence."""
    ends = ((span.start, min(span.end, span.start + 2 * _MAX_PASSAGE_LENGTH)) for span in spans)
    return [Quotation(start, end, text[start:end]) for start, end in ends]
