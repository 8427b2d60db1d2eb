"""Finds a text's own list of its figures, such as a patent's brief description of the drawings."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise
from typing import NamedTuple

from domain.documents.content import Picture
from domain.figures.label_assignment import assign_labels, expected_labels, missing_labels
from domain.figures.label_evidence import FigureNumerals
from domain.figures.labels import FigureMention, find_figure_mentions, is_part_of, split_label


class ListedFigure(NamedTuple):
    """One entry in a document's list of figures. `text[start:end]` is the clause that describes it."""

    label: str
    start: int
    end: int


_HEADING = re.compile(
    r"(?:DESCRIPTION|EXPLANATION)S?\s{1,3}OF\s[A-Z\s]{0,40}?(?:DRAWING|FIGURE)"
    r"|(?im:^[^\n.]{0,30}(?:description|explanation|list|table)s? of [a-z ]{0,40}?(?:drawing|figure)"
    r"[a-z/() ]{0,16}[.:]?$|^\W{0,3}(?:the )?(?:drawings|figures)\W{0,3}$)"
    r"|附\s?图\s?说\s?明|圖式簡單說明|図面の簡単な説明|도면의 간단한 설명"
    r"|(?i:Kurzbeschreibung der (?:Zeich|Fig))"
)
_LEAD_IN = re.compile(
    r"(?i:(?:accompany|annex|append|attach|follow)\w{2,3}\s{1,3}(?:[\w.-]{1,12}\s){0,3}(?:drawing|figure)"
    r"|\b(?:in|to|of)\s{1,3}(?:the|said|these)\s{1,3}drawings?\b|\b(?:my|our)\s{1,3}new\s{1,3}design)"
    r"|(?m:^DESCRIPTION$)"
)
_NEXT_HEADING = re.compile(
    r"DETAILED\s|DESCRIPTION\s{1,3}OF|BEST\s{1,3}MODE|具体实施方式|実施するための|符号の説明"
    r"|(?m:^(?:Detailed [Dd]escription|Description of|Best [Mm]ode)[^\n.]{0,80}$)"
)
_CLAUSE_START = re.compile(
    r"(?:^|[\n.;:；。：\]】—]|(?P<weak>,|\band|\bwhich|\bwherein|\bdrawings?|\b\d{2,4}))[\s,\[【［-]{0,6}\Z"
)
_VERB = re.compile(
    r"[\s,’']{0,4}(?:inclusive,?\s)?(?:\([^()]{1,30}\)\s)?"
    r"(?:of the drawings?\s{1,3})?(?:[a-z]{3,20}ly\s|each\s|together\s)?"
    r"(?:is|are|an?|show|illustrat|depict|represent|compris|provid|present|being)(?:s|es?)?\b"
)
_PREPOSITION = re.compile(
    r"(?i:\b(?:of|in|to|on|at|by|from|with|see|as|for|than|that|like|or|between|through|and)|[(,])\s{0,3}\Z"
)
_BACK_REFERENCE = re.compile(r"\s?[).;。；]|\sof\s(?!the\s)")
_CONJUNCTION = re.compile(r"[\s,、，]{0,3}(?:and|&|[和与與及]|および|及び)?\s{0,3}")
_CLAUSE_TAIL = re.compile(r"(?:[\s,;；，\[【［]|\band\b|[\[【]? ?\b\d{4} ?[\]】])*\Z")
_SENTENCE_END = re.compile(r"(?<!\b[Ff][Ii][Gg])(?<!\b[Ff][Ii][Gg][Ss])\.(?=\s+[A-Z\[]|\s*\Z)|。")
_PARAGRAPH_END = re.compile(r"(?<=[.;。；])\n\n|(?<=\band)\n\n")
# In characters: from a lead-in or a heading to the first entry, within one entry, and between two.
_MAX_LEAD_IN_DISTANCE = 700
_MAX_HEADING_DISTANCE = 2500
_MAX_CLAUSE_LENGTH = 1500
_MAX_ENTRY_GAP = 4000
# The most that the figure numbers of consecutive entries may differ. A larger step is an OCR error.
_MAX_NUMBER_STEP = 8
_MAX_CANDIDATE_LISTS = 8


def find_figure_list(text: str) -> list[ListedFigure]:
    """Return the entries of the text's own list of figures, in order, or an empty list if it has none."""
    entries = list(_possible_entries(text))
    lists = (_list_from(text, entries, first) for first in _first_entries(text, entries))
    listed = max(lists, key=len, default=[])
    found: dict[str, ListedFigure] = {}
    for position, entry in enumerate(listed):
        end = _clause_end(text, entry, listed[position + 1 : position + 28])
        for label in entry.labels:
            # The first entry wins: in "FIGS. 4A and 4B show a valve. FIG. 4B shows it shut", it names both.
            if label not in found:
                found[label] = ListedFigure(label, entry.start, end)
    return list(found.values())


def announced_labels(text: str) -> list[str]:
    """Return the labels that the drawing sheets may be expected to have.

    Those are the labels in the text's list of figures, those that it mentions elsewhere, and the numbers that
    both skip. Mentions that are far beyond the others are of another document's figures, or are misread.
    """
    listed = [each.label for each in find_figure_list(text)]
    mentioned = [label for each in find_figure_mentions(text) for label in each.labels]
    return expected_labels(listed, mentioned)


