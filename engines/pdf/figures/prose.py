"""Detection of the prose on a scanned page that is mostly a figure, so that it is not taken for labels."""

import re

import numpy as np

from engines.formats.captions import starts_caption
from engines.layout.boxes import Indices, Numbers, centre_ys, enclosing_box, heights
from engines.ocr.page.ink import Ink
from engines.ocr.page.scan import Scan
from engines.ocr.pixels import crop
from engines.pdf.geometry import group_hulls, group_touching, padded, within

# Labels are nouns. Sentences also have words such as these, in lower case.
_FUNCTION_WORD = re.compile(
    r"\b(the|an?|is|are|was|were|be|has|have|it|its|that|which|this|and|of|to|in|on|by|with|when|as|we|not"
    r"|der|die|das|und|ist|les?|la|est|des|el|los)\b|[，。、]"
)
_MIN_LINE_LETTERS = 10
_MIN_PARAGRAPH_WORDS = 8
_MIN_FUNCTION_WORDS = 2
_MAX_LINE_GAP_X_HEIGHTS = 4.2
_MAX_BOX_PADDING_X_HEIGHTS = 8

# Limits on the work for one page.
_MAX_PARAGRAPHS_READ = 12
_MAX_LINES_READ = 3


def group_into_runs(ink: Ink) -> list[Indices]:
    """Group the letters into unbroken runs, each ordered from left to right."""
    boxes, x_height = ink.writing.boxes, ink.writing.unit
    letters = np.flatnonzero(heights(boxes) > 0.55 * x_height)
    ys, (left, right) = centre_ys(boxes[letters]), boxes[letters, ::2].T
    cores = np.column_stack([left - x_height, ys - 0.3 * x_height, right + x_height, ys + 0.3 * x_height])
    return [letters[run[np.argsort(left[run], kind="stable")]] for run in group_touching(cores)]


def find_paragraphs(scan: Scan, runs: list[Indices], among: Indices) -> list[Indices]:
    """Return the paragraphs that include any of the runs at the indexes `among`, as indexes of runs.

    A paragraph is a stack of lines that reads as sentences. A caption is not one, nor is the text in a box
    of a flowchart.
    """
    ink, x_height = scan.ink, scan.ink.writing.unit
    boxes = group_hulls(ink.writing.boxes, runs)
    counts = np.array([len(run) for run in runs])
    lines = np.flatnonzero(counts >= _MIN_LINE_LETTERS)
    stacks = [
        lines[it] for it in group_touching(padded(boxes[lines], 0, _MAX_LINE_GAP_X_HEIGHTS * x_height / 2))
    ]
    stacks = [it for it in stacks if counts[it].sum() > 3 * _MIN_PARAGRAPH_WORDS and np.isin(it, among).any()]
    stacks = [it for it in stacks if not _is_boxed(ink, enclosing_box(boxes[it]))]
    paragraphs = []
    for stack in sorted(stacks, key=lambda it: -counts[it].sum())[:_MAX_PARAGRAPHS_READ]:
        first_lines = stack[np.argsort(boxes[stack, 1], kind="stable")][:_MAX_LINES_READ]
        texts = [scan.read_text(runs[n]) for n in first_lines]
        if _are_sentences(" ".join(text for text in texts if not starts_caption(text)), len(stack)):
            area = padded(enclosing_box(boxes[stack]), x_height / 2)
            # The last line may be a single word.
            is_last = (np.abs(boxes[:, 0] - area[0]) < x_height) & (
                np.abs(boxes[:, 1] - area[3]) < 2 * x_height
            )
            paragraphs.append(np.flatnonzero(within(boxes, area) | is_last))
    return paragraphs


def _are_sentences(text: str, line_count: int) -> bool:
    """Return whether the first lines of a stack read as prose. A line alone must also start as a sentence."""
    words = len(re.findall(r"[^\W\d\u3040-\u9fff]+|[\u3040-\u9fff]{2}", text))
    is_prose = words >= _MIN_PARAGRAPH_WORDS and len(_FUNCTION_WORD.findall(text)) >= _MIN_FUNCTION_WORDS
    return is_prose and (line_count > 1 or not text[0].islower())


def _is_boxed(ink: Ink, box: Numbers) -> bool:
    """Return whether a graphic's lines run close by some text on all four sides."""
    if not ((ink.graphics[:, :2] < box[:2]) & (ink.graphics[:, 2:] > box[2:])).all(axis=1).any():
        return False
    (x0, y0, x1, y1), reach = box, _MAX_BOX_PADDING_X_HEIGHTS * ink.writing.unit
    across = max(reach, (x1 - x0) / 2)
    sides = (
        crop(ink.picture, (x0, y0 - reach, x1, y0 - 1)),
        crop(ink.picture, (x0, y1 + 1, x1, y1 + reach)),
        crop(ink.picture, (x0 - across, y0, x0 - 1, y1)).T,
        crop(ink.picture, (x1 + 1, y0, x1 + across, y1)).T,
    )
    return all(side.size and (side <= ink.threshold).any(axis=0).mean() > 0.97 for side in sides)
