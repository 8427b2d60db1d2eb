"""All that is read out of a patent's text, in one call."""

from collections.abc import Sequence
from dataclasses import dataclass

from domain.documents.kinds import Section
from domain.patents.claims import FoundClaim, find_claims
from domain.patents.front import read_front
from domain.patents.limitations import limitations_of
from domain.patents.parts import Part, parts_in
from domain.patents.record import Fact
from domain.patents.sections import SPECIFICATION, sections_of
from domain.text.spans import Span


@dataclass(frozen=True, slots=True)
class PatentReading:
    facts: list[Fact]
    sections: list[Section]
    claims: list[tuple[FoundClaim, list[Span]]]
    """Each with its limitations."""
    parts: dict[str, Part]


def read_patent(text: str, heads: Sequence[tuple[int, str]] = ()) -> PatentReading:
    facts, claims = read_front(text, heads), find_claims(text)
    sections = sections_of(text, facts, claims)
    described = [Span(each.start, each.end) for each in sections if each.kind in SPECIFICATION]
    limited = [(claim, limitations_of(text, claim)) for claim in claims]
    return PatentReading(facts, sections, limited, parts_in(text, described))
