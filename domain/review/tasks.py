"""The types and priorities of review tasks, and the decisions that answer them."""

from enum import StrEnum
from typing import NamedTuple


class TaskType(StrEnum):
    VERIFY_OCR = "VERIFY_OCR"
    APPROVE_DUPLICATE = "APPROVE_DUPLICATE"
    WRITE_DESCRIPTION = "WRITE_DESCRIPTION"
    APPROVE_CANONICALIZATION = "APPROVE_CANONICALIZATION"
    MARK_IGNORE = "MARK_IGNORE"
    CLASSIFY_DIAGRAM = "CLASSIFY_DIAGRAM"
    UNREAD_CONTENT = "UNREAD_CONTENT"
    VERIFY_WORDS = "VERIFY_WORDS"


CLASSIFICATION_TASK_TYPES = (TaskType.MARK_IGNORE, TaskType.CLASSIFY_DIAGRAM)
"""The types of task that ask whether an image is decorative, supporting or critical."""


class TaskPriority(StrEnum):
    CRITICAL = "CRITICAL"
    STANDARD = "STANDARD"
    LOW = "LOW"

    @property
    def rank(self) -> int:
        """The number that the queue is sorted by, lowest first. It is stored, as `Task.urgency`."""
        return _PRIORITY_RANKS[self]


_PRIORITY_RANKS = {TaskPriority.CRITICAL: 0, TaskPriority.STANDARD: 1, TaskPriority.LOW: 2}


class Decision(StrEnum):
    APPROVE = "APPROVE"
    REJECT = "REJECT"
    CORRECT = "CORRECT"
    IGNORE = "IGNORE"


class ReviewQuestion(NamedTuple):
    """A reason why a result needs review: the type of task to open, and the question to ask."""

    type: TaskType
    question: str
