"""The recogniser's output layer, which gives each character's probability at each time step of a line."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.layout.boxes import Indices

Floats = NDArray[np.float32]

_FIRST_CJK_CHARACTER = "\u2e80"
# The best non-CJK score is above this at nearly every step of Latin print, and at nearly none of Chinese.
_MIN_CLEAR_SCORE = 14
_MIN_OPTION_PROBABILITY = 0.0005
_MAX_OPTIONS = 6


class TimeSteps(NamedTuple):
    """The recogniser's output for a line, with one entry for each time step from left to right."""

    characters: list[str]
    """The likeliest character. It is empty for the CTC blank, which separates characters."""
    probabilities: Floats
    """The probability of the likeliest character at each time step."""
    space_probabilities: Floats
    has_cjk: bool
    options: list[list[tuple[str, float]]]
    """The characters that are at all likely, with their probabilities."""


class Decoder:
    """The recogniser's output layer, computed outside the ONNX model so that most of it can be skipped.

    Nine in ten of the characters that it can output are Chinese or Japanese (CJK). Those are scored only if
    the line may contain one, which saves time and does not change the text.
    """

    def __init__(self, characters: list[str], weights: Floats, bias: Floats) -> None:
        self._characters = np.array(["", *characters, " "])
        self._weights, self._bias = weights, bias
        self._is_non_cjk = self._characters < _FIRST_CJK_CHARACTER
        self._non_cjk = np.flatnonzero(self._is_non_cjk)
        self._non_cjk_weights = np.ascontiguousarray(weights[:, self._non_cjk])

    def decode(self, features: Floats) -> TimeSteps:
        """Return the likeliest character at each time step, given the model's features for a line."""
        scores = features @ self._non_cjk_weights
        scores += self._bias[self._non_cjk]
        unclear = features[scores.max(axis=1) < _MIN_CLEAR_SCORE]
        if len(unclear) and not self._is_non_cjk[self._all_scores(unclear).argmax(axis=1)].all():
            return self._best_characters(self._all_scores(features), np.arange(len(self._characters)))
        return self._best_characters(scores, self._non_cjk)

    def _all_scores(self, features: Floats) -> Floats:
        return features @ self._weights + self._bias

    def _best_characters(self, scores: Floats, classes: Indices) -> TimeSteps:
        """Return the likeliest character at each time step, with its softmax probability.

        `scores` has a row for each time step. `classes` gives the character index of each of its columns.
        """
        exponentials = np.exp(scores - scores.max(axis=1, keepdims=True))
        totals, best = exponentials.sum(axis=1), classes[scores.argmax(axis=1)]
        characters = self._characters[best].tolist()
        steps, columns = np.nonzero(exponentials > _MIN_OPTION_PROBABILITY * totals[:, None])
        probabilities = exponentials[steps, columns] / totals[steps]
        options: list[list[tuple[str, float]]] = [[] for _ in characters]
        order = np.argsort(-probabilities, kind="stable")
        found = steps[order].tolist(), self._characters[classes[columns[order]]].tolist()
        for step, character, probability in zip(*found, probabilities[order].tolist(), strict=True):
            if len(options[step]) < _MAX_OPTIONS:
                options[step].append((character, probability))
        has_cjk = not self._is_non_cjk[best].all()
        return TimeSteps(characters, 1 / totals, exponentials[:, -1] / totals, has_cjk, options)
