"""Pools what the readers of a word say into the ink's support for each reading."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from math import log1p

from rapidfuzz.distance import Levenshtein

from domain.documents.content import Candidate
from engines.ocr.tokens import Row, Token, Votes, bounding_box, confidence_of, has_cjk, text_of

# The probability that the recogniser gives, in effect, to a reading that it does not list.
_UNLISTED_PROBABILITY = 0.0005
# Two readings by one model make the same mistakes, so each counts for less than one.
_REREAD_WEIGHTS = (0.6, 0.8)
# A hidden layer is far more reliable in its letters than in its punctuation, spaces and capitals.
_LAYER_LETTERS_SUPPORT = 3.3
_LAYER_EXACT_SUPPORT = 2.2
_UNREAD_INK_SUPPORT = 4.0
_SHAPE_SUPPORT = 2.0
_RESPACED_SHARE = 0.01
_MAX_CANDIDATES = 8
# No oddness outweighs this much support.
_MAX_SUPPORT_GAP = 13.0
_MAX_MERGED_WORDS = 6
_MAX_LAYER_EDITS = 4
_MAX_STOP_DISTANCE_X_HEIGHTS = 0.8

# The support that a reading loses by differing from one that was given, in each way that worn type explains.
_LOOKALIKE_SUPPORT = 2.0
_LOST_STOP_SUPPORT = 4.0
_LOST_SPACE_SUPPORT = 2.5
_DOT_FOR_HYPHEN_SUPPORT = 3.5
_LOST_HYPHEN_SUPPORT = 7.5
_SPECK_SUPPORT = 5.0
_SPECK = re.compile(
    r"^[.,:'·•_]+ ?(?=[A-Za-z]{2})|(?<=[a-z]{2})[.'’‘·_](?=[a-z]{2})"
    r"|(?<=[a-z]{2})[.:·']$|(?<=[-.,;]) [.,:·']$"
)
_LOST_SPACE = re.compile(
    r"(?<=[A-Za-z]{2}[,;.])(?=[A-Za-z\d])|(?<=\w[,;])(?=[A-Za-z]{2})|(?<=[.,][\"”])(?=[A-Za-z])"
    r"|(?<=[A-Za-z])(?=[\"“][A-Za-z]{2})|(?<=\.,)(?=\w)|(?<=\b[oi]f)(?=[^\Wf]|f\w\w)"
)
_TIDY = re.compile(r"[A-Za-z\d]+(?:[,;.]? [A-Za-z\d]+)*[-,;.]?")
_MAY_BE_BROKEN = re.compile(r"(.*[A-Za-z][a-zA-Z])([.·,]?)")
# Such layers have no Greek, exponents or signs, so they cannot speak against those.
_BEYOND_LAYER = re.compile(r"[^\x20-\x7eÀ-ɏ‘’“”–—]|[_^]\(")
_DOT_LEADER = re.compile(r" ?(?:…|\.\.)[.… ]*")
_PLAIN_MARKS = str.maketrans("‘’′“”–", "'''\"\"-")


def candidates_of(token: Token, ends_line: bool) -> tuple[Candidate, ...]:
    """Return a word's readings with the ink's support for each, starting with the token's own text."""
    assert token.votes
    return _pool(token.text, token.votes, ends_line)


@lru_cache(maxsize=4096)
def _pool(own: str, votes: Votes, ends_line: bool) -> tuple[Candidate, ...]:
    texts = [own, *(text for readings in votes.ocr for text, _ in readings)]
    if votes.layer and votes.layer_may_differ and not any(_agrees(votes.layer, it) == 2 for it in texts):
        texts.append(votes.layer)
    # Straight and curly quotation marks, or leaders of any length, are one reading, in its first form.
    forms = {_plain(text): text for text in reversed(texts)}
    supports = {text: _layer_support(text, votes.layer) for text in reversed(forms.values())}
    for readings, weight in zip(votes.ocr, _REREAD_WEIGHTS if len(votes.ocr) > 1 else (1.0,), strict=False):
        for text in supports:
            supports[text] += weight * _ocr_support(text, readings)
    for text, support in list(supports.items()):
        for variant, loss in _with_lost_marks(text, votes, ends_line):
            supports[variant] = max(supports.get(variant, 0.0), support - loss)
    if votes.stops:
        supports = {
            text: it - _SHAPE_SUPPORT * (_stop_of(text) not in votes.stops) for text, it in supports.items()
        }
    if votes.letters:
        supports = {
            text: it - _UNREAD_INK_SUPPORT * (len(text) - text.count(" ") < votes.letters)
            for text, it in supports.items()
        }
    first = Candidate(own, supports.pop(own))
    # The many readings of a speck must not crowd out the one that is without it.
    ranked = sorted(supports.items(), key=lambda it: -it[1] - _SPECK_SUPPORT * bool(_TIDY.fullmatch(it[0])))
    others = ranked[: _MAX_CANDIDATES - 1]
    return first, *(Candidate(*it) for it in others if it[1] > first.support - _MAX_SUPPORT_GAP)


