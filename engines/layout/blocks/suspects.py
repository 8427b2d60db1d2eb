"""Makes the last choice among the readings of each suspect word, with the whole document's vocabulary.

What stays uncertain becomes a doubt.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Postfix, Prefix

from domain.documents.content import Doubt
from engines.layout.blocks.body_lines import BodyLine
from engines.proofreading.choice import Slot, Verdict, choose, count_words
from engines.proofreading.vocabulary import Vocabulary

# A word that is this likely to be wrong is a doubt. Outside English, no word list settles the small risks.
_MIN_DOUBT_RISK = 0.1
_MIN_FOREIGN_DOUBT_RISK = 0.18
_MIN_OTHER_READING_PROBABILITY = 0.005
_MAX_OTHER_READINGS = 3

_WORD = re.compile(r"\S+")
# A doubt widens to its word, but Chinese and Japanese have no spaces to end one.
_UNSPACED = r"\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"
_UNSPACED_SCRIPT = re.compile(f"[{_UNSPACED}]")
_WORD_CHARACTER = re.compile(rf"[^\s{_UNSPACED}]")
_UNREADABLE = re.compile("\ufffd+")


class Proof(NamedTuple):
    """A line's text with the chosen readings in it."""

    text: str
    anchors: tuple[tuple[int, int], ...] = ()
    """Where the text falls out of step with the line's: an index in `text`, and the one in the line's."""
    doubts: tuple[Doubt, ...] = ()
    """The doubts, as spans of `text`."""


class Proofreader:
    """A chooser of readings for one document."""

    def __init__(self, blocks: Sequence[Sequence[BodyLine]]) -> None:
        self._vocabulary = Vocabulary()
        if any(line.suspects for lines in blocks for line in lines):
            for lines in blocks:
                count_words([slot for line in lines for _, slot in _slots(line)], self._vocabulary)

    def proofread(self, lines: Sequence[BodyLine]) -> list[Proof]:
        """Return the proof of each line of one of the document's blocks."""
        if not any(line.suspects for line in lines):
            return [Proof(line.text) for line in lines]
        placed = [(n, start, slot) for n, line in enumerate(lines) for start, slot in _slots(line)]
        verdicts: list[list[tuple[int, str, Verdict]]] = [[] for _ in lines]
        for at, verdict in choose([slot for _, _, slot in placed], self._vocabulary).items():
            n, start, slot = placed[at]
            verdicts[n].append((start, slot.text, verdict))
        return [_apply(line.text, each) for line, each in zip(lines, verdicts, strict=True)]


def _slots(line: BodyLine) -> list[tuple[int, Slot]]:
    """Return a line's suspects and its other words, each with its start in the line's text."""
    slots: list[tuple[int, Slot]] = []
    end = 0

    def add_settled(stop: int) -> None:
        slots.extend((it.start(), Slot.settled(it[0])) for it in _WORD.finditer(line.text, end, stop))

    for suspect in line.suspects:
        start, text = suspect.start - line.offset, suspect.candidates[0].text
        # A suspect is not in the text if it was a line number, or is in another cell of a table's row.
        if start >= end and text and line.text.startswith(text, start):
            add_settled(start)
            slots.append((start, Slot(suspect.candidates)))
            end = start + len(text)
    add_settled(len(line.text))
    return [*slots[:-1], *((start, slot._replace(ends_line=True)) for start, slot in slots[-1:])]


def _apply(text: str, verdicts: Sequence[tuple[int, str, Verdict]]) -> Proof:
    """Put the chosen readings into a line's text. Each verdict comes with its word's start and text."""
    proof, copied = "", 0
    anchors: list[tuple[int, int]] = []
    doubts = []
    for start, old, verdict in verdicts:
        proof += text[copied:start]
        copied = start + len(old)
        if verdict.risk >= (_MIN_DOUBT_RISK if verdict.is_english else _MIN_FOREIGN_DOUBT_RISK):
            others = (it for it, share in verdict.readings[1:] if share >= _MIN_OTHER_READING_PROBABILITY)
            doubts.append(Doubt(len(proof), len(proof) + len(verdict.text), tuple(others)))
        # The extra characters of a longer reading share the old one's last place, and so its box.
        anchors += [(len(proof) + n, copied - 1) for n in range(len(old), len(verdict.text))]
        proof += verdict.text
        if len(verdict.text) < len(old):
            anchors.append((len(proof), copied))
    return Proof(proof + text[copied:], tuple(anchors), tuple(doubts))


def whole_word_doubts(text: str, doubts: Sequence[Doubt]) -> Iterator[Doubt]:
    """Yield a block's doubts widened to whole words, with one more for each word that is partly unreadable.

    The doubts on the two halves of a word that was broken over a line become one.
    """
    unreadable = (Doubt(*found.span()) for found in _UNREADABLE.finditer(text))
    last = None
    for doubt in sorted([*doubts, *unreadable]):
        if last and doubt.end <= last.end and not doubt.other_readings:
            continue
        doubt = _widened(text, _narrowed(text, doubt))
        if last and doubt.start < last.end:
            start, end = last.start, max(last.end, doubt.end)
            others = (_respan(text, each, start, end).other_readings for each in (last, doubt))
            doubt = Doubt(start, end, tuple(dict.fromkeys(other for each in others for other in each)))
        elif last:
            yield last
        last = doubt._replace(other_readings=doubt.other_readings[:_MAX_OTHER_READINGS])
    if last:
        yield last


def _narrowed(text: str, doubt: Doubt) -> Doubt:
    """Narrow a doubt in Chinese or Japanese, whose word is a whole line, to where its rival differs."""
    own = text[doubt.start : doubt.end]
    if not doubt.other_readings or not _UNSPACED_SCRIPT.search(own):
        return doubt
    rival = doubt.other_readings[0]
    shortest = min(len(own), len(rival))
    before = min(Prefix.similarity(own, rival), shortest - 1)
    after = min(Postfix.similarity(own, rival), shortest - 1 - before)
    start, end = own[:before], own[len(own) - after :]
    others = (it for it in doubt.other_readings if it.startswith(start) and it.endswith(end))
    return Doubt(
        doubt.start + before, doubt.end - after, tuple(it[before : len(it) - after] for it in others)
    )


def _widened(text: str, doubt: Doubt) -> Doubt:
    start, end = doubt.start, doubt.end
    while start and _WORD_CHARACTER.match(text, start - 1) and _WORD_CHARACTER.match(text, start):
        start -= 1
    while _WORD_CHARACTER.match(text, end) and _WORD_CHARACTER.match(text, end - 1):
        end += 1
    return _respan(text, doubt, start, end)


def _respan(text: str, doubt: Doubt, start: int, end: int) -> Doubt:
    """Return a doubt over a wider span, with its other readings made to fit."""
    before, after = text[start : doubt.start], text[doubt.end : end]
    return Doubt(start, end, tuple(before + it + after for it in doubt.other_readings))
