"""Decoding of a short code, such as a reference numeral, into all its likely readings."""

import string
import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from domain.documents.content import Guess

_ALPHABET = ("", *string.digits, *string.ascii_letters, "'")
"""The characters of a code. The first is the CTC blank, which separates characters."""
_LOOKALIKES = {"/": "1", "|": "1", "’": "'", "‘": "'", "′": "'", "`": "'"}
_MIN_STEP_PROBABILITY = 0.002
_BEAM_WIDTH = 16


class CodeDecoder:
    """A CTC beam search over digits, Latin letters and the prime.

    Accents are ignored. So is punctuation, which is what the end of a lead line is read as.
    """

    def __init__(self, characters: Sequence[str]) -> None:
        """`characters` are those that the recogniser can output, in the order of its scores."""
        self._folding = np.zeros((len(characters), len(_ALPHABET)), np.float32)
        for at, character in enumerate(characters):
            plain = _LOOKALIKES.get(character) or unicodedata.normalize("NFKD", character)[:1]
            if plain in _ALPHABET:
                self._folding[at, _ALPHABET.index(plain)] = 1
            elif not character.isalnum():
                self._folding[at, 0] = 1

    def decode(self, scores: NDArray[np.float32]) -> list[Guess]:
        """Return the likely readings, best first, given each character's score at each time step."""
        probabilities = np.exp(scores - scores.max(axis=1, keepdims=True))
        probabilities /= probabilities.sum(axis=1, keepdims=True)
        beam = [(("", ""), 1.0)]
        for step in probabilities @ self._folding:
            extended: dict[tuple[str, str], float] = {}
            for at in np.flatnonzero(step > _MIN_STEP_PROBABILITY).tolist():
                character, probability = _ALPHABET[at], float(step[at])
                for (text, last), so_far in beam:
                    path = (text if character == last else text + character, character)
                    extended[path] = extended.get(path, 0) + so_far * probability
            beam = Counter(extended).most_common(_BEAM_WIDTH)
        totals: dict[str, float] = {}
        for (text, _), probability in beam:
            totals[text] = totals.get(text, 0) + probability
        return [Guess(*each) for each in Counter(totals).most_common() if each[0]]
