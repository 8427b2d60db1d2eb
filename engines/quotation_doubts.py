"""Matches a quotation with a text in which some words are in doubt, and so may stand for other words.

Outside the doubts, every character must agree. `engines.quotations` chooses the form in which both are
compared, such as letters and digits only.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from string import punctuation

from domain.documents.citations import overlapping_spans
from domain.documents.citations.doubts import DoubtedWord

# A word that no reading gave may stand for a doubt if it is within this many edits of it, or within half of
# its length, and their lengths differ by no more than this.
_MAX_EDITS = 2
# Guessing stops once a match has this many more characters in doubt than not, since noise can say anything.
_MAX_EXCESS_IN_DOUBT = 24
# The number of characters before a doubt by which a quotation is lined up with it.
_ANCHOR_LENGTH = 6


@dataclass(frozen=True, slots=True)
class DoubtedText:
    """A text and its doubts, in order. With `guesses`, a doubt also stands for any word that resembles it."""

    text: str
    doubts: Sequence[DoubtedWord]
    guesses: bool = False

    def occurrences(self, wanted: str) -> Iterator[tuple[int, int]]:
        """Yield each span that has a doubt, and that says `wanted` under some reading of its doubts."""
        done = 0
        for index, doubt in enumerate(self.doubts):
            floor = self.doubts[index - 1].end if index else 0
            before = self.text[max(floor, doubt.start - len(wanted)) : doubt.start]
            for length in _overlaps(before, wanted):
                start = doubt.start - length
                if start >= done and (end := self._follow(wanted, length, index)) and start < end:
                    yield start, end
                    done = end

    def excerpt(self, start: int, end: int, convert: Callable[[str], str]) -> "DoubtedText":
        """Return a span of the text with its doubts, converted piece by piece to the form to compare."""
        text, doubts, done = "", [], start
        for doubt in overlapping_spans(self.doubts, start, end):
            first, past = max(doubt.start, start), min(doubt.end, end)
            text += convert(self.text[done:first])
            own, readings = convert(self.text[first:past]), doubt.other_readings
            if (first, past) != doubt[:2]:  # The span leaves out the word's punctuation.
                readings = tuple(each.strip(punctuation) for each in readings)
            doubts.append(DoubtedWord(len(text), len(text) + len(own), own, tuple(map(convert, readings))))
            text, done = text + own, past
        return DoubtedText(text + convert(self.text[done:end]), doubts, self.guesses)

    def says(self, wanted: str) -> bool:
        """Return whether the whole text says `wanted`, under some reading of its doubts."""
        places, done = {0}, 0
        for doubt in self.doubts:
            places = self._past_doubt(wanted, _past(wanted, places, self.text[done : doubt.start]), doubt)
            done = doubt.end
        return len(wanted) in _past(wanted, places, self.text[done:])

    def _follow(self, wanted: str, at: int, first: int) -> int | None:
        """Return where in the text `wanted` ends, if `wanted[at:]` matches from the doubt `first` on."""
        places, excess = {at}, -at
        for index in range(first, len(self.doubts)):
            doubt = self.doubts[index]
            excess += len(doubt.text)
            if self.guesses and excess > _MAX_EXCESS_IN_DOUBT:
                break
            places = self._past_doubt(wanted, places, doubt)
            limit = self.doubts[index + 1].start if index + 1 < len(self.doubts) else len(self.text)
            after = self.text[doubt.end : min(limit, doubt.end + len(wanted))]
            if rests := [len(wanted) - each for each in places if after.startswith(wanted[each:])]:
                return doubt.end + max(rests)
            if not (places := _past(wanted, places, after)):
                break
            excess -= len(after)
        return None

    def _past_doubt(self, wanted: str, places: set[int], doubt: DoubtedWord) -> set[int]:
        """Return the offsets in `wanted` that are reached from `places` by reading a doubt in every way."""
        from rapidfuzz.distance import Levenshtein

        found = {end for each in (doubt.text, *doubt.other_readings) for end in _past(wanted, places, each)}
        if self.guesses:
            length = len(doubt.text)
            found |= {
                end
                for at in places
                for end in range(at + max(length - _MAX_EDITS, 1), at + length + _MAX_EDITS + 1)
                if end <= len(wanted)
                and Levenshtein.distance(doubt.text, wanted[at:end]) <= max(_MAX_EDITS, length // 2)
            }
        return found


def _past(wanted: str, places: set[int], piece: str) -> set[int]:
    """Return the offset just past `piece` for each of the places in `wanted` at which it stands."""
    return {at + len(piece) for at in places if wanted.startswith(piece, at)}


def _overlaps(before: str, wanted: str) -> Iterator[int]:
    """Yield the lengths, longest first, of the proper prefixes of `wanted` that `before` ends with."""
    anchor, limit = before[-_ANCHOR_LENGTH:], len(wanted) - 1
    while len(anchor) == _ANCHOR_LENGTH and (at := wanted.rfind(anchor, 0, limit)) >= 0:
        if before.endswith(wanted[: at + _ANCHOR_LENGTH]):
            yield at + _ANCHOR_LENGTH
        limit = at + _ANCHOR_LENGTH - 1
    yield from (n for n in reversed(range(min(_ANCHOR_LENGTH, len(wanted)))) if before.endswith(wanted[:n]))
