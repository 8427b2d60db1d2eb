"""Finds where each question, answer and speaker's turn starts in a transcript, and each paragraph of one."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise
from statistics import median

from domain.documents.content import LineRole
from engines.layout.blocks.body_lines import BodyLine
from engines.layout.speech import ANSWER, ANY_SPEAKER, QUESTION, SPEAKER, ends_speech

_MISREAD_QUESTION = re.compile(r"[O0]\. ?[A-Z]")
# An answer's label is within this many lines of a question's.
_MAX_QUESTION_DISTANCE_LINES = 60
_MAX_LABEL_OFFSET_CHARS = 1.5
_MIN_INDENT_CHARS = 1.8


def mark_turns(lines: Sequence[BodyLine]) -> None:
    """Set `opens_turn` on each line that starts with the label of a question, an answer or a speaker."""
    questions = [n for n, line in enumerate(lines) if line.text[0] == "Q" and QUESTION.match(line.text)]
    nearest = 0
    has_speakers = False
    for n, line in enumerate(lines):
        if line.role is not LineRole.PROSE or line.cite[0] or line.on_front_page:
            continue
        while nearest + 1 < len(questions) and questions[nearest + 1] - n < n - questions[nearest]:
            nearest += 1
        is_near = questions and abs(questions[nearest] - n) <= _MAX_QUESTION_DISTANCE_LINES
        is_apart = not n or ends_speech(lines[n - 1].text) or line.is_indented or line.is_outdented
        if SPEAKER.match(line.text):
            line.opens_turn = has_speakers = True
        elif is_near and _is_label(line, lines[questions[nearest]], is_apart):
            line.opens_turn = True
        elif line.is_numbered and is_apart and (has_speakers or is_near):
            line.opens_turn = bool(ANY_SPEAKER.match(line.text))
    for _, page in groupby(lines, lambda line: line.page):
        _measure_indents(list(page))


def _is_label(line: BodyLine, question: BodyLine, is_apart: bool) -> bool:
    """Return whether a line starts with "Q" or "A" as a label, judging by the nearest question."""
    is_misread = not line.size and _MISREAD_QUESTION.match(line.text)
    if not (is_misread or QUESTION.match(line.text) or ANSWER.match(line.text)):
        return False
    if line.text[1:2] == " " and (question.text[1:2] != " " or not line.is_numbered):
        return False
    is_aligned = abs(line.x - question.x) < _MAX_LABEL_OFFSET_CHARS * question.char_width
    if line.is_numbered and line.text[0] == "Q":
        return True
    if line.is_numbered and line.page == question.page:
        return is_aligned and (is_apart or question.is_indented or question.next_is_indented)
    return is_apart and not is_misread


def _measure_indents(page: Sequence[BodyLine]) -> None:
    """On a page of testimony, measure each line's indent from where its sentences run on.

    Labels may stand to the left or to the right of that margin, so the line above is no guide.
    """
    if not page[0].is_numbered or not any(line.opens_turn for line in page):
        return
    run_on = [
        line.x for before, line in pairwise(page) if not line.opens_turn and not ends_speech(before.text)
    ]
    unlabelled = [line for line in page if not line.opens_turn]
    margin = median(run_on or [line.x for line in unlabelled] or [0])
    for line in unlabelled:
        line.is_indented = line.x - margin > _MIN_INDENT_CHARS * line.char_width


def ends_turn(before: BodyLine, line: BodyLine) -> bool:
    """Return whether a new paragraph starts at a line that has no label, within a speaker's turn.

    A reporter may break a line anywhere, so a short line shows nothing.
    """
    if before.text.startswith("BY ") and before.text.endswith(":"):
        return True
    is_ended = ends_speech(before.text) and not line.text[0].islower()
    return is_ended and (
        line.is_indented or line.has_gap_above or (line.text[0] == "(" and line.text[1:2].isupper())
    )
