"""Finds a quotation in a text, whatever its spacing, hyphenation and case, and despite a few OCR slips."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_SHORTEST_INEXACT = 16
_LEAST_SIMILARITY = 0.9
_SEED = 6
_FEWEST_SEEDS = 8
_ENOUGH_VOTES = 500_000
_PROBES = 8
_PIECE = 1_000_000
_MOST_REMEMBERED = 10_000
_LONGEST_WORD = 40

_RAISED = "⁰¹²³⁴-⁹⁻"
_WORD = rf"[^\W_{_RAISED}\u2e80-\U0010ffff]"  # Scripts with no spaces have no words to keep whole.
_INSIDE = rf"(?<={_WORD})(?={_WORD})|(?<=\d)(?=[.,]\d)|(?<=\d[.,])(?=\d)"
# A prefix or a minus changes what follows; an exponent or a prime, the number before it. A
# footnote's mark after a word changes nothing.
_JOINED_ON_THE_LEFT = re.compile(rf"{_INSIDE}|(?<={_WORD}-)|(?<={_WORD})(?=-)|(?<=[-−.])(?<!\w.)(?=\d)")
_JOINED_ON_THE_RIGHT = re.compile(rf"{_INSIDE}|(?<=[\d{_RAISED}])(?=[{_RAISED}])|(?<=\d)(?=['′’″])")
_SIGN = re.compile(
    rf"(?<![^\d\s])\.(?=\d)|(?<!\w)[-−–](?=\d)|(?<=\d)['′’″]"
    rf"|[<>≤≥=≠±%{_RAISED}¼-¾⅐-⅞]"
)
_SAME_SIGN = str.maketrans("−–′’", "--''")


@dataclass(frozen=True, slots=True)
class Find:
    """`similarity` is 1 when all letters, digits and signs agree; `verbatim`, when all but spacing does."""

    start: int
    end: int
    similarity: float
    verbatim: bool


class _Folding(dict[int, str]):
    """Each letter or digit to one plain lower-case one, and all else to a space, so that offsets hold."""

    def __missing__(self, code: int) -> str:
        plain = unicodedata.normalize("NFKD", chr(code)).lower()[0]
        # Only accents are dropped: a Hangul syllable or a voiced kana is not its first part.
        self[code] = (
            (plain if plain < "\u0900" else chr(code)) if chr(code).isalnum() and plain.isalnum() else " "
        )
        return self[code]


_FOLD = _Folding()


def locate(text: str, quote: str) -> list[Find]:
    """Returns every place where the quotation stands, best first.

    Inexact finds are given only when there is no exact one.
    """
    core = quote.translate(_FOLD)
    wanted = core.replace(" ", "")
    if not wanted:
        return []
    letters, offsets = _letters_of(text)
    opening, closing = quote[: len(core) - len(core.lstrip())], quote[len(core.rstrip()) :]
    compare = lru_cache(_MOST_REMEMBERED)(partial(_compare, _essence(quote), quote.split()))

    def ranked(spans: Iterable[tuple[int, int]]) -> list[Find]:
        finds = set()
        for first, past in spans:
            words = _to_words(text, offsets.item(first), offsets.item(past - 1) + 1)
            start, end = _to_marks(text, *words, opening, closing)
            similarity, verbatim = compare(text[start:end])
            if similarity >= _LEAST_SIMILARITY:
                finds.add(Find(start, end, similarity, verbatim))
        return sorted(finds, key=lambda find: (-find.similarity, not find.verbatim, find.start, find.end))

    finds = ranked((at, at + len(wanted)) for at in _occurrences(letters, wanted))
    if not finds and len(wanted) >= _SHORTEST_INEXACT:
        finds = ranked(_nearly(letters, wanted))
    return [find for find in finds if find.similarity == 1] or finds


def locate_some(text: str, quote: str, window: slice) -> tuple[list[Find], int]:
    """Returns a slice of the finds, and how many there are in all."""
    finds = locate(text, quote)
    return finds[window], len(finds)


def _letters_of(text: str) -> tuple[str, "NDArray[np.uint32]"]:
    """Returns the text's letters and digits, folded, and the offset of each in the text."""
    import numpy as np

    pieces, offsets = [""], [np.empty(0, np.uint32)]
    for start in range(0, len(text), _PIECE):
        codes = np.frombuffer(text[start : start + _PIECE].encode("utf-32-le"), np.uint32)
        table = np.zeros(codes.max() + 1, np.uint32)
        table[codes] = 1
        present = np.flatnonzero(table)
        table[present] = [ord(_FOLD[code]) for code in present.tolist()]
        folded = table[codes]
        kept = np.flatnonzero(folded != ord(" "))
        pieces.append(folded[kept].tobytes().decode("utf-32-le"))
        offsets.append((kept + start).astype(np.uint32))
    return "".join(pieces), np.concatenate(offsets)


