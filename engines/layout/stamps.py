"""The forms of what is printed or stamped at the edge of a page."""

import re
from typing import NamedTuple

_BATES = re.compile(
    r"(?<![\w/#.,(\[【-])(?P<prefix>(?:[A-Z][A-Za-z0-9&]{0,19}[-_.]){0,4}?"
    r"[A-Z][A-Za-z&]{1,19}\d{0,4}?(?: ?[-_] ?|[. ])?)?"
    r"(?P<digits>(?<!\d)\d{4,10}|(?<=[A-Za-z])\d{4,10})(?![\w/,.;)\]-])"
)
# What else is followed by a long number: patents, parts, forms, standards and dockets.
_OTHER_NUMBER = re.compile(
    r"(?:^|[^a-z])(us|usd|ep|wo|cn|jp|kr|de|gb|fr|ca|au|tw|re|pct|p/?n|s/?n|no|number|part|item|model|sku|serial"
    r"|rev|form|order|invoice|iso|iec|ieee|page|pageid|id|box|ex|exhibit|patent|docket|case)[\W_]*$",
    re.IGNORECASE,
)
_CITING = re.compile(r"\b([Ss]ee|[Cc]f\.|[Ii]d\.|at) ")
_NOT_DENIED = r"(?<!\bun)(?<!\bnon)(?<!\bno[nt][- ])"
# Manuals head their sections with terms such as "Privileged Mode" and "Confidential Computing".
_NO_TERM_OF_ART = r"(?! (computing|containers?|VMs?|modes?|instructions?|access|users?|accounts?|exec)\b)"
# OCR may drop the spaces, so a word's start cannot be asked for.
DESIGNATION = re.compile(
    rf"{_NOT_DENIED}(confidential(?!ity)|privileged){_NO_TERM_OF_ART}"
    r"|eyes\W*only|counsel\W*(s\W*)?only|(subject|pursuant)\W*to\W*(the\W*)?protective\W*order"
    r"|(?<!\bth)under\W*seal|prosecution\W*bar|(?<!net)(?<!frame)work\W*product|\bAEO\b",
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
_FOLIO = rf"(?P<n>[0-9]{{1,4}}|{_ROMAN})"
_OUT_OF = r" ?(?:of|/) ?(?P<total>[0-9]{1,4})"
_NAMED_PAGE = re.compile(rf"(?:\b(?:page|pg\.|seite) ?|第 ?){_FOLIO}(?:{_OUT_OF})?(?![a-z0-9]|[-.,]\d)", re.I)
_DRESSED_PAGE = re.compile(rf"[-–—] ?{_FOLIO} ?[-–—]")
_BARE_PAGE = re.compile(rf"[-–—(\[ ]*{_FOLIO}(?:{_OUT_OF})?[-–—)\]. 页頁]*", re.IGNORECASE)
_PCT_PAGE = re.compile(rf"(?<=\d{{5}}\s){_FOLIO}(?=\sPCT ?/)")
_PAGE_AT_END = re.compile(rf"(?<=[\s|]){_FOLIO}(?:{_OUT_OF})?(?: ?[页頁])?$")
_PAGE_AT_START = re.compile(rf"\(?{_FOLIO}\)?(?=[\s|])")
_NUMBERED_THING = re.compile(
    r"\b(example|claim|table|fig|figure|chapter|section|step|part|exhibit|appendix|sheet|embodiment|item|no"
    r"|question|request|ground|count|article|test|day|week|lesson|slide|version|rev)s?\.? \d+( of \d+)?$",
    re.IGNORECASE,
)
_ROMAN_VALUES = {"i": 1, "v": 5, "x": 10, "l": 50}
_LONGEST = 200


class Bates(NamedTuple):
    text: str
    prefix: str
    """Without its punctuation, which OCR reads unevenly."""
    digits: str

    @property
    def is_padded(self) -> bool:
        return self.digits.startswith("0") and len(self.digits) >= 5


class Folio(NamedTuple):
    """What may be a page's number."""

    text: str
    value: int
    certain: bool
    """Whether its form alone shows that it is."""
    rest: str
    """The line without it."""


def is_court_header(text: str) -> bool:
    return len(text) < _LONGEST and bool(_COURT_HEADER.match(text))


def has_stamp_form(text: str) -> bool:
    """Whether the line has the form of a court's header, a legend, a Bates number or a page's number."""
    if bates := find_bates(text):
        text = text.replace(bates.text, "").strip()
    folio = find_folio(text)
    return not text or is_court_header(text) or bool(find_legend(text) or (folio and not folio.rest))


def find_bates(text: str) -> Bates | None:
    """What has the form of a Bates number. Only its place and its sequence can show that it is one."""
    if len(text) > _LONGEST or is_court_header(text) or _CITING.search(text):
        return None
    for match in reversed(list(_BATES.finditer(text))):
        prefix = match["prefix"] or ""
        bates = Bates(match[0], re.sub(r"[\W_]", "", prefix).upper(), match["digits"])
        if _OTHER_NUMBER.search(text[: match.start("digits")]) and not re.search(
            r"[A-Z]{3}[-_]\w+[-_]$", prefix
        ):
            continue
        if bates.is_padded or (prefix.isupper() and (len(bates.digits) >= 5 or bates.digits[0] == "0")):
            return bates
    return None


def find_legend(text: str) -> str | None:
    """The line, if it is a confidentiality legend and not a sentence about one. It may name a party."""
    if len(text) > _LONGEST or not DESIGNATION.search(text):
        return None
    if bates := find_bates(text):
        text = text.replace(bates.text, "")
    text = " ".join(_NAMED_PAGE.sub("", text).split())
    legend = re.sub(r"^\d{1,4} (?=[A-Z])| \d{1,4}$", "", text).strip(" -–—|*")
    others = re.findall(r"\w+", _LEGEND_WORDS.sub(" ", legend))
    is_named = len(others) <= 3 and all(word[0].isupper() for word in others)
    is_sentence = not legend.isupper() and (legend[:1].islower() or (bool(others) and legend.endswith(".")))
    return legend if is_named and not is_sentence and DESIGNATION.search(legend) else None


def find_folio(text: str) -> Folio | None:
    """A court's header counts the pages of the filing, which are not the document's own."""
    if len(text) > _LONGEST or is_court_header(text):
        return None
    if match := _NAMED_PAGE.search(text):
        is_alone = len(match[0]) >= len(text.strip(" -–—.页頁"))
        return _folio(match, is_alone or bool(match["total"]))
    if match := _DRESSED_PAGE.fullmatch(text) or _PCT_PAGE.search(text):
        return _folio(match, True)
    if match := _BARE_PAGE.fullmatch(text):
        return _folio(match, False)
    ends = [match for match in (_PAGE_AT_START.match(text), _PAGE_AT_END.search(text)) if match]
    if len(ends) != 1 or _NUMBERED_THING.search(text):
        return None
    return _folio(ends[0], False)


def _folio(match: re.Match[str], certain: bool) -> Folio | None:
    text, total = match["n"], match.groupdict().get("total")
    value = int(text) if text.isdigit() else _roman(text.lower())
    if not value or (total and value > int(total)):
        return None
    return Folio(text, value, certain, (match.string[: match.start()] + match.string[match.end() :]).strip())


def _roman(text: str) -> int:
    values = [_ROMAN_VALUES.get(letter, 0) for letter in text]
    return sum(-one if one < after else one for one, after in zip(values, [*values[1:], 0], strict=False))
