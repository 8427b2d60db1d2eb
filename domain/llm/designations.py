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
    """What must happen before the material may be sent, worded to follow "It waits for"."""


FORBIDDEN = Withheld("this corpus forbids outside models", "outside models to be allowed in this corpus")
UNSCREENED = Withheld(
    "the document has not been searched for legends yet", "the document to be searched for legends"
)


def as_designated(cause: str) -> Withheld:
    """Return the `Withheld` reason for material that must be treated as confidential.

    `cause` is a clause that says why, such as "the document has the same text as a designated one".
    """
    return Withheld(cause, f"a manager to allow designated material to go to outside models, since {cause}")


SAME_TEXT = as_designated("the document has the same text as a designated one")
SHARED_DESCRIPTION = as_designated("a figure shares its description with a designated document")


def explain_withholding(withheld: Withheld | None) -> str | None:
    """Return a sentence that tells the user why material is withheld, or None if it is not.

    `UNSCREENED` also gives None, since it is temporary: a document is searched for legends as soon as that is
    needed.
    """
    if withheld is None or withheld is UNSCREENED:
        return None
    return f"It goes to no outside model, since {withheld.cause}."


def quotes_any(query: str, passages: Iterable[str]) -> bool:
    """Return whether the query shares `MIN_QUOTATION_WORDS` consecutive words with any of the passages.

    Case and punctuation are ignored.
    """
    wanted = _word_ngrams(query)
    return any(not wanted.isdisjoint(_word_ngrams(passage)) for passage in passages)


def _word_ngrams(text: str) -> set[tuple[str, ...]]:
    """Return every sequence of `MIN_QUOTATION_WORDS` consecutive words in the text, in lower case."""
    found = words(text.casefold())
    return {tuple(found[at : at + MIN_QUOTATION_WORDS]) for at in range(len(found) - MIN_QUOTATION_WORDS + 1)}
