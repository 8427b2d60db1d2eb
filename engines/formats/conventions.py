"""Structure that a writer typed and did not mark: headings in capitals, and numbers such as [0045]."""

import re
from dataclasses import replace

from domain.documents.content import BlockKind
from engines.formats.reading import PARAGRAPH_GAP, Passage, looks_like_caption

PARAGRAPH_NUMBER = re.compile(r"[\[【［] ?(\d{3,6}) ?[\]】］]")

_LONGEST_HEADING = 120
_WORD = re.compile(r"[^\W\d]{4}")
_NO_HEADING = re.compile(r"[\t\n=\[]|   \S|[,;]$|\b(?:INC|LLC|LTD|CORP)\b")
_REFERENCE = re.compile(r"\s*(?:[-–,;)]\s*\[|[,;)]|(?:of|to|and|through|above|below)\b)")
_UNFINISHED = re.compile(r"(?:[:,;：，；、]|[,;] (?:and|or))\Z")


def is_typed_heading(text: str) -> bool:
    if len(text) > _LONGEST_HEADING or not text.isupper() or looks_like_caption(text):
        return False
    is_sentence = text.endswith(".") and len(text.split()) > 6
    return bool(_WORD.search(text)) and not _NO_HEADING.search(text) and not is_sentence


def with_conventions(passages: list[Passage]) -> list[Passage]:
    numbers = _typed_numbers(passages)
    marked: list[Passage] = []
    for index, passage in enumerate(passages):
        stands_alone = all("\n" in it.gap for it in passages[index : index + 2])
        if index in numbers:
            passage = replace(passage, paragraph=numbers[index])
        elif passage.kind is BlockKind.PARAGRAPH and stands_alone and is_typed_heading(passage.text):
            passage = replace(passage, kind=BlockKind.HEADING, level=1)
        elif marked and marked[-1].paragraph and _continues(marked[-1], passage):
            passage = replace(passage, paragraph=marked[-1].paragraph)
        marked.append(passage)
    return marked


def _typed_numbers(passages: list[Passage]) -> dict[int, str]:
    """By index. A law report's [2019], a crystal's [110] and a paragraph quoted alone are in no series."""
    found = [
        (index, match[1], _REFERENCE.match(passage.text, match.end()) is not None)
        for index, passage in enumerate(passages)
        if passage.kind in (BlockKind.PARAGRAPH, BlockKind.HEADING)
        and (match := PARAGRAPH_NUMBER.match(passage.text))
    ]
    numbers: dict[int, str] = {}
    last = None
    for place, (index, digits, is_reference) in enumerate(found):
        number = int(digits)
        has_next = any(int(it) == number + 1 for _, it, _ in found[place + 1 : place + 2])
        opens_document = len(digits) > 3 and (index == 0 or number == 1)
        opens_series = number > 0 and int(digits[0]) == 0 and (has_next or opens_document)
        # A series may skip a number or two, where a paragraph was deleted or its number is in a table.
        goes_on = last is not None and 0 < number - last <= (1 if is_reference else 3)
        if goes_on or (opens_series and not is_reference):
            numbers[index], last = digits, number
    return numbers


def _continues(before: Passage, passage: Passage) -> bool:
    if passage.kind in (BlockKind.HEADING, BlockKind.FOOTNOTE) or PARAGRAPH_NUMBER.match(passage.text):
        return False
    if passage.kind is BlockKind.FORMULA or PARAGRAPH_NUMBER.fullmatch(before.text):
        return True
    if before.kind is BlockKind.FORMULA and passage.gap != PARAGRAPH_GAP:
        return True
    return passage.text.split(maxsplit=1)[0].islower() or _UNFINISHED.search(before.text[-8:]) is not None
