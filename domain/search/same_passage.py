"""Detects that two documents contain the same passage, as a patent and its earlier publication do."""

import re
from typing import NamedTuple, Self

from domain.text.spans import Span
from domain.text.words import CJK_CHARACTERS

# A publication numbers its paragraphs and its patent does not; and printers differ over punctuation.
_IGNORED = re.compile(r'\[\d{4,5}\]|[.,;:](?=[\s”"]|\Z)|[“”"，。；：、]|(?<=[a-z]{2})-(?=[a-z]{2})')
_UNIFY_PUNCTUATION = str.maketrans("′’‘–−", "'''--")
_WORD_OR_SYMBOL = re.compile(rf"[^\W{CJK_CHARACTERS}]+|\S")
_MIN_PASSAGE_WORDS = 12


class Wording(NamedTuple):
    """The words of a search hit's chunk, for comparing it with a hit in another document.

    `passage` has the words of the paragraphs that match the query, and `before` and `after` have the rest.
    """

    before: tuple[str, ...]
    passage: tuple[str, ...]
    after: tuple[str, ...]

    @classmethod
    def of(cls, text: str, core: Span) -> Self:
        """Split a chunk's words into the paragraphs that overlap `core`, and those before and after them."""
        start = text.rfind("\n\n", 0, core.start) + 1
        end = found if (found := text.find("\n\n", core.end)) >= 0 else len(text)
        return cls(*(_comparable_words(part) for part in (text[:start], text[start:end], text[end:])))

    def is_same_as(self, other: Self) -> bool:
        """Return whether two chunks have the same passage, with the same words before and after it.

        A passage of fewer than `_MIN_PASSAGE_WORDS` never counts. Chunks start and end at different places,
        so the surrounding words are compared only as far as both chunks extend.
        """
        around = (
            *zip(self.before[::-1], other.before[::-1], strict=False),
            *zip(self.after, other.after, strict=False),
        )
        is_long = len(self.passage) >= _MIN_PASSAGE_WORDS
        return is_long and self.passage == other.passage and all(one == twin for one, twin in around)


def _comparable_words(text: str) -> tuple[str, ...]:
    """Split a text into words and symbols, keeping case and signs: mW is not MW, and .5 is not 5."""
    return tuple(_WORD_OR_SYMBOL.findall(_IGNORED.sub(" ", text).translate(_UNIFY_PUNCTUATION)))
