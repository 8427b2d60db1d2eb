"""Parses a patent's text in one call: its front-page facts, sections, claims and parts."""

from collections.abc import Sequence
from dataclasses import dataclass

from domain.documents.citations import NamedParts, Paragraph
from domain.documents.kinds import Section
from domain.patents.claims import FoundClaim, find_claims
from domain.patents.front import read_front_page
from domain.patents.limitations import split_claim
from domain.patents.parts import NamedPart, find_parts
from domain.patents.record import Fact, Field
from domain.patents.sections import SPECIFICATION, find_sections
from domain.text.spans import Span


@dataclass(frozen=True, slots=True)
class ParsedPatent:
    """Everything that is parsed from one patent's text. `parts` is keyed by normalised numeral."""

    facts: list[Fact]
    sections: list[Section]
    claims: list[tuple[FoundClaim, list[Span]]]
    """Each claim, with the spans of its limitations."""
    parts: dict[str, NamedPart]
    discrepancies: tuple[str, ...] = ()
    """A sentence for each way in which the record or the claims disagree with the rest of the document."""


def read_patent(text: str, heads: Sequence[tuple[int, str]] = ()) -> ParsedPatent:
    """Parse a patent's text. `heads` are the running heads of its first pages, with their page numbers."""
    facts, claims = read_front_page(text, heads), find_claims(text)
    sections = find_sections(text, facts, claims)
    specification = [Span(each.start, each.end) for each in sections if each.kind in SPECIFICATION]
    split_claims = [(claim, split_claim(text, claim)) for claim in claims]
    return ParsedPatent(facts, sections, split_claims, find_parts(text, specification))


def find_named_parts(patent: ParsedPatent) -> NamedParts:
    """Return the spans of a patent's abstract and claims, which are cited by name."""
    abstract = next(((fact.start, fact.end) for fact in patent.facts if fact.field is Field.ABSTRACT), None)
    claims = tuple(Paragraph(claim.start, claim.end, str(claim.number)) for claim, _ in patent.claims)
    return NamedParts(abstract, claims)
