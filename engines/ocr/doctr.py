"""An OCR engine that uses docTR's detector and recogniser, from the optional extra `doctr`.

docTR finds and reads single words, so this module joins detected words into lines, and splits a line into
words to read it. Weights come from docTR's cache and are never downloaded, because its downloader has no time
limit and falls back to plain HTTP.
"""

import os
import re
from collections.abc import Callable, Mapping
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from domain.errors import Unavailable
from engines.layout.boxes import Boxes, as_boxes
from engines.ocr import Reading, Step
from engines.ocr.pixels import Grey

DETECTOR = "fast_base"
RECOGNISER = "crnn_vgg16_bn"

Pictures = list[NDArray[np.uint8]]
Detector = Callable[[Pictures], list[Mapping[str, NDArray[np.float32]]]]
Recogniser = Callable[[Pictures], list[tuple[str, float]]]

_DOWNLOAD_SCRIPT = (
    f"from doctr.models import ocr_predictor as p; p('{DETECTOR}', '{RECOGNISER}', pretrained=True)"
)
_DOWNLOAD_ADVICE = f'Download them once, with: uv run --extra doctr python -c "{_DOWNLOAD_SCRIPT}"'
# A gap is a space if it exceeds this share of the line's median space, kept within the two limits below.
_MIN_SHARE_OF_MEDIAN_SPACE = 0.65
_MIN_SPACE_LINE_HEIGHTS = 0.2
_MAX_LETTER_GAP_LINE_HEIGHTS = 0.6
# In grey levels. A line with less contrast is blank.
_MIN_CONTRAST = 32


