"""The questions that are put to people, and the answers that each takes."""

from enum import StrEnum


class TaskType(StrEnum):
    VERIFY_OCR = "VERIFY_OCR"
    APPROVE_DUPLICATE = "APPROVE_DUPLICATE"
    WRITE_DESCRIPTION = "WRITE_DESCRIPTION"
    APPROVE_CANONICALIZATION = "APPROVE_CANONICALIZATION"
    MARK_IGNORE = "MARK_IGNORE"
    CLASSIFY_DIAGRAM = "CLASSIFY_DIAGRAM"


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


DECISIONS = {
    TaskType.APPROVE_DUPLICATE: (Decision.APPROVE, Decision.REJECT, Decision.IGNORE),
    TaskType.VERIFY_OCR: (Decision.IGNORE,),
}
