"""When two phrases of one document name the same entity."""

import re
from typing import NamedTuple

_ARTICLES = re.compile(r"^(?:(?:an?|the|said|this|that|these|those|each|such|its|their)\s+)+")
_NUMBERED = re.compile(r"(?P<name>.*?[^\W\d_])\s+\(?(?P<numeral>[a-z]?\d{1,5}(?:[a-z]|-\d+)?['′″]*)\)?")
# What follows one of these is another thing, as in "the stem of the valve 104".
_JOINS = re.compile(r" (?:of|and|or|to|for|in|on|at|with|about|than) |, ")
_QUANTITY = re.compile(r"^(?:plurality|pair|number|set|series|one|each|both|some|all|at least one) of ")
_PRONOUNS = re.compile("it|itself|they|them|this|that|these|those|one|we|you|i|he|she|each")


class Name(NamedTuple):
    words: str
    """In lower case, without an article or a numeral."""
    numeral: str | None

    @property
    def head(self) -> str:
        """The last word of its first phrase, in the singular."""
        return singular(_JOINS.split(self.words)[0].rpartition(" ")[2])

    @property
    def key(self) -> str:
        """A numeral says which part is meant: "control valve 104" is "the valve 104", not "valve 106"."""
        return f"{self.head} {self.numeral}" if self.numeral else singular(self.words)


def without_article(phrase: str) -> str:
    return _ARTICLES.sub("", " ".join(phrase.casefold().split()))


def name_of(phrase: str) -> Name | None:
    """Of several things, the first. None for a pronoun: what it stands for is not guessed."""
    words = without_article(_QUANTITY.sub("", without_article(phrase)))
    if _PRONOUNS.fullmatch(words) or not words:
        return None
    if numbered := _NUMBERED.fullmatch(_JOINS.split(words)[0]):
        return Name(numbered["name"], numbered["numeral"].upper())
    return Name(words, None)


def singular(words: str) -> str:
    """Only good for comparing: it may not be a word."""
    if words.endswith("ies"):
        return re.sub(r"(?<=\w\w)ies$", "y", words)
    return re.sub(r"(?<=[sx])es$|(?<=[cs]h)es$|(?<=\w\w[^su])s$|(?<=s)e$", "", words)