class DoctrOcr:
    def __init__(self, detector: Detector | None = None, recogniser: Recogniser | None = None) -> None:
        """Use the given predictors, or load docTR's. Raise `Unavailable` if they cannot be loaded."""
        self._detector: Detector = detector or _load_predictor("detection", "fast", DETECTOR)
        self._recogniser: Recogniser = recogniser or _load_predictor("recognition", "crnn", RECOGNISER)

    def find_text(self, picture: Grey) -> Boxes:
        height, width = picture.shape
        [found] = self._detector([_as_rgb(picture)])
        words = np.concatenate(list(found.values()))[:, :4].clip(0, 1) * ([width, height] * 2)
        return as_boxes(
            _join_into_lines([(x0, y0, x1, y1) for x0, y0, x1, y1 in words.tolist() if x0 < x1 and y0 < y1])
        )

    def read_line(self, picture: Grey, squeeze: float = 1.0) -> Reading:
        """Recognise a line word by word. `squeeze` is ignored, as docTR scales every word to one size."""
        spans = _find_word_spans(picture)
        margin = max(picture.shape[0] // 12, 1)
        words = self._recogniser([_as_rgb(picture[:, max(x0 - margin, 0) : x1 + margin]) for x0, x1 in spans])
        characters: list[tuple[str, float, float]] = []
        for (x0, x1), (word, confidence) in zip(spans, words, strict=True):
            word = " ".join(word.split())
            if word and characters:
                characters.append((" ", (characters[-1][1] + x0) / 2, 1.0))
            step = (x1 - x0) / max(len(word), 1)
            characters += [(it, x0 + (at + 0.5) * step, float(confidence)) for at, it in enumerate(word)]
        return _as_reading(characters, picture.shape[1])

    def read_options(self, picture: Grey, squeeze: float = 1.0) -> Reading:
        """Recognise a line. docTR names no runners-up, so each step has one option."""
        reading = self.read_line(picture)
        steps: list[Step] = []
        for word in re.finditer(r"\S+| ", reading.text):
            # Each character has its whole word's confidence, which must count once.
            certainty = reading.certainties[word.start()] ** (1 / len(word[0]))
            for character, place in zip(word[0], reading.places[word.start() :], strict=False):
                steps += [Step(place, ((character, certainty),)), Step(place, (("", 1.0),))]
        return reading._replace(steps=tuple(steps))


def _as_reading(characters: list[tuple[str, float, float]], width: int) -> Reading:
    """Build a reading from each character's text, x position in pixels and confidence."""
    if not characters:
        return Reading("", 0.0)
    text, middles, certainties = zip(*characters, strict=True)
    confidence = float(np.mean([certainty for it, _, certainty in characters if it != " "]))
    return Reading("".join(text), round(confidence, 3), tuple(x / width for x in middles), certainties)


def _as_rgb(picture: Grey) -> NDArray[np.uint8]:
    return np.repeat(picture[:, :, None], 3, axis=2)


def _find_word_spans(line: Grey) -> list[tuple[int, int]]:
    """Return the left and right of each word in a line, in pixels, judged by the gaps in the ink."""
    if line.size == 0 or np.ptp(line) < _MIN_CONTRAST:
        return []
    _, ink = cv2.threshold(np.ascontiguousarray(line), 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)
    columns, rows = np.flatnonzero(ink.any(axis=0)), np.flatnonzero(ink.any(axis=1))
    gaps = np.diff(columns) - 1
    spaces = np.flatnonzero(gaps > _space_threshold(gaps[gaps > 0], int(rows[-1] - rows[0]) + 1))
    starts, ends = columns[np.r_[0, spaces + 1]], columns[np.r_[spaces, -1]] + 1
    return list(zip(starts.tolist(), ends.tolist(), strict=True))


def _space_threshold(gaps: NDArray[np.intp], height: int) -> float:
    """Return the width, in pixels, above which a gap in a line of text is a space between words.

    It is derived from the line's own gaps. No fixed width would do, because the gaps between typewritten
    letters can be as wide as those between typeset words.
    """
    if not gaps.size:
        return height
    widths = np.minimum(gaps, min(height, 255)).astype(np.uint8)
    threshold, _ = cv2.threshold(widths, 0, 1, cv2.THRESH_OTSU)
    # A narrow digit, as in 104, leaves a gap that is wider than most but well short of a space.
    median_space = np.median(widths[widths > threshold]) if widths.max() > threshold else 0
    return float(
        np.clip(
            _MIN_SHARE_OF_MEDIAN_SPACE * median_space,
            _MIN_SPACE_LINE_HEIGHTS * height,
            _MAX_LETTER_GAP_LINE_HEIGHTS * height,
        )
    )


def _join_into_lines(
    words: list[tuple[float, float, float, float]],
) -> list[tuple[float, float, float, float]]:
    """Join word boxes into line boxes. A word extends a line of similar height that ends just before it."""
    lines: list[tuple[float, float, float, float]] = []
    for x0, y0, x1, y1 in sorted(words):
        for index, (left, top, right, bottom) in enumerate(lines):
            low, high = sorted((y1 - y0, bottom - top))
            is_same_line = min(y1, bottom) - max(y0, top) > 0.6 * low and high < 2.5 * low
            if is_same_line and x0 - right < 0.7 * high:
                lines[index] = (left, min(top, y0), max(right, x1), max(bottom, y1))
                break
        else:
            lines.append((x0, y0, x1, y1))
    return lines


def _load_predictor(task: str, family: str, name: str) -> Any:
    models = _import_single_threaded("doctr.models")
    definitions = _import_single_threaded(f"doctr.models.{task}.{family}.pytorch")
    weights = _cache_path(definitions.default_cfgs[name]["url"])
    if not weights.is_file():
        raise Unavailable(f"docTR's weights are missing: there is no {weights}. {_DOWNLOAD_ADVICE}")
    model = getattr(models, name)(pretrained=False, pretrained_backbone=False)
    try:
        model.from_pretrained(str(weights))
    except Exception as error:  # Unpickling a damaged file can raise nearly anything.
        raise Unavailable(
            f"docTR's weights in {weights} are damaged. Delete them. {_DOWNLOAD_ADVICE}"
        ) from error
    if family == "fast":  # Merge the training branches for speed, as docTR does.
        model = definitions.reparameterize(model)
    return getattr(models, f"{task}_predictor")(model)


def _cache_path(url: str) -> Path:
    """Return the path at which docTR saves its download of a URL."""
    folder = os.environ.get("DOCTR_CACHE_DIR") or Path.home() / ".cache" / "doctr"
    return Path(folder, "models", url.rpartition("/")[2].partition("&")[0])


def _import_single_threaded(name: str) -> ModuleType:
    """Import a docTR module, and limit docTR and PyTorch to one thread in this process.

    Raise `Unavailable` if either is not installed.
    """
    # Workers already run side by side, so neither library may start threads of its own.
    os.environ["DOCTR_MULTIPROCESSING_DISABLE"] = "TRUE"
    try:
        import_module("torch").set_num_threads(1)
        return import_module(name)
    except ImportError as error:
        raise Unavailable(
            f"docTR is not installed ({error}). Install it with: uv sync --inexact --extra doctr"
        ) from error
