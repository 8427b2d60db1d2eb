"""Structure that a writer typed and did not mark: headings in capitals, and numbers such as [0045]."""

import re
from dataclasses import replace

from domain.content import BlockKind
from engines.formats.reading import PARAGRAPH_GAP, Passage, looks_like_caption

PARAGRAPH_NUMBER = re.compile(r"[\[【［] ?(\d{3,6}) ?[\]】］]")

_LONGEST_HEADING = 120
_WORD = re.compile(r"[^\W\d]{4}")
_NO_HEADING = re.compile(r"[\t\n=\[]|   \S|[,;]$|\b(?:INC|LLC|LTD|CORP)\b")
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
        stands_alone = all(it.gap != " " for it in passages[index : index + 2])
        if index in numbers:
            passage = replace(passage, paragraph=numbers[index])
        elif passage.kind is BlockKind.PARAGRAPH and stands_alone and is_typed_heading(passage.text):
            passage = replace(passage, kind=BlockKind.HEADING, level=1)
        elif marked and marked[-1].paragraph and _continues(marked[-1], passage):
            passage = replace(passage, paragraph=marked[-1].paragraph)
        marked.append(passage)
    return marked


def _typed_numbers(passages: list[Passage]) -> dict[int, str]:
    """By index. A law report's [2019] or a crystal's [110] is no paragraph number: it is in no series."""
    found = [
        (index, match[1])
        for index, passage in enumerate(passages)
        if passage.kind in (BlockKind.PARAGRAPH, BlockKind.HEADING)
        and (match := PARAGRAPH_NUMBER.match(passage.text))
    ]
    numbers: dict[int, str] = {}
    last = None
    for place, (index, digits) in enumerate(found):
        number = int(digits)
        has_next = any(int(it) == number + 1 for _, it in found[place + 1 : place + 2])
        is_padded = number > 0 and int(digits[0]) == 0
        if (is_padded and (len(digits) > 3 or has_next)) or last == number - 1:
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
