"""The states of a task, and their transitions."""

from enum import StrEnum

from domain.audit.events import EntityKind, Trigger
from domain.state_machine import ANYONE, define_machine


class TaskStatus(StrEnum):
    """The status of a task. RESOLVED means that a person decided it, and CLOSED that it ended undecided."""

    OPEN = "OPEN"
    RESOLVED = "RESOLVED"
    CLOSED = "CLOSED"


TASK = define_machine(
    EntityKind.TASK,
    TaskStatus.OPEN,
    ({TaskStatus.OPEN}, {TaskStatus.RESOLVED}, {Trigger.HITL}),
    ({TaskStatus.OPEN}, {TaskStatus.CLOSED}, ANYONE),
)
