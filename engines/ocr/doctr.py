"""docTR's detector and recogniser, from the optional extra `doctr`.

Its models find and read single words, so words are joined into lines here, and lines are cut into words.
Weights are read from docTR's cache and never downloaded: its downloader has no time limit, and falls back to
plain HTTP.
"""

import os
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
from engines.ocr import Reading
from engines.ocr.pixels import Grey

DETECTOR = "fast_base"
RECOGNISER = "crnn_vgg16_bn"

Pictures = list[NDArray[np.uint8]]
Detector = Callable[[Pictures], list[Mapping[str, NDArray[np.float32]]]]
Recogniser = Callable[[Pictures], list[tuple[str, float]]]

_FETCH = f"from doctr.models import ocr_predictor as p; p('{DETECTOR}', '{RECOGNISER}', pretrained=True)"
_GET_WEIGHTS = f'Download them once, with: uv run --extra doctr python -c "{_FETCH}"'
# In heights of the line's ink: no space between words is narrower, and no gap between letters wider.
_NARROWEST_SPACE = 0.2
_WIDEST_LETTER_GAP = 0.6
_SHARE_OF_SPACE = 0.65


class DoctrOcr:
    def __init__(self, detector: Detector | None = None, recogniser: Recogniser | None = None) -> None:
        """Takes docTR's predictors, or loads them. Raises `Unavailable` without the extra or the weights."""
        self._detector: Detector = detector or _load("detection", "fast", DETECTOR)
        self._recogniser: Recogniser = recogniser or _load("recognition", "crnn", RECOGNISER)

    def find_text(self, image: Grey) -> Boxes:
        height, width = image.shape
        [found] = self._detector([_in_colour(image)])
        words = np.concatenate(list(found.values()))[:, :4].clip(0, 1) * ([width, height] * 2)
        return as_boxes(
            _lines([(x0, y0, x1, y1) for x0, y0, x1, y1 in words.tolist() if x0 < x1 and y0 < y1])
        )

    def read_line(self, image: Grey, squeeze: float = 1.0) -> Reading:
        """`squeeze` would save nothing: every word is read at one size."""
        spans = _word_spans(image)
        margin = max(image.shape[0] // 12, 1)
        words = self._recogniser(
            [_in_colour(image[:, max(x0 - margin, 0) : x1 + margin]) for x0, x1 in spans]
        )
        characters: list[tuple[str, float, float]] = []
        for (x0, x1), (word, confidence) in zip(spans, words, strict=True):
            word = " ".join(word.split())
            if word and characters:
                characters.append((" ", (characters[-1][1] + x0) / 2, 1.0))
            step = (x1 - x0) / max(len(word), 1)
            characters += [(it, x0 + (at + 0.5) * step, float(confidence)) for at, it in enumerate(word)]
        return _reading(characters, image.shape[1])


def _reading(characters: list[tuple[str, float, float]], width: int) -> Reading:
    if not characters:
        return Reading("", 0.0)
    text, middles, certainties = zip(*characters, strict=True)
    confidence = float(np.mean([certainty for it, _, certainty in characters if it != " "]))
    return Reading("".join(text), round(confidence, 3), tuple(x / width for x in middles), certainties)


def _in_colour(image: Grey) -> NDArray[np.uint8]:
    return np.repeat(image[:, :, None], 3, axis=2)


def _word_spans(line: Grey) -> list[tuple[int, int]]:
    if line.size == 0 or np.ptp(line) < 32:
        return []
    _, ink = cv2.threshold(np.ascontiguousarray(line), 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)
    columns, rows = np.flatnonzero(ink.any(axis=0)), np.flatnonzero(ink.any(axis=1))
    gaps = np.diff(columns) - 1
    spaces = np.flatnonzero(gaps > _widest_letter_gap(gaps[gaps > 0], int(rows[-1] - rows[0]) + 1))
    starts, ends = columns[np.r_[0, spaces + 1]], columns[np.r_[spaces, -1]] + 1
    return list(zip(starts.tolist(), ends.tolist(), strict=True))


def _widest_letter_gap(gaps: NDArray[np.intp], height: int) -> float:
    """A typewriter's letters stand as far apart as a printer's words, so the line's own gaps decide."""
    if not gaps.size:
        return height
    widths = np.minimum(gaps, min(height, 255)).astype(np.uint8)
    divide, _ = cv2.threshold(widths, 0, 1, cv2.THRESH_OTSU)
    # A narrow digit, as in 104, leaves a gap that is wider than most but well short of a space.
    usual_space = np.median(widths[widths > divide]) if widths.max() > divide else 0
    return float(
        np.clip(_SHARE_OF_SPACE * usual_space, _NARROWEST_SPACE * height, _WIDEST_LETTER_GAP * height)
    )


def _lines(words: list[tuple[float, float, float, float]]) -> list[tuple[float, float, float, float]]:
    """Joins each word to one of like height that ends within a space or two on its left."""
    lines: list[tuple[float, float, float, float]] = []
    for x0, y0, x1, y1 in sorted(words):
        for index, (left, top, right, bottom) in enumerate(lines):
            low, high = sorted((y1 - y0, bottom - top))
            is_level = min(y1, bottom) - max(y0, top) > 0.6 * low and high < 2.5 * low
            if is_level and x0 - right < 0.7 * high:
                lines[index] = (left, min(top, y0), max(right, x1), max(bottom, y1))
                break
        else:
            lines.append((x0, y0, x1, y1))
    return lines


def _load(task: str, family: str, name: str) -> Any:
    models = _library("doctr.models")
    definitions = _library(f"doctr.models.{task}.{family}.pytorch")
    weights = _cached(definitions.default_cfgs[name]["url"])
    if not weights.is_file():
        raise Unavailable(f"docTR's weights are missing: there is no {weights}. {_GET_WEIGHTS}")
    model = getattr(models, name)(pretrained=False, pretrained_backbone=False)
    try:
        model.from_pretrained(str(weights))
    except Exception as error:  # Unpickling a damaged file can raise nearly anything.
        raise Unavailable(f"docTR's weights in {weights} are damaged. Delete them. {_GET_WEIGHTS}") from error
    if family == "fast":  # As docTR does: folding the branches used in training makes it quicker.
        model = definitions.reparameterize(model)
    return getattr(models, f"{task}_predictor")(model)


def _cached(url: str) -> Path:
    """Where docTR itself saves a download."""
    folder = os.environ.get("DOCTR_CACHE_DIR") or Path.home() / ".cache" / "doctr"
    return Path(folder, "models", url.rpartition("/")[2].partition("&")[0])


def _library(name: str) -> ModuleType:
    # Workers already run side by side, so neither library may start threads of its own.
    os.environ["DOCTR_MULTIPROCESSING_DISABLE"] = "TRUE"
    try:
        import_module("torch").set_num_threads(1)
        return import_module(name)
    except ImportError as error:
        raise Unavailable(
            f"docTR is not installed ({error}). Install it with: uv sync --inexact --extra doctr"
        ) from error
