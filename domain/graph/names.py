"""Normalises noun phrases, so that a document's mentions of the same thing become one entity."""

import re
from typing import NamedTuple

_ARTICLES = re.compile(r"^(?:(?:an?|the|said|this|that|these|those|each|such|its|their)\s+)+")
_NAME_WITH_NUMERAL = re.compile(
    r"(?P<name>.*?[^\W\d_])\s+\(?(?P<numeral>[a-z]?\d{1,5}(?:[a-z]|-\d+)?['′″]*)\)?"
)
# The words after one of these name another thing, as in "the stem of the valve 104".
_PHRASE_BOUNDARY = re.compile(r" (?:of|and|or|to|for|in|on|at|with|about|than) |, ")
_QUANTITY = re.compile(r"^(?:plurality|pair|number|set|series|one|each|both|some|all|at least one) of ")
_PRONOUNS = re.compile("it|itself|they|them|this|that|these|those|one|we|you|i|he|she|each")


class EntityName(NamedTuple):
    """The normalised name of an entity, and its reference numeral if it has one."""

    words: str
    """The name in lower case, without an article or a numeral."""
    numeral: str | None

    @property
    def head(self) -> str:
        """The head noun: the last word before any preposition or conjunction, in the singular."""
        return singular(_PHRASE_BOUNDARY.split(self.words)[0].rpartition(" ")[2])

    @property
    def key(self) -> str:
        """A key that is equal for all mentions of one entity.

        If the name has a numeral, only that and the head noun count. So "control valve 104" and "the valve
        104" have the same key, and "valve 106" has another.
        """
        return f"{self.head} {self.numeral}" if self.numeral else singular(self.words)


def without_article(phrase: str) -> str:
    """Return the phrase in lower case, without leading determiners such as "the" and "said"."""
    return _ARTICLES.sub("", " ".join(phrase.casefold().split()))


def parse_entity_name(phrase: str) -> EntityName | None:
    """Return the entity name in a noun phrase, or None for a pronoun, whose referent is not guessed.

    A phrase that lists several numbered things gives the first.
    """
    words = without_article(_QUANTITY.sub("", without_article(phrase)))
    if _PRONOUNS.fullmatch(words) or not words:
        return None
    if numbered := _NAME_WITH_NUMERAL.fullmatch(_PHRASE_BOUNDARY.split(words)[0]):
        return EntityName(numbered["name"], numbered["numeral"].upper())
    return EntityName(words, None)


def singular(words: str) -> str:
    """Strip a plural ending, for comparison only: the result may not be a real word."""
    if words.endswith("ies"):
        return re.sub(r"(?<=\w\w)ies$", "y", words)
    return re.sub(r"(?<=[sx])es$|(?<=[cs]h)es$|(?<=\w\w[^su])s$|(?<=s)e$", "", words)
