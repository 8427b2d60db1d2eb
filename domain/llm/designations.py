"""The reasons for withholding a corpus, or its designated documents, from outside language models."""

from collections.abc import Iterable
from typing import NamedTuple

from domain.text.words import words

MIN_QUOTATION_WORDS = 8
"""The number of consecutive words that a query must share with a passage to count as quoting it."""


class Withheld(NamedTuple):
    """A reason why material may not be sent to an outside language model."""

    cause: str
    """The reason as a clause, such as "this corpus forbids outside models"."""
    waiting_for: str
    """The event that would release the material, worded to complete "It waits for"."""


FORBIDDEN = Withheld("this corpus forbids outside models", "outside models to be allowed in this corpus")
UNSCREENED = Withheld(
    "the document has not been searched for legends yet", "the document to be searched for legends"
)


def as_designated(cause: str) -> Withheld:
    """Return the reason for withholding material that counts as designated because of `cause`."""
    return Withheld(cause, f"a manager to allow designated material to go to outside models, since {cause}")


SAME_TEXT = as_designated("the document has the same text as a designated one")
SHARED_DESCRIPTION = as_designated("a figure shares its description with a designated document")


def explain_withholding(withheld: Withheld | None) -> str | None:
    """Return the reason for withholding as a sentence for the user, or None if there is none.

    `UNSCREENED` does not count, since the search for legends runs as soon as it is needed.
    """
    if withheld is None or withheld is UNSCREENED:
        return None
    return f"It goes to no outside model, since {withheld.cause}."


def quotes_any(query: str, passages: Iterable[str]) -> bool:
    """Return whether the query quotes one of the passages, whatever its case and punctuation."""
    wanted = _word_ngrams(query)
    return any(not wanted.isdisjoint(_word_ngrams(passage)) for passage in passages)


def _word_ngrams(text: str) -> set[tuple[str, ...]]:
    """Return every sequence of `MIN_QUOTATION_WORDS` consecutive words in the text, in lower case."""
    found = words(text.casefold())
    return {tuple(found[at : at + MIN_QUOTATION_WORDS]) for at in range(len(found) - MIN_QUOTATION_WORDS + 1)}
