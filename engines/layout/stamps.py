"""Patterns for Bates numbers, confidentiality legends, court headers and page numbers.

These functions judge one line by its text alone. `furniture` also weighs its position and the other pages.
"""

import re
from typing import NamedTuple

_BATES = re.compile(
    r"(?<![\w/#.,(\[【-])(?P<prefix>(?:[A-Z][A-Za-z0-9&]{0,19}[-_.]){0,4}?"
    r"[A-Z][A-Za-z&]{1,19}\d{0,4}?(?: ?[-_] ?|[. ])?)?"
    r"(?P<digits>(?<!\d)\d{4,10}|(?<=[A-Za-z])\d{4,10})(?![\w/,.;)\]-])"
)
# Labels of long numbers that are not Bates numbers: patents, parts, forms, standards and dockets.
_OTHER_NUMBER_LABEL = re.compile(
    r"(?:^|[^a-z])(us|usd|ep|wo|cn|jp|kr|de|gb|fr|ca|au|tw|re|pct|p/?n|s/?n|no|number|part|item|model|sku|serial"
    r"|rev|form|order|invoice|iso|iec|ieee|page|pageid|id|box|ex|exhibit|patent|docket|case)[\W_]*$",
    re.IGNORECASE,
)
_CITATION_SIGNAL = re.compile(r"\b([Ss]ee|[Cc]f\.|[Ii]d\.|at) ")
_NOT_NEGATED = r"(?<!\bun)(?<!\bnon)(?<!\bno[nt][- ])"
# Excludes the headings of manuals, such as "Privileged Mode" and "Confidential Computing".
_NO_TERM_OF_ART = r"(?! (computing|containers?|VMs?|modes?|instructions?|access|users?|accounts?|exec)\b)"
# A phrase that designates a document as confidential. OCR may drop spaces, so most of these match inside a
# word too.
DESIGNATION = re.compile(
    rf"{_NOT_NEGATED}(confidential(?!ity)|privileged){_NO_TERM_OF_ART}"
    r"|eyes\W*only|counsel\W*(s\W*)?only|(subject|pursuant)\W*to\W*(the\W*)?protective\W*order"
    r"|(?<!\bth)under\W*seal|prosecution\W*bar|(?<!net)(?<!frame)work\W*product|\bAEO\b"
    r"|restricted\W*(material\W*)?source\W*code",
    re.IGNORECASE,
)
_LEGEND_WORDS = re.compile(
    r"highly|strictly|restricted|confidential|business|information|material|source|code|outside|attorneys?"
    r"|counsels?|eyes|only|subject|pursuant|protective|order|filed|under|seal|prosecution|bar|privileged|work"
    r"|product|client|contains|proprietary|trade|secrets?|treatment|requested|communication|copy|distribute"
    r"|internal|\b(and|to|the|for|by|do|not|use|s|aeo)\b",
    re.IGNORECASE,
)
_COURT_HEADER = re.compile(
    r"(USCA\w* )?(Case|Appeal)\b.{0,12}\d.{0,50}\b(Doc(ument)?|ECF|Dkt\w*)\b.{0,16}\d"
    r".{0,40}\b(Filed|Entered|Page)"
    r"|Page ?ID ?[#.:]* ?:? ?\d+$|#: ?\d+$|FILED: .{3,40} CLERK|NYSCEF DOC",
    re.IGNORECASE,
)
_ROMAN = r"(?=[ivxl])(?:xl|l?x{0,3})(?:ix|iv|v?i{0,3})"
_PAGE_NUMERAL = rf"(?P<n>[0-9]{{1,4}}|{_ROMAN})"
_OUT_OF = r" ?(?:of|/) ?(?P<total>[0-9]{1,4})"
_LABELLED_PAGE = re.compile(
    rf"(?:\b(?:page|pg\.|seite) ?|第 ?){_PAGE_NUMERAL}(?:{_OUT_OF})?(?![a-z0-9]|[-.,]\d)", re.I
)
_DASHED_PAGE = re.compile(rf"[-–—] ?{_PAGE_NUMERAL} ?[-–—]")
_BARE_PAGE = re.compile(rf"[-–—(\[ ]*{_PAGE_NUMERAL}(?:{_OUT_OF})?[-–—)\]. 页頁]*", re.IGNORECASE)
_PCT_PAGE = re.compile(rf"(?<=\d{{5}}\s){_PAGE_NUMERAL}(?=\sPCT ?/)")
_PAGE_AT_END = re.compile(rf"(?<=[\s|]){_PAGE_NUMERAL}(?:{_OUT_OF})?(?: ?[页頁])?$")
_PAGE_AT_START = re.compile(rf"\(?{_PAGE_NUMERAL}\)?(?=[\s|])")
_NUMBERED_ITEM = re.compile(
    r"\b(example|claim|table|fig|figure|chapter|section|step|part|exhibit|appendix|sheet|embodiment|item|no"
    r"|question|request|ground|count|article|test|day|week|lesson|slide|version|rev)s?\.? \d+( of \d+)?$",
    re.IGNORECASE,
)
_ROMAN_VALUES = {"i": 1, "v": 5, "x": 10, "l": 50}
_MAX_STAMP_CHARS = 200

_MIN_BATES_DIGITS = 5
_MAX_PARTY_NAME_WORDS = 3


