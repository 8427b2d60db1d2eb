"""Divides a patent's text into its sections."""

import re
from collections.abc import Sequence
from itertools import pairwise

from domain.documents.kinds import Section, SectionKind
from domain.patents.claims import CERTIFICATE, FoundClaim
from domain.patents.record import Fact, Field

SPECIFICATION = frozenset(
    (SectionKind.BACKGROUND, SectionKind.SUMMARY, SectionKind.DRAWINGS, SectionKind.DESCRIPTION)
)
"""The sections that describe the invention, as opposed to the front page, abstract and claims."""

_HEADINGS = {
    SectionKind.DRAWINGS: r"(?:brief )?descriptions? of (?:the )?(?:several views of the )?(?:\w+ )?"
    r"(?:drawing|figure)|附图说明|図面の簡単な説明|DRWD",
    SectionKind.SUMMARY: r"(?:brief |objects and )?summary|disclosure of (?:the )?invention"
    r"|发明内容|発明の(?:概要|開示)",
    SectionKind.BACKGROUND: r"background|(?:technical )?field(?! of (?:search|class))"
    r"|cross[- ]?references? to|"
    r"related applications?|技术领域|背景技[术術]|技術分野|BSUM",
    SectionKind.DESCRIPTION: r"detailed descri|description(?: of (?!(?:the )?(?:related|prior))|$)"
    r"|best modes?|"
    r"[a-z ]{0,30}preferred embodiment|modes? for carrying|具体实施方式|発明を実施する|DETD",
}
_HEADING = re.compile(
    r"^(?:PAC  |[\dIVX]{1,4}\. |[【\[])?(?:"
    + "|".join(f"(?P<{kind}>{words})" for kind, words in _HEADINGS.items())
    + r")[^\n.,;]{0,70}$",
    re.IGNORECASE | re.MULTILINE,
)
_BODY_START = re.compile(r"^(?:\[0001\]|\W?\d+ Claims?\b[^\n]{0,40}\n\n(?=.{200}))", re.MULTILINE)


def find_sections(text: str, facts: Sequence[Fact], claims: Sequence[FoundClaim]) -> list[Section]:
    """Return a patent's sections in order. Together they cover the whole text."""
    starts = {0: SectionKind.FRONT}
    limit = len(text)
    if certificate := CERTIFICATE.search(text):
        starts[limit := certificate.start()] = SectionKind.CORRECTION
    headings = (each for each in _HEADING.finditer(text, 0, limit) if not each[0][0].islower())
    body = {each.start(): SectionKind(each.lastgroup or "") for each in headings}
    # After the description of the drawings, a heading such as "Field" belongs to a table or an appendix.
    drawings_start = min((at for at, kind in body.items() if kind is SectionKind.DRAWINGS), default=limit)
    body = {
        at: kind for at, kind in body.items() if at < drawings_start or kind is not SectionKind.BACKGROUND
    }
    if (opening := _BODY_START.search(text, 0, limit)) and opening.start() < min(body, default=limit):
        body[opening.start()] = SectionKind.DESCRIPTION
    for fact in facts:
        if fact.field is Field.ABSTRACT:
            starts |= {fact.start: SectionKind.ABSTRACT, fact.end: SectionKind.FRONT}
    if not body:
        body = {max((fact.end for fact in facts), default=0): SectionKind.DESCRIPTION}
    if claims:
        first, last = claims[0].start, claims[-1].end
        is_closing = min(body) < first  # Some offices, and web pages, put the claims first.
        body = {at: kind for at, kind in body.items() if at < first or (at >= last and not is_closing)}
        body |= {first: SectionKind.CLAIMS}
        body.setdefault(last, SectionKind.APPENDED if is_closing else SectionKind.FRONT)
    return _sections_from_starts(
        text, sorted((starts | {at: kind for at, kind in body.items() if at < limit}).items())
    )


def _sections_from_starts(text: str, starts: Sequence[tuple[int, SectionKind]]) -> list[Section]:
    """Turn sorted start offsets into sections, merging blank ones and neighbours of the same kind."""
    sections: list[Section] = []
    for (start, kind), (end, _) in pairwise([*starts, (len(text), SectionKind.APPENDED)]):
        if sections and (sections[-1].kind is kind or not any(map(str.isalnum, text[start:end]))):
            sections[-1] = sections[-1]._replace(end=end)
        elif start < end:
            sections.append(Section(kind, start, end))
    return sections