def _occurrences(text: str, part: str) -> Iterator[int]:
    at = text.find(part)
    while at >= 0:
        yield at
        at = text.find(part, at + 1)


def _to_words(text: str, start: int, end: int) -> tuple[int, int]:
    """Widens a span to whole words and numbers, so that "5 mm" is not taken from "1.5 mm"."""
    first, last = max(start - _LONGEST_WORD, 0), end + _LONGEST_WORD
    while start > first and _JOINED_ON_THE_LEFT.match(text, start):
        start -= 1
    while end < last and _JOINED_ON_THE_RIGHT.match(text, end):
        end += 1
    return start, end


def _essence(text: str) -> str:
    """Its letters and digits, and the signs that change what a number says."""
    kept = list(text.translate(_FOLD))
    for sign in _SIGN.finditer(text):
        kept[sign.start()] = sign[0].translate(_SAME_SIGN)
    return "".join(kept).replace(" ", "")


def _nearly(letters: str, wanted: str) -> Iterator[tuple[int, int]]:
    """Yields the spans of `letters` that may be close enough to `wanted`, each aligned at both ends."""
    from rapidfuzz.distance import LCSseq

    slack, apart = len(wanted) // 10 + 1, len(wanted) // 2
    least_shared = int(_LEAST_SIMILARITY * len(wanted))
    taken = bytearray(len(letters))
    for guess in _likely_starts(letters, wanted, slack):
        start, end = max(guess, 0), min(guess + len(wanted), len(letters))
        if taken[start]:
            continue
        first, past = max(start - apart, 0), min(start + apart + 1, len(letters))
        taken[first:past] = b"\1" * (past - first)
        # One comparison rules out a place, where aligning it takes dozens.
        if LCSseq.similarity(wanted, letters[max(start - slack, 0) : end + slack], score_cutoff=least_shared):
            yield _align(letters, wanted, start, end, slack)


def _likely_starts(letters: str, wanted: str, slack: int) -> list[int]:
    """Lets short pieces of the quotation vote for where it starts. Returns the places, most votes first."""
    import numpy as np

    step = max(_SEED // 2, len(wanted) // 40)
    seeds = {offset: wanted[offset : offset + _SEED] for offset in range(0, len(wanted) - _SEED + 1, step)}
    counts = {offset: count for offset, seed in seeds.items() if (count := letters.count(seed))}
    votes: list[NDArray[np.int64]] = []
    for offset in sorted(counts, key=counts.__getitem__):
        # The commonest pieces cost the most and tell the least.
        if len(votes) >= _FEWEST_SEEDS and sum(map(len, votes)) + counts[offset] > _ENOUGH_VOTES:
            break
        votes.append(np.fromiter(_occurrences(letters, seeds[offset]), np.int64) - offset)
    if not votes:
        return []
    cast = np.sort(np.concatenate(votes))
    places, exact = np.unique(cast, return_counts=True)
    # A lost or added letter moves the later votes a little.
    near = np.searchsorted(cast, places + slack, "right") - np.searchsorted(cast, places - slack)
    backed = near >= len(votes) // _FEWEST_SEEDS
    starts: list[int] = places[backed][np.argsort(-exact[backed], kind="stable")].tolist()
    return starts


def _align(letters: str, wanted: str, start: int, end: int, slack: int) -> tuple[int, int]:
    """Moves each end of a span, by up to `slack`, to where the span is most like `wanted`."""
    from rapidfuzz.distance import Levenshtein

    ends = range(max(end - slack, start + 1), min(end + slack, len(letters)) + 1)
    end = _peak(ends, lambda at: Levenshtein.normalized_similarity(wanted, letters[start:at]))
    starts = range(max(start - slack, 0), min(start + slack + 1, end))
    return _peak(starts, lambda at: Levenshtein.normalized_similarity(wanted, letters[at:end])), end


def _peak(places: range, score: Callable[[int], float]) -> int:
    """Returns the best place, from coarse to fine: the score falls off steadily on both sides of it."""
    while len(places) > 4 * _PROBES:
        stride = len(places) // _PROBES
        best = places.index(max(places[::stride], key=score))
        places = places[max(best - stride, 0) : best + stride + 1]
    return max(places, key=score)


def _to_marks(text: str, start: int, end: int, opening: str, closing: str) -> tuple[int, int]:
    """Takes in the quotation's opening and closing punctuation, as far as the text has it too."""
    for mark in reversed(opening):
        start -= text[start - 1 : start] == mark
    for mark in closing:
        end += text[end : end + 1] == mark
    return start, end


def _compare(essence: str, words: list[str], found: str) -> tuple[float, bool]:
    """Returns the similarity of some text to a quotation, and whether it is verbatim."""
    from rapidfuzz.distance import Levenshtein

    return Levenshtein.normalized_similarity(essence, _essence(found)), found.split() == words
