"""Joins one line to the next, deciding from the document's own words whether a hyphen belongs."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

SOFT_HYPHEN = "\xad"

_WORD = re.compile(r"[^\W\d_]+")
_COMPOUND = re.compile(r"\b(?=([^\W\d_]+-[^\W\d_]+))")
_BROKEN_END = re.compile(r"\b([^\W\d_]+)[-‐]$")
# Words in their own right that are far more often half of another.
_JOINING = {
    "there",
    "where",
    "here",
    "with",
    "more",
    "out",
    "over",
    "under",
    "able",
    "less",
    "the",
    "for",
    "can",
}
_UNSPACED_SCRIPT = re.compile(r"[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")


def space_between(before: str, after: str) -> str:
    """Chinese and Japanese put no spaces between words."""
    return "" if _UNSPACED_SCRIPT.match(before[-1:]) and _UNSPACED_SCRIPT.match(after) else " "


class Spelling:
    """How one document writes its words when they are not broken over a line."""

    def __init__(self, lines: Sequence[str]) -> None:
        text = "\n".join(lines).lower()
        breaks = [halves for pair in pairwise(lines) if (halves := _halves(*pair))]
        self._words = Counter(_WORD.findall(text))
        self._words.subtract(half for halves in breaks for half in halves)
        self._compounds = Counter(_COMPOUND.findall(text))
        # Most word processors never break a word, and then every hyphen is the author's.
        self._breaks_words = any(self._words[head + tail] > 0 for head, tail in breaks)

    def join(self, line: str, following: str) -> tuple[str, str]:
        """What is kept of a line, and what stands between that and `following`."""
        if line.endswith(SOFT_HYPHEN):
            return line[:-1], ""
        if (halves := _halves(line, following)) and self._is_one_word(*halves):
            return line[:-1], ""
        if re.search(r"\S[-‐–—]$", line):
            suspended = line.endswith("-") and re.match(r"(and|or) ", following)
            return line, " " if suspended else ""
        return line, space_between(line, following)

    def _is_one_word(self, head: str, tail: str) -> bool:
        solid, hyphenated = self._words[head + tail], self._compounds[f"{head}-{tail}"]
        if solid > 0 or hyphenated:
            return solid >= hyphenated
        both_words = not {head, tail} & _JOINING and all(
            len(half) > 2 and self._words[half] > 0 for half in (head, tail)
        )
        return self._breaks_words and not both_words and len(head) > 1 and tail not in ("and", "or")


def _halves(line: str, following: str) -> tuple[str, str] | None:
    head, tail = _BROKEN_END.search(line), _WORD.match(following)
    if not head or not tail or (tail[0][0].isupper() and not head[1].isupper()):
        return None
    return head[1].lower(), tail[0].lower()
