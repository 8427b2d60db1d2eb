"""An OCR engine that runs RapidOCR's two models directly from the files in its wheel.

RapidOCR's own pipeline is avoided. It logs, downloads missing files, and pads lines into batches, which costs
time and makes a line's reading depend on its neighbours.
"""

from functools import cached_property
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from engines.layout.boxes import Boxes, Numbers, as_boxes
from engines.ocr import Reading, Step
from engines.ocr.pixels import Grey, resize
from engines.ocr.rapid.decoder import Decoder, TimeSteps
from engines.ocr.rapid.model_files import DETECTOR, RECOGNISER, model_path
from engines.runtime import Session, is_on_gpu, open_model

_LINE_HEIGHT_PIXELS = 48
# A squeezed line is made shorter as well as narrower. That restores its proportions, and saves a third of
# the work.
_FAST_LINE_HEIGHT_PIXELS = 32
_MAX_FAST_SQUEEZE = 0.9
_MAX_LINE_WIDTH_PIXELS = 4000
_PIXELS_PER_TIME_STEP = 8
_MIN_FAINT_SPACE_PROBABILITY = 0.15

_MAX_DETECTOR_PIXELS = 1_000_000
_MIN_TEXT_PIXEL_PROBABILITY = 0.3
_MIN_TEXT_REGION_PROBABILITY = 0.5


class RapidOcr:
    @cached_property
    def _detector(self) -> Session:
        return open_model(model_path(DETECTOR))

    @cached_property
    def _accurate(self) -> "_Recogniser":
        """The full-precision recogniser, for CJK text and for lines that are narrowed little or not at all.

        Doubtful words and a drawing's numerals are read with it. Using int8 for those too would save 4% of
        the CPU time, but changes confident readings, such as 375 to 37.5.
        """
        return _Recogniser(_LINE_HEIGHT_PIXELS, quantised=False)

    @cached_property
    def _fast(self) -> "_Recogniser":
        """The faster recogniser, for lines that the caller allows to be narrowed (`squeeze` below 0.9).

        It reads a line at two thirds of the usual height and, on a CPU, computes in int8.
        """
        return _Recogniser(_FAST_LINE_HEIGHT_PIXELS, quantised=not is_on_gpu())

    def find_text(self, picture: Grey) -> Boxes:
        height, width = picture.shape
        scale = min((_MAX_DETECTOR_PIXELS / picture.size) ** 0.5, 4000 / max(height, width), 1.5)
        # The detector needs sides that are multiples of 32.
        input_width, input_height = (max(round(side * scale / 32), 1) * 32 for side in (width, height))
        probability = _run_model(self._detector, resize(picture, input_width, input_height))[0]
        is_text = probability > _MIN_TEXT_PIXEL_PROBABILITY
        count, labels, stats, _ = cv2.connectedComponentsWithStats(is_text.astype(np.uint8))
        totals = np.bincount(labels.ravel().astype(np.intp), weights=probability.ravel(), minlength=count)
        found = []
        for (x, y, w, h, area), total in zip(stats[1:].tolist(), totals[1:], strict=True):
            if min(w, h) >= 3 and total / area >= _MIN_TEXT_REGION_PROBABILITY:
                # The model is trained to mark a shrunken core of each line. Undo the shrinking.
                grow = 0.8 * (w + 1) * (h + 1) / (w + h + 2)
                found.append((x - grow, y - grow, x + w + grow, y + h + grow))
        boxes = as_boxes(found) * np.array([width / input_width, height / input_height] * 2)
        return np.asarray(np.clip(boxes, 0, [width, height] * 2))

    def read_line(self, picture: Grey, squeeze: float = 1.0) -> Reading:
        return self._recognise(picture, squeeze)._replace(steps=())

    def read_options(self, picture: Grey, squeeze: float = 1.0) -> Reading:
        return self._recognise(picture, squeeze)

    def _recognise(self, picture: Grey, squeeze: float) -> Reading:
        width = round(picture.shape[1] * _LINE_HEIGHT_PIXELS / picture.shape[0] * squeeze)
        width = min(max(width, 16), _MAX_LINE_WIDTH_PIXELS)
        steps = self._fast.read(picture, width) if squeeze < _MAX_FAST_SQUEEZE else None
        if steps is None or steps.has_cjk:
            steps = self._accurate.read(picture, width)
        # Greedy CTC decoding: drop blanks and repeats. Leading, trailing and double spaces go too.
        characters: list[tuple[str, float, float]] = []
        for step, (before, character) in enumerate(pairwise(["", *steps.characters])):
            if character in ("", before):
                continue
            if not character.isspace() or (characters and characters[-1][0] != " "):
                place = min((step + 0.5) * _PIXELS_PER_TIME_STEP / width, 1.0)
                characters.append((character.strip()[:1] or " ", place, float(steps.probabilities[step])))
        if characters and characters[-1][0] == " ":
            characters.pop()
        if not characters:
            return Reading("", 0.0)
        text, places, certainties = zip(*characters, strict=True)
        character_steps = np.array(places) * width / _PIXELS_PER_TIME_STEP - 0.5
        faint = _find_faint_spaces(steps.space_probabilities, character_steps)
        confidence = round(sum(certainties) / len(text), 3)
        options = tuple(
            Step(min((step + 0.5) * _PIXELS_PER_TIME_STEP / width, 1.0), tuple(each))
            for step, each in enumerate(steps.options)
        )
        return Reading("".join(text), confidence, places, certainties, faint, options)


class _Recogniser:
    """The optimised recognition model and its decoder, for lines scaled to one height."""

    def __init__(self, height: int, *, quantised: bool) -> None:
        from engines.ocr.rapid import optimiser  # Slow to import, and a typeset document seldom needs it.

        optimised = optimiser.optimise_recogniser(model_path(RECOGNISER), quantised=quantised)
        self._height, self._model = height, open_model(optimised.model)
        self._decoder = Decoder(optimised.characters, optimised.weights, optimised.bias)

    def read(self, picture: Grey, width: int) -> TimeSteps:
        return self._decoder.decode(_run_model(self._model, resize(picture, width, self._height)))


def _find_faint_spaces(probability: NDArray[np.float32], steps: Numbers) -> tuple[int, ...]:
    """Return the indexes of the characters before which a space was plausible but was not output.

    `probability` gives the probability of a space at each time step. Only its local peaks count. `steps`
    gives the time step of each character.
    """
    faint = np.flatnonzero((probability > _MIN_FAINT_SPACE_PROBABILITY) & (probability < 0.5)).tolist()
    peaks = (at for at in faint if probability[at] >= probability[max(at - 2, 0) : at + 3].max())
    return tuple(sorted({int(np.searchsorted(steps, at - 0.25)) for at in peaks}))


def _run_model(model: Session, picture: Grey) -> NDArray[np.float32]:
    """Run a model on one picture, given to it as three channels with values from -1 to 1."""
    batch = np.repeat((picture.astype(np.float32) / 127.5 - 1)[None, None], 3, axis=1)
    return np.asarray(model.run(None, {model.get_inputs()[0].name: batch})[0][0])
