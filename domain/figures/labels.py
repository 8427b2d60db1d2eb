"""Parses mentions of figures in running text, such as "FIGS. 2A-2C", into their labels."""

import re
import unicodedata
from typing import NamedTuple

MAX_LABELS_IN_MENTION = 100
ROMAN_NUMERALS = tuple(
    tens + units
    for tens in ("", "X", "XX")
    for units in ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X")
)
"""The numbers from 1 to 30, as some old patents write them."""

# The patterns of a mention. Every repetition is bounded, which keeps the search linear.
_GAP = r"[^\S\n]{0,2}\n?[^\S\n]{0,2}"
_FIGURE_WORD = (
    rf"(?<![A-Za-z])(?i:(?:F[I1líìï]|[EP]i(?=g\.|gure))[Gğġ](?:[Uüúūn]RE?)?|ABB(?:ILDUNG)?)"
    rf"(?P<plural>(?i:S|EN))?(?: ?[.,:_‘'．-])?{_GAP}"
)
# The Chinese, Japanese or Korean for "figure", except inside a longer word: 流程图700 is "flowchart 700".
_CJK_FIGURE = rf"(?<![意程视視框线線面地路构構])[图図圖도]{_GAP}"
_PREFIX = re.compile(rf"{_FIGURE_WORD}|(?P<sign>{_CJK_FIGURE})|第(?P<ordinal>\d{{1,3}}[A-Z]?)[图図圖]")
_LETTER = r"[A-Za-zＡ-Ｚａ-ｚ](?![A-Za-z])"
# Old patents print the letter of "1a" raised, which the text gives as 1ª or 1^(a).
_RAISED = r"[ªᵃᵇᶜᵈᵉ]|\^\(?[a-hª]\)?(?![a-z])"
_BRACKETED = r"[(（](?:[A-Za-zＡ-Ｚａ-ｚ]|\d(?=[)）]))[)）]"
_LABEL = re.compile(
    r"(?P<number>\d[\dlO]{0,2}(?![a-z]{2})|\d{1,3}"
    r"|(?:(?<=\. )|(?<=Figure ))[lI][\dO]?(?=[A-H]?\b)|l(?=[ª^])|[¹²³]\d|⑩|(?<![A-Za-z])[A-Z][-.]?\d{1,2})"
    r"(?!\d|,\d{3})(?P<section>(?:\.\d{1,2}(?!\d)){0,2})"
    rf"(?P<suffix>{_RAISED}|{_LETTER}|(?P<twice>[A-Z])(?P=twice)\b|{_BRACKETED}| \([a-z]\)"
    r"| [A-H](?=[,;)]|-[B-Z]\b| (?:is|are|and|shows?|illustrates?|depicts?)\b))?"
)
_LONE_LETTER = re.compile(rf"[B-Z](?![\w'’-])|[b-z](?![\w.'’-])|[B-Z](?=-)|{_BRACKETED}")
_SUBNUMBER = re.compile(r"[-‑–](\d{1,2})(?![\dA-Za-z(])")
_THROUGH = re.compile(rf"{_GAP}(?:[-‐‑–—−~～〜至到]{{1,2}}|(?i:through|thru|to|bis)\b|から|乃至){_GAP}")
_AND = re.compile(rf"{_GAP}(?:,?{_GAP}(?P<last>and/or|and|or|und|&|[和与與及或]|および|及び)|[,、，]){_GAP}")
_ROMAN_MENTION = re.compile(
    rf"{_FIGURE_WORD}[IVX]{{1,6}}\b(?:[,\s-]{{1,3}}(?:(?:and|to)\s{{1,2}})?[IVX]{{1,6}}\b){{0,20}}"
)
_ARABIC_MENTION = re.compile(rf"{_FIGURE_WORD}\d")
_MIN_ROMAN_MENTIONS = 2
_TEN = "⑩"
"""The number 10 as one character, to stand in the place of an X."""


class FigureMention(NamedTuple):
    """A mention of one or more figures at `text[start:end]`. "Figs. 2a and 3" has the labels 2A and 3."""

    start: int
    end: int
    labels: tuple[str, ...]


class LabelParts(NamedTuple):
    """A label split into its number and suffix, such as 12 and B. These sort in figure order."""

    number: int
    suffix: str


