"""When two documents have the same passage."""

import re
from typing import NamedTuple, Self

from domain.text.spans import Span
from domain.text.words import UNSPACED

# A publication numbers its paragraphs and its patent does not; and printers differ over punctuation.
_NO_MATTER = re.compile(r'\[\d{4,5}\]|[.,;:](?=[\s”"]|\Z)|[“”"，。；：、]|(?<=[a-z]{2})-(?=[a-z]{2})')
_ONE_SHAPE = str.maketrans("′’‘–−", "'''--")
_PIECE = re.compile(rf"[^\W{UNSPACED}]+|\S")
_FEWEST_WORDS = 12


class Wording(NamedTuple):
    """A chunk's words: those of the paragraphs that answer the query, and those around them."""

    before: tuple[str, ...]
    passage: tuple[str, ...]
    after: tuple[str, ...]

    @classmethod
    def of(cls, text: str, core: Span) -> Self:
        start = text.rfind("\n\n", 0, core.start) + 1
        end = found if (found := text.find("\n\n", core.end)) >= 0 else len(text)
        return cls(*(_words(part) for part in (text[:start], text[start:end], text[end:])))

    def is_same_as(self, other: Self) -> bool:
        """Chunks start in different places, so they are compared as far as both go."""
        around = (
            *zip(self.before[::-1], other.before[::-1], strict=False),
            *zip(self.after, other.after, strict=False),
        )
        is_long = len(self.passage) >= _FEWEST_WORDS
        return is_long and self.passage == other.passage and all(one == twin for one, twin in around)


def _words(text: str) -> tuple[str, ...]:
    """With their case and every sign, for mW is not MW, nor .5 the same as 5."""
    return tuple(_PIECE.findall(_NO_MATTER.sub(" ", text).translate(_ONE_SHAPE)))
