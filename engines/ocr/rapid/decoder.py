"""The recogniser's last layer, which says how likely each character is at each step along a line."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.layout.boxes import Indices

Floats = NDArray[np.float32]

_FIRST_IDEOGRAPH = "\u2e80"
# Nearly every step in Latin print scores above this, and nearly no step on a Chinese character does.
_CLEAR_SCORE = 14


class Steps(NamedTuple):
    """At each step: the likeliest character, which is empty between two; its likelihood; and a space's."""

    letters: list[str]
    certainties: Floats
    spaces: Floats
    has_ideographs: bool


class Alphabet:
    """Nine in ten of its characters are Chinese or Japanese, and are scored only if a line may have one."""

    def __init__(self, characters: list[str], weights: Floats, bias: Floats) -> None:
        self._characters = np.array(["", *characters, " "])
        self._weights, self._bias = weights, bias
        self._is_common = self._characters < _FIRST_IDEOGRAPH
        self._common = np.flatnonzero(self._is_common)
        self._common_weights = np.ascontiguousarray(weights[:, self._common])

    def read(self, features: Floats) -> Steps:
        scores = features @ self._common_weights
        scores += self._bias[self._common]
        unclear = features[scores.max(axis=1) < _CLEAR_SCORE]
        if len(unclear) and not self._is_common[self._all_scores(unclear).argmax(axis=1)].all():
            return self._steps(self._all_scores(features), np.arange(len(self._characters)))
        return self._steps(scores, self._common)

    def _all_scores(self, features: Floats) -> Floats:
        return features @ self._weights + self._bias

    def _steps(self, scores: Floats, classes: Indices) -> Steps:
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        totals, best = odds.sum(axis=1), classes[scores.argmax(axis=1)]
        letters = self._characters[best].tolist()
        return Steps(letters, 1 / totals, odds[:, -1] / totals, not self._is_common[best].all())
