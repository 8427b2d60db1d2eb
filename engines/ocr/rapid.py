"""RapidOCR's two models, run straight from the files in its wheel.

Its own pipeline logs, downloads what it misses, and pads lines into batches, which costs time and makes a
line's reading depend on its neighbours.
"""

from functools import cached_property
from importlib.resources import files

import cv2
import numpy as np
import onnxruntime  # type: ignore[import-untyped, unused-ignore]
from numpy.typing import NDArray

from engines.layout.boxes import Boxes, Numbers, as_boxes
from engines.ocr import Reading
from engines.ocr.pixels import Grey, resize

_LINE_HEIGHT = 48
_WIDEST_LINE = 4000
# The pixels of a line that each of the recogniser's outputs stands for.
_STEP = 8
_FAINT_SPACE = 0.15
_DETECTOR_PIXELS = 1_000_000


class RapidOcr:
    @cached_property
    def _detector(self) -> onnxruntime.InferenceSession:
        return _load("PP-OCRv6_det_small.onnx")

    @cached_property
    def _recogniser(self) -> onnxruntime.InferenceSession:
        return _load("PP-OCRv6_rec_small.onnx")

    @cached_property
    def _alphabet(self) -> list[str]:
        """By class. The first is the blank that parts repeated characters."""
        return ["", *self._recogniser.get_modelmeta().custom_metadata_map["character"].splitlines(), " "]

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
        line = resize(image, min(max(width, 16), _WIDEST_LINE), _LINE_HEIGHT)
        scores = _run(self._recogniser, line)
        best = scores.argmax(axis=1)
        steps = np.flatnonzero((best != 0) & (np.diff(best, prepend=0) != 0))
        letters: list[tuple[str, float, float]] = []
        for step in steps.tolist():
            letter = self._alphabet[best[step]]
            if not letter.isspace() or (letters and letters[-1][0] != " "):
                place = min((step + 0.5) * _STEP / line.shape[1], 1.0)
                letters.append((letter.strip()[:1] or " ", place, float(scores[step, best[step]])))
        if letters and letters[-1][0] == " ":
            letters.pop()
        if not letters:
            return Reading("", 0.0)
        text, places, certainties = zip(*letters, strict=True)
        faint = _faint_spaces(scores[:, -1], np.array(places) * line.shape[1] / _STEP - 0.5)
        return Reading("".join(text), round(sum(certainties) / len(text), 3), places, certainties, faint)


def _faint_spaces(likelihood: NDArray[np.float32], steps: Numbers) -> tuple[int, ...]:
    """Before which characters, read at `steps`, a space is likely enough, and likelier than close by."""
    around = np.lib.stride_tricks.sliding_window_view(np.pad(likelihood, 2), 5).max(axis=1)
    peaks = np.flatnonzero((likelihood >= around) & (likelihood > _FAINT_SPACE) & (likelihood < 0.5))
    return tuple(np.unique(np.searchsorted(steps, peaks - 0.25)).tolist())


def _load(name: str) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    # Every input has its own shape, so plans made for one would only pile up.
    options.enable_mem_pattern = False
    model = str(files("rapidocr") / "models" / name)
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def _run(model: onnxruntime.InferenceSession, image: Grey) -> NDArray[np.float32]:
    batch = np.repeat((image.astype(np.float32) / 127.5 - 1)[None, None], 3, axis=1)
    return np.asarray(model.run(None, {model.get_inputs()[0].name: batch})[0][0])
