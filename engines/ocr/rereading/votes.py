"""Pools what the readers of a word say into the ink's support for each reading."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import log1p

from rapidfuzz.distance import Levenshtein

from domain.documents.content import Candidate
from engines.ocr.tokens import Row, Token, Votes, bounding_box, confidence_of, has_cjk, text_of

# The probability that the recogniser gives, in effect, to a reading that it does not list.
_UNLISTED_PROBABILITY = 0.0005
# Two readings by one model make the same mistakes, so each counts for less than one.
_REREAD_WEIGHTS = (0.6, 0.8)
# A hidden layer is far more reliable in its letters than in its punctuation, spaces and capitals.
_LAYER_LETTERS_SUPPORT = 3.8
_LAYER_EXACT_SUPPORT = 1.5
_MAX_CANDIDATES = 10
_MAX_MERGED_WORDS = 4

# What a mark that the recogniser lost costs the reading that restores it.
_LOST_SPACE_SUPPORT = 2.5
_DOT_FOR_HYPHEN_SUPPORT = 3.5
_LOST_HYPHEN_SUPPORT = 7.5
_LOST_SPACE = re.compile(r"(?<=[A-Za-z]{2}[,;.])(?=[A-Za-z\d])|(?<=\w[,;])(?=[A-Za-z]{2})")
_MAY_BE_BROKEN = re.compile(r"(.*[A-Za-z][a-zA-Z])([.·,]?)")
# Such layers have no Greek, exponents or signs, so they cannot speak against those.
_BEYOND_LAYER = re.compile(r"[^\x20-\x7eÀ-ɏ‘’“”–—]|[_^]\(")
_PLAIN_MARKS = str.maketrans("‘’“”–—", "''\"\"--")


def candidates_of(token: Token, ends_line: bool) -> tuple[Candidate, ...]:
    """Return a word's readings with the ink's support for each, starting with the token's own text."""
    votes = token.votes
    assert votes
    weights = _REREAD_WEIGHTS if len(votes.ocr) > 1 else (1.0,)
    readers = [(dict(readings), weight) for readings, weight in zip(votes.ocr, weights, strict=False)]
    texts = [token.text, *(text for readings, _ in readers for text in readings)]
    if votes.layer and votes.layer_may_differ and not any(_agrees(votes.layer, it) == 2 for it in texts):
        texts.append(votes.layer)
    supports = {
        text: sum(weight * _ocr_support(text, readings) for readings, weight in readers)
        + _layer_support(text, votes.layer)
        for text in dict.fromkeys(texts)
    }
    for text, support in list(supports.items()):
        for variant, loss in _with_lost_marks(text, ends_line):
            supports[variant] = max(supports.get(variant, 0.0), support - loss)
    own = Candidate(token.text, supports.pop(token.text))
    others = sorted(supports.items(), key=lambda it: -it[1])[: _MAX_CANDIDATES - 1]
    return own, *(Candidate(*it) for it in others)


def _ocr_support(text: str, readings: dict[str, float]) -> float:
    unlisted = max(1 - sum(readings.values()), 0) / _MAX_CANDIDATES
    return log1p(readings.get(text, 0.0) / (_UNLISTED_PROBABILITY + unlisted))


def _layer_support(text: str, layer: str) -> float:
    if not layer:
        return 0.0
    return (0.0, _LAYER_LETTERS_SUPPORT, _LAYER_LETTERS_SUPPORT + _LAYER_EXACT_SUPPORT)[_agrees(layer, text)]


def _agrees(layer: str, text: str) -> int:
    """Return 2 if the layer has a text exactly, 1 if it has the same letters and digits, and else 0."""
    if layer == text:
        return 2
    layer, text = (unicodedata.normalize("NFKC", it).translate(_PLAIN_MARKS) for it in (layer, text))
    if "?" in layer:
        # Some layers have a question mark for each ligature.
        text = re.sub(r"f[il]", "?", text)
    # Layers drop the hyphen at the end of a line.
    if layer == text.removesuffix("-"):
        return 2
    return int(_letters(layer) == _letters(text))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).lower()


def _with_lost_marks(text: str, ends_line: bool) -> Iterator[tuple[str, float]]:
    """Yield the text with a space or a final hyphen that tight or worn type hides, and the support lost."""
    if not text.isalpha() and (spaced := _LOST_SPACE.sub(" ", text)) != text:
        yield spaced, _LOST_SPACE_SUPPORT
    if ends_line and (found := _MAY_BE_BROKEN.fullmatch(text)):
        yield found[1] + "-", _DOT_FOR_HYPHEN_SUPPORT if found[2] else _LOST_HYPHEN_SUPPORT


def with_layer_votes(words: Row, layer: Row, may_differ: bool) -> Row:
    """Give each word that OCR read the hidden layer's reading of it.

    Words that the layer runs together are merged, so that they are weighed as one. If not `may_differ`, the
    layer can confirm a reading but not supply one.
    """
    if not layer or not all(word.votes for word in words) or has_cjk(text_of(words)):
        return words
    ours, theirs = " ".join(word.text for word in words), text_of(layer)
    # Where each of our characters falls in their text, if they have the same one there.
    same = {
        block.a + n: block.b + n
        for block in Levenshtein.editops(ours, theirs).as_matching_blocks()
        for n in range(block.size)
    }
    row: Row = []
    first, start, end = 0, 0, -1
    for n, word in enumerate(words):
        end += len(word.text) + 1
        if (cut := len(theirs) if n + 1 == len(words) else same.get(end)) is not None:
            row += _with_vote(words[first : n + 1], theirs[start:cut].strip(), may_differ)
            first, start = n + 1, cut + 1
    return row


def _with_vote(words: Row, layer: str, may_differ: bool) -> Row:
    """Return one or more words as one token with the layer's vote, or unchanged if the layer is far off."""
    text = " ".join(word.text for word in words)
    is_near = Levenshtein.distance(text, layer) <= max(2, len(text) // 2)
    if not layer or not is_near or len(words) > _MAX_MERGED_WORDS:
        return words
    token = merged(words)
    assert token.votes
    is_mangled = "?" in layer or "\ufffd" in layer
    may_differ = may_differ and not is_mangled and not _BEYOND_LAYER.search(text)
    return [replace(token, votes=token.votes._replace(layer=layer, layer_may_differ=may_differ))]


def merged(words: Sequence[Token]) -> Token:
    """Return neighbouring words that OCR read once as one token, with the likeliest pairs of readings."""
    if len(words) == 1:
        return words[0]
    readings = [("", 1.0)]
    for word in words:
        assert word.votes
        longer = [(f"{a} {b}".lstrip(), p * q) for a, p in readings for b, q in word.votes.ocr[0]]
        readings = sorted(longer, key=lambda it: -it[1])[:_MAX_CANDIDATES]
    return replace(
        words[0],
        text=" ".join(word.text for word in words),
        box=bounding_box(word.box for word in words),
        confidence=confidence_of(words),
        votes=Votes((tuple(readings),)),
    )