def split_label(label: str) -> LabelParts:
    """Split a label such as 12B into its number and suffix. With no leading digits, the number is 0."""
    digits = re.match(r"[0-9]{0,6}", label)
    assert digits
    return LabelParts(int(digits[0] or 0), label[digits.end() :])


def is_part_of(part: str, whole: str) -> bool:
    """Return whether one label is a subdivision of another: 9A and 9-1 are parts of 9, but 91 is not."""
    return part != whole and part.startswith(whole) and not (whole[-1:] + part[len(whole)]).isdigit()


def find_figure_mentions(text: str) -> list[FigureMention]:
    """Return every mention of figures in the text, in order, with ranges expanded."""
    found: list[FigureMention] = []
    text = _with_arabic_numbers(text)
    for prefix in _PREFIX.finditer(text):
        if (not found or prefix.start() >= found[-1].end) and (reference := _parse_mention(text, prefix)):
            found.append(reference)
    return found


def caption_label(caption: str) -> str | None:
    """Return the label of the figure that a caption starts with: 2A for "Fig. 2a. A valve".

    Return None if the caption starts with anything else, or with a plural such as "FIGS. 1-2". The rest is
    not read, so "FIG. 1 and FIG. 2 show" gives 1.
    """
    text = caption.lstrip(" \t\n[(【［")
    prefix = _PREFIX.match(text)
    if prefix and prefix["ordinal"]:
        return _normalise_label(prefix["ordinal"])
    if not prefix or prefix["plural"] or not (first := _LABEL.match(text, prefix.end())):
        return None
    subnumber = _SUBNUMBER.match(text, first.end())
    return _label_from_match(first) + (f"-{int(subnumber[1])}" if subnumber else "")


def _with_arabic_numbers(text: str) -> str:
    """Return a text that numbers its figures I, II, III with 1, 2, 3 in their places, and the same offsets.

    Any other text is unchanged, since its "FIG. II" is a misread 11.
    """
    roman = sum(1 for _ in _ROMAN_MENTION.finditer(text))
    if roman < _MIN_ROMAN_MENTIONS or roman <= sum(1 for _ in _ARABIC_MENTION.finditer(text)):
        return text

    def convert(numeral: re.Match[str]) -> str:
        word = numeral[0]
        number = str(ROMAN_NUMERALS.index(word) + 1) if word in ROMAN_NUMERALS else word
        return number.ljust(len(word)) if len(number) <= len(word) else _TEN

    return _ROMAN_MENTION.sub(lambda mention: re.sub(r"\b[IVX]+\b", convert, mention[0]), text)


def _parse_mention(text: str, prefix: re.Match[str]) -> FigureMention | None:
    """Parse the labels, lists and ranges that follow a prefix such as "FIGS.". Return None if none do."""
    if prefix["ordinal"]:
        return FigureMention(prefix.start(), prefix.end(), (_normalise_label(prefix["ordinal"]),))
    several = bool(prefix["plural"] or prefix["sign"])
    first = _label_at(text, prefix.end(), several)
    if not first:
        return None
    labels, end, closed = [first[0]], first[1], False
    while len(labels) < MAX_LABELS_IN_MENTION:
        if last := _range_end(text, end, labels[-1], several):
            labels += _expand_range(labels[-1], last[0])
            end = last[1]
        elif (joint := _AND.match(text, end)) and (item := _next_label(text, joint.end(), labels[-1])):
            # In "FIG. 1, 20 is a valve" and "FIGS. 1 and 2, 20 is a valve", 20 is no figure.
            is_listed = bool(joint["last"]) or not closed
            if not (is_listed and (prefix["plural"] or _follows(item[0], labels[-1]))):
                break
            labels.append(item[0])
            end, closed = item[1], bool(joint["last"])
        else:
            break
    return FigureMention(prefix.start(), end, tuple(dict.fromkeys(labels))[:MAX_LABELS_IN_MENTION])