def _plain(text: str) -> str:
    """Return a text without the differences that are not worth a doubt."""
    if not text.isascii() and has_cjk(text):
        text = unicodedata.normalize("NFKC", text).replace(" ", "")
    return text if text.isalnum() else _DOT_LEADER.sub("…", text.translate(_PLAIN_MARKS))


def _stop_of(text: str) -> str:
    """Return the lowest part of the mark that ends a text, as a full stop or a comma, or else a space."""
    return {".": ".", ":": ".", "?": ".", "!": ".", ",": ",", ";": ","}.get(text.rstrip("\"'”’)]")[-1:], " ")


def _ocr_support(text: str, readings: Sequence[tuple[str, float]]) -> float:
    """Return one OCR reading's support for a text. It has some for the same letters spaced in another way."""
    plain, probability, total = _plain(text), 0.0, 0.0
    for other, share in readings:
        total += share
        if (other := _plain(other)) == plain:
            probability += share
        elif other.replace(" ", "") == plain.replace(" ", ""):
            probability += _RESPACED_SHARE * share
    return log1p(probability / (_UNLISTED_PROBABILITY + max(1 - total, 0) / _MAX_CANDIDATES))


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


def _with_lost_marks(text: str, votes: Votes, ends_line: bool) -> Iterator[tuple[str, float]]:
    """Yield the text without a speck, or with a space or a mark that worn type hides, and its loss."""
    if (spaced := _LOST_SPACE.sub(" ", text)) != text:
        yield spaced, _LOST_SPACE_SUPPORT
    if not text.isalpha() and (clean := _SPECK.sub(" ", text).strip()) not in (text, ""):
        yield " ".join(clean.split()), _SPECK_SUPPORT
    if text == "l":
        yield "I", _LOOKALIKE_SUPPORT
    if text.endswith(".") and text[-2:-1].isalpha():
        # A worn comma has no tail.
        yield text[:-1] + ",", _SPECK_SUPPORT
    if votes.stops and _stop_of(text) not in votes.stops and (text[-1].isalnum() or text[-1] in ".,:;"):
        # A second reading that does not see the mark either leaves it little support.
        loss = _LOST_STOP_SUPPORT * max(len(votes.ocr), 1)
        marks = votes.stops.replace(".", ":").replace(",", ";") if text[-1] in ":;" else votes.stops
        yield from ((text.rstrip(".,:;") + mark, loss) for mark in marks)
    if not votes.ocr and len(text) > 1 and (text[-1] == "-" or (text[-1] in ".," and not votes.stops)):
        # A hidden layer takes specks for marks, so OCR must confirm one that the ink does not plainly show.
        yield text[:-1], _SHAPE_SUPPORT
    if ends_line and (found := _MAY_BE_BROKEN.fullmatch(text)):
        yield found[1] + "-", _DOT_FOR_HYPHEN_SUPPORT if found[2] in (".", "·") else _LOST_HYPHEN_SUPPORT


def is_confirmed(word: Token) -> bool:
    """Return whether OCR has read a word of the hidden layer just as the layer has it."""
    return bool(word.votes and word.votes.ocr and _plain(word.votes.ocr[0][0][0]) == _plain(word.text))


def with_stop_votes(words: Row, stops: Sequence[tuple[float, str]], x_height: float) -> Row:
    """Give each word the vote of the mark at its end, if `stops` has one there, by its x and its shape."""
    words = list(words)
    for x, shape in stops if words else ():
        distance, n = min((abs(word.box[2] - x), n) for n, word in enumerate(words))
        if distance < _MAX_STOP_DISTANCE_X_HEIGHTS * x_height and (votes := words[n].votes):
            words[n] = replace(words[n], votes=votes._replace(stops=shape))
    return words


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
    ours, theirs = _letters(text), _letters(layer)
    is_near = Levenshtein.distance(ours, theirs) <= min((len(ours) + 1) // 2, _MAX_LAYER_EDITS)
    if not layer or not is_near or len(words) > _MAX_MERGED_WORDS:
        return words
    token = merged(words)
    assert token.votes
    is_mangled = "?" in layer or "\ufffd" in layer
    may_differ = may_differ and not is_mangled and not _BEYOND_LAYER.search(text)
    # Layers skip whole words, and the word list would always prefer the shorter text.
    may_differ = may_differ and not (len(theirs) < len(ours) and layer.count(" ") < text.count(" "))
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
