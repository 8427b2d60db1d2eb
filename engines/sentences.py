"""Splits patent and legal prose into sentences.

General-purpose splitters break at "U.S. Pat. No." and "col.", or miss the end of "shown in FIG. 3. The". This
one does not split at a doubtful full stop, because quoting two sentences together is harmless, while quoting
half of one can mislead.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from domain.documents.content import Block, BlockKind
from domain.text.spans import Span, trimmed


def _word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Abbreviations that introduce what follows, and so never end a sentence.
_NEVER_LAST = _word_set("e.g i.e eg ie cf v vs viz mr mrs messrs dr drs prof hon approx a.k.a w.r.t incl esp")
# Abbreviations that are followed by a label, which may be a letter.
_BEFORE_LABELS = _word_set(
    "fig figs no nos col cols ll ln para paras par pp pg pgs ex exs exh app appx eq eqs eqn sec secs ch chap "
    "vol vols art pt ref refs tab cl abb nr"
)
_ABBREVIATIONS = _BEFORE_LABELS | _word_set(
    "al etc seq id ibid pat pats pub publ publn appl appln applns ser prov reg dkt doc docs decl dep depo tr "
    "pet resp br mot opp op aff amend attn atty dept div ed eds rev supp suppl cir fed ct dist ltd inc corp "
    "co cos bros assn ass'n int'l intl nat'l natl univ inst mfg jr sr esq st ave blvd rd mt ph.d ms "
    "jan feb mar apr jun jul aug sep sept oct nov dec calif cal mass conn del fla tex va wash ill mich minn "
    "colo ariz pa md wis stat civ evid cong cert proc acad sci soc am biol biochem biophys chem mol med phys "
    "immunol natl res lett trans conf symp eng engl eur int exp clin ann anal opt pharm org comm commun "
    "wt min max avg hr hrs oz lb lbs ft sq cu deg temp conc ca aq sat calc calcd equiv est sp spp var tel ext"
)
# Abbreviations that are ordinary words when they are in lower case.
_ALSO_WORDS = _word_set("art tab app pet pat pub mass wash ill am opt sat dec mar par op fed chap amend")
# Words that start a sentence even after an abbreviation.
_SENTENCE_STARTERS = _word_set(
    "The This That These Those There Then Thus Therefore They Their It Its In If As At An On For From To Of "
    "By With Without When Where While Whereas Which What Who We Our He She His Her You However Hence Here "
    "Accordingly Additionally Also Alternatively Although After Before Because Both But Each Every Such Some "
    "See Since So Further Furthermore Moreover Next Finally Nor Not Neither None Nothing One Other Another "
    "All Any Once Upon Under Using During Referring Regarding According Similarly Specifically Preferably "
    "Typically Instead Nevertheless Consequently Applicant Applicants Petitioner Claim Claims FIG FIGS"
)
_ABBREVIATED_STARTERS = _NEVER_LAST | _BEFORE_LABELS | {"id", "ibid"}
_BEFORE_NAMES = _word_set("by to of and or from with for see in v al inventor examiner applicant")

_STOP = re.compile(
    r"(?<![.?!…])(?P<western>[.?!…]++)[)\]\"'”’»⁰¹²³⁴⁵⁶⁷⁸⁹†‡*]*+(?=\s)"
    r"|(?:[。！？｡]++|(?<![\dA-Za-zＡ-Ｚａ-ｚ])．)(?:[」』）”’)]++(?![とをのがは])|(?![」』）”’)]))"
)
# What follows a stop: opening brackets or quotation marks, a word, and the two characters after it.
_AFTER_STOP = re.compile(r"\s++(?P<opening>[(\[\"'“‘«]{0,4})(?P<word>\w{0,30})(?P<rest>.?.?)", re.DOTALL)
_NUMBER_ONLY = re.compile(
    r"\s*(?:\[\d+\]\s*)?(?:(?:claim|step|example|table|fig\.|figure)\s+)?"
    r"(?:\d+[a-z]?(?:\.\d+)*(?:\.?\s?[-–]\s?\d+)?|[a-z]|[ivx]+)",
    re.IGNORECASE,
)
_FIRST_ITEM = re.compile(r"(?:(?:claim|claimed(?:\sis)?|follows|steps(?:\sof)?):\s+|(?<!NO):\n\s*)1\Z")
_DOTTED_ABBREVIATION = re.compile(r"(?:[^\W\d]{1,4}\.)+[^\W\d]{1,4}")
_LOOK_BACK_CHARS = 60

_ROW = re.compile(r"[^\n]+")
_CELL = re.compile(r"[^\t]+")
_VALUE = re.compile(r"\W{0,3}\d[\d.,]*+\W?\w{0,3}|[-–—]")
# Two Chinese or Japanese characters count as a word.
_WORD = re.compile(r"[\u3040-\u9fff]{2}|[^\W\d]{2,}|\b[aA]\b")
_CLAUSE_END = re.compile(r"(?:[.;:,?!。；][\"”’)]?|[;,] (?:and|or))$")
_MIN_PROSE_WORDS = 6


def split(text: str, blocks: Sequence[Block]) -> list[Span]:
    """Return the span of each sentence in the blocks, in order and without surrounding white space.

    No sentence crosses from one block, one row of a table or one cell of prose to the next. A row of data is
    one sentence.
    """
    spans = (span for block in blocks for span in _split_block(text, block))
    return [trimmed for span in spans if (trimmed := _trim(text, span))]


def _split_block(text: str, block: Block) -> Iterator[Span]:
    if block.kind is not BlockKind.TABLE:
        yield from _split_sentences(text, Span(block.start, block.end))
        return
    for row in _ROW.finditer(text, block.start, block.end):
        yield from _split_row(text, Span(*row.span()))


def _split_row(text: str, row: Span) -> Iterator[Span]:
    """Yield the sentences in a row of a table. A short cell, such as a label, goes with its neighbour."""
    cells = list(_CELL.finditer(text, *row))
    has_values = sum(bool(_VALUE.fullmatch(cell[0])) for cell in cells[1:]) > 1
    prose = [cell for cell in cells if _is_prose(cell[0], has_values)]
    if not prose:
        yield row
        return
    for start, end in pairwise([row.start, *(cell.start() for cell in prose[1:]), row.end]):
        first = start
        for sentence in _split_sentences(text, Span(start, end)):
            is_in_prose = any(cell.start() < sentence.end < cell.end() for cell in prose)
            if is_in_prose or sentence.end == end:
                yield Span(first, sentence.end)
                first = sentence.end


def _is_prose(cell: str, has_values: bool) -> bool:
    """Return whether a cell is prose. Beside a row's values, a long name or condition is not."""
    words = len(_WORD.findall(cell))
    is_punctuated = bool(_CLAUSE_END.search(cell[-8:]))
    if has_values:
        return words >= _MIN_PROSE_WORDS * (1 if is_punctuated else 3)
    return words >= _MIN_PROSE_WORDS or (
        words > 1 and is_punctuated and cell.split()[-1][:-1].lower() not in _ABBREVIATIONS
    )


