"""What is found in a sentence. Every finding is a span of it, so nothing in the graph can be invented."""

import re
from dataclasses import dataclass
from enum import StrEnum


class Karaka(StrEnum):
    KARTA = "KARTA"
    KARMA = "KARMA"
    KARANA = "KARANA"
    SAMPRADANA = "SAMPRADANA"
    APADANA = "APADANA"
    ADHIKARANA = "ADHIKARANA"


class Generator(StrEnum):
    LLM = "LLM"
    PARSER = "PARSER"


@dataclass(frozen=True, slots=True)
class Finding:
    """`text` is `sentence[start:end]`."""

    text: str
    start: int
    end: int
    label: str | None = None
    """A role's kāraka, or whatever a further phase tells its findings apart by."""
    lemma: str | None = None
    negated: bool = False
    verb: int | None = None
    """For a role: where its verb starts."""

    @property
    def identity(self) -> tuple[object, ...]:
        """Equal for findings that say the same."""
        return self.start, self.end, self.label, self.negated, self.verb


def places(words: str, sentence: str) -> list[Finding]:
    """Wherever these whole words stand, in any case and spacing."""
    if not any(character.isalnum() for character in words):
        return []
    pattern = r"\s+".join(map(re.escape, words.split()))
    # Chinese and Japanese have no edges to their words.
    found = re.finditer(rf"(?<![A-Za-z0-9À-ɏ]){pattern}(?![A-Za-z0-9À-ɏ])", sentence, re.IGNORECASE)
    return [Finding(each[0], *each.span()) for each in found]
