"""Parses what an instruction of a certificate of correction says to do, as: "fist" should read --first--.

Its quotation marks and dashes are often misread, so an instruction is parsed by its verbs.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

_QUOTES = "\"“”'‘’`"
_NEW = r"(?P<new>.+)"
_OLD = r"(?P<old>.+?)"
_WORDS = r"(?:the (?:\w+ ){0,2}(?:words?|numerals?|phrase|term|following\b[^:]{0,20}):? )?"
_DELETE = r"\b(?:delete|cancel|strike(?: out)?|remove|omit)\b"
_INSERT = r"\b(?:insert(?:ed)?|add|substitute)\b(?: (?:therefor|instead|in its place))?"
# "Should be in italics" gives no new words.
_NOT_WORDING = r"deleted|inserted|moved|(?:in |an? )?(?:italic|bold|su\w+script|underl|indent|capital|lower)"
_READ = (
    rf"(?:should|to) (?:read|appear as|be (?:changed to|replaced (?:with|by))|be(?! (?:{_NOT_WORDING})))\b"
    r"(?: as follows)?"
)
_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"^(?:should )?(?:be replaced (?:with|by)|read(?: as follows)?)\b"
        rf"[^:\-–—]{{0,40}}:? ?(?P<lines>){_NEW}",
        rf"{_DELETE} {_WORDS}{_OLD}[,;]? (?:and )?(?:{_INSERT}|replace (?:it )?with):? ?{_WORDS}{_NEW}",
        rf"\b(?:change|amend|correct(?: .{{1,30}}? from)?) {_WORDS}{_OLD},? (?:{_READ}|to(?= ?\W)):? ?{_NEW}",
        rf"\breplace {_WORDS}{_OLD},? (?:with|by)(?= ?\W):? ?{_NEW}",
        rf"^for {_WORDS}{_OLD},? read\b:? ?{_NEW}",
        rf"\b(?P<side>after|before) {_WORDS}{_OLD},? (?:please )?{_INSERT}:? ?{_WORDS}{_NEW}",
        rf"{_INSERT} {_WORDS}(?P<new>.+?) (?:(?P<side>after|before)|for|in place of) {_WORDS}(?P<old>.+)",
        rf"^(?:[^{_QUOTES}]*(?=[{_QUOTES}]\S))?{_OLD},? {_READ}:? ?{_NEW}",
        rf"{_DELETE} {_WORDS}(?P<old>.+)",
        rf"^{_OLD} should be deleted",
        rf"{_INSERT}:? ?{_WORDS}{_NEW}",
    )
]
_QUOTED = re.compile(r'--.+?--|“[^“”]+”|"[^"]+"')
# New words end at their closing dashes. What follows them is another clause, or no part of the instruction.
_CLAUSE = re.compile(
    r"(?:.*?(?P<dash>--|—).+?(?P=dash)(?![\w-]| --)(?: (?:after|before|between|for|in place of) [^;]*)?|.+)"
    r"(?:[\s.,;]|therefor\b|and\b|same line\b)*"
)
# New words that hold one of these have run into the next instruction, whose start was misread.
_RUN_ON = re.compile(r"--|\bshould read\b|\band insert\b")
_DASHES = re.compile(
    r"^[^-–—]{0,4}?(?:[-–—]{2}(?:-(?!\d))?|[–—]|-(?!\d)) ?(.*?) ?(?:[-–—]+(?:[\s.,;]|and|therefor)*)?$"
)
_CLAUSE_END = re.compile(r"(?:[\s,;]|\band|\bsame line)+\Z")
_ORDINALS = {"first": 0, "1st": 0, "second": 1, "2nd": 1, "third": 2, "3rd": 2, "last": -1}
_OCCURRENCE = re.compile(
    rf"(?i)(?:,? ?\(|,? )(?:the )?({'|'.join(_ORDINALS)}|both|each|all)"
    r" (?:occurrence|instance)s?(?: of\b|\))?"
)
_MARK_NAMES = {"comma": ",", "period": ".", "semicolon": ";", "colon": ":", "hyphen": "-"}
_NAMED_MARK = re.compile(rf"an? ({'|'.join(_MARK_NAMES)})\W*")
# One of these may be half of a misread quotation mark.
_QUOTE_LOOKALIKES = "itlI1"
_MIN_TRIMMED_LENGTH = 5


class Clause(NamedTuple):
    """One thing that an instruction says to do."""

    old: tuple[str, ...] = ()
    """The printed words that it quotes: as read, and then without what may be a stray mark at an end."""
    new: str = ""
    side: str | None = None
    """The word after or before, if `new` is inserted beside `old`."""
    occurrence: str | None = None
    """The word that says which of several matches is meant, such as second or both."""
    replaces_lines: bool = False

    def choose(self, count: int) -> range:
        """Return the indices of the matches that are meant, or none if that is not certain."""
        if self.occurrence in _ORDINALS:
            at = _ORDINALS[self.occurrence]
            return range(count)[at : at + 1 or None]
        is_certain = self.occurrence in ("each", "all") or count == (2 if self.occurrence else 1)
        return range(count * is_certain)


def parse_instruction(wording: str) -> Iterator[Clause]:
    """Yield the clauses of an instruction, given on one line. One that is not understood is empty."""
    for found in _CLAUSE.finditer(_masked(wording)):
        words = _CLAUSE_END.sub("", wording[slice(*found.span())])
        if clause := _parse_clause(words):
            yield clause
        elif _QUOTED.search(words) or (
            not found.start() and re.search(r"[^\W\d_]", words) and words[-1] != ":"
        ):
            yield Clause()


def _masked(wording: str) -> str:
    """Return the wording with x for the letters and dashes of its quoted words, at the same offsets."""
    return _QUOTED.sub(lambda quoted: re.sub(r"[\w—]", "x", quoted[0]), wording)


def _parse_clause(wording: str) -> Clause | None:
    stated = _OCCURRENCE.search(wording)
    wording = _OCCURRENCE.sub("", wording)
    # A verb among the quoted words is not the instruction's, unless a lost mark only makes it seem so.
    matches = (form.search(each) for each in (_masked(wording), wording) for form in _FORMS)
    if (match := next(filter(None, matches), None)) is None:
        return None
    parts = {name: wording[slice(*match.span(name))] for name in match.groupdict()}
    if _RUN_ON.search(new := _inserted(parts.get("new", ""))):
        return Clause()
    return Clause(
        _quoted_words(parts.get("old", "")),
        new,
        parts.get("side", "").lower() or None,
        stated[1].lower() if stated else None,
        "lines" in parts,
    )


def _quoted_words(quotation: str) -> tuple[str, ...]:
    """Return the readings of a quotation. Its end may be a sentence's comma, or half of a misread mark."""
    words, quotation = _unquoted(quotation), quotation.strip(" .,;")
    if len(words) < _MIN_TRIMMED_LENGTH:
        return (words,) if words else ()
    has_stray_start = words[0] in _QUOTE_LOOKALIKES and quotation[:1] not in '"“'
    has_stray_end = words[-1] in ",.;" or (words[-1] in _QUOTE_LOOKALIKES and quotation[-1:] not in '"”')
    return tuple(
        words[start : len(words) - end]
        for start in range(1 + has_stray_start)
        for end in range(1 + has_stray_end)
    )


def _unquoted(words: str) -> str:
    """Return the words within quotation marks, either of which may have been lost."""
    words = words.strip()
    closed = re.fullmatch(rf"(.*[^{_QUOTES}])[{_QUOTES}]+[\s.,;]*", words)
    return (closed[1] if closed else words.rstrip(".;")).lstrip(_QUOTES).strip()


def _inserted(words: str) -> str:
    """Return the new words of an instruction, which stand between double dashes or in quotation marks."""
    words = words.strip()
    if dashed := _DASHES.fullmatch(words):
        return re.sub(r" ?-{4} ?|-- --", " ", dashed[1])
    if named := _NAMED_MARK.fullmatch(words):
        return _MARK_NAMES[named[1]]
    return _unquoted(words) if words[:1] in _QUOTES or len(words.split()) <= 3 else words