def _split_sentences(text: str, unit: Span) -> Iterator[Span]:
    start = unit.start
    for stop in _STOP.finditer(text, *unit):
        if not stop["western"] or _ends_sentence(text, start, stop, unit.end):
            yield Span(start, stop.end())
            start = stop.end()
    yield Span(start, unit.end)


def _ends_sentence(text: str, start: int, stop: re.Match[str], end: int) -> bool:
    """Return whether the ".", "?", "!" or ellipsis that `stop` matched ends a sentence.

    `start` is the offset at which the current sentence began. `end` is the end of its block or table row.
    """
    following = _AFTER_STOP.match(text, stop.end(), end)
    if following is None or not _could_start_sentence(following):
        return False
    if stop["western"][-1] in "?!":
        return True
    before = text[max(start, stop.start() - _LOOK_BACK_CHARS) : stop.start()]
    if _FIRST_ITEM.search(before) or (
        stop.start() - start <= _LOOK_BACK_CHARS and _NUMBER_ONLY.fullmatch(before)
    ):
        return False
    if stop["western"] != "." or not before or before[-1].isspace():  # An ellipsis.
        return _surely_starts_sentence(following)
    return _is_last_word(["", *before.split()][-2:], following)


def _could_start_sentence(following: re.Match[str]) -> bool:
    """Return whether the text after a full stop, "?" or "!" could start a sentence."""
    word = following["word"]
    if not word:
        return not following["rest"].startswith(tuple(".,;:)]&=×%–-"))
    if following["opening"] and following["rest"].startswith(")"):  # An item, such as (a).
        return True
    return not word[0].islower() or not word.islower()  # "mRNA" and "pH" open sentences as they are.


