"""Patterns for what a transcript prints beside its words: the labels of speakers, and times of day."""

import re
from collections.abc import Sequence

QUESTION = re.compile(r"(?:Q(?:[.:]|(?=\s))|QUESTION:)\s*(?=[^\sa-z&=,.]|$)|Q[.:]\s")
"""The label of a question. Some reporters put no full stop after it."""
ANSWER = re.compile(r"(?:A(?:[.:]|(?=\s))|ANSWER:)\s*(?=[^\sa-z&=,.]|$)|A[.:]\s")
"""The label of an answer. Only a question nearby can tell it from an initial or an outline's letter."""
SPEAKER = re.compile(
    r"(?:BY )?(?:(?:MR|MS|MRS|DR)[. ] ?"
    r"|(?:MISS|(?:CHIEF )?JUSTICE|JUDGE|GENERAL|COUNSEL|(?:PROSPECTIVE )?JUROR) )"
    r"[A-Z][\w.'’ -]{1,40}:|By M(?:r|s|rs)\. [A-Z][\w'’ -]{1,30}:$"
    r"|THE ?(?:WITNESS|DEPONENT|COURT|CLERK|DEFENDANT|INTERPRETER|VIDEOGRAPHER|(?:COURT )?REPORTER) ?:"
)
"""The label of a speaker who has a title, such as "MR. SMITH:" or "THE WITNESS:"."""
ANY_SPEAKER = re.compile(r"(?:[A-Z][A-Z.'’-]{1,20} ){1,4}[A-Z\d][A-Z\d'’-]{0,20}:(?=\s)")
"""The label of any speaker. Outside a transcript, it would also match a notice such as "SAFETY NOTE:"."""
TIMESTAMP = re.compile(
    r"[\[(]?(\d{1,2}) ?: ?([0-5]\d)(?: ?: ?[0-5]\d(?:[.:]\d{1,3})?)?(?: ?[AaPp]\.?[Mm]\.?)?[\])]?"
)
"""The time at which a line was spoken, with its hour and its minute as groups."""

_SPEECH_END = re.compile(r"(?:(?<!\b[MD]r)(?<!\bMs)(?<!\bMrs)\.|[:;!?—–]|--|\[redacted\])[\"'”’)\]]*$")


def opens_turn(text: str) -> bool:
    """Return whether a line starts with the label of a question or of a speaker."""
    return bool(QUESTION.match(text) or SPEAKER.match(text))


def is_testimony(lines: Sequence[str]) -> bool:
    """Return whether some lines are questions and answers, whose labels line up as a table's cells do."""
    labelled = sum(bool(opens_turn(line) or ANSWER.match(line)) for line in lines)
    has_other_labels = any(re.match(r"[B-HJ-PR-Z][.:]? ", line) for line in lines)
    return (
        labelled >= 2
        and not has_other_labels
        and any(map(opens_turn, lines))
        and any(map(ends_speech, lines))
    )


def ends_speech(text: str) -> bool:
    """Return whether a line ends a sentence, or breaks off as an interrupted speaker does."""
    return bool(_SPEECH_END.search(text[-14:]))
