"""Finds a page's suspect words, has them read again, and gives each its likeliest reading."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from domain.documents.content import Candidate, Line, Suspect
from engines.layout.boxes import Boxes, centre_xs
from engines.ocr.rereading.votes import candidates_of
from engines.ocr.tokens import Row, Token, has_cjk
from engines.proofreading.choice import Slot, Verdict, choose, count_words
from engines.proofreading.vocabulary import Vocabulary

# A word is read again if it is this likely to be wrong, and its readings are kept if it is this likely.
_MIN_RISK_TO_REREAD = 0.006
_MIN_RISK_TO_KEEP = 0.001
_MIN_KEPT_PROBABILITY = 0.0001
# On a poor page only the riskiest words are read again, which bounds its cost.
_MAX_REREAD_WORDS = 120
_MAX_SMUDGE_LENGTH = 2
_MIN_SURE_CONFIDENCE = 0.9

Place = tuple[int, int]
"""The index of a row on its page, and of a word in the row."""


def find_suspects(rows: Sequence[Row]) -> tuple[list[Row], list[Place]]:
    """Return the rows, and the words in them that are worth another reading, the riskiest first.

    A word that is beyond doubt loses its votes, so that it is not weighed again.
    """
    judged = _judge(rows)
    risks = {place: _priority(rows[place[0]][place[1]], verdict) for place, (_, verdict) in judged.items()}
    settled = [
        [
            word if risks.get((r, n), 0) >= _MIN_RISK_TO_KEEP or not word.votes else replace(word, votes=None)
            for n, word in enumerate(row)
        ]
        for r, row in enumerate(rows)
    ]
    return settled, sorted(
        (it for it in risks if risks[it] >= _MIN_RISK_TO_REREAD), key=lambda it: -risks[it]
    )


def _priority(word: Token, verdict: Verdict) -> float:
    """Return a word's risk, raised so that it keeps its votes if another reading is the likeliest."""
    return verdict.risk if verdict.text == word.text else max(verdict.risk, _MIN_RISK_TO_KEEP)


def reread_suspects(rows: Sequence[Row], reread: Callable[[int, Token], Token]) -> list[Row]:
    """Return the rows with their suspects replaced by `reread`, which is given a row's index and a word."""
    rows, suspects = find_suspects(rows)
    for r, n in [(r, n) for r, n in suspects if not has_cjk(rows[r][n].text)][:_MAX_REREAD_WORDS]:
        rows[r][n] = reread(r, rows[r][n])
    return rows


def choose_readings(rows: Sequence[Row], components: Sequence[Boxes]) -> list[Row]:
    """Give each word its likeliest reading. One that is still suspect keeps its `candidates`.

    `components` has the boxes of each row's ink, by which a reading of several words is divided.
    """
    judged = _judge(rows)
    return [
        [
            part
            for n, word in enumerate(row)
            for part in (
                _split(_chosen(word, *judged[r, n]), components[r])
                if (r, n) in judged
                else _split(word, components[r])
            )
        ]
        for r, row in enumerate(rows)
    ]


def with_unsure_words(line: Line) -> Line:
    """Return a line that was read once, with no runners-up, with a suspect for each unsure word."""
    unsure = (word for word in line.words if word.confidence < _MIN_SURE_CONFIDENCE)
    return replace(
        line,
        suspects=tuple(Suspect(it.start, (Candidate(line.text[it.start : it.end], 0.0),)) for it in unsure),
    )


def _judge(rows: Sequence[Row]) -> dict[Place, tuple[Slot, Verdict]]:
    # A smudge between two lines must not part the halves of a broken word.
    order = sorted(
        range(len(rows)), key=lambda r: sum(len(word.text) for word in rows[r]) <= _MAX_SMUDGE_LENGTH
    )
    places = [(r, n) for r in order for n in range(len(rows[r]))]
    slots = [_as_slot(rows[r][n], ends_line=n + 1 == len(rows[r])) for r, n in places]
    vocabulary = Vocabulary()
    count_words(slots, vocabulary)
    return {places[n]: (slots[n], verdict) for n, verdict in choose(slots, vocabulary).items()}


def _as_slot(word: Token, ends_line: bool) -> Slot:
    return (
        Slot(candidates_of(word, ends_line), ends_line) if word.votes else Slot.settled(word.text, ends_line)
    )


def _chosen(word: Token, slot: Slot, verdict: Verdict) -> Token:
    supports = dict(slot.candidates)
    kept = [
        text for n, (text, share) in enumerate(verdict.readings) if not n or share >= _MIN_KEPT_PROBABILITY
    ]
    candidates = tuple(Candidate(text, round(supports[text], 1)) for text in kept)
    return replace(
        word,
        text=verdict.text,
        votes=None,
        candidates=candidates if verdict.risk >= _MIN_RISK_TO_KEEP else (),
    )


def _split(word: Token, components: Boxes) -> Row:
    """Divide a token at its spaces, at the widest gaps near them. The first part keeps the candidates."""
    texts = word.text.split(" ")
    if len(texts) == 1 or word.is_formula:
        return [word]
    x0, y0, x1, y1 = word.box
    boxes = components[(centre_xs(components) >= x0) & (centre_xs(components) <= x1)]
    boxes = boxes[boxes[:, 0].argsort()]
    lefts, rights = np.maximum.accumulate(boxes[:-1, 2]), boxes[1:, 0]
    edges, length = [x0], 0
    for text in texts[:-1]:
        length += len(text) + 1
        x = x0 + (x1 - x0) * (length - 0.5) / len(word.text)
        scores = np.where(lefts > edges[-1], rights - lefts - 0.3 * np.abs((lefts + rights) / 2 - x), -np.inf)
        if len(scores) and scores.max() > -np.inf:
            edges += [float(lefts[scores.argmax()]), float(rights[scores.argmax()])]
        else:
            edges += [max(x, edges[-1])] * 2
    sides = list(pairwise([*edges, x1]))[::2]
    parts = [
        replace(word, text=text, box=(left, y0, right, y1), lead=" ", candidates=())
        for text, (left, right) in zip(texts, sides, strict=True)
    ]
    return [replace(parts[0], lead=word.lead, candidates=word.candidates), *parts[1:]]
