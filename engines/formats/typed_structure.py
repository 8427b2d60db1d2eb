"""The structure that a writer typed without markup: headings in capitals, and numbers such as [0045]."""

import re
from dataclasses import replace

from domain.documents.content import BlockKind
from engines.formats.reading import PARAGRAPH_GAP, Passage, looks_like_caption

PARAGRAPH_NUMBER = re.compile(r"[\[【［] ?(\d{3,6}) ?[\]】］]")

_MAX_HEADING_CHARS = 120
_MAX_HEADING_WORDS_WITH_PERIOD = 6
_MAX_PARAGRAPH_NUMBER_STEP = 3
_WORD = re.compile(r"[^\W\d]{4}")
_NOT_IN_HEADINGS = re.compile(r"[\t\n=\[]|   \S|[,;]$|\b(?:INC|LLC|LTD|CORP)\b")
_AFTER_CITED_NUMBER = re.compile(r"\s*(?:[-–,;)]\s*\[|[,;)]|(?:of|to|and|through|above|below)\b)")
_UNFINISHED = re.compile(r"(?:[:,;：，；、]|[,;] (?:and|or))\Z")


def is_typed_heading(text: str) -> bool:
    """Tell whether text is a short line in capitals, and not a caption, sentence or company name."""
    if len(text) > _MAX_HEADING_CHARS or not text.isupper() or looks_like_caption(text):
        return False
    is_sentence = text.endswith(".") and len(text.split()) > _MAX_HEADING_WORDS_WITH_PERIOD
    return bool(_WORD.search(text)) and not _NOT_IN_HEADINGS.search(text) and not is_sentence


def mark_typed_structure(passages: list[Passage]) -> list[Passage]:
    """Return the passages with their typed headings and paragraph numbers marked."""
    numbers = _find_paragraph_numbers(passages)
    marked: list[Passage] = []
    for index, passage in enumerate(passages):
        stands_alone = all("\n" in it.gap for it in passages[index : index + 2])
        if index in numbers:
            passage = replace(passage, paragraph=numbers[index])
        elif passage.kind is BlockKind.PARAGRAPH and stands_alone and is_typed_heading(passage.text):
            passage = replace(passage, kind=BlockKind.HEADING, level=1)
        elif marked and marked[-1].paragraph and _continues_paragraph(marked[-1], passage):
            passage = replace(passage, paragraph=marked[-1].paragraph)
        marked.append(passage)
    return marked


def _find_paragraph_numbers(passages: list[Passage]) -> dict[int, str]:
    """Map the index of each numbered passage to its paragraph number.

    A number counts only if it opens or continues a series. That rules out a year in a case citation ([2019]),
    a crystal direction ([110]) and a single paragraph that is quoted from another document.
    """
    found = [
        (index, match[1], _AFTER_CITED_NUMBER.match(passage.text, match.end()) is not None)
        for index, passage in enumerate(passages)
        if passage.kind in (BlockKind.PARAGRAPH, BlockKind.HEADING)
        and (match := PARAGRAPH_NUMBER.match(passage.text))
    ]
    numbers: dict[int, str] = {}
    last = None
    for position, (index, digits, is_cited) in enumerate(found):
        number = int(digits)
        has_next = any(int(it) == number + 1 for _, it, _ in found[position + 1 : position + 2])
        opens_document = len(digits) > 3 and (index == 0 or number == 1)
        opens_series = number > 0 and int(digits[0]) == 0 and (has_next or opens_document)
        # A series may skip a number or two, where a paragraph was deleted or its number is in a table.
        max_step = 1 if is_cited else _MAX_PARAGRAPH_NUMBER_STEP
        continues_series = last is not None and 0 < number - last <= max_step
        if continues_series or (opens_series and not is_cited):
            numbers[index], last = digits, number
    return numbers


def _continues_paragraph(before: Passage, passage: Passage) -> bool:
    """Tell whether a passage belongs to the same numbered paragraph as the one before it."""
    if passage.kind in (BlockKind.HEADING, BlockKind.FOOTNOTE) or PARAGRAPH_NUMBER.match(passage.text):
        return False
    if passage.kind is BlockKind.FORMULA or PARAGRAPH_NUMBER.fullmatch(before.text):
        return True
    if before.kind is BlockKind.FORMULA and passage.gap != PARAGRAPH_GAP:
        return True
    return passage.text.split(maxsplit=1)[0].islower() or _UNFINISHED.search(before.text[-8:]) is not None
