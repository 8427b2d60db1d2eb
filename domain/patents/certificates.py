"""Reads the changes that a certificate of correction makes, and finds the printed words that each one means.

A certificate is a list of instructions, such as: Column 3, line 12, "fist" should read --first--. Its
quotation marks and dashes are often misread, so an instruction is parsed by its verbs.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from domain.documents.citations import CiteMap
from domain.patents.certificate_places import Location, find_locations, find_printed_words, span_of_lines
from domain.patents.claims import FoundClaim
from domain.text.spans import Span

_MAX_INSTRUCTION_CHARS = 5000

# The formula that opens each page of a certificate.
_OPENING = re.compile(
    r"(?i)it\W*is\W*(?:hereby\W*)?certified\W*that\W*errors?\W*appears?.{0,330}?"
    r"(?:(?:shown|indicated|set forth)\W*below|as\W*follows)\W?|certificate\W*of\W*correction\W*continued\W?",
    re.DOTALL,
)
_CLOSING = re.compile(
    r"(?i:signed\W*and\W*sealed|and\W*that\W*the\W*said\W*Letters)|UNITED\W*STATES\W*PATENT|PATENT\W*NO\b|\nDATED\b"
    r"|CERTIFICATE\W*OF\W*CORRECTION"
)
# The signature block of an older form, which may be read in the middle of the last instruction.
_SIGNATURES = re.compile(r"(?:Attest:|At+esting Officer)\s*")

_NEW = r"(?P<new>.+)"
_OLD = r"(?P<old>.+?)"
_WORDS = r"(?:the (?:\w+ )?(?:words?|numerals?|phrase|term|following\b[^:]{0,20}):? )?"
_DELETE = r"\b(?:delete|cancel|strike(?: out)?|remove|omit)\b"
_INSERT = r"\b(?:insert(?:ed)?|add|substitute)\b(?: (?:therefor|instead|in its place))?"
_READ = r"(?:should|to) (?:read|be(?! (?:deleted|inserted|replaced))(?: changed to)?)\b(?: as follows)?"
_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"{_DELETE} {_WORDS}{_OLD}[,;]? (?:and )?(?:{_INSERT}|replace (?:it )?with):? ?{_WORDS}{_NEW}",
        rf"\b(?:change|amend|correct(?: .{{1,30}}? from)?) {_WORDS}{_OLD},? (?:{_READ}|to(?= ?\W)):? ?{_NEW}",
        rf"\breplace {_WORDS}{_OLD},? (?:with|by)(?= ?\W):? ?{_NEW}",
        rf"^for {_WORDS}{_OLD},? read\b:? ?{_NEW}",
        rf"\b(?P<side>after|before) {_WORDS}{_OLD},? (?:please )?{_INSERT}:? ?{_WORDS}{_NEW}",
        rf"{_INSERT} {_WORDS}(?P<new>.+?) (?P<side>after|before) {_WORDS}(?P<old>.+)",
        rf"(?:.*?(?=[“\"'‘]))?{_OLD},? {_READ}:? ?{_NEW}",
        rf"{_DELETE} {_WORDS}(?P<old>.+)|(?P<deleted>.+?) should be deleted",
        rf"^(?:should )?(?:be replaced (?:with|by)|read(?: as follows)?)\b[^:\-–—]{{0,40}}:? ?{_NEW}",
        rf"{_INSERT}:? ?{_WORDS}{_NEW}",
    )
]
_REPLACES_LINES = _FORMS[-2]
_DASHES = re.compile(r"^[^-–—]{0,4}?(?:[-–—]{2}|[–—]|-(?!\d)) ?(.*?) ?(?:[-–—]+(?:[\s.,;]|and|therefor)*)?$")
_QUOTES = "\"“”'‘’`"
_OCCURRENCE = re.compile(r"\W*\(?(first|second|third|both|each) (?:occurrence|instance)s?\)?", re.IGNORECASE)
_MARK_NAMES = {"a comma": ",", "a period": ".", "a semicolon": ";", "a colon": ":", "a hyphen": "-"}


@dataclass(frozen=True, slots=True)
class CertifiedChange:
    """One change that a certificate of correction makes."""

    instruction: Span
    """The certificate's own words."""
    printed: Span | None
    """The words that it changes. It is empty for an insertion, and None if the place is not certain."""
    replacement: str


