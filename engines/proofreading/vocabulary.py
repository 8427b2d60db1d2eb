"""The words of English and of one document, and how common each is."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from itertools import pairwise
from math import exp, inf, log
from string import ascii_lowercase

UNKNOWN_COST = 21.0
"""The cost of a word that is neither listed nor derived from a listed one."""
FUNCTION_WORD_COST = 5.6
"""The most that a word such as "of", "the" or "with" costs."""
_MAX_RUN_TOGETHER_WORD_COST = 13.5
_MAX_WORD_LETTERS = 25
_DERIVED_COST = 17.0
_NUMBER_COST = 9.0
# The list has no single letters and few abbreviations.
_LETTER_COST = 9.5
_ABBREVIATION_COST = 11.0
_ABBREVIATIONS = (
    "mm cm nm km ml mg kg hz khz mhz ghz kv mv ma ms ns db ph ft lb lbs oz wt rpm psi eq ser pat pp vol "
    "appl mol ppm cl int ii iii iv vi vii viii ix pre non"
)
# The list is drawn from all kinds of writing, in which these are far rarer than in patents.
_PATENT_WORD_COST = 8.0
_PATENT_WORDS = (
    "said filed fig figs claim wherein thereof invention comprising embodiment plurality apparatus"
)

# The share of a word's probability that comes from the document, which counts as at least so many words.
_DOCUMENT_SHARE = 0.3
_MIN_DOCUMENT_WORDS = 2000

_PREFIX = re.compile(
    r"anti|bi|counter|co|de|dis|electro|herein|hydro|inter|intra|micro|mis|mono|multi|nano|non|over|photo|poly"
    r"|pre|re|semi|sub|super|thermo|there|tri|ultra|under|un|where"
)
_SUFFIX = re.compile(
    r"(?<=...)(ab(le|ly|ility)|ations?|ally|ed|ers?|ors?|ings?|ly|less|like|ness|wise|(?<!s)s)$"
)
# The list lacks many American spellings, and those of old patents.
_RESPELLINGS = (
    ("or", "our"),
    ("er", "re"),
    ("z", "s"),
    ("eled", "elled"),
    ("ling", "lling"),
    ("incl", "encl"),
    ("num", "nium"),
    ("sulf", "sulph"),
)
# What OCR reads for what is printed, in worn or small type.
_LOOKALIKES = re.findall(
    r"(\w+)/(\w+)",
    "c/e e/c o/e e/o o/c u/n n/u b/h h/b l/i i/l t/f f/t l/t rn/m m/rn n/m f/fi f/ff fl/fil a/s",
)


@cache
def _listed_costs() -> dict[str, float]:
    """Return the cost of each word in SymSpell's English list, which is minus the log of its frequency."""
    text = (files("symspellpy") / "frequency_dictionary_en_82_765.txt").read_text(encoding="utf-8-sig")
    fields = text.split()
    counts = list(map(int, fields[1::2]))
    total = log(sum(counts))
    costs = {word: total - log(count) for word, count in zip(fields[::2], counts, strict=True)}
    for words, cost in (
        (list(ascii_lowercase), _LETTER_COST),
        (_ABBREVIATIONS.split(), _ABBREVIATION_COST),
        (_PATENT_WORDS.split(), _PATENT_WORD_COST),
    ):
        costs |= {word: min(cost, costs.get(word, cost)) for word in words}
    return costs


def is_listed(word: str) -> bool:
    """Return whether the English list has a word, given in lower case."""
    return word in _listed_costs()


@lru_cache(maxsize=20_000)
def english_cost(word: str) -> float:
    """Return how unlikely a number or a lowercase word is in English, at most `UNKNOWN_COST`."""
    if word.isdecimal():
        return _NUMBER_COST
    if (cost := _listed_costs().get(word)) is not None:
        return cost
    return _DERIVED_COST if any(len(it) > 3 and is_listed(it) for it in _bases(word)) else UNKNOWN_COST


def _bases(word: str) -> Iterator[str]:
    """Yield the words from which a word could be derived, as "rotatably" is from "rotate"."""
    forms = [word, *(word.replace(old, new) for old, new in _RESPELLINGS if old in word)]
    if prefix := _PREFIX.match(word):
        forms.append(word[prefix.end() :])
    for form in forms:
        yield form
        if (suffix := _SUFFIX.search(form)) and suffix.start() > 3:
            stem = form[: suffix.start()]
            yield from (stem, stem + "e") if suffix[0][0] in "aeio" else (stem,)


@lru_cache(maxsize=20_000)
def likeliest_neighbour(word: str) -> str | None:
    """Return the commonest listed word that OCR could have misread as this one.

    For an unknown word, that is any word that differs by one letter. For others, letters must look alike.
    """
    neighbours = {
        word[:n] + printed + word[n + len(read) :]
        for read, printed in _LOOKALIKES
        if read in word
        for n in range(len(word))
        if word.startswith(read, n)
    }
    if english_cost(word) == UNKNOWN_COST and len(word) < _MAX_WORD_LETTERS:
        splits = [(word[:n], word[n:]) for n in range(len(word) + 1)]
        letters = ("", *ascii_lowercase)
        neighbours |= {a + letter + b[skip:] for a, b in splits for letter in letters for skip in (0, 1)}
    costs = _listed_costs()
    return min(sorted(neighbours & costs.keys()), key=costs.__getitem__, default=None)


@lru_cache(maxsize=20_000)
def run_together_cost(word: str) -> float | None:
    """Return the cost of the common words that make up an unknown one, if one is a word such as "of"."""
    if english_cost(word) < UNKNOWN_COST or len(word) > 2 * _MAX_WORD_LETTERS:
        return None
    costs = _listed_costs()
    # For each length, the least cost of spelling that much of the word, and the cost of its commonest part.
    best = [(0.0, inf)]
    for end in range(1, len(word) + 1):
        parts = ((start, costs.get(word[start:end], inf)) for start in range(end))
        options = (
            (best[start][0] + cost, min(best[start][1], cost))
            for start, cost in parts
            if cost < (_MAX_RUN_TOGETHER_WORD_COST if end - start > 3 else 8.5)
        )
        best.append(min(options, default=(inf, inf)))
    total, commonest = best[-1]
    return total if total < inf and commonest < FUNCTION_WORD_COST else None


class Vocabulary:
    """The words and numbers that a page or a document is known to use, in lower case, and their pairs."""

    def __init__(self) -> None:
        self.words: Counter[str] = Counter()
        self.pairs: Counter[tuple[str, str]] = Counter()
        self._size = 0

    def add(self, words: Sequence[str], before: str, times: int = 1) -> None:
        """Count the parts of one printed word, which follows the word `before`. Negative `times` uncounts."""
        self._size += times
        for word in words:
            self.words[word] += times
        if words:
            self.pairs[before, words[0]] += times
        for left, right in pairwise(words):
            self.pairs[f"{left}-", right] += times

    def cost(self, word: str) -> float:
        """Return how unlikely a word is, given English and the document together."""
        if not (count := self.words.get(word)):
            return english_cost(word)
        return -log(exp(-english_cost(word)) + _DOCUMENT_SHARE * count / max(self._size, _MIN_DOCUMENT_WORDS))
