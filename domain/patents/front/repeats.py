"""Chooses among the readings of a title or an inventor's name, which a patent prints more than once.

The sheets of an early patent repeat both, and a later patent repeats its title above the specification.
"""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import partial
from itertools import islice

from domain.documents.kinds import RunningHeads
from domain.patents.record import Fact
from domain.text.misreadings import count_edits, letters_of

_WORD = re.compile(r"[^\W_]+")
_LINE_IN_CAPITALS = re.compile(r"^[^a-z\n]{3,400}(?:\n\n?[^a-z\n]{3,400}){0,5}$", re.MULTILINE)
_SEARCHED_LENGTH = 60_000
# The share of its letters that another reading of a title must have in common with it.
_MIN_LIKENESS = 0.75
_MAX_REPEATS = 10
_MAX_WORD_EDITS = 2
_MIN_USE_RATIO = 5
_MIN_NAME_LETTERS = 4
_SIGNATURE_REACH = 2000
_MIN_CHECKED_LETTERS = 5
_ENDING = re.compile(r"(?:e[sdr]?|s|y)\Z")


def choose_title(title: Fact, text: str, heads: RunningHeads) -> Fact:
    """Return the title, with another reading of each word that the rest of the patent seldom or never uses.

    That reading must come from a repeat of the title, and be a word that the patent uses far more.
    """
    (uses, repeats), value = _find_uses(title, text, heads), title.value
    for repeat in repeats:
        for start, end, other in reversed(list(_differences(value, repeat))):
            if _is_better_reading(other.lower(), value[start:end].lower(), uses):
                value = value[:start] + other + value[end:]
    return title._replace(value=value)


def check_title(title: Fact, text: str, heads: RunningHeads) -> Iterator[str]:
    """Yield a sentence for each word of the title that may be misread.

    The patent's prose lacks such a word, and has one like it. Or no repeat of the title bears it out, and
    one reads it a little otherwise.
    """
    uses, repeats = _find_uses(title, text, heads)
    prose = {
        word.lower() for word in _WORD.findall(text[: title.start] + text[title.end :]) if not word.isupper()
    }
    repeated = {word for repeat in repeats for word in _WORD.findall(repeat.lower())}
    for word in dict.fromkeys(_WORD.findall(title.value.lower())):
        if len(word) < _MIN_CHECKED_LETTERS or not word.isascii() or word in prose:
            continue
        others = (it for it in uses if uses[it] >= _MIN_USE_RATIO) if word in repeated else (*uses, *repeated)
        alike = sorted(each for each in others if count_edits(each, word) == 1)
        if alike and not any(_is_inflection(word, each) for each in alike):
            other = max(alike, key=uses.__getitem__)
            yield f"The title has “{word.upper()}”, which may be a misreading of “{other.upper()}”."


def _find_uses(title: Fact, text: str, heads: RunningHeads) -> tuple[Counter[str], list[str]]:
    """Return how often the rest of the text uses each word, and the lines that repeat the title."""
    body = text[: title.start] + text[title.end : _SEARCHED_LENGTH]
    lines = (*(line for _, line in heads), *_LINE_IN_CAPITALS.findall(body))
    repeats = islice((each for each in lines if _is_repeat(each, title.value)), _MAX_REPEATS)
    return Counter(_WORD.findall(body.lower())), list(repeats)


def _is_inflection(one: str, other: str) -> bool:
    """Return whether two words differ only in their endings, as "pumps" and "pump" or "mixer" and "mixed"."""
    return _ENDING.sub("", one) == _ENDING.sub("", other)


def choose_name(inventor: Fact, text: str, heads: RunningHeads) -> Fact:
    """Return the inventor, with the family name that the sheets and the signature agree on, if any."""
    *_, family = [None, *_WORD.finditer(inventor.value)]
    if family is None or len(family[0]) < _MIN_NAME_LETTERS:
        return inventor
    lines = (*(line for _, line in heads), *_LINE_IN_CAPITALS.findall(text[-_SIGNATURE_REACH:]))
    repeats = Counter(word for line in lines for word in _WORD.findall(line) if word.isupper())
    if any(letters_of(each) == letters_of(family[0]) for each in repeats):
        return inventor
    alike = (
        each
        for each, count in repeats.most_common()
        if count > 1 and count_edits(each, family[0].upper()) == 1
    )
    if (other := next(alike, None)) is None:
        return inventor
    other = other if family[0].isupper() else other.capitalize()
    return inventor._replace(value=inventor.value[: family.start()] + other + inventor.value[family.end() :])


def _is_better_reading(other: str, own: str, uses: Counter[str]) -> bool:
    # The sheets were lettered before the title was final, so a plural may be no misreading.
    shorter, longer = sorted((own, other), key=len)
    if longer in (f"{shorter}s", f"{shorter}es") or count_edits(own, other) > _MAX_WORD_EDITS + len(own) // 8:
        return False
    own_uses, other_uses = (min(uses[word] for word in _WORD.findall(each)) for each in (own, other))
    return other_uses > _MIN_USE_RATIO * own_uses


def _is_repeat(line: str, title: str) -> bool:
    """Return whether a line starts with the title, but for misreadings. A heading may follow it."""
    own = letters_of(title)
    return bool(own) and count_edits(letters_of(line)[: len(own)], own) <= (1 - _MIN_LIKENESS) * len(own)


def _differences(title: str, repeat: str) -> Iterator[tuple[int, int, str]]:
    """Yield the offsets of each run of the title's words that a repeat reads otherwise, with that reading."""
    own, others = list(_WORD.finditer(title)), list(_WORD.finditer(repeat))
    matcher = SequenceMatcher(
        None, [it[0].lower() for it in own], [it[0].lower() for it in others], autojunk=False
    )
    for change, first, last, other_first, other_last in matcher.get_opcodes():
        if change == "replace":
            start, end = own[first].start(), own[last - 1].end()
            # After the title's last word, the repeat may run on into a heading.
            ends = others[other_first if last == len(own) else other_last - 1 : other_last]
            readings = (" ".join(repeat[others[other_first].start() : each.end()].split()) for each in ends)
            yield start, end, min(readings, key=partial(count_edits, title[start:end]))
