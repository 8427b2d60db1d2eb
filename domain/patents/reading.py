"""Parses a patent's text in one call: its front-page facts, sections, claims and parts."""

import re
from dataclasses import dataclass

from domain.documents.citations import NamedParts, Paragraph
from domain.documents.content import REDACTION_MARK
from domain.documents.kinds import RunningHeads, Section
from domain.patents.claims import FoundClaim, check_claims, find_claims
from domain.patents.front import read_front_page, weigh_patent_cues
from domain.patents.limitations import split_claim
from domain.patents.parts import NamedPart, find_parts
from domain.patents.record import Fact, Field
from domain.patents.sections import SPECIFICATION, find_sections
from domain.text.spans import Span

_FRONT_PAGE_CHARS = 3000
_INVENTOR_LINE = re.compile(r"nventor|[(\[]7[256][)\]]")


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


def read_patent(text: str, heads: RunningHeads = ()) -> ParsedPatent:
    """Parse a patent's text. `heads` are the running heads of its first pages, with their page numbers."""
    (facts, disputed), claims = read_front_page(text, heads), find_claims(text)
    sections = find_sections(text, facts, claims)
    specification = [Span(each.start, each.end) for each in sections if each.kind in SPECIFICATION]
    split_claims = [(claim, split_claim(text, claim)) for claim in claims]
    discrepancies = (*_find_missing(text, heads, facts, claims), *disputed, *check_claims(text, claims))
    return ParsedPatent(facts, sections, split_claims, find_parts(text, specification), discrepancies)


def _find_missing(text: str, heads: RunningHeads, facts: list[Fact], claims: list[FoundClaim]) -> list[str]:
    """Return a sentence for each part of a patent that was not found. A listing of claims needs none."""
    values = {each.field: each.value for each in facts}
    # An inventor may ask not to be named, which leaves only the applicant.
    front = text[:_FRONT_PAGE_CHARS]
    is_unnamed = "Applicant" in front and not _INVENTOR_LINE.search(front)
    found = {
        "The patent's number was not found.": Field.NUMBER in values,
        "The title was not found.": Field.TITLE in values,
        "The date was not found.": Field.PUBLICATION_DATE in values or not heads,
        "No inventor was found.": Field.INVENTOR in values or is_unnamed or not heads,
        "Part of the title is illegible.": REDACTION_MARK not in values.get(Field.TITLE, ""),
        "No claims were found.": bool(claims) or not heads,
    }
    missing = [sentence for sentence, is_found in found.items() if not is_found]
    return missing if missing and (heads or weigh_patent_cues(text) > 1) else []


def find_named_parts(patent: ParsedPatent) -> NamedParts:
    """Return the spans of a patent's abstract and claims, which are cited by name."""
    abstract = next(((fact.start, fact.end) for fact in patent.facts if fact.field is Field.ABSTRACT), None)
    claims = tuple(Paragraph(claim.start, claim.end, str(claim.number)) for claim, _ in patent.claims)
    return NamedParts(abstract, claims)
