"""Checks what a reviewer asks to correct, and turns it into edits of the text as read."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from domain.documents.citations import CiteMap, overlapping_spans
from domain.documents.citations.doubts import DOUBT_MARK
from domain.documents.content import FORMULA_MARK, REDACTION_MARK
from domain.errors import ErrorCode, Refusal
from domain.text.edits import Edit, Edits
from domain.text.normalisation import normalise
from domain.text.spans import Span

MAX_CORRECTION_LENGTH = 200
MAX_CORRECTIONS_AT_ONCE = 100

_PLACEHOLDER = re.compile(f"{re.escape(REDACTION_MARK)}|{re.escape(FORMULA_MARK)}")
_NO_WORDS = "Give the span of some words, or words to insert beside a word."
_BREAK = re.compile("[\n\t]")
_WORD_END = re.compile(r"[,.;:?!)]*(?:\s|\Z)")


class CorrectionRequest(NamedTuple):
    """What a span of the current text should say. None confirms it as it is, and "" deletes it."""

    start: int
    end: int
    text: str | None = None


def requested_edits(text: str, cite_map: CiteMap, requests: Sequence[CorrectionRequest]) -> Edits:
    """Return the edits of the current text that these requests ask for. Refuse an invalid request."""
    if not 0 < len(requests) <= MAX_CORRECTIONS_AT_ONCE:
        raise Refusal(ErrorCode.INVALID, f"Give from 1 to {MAX_CORRECTIONS_AT_ONCE} corrections.")
    ordered = sorted((_checked(text, each) for each in requests), key=lambda each: each[:2])
    if any(one.end > other.start or one[:2] == other[:2] for one, other in pairwise(ordered)):
        raise Refusal(ErrorCode.INVALID, "Two of the corrections overlap.")
    edits = _with_spaces(text, [_as_edit(text, each) for each in ordered])
    result = Edits(
        _joined(text, run, (each for each in edits if run.start <= each.start and each.end <= run.end))
        for run in _touching_runs(_with_doubts(cite_map, each) for each in edits)
    )
    if not result.apply(text).strip():
        raise Refusal(ErrorCode.INVALID, "A correction cannot delete the whole text.")
    return result


def merge_edits(text: str, earlier: Edits, requested: Edits) -> list[Edit]:
    """Return the requested edits of the current `text` as edits of the text as read.

    `earlier` are the corrections that the text already has. One that a request overlaps or touches becomes a
    part of the new edit, so that each place has one correction. An edit is empty if it deletes an insertion.
    """
    undoing = earlier.inverse()
    as_read = undoing.apply(text)
    merged = []
    for run in _touching_runs(Span(each.start, each.end) for each in (*undoing, *requested)):
        if asked := requested.around(*run).edits:
            replaced = undoing.around(*run)
            start = run.start + replaced.shift
            end = run.end + replaced.shift + sum(each.growth for each in replaced)
            merged.append(Edit.of(as_read, start, end, _joined(text, run, asked).after))
    return merged


def _checked(text: str, request: CorrectionRequest) -> CorrectionRequest:
    """Return a request with its words in the text's normal form, or refuse it."""
    start, end, words = request
    if not 0 <= start <= end <= len(text):
        raise Refusal(ErrorCode.INVALID, f"Give a span within the text, which ends at {len(text):,}.")
    if max(end - start, len(words or "")) > MAX_CORRECTION_LENGTH:
        raise Refusal(ErrorCode.INVALID, f"A correction has at most {MAX_CORRECTION_LENGTH} characters.")
    is_insertion = words and start == end and text[max(start - 1, 0) : end + 1].strip()
    if not (text[start:end].strip() or is_insertion or (words == "" and start < end)):
        raise Refusal(ErrorCode.INVALID, _NO_WORDS)
    if words is not None and words != text[start:end]:
        if _BREAK.search(text[start:end]):
            raise Refusal(ErrorCode.INVALID, "A correction must stay within one paragraph, line or cell.")
        if any(unicodedata.category(each) in ("Cc", "Cs", "Zl", "Zp") for each in words):
            raise Refusal(ErrorCode.INVALID, "A correction cannot have a line break or a control character.")
        reach = len(REDACTION_MARK)
        marks = _PLACEHOLDER.finditer(text, max(start - reach, 0), end + reach)
        if mark := next((each for each in marks if each.start() < end and start < each.end()), None):
            raise Refusal(ErrorCode.INVALID, f"{mark[0]} is not a word on the page, and cannot be corrected.")
        # The bars keep a space at either end, which an inserted word needs.
        words = re.sub(" +", " ", normalise(f"|{words}|")[1:-1])
        if own := next((it for it in (DOUBT_MARK, REDACTION_MARK, FORMULA_MARK) if it in words), None):
            raise Refusal(ErrorCode.INVALID, f"{own} is not a word on the page. Leave it out.")
        # A space is neither doubled nor left at the edge of a paragraph.
        words = words if text[start - 1 : start].strip() else words.lstrip()
        words = words if text[end : end + 1].strip() else words.rstrip()
        if start == end and not words:
            raise Refusal(ErrorCode.INVALID, _NO_WORDS)
    return CorrectionRequest(start, end, words)


def _as_edit(text: str, request: CorrectionRequest) -> Edit:
    start, end, words = request
    return Edit.of(text, start, end, text[start:end] if words is None else words)


def _with_spaces(text: str, edits: Sequence[Edit]) -> list[Edit]:
    """Make each deletion of whole words take a space with it, so that none is doubled or left hanging."""
    widened: list[Edit] = []
    for edit, limit in zip(edits, [*(each.start for each in edits[1:]), len(text)], strict=True):
        start, end = edit.start, edit.end
        if not edit.after and edit.before == edit.before.strip() and not text[start - 1 : start].strip():
            has_space_before = text[start - 1 : start] == " " and not (widened and widened[-1].end == start)
            # The space after a full stop is between two sentences, so the one before is taken instead.
            ends_sentence = has_space_before and edit.before.endswith(tuple(".;:?!"))
            if text[end : end + 1] == " " and end < limit and not ends_sentence:
                end += 1
            elif has_space_before and _WORD_END.match(text, end):
                start -= 1
        widened.append(Edit.of(text, start, end, edit.after))
    return widened


def _with_doubts(cite_map: CiteMap, edit: Edit) -> Span:
    """Return an edit's span, with the whole of each doubt that it is in: a doubt is settled as one."""
    doubts = overlapping_spans(cite_map.doubts, edit.start, edit.end)
    return Span(min([edit.start, *(it.start for it in doubts)]), max([edit.end, *(it.end for it in doubts)]))


def _joined(text: str, span: Span, edits: Iterable[Edit]) -> Edit:
    """Return one edit of a span that has the effect of the edits within it."""
    within = Edits(each._replace(start=each.start - span.start) for each in edits)
    return Edit.of(text, *span, within.apply(text[span.start : span.end]))


def _touching_runs(spans: Iterable[Span]) -> list[Span]:
    """Return the spans in order, with those that overlap or touch joined."""
    runs: list[Span] = []
    for span in sorted(spans):
        if runs and span.start <= runs[-1].end:
            runs[-1] = Span(runs[-1].start, max(runs[-1].end, span.end))
        else:
            runs.append(span)
    return runs
