"""The entities, verbs and roles found in a sentence.

Each is a span of the sentence, so that nothing in the knowledge graph can be invented.
"""

import re
from dataclasses import dataclass
from enum import StrEnum


# The role of a participant in an action, in Pāṇini's grammar. In order: agent, object, instrument, recipient,
# source, and place or time. A docstring here would go into the JSON schema sent to the LLM.
class Karaka(StrEnum):
    KARTA = "KARTA"
    KARMA = "KARMA"
    KARANA = "KARANA"
    SAMPRADANA = "SAMPRADANA"
    APADANA = "APADANA"
    ADHIKARANA = "ADHIKARANA"


class Generator(StrEnum):
    """The means by which sentences are analysed: a language model, or a dependency parser."""

    LLM = "LLM"
    PARSER = "PARSER"


@dataclass(frozen=True, slots=True)
class Finding:
    """An entity, a verb or a role that was found in a sentence. `text` is `sentence[start:end]`."""

    text: str
    start: int
    end: int
    label: str | None = None
    """For a role, its `Karaka`, such as agent or instrument. A custom phase may use its own categories."""
    lemma: str | None = None
    negated: bool = False
    verb: int | None = None
    """The offset in the sentence of the verb that a role belongs to. None unless this is a role."""

    @property
    def identity(self) -> tuple[object, ...]:
        """A key that is equal for findings with the same span and meaning."""
        return self.start, self.end, self.label, self.negated, self.verb


def find_occurrences(words: str, sentence: str) -> list[Finding]:
    """Return every occurrence of these whole words in the sentence, ignoring case and spacing."""
    if not any(character.isalnum() for character in words):
        return []
    pattern = r"\s+".join(map(re.escape, words.split()))
    # Word boundaries are checked only in Latin script, since Chinese and Japanese have none.
    found = re.finditer(rf"(?<![A-Za-z0-9À-ɏ]){pattern}(?![A-Za-z0-9À-ɏ])", sentence, re.IGNORECASE)
    return [Finding(each[0], *each.span()) for each in found]
