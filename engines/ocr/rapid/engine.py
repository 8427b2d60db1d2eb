"""RapidOCR's two models, run straight from the files in its wheel.

Its own pipeline logs, downloads what it misses, and pads lines into batches, which costs time and makes a
line's reading depend on its neighbours.
"""

from functools import cached_property
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from engines.layout.boxes import Boxes, Numbers, as_boxes
from engines.ocr import Reading
from engines.ocr.pixels import Grey, resize
from engines.ocr.rapid.decoder import Alphabet, Steps
from engines.ocr.rapid.model_files import DETECTOR, RECOGNISER, model_path
from engines.runtime import Session, is_on_gpu, open_model

_LINE_HEIGHT = 48
# A line that is narrowed is lowered too. It then has its own shape again, and is a third less work.
_SQUEEZED_HEIGHT = 32
_HASTY_BELOW = 0.9
_WIDEST_LINE = 4000
# The pixels of a line that each of the recogniser's outputs stands for.
_STEP = 8
_FAINT_SPACE = 0.15
_DETECTOR_PIXELS = 1_000_000


class RapidOcr:
    @cached_property
    def _detector(self) -> Session:
        return open_model(model_path(DETECTOR))

    @cached_property
    def _careful(self) -> "_Recogniser":
        return _Recogniser(_LINE_HEIGHT, in_integers=False)

    @cached_property
    def _hasty(self) -> "_Recogniser":
        return _Recogniser(_SQUEEZED_HEIGHT, in_integers=not is_on_gpu())

    def find_text(self, image: Grey) -> Boxes:
        height, width = image.shape
        scale = min((_DETECTOR_PIXELS / image.size) ** 0.5, 4000 / max(height, width), 1.5)
        across, down = (max(round(side * scale / 32), 1) * 32 for side in (width, height))
        likelihood = _run(self._detector, resize(image, across, down))[0]
        count, labels, stats, _ = cv2.connectedComponentsWithStats((likelihood > 0.3).astype(np.uint8))
        totals = np.bincount(labels.ravel().astype(np.intp), weights=likelihood.ravel(), minlength=count)
        found = []
        for (x, y, w, h, area), total in zip(stats[1:].tolist(), totals[1:], strict=True):
            if min(w, h) >= 3 and total / area >= 0.5:
                # The model marks only the core of a line, shrunk by a rule that this undoes.
                grow = 0.8 * (w + 1) * (h + 1) / (w + h + 2)
                found.append((x - grow, y - grow, x + w + grow, y + h + grow))
        boxes = as_boxes(found) * np.array([width / across, height / down] * 2)
        return np.asarray(np.clip(boxes, 0, [width, height] * 2))

    def read_line(self, image: Grey, squeeze: float = 1.0) -> Reading:
        width = round(image.shape[1] * _LINE_HEIGHT / image.shape[0] * squeeze)
        width = min(max(width, 16), _WIDEST_LINE)
        steps = self._hasty.read(image, width) if squeeze < _HASTY_BELOW else None
        if steps is None or steps.has_ideographs:
            steps = self._careful.read(image, width)
        letters: list[tuple[str, float, float]] = []
        for step, (before, letter) in enumerate(pairwise(["", *steps.letters])):
            if letter in ("", before):
                continue
            if not letter.isspace() or (letters and letters[-1][0] != " "):
                place = min((step + 0.5) * _STEP / width, 1.0)
                letters.append((letter.strip()[:1] or " ", place, float(steps.certainties[step])))
        if letters and letters[-1][0] == " ":
            letters.pop()
        if not letters:
            return Reading("", 0.0)
        text, places, certainties = zip(*letters, strict=True)
        faint = _faint_spaces(steps.spaces, np.array(places) * width / _STEP - 0.5)
        return Reading("".join(text), round(sum(certainties) / len(text), 3), places, certainties, faint)


class _Recogniser:
    def __init__(self, height: int, *, in_integers: bool) -> None:
        from engines.ocr.rapid import optimiser  # Slow to import, and a typeset document seldom needs it.

        tuned = optimiser.recogniser(model_path(RECOGNISER), in_integers=in_integers)
        self._height, self._model = height, open_model(tuned.model)
        self._alphabet = Alphabet(tuned.characters, tuned.weights, tuned.bias)

    def read(self, image: Grey, width: int) -> Steps:
        return self._alphabet.read(_run(self._model, resize(image, width, self._height)))


def _faint_spaces(likelihood: NDArray[np.float32], steps: Numbers) -> tuple[int, ...]:
    """Before which characters, read at `steps`, a space is likely enough, and likelier than close by."""
    faint = np.flatnonzero((likelihood > _FAINT_SPACE) & (likelihood < 0.5)).tolist()
    peaks = (at for at in faint if likelihood[at] >= likelihood[max(at - 2, 0) : at + 3].max())
    return tuple(sorted({int(np.searchsorted(steps, at - 0.25)) for at in peaks}))


def _run(model: Session, image: Grey) -> NDArray[np.float32]:
    batch = np.repeat((image.astype(np.float32) / 127.5 - 1)[None, None], 3, axis=1)
    return np.asarray(model.run(None, {model.get_inputs()[0].name: batch})[0][0])
