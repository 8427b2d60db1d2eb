"""Reads the changes that a certificate of correction makes, and finds the printed words that each one means.

A certificate is a list of instructions, such as: Column 3, line 12, "fist" should read --first--.
`certificate_places` parses where each applies, and `certificate_wording` what it says to do.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from domain.documents.citations import CiteMap
from domain.patents.certificate_places import Location, find_locations, find_printed_words, span_of_lines
from domain.patents.certificate_wording import Clause, parse_instruction
from domain.patents.claims import FoundClaim
from domain.text.spans import Span

_MAX_INSTRUCTION_CHARS = 5000

# The formula that opens each page of a certificate.
_OPENING = re.compile(
    r"(?i)it\W*is\W*(?:hereby\W*)?certified\W*that.{0,300}?errors?\W*appears?.{0,330}?"
    r"(?:(?:shown|indicated|set forth)\W*below|as\W*follows)\W?|certificate\W*of\W*correction\W*continued\W?",
    re.DOTALL,
)
_CLOSING = re.compile(
    r"(?i:signed\W*and\W*sealed|and\W*that\W*the\W*said\W*Letters)|UNITED\W*STATES\W*PATENT|PATENT\W*NO\b|\nDATED\b"
    r"|CERTIFICATE\W*OF\W*CORRECTION|This certificate supersedes|MAILING ADDRESS"
)
# The signature block of an older form, which may be read in the middle of the last instruction.
_SIGNATURES = re.compile(r"(?:Attest:|At+esting Officer|\(SEAL\)|Page \d+ of \d+)\s*")
_UNREAD_HEADING = re.compile(r"[-—.;]\s*\n\w[^\n\"“”—-]{2,15}\d\W?\Z")


@dataclass(frozen=True, slots=True)
class CertifiedChange:
    """One change that a certificate of correction makes."""

    instruction: Span
    """The certificate's own words."""
    printed: Span | None
    """The words that it changes. It is empty for an insertion, and None if the place is not certain."""
    replacement: str


def find_changes(text: str, cite_map: CiteMap, claims: Sequence[FoundClaim]) -> list[CertifiedChange]:
    """Return the changes of all the certificates of correction in a patent's text, in their order."""
    opening = _OPENING.search(text)
    if not opening:
        return []
    patent, changes = text[: opening.start()], []
    for location, instruction, wording in _find_instructions(text, opening.start()):
        for clause, place in product(parse_instruction(wording), location.places()):
            if clause.replaces_lines:
                found = [lines] if (lines := span_of_lines(place, cite_map)) else []
            else:
                found = find_printed_words(clause, place, patent, cite_map, claims)
            chosen = [_apply(clause, instruction, found[at]) for at in clause.choose(len(found))]
            changes += chosen or [CertifiedChange(instruction, None, clause.new)]
    return list(dict.fromkeys(changes))


def _find_instructions(text: str, start: int) -> Iterator[tuple[Location, Span, str]]:
    """Yield each instruction's location, its span, and its wording after the location, on one line."""
    openings = list(_OPENING.finditer(text, start))
    location = Location()
    for opening, limit in zip(openings, [*(it.start() for it in openings[1:]), len(text)], strict=True):
        closing = _CLOSING.search(text, opening.end(), limit)
        end = closing.start() if closing else limit
        found = list(find_locations(text, Span(opening.end(), end)))
        for (span, stated), until in zip(found, [*(it.start for it, _ in found[1:]), end], strict=False):
            location = location.continued_by(stated)
            words = text[span.end : min(until, span.end + _MAX_INSTRUCTION_CHARS)].rstrip()
            wording = " ".join(_SIGNATURES.sub("", words).split()).lstrip(" ,.:;")
            yield location, Span(span.start, span.end + len(words)), wording
            # After a heading that was not understood, a bare line number may be of another column.
            if _UNREAD_HEADING.search(words):
                location = Location()


def _apply(clause: Clause, instruction: Span, quoted: Span) -> CertifiedChange:
    if clause.side == "after":
        space = " " if clause.new[:1].isalnum() or clause.new[:1] == "(" else ""
        return CertifiedChange(instruction, Span(quoted.end, quoted.end), space + clause.new)
    if clause.side == "before":
        return CertifiedChange(instruction, Span(quoted.start, quoted.start), f"{clause.new} ")
    return CertifiedChange(instruction, quoted, clause.new)
