"""Parses the places that a certificate of correction names, and finds the words that it quotes there."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

from domain.documents.citations import CiteMap, overlapping_spans
from domain.documents.citations.margin_lines import LineAddress, find_lines
from domain.patents.certificate_wording import Clause
from domain.patents.claims import FoundClaim
from domain.text.spans import Span

# A certificate's line number is often off by a line or two, and its quotation may run on to the next line.
_NEARBY_LINES = 3
_MAX_FRONT_PAGE_CHARS = 20_000
_MAX_LISTED_LINES = 50

_NUMBER = r"\d{1,3}\b"
_LINES = rf"{_NUMBER}(?: ?(?:[-–]|to|through) ?{_NUMBER})?"
_PART = re.compile(
    rf"(?P<side>first|second|left|right)(?:-hand)? col(?:umn|\.)"
    rf"|c[o0][l1i](?:u\w{{2,3}}?s?|s?\.?) ?(?P<column>{_NUMBER})"
    rf"|(?:[l1i]ines?|(?<=, )ll?\.) ?(?P<lines>{_LINES}(?:(?:, ?(?:and )?| and ){_LINES})*)"
    rf"|claim (?P<claim>{_NUMBER})"
    rf"|(?P<front>(?:title|cover|front) (?:page|pg\.?)|abstract|item ?[(\[]\d\d[)\]]|heading"
    rf"|page [1l] of the patent)"
    rf"|page (?P<page>{_NUMBER})(?! of \d)|specification|claims\b"
    r"|(?P<drawing>drawings?|(?:sheet|fig(?:ure|\.)) ?\d+[a-z]?(?=[,:\n]))\b",
    re.IGNORECASE,
)
_ANY_PART = r"(?i:(?:(?:in|on|at|of) )?(?:the )?(?:" + re.sub(r"\?P<\w+>", "?:", _PART.pattern) + "))"
# New words may be "claim 2", so a location must start a sentence.
_LOCATION = re.compile(
    rf"(?:(?<=\n)|(?<=[.;:] )|(?<=--[.;,])|(?<=--, )|(?<=-- )(?=[A-Z]|line)|(?<=; and ))(?!claim\b)"
    rf"{_ANY_PART}(?:[\s,.:(]+{_ANY_PART}\)?)*"
)
_DOUBLE_DASH = re.compile("--+")
_CLOSING_DASH = re.compile(r"[^\"“”]{0,1000}?--(?! ?\w)")


@dataclass(frozen=True, slots=True)
class Location:
    """Where an instruction applies. Before 1946 it names a page, and `column` is 1 or 2 if it names one."""

    page: int | None = None
    column: int | None = None
    lines: tuple[tuple[int, int], ...] = ()
    """The first and last line of each run of lines that it names."""
    claim: int | None = None
    is_front: bool = False
    is_drawing: bool = False

    def continued_by(self, other: "Location") -> "Location":
        """Return `other`, with this location's page and column if it gives only lines."""
        is_continued = other.lines and other == Location(lines=other.lines)
        return replace(self, lines=other.lines) if is_continued else other

    def places(self) -> list["Location"]:
        """Return a location for each of the runs of lines."""
        return [replace(self, lines=(run,)) for run in self.lines[:_MAX_LISTED_LINES]] or [self]


def find_locations(text: str, within: Span) -> Iterator[tuple[Span, Location]]:
    """Yield each location that opens an instruction, with its span."""
    start = within.start
    for match in _LOCATION.finditer(text, *within):
        location = _parse_location(match[0])
        # New words may start a line with "Claim 1" or "FIG. 2". They follow dashes that have not been closed.
        is_quoted = len(_DOUBLE_DASH.findall(text, start, match.start())) % 2
        if location.lines or location.column or not (is_quoted and _CLOSING_DASH.match(text, match.end())):
            start = match.end()
            yield Span(*match.span()), location