class Bates(NamedTuple):
    """A Bates number, such as ACME-000123, which a party stamps on each page that it produces."""

    text: str
    prefix: str
    """The prefix in capitals, without its punctuation, which OCR reads inconsistently."""
    digits: str

    @property
    def is_padded(self) -> bool:
        """Whether the number has a leading zero and at least five digits."""
        return self.digits.startswith("0") and len(self.digits) >= _MIN_BATES_DIGITS


class PageNumber(NamedTuple):
    """A possible page number, in Arabic or Roman numerals."""

    text: str
    value: int
    is_certain: bool
    """Whether its form alone shows that it is a page number, as in "Page 3 of 9" or "- 3 -"."""
    rest: str
    """The text of the line without the page number."""


def is_court_header(text: str) -> bool:
    """Return whether the line is a header that a court's electronic filing system stamps on each page."""
    return len(text) < _MAX_STAMP_CHARS and bool(_COURT_HEADER.match(text))


def looks_like_stamp(text: str) -> bool:
    """Return whether the line looks like a court header, a legend, a Bates number or a page number."""
    if bates := find_bates(text):
        text = text.replace(bates.text, "").strip()
    page_number = find_page_number(text)
    return (
        not text or is_court_header(text) or bool(find_legend(text) or (page_number and not page_number.rest))
    )


def find_bates(text: str) -> Bates | None:
    """Return the last thing in the line that looks like a Bates number.

    Only its position and the neighbouring pages can confirm that it is one.
    """
    if len(text) > _MAX_STAMP_CHARS or is_court_header(text) or _CITATION_SIGNAL.search(text):
        return None
    for match in reversed(list(_BATES.finditer(text))):
        prefix = match["prefix"] or ""
        bates = Bates(match[0], re.sub(r"[\W_]", "", prefix).upper(), match["digits"])
        has_other_label = _OTHER_NUMBER_LABEL.search(text[: match.start("digits")])
        if has_other_label and not re.search(r"[A-Z]{3}[-_]\w+[-_]$", prefix):
            continue
        if bates.is_padded or (
            prefix.isupper() and (len(bates.digits) >= _MIN_BATES_DIGITS or bates.digits[0] == "0")
        ):
            return bates
    return None


def find_legend(text: str) -> str | None:
    """Return the line's text if it is a confidentiality legend, such as "ACME CONFIDENTIAL", or else None.

    Any Bates number or page number is removed first. A legend may name a party, but a sentence about
    confidentiality is not a legend.
    """
    if len(text) > _MAX_STAMP_CHARS or not DESIGNATION.search(text):
        return None
    if bates := find_bates(text):
        text = text.replace(bates.text, "")
    text = " ".join(_LABELLED_PAGE.sub("", text).split())
    legend = re.sub(r"^\d{1,4} (?=[A-Z])| \d{1,4}$", "", text).strip(" -–—|*")
    other_words = re.findall(r"\w+", _LEGEND_WORDS.sub(" ", legend))
    is_party_name = len(other_words) <= _MAX_PARTY_NAME_WORDS and all(
        word[0].isupper() for word in other_words
    )
    is_sentence = not legend.isupper() and (
        legend[:1].islower() or (bool(other_words) and legend.endswith("."))
    )
    return legend if is_party_name and not is_sentence and DESIGNATION.search(legend) else None


def find_page_number(text: str) -> PageNumber | None:
    """Return what looks like a page number in the line.

    A court header gives none, because it counts the pages of the filing and not those of the document.
    """
    if len(text) > _MAX_STAMP_CHARS or is_court_header(text):
        return None
    if match := _LABELLED_PAGE.search(text):
        is_alone = len(match[0]) >= len(text.strip(" -–—.页頁"))
        return _page_number_from(match, is_alone or bool(match["total"]))
    if match := _DASHED_PAGE.fullmatch(text) or _PCT_PAGE.search(text):
        return _page_number_from(match, True)
    if match := _BARE_PAGE.fullmatch(text):
        return _page_number_from(match, False)
    ends = [match for match in (_PAGE_AT_START.match(text), _PAGE_AT_END.search(text)) if match]
    if len(ends) != 1 or _NUMBERED_ITEM.search(text):
        return None
    return _page_number_from(ends[0], False)


def find_facing_page_number(text: str, *, on_right: bool) -> PageNumber | None:
    """Return the page number in a line of one of two facing pages.

    Beside other words, it must be labelled or stand at the outer end of the line, as in "112 Chapter 3".
    """
    number = find_page_number(text)
    if number and (not number.rest or _LABELLED_PAGE.search(text)):
        return number
    match = _PAGE_AT_END.search(text) if on_right else _PAGE_AT_START.match(text)
    return _page_number_from(match, False) if match and len(text) <= _MAX_STAMP_CHARS else None


def _page_number_from(match: re.Match[str], is_certain: bool) -> PageNumber | None:
    """Return the matched page number, or None if it is zero or exceeds the stated total."""
    text, total = match["n"], match.groupdict().get("total")
    value = int(text) if text.isdigit() else _roman_value(text.lower())
    if not value or (total and value > int(total)):
        return None
    return PageNumber(
        text, value, is_certain, (match.string[: match.start()] + match.string[match.end() :]).strip()
    )


def _roman_value(text: str) -> int:
    values = [_ROMAN_VALUES.get(letter, 0) for letter in text]
    return sum(-one if one < after else one for one, after in zip(values, [*values[1:], 0], strict=False))