def _label_at(text: str, at: int, may_be_range: bool) -> tuple[str, int] | None:
    """Return the label at an offset and the offset of its end, or None if there is no label.

    "2-3" is read as one label, as in "Figure 2-3". With `may_be_range`, as in "Figures 2-3", only the 2 is
    read, unless the numbers do not rise or the next label also starts with "2-".
    """
    match = _LABEL.match(text, at)
    if not match:
        return None
    label, subnumber = _label_from_match(match), _SUBNUMBER.match(text, match.end())
    if not subnumber:
        return label, match.end()
    rises = int(subnumber[1]) > split_label(label).number
    if may_be_range and rises and not _repeats_chapter(text, subnumber.end(), label):
        return label, match.end()
    return f"{label}-{int(subnumber[1])}", subnumber.end()


def _repeats_chapter(text: str, at: int, chapter: str) -> bool:
    """Return whether the next label starts with the same chapter number, as in "Figures 2-3 and 2-4"."""
    joint = _AND.match(text, at) or _THROUGH.match(text, at)
    return joint is not None and text.startswith(f"{chapter}-", joint.end())


def _next_label(text: str, at: int, before: str) -> tuple[str, int] | None:
    """Return the next label in a list of figures and the offset of its end, or None.

    A lone letter takes its number from the label `before` it: the B of "4A and B" gives 4B.
    """
    if label := _label_at(text, at, may_be_range="-" not in before):
        return label
    letter = _LONE_LETTER.match(text, at)
    if letter and before[-1].isalpha() and _normalise_label(letter[0]) > before[-1]:
        return before[:-1] + _normalise_label(letter[0]), letter.end()
    return None


def _range_end(text: str, at: int, first: str, several: bool) -> tuple[str, int] | None:
    """Return the last label of a range that starts with `first`, and the offset of its end.

    Return None if no range continues at offset `at`, as in "FIG. 3 to 40 degrees". `several` says that the
    mention may name several figures, as one that starts with "FIGS." does.
    """
    if not (joint := _THROUGH.match(text, at)):
        return None
    prefix = _PREFIX.match(text, joint.end())
    last = _next_label(text, (prefix or joint).end(), first)
    if not (last and _expand_range(first, last[0])):
        return None
    return last if several or prefix or _follows(last[0], first) else None


def _expand_range(first: str, last: str) -> list[str]:
    """Return the labels after `first`, up to and including `last`: 2B and 2C for 2A to 2C.

    The list is empty if the two make no range, or if it would span more than `MAX_LABELS_IN_MENTION` figures.
    """
    one, other = (re.fullmatch(r"(.*?)(\d+|[A-Z])", label) for label in (first, last))
    if one and other and one[1] == other[1] and one[2].isdigit() == other[2].isdigit():
        value, spell = (int, str) if one[2].isdigit() else (ord, chr)
        steps = range(value(one[2]) + 1, value(other[2]) + 1)
        return [one[1] + spell(step) for step in steps] if len(steps) < MAX_LABELS_IN_MENTION else []
    start, end = split_label(first), split_label(last)
    if not 0 < end.number - start.number < MAX_LABELS_IN_MENTION:
        return []
    if start.suffix and start.suffix == end.suffix:
        return [f"{number}{end.suffix}" for number in range(start.number + 1, end.number + 1)]
    # A range such as 3B-6C does not say whether 4 and 5 have parts, so they are listed whole.
    numbers = [str(number) for number in range(start.number + 1, end.number)]
    opening = f"{end.number}A"
    return [*numbers, *([opening, *_expand_range(opening, last)] if end.suffix.isalpha() else []), last]


def _follows(label: str, before: str) -> bool:
    """Return whether a label sorts after `before`, with the same figure number or the next."""
    return (
        split_label(label) > split_label(before)
        and split_label(label).number - split_label(before).number <= 1
    )


def _label_from_match(label: re.Match[str]) -> str:
    """Return a matched label in normal form, correcting an l, I or O that OCR read for a digit."""
    number = label["number"]
    if not re.match(r"[A-HJ-Z]", number):
        number = number.translate(str.maketrans("lIO", "110"))
    suffix = _normalise_label(label["suffix"] or "")
    return _normalise_label(number + label["section"]) + (f"-{suffix}" if suffix.isdigit() else suffix)


def _normalise_label(label: str) -> str:
    return re.sub(r"[()^ ]", "", unicodedata.normalize("NFKC", label)).upper()