def _parse_location(words: str) -> Location:
    location, is_claims_line = Location(), False
    for part in _PART.finditer(words):
        if part["lines"] and not (location.lines and is_claims_line):
            runs = [[int(n) for n in re.findall(r"\d+", run)] for run in re.findall(_LINES, part["lines"])]
            location = replace(location, lines=tuple((run[0], run[-1]) for run in runs))
        elif part["side"]:
            location = replace(location, column=1 if part["side"].lower() in ("first", "left") else 2)
        elif part["column"]:
            location = replace(location, column=int(part["column"]))
        elif part["claim"]:
            location = replace(location, claim=int(part["claim"]))
        elif part["page"]:
            location = replace(location, page=int(part["page"]))
        elif part["front"]:
            location = replace(location, is_front=True)
        elif part["drawing"]:
            location = replace(location, is_drawing=True)
        is_claims_line = bool(part["claim"])
    return location


def span_of_lines(place: Location, cite_map: CiteMap, reach: int = 0) -> Span | None:
    """Return the span of the lines that a location names, and of `reach` lines on either side."""
    if not place.lines or place.is_front:
        return None
    first, last = place.lines[0][0] - reach, place.lines[0][1] + reach
    if place.page:
        one, other = (LineAddress(str(place.page), place.column, line) for line in (max(first, 1), last))
        return find_lines(cite_map.margin_lines, cite_map.pagination, one, other)
    lines = [it for it in cite_map.lines if it.column == place.column and first <= (it.line or -9) <= last]
    return Span(lines[0].start, lines[-1].end) if lines and place.column else None


def find_printed_words(
    clause: Clause, place: Location, text: str, cite_map: CiteMap, claims: Sequence[FoundClaim]
) -> list[Span]:
    """Return the matches of a clause's quoted words, in the narrowest part that the location allows."""
    claim = next((Span(each.start, each.end) for each in claims if each.number == place.claim), None)
    front_end = min((it.start for it in cite_map.lines if it.column), default=_MAX_FRONT_PAGE_CHARS)
    lines = [span_of_lines(place, cite_map, reach) for reach in (0, 1, _NEARBY_LINES)]
    if claim and place.lines and not place.column and not place.page:
        # The lines are counted from the claim's first.
        (first, last), *_ = place.lines
        own = overlapping_spans(cite_map.lines, *claim)[max(first - 1, 0) : last]
        lines = [Span(own[0].start, own[-1].end)] if own else []
    elif claim:
        # Beside a column, the number may still be that of the claim's own line.
        lines = [it if it and it.start < claim.end and it.end > claim.start else None for it in lines]
    # Which of several matches is the second can be told only on the very lines that are named.
    wider = (claim, Span(0, front_end) if place.is_front else None)
    windows = lines[:1] if clause.occurrence and place.lines else [*lines, *wider]
    for (start, end), words in product(filter(None, windows), clause.old):
        matches = _pattern(words).finditer(text, max(start - len(words), 0), end + 2 * len(words))
        if found := [Span(*it.span()) for it in matches if it.start() < end and it.end() > start]:
            return found
    return []


def _pattern(words: str) -> re.Pattern[str]:
    """Return a pattern for quoted words, whatever their spacing."""
    bare = "".join(words.split())
    left, right = r"(?<!\w)" * bare[:1].isalnum(), r"(?!\w)" * bare[-1:].isalnum()
    return re.compile(left + r"[\s-]?".join(map(_either_form, bare)) + right)


def _either_form(character: str) -> str:
    """Return a pattern for a character. A digit may be printed as a subscript or a superscript."""
    plain = unicodedata.normalize("NFKC", character)
    if len(plain) == 1 and plain in "0123456789":
        return f"[{plain}{'₀₁₂₃₄₅₆₇₈₉'[int(plain)]}{'⁰¹²³⁴⁵⁶⁷⁸⁹'[int(plain)]}]"
    return "['’′]" if character in "'’′" else re.escape(character)