def _is_last_word(words: list[str], following: re.Match[str]) -> bool:
    """Return whether a full stop ends its sentence, and does not merely end an abbreviation.

    `words` are the two words before the full stop, and `following` matches the text after it.
    """
    earlier, word = words[0], re.split(r"[(\[\"“‘—/]", words[1])[-1].replace("’", "'")
    lower = word.lower()
    if lower in _NEVER_LAST and not (word.isupper() and word.isalpha()):
        return False
    if lower in _ABBREVIATIONS and word not in _ALSO_WORDS:
        return _surely_starts_sentence(following) and not (
            lower in _BEFORE_LABELS and len(following["word"]) == 1
        )
    if word in _ALSO_WORDS and following["word"].isdigit() and following["rest"][:1] != ".":
        return False
    if (
        _DOTTED_ABBREVIATION.fullmatch(word)
        or _is_initial(earlier, word, following)
        or _is_in_abbreviated_title(words, following)
    ):
        return _surely_starts_sentence(following)
    return True


def _is_initial(earlier: str, word: str, following: re.Match[str]) -> bool:
    """Return whether `word` is one letter that abbreviates a name or a unit, as in "John Q. Smith".

    A letter that labels something, as in "along axis A.", is not an initial. `earlier` is the word before it.
    """
    letter = word.rpartition("-")[2].lstrip("°") if "." in word or "°" in word else word
    if len(letter) != 1 or not letter.isalpha():
        return False
    if following["opening"] or not following["word"].istitle() or following["rest"].startswith("."):
        return True
    is_label = earlier.islower() and earlier.isalpha() and earlier not in _BEFORE_NAMES
    return letter.isupper() and not is_label and "°" not in earlier + word and not earlier.isdigit()


def _is_in_abbreviated_title(words: list[str], following: re.Match[str]) -> bool:
    """Return whether a full stop is inside the abbreviated name of a journal or court.

    An example is "J. Virol. Meth. 12". `words` are the two words before the full stop.
    """
    earlier, word = words
    if not (word.istitle() and word.isalpha()):
        return False
    after_abbreviation = earlier.istitle() and earlier.endswith(".")
    next_word = following["word"]
    may_start = next_word.lower() in _ABBREVIATED_STARTERS
    before_abbreviation = next_word.istitle() and following["rest"].startswith(".") and not may_start
    before_volume = following["word"].isdigit() and following["rest"].startswith((":", "(", ",", " ("))
    return before_abbreviation or before_volume or (after_abbreviation and following["word"].isdigit())


def _surely_starts_sentence(following: re.Match[str]) -> bool:
    """Return whether the text after a full stop certainly starts a sentence, even after an abbreviation."""
    word, rest = following["word"], following["rest"]
    if following["opening"] == "[":
        return word.startswith("0") and rest.startswith("]")
    if word in ("A", "I"):
        return rest[:1].isspace() and rest[1:].islower()
    return word in _SENTENCE_STARTERS and "(" not in following["opening"]


def _trim(text: str, span: Span) -> Span | None:
    return trimmed(text, span) if text[span.start : span.end].strip() else None
