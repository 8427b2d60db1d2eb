"""The rules that keep a corpus, or its designated documents, from outside models."""

from collections.abc import Iterable
from typing import NamedTuple

from domain.text.words import words

QUOTATION_WORDS = 8
"""A query that has this many consecutive words of a passage quotes it."""


class Withheld(NamedTuple):
    """Why material may not go to an outside model."""

    cause: str
    """A clause, such as "this corpus forbids outside models"."""
    waiting_for: str
    """What would let it go. It completes "It waits for"."""


FORBIDDEN = Withheld("this corpus forbids outside models", "outside models to be allowed in this corpus")
UNSCREENED = Withheld(
    "the document has not been searched for legends yet", "the document to be searched for legends"
)


def as_designated(cause: str) -> Withheld:
    """Return the reason for withholding designated material."""
    return Withheld(cause, f"a manager to allow designated material to go to outside models, since {cause}")


SAME_TEXT = as_designated("the document has the same text as a designated one")
SHARED_DESCRIPTION = as_designated("a figure shares its description with a designated document")


def explain(withheld: Withheld | None) -> str | None:
    """Return the reason as a sentence. A search for legends is none, since it runs when it is needed."""
    if withheld is None or withheld is UNSCREENED:
        return None
    return f"It goes to no outside model, since {withheld.cause}."


def quotes_any(query: str, passages: Iterable[str]) -> bool:
    """Return whether the query quotes one of the passages, whatever its case and punctuation."""
    wanted = _runs(query)
    return any(not wanted.isdisjoint(_runs(passage)) for passage in passages)


def _runs(text: str) -> set[tuple[str, ...]]:
    found = words(text.casefold())
    return {tuple(found[at : at + QUOTATION_WORDS]) for at in range(len(found) - QUOTATION_WORDS + 1)}