class _Edit(NamedTuple):
    """What an instruction says to do."""

    old: str | None
    """The printed words that it quotes."""
    new: str
    side: str | None = None
    """The word after or before, if `new` is inserted beside `old`."""
    replaces_lines: bool = False


def find_changes(text: str, cite_map: CiteMap, claims: Sequence[FoundClaim]) -> list[CertifiedChange]:
    """Return the changes of all the certificates of correction in a patent's text, in their order."""
    opening = _OPENING.search(text)
    if not opening:
        return []
    changes = []
    for location, instruction, wording in _find_instructions(text, opening.start()):
        occurrence = _OCCURRENCE.search(wording)
        edit = _parse(_OCCURRENCE.sub("", wording))
        if not edit:
            if any(map(str.isalpha, wording)) and not wording.endswith(":"):
                changes.append(CertifiedChange(instruction, None, ""))
            continue
        for place in location.places():
            found: Sequence[Span] = []
            if edit.replaces_lines:
                found = [lines] if (lines := span_of_lines(place, cite_map)) else []
            elif edit.old:
                found = find_printed_words(edit.old, place, text[: opening.start()], cite_map, claims)
            chosen = _choose(found, occurrence[1].lower() if occurrence else None)
            changes += [_apply(edit, instruction, span) for span in chosen]
            changes += [] if chosen else [CertifiedChange(instruction, None, edit.new)]
    return changes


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


def _parse(wording: str) -> _Edit | None:
    for form in _FORMS:
        if match := form.search(wording):
            parts = match.groupdict()
            old = parts.get("old") or parts.get("deleted")
            side = (parts.get("side") or "").lower() or None
            return _Edit(
                old and _unquoted(old), _inserted(parts.get("new") or ""), side, form is _REPLACES_LINES
            )
    return None


def _unquoted(words: str) -> str:
    """Return the words within quotation marks, either of which may have been lost."""
    words = words.strip()
    closed = re.fullmatch(rf"(.*[^{_QUOTES}])[{_QUOTES}]+[\s.,;]*", words)
    return (closed[1] if closed else words.rstrip(".;")).lstrip(_QUOTES).strip()


def _inserted(words: str) -> str:
    """Return the new words of an instruction, which stand between double dashes or in quotation marks."""
    if dashed := _DASHES.fullmatch(words.strip()):
        return re.sub(r" ?-{4} ?|-- --", " ", dashed[1])
    words = words.strip()
    if words[:1] in _QUOTES or len(words.split()) <= 3:
        words = _unquoted(words)
    return _MARK_NAMES.get(words, words)


def _choose(found: Sequence[Span], occurrence: str | None) -> Sequence[Span]:
    """Return the matches that an instruction means, or none if it does not say which of several."""
    if occurrence in ("both", "each"):
        return found
    if occurrence:
        n = ("first", "second", "third").index(occurrence)
        return found[n : n + 1]
    return found if len(found) == 1 else []


def _apply(edit: _Edit, instruction: Span, quoted: Span) -> CertifiedChange:
    if edit.side == "after":
        space = " " if edit.new[:1].isalnum() or edit.new[:1] == "(" else ""
        return CertifiedChange(instruction, Span(quoted.end, quoted.end), space + edit.new)
    if edit.side == "before":
        return CertifiedChange(instruction, Span(quoted.start, quoted.start), f"{edit.new} ")
    return CertifiedChange(instruction, quoted, edit.new)
