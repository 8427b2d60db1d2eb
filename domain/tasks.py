"""The questions that are put to people, and the answers that each takes."""

from enum import StrEnum
from typing import NamedTuple


class TaskType(StrEnum):
    VERIFY_OCR = "VERIFY_OCR"
    APPROVE_DUPLICATE = "APPROVE_DUPLICATE"
    WRITE_DESCRIPTION = "WRITE_DESCRIPTION"
    APPROVE_CANONICALIZATION = "APPROVE_CANONICALIZATION"
    MARK_IGNORE = "MARK_IGNORE"
    CLASSIFY_DIAGRAM = "CLASSIFY_DIAGRAM"


ABOUT_CLASS = (TaskType.MARK_IGNORE, TaskType.CLASSIFY_DIAGRAM)


class TaskPriority(StrEnum):
    """Most urgent first."""

    CRITICAL = "CRITICAL"
    STANDARD = "STANDARD"
    LOW = "LOW"

    @property
    def rank(self) -> int:
        return list(TaskPriority).index(self)


class Decision(StrEnum):
    APPROVE = "APPROVE"
    REJECT = "REJECT"
    CORRECT = "CORRECT"
    IGNORE = "IGNORE"


class Doubt(NamedTuple):
    """Why a result must not pass without a person."""

    type: TaskType
    question: str


_ON_A_PROPOSAL = (Decision.APPROVE, Decision.CORRECT, Decision.IGNORE)
_YES_OR_NO = (Decision.APPROVE, Decision.REJECT, Decision.IGNORE)


def decisions_for(type_: TaskType, *, about_image: bool, has_fallback: bool = False) -> tuple[Decision, ...]:
    """`has_fallback` says that an earlier description stands, which REJECT would keep."""
    if has_fallback:
        return tuple(Decision)
    if not about_image:  # A page that could not be read has no reading to approve.
        return (Decision.CORRECT, Decision.IGNORE)
    return _YES_OR_NO if type_ in (TaskType.APPROVE_DUPLICATE, TaskType.MARK_IGNORE) else _ON_A_PROPOSAL