def correct_labels(
    pictures: list[Picture], on_sheets: list[bool], text: str
) -> tuple[list[Picture], list[str], list[str]]:
    """Correct the figure labels that OCR read on drawing sheets, using the figures that the text names.

    Return three lists: all the pictures with their final labels, the labels in the text's list of figures,
    and the labels that no picture has, although the text lists them or the sheets skip them.
    """
    listed = [each.label for each in find_figure_list(text)]
    drawn = [at for at, on_sheet in enumerate(on_sheets) if on_sheet]
    mentioned = {label for each in find_figure_mentions(text) for label in each.labels} if drawn else set()
    assigned = assign_labels(
        [pictures[at] for at in drawn], listed, mentioned, FigureNumerals(text if drawn else "")
    )
    corrected = dict(zip(drawn, assigned.labels, strict=True))
    named = [replace(each, label=corrected.get(at, each.label)) for at, each in enumerate(pictures)]
    found = {each.label for each in named}
    # Other mentions may be of another document's figures, but not those that the sheets' own numbers skip.
    last = max((split_label(label).number for label in assigned.labels if label), default=0)
    skipped = sorted((each for each in mentioned if each.isdecimal() and 0 < int(each) < last), key=int)
    missing = dict.fromkeys([*assigned.missing, *missing_labels(skipped, assigned.labels)])
    return named, listed, [label for label in missing if label not in found]


def _possible_entries(text: str) -> Iterator[FigureMention]:
    """Yield the figure mentions that start a clause, as each entry of a list of figures does."""
    for mention in _merge_joined_mentions(text, find_figure_mentions(text)):
        opening = _CLAUSE_START.search(text, max(mention.start - 20, 0), mention.start)
        if not opening:
            # OCR often loses the mark between two entries, but a figure that is a verb's subject starts one.
            is_object = _PREPOSITION.search(text, max(mention.start - 20, 0), mention.start)
            if not is_object and _VERB.match(text, mention.end):
                yield mention
            continue
        if _BACK_REFERENCE.match(text, mention.end) and not opening[0].endswith("\n\n"):
            continue
        # A single line break does not prove that a clause starts, since it may fall anywhere in a sentence.
        is_sure = "\n\n" in opening[0] or not (opening["weak"] or opening[0].strip(" ") == "\n")
        if is_sure or _VERB.match(text, mention.end) or not text[mention.start].isascii():
            yield mention


def _merge_joined_mentions(text: str, mentions: Sequence[FigureMention]) -> Iterator[FigureMention]:
    """Yield the mentions, merging those that start a clause together, as in "FIG. 4A and FIG. 4B"."""
    run: list[FigureMention] = []
    for mention, following in pairwise([*mentions, None]):
        assert mention
        run.append(mention)
        joint = _CONJUNCTION.fullmatch(text, mention.end, following.start) if following else None
        opens = _CLAUSE_START.search(text, max(run[0].start - 20, 0), run[0].start)
        if not (joint and joint[0].strip() and opens):
            yield FigureMention(run[0].start, mention.end, tuple(x for each in run for x in each.labels))
            run = []


def _first_entries(text: str, entries: Sequence[FigureMention]) -> Iterator[int]:
    """Yield the indexes of the entries at which the list of figures may start.

    These are the first entry under each heading such as "Brief Description of the Drawings". If there is no
    such entry, it is the first one for figure 1 near words such as "the accompanying drawings".
    """
    starts = [entry.start for entry in entries]
    headings = islice(_HEADING.finditer(text), _MAX_CANDIDATE_LISTS)
    under = [(bisect(starts, heading.start()), heading.end()) for heading in headings]
    headed = [n for n, end in under if n < len(starts) and starts[n] - end < _MAX_HEADING_DISTANCE]
    yield from headed
    if not headed:
        led = (n for n, entry in enumerate(entries) if _has_lead_in(text, entry))
        yield from islice(led, 1)


def _has_lead_in(text: str, entry: FigureMention) -> bool:
    """Return whether an entry describes figure 1, near words such as "the accompanying drawings"."""
    if split_label(entry.labels[0]).number != 1 or not _VERB.match(text, entry.end):
        return False
    return bool(_LEAD_IN.search(text, max(entry.start - _MAX_LEAD_IN_DISTANCE, 0), entry.end + 200))


def _list_from(text: str, entries: Sequence[FigureMention], first: int) -> list[FigureMention]:
    """Return the list of figures that starts at `entries[first]`.

    It ends at the next section's heading, at a long gap, or where its first figure comes up again. An entry
    that only repeats figures, or whose number is far from the previous one, is skipped.
    """
    listed = [entries[first]]
    seen = set(listed[0].labels)
    for entry in islice(entries, first + 1, None):
        last = listed[-1]
        if entry.start - last.end > _MAX_ENTRY_GAP or _NEXT_HEADING.search(text, last.end, entry.start):
            break
        step = split_label(entry.labels[0]).number - split_label(last.labels[-1]).number
        is_new = not seen.issuperset(entry.labels)
        if is_new and abs(step) <= _MAX_NUMBER_STEP:
            listed.append(entry)
            seen.update(entry.labels)
        elif not is_new and step < 0 and entry.labels[0] == listed[0].labels[0]:
            break
    return listed


def _clause_end(text: str, entry: FigureMention, later: Sequence[FigureMention]) -> int:
    """Return the offset at which the description of a listed figure ends.

    It never runs into the next figure's entry in `later`. Entries for the figure's own subfigures, such as 4A
    for figure 4, count as part of its description.
    """
    others = (e for e in later if not is_part_of(e.labels[0], entry.labels[-1]))
    following = next(others, None)
    end = min(following.start if following else len(text), entry.start + _MAX_CLAUSE_LENGTH)
    stops = [_NEXT_HEADING, _PARAGRAPH_END]
    if not following or end < following.start:
        stops.append(_SENTENCE_END)
    for stop in stops:
        if found := stop.search(text, entry.end, end):
            end = found.end() if stop is _SENTENCE_END else found.start()
    tail = _CLAUSE_TAIL.search(text, max(end - 24, entry.end), end)
    return tail.start() if tail else end
