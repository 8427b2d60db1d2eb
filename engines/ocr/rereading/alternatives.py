"""The likeliest readings of a word, from the recogniser's runners-up at each time step."""

from collections import defaultdict
from collections.abc import Iterable
from typing import TypeVar

from engines.ocr import Step

Key = TypeVar("Key")

_BEAM_WIDTH = 16
_MAX_READINGS = 8
_MIN_PROBABILITY = 0.0003


def likeliest_readings(steps: Iterable[Step]) -> dict[str, float]:
    """Return the likeliest texts that the steps spell and their probabilities, by CTC beam search."""
    # A path is its text so far and its last output. A repeat counts only after a blank.
    paths = {("", ""): 1.0}
    previous = None
    for _, options in steps:
        # Most steps only repeat the one option of the step before.
        only = options[0][0] if len(options) == 1 else None
        if only is not None and only == previous:
            continue
        previous = only
        longer: defaultdict[tuple[str, str], float] = defaultdict(float)
        for (text, last), so_far in paths.items():
            for character, probability in options:
                longer[text if character == last else text + character, character] += so_far * probability
        paths = longer if len(longer) <= _BEAM_WIDTH else _best(longer, _BEAM_WIDTH)
    readings: defaultdict[str, float] = defaultdict(float)
    for (text, _), probability in paths.items():
        readings[" ".join(text.split())] += probability
    readings.pop("", None)
    return _best(readings, _MAX_READINGS)


def _best(probabilities: dict[Key, float], count: int) -> dict[Key, float]:
    ranked = sorted(probabilities.items(), key=lambda it: -it[1])[:count]
    return dict(it for it in ranked if it[1] >= _MIN_PROBABILITY * ranked[0][1])
